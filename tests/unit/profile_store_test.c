/* The zone store's limits and special cases, the lengths of frames, and corrupt data. */
#include "support/zone_damage.h"
#include "support/zone_model.h"

#include <math.h>

static db *file;
static zone_writer *writer;

static int set_up(void **state)
{
    (void)state;
    file = zones_create_file("store");
    zones_table_add(file);
    writer = zone_writer_open(file);
    return 0;
}

static int tear_down(void **state)
{
    zone_writer_close(writer);
    db_end(file);
    db_close(file);
    return game_tear_down(state);
}

static uint32_t site(const char *name)
{
    return zone_writer_site(writer, name, "", db_null(), 0);
}

/* The rows of a query, with values joined by "|" and rows by "; ". */
static void assert_rows(const char *query, const char *expected)
{
    buffer found = {0};
    for (sqlite3_stmt *row = DB_QUERY(file, query); db_next(file, row);) {
        buffer_append_text(&found, found.size > 0 ? "; " : "");
        for (int i = 0; i < sqlite3_column_count(row); i++) {
            buffer_printf(&found, "%s%s", i > 0 ? "|" : "", db_column_text(row, i));
        }
    }
    assert_string_equal(file->failure.message, "");
    assert_string_equal(buffer_text(&found), expected);
    buffer_free(&found);
}

static void an_open_zone_lasts_until_now_and_keeps_its_notes_over_a_reopening(void **state)
{
    (void)state;
    zone_track *track = zone_writer_thread(writer, 1, 77);
    zone_begin(track, site("load"), 100);
    zone_annotate(track, &(zone_notes){.text = "level 3"});
    zone_begin(track, site("read"), 400);
    zones_commit(file, writer, 1000, false);
    assert_rows("SELECT thread, name, duration_ns, self_ns, end_ns, text FROM zones",
                "Thread 77|read|600|600||; Thread 77|load|900|300||level 3");

    zone_writer_flush(writer, 1000000400, false);
    assert_rows("SELECT duration_ns FROM zones WHERE name = 'read'", "1000000000");

    zone_writer_close(writer);
    writer = zone_writer_open(file);
    track = zone_writer_thread(writer, 1, 77);
    zone_track_rename(track, "Loader");
    zone_rename(track, site("read map"));
    zone_end(track, 1500);
    zone_annotate(track, &(zone_notes){.has_number = true, .number = 2.5});
    zone_end(track, INT64_C(1) << 50);
    zone_end(track, INT64_C(1) << 51);
    zones_commit(file, writer, INT64_C(1) << 51, true);
    assert_rows("SELECT thread, name, end_ns, text, number FROM zones",
                "Loader|read map|1500||; Loader|load|1125899906842624|level 3|2.5");
}

static void a_thread_that_ends_leaves_its_key_to_a_new_track(void **state)
{
    (void)state;
    zone_track *survivor = zone_writer_thread(writer, -1, 1);
    for (int64_t i = 0; i < 1500; i++) {
        zone_track *track = zone_writer_thread(writer, i % 1400, i);
        zone_begin(track, site("job"), 10 * i);
        zone_track_end(track, 10 * i + 5);
    }
    assert_ptr_equal(zone_writer_thread(writer, -1, 1), survivor);
    zones_commit(file, writer, 20000, true);
    assert_rows("SELECT count(DISTINCT thread_id), sum(duration_ns), count(end_ns) FROM zones", "1500|7500|0");
}

static void zones_past_the_deepest_are_a_gap_and_sites_past_the_last_share_one(void **state)
{
    (void)state;
    zone_track *track = zone_writer_thread(writer, 1, 1);
    for (int i = 0; i < ZONE_MAX_DEPTH + 6; i++) {
        zone_begin(track, site("fill"), i);
    }
    for (int i = 0; i < ZONE_MAX_DEPTH + 6; i++) {
        zone_end(track, 5000 + i);
    }
    DB_RUN(file, "INSERT INTO zone_sites VALUES (?, 1, 'last', 0, 0)", db_int(ZONE_MAX_SITES - 1));
    assert_int_equal(site("one too many"), site("two too many"));
    zone_begin(track, site("three too many"), 9000);
    zone_end(track, 9001);
    zones_commit(file, writer, 10000, true);
    assert_rows("SELECT name, count(*), max(depth), sum(self_ns) FROM zones GROUP BY 1",
                "(too many zone names)|1|0|1; fill|1024|1023|6029");
    assert_rows("SELECT sum(count) FROM zone_gaps", "6");
}

