/* One run of a playtest: playtest_game BUILD ENDING. It ticks a few frames and logs two errors from one line. It then
 * ends as ENDING says: clean, null, abort, handler (a fault whose handler aborts), overflow, hang, spin (a busy loop)
 * or wait (until stdin closes). playtest_game_moved.c is its next build. */
#include <porthole.h>

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATE __attribute__((noinline, no_sanitize("address", "undefined")))

#ifdef FIRST_LINE
#line FIRST_LINE
#endif

enum { FRAME_COUNT = 12, POLL_MS = 5, SPIN_STEPS = 1000 };

static int *volatile nowhere;
static volatile int calls; /* Counting after a call keeps it from becoming a jump. */

SEPARATE static void apply_damage(void)
{
    *nowhere = 1;
    calls++;
}

SEPARATE static void check_inventory(void)
{
    if (nowhere == NULL) {
        abort();
    }
}

SEPARATE static void report_to_studio(int signal_number)
{
    calls += signal_number;
    abort();
}

SEPARATE static void visit_edge(void);

SEPARATE static void visit_node(void) /* NOLINT(misc-no-recursion) */
{
    if (nowhere == NULL) {
        visit_edge();
    }
    calls++;
}

SEPARATE static void visit_edge(void) /* NOLINT(misc-no-recursion) */
{
    if (nowhere == NULL) {
        visit_node();
    }
    calls--;
}

SEPARATE static void wait_for_lobby(void)
{
    while (getchar() != EOF) {
    }
    calls++;
}

SEPARATE static void open_tile(void)
{
    for (int step = 0; step < SPIN_STEPS; step++) {
        calls++;
    }
}

SEPARATE static void close_tile(void)
{
    for (int step = 0; step < SPIN_STEPS; step++) {
        calls--;
    }
}

SEPARATE static void find_path(void)
{
    while (nowhere == NULL) {
        open_tile();
        close_tile();
    }
}

SEPARATE static void update(const char *ending, ph_world world)
{
    if (strcmp(ending, "handler") == 0) {
        signal(SIGSEGV, report_to_studio);
    }
    if (strcmp(ending, "null") == 0 || strcmp(ending, "handler") == 0) {
        apply_damage();
    } else if (strcmp(ending, "abort") == 0) {
        check_inventory();
    } else if (strcmp(ending, "overflow") == 0) {
        visit_node();
    } else if (strcmp(ending, "hang") == 0) {
        wait_for_lobby();
    } else if (strcmp(ending, "spin") == 0) {
        find_path();
    }
    while (strcmp(ending, "wait") == 0 && poll(&(struct pollfd){.events = POLLIN}, 1, POLL_MS) == 0) {
        ph_poll(world);
    }
    calls++;
}

int main(int argc, char **argv)
{
    if (argc != 3 || ph_start(&(ph_config){.app = "castle", .build = argv[1]}) != PH_OK) {
        return 2;
    }
    ph_world world = ph_world_open("match", PH_ROLE_STANDALONE);
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        PH_ZONE_BEGIN("simulate");
        if (frame % (FRAME_COUNT / 2) == 0) {
            PH_LOG(PH_CHANNEL_GAME, PH_ERROR, "No path in frame %d", frame);
        }
        PH_EVENT(ph_obj(world, 7), "Match", "Step", PH_INFO, "Step %d", frame);
        PH_ZONE_END();
        ph_tick(world);
    }
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
    update(argv[2], world);
    ph_stop();
    return 0;
}
