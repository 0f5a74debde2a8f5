/* Adding objects to a world's table, finding them and removing them. */
#include "server/features/trace/object_table.h"

#include <inttypes.h>

enum { MIN_SLOTS = 4 };

object_table *objects_of(ph_world world, failure *why)
{
    traced_world *world_state = traced_world_of(world);
    if (!PH_ON_(PH_RUNNING_) || world_slot_of(world) == NULL) {
        fail_with(why, FAILURE_INVALID, "its world is not open");
        return NULL;
    }
    if (world_state->objects == NULL) {
        world_state->objects = calloc(1, sizeof *world_state->objects);
        if (world_state->objects == NULL) {
            fail_out_of_memory(why);
            return NULL;
        }
        world_state->objects->world = world;
    }
    trace_note_use();
    return world_state->objects;
}

object_set *objects_set_of(object_table *self, const layout *its_layout, bool is_global, failure *why)
{
    for (size_t i = 0; i < self->sets.count; i++) {
        if (self->sets.items[i]->layout == its_layout && self->sets.items[i]->is_global == is_global) {
            return self->sets.items[i];
        }
    }
    object_set *set = calloc(1, sizeof *set);
    if (set == NULL || !ARRAY_RESERVE(&self->scratch, scratch_size_for(its_layout)) || !ARRAY_PUSH(&self->sets, set)) {
        free(set);
        fail_out_of_memory(why);
        return NULL;
    }
    *set = (object_set){.layout = its_layout, .is_global = is_global};
    return set;
}

/* Makes room for one more object, and for noting the end of every one, so that removing never fails. */
static bool reserve_slot(object_set *set)
{
    if (set->free_count == 0 && set->slot_count == set->capacity) {
        size_t capacity = set->capacity * 3 / 2 + MIN_SLOTS;
        if (!array_resize(&set->addresses, capacity * sizeof *set->addresses) ||
            !array_resize(&set->ids, capacity * sizeof *set->ids) || !array_resize(&set->states, capacity) ||
            !array_resize(&set->shadows, capacity * set->layout->shadow_size) ||
            !array_resize(&set->free_slots, capacity * sizeof *set->free_slots) ||
            !ARRAY_RESERVE(&set->ended_ids, capacity)) {
            return false;
        }
        set->capacity = capacity;
    }
    return true;
}

static void note_changed_address(object_table *self, const void *address)
{
    size_t bit = address_filter_bit(address);
    self->changed_addresses[bit / 64] |= UINT64_C(1) << bit % 64;
    self->has_changed_addresses = true;
}

/* The trace keeps values by id and field name, so two structs may share an id only if they share no field. */
static bool check_id(const object_table *self, const object_set *set, uint64_t id, failure *why)
{
    if (!set->is_global && (id == LINK_NULL || id == LINK_UNTRACKED || id == TRACE_GLOBAL_OBJECT)) {
        return fail_with(why, FAILURE_INVALID, "the id %" PRIu64 " is one of three that Porthole keeps for itself", id);
    }
    size_t probes = 0;
    for (tracked_object other; (other = object_index_next(&self->by_id, id, &probes)).set != NULL;) {
        const char *other_name = other.set->layout->name;
        const char *shared = layouts_shared_field(set->layout, other.set->layout);
        if (shared != NULL && set->is_global) {
            return fail_with(why, FAILURE_INVALID, "the world has a global \"%s\" already", shared);
        }
        if (other.set->states[other.slot] & OBJECT_HAS_COUNTED_ID) {
            return fail_with(why, FAILURE_INVALID, "Porthole has counted out the id %" PRIu64 " for a %s", id,
                             other_name);
        }
        if (!set->is_global && strcmp(other_name, set->layout->name) == 0) {
            return fail_with(why, FAILURE_INVALID, "another %s has the id %" PRIu64, other_name, id);
        }
        if (shared != NULL) {
            return fail_with(why, FAILURE_INVALID, "a %s has the id %" PRIu64 ", and also a field \"%s\"", other_name,
                             id, shared);
        }
    }
    return true;
}

static bool check_address(const object_table *self, const object_set *set, const void *address, failure *why)
{
    tracked_object other = objects_find_address(self, address);
    if (address == NULL) {
        return fail_with(why, FAILURE_INVALID, "the address is NULL");
    }
    return set->is_global || other.set == NULL ||
           fail_with(why, FAILURE_INVALID,
                     "the address %p is tracked already, as %s %" PRIu64 ". Is a ph_untrack_object missing?", address,
                     other.set->layout->name, other.set->ids[other.slot]);
}

