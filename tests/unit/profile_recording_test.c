/* What each way of recording a zone stores, and what becomes of zones that are out of balance or find no room. */
#include "support/zone_shapes.h"

#include "server/os/os.h"
#include "storage/features/profile/zone_reader.h"
#include "storage/session/session.h"

#define WARNINGS "FROM events WHERE source = 'Porthole' AND category = 'Misuse'"

static void named_after_me(void)
{
    PH_ZONE_FUNCTION();
}

static void run_on_thread(void (*run)(void *), void *argument)
{
    assert_true(os_run_on_own_thread("test", run, argument, &(failure){0}));
}

static void empty_zones(int count)
{
    for (int i = 0; i < count; i++) {
        PH_ZONE("filler");
    }
}

static void each_form_stores_its_name_and_call_site(void **state)
{
    (void)state;
    for (int round = 0; round < 2; round++) {
        PH_ZONE("scoped");
        named_after_me();
        PH_ZONE_BEGIN("pair");
        ph_zone_end(ph_zone_begin(ph_zone_intern("flat")));
        ph_zone_push(ph_zone_intern_text("pushed and more", 6, "Update", "Enemy.cs", 12, PH_RED));
        ph_zone_pop();
        PH_ZONE_END();
        PH_ZONE_COLORED("green", PH_GREEN);
        PH_ZONE_ID(ph_zone_intern("flat"));
    }
    assert_string_equal(zone_shapes("Main"), "scoped(named_after_me pair(flat pushed) green(flat)) "
                                             "scoped(named_after_me pair(flat pushed) green(flat))");
    assert_string_equal(
        sql("SELECT function, file, line, printf('%%X', color) FROM zone_sites z JOIN sites s ON s.id = "
            "site_id JOIN zone_names n ON n.id = name_id WHERE name = 'pushed'"),
        "Update|Enemy.cs|12|FF5C5C");
    assert_string_equal(sql("SELECT count(*) " WARNINGS), "0");
}

static void a_zone_carries_text_number_object_colour_and_a_new_name(void **state)
{
    (void)state;
    ph_world world = ph_world_open("level", PH_ROLE_STANDALONE);
    {
        PH_ZONE("outer");
        char name[] = "cell";
        PH_ZONE_TEXT("%s %d at %.1f", name, 12, 0.25 + 1);
        name[0] = 'X';
        ph_zone inner = ph_zone_begin(ph_zone_intern("inner"));
        ph_zone_text(inner, "100%s\xFF and more", 6);
        ph_zone_rename(inner, "renamed", 7);
        ph_zone_end(inner);
        PH_ZONE_TEXT("again");
        PH_ZONE_NUMBER(3);
        PH_ZONE_OBJECT(ph_obj(world, 7));
        PH_ZONE_COLOR(0x123456);
    }
    assert_string_equal(zone_shapes("Main"), "outer[cell 12 at 1.2\nagain]=3@1:7#123456(renamed[100%s\xEF\xBF\xBD])");
}

static void long_texts_and_names_are_cut_between_characters(void **state)
{
    (void)state;
    static char text[100000];
    for (size_t at = 0; at + 2 < sizeof text; at += 2) {
        snprintf(text + at, 3, "\xC3\xA9");
    }
    {
        PH_ZONE_ID(ph_zone_intern(text));
        PH_ZONE_TEXT("%s %s %d", text, text, 1);
    }
    const char *shapes = zone_shapes("Main");
    assert_int_equal(strcspn(shapes, "["), 254);
    assert_int_equal(strlen(shapes), 254 + 512 + 2);
    assert_null(strstr(shapes, "\xEF\xBF\xBD"));
}

static void an_open_zone_shows_while_the_game_is_in_it(void **state)
{
    (void)state;
    PH_ZONE("hung");
    PH_ZONE_TEXT("waiting");
    assert_string_equal(zone_shapes("Main"), "hung[waiting]...");
}

static void jump_out(jmp_buf *back)
{
    PH_ZONE("skipped");
    longjmp(*back, 1);
}

