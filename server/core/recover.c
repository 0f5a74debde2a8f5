/* Recovery: replaying a dead game's journal into its session, marking that as ended, and making it a single file.
 *
 * A running game holds an exclusive lock on its journal, which is how others know that it is alive. Programs that
 * recover take a shared lock, and take turns through SQLite's write lock. The replay is one transaction, so a kill on
 * the way changes nothing. */
#include "server/core/recover.h"
#include "server/core/journal_file.h"

#include "server/core/feature.h"
#include "server/core/journal_check.h"
#include "server/core/single_file.h"
#include "server/os/files.h"
#include "storage/base/text.h"
#include "storage/journal/replay.h"
#include "storage/session/formats.h"
#include "storage/session/vfs.h"

void new_session_id(char id[SESSION_ID_DIGITS + 1])
{
    uint8_t random[SESSION_ID_DIGITS / 2];
    os_random(random, sizeof random);
    for (size_t i = 0; i < sizeof random; i++) {
        snprintf(id + 2 * i, 3, "%02x", random[i]);
    }
}

/* Maps a journal and checks its header. It fails with FAILURE_BUSY while the journal's game is running. */
static bool open_journal(os_mapping *mapping, const char *path, failure *why)
{
    if (!os_mapping_open(mapping, path, why)) {
        return false;
    }
    const journal_header *header = mapping->data;
    if (mapping->size < JOURNAL_HEADER_BYTES + 2 * JOURNAL_CHUNK_BYTES ||
        memcmp(header->magic, JOURNAL_MAGIC, sizeof header->magic) != 0 ||
        header->chunk_count != journal_at(mapping->data, mapping->size).chunk_count ||
        memchr(header->session_path, 0, sizeof header->session_path) == NULL) {
        fail_with(why, FAILURE_BAD_FILE, "%s is cut off, or is not a journal", path);
    } else if (header->version != JOURNAL_VERSION) {
        fail_with(why, FAILURE_CONFLICT, "%s has journal version %u, and this Porthole reads %d", path, header->version,
                  JOURNAL_VERSION);
    }
    if (has_failed(why)) {
        os_mapping_close(mapping);
    }
    return !has_failed(why);
}

/* What is known about the one session that is being recovered. */
typedef struct attempt {
    const char *path;
    char id[SESSION_ID_DIGITS + 1];
    bool is_temp_copy; /* The journal and the features' files then belong to the original. */
    bool had_wal;      /* A -wal file was there before this process opened the session. */
    bool has_ended;
    bool is_in_wal;
    os_mapping mapping;
    failure no_journal; /* The reason that `mapping` is empty. */
    recovery *result;
} attempt;

/* A change that was cut short, as a note can be, is undone by the next connection that may write. */
static void undo_unfinished_change(const char *path)
{
    if (session_has_sibling(path, "-journal")) {
        failure cause = {0};
        db_close(session_open_to_inspect(path, &cause));
        if (cause.kind == FAILURE_SYSTEM) {
            db_close(session_open_to_write(path, &(failure){0}));
        }
    }
}

/* Reads the session's id and whether it has ended. Fails if the file is no session. */
static bool inspect(attempt *self, failure *why)
{
    undo_unfinished_change(self->path);
    self->had_wal = session_has_sibling(self->path, "-wal");
    failure cause = {0};
    db *file = session_open_to_inspect(self->path, &cause);
    if (file == NULL && cause.kind == FAILURE_SYSTEM) { /* This is how a WAL file in a read-only folder fails. */
        file = session_open_immutable(self->path, &(failure){0});
        self->result->is_immutable = true;
    }
    if (file == NULL) {
        return fail_as(why, &cause);
    }
    sqlite3_stmt *row = DB_QUERY(file, "SELECT id, ended IS NOT NULL FROM session");
    if (db_next(file, row)) {
        const char *id = db_column_text(row, 0); /* It goes into a path, so only hex digits are taken. */
        snprintf(self->id, sizeof self->id, "%.*s", (int)strspn(id, "0123456789abcdef"), id);
        self->has_ended = sqlite3_column_int(row, 1);
    }
    sqlite3_reset(row);
    self->is_in_wal = session_is_in_wal(file);
    if (!db_ok(file)) {
        fail_with(why, FAILURE_BAD_FILE, "cannot read a Porthole session from %s: %s", self->path,
                  file->failure.message);
    }
    db_close(file);
    return !has_failed(why);
}

/* The journal in memory is the original. One beside the session may be the crash hook's copy of it. */
static void find_journal(attempt *self)
{
    buffer path = {0};
    bool may_be_beside = true;
    if (journal_file_path_in_memory(&path, self->id)) {
        bool is_open = open_journal(&self->mapping, buffer_text(&path), &self->no_journal);
        may_be_beside = !is_open && self->no_journal.kind == FAILURE_NOT_FOUND;
    }
    if (may_be_beside) {
        self->no_journal.kind = FAILURE_NONE;
        journal_file_path_beside(&path, self->path);
        open_journal(&self->mapping, buffer_text(&path), &self->no_journal);
    }
    const journal_header *header = self->mapping.data;
    if (header != NULL && strncmp(header->session_id, self->id, sizeof header->session_id) != 0) {
        fail_with(&self->no_journal, FAILURE_NOT_FOUND, "%s belongs to another session", buffer_text(&path));
        os_mapping_close(&self->mapping);
    }
    buffer_free(&path);
}

