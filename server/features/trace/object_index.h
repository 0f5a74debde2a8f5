/* A hash table from an address or an id to a tracked object. Unlike a map it can remove a key, and hold one several
 * times. Zeroed, it is empty. */
#ifndef TRACE_OBJECT_INDEX_H
#define TRACE_OBJECT_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Names a tracked object by its set and its slot there. */
typedef struct tracked_object {
    struct object_set *set; /* It is NULL for none. */
    size_t slot;
} tracked_object;

typedef struct index_entry {
    uint64_t key;
    tracked_object object;
} index_entry;

typedef struct object_index {
    index_entry *entries;
    size_t capacity; /* It is a power of two, and at least twice `count`. */
    size_t count;
} object_index;

/* Mixes a key, so that the low bits of the result depend on all of its bits. */
static inline size_t index_hash(uint64_t key)
{
    uint64_t mixed = key * UINT64_C(0x9E3779B97F4A7C15);
    return (size_t)((mixed ^ mixed >> 32) * UINT64_C(0xD6E8FEB86659FD93) >> 32);
}

/* Makes room for `count` entries in all. Returns false when memory runs out. */
bool object_index_reserve(object_index *self, size_t count);
/* Adds an entry, for which there must be room. */
void object_index_add(object_index *self, uint64_t key, tracked_object object);
/* Removes an entry, which must be there. */
void object_index_remove(object_index *self, uint64_t key, tracked_object object);
/* Steps through the objects with this key. Start `*probes` at 0. After the last, the result's set is NULL. */
tracked_object object_index_next(const object_index *self, uint64_t key, size_t *probes);

#endif
