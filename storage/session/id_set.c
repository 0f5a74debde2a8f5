/* The set is a sorted array, which takes an eighth of the memory that a map would. New ids go on an unsorted tail, and
 * the array is sorted and rid of duplicates each time that it doubles. */
#include "storage/session/id_set.h"

#include "storage/base/numbers.h"

static bool is_among_sorted(const id_set *self, int64_t id)
{
    return self->sorted_count > 0 && bsearch(&id, self->ids.items, self->sorted_count, sizeof id, compare_i64) != NULL;
}

static void sort(id_set *self)
{
    if (self->ids.count == self->sorted_count) {
        return;
    }
    int64_t *ids = self->ids.items;
    qsort(ids, self->ids.count, sizeof *ids, compare_i64);
    size_t count = 1;
    for (size_t i = 1; i < self->ids.count; i++) {
        if (ids[i] != ids[count - 1]) {
            ids[count++] = ids[i];
        }
    }
    self->ids.count = self->sorted_count = count;
}

void id_set_add(db *file, id_set *self, int64_t id)
{
    if (is_among_sorted(self, id)) {
        return;
    }
    if (!ARRAY_PUSH(&self->ids, id)) {
        fail_out_of_memory(&file->failure);
    } else if (self->ids.count > 2 * self->sorted_count) {
        sort(self);
    }
}

static bool has_id(db_predicate *predicate, sqlite3_value **values)
{
    return is_among_sorted((const id_set *)predicate, sqlite3_value_int64(values[0]));
}

db_value id_set_bind(id_set *self)
{
    sort(self);
    self->predicate.test = has_id;
    return db_pointer(self);
}

void id_set_free(id_set *self)
{
    ARRAY_FREE(&self->ids);
    self->sorted_count = 0;
}
