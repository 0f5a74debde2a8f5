/* What the game shows to Porthole beyond its events: providers, and everything else that only a debugger needs. */
#ifndef ARENA_DEBUG_H
#define ARENA_DEBUG_H

#include "game/game.h"

typedef struct bot_handle {
    const game *sim;
    int index;
} bot_handle;

/* What the providers of one world point to. They end with the world. */
typedef struct inspector {
    bot_handle bots[BOT_COUNT];
} inspector;

void inspector_open(inspector *handles, game *sim);

#endif
