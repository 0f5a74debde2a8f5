/* Turns one world's stage and frame records into steps (see trace_frames.h), and attributes each write to a cause. */
#ifndef TRACE_STEP_LOG_H
#define TRACE_STEP_LOG_H

#include "storage/features/trace/trace_frames.h"
#include "storage/session/batch.h"

/* The cause of a write. Its id differs between sessions, so digests use the hash, which does not. */
typedef struct blame {
    int64_t cause;
    uint64_t hash;
} blame;

typedef struct logged_stage {
    uint32_t tag;
    int64_t step; /* The step at which it began. */
    blame blame;
    char name[3 * TRACE_MAX_NAME_BYTES + 1]; /* Cleaning may have turned each invalid byte into three. */
} logged_stage;

typedef ARRAY_OF(logged_stage) stage_list;

/* Set the first two members, zero the rest, and call step_log_load. */
typedef struct step_log {
    db *file;
    int64_t world_id;
    /* The world's position in its trace, which is saved with each commit. */
    struct {
        /* The latest row. Its last step is the world's current one, and is 0 before the first. */
        trace_frame row;
        int64_t step_ns;         /* The time of the last step. */
        uint32_t group;          /* The game's number for the current group. */
        uint32_t first_thread;   /* The thread of the pass's first stage. */
        bool has_stage;          /* A stage has begun in this pass. */
        int64_t accounted_ticks; /* Every gap in the ticks before this one has been recorded. */
        bool is_marked;          /* The last step is a STEP_MARK. */
    } now;
    buffer steps; /* The packed steps of `now.row`. */
    bool has_changed;
    stage_list open;
    stage_list group;    /* The stages that can have written since the columns were compared, with each name once. */
    bool is_group_whole; /* It is false once nesting may have taken open stages out of `group`. */
    /* The causes of a column's change and of a write outside any stage. They are computed on demand, and are zero until
     * then. */
    blame group_blame;
    blame loose_blame;
    db_interner causes;
} step_log;

void step_log_load(step_log *self);
void step_log_flush(step_log *self);
void step_log_free(step_log *self);

/* Moves on to the pass that a record belongs to, which may end the current one. Call it first for each record. */
void step_log_follow(step_log *self, const record_header *header, int64_t time_ns);
void step_log_end_pass(step_log *self, frame_ending ending, int64_t time_ns);
/* Ends the pass at a ph_tick. */
void step_log_end_frame(step_log *self, frame_rest rest, int64_t time_ns);

typedef struct stage_start {
    uint32_t tag;
    uint32_t group;
    uint32_t thread;
    const char *name;
    bool is_nested; /* It comes from a RECORD_NESTED_BEGIN. */
} stage_start;

void step_log_begin_stage(step_log *self, const stage_start *start, int64_t time_ns);
/* `outer_tag` is that of a RECORD_NESTED_END, or else STAGE_TAG_NONE. */
void step_log_end_stage(step_log *self, uint32_t tag, uint32_t outer_tag, int64_t time_ns);

/* Returns the open stage with this tag, or NULL. */
logged_stage *step_log_find_open(const step_log *self, uint32_t tag);

/* These return the cause of a write, and may add a mark for it to follow. The first is for an explicit write, by a
 * thread in the stage with this tag. The second is for a change in a column, whose record has a trace_cause. */
blame step_log_blame_tag(step_log *self, uint32_t tag, int64_t time_ns);
blame step_log_blame_cause(step_log *self, unsigned cause, int64_t time_ns);
/* Returns a salt that makes a write's hash depend on its cause and on its position in the pass. */
uint64_t step_log_salt(const step_log *self, blame blamed);

#endif
