/* Finding the values in columns that differ from their shadows, and recording them. */
#include "server/features/trace/column.h"
#include "server/os/compare.h"

bool trace_record_spans(ph_world world, const char *field, size_t field_length, trace_cause cause, value_format format,
                        const void *spans, size_t size)
{
    const uint8_t lead[] = {(uint8_t)cause, format};
    record_head head = {.kind = RECORD_COLUMN, .priority = PRIORITY_BULK, .where = ph_in(world)};
    return RECORD(&head, RECORD_VALUE(lead), {field, field_length, true}, {spans, size, false});
}

/* The functions that take `size` are inlined once for each common size, which makes their copies single moves. */
static OS_ALWAYS_INLINE bool strided_values_differ(const uint8_t *value, size_t stride, const uint8_t *shadow,
                                                   size_t count, size_t size)
{
    uint64_t bits = 0;
    OS_UNROLL
    for (size_t i = 0; i < count; i++, value += stride, shadow += size) {
        if (size <= sizeof bits) {
            uint64_t now = 0;
            uint64_t before = 0;
            memcpy(&now, value, size);
            memcpy(&before, shadow, size);
            bits |= now ^ before;
        } else {
            bits |= (uint64_t)memcmp(value, shadow, size);
        }
    }
    return bits != 0;
}

/* Copies the tile's changes to the shadow and to `out`, as spans. Returns their end. */
static OS_ALWAYS_INLINE uint8_t *pack_tile(const column *self, size_t first, size_t count, size_t size, uint8_t *out)
{
    const size_t stride = self->stride;
    const uint8_t *value = self->base + first * stride;
    uint8_t *shadow = self->shadow + first * size;
    const uint64_t *ids = self->shadow_ids != NULL ? self->shadow_ids + first : NULL;
    const bool is_stale = self->stale_tiles[first / TILE_ELEMENTS];
    if (!is_stale && stride != size && memcmp(value, shadow, size) == 0 &&
        !strided_values_differ(value, stride, shadow, count, size)) {
        return out;
    }
    for (size_t i = 0; i < count;) {
        if (!is_stale && memcmp(value + i * stride, shadow + i * size, size) == 0) {
            i++;
            continue;
        }
        uint64_t id = column_shadow_id(self, first + i);
        uint8_t *head = out;
        size_t start = i;
        out += SPAN_HEAD_BYTES;
        do {
            memcpy(shadow + i * size, value + i * stride, size);
            memcpy(out, shadow + i * size, size);
            out += size;
            i++;
        } while (i < count && (ids == NULL || ids[i] == id + (i - start)) &&
                 (is_stale || memcmp(value + i * stride, shadow + i * size, size) != 0));
        memcpy(head, &id, sizeof id);
        memcpy(head + sizeof id, &(uint16_t){(uint16_t)(i - start)}, sizeof(uint16_t));
    }
    return out;
}

static size_t elements_in_tile(const column *self, size_t tile)
{
    size_t left = self->count - tile * TILE_ELEMENTS;
    return left < TILE_ELEMENTS ? left : TILE_ELEMENTS;
}

static OS_ALWAYS_INLINE uint8_t *pack_tile_by_size(const column *self, size_t first, size_t count, uint8_t *out)
{
    switch (self->size) {
    case 1:
        return pack_tile(self, first, count, 1, out);
    case 2:
        return pack_tile(self, first, count, 2, out);
    case 4:
        return pack_tile(self, first, count, 4, out);
    case 8:
        return pack_tile(self, first, count, 8, out);
    case 12:
        return pack_tile(self, first, count, 12, out);
    case 16:
        return pack_tile(self, first, count, 16, out);
    default:
        return pack_tile(self, first, count, self->size, out);
    }
}

/* Records a tile's changes. If that is dropped, the tile becomes stale, because its shadow has already moved on. */
static bool record_tile(column *self, size_t tile, ph_world world, trace_cause cause)
{
    uint8_t spans[TILE_ELEMENTS * (SPAN_HEAD_BYTES + MAX_VALUE_BYTES)];
    size_t first = tile * TILE_ELEMENTS;
    size_t count = elements_in_tile(self, tile);
    const uint8_t *end = pack_tile_by_size(self, first, count, spans);
    bool is_recorded = end == spans || trace_record_spans(world, self->field, self->field_length, cause, self->format,
                                                          spans, (size_t)(end - spans));
    self->stale_tiles[tile] = !is_recorded;
    self->has_stale_tiles |= !is_recorded;
    return is_recorded;
}

/* The first tile from `tile` on that may hold a change. A packed column skips what is unchanged in wide blocks. */
static size_t next_suspect_tile(const column *self, size_t tile)
{
    size_t tiles = tiles_in(self->count);
    if (self->stride != self->size || tile >= tiles) {
        return tile;
    }
    const bool *stale = self->has_stale_tiles ? memchr(self->stale_tiles + tile, true, tiles - tile) : NULL;
    size_t tile_bytes = TILE_ELEMENTS * self->size;
    size_t from = tile * tile_bytes;
    size_t to = stale != NULL ? (size_t)(stale - self->stale_tiles) * tile_bytes : self->count * self->size;
    size_t at = from + os_first_difference(self->base + from, self->shadow + from, to - from);
    return at == self->count * self->size ? tiles : at / tile_bytes;
}

static OS_ALWAYS_INLINE uint32_t word_at(const uint8_t *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

/* Compares up to four fields of four bytes side by side, which takes little longer than fetching their structs. Returns
 * how many columns at the start of the list are unchanged in this tile, or 0 if it cannot tell. */
static size_t count_still_words(column *const *columns, size_t count, size_t tile)
{
    const size_t stride = columns[0]->stride;
    const uint8_t *values[4];
    const uint8_t *shadows[4];
    size_t taken = 0;
    while (taken < count && taken < 4 && columns[taken]->size == sizeof(uint32_t) &&
           !columns[taken]->stale_tiles[tile]) {
        taken++;
    }
    if (taken < 2) {
        return 0;
    }
    /* Fewer than four columns are repeated, so that the loop below has a fixed shape. */
    for (size_t i = 0; i < 4; i++) {
        values[i] = columns[i % taken]->base + tile * TILE_ELEMENTS * stride;
        shadows[i] = columns[i % taken]->shadow + tile * TILE_ELEMENTS * sizeof(uint32_t);
    }
    size_t end = elements_in_tile(columns[0], tile) * sizeof(uint32_t);
    for (size_t at = 0, shadow_at = 0; shadow_at < end; at += stride, shadow_at += sizeof(uint32_t)) {
        uint32_t bits = 0;
        OS_UNROLL
        for (size_t i = 0; i < 4; i++) {
            bits |= word_at(values[i] + at) ^ word_at(shadows[i] + shadow_at);
        }
        if (bits != 0) {
            return 0;
        }
    }
    return taken;
}

/* Each tile is compared for all the fields while it is in the cache, so the array is fetched once. */
bool columns_record_changes(column *const *columns, size_t count, ph_world world, trace_cause cause)
{
    size_t tiles = tiles_in(columns[0]->count);
    for (size_t tile = 0; (tile = next_suspect_tile(columns[0], tile)) < tiles; tile++) {
        for (size_t i = 0; i < count;) {
            size_t unchanged = count_still_words(columns + i, count - i, tile);
            if (unchanged > 0) {
                i += unchanged;
            } else if (record_tile(columns[i], tile, world, cause)) {
                i++;
            } else {
                return false;
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        columns[i]->has_stale_tiles = false;
    }
    return true;
}
