/* Builds the "story" in an answer of query_why: one pass through a frame, with each stage that ran and what it wrote to
 * the object. */
#include "storage/features/trace/why.h"

/* A row is a stage, or the writes that cannot be attributed to a single stage of the pass. */
typedef struct story_row {
    int64_t step;
    int64_t cause;
    bool is_stage;
    int64_t begin_step; /* It is 0 for a stage that began in an earlier frame. */
    int64_t end_step;   /* It is 0 for a stage that does not end in this pass. */
    int64_t group_end;  /* The last step before the next group. */
    bool is_compared;   /* Its group ended, so the columns were compared. */
    bool is_nested;     /* The columns were compared just before its end. */
    cJSON *writes;
    cJSON *shared; /* The fields that it may have written, as one of several overlapping stages. */
} story_row;

typedef ARRAY_OF(story_row) story_rows;

static const trace_step *step_in(const trace_steps *pass, int64_t step)
{
    return &pass->list.items[step - pass->frame.first_step];
}

/* Ends the group that the rows from `first` on belong to. */
static void end_group(story_rows *rows, size_t first, int64_t last_step, bool is_compared)
{
    for (size_t i = first; i < rows->count; i++) {
        rows->items[i].group_end = last_step;
        rows->items[i].is_compared = is_compared;
    }
}

/* Adds a row for each stage of the pass, and works out whether its changes to columns have been seen. */
static void list_stages(inquiry *self, story_rows *rows)
{
    const trace_frame *frame = &self->pass.frame;
    size_t group_start = 0;
    bool is_at_rest = false;
    for (int64_t step = frame->first_step; step <= frame->last_step; step++) {
        const trace_step *it = step_in(&self->pass, step);
        int kind = it->kind & STEP_KIND;
        story_row row = {step, it->cause, .is_stage = true};
        if (kind == STEP_BEGIN) {
            if (it->kind & STEP_AT_REST) {
                end_group(rows, group_start, step - 1, is_at_rest);
                group_start = rows->count;
            }
            row.begin_step = step;
            row.end_step = it->partner;
        } else {
            row.end_step = step;
        }
        row.is_nested = row.end_step != 0 && (step_in(&self->pass, row.end_step)->kind & STEP_NESTED);
        if (kind != STEP_MARK) {
            is_at_rest = kind == STEP_END && (it->kind & STEP_AT_REST);
        }
        bool began_earlier = kind == STEP_END && it->partner == 0;
        if ((kind == STEP_BEGIN || began_earlier) && !ARRAY_PUSH(rows, row)) {
            fail_out_of_memory(&self->reader.file->failure);
        }
    }
    /* A commit can fall between a stage's end and its changes, so the last step of an open pass proves nothing. */
    bool has_ended = frame->ending != ENDING_NONE || step_in(&self->pass, frame->last_step)->kind == STEP_MARK ||
                     DB_NUMBER(self->reader.file, "SELECT ended IS NOT NULL FROM session");
    bool is_compared_at_tick = frame->ending == ENDING_TICK && frame->open_stages == 0;
    end_group(rows, group_start, frame->last_step, is_compared_at_tick || (is_at_rest && has_ended));
}

/* Whether a write falls within the steps in which this stage could have made it. */
static bool could_have_made(const story_row *row, const trace_write *write)
{
    /* A change in a tracked column is seen only once the whole group has ended, unless the stage is nested. */
    int64_t last = row->group_end;
    if ((write->run.is_explicit || row->is_nested) && row->end_step != 0) {
        last = row->end_step - 1;
    }
    return row->is_stage && row->begin_step <= write->run.step && write->run.step <= last;
}

/* Returns the row that a write belongs to, and adds one if none fits. Returns NULL when memory runs out. */
static story_row *row_for(story_rows *rows, const trace_write *write)
{
    const trace_run *run = &write->run;
    for (size_t i = rows->count; i-- > 0;) {
        story_row *row = &rows->items[i];
        if (row->cause == run->cause && (row->is_stage ? could_have_made(row, write) : row->step == run->step)) {
            return row;
        }
    }
    if (!ARRAY_PUSH(rows, (story_row){.step = run->step, .cause = run->cause})) {
        return NULL;
    }
    return &rows->items[rows->count - 1];
}

static cJSON *list_in(cJSON **list)
{
    if (*list == NULL) {
        *list = cJSON_CreateArray();
    }
    return *list;
}

