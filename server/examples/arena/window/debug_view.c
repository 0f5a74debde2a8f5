/* Shows Porthole's shapes, screen messages and overlay in the game. They come as lines, triangles and text. */
#include "window/canvas.h"

static uint32_t packed(ph_rgba color)
{
    return (uint32_t)color.r << 24 | (uint32_t)color.g << 16 | (uint32_t)color.b << 8 | color.a;
}

static cpVect project(lens view, ph_vec3 at, bool is_on_screen)
{
    return is_on_screen ? cpv(at.x, at.y) : to_pixels(view, cpv(at.x, at.y));
}

static void draw_text(SDL_Renderer *canvas, lens view, const ph_draw_text *it)
{
    int scale = it->size_px >= 2 * GLYPH_HEIGHT ? 2 : 1;
    cpVect size = cpv((double)SDL_strlen(it->text) * GLYPH_WIDTH * scale, GLYPH_HEIGHT * scale);
    cpVect corner =
        cpvadd(project(view, it->at, it->is_on_screen), cpv(-it->align_x * size.x, it->down_px - it->align_y * size.y));
    canvas_rectangle(canvas, cpvsub(corner, cpv(3, 3)), cpvadd(size, cpv(5, 4)), packed(it->background));
    canvas_text(canvas, corner, 0, scale, packed(it->color), it->text);
}

static void draw_list(SDL_Renderer *canvas, lens view, const ph_draw_list *list, bool only_on_screen)
{
    for (size_t i = 0; i < list->triangle_count; i++) {
        const ph_draw_triangle *it = &list->triangles[i];
        if (it->is_on_screen || !only_on_screen) {
            canvas_triangle(canvas, project(view, it->corners[0], it->is_on_screen),
                            project(view, it->corners[1], it->is_on_screen),
                            project(view, it->corners[2], it->is_on_screen), packed(it->color));
        }
    }
    for (size_t i = 0; i < list->line_count; i++) {
        const ph_draw_line *it = &list->lines[i];
        if (it->is_on_screen || !only_on_screen) {
            canvas_line(canvas, project(view, it->from, it->is_on_screen), project(view, it->to, it->is_on_screen),
                        it->width_px, packed(it->color));
        }
    }
    for (size_t i = 0; i < list->text_count; i++) {
        if (list->texts[i].is_on_screen || !only_on_screen) {
            draw_text(canvas, view, &list->texts[i]);
        }
    }
}

static ph_view seen_from_above(lens view)
{
    return (ph_view){.units_per_pixel = (float)(1 / view.px_per_m), .forward = {0, 0, -1}};
}

void draw_debug_shapes(SDL_Renderer *canvas, lens view, ph_world world, bool only_on_screen)
{
    ph_view from = seen_from_above(view);
    draw_list(canvas, view, ph_draw_list_get(world, &from), only_on_screen);
}

void draw_debug_overlay(SDL_Renderer *canvas, lens view, const game *sim)
{
    ph_view from = seen_from_above(view);
    ph_overlay_set_player(bot_ref(sim, sim->local_bot));
    draw_list(canvas, view, ph_overlay_get(sim->world, NULL, &from), false);
}
