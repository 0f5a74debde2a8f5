/* Items, respawning and rounds. Only the server runs these. */
#include "game/game.h"

#include <stdio.h>
#include <string.h>

#define PICK_UP_M 1.3

enum { ITEM_WAIT_FRAMES = 12 * FRAME_HZ, HASTE_FRAMES = 6 * FRAME_HZ };

static const int phase_lengths_s[PHASE_COUNT] = {[PHASE_WARMUP] = 1, [PHASE_PLAYING] = 60, [PHASE_ROUND_OVER] = 3};

void rules_spawn(game *sim, int index)
{
    bot *it = &sim->state.bots[index];
    cpVect at = sim->level.spawns[it->team][index % SPAWN_COUNT];
    it->x = (float)at.x;
    it->y = (float)at.y;
    it->vx = it->vy = 0;
    it->health = FULL_HEALTH;
    it->clip = CLIP_SIZE;
    it->ammo = FULL_AMMO / 2;
    it->cooldown_frames = it->reload_frames = it->respawn_frames = it->haste_frames = 0;
    script_call(sim, "on_spawn", index);
    ph_span_close(sim->reload_spans[index]);
    PH_SPAN_END(sim->respawn_spans[index], PH_INFO, "Back at %.0f, %.0f", at.x, at.y);
    sim->reload_spans[index] = sim->respawn_spans[index] = 0;
}

void stage_respawn(game *sim)
{
    for (int i = 0; i < BOT_COUNT; i++) {
        bot *it = &sim->state.bots[i];
        if (!bot_is_alive(it) && --it->respawn_frames <= 0) {
            rules_spawn(sim, i);
        }
    }
}

static bool top_up(int32_t *value, int32_t full)
{
    bool was_short = *value < full;
    *value = full;
    return was_short;
}

/* False if the bot has no use for the item. */
static bool give_item(game *sim, int index, item_kind kind)
{
    bot *it = &sim->state.bots[index];
    if (kind == ITEM_HEALTH) {
        return top_up(&it->health, FULL_HEALTH);
    }
    if (kind == ITEM_AMMO) {
        return top_up(&it->ammo, FULL_AMMO);
    }
    return top_up(&it->haste_frames, HASTE_FRAMES);
}

void stage_items(game *sim)
{
    for (bot *it = sim->state.bots; it < sim->state.bots + BOT_COUNT; it++) {
        it->haste_frames -= it->haste_frames > 0;
    }
    for (int item = 0; item < ITEM_COUNT; item++) {
        const item_spot *spot = &sim->level.items[item];
        int32_t *wait_frames = &sim->state.item_wait_frames[item];
        if (*wait_frames > 0 && --*wait_frames == 0) {
            PH_EVENT(ph_obj(sim->world, item_id(item)), "Items", "Spawn", PH_INFO, "%s is back",
                     item_names[spot->kind]);
        }
        for (int i = 0; i < BOT_COUNT && *wait_frames == 0; i++) {
            const bot *it = &sim->state.bots[i];
            if (bot_is_alive(it) && cpvnear(bot_position(it), spot->at, PICK_UP_M) && give_item(sim, i, spot->kind)) {
                *wait_frames = ITEM_WAIT_FRAMES;
                PH_EVENT(bot_ref(sim, i), "Items", "Pickup", PH_INFO, "Picked up %s", item_names[spot->kind]);
            }
        }
    }
}

static void enter_phase(game *sim, phase next)
{
    sim->state.phase = (int32_t)next;
    sim->state.phase_frames = phase_lengths_s[next] * FRAME_HZ;
    PH_EVENT(ph_in(sim->world), "Match", "Phase", PH_INFO, "%s", phase_names[next]);
}

void rules_start_round(game *sim)
{
    game_state *state = &sim->state;
    char title[32];
    snprintf(title, sizeof title, "Round %d", ++state->round);
    ph_marker(title);
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "%s begins", title);
    PH_SPAN_END(sim->round_span, PH_WARNING, "Abandoned");
    sim->round_span = PH_SPAN_BEGIN(ph_in(sim->world), "Match", "Round", "%s", title);
    memset(state->scores, 0, sizeof state->scores);
    memset(state->shots, 0, sizeof state->shots);
    memset(state->item_wait_frames, 0, sizeof state->item_wait_frames);
    for (int i = 0; i < BOT_COUNT; i++) {
        rules_spawn(sim, i);
    }
    enter_phase(sim, PHASE_WARMUP);
}

static void end_round(game *sim)
{
    const game_state *state = &sim->state;
    PH_SPAN_END(sim->round_span, PH_INFO, "Blue %d, Red %d", state->scores[0], state->scores[1]);
    sim->round_span = 0;
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "Round %d is over: Blue %d, Red %d", state->round, state->scores[0],
           state->scores[1]);
    ph_log_push();
    for (int i = 0; i < BOT_COUNT; i++) {
        PH_LOG(PH_CHANNEL_GAME, PH_INFO, "%-6s kills %2d, deaths %2d", bot_name(sim, i), state->bots[i].kills,
               state->bots[i].deaths);
    }
    ph_log_pop();
    enter_phase(sim, PHASE_ROUND_OVER);
}

void stage_rounds(game *sim)
{
    game_state *state = &sim->state;
    int winning_score = ph_variable_int(&tuning.round_score);
    bool won = state->scores[0] >= winning_score || state->scores[1] >= winning_score;
    bool time_is_up = --state->phase_frames <= 0;
    if (state->round == 0 || (state->phase == PHASE_ROUND_OVER && time_is_up)) {
        rules_start_round(sim);
    } else if (state->phase == PHASE_WARMUP && time_is_up) {
        enter_phase(sim, PHASE_PLAYING);
    } else if (state->phase == PHASE_PLAYING && (won || time_is_up)) {
        end_round(sim);
    }
}
