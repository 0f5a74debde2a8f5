/* Queries on the log: its lines, the counts of the lines that match a filter, and its channels.
 *
 * A filter can mean reading every line, so a scan goes in steps and stops when its time is up. The answer then has a
 * cursor and its progress, and the client asks again from there. */
#include "storage/features/logs/log_queries.h"

#include "storage/base/text.h"
#include "storage/features/logs/log_records.h"
#include "storage/features/logs/log_store.h"
#include "storage/features/stacks/stack_queries.h"

enum {
    SCAN_STEP_LINES = 32768,
    SCAN_BUDGET_NS = 150 * 1000 * 1000,
};

/* The lines with first <= seq < end. */
typedef struct seq_range {
    int64_t first;
    int64_t end;
} seq_range;

/* A folded line, which hides the lines that its thread indented under it. */
typedef struct log_fold {
    int64_t seq;     /* The folded line itself. */
    int64_t end_seq; /* The thread's next line that is not under it, or QUERY_MAX_ID. */
    int64_t thread;  /* It is -1 for lines that have no thread. */
} log_fold;

/* The state of one scan, for either a list or counts. */
typedef struct log_scan {
    db_predicate predicate;
    db *file;
    const cJSON *arguments;
    page paging;
    map channels;        /* Maps each wanted channel's id to its index in `tallies`. */
    unsigned severities; /* A bit for each wanted severity. */
    const char *text;
    ARRAY_OF(log_fold) folds;
    seq_range whole;
    seq_range left; /* The part of `whole` that has not been read yet. */
    cJSON *rows;
    int64_t row_count;
    size_t text_bytes;
    ARRAY_OF(log_tally) tallies;
} log_scan;

static bool is_folded_away(const log_scan *scan, int64_t seq, int64_t thread)
{
    for (size_t i = 0; i < scan->folds.count; i++) {
        const log_fold *fold = &scan->folds.items[i];
        if (thread == fold->thread && seq > fold->seq && seq < fold->end_seq) {
            return true;
        }
    }
    return false;
}

/* The predicate behind accepts(). Its values are a line's channel, severity, seq and thread. */
static bool is_wanted(db_predicate *predicate, sqlite3_value **values)
{
    const log_scan *scan = (const log_scan *)predicate;
    int64_t id = sqlite3_value_int64(values[0]);
    return (scan->severities >> (sqlite3_value_int(values[1]) & 3) & 1) &&
           !is_folded_away(scan, sqlite3_value_int64(values[2]), sqlite3_value_int64(values[3])) &&
           map_get(&scan->channels, &id, sizeof id, &id);
}

static void find_folds(log_scan *scan)
{
    const cJSON *seq;
    cJSON_ArrayForEach (seq, json_get(scan->arguments, "fold")) {
        sqlite3_stmt *row =
            DB_QUERY(scan->file,
                     "SELECT head.seq, coalesce((SELECT l.seq FROM log_lines l WHERE l.seq > head.seq"
                     "  AND l.indent <= head.indent AND l.thread IS head.thread ORDER BY l.seq LIMIT 1), ?2),"
                     " coalesce(head.thread, -1) FROM log_lines head WHERE head.seq = ?1",
                     db_int((int64_t)seq->valuedouble), db_int(QUERY_MAX_ID));
        while (db_next(scan->file, row)) {
            log_fold fold = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2)};
            if (!ARRAY_PUSH(&scan->folds, fold)) {
                fail_out_of_memory(&scan->file->failure);
            }
        }
    }
}

/* A folded line says how much it hides, so that no problem goes unnoticed under it. */
static void add_folded_counts(const log_scan *scan, cJSON *line)
{
    for (size_t i = 0; i < scan->folds.count; i++) {
        const log_fold *fold = &scan->folds.items[i];
        if (fold->seq == json_get_int(line, "seq", -1)) {
            json_set(line, "folded",
                     DB_OBJECT(scan->file,
                               "SELECT count(*) AS count, count(*) FILTER (WHERE severity = 1) AS warnings,"
                               " count(*) FILTER (WHERE severity = 2) AS errors, ?2 = ?4 AS \"may_grow:bool\""
                               " FROM log_lines WHERE seq > ?1 AND seq < ?2 AND coalesce(thread, -1) = ?3",
                               db_int(fold->seq), db_int(fold->end_seq), db_int(fold->thread), db_int(QUERY_MAX_ID)));
        }
    }
}

