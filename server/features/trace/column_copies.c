/* Comparing columns while a stage is open, through copies of their arrays.
 *
 * The game promises valid arrays only while no stage is open. A stage that belongs to the comparing thread stands still
 * meanwhile, but it may have moved an array and not said so yet, or have a job running that never entered it. So the
 * system makes the copies, which cannot crash the game. */
#include "server/features/trace/column.h"
#include "server/os/other_threads.h"

/* A strided array is fetched in pieces of about this size, from which its values are picked. */
enum { PIECE_BYTES = 256 << 10, MAX_FIELDS_TOGETHER = 32 };

static size_t id_size_of(const column *self)
{
    return self->ids != NULL ? format_width(self->id_format) : 0;
}

/* One field of an array of structs, and the packed array that it is copied to. */
typedef struct field_copy {
    const uint8_t *from;
    size_t size;
    uint8_t *to;
} field_copy;

/* Fields of one array that are copied together, so that the array is fetched once. */
typedef struct array_copy {
    field_copy fields[MAX_FIELDS_TOGETHER];
    size_t field_count;
    size_t stride;
    size_t count;
} array_copy;

static void pick_values(uint8_t *to, const uint8_t *from, size_t stride, size_t size, size_t count)
{
    /* The usual size is a constant here, which makes each copy a single move. */
    for (size_t i = 0; size == sizeof(uint32_t) && i < count; i++) {
        memcpy(to + i * sizeof(uint32_t), from + i * stride, sizeof(uint32_t));
    }
    for (size_t i = 0; size != sizeof(uint32_t) && i < count; i++) {
        memcpy(to + i * size, from + i * stride, size);
    }
}

/* Returns false if the array is not mapped. */
static bool copy_array(const array_copy *self, uint8_t *piece)
{
    const field_copy *fields = self->fields;
    if (self->count == 0 || fields[0].size == 0) {
        return true;
    }
    if (self->stride == fields[0].size) {
        return os_copy_if_mapped(fields[0].to, fields[0].from, self->count * self->stride);
    }
    const uint8_t *start = fields[0].from;
    const uint8_t *end = start;
    for (const field_copy *it = fields; it < fields + self->field_count; it++) {
        start = it->from < start ? it->from : start;
        end = it->from + it->size > end ? it->from + it->size : end;
    }
    const size_t width = (size_t)(end - start);
    const size_t per_piece = (PIECE_BYTES - width) / self->stride + 1;
    for (size_t first = 0; first < self->count; first += per_piece) {
        size_t taken = self->count - first < per_piece ? self->count - first : per_piece;
        if (!os_copy_if_mapped(piece, start + first * self->stride, (taken - 1) * self->stride + width)) {
            return false;
        }
        for (const field_copy *it = fields; it < fields + self->field_count; it++) {
            pick_values(it->to + first * it->size, piece + (it->from - start), self->stride, it->size, taken);
        }
    }
    return true;
}

static bool have_same_ids(const column *a, const column *b)
{
    return a->ids == b->ids && a->id_stride == b->id_stride && a->id_format == b->id_format && a->count == b->count;
}

static bool copy_values(column *const *columns, size_t count, uint8_t *piece)
{
    for (size_t next = 0; next < count;) {
        const column *first = columns[next];
        array_copy copy = {.stride = first->stride, .count = first->count};
        /* Fields that lie within a small stride of the first are sure to fit in a piece together. */
        const size_t most = first->stride < PIECE_BYTES / 4 ? MAX_FIELDS_TOGETHER : 1;
        do {
            const column *it = columns[next++];
            copy.fields[copy.field_count++] = (field_copy){it->base, it->size, (uint8_t *)it->other.base};
        } while (next < count && copy.field_count < most && lie_in_one_array(first, columns[next]));
        if (!copy_array(&copy, piece)) {
            return false;
        }
    }
    return true;
}

bool columns_copy_arrays(traced_world *self)
{
    column *const *columns = self->columns.items;
    size_t total = PIECE_BYTES;
    for (size_t i = 0; i < self->columns.count; i++) {
        total += columns[i]->count * (columns[i]->size + id_size_of(columns[i]));
    }
    if (self->columns.count > 0 && !ARRAY_RESERVE(&self->copies, total)) {
        return false;
    }
    uint8_t *piece = self->copies.items;
    for (size_t i = 0, used = PIECE_BYTES; i < self->columns.count; i++) {
        column *it = columns[i];
        uint8_t *values = piece + used;
        uint8_t *ids = values + it->count * it->size;
        it->other = (column_array){values, it->size, it->ids != NULL ? ids : NULL, format_width(it->id_format)};
        used += it->count * (it->size + id_size_of(it));
        if (i > 0 && have_same_ids(it, columns[i - 1])) {
            it->other.ids = columns[i - 1]->other.ids;
        } else if (it->ids != NULL &&
                   !copy_array(&(array_copy){{{it->ids, id_size_of(it), ids}}, 1, it->id_stride, it->count}, piece)) {
            return false;
        }
    }
    return copy_values(columns, self->columns.count, piece);
}

void columns_swap_arrays(traced_world *self)
{
    for (size_t i = 0; i < self->columns.count; i++) {
        column *it = self->columns.items[i];
        column_array current = {it->base, it->stride, it->ids, it->id_stride};
        it->base = it->other.base;
        it->stride = it->other.stride;
        it->ids = it->other.ids;
        it->id_stride = it->other.id_stride;
        it->other = current;
    }
}
