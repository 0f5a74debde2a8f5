/* Events, spans, markers, worlds and switches, from the call to the answer. */
#include "support/game.h"

#include "storage/session/session.h"

#define MISUSES "SELECT count(*) FROM events WHERE source = 'Porthole' AND severity = 'warning'"

static void an_event_has_its_place_site_and_frame(void **state)
{
    (void)state;
    ph_world world = ph_world_open("server", PH_ROLE_SERVER);
    ph_tick(world);
    ph_set_frame(world, 5000000000);
    int line = __LINE__ + 1;
    PH_EVENT(ph_obj(world, UINT64_MAX), "Combat", "Damage", PH_ERROR, "hit for %d", 7);
    ph_tick(world);
    ph_event(ph_obj(world, 0), "Script", "Quest", PH_INFO, "%s", "done");
    assert_string_equal(sql("SELECT world, frame, tick, source, category, severity, text, object FROM events"),
                        "server|5000000000|1|Combat|Damage|error|hit for 7|18446744073709551615; "
                        "server|5000000001|2|Script|Quest|info|done|0");
    assert_int_equal(sql_number("SELECT line FROM events WHERE file LIKE '%%recording_test.c' AND thread > 0"), line);
    assert_json(ask("/events?object=18446744073709551615"), "events.*.object", "['18446744073709551615']");
    assert_json(ask("/frame?frame=5000000000"), "frame.tick", "1");
}

static void a_string_is_copied_at_the_call(void **state)
{
    (void)state;
    char name[] = "first";
    for (int i = 0; i < 2; i++) {
        name[0] = 'f';
        PH_EVENT(ph_in(0), "A", "B", PH_INFO, "%s", name);
        ph_event(ph_in(0), name, name, PH_INFO, "x");
        name[0] = '?';
    }
    assert_string_equal(sql("SELECT DISTINCT source, text FROM events"), "A|first; first|x");
}

static void spans_overlap_and_one_never_ended_keeps_running(void **state)
{
    (void)state;
    ph_span first = PH_SPAN_BEGIN(ph_in(0), "Net", "Request", "first %d", 1);
    ph_span second = PH_SPAN_BEGIN(ph_in(0), "Net", "Request", "second");
    PH_SPAN_BEGIN(ph_in(0), "Net", "Request", "third");
    ph_flush();
    PH_SPAN_END(first, PH_ERROR, "timed out after %d s", 3);
    ph_span_close(second);
    {
        PH_SPAN_SCOPE(ph_in(0), "Net", "Request", "scoped");
    }
    PH_SPAN_END(0, PH_INFO, "nothing");
    game_stop();
    assert_string_equal(sql("SELECT text, severity, end_text, end_ns >= begin_ns FROM spans"),
                        "first 1|error|timed out after 3 s|1; second|info||1; third|info|null|null; scoped|info||1");
    assert_json(ask("/spans?q=timed+out"), "spans.*.text", "['first 1']");
    assert_int_equal(sql_number("SELECT count(*) FROM events"), 0);
}

static void ending_a_span_twice_only_warns(void **state)
{
    (void)state;
    ph_span span = PH_SPAN_BEGIN(ph_in(0), "A", "B", "old");
    PH_SPAN_END(span, PH_INFO, "once");
    PH_SPAN_BEGIN(ph_in(0), "A", "B", "new");
    PH_SPAN_END(span, PH_INFO, "twice");
    assert_string_equal(sql("SELECT text, end_text FROM spans"), "old|once; new|null");
    assert_int_equal(sql_number(MISUSES), 1);
}

static void spans_past_the_limit_are_refused_and_counted(void **state)
{
    (void)state;
    for (int i = 0; i < 20; i++) {
        ph_span_close(PH_SPAN_BEGIN(ph_in(0), "A", "B", "ended"));
    }
    ph_span last = 0;
    for (int i = 0; i < 10000; i++) {
        last = PH_SPAN_BEGIN(ph_in(0), "A", "B", "open");
        assert_int_not_equal(last, 0);
    }
    assert_int_equal(PH_SPAN_BEGIN(ph_in(0), "A", "B", "refused"), 0);
    assert_json(ask("/status"), "spans_refused", "1");
    ph_span_close(last);
    assert_int_not_equal(PH_SPAN_BEGIN(ph_in(0), "A", "B", "fits again"), 0);
}

static void a_marker_goes_into_every_running_world(void **state)
{
    (void)state;
    ph_world_open("server", PH_ROLE_SERVER);
    ph_world_open("client", PH_ROLE_CLIENT);
    ph_world_close(ph_world_open("ended", PH_ROLE_CLIENT));
    ph_marker("100%d");
    assert_json(post("/markers", "{\"text\": \"by request\"}"), "ok", "true");
    assert_string_equal(sql("SELECT world, text FROM events WHERE source = 'Marker'"),
                        "server|100%d; client|100%d; server|by request; client|by request");
    assert_json(ask("/worlds"), "worlds.*.name", "['server','client','ended']");
}

