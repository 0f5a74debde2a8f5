/* porthole upload: sends sessions to ClickHouse in batches, and leaves out what it has already. */
#include "server/cli/clickhouse_tables.h"
#include "server/cli/folders.h"
#include "server/cli/output.h"
#include "server/features/playtests/listed_file.h"
#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/playtests/session_summary.h"

enum {
    /* ClickHouse makes a part on disk of each insert, so small sessions share one. It also refuses an insert that
     * touches more than 100 partitions. */
    BATCH_FILES = 100,
    INSERT_BYTES = 4 << 20,
    /* Sessions are completed after about this much, so an interrupted upload has little to send again. */
    COMMIT_BYTES = 64 << 20,
    ROWS_PER_REPORT = 1024,
};

/* What ClickHouse has for one key of the sessions' table. */
typedef struct stored_session {
    uint64_t digest;
    uint64_t revision;
} stored_session;

typedef struct upload {
    table_rows rows;
    failure *why;
    clickhouse *server;
    const char *database;
    bool is_one_file;
    size_t uncommitted_bytes;

    cJSON *batch; /* Files as the folder's index lists them. */
    ARRAY_OF(stored_session) stored;
    map stored_index; /* By key, for the sessions of the batch. */
    map seen_keys;

    cli_progress shown;
    double total_bytes;
    double done_bytes;
    double file_bytes;
    int64_t file_rows;
    int64_t expected_file_rows;

    int64_t uploaded;
    int64_t updated;
    int64_t unchanged;
    int64_t row_count;
    cJSON *skipped;
} upload;

static bool report_progress(upload *self)
{
    double of_file = (double)self->file_rows / (double)max_i64(self->expected_file_rows, self->file_rows + 1);
    double fraction = (self->done_bytes + self->file_bytes * of_file) / (self->total_bytes + 1);
    return progress_report(&self->shown.progress, fraction, self->why) && !has_failed(self->why);
}

/* ---- Sending ---- */

static void send_table(upload *self, size_t table)
{
    buffer *rows = &self->rows.of[table];
    if (rows->size == 0 && !rows->failed) {
        return;
    }
    buffer statement = {0};
    tables_append_insert(&statement, self->database, table);
    clickhouse_insert(self->server, buffer_text(&statement), rows);
    self->uncommitted_bytes += rows->size;
    buffer_free(&statement);
    buffer_clear(rows);
}

/* Nothing is sent after a failure, so a session's row is stored only once all its other rows are. */
static void commit(upload *self)
{
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        send_table(self, table);
    }
    self->uncommitted_bytes = 0;
}

static bool after_row(table_rows *rows, size_t table)
{
    upload *self = (upload *)rows;
    if (rows->of[table].size >= INSERT_BYTES) {
        send_table(self, table);
    }
    self->file_rows++;
    return self->file_rows % ROWS_PER_REPORT == 0 ? report_progress(self) : !has_failed(self->why);
}

/* ---- What is there already ---- */

/* A line is a digest, a revision and a key. */
static bool read_stored_session(const char *line, void *user)
{
    upload *self = user;
    stored_session it;
    char *end = NULL;
    it.digest = strtoull(line, &end, 10);
    it.revision = strtoull(end, &end, 10);
    if (*end != '\t') {
        return false;
    }
    const char *key = end + 1;
    return (map_put(&self->stored_index, key, strlen(key), (int64_t)self->stored.count) &&
            ARRAY_PUSH(&self->stored, it)) ||
           fail_out_of_memory(self->why);
}

static void ask_for_stored(upload *self)
{
    map_free(&self->stored_index);
    self->stored_index = (map){0};
    self->stored.count = 0;
    buffer sql = {0};
    buffer_printf(&sql, "SELECT digest, revision, concat(hex(session), ' ', extent) FROM `%s`.sessions_rows FINAL",
                  self->database);
    const char *separator = " WHERE session IN ('";
    const cJSON *listed;
    cJSON_ArrayForEach (listed, self->batch) {
        buffer_append_text(&sql, separator);
        /* An id comes from a file, so every byte of it is escaped. */
        for (const char *at = json_get_text(listed, "id", ""); *at != '\0'; at++) {
            buffer_printf(&sql, "\\x%02x", (unsigned char)*at);
        }
        separator = "', '";
    }
    buffer_append_text(&sql, "') ORDER BY revision FORMAT TabSeparatedRaw");
    clickhouse_run(self->server, buffer_text(&sql), read_stored_session, self);
    buffer_free(&sql);
}

