/* Keeps the index true to its folders, and answers from it. Where nothing has changed, opening it costs one listing
 * and reads no row: the sum of the files' stamps is compared with the stored sum. */
#include "server/features/playtests/folder_index.h"

#include "porthole.h"
#include "server/features/playtests/listed_file.h"
#include "server/os/listing.h"
#include "server/os/places.h"
#include "storage/base/text.h"
#include "storage/features/playtests/playtest.h"
#include "storage/features/playtests/session_summary.h"
#include "storage/session/query.h"
#include "storage/session/session.h"

#include <inttypes.h>

enum { INDEX_VERSION = 2, LOCK_WAIT_MS = 30000 };

#define KEEP_UNCHANGED_INDEX_NS (INT64_C(30) * 24 * 3600 * NS_PER_S)
/* No listed file has this stamp, so a row with it is read again each time. */
#define UNSETTLED_STAMP 0

#define SQL_IS_LEFT_OUT "is_copy = 1 OR state NOT IN ('ended', 'unrecovered')"

/* `listed` is a file as JSON, without the opening brace, so that `is_copy` can be put in front. The later columns of
 * `files` are there to sort and filter by. `findings` is NULL while it is out of date, and so are the marks of copies.
 */
static const char schema[] =
    "BEGIN IMMEDIATE;"
    "CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp INTEGER, is_copy INTEGER DEFAULT 0, listed TEXT,"
    " keys TEXT, file, state, id, app, build, started_unix_ms, duration_ns, ended, errors, p99_frame_ns, bytes, pinned,"
    " notes, note);"
    "CREATE INDEX IF NOT EXISTS files_by_start ON files (started_unix_ms, path);"
    "CREATE INDEX IF NOT EXISTS files_left_out ON files (is_copy, state) WHERE " SQL_IS_LEFT_OUT ";"
    "CREATE TABLE IF NOT EXISTS summaries (path TEXT PRIMARY KEY, summary TEXT);"
    "CREATE TABLE IF NOT EXISTS whole (id INTEGER PRIMARY KEY, stamp_sum INTEGER, findings TEXT);"
    "INSERT OR IGNORE INTO whole VALUES (1, NULL, NULL);"
    "PRAGMA user_version = 1; COMMIT";

/* ---- Listing the folders ---- */

typedef struct found_file {
    const char *folder;
    size_t name_at; /* In the listing's `names`. */
    uint64_t stamp;
    uint64_t bytes;
} found_file;

typedef struct listing {
    ARRAY_OF(found_file) files;
    buffer names;
    uint64_t stamp_sum;
    int64_t now_unix_ns;
    const char *folder; /* The one being listed. */
    uint64_t folder_hash;
    ARRAY_OF(found_file) siblings; /* Its WALs and journals, each under its session's name. */
    bool is_out_of_memory;
} listing;

/* A file's time moves in steps, of two seconds on FAT. A second change within one step would go unseen, so a file that
 * has just changed gets a stamp that no later listing repeats. */
static uint64_t stamp_of(const listing *self, const os_listed_file *file)
{
    int64_t step_ns = file->changed_unix_ns % (10 * NS_PER_MS) == 0 ? 2 * NS_PER_S : 20 * NS_PER_MS;
    bool is_fresh = llabs(self->now_unix_ns - file->changed_unix_ns) < step_ns;
    uint64_t facts[] = {self->folder_hash, hash_bytes(file->name, strlen(file->name)),
                        file->size,        (uint64_t)file->changed_unix_ns,
                        file->identity,    is_fresh ? (uint64_t)self->now_unix_ns : 0};
    return hash_bytes(facts, sizeof facts);
}

static void note_file(const os_listed_file *file, void *user)
{
    static const char *const sibling_suffixes[] = {"-wal", "-journal", ".journal"};
    listing *self = user;
    found_file found = {self->folder, self->names.size, stamp_of(self, file), file->size};
    if (text_ends_with(file->name, ".db")) {
        buffer_append_string(&self->names, file->name);
        self->is_out_of_memory |= !ARRAY_PUSH(&self->files, found);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(sibling_suffixes); i++) {
        if (text_ends_with(file->name, sibling_suffixes[i])) {
            buffer_append(&self->names, file->name, strlen(file->name) - strlen(sibling_suffixes[i]));
            buffer_append_char(&self->names, '\0');
            found.bytes = i == 0 ? found.bytes : 0; /* A journal is mostly empty room. */
            self->is_out_of_memory |= !ARRAY_PUSH(&self->siblings, found);
        }
    }
}

