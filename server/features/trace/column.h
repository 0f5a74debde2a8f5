/* A tracked column is one field of many objects, in an array of the game's. Its shadow is a copy of the values at the
 * last comparison, and the differences between the two are the writes. All of it is guarded by its world's gate. */
#ifndef TRACE_COLUMN_H
#define TRACE_COLUMN_H

#include "server/features/trace/trace.h"

/* Columns are compared a tile at a time. One tile's changes always fit in a chunk of the journal. */
enum { TILE_ELEMENTS = 256 };

/* Where a column's values and ids are. The strides are in bytes. */
typedef struct column_array {
    const uint8_t *base;
    size_t stride;
    const uint8_t *ids;
    size_t id_stride;
} column_array;

struct column {
    /* It is 0 once untracked. The column then stays, empty, until its objects are recorded as gone. */
    ph_column handle;
    char field[TRACE_MAX_NAME_BYTES + 1];
    size_t field_length;
    column *first_of_field; /* The world's columns of one field form a list. */
    column *next_of_field;
    value_format format;
    size_t size; /* The size of one value, in bytes. */
    value_format id_format;
    uint64_t first_id;
    value_style style;
    buffer style_strings; /* What `style` points to. */
    bool is_described;    /* Its style has been recorded, or need not be. */

    const uint8_t *base;
    size_t stride;
    size_t count;
    const uint8_t *ids;
    size_t id_stride;
    column_array other; /* A copy of the array, or the game's own while the copy stands in for it. */

    size_t capacity; /* How many elements the shadows have room for. */
    uint8_t *shadow;
    uint64_t *shadow_ids; /* It is NULL if the ids count up from first_id. */
    size_t shadow_count;  /* The column's `count` at the last comparison. */
    /* For each tile, whether the shadow says nothing of its values, so that all of them have to be recorded. */
    bool *stale_tiles;
    bool has_stale_tiles;
    bool has_moves; /* Its ids differ from their shadow. */
    bool is_new;    /* It was tracked after the last comparison. */
    /* Where and when the ids were last copied. Two columns that agree in these have equal shadows of them. */
    const uint8_t *copied_ids;
    uint64_t copied_in_comparison;
};

static inline size_t tiles_in(size_t elements)
{
    return (elements + TILE_ELEMENTS - 1) / TILE_ELEMENTS;
}

/* The id that the element had at the last comparison. */
static inline uint64_t column_shadow_id(const column *self, size_t index)
{
    return self->shadow_ids != NULL ? self->shadow_ids[index] : self->first_id + index;
}

/* Whether two columns are members of one array of structs, and so can be read in one pass over it. */
static inline bool lie_in_one_array(const column *a, const column *b)
{
    uintptr_t first = (uintptr_t)a->base;
    uintptr_t second = (uintptr_t)b->base;
    return a->stride == b->stride && a->count == b->count && a->stride > a->size &&
           (first < second ? second - first : first - second) < a->stride;
}

/* Records the objects that have left their field's columns, and brings the shadows of the ids up to date. Like the
 * other functions here that record, it returns false if the journal had no room. */
bool columns_follow_ids(traced_world *world_state, ph_world world, trace_cause cause);
/* Only brings the shadow of the ids up to date, for a new column. */
void column_copy_ids(column *self);
/* Records the values that differ from the shadow, for columns that lie in one array. */
bool columns_record_changes(column *const *columns, size_t count, ph_world world, trace_cause cause);

#endif
