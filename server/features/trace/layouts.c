/* Checking the game's descriptions of its structs, and keeping them as layouts. */
#include "server/core/problems.h"
#include "server/features/trace/layout.h"
#include "storage/base/map.h"
#include "storage/base/numbers.h"
#include "storage/base/text.h"

#include <math.h>
#include <stdio.h>

enum { MAX_LAYOUTS = 4096, MAX_STRUCT_BYTES = 1 << 30, MAX_NAMES_BYTES = 64 << 10, MAX_LAYOUT_NAME_BYTES = 190 };

/* A handle is an index plus one. Slots fill in order and are never emptied, and storing one publishes its layout. */
static _Atomic(layout *) layouts[MAX_LAYOUTS];

static bool is_integer(value_type type)
{
    return type >= VALUE_I8 && type <= VALUE_U64;
}

bool trace_check_style(const value_style *style, value_format format, failure *why)
{
    bool has_value_names = *text_or(style->value_names, "") != '\0';
    bool has_bit_names = *text_or(style->bit_names, "") != '\0';
    if (!isfinite(style->scale)) {
        return fail_with(why, FAILURE_INVALID, "`scale` is not a finite number");
    }
    if (style->scale != 0 && format_type(format) == VALUE_BOOL) {
        return fail_with(why, FAILURE_INVALID, "a bool cannot have a `scale`");
    }
    if ((has_value_names || has_bit_names) && format_is_float(format)) {
        return fail_with(why, FAILURE_INVALID, "a float cannot have `value_names` or `bit_names`");
    }
    if (has_value_names && has_bit_names) {
        return fail_with(why, FAILURE_INVALID, "give `value_names` or `bit_names`, not both");
    }
    if (strlen(text_or(style->unit, "")) > TRACE_MAX_NAME_BYTES) {
        return fail_with(why, FAILURE_TOO_LARGE, "`unit` has over %d bytes", TRACE_MAX_NAME_BYTES);
    }
    if (strlen(text_or(style->value_names, "")) + strlen(text_or(style->bit_names, "")) > MAX_NAMES_BYTES) {
        return fail_with(why, FAILURE_TOO_LARGE, "its list of names has over %d bytes", MAX_NAMES_BYTES);
    }
    return true;
}

bool trace_record_style(ph_world world, const char *layout_name, size_t index, const char *field, value_format format,
                        const value_style *style)
{
    const uint16_t position = (uint16_t)index;
    const uint8_t flags = (uint8_t)style->flags;
    record_head head = {.kind = RECORD_FIELD_STYLE, .priority = PRIORITY_NORMAL, .where = ph_in(world)};
    return RECORD(&head, RECORD_VALUE(style->scale), RECORD_VALUE(position), RECORD_VALUE(format), RECORD_VALUE(flags),
                  record_string(layout_name), record_string(field), record_string(style->unit),
                  record_string(style->value_names), record_string(style->bit_names));
}

/* Returns a copy of the text that lasts as long as the layout. NULL gives "". */
static const char *keep_text(layout *self, const char *text, failure *why)
{
    if (text == NULL || *text == '\0') {
        return "";
    }
    char *copy = text_copy(text);
    if (copy == NULL || !ARRAY_PUSH(&self->strings, copy)) {
        free(copy);
        fail_out_of_memory(why);
        return "";
    }
    return copy;
}

/* The size of one of a field's values in its struct. */
static size_t width_of(const ph_field *given)
{
    return given->link == PH_LINK_POINTER ? sizeof(void *) : format_width(format_of(given->type, 1));
}

static bool check_type(const ph_field *given, failure *why)
{
    if ((unsigned)given->link > PH_LINK_ID) {
        return fail_with(why, FAILURE_INVALID, "`link` is not a ph_link");
    }
    if (given->link != PH_LINK_POINTER && (given->type < PH_BOOL || given->type > PH_F64)) {
        return fail_with(why, FAILURE_INVALID,
                         "`type` must be a ph_type, such as PH_F32. A pointer takes PH_FIELD_LINK");
    }
    if (given->link == PH_LINK_ID && !is_integer((value_type)given->type)) {
        return fail_with(why, FAILURE_INVALID, "PH_LINK_ID needs an integer");
    }
    return given->size % width_of(given) == 0 ||
           fail_with(why, FAILURE_INVALID, "`size` is %zu, which is not a multiple of its type's %zu bytes",
                     given->size, width_of(given));
}

