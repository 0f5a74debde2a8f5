/* A server that opens a world for each match, and objects whose ids are used again, under the size cap. */
#include "support/capped.h"

#include "storage/features/timeline/summary.h"
#include "storage/features/timeline/timeline_store.h"
#include "storage/session/session.h"

enum { NAMES = 40, CATEGORIES = 30 };

static void gather_score(ph_snapshot *snapshot, void *user)
{
    (void)user;
    ph_snap_number(snapshot, "Score", 1);
}

static ph_world play_match(int match)
{
    char name[32];
    ph_world world = ph_world_open("match", PH_ROLE_SERVER);
    ph_provider_add(&(ph_provider_desc){.owner = ph_in(world), .name = "Score", .gather = gather_score});
    for (uint64_t id = 0; id < NAMES; id++) {
        ph_name(ph_obj(world, id), "Grunt", filler(20 + id));
    }
    for (int i = 0; i < CATEGORIES; i++) {
        snprintf(name, sizeof name, "Kind %d", i);
        ph_event(ph_obj(world, (uint64_t)i), match == 0 ? "First" : "Game", name, PH_INFO, "match %d", match);
    }
    PH_DRAW(ph_in(world), ph_text(ph_xyz(0, 0, 0), "Harbour"), ph_static(1));
    PH_PLOT(world, "Players", match);
    PH_WROTE(ph_obj(world, 1), "health", match);
    ph_report_finish(ph_report_begin(ph_in(world), "Match", "Result", "won"), PH_RESULT_SUCCESS);
    ph_tick(world);
    ph_tick(world);
    return world;
}

static void a_closed_world_goes_whole_but_for_its_problems(void **state)
{
    (void)state;
    enum { MATCHES = 1500, FAILED = 2 };
    capped_start();
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "the server is up");
    for (int match = 0; match < MATCHES; match++) {
        ph_world world = play_match(match);
        if (match == FAILED) {
            PH_EVENT(ph_obj(world, 5), "Game", "Death", PH_ERROR, "fell through the floor");
        }
        ph_world_close(world);
        assert_within_cap();
    }
    long long cut_ns = sql_number("SELECT time_ns FROM cuts WHERE part = 'worlds'");
    assert_int_equal(sql_number("SELECT count(*) FROM worlds WHERE end_ns < %lld", cut_ns), 1);
    assert_in_range(sql_number("SELECT count(*) FROM worlds"), 300, MATCHES - 100);
    long long failed = sql_number("SELECT world_id FROM events WHERE severity = 'error'");
    assert_string_equal(sql("SELECT world, length(object_name) FROM events WHERE world_id = %lld", failed), "match|25");
    assert_json(ask("/sources?world=%lld", failed), "sources.*.errors", "[1]");

    /* A sample is its thread's, and outlasts the world that the thread was ticking. It then has no frame. */
    cJSON *tables = json_split(sql("SELECT group_concat(name) FROM sqlite_master"
                                   " WHERE type = 'table' AND sql LIKE '%%world_id%%' AND name != 'sample_points'"));
    assert_true(cJSON_GetArraySize(tables) >= 12);
    for (const cJSON *table = tables->child; table != NULL; table = table->next) {
        assert_string_equal(sql("SELECT '%s' FROM %s WHERE world_id NOT IN (SELECT id FROM worlds) LIMIT 1",
                                table->valuestring, table->valuestring),
                            "");
    }
    cJSON_Delete(tables);
    assert_string_equal(
        sql("SELECT (SELECT count(*) FROM plot_points WHERE series_id NOT IN (SELECT id FROM plot_series)),"
            " (SELECT count(*) FROM timeline WHERE lane_id NOT IN (SELECT id FROM lanes)),"
            " (SELECT count(*) FROM trace_blocks WHERE field_id NOT IN (SELECT id FROM trace_fields))"),
        "0|0|0");

    long long recent = sql_number("SELECT id FROM worlds ORDER BY id DESC LIMIT 1 OFFSET 100");
    assert_int_equal(cJSON_GetArraySize(json_get(ask("/objects?world=%lld", recent), "objects")), NAMES);
    assert_int_equal(cJSON_GetArraySize(json_get(ask("/events?world=%lld", recent), "events")), CATEGORIES);
    assert_json(ask("/shapes?world=%lld", recent), "shapes.*.text", "['Harbour']");
    assert_json(ask("/plots?world=%lld&name=Players", recent), "plots.*.last", "[1399]");
    assert_json(ask("/logs"), "logs.*.text", "['the server is up']");
    assert_true(ph_was_seen(PH_SEEN_SOURCE, "First"));
}

static void closed_worlds_do_not_use_up_the_lanes(void **state)
{
    (void)state;
    game_start((ph_config){.when_full = PH_WAIT});
    char name[32];
    for (int match = 0; match < 520; match++) {
        ph_world world = ph_world_open("match", PH_ROLE_SERVER);
        for (int i = 0; i < 100; i++) {
            snprintf(name, sizeof name, "Kind %d", i);
            ph_event(ph_in(world), "Game", name, match == 260 && i == 3 ? PH_ERROR : PH_INFO, "match %d", match);
        }
        ph_world_close(world);
    }
    assert_string_equal(sql("SELECT DISTINCT source FROM events"), "Game");
    assert_json(ask("/events?order=desc&limit=2"), "events.*.category", "['Kind 99','Kind 98']");
    assert_json(ask("/events?severity=error"), "events.*.text", "['match 260']");
    assert_json(ask("/events?q=Kind%%2099&limit=2"), "events.*.text", "['match 0','match 1']");
    assert_int_equal(cJSON_GetArraySize(json_get(ask("/sources?category=Kind%%207"), "sources")), 520);
}

