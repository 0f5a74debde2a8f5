/* The descriptor of the playtests feature, which looks across the sessions of a folder. It records nothing. */
#include "server/core/feature.h"

const server_feature playtests_server_feature = {
    .name = "playtests",
};