static void find_channels(log_scan *scan)
{
    sqlite3_stmt *row =
        DB_QUERY(scan->file, "SELECT id FROM log_channels WHERE listed(?1, name) AND (?3 OR NOT listed(?2, name))",
                 argument_list(scan->arguments, "channel"), argument_list(scan->arguments, "hide_channel"),
                 db_int(json_get(scan->arguments, "hide_channel") == NULL));
    while (db_next(scan->file, row)) {
        int64_t id = sqlite3_column_int64(row, 0);
        if (!map_put(&scan->channels, &id, sizeof id, (int64_t)scan->channels.count)) {
            fail_out_of_memory(&scan->file->failure);
        }
    }
}

static void narrow(seq_range *range, int64_t first, int64_t end)
{
    range->first = first > range->first ? first : range->first;
    range->end = end < range->end ? end : range->end;
}

/* Returns the range of lines that the arguments' times, seq and the last clear leave. */
static seq_range asked_range(db *file, const cJSON *arguments)
{
    seq_range range = {0, QUERY_MAX_ID};
    narrow(&range, DB_NUMBER(file, "SELECT min(seq) FROM log_lines"),
           DB_NUMBER(file, "SELECT max(seq) + 1 FROM log_lines"));
    bool is_whole_import =
        argument_flag(arguments, "whole_imports") && DB_NUMBER(file, "SELECT ended = 'imported' FROM session");
    if (json_get(arguments, "from") != NULL && !is_whole_import) {
        narrow(&range, log_seq_at(file, argument_from_ns(arguments)), QUERY_MAX_ID);
    }
    if (json_get(arguments, "to") != NULL && !is_whole_import) {
        narrow(&range, 0, log_seq_at(file, argument_to_ns(arguments)));
    }
    if (json_get(arguments, "seq") != NULL) {
        int64_t seq = json_get_int(arguments, "seq", 0);
        narrow(&range, seq, seq + 1);
    }
    if (!argument_flag(arguments, "cleared")) {
        narrow(&range, DB_NUMBER(file, "SELECT cleared_seq FROM log_state"), QUERY_MAX_ID);
    }
    return range;
}

/* In a merged list the cursor may be another file's. Its id then lies below or above all of this file's, which says
 * whether lines with the cursor's time come after or before it. */
static void start_at_cursor(log_scan *scan)
{
    const page *paging = &scan->paging;
    int64_t seq = paging->after_id;
    if (seq < 0 || seq >= QUERY_MAX_ID) {
        seq = log_seq_at(scan->file, paging->after_ns + (seq >= 0)) - !paging->descending;
    }
    narrow(&scan->left, paging->descending ? 0 : seq + 1, paging->descending ? seq : QUERY_MAX_ID);
}

/* clang-format off */
#define PROBLEMS "INDEXED BY log_problems", "l.severity > 0"
#define ALL_LINES "", "true"
#define MATCHES                                                                                                       \
    " AND l.seq >= ?1 AND l.seq < ?2 AND (?5 IS NULL OR l.object = ?5) AND (?6 IS NULL OR l.thread = ?6)"             \
    " AND (?7 IS NULL OR l.indent <= ?7) AND accepts(?3, l.channel_id, l.severity, l.seq, coalesce(l.thread, -1))"    \
    " AND (contains(l.text, ?4) OR +l.channel_id IN (SELECT id FROM log_channels WHERE contains(name, ?4))"           \
    "  OR l.object IS NOT NULL AND contains(" SQL_OBJECT_FIELD("name", "l.world_id", "l.object", "l.time_ns") ", ?4))"
#define LINES(source, order) LINES_FROM(source, order)
#define LINES_FROM(index, condition, order)                                                                           \
    "SELECT l.seq, l.time_ns, l.frame, c.name AS channel, c.short_id, l.severity AS \"severity:severity\","           \
    " l.indent, l.text, " SQL_LOG_STACK("l.seq") ", "                                                                 \
    SQL_PLACE("l.world_id", "l.object", "l.time_ns") ", s.file, s.line, l.thread, " SQL_CURSOR("l.time_ns", "l.seq")  \
    " FROM log_lines l " index                                                                                        \
    " LEFT JOIN log_channels c ON c.id = l.channel_id LEFT JOIN sites s ON s.id = l.site_id"                          \
    " WHERE " condition MATCHES " ORDER BY l.seq " order
