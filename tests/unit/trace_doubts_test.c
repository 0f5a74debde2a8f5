/* Runs are called equal only where all of both was compared. Otherwise the answer says what was not, and why. */
#include "server/core/record.h"
#include "server/os/other_threads.h"
#include "storage/journal/records.h"
#include "storage/session/session.h"
#include "support/game.h"

enum { FRAMES = 30, PARTING_FRAME = 20 };

typedef enum openness {
    NEVER_ENDED,     /* as after a script error's longjmp */
    LEAKED_OFTEN,    /* the same in every frame */
    OVERLAPPING,     /* each frame's last stage ends after the next frame's first has begun */
    ACROSS_THE_TICK, /* each frame's last stage ends before the next frame's first begins */
    HANDED_ON,       /* never ended, and left to another thread or fiber */
} openness;

typedef struct body {
    uint32_t id;
    float x;
} body;

static void play(const char *name, openness how, bool parts)
{
    static body bodies[2];
    bodies[0] = (body){7, 0};
    bodies[1] = (body){9, 0};
    ph_world world = ph_world_open(name, PH_ROLE_STANDALONE);
    ph_track(&(ph_column_desc){world, "x", PH_F32, &bodies[0].x, sizeof(body), .count = 2, .ids = &bodies[0].id,
                               .id_stride = sizeof(body), .id_type = PH_U32});
    ph_stage render = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        if (how == LEAKED_OFTEN || ((how == NEVER_ENDED || how == HANDED_ON) && frame == 2)) {
            ph_stage script = ph_stage_begin(world, "script");
            if (how == HANDED_ON) {
                ph_stage_leave(script);
            }
        }
        ph_stage_end(how == ACROSS_THE_TICK ? render : 0);
        ph_stage move = ph_stage_begin(world, "move");
        bodies[1].x += parts && frame == PARTING_FRAME ? 2.0f : 1.0f;
        ph_stage_end(how == OVERLAPPING ? render : 0);
        render = how == OVERLAPPING ? ph_stage_begin(world, "render") : 0;
        ph_stage_end(move);
        render = how == ACROSS_THE_TICK ? ph_stage_begin(world, "render") : render;
        ph_tick(world);
    }
    ph_stage_end(render);
    ph_world_close(world);
}

static const cJSON *diff_of(openness how, bool parts)
{
    play("a", how, false);
    play("b", how, parts);
    return ask("/diff?a=a&b=b");
}

static void need_guarded_copies(void)
{
    if (!os_copy_if_mapped(&(char){0}, "", 1)) {
        print_message("this system cannot read memory on a process's behalf\n");
        skip();
    }
}

static void a_difference_is_found_in_its_frame_while_some_stage_is_always_open(void **state)
{
    (void)state;
    need_guarded_copies();
    const char *const blamed[] = {"'one of: move, script'", "'one of: move, script'", "'one of: move, render'",
                                  "'move'"};
    for (openness how = NEVER_ENDED; how <= ACROSS_THE_TICK; how++) {
        const cJSON *answer = diff_of(how, true);
        assert_json(answer, "first.frame", "20");
        assert_json(answer, "first.object", "'9'");
        assert_json(answer, "first.stage", blamed[how]);
        assert_json(answer, "is_sure", "true");
        answer = diff_of(how, false);
        assert_json(answer, "first", "null");
        assert_json(answer, "not_compared", "[]");
        assert_json(answer, "is_sure", "true");
    }
}

static void frames_under_a_stage_that_may_be_running_elsewhere_are_named(void **state)
{
    (void)state;
    const cJSON *answer = diff_of(HANDED_ON, true);
    assert_json(answer, "is_sure", "false");
    assert_json(answer, "not_compared.0", "{'run':'a','reason':'open_stage','first_frame':2,'last_frame':29}");
    assert_json(ask("/diff?a=a&b=b&to_frame=1"), "is_sure", "true");
}

static void a_stage_left_open_in_a_world_that_never_ticks_leaves_a_doubt(void **state)
{
    (void)state;
    for (int run = 0; run < 2; run++) {
        int32_t n = 0;
        ph_world world = ph_world_open(run == 0 ? "a" : "b", PH_ROLE_STANDALONE);
        ph_track(&(ph_column_desc){world, "n", PH_I32, &n, .count = 1});
        ph_stage_begin(world, "script");
        n = run;
        ph_world_close(world);
    }
    assert_json(ask("/diff?a=a&b=b"), "not_compared.*.reason", "['open_stage','open_stage']");
}

static void an_array_that_an_open_stage_has_unmapped_is_not_read(void **state)
{
    (void)state;
    static const float stand_in[1];
    ph_world world = ph_world_open("a", PH_ROLE_STANDALONE);
    ph_column column = ph_track(&(ph_column_desc){world, "x", PH_F32, stand_in, .count = 1});
    ph_stage loading = ph_stage_begin(world, "loading");
    /* No system maps its first page, which makes this address as good as one that has been given back. */
    ph_column_update(column, (const void *)(uintptr_t)64, 1, NULL); /* NOLINT(performance-no-int-to-ptr) */
    for (int frame = 0; frame < 4; frame++) {
        ph_tick(world);
    }
    ph_column_update(column, stand_in, 1, NULL);
    ph_stage_end(loading);
    ph_tick(world);
    assert_json(ask("/diff?a=a&b=a"), "not_compared.0",
                "{'run':'a','reason':'open_stage','first_frame':0,'last_frame':2}");
}

