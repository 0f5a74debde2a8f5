/* Samples in a session: storing them, cutting them, and adding them up by function. */
#ifndef STACKS_SAMPLES_H
#define STACKS_SAMPLES_H

#include "storage/journal/replay_feature.h"
#include "storage/session/cut_feature.h"
#include "storage/session/query.h"

/* The handlers of RECORD_SAMPLE and RECORD_SAMPLING_NOTE. */
replay_handler samples_replay_sample, samples_replay_note;

extern const cut_part sample_parts[];
void samples_trim(cut_range *range);

/* Which samples a question is about. */
typedef struct sample_filter {
    int64_t from_ns;
    int64_t to_ns;
    const cJSON *thread_ids; /* An array of the system's ids, or NULL for every thread. */
} sample_filter;

/* Adds two members to `answer`, as server/features/stacks/samples_routes.h declares them: `functions`, with the most
 * self samples first, and `sampling`, which says what they rest on. */
void samples_add_functions(cJSON *answer, db *file, const sample_filter *filter, int64_t limit);

query_function query_sampled_functions;

#endif
