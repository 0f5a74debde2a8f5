/* Each recording thread's hold on its chunk of the journal.
 *
 * The hot path has no atomic read-modify-write and no fence. A thread sets `busy`, and then reads `limit`. To take
 * a chunk away, the other side clears `limit`, fences every thread through the system, and then reads `busy`. So
 * either the thread sees no room and takes the slow path, or the other side sees it busy and leaves it alone.
 *
 * A thread that records little gets no chunk of its own, or thousands of such threads would use the journal up. For
 * each record it borrows one of a few shared recorders. So does every thread once only the pool's reserve is left. */
#ifndef CORE_RECORDER_H
#define CORE_RECORDER_H

#include "server/core/pool.h"
#include "server/os/os.h"

enum {
    RECORDER_SPARE_SLOTS = 4,
    /* The hot path writes without measuring first, so it needs this much room beyond the record's fixed part. */
    RECORDER_SLACK_BYTES = 256,
};

/* One thread's position in the journal. Only that thread changes it, except as the top of this file describes. */
typedef struct recorder {
    uint8_t *cursor;          /* Where the next record goes. */
    _Atomic uintptr_t limit;  /* The end of the chunk, or 0 if only the slow path may write. */
    uint8_t *start;           /* The start of the chunk. */
    _Atomic uint32_t *filled; /* The chunk's count of finished bytes. Releasing it publishes records to the reader. */
    uint32_t first_site_id;   /* A copy of the global, from when it took the chunk. */
    _Atomic bool busy;        /* Cleared with release, which publishes the rest to whoever takes the chunk. */
    _Atomic uint8_t spare_slot_count;
    uint16_t spare_slots[RECORDER_SPARE_SLOTS]; /* Free slots of span handles, kept for this thread's next spans. */

    _Atomic uint32_t held;            /* The chunk. Whoever exchanges it for JOURNAL_NO_CHUNK must seal it. */
    size_t bytes_shared;              /* How much the thread has put into shared chunks. */
    const struct recorder *last_used; /* The recorder that has its last record: itself or a shared one. */
    uint32_t thread;                  /* The thread id that its chunks are marked with. */
    bool never_waits;                 /* It drops a record even under PH_WAIT. */
    _Atomic bool in_use;              /* A thread acquires this to claim the recorder, and releases it when it ends. */
    struct recorder *next;            /* The list of all recorders, which only grows. */
    uint64_t idle_mark;               /* For the writer: the chunk and its fill at the last check for idleness. */
    char last_error[1024];            /* The text for ph_last_error. */
} recorder;

/* The calling thread's recorder, or NULL before its first record. */
extern OS_THREAD_LOCAL recorder *recorder_current;
/* Site ids only grow, and those below this belong to an earlier session. It orders no other memory. */
extern _Atomic uint32_t first_site_id;

/* Gives the calling thread a recorder on first use. Returns NULL if memory runs out. */
recorder *recorder_of_thread(void);
/* A recorder of no thread's, which never waits. It is for the handler of a watchpoint, which may not allocate one. One
 * thread at a time may make it its recorder_current. */
recorder *recorder_loose(void);
/* For a signal handler, which may have interrupted a record: the thread goes on with a fresh recorder, which takes
 * no allocation and never waits. There is one of them. */
void recorder_switch_to_spare(void);

/* Marks the thread busy until recorder_leave. Only the compiler is fenced here, as the top of this file explains. */
static OS_ALWAYS_INLINE void recorder_enter(recorder *self)
{
    atomic_store_explicit(&self->busy, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
}

static OS_ALWAYS_INLINE void recorder_leave(recorder *self)
{
    atomic_store_explicit(&self->busy, false, memory_order_release);
}

/* Whether `size` more bytes fit in the chunk that the recorder holds. Call it while busy. */
static OS_ALWAYS_INLINE bool recorder_has_room(recorder *self, size_t size)
{
    return (uintptr_t)self->cursor + size <= atomic_load_explicit(&self->limit, memory_order_relaxed);
}

/* Publishes the record of this size at the cursor. */
static OS_ALWAYS_INLINE void recorder_publish(recorder *self, size_t size)
{
    uint8_t *end = self->cursor + record_padded(size);
    self->cursor = end;
    atomic_store_explicit(self->filled, (uint32_t)(end - self->start), memory_order_release);
}

/* Where a record goes. */
typedef struct recorder_room {
    recorder *owner; /* The thread's own recorder or a borrowed one, or NULL if the record must be dropped. */
    uint32_t chain;  /* The first chunk of a record that needs several. Other records go at the owner's cursor. */
} recorder_room;

/* In a borrowed recorder, the thread's id comes between a record's header and its body. */
enum { RECORDER_THREAD_ID_BYTES = sizeof(uint64_t) };

/* Finds room for a record, while busy. Under PH_WAIT it may wait for the writer. */
recorder_room recorder_find_room(recorder *self, size_t size, pool_account account);
/* Gives a borrowed recorder back, once the record is published. */
void recorder_give_back(recorder *borrowed);
/* Whether a record would be dropped whatever its size, while busy. It only reads, so that dropping is cheap. */
bool recorder_would_drop(recorder *self, pool_account account);

/* If the calling thread's chunk is full, takes the next and returns true. The hot path is then worth another try,
 * because the general path is long and, being seldom run, is not in the cache. */
bool recorder_renew(void);

/* Whether there is a journal. A busy thread that has seen true can use it until it leaves. */
bool record_is_running(void);
/* `wake_writer` is called by a thread that is about to wait for room. */
void recorders_start(bool wait_when_full, void (*wake_writer)(void));
/* While the writer makes no progress, no thread waits for it. */
void recorders_set_stalled(bool is_stalled);
/* Seals the chunks of threads that have added nothing since the last call. For the writer. */
void recorders_reclaim_idle(void);
/* Ends recording. Returns false if a thread is stuck inside a record, so that the journal has to stay mapped. */
bool recorders_stop(void);
/* For the child of a fork. See server/core/fork.h. */
void recorders_forget_parent(void);
/* How many free span slots all threads together are holding back. */
uint32_t recorders_count_spare_slots(void);

#endif
