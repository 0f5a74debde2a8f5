/* Following objects as they join columns, move within and between them, and leave.
 *
 * A tile in which an id changed is marked stale, so all its values are recorded again, and replay keeps those that
 * differ. That leaves one thing to work out here: which ids are no longer in any column of their field. */
#include "server/features/trace/column.h"
#include "storage/base/map.h"

/* The states of a slot in an id_set. */
enum { ID_FREE, ID_LEFT, ID_STAYED };

static OS_ALWAYS_INLINE uint64_t read_id(const uint8_t *at, size_t width)
{
    uint64_t id = 0;
    memcpy(&id, at, width);
    return id;
}

static uint64_t column_id(const column *self, size_t index)
{
    if (self->shadow_ids == NULL) {
        return self->first_id + index;
    }
    const uint8_t *at = self->ids + index * self->id_stride;
    size_t width = format_width(self->id_format);
    /* A constant width turns the inlined copy into a single load. */
    if (width == 8) {
        return read_id(at, 8);
    }
    if (width == 4) {
        return read_id(at, 4);
    }
    return read_id(at, width);
}

static OS_ALWAYS_INLINE bool ids_differ(const column *self, size_t first, size_t end, size_t width)
{
    uint64_t bits = 0;
    OS_UNROLL
    for (size_t i = first; i < end; i++) {
        bits |= read_id(self->ids + i * self->id_stride, width) ^ self->shadow_ids[i];
    }
    return bits != 0;
}

static size_t tile_end(size_t tile, size_t count)
{
    size_t end = (tile + 1) * TILE_ELEMENTS;
    return end < count ? end : count;
}

static bool tile_has_moves(const column *self, size_t tile)
{
    size_t first = tile * TILE_ELEMENTS;
    size_t end = tile_end(tile, self->count);
    size_t width = format_width(self->id_format);
    if (end > self->shadow_count) {
        return true;
    }
    if (self->shadow_ids == NULL) {
        return false;
    }
    if (width == 8) {
        return ids_differ(self, first, end, 8);
    }
    if (width == 4) {
        return ids_differ(self, first, end, 4);
    }
    return ids_differ(self, first, end, width);
}

/* Whether two columns use the same array of ids, and have equal shadows of it. */
static bool shares_ids(const column *a, const column *b)
{
    return a->ids != NULL && a->ids == b->ids && a->copied_ids == b->copied_ids && a->id_stride == b->id_stride &&
           a->id_format == b->id_format && a->count == b->count && a->shadow_count == b->shadow_count &&
           a->copied_in_comparison == b->copied_in_comparison && !a->is_new && !b->is_new;
}

/* Marks as stale each tile in which an id has changed. If `previous` has the same ids, only its stale tiles need
 * checking. */
static void mark_moves(column *self, const column *previous)
{
    bool is_shared = previous != NULL && shares_ids(self, previous);
    bool is_still = self->shadow_ids == NULL && self->count <= self->shadow_count;
    if (is_shared) {
        is_still = !previous->has_moves;
    }
    self->has_moves = self->count != self->shadow_count;
    for (size_t tile = 0; !is_still && tile < tiles_in(self->count); tile++) {
        if ((!is_shared || previous->stale_tiles[tile]) && tile_has_moves(self, tile)) {
            self->stale_tiles[tile] = self->has_stale_tiles = self->has_moves = true;
        }
    }
}

/* The first index from `index` on whose id may differ from its shadow, or the column's count. */
static size_t next_in_stale_tile(const column *self, size_t index)
{
    while (index < self->count && !self->stale_tiles[index / TILE_ELEMENTS]) {
        index = tile_end(index / TILE_ELEMENTS, self->count);
    }
    return index;
}

/* Linear probing. Returns the slot that has the id, or else the free slot where it belongs. */
static size_t find_in_set(const id_set *set, uint64_t id)
{
    size_t at = hash_bytes(&id, sizeof id) % set->capacity;
    while (set->states[at] != ID_FREE && set->ids[at] != id) {
        at = at + 1 < set->capacity ? at + 1 : 0;
    }
    return at;
}

