/* Merging series step by step, and writes as JSON. */
#include "storage/features/trace/trace_walk.h"

#include "storage/base/numbers.h"
#include "storage/base/text.h"

void fields_load(trace_reader *reader, const cJSON *names, field_list *fields)
{
    sqlite3_stmt *row =
        DB_QUERY(reader->file, "SELECT id, name FROM trace_fields WHERE world_id = ? AND listed(?, name) ORDER BY id",
                 db_int(reader->world_id), db_list(names));
    while (db_next(reader->file, row)) {
        trace_field field = {sqlite3_column_int64(row, 0), text_copy(db_column_text(row, 1))};
        if (field.name == NULL || !ARRAY_PUSH(fields, field)) {
            free(field.name);
            fail_out_of_memory(&reader->file->failure);
        }
    }
}

void fields_free(field_list *fields)
{
    for (size_t i = 0; i < fields->count; i++) {
        free(fields->items[i].name);
    }
    ARRAY_FREE(fields);
}

/* Adds a series to the walk, unless it has no run in the range. */
static void add_series(trace_walk *self, const trace_field *field, int bucket)
{
    series_scanner scanner = {.reader = self->reader, .field_id = field->id, .bucket = bucket, .scope = SCAN_ALL};
    if (self->object != NULL) {
        scanner.scope = SCAN_ONE_OBJECT;
        scanner.object = *self->object;
    }
    scanner_seek(&scanner, self->from_step - 1);
    if (scanner_peek(&scanner) > self->to_step) {
        scanner_free(&scanner);
    } else if (!ARRAY_PUSH(&self->series, (walked_series){scanner, field->name})) {
        scanner_free(&scanner);
        fail_out_of_memory(&self->reader->file->failure);
    }
}

void walk_begin(trace_walk *self)
{
    self->step = self->from_step = max_i64(self->from_step, frames_first_step(self->reader));
    self->next_step = TRACE_LAST_STEP + 1;
    fields_load(self->reader, self->field_names, &self->fields);
    for (size_t i = 0; i < self->fields.count && self->from_step <= self->to_step; i++) {
        uint32_t buckets;
        if (self->object != NULL) {
            buckets = UINT32_C(1) << trace_bucket_of(*self->object);
        } else {
            buckets = trace_buckets_of(self->reader, self->fields.items[i].id);
        }
        for (int bucket = 0; bucket < TRACE_BUCKETS; bucket++) {
            if (buckets >> bucket & 1) {
                add_series(self, &self->fields.items[i], bucket);
            }
        }
    }
}

/* For each step, the series take turns to give their writes. A step with no writes in any series is skipped. */
bool walk_next(trace_walk *self)
{
    while (self->step <= self->to_step && db_ok(self->reader->file)) {
        if (self->turn == self->series.count) {
            self->turn = 0;
            self->step = self->next_step;
            self->next_step = TRACE_LAST_STEP + 1;
            continue;
        }
        walked_series *series = &self->series.items[self->turn];
        if (!scanner_next(&series->scanner, self->step, &self->write)) {
            self->next_step = min_i64(self->next_step, scanner_peek(&series->scanner));
            self->turn++;
        } else if (is_by_the_game(&self->write)) {
            self->field = series->field;
            return true;
        }
    }
    return false;
}

void walk_free(trace_walk *self)
{
    for (size_t i = 0; i < self->series.count; i++) {
        scanner_free(&self->series.items[i].scanner);
    }
    ARRAY_FREE(&self->series);
    fields_free(&self->fields);
}

void write_describe(trace_reader *reader, const char *field, const trace_write *write, cJSON *row)
{
    cause_name cause = trace_cause_name(reader, write->run.cause);
    json_add(row, "stage", json_text(cause.text));
    json_add(row, "kind", json_text(cause.kind));
    value_source source = {reader, field, write->object, .step = write->run.step};
    reading_add(row, "old", source, &write->old);
    reading_add(row, "new", source, &write->new);
    readings_tell_apart(row, (const char *const[]){"old", "new"}, &write->old, &write->new);
    site_describe(reader, write->run.site_id, row);
}

void site_describe(trace_reader *reader, int64_t site_id, cJSON *row)
{
    cJSON *site = NULL;
    if (site_id != 0) {
        site = DB_OBJECT(reader->file, "SELECT file, line FROM sites WHERE id = ?", db_int(site_id));
    }
    json_add(row, "file", json_text(json_get_text(site, "file", NULL)));
    json_add(row, "line", json_int_if(site != NULL, json_get_int(site, "line", 0)));
    cJSON_Delete(site);
}

void step_describe(trace_reader *reader, int64_t step, trace_steps *steps, cJSON *row)
{
    const trace_step *found = steps_find(reader, step, steps);
    if (found == NULL) {
        trace_fail_as_corrupt(reader);
        return;
    }
    json_add(row, "frame", json_int(steps->frame.frame));
    json_add(row, "tick", json_int(steps->frame.tick));
    json_add(row, "time_ns", json_int(found->time_ns));
}