static void a_longjmp_cuts_its_zones_short_and_warns_once(void **state)
{
    (void)state;
    for (volatile int round = 0; round < 2; round++) {
        ph_zone outer = ph_zone_begin(ph_zone_intern("outer"));
        jmp_buf back;
        if (setjmp(back) == 0) {
            jump_out(&back);
        }
        ph_zone_end(outer);
    }
    /* On Windows a longjmp may unwind, which runs the zone's end. */
    if (strcmp(zone_shapes("Main"), "outer(skipped) outer(skipped)") != 0) {
        assert_string_equal(zone_shapes("Main"), "outer(skipped!) outer(skipped!)");
        assert_string_equal(sql("SELECT substr(text, 1, 30), severity, file LIKE '%%recording_test.c' " WARNINGS),
                            "The zone \"skipped\" never ended|warning|1");
    }
}

static void stray_ends_are_ignored_with_a_warning(void **state)
{
    (void)state;
    PH_ZONE_END();
    {
        PH_ZONE("outer");
        ph_zone twice = ph_zone_begin(ph_zone_intern("twice"));
        ph_zone_end(twice);
        ph_zone_end(twice);
        PH_ZONE("after");
    }
    assert_string_equal(zone_shapes("Main"), "outer(twice after)");
    assert_string_equal(sql("SELECT substr(text, 1, 26) " WARNINGS),
                        "A zone was ended on a thre; The zone \"twice\" was ended");
}

static void end_moved_zone(void *zone)
{
    ph_thread_name("Other");
    PH_ZONE_ID(ph_zone_intern("job"));
    ph_zone_end(*(ph_zone *)zone);
    PH_ZONE("still inside");
}

static void a_zone_that_moves_threads_ends_nothing_there(void **state)
{
    (void)state;
    {
        PH_ZONE("scheduler");
        ph_zone moved = ph_zone_begin(ph_zone_intern("job"));
        run_on_thread(end_moved_zone, &moved);
    }
    assert_string_equal(zone_shapes("Main"), "scheduler(job!)");
    assert_string_equal(zone_shapes("Other"), "job(still inside)");
    assert_string_equal(sql("SELECT count(*) " WARNINGS " AND text LIKE '%%\"job\" was ended on another thread%%'"),
                        "1");
}

static void exit_inside_a_zone(void *unused)
{
    (void)unused;
    ph_thread_name("Other");
    PH_ZONE_BEGIN("left open");
}

static void a_thread_that_exits_ends_its_zones_and_its_track(void **state)
{
    (void)state;
    run_on_thread(exit_inside_a_zone, NULL);
    run_on_thread(exit_inside_a_zone, NULL);
    assert_string_equal(zone_shapes("Other"), "left open! left open!");
    assert_string_equal(sql("SELECT count(ended_ns) FROM zone_tracks WHERE name = 'Other'"), "2");
    assert_string_equal(sql("SELECT text " WARNINGS),
                        "The zone \"left open\" was still open when its thread exited, and was cut short");
}

static void leak_zones(void *unused)
{
    (void)unused;
    ph_thread_name("Other");
    PH_ZONE("thread");
    for (int i = 0; i < 65536; i++) {
        PH_ZONE_BEGIN("leak");
    }
    PH_ZONE("later");
}

static void a_thread_that_leaks_zones_is_recorded_again(void **state)
{
    (void)state;
    run_on_thread(leak_zones, NULL);
    const char *shapes = zone_shapes("Other");
    assert_memory_equal(shapes, "thread(leak!(", 13);
    assert_non_null(strstr(shapes, ")) leak!(later))"));
    assert_string_equal(sql("SELECT count(*) " WARNINGS " AND text LIKE '%%\"leak\" is nested more than 1024%%'"), "1");
}

static void switching_off_and_on_keeps_pairs_in_balance(void **state)
{
    (void)state;
    int evaluated = 0;
    PH_ZONE_BEGIN("before");
    ph_set_switch(PH_SWITCH_PROFILE, false);
    PH_ZONE_BEGIN("unseen");
    PH_ZONE_TEXT("%d", evaluated++);
    PH_ZONE_END();
    PH_ZONE_END();
    PH_ZONE_BEGIN("across");
    {
        PH_ZONE("unseen");
        ph_set_switch(PH_SWITCH_PROFILE, true);
    }
    named_after_me();
    PH_ZONE_END();
    assert_string_equal(zone_shapes("Main"), "before across(named_after_me)");
    assert_int_equal(evaluated + (int)ph_dropped(), 0);
    assert_string_equal(sql("SELECT count(*) " WARNINGS), "0");
}

