/* Describes the bots and items to the write trace. From then on it finds what each stage changes. */
#include "debug/debug.h"

static const ph_field bot_fields[] = {
    {PH_FIELD(bot, x), .position = PH_POSITION_X},
    {PH_FIELD(bot, y), .position = PH_POSITION_Y},
    {PH_FIELD(bot, vx)},
    {PH_FIELD(bot, vy)},
    {PH_FIELD(bot, team), .value_names = "Blue,Red"},
    {PH_FIELD(bot, health), .editable = true, .min = 1, .max = FULL_HEALTH},
    {PH_FIELD(bot, clip)},
    {PH_FIELD(bot, ammo)},
    {PH_FIELD(bot, haste_frames)},
    {PH_FIELD(bot, visible)},
};
static const ph_field item_fields[] = {{.name = "wait_frames", .type = PH_I32, .struct_size = sizeof(int32_t)}};

void layouts_track(const game *sim)
{
    const game_state *state = &sim->state;
    ph_track_array(bot_ref(sim, 0), PH_LAYOUT("Bot", bot_fields), state->bots, BOT_COUNT);
    ph_track_array(ph_obj(sim->world, FIRST_ITEM_ID), PH_LAYOUT("Item", item_fields), state->item_wait_frames,
                   ITEM_COUNT);
}
