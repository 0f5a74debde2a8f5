/* Layouts, and the calls that track objects, arrays and globals: what they record, and what they refuse. */
#include "server/features/trace/field_places.h"
#include "server/os/other_threads.h"
#include "storage/session/session.h"
#include "support/game.h"

typedef enum mood { CALM, ANGRY } mood;

typedef struct unit {
    int32_t health;
    mood mood;
    struct {
        float x, y, z, unused;
    } position;
    struct {
        uint16_t armour;
    } stats;
    int8_t ammo[6];
    bool is_alive;
    struct unit *friends[2];
    char *name;
} unit;

static const ph_field health_only[] = {{PH_FIELD(unit, health)}};
static const ph_field linked[] = {{PH_FIELD(unit, health)}, {PH_FIELD_LINK(unit, friends[0])}};

static void assert_error(const char *part)
{
    if (strstr(ph_last_error(), part) == NULL) {
        fail_msg("\"%s\" lacks \"%s\"", ph_last_error(), part);
    }
}

static const char *writes_of(const char *field)
{
    return sql("SELECT stage, object, old, new FROM writes WHERE field = '%s' ORDER BY time_ns, object", field);
}

static void empty_stage(const char *name)
{
    ph_stage_end(ph_stage_begin(0, name));
}

static void types_are_deduced_and_long_arrays_are_split(void **state)
{
    (void)state;
    const ph_field fields[] = {{PH_FIELD(unit, health)},       {PH_FIELD(unit, mood)},
                               {PH_FIELD(unit, stats.armour)}, {PH_FIELD_VECTOR(unit, position, x, z)},
                               {PH_FIELD(unit, ammo)},         {PH_FIELD(unit, is_alive)},
                               {PH_FIELD_LINK(unit, friends)}};
    unit it = {.friends = {NULL, &it}};
    ph_track_object(ph_obj(0, 7), PH_LAYOUT("Unit", fields), &it);
    it = (unit){-5, ANGRY, {1, 2, 3.5f, 9}, {60000}, {[5] = -1}, true, {&it, &it}, "not traced"};
    ph_tick(0);
    assert_string_equal(
        sql("SELECT field, new FROM writes ORDER BY field"),
        "ammo[5]|-1; friends[0]|7; health|-5; is_alive|1; mood|1; position|[1,2,3.5]; stats.armour|60000");
    assert_int_equal(PH_LAYOUT("Unit", fields), PH_LAYOUT("Unit", fields));
}

/* Each struct has exactly its size on the heap, so that AddressSanitizer sees a read past it. */
static void each_byte_is_compared_if_it_is_in_a_field_and_never_otherwise(void **state)
{
    (void)state;
    uint64_t random = 1;
    int64_t expected = 0;
    for (int round = 0; round < 60; round++) {
        static const char *const names[] = {"a", "b", "c", "d", "e"};
        ph_field fields[COUNT_OF(names)];
        const size_t size = 1 + random_below(&random, round % 2 == 0 ? 20 : 150);
        const size_t count = 1 + random_below(&random, COUNT_OF(names));
        for (size_t i = 0; i < count; i++) {
            size_t offset = random_below(&random, size);
            fields[i] = (ph_field){names[i], offset, PH_U8, .size = 1 + random_below(&random, 4) % (size - offset)};
            expected += (int64_t)fields[i].size;
        }
        uint8_t *bytes = calloc(1, size);
        ph_track_object(ph_in(0), ph_layout_add("Bytes", fields, count), bytes);
        for (size_t at = 0; at < size; at++) {
            bytes[at] = 1;
            ph_tick(0);
        }
        ph_untrack_object(0, bytes);
        free(bytes);
    }
    assert_int_equal(sql_number("SELECT count(*) FROM writes"), expected);
}

