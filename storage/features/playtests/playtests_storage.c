/* The storage descriptor of playtests, which only read what other features have recorded. */
#include "storage/session/feature.h"

const storage_feature playtests_storage = {
    .name = "playtests",
};
