/* What the files of query_diff share. That query finds where two runs first differ.
 *
 * The runs are compared at checkpoints: moments in a frame at which the same stages have ended in both, and none is
 * open, or the same ones are nested. What is compared there is the values, so a run that was rolled back is equal again
 * once it has caught up. In frames that ran once, the explicit writes since the checkpoint before are compared too.
 * Frames that cannot be compared are collected as "doubts". An array of two has an entry for each run, or "side". */
#ifndef TRACE_DIFF_H
#define TRACE_DIFF_H

#include "storage/features/trace/trace_names.h"

/* The last pass through a frame. */
typedef struct last_pass {
    trace_frame row;
    bool is_rerun;  /* The frame had an earlier pass too. */
    int gap_reason; /* The GAP_ bits, or 0 if its trace is whole. */
} last_pass;

/* A pair of steps, one in each run, at which the values should be equal. */
typedef struct checkpoint {
    const last_pass *passes[2];
    int64_t after_step[2]; /* The step of the checkpoint before, or the one before the pass begins. */
    int64_t step[2];
    bool follows_on;  /* The previous checkpoint was compared, so only what was written since can differ. */
    bool is_shuffled; /* The stages since then ran in a different order. */
    bool ends_group;  /* Its steps are the ends of stages, after which none is open. */
} checkpoint;

/* A value that differs, at the first checkpoint at which it does. */
typedef struct difference {
    checkpoint at;
    size_t checkpoint_index;
    const char *field;
    size_t field_index;
    bool is_membership;
    uint64_t object;
    trace_value values[2];
    trace_run runs[2]; /* The last write since the checkpoint before. Its cause is 0 if there was none. */
    int64_t stretch;   /* How many steps after that checkpoint the first of those two writes was made. */
    uint32_t order;    /* Its order within that step, or UINT32_MAX for a tracked change. */
} difference;

/* The differences of the earliest frame in which some have been found so far. */
typedef struct difference_list {
    const last_pass *passes[2]; /* They are NULL until a difference is found. */
    size_t count;
    size_t first_checkpoint;
    size_t count_at_first_checkpoint;
    size_t limit;                /* How many are to be listed. */
    ARRAY_OF(difference) listed; /* After diff_compare_checkpoints, it has causes before effects. */
} difference_list;

/* An explicit write that only one run made. */
typedef struct extra_write {
    checkpoint at; /* Its passes are NULL until such a write is found. */
    int side;
    const char *field;
    trace_write write;
    trace_value values[2]; /* The field's values at the checkpoint. */
} extra_write;

/* A field that both runs trace, with its id in each. */
typedef struct shared_field {
    const char *name;
    int64_t ids[2]; /* The membership field of a layout that one run never uses has the id 0 there. */
    bool is_membership;
} shared_field;

/* Why frames were not compared. */
typedef enum doubt_reason {
    DOUBT_DROPPED,
    DOUBT_SWITCHED_OFF,
    DOUBT_UNREADABLE,
    DOUBT_CUT,
    DOUBT_UNTRACED,
    DOUBT_OPEN_STAGE,
    DOUBT_UNFINISHED,
    DOUBT_ONE_RUN_ONLY,
    DOUBT_REASON_COUNT
} doubt_reason;

/* A range of frames that includes both of its ends. */
typedef struct frame_range {
    int64_t first;
    int64_t last;
} frame_range;

typedef ARRAY_OF(frame_range) frame_ranges;

typedef struct comparison {
    trace_reader readers[2];
    double tolerance;
    frame_range asked[2]; /* The frames that were asked for. Like the doubts, they are in each run's own numbers. */
    ARRAY_OF(shared_field) fields;
    ARRAY_OF(checkpoint) checkpoints; /* Those that are waiting to be compared. */
    trace_steps steps[2];
    difference_list found;
    extra_write extra;                    /* The earliest so far. */
    map site_hashes[2];                   /* A cache from the ids of call sites to hashes of their files and lines. */
    const last_pass *order_differs_in[2]; /* The first passes whose stages differ, or NULL. */
    frame_ranges doubts[2][DOUBT_REASON_COUNT];
    bool has_unshared_fields;
} comparison;

static inline bool comparison_is_ok(const comparison *self)
{
    return db_ok(self->readers[0].file) && db_ok(self->readers[1].file);
}

/* Adds a frame's checkpoints, and notes a difference in its stages. Returns false if the last checkpoint is not at the
 * frame's end. */
bool diff_add_checkpoints(comparison *self, const last_pass *const passes[2], bool follows_on);
/* Whether the run's columns were compared at some point of the pass. */
bool diff_comes_to_rest(comparison *self, int side, const last_pass *pass);
/* Compares the values at the waiting checkpoints, and fills in `found` and `extra`. */
void diff_compare_checkpoints(comparison *self);
/* Notes that frames of one run were not compared, clipped to those that were asked for. */
void diff_add_doubt(comparison *self, int side, doubt_reason reason, int64_t first_frame, int64_t last_frame);
/* Adds a doubt for each range of frames whose trace is incomplete in the run's file. */
void diff_find_losses(comparison *self, int side);
/* Adds `is_sure` and `not_compared`, and a note for each reason. */
void diff_describe_doubts(comparison *self, const diff_side sides[2], cJSON *answer);
/* Adds `first`, `differences`, `extra_write`, `stage_order` and `summary`. */
void diff_describe(comparison *self, const diff_side sides[2], cJSON *answer);

#endif