static void given_zones_nest_whenever_they_come_and_overlapping_ones_get_a_lane(void **state)
{
    (void)state;
    zone_track *track = zone_writer_given_track(writer, 1, "GPU");
    zone_add(track, site("shadows"), 200, 300, &(zone_notes){.text = "sun"});
    zones_commit(file, writer, 1000, false);
    zone_add(track, site("upload"), 450, 700, NULL);
    zone_add(track, site("frame"), 100, 500, NULL);
    zones_commit(file, writer, 3 * ZONE_MAX_LATE_NS, true);
    zone_add(track, site("too late"), 800, 900, NULL);
    zones_commit(file, writer, 3 * ZONE_MAX_LATE_NS, true);
    assert_rows("SELECT thread, name, depth, self_ns, text FROM zones",
                "GPU|shadows|1|100|sun; GPU|frame|0|300|; GPU|upload|0|250|");
    assert_rows("SELECT lane FROM zone_tracks", "0; 1");
    assert_rows("SELECT from_ns, to_ns, count FROM zone_gaps", "800|900|1");
}

static void processor_times_are_found_by_the_time_of_their_reading(void **state)
{
    (void)state;
    zone_track *track = zone_writer_thread(writer, 1, 1);
    for (int64_t i = 1; i <= 3; i++) {
        zone_track_cpu_time(track, &(zone_cpu_time){0, 5, 1000 * i, 1000, 100 * i, .waits = i, .preemptions = -1});
    }
    zones_commit(file, writer, 4000, false);
    zone_reader *reader = zone_reader_open(file);
    zone_cpu_times readings = {0};
    zone_cpu_times_in(reader, 0, 1001, 3000, &readings);
    assert_int_equal(readings.count, 1);
    assert_memory_equal(readings.items, (&(zone_cpu_time){1, 5, 2000, 1000, 200, 2, -1}), sizeof(zone_cpu_time));
    ARRAY_FREE(&readings);
    zone_reader_close(reader);
}

/* World 1 has frames of 1,000 ns, whose numbers repeat after 1,000 of them. World 2 has frames of 300 ns, and outlives
 * it. */
static void the_table_gives_the_same_rows_with_and_without_narrowing(void **state)
{
    (void)state;
    zone_track *tracks[] = {zone_writer_thread(writer, 1, 1), zone_writer_thread(writer, 2, 2)};
    for (int64_t i = 0; i < 4000; i++) {
        if (i < 1100) {
            zones_add_frame(file, 1, i, 1000 * i, 1000 * i + 1000);
        }
        zones_add_frame(file, 2, i, 300 * i, 300 * i + 300);
        zone_begin(tracks[i % 2], site(i % 3 == 0 ? "third" : "other"), 300 * i);
        zone_end(tracks[i % 2], 300 * i + i % 500);
    }
    DB_RUN(file, "UPDATE worlds SET end_ns = 1100000 WHERE id = 1");
    zones_commit(file, writer, 1200000, true);
    assert_rows("SELECT begin_ns, tick FROM zones WHERE frame = 3 ORDER BY 1",
                "3000|3; 3300|3; 3600|3; 3900|3; 1003200|1003; 1003500|1003; 1003800|1003");
    assert_rows("SELECT world_id, count(*) FROM zones GROUP BY 1", "1|3667; 2|333");
    assert_rows("SELECT begin_ns FROM zones(2) WHERE frame = 3 ORDER BY 1", "900; 300900; 600900; 900900");
    static const char *const conditions[][2] = {
        {"frame BETWEEN 700 AND 702", "+frame BETWEEN 700 AND 702"},
        {"tick > 1090.5", "+tick > 1090.5"},
        {"begin_ns >= 600 AND begin_ns < 90000", "+begin_ns >= 600 AND +begin_ns < 90000"},
        {"name = 'third' AND duration_ns > 400", "+name = 'third' AND +duration_ns > 400"},
        {"name = 'THIRD' COLLATE NOCASE", "+name = 'third'"},
        {"thread = 'Thread 2' AND frame IN (1, 9)", "+thread = 'Thread 2' AND +frame IN (1, 9)"},
        {"frame = 5 OR begin_ns = 5100 OR begin_ns = 0", "+frame = 5 OR +begin_ns = 0"},
    };
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        int64_t sums[2];
        for (int side = 0; side < 2; side++) {
            char query[256];
            snprintf(query, sizeof query, "SELECT sum(begin_ns + 1) FROM zones WHERE %s", conditions[i][side]);
            sums[side] = DB_NUMBER(file, query);
        }
        assert_true(sums[0] > 0);
        assert_int_equal(sums[0], sums[1]);
    }
    assert_rows("SELECT count(*) FROM zones WHERE name = 'absent' OR frame = 5000", "0");
}

