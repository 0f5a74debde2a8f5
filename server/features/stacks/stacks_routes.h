/* The declared answers for stacks, for any route that gives one. */
#ifndef STACKS_STACKS_ROUTES_H
#define STACKS_STACKS_ROUTES_H

#include "server/api/route.h"

/* What stack_json gives, and one of its frames. */
extern const answer_type stack_type, stack_frame_type;

#endif