#define KINDS(source) KINDS_FROM(source)
#define KINDS_FROM(index, condition) "SELECT l.channel_id, l.severity FROM log_lines l " index " WHERE " condition MATCHES
#define NTH_PROBLEM(order)                                                                                            \
    "SELECT seq FROM log_lines INDEXED BY log_problems WHERE severity > 0 AND seq >= ? AND seq < ?"                   \
    " ORDER BY seq " order " LIMIT 1 OFFSET ?"
/* clang-format on */

/* Without info lines, a scan can use the partial index of warnings and errors. */
static bool wants_only_problems(const log_scan *scan)
{
    return (scan->severities & 1) == 0;
}

/* Returns the part of the unread range that holds the next SCAN_STEP_LINES candidate lines. */
static seq_range next_step(const log_scan *scan)
{
    bool descending = scan->paging.descending;
    seq_range step = scan->left;
    int64_t edge = descending ? step.end - SCAN_STEP_LINES : step.first + SCAN_STEP_LINES;
    if (wants_only_problems(scan)) {
        edge = DB_NUMBER(scan->file, descending ? NTH_PROBLEM("DESC") : NTH_PROBLEM("ASC"), db_int(step.first),
                         db_int(step.end), db_int(SCAN_STEP_LINES));
    }
    if (edge > 0) {
        narrow(&step, descending ? edge : 0, descending ? step.end : edge);
    }
    return step;
}

/* Takes the next step off the unread range, and binds it to a statement that ends in MATCHES. */
static sqlite3_stmt *query_next_step(log_scan *scan, const char *sql)
{
    seq_range step = next_step(scan);
    if (scan->paging.descending) {
        scan->left.end = step.first;
    } else {
        scan->left.first = step.end;
    }
    return DB_QUERY(scan->file, sql, db_int(step.first), db_int(step.end), db_pointer(scan), db_text(scan->text),
                    argument_object(scan->arguments, "object"), argument_int(scan->arguments, "thread"),
                    argument_int(scan->arguments, "max_indent"));
}

static void list_step(log_scan *scan)
{
    static const char *const statements[2][2] = {{LINES(ALL_LINES, "ASC"), LINES(ALL_LINES, "DESC")},
                                                 {LINES(PROBLEMS, "ASC"), LINES(PROBLEMS, "DESC")}};
    sqlite3_stmt *row = query_next_step(scan, statements[wants_only_problems(scan)][scan->paging.descending]);
    while (scan->row_count <= scan->paging.limit && db_next(scan->file, row)) {
        cJSON *line = json_push(scan->rows, db_row(row));
        add_folded_counts(scan, line);
        scan->text_bytes += strlen(json_get_text(line, "text", ""));
        if (++scan->row_count < scan->paging.limit && scan->text_bytes > PAGE_MAX_BYTES) {
            scan->paging.limit = scan->row_count;
        }
    }
    sqlite3_reset(row);
}

static void count_step(log_scan *scan)
{
    sqlite3_stmt *row = query_next_step(scan, wants_only_problems(scan) ? KINDS(PROBLEMS) : KINDS(ALL_LINES));
    while (db_next(scan->file, row)) {
        int64_t id = sqlite3_column_int64(row, 0);
        int64_t index = 0;
        map_get(&scan->channels, &id, sizeof id, &index);
        scan->tallies.items[index].by_severity[sqlite3_column_int(row, 1) & 3]++;
    }
}

static bool has_more_to_scan(const log_scan *scan)
{
    return scan->row_count <= scan->paging.limit && scan->left.first < scan->left.end && db_ok(scan->file);
}

static void scan_open(log_scan *scan, db *file, const cJSON *arguments)
{
    seq_range whole = asked_range(file, arguments);
    *scan = (log_scan){.predicate.test = is_wanted,
                       .file = file,
                       .arguments = arguments,
                       .paging = page_of(arguments),
                       .severities = argument_mask(arguments, "severity", severity_names, 7),
                       .text = json_get_text(arguments, "q", NULL),
                       .whole = whole,
                       .left = whole,
                       .rows = cJSON_CreateArray()};
    find_channels(scan);
    if (scan->paging.has_cursor) {
        start_at_cursor(scan);
    }
    if (has_more_to_scan(scan)) {
        find_folds(scan);
    }
}

