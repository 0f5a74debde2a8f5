/* Fetching a series' blocks and pieces in order, and unpacking their runs. */
#include "storage/features/trace/scanner.h"

#include "storage/base/numbers.h"
#include "storage/features/trace/series_blocks.h"

#include <zstd.h>

#define MAX_BYTES_HELD ((size_t)1 << 30)

static bool stop_as_corrupt(series_scanner *self)
{
    self->unread.left = self->write_count = self->writes_read = 0;
    return trace_fail_as_corrupt(self->reader);
}

/* Updates the reader's count of its scanners' memory, and fails past the limit. */
static bool is_within_memory(series_scanner *self)
{
    size_t held = self->block.capacity + self->state.capacity * (1 + 2 * self->state.lanes) * sizeof(uint64_t);
    self->reader->bytes_held += held - self->bytes_held;
    self->bytes_held = held;
    return self->reader->bytes_held <= MAX_BYTES_HELD ||
           fail_with(&self->reader->file->failure, FAILURE_TOO_LARGE,
                     "reading that much of the trace at once takes over 1 GiB; ask for one field or object");
}

static bool decompress(series_scanner *self)
{
    trace_reader *reader = self->reader;
    buffer_clear(&reader->compressed);
    blocks_read(reader->file, self->block_id, &reader->compressed);
    bytes data = bytes_of(reader->compressed.data, reader->compressed.size);
    unsigned long long size = ZSTD_getFrameContentSize(data.at, data.left);
    if (size > BLOCK_MAX_BYTES) {
        return stop_as_corrupt(self);
    }
    if (reader->decompressor == NULL) {
        reader->decompressor = ZSTD_createDCtx();
    }
    char *out = buffer_room(&self->block, (size_t)size);
    if (out == NULL || reader->decompressor == NULL) {
        return fail_out_of_memory(&reader->file->failure);
    }
    self->block.size = (size_t)size;
    return is_within_memory(self) &&
           (ZSTD_decompressDCtx(reader->decompressor, out, (size_t)size, data.at, data.left) == size ||
            stop_as_corrupt(self));
}

static void read_pieces(series_scanner *self)
{
    db *file = self->reader->file;
    const piece_list *pieces = trace_pieces_of(self->reader);
    for (const piece_place *it = pieces->items; it != NULL && it < pieces->items + pieces->count; it++) {
        if (it->field_id != self->field_id || it->bucket != self->bucket) {
            continue;
        }
        sqlite3_stmt *row = DB_QUERY(file, "SELECT data FROM trace_pieces WHERE id = ?", db_int(it->id));
        while (db_next(file, row)) {
            bytes piece = db_column_bytes(row, 0);
            buffer_append(&self->block, piece.at, piece.left);
        }
    }
}

/* Loads the series' next block. All its pieces together count as one last block. Returns false at the end. */
static bool read_block(series_scanner *self)
{
    db *file = self->reader->file;
    if (self->has_read_pieces) {
        return false;
    }
    buffer_clear(&self->block);
    sqlite3_stmt *row =
        DB_QUERY(file,
                 "SELECT after_step, id FROM trace_blocks WHERE field_id = ? AND bucket = ?"
                 " AND after_step >= ?3 AND (after_step > ?3 OR id > ?4) ORDER BY after_step, id LIMIT 1",
                 db_int(self->field_id), db_int(self->bucket), db_int(self->block_after_step), db_int(self->block_id));
    if (db_next(file, row)) {
        self->block_after_step = sqlite3_column_int64(row, 0);
        self->block_id = sqlite3_column_int64(row, 1);
        if (sqlite3_column_type(row, 0) != SQLITE_INTEGER || !decompress(self)) {
            stop_as_corrupt(self);
        }
        sqlite3_reset(row);
    } else {
        self->has_read_pieces = true;
        read_pieces(self);
    }
    self->unread = bytes_of(self->block.data, db_ok(file) ? self->block.size : 0);
    return db_ok(file) && (!self->block.failed || fail_out_of_memory(&file->failure));
}