static void ids_and_thread_names_outlast_a_session_and_its_handles_do_not(void **state)
{
    (void)state;
    ph_zone_id id = ph_zone_intern("kept");
    ph_zone old = ph_zone_begin(id);
    named_after_me();
    game_stop();
    assert_string_equal(zone_shapes("Main"), "kept...(named_after_me)");
    ph_zone_id while_stopped = ph_zone_intern("made while stopped");
    assert_int_equal(ph_zone_begin(id), 0);
    game_start((ph_config){0});
    ph_zone again = ph_zone_begin(id);
    ph_zone_end(old);
    named_after_me();
    ph_zone_end(ph_zone_begin(while_stopped));
    ph_zone_end(again);
    assert_string_equal(zone_shapes("Main"), "kept(named_after_me made while stopped)");
    assert_string_equal(sql("SELECT count(*) " WARNINGS), "0");
}

static void a_site_may_be_freed_and_made_again(void **state)
{
    (void)state;
    ph_zone_id ids[2];
    for (int load = 0; load < 2; load++) {
        char *name = memcpy(malloc(7), "plugin", 7);
        ph_zone_site site = {name, "f", "plugin.c", 3, 0, 0};
        ids[load] = ph_zone_intern_at(&site);
        memset(name, 'x', 6);
        free(name);
    }
    assert_int_equal(ids[0], ids[1]);
    game_stop();
    game_start((ph_config){0});
    ph_zone_end(ph_zone_begin(ids[0]));
    assert_string_equal(zone_shapes("Main"), "plugin");
}

static void given_zones_nest_by_their_times(void **state)
{
    (void)state;
    ph_zone_id gpu = ph_zone_intern("GPU");
    int64_t start_ns = ph_now_ns();
    ph_tick(0);
    ph_flush();
    ph_zone_given(gpu, ph_zone_intern("shadows"), start_ns + 10, start_ns + 20);
    ph_zone_given(gpu, ph_zone_intern("frame"), start_ns, start_ns + 100);
    ph_zone_given(gpu, ph_zone_intern("backwards"), start_ns + 5, start_ns);
    ph_zone_given(gpu, ph_zone_intern("other clock"), os_unix_ns(), os_unix_ns());
    assert_string_equal(zone_shapes("GPU"), "frame(shadows)");
    assert_string_equal(sql("SELECT count(*) " WARNINGS " AND text LIKE '%%ph_zone_given%%'"), "2");
}

static void work_in_stage(void *stage)
{
    ph_thread_name("Other");
    ph_stage_enter(*(ph_stage *)stage);
    named_after_me();
    ph_stage_leave(*(ph_stage *)stage);
    ph_stage_end(*(ph_stage *)stage);
}

static void stages_are_zones_that_give_way_without_a_warning(void **state)
{
    (void)state;
    {
        PH_STAGE_SCOPE(0, "nested");
        named_after_me();
    }
    ph_stage crossing = ph_stage_begin(0, "ends first");
    PH_ZONE_BEGIN("a");
    ph_stage_end(crossing);
    PH_ZONE_END();
    PH_ZONE_BEGIN("b");
    crossing = ph_stage_begin(0, "ends last");
    PH_ZONE_END();
    ph_stage_end(crossing);
    ph_stage handed_on = ph_stage_begin(0, "handed on");
    run_on_thread(work_in_stage, &handed_on);
    ph_stage_end(ph_stage_begin(0, "next"));
    assert_string_equal(zone_shapes("Main"), "nested(named_after_me) ends first!(a) b(ends last!) handed on! next");
    assert_string_equal(zone_shapes("Other"), "handed on(named_after_me)");
    assert_string_equal(sql("SELECT count(*) " WARNINGS), "0");
}

