/* The calls that a provider makes. They only pack their arguments: the writer does the formatting. */
#include "server/features/snapshots/snapshot.h"

#include "server/core/problems.h"
#include "storage/base/text.h"
#include "storage/journal/format.h"

void snapshot_begin(ph_snapshot *snapshot, ph_ref owner)
{
    buffer_clear(&snapshot->packed);
    snapshot->owner = owner;
    snapshot->rows_left_out = 0;
    snapshot->section_at = snapshot->last_row_at = 0;
}

void snapshot_add_string(ph_snapshot *snapshot, const char *text)
{
    text = text_or(text, "");
    buffer_append(&snapshot->packed, text, strnlen(text, TEXT_MAX_BYTES + 1));
    buffer_append_char(&snapshot->packed, '\0');
}

static void add_byte(ph_snapshot *snapshot, unsigned value)
{
    buffer_append_char(&snapshot->packed, (char)value);
}

static void add_row_start(ph_snapshot *snapshot, snapshot_op op, const char *row_name)
{
    add_byte(snapshot, op);
    if (snapshot_op_is_row(op)) {
        snapshot->last_row_at = snapshot->packed.size;
        snapshot_add_string(snapshot, row_name);
    }
}

bool snapshot_add(ph_snapshot *snapshot, snapshot_op op, const char *row_name)
{
    if (snapshot == NULL) {
        return false;
    }
    if (snapshot->packed.size >= SNAPSHOT_MAX_BYTES) {
        snapshot->rows_left_out += snapshot_op_is_row(op);
        return false;
    }
    add_row_start(snapshot, op, row_name);
    return true;
}

static void append_bytes(void *packed, const void *data, size_t size)
{
    buffer_append(packed, data, size);
}

void snapshot_add_printf(ph_snapshot *snapshot, const char *format, va_list arguments)
{
    format = text_or(format, "");
    buffer_append_string(&snapshot->packed, format);
    format_pack(format, arguments, append_bytes, &snapshot->packed);
}

void snapshot_end(ph_snapshot *snapshot)
{
    ARRAY_FREE(&snapshot->trunks);
    map_free(&snapshot->shared_branches);
    ARRAY_FREE(&snapshot->parents_at);
    map_free(&snapshot->controls_by_path);
    if (snapshot->rows_left_out > 0) {
        add_row_start(snapshot, SNAPSHOT_STATUS, "Porthole");
        add_byte(snapshot, PH_STATE_WARNING);
        snapshot_add_string(snapshot, "%llu more rows are past the limit of 8 MiB for one snapshot");
        buffer_append(&snapshot->packed, &snapshot->rows_left_out, sizeof snapshot->rows_left_out);
    }
}

void ph_snap_section(ph_snapshot *snapshot, const char *name)
{
    if (snapshot_add(snapshot, SNAPSHOT_SECTION, NULL)) {
        snapshot->section_at = snapshot->packed.size;
        snapshot->last_row_at = snapshot->parents_at.count = 0;
        snapshot_add_string(snapshot, name);
    }
}

void ph_snap_push(ph_snapshot *snapshot)
{
    if (snapshot_add(snapshot, SNAPSHOT_PUSH, NULL) && !ARRAY_PUSH(&snapshot->parents_at, snapshot->last_row_at)) {
        snapshot->packed.failed = true;
    }
}

void ph_snap_pop(ph_snapshot *snapshot)
{
    if (snapshot_add(snapshot, SNAPSHOT_POP, NULL) && snapshot->parents_at.count > 0) {
        snapshot->last_row_at = snapshot->parents_at.items[--snapshot->parents_at.count];
    }
}

void ph_snap_text(ph_snapshot *snapshot, const char *name, const char *format, ...)
{
    if (snapshot_add(snapshot, SNAPSHOT_TEXT, name)) {
        va_list arguments;
        va_start(arguments, format);
        snapshot_add_printf(snapshot, format, arguments);
        va_end(arguments);
    }
}

void ph_snap_number(ph_snapshot *snapshot, const char *name, double value)
{
    if (snapshot_add(snapshot, SNAPSHOT_NUMBER, name)) {
        buffer_append(&snapshot->packed, &value, sizeof value);
    }
}

void ph_snap_bool(ph_snapshot *snapshot, const char *name, bool value)
{
    if (snapshot_add(snapshot, SNAPSHOT_BOOL, name)) {
        add_byte(snapshot, value);
    }
}

void ph_snap_status(ph_snapshot *snapshot, const char *name, ph_state state, const char *format, ...)
{
    if (snapshot_add(snapshot, SNAPSHOT_STATUS, name)) {
        add_byte(snapshot, state);
        va_list arguments;
        va_start(arguments, format);
        snapshot_add_printf(snapshot, format, arguments);
        va_end(arguments);
    }
}

void ph_snap_ratio(ph_snapshot *snapshot, const char *name, double value, const char *text)
{
    if (snapshot_add(snapshot, SNAPSHOT_RATIO, name)) {
        buffer_append(&snapshot->packed, &value, sizeof value);
        add_byte(snapshot, text != NULL);
        snapshot_add_string(snapshot, text);
    }
}

void ph_snap_person(ph_snapshot *snapshot, const char *name, const char *id, ph_state state, const char *roles)
{
    if (snapshot_add(snapshot, SNAPSHOT_PERSON, name)) {
        snapshot_add_string(snapshot, id);
        add_byte(snapshot, state);
        snapshot_add_string(snapshot, roles);
    }
}

void ph_snap_asset(ph_snapshot *snapshot, const char *name, const char *path)
{
    if (snapshot_add(snapshot, SNAPSHOT_ASSET, name)) {
        snapshot_add_string(snapshot, path);
    }
}

void ph_snap_severity(ph_snapshot *snapshot, ph_severity severity)
{
    if (snapshot_add(snapshot, SNAPSHOT_SEVERITY, NULL)) {
        add_byte(snapshot, severity);
    }
}

void ph_snap_badge(ph_snapshot *snapshot, ph_state state, const char *text)
{
    if (snapshot_add(snapshot, SNAPSHOT_BADGE, NULL)) {
        add_byte(snapshot, state);
        snapshot_add_string(snapshot, text);
    }
}

void ph_snap_summary_sized(ph_snapshot *snapshot, const ph_summary *summary, size_t summary_size)
{
    ph_summary given;
    options_read(&given, sizeof given, summary, summary_size);
    if (snapshot_add(snapshot, SNAPSHOT_SUMMARY, NULL)) {
        snapshot_add_string(snapshot, given.name);
        snapshot_add_string(snapshot, given.headline);
        snapshot_add_string(snapshot, given.detail);
        add_byte(snapshot, given.state);
        add_byte(snapshot, given.active);
    }
}
