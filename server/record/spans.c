/* Recording spans. A thread keeps a few slots of the spans it ended, so that most spans touch nothing shared. */
#include "record/handles.h"
#include "record/hot.h"
#include "record/problems.h"

enum { MAX_OPEN_SPANS = 10000 };

static handle_table spans;

void spans_reset(void)
{
    handles_close_all(&spans);
}

static OS_ALWAYS_INLINE uint8_t spare_count(recorder *thread)
{
    return atomic_load_explicit(&thread->spare_slot_count, memory_order_relaxed);
}

static OS_ALWAYS_INLINE void set_spare_count(recorder *thread, unsigned count)
{
    atomic_store_explicit(&thread->spare_slot_count, (uint8_t)count, memory_order_relaxed);
}

static OS_ALWAYS_INLINE ph_span open_in_spare_slot(recorder *thread)
{
    unsigned count = spare_count(thread) - 1u;
    set_spare_count(thread, count);
    return handle_open_in(&spans, thread->spare_slots[count]);
}

static ph_span open_span(void)
{
    if (recorder_current != NULL && spare_count(recorder_current) > 0) {
        return open_in_spare_slot(recorder_current);
    }
    ph_span span = handle_open(&spans, MAX_OPEN_SPANS);
    return span != 0 ? span : handle_open(&spans, MAX_OPEN_SPANS + recorders_count_spare_slots());
}

OS_NEVER_INLINE ph_span ph_span_begin_v(ph_site *site, ph_ref where, const char *format, va_list arguments)
{
    if (!PH_ON_(PH_SWITCH_TIMELINE)) {
        return 0;
    }
    ph_span span = open_span();
    record_head head = {.kind = RECORD_SPAN_BEGIN, .priority = PRIORITY_NORMAL, .where = where};
    if (span == 0) {
        record_count_refused_span();
    } else if (!record_printf(&head, &RECORD_VALUE(span), 1, site, format, arguments)) {
        handle_close(&spans, span);
        span = 0;
    }
    return span;
}

/* Packs the text after room for the handle. NULL where the general way has to be taken. */
static OS_ALWAYS_INLINE uint8_t *pack_after_handle(recorder *thread, record_header *header, ph_site *site,
                                                   va_list *arguments)
{
    return header != NULL ? hot_pack(thread, (uint8_t *)(header + 1) + sizeof(ph_span), site, arguments) : NULL;
}

static OS_ALWAYS_INLINE ph_span begin_hot(ph_site *site, ph_ref where, va_list *arguments)
{
    recorder *thread = recorder_current;
    if (!OS_LIKELY(PH_ON_(PH_SWITCH_TIMELINE) && site != NULL && thread != NULL && spare_count(thread) > 0)) {
        return 0;
    }
    record_header *header =
        hot_begin(thread, RECORD_SPAN_BEGIN, site, where, PH_INFO, sizeof(ph_span) + HOT_ARGUMENT_BYTES);
    const uint8_t *end = pack_after_handle(thread, header, site, arguments);
    if (end == NULL) {
        return 0;
    }
    ph_span span = open_in_spare_slot(thread);
    memcpy(header + 1, &span, sizeof span);
    hot_end(thread, header, end);
    return span;
}

ph_span ph_span_begin_at(ph_site *site, ph_ref where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ph_span span = begin_hot(site, where, &arguments);
    va_end(arguments);
    if (!OS_LIKELY(span != 0)) {
        va_list again;
        va_start(again, format);
        span = ph_span_begin_v(site, where, format, again);
        va_end(again);
    }
    return span;
}

OS_NEVER_INLINE void ph_span_end_v(ph_site *site, ph_span span, ph_severity severity, const char *format,
                                   va_list arguments)
{
    if (handle_is_open(&spans, span)) {
        record_head head = {.kind = RECORD_SPAN_END, .priority = PRIORITY_VITAL, .severity = severity};
        record_printf(&head, &RECORD_VALUE(span), 1, site, format, arguments);
        handle_close(&spans, span);
    } else if (span != 0) {
        record_misuse("A span was ended twice, or is from an earlier session (%s:%d)",
                      site != NULL && site->file != NULL ? site->file : "?", site != NULL ? site->line : 0);
    }
}

/* The handle is closed while the thread is busy, so that ph_stop cannot come between the test and the store. */
static OS_ALWAYS_INLINE bool end_hot(ph_site *site, ph_span span, ph_severity severity, va_list *arguments)
{
    recorder *thread = recorder_current;
    if (!OS_LIKELY(site != NULL && thread != NULL && spare_count(thread) < RECORDER_SPARE_SLOTS &&
                   handle_is_open(&spans, span))) {
        return false;
    }
    record_header *header =
        hot_begin(thread, RECORD_SPAN_END, site, ph_in(PH_DEFAULT_WORLD), severity, sizeof span + HOT_ARGUMENT_BYTES);
    const uint8_t *end = pack_after_handle(thread, header, site, arguments);
    if (end == NULL) {
        return false;
    }
    memcpy(header + 1, &span, sizeof span);
    atomic_store_explicit(&spans.latest[handle_slot(span)], span | HANDLE_CLOSED, memory_order_relaxed);
    thread->spare_slots[spare_count(thread)] = (uint16_t)handle_slot(span);
    set_spare_count(thread, spare_count(thread) + 1u);
    hot_end(thread, header, end);
    return true;
}

void ph_span_end_at(ph_site *site, ph_span span, ph_severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bool is_done = span == 0 || end_hot(site, span, severity, &arguments);
    va_end(arguments);
    if (!OS_LIKELY(is_done)) {
        va_list again;
        va_start(again, format);
        ph_span_end_v(site, span, severity, format, again);
        va_end(again);
    }
}

void ph_span_close(ph_span span)
{
    static ph_site site = {.file = "ph_span_close", .cache_id_ = 1};
    ph_span_end_at(&site, span, PH_INFO, "%s", "");
}
