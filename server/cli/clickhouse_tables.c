/* Declares each table once, and from that makes its statements and encodes its rows. The statements run on ClickHouse
 * 18.16 as on a current one. */
#include "server/cli/clickhouse_tables.h"

#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/playtests/playtest.h"
#include "storage/features/playtests/session_summary.h"
#include "storage/features/profile/zone_reader.h"

#include <math.h>

typedef enum column_type { TEXT, INT, OPTIONAL_INT, OBJECT, REAL } column_type;

static const char *const type_names[] = {"String", "Int64", "Nullable(Int64)", "Nullable(UInt64)", "Float64"};

typedef struct column {
    const char *name;
    column_type type;
} column;

#define COLUMNS(...) ((const column[]){__VA_ARGS__, {0}})

typedef struct table {
    const char *name;
    const char *sort_key;
    const char *source; /* What follows FROM to read the columns from a session, or NULL where code gives the rows. */
    const column *columns;
} table;

/* clang-format off */
#define WORLD {"world_id", INT}, {"world", TEXT}
#define ITS_OBJECT {"object", OBJECT}, {"object_name", TEXT}
#define CALL_SITE {"file", TEXT}, {"line", OPTIONAL_INT}, {"thread", OPTIONAL_INT}
#define BY_SESSION "app, build, session, "
/* One plot or zone is usually asked for across many sessions. */
#define BY_NAME "app, name, build, session, world_id, "

static const table tables[TABLE_COUNT] = {
    {"events", BY_SESSION "seq", "events LEFT JOIN timeline_payloads USING (seq)",
     COLUMNS({"seq", INT}, {"time_ns", INT}, {"frame", OPTIONAL_INT}, WORLD, {"source", TEXT}, {"category", TEXT},
             {"severity", TEXT}, {"text", TEXT}, {"payload", TEXT}, ITS_OBJECT, CALL_SITE)},
    {"spans", BY_SESSION "seq", "spans",
     COLUMNS({"seq", INT}, {"begin_ns", INT}, {"duration_ns", OPTIONAL_INT}, {"frame", OPTIONAL_INT}, WORLD,
             {"source", TEXT}, {"category", TEXT}, {"severity", TEXT}, {"text", TEXT}, {"end_text", TEXT}, ITS_OBJECT,
             CALL_SITE)},
    {"logs", BY_SESSION "seq", "logs",
     COLUMNS({"seq", INT}, {"time_ns", INT}, {"channel", TEXT}, {"severity", TEXT}, {"text", TEXT},
             {"world_id", OPTIONAL_INT}, {"world", TEXT}, ITS_OBJECT, CALL_SITE)},
    {"plots", BY_NAME "time_ns", "plots",
     COLUMNS({"name", TEXT}, WORLD, {"time_ns", INT}, {"frame", OPTIONAL_INT}, {"value", REAL})},
    {"reports", BY_SESSION "id", "reports",
     COLUMNS({"id", INT}, {"time_ns", INT}, {"duration_ns", OPTIONAL_INT}, {"frame", OPTIONAL_INT}, WORLD,
             {"source", TEXT}, {"type", TEXT}, {"title", TEXT}, {"result", TEXT}, {"warnings", INT}, {"errors", INT},
             ITS_OBJECT)},
    {"report_entries", BY_SESSION "report_id, id",
     "(SELECT id, report_id, depth, kind, time_ns, end_ns - time_ns AS duration_ns, category, text, payload, object,"
     " CASE severity WHEN 0 THEN 'info' WHEN 1 THEN 'warning' ELSE 'error' END AS severity FROM report_nodes n"
     " WHERE (SELECT published_ns FROM report_heads WHERE id = n.report_id) IS NOT NULL)",
     COLUMNS({"report_id", INT}, {"id", INT}, {"depth", INT}, {"kind", TEXT}, {"time_ns", INT},
             {"duration_ns", OPTIONAL_INT}, {"category", TEXT}, {"severity", TEXT}, {"text", TEXT}, {"payload", TEXT},
             {"object", OBJECT})},
    {"report_metadata", BY_SESSION "report_id, key",
     "report_metadata m WHERE (SELECT published_ns FROM report_heads WHERE id = m.report_id) IS NOT NULL",
     COLUMNS({"report_id", INT}, {"key", TEXT}, {"value", TEXT})},
    {"frames", BY_SESSION "world_id, tick",
     "(SELECT world_id, w.name AS world, tick, frame, f.begin_ns, f.end_ns - f.begin_ns AS duration_ns"
     " FROM frames f LEFT JOIN worlds w ON w.id = f.world_id WHERE tick > 0 AND f.begin_ns < f.end_ns)",
     COLUMNS(WORLD, {"tick", INT}, {"frame", INT}, {"begin_ns", INT}, {"duration_ns", INT})},
    {"zone_totals", BY_NAME "tick", NULL,
     COLUMNS({"name", TEXT}, WORLD, {"tick", INT}, {"frame", INT}, {"count", INT}, {"self_ns", INT},
             {"total_ns", INT})},
    /* These columns are members of the session's summary. */
    {"sessions", "session, extent", NULL,
     COLUMNS({"platform", TEXT}, {"started_unix_ms", INT}, {"duration_ns", INT}, {"ended", TEXT}, {"dropped", INT},
             {"errors", INT}, {"frames", INT}, {"median_frame_ns", OPTIONAL_INT}, {"p99_frame_ns", OPTIONAL_INT},
             {"pinned", INT}, {"notes", INT})},
};
/* clang-format on */

