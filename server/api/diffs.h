/* Comparing two worlds, wherever each of them is. */
#ifndef API_DIFFS_H
#define API_DIFFS_H

#include "api/route.h"

cJSON *diff_worlds(api_call *call);

#endif