/* Counts the ids that are no longer where they were, and adds them to `set` if there is one. */
static size_t find_displaced(const column *first, id_set *set)
{
    size_t count = 0;
    for (const column *it = first; it != NULL; it = it->next_of_field) {
        for (size_t i = 0; it->has_moves && (i = next_in_stale_tile(it, i)) < it->shadow_count; i++) {
            uint64_t id = column_shadow_id(it, i);
            bool is_displaced = i >= it->count || column_id(it, i) != id;
            count += is_displaced;
            if (is_displaced && set != NULL) {
                size_t at = find_in_set(set, id);
                set->ids[at] = id;
                set->states[at] = ID_LEFT;
            }
        }
    }
    return count;
}

/* Marks the displaced ids that have only moved, within their column or to another of the same field. */
static void keep_those_still_here(const column *first, id_set *set)
{
    for (const column *it = first; it != NULL; it = it->next_of_field) {
        if (!it->is_new && !it->has_moves) {
            continue;
        }
        for (size_t i = 0; i < it->count; i++) {
            /* An id can have arrived anywhere in a new column, but only in the stale tiles of an older one. */
            if (!it->is_new) {
                i = next_in_stale_tile(it, i);
            }
            if (i == it->count) {
                break;
            }
            size_t at = find_in_set(set, column_id(it, i));
            if (set->states[at] != ID_FREE) {
                set->states[at] = ID_STAYED;
            }
        }
    }
}

/* Records the objects that have left a field, whose list of columns starts at `first`. The set is built in `room`, at
 * twice the size of what it holds. */
static bool record_leavers(const column *first, const id_set *room, ph_world world, trace_cause cause)
{
    id_set set = {room->ids, room->states, 2 * find_displaced(first, NULL)};
    if (set.capacity == 0) {
        return true;
    }
    memset(set.states, ID_FREE, set.capacity);
    find_displaced(first, &set);
    keep_those_still_here(first, &set);
    for (const column *it = first; it != NULL; it = it->next_of_field) {
        if (it->handle == 0) {
            cause = CAUSE_UNTRACKED;
        }
    }
    uint8_t spans[TILE_ELEMENTS][sizeof(uint64_t) + sizeof(uint16_t)];
    size_t count = 0;
    for (size_t at = 0; at < set.capacity; at++) {
        if (set.states[at] == ID_LEFT) {
            memcpy(spans[count], &set.ids[at], sizeof(uint64_t));
            memcpy(spans[count++] + sizeof(uint64_t), &(uint16_t){1}, sizeof(uint16_t));
        }
        if (count == TILE_ELEMENTS || (count > 0 && at + 1 == set.capacity)) {
            if (!trace_record_spans(world, first->field, first->field_length, cause, 0, spans, count * sizeof *spans)) {
                return false;
            }
            count = 0;
        }
    }
    return true;
}

static void copy_moved_ids(column *self)
{
    for (size_t i = 0; self->has_moves && self->shadow_ids != NULL && (i = next_in_stale_tile(self, i)) < self->count;
         i++) {
        self->shadow_ids[i] = column_id(self, i);
    }
    self->shadow_count = self->count;
    self->copied_ids = self->ids;
}

void column_copy_ids(column *self)
{
    mark_moves(self, NULL);
    copy_moved_ids(self);
}

/* If a record is dropped the shadows stay as they were, and all values are stale, as some may be recorded as gone. */
bool columns_follow_ids(traced_world *world_state, ph_world world, trace_cause cause)
{
    column **columns = world_state->columns.items;
    size_t count = world_state->columns.count;
    bool has_moves = false;
    for (size_t i = 0; i < count; i++) {
        mark_moves(columns[i], i > 0 ? columns[i - 1] : NULL);
        has_moves |= columns[i]->has_moves;
    }
    bool is_recorded = true;
    for (size_t i = 0; has_moves && is_recorded && i < count; i++) {
        is_recorded =
            columns[i] != columns[i]->first_of_field || record_leavers(columns[i], &world_state->leavers, world, cause);
    }
    world_state->comparisons++;
    for (size_t i = 0; i < count; i++) {
        if (is_recorded) {
            copy_moved_ids(columns[i]);
            columns[i]->copied_in_comparison = world_state->comparisons;
            columns[i]->is_new = false;
        } else if (columns[i]->has_moves && columns[i]->capacity > 0) {
            memset(columns[i]->stale_tiles, true, tiles_in(columns[i]->capacity));
            columns[i]->has_stale_tiles = true;
        }
    }
    return is_recorded;
}