enum { ZONE_TOTALS_TABLE = SESSIONS_TABLE - 1 };

/* Every row begins with these, and then has the rank of its file. Where two files of one session give the same row,
 * that of the higher rank is kept, so a span that was still open in a copy gets its end from the original. */
#define SHARED_NAMES "session, app, build, date"
#define SHARED_COLUMNS "session String, app String, build String, date Date, file_rank UInt64"
#define SESSION_NAMES \
    "summary, summary_version, extent, is_original, cut_parts, note_times_ns, note_unix_ms, note_texts, digest, revision"
#define SESSION_COLUMNS                                                                           \
    "summary String, summary_version Int64, extent String, is_original Int64, cut_parts String, " \
    "note_times_ns Array(Int64), note_unix_ms Array(Int64), note_texts Array(String), digest UInt64, revision UInt64"

/* ---- Statements ---- */

static void append_columns(buffer *out, const table *of, bool has_types)
{
    for (const column *it = of->columns; it->name != NULL; it++) {
        buffer_printf(out, "%s`%s`", it == of->columns ? "" : ", ", it->name);
        if (has_types) {
            buffer_printf(out, " %s", type_names[it->type]);
        }
    }
}

static void push_statement(cJSON *statements, buffer *statement)
{
    json_push(statements, json_text(buffer_text(statement)));
    buffer_clear(statement);
}

static void add_table(cJSON *statements, const char *database, const char *cluster, const table *it)
{
    bool is_sessions = it == &tables[SESSIONS_TABLE];
    buffer sql = {0};
    buffer_printf(&sql, "CREATE TABLE IF NOT EXISTS `%s`.%s_%s (" SHARED_COLUMNS ", ", database, it->name,
                  cluster != NULL ? "shard" : "rows");
    append_columns(&sql, it, true);
    buffer_printf(&sql, "%s) ENGINE = ReplacingMergeTree(%s) PARTITION BY toYYYYMM(date) ORDER BY (%s)",
                  is_sessions ? ", " SESSION_COLUMNS : "", is_sessions ? "revision" : "file_rank", it->sort_key);
    push_statement(statements, &sql);
    if (cluster != NULL) {
        /* A row that is sent again must reach the same shard, or it could not replace the first. */
        buffer_printf(&sql,
                      "CREATE TABLE IF NOT EXISTS `%s`.%s_rows AS `%s`.%s_shard"
                      " ENGINE = Distributed('%s', '%s', '%s_shard', cityHash64(session))",
                      database, it->name, database, it->name, cluster, database, it->name);
        push_statement(statements, &sql);
    }
    buffer_free(&sql);
}

static void add_view(cJSON *statements, const char *database, const table *it)
{
    buffer sql = {0};
    buffer_printf(&sql, "CREATE VIEW IF NOT EXISTS `%s`.%s AS SELECT " SHARED_NAMES ", ", database, it->name);
    append_columns(&sql, it, false);
    if (it == &tables[SESSIONS_TABLE]) {
        buffer_printf(&sql,
                      ", cut_parts, summary, summary_version FROM `%s`.sessions_rows FINAL"
                      " ORDER BY session, duration_ns DESC, is_original DESC, notes DESC, extent, revision DESC"
                      " LIMIT 1 BY session",
                      database);
    } else {
        buffer_printf(&sql, " FROM `%s`.%s_rows FINAL WHERE session GLOBAL IN (SELECT session FROM `%s`.sessions_rows)",
                      database, it->name, database);
    }
    push_statement(statements, &sql);
    buffer_free(&sql);
}