static bool check_place(const layout *self, const ph_field *given, failure *why)
{
    if (given->struct_size != 0 && given->struct_size != self->struct_size) {
        return fail_with(why, FAILURE_INVALID, "it is of a struct of %zu bytes, and an earlier field of one of %zu",
                         given->struct_size, self->struct_size);
    }
    size_t limit = self->struct_size != 0 ? self->struct_size : MAX_STRUCT_BYTES;
    if (limit > MAX_STRUCT_BYTES) {
        return fail_with(why, FAILURE_TOO_LARGE, "a struct has at most %d bytes", MAX_STRUCT_BYTES);
    }
    return (given->offset <= limit && given->size <= limit - given->offset) ||
           fail_with(why, FAILURE_INVALID, "its %zu bytes at offset %zu lie outside the struct, which has %s%zu bytes",
                     given->size, given->offset, self->struct_size != 0 ? "" : "at most ", limit);
}

static bool check_options(const ph_field *given, size_t value_count, failure *why)
{
    bool is_plain = given->link == PH_LINK_NONE;
    if (given->editable && (given->link == PH_LINK_POINTER || given->is_id)) {
        return fail_with(why, FAILURE_INVALID, "a pointer or an id cannot be `editable`");
    }
    if (!(given->min <= given->max)) {
        return fail_with(why, FAILURE_INVALID, "`min` is above `max`. For no upper limit, set `max` to INFINITY");
    }
    if ((unsigned)given->position > PH_POSITION_Z) {
        return fail_with(why, FAILURE_INVALID, "`position` is not a ph_position");
    }
    if (given->position != PH_POSITION_NONE && (!is_plain || value_count > PH_MAX_COMPONENTS)) {
        return fail_with(why, FAILURE_INVALID, "`position` needs a number or a vector");
    }
    if (given->position > PH_POSITION_X && value_count > 1) {
        return fail_with(why, FAILURE_INVALID, "a vector is a whole position, and takes PH_POSITION_X");
    }
    if (given->is_id && (!is_plain || value_count > 1 || !is_integer((value_type)given->type))) {
        return fail_with(why, FAILURE_INVALID, "`is_id` needs a single integer");
    }
    return !given->is_alive || value_count == 1 || fail_with(why, FAILURE_INVALID, "`is_alive` needs a single value");
}

/* Returns the axes that a field fills, as bits from X up. A vector fills several. */
static unsigned axes_of(unsigned flags, value_format format)
{
    unsigned first_axis = (flags & (FIELD_POSITION_X | FIELD_POSITION_Y | FIELD_POSITION_Z)) / FIELD_POSITION_X;
    return first_axis * ((1u << format_lanes(format)) - 1);
}

static bool check_axes_are_free(const layout *self, const layout_field *field, failure *why)
{
    for (size_t i = 0; i < self->fields.count; i++) {
        const layout_field *other = &self->fields.items[i];
        if ((axes_of(other->style.flags, other->format) & axes_of(field->style.flags, field->format)) != 0) {
            return fail_with(why, FAILURE_INVALID,
                             "\"%s\" has that `position` already. Use PH_POSITION_X, PH_POSITION_Y and PH_POSITION_Z",
                             other->name);
        }
    }
    return true;
}

static unsigned flags_of(const ph_field *given)
{
    static const unsigned by_position[] = {0, FIELD_POSITION_X, FIELD_POSITION_Y, FIELD_POSITION_Z};
    unsigned flags = by_position[given->position];
    if (given->link != PH_LINK_NONE) {
        flags |= FIELD_LINK;
    }
    if (given->editable) {
        flags |= FIELD_EDITABLE;
    }
    return flags;
}

static bool add_traced_field(layout *self, layout_field field, const char *name, failure *why)
{
    field.name_length = strlen(name);
    if (field.name_length > TRACE_MAX_NAME_BYTES) {
        return fail_with(why, FAILURE_TOO_LARGE, "its name has over %d bytes", TRACE_MAX_NAME_BYTES);
    }
    if (layout_field_named(self, name) != NULL) {
        return fail_with(why, FAILURE_INVALID, "an earlier field has the same name");
    }
    if (self->fields.count == LAYOUT_MAX_FIELDS) {
        return fail_with(why, FAILURE_TOO_LARGE,
                         "a layout has at most %d fields, counting each element of a long array", LAYOUT_MAX_FIELDS);
    }
    field.name = keep_text(self, name, why);
    field.name_hash = hash_bytes(name, field.name_length);
    self->fields.items[self->fields.count++] = field;
    return !has_failed(why);
}

