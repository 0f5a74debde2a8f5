/* query_why gathers what is known of an object around one frame, and puts the answer together. */
#include "storage/features/trace/why.h"
#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/catches/catch_queries.h"

#include <inttypes.h>

enum { MAX_STORY_STEPS = 4096, MAX_RECENT_WRITES = 4096 };

/* Returns the first step of the pass that came `count` passes before the requested one, or 0. */
static int64_t step_passes_before(inquiry *self, int64_t count)
{
    return DB_NUMBER(self->reader.file,
                     "SELECT pass_step FROM trace_frames WHERE world_id = ? AND first_step <= ? AND ending != ?"
                     " ORDER BY first_step DESC LIMIT 1 OFFSET ?",
                     db_int(self->reader.world_id), db_int(self->pass.frame.pass_step - 1), db_int(ENDING_CONTINUED),
                     db_int(count - 1)) &
           TRACE_LAST_STEP;
}

/* Finds the earlier passes, whether this one has a gap, and where the object's life began. */
static void find_surroundings(inquiry *self)
{
    trace_reader *reader = &self->reader;
    const trace_frame *pass = &self->pass.frame;
    for (int64_t step; self->earlier_count < USUAL_PASSES &&
                       (step = step_passes_before(self, (int64_t)self->earlier_count + 1)) != 0;) {
        self->earlier_passes[self->earlier_count++] = step;
    }
    cJSON *gaps = gaps_between(reader, pass->tick, pass->tick);
    self->has_gap = cJSON_GetArraySize(gaps) > 0;
    cJSON_Delete(gaps);
    int64_t born_ns = DB_NUMBER(
        reader->file, "SELECT max(born_ns) FROM object_names WHERE world_id = ? AND object = ? AND born_ns < ?",
        db_int(reader->world_id), db_int((int64_t)self->object), db_int(pass->begin_ns));
    self->born_step = steps_first_at(reader, born_ns);
}

/* Reads the object's recent history in each field, and keeps the fields in which it has a value or was written. */
static void read_fields(inquiry *self, const field_list *fields)
{
    int64_t first_step = self->pass.frame.first_step;
    for (size_t i = 0; i < fields->count; i++) {
        bool is_asked = self->field != NULL && strcmp(self->field, fields->items[i].name) == 0;
        if (!is_asked && layout_of_membership(&self->reader, fields->items[i].name) != NULL) {
            continue;
        }
        int64_t from_step = self->earlier_count > 0 ? self->earlier_passes[self->earlier_count - 1] : first_step;
        object_field field = {.name = fields->items[i].name,
                              .recent = {fields->items[i].id, self->object, from_step, self->pass.frame.last_step,
                                         .limit = MAX_RECENT_WRITES}};
        history_read(&self->reader, &field.recent);
        while (field.in_pass < field.recent.writes.count &&
               field.recent.writes.items[field.in_pass].run.step >= first_step) {
            field.in_pass++;
        }
        if ((field.recent.value.format == 0 && field.in_pass == 0) || !ARRAY_PUSH(&self->fields, field)) {
            ARRAY_FREE(&field.recent.writes);
        }
    }
}

static void append_field_names(buffer *out, const inquiry *self)
{
    for (size_t i = 0; i < self->fields.count; i++) {
        buffer_printf(out, "%s\"%s\"", list_separator(i, self->fields.count), self->fields.items[i].name);
    }
}

static bool fail_as_field_of_others(inquiry *self)
{
    buffer names = {0};
    append_field_names(&names, self);
    fail_with(&self->reader.file->failure, FAILURE_NOT_FOUND,
              "object %" PRIu64 " has no traced field \"%.80s\"; it has %s", self->object, self->field,
              buffer_text(&names));
    buffer_free(&names);
    return false;
}

static bool fail_as_unknown_global(inquiry *self)
{
    buffer message = {0};
    buffer_append_text(&message, "`object` is missing: give an id or a name, since ");
    if (self->field != NULL) {
        buffer_printf(&message, "\"%.80s\" is not a global", self->field);
    } else {
        buffer_append_text(&message, "the world has no globals");
    }
    if (self->fields.count > 0) {
        buffer_append_text(&message, self->fields.count > 1 ? "; the globals are " : "; the one global is ");
        append_field_names(&message, self);
    }
    fail_with(&self->reader.file->failure, FAILURE_INVALID, "%s", buffer_text(&message));
    buffer_free(&message);
    return false;
}

/* It is no error to ask about an object that has no value yet, or none any more. This fails only if it never has
 * one. */