/* Each figure is compared with what SQL says of the same rows of `frames`. */
static void check_frame_lengths(int64_t from_ns, int64_t to_ns, int64_t max_runs)
{
#define IN_RANGE " FROM frames WHERE end_ns > ?1 AND end_ns <= ?2"
#define TIMED IN_RANGE " AND tick > 0 AND end_ns > begin_ns"
    frame_lengths found;
    frame_lengths_in(file, 0, from_ns, to_ns, max_runs, &found);
    db_value from = db_int(from_ns);
    db_value to = db_int(to_ns);
    assert_int_equal(found.count, DB_NUMBER(file, "SELECT count(*)" IN_RANGE, from, to));
    assert_int_equal(found.durations.count, DB_NUMBER(file, "SELECT count(*)" TIMED, from, to));
    double median_ns = (double)DB_NUMBER(file, "SELECT end_ns - begin_ns" TIMED " ORDER BY 1 LIMIT 1 OFFSET ?3", from,
                                         to, db_int((found.durations.count - 1) / 2));
    assert_true(fabs((double)histogram_quantile(&found.durations, 0.5, 0) - median_ns) <= 0.016 * median_ns);
    sqlite3_stmt *row = DB_QUERY(file, "SELECT tick" TIMED " ORDER BY end_ns - begin_ns DESC, tick LIMIT 20", from, to);
    for (size_t i = 0; db_next(file, row); i++) {
        assert_int_equal(found.worst[i].tick, sqlite3_column_int64(row, 0));
    }
    assert_in_range(found.strip.count, max_runs > 0, max_runs + 1);
    row = DB_QUERY(file,
                   "SELECT count(*), min(begin_ns), max(end_ns), max((end_ns - begin_ns) * (tick > 0)),"
                   " sum((end_ns - begin_ns) * (tick > 0))" IN_RANGE " GROUP BY tick / ?3 ORDER BY 2",
                   from, to, db_int(found.ticks_per_run));
    for (const frame_run *run = found.strip.items; max_runs > 0 && db_next(file, row); run++) {
        int64_t worst_ns = DB_NUMBER(
            file, "SELECT end_ns - begin_ns FROM frames WHERE world_id = 0 AND (tick, frame, begin_ns) = (?, ?, ?)",
            db_int(run->worst_tick), db_int(run->worst_frame), db_int(run->worst_begin_ns));
        assert_true(run->timed_count == 0 || worst_ns == run->max_ns);
        const int64_t values[] = {run->count, run->begin_ns, run->end_ns, run->max_ns, run->sum_ns};
        for (int i = 0; i < (int)COUNT_OF(values); i++) {
            assert_int_equal(values[i], sqlite3_column_int64(row, i));
        }
    }
    assert_string_equal(file->failure.message, "");
    frame_lengths_free(&found);
}

static void the_strip_and_the_worst_frames_come_from_summaries_and_are_exact(void **state)
{
    (void)state;
    uint64_t seed = 5;
    int64_t time_ns = 0;
    for (int64_t tick = 0; tick < 12000; tick++) {
        /* Now and then ticks are dropped, and the next frame has no length. */
        bool follows_a_drop = random_below(&seed, 2000) == 0;
        tick += follows_a_drop ? (int64_t)random_below(&seed, 700) : 0;
        int64_t length_ns = follows_a_drop ? 0 : 10000000 + (int64_t)random_below(&seed, 9000000);
        time_ns += follows_a_drop;
        zones_add_frame(file, 0, tick, time_ns, time_ns + length_ns);
        time_ns += length_ns;
        if (tick % 100 == 0) {
            zone_writer_flush(writer, time_ns, false);
        }
    }
    assert_rows("SELECT max(level) FROM frame_summaries", "2");
    for (int64_t max_runs = 0; max_runs < 5000; max_runs = 6 * max_runs + 3) {
        check_frame_lengths(0, time_ns, max_runs);
        check_frame_lengths((int64_t)random_below(&seed, (uint64_t)time_ns / 2), time_ns / 4 * 3, max_runs);
    }
}

static void corrupt_data_is_refused_or_answered_but_never_crashes(void **state)
{
    (void)state;
    damage_make_scene(file);
    uint64_t seed = 9;
    for (size_t place = 0; place < COUNT_OF(damage_places); place++) {
        buffer value = {0};
        damage_read(file, place, &value);
        assert_int_equal(damage_try(file, place, value.data, value.size, true), FAILURE_NONE);
        assert_int_equal(damage_try(file, place, value.data, value.size - 1, false), FAILURE_BAD_FILE);
        for (int round = 0; round < 60 && value.data != NULL; round++) {
            char *byte = &value.data[random_below(&seed, value.size)];
            char original = *byte;
            *byte = (char)random_next(&seed);
            failure_kind outcome = damage_try(file, place, value.data, value.size, round % 10 == 0);
            assert_true(outcome == FAILURE_NONE || outcome == FAILURE_BAD_FILE);
            *byte = original;
        }
        buffer_free(&value);
    }
}

#define STORE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(an_open_zone_lasts_until_now_and_keeps_its_notes_over_a_reopening),
        STORE_TEST(a_thread_that_ends_leaves_its_key_to_a_new_track),
        STORE_TEST(zones_past_the_deepest_are_a_gap_and_sites_past_the_last_share_one),
        STORE_TEST(given_zones_nest_whenever_they_come_and_overlapping_ones_get_a_lane),
        STORE_TEST(processor_times_are_found_by_the_time_of_their_reading),
        STORE_TEST(the_table_gives_the_same_rows_with_and_without_narrowing),
        STORE_TEST(the_strip_and_the_worst_frames_come_from_summaries_and_are_exact),
        STORE_TEST(corrupt_data_is_refused_or_answered_but_never_crashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