/* If this file is a copy, the original still needs the journal in memory. */
static void remove_journals(attempt *self)
{
    const journal_header *header = self->mapping.data;
    bool is_a_copy = os_file_stat(header->session_path, NULL) && !os_is_same_file(header->session_path, self->path);
    os_mapping_close(&self->mapping);
    buffer path = {0};
    if (!is_a_copy && journal_file_path_in_memory(&path, self->id)) {
        os_file_remove(buffer_text(&path));
    }
    journal_file_path_beside(&path, self->path);
    os_file_remove(buffer_text(&path));
    buffer_free(&path);
}

static const char *ending_of(const journal_header *header)
{
    return atomic_load(&header->crashed) ? "crashed" : "killed";
}

static void replay_journal(attempt *self, db *file)
{
    journal source = journal_at(self->mapping.data, self->mapping.size);
    replay *replaying = format_upgrade(file) ? replay_open(file, &source) : NULL;
    if (replaying != NULL) {
        replay_read(replaying, &(journal_window){0},
                    &source.header->clocks[atomic_load(&source.header->clock_index) % 2]);
        if (replay_finish(replaying, ending_of(source.header))) {
            const char *own_path = self->is_temp_copy ? NULL : self->path;
            EACH_FEATURE(recover, file, source.header, own_path)
        }
    }
    replay_close(replaying);
}

/* Replays the journal if it fits the session. `ended` is read again under the write lock, because another program may
 * have recovered the session meanwhile. */
static void end_with_journal(attempt *self, db *file)
{
    sqlite3_busy_timeout(file->handle, 30000);
    if (!db_begin_write(file) || !DB_NUMBER(file, "SELECT ended IS NULL FROM session")) {
        return;
    }
    journal source = journal_at(self->mapping.data, self->mapping.size);
    journal_fit fit = journal_check(&source, file);
    if (fit == JOURNAL_FITS) {
        replay_journal(self, file);
    } else if (fit == JOURNAL_IS_AHEAD && !self->had_wal) {
        fail_with(&file->failure, FAILURE_BAD_FILE, "it came without its -wal file, which holds its last commits");
    } else if (session_mark_ended(file, ending_of(source.header))) {
        fail_with(&self->result->caveat, FAILURE_NOT_FOUND,
                  "%s never ended, and its journal is from another moment, as after a power cut, so its last moments "
                  "may be missing",
                  self->path);
    }
}

/* With no journal to ask, only SQLite can tell whether the game still has the file open. */
static void end_without_journal(attempt *self, db *file)
{
    sqlite3_busy_timeout(file->handle, 0);
    if (!session_leave_wal(file)) {
        return;
    }
    db_begin_write(file);
    if (DB_NUMBER(file, "SELECT ended IS NULL FROM session") && session_mark_ended(file, "killed")) {
        fail_with(&self->result->caveat, FAILURE_NOT_FOUND, "%s never ended, and %s", self->path,
                  self->had_wal ? "its journal is gone or damaged, so its last moments may be missing"
                                : "came without its -wal file, so its last commits may be missing");
    }
}

/* Ends the session, removes its journal and leaves one file. Whatever goes wrong becomes the result's caveat. */
static recovery_outcome finish(attempt *self)
{
    failure why = {0};
    bool has_journal = self->mapping.data != NULL;
    /* Another user's journal cannot be opened to try its lock, but the session's own lock shows that its game runs. */
    if (!has_journal && self->no_journal.kind == FAILURE_SYSTEM && vfs_is_in_use(self->path)) {
        return RECOVERY_STILL_RUNNING;
    }
    if (!has_journal && self->no_journal.kind != FAILURE_NOT_FOUND && self->no_journal.kind != FAILURE_BAD_FILE) {
        fail_as(&why, &self->no_journal);
    } else if (self->result->is_immutable) {
        fail_with(&why, FAILURE_SYSTEM,
                  "its folder is read-only; copy it, with any -wal and .journal file, to another");
    }
    db *file = NULL;
    if (!has_failed(&why) && !self->has_ended) {
        file = session_open_to_write(self->path, &why);
    }
    if (file != NULL) {
        db_script(file, "PRAGMA synchronous = EXTRA"); /* The journal is removed as soon as this has committed. */
        if (has_journal) {
            end_with_journal(self, file);
        } else {
            end_without_journal(self, file);
        }
        db_end(file);
        fail_as(&why, &file->failure);
        db_close(file);
    }
    if (why.kind == FAILURE_BUSY) {
        return RECOVERY_STILL_RUNNING;
    }
    if (!has_failed(&why) && has_journal && !self->is_temp_copy) {
        remove_journals(self);
    }
    if (has_failed(&why) || !session_make_single_file(self->path, &why)) {
        fail_with(&self->result->caveat, why.kind, "%s was not finished, and its end may be missing: %s", self->path,
                  why.message);
        return RECOVERY_NOT_POSSIBLE;
    }
    return RECOVERY_DONE;
}

