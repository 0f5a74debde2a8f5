/* Handing out the journal's chunks without a lock. */
#include "server/core/pool.h"

#include "server/core/index_stack.h"
#include "server/os/os.h"

#include <stdlib.h>

journal pool_journal;

static struct {
    _Atomic uint32_t *links;
    index_stack free_chunks;     /* It is a stack so that a quiet game keeps to a few warm chunks. */
    _Atomic uint32_t free_count; /* It is lowered before a pop and raised after a push, so a pop never fails. */
    _Atomic uint64_t serials;    /* Numbers the chunks in the order in which they are taken. */
    _Atomic uint64_t dropped;    /* It orders no other memory. */
} pool;

/* The bytes in shared chunks, by kind and severity. They order no other memory. */
static _Atomic uint32_t charged[RECORD_KIND_COUNT][RECORD_SEVERITY_MASK + 1];

/* Room for the end of every open world, the loss of its names, and a crash. */
enum { CHUNKS_FOR_LAST = 3 };

/* How many eighths of the free room a kind may hold. Ends get four times as much as their beginnings, so that they
 * fit. */
static const uint32_t eighths[] = {
    [PRIORITY_BULK] = 1, [PRIORITY_NORMAL] = 2, [PRIORITY_FRAME] = 4, [PRIORITY_PROBLEM] = 4, [PRIORITY_VITAL] = 8};

bool pool_start(journal memory)
{
    pool.links = calloc(memory.chunk_count, sizeof *pool.links);
    if (pool.links == NULL) {
        return false;
    }
    pool_journal = memory;
    for (size_t kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        for (size_t severity = 0; severity <= RECORD_SEVERITY_MASK; severity++) {
            atomic_store(&charged[kind][severity], 0);
        }
    }
    atomic_store(&pool.free_chunks, 0);
    for (uint32_t index = memory.chunk_count; index-- > 0;) {
        index_stack_push(&pool.free_chunks, pool.links, index);
    }
    atomic_store(&pool.free_count, memory.chunk_count);
    return true;
}

void pool_stop(void)
{
    free((void *)pool.links);
    pool.links = NULL;
    pool_journal = (journal){0};
}

uint64_t pool_count_dropped(void)
{
    uint64_t dropped = 0;
    for (size_t kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        dropped += atomic_load_explicit(&pool_journal.header->dropped[kind], memory_order_relaxed);
    }
    atomic_store(&pool.dropped, dropped);
    return dropped;
}

uint64_t pool_dropped_as_last_counted(void)
{
    return atomic_load(&pool.dropped);
}

static uint32_t reserved_chunks(void)
{
    return pool_journal.chunk_count / 4;
}

uint32_t pool_free_chunks(void)
{
    return atomic_load_explicit(&pool.free_count, memory_order_relaxed);
}

bool pool_has_unreserved(uint32_t chunks)
{
    return pool_free_chunks() >= reserved_chunks() + chunks;
}

bool pool_could_hold(size_t chunks)
{
    /* An eighth is left out for the chunks that other threads are filling. */
    return chunks + reserved_chunks() <= pool_journal.chunk_count * 7 / 8;
}

bool pool_admits(pool_account account, size_t size)
{
    if (account.priority == PRIORITY_LAST) {
        return true;
    }
    uint32_t free_chunks = pool_free_chunks();
    if (free_chunks <= CHUNKS_FOR_LAST) {
        return false;
    }
    size_t allowed = (size_t)(free_chunks - CHUNKS_FOR_LAST) * (JOURNAL_CHUNK_BYTES / 8) * eighths[account.priority];
    size_t held = atomic_load_explicit(&charged[account.kind][account.severity], memory_order_relaxed);
    /* A short record may overshoot, so that a caller can ask before it has measured the record. */
    if (size <= JOURNAL_CHUNK_BYTES) {
        return held < allowed;
    }
    return held + size <= allowed;
}

bool pool_refuses(pool_account account)
{
    return !pool_has_unreserved(1) && !pool_admits(account, 0);
}

void pool_charge(pool_account account, size_t size)
{
    atomic_fetch_add_explicit(&charged[account.kind][account.severity], (uint32_t)size, memory_order_relaxed);
}

