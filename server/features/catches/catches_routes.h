/* The declared answer of catch_diff, for the route that compares two runs. */
#ifndef CATCHES_CATCH_ROUTES_H
#define CATCHES_CATCH_ROUTES_H

#include "server/api/route.h"

extern const answer_type lone_write_type;

#endif