static ph_world write_frames(const char *name, int frames)
{
    ph_world world = ph_world_open(name, PH_ROLE_STANDALONE);
    for (int frame = 0; frame < frames; frame++) {
        PH_WROTE(ph_obj(world, 1), "n", frame);
        ph_tick(world);
    }
    return world;
}

static void a_run_that_stops_early_is_not_equal_to_one_that_goes_on(void **state)
{
    (void)state;
    write_frames("a", 10);
    write_frames("b", 25);
    const cJSON *answer = ask("/diff?a=a&b=b");
    assert_json(answer, "is_sure", "false");
    assert_json(answer, "not_compared", "[{'run':'b','reason':'one_run_only','first_frame':10,'last_frame':24}]");
    assert_json(ask("/diff?a=a&b=b&to_frame=9"), "is_sure", "true");
    assert_json(ask("/diff?a=a&b=b&from_frame=100"), "is_sure", "false");
}

static void a_field_that_only_one_run_wrote_leaves_a_doubt(void **state)
{
    (void)state;
    write_frames("a", 3);
    ph_world b = write_frames("b", 2);
    PH_WROTE(ph_obj(b, 1), "n", 2);
    PH_WROTE(ph_obj(b, 1), "damage", 50);
    ph_tick(b);
    assert_json(ask("/diff?a=a&b=b"), "is_sure", "false");
    assert_json(ask("/diff?a=a&b=b&field=n"), "is_sure", "true");
}

static void writes_in_frames_that_no_tick_ends_are_compared(void **state)
{
    (void)state;
    for (int run = 0; run < 2; run++) {
        ph_world stepped = ph_world_open(run == 0 ? "a" : "b", PH_ROLE_STANDALONE);
        for (int frame = 0; frame < 6; frame++) {
            ph_set_frame(stepped, frame);
            PH_WROTE(ph_obj(stepped, 1), "n", frame == 3 ? run : 0);
        }
        ph_tick(stepped);
        ph_world closed = write_frames(run == 0 ? "c" : "d", 4);
        PH_WROTE(ph_obj(closed, 1), "n", run);
        ph_world_close(closed);
    }
    assert_json(ask("/diff?a=a&b=b"), "first.frame", "3");
    assert_json(ask("/diff?a=c&b=d"), "first.frame", "4");
}

static void frames_with_the_trace_switched_off_are_named_before_and_after_it_is_back(void **state)
{
    (void)state;
    const ph_world worlds[] = {write_frames("a", 5), write_frames("b", 5)};
    ph_set_switch(PH_SWITCH_TRACE, false);
    for (int i = 0; i < 6; i++) {
        ph_tick(worlds[i % 2]);
    }
    assert_json(ask("/diff?a=a&b=b"), "not_compared.0",
                "{'run':'a','reason':'untraced','first_frame':5,'last_frame':7}");
    ph_set_switch(PH_SWITCH_TRACE, true);
    ph_tick(worlds[0]);
    ph_tick(worlds[1]);
    assert_json(ask("/diff?a=a&b=b"), "not_compared.1",
                "{'run':'b','reason':'switched_off','first_frame':5,'last_frame':8}");
    assert_json(ask("/diff?a=a&b=b&to_frame=4"), "is_sure", "true");
}

/* The world closes as it would with its last records dropped: replay gets its closing, and no end of its trace. */
static void a_world_whose_last_records_are_lost_has_a_gap_and_leaves_nothing_behind(void **state)
{
    (void)state;
    ph_world whole = write_frames("whole", 5);
    ph_world lossy = write_frames("lossy", 5);
    ph_world_close(whole);
    record_parts(&(record_head){.kind = RECORD_WORLD_CLOSE, .priority = PRIORITY_VITAL, .where = ph_in(lossy)}, NULL,
                 0);
    assert_json(ask("/diff?a=whole&b=lossy"), "not_compared",
                "[{'run':'b','reason':'dropped','first_frame':5,'last_frame':5}]");
    assert_int_equal(sql_number("SELECT count(*) FROM trace_progress"), 0);
    ph_world_close(lossy);
    assert_json(ask("/diff?a=whole&b=lossy"), "is_sure", "true");
    assert_int_equal(sql_number("SELECT count(*) FROM trace_progress"), 0);
}