static void lane_ids_start_over_past_those_in_use(void **state)
{
    (void)state;
    PH_EVENT(ph_in(0), "Old", "Old", PH_INFO, "old");
    game_stop();
    db *file = session_open_to_write(ph_session_path(), &(failure){0});
    DB_RUN(file, "INSERT INTO lanes VALUES (?, 0, 0, 'High', 'High')", db_int(SUMMARY_MAX_LANES - 2));
    timeline_store *store = timeline_open(file);
    assert_int_equal(timeline_lane(store, 0, TIMELINE_EVENT, "A", "A"), SUMMARY_MAX_LANES - 1);
    assert_int_equal(timeline_lane(store, 0, TIMELINE_EVENT, "B", "B"), 2);
    timeline_close(store);
    db_close(file);
}

static void flood_names(uint64_t first_id)
{
    for (uint64_t id = first_id; id < first_id + 9000; id++) {
        ph_name(ph_obj(0, id), "Bullet", filler(900));
        ph_forget(ph_obj(0, id));
    }
    ph_flush();
}

/* Only the rows of the Goblin and of the Troll say which name they need. A write does not, and so has none. */
static void an_old_row_has_its_own_objects_name_or_none(void **state)
{
    (void)state;
    capped_start();
    static const char *const lives[] = {"Goblin", "Orc", NULL, "Troll", "Imp"};
    for (size_t i = 0; i < COUNT_OF(lives); i++) {
        if (lives[i] != NULL) {
            ph_name(ph_obj(0, 7), "Enemy", lives[i]);
        }
        if (i != 1 && i != 4) {
            PH_EVENT(ph_obj(0, 7), "Combat", "Death", PH_ERROR, "fell through the floor");
        }
        ph_marker(lives[i] != NULL ? lives[i] : "nameless");
        ph_forget(ph_obj(0, 7));
    }
    PH_EVENT(ph_obj(0, 8), "Combat", "Death", PH_ERROR, "never had a name");
    ph_forget(ph_obj(0, 8));
    flood_names(1000);
    ph_name(ph_obj(0, 7), "Pickup", "Health pack");
    ph_name(ph_obj(0, 8), "Pickup", "Ammo");
    PH_EVENT(ph_obj(0, 7), "Combat", "Heal", PH_ERROR, "healed nobody");
    for (int pass = 0; pass < 2; pass++) {
        assert_string_equal(sql("SELECT part FROM cuts"), "names");
        assert_json(ask("/events?severity=error"), "events.*.object_name",
                    "['Goblin',null,'Troll',null,'Health pack']");
        for (int i = 0; i < 2; i++) {
            long long at = sql_number("SELECT time_ns FROM events WHERE text = '%s'", i == 0 ? "Orc" : "Imp");
            assert_json(ask("/objects?object=7&at=%lld", at), "objects", "[]");
        }
        flood_names(100000 * (uint64_t)(pass + 1));
    }
}

static void a_name_goes_once_the_rows_that_needed_it_have(void **state)
{
    (void)state;
    capped_start();
    ph_name(ph_obj(0, 7), "Enemy", "Goblin");
    PH_EVENT(ph_obj(0, 7), "Combat", "Death", PH_INFO, "died");
    ph_forget(ph_obj(0, 7));
    flood_names(1000);
    assert_string_equal(sql("SELECT object_name FROM events"), "Goblin");
    for (int i = 0; i < 4000; i++) {
        PH_EVENT(ph_in(0), "Flood", "Flood", PH_INFO, "%s", filler(3000));
    }
    assert_string_equal(sql("SELECT count(*) FROM object_names WHERE object = 7"), "0");
}

static void warnings_outlast_the_events_among_them(void **state)
{
    (void)state;
    capped_start();
    for (int i = 0; i < 12000; i++) {
        PH_EVENT(ph_in(0), "Game", "Step", i % 3 == 0 ? PH_WARNING : PH_INFO, "%s", filler(900));
    }
    assert_string_equal(sql("SELECT severity FROM events ORDER BY seq LIMIT 1"), "warning");
    assert_in_range(sql_number("SELECT count(*) FROM events WHERE severity = 'info'"), 400, 7000);
    assert_int_equal(sql_number("SELECT begin_ns <= (SELECT min(time_ns) FROM events) FROM session"), 1);
}

static void a_long_span_goes_once_the_cut_has_passed_its_end(void **state)
{
    (void)state;
    capped_start();
    ph_span span = PH_SPAN_BEGIN(ph_in(0), "Match", "Round", "long");
    for (int i = 0; i < 8000; i++) {
        ph_span_close(PH_SPAN_BEGIN(ph_in(0), "Flood", "Flood", "%s", filler(3000)));
        if (i == 3500) {
            assert_json(ask("/spans?source=Match"), "spans.*.text", "['long']");
            ph_span_close(span);
        }
    }
    assert_json(ask("/spans?source=Match"), "spans", "[]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_closed_world_goes_whole_but_for_its_problems),
        SCRATCH_TEST(closed_worlds_do_not_use_up_the_lanes),
        GAME_TEST(lane_ids_start_over_past_those_in_use),
        SCRATCH_TEST(an_old_row_has_its_own_objects_name_or_none),
        SCRATCH_TEST(a_name_goes_once_the_rows_that_needed_it_have),
        SCRATCH_TEST(warnings_outlast_the_events_among_them),
        SCRATCH_TEST(a_long_span_goes_once_the_cut_has_passed_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
