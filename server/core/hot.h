/* The hot path: inline forms of record.h for the common case, in which the thread has room, the site is cached and the
 * world is open. Otherwise each returns NULL or false, having written nothing, and the caller falls back on the general
 * path in record.h.
 *
 * Up to four arguments, one of them a short string, go through with no branch taken. A site is the static struct of one
 * call in the game's source. Its plan says how many 64-bit words of arguments its format takes, and which of them are
 * strings. The words are copied as they are, and the writer formats them later. */
#ifndef CORE_HOT_H
#define CORE_HOT_H

#include "server/core/record.h"
#include "server/core/string_block.h"

/* Starts a record with up to `max_body_size` bytes after its header. End it with hot_end, or with recorder_leave
 * to take it back. `site` may be NULL. */
static OS_ALWAYS_INLINE record_header *hot_begin(recorder *thread, uint8_t kind, ph_site *site, ph_ref where,
                                                 unsigned flags, size_t max_body_size)
{
    if (!OS_LIKELY(thread != NULL)) {
        return NULL;
    }
    recorder_enter(thread);
    uint32_t id = site != NULL ? atomic_load_explicit(site_cached_id(site), memory_order_acquire) : 0;
    world_slot *world = &world_slots[world_slot_index(where.world)];
    record_header *header = (record_header *)(void *)thread->cursor;
    if (!OS_LIKELY((uintptr_t)(header + 1) + max_body_size <=
                   atomic_load_explicit(&thread->limit, memory_order_relaxed)) ||
        !OS_LIKELY(site == NULL || id >= thread->first_site_id) ||
        !OS_LIKELY(atomic_load_explicit(&world->handle, memory_order_acquire) == where.world)) {
        recorder_leave(thread);
        return NULL;
    }
    OS_PREFETCH_FOR_WRITE((uint8_t *)header + POOL_PREFETCH_BYTES);
    /* Records longer than a cache line would skip some lines, and each of those stalls for the writer's core. */
    if (sizeof *header + max_body_size > POOL_CACHE_LINE_BYTES) {
        OS_PREFETCH_FOR_WRITE((uint8_t *)header + POOL_PREFETCH_BYTES + POOL_CACHE_LINE_BYTES);
    }
    record_fill_header(header, kind, id, where, flags, world);
    return header;
}

/* The stamp comes last, so that the stores before it finish while the processor reads its counter. */
static OS_ALWAYS_INLINE void hot_end(recorder *thread, record_header *header, const uint8_t *end)
{
    header->size = (uint32_t)(end - (const uint8_t *)header);
    uint8_t *next = (uint8_t *)record_padded((uintptr_t)end);
    uint32_t filled = (uint32_t)(next - thread->start);
    _Atomic uint32_t *published = thread->filled;
    thread->cursor = next;
    header->stamp = os_counter();
    atomic_store_explicit(published, filled, memory_order_release);
    recorder_leave(thread);
}

/* Room for every word, and for the first block of each as a string. */
enum {
    HOT_BLOCKS_BYTES = FORMAT_MAX_WORDS * FORMAT_BLOCK_BYTES,
    HOT_WORDS_BYTES = FORMAT_MAX_WORDS * 8 + HOT_BLOCKS_BYTES
};

/* Copies the blocks that a string lies in, and returns their end. Returns NULL if they do not fit. */
static OS_ALWAYS_INLINE uint8_t *hot_add_string(recorder *thread, uint8_t *at, uintptr_t address)
{
    if (!OS_LIKELY(address != 0)) {
        return at;
    }
    if (!OS_LIKELY(string_block_copy(at, address))) {
        address -= address % FORMAT_BLOCK_BYTES;
        do {
            at += FORMAT_BLOCK_BYTES;
            address += FORMAT_BLOCK_BYTES;
            if (!OS_LIKELY((size_t)(at - thread->start) + HOT_BLOCKS_BYTES <= JOURNAL_CHUNK_BYTES)) {
                return NULL;
            }
        } while (!string_block_copy(at, address));
    }
    return at + FORMAT_BLOCK_BYTES;
}

/* This copies one word at a time, as the caller has just stored them. A wider load would defeat store forwarding. */
static OS_ALWAYS_INLINE void hot_copy_four_words(uint8_t *to, const volatile uint64_t *words)
{
    OS_UNROLL
    for (size_t i = 0; i < 4; i++) {
        memcpy(to + i * sizeof *words, &(uint64_t){words[i]}, sizeof *words);
        atomic_signal_fence(memory_order_seq_cst);
    }
}

/* Starts a record, leaves `prefix_size` bytes for the caller, and adds the printf arguments by the site's plan.
 * Returns their end. Errors take the general path, which counts them. */
static OS_ALWAYS_INLINE uint8_t *hot_begin_words(recorder *thread, uint8_t kind, ph_site *site, ph_ref where,
                                                 ph_severity severity, size_t prefix_size, const uint64_t *words)
{
    uint32_t plan = atomic_load_explicit(site_cached_plan(site), memory_order_relaxed);
    if (!OS_LIKELY(severity < PH_ERROR)) {
        return NULL;
    }
    record_header *header = hot_begin(thread, kind, site, where, plan + severity, prefix_size + HOT_WORDS_BYTES);
    if (header == NULL) {
        return NULL;
    }
    uint8_t *at = (uint8_t *)(header + 1) + prefix_size;
    if (!OS_LIKELY(plan != PLAN_OF_NO_WORDS)) {
        return at;
    }
    hot_copy_four_words(at, words);
    size_t size = plan_words_size(plan);
    if (!OS_LIKELY(size <= 4 * sizeof *words)) {
        hot_copy_four_words(at + 4 * sizeof *words, words + 4);
    }
    at += size;
    uint32_t strings = plan_strings(plan);
    if (OS_LIKELY(strings != 0)) {
        do {
            at = hot_add_string(thread, at, (uintptr_t)words[os_lowest_bit(strings)]);
            if (!OS_LIKELY(at != NULL)) {
                recorder_leave(thread);
                return NULL;
            }
            strings &= strings - 1; /* This clears the lowest bit that is set. */
        } while (!OS_LIKELY(strings == 0));
    }
    return at;
}

/* Finishes a record from hot_begin_words: fills in the prefix that it left room for, and publishes the record. */
static OS_ALWAYS_INLINE void hot_end_words(recorder *thread, const void *prefix, size_t prefix_size, const uint8_t *end)
{
    record_header *header = (record_header *)(void *)thread->cursor;
    if (prefix_size > 0) {
        memcpy(header + 1, prefix, prefix_size);
    }
    hot_end(thread, header, end);
}

/* Writes a whole record of `prefix` and printf text. If this returns false, pass the same to record_words. */
static OS_ALWAYS_INLINE bool hot_words(uint8_t kind, ph_site *site, ph_ref where, ph_severity severity,
                                       const void *prefix, size_t prefix_size, const uint64_t *words)
{
    recorder *thread = recorder_current;
    const uint8_t *end = hot_begin_words(thread, kind, site, where, severity, prefix_size, words);
    if (OS_LIKELY(end != NULL)) {
        hot_end_words(thread, prefix, prefix_size, end);
    }
    return end != NULL;
}

#endif
