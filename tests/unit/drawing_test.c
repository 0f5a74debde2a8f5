/* What drawing calls turn into, against worked values: in the game's draw list and over REST. */
#include "support/drawn.h"

#include <math.h>

#define HERE ph_in(PH_DEFAULT_WORLD)
#define OBJECT(id) ph_obj(PH_DEFAULT_WORLD, id)
#define assert_at(point, want_x, want_y, want_z)                                                          \
    assert_true(fabs((double)(point).x - (want_x)) < 1e-3 && fabs((double)(point).y - (want_y)) < 1e-3 && \
                fabs((double)(point).z - (want_z)) < 1e-3)

static const ph_vec3 zero = {0, 0, 0}, unit_x = {1, 0, 0}, unit_z = {0, 0, 1};

static int set_up(void **state)
{
    game_set_up(state);
    return (int)ph_draw_list_enable(PH_DEFAULT_WORLD);
}
#define LIST_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, game_tear_down)

static const ph_draw_list *end_frame(void)
{
    ph_tick(PH_DEFAULT_WORLD);
    return ph_draw_list_get(PH_DEFAULT_WORLD, NULL);
}

static void a_one_frame_shape_is_gone_on_the_next(void **state)
{
    (void)state;
    PH_DRAW(OBJECT(7), ph_line(ph_xyz(0.1f, 2, 3), unit_x));
    int line = __LINE__ - 1;
    assert_int_equal(end_frame()->line_count, 1);
    assert_int_equal(end_frame()->line_count, 0);
    const cJSON *first = ask("/shapes?frame=0");
    assert_json(first, "shapes.*.from", "[[0.1,2,3]]");
    assert_json(first, "shapes.0.object", "'7'");
    assert_int_equal(json_get_int(json_get(first, "shapes")->child, "line", 0), line);
    assert_json(ask("/shapes"), "shapes", "[]");
    assert_json(ask("/shapes?frame=9"), "error.code", "'not_found'");
}

/* Scaled by 2 and 3, a quarter turn about z, then moved: (1,0,0) goes to (10,22,0) and (0,1,0) to (7,20,0). */
static void an_anchored_shape_follows_rotation_and_scale(void **state)
{
    (void)state;
    ph_anchor_set(OBJECT(1), (ph_transform){{10, 20, 0}, {0, 0, 0.70710678f, 0.70710678f}, {2, 3, 1}});
    PH_DRAW(OBJECT(1), ph_line(unit_x, ph_xyz(0, 1, 0)), ph_anchored(), ph_static(1));
    const ph_draw_list *list = end_frame();
    assert_at(list->lines[0].from, 10, 22, 0);
    assert_at(list->lines[0].to, 7, 20, 0);
    ph_anchor_set(OBJECT(1), (ph_transform){.position = {0, 0, 5}});
    list = end_frame();
    assert_at(list->lines[0].from, 1, 0, 5);
    end_frame();
    assert_json(ask("/shapes?frame=2"), "shapes.*.position", "[[1,0,5]]");
}

static void forgetting_an_object_ends_its_anchored_shapes_for_good(void **state)
{
    (void)state;
    ph_anchor_set(OBJECT(1), (ph_transform){.position = unit_x});
    PH_DRAW(OBJECT(1), ph_line(zero, unit_x), ph_anchored(), ph_static(1));
    PH_DRAW(OBJECT(1), ph_line(zero, unit_x), ph_anchored(), ph_lasting(1000));
    assert_int_equal(end_frame()->line_count, 2);
    ph_forget(OBJECT(1));
    PH_DRAW(OBJECT(1), ph_sphere(zero, 1), ph_anchored());
    PH_DRAW(HERE, ph_line(zero, unit_x));
    const ph_draw_list *list = end_frame();
    assert_true(list->line_count == 1 && list->left_out == 1);
    assert_json(ask("/shapes"), "invalid.*.reason", "['its object has no anchor in this frame']");
    ph_anchor_set(OBJECT(1), (ph_transform){.position = unit_x});
    assert_int_equal(end_frame()->line_count, 0);
    assert_json(ask("/shapes"), "count", "0");
    assert_json(ask("/shapes?frame=0"), "count", "2");
}

