/* Finding the tracked objects that differ from their shadows, and recording their values.
 *
 * A first pass only compares bytes, as most objects are unchanged. The rest are taken in batches: each is read once
 * into a new shadow, and the batch is then recorded field by field, as a column would be. */
#include "server/features/trace/object_table.h"

enum {
    MAX_BATCH_OBJECTS = 256,
    BATCH_BYTES = 12 << 10, /* A batch's values take about this much, so that its records fit a chunk of the journal. */
    MAX_SPANS_BYTES = MAX_BATCH_OBJECTS * (SPAN_HEAD_BYTES + MAX_VALUE_BYTES),
};

typedef struct batch {
    object_set *set;
    size_t count;
    size_t capacity;
    uint32_t slots[MAX_BATCH_OBJECTS];
} batch;

/* What this thread is reading of the game's memory. Only its own crash handler looks at it. */
static OS_THREAD_LOCAL struct {
    const object_table *volatile table;
    const object_set *volatile set; /* It is NULL while nothing is being read. */
    const tracked_array *volatile array;
    volatile size_t slot;
} reading;

void reading_begin(const object_table *table, const object_set *set, const tracked_array *array)
{
    reading.table = table;
    reading.array = array;
    reading.slot = SIZE_MAX;
    reading.set = set;
    atomic_signal_fence(memory_order_seq_cst);
}

static OS_ALWAYS_INLINE void reading_at(size_t slot)
{
    atomic_signal_fence(memory_order_seq_cst);
    reading.slot = slot;
    atomic_signal_fence(memory_order_seq_cst);
}

void reading_end(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    reading.set = NULL;
}

void objects_explain_crash(os_text *out)
{
    const object_set *set = reading.set;
    const size_t slot = reading.slot;
    if (set == NULL) {
        return;
    }
    bool is_in_array = reading.array != NULL;
    os_text_append(out, ", while Porthole read ");
    if (set->is_global) {
        os_text_append(out, "the global ");
        os_text_append(out, *set->layout->name != '\0' ? set->layout->name : set->layout->fields.items[0].name);
    } else if (slot == SIZE_MAX) {
        os_text_append(out, is_in_array ? "an array of " : "a ");
        os_text_append(out, set->layout->name);
    } else {
        is_in_array = set->states[slot] & OBJECT_IS_IN_ARRAY;
        os_text_append(out, set->layout->name);
        os_text_append(out, " ");
        os_text_append_number(out, set->ids[slot], 10);
    }
    const char *world_name = world_slot_at(reading.table->world)->name;
    os_text_append(out, " in world \"");
    os_text_append(out, world_name != NULL ? world_name : "default");
    os_text_append(out, "\". The game unmapped or freed it without ");
    os_text_append(out, is_in_array ? "ph_array_update or ph_untrack_array" : "ph_untrack_object");
}

static size_t batch_capacity_for(const layout *its_layout)
{
    size_t capacity = BATCH_BYTES / (sizeof(uint64_t) + 1 + its_layout->values_size);
    if (capacity > MAX_BATCH_OBJECTS) {
        return MAX_BATCH_OBJECTS;
    }
    return capacity > 0 ? capacity : 1;
}

size_t scratch_size_for(const layout *its_layout)
{
    size_t per_object = sizeof(uint64_t) + 1 + its_layout->values_size + its_layout->shadow_size;
    return batch_capacity_for(its_layout) * per_object + MAX_SPANS_BYTES;
}

/* The slots are left unset, as a call for a single object would spend most of its time on zeroing them. */
static void batch_begin(batch *self, object_set *set)
{
    self->set = set;
    self->count = 0;
    self->capacity = batch_capacity_for(set->layout);
}

static uint8_t *shadow_of(const object_set *set, size_t slot)
{
    return set->shadows + slot * set->layout->shadow_size;
}

static const void *pointer_in(const uint8_t *shadow, const layout_field *field)
{
    const void *pointer;
    memcpy(&pointer, shadow + field->shadow_offset, sizeof pointer);
    return pointer;
}

static uint64_t link_to(const object_table *table, const void *pointer)
{
    if (pointer == NULL) {
        return LINK_NULL;
    }
    tracked_object target = objects_find_address(table, pointer);
    return target.set != NULL ? target.set->ids[target.slot] : LINK_UNTRACKED;
}

