/* Arrays and pools of a layout. Each comparison first matches the world's objects to what its arrays now hold. */
#include "server/core/problems.h"
#include "server/features/trace/object_table.h"

enum { MAX_ARRAYS = 16384 };

/* A handle has this count in its high half, so it never repeats, and the array's world in its low half. */
static _Atomic uint32_t arrays_made;

static const uint8_t *element_at(const tracked_array *self, size_t index)
{
    return self->base + index * self->set->layout->struct_size;
}

/* The element's object, whose set is NULL if it has none. */
static tracked_object object_at(const tracked_array *self, size_t index)
{
    if (self->slots.items[index] == 0) {
        return (tracked_object){0};
    }
    return (tracked_object){self->set, self->slots.items[index] - 1};
}

static bool is_alive(const layout *its_layout, const uint8_t *element)
{
    return its_layout->alive_field == NULL || field_read_integer(its_layout->alive_field, element) != 0;
}

/* The id that the game gives an element. It has none where Porthole is to count one out. */
static ph_ref wanted_ref(const tracked_array *self, size_t index)
{
    const layout_field *id_field = self->set->layout->id_field;
    if (id_field != NULL) {
        return ph_obj(self->first.world, field_read_integer(id_field, element_at(self, index)));
    }
    ph_ref ref = self->first;
    ref.object += index;
    return ref;
}

static void detach_element(object_table *table, tracked_array *self, size_t index)
{
    if (self->slots.items[index] != 0) {
        objects_detach(table, object_at(self, index));
        self->slots.items[index] = 0;
    }
}

/* Detaches each object whose element has died or has another id, and notes whether any element lacks an object. */
static void detach_leavers(object_table *table, tracked_array *self)
{
    const layout *its_layout = self->set->layout;
    if (its_layout->alive_field == NULL && its_layout->id_field == NULL) {
        return;
    }
    reading_begin(table, self->set, self);
    for (size_t i = 0; i < self->count; i++) {
        const uint8_t *element = element_at(self, i);
        const uint32_t slot_plus_one = self->slots.items[i];
        if (!is_alive(its_layout, element)) {
            detach_element(table, self, i);
        } else if (slot_plus_one == 0 ||
                   (its_layout->id_field != NULL &&
                    field_read_integer(its_layout->id_field, element) != self->set->ids[slot_plus_one - 1])) {
            detach_element(table, self, i);
            self->has_vacancies = true;
        }
    }
    reading_end();
}

static bool is_vacant(const tracked_array *self, size_t index)
{
    return self->slots.items[index] == 0 && is_alive(self->set->layout, element_at(self, index));
}

/* Gives each vacant element the detached object with its id, which has then only moved. */
static void attach_movers(object_table *table, tracked_array *self)
{
    reading_begin(table, self->set, self);
    for (size_t i = 0; self->has_vacancies && self->set->detached_count > 0 && i < self->count; i++) {
        ph_ref wanted = is_vacant(self, i) ? wanted_ref(self, i) : ph_in(table->world);
        size_t probes = 0;
        for (tracked_object it;
             wanted.has_object && (it = object_index_next(&table->by_id, wanted.object, &probes)).set;) {
            if (it.set == self->set && it.set->addresses[it.slot] == NULL &&
                objects_attach(table, it, element_at(self, i))) {
                self->slots.items[i] = (uint32_t)it.slot + 1;
            }
        }
    }
    reading_end();
}

static void remove_detached(object_table *table, object_set *set)
{
    for (size_t slot = 0; set->detached_count > 0; slot++) {
        if (set->states[slot] != 0 && set->addresses[slot] == NULL) {
            objects_remove(table, (tracked_object){set, slot});
        }
    }
}

static bool add_element(object_table *table, tracked_array *self, size_t index, failure *why)
{
    tracked_object added = objects_add(table, self->set, wanted_ref(self, index), element_at(self, index), why);
    if (added.set != NULL) {
        added.set->states[added.slot] |= OBJECT_IS_IN_ARRAY;
        self->slots.items[index] = (uint32_t)added.slot + 1;
    }
    return added.set != NULL;
}

