/* Weapons, shots in flight, damage and death. Only the server runs these. */
#include "debug/debug.h"
#include "platform.h"

#define SHOT_SPEED_MPS 28.0
#define SPREAD_RADIANS 0.22

enum { SHOT_FRAMES = 50, COOLDOWN_FRAMES = 14, RELOAD_FRAMES = 80, RESPAWN_FRAMES = 3 * FRAME_HZ };

static double spread_radians(game *sim)
{
    double chance = random_unit(&sim->random);
    if (sim->bug == BUG_RANDOM) {
        /* The planted fault: chance that does not come from the seed. */
        uint64_t unseeded = (uint64_t)(platform_now_s() * 1e9);
        chance = random_unit(&unseeded);
    }
    return (chance - 0.5) * SPREAD_RADIANS;
}

static void fire(game *sim, int index)
{
    bot *it = &sim->state.bots[index];
    it->cooldown_frames = COOLDOWN_FRAMES;
    for (shot *slot = sim->state.shots; slot < sim->state.shots + MAX_SHOTS; slot++) {
        if (slot->frames_left == 0) {
            double angle = it->input.aim + spread_radians(sim);
            PH_WROTE(bot_ref(sim, index), "shot_angle", angle);
            cpVect velocity = cpvmult(cpvforangle(angle), SHOT_SPEED_MPS);
            *slot = (shot){it->x, it->y, (float)velocity.x, (float)velocity.y, index, SHOT_FRAMES};
            if (--it->clip == 0 && it->ammo == 0) {
                PH_EVENT(bot_ref(sim, index), "Combat", "Weapon", PH_WARNING, "Out of ammo");
            }
            return;
        }
    }
    PH_EVENT(bot_ref(sim, index), "Combat", "Weapon", PH_ERROR, "Cannot fire: all %d shots are in flight", MAX_SHOTS);
}

static void reload(game *sim, int index)
{
    bot *it = &sim->state.bots[index];
    if (it->reload_frames == 0) {
        it->reload_frames = RELOAD_FRAMES;
        sim->reload_spans[index] = PH_SPAN_BEGIN(bot_ref(sim, index), "Combat", "Reload", "Reload");
    } else if (--it->reload_frames == 0) {
        it->clip = it->ammo < CLIP_SIZE ? it->ammo : CLIP_SIZE;
        it->ammo -= it->clip;
        if (sim->bug == BUG_STRAY && index + 1 < BOT_COUNT && bot_is_alive(&it[1])) {
            it[1].health = it->clip; /* the planted fault: a write that lands in the next bot */
        }
        PH_SPAN_END(sim->reload_spans[index], PH_INFO, "%d rounds left", it->clip + it->ammo);
        sim->reload_spans[index] = 0;
    }
}

void stage_weapons(game *sim)
{
    for (int i = 0; i < BOT_COUNT; i++) {
        bot *it = &sim->state.bots[i];
        if (!bot_is_alive(it)) {
            continue;
        }
        if (it->cooldown_frames > 0) {
            it->cooldown_frames--;
        } else if (it->clip == 0 && it->ammo > 0) {
            reload(sim, i);
        } else if (it->clip > 0 && it->input.fire && sim->state.phase == PHASE_PLAYING) {
            fire(sim, i);
        }
    }
}

static void die(game *sim, int victim, int attacker)
{
    bot *it = &sim->state.bots[victim];
    it->health = 0;
    it->deaths++;
    it->respawn_frames = RESPAWN_FRAMES;
    PH_SPAN_END(sim->reload_spans[victim], PH_INFO, "Died while reloading");
    sim->reload_spans[victim] = 0;
    sim->respawn_spans[victim] = PH_SPAN_BEGIN(bot_ref(sim, victim), "Match", "Respawn", "Wait to respawn");
    if (attacker != NOBODY) {
        bot *killer = &sim->state.bots[attacker];
        killer->kills++;
        if (bot_is_alive(killer)) {
            killer->health = (int32_t)cpfclamp(killer->health + script_call(sim, "on_kill", attacker), 1, FULL_HEALTH);
        }
        sim->state.scores[killer->team]++;
        PH_DRAW(ph_in(sim->world),
                ph_screen_messagef("%s eliminated %s", bot_name(sim, attacker), bot_name(sim, victim)), ph_lasting(4));
        PH_LOG_OBJECT(bot_ref(sim, victim), PH_CHANNEL_GAME, PH_INFO, "Eliminated by %s", bot_name(sim, attacker));
        PH_EVENT(bot_ref(sim, attacker), "Combat", "Kill", PH_INFO, "Eliminated %s from %.1f m", bot_name(sim, victim),
                 cpvdist(bot_position(it), bot_position(killer)));
    }
}

void combat_damage(game *sim, int victim, int attacker, int amount)
{
    bot *it = &sim->state.bots[victim];
    if (!bot_is_alive(it) || it->invulnerable) {
        return;
    }
    it->health -= amount;
    ph_message_desc message = {.channel = attacker == NOBODY ? "Combat.Damage.Cheat" : "Combat.Damage.Shot",
                               .sender = attacker == NOBODY ? ph_in(sim->world) : bot_ref(sim, attacker),
                               .target = bot_ref(sim, victim),
                               .tags = bot_is_alive(it) ? NULL : "fatal",
                               .amount = amount};
    ph_message(&message);
    if (!bot_is_alive(it)) {
        die(sim, victim, attacker);
    }
}

void stage_shots(game *sim)
{
    const bot *bots = sim->state.bots;
    for (shot *it = sim->state.shots; it < sim->state.shots + MAX_SHOTS; it++) {
        if (it->frames_left == 0) {
            continue;
        }
        ray_hit hit;
        cpVect next = cpv(it->x + it->vx * FRAME_S, it->y + it->vy * FRAME_S);
        bool stopped = physics_cast(sim, cpv(it->x, it->y), next, it->owner, &hit);
        draw_shot(sim, cpv(it->x, it->y), &hit, stopped);
        it->x = (float)hit.at.x;
        it->y = (float)hit.at.y;
        it->frames_left = stopped ? 0 : it->frames_left - 1;
        if (hit.bot != NOBODY && bots[hit.bot].team != bots[it->owner].team && sim->state.phase == PHASE_PLAYING) {
            combat_damage(sim, hit.bot, it->owner, ph_variable_int(&tuning.shot_damage));
        }
    }
}