/* ---- Files ---- */

/* Adds what ClickHouse lacks of a session to the rows. Failures to read it go to its connection. */
static void add_session(upload *self, db *file, buffer *key)
{
    int64_t index = 0;
    bool is_stored = map_get(&self->stored_index, key->data, key->size, &index);
    stored_session stored = is_stored ? self->stored.items[index] : (stored_session){0};
    cJSON *summary = session_summary(file);
    buffer row = {0};
    tables_begin_session(file, summary, &row);
    cJSON_Delete(summary);
    uint64_t digest = hash_bytes(buffer_text(&row), row.size);
    /* An ended session's records never change. Its notes, its pin and its stacks' names are in its own row. */
    if (!is_stored) {
        self->expected_file_rows = tables_estimate_rows(file);
        tables_read_records(file, &self->rows);
    }
    tables_end_session(&row, digest, stored.revision + 1);
    if (row.failed) {
        fail_out_of_memory(self->why);
    } else if (db_ok(file) && is_stored && digest == stored.digest) {
        self->unchanged++;
    } else if (db_ok(file)) {
        buffer_append(&self->rows.of[SESSIONS_TABLE], row.data, row.size);
        self->uploaded += !is_stored;
        self->updated += is_stored;
        self->row_count += self->file_rows;
    }
    buffer_free(&row);
}

/* Of a folder's files that hold just the same part of one session, the first stands for all. */
static void add_unless_seen(upload *self, db *file)
{
    buffer key = {0};
    tables_append_session_key(file, &key);
    int64_t unused = 0;
    if (db_ok(file) && map_get(&self->seen_keys, buffer_text(&key), key.size, &unused)) {
        self->unchanged++;
    } else if (db_ok(file)) {
        add_session(self, file, &key);
        if (db_ok(file) && !map_put(&self->seen_keys, key.data, key.size, 0)) {
            fail_out_of_memory(self->why);
        }
    }
    buffer_free(&key);
}

static void skip_file(upload *self, const char *path, const listed_file *it)
{
    const char *state = listed_state_names[it->state];
    const char *problem = it->state == LISTED_RUNNING ? "its game has not ended yet" : it->problem.message;
    if (self->is_one_file) {
        fail_with(self->why, FAILURE_BAD_FILE, "%s is %s: %s", path, state, problem);
        return;
    }
    cli_progress_end(&self->shown);
    cli_print(stderr, "porthole: skipped: %s is %s: %s\n", path, state, problem);
    cJSON *skipped = json_push(self->skipped, cJSON_CreateObject());
    json_add(skipped, "path", json_text(path));
    json_add(skipped, "state", json_text(state));
    json_add(skipped, "problem", json_text(problem));
}

static bool is_finished(const listed_file *it)
{
    return it->state == LISTED_ENDED || it->state == LISTED_UNRECOVERED;
}

static void add_file(upload *self, const char *path)
{
    listed_file it;
    listed_file_open(&it, path);
    if (is_finished(&it)) {
        DB_RUN(it.file, "BEGIN");
        add_unless_seen(self, it.file);
        if (!db_end(it.file)) {
            listed_file_fail(&it, &it.file->failure);
        }
    }
    if (!has_failed(self->why) && !is_finished(&it)) {
        skip_file(self, path, &it);
    } else if (!has_failed(self->why) && has_failed(&it.problem)) {
        cli_progress_end(&self->shown);
        cli_print(stderr, "porthole: warning: %s: %s\n", path, it.problem.message);
    }
    listed_file_close(&it);
}

