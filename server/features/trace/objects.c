/* The public calls that track, move and untrack single objects and globals.
 *
 * Games make these calls by the thousand in a frame, so of a failure they clear only the kind, and not the message. */
#include "server/core/problems.h"
#include "server/features/trace/object_table.h"

#include <inttypes.h>

void tracking_recorded(ph_world world, bool is_recorded)
{
    if (!is_recorded) {
        trace_fall_behind(world, PH_ON_(PH_SWITCH_TRACE) ? GAP_DROPPED : GAP_SWITCHED_OFF);
    }
}

ph_status tracking_end(ph_world world, const char *function, const failure *why)
{
    traced_world_of(world)->moves |= OBJECTS_MOVED;
    gate_release(traced_world_of(world));
    if (!has_failed(why)) {
        return PH_OK;
    }
    ph_status status = status_with(why->kind, "%s: %s", function, why->message);
    if (world != PH_NO_WORLD) {
        record_misuse("%s", ph_last_error());
    }
    return status;
}

/* Adds an object or a global, and records its first values. On failure the result has no object. */
static ph_ref track(ph_ref wanted, const layout *its_layout, bool is_global, const void *address, failure *why)
{
    object_table *table = its_layout != NULL ? objects_of(wanted.world, why) : NULL;
    object_set *set = table != NULL ? objects_set_of(table, its_layout, is_global, why) : NULL;
    if (set == NULL) {
        return ph_in(wanted.world);
    }
    if (!wanted.has_object && its_layout->id_field != NULL && address != NULL) {
        wanted = ph_obj(wanted.world, field_read_integer(its_layout->id_field, address));
    }
    tracked_object added = objects_add(table, set, wanted, address, why);
    if (added.set == NULL) {
        return ph_in(wanted.world);
    }
    tracking_recorded(wanted.world, objects_record_object(table, added, CAUSE_TRACKED));
    return ph_obj(wanted.world, set->ids[added.slot]);
}

ph_ref ph_track_object(ph_ref object, ph_layout layout_handle, const void *address)
{
    if (!PH_ON_(PH_RUNNING_)) {
        status_not_started(__func__);
        return ph_in(object.world);
    }
    failure why;
    why.kind = FAILURE_NONE;
    gate_hold(traced_world_of(object.world));
    ph_ref tracked = track(object, layout_of(layout_handle, &why), false, address, &why);
    tracking_end(object.world, __func__, &why);
    return tracked;
}

/* `its_layout` is NULL where `why` has failed already. */
static ph_status track_globals(ph_world world, const layout *its_layout, const void *address, const char *function,
                               failure *why)
{
    gate_hold(traced_world_of(world));
    track(ph_obj(world, TRACE_GLOBAL_OBJECT), its_layout, true, address, why);
    return tracking_end(world, function, why);
}

ph_status ph_track_global_sized(ph_world world, const ph_field *field, const void *address, size_t field_size)
{
    if (!PH_ON_(PH_RUNNING_)) {
        return status_not_started("ph_track_global");
    }
    failure why = {0};
    return track_globals(world, layout_of_global(field, field_size, &why), address, "ph_track_global", &why);
}

ph_status ph_track_globals(ph_world world, ph_layout layout_handle, const void *address)
{
    if (!PH_ON_(PH_RUNNING_)) {
        return status_not_started(__func__);
    }
    failure why = {0};
    return track_globals(world, layout_of(layout_handle, &why), address, __func__, &why);
}

/* For the holder of the gate: the table of a world that is open and has one, or NULL. */
static object_table *existing_table(ph_world world)
{
    return world_slot_of(world) != NULL ? traced_world_of(world)->objects : NULL;
}

/* Finds the object that was tracked by itself at an address. On failure the result's set is NULL. */
static tracked_object find_single(const object_table *table, const void *address, failure *why)
{
    tracked_object found = table != NULL ? objects_find_address(table, address) : (tracked_object){0};
    if (found.set == NULL) {
        fail_with(why, FAILURE_INVALID, "the world has no tracked object at %p", address);
    } else if (found.set->states[found.slot] & OBJECT_IS_IN_ARRAY) {
        fail_with(why, FAILURE_INVALID, "%s %" PRIu64 " is an element of a tracked array", found.set->layout->name,
                  found.set->ids[found.slot]);
        found.set = NULL;
    }
    return found;
}

static tracked_object find_global(const object_table *table, const void *address)
{
    size_t probes = 0;
    tracked_object it;
    do {
        it = object_index_next(&table->by_id, TRACE_GLOBAL_OBJECT, &probes);
    } while (it.set != NULL && it.set->addresses[it.slot] != address);
    return it;
}

/* The last changes are recorded first, since the write that killed an object is often the one that matters. */
static void untrack(object_table *table, tracked_object object)
{
    bool is_recorded = objects_record_object(table, object, trace_cause_now(table->world));
    objects_remove(table, object);
    tracking_recorded(table->world, is_recorded && objects_record_ends(table, CAUSE_UNTRACKED));
}

void ph_untrack_object(ph_world world, const void *address)
{
    /* A world's end untracks its objects, and a game may well destroy them only afterwards. */
    if (!PH_ON_(PH_RUNNING_) || address == NULL || world_slot_of(world) == NULL) {
        return;
    }
    failure why;
    why.kind = FAILURE_NONE;
    gate_hold(traced_world_of(world));
    object_table *table = existing_table(world);
    tracked_object found = find_single(table, address, &why);
    if (found.set != NULL) {
        untrack(table, found);
    } else {
        while (table != NULL && (found = find_global(table, address)).set != NULL) {
            untrack(table, found);
            why.kind = FAILURE_NONE;
        }
    }
    tracking_end(world, __func__, &why);
}

ph_status ph_move_object(ph_world world, const void *from, const void *to)
{
    if (!PH_ON_(PH_RUNNING_)) {
        return PH_OK;
    }
    failure why;
    why.kind = FAILURE_NONE;
    gate_hold(traced_world_of(world));
    object_table *table = existing_table(world);
    tracked_object found = find_single(table, from, &why);
    if (found.set != NULL) {
        objects_detach(table, found);
    }
    /* An object that cannot go there ends, as its old memory may be gone. */
    if (found.set != NULL && (to == NULL || !objects_attach(table, found, to))) {
        fail_with(&why, FAILURE_INVALID, "%s %" PRIu64 " is no longer tracked, because its new address %s",
                  found.set->layout->name, found.set->ids[found.slot], to == NULL ? "is NULL" : "has another object");
        objects_remove(table, found);
        tracking_recorded(world, objects_record_ends(table, CAUSE_UNTRACKED));
    }
    return tracking_end(world, __func__, &why);
}

ph_ref ph_ref_of(ph_world world, const void *address)
{
    ph_ref ref = ph_in(world);
    if (!PH_ON_(PH_RUNNING_) || address == NULL) {
        return ref;
    }
    gate_hold(traced_world_of(world));
    object_table *table = existing_table(world);
    if (table != NULL) {
        tracked_object found = objects_find_address(table, address);
        if (found.set != NULL && !(found.set->states[found.slot] & OBJECT_IS_IN_ARRAY)) {
            ref = ph_obj(world, found.set->ids[found.slot]);
        } else {
            ref = arrays_ref_of(table, address, found);
        }
    }
    gate_release(traced_world_of(world));
    return ref;
}
