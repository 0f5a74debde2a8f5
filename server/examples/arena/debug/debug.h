/* What the game shows to Porthole beyond its events: providers, and everything else that only a debugger needs. */
#ifndef ARENA_DEBUG_H
#define ARENA_DEBUG_H

#include "game/game.h"

typedef struct bot_handle {
    game *sim;
    int index;
} bot_handle;

/* What the providers of one world point to. They end with the world. */
typedef struct inspector {
    bot_handle bots[BOT_COUNT];
} inspector;

/* providers.c */
void inspector_open(inspector *handles, game *sim);

/* layouts.c */
void layouts_track(const game *sim);

/* drawing.c */
void drawing_open(const game *sim);
void stage_drawing(game *sim);
void draw_shot(const game *sim, cpVect from, const ray_hit *to, bool stopped);
void draw_pose(const game *sim, int index, pose it, const char *label);

#endif
