/* Routes for exchange. */
#include "api/route.h"

const route exchange_routes[] = {
    {0},
};
