/* Describes how two runs first differ, as JSON and in words. */
#include "storage/features/trace/diff.h"

#include "storage/base/numbers.h"
#include "storage/features/trace/text_table.h"

#include <inttypes.h>

enum { MAX_LISTED_STAGES = 1024, MAX_NAMED_STAGES = 8 };

static const char *const side_keys[] = {"a", "b"};

static cJSON *stages_json(comparison *self, int side, const last_pass *pass)
{
    cJSON *names = cJSON_CreateArray();
    trace_steps *steps = &self->steps[side];
    steps_load_pass(&self->readers[side], &pass->row, MAX_LISTED_STAGES, steps);
    for (size_t i = 0; i < steps->list.count; i++) {
        if ((steps->list.items[i].kind & STEP_KIND) == STEP_BEGIN) {
            json_push(names, json_text(trace_cause_name(&self->readers[side], steps->list.items[i].cause).text));
        }
    }
    return names;
}

static cJSON *order_json(comparison *self, const last_pass *const passes[2])
{
    cJSON *order = cJSON_CreateObject();
    json_add(order, "frame", json_int(passes[0]->row.frame));
    for (int side = 0; side < 2; side++) {
        json_add(order, side_keys[side], stages_json(self, side, passes[side]));
    }
    return order;
}

static bool are_same_stage(const cJSON *a, int a_index, const cJSON *b, int b_index)
{
    return cJSON_Compare(cJSON_GetArrayItem(a, a_index), cJSON_GetArrayItem(b, b_index), true);
}

static void append_stage_names(buffer *out, const cJSON *names, int first, int end)
{
    if (end <= first) {
        buffer_append_text(out, "none in its place");
    }
    for (int i = first; i < end; i++) {
        if (i > first) {
            buffer_append_text(out, " then ");
        }
        if (i == first + MAX_NAMED_STAGES) {
            buffer_append_text(out, "more");
            break;
        }
        buffer_append_text(out, cJSON_GetStringValue(cJSON_GetArrayItem(names, i)));
    }
}

/* Describes only the stretch in which the order of stages differs, and returns the name of its first stage. */
static const char *append_order(buffer *out, const cJSON *order, const diff_side sides[2])
{
    const cJSON *lists[] = {json_get(order, "a"), json_get(order, "b")};
    int first = 0;
    int ends[] = {cJSON_GetArraySize(lists[0]), cJSON_GetArraySize(lists[1])};
    while (are_same_stage(lists[0], first, lists[1], first)) {
        first++;
    }
    while (ends[0] > first && ends[1] > first && are_same_stage(lists[0], ends[0] - 1, lists[1], ends[1] - 1)) {
        ends[0]--;
        ends[1]--;
    }
    buffer_printf(out, "The order of the stages differs in frame %" PRId64 ": ", json_get_int(order, "frame", 0));
    for (int side = 0; side < 2; side++) {
        buffer_printf(out, "%s%s ran ", side > 0 ? ", but " : "", sides[side].name);
        append_stage_names(out, lists[side], first, ends[side]);
    }
    buffer_append_char(out, '.');
    int side_with_stage = ends[0] > first ? 0 : 1;
    return cJSON_GetStringValue(cJSON_GetArrayItem(lists[side_with_stage], first));
}

static cJSON *side_json(const diff_side *side, const last_pass *pass)
{
    return DB_OBJECT(side->file,
                     "SELECT (SELECT name FROM worlds WHERE id = ?1) AS world, ?1 + ?2 AS world_id, ?3 AS frame,"
                     " ?4 AS time_ns, NULL AS stage",
                     db_int(side->world_id), db_int(side->first_id), db_int(pass->row.frame),
                     db_int(pass->row.end_ns + side->offset_ns));
}

/* Returns the name that the object had in the first run, or its last name if it is gone. */
static cJSON *object_name_json(comparison *self, const difference *it)
{
    trace_reader *reader = &self->readers[0];
    int64_t end_ns = it->at.passes[0]->row.end_ns;
    cJSON *place;
    if (it->runs[0].cause == CAUSE_FORGOTTEN) {
        place = last_place_json(reader, it->object, last_forgotten_ns(reader, it->object, end_ns) - 1);
    } else if (it->values[0].format == 0) {
        place = last_place_json(reader, it->object, end_ns);
    } else {
        place = place_json(reader, it->object, end_ns);
    }
    cJSON *name = json_text(json_get_text(place, "object_name", NULL));
    cJSON_Delete(place);
    return name;
}

static cJSON *layout_json(comparison *self, const difference *it)
{
    int side = it->values[0].format != 0 ? 0 : 1;
    trace_reader *reader = &self->readers[side];
    const stored_layout *layout = layout_of_membership(reader, it->field);
    if (layout == NULL) {
        layout = layout_of_object(reader, it->object, it->at.step[side], it->field);
    }
    return json_text(layout != NULL ? layout->name : NULL);
}

