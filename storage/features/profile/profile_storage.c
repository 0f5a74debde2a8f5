/* The storage descriptor of the profile. */
#include "storage/session/feature.h"

const storage_feature profile_storage = {
    .name = "profile",
};