static void add_write(inquiry *self, story_rows *rows, const char *field, const trace_write *write)
{
    story_row *row = row_for(rows, write);
    cJSON *json = json_push(row != NULL ? list_in(&row->writes) : NULL, cJSON_CreateObject());
    json_add(json, "field", json_text(field));
    write_describe(&self->reader, field, write, json);
    bool is_shared = strcmp(json_get_text(json, "kind", ""), "one_of") == 0;
    cJSON_DeleteItemFromObjectCaseSensitive(json, "stage");
    cJSON_DeleteItemFromObjectCaseSensitive(json, "kind");
    for (size_t i = 0; is_shared && i < rows->count; i++) {
        cJSON *shared = could_have_made(&rows->items[i], write) ? list_in(&rows->items[i].shared) : NULL;
        if (shared != NULL && (shared->child == NULL || strcmp(shared->child->prev->valuestring, field) != 0)) {
            json_push(shared, json_text(field));
        }
    }
}

/* What ph_track found comes before any other write of its step. */
static int64_t cause_rank(const story_row *row)
{
    return row->cause == CAUSE_TRACKED ? 0 : row->cause;
}

static int compare_rows(const void *first, const void *second)
{
    const story_row *a = first;
    const story_row *b = second;
    if (a->step != b->step) {
        return (a->step > b->step) - (a->step < b->step);
    }
    if (a->is_stage != b->is_stage) {
        return b->is_stage - a->is_stage;
    }
    return (cause_rank(a) > cause_rank(b)) - (cause_rank(a) < cause_rank(b));
}

static cJSON *row_json(inquiry *self, story_row *row)
{
    cause_name cause = trace_cause_name(&self->reader, row->cause);
    int64_t time_ns = step_in(&self->pass, row->step)->time_ns;
    cJSON *json = cJSON_CreateObject();
    json_add(json, "stage", json_text(cause.text));
    json_add(json, "kind", json_text(cause.kind));
    json_add(json, "time_ns", json_int(time_ns));
    if (row->begin_step != 0 && row->end_step != 0) {
        json_add(json, "duration_ns", json_int(step_in(&self->pass, row->end_step)->time_ns - time_ns));
    } else {
        json_add(json, "duration_ns", cJSON_CreateNull());
    }
    json_add(json, "is_complete",
             cJSON_CreateBool(!self->has_gap && (row->is_compared || row->is_nested || !row->is_stage)));
    json_add(json, "writes", list_in(&row->writes));
    json_add(json, "may_have_written", list_in(&row->shared));
    return json;
}

static cJSON *field_json(inquiry *self, const object_field *field)
{
    cJSON *json = cJSON_CreateObject();
    const trace_value *before = &field->recent.value;
    const trace_value *after = &field->recent.value;
    if (field->in_pass > 0) {
        before = &field->recent.writes.items[field->in_pass - 1].old;
        after = &field->recent.writes.items[0].new;
    }
    json_add(json, "field", json_text(field->name));
    value_source source = {&self->reader, field->name, self->object, .step = self->pass.frame.first_step};
    reading_add(json, "before", source, before);
    source.step = self->pass.frame.last_step;
    reading_add(json, "after", source, after);
    readings_tell_apart(json, (const char *const[]){"before", "after"}, before, after);
    const value_style *style = style_of(source);
    if (style_is_scaled(style)) {
        json_add(json, "scale", json_double(style->scale));
    }
    return json;
}

cJSON *story_json(inquiry *self)
{
    const trace_frame *frame = &self->pass.frame;
    cJSON *story =
        DB_OBJECT(self->reader.file,
                  "SELECT ?2 AS frame, ?3 AS tick, ?4 AS begin_ns, ?5 AS end_ns, ?6 AS \"is_finished:bool\","
                  " count(DISTINCT iif(pass_step <= ?7, pass_step, NULL)) AS pass, count(DISTINCT pass_step) AS passes"
                  " FROM trace_frames INDEXED BY trace_frames_by_number WHERE world_id = ?1 AND frame = ?2",
                  db_int(self->reader.world_id), db_int(frame->frame), db_int(frame->tick), db_int(frame->begin_ns),
                  db_int(frame->end_ns), db_int(frame->ending > ENDING_CONTINUED), db_int(frame->pass_step));
    story_rows rows = {0};
    list_stages(self, &rows);
    cJSON *fields = json_add(story, "fields", cJSON_CreateArray());
    for (size_t index = 0; index < self->fields.count; index++) {
        const object_field *field = &self->fields.items[index];
        json_push(fields, field_json(self, field));
        for (size_t i = field->in_pass; i-- > 0;) {
            add_write(self, &rows, field->name, &field->recent.writes.items[i]);
        }
    }
    if (rows.count > 0) {
        qsort(rows.items, rows.count, sizeof *rows.items, compare_rows);
    }
    cJSON *stages = json_add(story, "stages", cJSON_CreateArray());
    for (size_t i = 0; i < rows.count; i++) {
        json_push(stages, row_json(self, &rows.items[i]));
    }
    ARRAY_FREE(&rows);
    return story;
}
