/* What the World page shows: the level, bodies, sight, paths and hits, and more for a bot that is selected. */
#include "debug/debug.h"

#define WALL_HEIGHT_M 1.2F

enum { LEVEL_GROUP = 1, SHORT_PATH_STEPS = 3 };

static const ph_vec3 up = {0, 0, 1};
static struct {
    ph_draw_channel level, bodies, prediction, items, sight, paths, shots, animation;
} channels;

static ph_vec3 raised(cpVect at, float z)
{
    return ph_xyz((float)at.x, (float)at.y, z);
}

void drawing_open(const game *sim)
{
    channels.level = ph_draw_channel_add("Level", PH_GRAY);
    channels.bodies = ph_draw_channel_add("Bodies", PH_WHITE);
    channels.prediction = ph_draw_channel_add("Prediction", PH_WHITE);
    channels.items = ph_draw_channel_add("Items", PH_WHITE);
    channels.sight = ph_draw_channel_add("Sight", PH_ORANGE);
    channels.paths = ph_draw_channel_add("Paths", PH_CYAN);
    channels.shots = ph_draw_channel_add("Shots", PH_YELLOW);
    channels.animation = ph_draw_channel_add("Animation", PH_PURPLE);
    ph_draw_set_frame_time(sim->world, FRAME_S);
    for (const cpBB *wall = sim->level.walls; wall < sim->level.walls + sim->level.wall_count; wall++) {
        ph_vec3 half_size = raised(cpv((wall->r - wall->l) / 2, (wall->t - wall->b) / 2), WALL_HEIGHT_M / 2);
        PH_DRAW(ph_in(sim->world), ph_box(raised(cpBBCenter(*wall), half_size.z), half_size), ph_on(channels.level),
                ph_filled(0.25F), ph_static(LEVEL_GROUP));
    }
}

static void draw_path(const game *sim, int index, int max_steps)
{
    cpVect from = bot_position(&sim->state.bots[index]);
    int tile = level_tile_at(from);
    int goal = sim->brains[index].goal_tile;
    for (int step = 0; step < max_steps && level_next_tile(&sim->level, tile, goal) != tile; step++) {
        tile = level_next_tile(&sim->level, tile, goal);
        PH_DRAW(bot_ref(sim, index), ph_line(PH_XY(from), PH_XY(level_tile_centre(tile))), ph_on(channels.paths));
        from = level_tile_centre(tile);
    }
}

static void draw_details(const game *sim, int index)
{
    const bot *it = &sim->state.bots[index];
    ph_ref ref = bot_ref(sim, index);
    PH_DRAW(ref, ph_circle(PH_XY(*it), up, ph_variable_float(&tuning.bot_sight)), ph_on(channels.sight));
    PH_DRAW(ref, ph_vector(PH_XY(*it), ph_xyz(it->vx / 2, it->vy / 2, 0)), ph_tint(PH_GREEN));
    PH_DRAW(ref, ph_textf(ph_xyz(it->x, it->y - 2, 0), "%s, %d health, %d rounds",
                          game_thinks_for(sim, index) ? plan_names[sim->brains[index].plan] : "Remote", it->health,
                          it->clip + it->ammo));
}

/* A client's bodies are only outlines, so that with both worlds merged its prediction shows against the truth. */
static void draw_bot(const game *sim, int index)
{
    const bot *it = &sim->state.bots[index];
    ph_ref ref = bot_ref(sim, index);
    ph_modifier channel = ph_on(sim->is_server ? channels.bodies : channels.prediction);
    ph_modifier tint = ph_tint(team_colors[it->team]);
    cpVect muzzle = cpvadd(bot_position(it), cpvmult(cpvforangle(it->input.aim), 2 * BOT_RADIUS_M));
    PH_DRAW(ref, ph_circle(PH_XY(*it), up, (float)BOT_RADIUS_M), channel, tint,
            sim->is_server ? ph_filled(0.8F) : ph_no_modifier());
    PH_DRAW(ref, ph_line(PH_XY(*it), PH_XY(muzzle)), channel, tint);
    if (sim->is_server || index == sim->local_bot) {
        int target = sim->brains[index].target;
        if (target != NOBODY) {
            PH_DRAW(ref, ph_arrow(PH_XY(*it), PH_XY(sim->state.bots[target])), ph_on(channels.sight));
        }
    }
    if (sim->is_server) {
        PH_DRAW(ref, ph_text(ph_xyz(it->x, it->y + 1.6F, 0), bot_name(sim, index)), channel, tint);
    }
    bool is_selected = ph_should_draw(ref);
    if (game_thinks_for(sim, index)) {
        draw_path(sim, index, is_selected ? TILE_COUNT : SHORT_PATH_STEPS);
    }
    if (is_selected) {
        draw_details(sim, index);
    }
}

void stage_drawing(game *sim)
{
    for (int i = 0; i < BOT_COUNT; i++) {
        if (bot_is_alive(&sim->state.bots[i])) {
            draw_bot(sim, i);
        }
    }
    for (int i = 0; i < ITEM_COUNT && sim->is_server; i++) {
        const item_spot *spot = &sim->level.items[i];
        if (sim->state.item_wait_frames[i] == 0) {
            PH_DRAW(ph_obj(sim->world, item_id(i)), ph_box(raised(spot->at, 0.4F), ph_xyz(0.4F, 0.4F, 0.4F)),
                    ph_on(channels.items), ph_tint(item_colors[spot->kind]), ph_filled(0.6F));
        }
    }
}

void draw_shot(const game *sim, cpVect from, const ray_hit *to, bool stopped)
{
    PH_DRAW(ph_in(sim->world), ph_line(PH_XY(from), PH_XY(to->at)), ph_on(channels.shots), ph_pixels(3));
    if (stopped) {
        PH_DRAW(ph_in(sim->world), ph_point(PH_XY(to->at)), ph_on(channels.shots), ph_lasting(0.8F),
                ph_tint(to->bot == NOBODY ? PH_GRAY : PH_RED));
    }
}

void draw_pose(const game *sim, int index, pose it, const char *label)
{
    const bot *body = &sim->state.bots[index];
    ph_ref ref = bot_ref(sim, index);
    cpVect gun = cpvadd(bot_position(body), cpvmult(cpvforangle(body->input.aim + it.gun_turn), 2.5));
    PH_DRAW(ref, ph_connection(PH_XY(foot_position(body, it, -1)), PH_XY(foot_position(body, it, 1))),
            ph_on(channels.animation));
    PH_DRAW(ref, ph_arrow(PH_XY(*body), PH_XY(gun)), ph_on(channels.animation));
    PH_DRAW(ref, ph_text(PH_XY(gun), label), ph_on(channels.animation));
}