/* Reads an object into `shadow`, and looks up where its pointers lead. */
static void read_object(const object_table *table, const object_set *set, size_t slot, uint8_t *shadow)
{
    const layout *its_layout = set->layout;
    reading_begin(table, set, NULL);
    reading_at(slot);
    for (const byte_run *run = its_layout->runs.items; run < its_layout->runs.items + its_layout->runs.count; run++) {
        memcpy(shadow + run->shadow_offset, set->addresses[slot] + run->offset, run->size);
    }
    reading_end();
    for (size_t i = 0; i < its_layout->pointers.count; i++) {
        const layout_field *field = its_layout->pointers.items[i];
        uint64_t link = link_to(table, pointer_in(shadow, field));
        memcpy(shadow + field->value_offset, &link, sizeof link);
    }
}

/* Writes one RECORD_OBJECTS. */
static bool record_objects(const object_table *table, const object_set *set, trace_cause cause, bool has_values,
                           const void *objects, size_t size)
{
    const buffer *list = &set->layout->field_list;
    const size_t skipped = set->is_global ? set->layout->membership_bytes : 0;
    const uint8_t lead[] = {(uint8_t)cause, has_values};
    const uint32_t list_size = (uint32_t)(list->size - skipped);
    record_head head = {.kind = RECORD_OBJECTS, .priority = PRIORITY_BULK, .where = ph_in(table->world)};
    return RECORD(&head, RECORD_VALUE(lead), RECORD_VALUE(list_size), {list->data + skipped, list_size, false},
                  {objects, size, false});
}

bool objects_record_ends(object_table *self, trace_cause cause)
{
    if (!PH_ON_(PH_SWITCH_TRACE)) {
        return false;
    }
    for (size_t i = 0; self->has_unrecorded_ends && i < self->sets.count; i++) {
        object_set *set = self->sets.items[i];
        while (set->ended_ids.count > 0) {
            size_t count = set->ended_ids.count < MAX_BATCH_OBJECTS ? set->ended_ids.count : MAX_BATCH_OBJECTS;
            const uint64_t *ids = set->ended_ids.items + set->ended_ids.count - count;
            if (!record_objects(self, set, cause, false, ids, count * sizeof *ids)) {
                return false;
            }
            set->ended_ids.count -= count;
        }
    }
    self->has_unrecorded_ends = false;
    return true;
}

static bool describe_set(const object_table *table, object_set *set)
{
    for (size_t i = 0; !set->is_described && i < set->layout->fields.count; i++) {
        const layout_field *field = &set->layout->fields.items[i];
        value_style style = field->style;
        if (set->is_global) {
            style.flags |= FIELD_GLOBAL;
        }
        const char *layout_name = set->is_global ? "" : set->layout->name;
        if (!trace_record_style(table->world, layout_name, i, field->name, field->format, &style)) {
            return false;
        }
    }
    set->is_described = true;
    return true;
}

/* Copies a value. The common sizes are constants here, which makes each a single move. */
static OS_ALWAYS_INLINE uint8_t *append_value(uint8_t *out, const uint8_t *value, size_t size)
{
    if (size == 4) {
        memcpy(out, value, 4);
    } else if (size == 8) {
        memcpy(out, value, 8);
    } else {
        memcpy(out, value, size);
    }
    return out + size;
}

/* Records all the values of a batch of stale objects, and empties it. An end that is still waiting goes first, as it
 * may be that of an earlier object with the same id. */
static bool record_whole(object_table *table, batch *stale, trace_cause cause)
{
    object_set *set = stale->set;
    const layout *its_layout = set->layout;
    if (!objects_record_ends(table, CAUSE_UNKNOWN) || !describe_set(table, set)) {
        return false;
    }
    uint8_t *out = table->scratch.items;
    for (size_t i = 0; i < stale->count; i++) {
        uint8_t *shadow = shadow_of(set, stale->slots[i]);
        read_object(table, set, stale->slots[i], shadow);
        out = append_value(out, (const uint8_t *)&set->ids[stale->slots[i]], sizeof(uint64_t));
        if (!set->is_global) {
            *out++ = true; /* This is the membership field. */
        }
        for (size_t index = 0; index < its_layout->fields.count; index++) {
            const layout_field *field = &its_layout->fields.items[index];
            out = append_value(out, shadow + field->value_offset, field->value_size);
        }
    }
    if (!record_objects(table, set, cause, true, table->scratch.items, (size_t)(out - table->scratch.items))) {
        return false;
    }
    for (size_t i = 0; i < stale->count; i++) {
        uint8_t *state = &set->states[stale->slots[i]];
        *state = (uint8_t)(*state & ~OBJECT_IS_STALE) | OBJECT_WAS_RECORDED;
    }
    set->stale_count -= stale->count;
    stale->count = 0;
    return true;
}

