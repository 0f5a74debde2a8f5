/* The runs that are opened from a folder's list. Only the ones that were used last stay open. */
#ifndef PLAYTESTS_VISITS_H
#define PLAYTESTS_VISITS_H

#include "server/api/sources.h"

/* Shows the file as a run, unless it is shown already, and returns that `run_type`. Returns NULL on failure. */
cJSON *visit_run(api *self, const char *path, const char *session_id, failure *why);

#endif