/* The caller has reserved a chunk by lowering `free_count`. This also raises the header's high-water mark of used
 * chunks. */
static uint32_t pop_chunk(void)
{
    uint32_t index = 0;
    index_stack_pop(&pool.free_chunks, pool.links, &index);
    _Atomic uint32_t *used = &pool_journal.header->chunks_used;
    uint32_t seen = atomic_load(used);
    while (seen <= index && !atomic_compare_exchange_weak(used, &seen, index + 1)) {
        /* Another thread raised it meanwhile, so compare again. */
    }
    return index;
}

void pool_prefetch(void)
{
    uint32_t next;
    if (index_stack_peek(&pool.free_chunks, &next)) {
        OS_PREFETCH_FOR_WRITE(&pool.links[next]);
        OS_PREFETCH_FOR_WRITE(&pool_journal.chunks[next]);
        for (size_t at = 0; at < POOL_PREFETCH_BYTES; at += POOL_CACHE_LINE_BYTES) {
            OS_PREFETCH_FOR_WRITE(journal_chunk_data(&pool_journal, next) + at);
        }
    }
}

/* Takes a chain of `chunks`, provided that at least `left_free` remain. */
static uint32_t take(uint32_t chunks, uint32_t left_free, uint32_t thread)
{
    uint32_t free_count = pool_free_chunks();
    do {
        if (free_count < left_free + chunks) {
            return JOURNAL_NO_CHUNK;
        }
    } while (!atomic_compare_exchange_weak(&pool.free_count, &free_count, free_count - chunks));

    uint32_t first = JOURNAL_NO_CHUNK;
    for (uint32_t left = chunks; left > 0; left--) {
        uint32_t index = pop_chunk();
        pool_journal.chunks[index].next = first;
        first = index;
    }
    journal_chunk *chunk = &pool_journal.chunks[first];
    chunk->serial = atomic_fetch_add_explicit(&pool.serials, 1, memory_order_relaxed) + 1;
    chunk->thread = thread;
    atomic_store_explicit(&chunk->filled, 0, memory_order_relaxed);
    return first;
}

uint32_t pool_take_own(uint32_t chunks, uint32_t thread)
{
    return take(chunks, reserved_chunks(), thread);
}

uint32_t pool_take_shared(record_priority priority, uint32_t chunks, uint32_t stream)
{
    uint32_t first = take(chunks, priority == PRIORITY_LAST ? 0 : CHUNKS_FOR_LAST, stream);
    if (first != JOURNAL_NO_CHUNK) {
        pool_journal.chunks[first].is_shared = true;
    }
    return first;
}

void pool_set_state(uint32_t chunk, journal_chunk_state state)
{
    atomic_store_explicit(&pool_journal.chunks[chunk].state, state, memory_order_release);
}

/* Walks the records of a shared chunk and undoes pool_charge for each. */
static void refund_records(uint32_t chunk)
{
    size_t filled = atomic_load(&pool_journal.chunks[chunk].filled);
    record_header header;
    for (size_t at = 0; at < filled && at + sizeof header <= JOURNAL_CHUNK_BYTES; at += record_padded(header.size)) {
        memcpy(&header, journal_chunk_data(&pool_journal, chunk) + at, sizeof header);
        if (header.size < sizeof header) {
            return; /* A stray write by the game has damaged the chunk. */
        }
        atomic_fetch_sub_explicit(&charged[header.kind % RECORD_KIND_COUNT][header.flags & RECORD_SEVERITY_MASK],
                                  header.size, memory_order_relaxed);
    }
}

void pool_release(uint32_t chunk)
{
    pool_set_state(chunk, CHUNK_FREE);
    if (pool_journal.chunks[chunk].is_shared) {
        refund_records(chunk);
        pool_journal.chunks[chunk].is_shared = false;
    }
    index_stack_push(&pool.free_chunks, pool.links, chunk);
    atomic_fetch_add(&pool.free_count, 1);
}

void pool_forget_parent(void)
{
    memset(&pool, 0, sizeof pool);
    pool_journal = (journal){0};
}