static cJSON *difference_json(comparison *self, const diff_side sides[2], const difference *it)
{
    int blamed = it->runs[0].cause != 0 ? 0 : 1; /* The first run that wrote the value. */
    cause_name cause = trace_cause_name(&self->readers[blamed], it->runs[blamed].cause);
    cJSON *json = cJSON_CreateObject();
    json_add(json, "frame", json_int(it->at.passes[0]->row.frame));
    json_add(json, "stage", json_text(cause.text));
    json_add(json, "object", traced_object_json(it->object));
    json_add(json, "field", json_text(it->field));
    static const value_style plain = {0};
    for (int side = 0; side < 2; side++) {
        value_source source = {&self->readers[side], it->field, it->object, it->at.step[side],
                               it->is_membership ? &plain : NULL};
        reading_add(json, side_keys[side], source, &it->values[side]);
    }
    if (it->is_membership) {
        json_add(json, "a_text", json_text(it->values[0].format != 0 ? "exists" : "does not exist"));
        json_add(json, "b_text", json_text(it->values[1].format != 0 ? "exists" : "does not exist"));
    }
    readings_tell_apart(json, side_keys, &it->values[0], &it->values[1]);
    json_add(json, "kind", json_text(cause.kind));
    json_add(json, "object_name", object_name_json(self, it));
    json_add(json, "layout", layout_json(self, it));
    cJSON *runs = json_add(json, "runs", cJSON_CreateArray());
    for (int side = 0; side < 2; side++) {
        cJSON *run = json_push(runs, side_json(&sides[side], it->at.passes[side]));
        if (it->runs[side].cause != 0) {
            json_set(run, "stage", json_text(trace_cause_name(&self->readers[side], it->runs[side].cause).text));
        }
        if (it->runs[side].site_id != 0) {
            site_describe(&self->readers[side], it->runs[side].site_id, run);
        }
    }
    return json;
}

static void append_side(buffer *out, comparison *self, const difference *it, int side, const cJSON *json)
{
    bool has_value = it->values[side].format != 0;
    int64_t cause = it->runs[side].cause;
    if (cause == 0) {
        buffer_append_text(out, has_value ? "it stayed " : "it has no value");
    } else {
        cause_name name = trace_cause_name(&self->readers[side], cause);
        append_writer(out, name.text, name.kind);
        if (!has_value) {
            buffer_append_text(out, " removed it");
        } else if (cause == CAUSE_TRACKED) {
            buffer_append_text(out, " found ");
        } else {
            buffer_append_text(out, " made it ");
        }
    }
    if (has_value) {
        reading_append_added(out, json, side_keys[side]);
    }
}

static void append_difference(buffer *out, comparison *self, const diff_side sides[2], const difference *it,
                              const cJSON *json)
{
    bool was_written = it->runs[0].cause != 0 || it->runs[1].cause != 0;
    int64_t frame = it->at.passes[0]->row.frame;
    if (was_written) {
        buffer_printf(out, "The runs part in frame %" PRId64 ", at ", frame);
    } else {
        buffer_printf(out, "The runs already differ as frame %" PRId64 " begins, in ", frame);
    }
    if (it->is_membership) {
        trace_append_object(out, json);
        buffer_printf(out, ", which exists only in %s.", sides[it->values[0].format != 0 ? 0 : 1].name);
        return;
    }
    trace_append_field(out, json, it->field);
    for (int side = 0; side < 2; side++) {
        buffer_printf(out, "%s %s, ", side == 0 ? ": in" : "; in", sides[side].name);
        if (was_written) {
            append_side(out, self, it, side, json);
        } else {
            buffer_append_text(out, "it is ");
            reading_append_added(out, json, side_keys[side]);
        }
    }
    buffer_append_char(out, '.');
    if (value_has_nan(&it->values[0]) && value_has_nan(&it->values[1])) {
        buffer_append_text(out, " NaNs differ by their bits; any tolerance makes them alike.");
    }
}

/* Fills `differences` with the values that differ, and sums them up. */
static void describe_values(comparison *self, const diff_side sides[2], cJSON *differences, buffer *summary)
{
    const difference_list *found = &self->found;
    for (size_t i = 0; i < found->listed.count; i++) {
        json_push(differences, difference_json(self, sides, &found->listed.items[i]));
    }
    append_difference(summary, self, sides, found->listed.items, cJSON_GetArrayItem(differences, 0));
    if (found->count > 1) {
        buffer_printf(summary, " In all, %zu values differ in that frame.", found->count);
    }
}

/* Returns the extra write as a difference, in which the other run wrote nothing. */
static difference difference_of_extra(const extra_write *extra)
{
    difference it = {.at = extra->at,
                     .field = extra->field,
                     .object = extra->write.object,
                     .values = {extra->values[0], extra->values[1]}};
    it.runs[extra->side] = extra->write.run;
    return it;
}