static void find_object_slot(series_scanner *self, size_t from)
{
    for (size_t slot = from; self->scope == SCAN_ONE_OBJECT && slot < self->state.count; slot++) {
        if (self->state.ids[slot] == self->object) {
            self->object_slot = slot;
        }
    }
}

/* A keyframe holds no writes, so one that comes next is applied on the way. */
int64_t scanner_peek(series_scanner *self)
{
    while (self->writes_read == self->write_count && db_ok(self->reader->file) &&
           (self->unread.left > 0 || read_block(self))) {
        bytes ahead = self->unread;
        if (ahead.left > 0 && bytes_u8(&ahead) != RUN_KEY) {
            return (int64_t)(((uint64_t)self->state.step + bytes_varint(&ahead)) & TRACE_LAST_STEP);
        }
        if (self->unread.left > 0) {
            self->unread = ahead;
            if (!series_unpack_key(&self->state, &self->unread) || !is_within_memory(self)) {
                stop_as_corrupt(self);
            }
            self->object_slot = NO_SLOT;
            find_object_slot(self, 0);
        }
    }
    return self->writes_read < self->write_count ? self->run.step : TRACE_LAST_STEP + 1;
}

/* Reads a run's header and checks it, since the file is not trusted. */
static bool open_run(series_scanner *self, int64_t step)
{
    bytes *in = &self->unread;
    trace_run *run = &self->run;
    uint8_t kind = bytes_u8(in);
    bytes_varint(in);
    *run = (trace_run){.step = step, .is_explicit = kind == RUN_EXPLICIT, .cause = (int64_t)bytes_varint(in)};
    run->site_id = (int64_t)bytes_varint(in);
    run->format = bytes_u8(in);
    size_t lanes = format_lanes(run->format);
    size_t slots_before = self->state.count;
    if (kind > RUN_EXPLICIT || step < self->state.step || (run->format != 0 && format_width(run->format) == 0) ||
        !series_unpack_ids(&self->state, in, (size_t)bytes_varint(in), lanes) || !is_within_memory(self)) {
        return stop_as_corrupt(self);
    }
    find_object_slot(self, slots_before);
    self->state.step = step;
    uint64_t count = bytes_varint(in);
    size_t spans_size = (size_t)bytes_varint(in);
    self->spans = bytes_of(bytes_take(in, spans_size), spans_size);
    self->write_count = (size_t)count;
    self->planes = bytes_take(in, self->write_count * lanes * format_width(run->format));
    self->writes_read = self->slot = self->span_end = 0;
    return (!in->failed && count <= UINT16_MAX) || stop_as_corrupt(self);
}

static bool open_span(series_scanner *self)
{
    self->slot = self->span_end + (size_t)unzigzag(bytes_varint(&self->spans));
    uint64_t length = bytes_varint(&self->spans);
    self->span_end = self->slot + (size_t)length;
    return (length > 0 && length <= self->write_count - self->writes_read && self->slot < self->state.count &&
            self->span_end <= self->state.count) ||
           stop_as_corrupt(self);
}

/* Applies the span's writes up to the slot `end`: each residual corrects the slope, which is added to the value. */
static void apply_up_to(series_scanner *self, size_t end)
{
    series_state *state = &self->state;
    const value_format format = self->run.format;
    const size_t width = format_width(format);
    const size_t lanes = format != 0 ? format_lanes(format) : 0;
    const size_t plane_size = self->write_count * lanes;
    const uint64_t mask = mask_of_width(width);
    const uint8_t slot_format = format | run_slot_flag(&self->run);
    for (size_t slot = self->slot, at = self->writes_read * lanes; slot < end; slot++) {
        bool is_first = (state->formats[slot] & SLOT_FORMAT) != format;
        uint64_t *value = state->values + slot * state->lanes;
        uint64_t *slope = state->slopes + slot * state->lanes;
        for (size_t lane = 0; lane < lanes; lane++) {
            uint64_t residual = unzigzag(number_in_planes(self->planes, plane_size, width, at++));
            if (is_first) {
                slope[lane] = 0;
                value[lane] = residual & mask;
            } else {
                slope[lane] = (slope[lane] + residual) & mask;
                value[lane] = (value[lane] + slope[lane]) & mask;
            }
        }
        state->formats[slot] = slot_format;
    }
    self->writes_read += end - self->slot;
    self->slot = end;
}