/* Its opacity is 1 - (age / lifetime)^2. */
static void a_lifetime_fades_and_ends(void **state)
{
    (void)state;
    ph_draw_set_frame_time(PH_DEFAULT_WORLD, 0.025);
    PH_DRAW(HERE, ph_line(zero, unit_x), ph_lasting(0.1f));
    static const int alphas[] = {255, 239, 191, 112};
    for (size_t i = 0; i < COUNT_OF(alphas); i++) {
        assert_int_equal(end_frame()->lines[0].color.a, alphas[i]);
    }
    assert_int_equal(end_frame()->line_count, 0);
    assert_json(ask("/shapes?frame=2"), "shapes.*.opacity", "[0.75]");
    assert_json(ask("/shapes?frame=4"), "count", "0");
}

static void invalid_shapes_harm_nothing_and_are_counted_by_call_site(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        PH_DRAW(HERE, ph_line(ph_xyz(NAN, 0, 0), unit_x));
    }
    int line = __LINE__ - 2;
    PH_DRAW(HERE, ph_sphere(zero, INFINITY));
    PH_DRAW(HERE, ph_arrow(unit_x, unit_x));
    PH_DRAW(HERE, ph_polygon(NULL, 0));
    PH_DRAW(HERE, ph_circle(zero, zero, 1));
    PH_DRAW(HERE, ph_point(zero), ph_lasting(NAN));
    PH_DRAW(HERE, ph_point(zero), ph_anchored());
    PH_DRAW(HERE, ph_custom(NULL, NULL));
    ph_anchor_set(OBJECT(1), (ph_transform){.position = {NAN, 0, 0}});
    ph_draw_at(NULL, HERE, NULL, NULL);
    PH_DRAW(HERE, ph_line(zero, unit_x));
    const ph_draw_list *list = end_frame();
    assert_true(list->line_count == 1 && list->triangle_count == 0 && list->left_out == 11);
    const cJSON *answer = ask("/shapes");
    assert_json(answer, "count", "1");
    assert_json(answer, "invalid.*.kind",
                "['line','sphere','arrow','polygon','circle','point','point','unknown','anchor']");
    assert_json(answer, "invalid.0.count", "3");
    assert_json(answer, "invalid.2.reason", "'it has no length'");
    assert_int_equal(json_get_int(json_get(answer, "invalid")->child, "line", 0), line);
}

static void sizes_on_screen_follow_the_camera(void **state)
{
    (void)state;
    PH_DRAW(HERE, ph_line(zero, unit_x), ph_no_perspective(40));
    PH_DRAW(HERE, ph_line(ph_xyz(4, 0, 0), unit_x), ph_depth_offset(5));
    PH_DRAW(HERE, ph_line(zero, ph_xyz(30, 40, 0)), ph_screen_space());
    ph_tick(PH_DEFAULT_WORLD);
    ph_view view = {.units_per_pixel = 0.001f, .is_perspective = true, .eye = {0, 0, 10}, .forward = {0, 0, -1}};
    const ph_draw_list *list = ph_draw_list_get(PH_DEFAULT_WORLD, &view);
    assert_at(list->lines[0].to, 0.4, 0, 0);
    assert_at(list->lines[1].from, 2, 0, 5);
    assert_at(list->lines[2].to, 30, 40, 0);
    assert_true(list->lines[2].is_on_screen && !list->lines[1].is_on_screen);
    view.eye.z = 100;
    list = ph_draw_list_get(PH_DEFAULT_WORLD, &view);
    assert_at(list->lines[0].to, 4, 0, 0);
}

static void round_shapes_lie_on_their_surfaces(void **state)
{
    (void)state;
    PH_DRAW(HERE, ph_capsule(zero, ph_xyz(0, 0, 4), 2), ph_filled(1));
    const ph_draw_list *list = end_frame();
    assert_true(list->line_count > 100 && list->triangle_count > 100);
    for (size_t i = 0; i < list->triangle_count; i++) {
        ph_vec3 at = i < list->line_count ? list->lines[i].to : list->triangles[i].corners[i % 3];
        float beyond = at.z < 0 ? at.z : at.z > 4 ? at.z - 4 : 0;
        assert_true(fabsf(sqrtf(at.x * at.x + at.y * at.y + beyond * beyond) - 2) < 1e-4f);
    }
    PH_DRAW(HERE, ph_arc(unit_z, unit_z, ph_xyz(2, 0, 0), 1.5707963f));
    list = end_frame();
    assert_at(list->lines[list->line_count - 1].from, 0, 2, 1);
}

