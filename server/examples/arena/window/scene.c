/* Draws the level and what is in it. */
#include "window/canvas.h"

void draw_level(SDL_Renderer *canvas, lens view, const game *sim)
{
    canvas_rectangle(canvas, to_pixels(view, cpv(0, LEVEL_HEIGHT_M)),
                     cpvmult(cpv(LEVEL_WIDTH_M, LEVEL_HEIGHT_M), view.px_per_m), 0x171C26FF);
    for (const cpBB *wall = sim->level.walls; wall < sim->level.walls + sim->level.wall_count; wall++) {
        cpVect size = cpvmult(cpv(wall->r - wall->l, wall->t - wall->b), view.px_per_m);
        canvas_rectangle(canvas, to_pixels(view, cpv(wall->l, wall->t)), cpvadd(size, cpv(1, 1)), 0x39435AFF);
    }
}

static void draw_bot(SDL_Renderer *canvas, lens view, const game *sim, int index)
{
    const bot *it = &sim->state.bots[index];
    cpVect at = to_pixels(view, bot_position(it));
    double radius = BOT_RADIUS_M * view.px_per_m;
    if (!bot_is_alive(it)) {
        canvas_ring(canvas, at, radius - 2, radius, opaque(team_colors[it->team]) & 0xFFFFFF60);
        return;
    }
    pose posed = sim->animations[index].pose;
    canvas_ring(canvas, to_pixels(view, foot_position(it, posed, 1)), 0, radius / 2.5, COLOR_DIM);
    canvas_ring(canvas, to_pixels(view, foot_position(it, posed, -1)), 0, radius / 2.5, COLOR_DIM);
    cpVect barrel = cpvmult(cpvforangle(-it->input.aim - posed.gun_turn), radius * 1.8);
    canvas_line(canvas, at, cpvadd(at, barrel), radius / 3, COLOR_TEXT);
    canvas_ring(canvas, at, 0, radius, opaque(team_colors[it->team]));
    canvas_arc(canvas, at, radius + 2, radius + 5, 0, 2 * CP_PI * it->health / FULL_HEALTH,
               index == sim->local_bot ? COLOR_TEXT : COLOR_DIM);
    canvas_text(canvas, cpv(at.x, at.y + radius + 9), 0.5, 1, COLOR_DIM, bot_name(sim, index));
}

void draw_scene(SDL_Renderer *canvas, lens view, const game *sim)
{
    draw_level(canvas, view, sim);
    for (int i = 0; i < ITEM_COUNT; i++) {
        const item_spot *spot = &sim->level.items[i];
        cpVect at = to_pixels(view, spot->at);
        double half = 0.4 * view.px_per_m;
        uint32_t color =
            opaque(item_colors[spot->kind]) & (sim->state.item_wait_frames[i] > 0 ? 0xFFFFFF28 : 0xFFFFFFFF);
        canvas_rectangle(canvas, cpvsub(at, cpv(half, half)), cpv(2 * half, 2 * half), color);
        canvas_text(canvas, cpv(at.x, at.y + half + 4), 0.5, 1, color, item_names[spot->kind]);
    }
    for (const shot *it = sim->state.shots; it < sim->state.shots + MAX_SHOTS; it++) {
        if (it->frames_left > 0) {
            cpVect tail = cpv(it->x - it->vx * 2 * FRAME_S, it->y - it->vy * 2 * FRAME_S);
            canvas_line(canvas, to_pixels(view, tail), to_pixels(view, cpv(it->x, it->y)), 3, 0xFFF1B8FF);
        }
    }
    for (int i = 0; i < BOT_COUNT; i++) {
        draw_bot(canvas, view, sim, i);
    }
}
