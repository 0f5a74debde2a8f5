/* porthole sessions: a folder's runs, and the crashes, hangs, errors and frame times across them. */
#include "server/cli/folders.h"
#include "storage/base/text.h"
#include "storage/features/playtests/playtest.h"

/* The rows are JSON already, and go out one by one, so that memory does not grow with the folder. */
static void print_json(folder_index *index, const cJSON *findings)
{
    buffer text = {0};
    json_print(&text, findings);
    if (text.failed) {
        fail_out_of_memory(&index->file->failure);
        return;
    }
    bool is_terminal = os_is_terminal(stdout);
    text.size--; /* This reopens the object. */
    buffer_append_text(&text, ",\"sessions\":[");
    sqlite3_stmt *row = folder_index_rows(index, NULL);
    for (const char *separator = ""; db_next(index->file, row); separator = ",") {
        buffer_append_text(&text, separator);
        buffer_append_text(&text, db_column_text(row, 0));
        if (is_terminal) {
            cli_print(stdout, "%s", buffer_text(&text));
        } else {
            fputs(buffer_text(&text), stdout);
        }
        buffer_clear(&text);
    }
    if (db_ok(index->file)) {
        cli_print(stdout, "%s]}\n", buffer_text(&text));
    }
    buffer_free(&text);
}

static void append_sessions(buffer *out, folder_index *index, const char *state, int64_t limit)
{
    cJSON *arguments = cJSON_CreateObject();
    json_add(arguments, "limit", json_int(limit));
    if (state != NULL) {
        json_add(arguments, "ended", json_text(state));
    }
    cJSON *sessions = folder_index_list(index, arguments);
    const cJSON *session;
    cJSON_ArrayForEach (session, sessions) {
        playtest_append_session(out, session);
        buffer_append_char(out, '\n');
    }
    cJSON_Delete(sessions);
    cJSON_Delete(arguments);
}

static void print_text(folder_index *index, const cJSON *findings, int64_t limit)
{
    buffer text = {0};
    append_sessions(&text, index, NULL, limit);
    bool is_cut = index->file_count > limit;
    if (is_cut) {
        buffer_printf(&text, "and %lld older\n", (long long)(index->file_count - limit));
    }
    buffer_append_char(&text, '\n');
    playtest_append_text(&text, findings, (int)limit);
    folder_append_left_out(&text, findings);
    const cJSON *state;
    cJSON_ArrayForEach (state, json_get(findings, "left_out")) {
        if (is_cut) {
            append_sessions(&text, index, state->string, limit);
        }
    }
    cli_print(stdout, "%s", buffer_text(&text));
    buffer_free(&text);
}

static int run(cli_input *input)
{
    int64_t limit;
    if (!text_to_i64(json_get_text(input->options, "limit", "10"), &limit) || limit < 1 || limit > INT32_MAX) {
        return fail_with(&input->why, FAILURE_INVALID, "--limit must be a whole number above 0");
    }
    folder_index index;
    if (cli_index_folder(&index, input->operands[0], &input->why)) {
        cJSON *findings = folder_index_findings(&index);
        if (db_ok(index.file) && cli_flag(input, "json")) {
            print_json(&index, findings);
        } else if (db_ok(index.file)) {
            print_text(&index, findings, limit);
        }
        cJSON_Delete(findings);
    }
    folder_index_close(&index, &input->why);
    return 0;
}

const cli_command sessions_command = {
    "sessions",
    "FOLDER",
    "List a folder's runs, and group their crashes, hangs, errors and frame times",
    1,
    1,
    CLI_OPTIONS({.name = "limit", .value = "N", .help = "how many of each to print as text (default 10)"},
                CLI_JSON_OPTION),
    run,
};