cJSON *tables_schema(const char *database, const char *cluster)
{
    cJSON *statements = cJSON_CreateArray();
    buffer sql = {0};
    buffer_printf(&sql, "CREATE DATABASE IF NOT EXISTS `%s`", database);
    push_statement(statements, &sql);
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        add_table(statements, database, cluster, &tables[i]);
    }
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        add_view(statements, database, &tables[i]);
    }
    /* Notes can be edited and deleted, so they are part of the session's row, which is replaced as a whole. */
    buffer_printf(&sql,
                  "CREATE VIEW IF NOT EXISTS `%s`.notes AS SELECT DISTINCT " SHARED_NAMES ", time_ns, unix_ms, text"
                  " FROM (SELECT " SHARED_NAMES
                  ", note_times_ns, note_unix_ms, note_texts FROM `%s`.sessions_rows FINAL)"
                  " ARRAY JOIN note_times_ns AS time_ns, note_unix_ms AS unix_ms, note_texts AS text",
                  database, database);
    push_statement(statements, &sql);
    buffer_free(&sql);
    return statements;
}

static int64_t count_tables(clickhouse *server, const char *database, const char *condition)
{
    buffer sql = {0};
    buffer_printf(&sql, "SELECT count() FROM system.tables WHERE database = '%s' AND %s", database, condition);
    int64_t count = clickhouse_count(server, buffer_text(&sql));
    buffer_free(&sql);
    return count;
}

/* The view of notes is created last. */
static bool has_tables(clickhouse *server, const char *database)
{
    return count_tables(server, database, "name = 'notes' AND engine = 'View'") > 0 &&
           count_tables(server, database, "name = 'sessions_rows'") > 0;
}

static bool check_cluster(clickhouse *server, const char *database, const char *cluster, failure *why)
{
    if (count_tables(server, database, "name = 'events_rows' AND engine != 'Distributed'") > 0) {
        return fail_with(why, FAILURE_CONFLICT,
                         "the database %s was set up without --cluster; give the cluster another with --database",
                         database);
    }
    buffer sql = {0};
    buffer_printf(&sql, "SELECT toInt64(max(replica_num)) FROM system.clusters WHERE cluster = '%s'", cluster);
    int64_t replicas = clickhouse_count(server, buffer_text(&sql));
    buffer_free(&sql);
    if (replicas == 0) {
        return fail_with(why, FAILURE_NOT_FOUND, "ClickHouse has no cluster \"%s\"; system.clusters lists its own",
                         cluster);
    }
    /* The cluster may send each row to one replica only, and count on replicated tables to pass it on. */
    return replicas == 1 || has_tables(server, database) ||
           fail_with(why, FAILURE_INVALID,
                     "the cluster \"%s\" has replicas, so it needs replicated tables. Create them from what "
                     "--print-schema prints",
                     cluster);
}

/* IF NOT EXISTS would leave someone's own table in the place of a view, and say nothing. */
static bool check_names_are_free(clickhouse *server, const char *database, failure *why)
{
    buffer condition = {0};
    buffer_append_text(&condition, "engine != 'View' AND name IN ('notes'");
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        buffer_printf(&condition, ", '%s'", tables[i].name);
    }
    buffer_append_char(&condition, ')');
    int64_t count = count_tables(server, database, buffer_text(&condition));
    buffer_free(&condition);
    return count == 0 ||
           fail_with(why, FAILURE_CONFLICT,
                     "the database %s has other tables with names that Porthole needs; give another with --database",
                     database);
}

bool tables_create(clickhouse *server, const char *database, const char *cluster, failure *why)
{
    /* A user who may only insert and select is refused even a CREATE that would do nothing. */
    if ((cluster != NULL && !check_cluster(server, database, cluster, why)) || has_tables(server, database)) {
        return !has_failed(why);
    }
    if (cluster == NULL && count_tables(server, database, "name = 'events_shard'") > 0) {
        return fail_with(why, FAILURE_CONFLICT, "the database %s is half set up for a cluster; give --cluster again",
                         database);
    }
    if (!check_names_are_free(server, database, why)) {
        return false;
    }
    cJSON *statements = tables_schema(database, cluster);
    const cJSON *statement;
    cJSON_ArrayForEach (statement, statements) {
        clickhouse_run(server, statement->valuestring, NULL, NULL);
    }
    cJSON_Delete(statements);
    return !has_failed(why);
}

