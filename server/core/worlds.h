/* The open worlds, as recording threads see them: which handles are valid, and each one's frame.
 *
 * A handle is the world's id plus a multiple of 2^16 that tells sessions apart. So its low 16 bits are those of the id,
 * which a record's header holds, and its low 8 bits are its slot. */
#ifndef CORE_WORLDS_H
#define CORE_WORLDS_H

#include "porthole.h"
#include "storage/base/buffer.h"
#include "storage/journal/layout.h"

#include <stdatomic.h>

/* All that the core keeps for one world. Recording calls read only the first cache line. */
typedef struct world_slot {
    _Alignas(64) _Atomic ph_world handle; /* Released once the rest is set. It is 0 in a free slot and in slot 0. */
    _Atomic uint32_t tick;                /* Released after `frame` has moved on. */
    /* The remaining atomics order no other memory, except for `is_being_served`. */
    _Atomic int64_t frame;
    _Atomic int64_t served_ns; /* Its last ph_tick or ph_poll on the monotonic clock, or 0 before the first. */
    _Atomic uint32_t errors;   /* How many records of PH_ERROR the slot has had. It is never reset. */
    _Atomic int role;
    _Atomic int instance; /* 0 for an authority, and from 1 for clients. */

    _Alignas(64) char *name;           /* Guarded by the lock in worlds.c. NULL once another world may take the slot. */
    atomic_bool is_being_served;       /* Acquired and released like a lock, but never waited for. */
    bool jobs_go_last;                 /* Belongs to the thread that serves the world. */
    _Atomic uint64_t turn_thread;      /* The thread that gave it its last turn, or else opened it. 0 for none. */
    _Atomic int64_t turn_ns;           /* When that was, on the monotonic clock. */
    atomic_int job_count;              /* How many jobs are queued for it. */
    _Atomic uint32_t names_since_loss; /* See object_names.c. */
} world_slot;

extern world_slot world_slots[WORLD_SLOTS];

static inline size_t world_slot_index(ph_world world)
{
    return world % WORLD_SLOTS;
}

/* The slot that a handle maps to, whether or not that world is open. */
static inline world_slot *world_slot_at(ph_world world)
{
    return &world_slots[world_slot_index(world)];
}

/* The 16 bits of a world's id that fit in a record's header. */
static inline uint16_t world_short_id(ph_world world)
{
    return (uint16_t)world;
}

/* The world's id in the session file. */
uint32_t world_id(ph_world world);

/* Returns NULL if the world is not open. */
static inline world_slot *world_slot_of(ph_world world)
{
    world_slot *slot = world_slot_at(world);
    return atomic_load_explicit(&slot->handle, memory_order_acquire) == world ? slot : NULL;
}

/* Like world_slot_of, but it also returns NULL while Porthole is stopped. A stale handle gives a warning that names
 * `function`. */
world_slot *world_slot_or_warn(ph_world world, const char *function);
/* The open world with this id, or PH_NO_WORLD. */
ph_world world_with_id(int64_t id);
/* Like world_with_id, for the low bits that a record's header has. */
ph_world world_with_short_id(uint16_t short_id);
/* Steps through the open worlds. Start `*position` at 0; gives PH_NO_WORLD after the last. */
ph_world world_next(size_t *position);

/* Appends a world's name, under a lock. Returns false for the default world and for one that is not open. */
bool world_append_name(buffer *out, ph_world world);
/* These take a lock. Both return PH_NO_WORLD on failure. */
ph_world world_with_name(const char *name);
/* Gives the new world a slot, and records its opening. */
ph_world world_add(const char *name, ph_role role, failure *why);
/* Makes its handle stale. Returns false if it was not open. Otherwise no other world gets the slot until
 * world_free_slot. */
bool world_invalidate(ph_world world);
void world_free_slot(ph_world world);
/* Zeroes what the features keep for a world that has ended. See world_state.h. */
void world_clear_state(ph_world world);
/* Forgets the last session's worlds and handles. */
void worlds_reset(void);

/* For the child of a fork. See server/core/fork.h. */
void worlds_forget_parent(void);

#endif
