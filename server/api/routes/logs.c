/* Routes for logs. */
#include "api/route.h"

const route log_routes[] = {
    {0},
};
