/* Replays shapes. */
#include "journal/replay_feature.h"

const replay_feature replay_shapes = {.state_size = 0};