static void send_batch(upload *self)
{
    if (cJSON_GetArraySize(self->batch) > 0) {
        ask_for_stored(self);
    }
    for (cJSON *listed; report_progress(self) && (listed = cJSON_DetachItemFromArray(self->batch, 0)) != NULL;) {
        self->file_bytes = (double)json_get_int(listed, "bytes", 0);
        add_file(self, json_get_text(listed, "path", ""));
        cJSON_Delete(listed);
        self->done_bytes += self->file_bytes;
        self->file_rows = 0;
        if (self->uncommitted_bytes >= COMMIT_BYTES || self->rows.of[SESSIONS_TABLE].size >= INSERT_BYTES) {
            commit(self);
        }
    }
    commit(self);
}

static void send_one_file(upload *self, const char *operand, uint64_t size)
{
    buffer path = {0};
    if (os_append_absolute_path(&path, operand, self->why)) {
        listed_file it;
        listed_file_open(&it, buffer_text(&path));
        cJSON *listed = it.file != NULL ? session_summary_facts(it.file) : NULL;
        listed_file_close(&it);
        listed = json_push(self->batch, listed != NULL ? listed : cJSON_CreateObject());
        json_add(listed, "path", json_text(buffer_text(&path)));
        json_add(listed, "bytes", json_int((int64_t)size));
        self->is_one_file = true;
        self->total_bytes = (double)size;
        self->shown = cli_progress_begin("Uploading");
        send_batch(self);
    }
    buffer_free(&path);
}

/* Returns NULL after the last file. The path is taken from its own column, as JSON holds only valid UTF-8. */
static cJSON *next_listed(upload *self, folder_index *index, sqlite3_stmt *rows)
{
    if (has_failed(self->why) || !db_next(index->file, rows)) {
        return NULL;
    }
    const char *text = db_column_text(rows, 0);
    cJSON *listed = json_parse(text, strlen(text), "the folder's index", self->why);
    json_set(listed, "path", json_text(db_column_text(rows, 1)));
    return listed;
}

static void send_listed(upload *self, folder_index *index, bool wants_copies)
{
    sqlite3_stmt *rows = folder_index_rows(index, NULL);
    for (cJSON *listed; (listed = next_listed(self, index, rows)) != NULL;) {
        if ((bool)cJSON_IsTrue(json_get(listed, "is_copy")) != wants_copies) {
            cJSON_Delete(listed);
        } else if (json_push(self->batch, listed) != NULL && cJSON_GetArraySize(self->batch) == BATCH_FILES) {
            send_batch(self);
        }
    }
    send_batch(self);
}

/* Copies are sent too, as one may have notes of its own, or records that the size cap has since cut. */
static void send_folder(upload *self, const char *path)
{
    folder_index index;
    if (cli_index_folder(&index, path, self->why)) {
        sqlite3_stmt *rows = folder_index_rows(&index, NULL);
        for (cJSON *listed; (listed = next_listed(self, &index, rows)) != NULL; cJSON_Delete(listed)) {
            self->total_bytes += (double)json_get_int(listed, "bytes", 0);
        }
        self->shown = cli_progress_begin("Uploading");
        send_listed(self, &index, false);
        send_listed(self, &index, true);
    }
    folder_index_close(&index, self->why);
    if (self->uploaded + self->updated + self->unchanged == 0) {
        fail_with(self->why, FAILURE_NOT_FOUND, "no file in %s can be uploaded", path);
    }
}

/* ---- The command ---- */

static void print_result(const upload *self, bool as_json)
{
    if (!as_json) {
        printf("Uploaded: %lld (%lld rows). Updated: %lld. Already there: %lld. Skipped: %d.\n",
               (long long)self->uploaded, (long long)self->row_count, (long long)self->updated,
               (long long)self->unchanged, cJSON_GetArraySize(self->skipped));
        return;
    }
    cJSON *result = cJSON_CreateObject();
    json_add(result, "uploaded", json_int(self->uploaded));
    json_add(result, "rows", json_int(self->row_count));
    json_add(result, "updated", json_int(self->updated));
    json_add(result, "unchanged", json_int(self->unchanged));
    json_add(result, "skipped", cJSON_Duplicate(self->skipped, true));
    cli_print_json(result);
    cJSON_Delete(result);
}