static void the_default_world_is_listed_once_it_is_used(void **state)
{
    (void)state;
    assert_json(ask("/worlds"), "worlds", "[]");
    ph_marker("alone");
    assert_string_equal(sql("SELECT world, world_id FROM events"), "default|0");
}

static void opening_a_name_again_starts_an_empty_timeline(void **state)
{
    (void)state;
    ph_world first = ph_world_open("match", PH_ROLE_LISTEN_SERVER);
    PH_EVENT(ph_in(first), "A", "B", PH_INFO, "first run");
    ph_world second = ph_world_open("match", PH_ROLE_LISTEN_SERVER);
    assert_json(ask("/worlds"), "worlds.*.state", "['ended','running']");
    assert_json(ask("/events?world=match"), "events", "[]");
    assert_json(ask("/events?world=1"), "events.*.text", "['first run']");
    PH_EVENT(ph_in(first), "A", "B", PH_INFO, "stale");
    PH_EVENT(ph_in(PH_NO_WORLD), "A", "B", PH_INFO, "nowhere");
    PH_EVENT(ph_in(second), "A", "B", PH_INFO, "second run");
    assert_string_equal(sql("SELECT text FROM events WHERE source = 'A'"), "first run; second run");
    assert_int_equal(sql_number(MISUSES), 1);
}

static void too_many_worlds_are_refused_with_the_limit(void **state)
{
    (void)state;
    char name[16];
    for (int i = 0; i <= 255; i++) {
        snprintf(name, sizeof name, "w%d", i);
        assert_int_equal(ph_world_open(name, PH_ROLE_CLIENT) == PH_NO_WORLD, i == 255);
    }
    assert_non_null(strstr(ph_last_error(), "255"));
    assert_int_not_equal(ph_world_open("w7", PH_ROLE_CLIENT), PH_NO_WORLD);
}

static void a_capacity_drops_the_oldest_and_clearing_only_hides(void **state)
{
    (void)state;
    ph_world small = ph_world_open("small", PH_ROLE_CLIENT);
    ph_world other = ph_world_open("other", PH_ROLE_CLIENT);
    ph_world_set_capacity(small, 2);
    for (int i = 0; i < 5; i++) {
        PH_EVENT(ph_in(small), "A", "B", PH_INFO, "%d", i);
        PH_EVENT(ph_in(other), "A", "B", PH_INFO, "%d", i);
    }
    assert_string_equal(sql("SELECT text FROM events WHERE world = 'small'"), "3; 4");
    ph_world_clear(other);
    PH_EVENT(ph_in(other), "A", "B", PH_INFO, "after");
    assert_json(ask("/events?world=other"), "events.*.text", "['after']");
    assert_json(ask("/totals"), "totals.*.count", "[2,1]");
    assert_json(ask("/sources?world=other&cleared=true"), "sources.0.count", "6");
}

static void a_recycled_id_starts_a_new_history(void **state)
{
    (void)state;
    ph_ref it = ph_obj(0, 9);
    PH_EVENT(it, "A", "B", PH_INFO, "before its name");
    ph_name(it, "Bot", "Old");
    ph_forget(it);
    PH_EVENT(it, "A", "B", PH_INFO, "second life");
    ph_name(it, "Item", "New");
    ph_flush();
    ph_name(it, "Item", "Renamed");
    PH_EVENT(it, "A", "B", PH_INFO, "later");
    assert_json(ask("/events"), "events.*.object_name", "['Old','New','Renamed']");
    assert_json(ask("/events?q=new"), "events.*.text", "['second life']");
    assert_json(ask("/objects"), "objects.*.name", "['Renamed']");
    assert_json(ask("/objects?at=0"), "objects.*.class", "['Bot']");
}

static void a_switch_that_is_off_evaluates_nothing(void **state)
{
    (void)state;
    int evaluated = 0;
    ph_span open = PH_SPAN_BEGIN(ph_in(0), "A", "B", "open");
    assert_json(post("/switches", "{\"timeline\": false, \"reports\": false}"), "switches",
                "{'timeline':false,'reports':false,'drawing':true,'profile':true,'trace':true}");
    assert_false(ph_recording());
    PH_EVENT(ph_in(0), "A", "B", PH_INFO, "%d", ++evaluated);
    PH_PLOT(0, "plot", ++evaluated);
    ph_message(&(ph_message_desc){.amount = ++evaluated});
    assert_int_equal(PH_SPAN_BEGIN(ph_in(0), "A", "B", "%d", ++evaluated), 0);
    assert_int_equal(ph_report_begin(ph_in(0), "A", "B", "C"), 0);
    PH_SPAN_END(open, PH_INFO, "still ends");
    assert_int_equal(evaluated, 0);
    ph_set_switch(PH_SWITCH_TIMELINE, true);
    PH_EVENT(ph_in(0), "A", "B", PH_INFO, "on again");
    assert_string_equal(sql("SELECT text FROM events UNION ALL SELECT end_text FROM spans"), "on again; still ends");
}