/* Adds each sibling's stamp and size to its session's, among the files from `first` on. */
static void add_siblings(listing *self, size_t first)
{
    map by_name = {0};
    for (size_t i = first; i < self->files.count && self->siblings.count > 0; i++) {
        const char *name = self->names.data + self->files.items[i].name_at;
        self->is_out_of_memory |= !map_put(&by_name, name, strlen(name), (int64_t)i);
    }
    for (size_t i = 0; i < self->siblings.count; i++) {
        const found_file *sibling = &self->siblings.items[i];
        const char *name = self->names.data + sibling->name_at;
        int64_t index;
        if (map_get(&by_name, name, strlen(name), &index)) {
            self->files.items[index].stamp += sibling->stamp;
            self->files.items[index].bytes += sibling->bytes;
        }
    }
    map_free(&by_name);
    ARRAY_FREE(&self->siblings);
}

static bool list_folders(listing *self, const folder_request *request, failure *why)
{
    self->now_unix_ns = os_unix_ns();
    for (size_t i = 0; i < request->folder_count && !has_failed(why); i++) {
        size_t first = self->files.count;
        self->folder = request->folders[i];
        self->folder_hash = hash_bytes(self->folder, strlen(self->folder));
        os_list_files(self->folder, ".db", note_file, self, why);
        if (!self->names.failed) {
            add_siblings(self, first);
        }
        if (self->is_out_of_memory || self->names.failed) {
            fail_out_of_memory(why);
        }
    }
    for (size_t i = 0; i < self->files.count; i++) {
        self->stamp_sum += self->files.items[i].stamp;
    }
    return !has_failed(why);
}

static const char *path_of(const listing *self, const found_file *file, buffer *path)
{
    buffer_clear(path);
    buffer_printf(path, "%s/%s", file->folder, self->names.data + file->name_at);
    return buffer_text(path);
}

/* ---- Reading one file into the index ---- */

/* A running game's file may be large and changes all the time, so only its facts are read. */
static cJSON *read_file(const char *path, uint64_t bytes, listed_state *state)
{
    listed_file it;
    listed_file_open(&it, path);
    cJSON *summary = NULL;
    if (it.file != NULL) {
        summary = it.state == LISTED_RUNNING ? session_summary_facts(it.file) : session_summary(it.file);
        if (!db_ok(it.file)) {
            listed_file_fail(&it, &it.file->failure);
        }
    }
    if (it.state >= LISTED_CORRUPT) {
        cJSON_Delete(summary);
        summary = cJSON_CreateObject();
    }
    json_add(summary, "file", json_text(os_path_name(path)));
    json_add(summary, "path", json_text(path));
    json_add(summary, "bytes", json_int((int64_t)bytes));
    json_add(summary, "state", json_text(listed_state_names[it.state]));
    json_add(summary, "problem", json_text(has_failed(&it.problem) ? it.problem.message : NULL));
    *state = it.state;
    /* A recovery that failed may work later, as when the temp folder has room again. */
    if (it.state == LISTED_UNRECOVERED && it.copy_path.size == 0) {
        *state = LISTED_UNREADABLE;
    }
    listed_file_close(&it);
    return summary;
}

/* Appends the key of each finding after its list's name in the findings, as in "hangs:0123456789abcdef". */
static void append_keys(buffer *out, const cJSON *details)
{
    static const char *const lists[][2] = {{"crashes", "crashes"}, {"hangs", "hangs"}, {"error_sites", "errors"}};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const cJSON *finding;
        cJSON_ArrayForEach (finding, json_get(details, lists[i][0])) {
            buffer_printf(out, "%s:%s ", lists[i][1], json_get_text(finding, "key", ""));
        }
    }
}

static db_value number_value(const cJSON *summary, const char *key)
{
    int64_t number = 0;
    bool is_known = json_as_int(json_get(summary, key), &number);
    return db_int_if(is_known, number);
}

static void forget_file(db *index, const char *path)
{
    DB_RUN(index,
           "UPDATE whole SET stamp_sum = NULL,"
           " findings = iif(EXISTS (SELECT 1 FROM summaries WHERE path = ?), NULL, findings)",
           db_text(path));
    DB_RUN(index, "DELETE FROM summaries WHERE path = ?", db_text(path));
    DB_RUN(index, "DELETE FROM files WHERE path = ?", db_text(path));
}

