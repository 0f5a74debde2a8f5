/* Reads one object's writes newest first. A series can only be decoded forwards, so this decodes the stretch after the
 * last keyframe, takes its writes in reverse, and then goes back a keyframe. */
#include "storage/features/trace/history.h"

#include "storage/base/numbers.h"

static series_scanner scanner_for(trace_reader *reader, int64_t field_id, uint64_t object)
{
    return (series_scanner){.reader = reader,
                            .field_id = field_id,
                            .bucket = trace_bucket_of(object),
                            .scope = SCAN_ONE_OBJECT,
                            .object = object};
}

/* Adds the next older write. `alive_count` is how many of the writes reach back to the oldest that shows the object
 * alive. */
static void take_write(trace_reader *reader, field_history *self, trace_write write, size_t *alive_count)
{
    bool is_forgetting = write.run.cause == CAUSE_FORGOTTEN;
    if (is_forgetting && *alive_count > 0) {
        self->writes.count = *alive_count;
        self->is_reborn = true;
        return;
    }
    if (is_forgetting) {
        /* This is the object's removal. The series keeps a tracked value for whichever object gets the id next, so a
         * later exit from the column is dropped here, or it would show as a second removal. */
        self->writes.count = 0;
        write.new = (trace_value){0};
    }
    if (self->writes.count == self->limit) {
        self->is_cut_short = true;
    } else if (!ARRAY_PUSH(&self->writes, write)) {
        fail_out_of_memory(&reader->file->failure);
    } else if (write.new.format != 0) {
        *alive_count = self->writes.count;
    }
}

void history_read(trace_reader *reader, field_history *self)
{
    series_scanner scanner = scanner_for(reader, self->field_id, self->object);
    ARRAY_OF(trace_write) stretch = {0};
    int64_t first_step = max_i64(frames_first_step(reader), self->from_step);
    size_t alive_count = 0;
    for (int64_t last = self->to_step; last >= first_step && !self->is_cut_short && !self->is_reborn;) {
        int64_t before = max_i64(scanner_keyframe_before(&scanner, last), first_step - 1);
        scanner_seek(&scanner, before);
        for (trace_write write; scanner_next(&scanner, last, &write);) {
            if (!ARRAY_PUSH(&stretch, write)) {
                fail_out_of_memory(&reader->file->failure);
            }
        }
        if (last == self->to_step && stretch.count > 0) {
            self->value = stretch.items[stretch.count - 1].new;
        } else if (last == self->to_step) {
            self->value = series_value(&scanner.state, scanner.object_slot);
        }
        while (stretch.count > 0 && !self->is_cut_short && !self->is_reborn) {
            take_write(reader, self, stretch.items[--stretch.count], &alive_count);
        }
        last = before;
    }
    ARRAY_FREE(&stretch);
    scanner_free(&scanner);
}

/* Only the blocks that are marked as having a NaN are searched. */
bool history_find_nan(trace_reader *reader, const field_history *range, trace_write *write)
{
    series_scanner scanner = scanner_for(reader, range->field_id, range->object);
    sqlite3_stmt *row = DB_QUERY(
        reader->file,
        "SELECT max(after_step, ?3), min(last_step, ?4) FROM ("
        " SELECT after_step, last_step FROM trace_blocks WHERE field_id = ?1 AND bucket = ?2 AND has_nan UNION ALL"
        " SELECT after_step, last_step FROM trace_pieces WHERE field_id = ?1 AND bucket = ?2 AND has_nan)"
        " WHERE last_step >= ?3 AND after_step <= ?4 ORDER BY after_step",
        db_int(range->field_id), db_int(scanner.bucket), db_int(range->from_step), db_int(range->to_step));
    bool is_found = false;
    for (int64_t read_up_to = -1; !is_found && db_next(reader->file, row);) {
        if (trace_column_step(row, 0) - 1 > read_up_to) {
            scanner_seek(&scanner, trace_column_step(row, 0) - 1);
        }
        read_up_to = trace_column_step(row, 1);
        while (!is_found && scanner.has_started && scanner_next(&scanner, read_up_to, write)) {
            is_found = value_has_nan(&write->new) && !value_has_nan(&write->old);
        }
    }
    sqlite3_reset(row);
    scanner_free(&scanner);
    return is_found;
}

bool history_find_start(trace_reader *reader, int64_t field_id, uint64_t object, int64_t *step)
{
    series_scanner scanner = scanner_for(reader, field_id, object);
    trace_write write = {.run.step = frames_first_step(reader)};
    scanner_seek(&scanner, write.run.step - 1);
    bool is_found = series_value(&scanner.state, scanner.object_slot).format != 0 ||
                    scanner_next(&scanner, TRACE_LAST_STEP, &write);
    *step = write.run.step;
    scanner_free(&scanner);
    return is_found;
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

void objects_around(trace_reader *reader, const field_list *fields, int64_t step, object_list *objects)
{
    series_state seen[TRACE_BUCKETS] = {0};
    for (size_t i = 0; i < fields->count; i++) {
        uint32_t buckets = trace_buckets_of(reader, fields->items[i].id);
        for (int bucket = 0; bucket < TRACE_BUCKETS; bucket++) {
            series_scanner scanner = {reader, fields->items[i].id, bucket, .scope = SCAN_IDS_ONLY};
            if (buckets >> bucket & 1) {
                scanner_seek(&scanner, step);
            }
            for (size_t slot = 0; slot < scanner.state.count; slot++) {
                uint64_t id = scanner.state.ids[slot];
                if (id != TRACE_GLOBAL_OBJECT && series_find(&seen[bucket], id) == NO_SLOT &&
                    series_reserve(&seen[bucket], seen[bucket].count + 1, 1) && ARRAY_PUSH(objects, id)) {
                    series_add(&seen[bucket], id);
                }
            }
            scanner_free(&scanner);
        }
    }
    for (int bucket = 0; bucket < TRACE_BUCKETS; bucket++) {
        series_free(&seen[bucket]);
    }
    if (objects->count > 0) {
        qsort(objects->items, objects->count, sizeof *objects->items, compare_ids);
    }
}