/* Notes the latest field as the layout's one id or alive flag. */
static bool give_role(const layout *self, const layout_field **role, const char *option, failure *why)
{
    if (*role != NULL) {
        return fail_with(why, FAILURE_INVALID, "\"%s\" has `%s` already", (*role)->name, option);
    }
    *role = &self->fields.items[self->fields.count - 1];
    return true;
}

/* Adds one of the game's fields, which becomes several if it is too long for a vector. */
static bool add_field(layout *self, ph_field given, failure *why)
{
    if (*text_or(given.name, "") == '\0') {
        return fail_with(why, FAILURE_INVALID, "it has no `name`");
    }
    if (!check_type(&given, why)) {
        return false;
    }
    const size_t width = width_of(&given);
    if (given.size == 0) {
        given.size = width;
    }
    const size_t value_count = given.size / width;
    const bool is_split = value_count > (given.link != PH_LINK_NONE ? 1 : PH_MAX_COMPONENTS);
    layout_field field = {.is_pointer = given.link == PH_LINK_POINTER,
                          .offset = given.offset,
                          .size = is_split ? width : given.size,
                          .style = {given.scale, given.unit, given.value_names, given.bit_names, 0},
                          .min = given.min,
                          .max = given.max};
    field.format = format_of(field.is_pointer ? PH_U64 : given.type, (unsigned)(field.size / width));
    field.value_size = format_width(field.format) * format_lanes(field.format);
    if (!check_place(self, &given, why) || !check_options(&given, value_count, why) ||
        !trace_check_style(&field.style, field.format, why)) {
        return false;
    }
    field.style = (value_style){given.scale, keep_text(self, given.unit, why), keep_text(self, given.value_names, why),
                                keep_text(self, given.bit_names, why), flags_of(&given)};
    if (!is_split) {
        return check_axes_are_free(self, &field, why) && add_traced_field(self, field, given.name, why) &&
               (!given.is_id || give_role(self, &self->id_field, "is_id", why)) &&
               (!given.is_alive || give_role(self, &self->alive_field, "is_alive", why));
    }
    for (size_t i = 0; i < value_count && !has_failed(why); i++, field.offset += width) {
        char name[TRACE_MAX_NAME_BYTES + 32];
        snprintf(name, sizeof name, "%s[%zu]", given.name, i);
        add_traced_field(self, field, name, why);
    }
    return !has_failed(why);
}