void tables_append_insert(buffer *out, const char *database, size_t index)
{
    buffer_printf(out, "INSERT INTO `%s`.%s_rows (" SHARED_NAMES ", file_rank, ", database, tables[index].name);
    append_columns(out, &tables[index], false);
    buffer_printf(out, "%s) FORMAT RowBinary", index == SESSIONS_TABLE ? ", " SESSION_NAMES : "");
}

/* ---- Rows. RowBinary gives each text its length, so nothing that a game wrote is ever parsed. ---- */

/* Numbers are little-endian, as is every machine that Porthole runs on. */
static void put_int(buffer *out, int64_t value)
{
    buffer_append(out, &value, sizeof value);
}

static void put_optional_int(buffer *out, bool is_present, int64_t value)
{
    buffer_append_char(out, (char)!is_present);
    if (is_present) {
        put_int(out, value);
    }
}

static void put_bytes(buffer *out, const void *data, size_t size)
{
    buffer_append_varint(out, size);
    buffer_append(out, data, size);
}

static void put_text(buffer *out, const char *text)
{
    put_bytes(out, text, strlen(text));
}

static void put_column(buffer *out, sqlite3_stmt *row, int index, column_type type)
{
    int stored_type = sqlite3_column_type(row, index);
    bool is_present = stored_type != SQLITE_NULL;
    if (type == TEXT) {
        const unsigned char *text = sqlite3_column_text(row, index);
        put_bytes(out, text, (size_t)sqlite3_column_bytes(row, index));
    } else if (type == REAL) {
        double value = is_present ? sqlite3_column_double(row, index) : NAN;
        buffer_append(out, &value, sizeof value);
    } else if (type == INT) {
        put_int(out, sqlite3_column_int64(row, index));
    } else if (type == OBJECT && stored_type == SQLITE_TEXT) {
        /* The views give an id as unsigned decimal text, and the tables as its 64 bits. */
        uint64_t id = 0;
        is_present = text_to_u64(db_column_text(row, index), &id);
        put_optional_int(out, is_present, (int64_t)id);
    } else {
        put_optional_int(out, is_present, sqlite3_column_int64(row, index));
    }
}

#define IS_ORIGINAL "coalesce(ended, '') NOT IN ('copied', 'trimmed')"
#define EXTENT "printf('%d %d %d', " IS_ORIGINAL ", begin_ns, end_ns)"

static void put_shared_columns(db *file, buffer *out)
{
    const int64_t ms_per_day = 86400000;
    const int64_t last_day = 49000; /* Old servers' dates end in 2105. */
    const int64_t original_rank = INT64_C(1) << 62;
    cJSON *facts = session_summary_facts(file);
    put_text(out, json_get_text(facts, "id", ""));
    put_text(out, json_get_text(facts, "app", ""));
    put_text(out, json_get_text(facts, "build", ""));
    uint16_t day = (uint16_t)clamp_i64(json_get_int(facts, "started_unix_ms", 0) / ms_per_day, 0, last_day);
    buffer_append(out, &day, sizeof day);
    int64_t rank = clamp_i64(DB_NUMBER(file, "SELECT end_ns FROM session"), 0, original_rank - 1);
    put_int(out, DB_NUMBER(file, "SELECT " IS_ORIGINAL " FROM session") ? original_rank + rank : rank);
    cJSON_Delete(facts);
}

typedef struct session_reading {
    zone_frame_visitor visitor;
    db *file;
    table_rows *rows;
    buffer shared_columns;
    buffer world_columns;
    buffer zone_names;
    ARRAY_OF(size_t) zone_name_ends; /* By the name's id. A name begins where the one before it ends. */
} session_reading;

static buffer *begin_row(session_reading *self, size_t index)
{
    buffer_append(&self->rows->of[index], self->shared_columns.data, self->shared_columns.size);
    return &self->rows->of[index];
}

static void end_row(session_reading *self, size_t index)
{
    if (!self->rows->after_row(self->rows, index)) {
        fail_with(&self->file->failure, FAILURE_BUSY, "interrupted");
    }
}

static void read_table(session_reading *self, size_t index)
{
    const table *it = &tables[index];
    buffer sql = {0};
    buffer_append_text(&sql, "SELECT ");
    append_columns(&sql, it, false);
    buffer_printf(&sql, " FROM %s", it->source);
    for (sqlite3_stmt *row = DB_QUERY(self->file, buffer_text(&sql)); db_next(self->file, row);) {
        buffer *out = begin_row(self, index);
        for (int i = 0; it->columns[i].name != NULL; i++) {
            put_column(out, row, i, it->columns[i].type);
        }
        end_row(self, index);
    }
    buffer_free(&sql);
}

