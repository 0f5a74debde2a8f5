/* Connections, cached statements, and rows as JSON. */
#include "storage/session/db.h"

#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/session/vfs.h"

#include <stdio.h>

/* SQLite gives a bound pointer only to a function that asks for it by this type name. */
static const char pointer_type[] = "porthole";

void *db_pointer_of(sqlite3_value *value)
{
    return sqlite3_value_pointer(value, pointer_type);
}

static void sql_listed(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const cJSON *list = db_pointer_of(values[0]);
    int type = sqlite3_value_type(values[1]);
    bool found =
        list == NULL ||
        (type == SQLITE_TEXT && json_lists_text(list, text_or((const char *)sqlite3_value_text(values[1]), ""))) ||
        (type == SQLITE_INTEGER && json_lists_number(list, sqlite3_value_int64(values[1])));
    sqlite3_result_int(context, found);
}

static void sql_contains(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const char *part = (const char *)sqlite3_value_text(values[1]);
    if (part == NULL) {
        sqlite3_result_int(context, true);
        return;
    }
    const char *text = (const char *)sqlite3_value_text(values[0]);
    sqlite3_result_int(context, text != NULL && text_contains(text, part));
}

static void sql_accepts(sqlite3_context *context, int count, sqlite3_value **values)
{
    db_predicate *predicate = count > 0 ? db_pointer_of(values[0]) : NULL;
    sqlite3_result_int(context, predicate != NULL && predicate->test(predicate, values + 1));
}

bool db_check_library(failure *why)
{
    if (sqlite3_libversion_number() < DB_OLDEST_SQLITE) {
        return fail_with(why, FAILURE_SYSTEM, "Porthole needs SQLite 3.33 or later, and this program has SQLite %s",
                         sqlite3_libversion());
    }
    return sqlite3_threadsafe() != 0 ||
           fail_with(why, FAILURE_SYSTEM,
                     "Porthole needs SQLite with threads, and this program's was built with SQLITE_THREADSAFE=0");
}

db *db_open(const char *path, int flags, failure *why)
{
    if (!db_check_library(why)) {
        return NULL;
    }
    db *self = calloc(1, sizeof *self);
    if (self == NULL) {
        fail_out_of_memory(why);
        return NULL;
    }
    if (sqlite3_open_v2(path, &self->handle, flags | SQLITE_OPEN_NOMUTEX, vfs_name()) != SQLITE_OK) {
        db_fail(self);
        fail_with(why, self->failure.kind, "cannot open %s: %s", path, self->failure.message);
        db_close(self);
        return NULL;
    }
    /* A session file may come from anyone, so it gets no way to run code: no triggers, no extensions, and no virtual
     * tables except the two for JSON. */
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_drop_modules(self->handle, (const char *[]){"json_each", "json_tree", NULL});
    sqlite3_busy_timeout(self->handle, 2000);
    const int traits = SQLITE_UTF8 | SQLITE_DIRECTONLY;
    sqlite3_create_function(self->handle, "listed", 2, traits, NULL, sql_listed, NULL, NULL);
    sqlite3_create_function(self->handle, "contains", 2, traits, NULL, sql_contains, NULL, NULL);
    sqlite3_create_function(self->handle, "accepts", -1, traits, NULL, sql_accepts, NULL, NULL);
    return self;
}

void db_close(db *self)
{
    if (self == NULL) {
        return;
    }
    for (size_t i = 0; i < self->statements.count; i++) {
        sqlite3_finalize(self->statements.items[i]);
    }
    ARRAY_FREE(&self->statements);
    map_free(&self->statement_index);
    sqlite3_close_v2(self->handle);
    sqlite3_close_v2(self->unguarded);
    free(self);
}

