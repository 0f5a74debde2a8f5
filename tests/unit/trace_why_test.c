/* Recording stages, writes and columns, and what `why` and the `writes` table say of them. */
#include "support/game.h"

#include <math.h>

#define IN_STAGE(name, ...)                       \
    do {                                          \
        ph_stage stage = ph_stage_begin(0, name); \
        __VA_ARGS__;                              \
        ph_stage_end(stage);                      \
    } while (0)
#define assert_has(text, part) assert_string_equal(strstr(text, part) != NULL ? (part) : (text), part)

static ph_column track_floats(const char *field, float *values, size_t count)
{
    return ph_track(&(ph_column_desc){.field = field, .type = PH_F32, .base = values, .count = count});
}

static void explicit_writes_keep_their_type_stage_and_call_site(void **state)
{
    (void)state;
    ph_ref it = ph_obj(0, UINT64_MAX);
    struct {
        unsigned bits : 3;
    } packed = {5};
    PH_WROTE(it, "n", (int8_t)-3);
    IN_STAGE("all", PH_WROTE(it, "n", packed.bits); PH_WROTE(it, "n", INT64_MIN); PH_WROTE(it, "n", UINT64_MAX);
             PH_WROTE(it, "n", 0.1f); PH_WROTE(it, "n", 1e300); PH_WROTE(it, "n", NAN); PH_WROTE(it, "n", (bool)true);
             PH_WROTE_VECTOR(it, "n", ((const float[]){1, -2.5f, INFINITY}), 3);
             ph_wrote(it, "n", PH_U16, &(uint16_t){65535}, 1));
    assert_json(ask("/why?object=18446744073709551615&field=n"), "changes.*.new",
                "[-3,5,'-9223372036854775808','18446744073709551615',0.1,1e+300,'NaN',true,[1,-2.5,'Infinity'],65535]");
    assert_string_equal(sql("SELECT group_concat(quote(new), ' ') FROM writes WHERE stage = 'all' AND new != 1e300"),
                        "5 -9223372036854775808 '18446744073709551615' 0.1 'NaN' 1 '[1,-2.5,\"Infinity\"]' 65535");
    assert_string_equal(sql("SELECT stage, object, old, file LIKE '%%trace_why_test.c', line > 0 FROM writes LIMIT 1"),
                        "(between stages)|18446744073709551615|null|1|1");
}

static void a_change_goes_to_its_stage_or_to_one_of_those_that_overlapped(void **state)
{
    (void)state;
    float x = 0;
    track_floats("x", &x, 1);
    x = 1;
    IN_STAGE("alone", x = 2);
    ph_stage outer = ph_stage_begin(0, "outer");
    ph_stage inner = ph_stage_begin(0, "inner");
    PH_WROTE(ph_obj(0, 0), "y", 1);
    x = 3;
    ph_stage_end(inner);
    PH_WROTE(ph_obj(0, 0), "y", 2);
    ph_stage_end(outer);
    IN_STAGE("idle", );
    x = 4;
    ph_tick(0);
    assert_string_equal(sql("SELECT stage, field, new FROM writes"),
                        "(between stages)|x|1; alone|x|2; inner|y|1; outer|y|2; one of: inner, outer|x|3; "
                        "(between stages)|x|4");
    const cJSON *why = ask("/why?object=0&field=x");
    assert_json(why, "story.stages.*.may_have_written", "[[],[],[],['x'],['x'],[],[],[]]");
    assert_has(json_at(why, "summary"), "Then one of [inner, outer] took x from 2 to 3.");
}

static void a_field_that_is_tracked_and_written_shows_each_change_once(void **state)
{
    (void)state;
    int32_t health = 9;
    ph_track(&(ph_column_desc){.field = "health", .type = PH_I32, .base = &health, .count = 1, .first_id = 7});
    IN_STAGE("told", health = -1; PH_WROTE(ph_obj(0, 7), "health", health));
    IN_STAGE("silent", health = 3);
    assert_string_equal(sql("SELECT stage, old, new, line IS NOT NULL FROM writes WHERE object = 7"),
                        "told|9|-1|1; silent|-1|3|0");
}

