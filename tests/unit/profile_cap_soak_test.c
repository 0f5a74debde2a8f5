/* A game that floods the smallest size cap with zones, and a trim of what is left. */
#include "storage/features/profile/zone_reader.h"
#include "storage/session/session.h"
#include "storage/session/trim.h"
#include "support/capped.h"

#include <inttypes.h>

/* Flushing now and then keeps the journal from dropping any. */
static void play(int frames, int zones_per_frame)
{
    for (int frame = 0; frame < frames; frame++) {
        for (int i = 0; i < zones_per_frame; i++) {
            PH_ZONE_BEGIN("work");
            PH_ZONE_END();
        }
        ph_tick(PH_DEFAULT_WORLD);
        if (frame % (1 + 40000 / zones_per_frame) == 0) {
            ph_flush();
            assert_within_cap();
        }
    }
}

/* How well zones compress depends on the machine's counter, so no number of them is sure to reach the cap. Returns how
 * many frames it has played. */
static int play_past_a_cut(int zones_per_frame)
{
    enum { STEP = 200 };
    int frames = 0;
    for (bool was_cut = false; !was_cut; frames += STEP) {
        was_cut = sql_number("SELECT count(*) FROM cuts WHERE part = 'zones'") > 0;
        play(STEP, zones_per_frame);
    }
    return frames;
}

static db *open_session(const char *path)
{
    db *file = session_open_to_read(path, &(failure){0});
    assert_non_null(file);
    return file;
}

static int64_t count_zones(db *file, int64_t from_ns, int64_t to_ns)
{
    zone_reader *reader = zone_reader_open(file);
    zone_statistics statistics = {0};
    zone_statistics_in(reader, ZONE_NO_WORLD, from_ns, to_ns, &statistics);
    assert_string_equal(file->failure.message, "");
    int64_t count = statistics.names.count == 1 ? statistics.names.items[0].sums.count : -1;
    zone_statistics_free(&statistics);
    zone_reader_close(reader);
    return count;
}

static void zones_make_room_for_events_and_leave_totals_and_the_slowest_frame(void **state)
{
    (void)state;
    enum { ZONES = 10000, EVENTS = 4000 };
    capped_start();
    /* These take far more than the timeline's share, and would be cut if zones had an equal claim to the spare room. */
    for (int i = 0; i < EVENTS; i++) {
        ph_event(ph_in(PH_DEFAULT_WORLD), "Game", "Load", PH_INFO, "%s", filler(900));
    }
    int64_t frames = play_past_a_cut(ZONES);
    game_stop();
    assert_string_equal(sql("SELECT part FROM cuts"), "zones");
    assert_int_equal(sql_number("SELECT count(*) FROM events WHERE source = 'Game'"), EVENTS);
    int64_t slowest = sql_number("SELECT frame FROM frames WHERE tick > 0 ORDER BY end_ns - begin_ns DESC LIMIT 1");
    assert_int_equal(sql_number("SELECT count(*) FROM zones WHERE frame = %" PRId64, slowest), ZONES);

    db *file = open_session(ph_session_path());
    assert_int_equal(count_zones(file, 0, INT64_MAX), frames * ZONES);
    sqlite3_stmt *frame = DB_QUERY(file, "SELECT begin_ns, end_ns FROM frames WHERE tick % 37 = 1");
    while (db_next(file, frame)) {
        assert_in_range(count_zones(file, sqlite3_column_int64(frame, 0), sqlite3_column_int64(frame, 1)), ZONES,
                        ZONES);
    }
    db_close(file);
}

static void a_trim_keeps_no_name_or_text_from_outside_its_range(void **state)
{
    (void)state;
    game_start((ph_config){0});
    static const char *const names[] = {"secret before", "shown", "secret after"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        ph_marker(i == 1 ? "from" : "to");
        ph_zone_push(ph_zone_intern(names[i]));
        PH_ZONE_TEXT("%s", names[i]);
        ph_zone_pop();
        ph_tick(PH_DEFAULT_WORLD);
    }
    game_stop();
    char path[1024];
    snprintf(path, sizeof path, "%s/trimmed.db", scratch_folder());
    db *file = open_session(ph_session_path());
    cJSON *range = cJSON_Parse("{\"from_marker\": \"from\", \"to_marker\": \"to\"}");
    assert_true(trim_session(file, range, path, NULL));
    cJSON_Delete(range);
    db_close(file);
    file = open_session(path);
    assert_int_equal(count_zones(file, 0, INT64_MAX), 1);
    assert_int_equal(DB_NUMBER(file, "SELECT group_concat(name) = 'shown' FROM zone_names"), 1);
    assert_int_equal(DB_NUMBER(file, "SELECT sum(instr(events, CAST('shown' AS BLOB)) > 0)"
                                     " + 10 * sum(instr(events, CAST('secret' AS BLOB)) > 0) FROM zone_blocks"),
                     1);
    db_close(file);
}

