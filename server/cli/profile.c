/* porthole profile: where a run's time went, why a frame was slow, and whether a run is slower than another. */
#include "server/cli/import.h"
#include "server/cli/trace_options.h"
#include "storage/base/text.h"
#include "storage/features/profile/profile_queries.h"
#include "storage/features/profile/profile_text.h"

#include <math.h>

enum { TEXT_ROWS = 20, LONGEST_ZONES = 5 };

/* Each run gets an api of its own, so that a world's name means one world. */
static api *open_run(cli_input *input, const char *path)
{
    if (has_failed(&input->why)) {
        return NULL;
    }
    api *run = api_create(false);
    if (run == NULL) {
        fail_out_of_memory(&input->why);
    } else {
        cli_add_any_file(run, path, &input->why);
    }
    return run;
}

/* Asks a route about the world and the frame that the options name. A `limit` of 0 is left out. */
static cJSON *ask(cli_input *input, api *run, const char *path, int64_t limit)
{
    cJSON *arguments = cJSON_CreateObject();
    cli_pass_options(input, CLI_NAMES("world"), arguments);
    pass_int_option(input, "frame", INT64_MIN, arguments, "frame");
    if (limit > 0) {
        json_add(arguments, "limit", json_int(limit));
    }
    cJSON *answer = has_failed(&input->why) ? NULL : api_ask(run, "GET", path, arguments, &input->why);
    cJSON_Delete(arguments);
    return answer;
}

static void print_text(buffer *text)
{
    cli_print(stdout, "%s", buffer_text(text));
    buffer_free(text);
}

/* ---- One run ---- */

static int64_t read_limit(cli_input *input)
{
    cJSON *given = cJSON_CreateObject();
    pass_int_option(input, "limit", 1, given, "limit");
    int64_t limit = json_get_int(given, "limit", cli_flag(input, "json") ? PAGE_MAX_LIMIT : TEXT_ROWS);
    cJSON_Delete(given);
    return limit;
}

/* Adds a part's unknowns to the whole answer's, unless those have them already. */
static void share_unknowns(cJSON *answer, const cJSON *part)
{
    cJSON *unknowns = json_get(answer, "unknowns");
    const cJSON *sentence;
    cJSON_ArrayForEach (sentence, json_get(part, "unknowns")) {
        if (!json_lists_text(unknowns, sentence->valuestring)) {
            json_push(unknowns, cJSON_Duplicate(sentence, false));
        }
    }
}

static void print_run(cJSON *answer)
{
    buffer text = {0};
    cJSON *slow_frame = json_get(answer, "slow_frame");
    append_statistics(&text, answer);
    if (slow_frame != NULL) {
        /* The statistics have had the notes on sampling already, and those of one frame its functions too. */
        cJSON_DeleteItemFromObjectCaseSensitive(slow_frame, "sampling");
        if (cJSON_IsObject(json_get(answer, "frame"))) {
            cJSON_DeleteItemFromObjectCaseSensitive(slow_frame, "functions");
        }
        buffer_append_char(&text, '\n');
        append_slow_frame(&text, slow_frame);
    }
    if (json_get(answer, "longest") != NULL) {
        buffer_append_text(&text, "\nThe longest zones:\n");
        append_zone_search(&text, json_get(answer, "longest"));
    }
    if (json_get(answer, "tree") != NULL) {
        buffer_append_char(&text, '\n');
        append_call_tree(&text, json_get(answer, "tree"));
    }
    append_unknowns(&text, answer);
    print_text(&text);
}

/* A run with frames is explained by its longest frame, and one without, such as a trace, by its longest zones. */
static void describe_run(cli_input *input, api *run)
{
    int64_t limit = read_limit(input);
    cJSON *answer = ask(input, run, "/profile/statistics", limit);
    if (cli_flag(input, "frame") || cJSON_GetArraySize(json_get(json_get(answer, "frames"), "worst")) > 0) {
        share_unknowns(answer, json_add(answer, "slow_frame", ask(input, run, "/profile/slow-frame", 0)));
    } else if (cJSON_GetArraySize(json_get(answer, "zones")) > 0) {
        share_unknowns(answer, json_add(answer, "longest", ask(input, run, "/profile/search", LONGEST_ZONES)));
    }
    if (cli_flag(input, "tree")) {
        json_add(answer, "tree", ask(input, run, "/profile/tree", limit));
    }
    if (!has_failed(&input->why) && cli_flag(input, "json")) {
        cli_print_json(answer);
    } else if (!has_failed(&input->why)) {
        print_run(answer);
    }
    cJSON_Delete(answer);
}

