/* The hot path: inline forms of record.h for the common case, in which the thread has room, the site is cached and
 * the world is open. Each returns NULL or false where that does not hold, having written nothing, and the caller
 * then takes the general way. */
#ifndef RECORD_HOT_H
#define RECORD_HOT_H

#include "journal/format.h"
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

static OS_ALWAYS_INLINE void hot_end(recorder *thread, record_header *header, const uint8_t *end)
{
    size_t size = (size_t)(end - (const uint8_t *)header);
    header->size = (uint32_t)size;
    recorder_publish(thread, size);
}

enum {
    HOT_SHORT_STRING_BYTES = 8,
    /* What hot_pack may write before it has to look at the limit. */
    HOT_ARGUMENT_BYTES = FORMAT_PLAN_MAX_ARGUMENTS * 8,
};

/* Copies the rest of a string that has not ended within its first bytes. NULL where it does not fit. */
uint8_t *hot_pack_long_string(recorder *thread, uint8_t *at, const char *rest);

static OS_ALWAYS_INLINE uint8_t *hot_pack_string(recorder *thread, uint8_t *at, const char *text)
{
    text = text != NULL ? text : FORMAT_NULL_STRING;
    OS_UNROLL
    for (size_t i = 0; i < HOT_SHORT_STRING_BYTES; i++) {
        char c = text[i];
        at[i] = (uint8_t)c;
        if (c == '\0') {
            return at + i + 1;
        }
    }
    return hot_pack_long_string(thread, at + HOT_SHORT_STRING_BYTES, text + HOT_SHORT_STRING_BYTES);
}

/* Packs printf arguments by the site's plan, and returns their end. On NULL it has left the recorder, and the
 * caller starts over with a fresh va_list. */
static OS_ALWAYS_INLINE uint8_t *hot_pack(recorder *thread, uint8_t *at, ph_site *site, va_list *arguments)
{
    for (uint64_t plan = atomic_load_explicit(site_cached_plan(site), memory_order_relaxed); plan != 0; plan >>= 4) {
        unsigned argument = plan & 15;
        if (argument == FORMAT_INT) {
            int value = va_arg(*arguments, int);
            memcpy(at, &value, sizeof value);
            at += sizeof value;
        } else if (argument == FORMAT_DOUBLE) {
            double value = va_arg(*arguments, double);
            memcpy(at, &value, sizeof value);
            at += sizeof value;
        } else if (argument == FORMAT_INT64) {
            long long value = va_arg(*arguments, long long);
            memcpy(at, &value, sizeof value);
            at += sizeof value;
        } else if (argument != FORMAT_STRING ||
                   (at = hot_pack_string(thread, at, va_arg(*arguments, const char *))) == NULL) {
            recorder_leave(thread);
            return NULL;
        }
    }
    return at;
}

/* A whole record of `prefix` and printf text. */
static OS_ALWAYS_INLINE bool hot_printf(uint8_t kind, ph_site *site, ph_ref where, ph_severity severity,
                                        const void *prefix, size_t prefix_size, va_list *arguments)
{
    recorder *thread = recorder_current;
    record_header *header =
        site != NULL ? hot_begin(thread, kind, site, where, severity, prefix_size + HOT_ARGUMENT_BYTES) : NULL;
    if (header == NULL) {
        return false;
    }
    uint8_t *at = (uint8_t *)(header + 1);
    if (prefix_size > 0) {
        memcpy(at, prefix, prefix_size);
    }
    at = hot_pack(thread, at + prefix_size, site, arguments);
    if (at != NULL) {
        hot_end(thread, header, at);
    }
    return at != NULL;
}

#endif