static void print_schema(const char *database, const char *cluster)
{
    cJSON *statements = tables_schema(database, cluster);
    const cJSON *statement;
    cJSON_ArrayForEach (statement, statements) {
        printf("%s;\n", statement->valuestring);
    }
    cJSON_Delete(statements);
}

/* ON CLUSTER needs ZooKeeper or Keeper, which a cluster of plain shards can do without. */
static void create_on_shards(cli_input *input, const char *database, const char *cluster)
{
    const cJSON *option;
    cJSON_ArrayForEach (option, input->options) {
        clickhouse *shard = strcmp(option->string, "shard") == 0 ? clickhouse_open(input, option->valuestring) : NULL;
        if (shard != NULL) {
            tables_create(shard, database, cluster, &input->why);
        }
        clickhouse_close(shard);
    }
}

static void run_upload(cli_input *input, const os_file_info *source, const char *database, const char *cluster)
{
    upload self = {.rows.after_row = after_row, .why = &input->why, .database = database};
    self.batch = cJSON_CreateArray();
    self.skipped = cJSON_CreateArray();
    self.server = clickhouse_open(input, json_get_text(input->options, "to", ""));
    create_on_shards(input, database, cluster);
    if (self.server != NULL && tables_create(self.server, database, cluster, self.why)) {
        if (source->is_folder) {
            send_folder(&self, input->operands[0]);
        } else {
            send_one_file(&self, input->operands[0], source->size);
        }
    }
    cli_progress_end(&self.shown);
    if (!has_failed(self.why)) {
        print_result(&self, cli_flag(input, "json"));
    }
    clickhouse_close(self.server);
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        buffer_free(&self.rows.of[table]);
    }
    cJSON_Delete(self.batch);
    cJSON_Delete(self.skipped);
    ARRAY_FREE(&self.stored);
    map_free(&self.stored_index);
    map_free(&self.seen_keys);
}

static int run(cli_input *input)
{
    const char *database = clickhouse_database(input);
    const char *cluster = json_get_text(input->options, "cluster", NULL);
    if (database == NULL || (cluster != NULL && !clickhouse_check_name(input, "cluster", cluster))) {
        return EXIT_ERROR;
    }
    os_file_info info;
    if (cli_flag(input, "print-schema")) {
        print_schema(database, cluster);
    } else if (input->operand_count == 0 || !cli_flag(input, "to")) {
        fail_with(&input->why, FAILURE_INVALID, "give a file or folder, and ClickHouse's address with --to URL");
    } else if (cli_flag(input, "shard") && cluster == NULL) {
        fail_with(&input->why, FAILURE_INVALID, "--shard needs --cluster NAME");
    } else if (strstr(input->operands[0], "://") != NULL) {
        fail_with(&input->why, FAILURE_INVALID, "only a file or a folder can be uploaded, not a URL");
    } else if (!os_file_stat(input->operands[0], &info)) {
        fail_with(&input->why, FAILURE_NOT_FOUND, "there is no file or folder %s", input->operands[0]);
    } else {
        run_upload(input, &info, database, cluster);
    }
    return 0;
}

const cli_command upload_command = {
    "upload",
    "FILE|FOLDER --to URL",
    "Send sessions to ClickHouse",
    0,
    1,
    CLI_OPTIONS(
        {.name = "to", .value = "URL", .help = "its HTTP address; log in with PORTHOLE_CLICKHOUSE_USER and _PASSWORD"},
        CLICKHOUSE_OPTIONS, {.name = "cluster", .value = "NAME", .help = "create the tables sharded over this cluster"},
        {.name = "shard", .value = "URL", .help = "each other server to create them on", .may_repeat = true},
        {.name = "print-schema", .help = "print the statements that create the tables, and send nothing"},
        CLI_JSON_OPTION),
    run,
};
