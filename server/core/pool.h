/* The pool of the running journal's free chunks, and who may have them.
 *
 * While more than a quarter of the journal is free, a thread can have chunks of its own, and nobody asks what it puts
 * there. The last quarter is a reserve, which is reached only through shared chunks. What those hold is counted by kind
 * of record and severity, and each of these may hold only a fraction of the room that is still free. So a kind that
 * floods is refused while there is still room for every other. */
#ifndef CORE_POOL_H
#define CORE_POOL_H

#include "storage/journal/layout.h"

/* How large a fraction of the free room a kind of record may hold. */
typedef enum record_priority {
    PRIORITY_BULK, /* For what comes by the million, such as shapes. */
    PRIORITY_NORMAL,
    PRIORITY_FRAME,   /* For what structures other records, such as a frame's end. */
    PRIORITY_PROBLEM, /* A warning or an error is raised to this from any lower priority. */
    PRIORITY_VITAL,   /* For definitions and ends. */
    PRIORITY_LAST,    /* For what must not be lost and cannot flood, such as a crash. It may use all the room. */
} record_priority;

/* What a record is counted under. */
typedef struct pool_account {
    uint8_t kind;
    uint8_t severity;
    record_priority priority;
} pool_account;

/* Valid from pool_start to pool_stop. */
extern journal pool_journal;

/* Returns false if memory runs out. */
bool pool_start(journal memory);
void pool_stop(void);

/* pool_count_dropped adds up the journal's counters of dropped records. The other returns its last result, for when
 * there is no journal any more. */
uint64_t pool_count_dropped(void);
uint64_t pool_dropped_as_last_counted(void);

/* Any thread may ask, so the count may be out of date at once. */
uint32_t pool_free_chunks(void);
/* Whether a thread could take this many chunks of its own: pool_has_unreserved asks about now, and pool_could_hold
 * about an empty journal. */
bool pool_has_unreserved(uint32_t chunks);
bool pool_could_hold(size_t chunks);
/* Whether the account may have a record of this size in a shared chunk. */
bool pool_admits(pool_account account, size_t size);
/* Whether the account can have room in neither an own chunk nor a shared one. */
bool pool_refuses(pool_account account);
/* Counts a record in a shared chunk until its chunk is released. */
void pool_charge(pool_account account, size_t size);

/* These take a chain of chunks, all or none, and return the first or JOURNAL_NO_CHUNK. The reader does not see it until
 * pool_set_state. */
uint32_t pool_take_own(uint32_t chunks, uint32_t thread);
uint32_t pool_take_shared(record_priority priority, uint32_t chunks, uint32_t stream);
/* Prefetches the start of the chunk that will be taken next, which may be in another core's cache. */
enum { POOL_PREFETCH_BYTES = 1024, POOL_CACHE_LINE_BYTES = 64 };
void pool_prefetch(void);
/* Stores the state with release, which publishes the chunk's other members to the reader. */
void pool_set_state(uint32_t chunk, journal_chunk_state state);
/* Returns a chunk that has been read to the pool, and refunds the accounts that its records were charged to. */
void pool_release(uint32_t chunk);

/* For the child of a fork. See server/core/fork.h. */
void pool_forget_parent(void);

#endif