static int compare_offsets(const void *first, const void *second)
{
    const layout_field *a = *(layout_field *const *)first;
    const layout_field *b = *(layout_field *const *)second;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static size_t end_of(layout_field *const *fields, size_t count)
{
    size_t end = 0;
    for (size_t i = 0; i < count; i++) {
        end = max_size(end, fields[i]->offset + fields[i]->size);
    }
    return end;
}

/* Adds a field to the last run if it touches or overlaps that, and otherwise starts a new one. */
static bool add_to_runs(layout *self, const layout_field *field)
{
    if (self->runs.count > 0) {
        byte_run *last = &self->runs.items[self->runs.count - 1];
        if (field->offset <= last->offset + last->size) {
            last->size = (uint32_t)max_size(last->size, field->offset + field->size - last->offset);
            return true;
        }
    }
    return ARRAY_PUSH(&self->runs,
                      (byte_run){(uint32_t)field->offset, (uint32_t)field->shadow_offset, (uint32_t)field->size});
}

/* Gives fields that lie close together one stretch of the shadow, and covers it with windows. No window reaches past
 * `limit`, where the struct's last field ends. */
static bool plan_stretch(layout *self, layout_field *const *fields, size_t count, size_t limit)
{
    const size_t start = min_size(fields[0]->offset, limit - self->window_size);
    const size_t end = max_size(end_of(fields, count), start + self->window_size);
    const size_t shadow_start = self->shadow_size;
    self->shadow_size += end - start;
    for (size_t i = 0; i < count; i++) {
        fields[i]->value_offset = fields[i]->shadow_offset = shadow_start + fields[i]->offset - start;
        if (!add_to_runs(self, fields[i])) {
            return false;
        }
    }
    for (size_t next = start; next < end; next += self->window_size) {
        const size_t offset = min_size(next, end - self->window_size);
        window it = {.offset = (uint32_t)offset, .shadow_offset = (uint32_t)(shadow_start + offset - start)};
        for (size_t i = 0; i < count; i++) {
            size_t from = max_size(fields[i]->offset, offset);
            size_t to = min_size(fields[i]->offset + fields[i]->size, offset + self->window_size);
            if (from < to) {
                memset(it.mask + (from - offset), 0xFF, to - from);
            }
        }
        if (!ARRAY_PUSH(&self->windows, it)) {
            return false;
        }
    }
    return true;
}

/* Gives each field its place in a shadow, and plans how an object is copied to it and compared with it. */
static bool plan_shadow(layout *self)
{
    layout_field *sorted[LAYOUT_MAX_FIELDS];
    const size_t count = self->fields.count;
    for (size_t i = 0; i < count; i++) {
        sorted[i] = &self->fields.items[i];
        self->values_size += sorted[i]->value_size;
    }
    qsort(sorted, count, sizeof(layout_field *), compare_offsets);
    const size_t limit = end_of(sorted, count);
    self->window_size = MAX_WINDOW_BYTES;
    while (self->window_size > limit) {
        self->window_size /= 2;
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        end = first + 1;
        while (end < count && sorted[end]->offset < end_of(sorted + first, end - first) + MAX_WINDOW_BYTES) {
            end++;
        }
        if (!plan_stretch(self, sorted + first, end - first, limit)) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!sorted[i]->is_pointer) {
            continue;
        }
        sorted[i]->value_offset = self->shadow_size;
        self->shadow_size += sizeof(uint64_t);
        if (!ARRAY_PUSH(&self->pointers, sorted[i])) {
            return false;
        }
    }
    return true;
}

static bool write_field_list(layout *self)
{
    buffer *list = &self->field_list;
    buffer_append_char(list, (char)format_of(VALUE_BOOL, 1));
    buffer_printf(list, MEMBERSHIP_FIELD_FORMAT, self->name);
    buffer_append_char(list, '\0');
    self->membership_bytes = list->size;
    for (size_t i = 0; i < self->fields.count; i++) {
        buffer_append_char(list, (char)self->fields.items[i].format);
        buffer_append_string(list, self->fields.items[i].name);
    }
    return !list->failed;
}

static bool write_description(layout *self)
{
    buffer *out = &self->description;
    buffer_append(out, self->field_list.data, self->field_list.size);
    buffer_append_varint(out, self->struct_size);
    for (const layout_field *it = self->fields.items; it < self->fields.items + self->fields.count; it++) {
        const double numbers[] = {it->style.scale, it->min, it->max};
        const size_t facts[] = {it->offset, it->style.flags, it->is_pointer, it == self->id_field,
                                it == self->alive_field};
        buffer_append(out, numbers, sizeof numbers);
        buffer_append(out, facts, sizeof facts);
        buffer_append_string(out, it->style.unit);
        buffer_append_string(out, it->style.value_names);
        buffer_append_string(out, it->style.bit_names);
    }
    return !out->failed;
}

static void free_layout(layout *self)
{
    for (size_t i = 0; i < self->strings.count; i++) {
        free(self->strings.items[i]);
    }
    ARRAY_FREE(&self->strings);
    ARRAY_FREE(&self->fields);
    ARRAY_FREE(&self->runs);
    ARRAY_FREE(&self->windows);
    ARRAY_FREE(&self->pointers);
    buffer_free(&self->field_list);
    buffer_free(&self->description);
    free(self);
}

/* The game's array has elements of `field_size` bytes, as it may have been built with an older or newer header. */
static ph_field field_at(const ph_field *fields, size_t index, size_t field_size)
{
    ph_field field;
    options_read(&field, sizeof field, (const char *)fields + index * field_size, field_size);
    return field;
}

/* How many traced fields the game's can become at most. Room for them is made first, so that they never move. */
static size_t most_traced_fields(const ph_field *fields, size_t count, size_t field_size)
{
    size_t most = 0;
    for (size_t i = 0; i < count && most < LAYOUT_MAX_FIELDS; i++) {
        size_t size = field_at(fields, i, field_size).size;
        most += size < LAYOUT_MAX_FIELDS ? size + 1 : LAYOUT_MAX_FIELDS;
    }
    return most;
}

