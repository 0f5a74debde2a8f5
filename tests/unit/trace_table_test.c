/* The table of tracked objects where the trace is incomplete, and where objects come and go by the thousand. */
#include "storage/features/trace/series_cut.h"
#include "support/game.h"

typedef struct unit {
    int32_t serial;
    uint8_t mood;
} unit;

static const ph_field fields[] = {{PH_FIELD(unit, serial)}, {PH_FIELD(unit, mood), .value_names = "calm,angry"}};

static void run_frame(ph_world world)
{
    ph_stage_end(ph_stage_begin(world, "step"));
    ph_tick(world);
}

static void the_table_says_when_its_values_are_not_those_of_the_frame(void **state)
{
    (void)state;
    static unit it;
    ph_world world = ph_world_open("sim", PH_ROLE_STANDALONE);
    ph_track_object(ph_in(world), PH_LAYOUT("Unit", fields), &it);
    run_frame(world);
    run_frame(world);
    assert_json(ask("/tracked"), "doubt", "null");

    ph_set_switch(PH_SWITCH_TRACE, false);
    it.mood = 1;
    for (int frame = 2; frame < 6; frame++) {
        run_frame(world);
    }
    assert_non_null(strstr(json_at(ask("/tracked"), "doubt"), "Frame 5 has no trace"));

    ph_set_switch(PH_SWITCH_TRACE, true);
    run_frame(world);
    run_frame(world);
    const cJSON *table = ask("/tracked");
    assert_json(table, "doubt", "null");
    assert_json(table, "objects.0.cells.1.value_text", "'angry'");
    long long end_ns = sql_number("SELECT end_ns FROM frames WHERE frame = 4");
    assert_non_null(strstr(json_at(ask("/tracked?at=%lld", end_ns), "doubt"), "Frame 4 has no trace"));
}

enum { UNIT_COUNT = 700, FRAME_COUNT = 120, REPLACED = 300 };

/* Each unit's serial is its id, so a row that is stale, lost or another's shows. */
static void check_frame(int frame, const int32_t serials[UNIT_COUNT])
{
    const cJSON *table = ask("/tracked?frame=%d&limit=10000", frame);
    assert_int_equal(json_get_int(table, "match_count", 0), UNIT_COUNT);
    assert_int_equal(json_get_int(table, "ended_count", 0), REPLACED);
    int64_t sum = 0;
    for (const cJSON *row = json_get(table, "objects")->child; row != NULL; row = row->next) {
        int64_t serial = json_get_int(json_get(row, "cells")->child, "value", -1);
        assert_int_equal(serial, strtol(json_get_text(row, "object", ""), NULL, 10));
        sum += serial;
    }
    for (int i = 0; i < UNIT_COUNT; i++) {
        sum -= serials[i];
    }
    assert_int_equal(sum, 0);
}

static void objects_that_come_and_go_are_right_in_any_frame_also_after_a_cut(void **state)
{
    (void)state;
    static unit units[UNIT_COUNT];
    static int32_t serials[FRAME_COUNT][UNIT_COUNT];
    game_start((ph_config){.when_full = PH_WAIT});
    ph_world world = ph_world_open("sim", PH_ROLE_STANDALONE);
    ph_layout layout = PH_LAYOUT("Unit", fields);
    int32_t born = 0;
    for (int i = 0; i < UNIT_COUNT; i++) {
        units[i].serial = ++born;
        ph_track_object(ph_in(world), layout, &units[i]);
    }
    uint64_t seed = 16;
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        for (int i = 0; i < REPLACED; i++) {
            unit *it = &units[1 + random_below(&seed, UNIT_COUNT - 1)]; /* The first unit lives throughout. */
            ph_untrack_object(world, it);
            it->serial = ++born;
            ph_track_object(ph_in(world), layout, it);
        }
        for (int i = 0; i < UNIT_COUNT; i++) {
            serials[frame][i] = units[i].serial;
        }
        run_frame(world);
    }
    for (int frame = 0; frame < FRAME_COUNT; frame += 17) {
        check_frame(frame, serials[frame]);
    }

    int64_t cut_ns = sql_number("SELECT begin_ns FROM trace_frames WHERE frame = 60");
    char path[1024];
    snprintf(path, sizeof path, "%s", ph_session_path());
    game_stop();
    failure why = {0};
    db *file = db_open(path, SQLITE_OPEN_READWRITE, &why);
    assert_true(db_begin_write(file) && trace_cut_before_quickly(file, cut_ns) && db_end(file));
    db_close(file);
    /* What stays of the cut frames reaches back by at most a quarter of those that are kept. */
    assert_true(sql_number("SELECT min(last_step) FROM trace_blocks WHERE last_step > after_step") >=
                sql_number("SELECT min(first_step) - (max(first_step) - min(first_step)) / 4 FROM trace_frames"));
    assert_int_equal(sql_number("SELECT min(frame) FROM trace_frames"), 60);
    check_frame(60, serials[60]);
    check_frame(FRAME_COUNT - 1, serials[FRAME_COUNT - 1]);
    assert_json(ask("/why?object=1&field=mood"), "story.fields.1.after_text", "'calm'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GAME_TEST(the_table_says_when_its_values_are_not_those_of_the_frame),
        SCRATCH_TEST(objects_that_come_and_go_are_right_in_any_frame_also_after_a_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
