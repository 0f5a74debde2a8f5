/* The zone store against a brute-force model: while it is written, once it has ended, and after cuts and trims. */
#include "storage/base/numbers.h"
#include "storage/session/cut.h"
#include "support/zone_model.h"

#define LENGTH_NS INT64_C(400000000)

static zone_model model;

static int64_t time_between(int64_t from_ns, int64_t to_ns)
{
    return from_ns + (int64_t)random_below(&model.seed, (uint64_t)(to_ns - from_ns) / 50 + 1) * 50;
}

/* Checks the whole of a stretch of time, and parts of it of all sizes. */
static void check_within(int64_t from_ns, int64_t to_ns, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        int64_t a = round == 0 ? from_ns : time_between(from_ns, to_ns - 50);
        int64_t b = round == 0 ? to_ns : time_between(a + 50, a + 50 + ((to_ns - a - 50) >> round % 5 * 3));
        model_check_zones(&model, a, b);
        model_check_bars(&model, a, b, round % 2 == 0 ? 60 : 1500);
        assert_false(model_check_statistics(&model, (int64_t)random_below(&model.seed, MODEL_WORLDS), a, b));
    }
}

static void cut(const char *part, int64_t time_ns)
{
    cut_before(&(cutter){.file = model.file}, cut_part_of(part), time_ns);
    assert_string_equal(model.file->failure.message, "");
}

static void trim(int64_t from_ns, int64_t to_ns)
{
    zone_writer_close(model.writer);
    model.writer = NULL;
    cut_to_range(model.file, from_ns, to_ns);
    assert_string_equal(model.file->failure.message, "");
    model.from_ns = from_ns;
    model.now_ns = to_ns - 1;
}

/* Every packed value that is too large for its row is used by exactly one. */
static void assert_no_stray_bytes(void)
{
    assert_int_equal(DB_NUMBER(model.file, "SELECT count(*) FROM zone_bytes WHERE id % 65536 = 0"),
                     DB_NUMBER(model.file, "SELECT count(*) FROM (SELECT bars AS value FROM zone_blocks"
                                           " UNION ALL SELECT events FROM zone_blocks"
                                           " UNION ALL SELECT summary FROM zone_periods"
                                           " UNION ALL SELECT slices FROM zone_periods"
                                           " UNION ALL SELECT summary FROM zone_period_frames)"
                                           " WHERE typeof(value) = 'integer'"));
}

static int tear_down(void **state)
{
    model_free(&model);
    return game_tear_down(state);
}

static void answers_match_while_it_is_written_and_at_the_end(void **state)
{
    (void)state;
    model_make(&model, 1, LENGTH_NS, 2);
    for (int64_t step = 1; step <= 4; step++) {
        model_feed(&model, LENGTH_NS / 4 * step);
        check_within(0, model.now_ns, 4);
        model_check_search(&model, 8, model.now_ns / 2);
    }
    assert_true(DB_NUMBER(model.file, "SELECT max(level) FROM zone_periods") >= 2);
    assert_true(DB_NUMBER(model.file, "SELECT max(level) FROM zone_blocks") >= 2);
    assert_int_equal(DB_NUMBER(model.file, "SELECT total(is_summarized) FROM zone_worlds"), ZONE_SUMMARIZED_WORLDS);
    for (int world = 0; world < MODEL_WORLDS; world++) {
        model_check_statistics(&model, world, 0, INT64_MAX);
    }
    model_check_zones(&model, 0, INT64_MAX);
    model_check_search(&model, 0, LENGTH_NS / 3);
    model_check_search(&model, 15, LENGTH_NS / 3);
    assert_no_stray_bytes();

    trim(LENGTH_NS / 5 + 25, LENGTH_NS / 4 * 3 + 25);
    check_within(model.from_ns, model.now_ns, 5);
    model_check_statistics(&model, 0, 0, INT64_MAX);
    assert_no_stray_bytes();
}

static void names_keep_exact_sums_when_paths_explode(void **state)
{
    (void)state;
    model_make(&model, 2, LENGTH_NS / 4, MODEL_SITES);
    model_feed(&model, model.length_ns);
    assert_true(DB_NUMBER(model.file, "SELECT max(path_count) FROM zone_periods") > ZONE_MAX_PATHS);
    check_within(0, model.now_ns, 3);
}

static void check_frames_between(int64_t from_ns, int64_t to_ns)
{
    for (int world = 0; world < MODEL_WORLDS; world += 2) {
        const model_frame *frames = model.frames[world].items;
        size_t first = 1;
        while (frames[first].begin_ns < from_ns || frames[first].begin_ns != frames[first - 1].end_ns) {
            first++;
        }
        size_t last = first;
        while (frames[last + 1].end_ns < to_ns) {
            last++;
        }
        model_check_statistics(&model, world, frames[first].begin_ns, frames[first].end_ns);
        model_check_statistics(&model, world, frames[first].begin_ns, frames[last].end_ns);
    }
}

static void a_cut_leaves_every_frames_totals_and_the_slowest_frames_zones(void **state)
{
    (void)state;
    model_make(&model, 3, LENGTH_NS, 2);
    model_feed(&model, LENGTH_NS / 8 * 7);
    /* Zones that come after their time has been cut are lost, so the cuts stay behind the latest ones. */
    cut("zones", LENGTH_NS / 8);
    cut("zones", LENGTH_NS / 4);
    model_feed(&model, LENGTH_NS);
    cut("zones", LENGTH_NS / 2);
    assert_true(DB_NUMBER(model.file, "SELECT count(*) = max(position) + 1 FROM zone_blocks"
                                      " WHERE level = 0 AND track_id = 1") == 0);
    check_within(LENGTH_NS / 2, LENGTH_NS, 3);
    assert_false(model_check_statistics(&model, 1, 0, LENGTH_NS));
    check_frames_between(LENGTH_NS / 16, LENGTH_NS / 8 * 3);

    sqlite3_stmt *kept = DB_QUERY(model.file, "SELECT begin_ns, end_ns FROM zone_kept_frames");
    int count = 0;
    for (; db_next(model.file, kept); count++) {
        model_check_zones(&model, sqlite3_column_int64(kept, 0), sqlite3_column_int64(kept, 1));
    }
    assert_true(count > 0);

    cut("zone_totals", LENGTH_NS / 4);
    zone_reader *reader = zone_reader_open(model.file);
    zone_losses losses = zone_losses_in(reader, 0, LENGTH_NS);
    zone_reader_close(reader);
    assert_int_equal(losses.detail_cut_ns, LENGTH_NS / 2);
    assert_in_range(losses.totals_cut_ns, 1, LENGTH_NS / 4);
    DB_RUN(model.file, "DELETE FROM zone_kept_frames");
    model.from_ns = losses.totals_cut_ns;
    model_check_statistics(&model, 0, 0, LENGTH_NS);
    assert_no_stray_bytes();

    size_t tick = model.frames[0].count * 3 / 8;
    trim(model.frames[0].items[tick].end_ns, LENGTH_NS / 4 * 3 + 25);
    assert_true(model_check_statistics(&model, 0, 0, LENGTH_NS));
    check_within(LENGTH_NS / 2, model.now_ns, 2);
    assert_no_stray_bytes();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(answers_match_while_it_is_written_and_at_the_end, tear_down),
        cmocka_unit_test_teardown(names_keep_exact_sums_when_paths_explode, tear_down),
        cmocka_unit_test_teardown(a_cut_leaves_every_frames_totals_and_the_slowest_frames_zones, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
