/* Tells the write trace where the bots' and items' fields are. From then on it finds what each stage changes. */
#include "debug/debug.h"

#define BOT_FIELD(name, type)            \
    {                                    \
#name, type, offsetof(bot, name) \
    }

static const struct {
    const char *name;
    ph_type type;
    size_t offset;
} bot_fields[] = {
    BOT_FIELD(x, PH_F32),        BOT_FIELD(y, PH_F32),    BOT_FIELD(vx, PH_F32),
    BOT_FIELD(vy, PH_F32),       BOT_FIELD(team, PH_I32), BOT_FIELD(health, PH_I32),
    BOT_FIELD(clip, PH_I32),     BOT_FIELD(ammo, PH_I32), BOT_FIELD(haste_frames, PH_I32),
    BOT_FIELD(visible, PH_BOOL),
};

void columns_track(const game *sim)
{
    for (int i = 0; i < COUNT_OF(bot_fields); i++) {
        ph_track(&(ph_column_desc){.world = sim->world,
                                   .field = bot_fields[i].name,
                                   .type = bot_fields[i].type,
                                   .base = (const char *)sim->state.bots + bot_fields[i].offset,
                                   .stride = sizeof(bot),
                                   .count = BOT_COUNT,
                                   .first_id = FIRST_BOT_ID});
    }
    ph_track(&(ph_column_desc){.world = sim->world,
                               .field = "wait_frames",
                               .type = PH_I32,
                               .base = sim->state.item_wait_frames,
                               .count = ITEM_COUNT,
                               .first_id = FIRST_ITEM_ID});
}
