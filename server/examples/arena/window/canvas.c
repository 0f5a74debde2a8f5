/* Every shape as triangles. */
#include "window/canvas.h"

void canvas_triangle(SDL_Renderer *canvas, cpVect a, cpVect b, cpVect c, uint32_t color)
{
    SDL_Color rgba = {(Uint8)(color >> 24), (Uint8)(color >> 16), (Uint8)(color >> 8), (Uint8)color};
    SDL_Vertex corners[] = {{{(float)a.x, (float)a.y}, rgba, {0, 0}},
                            {{(float)b.x, (float)b.y}, rgba, {0, 0}},
                            {{(float)c.x, (float)c.y}, rgba, {0, 0}}};
    SDL_RenderGeometry(canvas, NULL, corners, 3, NULL, 0);
}

void canvas_rectangle(SDL_Renderer *canvas, cpVect corner, cpVect size, uint32_t color)
{
    SDL_SetRenderDrawColor(canvas, (Uint8)(color >> 24), (Uint8)(color >> 16), (Uint8)(color >> 8), (Uint8)color);
    SDL_RenderFillRectF(canvas, &(SDL_FRect){(float)corner.x, (float)corner.y, (float)size.x, (float)size.y});
}

void canvas_line(SDL_Renderer *canvas, cpVect from, cpVect to, double width, uint32_t color)
{
    cpVect side = cpvmult(cpvperp(cpvnormalize(cpvsub(to, from))), width / 2);
    canvas_triangle(canvas, cpvadd(from, side), cpvadd(to, side), cpvsub(to, side), color);
    canvas_triangle(canvas, cpvadd(from, side), cpvsub(to, side), cpvsub(from, side), color);
}

void canvas_arc(SDL_Renderer *canvas, cpVect centre, double inner, double outer, double from, double to, uint32_t color)
{
    int steps = (int)ceil((to - from) * (outer > 30 ? 10 : 3));
    for (int i = 0; i < steps; i++) {
        cpVect a = cpvforangle(cpflerp(from, to, (double)i / steps) - CP_PI / 2);
        cpVect b = cpvforangle(cpflerp(from, to, (i + 1.0) / steps) - CP_PI / 2);
        cpVect inner_a = cpvadd(centre, cpvmult(a, inner));
        cpVect outer_b = cpvadd(centre, cpvmult(b, outer));
        canvas_triangle(canvas, inner_a, cpvadd(centre, cpvmult(a, outer)), outer_b, color);
        canvas_triangle(canvas, inner_a, outer_b, cpvadd(centre, cpvmult(b, inner)), color);
    }
}

void canvas_ring(SDL_Renderer *canvas, cpVect centre, double inner, double outer, uint32_t color)
{
    canvas_arc(canvas, centre, inner, outer, 0, 2 * CP_PI, color);
}
