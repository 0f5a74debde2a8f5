/* The part that logs take in ticks, and in starting and stopping. */
#include "live/tick.h"

const live_feature live_logs = {0};
