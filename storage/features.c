/* The one list of the features that a session file holds. A feature may build on those before it. */
#include "storage/session/feature.h"

#define FEATURES(X) \
    X(stacks)       \
    X(timeline)     \
    X(logs)         \
    X(plots)        \
    X(snapshots)    \
    X(reports)      \
    X(drawing)      \
    X(trace)        \
    X(catches)      \
    X(profile)      \
    X(commands)     \
    X(notes)        \
    X(playtests)

#define DECLARE(name) extern const storage_feature name##_storage;
#define POINT_TO(name) &name##_storage,

FEATURES(DECLARE)

const storage_feature *const storage_features[] = {FEATURES(POINT_TO) NULL};
const size_t storage_feature_count = COUNT_OF(storage_features) - 1;
