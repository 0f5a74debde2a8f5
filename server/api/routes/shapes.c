/* Routes for shapes. */
#include "api/route.h"

const route shape_routes[] = {
    {0},
};