static cJSON *extra_write_json(comparison *self, const diff_side sides[2], buffer *summary)
{
    const extra_write *extra = &self->extra;
    trace_reader *reader = &self->readers[extra->side];
    difference it = difference_of_extra(extra);
    cJSON *json = cJSON_CreateObject();
    json_add(json, "run", json_text(side_keys[extra->side]));
    json_add(json, "frame", json_int(extra->at.passes[0]->row.frame));
    json_add(json, "object", traced_object_json(it.object));
    json_add(json, "object_name", object_name_json(self, &it));
    json_add(json, "field", json_text(it.field));
    write_describe(reader, it.field, &extra->write, json);

    buffer_printf(summary, " The first write that only %s made is in frame %" PRId64, sides[extra->side].name,
                  extra->at.passes[0]->row.frame);
    if (json_get_text(json, "file", NULL) != NULL) {
        buffer_printf(summary, ", at %s:%" PRId64, json_get_text(json, "file", ""), json_get_int(json, "line", 0));
    }
    buffer_append_text(summary, ": ");
    append_writer(summary, json_get_text(json, "stage", ""), json_get_text(json, "kind", ""));
    buffer_append_text(summary, " wrote ");
    reading_append_added(summary, json, "new");
    buffer_append_text(summary, " to ");
    trace_append_field(summary, json, it.field);
    buffer_append_char(summary, '.');
    return json;
}

/* If only the order of the stages differs, that is reported as the first difference. */
static cJSON *order_as_first(const cJSON *order, const char *stage, const diff_side sides[2],
                             const last_pass *const passes[2])
{
    cJSON *first = cJSON_CreateObject();
    json_add(first, "frame", json_int(passes[0]->row.frame));
    json_add(first, "stage", json_text(stage));
    json_add(first, "object", cJSON_CreateNull());
    json_add(first, "field", cJSON_CreateNull());
    json_add(first, "a", cJSON_Duplicate(json_get(order, "a"), true));
    json_add(first, "b", cJSON_Duplicate(json_get(order, "b"), true));
    json_add(first, "kind", json_text("order"));
    cJSON *runs = json_add(first, "runs", cJSON_CreateArray());
    for (int side = 0; side < 2; side++) {
        json_push(runs, side_json(&sides[side], passes[side]));
    }
    return first;
}

static void append_agreement(buffer *out, const cJSON *answer)
{
    const cJSON *compared = json_get(answer, "compared");
    int64_t count = json_get_int(compared, "frames", 0);
    if (count > 0 && !cJSON_IsTrue(json_get(answer, "is_sure"))) {
        buffer_printf(out,
                      "The runs could not be compared in full, so they may differ. What could be compared of frames "
                      "%" PRId64 " to %" PRId64 " is the same.",
                      json_get_int(compared, "first_frame", 0), json_get_int(compared, "last_frame", 0));
        return;
    }
    if (count > 1) {
        buffer_printf(out, "No difference in %" PRId64 " frames, from %" PRId64 " to %" PRId64 ".", count,
                      json_get_int(compared, "first_frame", 0), json_get_int(compared, "last_frame", 0));
    } else if (count == 1) {
        buffer_printf(out, "No difference in frame %" PRId64 ".", json_get_int(compared, "first_frame", 0));
    } else {
        buffer_append_text(out, "No frame could be compared.");
    }
}

/* Returns the passes whose order of stages is worth showing, or NULL. */
static const last_pass *const *reordered_passes(const comparison *self)
{
    const last_pass *const *passes = self->order_differs_in[0] != NULL ? self->order_differs_in : NULL;
    if (self->found.listed.count == 0) {
        return passes;
    }
    const checkpoint *at = &self->found.listed.items[0].at;
    if (passes != NULL && passes[0]->row.frame <= at->passes[0]->row.frame) {
        return passes;
    }
    return at->is_shuffled ? at->passes : NULL;
}

