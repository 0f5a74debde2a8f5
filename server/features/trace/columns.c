/* Describing, changing and dropping tracked columns, and comparing all of a world's. */
#include "server/core/problems.h"
#include "server/features/trace/column.h"
#include "storage/base/text.h"

#include <inttypes.h>

enum { MAX_COLUMNS = 16384, MAX_ELEMENTS = 1 << 24, MAX_STRIDE_BYTES = 1 << 20 };

/* A handle has this count in its high half, so it never repeats, and the column's world in its low half. */
static _Atomic uint32_t columns_made;

static bool check_array(const void *base, size_t count, failure *why)
{
    if (count > MAX_ELEMENTS) {
        return fail_with(why, FAILURE_TOO_LARGE, "`count` is %zu, and a column has at most %d elements", count,
                         MAX_ELEMENTS);
    }
    return base != NULL || count == 0 || fail_with(why, FAILURE_INVALID, "`base` is NULL, and `count` is not 0");
}

static bool check_stride(const char *name, size_t stride, size_t size, failure *why)
{
    return (stride >= size && stride <= MAX_STRIDE_BYTES) ||
           fail_with(why, FAILURE_INVALID, "`%s` is %zu, and must be in bytes, from the %zu that one takes up to %d",
                     name, stride, size, MAX_STRIDE_BYTES);
}

/* Checks a ph_column_desc, and fills in the column's names, formats and strides from it. */
static bool describe(column *self, const ph_column_desc *desc, failure *why)
{
    ph_type id_type = desc->id_type != 0 ? desc->id_type : PH_U64;
    self->field_length = desc->field != NULL ? strnlen(desc->field, sizeof self->field) : 0;
    if (self->field_length == 0 || self->field_length > TRACE_MAX_NAME_BYTES) {
        return fail_with(why, FAILURE_INVALID, "`field` must be a name of 1 to %d bytes", TRACE_MAX_NAME_BYTES);
    }
    memcpy(self->field, desc->field, self->field_length);
    if (desc->type < PH_BOOL || desc->type > PH_F64) {
        return fail_with(why, FAILURE_INVALID, "`type` must be a ph_type, such as PH_F32");
    }
    if (desc->components < 0 || desc->components > PH_MAX_COMPONENTS) {
        return fail_with(why, FAILURE_INVALID, "`components` is %d, and a vector has at most %d", desc->components,
                         PH_MAX_COMPONENTS);
    }
    if (id_type < PH_I8 || id_type > PH_U64) {
        return fail_with(why, FAILURE_INVALID, "`id_type` must be an integer type, such as PH_U32");
    }
    if (desc->ids != NULL && desc->first_id != 0) {
        return fail_with(why, FAILURE_INVALID, "give `ids` or `first_id`, not both");
    }
    self->format = format_of(desc->type, desc->components > 0 ? (unsigned)desc->components : 1);
    self->size = format_width(self->format) * format_lanes(self->format);
    self->stride = desc->stride != 0 ? desc->stride : self->size;
    self->id_format = format_of(id_type, 1);
    self->id_stride = desc->id_stride != 0 ? desc->id_stride : format_width(self->id_format);
    self->first_id = desc->first_id;
    self->style = (value_style){desc->scale, desc->unit, desc->value_names, desc->bit_names, 0};
    return trace_check_style(&self->style, self->format, why) &&
           check_stride("stride", self->stride, self->size, why) &&
           check_stride("id_stride", self->id_stride, format_width(self->id_format), why);
}

/* Copies the style's strings, which are the game's until now. */
static bool keep_style(column *self)
{
    self->is_described = style_is_plain(&self->style);
    const char **strings[] = {&self->style.unit, &self->style.value_names, &self->style.bit_names};
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        buffer_append_string(&self->style_strings, text_or(*strings[i], ""));
    }
    const char *copy = self->style_strings.data;
    for (size_t i = 0; i < COUNT_OF(strings) && !self->style_strings.failed; i++) {
        *strings[i] = copy;
        copy += strlen(copy) + 1;
    }
    return !self->style_strings.failed;
}

static bool record_style(column *self, ph_world world)
{
    if (!self->is_described) {
        self->is_described = trace_record_style(world, "", 0, self->field, self->format, &self->style);
    }
    return self->is_described;
}

/* Makes room for `count` elements in the shadows, and in the world's set of leavers, so that comparing never
 * allocates. */
