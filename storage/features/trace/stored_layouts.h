/* Reads a world's layouts: their fields, which objects have which layout at a step, and so how a value reads. */
#ifndef TRACE_STORED_LAYOUTS_H
#define TRACE_STORED_LAYOUTS_H

#include "storage/features/trace/series_reader.h"
#include "storage/features/trace/value_style.h"

typedef struct described_field {
    const char *name;
    int64_t id; /* Its row in trace_fields, or 0 if it has had no value. */
    value_format format;
    value_style style;
} described_field;

/* The layout with the name "" holds the globals and the columns that have a style. */
typedef struct stored_layout {
    const char *name;
    int64_t membership_id; /* The field that says which objects have it, or 0. */
    ARRAY_OF(described_field) fields;
    struct membership *members; /* It is allocated on first use. */
} stored_layout;

typedef ARRAY_OF(stored_layout) layout_list;

/* Returns the world's layouts in the order in which it first used them. They last as long as the reader. */
const layout_list *layouts_of(trace_reader *reader);
void layouts_free(trace_reader *reader);
/* Returns a layout's field, or NULL. */
const described_field *layout_field(const stored_layout *layout, const char *name, bool is_global);
/* Fails for a name of `size` bytes that is none of the layout's fields, and lists those. */
bool fail_as_not_in_layout(failure *why, const stored_layout *layout, const char *name, size_t size);
/* Returns the layout whose membership field has this name, or NULL. */
const stored_layout *layout_of_membership(trace_reader *reader, const char *field);
/* Returns the layout that an object has at a step, or has just lost. If `field` is not NULL, only the layouts with that
 * field count. Returns NULL if there is none. Calls are quickest with steps that never fall. */
const stored_layout *layout_of_object(trace_reader *reader, uint64_t object, int64_t step, const char *field);

/* Where a value was found, on which its style depends. */
typedef struct value_source {
    trace_reader *reader;
    const char *field;
    uint64_t object;
    int64_t step;
    const value_style *style; /* If it is NULL, it is looked up. */
} value_source;

/* Returns the style, which lasts as long as the reader. It is never NULL. */
const value_style *style_of(value_source source);
/* Appends a value as people read it. A link gets its target's name. */
void reading_append(buffer *out, value_source source, const trace_value *value);
/* Adds the raw value under `key`. Where people read it differently, that text goes under KEY_text. A link also has
 * KEY_link, which is its target's id or null. */
void reading_add(cJSON *json, const char *key, value_source source, const trace_value *value);
/* Takes two values that reading_add has added. If they differ but read alike, as two NaNs do, their texts get their
 * bits. */
void readings_tell_apart(cJSON *json, const char *const keys[2], const trace_value *a, const trace_value *b);
/* Appends the text of what reading_add has added. */
void reading_append_added(buffer *out, const cJSON *json, const char *key);
/* Whether that text hides the raw value, which is then worth showing beside it. */
bool reading_hides_raw(const cJSON *json, const char *key);
/* Appends the text, and then the raw value if that hides it. */
void reading_append_with_raw(buffer *out, const cJSON *json, const char *key);

/* Returns an object's id as JSON, which is null for the globals. */
cJSON *traced_object_json(uint64_t object);

#endif