/* Skips to the span's next slot that is in scope, and returns the end of the slots in scope. */
static size_t skip_to_scope(series_scanner *self)
{
    if (self->scope == SCAN_ALL) {
        return self->span_end;
    }
    size_t first = self->span_end;
    size_t end = self->span_end;
    if (self->object_slot >= self->slot && self->object_slot < self->span_end) {
        first = self->object_slot;
        end = first + 1;
    }
    self->writes_read += first - self->slot;
    self->slot = first;
    return end;
}

bool scanner_next(series_scanner *self, int64_t last_step, trace_write *write)
{
    for (int64_t step; (step = scanner_peek(self)) <= last_step;) {
        self->reached_step = max_i64(self->reached_step, step);
        if (self->writes_read == self->write_count) {
            open_run(self, step);
        } else if (self->slot < self->span_end || open_span(self)) {
            size_t end = skip_to_scope(self);
            if (write != NULL && self->slot < end) {
                write->run = self->run;
                write->object = self->state.ids[self->slot];
                write->old = series_value(&self->state, self->slot);
                apply_up_to(self, self->slot + 1);
                write->new = series_value(&self->state, self->slot - 1);
                return true;
            }
            apply_up_to(self, end);
        }
    }
    return false;
}

uint32_t scanner_run_order(const series_scanner *self)
{
    bytes spans = self->spans;
    for (size_t covered = self->writes_read + self->span_end - self->slot;
         covered < self->write_count && spans.left > 0;) {
        bytes_varint(&spans);
        covered += (size_t)bytes_varint(&spans);
    }
    return (uint32_t)bytes_varint(&spans);
}

/* A keyframe holds the writes up to its `after_step`, but more at that step may follow it. With none at or before
 * `step`, the series is read from its start. */
static int64_t find_keyframe(series_scanner *self, int64_t step, int64_t *id)
{
    sqlite3_stmt *row = DB_QUERY(self->reader->file,
                                 "SELECT after_step, id FROM trace_blocks WHERE field_id = ? AND bucket = ? AND is_key"
                                 " AND after_step BETWEEN 0 AND ? ORDER BY after_step DESC, id DESC LIMIT 1",
                                 db_int(self->field_id), db_int(self->bucket), db_int(step));
    int64_t after_step = 0;
    *id = 0;
    if (db_next(self->reader->file, row)) {
        after_step = trace_column_step(row, 0);
        *id = sqlite3_column_int64(row, 1) & TRACE_LAST_STEP;
    }
    sqlite3_reset(row);
    return after_step;
}

int64_t scanner_keyframe_before(series_scanner *self, int64_t step)
{
    int64_t id;
    return find_keyframe(self, step - 1, &id);
}

/* This carries on from the current position if it can, and restarts if `step` lies behind it or a keyframe is
 * nearer. */
void scanner_seek(series_scanner *self, int64_t step)
{
    int64_t id;
    int64_t after_step = find_keyframe(self, step, &id);
    if (!self->has_started || step < self->reached_step || after_step > self->state.step) {
        series_clear(&self->state);
        self->has_started = true;
        self->object_slot = NO_SLOT;
        self->reached_step = self->block_after_step = after_step;
        self->block_id = id - 1;
        self->has_read_pieces = false;
        self->unread.left = self->write_count = self->writes_read = 0;
    }
    scanner_next(self, step, NULL);
}

void scanner_free(series_scanner *self)
{
    if (self->reader != NULL) {
        self->reader->bytes_held -= self->bytes_held;
    }
    series_free(&self->state);
    buffer_free(&self->block);
    *self = (series_scanner){0};
}