static uint64_t count_out_id(object_table *self)
{
    size_t probes;
    do {
        probes = 0;
    } while (object_index_next(&self->by_id, ++self->last_counted_id, &probes).set != NULL);
    return self->last_counted_id;
}

tracked_object objects_add(object_table *self, object_set *set, ph_ref wanted, const void *address, failure *why)
{
    const size_t count = self->by_id.count + 1;
    if (count > MAX_OBJECTS) {
        fail_with(why, FAILURE_TOO_LARGE, "a world has at most %d tracked objects", MAX_OBJECTS);
        return (tracked_object){0};
    }
    if (!check_address(self, set, address, why) || (wanted.has_object && !check_id(self, set, wanted.object, why))) {
        return (tracked_object){0};
    }
    if (!reserve_slot(set) || !object_index_reserve(&self->by_id, count) ||
        !object_index_reserve(&self->by_address, count)) {
        fail_out_of_memory(why);
        return (tracked_object){0};
    }
    tracked_object object = {set, set->free_count > 0 ? set->free_slots[--set->free_count] : set->slot_count++};
    set->states[object.slot] = OBJECT_EXISTS | OBJECT_IS_STALE;
    set->stale_count++;
    if (!wanted.has_object) {
        set->states[object.slot] |= OBJECT_HAS_COUNTED_ID;
        wanted.object = count_out_id(self);
    }
    set->ids[object.slot] = wanted.object;
    object_index_add(&self->by_id, wanted.object, object);
    set->addresses[object.slot] = address;
    if (!set->is_global) {
        object_index_add(&self->by_address, (uintptr_t)address, object);
        note_changed_address(self, address);
    }
    return object;
}

void objects_detach(object_table *self, tracked_object object)
{
    const uint8_t *address = object.set->addresses[object.slot];
    if (!object.set->is_global) {
        object_index_remove(&self->by_address, (uintptr_t)address, object);
        note_changed_address(self, address);
    }
    object.set->addresses[object.slot] = NULL;
    object.set->detached_count++;
}

bool objects_attach(object_table *self, tracked_object object, const void *address)
{
    if (objects_find_address(self, address).set != NULL) {
        return false;
    }
    object_index_add(&self->by_address, (uintptr_t)address, object);
    note_changed_address(self, address);
    object.set->addresses[object.slot] = address;
    object.set->detached_count--;
    return true;
}

void objects_remove(object_table *self, tracked_object object)
{
    object_set *set = object.set;
    if (set->addresses[object.slot] != NULL) {
        objects_detach(self, object);
    }
    set->detached_count--;
    object_index_remove(&self->by_id, set->ids[object.slot], object);
    /* No new object is recorded while an end is waiting, so the waiting ends never outnumber the slots. */
    if (set->states[object.slot] & OBJECT_WAS_RECORDED) {
        set->ended_ids.items[set->ended_ids.count++] = set->ids[object.slot];
        self->has_unrecorded_ends = true;
    }
    if (set->states[object.slot] & OBJECT_IS_STALE) {
        set->stale_count--;
    }
    set->states[object.slot] = 0;
    set->free_slots[set->free_count++] = (uint32_t)object.slot;
    if (set->free_count == set->slot_count) {
        set->free_count = set->slot_count = 0;
    }
}

const layout_field *objects_find_field(const object_table *self, uint64_t id, const char *name, tracked_object *object)
{
    size_t probes = 0;
    while (self != NULL && (*object = object_index_next(&self->by_id, id, &probes)).set != NULL) {
        const layout_field *field = layout_field_named(object->set->layout, name);
        if (field != NULL && object->set->addresses[object->slot] != NULL) {
            return field;
        }
    }
    return NULL;
}

void objects_free_all(traced_world *world_state)
{
    object_table *self = world_state->objects;
    if (self == NULL) {
        return;
    }
    for (size_t i = 0; i < self->sets.count; i++) {
        object_set *set = self->sets.items[i];
        free(set->addresses);
        free(set->ids);
        free(set->states);
        free(set->shadows);
        free(set->free_slots);
        ARRAY_FREE(&set->ended_ids);
        free(set);
    }
    for (size_t i = 0; i < self->arrays.count; i++) {
        ARRAY_FREE(&self->arrays.items[i].slots);
    }
    ARRAY_FREE(&self->sets);
    ARRAY_FREE(&self->arrays);
    ARRAY_FREE(&self->scratch);
    free(self->by_address.entries);
    free(self->by_id.entries);
    free(self);
    world_state->objects = NULL;
}