static bool fill_layout(layout *self, const ph_field *fields, size_t count, size_t field_size, failure *why)
{
    if (fields == NULL || count == 0) {
        return fail_with(why, FAILURE_INVALID, "it has no fields");
    }
    if (!ARRAY_RESERVE(&self->fields, most_traced_fields(fields, count, field_size))) {
        return fail_out_of_memory(why);
    }
    for (size_t i = 0; i < count && self->struct_size == 0; i++) {
        self->struct_size = field_at(fields, i, field_size).struct_size;
    }
    for (size_t i = 0; i < count; i++) {
        ph_field given = field_at(fields, i, field_size);
        failure fault = {0};
        if (!add_field(self, given, &fault)) {
            return fail_with(why, fault.kind, "field %zu, \"%.*s\": %s", i, TRACE_MAX_NAME_BYTES,
                             text_or(given.name, ""), fault.message);
        }
    }
    return (plan_shadow(self) && write_field_list(self) && write_description(self)) || fail_out_of_memory(why);
}

/* Returns the handle of a new layout, or of an equal one that is there already. Returns 0 on failure. */
static ph_layout add_layout(const char *name, const ph_field *fields, size_t count, size_t field_size, failure *why)
{
    layout *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return fail_out_of_memory(why);
    }
    self->name = keep_text(self, name, why);
    fill_layout(self, fields, count, field_size, why);
    ph_layout handle = 0;
    for (size_t i = 0; i < MAX_LAYOUTS && handle == 0 && !has_failed(why); i++) {
        layout *there = NULL;
        if (atomic_compare_exchange_strong(&layouts[i], &there, self)) {
            return (ph_layout)i + 1;
        }
        if (there->description.size == self->description.size &&
            memcmp(there->description.data, self->description.data, self->description.size) == 0) {
            handle = (ph_layout)i + 1;
        }
    }
    if (handle == 0) {
        fail_with(why, FAILURE_TOO_LARGE, "a process has at most %d different layouts and globals", MAX_LAYOUTS);
    }
    free_layout(self);
    return handle;
}

ph_layout ph_layout_add_sized(const char *name, const ph_field *fields, size_t count, size_t field_size)
{
    failure why = {0};
    ph_layout handle = 0;
    name = text_or(name, "");
    if (*name == '\0' || strlen(name) > MAX_LAYOUT_NAME_BYTES) {
        fail_with(&why, FAILURE_INVALID, "its name must have 1 to %d bytes", MAX_LAYOUT_NAME_BYTES);
    } else {
        handle = add_layout(name, fields, count, field_size, &why);
    }
    if (handle == 0) {
        status_with(why.kind, "ph_layout_add of \"%.*s\": %s", MAX_LAYOUT_NAME_BYTES, name, why.message);
        record_misuse("%s", ph_last_error());
    }
    return handle;
}

const layout *layout_at(size_t index)
{
    return index < MAX_LAYOUTS ? atomic_load(&layouts[index]) : NULL;
}

const layout *layout_of(ph_layout handle, failure *why)
{
    const layout *found = layout_at(handle - 1);
    if (found == NULL) {
        fail_with(why, FAILURE_INVALID, "%s",
                  handle == 0 ? "the layout is 0, as when ph_layout_add has failed"
                              : "the layout is not from ph_layout_add");
    }
    return found;
}

const layout *layout_of_global(const ph_field *field, size_t field_size, failure *why)
{
    ph_layout handle = add_layout("", field, 1, field_size, why);
    return handle != 0 ? layout_of(handle, why) : NULL;
}

const layout_field *layout_field_named(const layout *self, const char *name)
{
    for (size_t i = 0; i < self->fields.count; i++) {
        if (strcmp(self->fields.items[i].name, name) == 0) {
            return &self->fields.items[i];
        }
    }
    return NULL;
}

const char *layouts_shared_field(const layout *a, const layout *b)
{
    for (const layout_field *in_a = a->fields.items; in_a < a->fields.items + a->fields.count; in_a++) {
        for (const layout_field *in_b = b->fields.items; in_b < b->fields.items + b->fields.count; in_b++) {
            if (in_a->name_hash == in_b->name_hash && strcmp(in_a->name, in_b->name) == 0) {
                return in_a->name;
            }
        }
    }
    return NULL;
}
