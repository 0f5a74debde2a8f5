/* Puts an answer of query_why into sentences. They are made from the answer's JSON, so the two cannot disagree. */
#include "storage/base/text.h"
#include "storage/features/trace/why.h"

#include <inttypes.h>

enum { MAX_NAMED_STAGES = 12, MAX_NAMED_WRITES = 4 };

static const cJSON *first_in(const cJSON *object, const char *list)
{
    const cJSON *items = json_get(object, list);
    return items != NULL ? items->child : NULL;
}

static bool has_text(const cJSON *object, const char *key, const char *text)
{
    return text != NULL && strcmp(json_get_text(object, key, ""), text) == 0;
}

void append_writer(buffer *out, const char *stage, const char *kind)
{
    static const char *const kinds[] = {"between", "unknown", "tracked", "untracked", "forgotten", "dashboard", NULL};
    static const char *const words[] = {"code between stages", "something unrecorded", "ph_track", "ph_untrack",
                                        "ph_forget",           "the dashboard"};
    int index = text_index(kinds, kind);
    if (strcmp(kind, "one_of") == 0 && strchr(stage, ':') != NULL) {
        const char *names = strchr(stage, ':');
        buffer_printf(out, "one of [%s]", names + strspn(names, ": "));
    } else if (index >= 0) {
        buffer_append_text(out, words[index]);
    } else {
        buffer_append_text(out, *stage != '\0' ? stage : "a stage with no name");
    }
}

static void append_row_writer(buffer *out, const cJSON *row)
{
    append_writer(out, json_get_text(row, "stage", ""), json_get_text(row, "kind", ""));
}

static bool is_by_porthole(const cJSON *row)
{
    return has_text(row, "kind", "tracked") || has_text(row, "kind", "untracked") || has_text(row, "kind", "forgotten");
}

static const cJSON *write_to(const cJSON *stage, const char *field)
{
    const cJSON *write = first_in(stage, "writes");
    while (write != NULL && !has_text(write, "field", field)) {
        write = write->next;
    }
    return write;
}

static bool may_have_written(const cJSON *stage, const char *field)
{
    const cJSON *name = first_in(stage, "may_have_written");
    while (name != NULL && field != NULL && strcmp(name->valuestring, field) != 0) {
        name = name->next;
    }
    return name != NULL;
}

/* Whether the stage is known not to have written the field. */
static bool left_alone(const cJSON *stage, const char *field)
{
    return has_text(stage, "kind", "stage") && cJSON_IsTrue(json_get(stage, "is_complete")) &&
           write_to(stage, field) == NULL && !may_have_written(stage, field);
}

static bool is_changed_in(const cJSON *story, const char *field)
{
    const cJSON *stage = first_in(story, "stages");
    while (stage != NULL && (is_by_porthole(stage) || write_to(stage, field) == NULL)) {
        stage = stage->next;
    }
    return stage != NULL;
}

static bool is_forgotten_in(const cJSON *story)
{
    const cJSON *stage = first_in(story, "stages");
    while (stage != NULL && !has_text(stage, "kind", "forgotten")) {
        stage = stage->next;
    }
    return stage != NULL;
}

/* Describes one write, as in "took x from 0 to 1". */
static void append_deed(buffer *out, const cJSON *write, const char *kind)
{
    const char *field = json_get_text(write, "field", "");
    const cJSON *old = json_get(write, "old");
    const cJSON *new = json_get(write, "new");
    if (cJSON_IsNull(new)) {
        buffer_printf(out, "removed %s", field);
        return;
    }
    bool is_same = cJSON_Compare(old, new, true) &&
                   strcmp(json_get_text(write, "old_text", ""), json_get_text(write, "new_text", "")) == 0;
    if (cJSON_IsNull(old) || is_same) {
        buffer_printf(out, "%s %s=", strcmp(kind, "tracked") == 0 ? "found" : "wrote", field);
    } else {
        buffer_printf(out, "took %s from ", field);
        reading_append_added(out, write, "old");
        buffer_append_text(out, " to ");
    }
    reading_append_added(out, write, "new");
    if (is_same) {
        buffer_append_text(out, " again");
    }
}

/* Describes a stage's writes to other fields, as in "wrote vx=2 and vy=0". Returns false, and appends nothing, if there
 * are none. */
