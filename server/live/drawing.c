/* The part that drawing take in ticks, and in starting and stopping. */
#include "live/tick.h"

const live_feature live_drawing = {0};
