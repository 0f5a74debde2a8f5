/* Saved games. Slots are temporary files, so the demo leaves nothing behind. */
#ifndef ARENA_SAVE_H
#define ARENA_SAVE_H

#include "game/game.h"

#include <stdio.h>

enum { SAVE_SLOT_COUNT = 4, AUTOSAVE_SLOT = 0 };

typedef struct saves {
    FILE *files[SAVE_SLOT_COUNT];
    size_t sizes[SAVE_SLOT_COUNT];
} saves;

/* Each publishes a report, and returns NULL or why it failed. A failed load changes nothing. */
const char *save_write(saves *slots, int slot, const game *sim);
const char *save_load(saves *slots, int slot, game *sim);
/* Reads a slot back without applying it. */
const char *save_verify(saves *slots, int slot, const game *sim);
void saves_close(saves *slots);

#endif