static bool grow(traced_world *world_state, column *self, size_t count, bool has_ids)
{
    size_t capacity = self->capacity * 3 / 2;
    if (capacity < count) {
        capacity = count;
    }
    size_t in_field = capacity - self->capacity;
    for (const column *it = self->first_of_field; it != NULL; it = it->next_of_field) {
        in_field += it->capacity;
    }
    id_set *set = &world_state->leavers;
    if (2 * in_field > set->capacity) {
        if (!array_resize(&set->ids, 2 * in_field * sizeof *set->ids) || !array_resize(&set->states, 2 * in_field)) {
            return false;
        }
        set->capacity = 2 * in_field;
    }
    if (!array_resize(&self->shadow, capacity * self->size) || !array_resize(&self->stale_tiles, tiles_in(capacity)) ||
        (has_ids && !array_resize(&self->shadow_ids, capacity * sizeof *self->shadow_ids))) {
        return false;
    }
    memset(self->stale_tiles + tiles_in(self->capacity), true, tiles_in(capacity) - tiles_in(self->capacity));
    self->capacity = capacity;
    return true;
}

/* Points the column at the game's array. On failure the column is left empty, as its old array may be gone. */
static bool point_at(traced_world *world_state, column *self, const void *base, size_t count, const void *ids,
                     failure *why)
{
    self->count = 0;
    world_state->moves |= COLUMNS_MOVED;
    if (!check_array(base, count, why)) {
        return false;
    }
    if (count > 0 && self->capacity > 0 && (ids != NULL) != (self->shadow_ids != NULL)) {
        return fail_with(why, FAILURE_INVALID, "the column has had %s, and cannot change that",
                         ids != NULL ? "no ids" : "ids");
    }
    if (count > self->capacity && !grow(world_state, self, count, ids != NULL)) {
        return fail_out_of_memory(why);
    }
    self->base = base;
    self->count = count;
    self->ids = ids;
    return true;
}

static void remove_column(traced_world *world_state, size_t index)
{
    column *self = world_state->columns.items[index];
    column *first = self->first_of_field != self ? self->first_of_field : self->next_of_field;
    for (column *it = first; it != NULL; it = it->next_of_field) {
        it->first_of_field = first;
        if (it->next_of_field == self) {
            it->next_of_field = self->next_of_field;
        }
    }
    column **at = &world_state->columns.items[index];
    world_state->columns.count--;
    memmove(at, at + 1, (world_state->columns.count - index) * sizeof(column *));
    free(self->shadow);
    free(self->shadow_ids);
    free(self->stale_tiles);
    buffer_free(&self->style_strings);
    free(self);
}

void columns_free_all(traced_world *self)
{
    while (self->columns.count > 0) {
        remove_column(self, self->columns.count - 1);
    }
    ARRAY_FREE(&self->columns);
    ARRAY_FREE(&self->copies);
    free(self->leavers.ids);
    free(self->leavers.states);
    self->leavers = (id_set){0};
}

/* Whether two columns whose ids count up from `first_id` have overlapping ranges. */
static bool claim_same_ids(const column *a, const column *b)
{
    return a->shadow_ids == NULL && b->shadow_ids == NULL && a->count > 0 && b->count > 0 &&
           (a->first_id - b->first_id < b->count || b->first_id - a->first_id < a->count);
}

/* Adds a column to the world and to its field's list. Returns NULL on failure, having changed nothing. */
static column *add_column(traced_world *world_state, const column *described, const ph_column_desc *desc, failure *why)
{
    if (world_state->columns.count >= MAX_COLUMNS) {
        fail_with(why, FAILURE_TOO_LARGE, "a world has at most %d columns", MAX_COLUMNS);
        return NULL;
    }
    column *self = malloc(sizeof *self);
    if (self == NULL || !ARRAY_PUSH(&world_state->columns, self)) {
        free(self);
        fail_out_of_memory(why);
        return NULL;
    }
    *self = *described;
    column **same = world_state->columns.items;
    while (strcmp((*same)->field, self->field) != 0) {
        same++;
    }
    self->first_of_field = self;
    if (*same != self) {
        self->first_of_field = (*same)->first_of_field;
        self->next_of_field = (*same)->next_of_field;
        (*same)->next_of_field = self;
    }
    if (!keep_style(self)) {
        fail_out_of_memory(why);
    }
    point_at(world_state, self, desc->base, desc->count, desc->ids, why);
    for (const column *it = self->first_of_field; it != NULL; it = it->next_of_field) {
        if (it != self && claim_same_ids(it, self)) {
            fail_with(why, FAILURE_INVALID,
                      "another column of this field has the objects from %" PRIu64 " to %" PRIu64
                      "; set `first_id` or `ids`",
                      it->first_id, it->first_id + it->count - 1);
        }
    }
    if (has_failed(why)) {
        remove_column(world_state, world_state->columns.count - 1);
        return NULL;
    }
    return self;
}

