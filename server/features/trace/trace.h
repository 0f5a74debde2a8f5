/* What the files of the write trace share.
 *
 * The trace says which stage of a frame wrote which field of which object. A game reports a write itself (writes.c), or
 * tracks its structs by a layout (objects.c) or one field of an array as a column (columns.c). What is tracked is
 * compared with a copy at the boundaries of stages (stages.c). A gap is a stretch of ticks whose trace is incomplete,
 * and is recorded so that no answer claims more than is known. */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include "server/core/record.h"
#include "server/core/world_state.h"
#include "server/os/stack.h"
#include "storage/base/array.h"
#include "storage/features/trace/value_style.h"

/* Compares the columns if it can, and records that the frame's trace is complete. */
void trace_end_frame(ph_world world);
/* trace_end_world writes the last records. trace_free_world follows once the handle is stale, when no column can be
 * added. */
void trace_end_world(ph_world world);
void trace_free_world(ph_world world);
void trace_stop(void);
void trace_forget(ph_ref object);
/* What the game's code changes between these two calls is blamed on the dashboard. Make them from a job. The first
 * returns false while another thread is in one of the world's stages, and the job should then try in the next tick. */
bool trace_edit_begin(ph_world world);
void trace_edit_end(ph_world world);
#define TRACE_EDIT_OBSTACLE "another thread was in a stage of this world at each tick"

/* A world's gate is one atomic word that combines a spin lock with a count of open stages. These are its parts. */
#define GATE_OPEN_STAGES UINT64_C(0xFFFF)
#define GATE_HAS_OBJECTS (UINT64_C(1) << 29) /* The world has tracked an object, an array or a global. */
#define GATE_IS_TRACKING (UINT64_C(1) << 30) /* The world has columns or objects to compare. */
#define GATE_HELD (UINT64_C(1) << 31)
#define GATE_GROUP (UINT64_C(1) << 32) /* The high half counts groups of overlapping stages. */

typedef struct column column;
typedef struct object_table object_table;

enum { OBJECTS_MOVED = 1, COLUMNS_MOVED = 2 };

/* Ids that may have left a field's columns. It has room for all of them, so that comparing allocates nothing. */
typedef struct id_set {
    uint64_t *ids;
    uint8_t *states;
    size_t capacity;
} id_set;

typedef struct traced_world {
    /* Whoever sets GATE_HELD acquires what is tracked, and keeps the world's stages from beginning or ending, so that
     * the game's arrays hold still. Ending a stage releases its writes to whoever compares. */
    _Alignas(64) _Atomic uint64_t gate;
    /* These belong to the ticking thread. */
    uint64_t ticked_group;   /* The group at the last tick. */
    uint32_t ticks_in_group; /* For how many whole frames that group has stayed open. */
    /* These are guarded by the gate. */
    ARRAY_OF(column *) columns;
    id_set leavers;
    uint64_t comparisons;
    ARRAY_OF(uint8_t) copies; /* Copies of the arrays, for comparing them while a stage is open. */
    object_table *objects;    /* It is NULL until the world tracks its first. */
    struct field_follower *followers;
    unsigned moves; /* The _MOVED bits, for what the holder may have moved. Releasing the gate tells the followers. */

    /* The core zeroes these when the world ends. They order no other memory. A gap is GAP_ bits above a tick. */
    _Atomic unsigned behind;     /* GAP_ bits that say why changes to columns cannot be blamed on a stage for now. */
    _Atomic uint64_t untold_gap; /* A gap from that tick on, which is not in the journal yet. */
    _Atomic uint64_t noted_gap;  /* The latest gap, so that a flood of drops is recorded once a tick. */
} traced_world;

DECLARE_WORLD_STATE(traced_world)

/* gate_wait waits while another thread holds the gate, and gate_hold then takes it. Both return the word as they found
 * it. Under PH_DROP the holder never waits, so that lasts as long as one comparison or one change to a column. */
uint64_t gate_wait(traced_world *self);
uint64_t gate_hold(traced_world *self);
void gate_release(traced_world *self);

/* From this call on, ticks and ph_forget leave records for the trace. */
void trace_note_use(void);
/* Records that the trace of this tick is incomplete, now or once there is room. `what` is a GAP_ bit. */
void trace_note_gap(ph_world world, unsigned what);
/* The same, where the columns have missed a comparison too. */
void trace_fall_behind(ph_world world, unsigned what);

/* The tag of the stage that this thread is in, shifted above a value's format. */
extern OS_THREAD_LOCAL uint32_t trace_thread_stage;

/* Returns that tag, which is STAGE_TAG_NONE outside any stage. A record that holds it is blamed as an explicit write
 * is, by step_log_blame_tag. It is safe in a signal handler. */
static inline uint32_t trace_current_stage(void)
{
    return trace_thread_stage >> VALUE_FORMAT_BITS;
}

/* Closes the handles of the world's open stages, without recording their ends. */
void stages_close_all(ph_world world);
/* Whether this thread began each of the world's open stages, is still in it, and has shared it with no other. Those
 * stages then stand still while it holds the gate. */
bool stages_are_this_threads(ph_world world, uint64_t open_count);
/* Compares what is tracked, and blames the changes on `cause` unless the trace has fallen behind. The caller holds the
 * gate, and no stage is open. */
void trace_compare(ph_world world, trace_cause cause);
/* Does the same while stages are open, if they are all this thread's. Returns whether they are. */
bool trace_compare_in_stages(ph_world world, uint64_t open_count);
/* For the holder of the gate: what to blame for a change that has been made since the last comparison. */
trace_cause trace_cause_now(ph_world world);

/* A span is a first id (u64), a count of consecutive ids (u16), and their values. */
enum { SPAN_HEAD_BYTES = sizeof(uint64_t) + sizeof(uint16_t), MAX_VALUE_BYTES = VALUE_MAX_LANES * 8 };

/* Writes one RECORD_COLUMN. With `format` 0 its spans have no values, and say that those objects are gone. */
bool trace_record_spans(ph_world world, const char *field, size_t field_length, trace_cause cause, value_format format,
                        const void *spans, size_t size);
/* Checks how the game wants a field to be read. */
bool trace_check_style(const value_style *style, value_format format, failure *why);
/* Writes one RECORD_FIELD_STYLE. */
bool trace_record_style(ph_world world, const char *layout_name, size_t index, const char *field, value_format format,
                        const value_style *style);

/* For the holder of the gate. Returns false if a record was dropped; the next comparison then makes up for it. */
bool columns_compare(traced_world *self, ph_world world, trace_cause cause);
/* Copies each column's array in a way that cannot crash. Returns false if an array is not mapped, or memory runs
 * out. */
bool columns_copy_arrays(traced_world *self);
/* Swaps each column's array with its copy. A second call swaps them back. */
void columns_swap_arrays(traced_world *self);
void columns_free_all(traced_world *self);

/* These do the same for objects and globals. */
bool objects_compare(traced_world *world_state, trace_cause cause);
void objects_free_all(traced_world *world_state);
/* For the crash handler: if this thread was reading a tracked object, it says which. */
void objects_explain_crash(os_text *out);

/* For the holder of the gate. See field_places.h. */
void followers_update(traced_world *world_state);
void followers_end(traced_world *world_state);

/* For the child of a fork. See server/core/fork.h. */
void stages_forget_parent(void);

#endif
