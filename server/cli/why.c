/* porthole why: the changes to one field of an object, and the story of one frame. */
#include "server/cli/trace_options.h"
#include "storage/features/trace/trace_queries.h"

enum { CHANGES_BEFORE_A_FRAME = 10 };

static void print_answer(const cJSON *answer, bool has_other_worlds)
{
    buffer text = {0};
    why_append_text(&text, answer, has_other_worlds ? " (--world picks another)" : "", "--limit");
    cli_print(stdout, "%s", buffer_text(&text));
    buffer_free(&text);
}

/* Explains the first world that has the object and the field. If none has, the first one's failure is reported. */
static void explain(cli_input *input, db *file, cJSON *arguments)
{
    cJSON *worlds = pick_traced_worlds(input, file, input->operands[0], json_get_text(input->options, "world", NULL));
    failure first_failure = {0};
    cJSON *answer = NULL;
    for (const cJSON *world = cJSON_GetArrayItem(worlds, 0); world != NULL && answer == NULL && db_ok(file);
         world = world->next) {
        json_set(arguments, "world", json_int(json_get_int(world, "id", 0)));
        answer = query_why(file, arguments);
        if (file->failure.kind == FAILURE_NOT_FOUND || file->failure.kind == FAILURE_INVALID) {
            fail_as(&first_failure, &file->failure);
            file->failure.kind = FAILURE_NONE;
        }
    }
    if (answer == NULL && db_ok(file) && strstr(first_failure.message, "`object`") == first_failure.message) {
        /* The query names its argument, which is an option here. */
        fail_with(&input->why, FAILURE_INVALID, "--object%s", first_failure.message + strlen("`object`"));
    } else if (answer == NULL && db_ok(file) && has_failed(&first_failure)) {
        fail_as(&input->why, &first_failure);
    } else if (answer != NULL && db_ok(file)) {
        if (cli_flag(input, "json")) {
            cli_print_json(answer);
        } else {
            print_answer(answer, cJSON_GetArraySize(worlds) > 1);
        }
    }
    cJSON_Delete(answer);
    cJSON_Delete(worlds);
}

static int run(cli_input *input)
{
    cJSON *arguments = cJSON_Duplicate(input->options, true);
    bool is_about_one_frame = cli_flag(input, "frame") && !cli_flag(input, "frames");
    json_set(arguments, "limit", json_int(is_about_one_frame ? CHANGES_BEFORE_A_FRAME : INT32_MAX));
    pass_int_option(input, "frame", INT64_MIN, arguments, "frame");
    pass_int_option(input, "frames", 1, arguments, "frames");
    pass_int_option(input, "limit", 1, arguments, "limit");
    api *files = cli_open_files(input, input->operands, 1);
    api_connection *connection = cli_connect(input, files, 0);
    if (files != NULL && connection != NULL) {
        explain(input, connection->file, arguments);
        source_disconnect(files->sources[0], connection, &input->why);
    }
    api_destroy(files);
    cJSON_Delete(arguments);
    return 0;
}

const cli_command why_command = {
    "why",
    "FILE [--object ID] [--field NAME]",
    "Show which stages changed a field of an object, and which did not",
    1,
    1,
    CLI_OPTIONS(
        {.name = "object", .value = "ID", .help = "the object's id, or its name; a global needs none"},
        {.name = "field", .value = "NAME", .help = "the field; without it, one frame's writes to all of them"},
        {.name = "world", .value = "NAME", .help = "the world (default: one that has the object, a server first)"},
        {.name = "frame", .value = "N", .help = "the frame to explain (default: the last)"},
        {.name = "frames", .value = "COUNT", .help = "list only the changes of this many frames up to it"},
        {.name = "limit", .value = "COUNT", .help = "list only the newest changes (default: all, or 10 with --frame)"},
        CLI_JSON_OPTION),
    run,
};
