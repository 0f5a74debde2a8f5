/* The hot path: inline forms of record.h for the common case, in which the thread has room, the site is cached and
 * the world is open. Each returns NULL or false where that does not hold, having written nothing, and the caller
 * then takes the general way. */
#ifndef RECORD_HOT_H
#define RECORD_HOT_H

#include "record/record.h"

/* Starts a record with up to `max_body_size` bytes after its header. End it with hot_end, or with recorder_leave
 * to take it back. `site` may be NULL. */
static OS_ALWAYS_INLINE record_header *hot_begin(recorder *thread, uint8_t kind, ph_site *site, ph_ref where,
                                                 ph_severity severity, size_t max_body_size)
{
    if (!OS_LIKELY(thread != NULL)) {
        return NULL;
    }
    recorder_enter(thread);
    uint32_t id = site != NULL ? atomic_load_explicit(site_cached_id(site), memory_order_acquire) : 0;
    world_slot *world = world_slot_of(where.world);
    if (!OS_LIKELY(recorder_has_room(thread, sizeof(record_header) + max_body_size) && world != NULL &&
                   (site == NULL || id >= atomic_load_explicit(&first_site_id, memory_order_relaxed)))) {
        recorder_leave(thread);
        return NULL;
    }
    record_header *header = (record_header *)(void *)thread->cursor;
    OS_PREFETCH_FOR_WRITE(thread->cursor + 512);
    record_fill_header(header, &(record_head){.kind = kind, .where = where, .severity = severity, .site = id}, world);
    return header;
}

/* The stamp comes last, so that the stores before it finish while the processor reads its counter. */
static OS_ALWAYS_INLINE void hot_end(recorder *thread, record_header *header, const uint8_t *end)
{
    size_t size = (size_t)(end - (const uint8_t *)header);
    header->size = (uint32_t)size;
    uint8_t *next = (uint8_t *)header + record_padded(size);
    uint32_t filled = (uint32_t)(next - thread->start);
    _Atomic uint32_t *published = thread->filled;
    thread->cursor = next;
    header->stamp = os_counter();
    atomic_store_explicit(published, filled, memory_order_release);
    recorder_leave(thread);
}

/* Copies the blocks that a string lies in, and returns their end. NULL where they do not fit. */
static OS_ALWAYS_INLINE uint8_t *hot_copy_string(recorder *thread, uint8_t *at, uintptr_t address)
{
    const uint64_t ones = 0x0101010101010101u;
    const uint8_t *last = thread->start + JOURNAL_CHUNK_BYTES - sizeof ones;
    uint64_t block = os_load_block(address) | ((UINT64_C(1) << (address % 8 * 8)) - 1); /* not what lies before it */
    for (; OS_LIKELY(at <= last); block = os_load_block(address += sizeof block)) {
        memcpy(at, &block, sizeof block);
        at += sizeof block;
        if ((block - ones) & ~block & (ones << 7)) { /* it has the terminator */
            return at;
        }
    }
    return NULL;
}

enum { HOT_WORDS_BYTES = FORMAT_MAX_WORDS * 8 };

/* Adds printf arguments at `at`, by the site's plan, and returns their end. On NULL it has left the recorder. */
static OS_ALWAYS_INLINE uint8_t *hot_add_words(recorder *thread, record_header *header, uint8_t *at, ph_site *site,
                                               const uint64_t *words)
{
    uint32_t plan = atomic_load_explicit(site_cached_plan(site), memory_order_relaxed);
    unsigned count = plan_word_count(plan);
    header->flags |= record_words_flag(plan);
    OS_UNROLL
    for (unsigned i = 0; i < FORMAT_MAX_WORDS; i++) {
        if (i == count) {
            break;
        }
        memcpy(at + i * sizeof *words, &words[i], sizeof *words);
    }
    at += count * sizeof *words;
    for (uint32_t strings = plan_strings(plan); strings != 0; strings &= strings - 1) {
        uintptr_t address = (uintptr_t)words[os_lowest_bit(strings)];
        if (OS_LIKELY(address != 0) && !OS_LIKELY((at = hot_copy_string(thread, at, address)) != NULL)) {
            recorder_leave(thread);
            return NULL;
        }
    }
    return at;
}

/* A whole record of `prefix` and printf text. Where this is false, record_words takes the same. */
static OS_ALWAYS_INLINE bool hot_words(uint8_t kind, ph_site *site, ph_ref where, ph_severity severity,
                                       const void *prefix, size_t prefix_size, const uint64_t *words)
{
    recorder *thread = recorder_current;
    record_header *header = hot_begin(thread, kind, site, where, severity, prefix_size + HOT_WORDS_BYTES);
    if (header == NULL) {
        return false;
    }
    uint8_t *at = (uint8_t *)(header + 1);
    if (prefix_size > 0) {
        memcpy(at, prefix, prefix_size);
    }
    at = hot_add_words(thread, header, at + prefix_size, site, words);
    if (at != NULL) {
        hot_end(thread, header, at);
    }
    return at != NULL;
}

#endif