/* Inspects the file, and finishes it unless it has ended and is a single file already. */
static bool recover(const char *path, bool is_temp_copy, recovery *result, failure *why)
{
    *result = (recovery){0};
    attempt self = {.path = path, .is_temp_copy = is_temp_copy, .result = result};
    if (!inspect(&self, why)) {
        return false;
    }
    if (result->is_immutable && session_has_sibling(path, "-journal")) {
        result->outcome = RECOVERY_NOT_POSSIBLE;
        result->could_work_on_copy = true;
        fail_with(&result->caveat, FAILURE_BAD_FILE,
                  "a change to %s was cut short, and its folder is read-only; copy it, with its -journal file, to "
                  "another",
                  path);
    } else if (!self.has_ended || self.is_in_wal || (result->is_immutable && self.had_wal)) {
        find_journal(&self);
        /* An open WAL has a -shm file, and with that the file would not have had to be opened as immutable. */
        bool is_game_gone = self.mapping.data != NULL || result->is_immutable;
        result->outcome = finish(&self);
        result->could_work_on_copy = result->outcome == RECOVERY_NOT_POSSIBLE && is_game_gone &&
                                     result->caveat.kind == FAILURE_SYSTEM &&
                                     (self.had_wal || self.mapping.data != NULL);
        os_mapping_close(&self.mapping);
    }
    return true;
}

/* It reads SQLite's header directly, for a file that SQLite refuses. */
static bool is_session_in_wal_mode(const char *path)
{
    enum { WRITE_VERSION_BYTE = 18, WAL_VERSION = 2, APPLICATION_ID_BYTE = 68, HEADER_BYTES = 100 };
    char header[HEADER_BYTES];
    FILE *stream = os_file_open(path, "rb", &(failure){0});
    if (stream == NULL) {
        return false;
    }
    bool is_read = fread(header, sizeof header, 1, stream) == 1;
    fclose(stream);
    return is_read && header[WRITE_VERSION_BYTE] == WAL_VERSION && memcmp(header + APPLICATION_ID_BYTE, "PHOL", 4) == 0;
}

bool recover_session(const char *path, recovery *result, failure *why)
{
    failure cause = {0};
    if (recover(path, false, result, &cause)) {
        return true;
    }
    /* A game that dies during a checkpoint leaves a file that is whole only with its WAL. */
    if (cause.kind == FAILURE_BAD_FILE && !session_has_sibling(path, "-wal") && is_session_in_wal_mode(path)) {
        return fail_with(why, cause.kind, "%s. It was never finished, and came without its -wal file", cause.message);
    }
    return fail_as(why, &cause);
}

static bool copy_with_siblings(const char *path, const char *copy_path, failure *why)
{
    static const char *const suffixes[] = {"", "-wal", "-journal", ".journal"};
    buffer from = {0};
    buffer to = {0};
    for (size_t i = 0; i < COUNT_OF(suffixes) && !has_failed(why); i++) {
        buffer_clear(&from);
        buffer_clear(&to);
        buffer_printf(&from, "%s%s", path, suffixes[i]);
        buffer_printf(&to, "%s%s", copy_path, suffixes[i]);
        if (os_file_stat(buffer_text(&from), NULL)) {
            files_copy(buffer_text(&from), buffer_text(&to), why);
        }
    }
    buffer_free(&from);
    buffer_free(&to);
    return !has_failed(why);
}

bool recover_copy(const char *path, buffer *copy_path, recovery *result)
{
    failure why = {0};
    if (!result->could_work_on_copy || !os_make_temp_file(copy_path, &why)) {
        return false;
    }
    recovery of_copy;
    if (!copy_with_siblings(path, buffer_text(copy_path), &why) ||
        !recover(buffer_text(copy_path), true, &of_copy, &why) || of_copy.outcome == RECOVERY_NOT_POSSIBLE ||
        of_copy.outcome == RECOVERY_STILL_RUNNING) {
        os_file_remove(buffer_text(copy_path));
        return false;
    }
    *result = (recovery){.outcome = RECOVERY_DONE};
    if (has_failed(&of_copy.caveat)) {
        fail_with(&result->caveat, of_copy.caveat.kind,
                  "%s never ended, and its journal is gone or of no use, so its last moments may be missing", path);
    }
    return true;
}

/* A file here may be the game's own database, whose locks it would lose if recover_session opened it directly. */
static void recover_entry(const char *path, const char *name, void *unused)
{
    (void)unused;
    recovery result;
    if (text_ends_with(name, ".db")) {
        recover(path, false, &result, &(failure){0});
    }
}

void recover_folder(const char *folder)
{
    os_list_folder(folder, recover_entry, NULL);
}
