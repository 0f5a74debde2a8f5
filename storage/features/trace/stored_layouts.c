/* Loads layouts, follows their membership fields, and gives values their style. */
#include "storage/features/trace/stored_layouts.h"

#include "storage/base/text.h"
#include "storage/features/trace/scanner.h"
#include "storage/features/trace/trace_names.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_KEY_BYTES = 32 };

/* A scanner that remembers where it stands, because even a seek that stays in place runs a query. */
typedef struct placed_scanner {
    series_scanner scanner;
    int64_t step;
} placed_scanner;

/* A layout's objects before and after one step. Each has its own scanners, so that none has to go back. */
typedef struct membership {
    placed_scanner before[TRACE_BUCKETS];
    placed_scanner after[TRACE_BUCKETS];
} membership;

typedef struct layout_cache {
    cJSON *rows; /* It owns the strings. */
    layout_list layouts;
    trace_steps steps;
} layout_cache;

static bool add_described_field(layout_list *layouts, const cJSON *row)
{
    const char *name = json_get_text(row, "layout", "");
    bool is_next_layout = layouts->count == 0 || strcmp(layouts->items[layouts->count - 1].name, name) != 0;
    if (is_next_layout &&
        !ARRAY_PUSH(layouts, (stored_layout){name, .membership_id = json_get_int(row, "membership_id", 0)})) {
        return false;
    }
    described_field field = {json_get_text(row, "field", ""), json_get_int(row, "field_id", 0),
                             (value_format)(json_get_int(row, "format", 0) & SLOT_FORMAT),
                             .style = {.unit = json_get_text(row, "unit", ""),
                                       .value_names = json_get_text(row, "value_names", ""),
                                       .bit_names = json_get_text(row, "bit_names", ""),
                                       .flags = (unsigned)json_get_int(row, "flags", 0)}};
    const cJSON *scale = json_get(row, "scale");
    if (cJSON_IsRaw(scale)) {
        field.style.scale = strtod(scale->valuestring, NULL);
    }
    return ARRAY_PUSH(&layouts->items[layouts->count - 1].fields, field);
}

const layout_list *layouts_of(trace_reader *reader)
{
    static const layout_list none = {0};
    if (reader->layouts != NULL) {
        return &reader->layouts->layouts;
    }
    layout_cache *cache = reader->layouts = calloc(1, sizeof *cache);
    if (cache == NULL) {
        fail_out_of_memory(&reader->file->failure);
        return &none;
    }
    cache->rows = DB_OBJECTS(
        reader->file,
        "SELECT layout, field, format, flags, scale, unit, value_names, bit_names,"
        " (SELECT id FROM trace_fields WHERE world_id = ?1 AND name = s.field) AS field_id,"
        " (SELECT id FROM trace_fields WHERE world_id = ?1 AND name = printf(?2, s.layout) AND s.layout != '')"
        "  AS membership_id"
        " FROM trace_styles s WHERE world_id = ?1 ORDER BY membership_id, layout, position, field_id",
        db_int(reader->world_id), db_text(MEMBERSHIP_FIELD_FORMAT));
    const cJSON *row;
    cJSON_ArrayForEach (row, cache->rows) {
        if (!add_described_field(&cache->layouts, row)) {
            fail_out_of_memory(&reader->file->failure);
        }
    }
    return &cache->layouts;
}

void layouts_free(trace_reader *reader)
{
    layout_cache *cache = reader->layouts;
    if (cache == NULL) {
        return;
    }
    for (size_t i = 0; i < cache->layouts.count; i++) {
        stored_layout *layout = &cache->layouts.items[i];
        for (int bucket = 0; layout->members != NULL && bucket < TRACE_BUCKETS; bucket++) {
            scanner_free(&layout->members->before[bucket].scanner);
            scanner_free(&layout->members->after[bucket].scanner);
        }
        free(layout->members);
        ARRAY_FREE(&layout->fields);
    }
    ARRAY_FREE(&cache->layouts);
    ARRAY_FREE(&cache->steps.list);
    cJSON_Delete(cache->rows);
    free(cache);
    reader->layouts = NULL;
}

const stored_layout *layout_of_membership(trace_reader *reader, const char *field)
{
    const layout_list *layouts = layouts_of(reader);
    for (size_t i = 0; i < layouts->count && field[0] == '('; i++) {
        const stored_layout *layout = &layouts->items[i];
        size_t size = strlen(layout->name);
        if (size > 0 && strncmp(field + 1, layout->name, size) == 0 && strcmp(field + 1 + size, ")") == 0) {
            return layout;
        }
    }
    return NULL;
}