/* ---- Two runs ---- */

static double read_percent(cli_input *input)
{
    const char *text = json_get_text(input->options, "fail-over", NULL);
    if (text == NULL) {
        return PROFILE_DEFAULT_PERCENT;
    }
    char *end;
    double percent = strtod(text, &end);
    if (end == text || (*end != '\0' && strcmp(end, "%") != 0) || !isfinite(percent) || percent < 0) {
        fail_with(&input->why, FAILURE_INVALID, "--fail-over must be a percentage, such as 10, not \"%.80s\"", text);
    }
    return percent;
}

/* Takes the main world where `world` is NULL. */
static cJSON *statistics_to_compare(cli_input *input, const char *path, const char *world)
{
    api *run = open_run(input, path);
    cJSON *statistics = NULL;
    if (!has_failed(&input->why)) {
        failure why = {0};
        cJSON *arguments = profile_comparison_arguments();
        if (world != NULL) {
            json_add(arguments, "world", json_text(world));
        }
        statistics = api_ask(run, "GET", "/profile/statistics", arguments, &why);
        cJSON_Delete(arguments);
        if (has_failed(&why)) {
            fail_with(&input->why, why.kind, "in %s, %s", path, why.message);
        }
    }
    api_destroy(run);
    return statistics;
}

static int exit_code_of(const cli_input *input, const cJSON *comparison)
{
    if (cli_flag(input, "fail-over") && cJSON_GetArraySize(json_get(comparison, "slower")) > 0) {
        return EXIT_DIFFERENT;
    }
    return json_get_int(comparison, "compared", 0) > 0 ? 0 : EXIT_NOT_SURE;
}

/* The base is measured by the frames of the world that has the same name. */
static int compare_runs(cli_input *input)
{
    double percent = read_percent(input);
    cJSON *of_run = statistics_to_compare(input, input->operands[0], json_get_text(input->options, "world", NULL));
    cJSON *of_base = statistics_to_compare(input, json_get_text(input->options, "against", ""),
                                           json_get_text(of_run, "world", NULL));
    cJSON *comparison = has_failed(&input->why) ? NULL : profile_compare(of_base, of_run, percent, &input->why);
    if (comparison != NULL && cli_flag(input, "json")) {
        cli_print_json(comparison);
    } else if (comparison != NULL) {
        buffer text = {0};
        append_comparison(&text, comparison);
        append_unknowns(&text, comparison);
        print_text(&text);
    }
    int code = exit_code_of(input, comparison);
    cJSON_Delete(comparison);
    cJSON_Delete(of_base);
    cJSON_Delete(of_run);
    return code;
}

static int run(cli_input *input)
{
    bool is_comparison = cli_flag(input, "against");
    if (!is_comparison && cli_flag(input, "fail-over")) {
        fail_with(&input->why, FAILURE_INVALID, "--fail-over needs --against, with the run to compare with");
    } else if (is_comparison && (cli_flag(input, "frame") || cli_flag(input, "tree") || cli_flag(input, "limit"))) {
        fail_with(&input->why, FAILURE_INVALID,
                  "--against compares whole runs, and takes no --frame, --tree or --limit");
    }
    if (is_comparison) {
        return compare_runs(input);
    }
    api *files = open_run(input, input->operands[0]);
    describe_run(input, files);
    api_destroy(files);
    return 0;
}

const cli_command profile_command = {
    .name = "profile",
    .operands = "FILE",
    .summary = "Show where the time went and why a frame was slow, or compare two runs",
    .min_operands = 1,
    .max_operands = 1,
    .options = CLI_OPTIONS(
        {.name = "frame",
         .value = "N",
         .help = "only this frame (default: the run, and why its longest frame was slow)"},
        {.name = "world", .value = "NAME", .help = "whose frames to measure by (default: the main world)"},
        {.name = "tree", .help = "also show the call tree"},
        {.name = "limit", .value = "COUNT", .help = "how many rows to list (default: 20, or all with --json)"},
        {.name = "against", .value = "BASE", .help = "compare each zone's median self time per frame with this run's"},
        {.name = "fail-over", .value = "PERCENT", .help = "exit with 1 if a zone is slower than in BASE by more"},
        CLI_JSON_OPTION),
    .run = run,
};