/* Writes one field's changes in a batch to `out`, as the spans of a RECORD_COLUMN. Returns their end. */
static OS_ALWAYS_INLINE uint8_t *pack_field(const batch *changed, const uint8_t *new_shadows, size_t offset,
                                            size_t size, uint8_t *out)
{
    const object_set *set = changed->set;
    const size_t shadow_size = set->layout->shadow_size;
    const uint8_t *old_values = set->shadows + offset;
    const uint8_t *value = new_shadows + offset;
    uint8_t *span = NULL;
    uint16_t span_count = 0;
    uint64_t next_id = 0;
    for (size_t i = 0; i < changed->count; i++, value += shadow_size) {
        if (memcmp(value, old_values + changed->slots[i] * shadow_size, size) == 0) {
            continue;
        }
        const uint64_t id = set->ids[changed->slots[i]];
        if (span == NULL || id != next_id) {
            span = out;
            span_count = 0;
            memcpy(span, &id, sizeof id);
            out += SPAN_HEAD_BYTES;
        }
        span_count++;
        next_id = id + 1;
        memcpy(span + sizeof id, &span_count, sizeof span_count);
        memcpy(out, value, size);
        out += size;
    }
    return out;
}

static uint8_t *pack_field_by_size(const batch *changed, const uint8_t *new_shadows, const layout_field *field,
                                   uint8_t *out)
{
    switch (field->value_size) {
    case 1:
        return pack_field(changed, new_shadows, field->value_offset, 1, out);
    case 2:
        return pack_field(changed, new_shadows, field->value_offset, 2, out);
    case 4:
        return pack_field(changed, new_shadows, field->value_offset, 4, out);
    case 8:
        return pack_field(changed, new_shadows, field->value_offset, 8, out);
    case 12:
        return pack_field(changed, new_shadows, field->value_offset, 12, out);
    default:
        return pack_field(changed, new_shadows, field->value_offset, field->value_size, out);
    }
}

/* Records the changes of a batch of objects, and empties it. After a drop they become stale, as the trace then has
 * some of their new values and not others. */
static bool record_changes(object_table *table, batch *changed, trace_cause cause)
{
    object_set *set = changed->set;
    const layout *its_layout = set->layout;
    uint8_t *spans = table->scratch.items;
    uint8_t *new_shadows = spans + MAX_SPANS_BYTES;
    for (size_t i = 0; i < changed->count; i++) {
        read_object(table, set, changed->slots[i], new_shadows + i * its_layout->shadow_size);
    }
    bool is_recorded = true;
    for (size_t i = 0; is_recorded && i < its_layout->fields.count; i++) {
        const layout_field *field = &its_layout->fields.items[i];
        const uint8_t *end = pack_field_by_size(changed, new_shadows, field, spans);
        is_recorded = end == spans || trace_record_spans(table->world, field->name, field->name_length, cause,
                                                         field->format, spans, (size_t)(end - spans));
    }
    for (size_t i = 0; i < changed->count; i++) {
        memcpy(shadow_of(set, changed->slots[i]), new_shadows + i * its_layout->shadow_size, its_layout->shadow_size);
        if (!is_recorded) {
            set->states[changed->slots[i]] |= OBJECT_IS_STALE;
            set->stale_count++;
        }
    }
    changed->count = 0;
    return is_recorded;
}

bool objects_record_stale(object_table *self, object_set *set, trace_cause cause)
{
    batch stale;
    batch_begin(&stale, set);
    for (size_t slot = 0; set->stale_count > stale.count && slot < set->slot_count; slot++) {
        if ((set->states[slot] & OBJECT_IS_STALE) && set->addresses[slot] != NULL) {
            stale.slots[stale.count++] = (uint32_t)slot;
        }
        if (stale.count == stale.capacity && !record_whole(self, &stale, cause)) {
            return false;
        }
    }
    return stale.count == 0 || record_whole(self, &stale, cause);
}

/* As much of a window as one register holds. */
#ifdef OS_HAS_GNU_BUILTINS
typedef uint64_t window_bits __attribute__((vector_size(MAX_WINDOW_BYTES)));
#define IGNORES_RACES __attribute__((no_sanitize("thread")))
#else
typedef uint64_t window_bits;
#define IGNORES_RACES
#endif

/* Compares an object with its shadow through `count` windows of `size` bytes. It is inlined for each size, which
 * turns its copies into single loads. */
static OS_ALWAYS_INLINE bool windows_differ(const window *windows, size_t count, size_t size, const uint8_t *object,
                                            const uint8_t *shadow)
{
    const size_t step = size < sizeof(window_bits) ? size : sizeof(window_bits);
    window_bits sum = {0};
    OS_UNROLL
    for (size_t i = 0; i < count; i++) {
        for (size_t at = 0; at < size; at += step) {
            window_bits now = {0};
            window_bits before = {0};
            window_bits mask;
            memcpy(&now, object + windows[i].offset + at, step);
            memcpy(&before, shadow + windows[i].shadow_offset + at, step);
            memcpy(&mask, windows[i].mask + at, sizeof mask);
            sum |= (now ^ before) & mask;
        }
    }
    uint64_t words[2] = {0};
    memcpy(words, &sum, sizeof sum);
    return (words[0] | words[1]) != 0;
}