static void a_full_journal_drops_and_counts_but_keeps_room_for_problems(void **state)
{
    (void)state;
    enum { FLOOD = 50000 };
    game_start((ph_config){.journal_bytes = 1 << 20});
    ph_span span = PH_SPAN_BEGIN(ph_in(0), "A", "B", "open");
    ph_flush();
    db *other_program = session_open_to_write(ph_session_path(), &(failure){0});
    assert_true(db_begin_write(other_program));
    for (int i = 0; i < FLOOD; i++) {
        PH_EVENT(ph_in(0), "A", "B", i % 1000 == 999 ? PH_ERROR : PH_INFO, "%d", i);
    }
    PH_SPAN_END(span, PH_INFO, "ended");
    assert_json(ask("/status"), "problems.*.code", "['cannot_write']");
    db_close(other_program);
    assert_string_equal(
        sql("SELECT count(*) FROM events WHERE severity = 'error' UNION ALL SELECT end_text FROM spans"), "50; ended");
    assert_in_range(ph_dropped(), 1, FLOOD);
    assert_int_equal(sql_number("SELECT count(*) FROM events") + (int64_t)ph_dropped(), FLOOD);
    assert_int_equal(sql_number("SELECT dropped FROM session"), ph_dropped());
    assert_json(ask("/status"), "problems", "[]");
}

static void call_everything(ph_world world)
{
    PH_EVENT(ph_in(world), "A", "B", PH_INFO, "event");
    ph_span_close(PH_SPAN_BEGIN(ph_in(world), "A", "B", "span"));
    ph_report_finish(ph_report_begin(ph_in(world), "A", "B", "C"), PH_RESULT_SUCCESS);
    ph_name(ph_obj(world, 1), "A", "B");
    PH_PLOT(world, "plot", 1);
    ph_marker("marker");
    ph_tick(world);
    ph_poll(world);
    ph_flush();
}

static void calls_while_stopped_do_nothing_and_handles_do_not_outlive_a_session(void **state)
{
    (void)state;
    call_everything(0);
    assert_int_equal(ph_world_open("early", PH_ROLE_SERVER), PH_NO_WORLD);
    game_start((ph_config){0});
    assert_int_equal(ph_start(NULL), PH_ERROR_STATE);
    ph_world old = ph_world_open("old", PH_ROLE_SERVER);
    ph_span old_span = PH_SPAN_BEGIN(ph_in(old), "A", "B", "old");
    call_everything(old);
    game_stop();
    call_everything(old);
    game_start((ph_config){0});
    call_everything(ph_world_open("new", PH_ROLE_SERVER));
    PH_EVENT(ph_in(old), "A", "B", PH_INFO, "stale");
    ph_span_close(old_span);
    assert_string_equal(sql("SELECT world, text FROM events WHERE source != 'Porthole'"), "new|event; new|marker");
    assert_int_equal(sql_number(MISUSES), 2);
}

static void wrong_options_are_refused_by_name(void **state)
{
    (void)state;
    const struct {
        ph_config config;
        const char *word;
    } cases[] = {{{.journal_bytes = 1000}, "journal_bytes"},
                 {{.gather_ms = -1}, "gather_ms"},
                 {{.history_hz = -1}, "history"},
                 {{.address = "0.0.0.0", .port = PH_PORT_NONE}, "token"},
                 {{.report_files = -1}, "report_files"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(ph_start(&cases[i].config), PH_ERROR_ARGUMENT);
        assert_non_null(strstr(ph_last_error(), cases[i].word));
        assert_false(ph_recording());
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(calls_while_stopped_do_nothing_and_handles_do_not_outlive_a_session),
        SCRATCH_TEST(wrong_options_are_refused_by_name),
        GAME_TEST(an_event_has_its_place_site_and_frame),
        GAME_TEST(a_string_is_copied_at_the_call),
        GAME_TEST(spans_overlap_and_one_never_ended_keeps_running),
        GAME_TEST(ending_a_span_twice_only_warns),
        GAME_TEST(spans_past_the_limit_are_refused_and_counted),
        GAME_TEST(a_marker_goes_into_every_running_world),
        GAME_TEST(the_default_world_is_listed_once_it_is_used),
        GAME_TEST(opening_a_name_again_starts_an_empty_timeline),
        GAME_TEST(too_many_worlds_are_refused_with_the_limit),
        GAME_TEST(a_capacity_drops_the_oldest_and_clearing_only_hides),
        GAME_TEST(a_recycled_id_starts_a_new_history),
        GAME_TEST(a_switch_that_is_off_evaluates_nothing),
        SCRATCH_TEST(a_full_journal_drops_and_counts_but_keeps_room_for_problems),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
