/* Virtual tables that put the same table of many sessions end to end. A test of `session` picks the one file, and other
 * tests for equality are passed on to it, so that its indexes serve a join. */
#include "server/features/playtests/folder_tables.h"

#include "server/features/playtests/listed_file.h"
#include "server/os/os.h"
#include "storage/base/text.h"
#include "storage/session/formats.h"
#include "storage/session/losses.h"
#include "storage/session/schema_check.h"
#include "storage/session/session.h"
#include "storage/session/virtual_tables.h"

enum { MAX_PASSED_TESTS = 8, PICKS_SESSION = 1 };

/* A file that the tables read. */
typedef struct folder_member {
    char *session;
    char *path;
    buffer copy_path; /* A recovered copy is kept, so that a second table need not make it again. */
    bool has_been_read;
    bool has_failed;
} folder_member;

typedef struct table_kind {
    folder_tables *owner;
    char *name;
    cJSON *columns; /* Each has a `name` and a `type`. `session` comes before them. */
} table_kind;

typedef struct folder_table {
    sqlite3_vtab base;
    const table_kind *kind;
} folder_table;

typedef struct folder_cursor {
    sqlite3_vtab_cursor base;
    const table_kind *kind;
    size_t next; /* The members from `next` up to `end` are still to be read. */
    size_t end;
    folder_member *member; /* The one that `file` is of. */
    db *file;
    sqlite3_stmt *row; /* It is NULL at the end. */
    buffer sql;
    sqlite3_value *values[MAX_PASSED_TESTS];
    int value_count;
    buffer row_key;
} folder_cursor;

static void warn(folder_tables *self, const char *path, const char *what, const char *reason)
{
    buffer text = {0};
    buffer_printf(&text, "%s %s: %s", os_path_name(path), what, reason);
    json_push(self->warnings, json_text(buffer_text(&text)));
    buffer_free(&text);
}

/* ---- Planning ---- */

static int connect_table(sqlite3 *handle, void *user, int count, const char *const *words, sqlite3_vtab **out,
                         char **error)
{
    (void)count, (void)words, (void)error;
    const table_kind *kind = user;
    buffer sql = {0};
    buffer_append_text(&sql, "CREATE TABLE x (session TEXT");
    const cJSON *column;
    cJSON_ArrayForEach (column, kind->columns) {
        buffer_printf(&sql, ", \"%s\" %s", json_get_text(column, "name", ""), json_get_text(column, "type", ""));
    }
    buffer_append_char(&sql, ')');
    int code = sqlite3_declare_vtab(handle, buffer_text(&sql));
    buffer_free(&sql);
    if (code != SQLITE_OK) {
        return code;
    }
    folder_table *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return SQLITE_NOMEM;
    }
    self->kind = kind;
    *out = &self->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *self)
{
    free(self);
    return SQLITE_OK;
}

static bool is_plain_equality(sqlite3_index_info *info, int at)
{
    return info->aConstraint[at].usable && info->aConstraint[at].op == SQLITE_INDEX_CONSTRAINT_EQ &&
           sqlite3_stricmp(sqlite3_vtab_collation(info, at), "BINARY") == 0;
}

/* A column that the query does not use is not computed. SQLite's last bit stands for all the later columns. */
static void append_select(buffer *sql, const table_kind *kind, uint64_t used_columns)
{
    buffer_append_text(sql, "SELECT NULL");
    unsigned bit = 0;
    const cJSON *column;
    cJSON_ArrayForEach (column, kind->columns) {
        bit += bit < 63;
        if (used_columns >> bit & 1) {
            buffer_printf(sql, ", \"%s\"", json_get_text(column, "name", ""));
        } else {
            buffer_append_text(sql, ", NULL");
        }
    }
    buffer_printf(sql, " FROM \"%s\" WHERE 1", kind->name);
}

/* The plan is the statement for each file. SQLite makes every test again, so they only have to let enough through. A
 * column with no type is left to it, as the two would compare text with numbers differently. */
