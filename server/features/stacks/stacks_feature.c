/* The descriptor of the stacks feature. */
#include "server/core/feature.h"
#include "server/features/stacks/stack_record.h"

extern const struct feature_routes stacks_routes;

static void prepare(const ph_config *config)
{
    (void)config;
    stack_modules_reset();
}

const server_feature stacks_server_feature = {
    .name = "stacks",
    .routes = &stacks_routes,
    .prepare = prepare,
};