bool db_fail(db *self)
{
    const char *message = sqlite3_errmsg(self->handle);
    switch (sqlite3_errcode(self->handle) & 0xFF) {
    case SQLITE_NOTADB:
        return fail_with(&self->failure, FAILURE_BAD_FILE, "it is not a SQLite file");
    case SQLITE_CORRUPT:
        return fail_with(&self->failure, FAILURE_BAD_FILE, "the file is cut off or corrupt (%s)", message);
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return fail_with(&self->failure, FAILURE_BUSY, "another program has locked the session file");
    case SQLITE_INTERRUPT:
        return fail_with(&self->failure, FAILURE_TIMEOUT, "the query ran past its time limit and was stopped");
    case SQLITE_FULL:
        return fail_with(&self->failure, FAILURE_SYSTEM, "the disk is full");
    case SQLITE_TOOBIG:
        return fail_with(&self->failure, FAILURE_TOO_LARGE, "a value is past the size limit (%s)", message);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN: {
        int code = sqlite3_system_errno(self->handle);
        if (code != 0) {
            return fail_with_code(&self->failure, code);
        }
        return fail_with(&self->failure, FAILURE_SYSTEM, "%s", message);
    }
    default:
        return fail_with(&self->failure, FAILURE_SYSTEM, "%s", message);
    }
}

/* Returns the cached statement for this text, reset, and prepares it on first use. Returns NULL on failure. */
static sqlite3_stmt *prepared(db *self, const char *sql)
{
    size_t size = strlen(sql);
    int64_t index;
    if (map_get(&self->statement_index, sql, size, &index)) {
        sqlite3_reset(self->statements.items[index]);
        return self->statements.items[index];
    }
    sqlite3_stmt *statement = NULL;
    int code;
    if (self->adapter != NULL) {
        code = self->adapter->prepare(self, sql, &statement);
    } else {
        code = sqlite3_prepare_v3(self->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL);
    }
    if (code != SQLITE_OK) {
        db_fail(self);
    } else if (!ARRAY_PUSH(&self->statements, statement)) {
        sqlite3_finalize(statement);
        fail_out_of_memory(&self->failure);
    } else if (!map_put(&self->statement_index, sql, size, (int64_t)self->statements.count - 1)) {
        fail_out_of_memory(&self->failure);
    }
    return db_ok(self) ? statement : NULL;
}

