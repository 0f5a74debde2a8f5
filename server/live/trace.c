/* The part that trace take in ticks, and in starting and stopping. */
#include "live/tick.h"

const live_feature live_trace = {0};
