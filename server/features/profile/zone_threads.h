/* Each thread's hold on its chunk of the annex, and what it keeps while there is no room.
 *
 * Chunks are taken back as server/core/recorder.h describes: a thread sets `busy` and then reads its limit, and the
 * other side clears the limit, fences every thread, and then reads `busy`.
 *
 * While a thread has no room, it holds back the begins of the zones that are still open, and the ends of those whose
 * begins were written. They follow once there is room. So only zones that lie wholly inside such a gap are lost, and
 * all others keep their nesting and their times. */
#ifndef PROFILE_ZONE_THREADS_H
#define PROFILE_ZONE_THREADS_H

#include "porthole.h"
#include "server/os/os.h"
#include "storage/features/profile/profile_records.h"

enum { ZONES_HELD_BACK = 64, THREAD_NAME_BYTES = 64, ZONE_PREFETCH_BYTES = 256 };

/* Begins or ends that wait for room, oldest first. */
typedef struct held_words {
    uint32_t count;
    uint32_t overflow; /* How many more came after the list was full. */
    uint16_t ids[ZONES_HELD_BACK];
    uint64_t stamps[ZONES_HELD_BACK];
} held_words;

typedef struct zone_thread {
    ph_zone_cursor_ cursor; /* Its limit stays 0 where the cycle counter is not the session's clock. */
    /* The library's own limit. It is 0 if only the slow path may write, as while anything is held back. */
    _Atomic uintptr_t limit;
    uint64_t *end;         /* The end of the chunk. The limits are short of it, to leave room for ends in a gap. */
    _Atomic uint32_t held; /* The chunk. Whoever exchanges it for JOURNAL_NO_CHUNK must seal it. */
    uint32_t session;      /* The session that the members from here to `ends` belong to. */
    uint64_t stream;
    uint64_t chunks_taken;
    int64_t taken_ns; /* When it took its chunk, on the monotonic clock. */
    bool is_flooding; /* It filled its last chunk quickly. */
    bool is_in_gap;
    uint64_t last_stamp; /* The stamp of the last word that was held back or lost. */
    zone_gap gap;
    held_words begins;
    held_words ends;

    _Atomic uint32_t number;                      /* The system's number for the thread. */
    _Atomic uint64_t name[THREAD_NAME_BYTES / 8]; /* It is atomic because the writer may record it. */
    atomic_bool owes_name;                        /* Setting it publishes the name. */
    atomic_bool in_use;       /* A thread acquires this to claim the struct, and releases it when it exits. */
    struct zone_thread *next; /* The list of all, which only grows. */
    uint32_t idle_chunk;      /* For the writer: the chunk that it saw at its last check, and since when. */
    int64_t idle_since_ns;
} zone_thread;

/* The calling thread's, or NULL before its first zone. ph_zone_cursor_offset_ leads games to this variable. */
extern OS_THREAD_LOCAL zone_thread *zone_thread_current;

/* The public struct cannot use _Atomic, which C++ lacks. */
static inline _Atomic uint32_t *zone_thread_busy(zone_thread *self)
{
    return (_Atomic uint32_t *)&self->cursor.busy;
}

/* Marks the thread busy. Returns false if it already is, which means that a signal handler has interrupted it. */
static OS_ALWAYS_INLINE bool zone_thread_enter(zone_thread *self)
{
    if (!OS_LIKELY(atomic_load_explicit(zone_thread_busy(self), memory_order_relaxed) == 0)) {
        return false;
    }
    atomic_store_explicit(zone_thread_busy(self), 1, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

static OS_ALWAYS_INLINE void zone_thread_leave(zone_thread *self)
{
    atomic_store_explicit(zone_thread_busy(self), 0, memory_order_release);
}

/* Whether this many words can be written at the cursor. Call it while busy. */
static OS_ALWAYS_INLINE bool zone_thread_has_room(zone_thread *self, size_t words)
{
    return (uintptr_t)self->cursor.next + words * sizeof(uint64_t) <=
           atomic_load_explicit(&self->limit, memory_order_relaxed);
}

/* Publishes a word at the cursor, and with it the rest of an item that is `words` long. */
static OS_ALWAYS_INLINE void zone_thread_publish(zone_thread *self, uint64_t word, size_t words)
{
    uint64_t *at = self->cursor.next;
    self->cursor.next = at + words;
    OS_PREFETCH_FOR_WRITE((void *)((uintptr_t)at + ZONE_PREFETCH_BYTES));
    atomic_store_explicit((_Atomic uint64_t *)at, word, memory_order_release);
}

/* The slow paths, which take a chunk or hold back as needed. Call them while not busy. */

/* Returns the zone's handle, or 0 if it will not be recorded. */
ph_zone zone_thread_begin(ph_zone_id id);
/* `zone` is a handle or PH_ZONE_INNERMOST. */
void zone_thread_end(ph_zone zone);
/* Writes an item about a zone, which is given in the same way. Returns false if there was no room. */
bool zone_thread_add(zone_item_kind kind, ph_zone zone, const void *data, size_t size);

/* For the feature's descriptor. */
void zone_threads_prepare(void);
void zone_threads_start(void);
void zone_threads_stop(void);
void zone_threads_end_own(void);
void zone_threads_forget_parent(void);
/* For the writer: records names that found no room, and takes back the chunks of idle threads. */
void zone_threads_maintain(void);

#endif