static void a_flood_of_zones_loses_only_zones_and_those_around_it_stay(void **state)
{
    (void)state;
    enum { FLOOD = 100000, EVENTS = 5000 };
    game_start((ph_config){.journal_bytes = 1 << 20});
    fail_commits(true);
    ph_zone before = ph_zone_begin(ph_zone_intern("before"));
    /* The writer reads and rolls back in between, which must free nothing. */
    for (int i = 0; i < 10; i++) {
        empty_zones(FLOOD / 10);
        ph_flush();
    }
    ph_zone_end(before);
    ph_zone during = ph_zone_begin(ph_zone_intern("during"));
    uint64_t dropped = ph_dropped();
    for (int i = 0; i < EVENTS; i++) {
        PH_EVENT(ph_in(0), "Game", "Step", PH_INFO, "%d", i);
    }
    run_on_thread(exit_inside_a_zone, NULL);
    assert_int_equal(ph_dropped(), dropped);
    fail_commits(false);
    ph_flush();
    named_after_me();
    ph_zone_end(during);
    assert_non_null(strstr(zone_shapes("Main"), " filler) during(named_after_me)"));
    assert_string_equal(zone_shapes("Other"), "left open!");
    assert_int_equal(sql_number("SELECT count(*) FROM events WHERE category = 'Step'"), EVENTS);
    assert_in_range(dropped, FLOOD / 4, FLOOD);
    assert_int_equal(sql_number("SELECT sum(count) FROM zone_gaps"), dropped);
    assert_int_equal(sql_number("SELECT count(*) FROM zones WHERE name = 'filler'"), FLOOD - dropped);
}

static void a_frame_that_sleeps_has_little_cpu_time(void **state)
{
    (void)state;
#ifdef _WIN32
    skip();
#endif
    ph_tick(0);
    os_sleep_ns(30 * NS_PER_MS);
    ph_tick(0);
    ph_flush();
    db *file = session_open_to_read(ph_session_path(), &(failure){0});
    zone_reader *reader = zone_reader_open(file);
    zone_cpu_times readings = {0};
    zone_cpu_times_in(reader, 0, 0, INT64_MAX / 4, &readings);
    assert_int_equal(readings.count, 1);
    assert_true(readings.items[0].span_ns - readings.items[0].cpu_ns > 15 * NS_PER_MS);
    assert_true(readings.items[0].cpu_ns > 0 && readings.items[0].waits != 0);
    ARRAY_FREE(&readings);
    zone_reader_close(reader);
    db_close(file);
}

/* This comes last, as it uses up the process's names. */
static void names_past_the_limit_share_one_and_leave_room_for_the_macros(void **state)
{
    (void)state;
    ph_zone_id id = 0;
    for (int i = 0; i <= 32000; i++) {
        char name[32];
        snprintf(name, sizeof name, "name %d", i);
        id = ph_zone_intern(name);
    }
    {
        PH_ZONE_ID(id);
        PH_ZONE("a new literal");
        ph_zone_rename(PH_ZONE_INNERMOST, "no room", 7);
        PH_ZONE_ID(ph_zone_intern("name 5"));
    }
    assert_string_equal(zone_shapes("Main"), "(too many zone names)(a new literal[no room](name 5))");
    assert_string_equal(sql("SELECT count(*) " WARNINGS " AND text LIKE 'There are too many zone names%%'"), "1");
}

int main(void)
{
    ph_thread_name("Main");
    const struct CMUnitTest tests[] = {
        GAME_TEST(each_form_stores_its_name_and_call_site),
        GAME_TEST(a_zone_carries_text_number_object_colour_and_a_new_name),
        GAME_TEST(long_texts_and_names_are_cut_between_characters),
        GAME_TEST(an_open_zone_shows_while_the_game_is_in_it),
        GAME_TEST(a_longjmp_cuts_its_zones_short_and_warns_once),
        GAME_TEST(stray_ends_are_ignored_with_a_warning),
        GAME_TEST(a_zone_that_moves_threads_ends_nothing_there),
        GAME_TEST(a_thread_that_exits_ends_its_zones_and_its_track),
        GAME_TEST(a_thread_that_leaks_zones_is_recorded_again),
        GAME_TEST(switching_off_and_on_keeps_pairs_in_balance),
        GAME_TEST(ids_and_thread_names_outlast_a_session_and_its_handles_do_not),
        GAME_TEST(a_site_may_be_freed_and_made_again),
        GAME_TEST(given_zones_nest_by_their_times),
        GAME_TEST(stages_are_zones_that_give_way_without_a_warning),
        SCRATCH_TEST(a_flood_of_zones_loses_only_zones_and_those_around_it_stay),
        GAME_TEST(a_frame_that_sleeps_has_little_cpu_time),
        GAME_TEST(names_past_the_limit_share_one_and_leave_room_for_the_macros),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
