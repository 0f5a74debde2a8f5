/* Formats an answer of query_why as plain text: the field's changes, the frame stage by stage, and the conclusion. */

#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/trace/trace_names.h"

#include <inttypes.h>

enum { MAX_STAGE_WIDTH = 32 };

static int stage_width(const cJSON *rows)
{
    size_t width = strlen("stage");
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        width = max_size(width, strnlen(json_get_text(row, "stage", ""), MAX_STAGE_WIDTH));
    }
    return (int)width;
}

/* Appends "old -> new" as people read them, and the raw values where those differ. */
static void append_change(buffer *out, const cJSON *change)
{
    bool has_old = !cJSON_IsNull(json_get(change, "old"));
    if (has_old) {
        reading_append_added(out, change, "old");
        buffer_append_text(out, " -> ");
    }
    reading_append_added(out, change, "new");
    if (reading_hides_raw(change, "old") || reading_hides_raw(change, "new")) {
        buffer_append_text(out, "  [raw ");
        if (has_old) {
            value_append_text(out, json_get(change, "old"));
            buffer_append_text(out, " -> ");
        }
        value_append_text(out, json_get(change, "new"));
        buffer_append_char(out, ']');
    }
}

static void append_changes(buffer *out, const cJSON *answer, const char *limit_name)
{
    const cJSON *changes = json_get(answer, "changes");
    int width = stage_width(changes);
    if (cJSON_GetArraySize(changes) > 0) {
        buffer_printf(out, "\n  %7s  %-*s  %s\n", "frame", width, "stage", "old -> new");
    }
    if (cJSON_IsTrue(json_get(answer, "has_earlier_changes"))) {
        buffer_printf(out, "  %7s  earlier changes are left out; %s shows more\n", "...", limit_name);
    }
    buffer line = {0};
    const cJSON *change;
    cJSON_ArrayForEach (change, changes) {
        buffer_clear(&line);
        append_change(&line, change);
        if (!cJSON_IsNull(json_get(change, "file"))) {
            buffer_printf(&line, "  (%s:%" PRId64 ")", json_get_text(change, "file", ""),
                          json_get_int(change, "line", 0));
        }
        buffer_printf(out, "  %7" PRId64 "  %-*s  %s\n", json_get_int(change, "frame", 0), width,
                      json_get_text(change, "stage", ""), buffer_text(&line));
    }
    buffer_free(&line);
}

static void append_story(buffer *out, const cJSON *story, const char *field)
{
    const cJSON *stages = json_get(story, "stages");
    int width = stage_width(stages);
    if (cJSON_GetArraySize(stages) > 0) {
        buffer_printf(out, "\nFrame %" PRId64 ", stage by stage:\n", json_get_int(story, "frame", 0));
    }
    buffer line = {0};
    const cJSON *stage;
    cJSON_ArrayForEach (stage, stages) {
        buffer_clear(&line);
        story_append_stage(&line, story, stage, field);
        buffer_printf(out, "  %-*s  %s\n", width, json_get_text(stage, "stage", ""), buffer_text(&line));
    }
    buffer_free(&line);
}

/* The conclusion comes last, where a long history leaves it on the screen. */
void why_append_text(buffer *out, const cJSON *answer, const char *world_hint, const char *limit_name)
{
    const char *field = json_get_text(answer, "field", NULL);
    trace_append_field(out, answer, field);
    buffer_printf(out, " in world \"%s\"%s\n", json_get_text(answer, "world", ""), world_hint);
    append_changes(out, answer, limit_name);
    append_story(out, json_get(answer, "story"), field);
    buffer_printf(out, "\n%s\n", json_get_text(answer, "summary", ""));
    const cJSON *finding;
    cJSON_ArrayForEach (finding, json_get(answer, "findings")) {
        buffer_printf(out, "%s\n", json_get_text(finding, "text", ""));
    }
    if (cJSON_IsString(json_get(answer, "catch_command"))) {
        buffer_printf(out, "\nTo find the line of the last change, run the game again:\n  %s\n",
                      json_get_text(answer, "catch_command", ""));
    }
}