const described_field *layout_field(const stored_layout *layout, const char *name, bool is_global)
{
    for (size_t i = 0; i < layout->fields.count; i++) {
        const described_field *field = &layout->fields.items[i];
        if (((field->style.flags & FIELD_GLOBAL) != 0) == is_global && strcmp(field->name, name) == 0) {
            return field;
        }
    }
    return NULL;
}

bool fail_as_not_in_layout(failure *why, const stored_layout *layout, const char *name, size_t size)
{
    buffer names = {0};
    for (size_t i = 0; i < layout->fields.count; i++) {
        buffer_printf(&names, "%s%s", list_separator(i, layout->fields.count), layout->fields.items[i].name);
    }
    fail_with(why, FAILURE_INVALID, "%.80s has no field \"%.*s\"; it has %.700s", layout->name,
              size < 80 ? (int)size : 80, name, buffer_text(&names));
    buffer_free(&names);
    return false;
}

/* How surely a write at some step was to an object of a layout, from least to most. */
typedef enum member_rank {
    MEMBER_NOT,
    MEMBER_LATELY, /* It left since the last keyframe, so it may have come and gone within the step. */
    MEMBER_BEFORE,
    MEMBER_AFTER,
} member_rank;

static series_state *members_at(trace_reader *reader, const stored_layout *layout, placed_scanner *scanners,
                                uint64_t object, int64_t step)
{
    int bucket = trace_bucket_of(object);
    placed_scanner *placed = &scanners[bucket];
    if (!placed->scanner.has_started) {
        placed->scanner = (series_scanner){reader, layout->membership_id, .bucket = bucket};
    }
    if (!placed->scanner.has_started || placed->step != step) {
        scanner_seek(&placed->scanner, step);
        placed->step = step;
    }
    return &placed->scanner.state;
}

static member_rank rank_member(trace_reader *reader, stored_layout *layout, uint64_t object, int64_t step)
{
    if (layout->members == NULL && (layout->members = calloc(1, sizeof *layout->members)) == NULL) {
        fail_out_of_memory(&reader->file->failure);
        return MEMBER_NOT;
    }
    series_state *after = members_at(reader, layout, layout->members->after, object, step);
    size_t slot = series_find(after, object);
    if (series_value(after, slot).format != 0) {
        return MEMBER_AFTER;
    }
    series_state *before = members_at(reader, layout, layout->members->before, object, step - 1);
    if (series_value(before, series_find(before, object)).format != 0) {
        return MEMBER_BEFORE;
    }
    return slot != NO_SLOT ? MEMBER_LATELY : MEMBER_NOT;
}

const stored_layout *layout_of_object(trace_reader *reader, uint64_t object, int64_t step, const char *field)
{
    const layout_list *layouts = layouts_of(reader);
    const stored_layout *best = NULL;
    member_rank best_rank = MEMBER_NOT;
    for (size_t i = 0; i < layouts->count && best_rank != MEMBER_AFTER; i++) {
        stored_layout *layout = &layouts->items[i];
        if (layout->membership_id != 0 && (field == NULL || layout_field(layout, field, false) != NULL)) {
            member_rank rank = rank_member(reader, layout, object, step);
            if (rank > best_rank) {
                best = layout;
                best_rank = rank;
            }
        }
    }
    return best;
}

/* Two layouts may read a field of the same name differently, so the object's layout is looked up, unless no
 * description of the field has a style. */
const value_style *style_of(value_source source)
{
    static const value_style plain = {0};
    if (source.style != NULL) {
        return source.style;
    }
    bool is_global = source.object == TRACE_GLOBAL_OBJECT;
    const layout_list *layouts = layouts_of(source.reader);
    const value_style *without_layout = &plain;
    bool has_style = false;
    for (size_t i = 0; i < layouts->count; i++) {
        const described_field *field = layout_field(&layouts->items[i], source.field, is_global);
        has_style |= field != NULL && !style_is_plain(&field->style);
        if (field != NULL && layouts->items[i].name[0] == '\0') {
            without_layout = &field->style;
        }
    }
    const stored_layout *layout = NULL;
    if (has_style && !is_global) {
        layout = layout_of_object(source.reader, source.object, source.step, source.field);
    }
    return layout != NULL ? &layout_field(layout, source.field, false)->style : without_layout;
}

static bool is_link(const value_style *style, const trace_value *value)
{
    return (style->flags & FIELD_LINK) && value->format != 0 && !format_is_float(value->format) &&
           format_lanes(value->format) == 1;
}