static void why_points_out_a_stop_other_writers_and_the_first_nan(void **state)
{
    (void)state;
    float x = 0;
    float speed = 1;
    track_floats("x", &x, 1);
    track_floats("speed", &speed, 1);
    for (int frame = 0; frame < 60; frame++) {
        IN_STAGE("steer", speed = frame == 50 ? NAN : speed);
        IN_STAGE("move", x += frame == 40 ? 0 : speed);
        IN_STAGE("shots", x += frame == 30 ? 100.0f : 0);
        ph_tick(0);
    }
    assert_json(ask("/why?object=0&field=x&frame=29"), "findings", "[]");
    assert_json(
        ask("/why?object=0&field=x&frame=30"), "findings.*.text",
        "['x has two writers in this frame: move, then shots.',"
        "'In the changes listed, x is written by move (31 times from frame 0) and shots (once, in frame 30).']");
    const cJSON *stopped = ask("/why?object=0&field=x&frame=40&frames=3");
    assert_json(
        stopped, "findings.*.text",
        "['x usually changes, and did not: it changed in 30 of the 30 frames before, last in frame 39 by move.']");
    assert_json(stopped, "summary",
                "'In frame 40, x stayed 140: steer, move and shots ran and did not write x. "
                "It was last written in frame 39, by move.'");
    assert_json(stopped, "changes.*.frame", "[38,39]");
    const cJSON *spoilt = ask("/why?object=0&field=x&limit=1&frame=51");
    assert_json(spoilt, "findings.0.text", "'The first NaN in x is in frame 50, from move. Before that it was 149.'");
    assert_has(json_at(spoilt, "findings.1.text"), "first NaN is in speed, in frame 50, from steer.");
    assert_json(spoilt, "has_earlier_changes", "true");
}

static void a_recycled_id_starts_a_new_history(void **state)
{
    (void)state;
    ph_ref it = ph_obj(0, 1);
    IN_STAGE("spawn", PH_WROTE(it, "health", 10));
    ph_tick(0);
    IN_STAGE("pool", PH_WROTE(it, "health", 0); ph_forget(it); PH_WROTE(it, "health", 20));
    ph_tick(0);
    assert_json(ask("/why?object=1&field=health"), "changes.*.new", "[20]");
    assert_json(ask("/why?object=1&field=health"), "changes.*.old", "[null]");
    assert_json(ask("/why?object=1&field=health&frame=0"), "changes.*.new", "[10]");
}

static void an_object_outlives_its_column_where_another_takes_it_over(void **state)
{
    (void)state;
    float *first = calloc(2, sizeof *first);
    float second[1] = {0};
    uint8_t id = 1;
    ph_column old = track_floats("x", first, 2);
    ph_track(&(ph_column_desc){.field = "x", .type = PH_F32, .base = second, .count = 1, .ids = &id, .id_type = PH_U8});
    free(first);
    ph_untrack(old);
    IN_STAGE("idle", );
    ph_tick(0);
    assert_json(ask("/why?object=0&field=x"), "changes.*.kind", "['tracked','untracked']");
    assert_json(ask("/why?object=1&field=x"), "changes.*.kind", "['tracked']");
}

static void a_world_that_never_ticks_shows_its_writes(void **state)
{
    (void)state;
    float x = 0;
    track_floats("x", &x, 1);
    for (int i = 0; i < 3000; i++) {
        IN_STAGE("count", x++);
    }
    assert_string_equal(sql("SELECT count(*), max(new), max(frame) FROM writes"), "3000|3000|0");
    assert_json(ask("/why?object=0&field=x&limit=2"), "changes.*.new", "[2999,3000]");
}

static void what_happened_while_the_trace_was_off_is_blamed_on_no_stage(void **state)
{
    (void)state;
    float x = 0;
    int evaluated = 0;
    track_floats("x", &x, 1);
    for (int frame = 0; frame < 5; frame++) {
        ph_set_switch(PH_SWITCH_TRACE, frame != 1 && frame != 2);
        IN_STAGE("move", x++; PH_WROTE(ph_obj(0, 1), "n", ++evaluated));
        ph_set_switch(PH_SWITCH_TRACE, frame != 1);
        IN_STAGE("innocent", );
        ph_tick(0);
    }
    assert_int_equal(evaluated, 3);
    assert_string_equal(sql("SELECT frame, stage, new FROM writes WHERE field = 'x'"),
                        "0|move|1; 2|(unknown)|3; 3|move|4; 4|move|5");
    assert_has(json_at(ask("/why?object=0&field=x"), "summary"), "the trace was switched off in frames 1 to 2");
    assert_json(ask("/why?object=0&field=x&frames=2"), "gaps", "[]");
}

static void unknown_names_get_the_nearest(void **state)
{
    (void)state;
    assert_has(json_at(ask("/why?object=1"), "error.message"), "has no write trace");
    for (uint64_t id = 10; id < 100; id += 10) {
        PH_WROTE(ph_obj(0, id), "health", 1);
    }
    PH_WROTE(ph_obj(0, 10), "position", 1);
    ph_name(ph_obj(0, 40), "Bot", "Blue 4");
    ph_tick(0);
    assert_json(ask("/why?object=41&field=health"), "error.message",
                "'world \\'default\\' has no traced object 41; the nearest are 20, 30, 40 (Blue 4), 50 and 60'");
    assert_has(json_at(ask("/why?object=10&field=Postion"), "error.message"), "the nearest are \\'position\\' and");
    assert_has(json_at(ask("/why?object=20&field=position"), "error.message"), "it has \\'health\\'");
    assert_has(json_at(ask("/why?object=Blue+5"), "error.message"), "the nearest is \\'Blue 4\\'");
    assert_has(json_at(ask("/why?object=10&frame=3"), "error.message"), "its traced frames go from 0 to 0");
    assert_json(ask("/why?object=Blue+4"), "object", "'40'");
    assert_json(ask("/traced?q=bot"), "objects.*.object", "['40']");
    assert_json(ask("/traced"), "fields", "['health','position']");
}