static void record_first_values(column *self, ph_world world)
{
    self->is_new = true;
    column_copy_ids(self);
    if (!PH_ON_(PH_SWITCH_TRACE)) {
        trace_fall_behind(world, GAP_SWITCHED_OFF);
    } else if (!record_style(self, world) || !columns_record_changes(&self, 1, world, CAUSE_TRACKED)) {
        trace_fall_behind(world, GAP_DROPPED);
    }
}

ph_column ph_track_sized(const ph_column_desc *given, size_t given_size)
{
    if (!PH_ON_(PH_RUNNING_)) {
        status_not_started("ph_track");
        return 0;
    }
    ph_column_desc desc;
    options_read(&desc, sizeof desc, given, given_size);
    column described = {.handle = (uint64_t)(atomic_fetch_add(&columns_made, 1) + 1) << 32 | desc.world};
    failure why = {0};
    traced_world *world_state = traced_world_of(desc.world);
    gate_hold(world_state);
    if (describe(&described, &desc, &why) && world_slot_of(desc.world) == NULL) {
        fail_with(&why, FAILURE_INVALID, "its world is not open");
    }
    column *self = has_failed(&why) ? NULL : add_column(world_state, &described, &desc, &why);
    if (self != NULL) {
        trace_note_use();
        record_first_values(self, desc.world);
    }
    gate_release(world_state);
    if (self == NULL) {
        status_with(why.kind, "ph_track of \"%s\": %s", described.field, why.message);
        record_misuse("%s", ph_last_error());
        return 0;
    }
    return described.handle;
}

static column *find_column(const traced_world *world_state, ph_column handle)
{
    for (size_t i = 0; i < world_state->columns.count; i++) {
        if (world_state->columns.items[i]->handle == handle) {
            return world_state->columns.items[i];
        }
    }
    return NULL;
}

ph_status ph_column_update(ph_column handle, const void *base, size_t count, const void *ids)
{
    if (handle == 0 || !PH_ON_(PH_RUNNING_)) {
        return PH_OK;
    }
    traced_world *world_state = traced_world_of((ph_world)handle);
    failure why;
    why.kind = FAILURE_NONE; /* Games call this every frame, so the message is not cleared. */
    ph_status status = PH_OK;
    gate_hold(world_state);
    column *self = find_column(world_state, handle);
    if (self == NULL) {
        status = status_with(FAILURE_INVALID, "ph_column_update was given a column that is no longer tracked");
    } else if (!point_at(world_state, self, base, count, ids, &why)) {
        status = status_with(why.kind, "ph_column_update of \"%s\": %s", self->field, why.message);
    }
    gate_release(world_state);
    if (status != PH_OK) {
        record_misuse("%s", ph_last_error());
    }
    return status;
}

void ph_untrack(ph_column handle)
{
    if (handle == 0 || !PH_ON_(PH_RUNNING_)) {
        return;
    }
    traced_world *world_state = traced_world_of((ph_world)handle);
    gate_hold(world_state);
    column *self = find_column(world_state, handle);
    if (self != NULL) {
        world_state->moves |= COLUMNS_MOVED;
        self->handle = 0;
        self->count = 0;
    }
    gate_release(world_state);
    if (self == NULL && world_slot_of((ph_world)handle) != NULL) {
        record_misuse("ph_untrack was given a column that is no longer tracked");
    }
}

bool columns_compare(traced_world *self, ph_world world, trace_cause cause)
{
    self->moves |= COLUMNS_MOVED;
    if (!columns_follow_ids(self, world, cause)) {
        return false;
    }
    for (size_t i = self->columns.count; i-- > 0;) {
        if (self->columns.items[i]->handle == 0) {
            remove_column(self, i);
        } else if (!record_style(self->columns.items[i], world)) {
            return false;
        }
    }
    column **columns = self->columns.items;
    for (size_t first = 0, end = 0; first < self->columns.count; first = end) {
        for (end = first + 1; end < self->columns.count && lie_in_one_array(columns[first], columns[end]);) {
            end++;
        }
        if (!columns_record_changes(columns + first, end - first, world, cause)) {
            return false;
        }
    }
    return true;
}
