/* A known profile for the Profile page's tests. Usage: profile_scene [heavy|bare|small]
 * Frame 30 is slow, as `load_chunk` waits for the goblin's cell. With `heavy`, `physics` does three times the work,
 * with `bare` there are frames but no zones, and `small` has the smallest journal. It then goes on ticking, and obeys
 * input: crowd   300 threads, and 10,000 names        flood   more zones than a small journal holds hang    stays in
 * the zone `stuck`, and never ticks again It answers each line with "ok" once the zones are in the file. */
#define _POSIX_C_SOURCE 200809L
#include <porthole.h>

#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { GOBLIN = 7, STORY_FRAMES = 120, SLOW_FRAME = 30, SLOW_MS = 600, TICK_MS = 10 };
enum { CROWD_THREADS = 300, CROWD_NAMES = 10000, FLOOD_ZONES = 1 << 22 };

static int health = 100;
static int64_t physics_ns = 300000;

static void work(int64_t duration_ns)
{
    for (int64_t end_ns = ph_now_ns() + duration_ns; ph_now_ns() < end_ns;) {
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): the statistics must not count it twice */
static void walk_tree(int depth)
{
    PH_ZONE_FUNCTION();
    work(20000);
    if (depth > 1) {
        walk_tree(depth - 1);
        walk_tree(depth - 1);
    }
}

static void load_chunk(void)
{
    PH_ZONE("load_chunk");
    PH_ZONE_TEXT("cell <%d>", 12);
    PH_ZONE_OBJECT(ph_obj(PH_DEFAULT_WORLD, GOBLIN));
    PH_EVENT(ph_obj(PH_DEFAULT_WORLD, GOBLIN), "Streaming", "Load", PH_INFO, "Entered a new cell");
    poll(NULL, 0, SLOW_MS);
    PH_LOG(PH_CHANNEL_GAME, PH_WARNING, "The disk was slow");
}

static void update(bool is_slow)
{
    int64_t begin_ns = ph_now_ns();
    PH_ZONE("update");
    {
        PH_ZONE("physics");
        work(physics_ns);
        walk_tree(3);
    }
    if (is_slow) {
        load_chunk();
    }
    ph_zone_given(ph_zone_intern("GPU"), ph_zone_intern("shadows"), begin_ns, begin_ns + 100000);
}

static void *run_named(void *name)
{
    ph_thread_name(name);
    PH_ZONE("mix");
    work(100000);
    return NULL;
}

static void run_thread(char *name)
{
    pthread_t thread;
    pthread_create(&thread, NULL, run_named, name);
    pthread_join(thread, NULL);
}

static void crowd(void)
{
    char name[32];
    for (int i = 0; i < CROWD_THREADS; i++) {
        snprintf(name, sizeof name, "Worker %d", i);
        run_thread(name);
        if (i % 50 == 0) {
            ph_flush();
        }
    }
    for (int i = 0; i < CROWD_NAMES; i++) {
        snprintf(name, sizeof name, "script %d", i);
        PH_ZONE_ID(ph_zone_intern(name));
    }
}

static void flood(void)
{
    for (int i = 0; i < FLOOD_ZONES; i++) {
        PH_ZONE("particle");
    }
}

static void gather_goblin(ph_snapshot *snapshot, void *user)
{
    (void)user;
    ph_snap_number(snapshot, "Health", health);
}

static void run_frame(bool has_zones, bool is_slow)
{
    if (has_zones) {
        update(is_slow);
    } else if (is_slow) {
        poll(NULL, 0, SLOW_MS);
    }
    ph_tick(PH_DEFAULT_WORLD);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    bool has_zones = strcmp(mode, "bare") != 0;
    physics_ns *= strcmp(mode, "heavy") == 0 ? 3 : 1;
    setvbuf(stdin, NULL, _IONBF, 0);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (ph_start(&(ph_config){.app = "profile", .journal_bytes = strcmp(mode, "small") == 0 ? 1 << 20 : 0}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    ph_thread_name("Main");
    ph_name(ph_obj(PH_DEFAULT_WORLD, GOBLIN), "Monster", "Goblin");
    ph_provider_add(&(ph_provider_desc){.owner = ph_obj(PH_DEFAULT_WORLD, GOBLIN), .gather = gather_goblin});
    ph_set_history(1000, NULL);
    for (int frame = 0; frame < STORY_FRAMES; frame++) {
        health = frame > SLOW_FRAME - 5 && frame < SLOW_FRAME + 5 ? 40 : 100;
        poll(NULL, 0, 1);
        run_frame(has_zones, frame == SLOW_FRAME);
    }
    ph_set_history(0, NULL);
    if (has_zones) {
        run_thread("Audio");
    }
    ph_flush();
    printf("%s\n%s\n", ph_url(), ph_session_path());

    char line[64];
    bool is_stuck = false;
    for (struct pollfd input = {.fd = 0, .events = POLLIN};;) {
        if (!is_stuck) {
            run_frame(has_zones, false);
        }
        if (poll(&input, 1, TICK_MS) <= 0) {
            continue;
        }
        if (fgets(line, sizeof line, stdin) == NULL) {
            break;
        }
        if (strcmp(line, "crowd\n") == 0) {
            crowd();
        } else if (strcmp(line, "flood\n") == 0) {
            flood();
        } else if (strcmp(line, "hang\n") == 0) {
            PH_ZONE_BEGIN("stuck");
            is_stuck = true;
        }
        ph_flush();
        puts("ok");
    }
    ph_stop();
    return 0;
}
