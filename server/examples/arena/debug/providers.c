/* Describes the match, the bots and the items for the Live page. These run only while something looks. */
#include "debug/debug.h"

#include <stdio.h>

static double rounded(double value)
{
    return round(value * 100) / 100;
}

static void describe_weapon(ph_snapshot *snapshot, bot *it)
{
    char text[32];
    ph_snap_section(snapshot, "Weapon");
    if (it->reload_frames > 0) {
        ph_snap_status(snapshot, "State", PH_STATE_BUSY, "Reloading");
    } else if (it->clip + it->ammo == 0) {
        ph_snap_status(snapshot, "State", PH_STATE_WARNING, "Out of ammo");
    } else {
        ph_snap_status(snapshot, "State", PH_STATE_OK, "Ready");
    }
    snprintf(text, sizeof text, "%d of %d", it->clip, CLIP_SIZE);
    ph_snap_ratio(snapshot, "Clip", (double)it->clip / CLIP_SIZE, text);
    ph_snap_edit_int(snapshot, "Spare ammo", &it->ammo, 0, FULL_AMMO);
}

static void describe_body(ph_snapshot *snapshot, bot *it)
{
    ph_snap_section(snapshot, "Body");
    ph_snap_ratio(snapshot, "Health", (double)it->health / FULL_HEALTH, NULL);
    ph_snap_severity(snapshot, bot_is_alive(it) && it->health < FULL_HEALTH / 4 ? PH_WARNING : PH_INFO);
    if (it->invulnerable) {
        ph_snap_badge(snapshot, PH_STATE_OK, "Invulnerable");
    }
    ph_snap_text(snapshot, "Position", "%.1f, %.1f", it->x, it->y);
    ph_snap_push(snapshot);
    ph_snap_number(snapshot, "x", rounded(it->x));
    ph_snap_number(snapshot, "y", rounded(it->y));
    ph_snap_pop(snapshot);
    ph_snap_number(snapshot, "Speed (m/s)", rounded(cpvlength(cpv(it->vx, it->vy))));
    if (it->haste_frames > 0) {
        ph_snap_badge(snapshot, PH_STATE_BUSY, "Haste");
    }
    ph_snap_bool(snapshot, "Seen by an enemy", it->visible);
    if (ph_snap_button(snapshot, "Heal") && bot_is_alive(it)) {
        it->health = FULL_HEALTH;
    }
}

static void describe_bot(ph_snapshot *snapshot, void *user)
{
    const bot_handle *handle = user;
    game *sim = handle->sim;
    bot *it = &sim->state.bots[handle->index];
    const brain *mind = &sim->brains[handle->index];
    char detail[64];
    snprintf(detail, sizeof detail, "Kills %d, deaths %d", it->kills, it->deaths);
    ph_summary summary = {.name = bot_name(sim, handle->index),
                          .headline = bot_is_alive(it) ? "Alive" : "Waiting to respawn",
                          .detail = detail,
                          .state = bot_is_alive(it) ? PH_STATE_OK : PH_STATE_OFF,
                          .active = bot_is_alive(it)};
    ph_snap_summary(snapshot, &summary);
    describe_body(snapshot, it);
    describe_weapon(snapshot, it);
    ph_snap_section(snapshot, "Brain");
    ph_snap_text(snapshot, "Plan", "%s", game_thinks_for(sim, handle->index) ? plan_names[mind->plan] : "Remote");
    ph_snap_text(snapshot, "Target", "%s", mind->target == NOBODY ? "None" : bot_name(sim, mind->target));
    if (game_thinks_for(sim, handle->index)) {
        PH_SNAP_SHAPE(snapshot, "Goal", ph_point(PH_XY(level_tile_centre(mind->goal_tile))), ph_tint(PH_CYAN));
    }
    ph_snap_section(snapshot, "Animation");
    animation_describe(snapshot, &sim->animations[handle->index]);
}

static void describe_match(ph_snapshot *snapshot, void *user)
{
    const game_state *state = &((const game *)user)->state;
    char headline[64];
    char detail[32];
    snprintf(headline, sizeof headline, "Blue %d, Red %d", state->scores[0], state->scores[1]);
    snprintf(detail, sizeof detail, "Round %d", state->round);
    ph_snap_summary(
        snapshot,
        &(ph_summary){.name = "Match", .headline = headline, .detail = detail, .state = PH_STATE_OK, .active = true});
    ph_snap_section(snapshot, "Round");
    ph_snap_number(snapshot, "Round", state->round);
    ph_snap_text(snapshot, "Phase", "%s", phase_names[state->phase]);
    ph_snap_number(snapshot, "Time left (s)", ceil((double)state->phase_frames / FRAME_HZ));
    ph_snap_asset(snapshot, "Level", LEVEL_ASSET);
    ph_snap_section(snapshot, "Score");
    for (int team = 0; team < TEAM_COUNT; team++) {
        ph_snap_number(snapshot, team_names[team], state->scores[team]);
    }
}

static void describe_items(ph_snapshot *snapshot, void *user)
{
    const game *sim = user;
    for (int i = 0; i < ITEM_COUNT; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s %d", item_names[sim->level.items[i].kind], i + 1);
        int wait_s = (sim->state.item_wait_frames[i] + FRAME_HZ - 1) / FRAME_HZ;
        if (wait_s > 0) {
            ph_snap_status(snapshot, name, PH_STATE_OFF, "Back in %d s", wait_s);
        } else {
            ph_snap_status(snapshot, name, PH_STATE_OK, "Available");
        }
    }
}

void inspector_open(inspector *handles, game *sim)
{
    ph_provider_add(
        &(ph_provider_desc){.owner = ph_in(sim->world), .name = "Match", .gather = describe_match, .user = sim});
    ph_provider_add(
        &(ph_provider_desc){.owner = ph_in(sim->world), .name = "Items", .gather = describe_items, .user = sim});
    for (int i = 0; i < BOT_COUNT; i++) {
        handles->bots[i] = (bot_handle){sim, i};
        ph_provider_add(&(ph_provider_desc){
            .owner = bot_ref(sim, i), .category = "Bots", .gather = describe_bot, .user = &handles->bots[i]});
    }
}
