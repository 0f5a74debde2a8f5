/* The storage descriptor of the profile. */
#include "storage/features/profile/zone_store.h"
#include "storage/session/feature.h"

extern const struct cut_feature profile_cut;
extern const struct replay_feature profile_replay;

extern const struct feature_exchange profile_exchange;

const storage_feature profile_storage = {
    .name = "profile",
    .replay = &profile_replay,
    .exchange = &profile_exchange,
    .cut = &profile_cut,
    .add_tables = zones_table_add,
};
