/* Recording events. */
#include "journal/records.h"
#include "record/hot.h"

static record_head event_head(ph_ref where, ph_severity severity)
{
    return (record_head){.kind = RECORD_EVENT, .priority = PRIORITY_NORMAL, .where = where, .severity = severity};
}

OS_NEVER_INLINE void ph_event_v(ph_site *site, ph_ref where, ph_severity severity, const char *format,
                                va_list arguments)
{
    if (PH_ON_(PH_SWITCH_TIMELINE)) {
        record_head head = event_head(where, severity);
        record_printf(&head, NULL, 0, site, format, arguments);
    }
}

void ph_event_at(ph_site *site, ph_ref where, ph_severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bool is_done = PH_ON_(PH_SWITCH_TIMELINE) && hot_printf(RECORD_EVENT, site, where, severity, NULL, 0, &arguments);
    va_end(arguments);
    if (!OS_LIKELY(is_done)) {
        va_list again;
        va_start(again, format);
        ph_event_v(site, where, severity, format, again);
        va_end(again);
    }
}

void ph_event(ph_ref where, const char *source, const char *category, ph_severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ph_event_v(&(ph_site){.source = source, .category = category}, where, severity, format, arguments);
    va_end(arguments);
}

void ph_event_text(ph_site *site, ph_ref where, ph_severity severity, const char *text, size_t length)
{
    if (PH_ON_(PH_SWITCH_TIMELINE)) {
        record_head head = event_head(where, severity);
        record_plain_text(&head, NULL, 0, site, text, length);
    }
}