static int plan(sqlite3_vtab *table, sqlite3_index_info *info)
{
    const table_kind *kind = ((folder_table *)table)->kind;
    int argument_count = 0;
    for (int i = 0; i < info->nConstraint && argument_count == 0; i++) {
        if (info->aConstraint[i].iColumn == 0 && is_plain_equality(info, i)) {
            info->aConstraintUsage[i].argvIndex = ++argument_count;
            info->idxNum = PICKS_SESSION;
        }
    }
    double file_count = info->idxNum == PICKS_SESSION ? 1 : (double)kind->owner->members.count + 1;
    double rows_per_file = 1000;
    buffer sql = {0};
    append_select(&sql, kind, info->colUsed);
    for (int i = 0; i < info->nConstraint && argument_count < MAX_PASSED_TESTS; i++) {
        int index = info->aConstraint[i].iColumn;
        const cJSON *column = index > 0 ? cJSON_GetArrayItem(kind->columns, index - 1) : NULL;
        if (*json_get_text(column, "type", "") != '\0' && is_plain_equality(info, i)) {
            buffer_printf(&sql, " AND \"%s\" = ?", json_get_text(column, "name", ""));
            info->aConstraintUsage[i].argvIndex = ++argument_count;
            rows_per_file = 10;
        }
    }
    info->estimatedRows = (sqlite3_int64)(file_count * rows_per_file);
    info->estimatedCost = file_count * (rows_per_file + 1000); /* Opening a file costs as much as many rows. */
    info->idxStr = sql.failed ? NULL : sqlite3_mprintf("%s", buffer_text(&sql));
    info->needToFreeIdxStr = true;
    buffer_free(&sql);
    return info->idxStr != NULL ? SQLITE_OK : SQLITE_NOMEM;
}

/* ---- Reading ---- */

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
    folder_cursor *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return SQLITE_NOMEM;
    }
    self->kind = ((folder_table *)table)->kind;
    *out = &self->base;
    return SQLITE_OK;
}

static void forget_values(folder_cursor *self)
{
    sqlite3_reset(self->row);
    self->row = NULL;
    while (self->value_count > 0) {
        sqlite3_value_free(self->values[--self->value_count]);
    }
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    folder_cursor *self = (folder_cursor *)cursor;
    forget_values(self);
    db_close(self->file);
    buffer_free(&self->sql);
    buffer_free(&self->row_key);
    free(self);
    return SQLITE_OK;
}

static db *open_member(folder_tables *owner, folder_member *member, failure *why)
{
    db *file = NULL;
    if (member->copy_path.size > 0) {
        file = session_open_immutable(buffer_text(&member->copy_path), why);
    } else {
        listed_file opened;
        listed_file_open(&opened, member->path);
        file = opened.file;
        member->copy_path = opened.copy_path;
        if (file == NULL) {
            fail_as(why, &opened.problem);
        }
    }
    if (file != NULL) {
        file->should_stop = owner->file->should_stop;
        file->owner = owner->file->owner;
        sqlite3_progress_handler(file->handle, 100, file->should_stop, file->owner);
        session_check_views(file);
        tables_add_all(file);
    }
    if (file != NULL && !member->has_been_read) {
        member->has_been_read = true;
        cJSON *losses = losses_warnings(file, os_path_name(member->path));
        json_move_items(owner->warnings, losses);
        cJSON_Delete(losses);
    }
    return file;
}

/* The file stays open for the next search, which in a join is likely to be in the same one. */
static void start_member(folder_cursor *self, folder_member *member)
{
    folder_tables *owner = self->kind->owner;
    if (member != self->member) {
        failure why = {0};
        db_close(self->file);
        self->member = member;
        self->file = open_member(owner, member, &why);
        if (self->file == NULL) {
            member->has_failed = true;
            warn(owner, member->path, "is left out", why.message);
            return;
        }
    }
    self->row = DB_QUERY(self->file, buffer_text(&self->sql));
    for (int i = 0; i < self->value_count && self->row != NULL; i++) {
        sqlite3_bind_value(self->row, i + 1, self->values[i]);
    }
}

/* A file that turns out to be damaged gets a warning, and the others are still read. */
static int next_row(sqlite3_vtab_cursor *cursor)
{
    folder_cursor *self = (folder_cursor *)cursor;
    folder_tables *owner = self->kind->owner;
    while (self->row == NULL || !db_next(self->file, self->row)) {
        self->row = NULL;
        if (owner->file->should_stop != NULL && owner->file->should_stop(owner->file->owner)) {
            return SQLITE_INTERRUPT;
        }
        if (self->file != NULL && !db_ok(self->file) && !self->member->has_failed) {
            self->member->has_failed = true;
            warn(owner, self->member->path, "could not be read to its end", self->file->failure.message);
        }
        if (self->next == self->end) {
            break;
        }
        folder_member *member = &owner->members.items[self->next++];
        if (!member->has_failed) {
            start_member(self, member);
        }
    }
    return SQLITE_OK;
}

