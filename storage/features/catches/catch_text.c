/* A catch as plain text, and the command that makes one. */
#include "storage/base/text.h"
#include "storage/features/catches/catch_queries.h"
#include "storage/features/stacks/stack_queries.h"
#include "storage/features/trace/stored_layouts.h"

#include <inttypes.h>

void catch_append_write(buffer *out, const cJSON *write)
{
    buffer_printf(out, "frame %" PRId64, json_get_int(write, "frame", 0));
    if (cJSON_IsString(json_get(write, "stage"))) {
        buffer_printf(out, ", stage %s", json_get_text(write, "stage", ""));
    }
    buffer_append_text(out, ": ");
    reading_append_with_raw(out, write, "old");
    buffer_append_text(out, " -> ");
    reading_append_with_raw(out, write, "new");
}

static void append_writer(buffer *out, const cJSON *writer)
{
    int64_t count = json_get_int(writer, "count", 0);
    if (count == 1) {
        buffer_append_text(out, "\nOnce, in ");
    } else {
        buffer_printf(out, "\n%" PRId64 " times, of which %" PRId64 " changed it. The last in ", count,
                      json_get_int(writer, "changes", 0));
    }
    catch_append_write(out, json_get(writer, "last"));
    buffer_append_char(out, '\n');
    if (cJSON_IsNull(json_get(writer, "stack"))) {
        buffer_append_text(out, "Its stack could not be read\n");
    }
    stack_append_text(out, json_get(writer, "stack"));
}

void catch_append_text(buffer *out, const cJSON *answer)
{
    buffer_printf(out, "World \"%s\": %s\n", json_get_text(answer, "world", ""), json_get_text(answer, "summary", ""));
    const cJSON *it;
    cJSON_ArrayForEach (it, json_get(answer, "notes")) {
        buffer_printf(out, "%s.\n", it->valuestring);
    }
    cJSON_ArrayForEach (it, json_get(answer, "writers")) {
        append_writer(out, it);
    }
}

/* Names come from a file, and the command gets pasted into a POSIX shell, where nothing is special in single quotes. */
static void append_option(buffer *out, const char *option, const char *value)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
    buffer_printf(out, " %s ", option);
    if (*value != '\0' && value[strspn(value, plain)] == '\0') {
        buffer_append_text(out, value);
        return;
    }
    buffer_append_char(out, '\'');
    for (; *value != '\0'; value++) {
        if (*value == '\'') {
            buffer_append_text(out, "'\\'");
        }
        buffer_append_char(out, *value);
    }
    buffer_append_char(out, '\'');
}

/* `place` has the object and the field, and `moment` has the frame. */
static cJSON *command_for(const cJSON *place, const char *world, const cJSON *moment)
{
    buffer text = {0};
    buffer_append_text(&text, "porthole catch");
    if (cJSON_IsString(json_get(place, "object"))) {
        append_option(&text, "--object", json_get_text(place, "object", ""));
    }
    append_option(&text, "--field", json_get_text(place, "field", ""));
    append_option(&text, "--world", world);
    buffer_printf(&text, " --frame %" PRId64 " -- PROGRAM", json_get_int(moment, "frame", 0));
    cJSON *command = json_text(buffer_text(&text));
    buffer_free(&text);
    return command;
}

cJSON *catch_command_after_why(const cJSON *why)
{
    static const char *const game_writes[] = {"stage", "one_of", "between", "unknown", NULL};
    const cJSON *last = NULL;
    const cJSON *change;
    cJSON_ArrayForEach (change, json_get(why, "changes")) {
        /* A field cannot be watched before it is tracked, and its object's end is no write to it. */
        bool is_birth_or_end = cJSON_IsNull(json_get(change, "old")) || cJSON_IsNull(json_get(change, "new"));
        if (!is_birth_or_end && text_index(game_writes, json_get_text(change, "kind", "")) >= 0) {
            last = change;
        }
    }
    if (last == NULL || cJSON_IsString(json_get(last, "file"))) {
        return cJSON_CreateNull();
    }
    return command_for(why, json_get_text(why, "world", ""), last);
}

/* An object that one run lacks has no field to catch. */
cJSON *catch_command_after_diff(const cJSON *diff)
{
    const cJSON *first = json_get(diff, "first");
    bool has_values = cJSON_IsString(json_get(first, "field")) && !cJSON_IsNull(json_get(first, "a")) &&
                      !cJSON_IsNull(json_get(first, "b"));
    const cJSON *run;
    cJSON_ArrayForEach (run, json_get(first, "runs")) {
        has_values &= !cJSON_IsString(json_get(run, "file"));
    }
    if (!has_values) {
        return cJSON_CreateNull();
    }
    /* Where the worlds' names or frame numbers differ, each needs a command of its own. */
    buffer lines = {0};
    cJSON_ArrayForEach (run, json_get(first, "runs")) {
        cJSON *command = command_for(first, json_get_text(run, "world", ""), run);
        const char *line = text_or(cJSON_GetStringValue(command), "");
        if (strcmp(buffer_text(&lines), line) != 0) {
            buffer_printf(&lines, "%s%s", lines.size > 0 ? "\n" : "", line);
        }
        cJSON_Delete(command);
    }
    cJSON *commands = json_text(buffer_text(&lines));
    buffer_free(&lines);
    return commands;
}
