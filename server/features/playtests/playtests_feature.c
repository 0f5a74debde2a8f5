/* The descriptor of the playtests feature, which looks across the sessions of a folder. It records nothing. */
#include "server/core/feature.h"

extern const struct feature_routes playtests_routes;
extern const struct feature_tools playtests_tools;

const server_feature playtests_server_feature = {
    .name = "playtests",
    .routes = &playtests_routes,
    .tools = &playtests_tools,
};