static int start_search(sqlite3_vtab_cursor *cursor, int flags, const char *sql, int count, sqlite3_value **values)
{
    folder_cursor *self = (folder_cursor *)cursor;
    const folder_tables *owner = self->kind->owner;
    forget_values(self);
    self->next = 0;
    self->end = owner->members.count;
    if (flags == PICKS_SESSION) {
        const char *session = text_or((const char *)sqlite3_value_text(values[0]), "");
        int64_t index = 0;
        bool is_known = map_get(&owner->member_index, session, strlen(session), &index);
        self->next = (size_t)index;
        self->end = is_known ? self->next + 1 : self->next;
    }
    for (int i = flags == PICKS_SESSION; i < count; i++) {
        sqlite3_value *copy = sqlite3_value_dup(values[i]);
        if (copy == NULL) {
            return SQLITE_NOMEM;
        }
        self->values[self->value_count++] = copy;
    }
    buffer_clear(&self->sql);
    buffer_append_text(&self->sql, sql);
    return self->sql.failed ? SQLITE_NOMEM : next_row(cursor);
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
    return ((folder_cursor *)cursor)->row == NULL;
}

static int give_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
    const folder_cursor *self = (folder_cursor *)cursor;
    if (column == 0) {
        sqlite3_result_text(context, self->member->session, -1, SQLITE_STATIC);
    } else {
        sqlite3_result_value(context, sqlite3_column_value(self->row, column));
    }
    return SQLITE_OK;
}

static void append_value(buffer *key, sqlite3_stmt *row, int column)
{
    int64_t type = sqlite3_column_type(row, column);
    buffer_append(key, &type, sizeof type);
    if (type == SQLITE_INTEGER) {
        buffer_append(key, &(int64_t){sqlite3_column_int64(row, column)}, sizeof(int64_t));
    } else if (type == SQLITE_FLOAT) {
        buffer_append(key, &(double){sqlite3_column_double(row, column)}, sizeof(double));
    } else if (type != SQLITE_NULL) {
        bytes value = db_column_bytes(row, column);
        buffer_append(key, &value.left, sizeof value.left);
        buffer_append(key, value.at, value.left);
    }
}

/* For an OR, and for a RIGHT or FULL JOIN, SQLite asks whether another search has given this row already. A view has no
 * ids, but rows that are equal in all the columns that the query uses are found by the same searches. */
static int give_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *out)
{
    folder_cursor *self = (folder_cursor *)cursor;
    buffer_clear(&self->row_key);
    buffer_append_string(&self->row_key, self->member->session);
    for (int column = 1; column < sqlite3_column_count(self->row); column++) {
        append_value(&self->row_key, self->row, column);
    }
    *out = (sqlite3_int64)hash_bytes(self->row_key.data, self->row_key.size);
    return self->row_key.failed ? SQLITE_NOMEM : SQLITE_OK;
}

static const sqlite3_module module = {
    .xConnect = connect_table,
    .xBestIndex = plan,
    .xDisconnect = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_search,
    .xNext = next_row,
    .xEof = is_at_end,
    .xColumn = give_column,
    .xRowid = give_row_id,
};

/* ---- Setting up ---- */

static void free_kind(void *user)
{
    table_kind *kind = user;
    free(kind->name);
    cJSON_Delete(kind->columns);
    free(kind);
}

/* The tables are those of an empty session. A view does not give the type of a column that it computes. Among those,
 * `object` has to be text, so that `object = 7` finds '7'. */
static void add_tables(folder_tables *self)
{
    db *model = db_open(":memory:", SQLITE_OPEN_READWRITE, &self->file->failure);
    if (model == NULL) {
        return;
    }
    format_upgrade(model);
    tables_add_all(model);
    sqlite3_stmt *row = DB_QUERY(model, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"
                                        " UNION SELECT name FROM pragma_module_list"
                                        " WHERE name NOT GLOB 'json*' AND name NOT GLOB 'pragma_*'");
    while (db_next(model, row)) {
        const char *name = db_column_text(row, 0);
        table_kind *kind = malloc(sizeof *kind);
        if (kind == NULL) {
            fail_out_of_memory(&model->failure);
            break;
        }
        *kind = (table_kind){self, text_copy(name),
                             DB_OBJECTS(model,
                                        "SELECT name, iif(name = 'object' AND type = '', 'TEXT', type) AS type"
                                        " FROM pragma_table_info(?)",
                                        db_text(name))};
        if (kind->name == NULL) {
            fail_out_of_memory(&model->failure);
        }
        if (sqlite3_create_module_v2(self->file->handle, name, &module, kind, free_kind) != SQLITE_OK) {
            fail_out_of_memory(&model->failure);
        }
    }
    fail_as(&self->file->failure, &model->failure);
    db_close(model);
}