/* Whether one of an object's unchanged pointers now leads to another object than it did, or to none. */
static bool has_new_target(const object_table *table, const layout *its_layout, const uint8_t *shadow)
{
    for (size_t i = 0; i < its_layout->pointers.count; i++) {
        const layout_field *field = its_layout->pointers.items[i];
        const void *pointer = pointer_in(shadow, field);
        size_t bit = address_filter_bit(pointer);
        if (table->changed_addresses[bit / 64] >> bit % 64 & 1) {
            uint64_t link = link_to(table, pointer);
            if (memcmp(&link, shadow + field->value_offset, sizeof link) != 0) {
                return true;
            }
        }
    }
    return false;
}

/* Fills the batch with the objects from `slot` up to `end` that differ from their shadows. Returns the slot to go on
 * from. */
static OS_ALWAYS_INLINE size_t find_changed_by(const object_table *table, batch *changed, size_t slot, size_t end,
                                               size_t window_size)
{
    const object_set *set = changed->set;
    const layout *its_layout = set->layout;
    const window *windows = its_layout->windows.items;
    const size_t window_count = its_layout->windows.count;
    const size_t shadow_size = its_layout->shadow_size;
    const uint8_t *const *addresses = set->addresses;
    const bool checks_targets = table->has_changed_addresses && its_layout->pointers.count > 0;
    for (const uint8_t *shadow = shadow_of(set, slot); slot < end; slot++, shadow += shadow_size) {
        const uint8_t *object = addresses[slot];
        if (object == NULL) {
            continue;
        }
        reading_at(slot);
        if (windows_differ(windows, window_count, window_size, object, shadow) ||
            (checks_targets && has_new_target(table, its_layout, shadow))) {
            changed->slots[changed->count++] = (uint32_t)slot;
            if (changed->count == changed->capacity) {
                return slot + 1;
            }
        }
    }
    return slot;
}

/* A window may take in a member that is not traced, and that another thread is writing. The mask throws those bytes
 * away, but ThreadSanitizer would report them. */
static IGNORES_RACES size_t find_changed(const object_table *table, batch *changed, size_t slot, size_t end)
{
    switch (changed->set->layout->window_size) {
    case MAX_WINDOW_BYTES:
        return find_changed_by(table, changed, slot, end, MAX_WINDOW_BYTES);
    case 8:
        return find_changed_by(table, changed, slot, end, 8);
    case 4:
        return find_changed_by(table, changed, slot, end, 4);
    case 2:
        return find_changed_by(table, changed, slot, end, 2);
    default:
        return find_changed_by(table, changed, slot, end, 1);
    }
}

/* Records the changes of the objects from `slot` up to `end`, none of which is stale. */
static bool compare_slots(object_table *table, object_set *set, size_t slot, size_t end, trace_cause cause)
{
    batch changed;
    batch_begin(&changed, set);
    while (slot < end) {
        reading_begin(table, set, NULL);
        slot = find_changed(table, &changed, slot, end);
        reading_end();
        if (changed.count > 0 && !record_changes(table, &changed, cause)) {
            return false;
        }
    }
    return true;
}

bool objects_record_object(object_table *self, tracked_object object, trace_cause cause)
{
    if (!(object.set->states[object.slot] & OBJECT_IS_STALE)) {
        return PH_ON_(PH_SWITCH_TRACE) && compare_slots(self, object.set, object.slot, object.slot + 1, cause);
    }
    batch one;
    batch_begin(&one, object.set);
    one.slots[one.count++] = (uint32_t)object.slot;
    return record_whole(self, &one, cause);
}

bool objects_compare(traced_world *world_state, trace_cause cause)
{
    object_table *self = world_state->objects;
    if (self == NULL) {
        return true;
    }
    world_state->moves |= OBJECTS_MOVED;
    if (!arrays_follow(self, cause)) {
        return false;
    }
    for (size_t i = 0; i < self->sets.count; i++) {
        object_set *set = self->sets.items[i];
        /* A set with no objects is described too, which is how a binding gives new value names to older objects. */
        if (!describe_set(self, set) || !objects_record_stale(self, set, cause) ||
            !compare_slots(self, set, 0, set->slot_count, cause)) {
            return false;
        }
    }
    if (self->has_changed_addresses) {
        memset(self->changed_addresses, 0, sizeof self->changed_addresses);
        self->has_changed_addresses = false;
    }
    return true;
}
