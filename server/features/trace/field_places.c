/* Finding tracked fields in memory, and telling their followers when they move. It reads none of the game's memory. */
#include "server/features/trace/field_places.h"

#include "server/features/trace/column.h"
#include "server/features/trace/object_table.h"

static field_place locate_in_objects(const traced_world *world_state, uint64_t id, const char *name)
{
    tracked_object object;
    const layout_field *field = objects_find_field(world_state->objects, id, name, &object);
    if (field == NULL) {
        return (field_place){0};
    }
    return (field_place){object.set->addresses[object.slot] + field->offset, field->size, field->format,
                         .is_pointer = field->is_pointer};
}

/* Returns the index that an id had at the last comparison, or one past the column's end. */
static uint64_t index_in_column(const column *self, uint64_t id)
{
    if (self->shadow_ids == NULL) {
        return id - self->first_id;
    }
    for (size_t i = 0; i < self->shadow_count; i++) {
        if (self->shadow_ids[i] == id) {
            return i;
        }
    }
    return self->count;
}

static field_place locate_in_columns(const traced_world *world_state, uint64_t id, const char *name)
{
    for (size_t i = 0; i < world_state->columns.count; i++) {
        const column *it = world_state->columns.items[i];
        uint64_t index = strcmp(it->field, name) == 0 ? index_in_column(it, id) : it->count;
        if (index < it->count) {
            return (field_place){it->base + index * it->stride, it->size, it->format, .is_in_column = true};
        }
    }
    return (field_place){0};
}

static field_place locate(const traced_world *world_state, uint64_t id, const char *name)
{
    field_place place = locate_in_objects(world_state, id, name);
    return place.address != NULL ? place : locate_in_columns(world_state, id, name);
}

field_place field_locate(ph_world world, uint64_t object, const char *field)
{
    traced_world *world_state = traced_world_of(world);
    gate_hold(world_state);
    field_place place = world_slot_of(world) != NULL ? locate(world_state, object, field) : (field_place){0};
    gate_release(world_state);
    return place;
}

void followers_update(traced_world *world_state)
{
    for (field_follower *it = world_state->followers; it != NULL; it = it->next) {
        /* Searching the columns is slow, and objects come and go by the thousand. */
        field_place place = it->place;
        if (world_state->moves & COLUMNS_MOVED) {
            place = locate(world_state, it->object, it->field);
        } else if (!place.is_in_column) {
            place = locate_in_objects(world_state, it->object, it->field);
        }
        if (place.address != it->place.address || place.format != it->place.format) {
            it->place = place;
            it->moved(it);
        }
    }
}

void followers_end(traced_world *world_state)
{
    while (world_state->followers != NULL) {
        field_follower *it = world_state->followers;
        world_state->followers = it->next;
        it->place = (field_place){0};
        it->has_world_ended = true;
        it->moved(it);
    }
}

bool field_follow(ph_world world, field_follower *follower)
{
    traced_world *world_state = traced_world_of(world);
    gate_hold(world_state);
    bool is_open = PH_ON_(PH_RUNNING_) && world_slot_of(world) != NULL;
    if (is_open) {
        follower->place = (field_place){0};
        follower->has_world_ended = false;
        follower->next = world_state->followers;
        world_state->followers = follower;
        world_state->moves = OBJECTS_MOVED | COLUMNS_MOVED;
    }
    gate_release(world_state);
    return is_open;
}

void field_unfollow(ph_world world, field_follower *follower)
{
    traced_world *world_state = traced_world_of(world);
    gate_hold(world_state);
    field_follower **link = &world_state->followers;
    while (*link != NULL && *link != follower) {
        link = &(*link)->next;
    }
    if (*link != NULL) {
        *link = follower->next;
    }
    gate_release(world_state);
}
