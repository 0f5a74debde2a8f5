/* query_writes lists a world's writes, a page at a time. */
#include "storage/base/numbers.h"
#include "storage/features/trace/trace_names.h"

enum { FIRST_WINDOW_STEPS = 8, WINDOW_GROWTH = 4 };

/* Turns the arguments' times, frame and cursor into the walk's range of steps. */
static void limit_steps(trace_walk *walk, const cJSON *arguments, const page *paging)
{
    trace_reader *reader = walk->reader;
    int64_t from_ns = argument_from_ns(arguments);
    int64_t to_ns = argument_to_ns(arguments);
    if (!paging->descending) {
        from_ns = max_i64(from_ns, paging->after_ns);
    } else if (paging->after_ns < to_ns) {
        to_ns = paging->after_ns + 1;
    }
    walk->from_step = steps_first_at(reader, from_ns);
    walk->to_step = steps_first_at(reader, to_ns) - 1;
    trace_frame pass;
    if (json_get(arguments, "frame") != NULL && find_pass(reader, arguments, &pass)) {
        walk->from_step = max_i64(walk->from_step, pass.pass_step);
        walk->to_step = min_i64(walk->to_step, pass.last_step);
    }
}

/* A cursor is a step's time, and the write's number among those of that step. */
typedef struct found_write {
    trace_write write;
    const char *field;
    int64_t time_ns;
    int64_t number;
} found_write;

typedef struct write_list {
    page paging;
    const char *stage;
    trace_steps steps;
    ARRAY_OF(found_write) found;
    cJSON *rows;
    size_t room; /* How many more rows fit. It starts at one more than the page takes. */
} write_list;

static bool is_past_cursor(const page *paging, const found_write *it)
{
    if (paging->descending) {
        return it->time_ns < paging->after_ns || it->number < paging->after_id;
    }
    return it->time_ns > paging->after_ns || it->number > paging->after_id;
}

static void add_row(write_list *self, trace_reader *reader, const found_write *it)
{
    cJSON *row = json_push(self->rows, cJSON_CreateObject());
    step_describe(reader, it->write.run.step, &self->steps, row);
    json_merge(row, place_json(reader, it->write.object, it->time_ns));
    json_add(row, "field", json_text(it->field));
    write_describe(reader, it->field, &it->write, row);
    json_add(row, "cursor", cursor_json(it->time_ns, it->number));
}

/* Adds the first writes of a walk. For a descending page it adds the last ones, which it collects in a ring buffer. */
static void add_writes(write_list *self, trace_walk walk)
{
    size_t count = 0;
    found_write it = {0};
    walk_begin(&walk);
    while ((self->paging.descending || count < self->room) && walk_next(&walk)) {
        const trace_run *run = &walk.write.run;
        const trace_step *step = steps_find(walk.reader, run->step, &self->steps);
        int64_t number = run->step == it.write.run.step ? it.number + 1 : 0;
        it = (found_write){walk.write, walk.field, step != NULL ? step->time_ns : 0, number};
        if (step != NULL && is_past_cursor(&self->paging, &it) &&
            (self->stage == NULL || strcmp(self->stage, trace_cause_name(walk.reader, run->cause).text) == 0)) {
            self->found.items[count++ % self->room] = it;
        }
    }
    size_t taken = min_size(count, self->room);
    for (size_t i = 0; i < taken; i++) {
        size_t position = self->paging.descending ? count - 1 - i : i;
        add_row(self, walk.reader, &self->found.items[position % self->room]);
    }
    self->room -= taken;
    walk_free(&walk);
}

/* A series can only be read forwards, so this works backwards in ever larger windows until the page is full. */
static void add_newest_writes(write_list *self, trace_walk whole)
{
    int64_t first_step = max_i64(frames_first_step(whole.reader), whole.from_step);
    trace_walk window = whole;
    sqlite3_stmt *last =
        DB_QUERY(whole.reader->file,
                 "SELECT min(last_step, ?2) FROM trace_frames WHERE world_id = ?1 ORDER BY first_step DESC LIMIT 1",
                 db_int(whole.reader->world_id), db_int(whole.to_step));
    window.to_step = db_next(whole.reader->file, last) ? trace_column_step(last, 0) : -1;
    for (int64_t size = FIRST_WINDOW_STEPS;
         self->room > 0 && window.to_step >= first_step && db_ok(whole.reader->file);) {
        window.from_step = max_i64(window.to_step - size, first_step);
        add_writes(self, window);
        window.to_step = window.from_step - 1;
        if (size < TRACE_LAST_STEP / WINDOW_GROWTH) {
            size *= WINDOW_GROWTH;
        }
    }
}

cJSON *query_writes(db *file, const cJSON *arguments)
{
    trace_reader reader = {.file = file, .world_id = json_get_int(arguments, "world", 0)};
    trace_walk walk = {.reader = &reader, .field_names = json_get(arguments, "field")};
    page paging = page_of(arguments);
    uint64_t object;
    if (json_get(arguments, "object") != NULL &&
        find_object(&reader, json_get_text(arguments, "object", ""), &object)) {
        walk.object = &object;
    }
    limit_steps(&walk, arguments, &paging);
    write_list list = {paging, json_get_text(arguments, "stage", NULL), .rows = cJSON_CreateArray(),
                       .room = (size_t)paging.limit + 1};
    if (!ARRAY_RESERVE(&list.found, list.room)) {
        fail_out_of_memory(&file->failure);
    } else if (paging.descending) {
        add_newest_writes(&list, walk);
    } else {
        add_writes(&list, walk);
    }
    ARRAY_FREE(&list.found);
    ARRAY_FREE(&list.steps.list);
    trace_reader_free(&reader);
    return page_reply(&paging, "writes", list.rows);
}
