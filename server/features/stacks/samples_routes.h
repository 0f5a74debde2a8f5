/* The declared answers for samples, for any route that gives them. */
#ifndef STACKS_SAMPLES_ROUTES_H
#define STACKS_SAMPLES_ROUTES_H

#include "server/api/route.h"

/* The fields that samples_add_functions adds. */
extern const answer_type sampled_functions_type;
extern const route samples_routes[];

#endif