static bool check_is_known(inquiry *self, const field_list *fields, int64_t field_id)
{
    for (size_t i = 0; i < self->fields.count; i++) {
        if (field_id == 0 || self->fields.items[i].recent.field_id == field_id) {
            return true;
        }
    }
    for (size_t i = 0; i < fields->count; i++) {
        int64_t step;
        if ((field_id == 0 || fields->items[i].id == field_id) &&
            history_find_start(&self->reader, fields->items[i].id, self->object, &step)) {
            return true;
        }
    }
    if (self->object == TRACE_GLOBAL_OBJECT) {
        return fail_as_unknown_global(self);
    }
    if (self->fields.count > 0) {
        return fail_as_field_of_others(self);
    }
    return fail_as_unknown_object(&self->reader, self->object, fields, self->pass.frame.last_step);
}

static cJSON *changes_json(inquiry *self, const field_history *history)
{
    cJSON *changes = cJSON_CreateArray();
    for (size_t i = history->writes.count; i-- > 0;) {
        cJSON *change = json_push(changes, cJSON_CreateObject());
        step_describe(&self->reader, history->writes.items[i].run.step, &self->looked_up, change);
        write_describe(&self->reader, self->field, &history->writes.items[i], change);
    }
    return changes;
}

/* Gives the gaps in the stretch that the listed changes cover. */
static cJSON *gaps_under(inquiry *self, const field_history *history)
{
    int64_t from_step = history->from_step;
    if (history->is_cut_short || history->is_reborn) {
        from_step = history->writes.items[history->writes.count - 1].run.step;
    }
    int64_t first_tick = 0;
    if (steps_find(&self->reader, from_step, &self->looked_up) != NULL) {
        first_tick = self->looked_up.frame.tick;
    }
    int64_t last_tick = history->to_step == TRACE_LAST_STEP ? INT64_MAX : self->pass.frame.tick;
    return gaps_between(&self->reader, first_tick, last_tick);
}

/* Whether the object has been forgotten, and its id has had no new value since. A change to a column is seen only when
 * its stage ends, so one in the same frame as the ph_forget may have come before it, and does not count. */
static bool is_gone(inquiry *self)
{
    const trace_frame *pass = &self->pass.frame;
    int64_t born_ns = last_forgotten_ns(&self->reader, self->object, pass->end_ns);
    if (born_ns == 0) {
        return false;
    }
    int64_t born_step = steps_first_at(&self->reader, born_ns);
    bool is_in_trace = steps_find(&self->reader, born_step, &self->looked_up) != NULL;
    int64_t last_step_of_frame = is_in_trace ? self->looked_up.frame.last_step : 0;
    bool has_new_value = false;
    for (size_t i = 0; i < self->fields.count && !has_new_value; i++) {
        field_history latest = {self->fields.items[i].recent.field_id, self->object, .from_step = born_step - 1,
                                .to_step = pass->last_step, .limit = 1};
        history_read(&self->reader, &latest);
        const trace_write *write = latest.writes.items;
        has_new_value = latest.writes.count > 0 && write->new.format != 0 &&
                        (write->run.is_explicit || write->run.step > last_step_of_frame);
        ARRAY_FREE(&latest.writes);
    }
    return !has_new_value;
}

/* For an object that has no value in the requested pass, says when it had its last, or will have its first. */
static void append_life(buffer *out, inquiry *self, const field_list *fields)
{
    const int64_t asked_step = self->pass.frame.last_step;
    int64_t ended_step = 0;
    int64_t begins_step = INT64_MAX;
    for (size_t i = 0; i < fields->count; i++) {
        int64_t first_step;
        if (!history_find_start(&self->reader, fields->items[i].id, self->object, &first_step)) {
            continue;
        }
        begins_step = min_i64(begins_step, first_step);
        field_history latest = {fields->items[i].id, self->object, .to_step = asked_step, .limit = 1};
        history_read(&self->reader, &latest);
        if (latest.writes.count > 0) {
            ended_step = max_i64(ended_step, latest.writes.items[0].run.step);
        }
        ARRAY_FREE(&latest.writes);
    }
    if (ended_step != 0 && steps_find(&self->reader, ended_step, &self->looked_up) != NULL) {
        buffer_printf(out, " Its history ended in frame %" PRId64 ".", self->looked_up.frame.frame);
    } else if (begins_step > asked_step && steps_find(&self->reader, begins_step, &self->looked_up) != NULL) {
        buffer_printf(out, " Its history begins in frame %" PRId64 ".", self->looked_up.frame.frame);
    }
}

