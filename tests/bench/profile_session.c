/* Fills a session with zones through the store itself, which is far quicker than a game could, and prints what that
 * cost. usage: profile_session FILE ZONES ZONES_PER_FRAME THREADS */
#include "storage/features/profile/zone_writer.h"
#include "storage/session/session.h"

#include <stdio.h>
#include <time.h>

enum { SITES = 60, FRAME_NS = 16666667, ZONES_PER_COMMIT = 100000 };

static uint64_t seed = 1;

static uint64_t random_below(uint64_t bound)
{
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (seed >> 32) * bound >> 32;
}

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* One event of a thread's frame. Each frame repeats them, with times that vary by a quarter. */
typedef struct planned_event {
    uint32_t site; /* 0 for an end. */
    uint32_t delta_ns;
} planned_event;

static ARRAY_OF(planned_event) plan;
static uint32_t sites[SITES];

static void plan_event(uint32_t site, uint64_t delta_ns)
{
    if (!ARRAY_PUSH(&plan, (planned_event){site, (uint32_t)delta_ns})) {
        abort();
    }
}

/* Plans a frame of `count` zones: ten systems, each of which loops over its entities. An entity has four steps, and
 * skips each of them one time in ten. */
static void plan_frame(size_t count, uint64_t work_ns)
{
    enum { SYSTEMS = 10, SITES_PER_SYSTEM = SITES / SYSTEMS };
    size_t planned = 0;
    for (size_t system = 0; system < SYSTEMS; system++) {
        const uint32_t *own = &sites[system * SITES_PER_SYSTEM];
        size_t until = count * (system + 1) / SYSTEMS;
        plan_event(own[0], 20 + random_below(200));
        for (planned++; planned < until;) {
            plan_event(own[1], 20 + random_below(60));
            planned++;
            for (size_t step = 2; step < SITES_PER_SYSTEM && planned < until; step++) {
                if (random_below(10) > 0) {
                    plan_event(own[step], 20 + random_below(60));
                    plan_event(0, work_ns * (4 + (system + 3 * step) % 13) / 10);
                    planned++;
                }
            }
            plan_event(0, work_ns / 4 + random_below(100));
        }
        plan_event(0, 30 + random_below(100));
    }
}

static void write_frame(zone_track *track, int64_t time_ns)
{
    for (const planned_event *it = plan.items; it < plan.items + plan.count; it++) {
        time_ns += it->delta_ns + (int64_t)random_below(it->delta_ns / 4 + 8);
        if (it->site != 0) {
            zone_begin(track, it->site, time_ns);
        } else {
            zone_end(track, time_ns);
        }
    }
}

static void write_session(db *file, int64_t zones, int64_t per_frame, int64_t threads)
{
    double start_ns = cpu_ns();
    db_begin_write(file);
    DB_RUN(file, "INSERT INTO worlds (id, name, role, begin_ns) VALUES (0, 'default', 'standalone', 0)");
    zone_writer *writer = zone_writer_open(file);
    for (int i = 0; i < SITES && writer != NULL; i++) {
        char name[16];
        snprintf(name, sizeof name, "zone %d", i);
        sites[i] = zone_writer_site(writer, name, "", db_null(), 0);
    }
    plan_frame((size_t)(per_frame / threads), (uint64_t)(FRAME_NS / 2 * threads / per_frame));
    /* A small game is committed every fifth frame, as the writer does while nobody is watching. */
    int64_t frames_per_commit = per_frame < 1000 ? 5 : 1 + (ZONES_PER_COMMIT - 1) / per_frame;
    int64_t frames = zones / per_frame;
    int64_t time_ns = 0;
    for (int64_t tick = 0; tick < frames && db_ok(file); tick++) {
        int64_t end_ns = time_ns + FRAME_NS + (int64_t)random_below(FRAME_NS / 10);
        for (int64_t thread = 0; thread < threads && db_ok(file); thread++) {
            write_frame(zone_writer_thread(writer, thread, thread), time_ns);
        }
        DB_RUN(file, "INSERT INTO frames VALUES (0, ?1, ?1, ?2, ?3)", db_int(tick), db_int(time_ns), db_int(end_ns));
        time_ns = end_ns;
        if ((tick + 1) % frames_per_commit == 0 || tick + 1 == frames) {
            zone_writer_flush(writer, time_ns, tick + 1 == frames);
            DB_RUN(file, "UPDATE session SET end_ns = ?", db_int(time_ns));
            db_end(file);
            db_begin_write(file);
        }
    }
    zone_writer_close(writer);
    db_end(file);
    session_mark_ended(file, "clean");
    double spent_ns = cpu_ns() - start_ns;
    /* The profile's size is the room that deleting it frees. Frames are not part of it, but their summaries are. */
    int64_t size = 0;
    if (zones <= 100000000) {
        db_script(file, "BEGIN; DELETE FROM zone_bytes; DELETE FROM zone_blocks; DELETE FROM zone_periods;"
                        " DELETE FROM zone_period_frames; DELETE FROM frame_summaries");
        size = DB_NUMBER(file, "PRAGMA freelist_count") * DB_NUMBER(file, "PRAGMA page_size");
        db_script(file, "ROLLBACK");
    } else {
        size = DB_NUMBER(file, "PRAGMA page_count") * DB_NUMBER(file, "PRAGMA page_size");
    }
    printf("{\"ns_per_zone\": %.1f, \"bytes_per_zone\": %.2f, \"end_ns\": %lld}\n", spent_ns / (double)zones,
           (double)size / (double)zones, (long long)time_ns);
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fprintf(stderr, "usage: profile_session FILE ZONES ZONES_PER_FRAME THREADS\n");
        return 2;
    }
    failure why = {0};
    db *file = session_create(argv[1], &(session_facts){"0", "profile", "", "", "", .started_unix_ns = 0}, &why);
    if (file != NULL) {
        write_session(file, strtoll(argv[2], NULL, 10), strtoll(argv[3], NULL, 10), strtoll(argv[4], NULL, 10));
        fail_as(&why, &file->failure);
    }
    db_close(file);
    fputs(why.message, stderr);
    return has_failed(&why) ? 2 : 0;
}