static int bind_value(sqlite3_stmt *statement, int index, const db_value *value)
{
    switch (value->type) {
    case DB_INT:
        return sqlite3_bind_int64(statement, index, value->number);
    case DB_DOUBLE:
        return sqlite3_bind_double(statement, index, value->real);
    case DB_TEXT:
        return sqlite3_bind_text64(statement, index, value->data, value->size, SQLITE_STATIC, SQLITE_UTF8);
    case DB_BLOB:
        return sqlite3_bind_blob64(statement, index, value->data, value->size, SQLITE_STATIC);
    case DB_POINTER:
        return sqlite3_bind_pointer(statement, index, (void *)value->data, pointer_type, NULL);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

sqlite3_stmt *db_query(db *self, const char *sql, const db_value *values)
{
    if (self->adapter != NULL && strncmp(sql, "BEGIN", strlen("BEGIN")) == 0) {
        self->adapter->before_transaction(self);
    }
    sqlite3_stmt *statement = db_ok(self) ? prepared(self, sql) : NULL;
    for (int i = 0; statement != NULL && values[i].type != DB_END; i++) {
        if (values[i].type != DB_SAME_INT && bind_value(statement, i + 1, &values[i]) != SQLITE_OK) {
            db_fail(self);
            return NULL;
        }
    }
    return statement;
}

bool db_next(db *self, sqlite3_stmt *statement)
{
    if (statement == NULL || !db_ok(self)) {
        return false;
    }
    int code = sqlite3_step(statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE) {
        db_fail(self);
    }
    return code == SQLITE_ROW;
}

/* Estimates the bytes that a row takes in the file, with each value's share of the record header. */
static size_t stored_size(const db_value *values)
{
    size_t size = 0;
    for (; values->type != DB_END; values++) {
        if (values->type == DB_TEXT || values->type == DB_BLOB) {
            size += values->size + 2;
        } else if (values->type == DB_NULL) {
            size += 1;
        } else {
            size += 6;
        }
    }
    return size;
}

bool db_run(db *self, const char *sql, const db_value *values)
{
    if (self->count_insert != NULL && strncmp(sql, "INSERT", strlen("INSERT")) == 0) {
        self->count_insert(sql, stored_size(values));
    }
    sqlite3_stmt *statement = db_query(self, sql, values);
    db_next(self, statement);
    sqlite3_reset(statement);
    return db_ok(self);
}

int64_t db_number(db *self, const char *sql, const db_value *values)
{
    sqlite3_stmt *statement = db_query(self, sql, values);
    int64_t number = db_next(self, statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return number;
}

cJSON *db_object(db *self, const char *sql, const db_value *values)
{
    sqlite3_stmt *statement = db_query(self, sql, values);
    cJSON *object = db_next(self, statement) ? db_row(statement) : NULL;
    sqlite3_reset(statement);
    return object;
}

cJSON *db_objects(db *self, const char *sql, const db_value *values)
{
    cJSON *objects = cJSON_CreateArray();
    for (sqlite3_stmt *statement = db_query(self, sql, values); db_next(self, statement);) {
        json_push(objects, db_row(statement));
    }
    return objects;
}

const char *db_column_text(sqlite3_stmt *statement, int column)
{
    return text_or((const char *)sqlite3_column_text(statement, column), "");
}

bytes db_column_bytes(sqlite3_stmt *statement, int column)
{
    const void *data = sqlite3_column_blob(statement, column);
    return bytes_of(data, (size_t)sqlite3_column_bytes(statement, column));
}

static cJSON *column_json(sqlite3_stmt *statement, int column, const char *hint)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL) {
        return cJSON_CreateNull();
    }
    if (type == SQLITE_FLOAT) {
        return json_double(sqlite3_column_double(statement, column));
    }
    if (type != SQLITE_INTEGER) {
        const char *text = db_column_text(statement, column);
        return strcmp(hint, ":json") == 0 ? json_verbatim(text) : json_text(text);
    }
    int64_t number = sqlite3_column_int64(statement, column);
    if (strcmp(hint, ":severity") == 0) {
        bool is_valid = number >= 0 && number <= 2;
        return json_text(severity_names[is_valid ? number : 2]);
    }
    if (strcmp(hint, ":id") == 0) {
        return json_object_id((uint64_t)number);
    }
    if (strcmp(hint, ":bool") == 0) {
        return cJSON_CreateBool(number != 0);
    }
    return json_int(number);
}

cJSON *db_row(sqlite3_stmt *statement)
{
    cJSON *row = cJSON_CreateObject();
    for (int column = 0, count = sqlite3_column_count(statement); column < count; column++) {
        const char *name = text_or(sqlite3_column_name(statement, column), "");
        size_t size = strcspn(name, ":");
        char key[64] = "";
        memcpy(key, name, min_size(size, sizeof key - 1));
        bool is_left_out =
            sqlite3_column_type(statement, column) == SQLITE_NULL && strcmp(name + size, ":optional") == 0;
        if (!is_left_out) {
            json_add(row, key, column_json(statement, column, name + size));
        }
    }
    return row;
}

bool db_script(db *self, const char *sql)
{
    return db_ok(self) && (sqlite3_exec(self->handle, sql, NULL, NULL, NULL) == SQLITE_OK || db_fail(self));
}

bool db_begin_write(db *self)
{
    if (!sqlite3_get_autocommit(self->handle)) {
        return db_ok(self); /* A transaction is open already. */
    }
    return DB_RUN(self, "BEGIN IMMEDIATE");
}

/* Statements that were left on a row are reset first, as they would keep the file's read lock. */
bool db_end(db *self)
{
    for (size_t i = 0; i < self->statements.count; i++) {
        sqlite3_reset(self->statements.items[i]);
    }
    if (!sqlite3_get_autocommit(self->handle) && !DB_RUN(self, "COMMIT")) {
        sqlite3_exec(self->handle, "ROLLBACK", NULL, NULL, NULL);
    }
    return db_ok(self);
}
