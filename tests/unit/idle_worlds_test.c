/* Drawing in the game, for worlds that never tick. */
#include "support/game.h"

static size_t lines_in(ph_world world)
{
    return ph_draw_list_get(world, NULL)->line_count;
}

static void draw_line(ph_world world, ph_modifier modifier)
{
    PH_DRAW(ph_in(world), ph_line(ph_xyz(0, 0, 0), ph_xyz(1, 0, 0)), modifier);
}

static ph_world server, client;

static void run_frame(void)
{
    ph_tick(server);
    ph_tick(client);
}

static int set_up(void **state)
{
    game_set_up(state);
    server = ph_world_open("server", PH_ROLE_SERVER);
    client = ph_world_open("client", PH_ROLE_CLIENT);
    return 0;
}
#define WORLDS_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, game_tear_down)

static void its_list_moves_on_once_a_frame_however_many_worlds_tick(void **state)
{
    (void)state;
    run_frame();
    ph_draw_list_enable(PH_DEFAULT_WORLD);
    ph_draw_set_frame_time(PH_DEFAULT_WORLD, 1);
    draw_line(PH_DEFAULT_WORLD, ph_no_modifier());
    draw_line(PH_DEFAULT_WORLD, ph_lasting(2));
    draw_line(PH_DEFAULT_WORLD, ph_static(1));
    for (size_t expected = 3; expected > 0; expected--) {
        run_frame();
        assert_int_equal(lines_in(PH_DEFAULT_WORLD), expected);
    }
    draw_line(PH_DEFAULT_WORLD, ph_no_modifier());
    assert_json(ask("/shapes?world=default"), "shapes.*.kind", "['line','line','line','line']");
}

static void a_world_that_ticks_second_keeps_its_first_frame(void **state)
{
    (void)state;
    ph_draw_list_enable(client);
    draw_line(client, ph_no_modifier());
    run_frame();
    assert_int_equal(lines_in(client), 1);
}

static void a_request_counts_for_the_next_frame(void **state)
{
    (void)state;
    run_frame();
    ph_ref asked = ph_obj(PH_DEFAULT_WORLD, 1);
    ph_request_draw(asked);
    assert_false(ph_should_draw(asked));
    run_frame();
    assert_true(ph_should_draw(asked));
    run_frame();
    assert_false(ph_should_draw(asked));
}

static void one_that_is_only_polled_moves_on_with_its_polls(void **state)
{
    (void)state;
    ph_draw_list_enable(client);
    ph_poll(client);
    draw_line(client, ph_no_modifier());
    ph_tick(server);
    ph_tick(server);
    ph_poll(client);
    assert_int_equal(lines_in(client), 1);
    ph_poll(client);
    assert_int_equal(lines_in(client), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLDS_TEST(its_list_moves_on_once_a_frame_however_many_worlds_tick),
        WORLDS_TEST(a_world_that_ticks_second_keeps_its_first_frame),
        WORLDS_TEST(a_request_counts_for_the_next_frame),
        WORLDS_TEST(one_that_is_only_polled_moves_on_with_its_polls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
