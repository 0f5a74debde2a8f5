/* Routes for trace. */
#include "api/route.h"

const route trace_routes[] = {
    {0},
};
