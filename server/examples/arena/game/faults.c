/* The planted faults that end or stall a run, for a playtest's sessions to have something to group. */
#include "game/game.h"
#include "platform.h"

#include <stdlib.h>

#define HANG_S 3.0

enum { FAULT_FRAME = 12 };

/* Nobody has won yet, so there is no winner to reward. */
static void reward_winner(game *sim)
{
    bot *volatile winner = sim->state.phase == PHASE_ROUND_OVER ? sim->state.bots : NULL;
    winner->ammo++; /* NOLINT(*NullDereference) */
}

static void check_teams(const game *sim)
{
    PH_LOG(PH_CHANNEL_GAME, PH_ERROR, "Round %d has a bot in no team", sim->state.round);
    abort();
}

static void wait_for_lobby(const game *sim)
{
    platform_sleep_s(HANG_S);
    PH_EVENT(ph_in(sim->world), "Match", "Lobby", PH_ERROR, "The lobby did not answer in %.0f s", HANG_S);
}

void faults_strike(game *sim)
{
    if (sim->frame != FAULT_FRAME) {
        return;
    }
    if (sim->bug == BUG_CRASH) {
        reward_winner(sim);
    } else if (sim->bug == BUG_ABORT) {
        check_teams(sim);
    } else if (sim->bug == BUG_HANG) {
        wait_for_lobby(sim);
    }
}
