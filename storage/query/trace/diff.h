/* The parts of the search for where two runs part.
 *
 * The runs are compared at checkpoints: moments in a frame at which the same stages have ended in both, and none is
 * open. What counts there is the values, not the writes, so a run that was rolled back is equal once it has caught up.
 */
#ifndef QUERY_TRACE_DIFF_H
#define QUERY_TRACE_DIFF_H

#include "query/trace/names.h"

/* The last pass through a frame. */
typedef struct last_pass {
    trace_frame row;
    bool is_rerun;
    bool has_gap;
} last_pass;

/* Arrays of two are for the two runs. */
typedef struct checkpoint {
    const last_pass *passes[2];
    int64_t after_step[2]; /* the checkpoint before, or where the pass begins */
    int64_t step[2];
    bool follows_on;  /* from a checkpoint that was compared, so only what was written since can differ */
    bool is_shuffled; /* the stages since then ran in another order */
} checkpoint;

typedef struct difference {
    checkpoint at;
    size_t checkpoint_index; /* SIZE_MAX until one is found */
    size_t count;            /* of the values that differ there */
    const char *field;
    uint64_t object;
    trace_value values[2];
    int64_t causes[2]; /* of the last write since the checkpoint before, or 0 */
} difference;

typedef struct shared_field {
    const char *name;
    int64_t ids[2];
} shared_field;

typedef struct comparison {
    trace_reader readers[2];
    double tolerance;
    ARRAY_OF(shared_field) fields;
    ARRAY_OF(checkpoint) checkpoints; /* waiting to be compared */
    trace_steps steps[2];
    difference found;
    const last_pass *order_differs_in[2];
} comparison;

static inline bool comparison_is_ok(const comparison *self)
{
    return db_ok(self->readers[0].file) && db_ok(self->readers[1].file);
}

/* Adds a frame's checkpoints, and notes a difference in its stages. False where the last is not the frame's end. */
bool diff_add_checkpoints(comparison *self, const last_pass *const passes[2], bool follows_on);
/* Compares the values at the waiting checkpoints, and fills in `found` for the first that differs. */
void diff_compare_checkpoints(comparison *self);
/* Adds `first`, `stage_order` and `summary`. */
void diff_describe(comparison *self, const diff_side sides[2], cJSON *answer);

#endif