/* The names are also those of a listed file's members. */
static const char sessions_schema[] =
    "CREATE TABLE sessions (session TEXT UNIQUE, id TEXT, file TEXT, path TEXT, state TEXT, problem TEXT,"
    " is_copy INTEGER, app TEXT, build TEXT, platform TEXT, format_version INTEGER, started_unix_ms INTEGER,"
    " duration_ns INTEGER, ended TEXT, errors INTEGER, frames INTEGER, median_frame_ns INTEGER, p99_frame_ns INTEGER,"
    " dropped INTEGER, bytes INTEGER, pinned INTEGER, notes INTEGER)";

static void insert_session(db *file, const cJSON *listed, const char *session)
{
#define TEXT_OF(key) db_text(json_get_text(listed, key, NULL))
#define NUMBER_OF(key) db_int_if(cJSON_IsNumber(json_get(listed, key)), json_get_int(listed, key, 0))
#define FLAG_OF(key) db_int(cJSON_IsTrue(json_get(listed, key)))
    DB_RUN(file, "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           db_text(session), TEXT_OF("id"), TEXT_OF("file"), TEXT_OF("path"), TEXT_OF("state"), TEXT_OF("problem"),
           FLAG_OF("is_copy"), TEXT_OF("app"), TEXT_OF("build"), TEXT_OF("platform"), NUMBER_OF("format_version"),
           NUMBER_OF("started_unix_ms"), NUMBER_OF("duration_ns"), TEXT_OF("ended"), NUMBER_OF("errors"),
           NUMBER_OF("frames"), NUMBER_OF("median_frame_ns"), NUMBER_OF("p99_frame_ns"), NUMBER_OF("dropped"),
           NUMBER_OF("bytes"), FLAG_OF("pinned"), NUMBER_OF("notes"));
}

/* A file's `session` is its id. One that is not read has none, so that no join finds it. */
static void add_file(folder_tables *self, const cJSON *listed, const char *path)
{
    const char *id = json_get_text(listed, "id", NULL);
    const char *problem = json_get_text(listed, "problem", NULL);
    if (id == NULL || cJSON_IsTrue(json_get(listed, "is_copy")) ||
        map_get(&self->member_index, id, strlen(id), &(int64_t){0})) {
        insert_session(self->file, listed, NULL);
        warn(self, path, "is left out", id == NULL ? text_or(problem, "") : "another file has the same session");
        return;
    }
    if (problem != NULL) {
        warn(self, path, "is incomplete", problem);
    }
    insert_session(self->file, listed, id);
    folder_member member = {.session = text_copy(id), .path = text_copy(path)};
    if (member.session == NULL || member.path == NULL ||
        !map_put(&self->member_index, id, strlen(id), (int64_t)self->members.count) ||
        !ARRAY_PUSH(&self->members, member)) {
        free(member.session);
        free(member.path);
        fail_out_of_memory(&self->file->failure);
    }
}

bool folder_tables_open(folder_tables *self, folder_index *index, failure *why)
{
    *self = (folder_tables){.file = db_open(":memory:", SQLITE_OPEN_READWRITE, why), .warnings = cJSON_CreateArray()};
    if (self->file == NULL) {
        return false;
    }
    db_script(self->file, sessions_schema);
    cJSON *oldest_first = cJSON_CreateObject();
    json_add(oldest_first, "order", json_text("asc"));
    for (sqlite3_stmt *row = folder_index_rows(index, oldest_first); db_next(index->file, row);) {
        const char *text = db_column_text(row, 0);
        cJSON *listed = json_parse(text, strlen(text), "a stored summary", &self->file->failure);
        add_file(self, listed, db_column_text(row, 1));
        cJSON_Delete(listed);
    }
    cJSON_Delete(oldest_first);
    add_tables(self);
    db_script(self->file, "PRAGMA query_only = ON");
    return db_ok(self->file) || fail_as(why, &self->file->failure);
}

void folder_tables_close(folder_tables *self)
{
    db_close(self->file);
    for (size_t i = 0; i < self->members.count; i++) {
        folder_member *member = &self->members.items[i];
        listed_file_close(&(listed_file){.copy_path = member->copy_path});
        free(member->session);
        free(member->path);
    }
    ARRAY_FREE(&self->members);
    map_free(&self->member_index);
    cJSON_Delete(self->warnings);
}