static void add_zone_total(zone_frame_visitor *visitor, int64_t tick, int64_t frame, uint32_t name,
                           const zone_sums *sums)
{
    session_reading *self = (session_reading *)visitor;
    if (name == 0 || name >= self->zone_name_ends.count) {
        fail_with(&self->file->failure, FAILURE_BAD_FILE, "the file is damaged: a zone has no name");
        return;
    }
    buffer *out = begin_row(self, ZONE_TOTALS_TABLE);
    const size_t *ends = self->zone_name_ends.items;
    put_bytes(out, buffer_text(&self->zone_names) + ends[name - 1], ends[name] - ends[name - 1]);
    buffer_append(out, self->world_columns.data, self->world_columns.size);
    put_int(out, tick);
    put_int(out, frame);
    put_int(out, sums->count);
    put_int(out, sums->self_ns);
    put_int(out, sums->total_ns);
    end_row(self, ZONE_TOTALS_TABLE);
}

static void load_zone_names(session_reading *self)
{
    db *file = self->file;
    sqlite3_stmt *row =
        DB_QUERY(file, "SELECT id, name FROM zone_names WHERE id BETWEEN 1 AND ? ORDER BY id", db_int(ZONE_MAX_SITES));
    bool has_room = true;
    while (has_room && db_next(file, row)) {
        /* A trim leaves gaps among the ids. */
        while (has_room && self->zone_name_ends.count < (size_t)sqlite3_column_int64(row, 0)) {
            has_room = ARRAY_PUSH(&self->zone_name_ends, self->zone_names.size);
        }
        buffer_append_text(&self->zone_names, db_column_text(row, 1));
        has_room = has_room && !self->zone_names.failed && ARRAY_PUSH(&self->zone_name_ends, self->zone_names.size);
    }
    if (!has_room) {
        fail_out_of_memory(&file->failure);
    }
}

static void read_zone_totals(session_reading *self)
{
    db *file = self->file;
    load_zone_names(self);
    zone_reader *reader = self->zone_name_ends.count > 0 ? zone_reader_open(file) : NULL;
    if (reader == NULL) {
        return;
    }
    for (sqlite3_stmt *row = DB_QUERY(file, "SELECT id, name AS world FROM worlds"); db_next(file, row);) {
        buffer_clear(&self->world_columns);
        put_column(&self->world_columns, row, 0, INT);
        put_column(&self->world_columns, row, 1, TEXT);
        if (self->world_columns.failed) {
            fail_out_of_memory(&file->failure);
        }
        zone_each_frame(reader, sqlite3_column_int64(row, 0), &self->visitor);
    }
    zone_reader_close(reader);
}

void tables_read_records(db *file, table_rows *rows)
{
    session_reading self = {.visitor = {add_zone_total}, .file = file, .rows = rows};
    put_shared_columns(file, &self.shared_columns);
    if (self.shared_columns.failed) {
        fail_out_of_memory(&file->failure);
    }
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        if (tables[i].source != NULL) {
            read_table(&self, i);
        }
    }
    read_zone_totals(&self);
    buffer_free(&self.shared_columns);
    buffer_free(&self.world_columns);
    buffer_free(&self.zone_names);
    ARRAY_FREE(&self.zone_name_ends);
}

int64_t tables_estimate_rows(db *file)
{
    return DB_NUMBER(file, "SELECT (SELECT count(*) FROM timeline) + (SELECT count(*) FROM log_lines)"
                           " + (SELECT count(*) FROM plot_points) + (SELECT count(*) FROM report_nodes)"
                           " + (SELECT count(*) FROM frames) * (1 + (SELECT count(*) FROM zone_names))");
}

void tables_append_session_key(db *file, buffer *out)
{
    cJSON *key =
        DB_OBJECT(file, "SELECT hex(substr(CAST(id AS TEXT), 1, 32)) || ' ' || " EXTENT " AS key FROM session");
    buffer_append_text(out, json_get_text(key, "key", ""));
    cJSON_Delete(key);
}

