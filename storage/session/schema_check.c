/* Compares what a file's tables are with what the schema says they should be. */
#include "session/schema_check.h"

#include "base/embedded.h"
#include "base/text.h"

#include <stdio.h>

static bool is_our_table(const char *name)
{
    char definition[128];
    snprintf(definition, sizeof definition, "CREATE TABLE %s (", name);
    for (const embedded_file *step = embedded_schema; step->name != NULL; step++) {
        if (text_contains((const char *)step->data, definition)) {
            return true;
        }
    }
    return false;
}

/* A pragma as a statement, since the file could also have a table called pragma_table_xinfo. */
static bool has_computed_column(db *file, const char *table)
{
    enum { HIDDEN_COLUMN = 6 };
    char *sql = sqlite3_mprintf("PRAGMA table_xinfo(%Q)", table);
    sqlite3_stmt *column = NULL;
    if (sql == NULL || sqlite3_prepare_v2(file->handle, sql, -1, &column, NULL) != SQLITE_OK) {
        db_fail(file);
    }
    bool is_found = false;
    while (db_next(file, column)) {
        is_found |= sqlite3_column_int(column, HIDDEN_COLUMN) != 0;
    }
    sqlite3_finalize(column);
    sqlite3_free(sql);
    return is_found;
}

bool session_check_schema(db *file)
{
    sqlite3_stmt *row = DB_QUERY(file, "SELECT name, type = 'table' AND sql LIKE 'CREATE TABLE %' FROM sqlite_master"
                                       " WHERE type COLLATE NOCASE NOT IN ('index', 'trigger')");
    while (db_next(file, row)) {
        const char *name = db_column_text(row, 0);
        if (is_our_table(name) && (sqlite3_column_int(row, 1) == 0 || has_computed_column(file, name))) {
            fail_with(&file->failure, FAILURE_BAD_FILE, "its table %s has been replaced by a view or other SQL", name);
        }
    }
    sqlite3_reset(row);
    return db_ok(file);
}
