/* The one way to run a statement. A connection remembers its first failure and does nothing after it, so callers
 * run their statements and check `failure` once. One thread at a time uses a connection.
 *
 * Besides SQLite's own, statements can use these functions:
 *   listed(?, x)     whether x is in a bound db_list. True where the list is NULL
 *   contains(x, ?)   whether text x has that part, ignoring ASCII case. True where the part is NULL
 *   accepts(?, ...)  what a bound db_predicate says of the other arguments */
#ifndef SESSION_DB_H
#define SESSION_DB_H

#include "storage/base/array.h"
#include "storage/base/bytes.h"
#include "storage/base/json.h"
#include "storage/base/map.h"
#include "storage/session/names.h"

#include <sqlite3.h>

struct db;

/* How a connection to a file of an older format runs today's statements. See session/formats.h. */
typedef struct db_adapter {
    int (*prepare)(struct db *self, const char *sql, sqlite3_stmt **statement);
    void (*before_transaction)(struct db *self);
} db_adapter;

/* A connection to a session file. */
typedef struct db {
    sqlite3 *handle;
    failure failure;
    /* The owner may set this clock, for queries that return a partial answer rather than run long. It may be NULL. */
    int64_t (*clock_ns)(void);
    /* If not NULL, this is called for each INSERT that DB_RUN runs, with an estimate of its size in bytes. */
    void (*count_insert)(const char *sql, size_t size);
    int (*should_stop)(void *owner); /* The owner's progress handler, or NULL. */
    void *owner;
    sqlite3 *unguarded; /* These two belong to storage/sql/sql_functions.c. */
    bool has_guards;
    const void *last_full_batch; /* This belongs to batch.c. */
    const db_adapter *adapter;   /* It is NULL for a file of the current format. */
    map statement_index;         /* Maps a statement's text to its index in `statements`. */
    ARRAY_OF(sqlite3_stmt *) statements;
} db;

/* A value to bind to a statement. Make one with the functions below. */
typedef struct db_value {
    /* DB_END ends a list of values. DB_SAME_INT, which is for batch.c, leaves the previous binding in place. */
    enum { DB_END, DB_NULL, DB_INT, DB_DOUBLE, DB_TEXT, DB_BLOB, DB_POINTER, DB_SAME_INT } type;
    union {
        int64_t number;
        double real;
        size_t size;
    };
    const void *data;
} db_value;

static inline db_value db_null(void)
{
    return (db_value){.type = DB_NULL};
}

static inline db_value db_int(int64_t number)
{
    return (db_value){.type = DB_INT, .number = number};
}

static inline db_value db_int_if(bool present, int64_t number)
{
    return present ? db_int(number) : db_null();
}

/* SQLite stores NaN as NULL. */
static inline db_value db_double(double real)
{
    return (db_value){.type = DB_DOUBLE, .real = real};
}

/* Text and blobs are not copied: they must last until the statement's last step. */
static inline db_value db_text(const char *text)
{
    return text != NULL ? (db_value){.type = DB_TEXT, .data = text, .size = strlen(text)} : db_null();
}

static inline db_value db_buffer_text(const buffer *text)
{
    return (db_value){.type = DB_TEXT, .data = text->data != NULL ? text->data : "", .size = text->size};
}

static inline db_value db_blob(const void *data, size_t size)
{
    return (db_value){.type = DB_BLOB, .data = data != NULL ? data : "", .size = size};
}

/* Binds a C pointer, which one of Porthole's SQL functions reads with db_pointer_of. SQL cannot forge or inspect it. */
static inline db_value db_pointer(const void *pointer)
{
    return pointer != NULL ? (db_value){.type = DB_POINTER, .data = pointer} : db_null();
}

/* Binds a JSON array of numbers or strings for listed(). A NULL list accepts everything. */
static inline db_value db_list(const cJSON *list)
{
    return db_pointer(list);
}

/* A test in C for accepts(). Embed it as the first member of a struct that holds whatever the test needs, and bind that
 * with db_pointer. */
typedef struct db_predicate {
    bool (*test)(struct db_predicate *self, sqlite3_value **values);
} db_predicate;

/* Returns the pointer that db_pointer bound, or NULL for any other value. */
void *db_pointer_of(sqlite3_value *value);

/* SQLite 3.33 is the first version with UPDATE ... FROM. PortholeDependencies.cmake asks for the same. */
#define DB_OLDEST_SQLITE 3033000

/* Fails if the SQLite in this program is too old, or was built without thread support. */
bool db_check_library(failure *why);
/* Opens any SQLite file, and treats it as untrusted. `flags` are those of sqlite3_open_v2. Returns NULL on failure. To
 * open a session, use session.h. */
db *db_open(const char *path, int flags, failure *why);
void db_close(db *self);

static inline bool db_ok(const db *self)
{
    return !has_failed(&self->failure);
}

/* Each macro takes the SQL and then its values. Prepared statements are cached by their text and owned by the
 * connection, so a loop over a statement's rows must not run the same text inside it.
 *
 * DB_QUERY returns a statement for db_next, or NULL on failure. DB_RUN returns whether it succeeded. DB_NUMBER returns
 * the first column of the first row, or 0 for NULL or no row. DB_OBJECT returns the first row as db_row makes it, or
 * NULL for no row, and DB_OBJECTS an array of all rows. The caller frees those two. */
#define DB_QUERY(self, ...) DB_CALL_(db_query, self, __VA_ARGS__, {.type = DB_END})
#define DB_RUN(self, ...) DB_CALL_(db_run, self, __VA_ARGS__, {.type = DB_END})
#define DB_NUMBER(self, ...) DB_CALL_(db_number, self, __VA_ARGS__, {.type = DB_END})
#define DB_OBJECT(self, ...) DB_CALL_(db_object, self, __VA_ARGS__, {.type = DB_END})
#define DB_OBJECTS(self, ...) DB_CALL_(db_objects, self, __VA_ARGS__, {.type = DB_END})
#define DB_CALL_(function, self, sql, ...) function(self, sql, (const db_value[]){__VA_ARGS__})

sqlite3_stmt *db_query(db *self, const char *sql, const db_value *values);
bool db_run(db *self, const char *sql, const db_value *values);
int64_t db_number(db *self, const char *sql, const db_value *values);
cJSON *db_object(db *self, const char *sql, const db_value *values);
cJSON *db_objects(db *self, const char *sql, const db_value *values);

/* Steps to the next row. Returns false at the end and after a failure. `statement` may be NULL. */
bool db_next(db *self, sqlite3_stmt *statement);
/* Returns a column's text, or "" for NULL. It is valid until the next step. */
const char *db_column_text(sqlite3_stmt *statement, int column);
/* Returns a column's bytes, which are valid until the next step. */
bytes db_column_bytes(sqlite3_stmt *statement, int column);
/* The row as an object, keyed by column name. A name may end in a hint, as in `AS "rows:json"`:
 *   :json  the text is JSON   :id  a game's object id   :bool   :severity  0, 1 or 2 as its name
 *   :optional  a NULL is left out */
cJSON *db_row(sqlite3_stmt *statement);

/* Runs several statements that take no values. */
bool db_script(db *self, const char *sql);
/* Records SQLite's latest error as the connection's failure, worded for a user. Returns false. */
bool db_fail(db *self);
/* Begins a write transaction, unless a transaction is open already. */
bool db_begin_write(db *self);
/* Ends the transaction: commits, or rolls back after a failure. The failure stays until the owner clears it. */
bool db_end(db *self);

#endif
