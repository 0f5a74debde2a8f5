/* Creating, checking and ending session files. */
#include "storage/session/session.h"

#include "storage/session/formats.h"
#include "storage/session/schema_check.h"
#include "storage/session/vfs.h"

#include <stdio.h>

static const char write_settings[] = "PRAGMA secure_delete = OFF; PRAGMA cache_size = -3072; PRAGMA fullfsync = ON;"
                                     "PRAGMA journal_size_limit = 33554432; PRAGMA ignore_check_constraints = ON;";
/* In WAL mode a power cut cannot corrupt the file even if commits are not synced, and a background thread syncs them
 * later. Outside WAL mode each commit has to wait for the disk, except in a file that nobody has been given yet. */
static const char sync_in_wal[] = "PRAGMA synchronous = NORMAL";
static const char sync_each_commit[] = "PRAGMA synchronous = EXTRA";
static const char sync_never[] = "PRAGMA synchronous = OFF";
/* A file may be damaged or hostile, so SQLite checks each page's cells, and does not map a file that could shrink under
 * it. */
static const char read_settings[] = "PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0; PRAGMA cache_size = -2048;";

#define READING "read a Porthole session from"
#define OTHER_DATABASE "it is another program's SQLite file"

/* Returns `file`, or closes it and returns NULL if it has failed. */
static db *unless_failed(db *file, const char *doing, const char *path, failure *why)
{
    if (file != NULL && !db_ok(file)) {
        fail_with(why, file->failure.kind, "cannot %s %s: %s", doing, path, file->failure.message);
        db_close(file);
        return NULL;
    }
    return file;
}

db *session_create(const char *path, const session_facts *facts, failure *why)
{
    db *file = db_open(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, why);
    if (file == NULL) {
        return NULL;
    }
    char layout[64];
    snprintf(layout, sizeof layout, "PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE;",
             facts->page_bytes != 0 ? facts->page_bytes : 16384);
    db_script(file, layout);
    db_script(file, write_settings);
    db_script(file, sync_never);
    db_begin_write(file);
    format_upgrade(file);
    DB_RUN(file, "INSERT INTO session (id, app, build, platform, version, started_unix_ns) VALUES (?, ?, ?, ?, ?, ?)",
           db_text(facts->id), db_text(facts->app), db_text(facts->build), db_text(facts->platform),
           db_text(facts->version), db_int(facts->started_unix_ns));
    db_end(file);
    return unless_failed(file, "create", path, why);
}

/* Fails the connection unless the file is a session in a format that this Porthole can read. */
static void check_format(db *file)
{
    int64_t application = DB_NUMBER(file, "PRAGMA application_id");
    int64_t version = DB_NUMBER(file, "PRAGMA user_version");
    if (application != SESSION_APPLICATION_ID || version < 1) {
        fail_with(&file->failure, FAILURE_BAD_FILE, "%s",
                  DB_NUMBER(file, "PRAGMA page_count") == 0 ? "it is empty" : OTHER_DATABASE);
    } else if (version > SESSION_FORMAT_VERSION) {
        fail_with(&file->failure, FAILURE_BAD_FILE,
                  "its format version is %lld, and this Porthole reads up to %d; use a newer Porthole",
                  (long long)version, SESSION_FORMAT_VERSION);
    } else if (!session_check_schema(file) ||
               DB_NUMBER(file, "SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name = 'session'") != 1 ||
               DB_NUMBER(file, "SELECT count(*) FROM session") != 1) {
        fail_with(&file->failure, FAILURE_BAD_FILE, "its session table is damaged");
    }
}

/* `name` is what SQLite opens, which may be a URI. `path` is for messages. */
static db *open_checked(const char *name, const char *path, int flags, failure *why)
{
    /* A folder of sessions may hold the game's own database, which SQLite must not open and close. */
    foreign_kind foreign = vfs_foreign_kind(path, SESSION_APPLICATION_ID);
    if (foreign != FOREIGN_NOT_KNOWN) {
        fail_with(why, FAILURE_BAD_FILE, "cannot " READING " %s: %s", path,
                  foreign == FOREIGN_DATABASE ? OTHER_DATABASE : "it is not a SQLite file");
        return NULL;
    }
    db *file = db_open(name, flags, why);
    if (file != NULL) {
        session_load_schema(file);
        db_script(file, read_settings);
        check_format(file);
        if ((flags & SQLITE_OPEN_READWRITE) && session_check_indexes(file)) {
            db_script(file, write_settings);
            db_script(file, session_is_in_wal(file) ? sync_in_wal : sync_each_commit);
        }
    }
    return unless_failed(file, READING, path, why);
}

