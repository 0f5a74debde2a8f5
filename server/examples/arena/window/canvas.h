/* Flat drawing in pixels from the top left, with colours as 0xRRGGBBAA. */
#ifndef ARENA_CANVAS_H
#define ARENA_CANVAS_H

#include "net/client.h"

#include <SDL.h>

enum { CANVAS_WIDTH = 1120, CANVAS_HEIGHT = 700, GLYPH_WIDTH = 6, GLYPH_HEIGHT = 9 };

#define COLOR_TEXT 0xE8ECF2FFU
#define COLOR_DIM 0x8A94A6FFU
#define COLOR_PANEL 0x0B0E14D0U

static inline uint32_t opaque(ph_color color)
{
    return color << 8 | 0xFF;
}

/* A rectangle of the canvas that shows a part of the level. */
typedef struct lens {
    cpVect centre_m, centre_px;
    double px_per_m;
} lens;

static inline cpVect to_pixels(lens view, cpVect at)
{
    return cpvadd(view.centre_px, cpvmult(cpv(at.x - view.centre_m.x, view.centre_m.y - at.y), view.px_per_m));
}

static inline cpVect to_metres(lens view, cpVect at)
{
    return cpvadd(view.centre_m, cpvmult(cpv(at.x - view.centre_px.x, view.centre_px.y - at.y), 1 / view.px_per_m));
}

/* canvas.c */
void canvas_rectangle(SDL_Renderer *canvas, cpVect corner, cpVect size, uint32_t color);
void canvas_triangle(SDL_Renderer *canvas, cpVect a, cpVect b, cpVect c, uint32_t color);
void canvas_line(SDL_Renderer *canvas, cpVect from, cpVect to, double width, uint32_t color);
/* A ring from one angle to another, clockwise from straight up. With no inner radius, a disc or a slice of one. */
void canvas_arc(SDL_Renderer *canvas, cpVect centre, double inner, double outer, double from, double to,
                uint32_t color);
void canvas_ring(SDL_Renderer *canvas, cpVect centre, double inner, double outer, uint32_t color);

/* font.c. `at` is at the top of the text; `align` is 0 for its left end, 0.5 for its middle and 1 for its right. */
void canvas_text(SDL_Renderer *canvas, cpVect at, double align, int scale, uint32_t color, const char *text);

/* scene.c */
void draw_level(SDL_Renderer *canvas, lens view, const game *sim);
void draw_scene(SDL_Renderer *canvas, lens view, const game *sim);

/* debug_view.c */
void draw_debug_shapes(SDL_Renderer *canvas, lens view, ph_world world, bool only_on_screen);
void draw_debug_overlay(SDL_Renderer *canvas, lens view, const game *sim);

/* hud.c */
void draw_hud(SDL_Renderer *canvas, lens view, const client *player);

#endif
