/* Fills a session with zones through the store itself, which is far quicker than a game could, and times the store's
 * queries on one. It prints one JSON object.
 *   profile_session write FILE ZONES ZONES_PER_FRAME THREADS
 *   profile_session query FILE */
#include "storage/features/profile/frame_lengths.h"
#include "storage/features/profile/zone_reader.h"
#include "storage/features/profile/zone_writer.h"
#include "storage/session/query.h"
#include "storage/session/session.h"

#include <stdio.h>
#include <time.h>

enum { SITES = 60, FRAME_NS = 16666667, COLUMNS = 2000, ZONES_PER_COMMIT = 100000 };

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

/* ---- Writing ---- */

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
    printf("{\"ns_per_zone\": %.1f, \"bytes_per_zone\": %.2f}\n", spent_ns / (double)zones,
           (double)size / (double)zones);
}

/* ---- Queries ---- */

typedef void timed_query(zone_reader *reader, db *file, int64_t from_ns, int64_t to_ns);

static void ask_bars(zone_reader *reader, db *file, int64_t from_ns, int64_t to_ns)
{
    zone_bars bars = {0};
    for (int64_t track = DB_NUMBER(file, "SELECT max(id) FROM zone_tracks"); track > 0; track--) {
        zone_bars_in(reader, track, from_ns, to_ns, bucket_shift(from_ns, to_ns, COLUMNS), &bars);
    }
    ARRAY_FREE(&bars);
}

static void ask_statistics(zone_reader *reader, db *file, int64_t from_ns, int64_t to_ns)
{
    (void)file;
    zone_statistics statistics = {0};
    zone_statistics_in(reader, 0, from_ns, to_ns, &statistics);
    zone_statistics_free(&statistics);
}

static void ask_strip(zone_reader *reader, db *file, int64_t from_ns, int64_t to_ns)
{
    (void)reader;
    frame_lengths lengths;
    frame_lengths_in(file, 0, from_ns, to_ns, COLUMNS / 2, &lengths);
    frame_lengths_free(&lengths);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Returns the median time in milliseconds, over ranges of one width in different places. */
static double time_query(db *file, timed_query *query, int64_t width_ns)
{
    enum { ROUNDS = 21 };
    double spent_ns[ROUNDS];
    int64_t end_ns = DB_NUMBER(file, "SELECT end_ns FROM session");
    for (int round = 0; round < ROUNDS; round++) {
        int64_t from_ns = (end_ns - width_ns) / 1000 * (int64_t)random_below(1000);
        double start_ns = cpu_ns();
        db_script(file, "BEGIN");
        zone_reader *reader = zone_reader_open(file);
        if (reader != NULL) {
            query(reader, file, from_ns, from_ns + width_ns);
        }
        zone_reader_close(reader);
        db_end(file);
        spent_ns[round] = cpu_ns() - start_ns;
    }
    qsort(spent_ns, ROUNDS, sizeof *spent_ns, compare_times);
    return spent_ns[ROUNDS / 2] / 1e6;
}

static void time_queries(db *file)
{
    int64_t end_ns = DB_NUMBER(file, "SELECT end_ns FROM session");
    double slowest_ms = 0;
    for (int64_t width_ns = end_ns; width_ns > 1000; width_ns /= 2) {
        double spent_ms = time_query(file, ask_bars, width_ns);
        slowest_ms = spent_ms > slowest_ms ? spent_ms : slowest_ms;
    }
    printf("{\"flame chart of the whole run\": %.3f, ", time_query(file, ask_bars, end_ns));
    printf("\"flame chart of one frame\": %.3f, ", time_query(file, ask_bars, FRAME_NS));
    printf("\"flame chart at its slowest zoom\": %.3f, ", slowest_ms);
    printf("\"statistics of the whole run\": %.3f, ", time_query(file, ask_statistics, end_ns));
    printf("\"statistics of half the run\": %.3f, ", time_query(file, ask_statistics, end_ns / 2));
    printf("\"strip of all frames\": %.3f}\n", time_query(file, ask_strip, end_ns));
}

int main(int argc, char **argv)
{
    failure why = {0};
    db *file = NULL;
    if (argc == 6 && strcmp(argv[1], "write") == 0) {
        file = session_create(argv[2], &(session_facts){"0", "profile", "", "", "", .started_unix_ns = 0}, &why);
        if (file != NULL) {
            write_session(file, strtoll(argv[3], NULL, 10), strtoll(argv[4], NULL, 10), strtoll(argv[5], NULL, 10));
        }
    } else if (argc == 3 && strcmp(argv[1], "query") == 0) {
        file = session_open_to_read(argv[2], &why);
        if (file != NULL) {
            time_queries(file);
        }
    } else {
        fail_with(&why, FAILURE_INVALID,
                  "usage: profile_session write FILE ZONES ZONES_PER_FRAME THREADS | query FILE");
    }
    if (file != NULL) {
        fail_as(&why, &file->failure);
    }
    db_close(file);
    if (has_failed(&why)) {
        fprintf(stderr, "%s\n", why.message);
        return 2;
    }
    return 0;
}