/* With few zones of any one name in a frame, the totals are about as large as the detail, and have to be cut as well.
 */
static void a_server_whose_totals_outgrow_the_cap_stays_under_it(void **state)
{
    (void)state;
    enum { NAMES = 500, FRAMES = 10000 };
    capped_start();
    uint64_t seed = 4;
    ph_zone_id ids[NAMES];
    for (int i = 0; i < NAMES; i++) {
        char name[32];
        snprintf(name, sizeof name, "zone %d", i);
        ids[i] = ph_zone_intern(name);
    }
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < NAMES; i++) {
            ph_zone_push(ids[random_below(&seed, NAMES)]);
            ph_zone_pop();
        }
        ph_tick(PH_DEFAULT_WORLD);
        if (frame % 80 == 0) {
            ph_flush();
            assert_within_cap();
        }
    }
    game_stop();
    assert_string_equal(sql("SELECT (SELECT time_ns FROM cuts WHERE part = 'zone_totals') <="
                            " (SELECT time_ns FROM cuts WHERE part = 'zones')"),
                        "1");
    assert_int_equal(sql_number("SELECT count(*) FROM zones WHERE frame = %d", FRAMES - 2), NAMES);
}

static void think(ph_world world, uint64_t object)
{
    PH_ZONE_BEGIN("think");
    PH_ZONE_OBJECT(ph_obj(world, object));
    PH_ZONE_END();
}

static void a_zone_keeps_its_objects_name_and_world_through_cuts(void **state)
{
    (void)state;
    capped_start();
    ph_world match = ph_world_open("match", PH_ROLE_SERVER);
    ph_tick(match);
    static const char *const lives[] = {"first", "unseen", "third"};
    for (size_t i = 0; i < COUNT_OF(lives); i++) {
        ph_name(ph_obj(match, 7), "Monster", lives[i]);
        if (i != 1) {
            think(match, 7);
        }
        ph_forget(ph_obj(match, 7));
    }
    ph_tick(match);
    ph_world_close(match);
    for (uint64_t id = 100; sql_number("SELECT count(*) FROM object_names WHERE name = 'unseen'") > 0;) {
        for (int i = 0; i < 2000; i++, id++) {
            ph_name(ph_obj(PH_DEFAULT_WORLD, id), "Bullet", filler(200));
            ph_forget(ph_obj(PH_DEFAULT_WORLD, id));
        }
    }
    const cJSON *found = ask("/profile/search?name=think&sort=earliest");
    assert_json(found, "zones.*.object_name", "['first','third']");
    assert_json(found, "zones.*.world", "['match','match']");

    /* Their frame is the match's slowest, so it outlives the cut of the zones. */
    play_past_a_cut(10000);
    assert_json(ask("/profile/search?name=think&sort=earliest"), "zones.*.object_name", "['first','third']");
}

static void zone_names_leave_room_under_the_cap(void **state)
{
    (void)state;
    capped_start();
    for (int i = 0; i < 16000; i++) {
        char name[256];
        snprintf(name, sizeof name, "%d %s", i, filler(240));
        ph_zone_push(ph_zone_intern(name));
        ph_zone_pop();
    }
    ph_flush();
    assert_within_cap();
    assert_in_range(sql_number("SELECT count(*) FROM zones WHERE name = '(too many zone names)'"), 1, 14000);
    assert_int_equal(sql_number("SELECT count(*) FROM zones"), 16000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(zones_make_room_for_events_and_leave_totals_and_the_slowest_frame),
        SCRATCH_TEST(a_trim_keeps_no_name_or_text_from_outside_its_range),
        SCRATCH_TEST(a_server_whose_totals_outgrow_the_cap_stays_under_it),
        SCRATCH_TEST(a_zone_keeps_its_objects_name_and_world_through_cuts),
        SCRATCH_TEST(zone_names_leave_room_under_the_cap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
