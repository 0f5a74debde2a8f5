/* The names of causes, and other things that all readers of the trace need. */
#include "storage/features/trace/series_reader.h"

#include "storage/base/text.h"
#include "storage/features/trace/series.h"
#include "storage/features/trace/stored_layouts.h"

#include <zstd.h>

static const cause_name fixed_causes[] = {
    [CAUSE_BETWEEN] = {"(between stages)", "between", 1}, [CAUSE_UNKNOWN] = {"(unknown)", "unknown", 2},
    [CAUSE_TRACKED] = {"(ph_track)", "tracked", 3},       [CAUSE_UNTRACKED] = {"(ph_untrack)", "untracked", 4},
    [CAUSE_FORGOTTEN] = {"(ph_forget)", "forgotten", 5},  [CAUSE_DASHBOARD] = {"(dashboard)", "dashboard", 6},
};

cause_name trace_cause_name(trace_reader *self, int64_t cause)
{
    int64_t index;
    if (cause < CAUSE_FIRST_STAGE) {
        return fixed_causes[fixed_cause_of(cause)];
    }
    if (map_get(&self->cause_index, &cause, sizeof cause, &index)) {
        return self->causes.items[index];
    }
    sqlite3_stmt *row = DB_QUERY(self->file, "SELECT name, is_group FROM trace_stages WHERE id = ?", db_int(cause));
    if (!db_next(self->file, row)) {
        return fixed_causes[CAUSE_UNKNOWN];
    }
    const char *text = db_column_text(row, 0);
    cause_name name = {text_copy(text), sqlite3_column_int(row, 1) ? "one_of" : "stage",
                       hash_bytes(text, strlen(text))};
    sqlite3_reset(row);
    if (name.text == NULL || !ARRAY_PUSH(&self->causes, name)) {
        free(name.text);
        fail_out_of_memory(&self->file->failure);
        return fixed_causes[CAUSE_UNKNOWN];
    }
    map_put(&self->cause_index, &cause, sizeof cause, (int64_t)self->causes.count - 1);
    return name;
}

bool trace_fail_as_corrupt(trace_reader *self)
{
    return fail_with(&self->file->failure, FAILURE_BAD_FILE, "the file's write trace is corrupt");
}

const piece_list *trace_pieces_of(trace_reader *self)
{
    sqlite3_stmt *row = NULL;
    if (!self->has_listed_pieces) {
        self->has_listed_pieces = true;
        row = DB_QUERY(self->file, "SELECT id, field_id, bucket FROM trace_pieces ORDER BY id");
    }
    while (db_next(self->file, row)) {
        piece_place piece = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                             sqlite3_column_int(row, 2) & (TRACE_BUCKETS - 1)};
        if (!ARRAY_PUSH(&self->pieces, piece)) {
            fail_out_of_memory(&self->file->failure);
        }
    }
    return &self->pieces;
}

uint32_t trace_buckets_of(trace_reader *self, int64_t field_id)
{
    uint32_t buckets = 0;
    const piece_list *pieces = trace_pieces_of(self);
    for (size_t i = 0; i < pieces->count; i++) {
        if (pieces->items[i].field_id == field_id) {
            buckets |= UINT32_C(1) << pieces->items[i].bucket;
        }
    }
    /* This skips from bucket to bucket in the index. Each step gives one more than the next bucket, or 0. */
    for (int64_t from = 0; from < TRACE_BUCKETS;) {
        int64_t after =
            DB_NUMBER(self->file, "SELECT min(bucket) + 1 FROM trace_blocks WHERE field_id = ? AND bucket >= ?",
                      db_int(field_id), db_int(from));
        if (after <= from || after > TRACE_BUCKETS) {
            break;
        }
        buckets |= UINT32_C(1) << (after - 1);
        from = after;
    }
    return buckets;
}

void trace_reader_free(trace_reader *self)
{
    layouts_free(self);
    for (size_t i = 0; i < self->causes.count; i++) {
        free(self->causes.items[i].text);
    }
    ARRAY_FREE(&self->causes);
    ARRAY_FREE(&self->pieces);
    self->has_listed_pieces = false;
    map_free(&self->cause_index);
    buffer_free(&self->compressed);
    ZSTD_freeDCtx(self->decompressor);
    self->decompressor = NULL;
}
