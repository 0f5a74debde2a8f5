/* A 60 Hz game for measuring what Porthole does around it. Usage: busy_game PROVIDERS [EVENTS_A_FRAME]
 * Each line of stdin is answered with a line of JSON about the frames since the one before. "ping" also records an
 * event, whose text is the wall clock in milliseconds. */
#include <porthole.h>

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_FRAMES = 10000 };

static long gathers;
static long frame;
static double busy_ticks_ms[MAX_FRAMES];
static int busy_tick_count;
static double frames_ms[MAX_FRAMES]; /* by the clock on the wall, so waiting counts */
static int frame_count;

static double clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void gather(ph_snapshot *snapshot, void *user)
{
    (void)user;
    gathers++;
    ph_snap_number(snapshot, "Health", (double)((gathers + frame) % 100));
    ph_snap_text(snapshot, "Order", "%s %d", "Guard the gate", 4);
    ph_snap_status(snapshot, "Path", PH_STATE_OK, "found");
    ph_snap_ratio(snapshot, "Morale", 0.5, NULL);
}

static void add_providers(ph_world world, long count)
{
    char name[32];
    for (long id = 0; id < count; id++) {
        snprintf(name, sizeof name, "Unit %ld", id);
        ph_name(ph_obj(world, (uint64_t)id), "Unit", name);
        ph_provider_add(
            &(ph_provider_desc){.owner = ph_obj(world, (uint64_t)id), .category = "Units", .gather = gather});
    }
}

static void print_list(const char *key, const double *values, int count)
{
    printf(", \"%s\": [", key);
    for (int i = 0; i < count; i++) {
        printf("%s%f", i > 0 ? "," : "", values[i]);
    }
    putchar(']');
}

static void answer(void)
{
    printf("{\"gathers\": %ld, \"otherThreadsMs\": %f, \"wallMs\": %f", gathers,
           clock_ms(CLOCK_PROCESS_CPUTIME_ID) - clock_ms(CLOCK_THREAD_CPUTIME_ID), clock_ms(CLOCK_MONOTONIC));
    print_list("busyTicksMs", busy_ticks_ms, busy_tick_count);
    print_list("framesMs", frames_ms, frame_count);
    puts("}");
    fflush(stdout);
    gathers = busy_tick_count = frame_count = 0;
}

static void play_frame(ph_world world, long events)
{
    double frame_start_ms = clock_ms(CLOCK_MONOTONIC);
    for (long i = 0; i < events; i++) {
        PH_EVENT(ph_in(world), "Bench", "Load", PH_INFO, "%s %ld %f", "Goblin", i, (double)frame / 4);
    }
    long gathers_before = gathers;
    double start_ms = clock_ms(CLOCK_THREAD_CPUTIME_ID);
    ph_tick(world);
    if (gathers > gathers_before && busy_tick_count < MAX_FRAMES) {
        busy_ticks_ms[busy_tick_count++] = clock_ms(CLOCK_THREAD_CPUTIME_ID) - start_ms;
    }
    if (frame_count < MAX_FRAMES) {
        frames_ms[frame_count++] = clock_ms(CLOCK_MONOTONIC) - frame_start_ms;
    }
}

int main(int argc, char **argv)
{
    if (argc < 2 || ph_start(NULL) != PH_OK) {
        return 2;
    }
    ph_world world = ph_world_open("server", PH_ROLE_SERVER);
    add_providers(world, strtol(argv[1], NULL, 10));
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
    for (char line[64];; frame++) {
        if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 16) > 0) {
            if (fgets(line, sizeof line, stdin) == NULL) {
                break;
            }
            if (strcmp(line, "ping\n") == 0) {
                PH_EVENT(ph_in(world), "Bench", "Ping", PH_INFO, "at %.3f", clock_ms(CLOCK_REALTIME));
            }
            answer();
        }
        play_frame(world, argc > 2 ? strtol(argv[2], NULL, 10) : 0);
    }
    ph_stop();
    return 0;
}