static db *adapted(db *file, const char *path, failure *why)
{
    if (file != NULL) {
        format_adapt(file);
    }
    return unless_failed(file, READING, path, why);
}

db *session_open_to_inspect(const char *path, failure *why)
{
    return open_checked(path, path, SQLITE_OPEN_READONLY, why);
}

db *session_open_to_read(const char *path, failure *why)
{
    return adapted(session_open_to_inspect(path, why), path, why);
}

db *session_open_to_write(const char *path, failure *why)
{
    return adapted(open_checked(path, path, SQLITE_OPEN_READWRITE, why), path, why);
}

db *session_open_copy(const char *path, failure *why)
{
    db *file = session_open_to_write(path, why);
    if (file != NULL) {
        db_script(file, sync_never);
    }
    return file;
}

/* The path goes into a URI, so the characters that are special there are escaped. */
db *session_open_immutable(const char *path, failure *why)
{
    buffer uri = {0};
    buffer_append_text(&uri, "file:");
    for (const char *at = path; *at != '\0'; at++) {
        if (strchr("%?#", *at) != NULL) {
            buffer_printf(&uri, "%%%02X", *at);
        } else {
            buffer_append_char(&uri, *at);
        }
    }
    buffer_append_text(&uri, "?immutable=1");
    db *file = open_checked(buffer_text(&uri), path, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, why);
    buffer_free(&uri);
    return adapted(file, path, why);
}

static bool journal_mode_is(db *file, const char *pragma, const char *mode)
{
    sqlite3_stmt *row = DB_QUERY(file, pragma);
    bool is = db_next(file, row) && strcmp(db_column_text(row, 0), mode) == 0;
    sqlite3_reset(row);
    return is;
}

bool session_enter_wal(db *file)
{
    return journal_mode_is(file, "PRAGMA journal_mode = WAL", "wal") ||
           fail_with(&file->failure, FAILURE_SYSTEM, "its file system does not support SQLite's WAL mode");
}

bool session_is_in_wal(db *file)
{
    return journal_mode_is(file, "PRAGMA journal_mode", "wal");
}

bool session_leave_wal(db *file)
{
    return journal_mode_is(file, "PRAGMA journal_mode = DELETE", "delete") ||
           fail_with(&file->failure, FAILURE_BUSY, "another program has the session file open");
}

static bool sync_part(db *file, int which_pointer)
{
    sqlite3_file *part = NULL;
    sqlite3_file_control(file->handle, "main", which_pointer, (void *)&part);
    return part != NULL && part->pMethods != NULL && part->pMethods->xSync(part, SQLITE_SYNC_FULL) == SQLITE_OK;
}

bool session_sync_file(db *file)
{
    return sync_part(file, SQLITE_FCNTL_FILE_POINTER);
}

bool session_sync_wal(db *file)
{
    return sync_part(file, SQLITE_FCNTL_JOURNAL_POINTER);
}

bool session_mark_ended(db *file, const char *how)
{
    format_upgrade(file);
    DB_RUN(file, "UPDATE session SET ended = ? WHERE ended IS NULL", db_text(how));
    return db_script(file, "UPDATE worlds SET end_ns = (SELECT end_ns FROM session) WHERE end_ns IS NULL;"
                           "DELETE FROM journal_progress; DELETE FROM journal_sites;");
}

bool session_copy(db *file, const char *path)
{
    if (!format_copy(file, path)) {
        return false;
    }
    db *copy = session_open_copy(path, &file->failure);
    if (copy != NULL) {
        db_begin_write(copy);
        session_mark_ended(copy, "copied");
        db_end(copy);
        fail_as(&file->failure, &copy->failure);
    }
    db_close(copy);
    return db_ok(file);
}
