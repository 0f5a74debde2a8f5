/* Compares what a file's tables are with what the schema says they should be. */
#include "session/schema_check.h"

#include "base/embedded.h"
#include "base/text.h"

#include <stdio.h>

/* `type` is TABLE or VIEW, and `follows` is what the schema has after such a name. */
static bool is_ours(const char *type, const char *name, const char *follows)
{
    char definition[128];
    snprintf(definition, sizeof definition, "CREATE %s %s %s", type, name, follows);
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
        if (is_ours("TABLE", name, "(") && (sqlite3_column_int(row, 1) == 0 || has_computed_column(file, name))) {
            fail_with(&file->failure, FAILURE_BAD_FILE, "its table %s has been replaced by a view or other SQL", name);
        }
    }
    sqlite3_reset(row);
    return db_ok(file);
}

/* Line ends differ between checkouts. */
static void append_without_space(buffer *out, const char *text)
{
    while (*(text += strspn(text, " \t\r\n")) != '\0') {
        size_t size = strcspn(text, " \t\r\n");
        buffer_append(out, text, size);
        text += size;
    }
}

bool session_check_views(db *file)
{
    buffer schema = {0};
    buffer view = {0};
    for (const embedded_file *step = embedded_schema; step->name != NULL; step++) {
        append_without_space(&schema, (const char *)step->data);
    }
    sqlite3_stmt *row = DB_QUERY(file, "SELECT name, sql FROM sqlite_master WHERE type = 'view' COLLATE NOCASE");
    while (db_next(file, row)) {
        const char *name = db_column_text(row, 0);
        buffer_clear(&view);
        append_without_space(&view, db_column_text(row, 1));
        buffer_append_char(&view, ';');
        if (is_ours("VIEW", name, "AS") && strstr(buffer_text(&schema), buffer_text(&view)) == NULL) {
            fail_with(&file->failure, FAILURE_BAD_FILE, "the file's view %s has been replaced by other SQL", name);
        }
    }
    sqlite3_reset(row);
    buffer_free(&schema);
    buffer_free(&view);
    return db_ok(file);
}
