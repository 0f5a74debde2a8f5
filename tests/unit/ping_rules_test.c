/* The ping rules, packets and markers, at their boundaries. */
#include <porthole_ping.h>

#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

static void a_request_needs_a_known_type_and_a_place_in_reach(void **state)
{
    (void)state;
    const struct {
        ph_ping_request request;
        ph_ping_settings settings;
        ph_ping_verdict expected;
    } cases[] = {
        {{1, "location", {.position = {170, 0, 0}}}, {0}, PH_PING_ACCEPTED},
        {{1, "location", {.position = {170.001F, 0, 0}}}, {0}, PH_PING_OUT_OF_REACH},
        {{1, "enemy", {.position = {10, 96, 128}}}, {0}, PH_PING_ACCEPTED},
        {{1, "enemy", {.position = {10, 96, 128.01F}}}, {0}, PH_PING_OUT_OF_REACH},
        {{1, "item", {.position = {160, 0, 0}}}, {.reach_slack_m = PH_PING_ZERO}, PH_PING_ACCEPTED},
        {{1, "item", {.position = {160.01F, 0, 0}}}, {.reach_slack_m = PH_PING_ZERO}, PH_PING_OUT_OF_REACH},
        {{1, "danger", {.position = {41, 0, 0}}}, {.reach_m = 20}, PH_PING_OUT_OF_REACH},
        {{1, "location", {.position = {3e38F, -3e38F, 0}}}, {0}, PH_PING_OUT_OF_REACH},
        {{1, "location", {.position = {NAN, 0, 0}}}, {0}, PH_PING_BAD_PLACE},
        {{1, "location", {.position = {0, 0, -INFINITY}}}, {0}, PH_PING_BAD_PLACE},
        {{.type = "Enemy"}, {0}, PH_PING_UNKNOWN_TYPE},
        {{.type = "enemy.sniper"}, {0}, PH_PING_UNKNOWN_TYPE},
        {{.type = ""}, {0}, PH_PING_UNKNOWN_TYPE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ph_ping_verdict verdict = ph_ping_check_request(&cases[i].settings, &cases[i].request, (ph_vec3){10, 0, 0});
        if (verdict != cases[i].expected) {
            fail_msg("case %zu: %s", i, ph_ping_verdict_text(verdict));
        }
    }
}

static void the_rate_allows_three_in_five_seconds_a_quarter_second_apart(void **state)
{
    (void)state;
    const struct {
        ph_ping_settings settings;
        double times_s[6];
        const char *expected; /* accepted, too soon, too many */
    } cases[] = {
        {{0}, {0, 0.249, 0.25}, "+s+"},
        {{0}, {0.1, 0.35}, "++"},
        {{0}, {0, 1, 2, 4.999, 5}, "+++m+"},
        {{0}, {0, 0.25, 0.5, 0.75, 1}, "+++mm"},
        {{0}, {7, 7, 7, 7, 7}, "+ssss"},
        {{0}, {0, 4, 4.5, 5, 8.999, 9}, "++++m+"},
        {{0}, {100, 101, 102, 0}, "++++"},
        {{.min_interval_s = PH_PING_ZERO}, {7, 7, 7, 7, 7}, "+++mm"},
        {{.rate_count = 1, .rate_window_s = 2}, {0, 1.999, 2}, "+m+"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ph_ping_rate rate = {0};
        char got[8] = "";
        for (size_t n = 0; n < strlen(cases[i].expected); n++) {
            ph_ping_verdict verdict = ph_ping_check_rate(&cases[i].settings, &rate, cases[i].times_s[n]);
            got[n] = "+.....sm"[verdict];
            if (verdict == PH_PING_ACCEPTED) {
                ph_ping_record_rate(&rate, cases[i].times_s[n]);
            }
        }
        assert_string_equal(got, cases[i].expected);
    }
}

static void receivers_are_the_sender_and_its_team(void **state)
{
    (void)state;
    const ph_ping_player players[] = {{.id = 0, .team = 0},
                                      {.id = 1, .team = 0},
                                      {.id = 2, .team = 1},
                                      {.id = 3, .team = PH_PING_NO_TEAM},
                                      {.id = 4, .team = PH_PING_NO_TEAM}};
    const struct {
        ph_ping ping;
        const char *expected;
    } cases[] = {
        {{.sender = 1, .sender_team = 0}, "01"},
        {{.sender = 2, .sender_team = 1}, "2"},
        {{.sender = 3, .sender_team = PH_PING_NO_TEAM}, "3"},
        {{.sender = 9, .sender_team = 0}, "01"},
        {{.sender = 9, .sender_team = PH_PING_NO_TEAM}, ""},
        {{.sender = 9, .sender_team = PH_PING_ALL_TEAMS}, "01234"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t ids[COUNT_OF(players)];
        char got[8] = "";
        size_t count = ph_ping_receivers(&cases[i].ping, players, COUNT_OF(players), ids);
        for (size_t n = 0; n < count; n++) {
            got[n] = (char)('0' + ids[n]);
        }
        assert_string_equal(got, cases[i].expected);
    }
}

static void a_list_keeps_the_newest_two_of_each_sender(void **state)
{
    (void)state;
    const struct {
        ph_ping ping;
        ph_ping_removal why;
        uint32_t removed_id;
        size_t count;
    } steps[] = {
        {{.id = 1, .sender = 8}, PH_PING_NOT_REMOVED, 0, 1}, {{.id = 2, .sender = 7}, PH_PING_NOT_REMOVED, 0, 2},
        {{.id = 3, .sender = 7}, PH_PING_NOT_REMOVED, 0, 3}, {{.id = 4, .sender = 7}, PH_PING_PUSHED_OUT, 2, 3},
        {{.id = 3, .sender = 7}, PH_PING_REPLACED, 3, 3},    {{.id = 5, .sender = 7}, PH_PING_PUSHED_OUT, 4, 3},
    };
    ph_ping_list list = {0};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        ph_ping removed = {0};
        assert_int_equal(ph_ping_list_add(NULL, &list, &steps[i].ping, &removed), steps[i].why);
        assert_int_equal(removed.id, steps[i].removed_id);
        assert_int_equal(list.count, steps[i].count);
    }
    for (uint32_t id = 100; list.count < PH_PING_LIST_CAPACITY; id++) {
        ph_ping_list_add(NULL, &list, &(ph_ping){.id = id, .sender = id}, NULL);
    }
    ph_ping removed;
    assert_int_equal(ph_ping_list_add(NULL, &list, &(ph_ping){.id = 999, .sender = 999}, &removed), PH_PING_PUSHED_OUT);
    assert_int_equal(removed.id, 1);
}

static const ph_ping_type own_types[] = {{.name = "enemy"},
                                         {.name = "enemy.sniper", .lifetime_s = 4},
                                         {.name = "enemyship"},
                                         {.name = "item", .label = "Loot"}};
static const ph_ping_settings own_settings = {.types = own_types, .type_count = COUNT_OF(own_types)};

static void a_ping_ends_after_the_lifetime_of_its_type(void **state)
{
    (void)state;
    ph_ping_player sender = {.id = 7, .name = "Blue 2"};
    ph_ping slow = ph_ping_make(&own_settings, &(ph_ping_request){.type = "enemy"}, &sender, 1, 100);
    ph_ping quick = ph_ping_make(&own_settings, &(ph_ping_request){.type = "enemy.sniper"}, &sender, 2, 101);
    ph_ping_list list = {.pings = {slow, quick}, .count = 2};
    ph_ping removed[2];
    assert_true(ph_ping_list_next_expiry(&list) == 105);
    assert_int_equal(ph_ping_list_expire(&list, 104.999, removed), 0);
    assert_int_equal(ph_ping_list_expire(&list, 105, removed), 1);
    assert_int_equal(removed[0].id, 2);
    assert_true(ph_ping_list_next_expiry(&list) == 110);
    assert_int_equal(ph_ping_list_expire(&list, 110, NULL), 1);
    assert_true(isinf(ph_ping_list_next_expiry(&list)));
}

static void a_type_looks_like_its_parent(void **state)
{
    (void)state;
    ph_ping_type sniper = ph_ping_type_resolve(&own_settings, "enemy.sniper");
    assert_string_equal(sniper.icon, "crosshair");
    assert_int_equal(sniper.color, ph_ping_type_resolve(NULL, "enemy").color);
    assert_true(sniper.follows_target);
    assert_false(ph_ping_type_resolve(&own_settings, "enemyship").follows_target);
    assert_string_equal(ph_ping_type_resolve(&own_settings, "enemyship").label, "enemyship");
    assert_string_equal(ph_ping_type_resolve(&own_settings, "item").label, "Loot");
    assert_string_equal(ph_ping_type_resolve(&own_settings, "item").icon, "box");
}

static void bad_settings_are_named(void **state)
{
    (void)state;
    const ph_ping_type twins[] = {{.name = "a"}, {.name = "a"}};
    const ph_ping_type nameless[] = {{0}};
    const struct {
        ph_ping_settings settings;
        const char *named;
    } cases[] = {
        {{.lifetime_s = NAN}, "lifetime_s"},
        {{.rate_count = 33}, "rate_count"},
        {{.reach_m = -5}, "reach_m"},
        {{.default_type = "nope"}, "default_type"},
        {{.types = twins}, "type_count"},
        {{.types = twins, .type_count = 2}, "same name"},
        {{.types = nameless, .type_count = 1}, "name"},
    };
    assert_null(ph_ping_settings_problem(NULL));
    assert_null(ph_ping_settings_problem(&own_settings));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_non_null(strstr(ph_ping_settings_problem(&cases[i].settings), cases[i].named));
    }
}

static void a_request_has_these_bytes(void **state)
{
    (void)state;
    const uint8_t expected[] = {1, 1,    4,    3, 2, 1, 4,    'i', 't', 'e', 'm', 0,
                                0, 0x80, 0x3F, 0, 0, 0, 0xC0, 0,   0,   0,   0,   0};
    ph_ping_packet packet = {.kind = PH_PING_PACKET_REQUEST, .request = {0x01020304, "item", {.position = {1, -2, 0}}}};
    uint8_t bytes[PH_PING_MAX_PACKET_BYTES];
    assert_int_equal(ph_ping_encode(&packet, bytes), sizeof expected);
    assert_memory_equal(bytes, expected, sizeof expected);
}

static void the_largest_ping_survives_the_wire_only_whole(void **state)
{
    (void)state;
    const char *longest = "0123456789012345678901234567890";
    ph_ping_packet sent = {.kind = PH_PING_PACKET_PING,
                           .ping = {9, 8, "", {{1, 2, 3}, true, UINT64_MAX}, 12.5, UINT64_MAX - 1, "", -1}};
    snprintf(sent.ping.type, sizeof sent.ping.type, "%s", longest);
    snprintf(sent.ping.sender_name, sizeof sent.ping.sender_name, "%s", longest);
    uint8_t bytes[PH_PING_MAX_PACKET_BYTES] = {0};
    size_t size = ph_ping_encode(&sent, bytes);
    ph_ping_packet got;
    for (size_t other = 0; other <= sizeof bytes; other++) {
        assert_int_equal(ph_ping_decode(bytes, other, &got), other == size);
    }
    assert_string_equal(got.ping.type, longest);
    assert_string_equal(got.ping.sender_name, longest);
    assert_true(got.ping.place.target == UINT64_MAX && got.ping.sender == UINT64_MAX - 1);
    assert_true(got.ping.end_s == 12.5 && got.ping.sender_team == -1 && got.ping.place.position.z == 3);
}

/* At the origin, looking north with z up and a 90 degree view. */
static const ph_ping_view view = {.view_projection = {[0] = 1, [7] = 1, [9] = 1},
                                  .width_px = 800,
                                  .height_px = 600,
                                  .margin_px = 50,
                                  .map_width_m = 100,
                                  .map_height_m = 100};

static void markers_are_clamped_to_their_edges(void **state)
{
    (void)state;
    const struct {
        ph_vec3 at;
        float compass_x, screen_x, screen_y, map_x, map_y;
        bool screen_clamped;
    } cases[] = {
        {{0, 10, 0}, 0, 400, 300, 0.5F, 0.4F, false},    {{0, 10, 5}, 0, 400, 150, 0.5F, 0.4F, false},
        {{10, 10, 0}, 0.5F, 750, 300, 0.6F, 0.4F, true}, {{-200, 0, 0}, -1, 50, 300, 0, 0.5F, true},
        {{1, -10, 0}, 1, 750, 300, 0.51F, 0.6F, true},   {{0, 0, 0}, 0, 400, 550, 0.5F, 0.5F, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ph_ping ping = {.type = "location", .place.position = cases[i].at};
        ph_ping_marker marker = ph_ping_marker_for(NULL, &ping, 0, &view, 0);
        assert_float_equal(marker.compass.x, cases[i].compass_x, 1e-4F);
        assert_float_equal(marker.screen.x, cases[i].screen_x, 1e-2F);
        assert_float_equal(marker.screen.y, cases[i].screen_y, 1e-2F);
        assert_float_equal(marker.map.x, cases[i].map_x, 1e-4F);
        assert_float_equal(marker.map.y, cases[i].map_y, 1e-4F);
        assert_int_equal(marker.screen.clamped, cases[i].screen_clamped);
    }
}

static void each_part_of_a_marker_can_be_hidden(void **state)
{
    (void)state;
    const struct {
        uint32_t hidden;
        uint64_t viewer;
        const char *expected;
    } cases[] = {
        {0, 1, "111|crosshair|Enemy (Blue 2)|50 m"},
        {0, 2, "111|crosshair|Enemy|50 m"},
        {PH_PING_PART_COMPASS | PH_PING_PART_ICON, 1, "011||Enemy (Blue 2)|50 m"},
        {PH_PING_PART_SCREEN | PH_PING_PART_SENDER, 1, "101|crosshair|Enemy|50 m"},
        {PH_PING_PART_MAP | PH_PING_PART_LABEL | PH_PING_PART_DISTANCE, 1, "110|crosshair|Blue 2|"},
    };
    ph_ping ping = {.type = "enemy.sniper", .place.position = {30, 40, 0}, .sender = 2, .sender_name = "Blue 2"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ph_ping_settings settings = {.hidden_parts = cases[i].hidden};
        ph_ping_marker it = ph_ping_marker_for(&settings, &ping, cases[i].viewer, &view, 0);
        char got[200];
        snprintf(got, sizeof got, "%d%d%d|%s|%s|%s", it.compass.shown, it.screen.shown, it.map.shown, it.icon, it.label,
                 it.distance);
        assert_string_equal(got, cases[i].expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_needs_a_known_type_and_a_place_in_reach),
        cmocka_unit_test(the_rate_allows_three_in_five_seconds_a_quarter_second_apart),
        cmocka_unit_test(receivers_are_the_sender_and_its_team),
        cmocka_unit_test(a_list_keeps_the_newest_two_of_each_sender),
        cmocka_unit_test(a_ping_ends_after_the_lifetime_of_its_type),
        cmocka_unit_test(a_type_looks_like_its_parent),
        cmocka_unit_test(bad_settings_are_named),
        cmocka_unit_test(a_request_has_these_bytes),
        cmocka_unit_test(the_largest_ping_survives_the_wire_only_whole),
        cmocka_unit_test(markers_are_clamped_to_their_edges),
        cmocka_unit_test(each_part_of_a_marker_can_be_hidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
