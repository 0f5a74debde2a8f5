/* Replays logs. */
#include "journal/replay_feature.h"

const replay_feature replay_logs = {.state_size = 0};