static void expand_pair(ph_pen *pen, const void *data)
{
    PH_PEN(pen, ph_line(zero, *(const ph_vec3 *)data), ph_tint(0xFF8000),
           ph_transformed(&(ph_transform){.scale = {3, 3, 3}}));
    PH_PEN(pen, ph_line(zero, unit_z));
}

static void expand_without_end(ph_pen *pen, const void *data)
{
    PH_PEN(pen, ph_custom(expand_without_end, data));
}

static void a_custom_shape_passes_its_modifiers_on(void **state)
{
    (void)state;
    ph_draw_channel channel = ph_draw_channel_add("Half", 0x808080);
    const float matrix[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1};
    PH_DRAW(HERE, ph_custom(expand_pair, &unit_x), ph_on(channel), ph_transformed_by_matrix(matrix));
    PH_DRAW(HERE, ph_custom(expand_without_end, NULL));
    const ph_draw_list *list = end_frame();
    assert_true(list->line_count == 2 && list->left_out == 1);
    assert_at(list->lines[0].to, 8, 6, 7);
    assert_at(list->lines[1].to, 5, 6, 8);
    assert_json(ask("/shapes"), "shapes.*.color", "['#804000','#808080']");
}

static void text_is_formatted_split_and_backed(void **state)
{
    (void)state;
    char long_name[2000];
    snprintf(long_name, sizeof long_name, "%01999d", 1);
    PH_DRAW(HERE, ph_textf(zero, "%s %.1f\nb\xFF", "hp", 2.25), ph_aligned(PH_ALIGN_RIGHT | PH_ALIGN_TOP),
            ph_pixels(10));
    PH_DRAW(HERE, ph_text(zero, "100%d"), ph_tint(0x202060));
    PH_DRAW(HERE, ph_textf(zero, "%s", long_name));
    PH_DRAW(HERE, ph_screen_message("older"), ph_lasting(1000));
    const ph_draw_text *texts = end_frame()->texts;
    assert_string_equal(texts[0].text, "hp 2.2");
    assert_string_equal(texts[1].text, "b\xEF\xBF\xBD");
    assert_true(texts[1].down_px == 14 && texts[1].align_x == 1 && texts[1].align_y == 0 && texts[1].background.r == 0);
    assert_string_equal(texts[2].text, "100%d");
    assert_int_equal(texts[2].background.r, 255);
    assert_non_null(strstr(texts[3].text, "[cut]"));
    PH_DRAW(HERE, ph_screen_messagef("%s", "newer"), ph_lasting(1000));
    texts = end_frame()->texts;
    assert_string_equal(texts[0].text, "newer");
    assert_true(texts[1].is_on_screen && texts[1].down_px > texts[0].down_px);
}

static void a_channel_hides_static_shapes_and_stops_others(void **state)
{
    (void)state;
    ph_draw_channel channel = ph_draw_channel_add("Level", PH_GRAY);
    assert_int_equal(ph_draw_channel_add("Level", PH_RED), channel);
    assert_json(post("/shapes/channels", "{\"name\": \"Level\", \"on\": false}"), "channels.*.on", "[true,false]");
    assert_json(post("/shapes/channels", "{\"name\": \"None\", \"on\": false}"), "error.code", "'not_found'");
    assert_false(ph_draw_channel_is_on(channel));
    PH_DRAW(HERE, ph_line(zero, unit_x), ph_on(channel), ph_static(4));
    PH_DRAW(HERE, ph_line(zero, unit_z), ph_on(channel), ph_lasting(1000));
    assert_int_equal(end_frame()->line_count, 0);
    ph_draw_channel_set_on(channel, true);
    assert_int_equal(end_frame()->line_count, 1);
    ph_draw_remove(PH_DEFAULT_WORLD, 4);
    assert_int_equal(end_frame()->line_count, 0);
    assert_string_equal(sql("SELECT frame, channel, static_group, removed_tick FROM shapes"), "0|Level|4|2");
    assert_json(ask("/shapes?frame=1&channel=Default"), "count", "0");
    assert_json(ask("/shapes?frame=1&channel=Level"), "count", "1");
}

static void switched_off_nothing_is_evaluated(void **state)
{
    (void)state;
    int evaluated = 0;
    ph_set_switch(PH_SWITCH_DRAWING, false);
    PH_DRAW(HERE, ph_sphere(zero, (float)++evaluated));
    assert_int_equal(evaluated + (int)end_frame()->line_count, 0);
}