/* Takes steps until the page is full, no lines are left, or the time is up. */
static void scan_run(log_scan *scan, void (*step)(log_scan *scan))
{
    db *file = scan->file;
    int64_t until_ns = file->clock_ns != NULL ? file->clock_ns() + SCAN_BUDGET_NS : 0;
    for (bool has_time = true; has_time && has_more_to_scan(scan);) {
        step(scan);
        has_time = file->clock_ns == NULL || file->clock_ns() <= until_ns;
    }
}

/* Returns the cursor from which a later request carries on. */
static cJSON *last_read_cursor(const log_scan *scan)
{
    int64_t seq = scan->paging.descending ? scan->left.end : scan->left.first - 1;
    seq = seq > 0 ? seq : 0;
    return cursor_json(DB_NUMBER(scan->file, "SELECT time_ns FROM log_lines WHERE seq >= ? LIMIT 1", db_int(seq)), seq);
}

/* Adds how far the scan has come to the reply, and frees the scan. */
static cJSON *scan_finish(log_scan *scan, cJSON *reply)
{
    json_add(reply, "progress", json_int(1));
    if (has_more_to_scan(scan)) {
        double share_left = (double)(scan->left.end - scan->left.first) / (double)(scan->whole.end - scan->whole.first);
        json_set(reply, "next", last_read_cursor(scan));
        json_set(reply, "progress", json_double(1 - share_left));
    }
    map_free(&scan->channels);
    ARRAY_FREE(&scan->folds);
    ARRAY_FREE(&scan->tallies);
    return reply;
}

cJSON *query_logs(db *file, const cJSON *arguments)
{
    log_scan scan;
    scan_open(&scan, file, arguments);
    scan_run(&scan, list_step);
    return scan_finish(&scan, page_reply(&scan.paging, "logs", scan.rows));
}

cJSON *query_log_counts(db *file, const cJSON *arguments)
{
    log_scan scan;
    scan_open(&scan, file, arguments);
    if (!ARRAY_RESERVE(&scan.tallies, scan.channels.count)) {
        fail_out_of_memory(&file->failure);
    }
    scan_run(&scan, count_step);
    for (sqlite3_stmt *row = DB_QUERY(file, "SELECT id, name FROM log_channels ORDER BY id"); db_next(file, row);) {
        int64_t id = sqlite3_column_int64(row, 0);
        int64_t index;
        if (scan.tallies.items != NULL && map_get(&scan.channels, &id, sizeof id, &index)) {
            const int64_t *lines = scan.tallies.items[index].by_severity;
            cJSON *channel = json_push(scan.rows, cJSON_CreateObject());
            json_add(channel, "name", json_text(db_column_text(row, 1)));
            json_add(channel, "count", json_int(lines[0] + lines[1] + lines[2]));
            json_add(channel, "warnings", json_int(lines[1]));
            json_add(channel, "errors", json_int(lines[2]));
        }
    }
    cJSON *reply = list_reply("channels", scan.rows);
    json_add(reply, "last_read", last_read_cursor(&scan));
    return scan_finish(&scan, reply);
}

cJSON *query_log_channels(db *file, const cJSON *arguments)
{
    (void)arguments;
    cJSON *reply = list_reply(
        "channels",
        DB_OBJECTS(file, "SELECT id, name, short_id, icon, count, warnings, errors FROM log_channels ORDER BY id"));
    json_add(reply, "dropped",
             json_int(DB_NUMBER(file, "SELECT sum(count) FROM drops WHERE kind = ?", db_int(RECORD_LOG))));
    /* Format 1 has no count of its hidden lines, but its cuts leave no gaps between them. */
    json_add(reply, "cleared_lines",
             json_int(DB_NUMBER(file, "SELECT max(coalesce((SELECT sum(hidden_count) FROM log_channels),"
                                      " cleared_seq - (SELECT min(seq) FROM log_lines)), 0) FROM log_state")));
    return reply;
}