static bool append_other_writes(buffer *out, const cJSON *stage, const char *field)
{
    const cJSON *named[MAX_NAMED_WRITES];
    size_t count = 0;
    for (const cJSON *write = first_in(stage, "writes"); write != NULL; write = write->next) {
        bool is_last_to_field = !has_text(write->next, "field", json_get_text(write, "field", ""));
        if (is_last_to_field && !has_text(write, "field", field) && count++ < MAX_NAMED_WRITES) {
            named[count - 1] = write;
        }
    }
    const char *value_verb = has_text(stage, "kind", "tracked") ? "found " : "wrote ";
    const char *last_verb = NULL;
    for (size_t i = 0; i < count && i < MAX_NAMED_WRITES; i++) {
        const cJSON *value = json_get(named[i], "new");
        const char *verb = cJSON_IsNull(value) ? "removed " : value_verb;
        buffer_printf(out, "%s%s%s", list_separator(i, count), verb != last_verb ? verb : "",
                      json_get_text(named[i], "field", ""));
        last_verb = verb;
        if (!cJSON_IsNull(value)) {
            buffer_append_char(out, '=');
            reading_append_added(out, named[i], "new");
        }
    }
    if (count > MAX_NAMED_WRITES) {
        buffer_printf(out, " and %zu more", count - MAX_NAMED_WRITES);
    }
    return count > 0;
}

static size_t append_deeds(buffer *out, const cJSON *stage, const char *field, bool with_sites)
{
    size_t count = 0;
    for (const cJSON *write = first_in(stage, "writes"); write != NULL; write = write->next) {
        if (field == NULL || has_text(write, "field", field)) {
            if (count++ > 0) {
                buffer_append_text(out, field != NULL ? ", then " : ", ");
            }
            append_deed(out, write, json_get_text(stage, "kind", ""));
            if (with_sites && !cJSON_IsNull(json_get(write, "file"))) {
                buffer_printf(out, " (%s:%" PRId64 ")", json_get_text(write, "file", ""),
                              json_get_int(write, "line", 0));
            }
        }
    }
    return count;
}

/* Describes a stage that is not known to have written the field. */
static void append_no_write(buffer *out, const cJSON *stage, const char *field)
{
    if (may_have_written(stage, field)) {
        buffer_printf(out, "ran beside other stages, and may have written %s", text_or(field, "something"));
    } else if (cJSON_IsTrue(json_get(stage, "is_complete"))) {
        buffer_printf(out, "ran and did not write %s", text_or(field, "anything"));
    } else {
        buffer_printf(out, "began, and whether it wrote %s is not known", text_or(field, "anything"));
    }
}

void story_append_stage(buffer *out, const cJSON *story, const cJSON *stage, const char *field)
{
    if (has_text(stage, "kind", "forgotten")) {
        buffer_append_text(out, "removed the object");
        return;
    }
    buffer others = {0};
    bool has_others = field != NULL && append_other_writes(&others, stage, field);
    if (append_deeds(out, stage, field, true) > 0) {
        if (has_others) {
            buffer_printf(out, ", and %s", buffer_text(&others));
        }
    } else if (!has_text(stage, "kind", "stage")) {
        buffer_append_text(out, buffer_text(&others));
    } else if (has_others && left_alone(stage, field) && is_changed_in(story, field)) {
        buffer_printf(out, "%s, and left %s alone", buffer_text(&others), field);
    } else {
        append_no_write(out, stage, field);
        if (has_others) {
            buffer_printf(out, "; it %s", buffer_text(&others));
        }
    }
    buffer_free(&others);
}

/* Describes the stages that wrote the field. The first is put in context by the stage that wrote to the object before
 * it. */
static void append_changes(buffer *out, const cJSON *story, const char *field)
{
    const cJSON *before = NULL;
    size_t count = 0;
    for (const cJSON *stage = first_in(story, "stages"); stage != NULL; stage = stage->next) {
        if (is_by_porthole(stage) || write_to(stage, field) == NULL) {
            if (count == 0 && !is_by_porthole(stage) && first_in(stage, "writes") != NULL) {
                before = stage;
            }
        } else if (count++ < MAX_NAMED_STAGES) {
            if (count > 1) {
                buffer_append_text(out, " Then ");
            }
            append_row_writer(out, stage);
            buffer_append_char(out, ' ');
            append_deeds(out, stage, field, false);
            if (count == 1 && before != NULL) {
                buffer_append_text(out, ", after ");
                append_row_writer(out, before);
                buffer_append_char(out, ' ');
                append_other_writes(out, before, field);
            }
            buffer_append_char(out, '.');
        }
    }
    if (count > MAX_NAMED_STAGES) {
        buffer_append_text(out, " More writes follow.");
    }
}

/* Ends the sentence with the stages that ran and did not write the field. */
static void append_idle_stages(buffer *out, const cJSON *story, const char *field)
{
    size_t count = 0;
    for (const cJSON *stage = first_in(story, "stages"); stage != NULL; stage = stage->next) {
        count += left_alone(stage, field);
    }
    size_t index = 0;
    for (const cJSON *stage = first_in(story, "stages"); stage != NULL && count <= MAX_NAMED_STAGES;
         stage = stage->next) {
        if (left_alone(stage, field)) {
            buffer_printf(out, "%s%s", index == 0 ? ": " : "", list_separator(index, count));
            append_row_writer(out, stage);
            index++;
        }
    }
    if (count > MAX_NAMED_STAGES) {
        buffer_printf(out, ": %zu stages", count);
    }
    if (count > 0) {
        buffer_printf(out, " ran and did not write %s", field);
    }
    buffer_append_char(out, '.');
}

