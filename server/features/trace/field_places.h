/* Where a tracked field lies in the game's memory, for whoever wants to watch it there.
 *
 * A field is named by its world, its object's id or TRACE_GLOBAL_OBJECT, and its name. It may belong to a layout or to
 * a column. These calls hold the world's gate, so make them on one of the game's threads, as from a job, and never in
 * a signal handler. trace_current_stage in trace.h gives the stage of the thread that wrote. */
#ifndef TRACE_FIELD_PLACES_H
#define TRACE_FIELD_PLACES_H

#include "server/features/trace/trace.h"

typedef struct field_place {
    const void *address; /* It is NULL while no such field is tracked. */
    size_t size;         /* In bytes. */
    value_format format;
    bool is_pointer; /* The memory holds an address, where the trace has the id of the object there. */
    bool is_in_column;
} field_place;

/* Returns where the field is now. */
field_place field_locate(ph_world world, uint64_t object, const char *field);

/* Set the first three members, and keep it and its name alive until field_unfollow or the world's end. */
typedef struct field_follower {
    uint64_t object;
    const char *field;
    /* Called when `place` has changed: the field has appeared, moved or gone. It runs inside the game's call that
     * brought the news, so before an untracked object is freed. A swap-remove is noticed only by the next comparison.
     * The gate is held, so it must not call into the trace. */
    void (*moved)(struct field_follower *self);
    field_place place;
    bool has_world_ended; /* It is set for the last call, after which the follower is on no list. */
    struct field_follower *next;
} field_follower;

/* Starts following a field, which need not be tracked yet. If it is, `moved` is called before this returns. Returns
 * false if the world is not open. */
bool field_follow(ph_world world, field_follower *follower);
/* After this, `moved` is not called again. It does nothing if the world has ended. */
void field_unfollow(ph_world world, field_follower *follower);

#endif