/* Adds an object for each vacant element. One that is refused stays vacant, and the first refusal goes to `why`. */
static void add_newcomers(object_table *table, tracked_array *self, failure *why)
{
    bool is_complete = true;
    reading_begin(table, self->set, self);
    for (size_t i = 0; self->has_vacancies && i < self->count; i++) {
        if (is_vacant(self, i) && !add_element(table, self, i, why)) {
            is_complete = false;
        }
    }
    reading_end();
    self->has_vacancies = !is_complete;
}

/* Each step is done for all the arrays before the next, so that an object can move from one to another. */
bool arrays_follow(object_table *self, trace_cause cause)
{
    tracked_array *arrays = self->arrays.items;
    for (size_t i = 0; i < self->arrays.count; i++) {
        detach_leavers(self, &arrays[i]);
    }
    for (size_t i = 0; i < self->arrays.count; i++) {
        attach_movers(self, &arrays[i]);
    }
    for (size_t i = 0; i < self->sets.count; i++) {
        remove_detached(self, self->sets.items[i]);
    }
    for (size_t i = 0; i < self->arrays.count; i++) {
        failure why;
        why.kind = FAILURE_NONE; /* This runs in every comparison, so the message is not cleared. */
        add_newcomers(self, &arrays[i], &why);
        if (has_failed(&why) && !arrays[i].has_warned) {
            arrays[i].has_warned = true;
            record_misuse("An element of an array of %s is not tracked: %s", arrays[i].set->layout->name, why.message);
        }
    }
    return objects_record_ends(self, cause);
}

/* The index is only as new as the last comparison, so an element's own flag and id overrule it. */
ph_ref arrays_ref_of(object_table *self, const uint8_t *address, tracked_object known)
{
    if (known.set != NULL) {
        const layout *its_layout = known.set->layout;
        if (!is_alive(its_layout, address)) {
            return ph_in(self->world);
        }
        if (its_layout->id_field != NULL) {
            return ph_obj(self->world, field_read_integer(its_layout->id_field, address));
        }
        return ph_obj(self->world, known.set->ids[known.slot]);
    }
    for (size_t i = 0; i < self->arrays.count; i++) {
        tracked_array *array = &self->arrays.items[i];
        const size_t stride = array->set->layout->struct_size;
        const size_t distance = (uintptr_t)address - (uintptr_t)array->base;
        const size_t index = distance / stride;
        if (index >= array->count || distance % stride != 0 || !is_vacant(array, index)) {
            continue;
        }
        ph_ref wanted = wanted_ref(array, index);
        if (!wanted.has_object && add_element(self, array, index, &(failure){0})) {
            return ph_obj(self->world, array->set->ids[object_at(array, index).slot]);
        }
        return wanted.has_object ? wanted : ph_in(self->world);
    }
    return ph_in(self->world);
}

/* Takes the array's objects to their new addresses without reading anything, so that the old ones can be used again at
 * once. On failure the array is left empty, as its old memory may be gone. */
static bool point_at(object_table *table, tracked_array *self, const void *base, size_t count, failure *why)
{
    if (count > MAX_OBJECTS) {
        fail_with(why, FAILURE_TOO_LARGE, "`count` is %zu, and an array has at most %d elements", count, MAX_OBJECTS);
    } else if (base == NULL && count > 0) {
        fail_with(why, FAILURE_INVALID, "`base` is NULL, and `count` is not 0");
    } else if (!ARRAY_RESERVE(&self->slots, count)) {
        fail_out_of_memory(why);
    }
    if (has_failed(why)) {
        count = 0;
    }
    for (; self->count > count; self->count--) {
        detach_element(table, self, self->count - 1);
    }
    const size_t moved_count = base != self->base ? self->count : 0;
    for (size_t i = 0; i < moved_count; i++) {
        if (self->slots.items[i] != 0) {
            objects_detach(table, object_at(self, i));
        }
    }
    self->has_vacancies |= count > self->count;
    self->base = base;
    self->count = count;
    for (size_t i = 0; i < moved_count; i++) {
        if (self->slots.items[i] != 0 && !objects_attach(table, object_at(self, i), element_at(self, i))) {
            self->slots.items[i] = 0;
            self->has_vacancies = true;
        }
    }
    return !has_failed(why);
}