static void a_bad_column_is_refused_with_the_cause(void **state)
{
    (void)state;
    float values[4] = {0};
    ph_column column = track_floats("taken", values, 4);
    const struct {
        ph_column_desc desc;
        const char *cause;
    } cases[] = {
        {{.type = PH_F32}, "`field` must be a name"},
        {{.field = "x"}, "ph_track of \"x\": `type` must be a ph_type"},
        {{.field = "x", .type = PH_F32, .count = 1}, "`base` is NULL"},
        {{.field = "x", .type = PH_F32, .base = values, .count = (size_t)-1}, "a column has at most 16777216"},
        {{.field = "x", .type = PH_F32, .stride = 1}, "`stride` is 1, and must be in bytes"},
        {{.field = "x", .type = PH_F32, .components = 5}, "`components` is 5"},
        {{.field = "x", .type = PH_F32, .id_type = PH_F32}, "`id_type` must be an integer type"},
        {{.field = "x", .type = PH_F32, .id_stride = 4}, "`id_stride` is 4"},
        {{.field = "x", .type = PH_F32, .ids = values, .first_id = 1}, "not both"},
        {{.field = "x", .type = PH_F32, .world = 77}, "its world is not open"},
        {{.field = "taken", .type = PH_F32, .base = values, .count = 2, .first_id = 3}, "the objects from 0 to 3"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(ph_track(&cases[i].desc), 0);
        assert_has(ph_last_error(), cases[i].cause);
    }
    assert_int_equal(ph_column_update(column, values, 1, values), PH_ERROR_ARGUMENT);
    assert_has(ph_last_error(), "has had no ids");
    ph_untrack(column);
    assert_int_equal(ph_column_update(column, values, 1, NULL), PH_ERROR_ARGUMENT);
    ph_stage stage = ph_stage_begin(0, "twice");
    ph_stage_end(stage);
    ph_stage_end(stage);
    PH_WROTE(ph_in(0), "x", 1);
    assert_string_equal(
        sql("SELECT count(*) FROM events WHERE category = 'Misuse' UNION ALL SELECT count(*) FROM writes"), "15; 0");
}

static void writes_are_paged_and_filtered_alike_over_rest_and_sql(void **state)
{
    (void)state;
    static float values[2][1500];
    track_floats("x", values[0], 1500);
    track_floats("y", values[1], 1500);
    for (int frame = 0; frame < 4; frame++) {
        for (int field = 0; field < 2; field++) {
            IN_STAGE(
                field == 0 ? "across" : "up", for (int i = 0; i < 1500; i += 300) { values[field][i]++; });
        }
        ph_tick(0);
    }
    buffer paged = {0};
    for (const char *next = ""; next != NULL;) {
        const cJSON *answer = ask("/writes?limit=3&after=%s", next);
        for (const cJSON *row = json_get(answer, "writes")->child; row != NULL; row = row->next) {
            buffer_printf(&paged, "%s%d|%s|%s", paged.size > 0 ? "; " : "", (int)json_get_int(row, "frame", -1),
                          json_get_text(row, "object", ""), json_get_text(row, "field", ""));
        }
        next = json_get_text(answer, "next", NULL);
    }
    assert_string_equal(buffer_text(&paged), sql("SELECT frame, object, field FROM writes"));
    buffer_free(&paged);
    assert_json(ask("/writes?object=1200&stage=up&frame=2"), "writes.*.new", "[3]");
    assert_string_equal(sql("SELECT new FROM writes WHERE object = '1200' AND field = 'y' AND frame > 0 AND frame < 3"),
                        "2; 3");
    assert_int_equal(sql_number("SELECT count(*) FROM writes WHERE object = '300' OR frame = 1"), 8 + 8);
    assert_int_equal(
        sql_number("SELECT count(*) FROM writes a JOIN writes b USING (object, frame) WHERE a.field < b.field"), 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GAME_TEST(explicit_writes_keep_their_type_stage_and_call_site),
        GAME_TEST(a_change_goes_to_its_stage_or_to_one_of_those_that_overlapped),
        GAME_TEST(a_field_that_is_tracked_and_written_shows_each_change_once),
        GAME_TEST(why_points_out_a_stop_other_writers_and_the_first_nan),
        GAME_TEST(a_recycled_id_starts_a_new_history),
        GAME_TEST(an_object_outlives_its_column_where_another_takes_it_over),
        GAME_TEST(a_world_that_never_ticks_shows_its_writes),
        GAME_TEST(what_happened_while_the_trace_was_off_is_blamed_on_no_stage),
        GAME_TEST(unknown_names_get_the_nearest),
        GAME_TEST(a_bad_column_is_refused_with_the_cause),
        GAME_TEST(writes_are_paged_and_filtered_alike_over_rest_and_sql),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
