/* The functions that stand in for macros, inline functions and printf calls, for the bindings of other languages. */
#include "server/core/record.h"
#include "storage/base/text.h"

/* A text as the arguments of a printf call. The extra byte makes the writer mark a long text as cut. */
#define AS_PRINTF(text, length) "%.*s", precision_of(text, length), text_or(text, "")

static int precision_of(const char *text, size_t length)
{
    if (text == NULL) {
        return 0;
    }
    return length <= TEXT_MAX_BYTES ? (int)length : TEXT_MAX_BYTES + 1;
}

/* A kept site remembers its first format, so the printf calls get a copy that remembers nothing. */
static ph_site copy_of(const ph_site *site)
{
    if (site == NULL) {
        return (ph_site){0};
    }
    return (ph_site){.source = site->source, .category = site->category, .file = site->file, .line = site->line};
}

const char *ph_version(void)
{
    return PH_VERSION;
}

bool ph_is_running(void)
{
    return PH_ON_(PH_RUNNING_);
}

void ph_site_keep(ph_site *site)
{
    if (site != NULL && site->cache_id_ == 0) {
        site->cache_id_ = 1;
    }
}

double ph_variable_get(const ph_variable *variable)
{
    return variable != NULL ? ph_variable_double(variable) : 0;
}

const char *ph_variable_get_string(const ph_variable *variable)
{
    return variable != NULL ? text_or(ph_variable_string(variable), "") : "";
}

void ph_zone_object_id(ph_zone zone, ph_world world, uint64_t id)
{
    ph_zone_object(zone, ph_obj(world, id));
}

void ph_snap_plain_text(ph_snapshot *snapshot, const char *name, const char *text, size_t length)
{
    ph_snap_text(snapshot, name, AS_PRINTF(text, length));
}

void ph_snap_status_text(ph_snapshot *snapshot, const char *name, ph_state state, const char *text, size_t length)
{
    ph_snap_status(snapshot, name, state, AS_PRINTF(text, length));
}

void ph_snap_node_text(ph_snapshot *snapshot, ph_branch branch, uint64_t id, const char *name, const char *text,
                       size_t length)
{
    ph_snap_node(snapshot, branch, id, name, AS_PRINTF(text, length));
}

void ph_report_entry_text(ph_report report, const ph_report_entry_desc *desc, size_t desc_size, const char *text,
                          size_t length)
{
    ph_report_entry_with_sized(report, desc_size, desc, AS_PRINTF(text, length));
}

void ph_report_meta_text(ph_report report, const char *key, const char *text, size_t length)
{
    ph_report_meta(report, key, AS_PRINTF(text, length));
}

void ph_report_batch_text(ph_ref where, const char *source, const char *type, ph_severity severity, const char *text,
                          size_t length)
{
    ph_report_batch(where, source, type, severity, AS_PRINTF(text, length));
}

void ph_call_print_text(ph_call *call, const char *text, size_t length)
{
    ph_call_print(call, AS_PRINTF(text, length));
}

void ph_call_fail_text(ph_call *call, const char *text, size_t length)
{
    ph_call_fail(call, AS_PRINTF(text, length));
}

void ph_log_errno_text(const ph_site *site, ph_log_channel channel, int error, const char *text, size_t length)
{
    ph_site copy = copy_of(site);
    ph_log_errno_at(&copy, channel, error, AS_PRINTF(text, length));
}

void ph_log_stack_text(const ph_site *site, ph_log_channel channel, ph_severity severity, const char *text,
                       size_t length)
{
    ph_site copy = copy_of(site);
    ph_log_stack_at(&copy, channel, severity, AS_PRINTF(text, length));
}

void ph_ensure_failed_text(const ph_site *site, ph_ref where, const char *condition, const char *text, size_t length)
{
    ph_site copy = copy_of(site);
    if (precision_of(text, length) > 0) {
        ph_ensure_failed_at(&copy, where, condition, AS_PRINTF(text, length));
    } else {
        ph_ensure_failed_at(&copy, where, condition, NULL);
    }
}
