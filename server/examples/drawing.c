/* A guard walks past a wall: static, anchored, timed and requested shapes, and the draw list for a game's renderer. */
#include <porthole.h>

#include <stdio.h>

enum { LEVEL = 1, GUARD = 7 };

static void draw_guard(ph_world world, ph_vec3 position, ph_draw_channel sight)
{
    ph_ref guard = ph_obj(world, GUARD);
    ph_anchor_set(guard, (ph_transform){.position = position});
    PH_DRAW(guard, ph_capsule(ph_xyz(0, 0.4f, 0), ph_xyz(0, 1.4f, 0), 0.4f), ph_anchored(), ph_filled(0.3f));
    PH_DRAW(guard, ph_textf(ph_xyz(0, 2.2f, 0), "x = %.1f", position.x), ph_anchored());

    ph_vec3 eye = {position.x, 1.6f, position.z};
    ph_vec3 hit = {position.x, 1.6f, -4};
    PH_DRAW(guard, ph_arrow(eye, hit), ph_on(sight));
    PH_DRAW(ph_in(world), ph_point(hit), ph_tint(PH_RED), ph_lasting(0.5f));

    if (ph_should_draw(guard)) {
        PH_DRAW(guard, ph_cone(eye, hit, 1.5f), ph_on(sight), ph_opacity(0.5f));
    }
}

static void render(ph_world world)
{
    ph_view view = {.units_per_pixel = 0.001f, .is_perspective = true, .eye = {0, 4, 12}, .forward = {0, -0.3f, -1}};
    const ph_draw_list *list = ph_draw_list_get(world, &view);
    for (size_t i = 0; i < list->text_count; i++) {
        printf("%s: %zu lines, %zu triangles\n", list->texts[i].text, list->line_count, list->triangle_count);
    }
}

int main(void)
{
    if (ph_start(&(ph_config){.app = "drawing"}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    puts(ph_session_path());
    ph_world world = ph_world_open("game", PH_ROLE_STANDALONE);
    ph_name(ph_obj(world, GUARD), "Guard", "Guard");
    ph_draw_list_enable(world);
    ph_draw_set_frame_time(world, 1.0 / 60);
    ph_draw_channel sight = ph_draw_channel_add("Sight", PH_YELLOW);
    PH_DRAW(ph_in(world), ph_box(ph_xyz(3, 1, -4.5f), ph_xyz(4, 1, 0.5f)), ph_static(LEVEL), ph_tint(PH_GRAY));

    for (int frame = 0; frame < 60; frame++) {
        draw_guard(world, ph_xyz((float)frame / 10, 0, 0), sight);
        ph_tick(world);
        render(world);
    }
    ph_draw_remove(world, LEVEL);
    ph_stop();
    return 0;
}