static void store_file(db *index, const char *path, const found_file *found)
{
    listed_state state;
    cJSON *it = read_file(path, found->bytes, &state);
    buffer whole = {0};
    buffer listed = {0};
    buffer keys = {0};
    json_print(&whole, it);
    cJSON *details = cJSON_DetachItemFromObjectCaseSensitive(it, "details");
    json_print(&listed, it);
    append_keys(&keys, details);
    if (whole.failed || listed.failed || keys.failed) {
        fail_out_of_memory(&index->failure);
    }
    bool is_settled = state != LISTED_RUNNING && state != LISTED_UNREADABLE;
    db_begin_write(index);
    forget_file(index, path);
    DB_RUN(index, "INSERT INTO files VALUES (?, ?, 0, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", db_text(path),
           db_int(is_settled ? (int64_t)found->stamp : UNSETTLED_STAMP),
           db_text(buffer_text(&listed) + (listed.size > 0)), db_buffer_text(&keys), argument_text(it, "file"),
           argument_text(it, "state"), argument_text(it, "id"), argument_text(it, "app"), argument_text(it, "build"),
           number_value(it, "started_unix_ms"), number_value(it, "duration_ns"), argument_text(it, "ended"),
           number_value(it, "errors"), number_value(it, "p99_frame_ns"), number_value(it, "bytes"),
           db_int(argument_flag(it, "pinned")), number_value(it, "notes"), argument_text(it, "note"));
    if (details != NULL) {
        DB_RUN(index, "INSERT INTO summaries VALUES (?, ?)", db_text(path), db_buffer_text(&whole));
        DB_RUN(index, "UPDATE whole SET findings = NULL");
    }
    db_end(index);
    buffer_free(&whole);
    buffer_free(&listed);
    buffer_free(&keys);
    cJSON_Delete(details);
    cJSON_Delete(it);
}

/* ---- Bringing the index up to date ---- */

/* Removes the rows of files that have changed or gone, but for the unsettled ones that are still there. Returns how
 * many files are not up to date. */
static size_t forget_changed(db *index, const listing *found)
{
    map stamps = {0};
    buffer path = {0};
    for (size_t i = 0; i < found->files.count; i++) {
        path_of(found, &found->files.items[i], &path);
        if (!map_put(&stamps, path.data, path.size, (int64_t)found->files.items[i].stamp)) {
            fail_out_of_memory(&index->failure);
        }
    }
    size_t current_count = 0;
    buffer outdated = {0};
    db_begin_write(index);
    for (sqlite3_stmt *row = DB_QUERY(index, "SELECT path, stamp FROM files"); db_next(index, row);) {
        const char *known = db_column_text(row, 0);
        int64_t stamp = 0;
        bool is_there = map_get(&stamps, known, strlen(known), &stamp);
        if (is_there && stamp == sqlite3_column_int64(row, 1)) {
            current_count++;
        } else if (!is_there || sqlite3_column_int64(row, 1) != UNSETTLED_STAMP) {
            buffer_append_string(&outdated, known);
        }
    }
    if (outdated.failed) {
        fail_out_of_memory(&index->failure);
    }
    for (bytes paths = bytes_of(outdated.data, outdated.size); paths.left > 0;) {
        forget_file(index, bytes_string(&paths));
    }
    db_end(index);
    buffer_free(&outdated);
    buffer_free(&path);
    map_free(&stamps);
    return found->files.count - current_count;
}

/* A download or a trim has its session's id. Only one file of each id counts: the longest, and the original before a
 * copy of the same length. */
static void mark_copies(db *index)
{
    DB_RUN(index, "UPDATE files SET is_copy = ranked.place > 1 FROM (SELECT path, row_number() OVER (PARTITION BY id"
                  " ORDER BY duration_ns DESC, ended IN ('copied', 'trimmed'), notes DESC, length(path), path) AS place"
                  " FROM files WHERE state IN ('ended', 'unrecovered')) AS ranked"
                  " WHERE ranked.path = files.path AND is_copy != (ranked.place > 1)");
}

