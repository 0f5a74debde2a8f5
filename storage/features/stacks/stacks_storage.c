/* The storage descriptor of stacks. */
#include "storage/session/feature.h"

extern const struct replay_feature stacks_replay;
extern const struct cut_feature stacks_cut;

const storage_feature stacks_storage = {
    .name = "stacks",
    .replay = &stacks_replay,
    .cut = &stacks_cut,
};
