/* A ping server and three clients wired together: requests, refusals, targets, the ping key and the menu. */
#include <porthole_ping.h>

#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

enum { PLAYER_COUNT = 3 };

static const uint64_t ids[PLAYER_COUNT] = {0, 1, 2};
static ph_ping_server *server;
static ph_ping_client *clients[PLAYER_COUNT];
static ph_ping_place crosshair;
static bool crosshair_hits, target_lives;
static char heard[512]; /* what the callbacks were told */

#define NOTE(...) snprintf(heard + strlen(heard), sizeof heard - strlen(heard), __VA_ARGS__)

static void expect(const char *text)
{
    assert_string_equal(heard, text);
    heard[0] = '\0';
}

static void to_client(uint64_t player, const void *bytes, size_t size, void *user)
{
    (void)user;
    assert_true(ph_ping_client_receive(clients[player], bytes, size));
}

static void to_server(const void *bytes, size_t size, void *user)
{
    ph_ping_server_receive(server, *(uint64_t *)user, bytes, size);
}

static bool aim(double reach_m, ph_ping_place *place, void *user)
{
    (void)user;
    assert_true(reach_m == 150);
    *place = crosshair;
    return crosshair_hits;
}

static bool locate(uint64_t target, ph_vec3 *position, void *user)
{
    (void)user;
    assert_int_equal(target, 42);
    *position = crosshair.position;
    return target_lives;
}

static void added(const ph_ping *ping, void *user)
{
    NOTE("%d+%s@%g ", (int)*(uint64_t *)user, ping->type, ping->place.position.x);
}

static void removed(const ph_ping *ping, ph_ping_removal why, void *user)
{
    static const char *const whys[] = {"", "expired", "replaced", "pushed", "cleared"};
    NOTE("%d-%s:%u ", (int)*(uint64_t *)user, whys[why], ping->id);
}

static void refused(uint32_t request_id, ph_ping_verdict why, void *user)
{
    NOTE("%d!%u:%s ", (int)*(uint64_t *)user, request_id, ph_ping_verdict_text(why));
}

static void set_time(double now_s)
{
    ph_ping_server_update(server, now_s);
    for (int i = 0; i < PLAYER_COUNT; i++) {
        ph_ping_client_update(clients[i], now_s);
    }
}

static void set_team(uint64_t id, int32_t team)
{
    assert_true(ph_ping_server_set_player(server, &(ph_ping_player){.id = id, .name = "Player", .team = team}));
}

static ph_ping_client *create_client(int index, ph_ping_settings settings)
{
    ph_ping_client_destroy(clients[index]);
    clients[index] = ph_ping_client_create(&(ph_ping_client_desc){0, ids[index], settings, to_server, aim, locate,
                                                                  added, removed, refused, (void *)&ids[index]});
    return clients[index];
}

/* Players 0 and 1 are a team. Player 2 is alone in its own. */
static int set_up(void **state)
{
    (void)state;
    server = ph_ping_server_create(&(ph_ping_server_desc){.send = to_client});
    for (int i = 0; i < PLAYER_COUNT; i++) {
        create_client(i, (ph_ping_settings){0});
        set_team(ids[i], i / 2);
    }
    crosshair = (ph_ping_place){{5, 0, 0}, true, 42};
    crosshair_hits = target_lives = true;
    heard[0] = '\0';
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    for (int i = 0; i < PLAYER_COUNT; i++) {
        ph_ping_client_destroy(clients[i]);
        clients[i] = NULL;
    }
    ph_ping_server_destroy(server);
    return 0;
}

static void a_ping_reaches_the_team_as_it_is_now(void **state)
{
    (void)state;
    ph_ping_client_ping(clients[0], NULL, NULL);
    expect("0+location@5 1+location@5 ");
    set_team(1, 1);
    set_time(1);
    ph_ping_client_ping(clients[0], "item", &(ph_ping_place){.position.x = 9});
    expect("0+item@9 ");
    set_team(1, PH_PING_NO_TEAM);
    set_team(2, PH_PING_NO_TEAM);
    ph_ping_client_ping(clients[1], "danger", NULL);
    expect("1+danger@5 ");
    ph_ping_server_remove_player(server, 1);
    assert_int_equal(ph_ping_server_receive(server, 1, "", 0), PH_PING_UNKNOWN_SENDER);
    ph_ping_client_clear(clients[1]);
    expect("1-cleared:1 1-cleared:3 ");
}

