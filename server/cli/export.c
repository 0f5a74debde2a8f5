/* porthole export: a session's timeline, logs, plots, snapshots or zones as JSON, JSON Lines, CSV or a Chrome trace. */
#include "server/api/arguments.h"
#include "server/api/exports.h"
#include "server/cli/import.h"
#include "server/cli/output.h"
#include "storage/base/text.h"
#include "storage/exchange/exchange.h"

/* Picks the format with the longest matching extension, as ".trace.json" also ends in ".json". */
static const char *format_by_extension(const char *path, failure *why)
{
    const char *name = NULL;
    size_t longest = 0;
    const export_format *format;
    for (size_t i = 0; (format = export_format_at(i)) != NULL; i++) {
        const char *extension = format->extension;
        if (text_ends_with(path, extension) && strlen(extension) > longest) {
            name = format->name;
            longest = strlen(extension);
        }
    }
    if (name == NULL) {
        fail_with(why, FAILURE_INVALID, "%s does not end in .json, .jsonl, .csv or .trace.json; give --format", path);
    }
    return name;
}

/* Checks the options as the route checks its parameters. */
static cJSON *read_arguments(cli_input *input, api *files, const char *output_path)
{
    const route called = {.path = "export", .params = export_params};
    cJSON *given = cJSON_CreateObject();
    cli_pass_options(input,
                     CLI_NAMES("format", "content", "world", "kind", "severity", "source", "category", "channel",
                               "name", "object", "cleared"),
                     given);
    json_add(given, "q", json_text(json_get_text(input->options, "search", NULL)));
    cli_add_time(input, "from", given);
    cli_add_time(input, "to", given);
    cli_add_time(input, "at", given);
    if (output_path != NULL && !cli_flag(input, "format")) {
        json_add(given, "format", json_text(format_by_extension(output_path, &input->why)));
    }
    api_call call = {.api = files, .arguments = cJSON_CreateObject(), .why = &input->why};
    if (!has_failed(&input->why) && arguments_add(&call, &called, given)) {
        arguments_complete(&call, &called);
    }
    cJSON_Delete(given);
    return call.arguments;
}

static void print_result(const cli_input *input, const char *path, int64_t row_count)
{
    cJSON *result = cJSON_CreateObject();
    json_add(result, "path", json_text(path));
    json_add(result, "rows", json_int(row_count));
    if (cli_flag(input, "json")) {
        cli_print_json(result);
    } else {
        cli_print(stdout, "%s: %lld row%s\n", path, (long long)row_count, row_count == 1 ? "" : "s");
    }
    cJSON_Delete(result);
}

static void export_to_file(cli_input *input, api *files, const cJSON *arguments)
{
    cli_output output;
    int64_t row_count = 0;
    FILE *stream = NULL;
    if (cli_output_begin(&output, input, "Exporting")) {
        stream = os_file_open(buffer_text(&output.part_path), "wb", &input->why);
    }
    if (stream != NULL) {
        row_count = api_export(files, arguments, stream, &output.shown.progress, &input->why);
        if (fclose(stream) != 0) {
            fail_with(&input->why, FAILURE_SYSTEM, "cannot write %s", output.path);
        }
    }
    if (cli_output_end(&output, input)) {
        print_result(input, output.path, row_count);
    }
}

/* A line of progress would get mixed up with the rows, so it is never shown. Ctrl-C still stops the export. */
static void export_to_stdout(cli_input *input, api *files, const cJSON *arguments)
{
    cli_progress hidden = cli_progress_begin("");
    hidden.next_ns = INT64_MAX;
    api_export(files, arguments, stdout, &hidden.progress, &input->why);
}

static void export_files(cli_input *input, api *files)
{
    const char *output_path = json_get_text(input->options, "output", "-");
    if (strcmp(output_path, "-") == 0) {
        output_path = NULL;
    }
    cJSON *arguments = read_arguments(input, files, output_path);
    if (!has_failed(&input->why) && output_path != NULL) {
        export_to_file(input, files, arguments);
    } else if (!has_failed(&input->why)) {
        export_to_stdout(input, files, arguments);
    }
    if (!has_failed(&input->why)) {
        cli_warn_of_losses(files, &input->why);
    }
    cJSON_Delete(arguments);
}

static int run(cli_input *input)
{
    api *files = api_create(false);
    if (files == NULL) {
        return fail_out_of_memory(&input->why);
    }
    for (int i = 0; i < input->operand_count && !has_failed(&input->why); i++) {
        cli_add_any_file(files, input->operands[i], &input->why);
    }
    if (!has_failed(&input->why)) {
        export_files(input, files);
    }
    api_destroy(files);
    return 0;
}

const cli_command export_command = {
    .name = "export",
    .operands = "FILE...",
    .summary = "Write sessions as JSON, JSON Lines, CSV or a Chrome trace",
    .min_operands = 1,
    .max_operands = API_MAX_SOURCES,
    .options = CLI_OPTIONS(
        CLI_OUTPUT_OPTIONS("the file to write (default: standard output)"),
        {.name = "format",
         .value = "FORMAT",
         .help = "json, jsonl, csv or chrome (default: by the output's name, or json)"},
        {.name = "content", .value = "LIST", .help = "of timeline, logs, plots, snapshots, zones (default timeline)"},
        {.name = "world", .value = "LIST", .help = "only these worlds, by name or id"},
        {.name = "from", .value = "SECONDS", .help = "the first time to include"},
        {.name = "to", .value = "SECONDS", .help = "the first time to leave out"},
        {.name = "kind", .value = "LIST", .help = "of event, marker and span"},
        {.name = "severity", .value = "LIST", .help = "of info, warning and error"},
        {.name = "source", .value = "NAME", .help = "only this source; may be repeated", .may_repeat = true},
        {.name = "category", .value = "NAME", .help = "only this category; may be repeated", .may_repeat = true},
        {.name = "channel", .value = "NAME", .help = "only this log channel; may be repeated", .may_repeat = true},
        {.name = "name", .value = "NAME", .help = "only this plot or provider; may be repeated", .may_repeat = true},
        {.name = "object", .value = "ID", .help = "only this object's"},
        {.name = "search", .value = "TEXT", .help = "only rows that have this text"},
        {.name = "at", .value = "SECONDS", .help = "snapshots as they were at this time"},
        {.name = "cleared", .help = "also what was hidden by clearing"}, CLI_JSON_OPTION),
    .run = run,
};
