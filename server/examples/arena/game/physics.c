/* Moves bodies and casts rays with Chipmunk2D. The bot array is the truth: Chipmunk gets a copy for each step. */
#include "game/game.h"

#define HASTE_FACTOR 1.5
#define ACCELERATION_MPS2 40.0

enum { WALL_BIT = 1, BOT_BIT = 2 };

static cpGroup group_of(int index)
{
    return index == NOBODY ? CP_NO_GROUP : (cpGroup)index + 1;
}

void physics_open(game *sim)
{
    sim->space = cpSpaceNew();
    for (int i = 0; i < sim->level.wall_count; i++) {
        cpShape *wall = cpBoxShapeNew2(cpSpaceGetStaticBody(sim->space), sim->level.walls[i], 0);
        cpShapeSetFilter(wall, cpShapeFilterNew(CP_NO_GROUP, WALL_BIT, CP_ALL_CATEGORIES));
        sim->wall_shapes[i] = cpSpaceAddShape(sim->space, wall);
    }
    for (int i = 0; i < BOT_COUNT; i++) {
        cpBody *body = cpSpaceAddBody(sim->space, cpBodyNew(1, INFINITY));
        sim->bot_shapes[i] = cpSpaceAddShape(sim->space, cpCircleShapeNew(body, BOT_RADIUS_M, cpvzero));
    }
}

void physics_close(game *sim)
{
    cpSpaceFree(sim->space);
    for (int i = 0; i < sim->level.wall_count; i++) {
        cpShapeFree(sim->wall_shapes[i]);
    }
    for (int i = 0; i < BOT_COUNT; i++) {
        cpBodyFree(cpShapeGetBody(sim->bot_shapes[i]));
        cpShapeFree(sim->bot_shapes[i]);
    }
}

bool physics_is_clear(const game *sim, cpVect from, cpVect to)
{
    cpShapeFilter walls_only = cpShapeFilterNew(CP_NO_GROUP, CP_ALL_CATEGORIES, WALL_BIT);
    return !cpSpaceSegmentQueryFirst(sim->space, from, to, 0, walls_only, NULL);
}

bool physics_cast(const game *sim, cpVect from, cpVect to, int ignored_bot, ray_hit *hit)
{
    cpShapeFilter filter = cpShapeFilterNew(group_of(ignored_bot), CP_ALL_CATEGORIES, WALL_BIT | BOT_BIT);
    cpSegmentQueryInfo info;
    const cpShape *shape = cpSpaceSegmentQueryFirst(sim->space, from, to, 0, filter, &info);
    if (shape == NULL) {
        *hit = (ray_hit){.at = to, .bot = NOBODY};
        return false;
    }
    *hit = (ray_hit){.at = info.point, .bot = (int)cpShapeGetFilter(shape).group - 1}; /* the inverse of group_of */
    return true;
}

void stage_acceleration(game *sim)
{
    for (bot *it = sim->state.bots; it < sim->state.bots + BOT_COUNT; it++) {
        bool may_run = bot_is_alive(it) && sim->state.phase != PHASE_WARMUP;
        double speed_mps = may_run ? ph_variable_double(&tuning.bot_speed) : 0;
        if (it->haste_frames > 0) {
            speed_mps *= HASTE_FACTOR;
        }
        cpVect wanted = cpvmult(cpvclamp(cpv(it->input.move_x, it->input.move_y), 1), speed_mps);
        cpVect velocity = cpvlerpconst(cpv(it->vx, it->vy), wanted, ACCELERATION_MPS2 * FRAME_S);
        it->vx = (float)velocity.x;
        it->vy = (float)velocity.y;
    }
}

void stage_movement(game *sim)
{
    for (int i = 0; i < BOT_COUNT; i++) {
        const bot *it = &sim->state.bots[i];
        cpBody *body = cpShapeGetBody(sim->bot_shapes[i]);
        cpBodySetPosition(body, bot_position(it));
        cpBodySetVelocity(body, cpv(it->vx, it->vy));
        cpShapeSetFilter(sim->bot_shapes[i],
                         cpShapeFilterNew(group_of(i), bot_is_alive(it) ? BOT_BIT : 0, CP_ALL_CATEGORIES));
    }
    PH_ZONE_BEGIN("cpSpaceStep");
    cpSpaceStep(sim->space, FRAME_S);
    PH_ZONE_END();
    for (int i = 0; i < BOT_COUNT; i++) {
        bot *it = &sim->state.bots[i];
        const cpBody *body = cpShapeGetBody(sim->bot_shapes[i]);
        if (sim->bug == BUG_HIDDEN && !it->visible) {
            continue; /* the planted fault: an "optimisation" for bodies that nobody sees */
        }
        it->x = (float)cpBodyGetPosition(body).x;
        it->y = (float)cpBodyGetPosition(body).y;
        it->vx = (float)cpBodyGetVelocity(body).x;
        it->vy = (float)cpBodyGetVelocity(body).y;
        PH_ENSURE(bot_ref(sim, i), !level_is_wall(level_tile_at(bot_position(it))), "In a wall at %.1f, %.1f", it->x,
                  it->y);
    }
}
