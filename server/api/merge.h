/* Runs a route on the files that its scope and arguments choose, and makes one answer of theirs. */
#ifndef API_MERGE_H
#define API_MERGE_H

#include "api/route.h"

/* `call` has checked arguments and no source. NULL on failure, and where the route filled in the response. */
cJSON *merge_run(api_call *call, const route *called);

#endif
