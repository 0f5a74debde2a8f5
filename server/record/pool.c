/* Creating the journal, and handing out its chunks without a lock. */
#include "record/pool.h"

#include "os/os.h"
#include "record/index_stack.h"
#include "record/problems.h"

#include <stdlib.h>

journal pool_journal;

static struct {
    os_mapping mapping;
    buffer path;
    _Atomic uint32_t *links;
    index_stack free_chunks;     /* a stack, so that a quiet game keeps to a few warm chunks */
    _Atomic uint32_t free_count; /* lowered before a pop and raised after a push, so a pop never finds none */
    _Atomic uint64_t serials;
} pool;

/* The part of the journal that each priority leaves for those after it, in 64ths. */
static const uint32_t kept_64ths[] = {
    [PRIORITY_BULK] = 16, [PRIORITY_NORMAL] = 8, [PRIORITY_FRAME] = 6, [PRIORITY_PROBLEM] = 4, [PRIORITY_VITAL] = 0};

bool pool_path_in_memory(buffer *path, const char *session_id)
{
    buffer_clear(path);
    if (os_memory_folder() != NULL) {
        buffer_printf(path, "%s/porthole-%s.journal", os_memory_folder(), session_id);
    }
    return path->size > 0;
}

void pool_path_beside(buffer *path, const char *session_path)
{
    buffer_clear(path);
    buffer_printf(path, "%s.journal", session_path);
}

static bool map_journal(const char *session_id, const char *session_path, size_t size, failure *why)
{
    if (pool_path_in_memory(&pool.path, session_id) &&
        os_mapping_create(&pool.mapping, buffer_text(&pool.path), size, &(failure){0})) {
        return true;
    }
    failure cause = {0};
    pool_path_beside(&pool.path, session_path);
    if (os_mapping_create(&pool.mapping, buffer_text(&pool.path), size, &cause)) {
        return true;
    }
    buffer_free(&pool.path);
    problem_report("journal_in_memory", "A crash would lose the last records, as the journal has no file: %s",
                   cause.message);
    return os_mapping_create(&pool.mapping, NULL, size, why);
}

bool pool_open(const char *session_id, const char *session_path, size_t size, failure *why)
{
    uint32_t count = journal_chunks_in(size);
    pool.links = calloc(count, sizeof *pool.links);
    if (pool.links == NULL || !map_journal(session_id, session_path, size, why)) {
        pool_close(false);
        return fail_out_of_memory(why);
    }
    pool_journal = journal_at(pool.mapping.data, size);
    journal_header *header = pool_journal.header;
    memcpy(header->magic, JOURNAL_MAGIC, sizeof header->magic);
    header->version = JOURNAL_VERSION;
    header->chunk_count = count;
    snprintf(header->session_id, sizeof header->session_id, "%s", session_id);
    snprintf(header->session_path, sizeof header->session_path, "%s", session_path);
    atomic_store(&pool.free_chunks, 0);
    for (uint32_t index = count; index-- > 0;) {
        index_stack_push(&pool.free_chunks, pool.links, index);
    }
    atomic_store(&pool.free_count, count);
    return true;
}

void pool_abandon(bool keep_file)
{
    if (!keep_file && pool.path.size > 0) {
        os_file_remove(buffer_text(&pool.path));
    }
    buffer_free(&pool.path);
    pool.mapping = (os_mapping){0};
}

void pool_close(bool keep_file)
{
    os_mapping_close(&pool.mapping);
    free((void *)pool.links);
    pool.links = NULL;
    pool_journal = (journal){0};
    pool_abandon(keep_file);
}

static uint32_t kept_chunks(record_priority priority)
{
    return pool_journal.chunk_count * kept_64ths[priority] / 64;
}

uint32_t pool_free_chunks(void)
{
    return atomic_load_explicit(&pool.free_count, memory_order_relaxed);
}

bool pool_has_room(record_priority priority, uint32_t chunks)
{
    return pool_free_chunks() >= kept_chunks(priority) + chunks;
}

bool pool_could_hold(record_priority priority, size_t chunks)
{
    /* A quarter is left out for the chunks that other threads are filling. */
    return chunks + kept_chunks(priority) <= pool_journal.chunk_count * 3 / 4;
}

static uint32_t pop_chunk(void)
{
    uint32_t index = 0;
    index_stack_pop(&pool.free_chunks, pool.links, &index);
    _Atomic uint32_t *used = &pool_journal.header->chunks_used;
    for (uint32_t seen = atomic_load(used); seen <= index && !atomic_compare_exchange_weak(used, &seen, index + 1);) {
    }
    return index;
}

void pool_prefetch(void)
{
    uint32_t next;
    if (index_stack_peek(&pool.free_chunks, &next)) {
        OS_PREFETCH_FOR_WRITE(&pool.links[next]);
        OS_PREFETCH_FOR_WRITE(&pool_journal.chunks[next]);
        for (size_t at = 0; at < POOL_PREFETCH_BYTES; at += 64) {
            OS_PREFETCH_FOR_WRITE(journal_chunk_data(&pool_journal, next) + at);
        }
    }
}

uint32_t pool_take(record_priority priority, uint32_t chunks, uint32_t thread)
{
    uint32_t free_count = pool_free_chunks();
    do {
        if (free_count < kept_chunks(priority) + chunks) {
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

void pool_set_state(uint32_t chunk, journal_chunk_state state)
{
    atomic_store_explicit(&pool_journal.chunks[chunk].state, state, memory_order_release);
}

void pool_release(uint32_t chunk)
{
    pool_set_state(chunk, CHUNK_FREE);
    index_stack_push(&pool.free_chunks, pool.links, chunk);
    atomic_fetch_add(&pool.free_count, 1);
}
