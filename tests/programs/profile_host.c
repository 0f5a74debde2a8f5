/* A game with zones, for the profile's routes and tools. Usage: profile_host WORLD PHYSICS_US
 * It plays 60 frames, of which frame 40 sleeps in `load` for half a second, and then serves until stdin ends.
 * With a negative PHYSICS_US it has no zones, and only ticks. */
#define _POSIX_C_SOURCE 200809L
#include <porthole.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FRAMES = 60, SLOW_FRAME = 40 };

static void spin(long duration_us)
{
    for (int64_t until_ns = ph_now_ns() + duration_us * 1000; ph_now_ns() < until_ns;) {
    }
}

static void sleep_long(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 500000000}, NULL);
}

static void *run_job(void *unused)
{
    ph_thread_name("Worker");
    PH_ZONE_COLORED("job", 0x336699);
    spin(50);
    return unused;
}

static void update(ph_world world, int frame, long physics_us)
{
    PH_ZONE("update");
    {
        PH_ZONE("physics");
        spin(physics_us);
    }
    if (frame == SLOW_FRAME) {
        PH_ZONE("load");
        PH_ZONE_TEXT("cell %d", 12);
        PH_ZONE_NUMBER(2.5);
        PH_ZONE_OBJECT(ph_obj(world, 7));
        sleep_long();
    }
}

int main(int argc, char **argv)
{
    if (argc != 3 || ph_start(&(ph_config){.app = "profile"}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    long physics_us = strtol(argv[2], NULL, 10);
    ph_world world = ph_world_open(argv[1], PH_ROLE_SERVER);
    ph_name(ph_obj(world, 7), "Chunk", "Cave");
    ph_thread_name("Main");
    /* Two threads of one name must stay two. */
    for (int i = 0; i < 2 && physics_us >= 0; i++) {
        pthread_t worker;
        pthread_create(&worker, NULL, run_job, NULL);
        pthread_join(worker, NULL);
    }
    for (int frame = 0; frame < FRAMES; frame++) {
        if (physics_us >= 0) {
            update(world, frame, physics_us);
        } else if (frame == SLOW_FRAME) {
            sleep_long();
        } else {
            spin(-physics_us);
        }
        ph_tick(world);
    }
    ph_flush();
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
    while (getchar() != EOF) {
    }
    ph_stop();
    return 0;
}
