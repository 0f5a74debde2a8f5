/* porthole sessions: the runs in a folder or in ClickHouse, and the crashes, hangs, errors and frame times across them.
 */
#include "server/cli/clickhouse_tables.h"
#include "server/cli/folders.h"
#include "server/cli/remote.h"
#include "storage/base/text.h"
#include "storage/features/playtests/playtest.h"

/* JSON that goes to a program stays exact. */
static void print_part(buffer *text, bool is_json)
{
    if (is_json && !os_is_terminal(stdout)) {
        fputs(buffer_text(text), stdout);
    } else {
        cli_print(stdout, "%s", buffer_text(text));
    }
}

/* The rows are JSON already, and go out one by one, so that memory does not grow with the folder. */
static void print_json(folder_index *index, const cJSON *findings)
{
    buffer text = {0};
    json_print(&text, findings);
    if (text.failed) {
        fail_out_of_memory(&index->file->failure);
        return;
    }
    text.size--; /* This reopens the object. */
    buffer_append_text(&text, ",\"sessions\":[");
    sqlite3_stmt *row = folder_index_rows(index, NULL);
    for (const char *separator = ""; db_next(index->file, row); separator = ",") {
        buffer_append_text(&text, separator);
        buffer_append_text(&text, db_column_text(row, 0));
        print_part(&text, true);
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

typedef struct uploaded_list {
    bool is_json;
    int64_t limit;
    int64_t count;
} uploaded_list;

static void print_uploaded(const cJSON *session, void *user)
{
    uploaded_list *self = user;
    buffer text = {0};
    if (self->is_json) {
        buffer_append_text(&text, self->count == 0 ? "{\"sessions\":[" : ",");
        json_print(&text, session);
    } else if (self->count < self->limit) {
        playtest_append_session(&text, session);
        buffer_append_char(&text, '\n');
    }
    print_part(&text, self->is_json);
    self->count++;
    buffer_free(&text);
}

/* The sessions are printed as they arrive, so that memory does not grow with their number. */
static void print_from_clickhouse(cli_input *input, int64_t limit)
{
    uploaded_list list = {cli_flag(input, "json"), limit, 0};
    cJSON *findings = tables_ask_playtest(input, input->operands[0], print_uploaded, &list);
    if (findings == NULL) {
        return;
    }
    buffer text = {0};
    if (list.is_json) {
        json_add(findings, "left_out", cJSON_CreateObject());
        buffer_append_text(&text, list.count == 0 ? "{\"sessions\":[]" : "]");
        size_t brace = text.size;
        json_print(&text, findings);
        buffer_append_char(&text, '\n');
        if (!text.failed) {
            text.data[brace] = ','; /* The findings' members join the object that is open already. */
        }
    } else {
        if (list.count > limit) {
            buffer_printf(&text, "and %lld older\n", (long long)(list.count - limit));
        }
        buffer_append_char(&text, '\n');
        playtest_append_text(&text, findings, (int)limit);
    }
    if (text.failed) {
        fail_out_of_memory(&input->why);
    }
    print_part(&text, list.is_json);
    buffer_free(&text);
    cJSON_Delete(findings);
}

static int run(cli_input *input)
{
    int64_t limit;
    if (!text_to_i64(json_get_text(input->options, "limit", "10"), &limit) || limit < 1 || limit > INT32_MAX) {
        return fail_with(&input->why, FAILURE_INVALID, "--limit must be a whole number above 0");
    }
    if (remote_is_url(input->operands[0])) {
        print_from_clickhouse(input, limit);
        return 0;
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
    "FOLDER|URL",
    "List the runs in a folder or in ClickHouse, and group their crashes, hangs and errors",
    1,
    1,
    CLI_OPTIONS({.name = "limit", .value = "N", .help = "how many of each to print as text (default 10)"},
                CLICKHOUSE_OPTIONS, CLI_JSON_OPTION),
    run,
};