/* The sum is of the rows and not of the listing, as another process may have stored what it saw. */
static void settle(db *index)
{
    db_begin_write(index);
    if (DB_NUMBER(index, "SELECT findings IS NULL FROM whole")) {
        mark_copies(index);
    }
    uint64_t sum = 0;
    bool is_settled = true;
    for (sqlite3_stmt *row = DB_QUERY(index, "SELECT stamp FROM files"); db_next(index, row);) {
        sum += (uint64_t)sqlite3_column_int64(row, 0);
        is_settled &= sqlite3_column_int64(row, 0) != UNSETTLED_STAMP;
    }
    DB_RUN(index, "UPDATE whole SET stamp_sum = ?", db_int_if(is_settled, (int64_t)sum));
    db_end(index);
}

/* Each file is stored by itself, so work that is interrupted is not lost. */
static void update(folder_index *self, const listing *found, const folder_request *request, failure *why)
{
    db *index = self->file;
    if (DB_NUMBER(index, "SELECT stamp_sum IS ? FROM whole", db_int((int64_t)found->stamp_sum))) {
        return;
    }
    size_t outdated_count = forget_changed(index, found);
    bool has_limit = request->within_ns != 0 && self->path.size > 0;
    int64_t until_ns = has_limit ? os_monotonic_ns() + request->within_ns : INT64_MAX;
    size_t read_count = 0;
    buffer path = {0};
    for (size_t i = 0; i < found->files.count && db_ok(index) && !has_failed(why); i++) {
        const found_file *file = &found->files.items[i];
        enum { UNKNOWN, OUTDATED, CURRENT };
        int64_t known = DB_NUMBER(index, "SELECT 1 + (stamp = ?) FROM files WHERE path = ?",
                                  db_int((int64_t)file->stamp), db_text(path_of(found, file, &path)));
        if (known == UNKNOWN && os_monotonic_ns() > until_ns && read_count > 0) {
            self->pending_count++;
        } else if (known != CURRENT) {
            store_file(index, buffer_text(&path), file);
            read_count += known == UNKNOWN;
            progress_report(request->progress, (double)read_count / (double)(outdated_count + 1), why);
        }
    }
    buffer_free(&path);
    settle(index);
}

/* ---- The index's own file ---- */

static void remove_if_abandoned(const char *path, const char *name, void *unused)
{
    (void)name, (void)unused;
    os_file_info info;
    if (os_file_stat(path, &info) && os_unix_ns() - info.modified_unix_ns > KEEP_UNCHANGED_INDEX_NS) {
        os_file_remove(path);
    }
}

/* The name stands for the folders, and for everything that decides what is stored of them. The path stays empty if
 * there is no temp folder. */
static void choose_path(buffer *path, const folder_request *request)
{
    if (!os_append_private_temp_folder(path, "porthole-index", &(failure){0})) {
        buffer_clear(path);
        return;
    }
    size_t folder_size = path->size;
    buffer identity = {0};
    buffer_printf(&identity, "%s %d %d %d", PH_VERSION, INDEX_VERSION, SESSION_SUMMARY_VERSION, SESSION_FORMAT_VERSION);
    for (size_t i = 0; i < request->folder_count; i++) {
        buffer_append_string(&identity, request->folders[i]);
    }
    buffer_printf(path, "/%016" PRIx64 ".index", hash_bytes(identity.data, identity.size));
    if (!os_file_stat(buffer_text(path), NULL) && !path->failed) {
        path->data[folder_size] = '\0';
        os_list_folder(path->data, remove_if_abandoned, NULL);
        path->data[folder_size] = '/';
    }
    buffer_free(&identity);
}

/* Whether a file's keys have one of those in a bound list. */
static void sql_shares_key(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const char *keys = text_or((const char *)sqlite3_value_text(values[0]), "");
    const cJSON *list = db_pointer_of(values[1]);
    bool is_shared = list == NULL;
    const cJSON *wanted;
    cJSON_ArrayForEach (wanted, list) {
        is_shared |= strstr(keys, text_or(wanted->valuestring, "")) != NULL;
    }
    sqlite3_result_int(context, is_shared);
}

