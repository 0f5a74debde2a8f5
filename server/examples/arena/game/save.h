/* Saved games. The slots are in memory, so the demo leaves nothing behind. */
#ifndef ARENA_SAVE_H
#define ARENA_SAVE_H

#include "game/game.h"

enum { SAVE_SLOT_COUNT = 4, AUTOSAVE_SLOT = 0 };

typedef struct saves {
    game_state slots[SAVE_SLOT_COUNT];
    bool is_used[SAVE_SLOT_COUNT];
} saves;

/* Each publishes a report. The last two return NULL or why they failed, and a failed load changes nothing. */
void save_write(saves *all, int slot, const game *sim);
const char *save_load(const saves *all, int slot, game *sim);
/* Reads a slot back without applying it. */
const char *save_verify(const saves *all, int slot, const game *sim);

#endif