static bool has_target(const value_style *style, const trace_value *value)
{
    uint64_t target = link_target(value->format, value->lanes[0]);
    return is_link(style, value) && target != LINK_NULL && target != LINK_UNTRACKED;
}

void reading_append(buffer *out, value_source source, const trace_value *value)
{
    const value_style *style = style_of(source);
    style_append_value(out, style, value);
    if (!has_target(style, value) || source.reader->layouts == NULL) {
        return;
    }
    trace_steps *steps = &source.reader->layouts->steps;
    if (steps_find(source.reader, source.step, steps) != NULL) {
        cJSON *target = place_json(source.reader, value->lanes[0], steps->frame.end_ns);
        const char *name = json_get_text(target, "object_name", "");
        if (*name != '\0') {
            buffer_printf(out, " (%s)", name);
        }
        cJSON_Delete(target);
    }
}

static const char *key_with(char joined[MAX_KEY_BYTES], const char *key, const char *suffix)
{
    snprintf(joined, MAX_KEY_BYTES, "%s_%s", key, suffix);
    return joined;
}

void reading_add(cJSON *json, const char *key, value_source source, const trace_value *value)
{
    json_add(json, key, value_json(value));
    if (value->format == 0) {
        return;
    }
    source.style = style_of(source);
    if (style_is_plain(source.style)) {
        return;
    }
    char joined[MAX_KEY_BYTES];
    buffer text = {0};
    reading_append(&text, source, value);
    json_add(json, key_with(joined, key, "text"), json_text(buffer_text(&text)));
    buffer_free(&text);
    if (is_link(source.style, value)) {
        cJSON *target = has_target(source.style, value) ? json_object_id(value->lanes[0]) : cJSON_CreateNull();
        json_add(json, key_with(joined, key, "link"), target);
    }
}

void reading_append_added(buffer *out, const cJSON *json, const char *key)
{
    char joined[MAX_KEY_BYTES];
    const char *text = json_get_text(json, key_with(joined, key, "text"), NULL);
    if (text != NULL) {
        buffer_append_text(out, text);
    } else {
        value_append_text(out, json_get(json, key));
    }
}

bool reading_hides_raw(const cJSON *json, const char *key)
{
    char joined[MAX_KEY_BYTES];
    const char *text = json_get_text(json, key_with(joined, key, "text"), NULL);
    bool is_link_or_existence =
        json_get(json, key_with(joined, key, "link")) != NULL || json_get_text(json, "field", "")[0] == '(';
    if (text == NULL || is_link_or_existence) {
        return false;
    }
    buffer raw = {0};
    value_append_text(&raw, json_get(json, key));
    bool starts_with_raw =
        strncmp(text, buffer_text(&raw), raw.size) == 0 && (text[raw.size] == '\0' || text[raw.size] == ' ');
    buffer_free(&raw);
    return !starts_with_raw;
}

void reading_append_with_raw(buffer *out, const cJSON *json, const char *key)
{
    reading_append_added(out, json, key);
    if (reading_hides_raw(json, key)) {
        buffer_append_text(out, " [raw ");
        value_append_text(out, json_get(json, key));
        buffer_append_char(out, ']');
    }
}

void readings_tell_apart(cJSON *json, const char *const keys[2], const trace_value *a, const trace_value *b)
{
    if (values_are_same(a, b)) {
        return;
    }
    const trace_value *values[] = {a, b};
    buffer texts[2] = {0};
    reading_append_added(&texts[0], json, keys[0]);
    reading_append_added(&texts[1], json, keys[1]);
    bool are_alike = strcmp(buffer_text(&texts[0]), buffer_text(&texts[1])) == 0;
    for (int side = 0; side < 2; side++) {
        value_format format = values[side]->format;
        if (are_alike && format != 0) {
            for (size_t lane = 0; lane < format_lanes(format); lane++) {
                buffer_printf(&texts[side], "%s0x%0*" PRIx64, lane == 0 ? " (bits " : ", ",
                              (int)format_width(format) * 2, values[side]->lanes[lane]);
            }
            buffer_append_char(&texts[side], ')');
            char joined[MAX_KEY_BYTES];
            json_set(json, key_with(joined, keys[side], "text"), json_text(buffer_text(&texts[side])));
        }
        buffer_free(&texts[side]);
    }
}

cJSON *traced_object_json(uint64_t object)
{
    return object == TRACE_GLOBAL_OBJECT ? cJSON_CreateNull() : json_object_id(object);
}
