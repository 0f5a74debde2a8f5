/* porthole why: the changes to one field of an object, and the story of one frame. */
#include "base/text.h"
#include "cli/trace_options.h"
#include "trace/value.h"

#include <inttypes.h>

enum { CHANGES_BEFORE_A_FRAME = 10, MAX_STAGE_WIDTH = 32 };

static int stage_width(const cJSON *rows)
{
    size_t width = strlen("stage");
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        size_t own = strnlen(json_get_text(row, "stage", ""), MAX_STAGE_WIDTH);
        width = own > width ? own : width;
    }
    return (int)width;
}

static void print_changes(const cJSON *answer)
{
    const cJSON *changes = json_get(answer, "changes");
    int width = stage_width(changes);
    if (cJSON_GetArraySize(changes) > 0) {
        printf("\n  %7s  %-*s  %s\n", "frame", width, "stage", "old -> new");
    }
    if (cJSON_IsTrue(json_get(answer, "has_earlier_changes"))) {
        printf("  %7s  earlier changes are left out; --limit shows more\n", "...");
    }
    buffer line = {0};
    const cJSON *change;
    cJSON_ArrayForEach (change, changes) {
        buffer_clear(&line);
        if (!cJSON_IsNull(json_get(change, "old"))) {
            value_append_text(&line, json_get(change, "old"));
            buffer_append_text(&line, " -> ");
        }
        value_append_text(&line, json_get(change, "new"));
        if (!cJSON_IsNull(json_get(change, "file"))) {
            buffer_printf(&line, "  (%s:%" PRId64 ")", json_get_text(change, "file", ""),
                          json_get_int(change, "line", 0));
        }
        cli_print(stdout, "  %7" PRId64 "  %-*s  %s\n", json_get_int(change, "frame", 0), width,
                  json_get_text(change, "stage", ""), buffer_text(&line));
    }
    buffer_free(&line);
}

static void print_story(const cJSON *story, const char *field)
{
    const cJSON *stages = json_get(story, "stages");
    int width = stage_width(stages);
    if (cJSON_GetArraySize(stages) > 0) {
        printf("\nFrame %" PRId64 ", stage by stage:\n", json_get_int(story, "frame", 0));
    }
    buffer line = {0};
    const cJSON *stage;
    cJSON_ArrayForEach (stage, stages) {
        buffer_clear(&line);
        story_append_stage(&line, story, stage, field);
        cli_print(stdout, "  %-*s  %s\n", width, json_get_text(stage, "stage", ""), buffer_text(&line));
    }
    buffer_free(&line);
}

/* The conclusion comes last, where a long history leaves it on the screen. */
static void print_answer(const cJSON *answer, bool has_other_worlds)
{
    const char *field = json_get_text(answer, "field", NULL);
    buffer object = {0};
    trace_append_object(&object, answer);
    cli_print(stdout, "%s of %s in world \"%s\"%s\n", text_or(field, "The fields"), buffer_text(&object),
              json_get_text(answer, "world", ""), has_other_worlds ? " (--world picks another)" : "");
    buffer_free(&object);
    print_changes(answer);
    print_story(json_get(answer, "story"), field);
    cli_print(stdout, "\n%s\n", json_get_text(answer, "summary", ""));
    const cJSON *finding;
    cJSON_ArrayForEach (finding, json_get(answer, "findings")) {
        cli_print(stdout, "%s\n", json_get_text(finding, "text", ""));
    }
}

/* Takes the first world that has the object and the field. Where none has, the first one's failure stands. */
static void explain(cli_input *input, db *file, cJSON *arguments)
{
    cJSON *worlds = pick_traced_worlds(input, file, input->operands[0], json_get_text(input->options, "world", NULL));
    failure first_failure = {0};
    cJSON *answer = NULL;
    for (const cJSON *world = cJSON_GetArrayItem(worlds, 0); world != NULL && answer == NULL && db_ok(file);
         world = world->next) {
        json_set(arguments, "world", json_int(json_get_int(world, "id", 0)));
        answer = query_why(file, arguments);
        if (file->failure.kind == FAILURE_NOT_FOUND) {
            fail_as(&first_failure, &file->failure);
            file->failure.kind = FAILURE_NONE;
        }
    }
    if (answer == NULL && db_ok(file) && has_failed(&first_failure)) {
        fail_as(&input->why, &first_failure);
    } else if (answer != NULL && db_ok(file)) {
        cli_flag(input, "json") ? cli_print_json(answer) : print_answer(answer, cJSON_GetArraySize(worlds) > 1);
    }
    cJSON_Delete(answer);
    cJSON_Delete(worlds);
}

static int run(cli_input *input)
{
    if (!cli_flag(input, "object")) {
        return fail_with(&input->why, FAILURE_INVALID, "--object is missing: the id or name of the object to explain");
    }
    cJSON *arguments = cJSON_Duplicate(input->options, true);
    json_set(arguments, "limit",
             json_int(cli_flag(input, "frame") && !cli_flag(input, "frames") ? CHANGES_BEFORE_A_FRAME : INT32_MAX));
    pass_int_option(input, "frame", INT64_MIN, arguments, "frame");
    pass_int_option(input, "frames", 1, arguments, "frames");
    pass_int_option(input, "limit", 1, arguments, "limit");
    api *files = has_failed(&input->why) ? NULL : cli_open_files(input, input->operands, 1);
    api_connection *connection = connect_to_trace(input, files, 0);
    if (connection != NULL) {
        explain(input, connection->file, arguments);
        source_disconnect(files->sources[0], connection, &input->why);
    }
    api_destroy(files);
    cJSON_Delete(arguments);
    return 0;
}

const cli_command why_command = {
    "why",
    "FILE --object ID --field NAME",
    "Show which stages changed a field of an object, and which did not",
    1,
    1,
    CLI_OPTIONS(
        {.name = "object", .value = "ID", .help = "the object's id, or its name"},
        {.name = "field", .value = "NAME", .help = "the field; without it, one frame's writes to all of them"},
        {.name = "world", .value = "NAME", .help = "the world (default: one that has the object, a server first)"},
        {.name = "frame", .value = "N", .help = "the frame to explain (default: the last)"},
        {.name = "frames", .value = "COUNT", .help = "list only the changes of this many frames up to it"},
        {.name = "limit", .value = "COUNT", .help = "list only the newest changes (default: all, or 10 with --frame)"},
        CLI_JSON_OPTION),
    run,
};