static void a_burst_of_five_meets_the_rate_limit(void **state)
{
    (void)state;
    for (int i = 0; i < 5; i++) {
        set_time(i * 0.25);
        ph_ping_client_ping(clients[2], "item", NULL);
    }
    expect("2+item@5 2+item@5 2-pushed:1 2+item@5 2!4:Too many pings 2!5:Too many pings ");
    assert_string_equal(ph_ping_client_refusal(clients[2]), "Too many pings");
    set_time(4);
    assert_string_equal(ph_ping_client_refusal(clients[2]), "");
}

static void a_refusal_changes_nothing(void **state)
{
    (void)state;
    ph_ping_client_ping(clients[0], NULL, &(ph_ping_place){.position.y = NAN});
    ph_ping_client_ping(clients[0], "banana", NULL);
    ph_ping_client_ping(clients[0], NULL, &(ph_ping_place){.position.y = 161});
    expect("0!1:Nothing to ping there 0!2:Unknown ping type 0!3:Too far away ");
    uint8_t bytes[PH_PING_MAX_PACKET_BYTES];
    size_t size =
        ph_ping_encode(&(ph_ping_packet){.kind = PH_PING_PACKET_REQUEST, .request = {9, "item", crosshair}}, bytes);
    for (size_t cut = 0; cut < size; cut++) {
        assert_int_equal(ph_ping_server_receive(server, 0, bytes, cut), PH_PING_BAD_PACKET);
        expect("0!0:Damaged request ");
    }
    assert_false(ph_ping_client_receive(clients[1], bytes, size));
    assert_int_equal(ph_ping_server_receive(server, 0, bytes, size), PH_PING_ACCEPTED);
    expect("0+item@5 1+item@5 ");
    assert_int_equal(ph_ping_client_pings(clients[1])->pings[0].id, 1);
}

/* A paused game moves nothing and runs no frame; only the server's clock goes on. */
static void pings_end_while_the_game_is_paused(void **state)
{
    (void)state;
    set_time(50);
    ph_ping_client_ping(clients[2], NULL, NULL);
    set_time(59.999);
    expect("2+location@5 ");
    set_time(60);
    expect("2-expired:1 ");
}

static void an_enemy_ping_follows_its_target_until_it_dies(void **state)
{
    (void)state;
    ph_ping_client_ping(clients[0], "enemy", NULL);
    ph_ping_client_ping(clients[1], "location", NULL);
    const struct {
        float target_x;
        bool lives;
        float ping_x;
    } steps[] = {{6, true, 6}, {8, true, 8}, {9, false, 8}, {70, true, 8}};
    for (int i = 0; i < 4; i++) {
        crosshair.position.x = steps[i].target_x;
        target_lives = steps[i].lives;
        set_time(i);
        assert_true(ph_ping_client_pings(clients[0])->pings[0].place.position.x == steps[i].ping_x);
        assert_true(ph_ping_client_pings(clients[0])->pings[1].place.position.x == 5);
    }
}

static void the_server_pings_without_reach_or_rate(void **state)
{
    (void)state;
    ph_ping_player bot = {.id = 77, .name = "Bot", .team = 1};
    ph_ping_place distant = {.position.x = 900};
    assert_int_equal(ph_ping_server_ping(server, &bot, "danger", &distant), PH_PING_ACCEPTED);
    assert_int_equal(ph_ping_server_ping(server, &bot, NULL, &distant), PH_PING_ACCEPTED);
    assert_int_equal(ph_ping_server_ping(server, &bot, "banana", &distant), PH_PING_UNKNOWN_TYPE);
    expect("2+danger@900 2+location@900 ");
}

static void hold_key(ph_ping_button key, double from_s)
{
    set_time(from_s);
    assert_true(ph_ping_client_button(clients[2], key, true));
    set_time(from_s + 0.249);
    assert_false(ph_ping_client_menu(clients[2]).open);
    set_time(from_s + 0.25);
    assert_true(ph_ping_client_menu(clients[2]).open);
}