/* Returns false if the index itself is at fault. It is never synced, since it can be made again. */
static bool try_index(folder_index *self, const listing *found, const folder_request *request, failure *why)
{
    const char *name = self->path.size > 0 ? buffer_text(&self->path) : ":memory:";
    self->pending_count = 0;
    self->file = db_open(name, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &(failure){0});
    if (self->file == NULL) {
        return false;
    }
    sqlite3_busy_timeout(self->file->handle, LOCK_WAIT_MS);
    sqlite3_create_function(self->file->handle, "shares_key", 2, SQLITE_UTF8, NULL, sql_shares_key, NULL, NULL);
    db_script(self->file, "PRAGMA synchronous = OFF");
    if (DB_NUMBER(self->file, "PRAGMA user_version") == 0) {
        db_script(self->file, schema);
    }
    update(self, found, request, why);
    return db_ok(self->file);
}

static void close_file(folder_index *self)
{
    bool is_damaged = self->file != NULL && self->file->failure.kind == FAILURE_BAD_FILE;
    db_close(self->file);
    self->file = NULL;
    if (is_damaged && self->path.size > 0) {
        os_file_remove(buffer_text(&self->path));
    }
}

bool folder_index_open(folder_index *self, const folder_request *request, failure *why)
{
    *self = (folder_index){0};
    listing found = {0};
    if (list_folders(&found, request, why)) {
        self->file_count = (int64_t)found.files.count;
        if (request->folder_count > 0) {
            choose_path(&self->path, request);
        }
        /* A damaged index is removed and made again. If that fails too, one in memory serves this request. */
        enum { ATTEMPTS = 3 };
        for (int attempt = 1; !try_index(self, &found, request, why) && attempt < ATTEMPTS; attempt++) {
            close_file(self);
            if (attempt + 1 == ATTEMPTS) {
                buffer_clear(&self->path);
            }
        }
        if (self->file == NULL) {
            fail_out_of_memory(why);
        }
    }
    ARRAY_FREE(&found.files);
    ARRAY_FREE(&found.siblings);
    buffer_free(&found.names);
    return !has_failed(why) && db_ok(self->file);
}

void folder_index_close(folder_index *self, failure *why)
{
    if (self->file != NULL && !db_ok(self->file)) {
        fail_with(why, FAILURE_SYSTEM, "the folder's index failed; try again: %s", self->file->failure.message);
    }
    close_file(self);
    buffer_free(&self->path);
}

/* ---- Answers ---- */

const char *const folder_sort_names[] = {"started", "app",   "build",  "duration", "ended", "errors",
                                         "p99",     "bytes", "pinned", "notes",    "file",  NULL};
static const char *const sort_columns[] = {
    "started_unix_ms", "app",    "build", "duration_ns", "coalesce(ended, state)", "errors", "p99_frame_ns",
    "bytes",           "pinned", "notes", "file"};
_Static_assert(COUNT_OF(sort_columns) + 1 == COUNT_OF(folder_sort_names), "each name has its column");

#define SQL_FILTERS                                                                                \
    " FROM files WHERE (?1 IS NULL OR app = ?1) AND (?2 IS NULL OR build = ?2)"                    \
    " AND (?3 IS NULL OR ?3 IN (ended, state)) AND (?4 IS NULL OR substr(id, 1, length(?4)) = ?4)" \
    " AND (?5 IS NULL OR path = ?5) AND (?6 IS NULL OR contains(file, ?6) OR contains(app, ?6)"    \
    "  OR contains(build, ?6) OR contains(note, ?6)) AND (?7 IS NULL OR pinned = ?7)"              \
    " AND shares_key(iif(is_copy, '', keys), ?8)"

static sqlite3_stmt *run_filtered(folder_index *self, const char *sql, const cJSON *arguments)
{
    return DB_QUERY(self->file, sql, argument_text(arguments, "app"), argument_text(arguments, "build"),
                    argument_text(arguments, "ended"), argument_text(arguments, "session"),
                    argument_text(arguments, "path"), argument_text(arguments, "q"),
                    db_int_if(json_get(arguments, "pinned") != NULL, argument_flag(arguments, "pinned")),
                    argument_list(arguments, "finding"), db_int(json_get_int(arguments, "limit", -1)),
                    db_int(json_get_int(arguments, "offset", 0)));
}

