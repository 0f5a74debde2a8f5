/* Replays writes. */
#include "journal/replay_feature.h"

const replay_feature replay_writes = {.state_size = 0};
