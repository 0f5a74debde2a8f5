/* The index of tracked objects, with linear probing. */
#include "server/features/trace/object_index.h"

#include <stdlib.h>

enum { MIN_CAPACITY = 64 };

bool object_index_reserve(object_index *self, size_t count)
{
    if (2 * count <= self->capacity) {
        return true;
    }
    object_index larger = {.capacity = MIN_CAPACITY};
    while (larger.capacity < 2 * count) {
        larger.capacity *= 2;
    }
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (larger.entries == NULL) {
        return false;
    }
    for (size_t i = 0; i < self->capacity; i++) {
        if (self->entries[i].object.set != NULL) {
            object_index_add(&larger, self->entries[i].key, self->entries[i].object);
        }
    }
    free(self->entries);
    *self = larger;
    return true;
}

void object_index_add(object_index *self, uint64_t key, tracked_object object)
{
    const size_t mask = self->capacity - 1;
    size_t at = index_hash(key) & mask;
    while (self->entries[at].object.set != NULL) {
        at = (at + 1) & mask;
    }
    self->entries[at] = (index_entry){key, object};
    self->count++;
}

/* Later entries shift back into the hole, so that a steady stream of births and deaths leaves no tombstones. */
void object_index_remove(object_index *self, uint64_t key, tracked_object object)
{
    const size_t mask = self->capacity - 1;
    index_entry *entries = self->entries;
    size_t hole = index_hash(key) & mask;
    while (entries[hole].object.set != object.set || entries[hole].object.slot != object.slot) {
        hole = (hole + 1) & mask;
    }
    for (size_t at = (hole + 1) & mask; entries[at].object.set != NULL; at = (at + 1) & mask) {
        size_t distance_from_home = (at - index_hash(entries[at].key)) & mask;
        if (distance_from_home >= ((at - hole) & mask)) {
            entries[hole] = entries[at];
            hole = at;
        }
    }
    entries[hole].object.set = NULL;
    self->count--;
}

tracked_object object_index_next(const object_index *self, uint64_t key, size_t *probes)
{
    const size_t home = index_hash(key);
    while (self->count > 0) {
        const index_entry *entry = &self->entries[(home + (*probes)++) & (self->capacity - 1)];
        if (entry->object.set == NULL || entry->key == key) {
            return entry->object;
        }
    }
    return (tracked_object){0};
}