/* A value that differs is always `first`. Without one, that is the earlier of a reordering and an extra write. */
void diff_describe(comparison *self, const diff_side sides[2], cJSON *answer)
{
    const difference_list *found = &self->found;
    bool values_differ = found->listed.count > 0;
    const last_pass *const *reordered = reordered_passes(self);
    const last_pass *extra_pass = self->extra.at.passes[0];
    if (extra_pass != NULL && values_differ && extra_pass->row.frame > found->passes[0]->row.frame) {
        extra_pass = NULL;
    }
    cJSON *differences = json_add(answer, "differences", cJSON_CreateArray());
    buffer summary = {0};
    if (values_differ) {
        describe_values(self, sides, differences, &summary);
    } else if (reordered != NULL || extra_pass != NULL) {
        buffer_append_text(&summary, "No value differs.");
    } else {
        append_agreement(&summary, answer);
    }
    bool is_order_first = reordered != NULL && (extra_pass == NULL || reordered[0]->row.frame <= extra_pass->row.frame);
    cJSON *order = NULL;
    if (reordered != NULL) {
        order = order_json(self, reordered);
        buffer_append_char(&summary, ' ');
        const char *stage = append_order(&summary, order, sides);
        if (!values_differ && is_order_first) {
            json_push(differences, order_as_first(order, stage, sides, reordered));
        }
    }
    if (extra_pass != NULL && !values_differ && !is_order_first) {
        difference it = difference_of_extra(&self->extra);
        json_set(json_push(differences, difference_json(self, sides, &it)), "kind", json_text("write"));
    }
    int64_t count = values_differ ? (int64_t)found->count : cJSON_GetArraySize(differences);
    if (count > 0) {
        cJSON *first = json_set(answer, "first", cJSON_Duplicate(cJSON_GetArrayItem(differences, 0), true));
        if (values_differ) {
            json_add(first, "count", json_int((int64_t)found->count_at_first_checkpoint));
        }
    }
    json_add(answer, "difference_count", json_int(count));
    json_add(answer, "extra_write", json_or_null(extra_pass != NULL ? extra_write_json(self, sides, &summary) : NULL));
    json_add(answer, "stage_order", json_or_null(order));
    json_add(answer, "summary", json_text(buffer_text(&summary)));
    buffer_free(&summary);
}

static void append_differences(buffer *out, const cJSON *answer, const char *limit_name)
{
    const cJSON *differences = json_get(answer, "differences");
    int64_t count = json_get_int(answer, "difference_count", 0);
    const cJSON *first = json_get(answer, "first");
    if (count <= 1 && !reading_hides_raw(first, "a") && !reading_hides_raw(first, "b")) {
        return; /* The summary has said it all. */
    }
    text_table table = {.columns = 5};
    const char *const titles[] = {"stage", "object", "field", "A", "B"};
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        buffer_append_text(table_next_cell(&table), titles[i]);
    }
    const cJSON *row;
    cJSON_ArrayForEach (row, differences) {
        buffer_append_text(table_next_cell(&table), json_get_text(row, "stage", ""));
        table_add_object(&table, row);
        buffer_append_text(table_next_cell(&table), json_get_text(row, "field", ""));
        reading_append_with_raw(table_next_cell(&table), row, "a");
        reading_append_with_raw(table_next_cell(&table), row, "b");
    }
    buffer_append_char(out, '\n');
    table_finish(&table, out);
    int64_t left_out = count - cJSON_GetArraySize(differences);
    if (left_out > 0) {
        buffer_printf(out, "  ... and %" PRId64 " more, which %s shows\n", left_out, limit_name);
    }
}

/* An explicit write knows its line, so it needs no catch. */
static void append_call_sites(buffer *out, const cJSON *first)
{
    const char *lead = "\n";
    for (int side = 0; side < cJSON_GetArraySize(json_get(first, "runs")); side++) {
        const cJSON *run = cJSON_GetArrayItem(json_get(first, "runs"), side);
        if (cJSON_IsString(json_get(run, "file"))) {
            buffer_printf(out, "%s%c wrote %s at %s:%" PRId64 "\n", lead, "AB"[side], json_get_text(first, "field", ""),
                          json_get_text(run, "file", ""), json_get_int(run, "line", 0));
            lead = "";
        }
    }
}

/* `commands` is one line that suits both runs, or a line for each. */
static void append_catch_commands(buffer *out, const char *commands)
{
    const char *second = strstr(commands, "\nporthole catch");
    if (second == NULL) {
        buffer_printf(out, "\nTo find the line, run both again like this, and compare the new sessions:\n  %s\n",
                      commands);
        return;
    }
    buffer_printf(out,
                  "\nTo find the line, catch it in each of the two worlds, and compare the stacks:\n  %.*s\n  %s\n",
                  (int)(second - commands), commands, second + 1);
}

void diff_append_text(buffer *out, const cJSON *answer, const char *limit_name)
{
    buffer_printf(out, "%s\n", json_get_text(answer, "summary", ""));
    append_differences(out, answer, limit_name);
    /* The summary has the line of an extra write already. */
    if (strcmp(json_get_text(json_get(answer, "first"), "kind", ""), "write") != 0) {
        append_call_sites(out, json_get(answer, "first"));
    }
    if (cJSON_IsObject(json_get(answer, "caught_write"))) {
        buffer_printf(out, "\n%s", json_get_text(json_get(answer, "caught_write"), "summary", ""));
    } else if (cJSON_IsString(json_get(answer, "catch_command"))) {
        append_catch_commands(out, json_get_text(answer, "catch_command", ""));
    }
}