static void append_last_change(buffer *out, const cJSON *answer, const cJSON *story)
{
    const cJSON *last = NULL;
    for (const cJSON *it = first_in(answer, "changes"); it != NULL; it = it->next) {
        if (json_get_int(it, "time_ns", 0) <= json_get_int(story, "end_ns", 0)) {
            last = it;
        }
    }
    if (last == NULL) {
        return;
    }
    int64_t frame = json_get_int(last, "frame", 0);
    if (has_text(last, "kind", "tracked")) {
        buffer_printf(out, " It has had that value since frame %" PRId64 ", when it was tracked.", frame);
        return;
    }
    if (cJSON_IsNull(json_get(last, "new"))) {
        buffer_printf(out, " Its history ended in frame %" PRId64 ", by ", frame);
    } else {
        buffer_printf(out, " It was last written in frame %" PRId64 ", by ", frame);
    }
    append_row_writer(out, last);
    buffer_append_char(out, '.');
}

/* Describes a frame in which the field was not written. */
static void append_stillness(buffer *out, const cJSON *answer, const cJSON *story, const char *field)
{
    const cJSON *state = first_in(story, "fields");
    while (state != NULL && !has_text(state, "field", field)) {
        state = state->next;
    }
    bool is_complete = first_in(answer, "gaps") == NULL || first_in(story, "stages") != NULL;
    for (const cJSON *stage = first_in(story, "stages"); stage != NULL; stage = stage->next) {
        is_complete &= cJSON_IsTrue(json_get(stage, "is_complete"));
    }
    if (state == NULL || cJSON_IsNull(json_get(state, "after"))) {
        buffer_printf(out, "the %s has no %s.", cJSON_IsNull(json_get(answer, "object")) ? "world" : "object", field);
    } else {
        buffer_printf(out, is_complete ? "%s stayed " : "%s was last seen as ", field);
        reading_append_added(out, state, "after");
        append_idle_stages(out, story, field);
    }
    append_last_change(out, answer, story);
}

static void append_overview(buffer *out, const cJSON *story, bool is_of_globals)
{
    size_t changed = 0;
    size_t count = 0;
    for (const cJSON *it = first_in(story, "fields"); it != NULL; it = it->next, count++) {
        changed += is_changed_in(story, json_get_text(it, "field", ""));
    }
    if (is_of_globals) {
        buffer_printf(out, "%zu of the world's %zu globals %s written.", changed, count, changed == 1 ? "was" : "were");
    } else if (count == 0) {
        buffer_append_text(out, "the object has no traced field.");
    } else {
        buffer_printf(out, "%zu of the object's %zu traced fields %s written.", changed, count,
                      changed == 1 ? "was" : "were");
    }
}

/* Says what the answer cannot know, because the trace ends inside a stage or has gaps. */
static void append_doubts(buffer *out, const cJSON *answer, const cJSON *story)
{
    for (const cJSON *stage = first_in(story, "stages"); stage != NULL; stage = stage->next) {
        if (has_text(stage, "kind", "stage") && !cJSON_IsTrue(json_get(story, "is_finished")) &&
            cJSON_IsNull(json_get(stage, "duration_ns"))) {
            buffer_append_text(out, " The trace ends inside ");
            append_row_writer(out, stage);
            buffer_append_text(out, ", so what that did to tracked values is not known.");
            break;
        }
    }
    if (first_in(answer, "gaps") != NULL) {
        buffer_append_text(out, " This cannot be sure to be everything: ");
        gaps_append_text(out, json_get(answer, "gaps"));
        buffer_append_text(out, ", so writes there may be missing, and their stages unknown.");
    }
}

cJSON *summary_json(const cJSON *answer, const char *life)
{
    const cJSON *story = json_get(answer, "story");
    const char *field = json_get_text(answer, "field", NULL);
    buffer text = {0};
    buffer_printf(&text, "In frame %" PRId64, json_get_int(story, "frame", 0));
    if (json_get_int(story, "passes", 1) > 1) {
        buffer_printf(&text, " (pass %" PRId64 " of %" PRId64 ")", json_get_int(story, "pass", 0),
                      json_get_int(story, "passes", 0));
    }
    buffer_append_text(&text, ", ");
    if (field == NULL) {
        append_overview(&text, story, cJSON_IsNull(json_get(answer, "object")));
        buffer_append_text(&text, life);
    } else if (is_changed_in(story, field)) {
        append_changes(&text, story, field);
    } else {
        append_stillness(&text, answer, story, field);
    }
    if (is_forgotten_in(story) && (field == NULL || is_changed_in(story, field))) {
        buffer_append_text(&text, " Then ph_forget removed the object.");
    }
    append_doubts(&text, answer, story);
    cJSON *summary = json_text(buffer_text(&text));
    buffer_free(&text);
    return summary;
}
