/* The numbers that can be changed from the dashboard. With Porthole compiled out, they keep their defaults. */
#ifndef ARENA_TUNING_H
#define ARENA_TUNING_H

#include <porthole.h>

enum { MAX_DELAY_MS = 1000 };

typedef struct tuning_variables {
    ph_variable bot_speed, bot_sight, bot_think, shot_damage, round_score;
    ph_variable link_delay, link_loss, lobby_name, ping_auto;
} tuning_variables;

extern tuning_variables tuning;

/* Call it after ph_start, with what the command line gave. */
void tuning_open(int delay_ms, int loss_percent);

#endif
