/* The structs that a world tracks by their layouts: objects on the heap, elements of arrays, and globals. All of it is
 * guarded by the world's gate.
 *
 * The objects of one layout form a set, in which each keeps one slot for its life. A global is an object with the id
 * TRACE_GLOBAL_OBJECT. An array only decides which objects exist and where they are, so from there on its elements are
 * like any others. */
#ifndef TRACE_OBJECT_TABLE_H
#define TRACE_OBJECT_TABLE_H

#include "server/features/trace/layout.h"
#include "server/features/trace/object_index.h"

enum { MAX_OBJECTS = 1 << 22, ADDRESS_FILTER_BITS = 1 << 16 };

/* The bits of an object's state. A free slot has none. */
enum {
    OBJECT_EXISTS = 1,
    OBJECT_IS_STALE = 2,     /* Its shadow says nothing, so all its values have to be recorded. */
    OBJECT_WAS_RECORDED = 4, /* The trace knows of it, so its end has to be recorded too. */
    OBJECT_HAS_COUNTED_ID = 8,
    OBJECT_IS_IN_ARRAY = 16,
};

typedef struct object_set {
    const layout *layout;
    bool is_global;
    bool is_described; /* The styles of its fields have been recorded. */
    size_t slot_count; /* How many slots have been used. Some may be free again. */
    size_t capacity;
    /* These are by slot. An address is NULL in a free slot, and for an object that is "detached": one that has left its
     * place in an array, and has ended unless the next comparison finds it in another. */
    const uint8_t **addresses;
    uint64_t *ids;
    uint8_t *states;
    uint8_t *shadows;
    uint32_t *free_slots;
    size_t free_count;
    size_t stale_count;
    size_t detached_count;
    ARRAY_OF(uint64_t) ended_ids; /* The objects whose end has not been recorded yet. */
} object_set;

typedef struct tracked_array {
    ph_array handle;
    object_set *set;
    ph_ref first;
    const uint8_t *base;
    size_t count;
    ARRAY_OF(uint32_t) slots; /* For each element, its object's slot plus one, or 0. */
    bool has_vacancies;       /* Some element may be alive and have no object. */
    bool has_warned;
} tracked_array;

struct object_table {
    ph_world world;
    ARRAY_OF(object_set *) sets;
    ARRAY_OF(tracked_array) arrays;
    object_index by_address; /* It leaves out globals, which may lie inside objects. */
    object_index by_id;
    uint64_t last_counted_id;
    bool has_unrecorded_ends;
    /* A Bloom filter of the addresses at which an object has come or gone since the last comparison. A pointer to one
     * of them has to be looked up again, even though it has not changed. */
    bool has_changed_addresses;
    uint64_t changed_addresses[ADDRESS_FILTER_BITS / 64];
    ARRAY_OF(uint8_t) scratch; /* Room for the records and new shadows of a batch of objects. */
};

static inline size_t address_filter_bit(const void *address)
{
    return (size_t)((uint64_t)(uintptr_t)address * UINT64_C(0x9E3779B97F4A7C15) >> 32) % ADDRESS_FILTER_BITS;
}

static inline tracked_object objects_find_address(const object_table *self, const void *address)
{
    size_t probes = 0;
    return object_index_next(&self->by_address, (uintptr_t)address, &probes);
}

/* ---- object_table.c ---- */

/* Returns an open world's table, which is made on first use. Returns NULL on failure. */
object_table *objects_of(ph_world world, failure *why);
/* Returns the set for a layout, which is made on first use. Returns NULL on failure. */
object_set *objects_set_of(object_table *self, const layout *its_layout, bool is_global, failure *why);
/* Adds a stale object, and counts out its id if `wanted` has none. On failure the result's set is NULL. */
tracked_object objects_add(object_table *self, object_set *set, ph_ref wanted, const void *address, failure *why);
/* Removes an object without reading it. Call objects_record_ends afterwards. */
void objects_remove(object_table *self, tracked_object object);
void objects_detach(object_table *self, tracked_object object);
/* Puts a detached object at an address. Returns false if another is there. */
bool objects_attach(object_table *self, tracked_object object, const void *address);
/* Returns the field with this name of an object that is not detached, and sets `*object`. Returns NULL if none has. */
const layout_field *objects_find_field(const object_table *self, uint64_t id, const char *name, tracked_object *object);

/* ---- object_values.c. Those that record return false if the trace is off or the journal had no room. What they left
 * out is made up for by the next comparison. ---- */

/* How much scratch room a layout needs. */
size_t scratch_size_for(const layout *its_layout);
/* Records the objects that have been removed. */
bool objects_record_ends(object_table *self, trace_cause cause);
/* Records all the values of a stale object, or else those that have changed. */
bool objects_record_object(object_table *self, tracked_object object, trace_cause cause);
/* Records all the values of a set's stale objects. */
bool objects_record_stale(object_table *self, object_set *set, trace_cause cause);
/* These say what this thread is about to read, so that a crash there can be explained. */
void reading_begin(const object_table *table, const object_set *set, const tracked_array *array);
void reading_end(void);

/* ---- object_arrays.c ---- */

/* Moves, removes and adds objects to match what the arrays now hold. Returns as objects_record_ends does. */
bool arrays_follow(object_table *self, trace_cause cause);
/* Returns the object that an array now holds at this address, or ph_in(world). `known` is the index's answer. */
ph_ref arrays_ref_of(object_table *self, const uint8_t *address, tracked_object known);

/* ---- objects.c ---- */

/* For a tracking call, which holds the gate: notes a gap in the trace unless all was recorded. */
void tracking_recorded(ph_world world, bool is_recorded);
/* Ends a tracking call by releasing the gate. A failure becomes the last error and a warning. */
ph_status tracking_end(ph_world world, const char *function, const failure *why);

#endif