static void a_tap_pings_and_a_hold_opens_the_menu_at_that_place(void **state)
{
    (void)state;
    ph_ping_client *client = clients[2];
    assert_false(ph_ping_client_mouse_moved(client, 50, 0));
    assert_true(ph_ping_client_button(client, PH_PING_MOUSE_MIDDLE, true));
    set_time(0.249);
    assert_true(ph_ping_client_button(client, PH_PING_MOUSE_MIDDLE, false));
    expect("2+location@5 ");

    hold_key(PH_PING_MOUSE_MIDDLE, 1);
    crosshair.position.x = 30;
    assert_true(ph_ping_client_mouse_moved(client, 500, 0));
    ph_ping_client_button(client, PH_PING_MOUSE_MIDDLE, false);
    expect("2+enemy@5 ");
    assert_false(ph_ping_client_menu(client).open);
}

static void the_stick_picks_a_type_and_keeps_it_when_let_go(void **state)
{
    (void)state;
    const struct {
        float x, y;
        size_t selected;
    } steps[] = {{0.1F, 0.1F, 0}, {1, 0, 1}, {0, 1, 2}, {-0.7F, -0.72F, 0}, {-0.72F, -0.7F, 3}, {NAN, 0, 3}, {0, 0, 3}};
    hold_key(PH_PING_PAD_UP, 0);
    for (size_t i = 0; i < sizeof steps / sizeof steps[0]; i++) {
        assert_true(ph_ping_client_stick_moved(clients[2], steps[i].x, steps[i].y));
        assert_int_equal(ph_ping_client_menu(clients[2]).selected, steps[i].selected);
    }
}

static void a_click_sends_once_and_escape_cancels(void **state)
{
    const struct {
        ph_ping_button button;
        const char *expected;
    } cases[] = {{PH_PING_MOUSE_LEFT, "2+location@5 "},
                 {PH_PING_PAD_CONFIRM, "2+location@5 "},
                 {PH_PING_MOUSE_RIGHT, ""},
                 {PH_PING_KEY_ESCAPE, ""},
                 {PH_PING_PAD_CANCEL, ""}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        hold_key(PH_PING_MOUSE_MIDDLE, 0);
        assert_true(ph_ping_client_button(clients[2], cases[i].button, true));
        assert_true(ph_ping_client_button(clients[2], cases[i].button, false));
        set_time(2);
        assert_false(ph_ping_client_menu(clients[2]).open);
        ph_ping_client_button(clients[2], PH_PING_MOUSE_MIDDLE, false);
        expect(cases[i].expected);
        assert_false(ph_ping_client_button(clients[2], cases[i].button, true));
        tear_down(state);
        set_up(state);
    }
}

static void the_key_can_be_turned_off_in_favour_of_calls(void **state)
{
    (void)state;
    ph_ping_client *client =
        create_client(2, (ph_ping_settings){.no_keys = true, .hidden_parts = PH_PING_PART_REFUSALS});
    assert_false(ph_ping_client_button(client, PH_PING_MOUSE_MIDDLE, true));
    assert_false(ph_ping_client_button(client, PH_PING_MOUSE_MIDDLE, false));
    assert_true(ph_ping_client_open_menu(client, NULL));
    ph_ping_client_stick_moved(client, 0, 1);
    ph_ping_client_close_menu(client, true);
    expect("2+item@5 ");
    crosshair_hits = false;
    assert_false(ph_ping_client_open_menu(client, NULL));
    expect("2!0:Nothing to ping there ");
    assert_string_equal(ph_ping_client_refusal(client), "");
    assert_null(create_client(2, (ph_ping_settings){.hold_s = -3}));
}

#define FLOW_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FLOW_TEST(a_ping_reaches_the_team_as_it_is_now),
        FLOW_TEST(a_burst_of_five_meets_the_rate_limit),
        FLOW_TEST(a_refusal_changes_nothing),
        FLOW_TEST(pings_end_while_the_game_is_paused),
        FLOW_TEST(an_enemy_ping_follows_its_target_until_it_dies),
        FLOW_TEST(the_server_pings_without_reach_or_rate),
        FLOW_TEST(a_tap_pings_and_a_hold_opens_the_menu_at_that_place),
        FLOW_TEST(the_stick_picks_a_type_and_keeps_it_when_let_go),
        FLOW_TEST(a_click_sends_once_and_escape_cancels),
        FLOW_TEST(the_key_can_be_turned_off_in_favour_of_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
