/* The questions that a session's profile answers. server/features/profile/profile_routes.c declares the answers.
 *
 * Zones are told apart by name, so call sites that share a name add up. A zone belongs to a thread and not to a world:
 * the argument `world` only says whose frames to measure by. */
#ifndef PROFILE_PROFILE_QUERIES_H
#define PROFILE_PROFILE_QUERIES_H

#include "storage/session/query.h"

query_function query_frame_strip, query_profile_threads, query_flame, query_zone, query_zone_search, query_zone_list,
    query_profile_statistics, query_call_tree, query_zone_histogram, query_slow_frame;

/* The choices in their arguments and answers. Each list ends with NULL. */
extern const char *const zone_sort_names[], *const tree_direction_names[], *const slow_cause_names[],
                                                                               *const zone_verdict_names[];

/* The members of a PerFrame that hold one quantile and the ends of its confidence interval. */
typedef struct quantile_keys {
    const char *value;
    const char *low;
    const char *high;
} quantile_keys;
extern const quantile_keys median_keys, p10_keys;

/* The least growth that a comparison calls slower, unless it is told another. */
#define PROFILE_DEFAULT_PERCENT 5.0

/* Returns the arguments with which query_profile_statistics gives what a comparison needs. */
cJSON *profile_comparison_arguments(void);
/* Compares two such answers. The caller frees the result. Returns NULL on failure. */
cJSON *profile_compare(const cJSON *base, const cJSON *run, double percent, failure *why);

#endif