static void put_summary_columns(const cJSON *summary, buffer *row)
{
    for (const column *it = tables[SESSIONS_TABLE].columns; it->name != NULL; it++) {
        const cJSON *member = json_get(summary, it->name);
        int64_t number = cJSON_IsTrue(member);
        bool is_number = json_as_int(member, &number);
        if (it->type == TEXT) {
            put_text(row, json_get_text(summary, it->name, ""));
        } else if (it->type == INT) {
            put_int(row, number);
        } else {
            put_optional_int(row, is_number, number);
        }
    }
    buffer text = {0};
    json_print(&text, summary);
    put_bytes(row, text.data, text.size);
    row->failed |= text.failed;
    buffer_free(&text);
    put_int(row, SESSION_SUMMARY_VERSION);
}

/* Appends an array for each column of the notes. */
static void put_notes(db *file, buffer *row)
{
    static const column_type types[] = {INT, INT, TEXT};
    for (int i = 0; i < (int)COUNT_OF(types); i++) {
        buffer items = {0};
        uint64_t count = 0;
        sqlite3_stmt *note = DB_QUERY(file, "SELECT time_ns, unix_ms, text FROM notes ORDER BY id");
        for (; db_next(file, note); count++) {
            put_column(&items, note, i, types[i]);
        }
        buffer_append_varint(row, count);
        buffer_append(row, items.data, items.size);
        row->failed |= items.failed;
        buffer_free(&items);
    }
}

void tables_begin_session(db *file, const cJSON *summary, buffer *row)
{
    put_shared_columns(file, row);
    put_summary_columns(summary, row);
    cJSON *extent = DB_OBJECT(file, "SELECT " EXTENT " AS extent, " IS_ORIGINAL " AS is_original,"
                                    " (SELECT group_concat(part) FROM cuts) AS cut_parts FROM session");
    put_text(row, json_get_text(extent, "extent", ""));
    put_int(row, json_get_int(extent, "is_original", 0));
    put_text(row, json_get_text(extent, "cut_parts", ""));
    cJSON_Delete(extent);
    put_notes(file, row);
}

void tables_end_session(buffer *row, uint64_t digest, uint64_t revision)
{
    put_int(row, (int64_t)digest);
    put_int(row, (int64_t)revision);
}

/* ---- Answers across sessions ---- */

typedef struct playtest_reading {
    playtest *sum;
    session_lister *list;
    void *user;
} playtest_reading;

static bool read_summary(const char *line, void *user)
{
    playtest_reading *self = user;
    failure ignored = {0};
    cJSON *summary = json_parse(line, strlen(line), "a summary", &ignored);
    if (json_get_text(summary, "id", NULL) == NULL) {
        cJSON_Delete(summary);
        return false;
    }
    playtest_add(self->sum, summary);
    cJSON_DeleteItemFromObjectCaseSensitive(summary, "details");
    self->list(summary, self->user);
    cJSON_Delete(summary);
    return true;
}

static void warn_of_other_versions(clickhouse *server, const char *database)
{
    buffer sql = {0};
    buffer_printf(&sql, "SELECT count() FROM `%s`.sessions WHERE summary_version != %d", database,
                  SESSION_SUMMARY_VERSION);
    int64_t count = clickhouse_count(server, buffer_text(&sql));
    buffer_free(&sql);
    if (count > 0) {
        cli_print(stderr,
                  "porthole: warning: another version of Porthole uploaded %lld of the sessions, and their crashes and "
                  "errors may be grouped apart until they are uploaded again\n",
                  (long long)count);
    }
}

cJSON *tables_ask_playtest(cli_input *input, const char *url, session_lister *list, void *user)
{
    const char *database = clickhouse_database(input);
    clickhouse *server = clickhouse_open(input, url);
    if (server == NULL) {
        return NULL;
    }
    if (!has_tables(server, database)) {
        fail_with(&input->why, FAILURE_NOT_FOUND, "nothing has been uploaded to the database %s at %s", database, url);
    }
    playtest_reading reading = {playtest_create(), list, user};
    buffer sql = {0};
    buffer_printf(&sql,
                  "SELECT summary FROM `%s`.sessions ORDER BY started_unix_ms DESC, session FORMAT TabSeparatedRaw",
                  database);
    clickhouse_run(server, buffer_text(&sql), read_summary, &reading);
    buffer_free(&sql);
    warn_of_other_versions(server, database);
    clickhouse_close(server);
    cJSON *answer = playtest_finish(reading.sum, &input->why);
    if (has_failed(&input->why)) {
        cJSON_Delete(answer);
        return NULL;
    }
    return answer;
}