static void remove_array(object_table *table, tracked_array *self)
{
    for (size_t i = 0; i < self->count; i++) {
        if (self->slots.items[i] != 0) {
            objects_remove(table, object_at(self, i));
        }
    }
    ARRAY_FREE(&self->slots);
    table->arrays.count--;
    memmove(self, self + 1, (size_t)(table->arrays.items + table->arrays.count - self) * sizeof *self);
}

/* Returns the new array's handle, or 0 on failure, having tracked none of it. */
static ph_array add_array(ph_ref first, const layout *its_layout, const void *base, size_t count, failure *why)
{
    if (its_layout->struct_size == 0) {
        return fail_with(why, FAILURE_INVALID, "no field of %s has a `struct_size`", its_layout->name);
    }
    if (its_layout->id_field != NULL && first.has_object) {
        return fail_with(why, FAILURE_INVALID, "the ids of %s are in its field \"%s\", so pass ph_in", its_layout->name,
                         its_layout->id_field->name);
    }
    object_table *table = objects_of(first.world, why);
    object_set *set = table != NULL ? objects_set_of(table, its_layout, false, why) : NULL;
    if (set == NULL) {
        return 0;
    }
    if (table->arrays.count == MAX_ARRAYS) {
        return fail_with(why, FAILURE_TOO_LARGE, "a world has at most %d tracked arrays", MAX_ARRAYS);
    }
    ph_array handle = (uint64_t)(atomic_fetch_add(&arrays_made, 1) + 1) << 32 | first.world;
    if (!ARRAY_PUSH(&table->arrays, (tracked_array){.handle = handle, .set = set, .first = first})) {
        return fail_out_of_memory(why);
    }
    tracked_array *self = &table->arrays.items[table->arrays.count - 1];
    if (point_at(table, self, base, count, why)) {
        attach_movers(table, self);
        add_newcomers(table, self, why);
    }
    if (has_failed(why)) {
        remove_array(table, self);
        return 0;
    }
    tracking_recorded(first.world, objects_record_stale(table, set, CAUSE_TRACKED));
    return handle;
}

ph_array ph_track_array(ph_ref first, ph_layout layout_handle, const void *base, size_t count)
{
    if (!PH_ON_(PH_RUNNING_)) {
        status_not_started(__func__);
        return 0;
    }
    failure why = {0};
    gate_hold(traced_world_of(first.world));
    const layout *its_layout = layout_of(layout_handle, &why);
    ph_array handle = its_layout != NULL ? add_array(first, its_layout, base, count, &why) : 0;
    tracking_end(first.world, __func__, &why);
    return handle;
}

static tracked_array *find_array(const object_table *table, ph_array handle)
{
    for (size_t i = 0; table != NULL && i < table->arrays.count; i++) {
        if (table->arrays.items[i].handle == handle) {
            return &table->arrays.items[i];
        }
    }
    return NULL;
}

ph_status ph_array_update(ph_array handle, const void *base, size_t count)
{
    if (handle == 0 || !PH_ON_(PH_RUNNING_)) {
        return PH_OK;
    }
    const ph_world world = (ph_world)handle;
    failure why;
    why.kind = FAILURE_NONE; /* Games call this every frame, so the message is not cleared. */
    gate_hold(traced_world_of(world));
    object_table *table = traced_world_of(world)->objects;
    tracked_array *self = find_array(table, handle);
    if (self == NULL) {
        fail_with(&why, FAILURE_INVALID, "the array is no longer tracked");
    } else {
        point_at(table, self, base, count, &why);
    }
    return tracking_end(world, __func__, &why);
}

void ph_untrack_array(ph_array handle)
{
    if (handle == 0 || !PH_ON_(PH_RUNNING_)) {
        return;
    }
    const ph_world world = (ph_world)handle;
    failure why = {0};
    gate_hold(traced_world_of(world));
    object_table *table = traced_world_of(world)->objects;
    tracked_array *self = find_array(table, handle);
    if (self != NULL) {
        remove_array(table, self);
        tracking_recorded(world, objects_record_ends(table, CAUSE_UNTRACKED));
    } else if (world_slot_of(world) != NULL) {
        fail_with(&why, FAILURE_INVALID, "the array is no longer tracked");
    }
    tracking_end(world, __func__, &why);
}