/* With `fault` of -1 it has none. Each frame fills a good part of the smallest journal. */
static void play_heavily(const char *name, int frames, int fault, bool waits_for_writer)
{
    static int32_t values[20000];
    memset(values, 0, sizeof values);
    ph_world world = ph_world_open(name, PH_ROLE_STANDALONE);
    ph_track(&(ph_column_desc){world, "n", PH_I32, values, .count = COUNT_OF(values)});
    for (int frame = 0; frame < frames; frame++) {
        ph_stage stage = ph_stage_begin(world, "count");
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            values[i]++;
        }
        PH_WROTE(ph_obj(world, 0), "told", frame == fault);
        ph_stage_end(stage);
        for (int i = 0; i < 300; i++) {
            ph_stage_end(ph_stage_begin(world, "idle"));
        }
        ph_tick(world);
        if (waits_for_writer) {
            ph_flush();
        }
    }
    ph_world_close(world);
}

static void a_world_that_closes_while_the_writer_is_stopped_gets_no_wrong_answer(void **state)
{
    (void)state;
    enum { HEAVY_FRAMES = 40 };
    game_start((ph_config){.journal_bytes = 1 << 20});
    play_heavily("whole", HEAVY_FRAMES, -1, true);
    ph_flush();
    db *other_program = session_open_to_write(ph_session_path(), &(failure){0});
    assert_true(db_begin_write(other_program));
    play_heavily("lossy", HEAVY_FRAMES, HEAVY_FRAMES - 1, false);
    db_close(other_program);
    assert_true(ph_dropped() > 0);
    game_stop();
    const cJSON *answer = ask("/diff?a=whole&b=lossy");
    assert_json(answer, "first", "null");
    assert_json(answer, "is_sure", "false");
    assert_json(answer, "not_compared.0.reason", "'dropped'");
    assert_json(ask("/diff?a=whole&b=lossy&to_frame=0"), "is_sure", "true");
}

static void a_forgotten_object_is_removed_once_and_keeps_its_name(void **state)
{
    (void)state;
    body bodies[] = {{1, 5}, {2, 6}};
    ph_column_desc desc = {0,
                           "x",
                           PH_F32,
                           &bodies[0].x,
                           sizeof(body),
                           .count = 2,
                           .ids = &bodies[0].id,
                           .id_stride = sizeof(body),
                           .id_type = PH_U32};
    ph_column leaving = ph_track(&desc);
    desc.field = "staying";
    ph_column staying = ph_track(&desc);
    ph_ref goblin = ph_obj(0, 2);
    ph_name(goblin, "Enemy", "Goblin");
    PH_WROTE(goblin, "health", 3);
    ph_tick(0);
    ph_stage stage = ph_stage_begin(0, "despawn");
    ph_forget(goblin);
    ph_column_update(leaving, &bodies[0].x, 1, &bodies[0].id);
    ph_stage_end(stage);
    for (int frame = 1; frame < 50; frame++) {
        ph_tick(0);
    }
    const char *const fields[] = {"x", "staying", "health"};
    for (size_t i = 0; i < 3; i++) {
        const cJSON *why = ask("/why?object=2&field=%s&frame=1&frames=1", fields[i]);
        assert_json(why, "object_name", "'Goblin'");
        assert_json(why, "changes.*.kind", "['forgotten']");
        assert_json(why, "changes.*.new", "[null]");
        assert_json(why, "story.stages.0.writes", "[]");
        assert_json(why, "story.stages.1.writes.*.new", "[null,null,null]");
        assert_json(why, "story.fields.*.after", "[null,null,null]");
        assert_json(ask("/why?object=Goblin&field=%s", fields[i]), "object_name", "'Goblin'");
    }
    PH_WROTE(goblin, "health", 100);
    ph_tick(0);
    assert_json(ask("/why?object=2&field=health"), "object_name", "null");

    ph_name(ph_obj(0, 1), "Enemy", "Orc");
    stage = ph_stage_begin(0, "combat");
    bodies[0].x = 0;
    ph_forget(ph_obj(0, 1));
    ph_stage_end(stage);
    ph_tick(0);
    assert_json(ask("/why?object=1&field=x"), "object_name", "'Orc'");
    bodies[0].x = 1;
    ph_tick(0);
    assert_json(ask("/why?object=1&field=x"), "object_name", "null");
    ph_untrack(leaving);
    ph_untrack(staying);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GAME_TEST(a_difference_is_found_in_its_frame_while_some_stage_is_always_open),
        GAME_TEST(frames_under_a_stage_that_may_be_running_elsewhere_are_named),
        GAME_TEST(a_stage_left_open_in_a_world_that_never_ticks_leaves_a_doubt),
        GAME_TEST(an_array_that_an_open_stage_has_unmapped_is_not_read),
        GAME_TEST(a_run_that_stops_early_is_not_equal_to_one_that_goes_on),
        GAME_TEST(a_field_that_only_one_run_wrote_leaves_a_doubt),
        GAME_TEST(writes_in_frames_that_no_tick_ends_are_compared),
        GAME_TEST(frames_with_the_trace_switched_off_are_named_before_and_after_it_is_back),
        GAME_TEST(a_world_whose_last_records_are_lost_has_a_gap_and_leaves_nothing_behind),
        SCRATCH_TEST(a_world_that_closes_while_the_writer_is_stopped_gets_no_wrong_answer),
        GAME_TEST(a_forgotten_object_is_removed_once_and_keeps_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