static cJSON *answer_inquiry(inquiry *self, const field_list *fields, int64_t field_id, const cJSON *arguments)
{
    const trace_frame *pass = &self->pass.frame;
    bool is_latest = json_get(arguments, "frame") == NULL && json_get(arguments, "at") == NULL;
    int64_t frames = json_get_int(arguments, "frames", 0);
    int64_t from_step = 0;
    if (frames == 1 || field_id == 0) {
        from_step = pass->pass_step;
    } else if (frames > 1) {
        from_step = step_passes_before(self, frames - 1);
    }
    field_history history = {field_id, self->object, .from_step = from_step,
                             .to_step = is_latest ? TRACE_LAST_STEP : pass->last_step,
                             .limit = (size_t)json_get_int(arguments, "limit", PAGE_DEFAULT_LIMIT)};
    if (field_id != 0) {
        history_read(&self->reader, &history);
    }
    cJSON *answer;
    if (is_gone(self)) {
        int64_t forgotten_ns = last_forgotten_ns(&self->reader, self->object, pass->end_ns);
        answer = last_place_json(&self->reader, self->object, forgotten_ns - 1);
    } else {
        answer = place_json(&self->reader, self->object, pass->end_ns);
    }
    const stored_layout *layout = layout_of_object(&self->reader, self->object, pass->last_step, self->field);
    json_add(answer, "layout", json_text(layout != NULL ? layout->name : NULL));
    json_add(answer, "field", json_text(self->field));
    json_add(answer, "findings", findings_json(self, field_id != 0 ? &history : NULL));
    json_add(answer, "story", story_json(self));
    json_add(answer, "changes", changes_json(self, &history));
    json_add(answer, "has_earlier_changes", cJSON_CreateBool(history.is_cut_short));
    json_add(answer, "gaps", gaps_under(self, &history));
    buffer life = {0};
    if (field_id == 0 && cJSON_GetArraySize(json_get(json_get(answer, "story"), "fields")) == 0) {
        append_life(&life, self, fields);
    }
    json_add(answer, "summary", summary_json(answer, buffer_text(&life)));
    buffer_free(&life);
    json_add(answer, "catch_command", catch_command_after_why(answer));
    ARRAY_FREE(&history.writes);
    return answer;
}

static bool open_inquiry(inquiry *self, const cJSON *arguments, field_list *fields, int64_t *field_id)
{
    trace_reader *reader = &self->reader;
    const char *object = json_get_text(arguments, "object", NULL);
    if (object == NULL && !DB_NUMBER(reader->file, "SELECT 1 FROM trace_styles WHERE world_id = ? AND is_global",
                                     db_int(reader->world_id))) {
        return fail_as_unknown_global(self);
    }
    trace_frame last_row;
    if (!find_pass(reader, arguments, &last_row) || !steps_load_pass(reader, &last_row, MAX_STORY_STEPS, &self->pass)) {
        return false;
    }
    self->object = TRACE_GLOBAL_OBJECT;
    if (object != NULL && !find_object(reader, object, &self->object)) {
        return false;
    }
    *field_id = DB_NUMBER(reader->file, "SELECT id FROM trace_fields WHERE world_id = ? AND name = ?",
                          db_int(reader->world_id), db_text(self->field));
    if (self->field != NULL && *field_id == 0) {
        return fail_as_unknown_field(reader, self->field);
    }
    fields_load(reader, NULL, fields);
    find_surroundings(self);
    read_fields(self, fields);
    return check_is_known(self, fields, *field_id);
}

cJSON *query_why(db *file, const cJSON *arguments)
{
    inquiry self = {.reader = {.file = file, .world_id = json_get_int(arguments, "world", 0)},
                    .field = json_get_text(arguments, "field", NULL)};
    field_list fields = {0};
    int64_t field_id = 0;
    cJSON *answer = NULL;
    if (open_inquiry(&self, arguments, &fields, &field_id)) {
        answer = answer_inquiry(&self, &fields, field_id, arguments);
    }
    for (size_t i = 0; i < self.fields.count; i++) {
        ARRAY_FREE(&self.fields.items[i].recent.writes);
    }
    ARRAY_FREE(&self.fields);
    ARRAY_FREE(&self.pass.list);
    ARRAY_FREE(&self.looked_up.list);
    fields_free(&fields);
    trace_reader_free(&self.reader);
    return answer;
}
