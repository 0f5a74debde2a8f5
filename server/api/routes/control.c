/* Routes for control. */
#include "api/route.h"

const route control_routes[] = {
    {0},
};
