/* The game's switches, as /switches and /status give them. */
#ifndef API_ROUTES_SWITCHES_H
#define API_ROUTES_SWITCHES_H

#include "base/json.h"

cJSON *switches_json(void);

#endif
