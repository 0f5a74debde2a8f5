/* Handles for things that any thread may open and close without a lock, such as spans and reports.
 * A handle is a generation and a slot. No value is ever given out twice. Zeroed, a table has nothing open. */
#ifndef CORE_HANDLES_H
#define CORE_HANDLES_H

#include "server/core/index_stack.h"
#include "storage/journal/records.h"

/* The top bit marks a slot's latest handle as ended. */
#define HANDLE_CLOSED (UINT64_C(1) << 63)

/* A slot is reused, and each use adds HANDLE_SLOT_COUNT to its handle. So a stale handle never equals `latest`. */
typedef struct handle_table {
    /* The slot's latest handle, with HANDLE_CLOSED once it has ended. Passing a handle to another thread is what
     * publishes it. */
    _Atomic uint64_t latest[HANDLE_SLOT_COUNT];
    _Atomic uint32_t links[HANDLE_SLOT_COUNT]; /* The links of both stacks, as a slot is in at most one. */
    index_stack free_slots;
    index_stack owing_slots;      /* These are closed, but the record of their end has not found room yet. */
    _Atomic uint32_t slots_made;  /* How many different slots have ever been used. */
    _Atomic uint32_t slots_taken; /* How many slots are open or still owe their end. */
} handle_table;

static inline uint32_t handle_slot(uint64_t handle)
{
    return handle % HANDLE_SLOT_COUNT;
}

/* The slot that a table uses as its nth, for n below `slots_made`. Consecutive new slots lie a cache line apart, to
 * avoid false sharing between the threads that get them. */
static inline uint32_t handle_nth_slot(uint32_t n)
{
    const uint32_t per_line = 8;
    return n * per_line % HANDLE_SLOT_COUNT + n * per_line / HANDLE_SLOT_COUNT;
}

/* A zero, ended or stale handle is not open. */
static inline bool handle_is_open(handle_table *table, uint64_t handle)
{
    return handle != 0 && !(handle & HANDLE_CLOSED) &&
           atomic_load_explicit(&table->latest[handle_slot(handle)], memory_order_relaxed) == handle;
}

/* Makes a new handle in a slot that the caller has taken. */
static inline uint64_t handle_open_in(handle_table *table, uint32_t slot)
{
    uint64_t last = atomic_load_explicit(&table->latest[slot], memory_order_relaxed) & ~HANDLE_CLOSED;
    uint64_t handle = (last | slot) + HANDLE_SLOT_COUNT;
    atomic_store_explicit(&table->latest[slot], handle, memory_order_relaxed);
    return handle;
}

/* Takes a slot and returns a new handle in it. Returns 0 if `max_slots`, or three quarters of the table, are taken. */
uint64_t handle_open(handle_table *table, uint32_t max_slots);
/* Ends the handle and gives its slot back. Returns false if it was not open. */
bool handle_close(handle_table *table, uint64_t handle);
/* Ends the handle, but keeps its slot until handles_retry_ends has recorded that. */
void handle_close_owing(handle_table *table, uint64_t handle);
/* Calls `record_end` for each such handle, until it returns false for having no room. */
void handles_retry_ends(handle_table *table, bool (*record_end)(uint64_t handle));
/* Ends every handle and frees every slot, without recording anything. */
void handles_close_all(handle_table *table);

#endif