static void a_bad_layout_is_refused_with_its_cause(void **state)
{
    (void)state;
    static const struct {
        ph_field second;
        const char *cause;
    } cases[] = {
        {{.type = PH_I32}, "field 1, \"\": it has no `name`"},
        {{PH_FIELD(unit, name)}, "A pointer takes PH_FIELD_LINK"},
        {{PH_FIELD(unit, health)}, "an earlier field has the same name"},
        {{"far", sizeof(unit) - 2, .type = PH_I32}, "its 4 bytes at offset"},
        {{"wrapped", SIZE_MAX - 1, .type = PH_I32}, "lie outside the struct"},
        {{"odd", 0, PH_I32, .size = 6}, "not a multiple"},
        {{PH_FIELD(ph_ref, object)}, "it is of a struct of 16 bytes"},
        {{PH_FIELD(unit, position.x), .value_names = "a"}, "a float cannot have"},
        {{PH_FIELD(unit, position.x), .is_id = true}, "`is_id` needs a single integer"},
        {{PH_FIELD(unit, mood), .min = 1}, "`min` is above `max`"},
        {{PH_FIELD_LINK(unit, friends), .editable = true}, "cannot be `editable`"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const ph_field fields[] = {health_only[0], cases[i].second};
        assert_int_equal(PH_LAYOUT("Bad", fields), 0);
        assert_error(cases[i].cause);
    }
    assert_int_equal(ph_layout_add("Big", &(ph_field){"tiles", 0, PH_U8, .size = 513}, 1), 0);
    assert_error("at most 512 fields");
    assert_int_equal(ph_layout_add("Empty", NULL, 0), 0);
    assert_int_equal(PH_LAYOUT(NULL, health_only), 0);
    assert_false(ph_track_object(ph_in(0), 0, &(unit){0}).has_object);
    assert_error("as when ph_layout_add has failed");
    assert_int_equal(sql_number("SELECT count(*) FROM events WHERE category = 'Misuse'"), COUNT_OF(cases) + 4);
}

static void no_two_fields_hold_the_same_coordinate(void **state)
{
    (void)state;
    ph_field fields[] = {{PH_FIELD(unit, position.x), .position = PH_POSITION_X},
                         {PH_FIELD(unit, health), .position = PH_POSITION_X}};
    assert_int_equal(PH_LAYOUT("Placed", fields), 0);
    assert_error("\"position.x\" has that `position` already");
    fields[1].position = PH_POSITION_Z;
    assert_int_not_equal(PH_LAYOUT("Placed", fields), 0);
    fields[0] = (ph_field){PH_FIELD_VECTOR(unit, position, x, y), .position = PH_POSITION_X};
    assert_int_not_equal(PH_LAYOUT("Placed", fields), 0);
    fields[1].position = PH_POSITION_Y;
    assert_int_equal(PH_LAYOUT("Placed", fields), 0);
}

static void an_address_or_an_id_is_tracked_once_in_each_world(void **state)
{
    (void)state;
    unit units[4] = {0};
    ph_layout layout = PH_LAYOUT("Unit", health_only);
    ph_layout other = ph_layout_add("Mind", &(ph_field){PH_FIELD(unit, mood)}, 1);
    assert_true(ph_track_object(ph_obj(0, 1), layout, &units[0]).has_object);
    assert_false(ph_track_object(ph_in(0), layout, &units[0]).has_object);
    assert_error("is tracked already, as Unit 1");
    assert_false(ph_track_object(ph_obj(0, 1), layout, &units[1]).has_object);
    assert_error("another Unit has the id 1");
    assert_false(ph_track_object(ph_obj(0, 1), PH_LAYOUT("Other", linked), &units[1]).has_object);
    assert_error("and also a field \"health\"");
    assert_true(ph_track_object(ph_obj(0, 1), other, &units[1]).has_object);
    assert_int_equal(ph_track_object(ph_in(0), layout, &units[2]).object, 2);
    assert_false(ph_track_object(ph_obj(0, 2), other, &units[3]).has_object);
    assert_error("has counted out the id 2");
    ph_untrack_object(0, &units[3]);
    assert_error("no tracked object at");

    ph_world second = ph_world_open("second", PH_ROLE_CLIENT);
    assert_int_equal(ph_track_object(ph_in(second), layout, &units[2]).object, 1);
    ph_world_close(second);
    assert_false(ph_ref_of(second, &units[2]).has_object);
    assert_int_equal(ph_ref_of(0, &units[2]).object, 2);
    assert_false(ph_track_object(ph_in(second), layout, &units[3]).has_object);
    assert_error("its world is not open");
    ph_stop();
}

static void a_link_follows_its_target_as_that_is_tracked_moves_and_dies(void **state)
{
    (void)state;
    ph_layout layout = PH_LAYOUT("Unit", linked);
    unit places[2] = {0};
    unit hunter = {.friends = {&places[0]}};
    ph_track_object(ph_in(0), layout, &hunter);
    ph_stage stage = ph_stage_begin(0, "spawn");
    ph_track_object(ph_in(0), layout, &places[0]);
    ph_stage_end(stage);
    stage = ph_stage_begin(0, "compact");
    assert_int_equal(ph_move_object(0, &places[0], &places[1]), PH_OK);
    hunter.friends[0] = &places[1];
    ph_stage_end(stage);
    stage = ph_stage_begin(0, "kill");
    places[1].health = -1;
    ph_untrack_object(0, &places[1]);
    ph_stage_end(stage);
    const cJSON *why = ask("/why?object=1&field=friends[0]");
    assert_json(why, "changes.*.stage", "['(ph_track)','spawn','kill']");
    assert_json(why, "changes.*.new_text", "['untracked','object 2','untracked']");
    assert_string_equal(writes_of("health"), "kill|2|0|-1");
    ph_stop();
}

static void an_array_keeps_its_objects_as_it_moves_and_a_pool_counts_out_new_ones(void **state)
{
    (void)state;
    unit *units = calloc(2, sizeof *units);
    ph_array array = ph_track_array(ph_obj(0, 10), PH_LAYOUT("Unit", health_only), units, 2);
    unit *grown = calloc(3, sizeof *grown);
    free(units);
    grown[1].health = 5;
    assert_int_equal(ph_array_update(array, grown, 3), PH_OK);
    assert_int_equal(ph_ref_of(0, &grown[2]).object, 12);
    ph_untrack_object(0, &grown[0]);
    assert_error("Unit 10 is an element of a tracked array");
    assert_int_equal(ph_track_array(ph_obj(0, 20), PH_LAYOUT("Unit", health_only), grown, 1), 0);
    assert_error("is tracked already");
    ph_tick(0);
    assert_int_equal(ph_array_update(array, NULL, 1), PH_ERROR_ARGUMENT);
    free(grown);
    ph_tick(0);
    ph_untrack_array(array);
    assert_string_equal(sql("SELECT frame, object, new FROM writes WHERE field = 'health' ORDER BY 1, 2"),
                        "0|11|5; 0|12|0; 1|10|null; 1|11|null; 1|12|null");

    unit pool[2] = {0};
    const ph_field pooled[] = {{PH_FIELD(unit, is_alive), .is_alive = true}};
    array = ph_track_array(ph_in(0), PH_LAYOUT("Shot", pooled), pool, 2);
    for (uint64_t life = 1; life <= 2; life++) {
        pool[1].is_alive = true;
        assert_int_equal(ph_ref_of(0, &pool[1]).object, life);
        empty_stage("fly");
        pool[1].is_alive = false;
        assert_false(ph_ref_of(0, &pool[1]).has_object);
        empty_stage("fly");
    }
    ph_untrack_array(array);
    assert_string_equal(sql("SELECT object, new FROM writes WHERE field = 'is_alive'"), "1|1; 1|null; 2|1; 2|null");
}

static void globals_may_lie_inside_objects_and_have_distinct_names(void **state)
{
    (void)state;
    static unit game;
    static uint64_t seed;
    PH_TRACK_GLOBAL(0, seed);
    assert_int_equal(ph_track_global(0, &(ph_field){PH_GLOBAL(seed)}, &seed), PH_ERROR_ARGUMENT);
    assert_error("has a global \"seed\" already");
    assert_int_equal(ph_track_globals(0, PH_LAYOUT("Game", health_only), &game), PH_OK);
    assert_true(ph_track_object(ph_in(0), PH_LAYOUT("Unit", health_only), &game).has_object);
    seed = 4;
    game.health = 3;
    ph_untrack_object(0, &seed);
    seed = 5;
    ph_tick(0);
    assert_json(ask("/why?field=seed"), "changes.*.new", "[0,4,null]");
    assert_json(ask("/why?field=health"), "changes.*.new", "[0,3]");
}

static void a_world_with_only_columns_does_not_read_them_inside_a_stage(void **state)
{
    (void)state;
    int32_t before[] = {1, 2};
    const int32_t after[] = {1, 2, 3};
    ph_column health = ph_track(&(ph_column_desc){0, "health", PH_I32, before, .count = COUNT_OF(before)});
    ph_stage outer = ph_stage_begin(0, "spawn");
    memset(before, 0xDD, sizeof before); /* The array has grown, and the allocator has reused its old place. */
    empty_stage("inner");
    ph_column_update(health, after, COUNT_OF(after), NULL);
    ph_stage_end(outer);
    assert_string_equal(writes_of("health"), "one of: inner, spawn|2|null|3");
    ph_untrack(health);
}

static void beside_objects_columns_too_are_blamed_on_the_innermost_stage(void **state)
{
    (void)state;
    if (!os_copy_if_mapped(&(char){0}, "", 1)) {
        print_message("this system cannot read memory on a process's behalf\n");
        skip();
    }
    enum { COUNT = 100000 }; /* An array this large is unmapped when it is freed. */
    static uint32_t seed;
    PH_TRACK_GLOBAL(0, seed);
    unit *units = calloc(COUNT, sizeof *units);
    ph_column health = ph_track(&(ph_column_desc){0, "health", PH_I32, &units->health, sizeof *units, .count = COUNT});
    ph_column moods =
        ph_track(&(ph_column_desc){0, "mood", PH_U32, &units->mood, sizeof *units, COUNT, .value_names = "calm,angry"});
    ph_stage outer = ph_stage_begin(0, "outer");
    units[COUNT - 1].health = 1;
    ph_stage inner = ph_stage_begin(0, "inner");
    units[COUNT - 1].health = 2;
    units[0].mood = ANGRY;
    ph_stage_end(inner);
    units[COUNT - 1].health = 3;
    ph_stage_end(outer);
    assert_string_equal(writes_of("health"), "outer|99999|0|1; inner|99999|1|2; outer|99999|2|3");
    assert_json(ask("/why?object=0&field=mood"), "changes.*.new_text", "['calm','angry']");

    /* An array that is freed too early cannot crash the game. */
    outer = ph_stage_begin(0, "outer");
    free(units);
    empty_stage("inner");
    ph_untrack(health);
    ph_untrack(moods);
    ph_stage_end(outer);
}

static void births_and_deaths_while_the_trace_is_off_are_made_up_for(void **state)
{
    (void)state;
    static unit units[2] = {{.health = 1}, {.health = 2}};
    ph_layout layout = PH_LAYOUT("Unit", health_only);
    ph_track_object(ph_obj(0, 1), layout, &units[0]);
    ph_tick(0);
    ph_set_switch(PH_SWITCH_TRACE, false);
    ph_untrack_object(0, &units[0]);
    ph_track_object(ph_obj(0, 1), layout, &units[1]);
    ph_tick(0);
    ph_set_switch(PH_SWITCH_TRACE, true);
    ph_tick(0);
    assert_string_equal(writes_of("health"), "(unknown)|1|1|null; (unknown)|1|null|2");
}

static void after_drops_the_values_and_the_set_of_objects_are_right_again(void **state)
{
    (void)state;
    enum { COUNT = 2000 };
    static unit units[COUNT];
    game_start((ph_config){.journal_bytes = 1 << 20});
    ph_layout layout = PH_LAYOUT("Unit", linked);
    for (size_t i = 0; i < COUNT; i++) {
        ph_track_object(ph_in(0), layout, &units[i]);
    }
    ph_flush();
    db *other_program = session_open_to_write(ph_session_path(), &(failure){0});
    assert_true(db_begin_write(other_program));
    for (int frame = 1; ph_dropped() < 500; frame++) {
        for (int i = 0; i < COUNT; i++) {
            units[i].health = frame + i;
            if ((frame + i) % 10 == 0) {
                ph_untrack_object(0, &units[i]);
                ph_track_object(ph_in(0), layout, &units[i]);
            }
        }
        ph_tick(0);
    }
    db_close(other_program);
    for (int i = 0; i < 3; i++) {
        ph_flush();
        ph_tick(0);
    }
    const cJSON *table = ask("/tracked?field=health&sort=health&limit=%d", COUNT);
    assert_int_equal(json_get_int(table, "match_count", 0), COUNT);
    const cJSON *row = json_get(table, "objects")->child;
    for (int i = 0; i < COUNT; i++, row = row->next) {
        assert_int_equal(strtoull(json_get_text(row, "object", ""), NULL, 10), ph_ref_of(0, &units[i]).object);
        assert_int_equal(json_get_int(json_get(row, "cells")->child, "value", 0), units[i].health);
    }
}

static int moves_seen;

static void count_move(field_follower *follower)
{
    (void)follower;
    moves_seen++;
}

static void a_follower_hears_when_its_field_appears_moves_and_goes(void **state)
{
    (void)state;
    ph_world world = ph_world_open("sim", PH_ROLE_STANDALONE);
    unit places[2] = {0};
    field_follower follower = {3, "mood", .moved = count_move};
    assert_true(field_follow(world, &follower));
    ph_track_object(ph_obj(world, 3), ph_layout_add("Mind", &(ph_field){PH_FIELD(unit, mood)}, 1), &places[0]);
    assert_ptr_equal(follower.place.address, &places[0].mood);
    assert_int_equal(follower.place.size, sizeof(mood));
    ph_tick(world);
    ph_move_object(world, &places[0], &places[1]);
    assert_ptr_equal(follower.place.address, &places[1].mood);
    ph_untrack_object(world, &places[1]);
    assert_null(follower.place.address);

    int32_t ids[] = {5, 3};
    ph_track(&(ph_column_desc){world, "mood", PH_U32, &places->mood, sizeof(unit), 2, .ids = ids, .id_type = PH_I32});
    assert_ptr_equal(field_locate(world, 3, "mood").address, &places[1].mood);
    memcpy(ids, (int32_t[]){3, 5}, sizeof ids);
    ph_tick(world);
    assert_ptr_equal(follower.place.address, &places[0].mood);
    ph_world_close(world);
    assert_true(follower.has_world_ended);
    assert_int_equal(moves_seen, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GAME_TEST(types_are_deduced_and_long_arrays_are_split),
        GAME_TEST(each_byte_is_compared_if_it_is_in_a_field_and_never_otherwise),
        GAME_TEST(a_bad_layout_is_refused_with_its_cause),
        GAME_TEST(no_two_fields_hold_the_same_coordinate),
        GAME_TEST(an_address_or_an_id_is_tracked_once_in_each_world),
        GAME_TEST(a_link_follows_its_target_as_that_is_tracked_moves_and_dies),
        GAME_TEST(an_array_keeps_its_objects_as_it_moves_and_a_pool_counts_out_new_ones),
        GAME_TEST(globals_may_lie_inside_objects_and_have_distinct_names),
        GAME_TEST(a_world_with_only_columns_does_not_read_them_inside_a_stage),
        GAME_TEST(beside_objects_columns_too_are_blamed_on_the_innermost_stage),
        GAME_TEST(births_and_deaths_while_the_trace_is_off_are_made_up_for),
        SCRATCH_TEST(after_drops_the_values_and_the_set_of_objects_are_right_again),
        GAME_TEST(a_follower_hears_when_its_field_appears_moves_and_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
