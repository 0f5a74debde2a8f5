/* The part that control take in ticks, and in starting and stopping. */
#include "live/tick.h"

const live_feature live_control = {0};