sqlite3_stmt *folder_index_rows(folder_index *self, const cJSON *arguments)
{
    int sort = text_index(folder_sort_names, json_get_text(arguments, "sort", "started"));
    bool is_ascending = strcmp(json_get_text(arguments, "order", ""), "asc") == 0;
    buffer sql = {0};
    buffer_append_text(&sql,
                       "SELECT iif(is_copy, '{\"is_copy\":true,', '{\"is_copy\":false,') || listed, path" SQL_FILTERS
                       " ORDER BY ");
    if (sort > 0 || is_ascending) {
        buffer_printf(&sql, "%s %s NULLS LAST, ", sort_columns[sort > 0 ? sort : 0], is_ascending ? "ASC" : "DESC");
    }
    buffer_append_text(&sql, "started_unix_ms DESC, path DESC LIMIT ?9 OFFSET ?10");
    sqlite3_stmt *rows = run_filtered(self, buffer_text(&sql), arguments);
    buffer_free(&sql);
    return rows;
}

static cJSON *parse_column(db *index, sqlite3_stmt *row)
{
    const char *text = db_column_text(row, 0);
    failure why = {0};
    cJSON *json = json_parse(text, strlen(text), "a stored summary", &why);
    if (json == NULL) {
        fail_with(&index->failure, FAILURE_BAD_FILE, "%s", why.message);
    }
    return json;
}

cJSON *folder_index_list(folder_index *self, const cJSON *arguments)
{
    cJSON *list = cJSON_CreateArray();
    for (sqlite3_stmt *row = folder_index_rows(self, arguments); db_next(self->file, row);) {
        json_push(list, parse_column(self->file, row));
    }
    return list;
}

int64_t folder_index_count(folder_index *self, const cJSON *arguments)
{
    static const char *const filters[] = {"app", "build", "ended", "session", "path", "q", "pinned", "finding"};
    bool is_filtered = false;
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        is_filtered |= json_get(arguments, filters[i]) != NULL;
    }
    if (!is_filtered) {
        return self->file_count - self->pending_count;
    }
    /* The last two columns only take the values that run_filtered binds for a page. */
    sqlite3_stmt *row = run_filtered(self, "SELECT count(*), ?9, ?10" SQL_FILTERS, arguments);
    int64_t count = db_next(self->file, row) ? sqlite3_column_int64(row, 0) : 0;
    sqlite3_reset(row);
    return count;
}

static cJSON *add_up_summaries(db *index)
{
    playtest *sum = playtest_create();
    sqlite3_stmt *row = DB_QUERY(index, "SELECT summary FROM files JOIN summaries USING (path) WHERE NOT is_copy");
    while (db_next(index, row)) {
        cJSON *summary = parse_column(index, row);
        playtest_add(sum, summary);
        cJSON_Delete(summary);
    }
    return playtest_finish(sum, &index->failure);
}

/* Returns the stored findings, or NULL if they are out of date. */
static cJSON *read_findings(db *index)
{
    sqlite3_stmt *row = DB_QUERY(index, "SELECT findings FROM whole WHERE findings IS NOT NULL");
    cJSON *findings = db_next(index, row) ? parse_column(index, row) : NULL;
    sqlite3_reset(row);
    return findings;
}

static cJSON *make_findings(db *index)
{
    db_begin_write(index);
    mark_copies(index);
    cJSON *findings = add_up_summaries(index);
    buffer text = {0};
    json_print(&text, findings);
    if (!text.failed) {
        DB_RUN(index, "UPDATE whole SET findings = ?", db_buffer_text(&text));
    }
    db_end(index);
    buffer_free(&text);
    return findings;
}

cJSON *folder_index_findings(folder_index *self)
{
    cJSON *findings = read_findings(self->file);
    if (findings == NULL) {
        findings = make_findings(self->file);
    }
    cJSON *left_out = json_add(findings, "left_out", cJSON_CreateObject());
    sqlite3_stmt *row = DB_QUERY(self->file, "SELECT iif(is_copy, 'copy', state), count(*) FROM files"
                                             " WHERE " SQL_IS_LEFT_OUT " GROUP BY 1");
    while (db_next(self->file, row)) {
        json_add(left_out, db_column_text(row, 0), json_int(sqlite3_column_int64(row, 1)));
    }
    return findings;
}

void folder_append_left_out(buffer *out, const cJSON *findings)
{
    const cJSON *left_out = json_get(findings, "left_out");
    const cJSON *state;
    cJSON_ArrayForEach (state, left_out) {
        buffer_printf(out, "%s%" PRId64 " %s%s", state == left_out->child ? "\nFiles that are not counted: " : ", ",
                      json_get_int(left_out, state->string, 0), state->string, state->next == NULL ? "\n" : "");
    }
}
