/* The log's problems: its warnings and errors, and the line that tells of a crash. */
#include "storage/features/logs/log_queries.h"
#include "storage/features/logs/log_store.h"
#include "storage/features/stacks/stack_queries.h"
#include "storage/session/problem_list.h"

/* clang-format off */
#define LINE(text, detail) \
    "SELECT l.severity AS \"severity:severity\", c.name AS source, " text " AS text, " detail " AS detail," \
    " l.time_ns AS begin_ns, " SQL_PLACE("l.world_id", "l.object", "l.time_ns") ", " SQL_LOG_STACK("l.seq") \
    " FROM log_lines l LEFT JOIN log_channels c ON c.id = l.channel_id WHERE l.seq = ?"
#define FIRST_BREAK "instr(l.text || char(10), char(10))"

static const char line_sql[] = LINE(SQL_PROBLEM_TEXT("l.text"), "NULL");
/* A crash's first line is its cause, and the rest is its stack. */
static const char crash_sql[] =
    LINE("substr(l.text, 1, " FIRST_BREAK " - 1)", "nullif(substr(l.text, " FIRST_BREAK " + 1), '')");

#define PROBLEM_LINES(order) \
    "SELECT seq, time_ns FROM log_lines INDEXED BY log_problems WHERE severity > 0 AND ?1 >> severity & 1" \
    " AND seq >= max(?2, iif(?4, 0, (SELECT cleared_seq FROM log_state))) AND seq < ?3" \
    " AND seq IS NOT (SELECT crash_seq FROM log_state) ORDER BY seq " order
/* clang-format on */

static void offer_lines(problem_list *list)
{
    db *file = list->file;
    sqlite3_stmt *row =
        DB_QUERY(file, list->paging.descending ? PROBLEM_LINES("DESC") : PROBLEM_LINES("ASC"), db_int(list->severities),
                 db_int(log_seq_at(file, list->from_ns)), db_int(log_seq_at(file, list->to_ns)),
                 db_int(argument_flag(list->arguments, "cleared")));
    while (db_next(file, row)) {
        problem line = {PROBLEM_LOG_LINE, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), line_sql};
        if (problem_list_is_past(list, line)) {
            break;
        }
        problem_list_offer(list, line);
    }
    sqlite3_reset(row);
}

/* The log has the stack as the dying game could name it. The stored one has files and lines too. */
static void use_stored_stack(db *file, cJSON *row)
{
    cJSON *stack = stack_json(file, json_get_int(row, "stack_id", 0));
    const cJSON *frame;
    cJSON_ArrayForEach (frame, json_get(stack, "frames")) {
        if (json_get_int(frame, "line", 0) > 0) {
            break;
        }
    }
    buffer text = {0};
    stack_append_text(&text, stack);
    if (frame != NULL && text.size > 0) {
        text.size--; /* This drops the last newline. */
        json_set(row, "detail", json_text(buffer_text(&text)));
    }
    buffer_free(&text);
    cJSON_Delete(stack);
}

/* Clearing the log does not hide the crash. */
static void offer_crash(problem_list *list)
{
    sqlite3_stmt *row = DB_QUERY(
        list->file,
        "SELECT seq, time_ns FROM log_lines WHERE seq = (SELECT crash_seq FROM log_state) AND ? >> severity & 1",
        db_int(list->severities));
    while (db_next(list->file, row)) {
        problem crash = {PROBLEM_CRASH, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), crash_sql};
        list->complete_crash = use_stored_stack;
        problem_list_offer(list, crash);
    }
}

void logs_offer_problems(problem_list *list)
{
    if (problem_list_wants(list, PROBLEM_LOG_LINE)) {
        offer_lines(list);
    }
    if (problem_list_wants(list, PROBLEM_CRASH)) {
        offer_crash(list);
    }
}
