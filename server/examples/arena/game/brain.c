/* What bots see, and the input that they make of it. */
#include "game/game.h"

#define FIGHT_DISTANCE_M 9.0
#define SHOT_LEAD_S 0.15

enum { LOW_HEALTH = 35, STUCK_FRAMES = FRAME_HZ / 2 };

void stage_sight(game *sim)
{
    bot *bots = sim->state.bots;
    if (sim->bug == BUG_SLOW) {
        level_bake_routes(&sim->level); /* the planted fault: the map has not changed */
    }
    for (int i = 0; i < BOT_COUNT; i++) {
        int nearest = NOBODY;
        double nearest_m = ph_variable_double(&tuning.bot_sight);
        for (int other = 0; other < BOT_COUNT && bot_is_alive(&bots[i]); other++) {
            double distance_m = cpvdist(bot_position(&bots[i]), bot_position(&bots[other]));
            if (bots[other].team != bots[i].team && bot_is_alive(&bots[other]) && distance_m < nearest_m &&
                physics_is_clear(sim, bot_position(&bots[i]), bot_position(&bots[other]))) {
                nearest = other;
                nearest_m = distance_m;
            }
        }
        sim->brains[i].target = nearest;
        bots[i].visible = nearest != NOBODY; /* sight goes both ways */
    }
}

/* The tile of the nearest such item that is there now, or NOBODY. */
static int nearest_item_tile(const game *sim, int from, item_kind kind)
{
    int best = NOBODY;
    for (int i = 0; i < ITEM_COUNT; i++) {
        int tile = level_tile_at(sim->level.items[i].at);
        if (sim->level.items[i].kind == kind && sim->state.item_wait_frames[i] == 0 &&
            (best == NOBODY || sim->level.steps[tile][from] < sim->level.steps[best][from])) {
            best = tile;
        }
    }
    return best;
}

/* The planted fault: a wounded bot has the whole map's routes baked again for each item that it might go to. */
static void bake_routes(game *sim, int index)
{
    PH_ZONE_BEGIN("bake routes");
    PH_ZONE_OBJECT(bot_ref(sim, index));
    PH_ZONE_NUMBER(sim->state.bots[index].health);
    for (int i = 0; i < ITEM_COUNT; i++) {
        level_bake_routes(&sim->level);
    }
    PH_ZONE_END();
}

static void set_plan(game *sim, int index, plan next, int goal_tile)
{
    brain *mind = &sim->brains[index];
    mind->goal_tile = goal_tile;
    if (next == mind->plan) {
        return;
    }
    bool died = !bot_is_alive(&sim->state.bots[index]);
    PH_SPAN_END(mind->plan_span, PH_INFO, "%s%s", died ? "Died" : "Next: ", died ? "" : plan_names[next]);
    mind->plan_span = 0;
    mind->plan = next;
    if (sim->bug == BUG_HITCH && next == PLAN_HEAL) {
        bake_routes(sim, index);
    }
    if (next == PLAN_CHASE) {
        mind->plan_span = PH_SPAN_BEGIN(bot_ref(sim, index), "AI", "Chase", "Chase %s", bot_name(sim, mind->target));
    } else if (next != PLAN_PATROL) {
        mind->plan_span = PH_SPAN_BEGIN(bot_ref(sim, index), "AI", "Fetch", "%s", plan_names[next]);
    }
}

static int random_item_tile(game *sim)
{
    return level_tile_at(sim->level.items[(int)(random_unit(&sim->random) * ITEM_COUNT)].at);
}

static void choose_plan(game *sim, int index)
{
    const bot *it = &sim->state.bots[index];
    const brain *mind = &sim->brains[index];
    int here = level_tile_at(bot_position(it));
    int health_tile = it->health <= LOW_HEALTH ? nearest_item_tile(sim, here, ITEM_HEALTH) : NOBODY;
    int ammo_tile = it->ammo == 0 ? nearest_item_tile(sim, here, ITEM_AMMO) : NOBODY;
    if (health_tile != NOBODY) {
        set_plan(sim, index, PLAN_HEAL, health_tile);
    } else if (ammo_tile != NOBODY) {
        set_plan(sim, index, PLAN_RESUPPLY, ammo_tile);
    } else if (mind->target != NOBODY) {
        set_plan(sim, index, PLAN_CHASE, level_tile_at(bot_position(&sim->state.bots[mind->target])));
    } else if (level_next_tile(&sim->level, here, mind->goal_tile) == here) {
        set_plan(sim, index, PLAN_PATROL, random_item_tile(sim));
    }
}

static input steer(const game *sim, int index)
{
    const bot *it = &sim->state.bots[index];
    const brain *mind = &sim->brains[index];
    cpVect at = bot_position(it);
    int next_tile = level_next_tile(&sim->level, level_tile_at(at), mind->goal_tile);
    cpVect move = cpvnormalize(cpvsub(level_tile_centre(next_tile), at));
    cpVect look = cpv(it->vx, it->vy);
    if (mind->target != NOBODY) {
        const bot *enemy = &sim->state.bots[mind->target];
        look = cpvsub(cpv(enemy->x + enemy->vx * SHOT_LEAD_S, enemy->y + enemy->vy * SHOT_LEAD_S), at);
        if (mind->plan == PLAN_CHASE && cpvlength(look) < FIGHT_DISTANCE_M) {
            bool leftwards = (sim->frame / 50 + index) % 2 == 0;
            move = cpvmult(cpvperp(cpvnormalize(look)), leftwards ? 0.8 : -0.8);
        }
    }
    return (input){(float)move.x, (float)move.y, (float)cpvtoangle(look), mind->target != NOBODY};
}

static void check_progress(game *sim, int index)
{
    const bot *it = &sim->state.bots[index];
    brain *mind = &sim->brains[index];
    bool blocked = sim->state.phase == PHASE_PLAYING && cpvlength(cpv(it->vx, it->vy)) < 1;
    mind->stuck_frames = blocked ? mind->stuck_frames + 1 : 0;
    if (mind->stuck_frames == STUCK_FRAMES) {
        PH_EVENT(bot_ref(sim, index), "AI", "Navigation", PH_WARNING, "Stuck at %.1f, %.1f during %s", it->x, it->y,
                 plan_names[mind->plan]);
        set_plan(sim, index, PLAN_PATROL, random_item_tile(sim));
    }
}

void stage_thinking(game *sim)
{
    for (int i = 0; i < BOT_COUNT; i++) {
        bot *it = &sim->state.bots[i];
        if (game_thinks_for(sim, i) && bot_is_alive(it) && ph_variable_bool(&tuning.bot_think)) {
            PH_ZONE_BEGIN("think");
            PH_ZONE_OBJECT(bot_ref(sim, i));
            choose_plan(sim, i);
            check_progress(sim, i);
            it->input = steer(sim, i);
            PH_ZONE_TEXT("%s", plan_names[sim->brains[i].plan]);
            PH_ZONE_END();
        } else {
            set_plan(sim, i, PLAN_PATROL, level_tile_at(bot_position(it)));
            if (game_thinks_for(sim, i)) {
                it->input = (input){.aim = it->input.aim}; /* It stands still, facing the same way. */
            }
        }
    }
}