static void a_world_that_never_ticks_shows_its_shapes(void **state)
{
    (void)state;
    PH_DRAW(HERE, ph_point(zero));
    assert_json(ask("/shapes"), "count", "1");
    ph_draw_at(&(ph_site){.file = "tool.lua", .line = 4}, HERE, (ph_shape[]){ph_box(zero, unit_x)}, NULL);
    assert_json(ask("/shapes?frame=0"), "shapes.1.file", "'tool.lua'");
    game_stop();
    assert_json(ask("/shapes"), "shapes.*.kind", "['point','box']");
}

static void shapes_are_paged_and_queried(void **state)
{
    (void)state;
    for (int frame = 0; frame < 40; frame++) {
        for (int i = 0; i < 5; i++) {
            PH_DRAW(OBJECT((uint64_t)-i), ph_point(ph_xyz((float)frame, (float)i, 0)));
        }
        ph_tick(PH_DEFAULT_WORLD);
    }
    const cJSON *page = ask("/shapes?frame=20&limit=3");
    assert_json(ask("/shapes?frame=20&after=%s", json_get_text(page, "next", "")), "shapes.*.at",
                "[[20,3,0],[20,4,0]]");
    assert_json(ask("/shapes?frame=20&object=0"), "count", "1");
    assert_string_equal(sql("SELECT count(*), sum(x), sum(y) FROM shapes"), "200|3900|400");
    assert_string_equal(sql("SELECT x, object, world FROM shapes WHERE frame > 37 AND frame <= 38 AND y = 1"),
                        "38|18446744073709551615|default");
    assert_int_equal(
        sql_number("SELECT count(*) FROM shapes a JOIN shapes b ON b.frame = a.frame + 1 AND b.object = a.object"
                   " WHERE b.x - a.x = 1"),
        195);
}

static void a_request_lasts_for_the_next_frame_only(void **state)
{
    (void)state;
    ph_request_draw(OBJECT(3));
    ph_request_draw_node(OBJECT(4), 9);
    assert_false(ph_should_draw(OBJECT(3)));
    ph_tick(PH_DEFAULT_WORLD);
    assert_true(ph_should_draw(OBJECT(3)) && ph_should_draw_node(OBJECT(4), 9));
    assert_false(ph_should_draw(OBJECT(4)) || ph_should_draw_node(OBJECT(3), 9) || ph_should_draw(HERE));
    for (int i = 0; i < 4; i++) {
        ph_tick(PH_DEFAULT_WORLD);
        assert_false(ph_should_draw(OBJECT(3)));
    }
    post("/shapes/select", "{\"object\": \"5\"}");
    ph_tick(PH_DEFAULT_WORLD);
    assert_true(ph_should_draw(OBJECT(5)));
    post("/shapes/select", "{\"object\": \"5\", \"selected\": false}");
    ph_tick(PH_DEFAULT_WORLD);
    assert_false(ph_should_draw(OBJECT(5)));
    for (int on = 1; on >= 0; on--) {
        ph_console_run(PH_DEFAULT_WORLD, on ? "draw.all true" : "draw.all false");
        ph_tick(PH_DEFAULT_WORLD);
        assert_int_equal(ph_should_draw_node(OBJECT(77), 1), on);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LIST_TEST(a_one_frame_shape_is_gone_on_the_next),
        LIST_TEST(an_anchored_shape_follows_rotation_and_scale),
        LIST_TEST(forgetting_an_object_ends_its_anchored_shapes_for_good),
        LIST_TEST(a_lifetime_fades_and_ends),
        LIST_TEST(invalid_shapes_harm_nothing_and_are_counted_by_call_site),
        LIST_TEST(sizes_on_screen_follow_the_camera),
        LIST_TEST(round_shapes_lie_on_their_surfaces),
        LIST_TEST(a_custom_shape_passes_its_modifiers_on),
        LIST_TEST(text_is_formatted_split_and_backed),
        LIST_TEST(a_channel_hides_static_shapes_and_stops_others),
        LIST_TEST(switched_off_nothing_is_evaluated),
        GAME_TEST(a_world_that_never_ticks_shows_its_shapes),
        GAME_TEST(shapes_are_paged_and_queried),
        GAME_TEST(a_request_lasts_for_the_next_frame_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
