/* Tells what a file is, and finds the way to read it that leaves no trace. */
#include "server/features/playtests/listed_file.h"

#include "server/core/journal_file.h"
#include "server/core/recover.h"
#include "server/core/single_file.h"
#include "server/os/os.h"
#include "storage/session/vfs.h"

const char *const listed_state_names[] = {"ended",   "unrecovered", "running",    "corrupt",
                                          "foreign", "newer",       "unreadable", NULL};

/* How session_open_immutable ends its message for a file that is whole, but that it does not read. */
static const struct {
    const char *words;
    listed_state state;
} refusals[] = {
    {"it is not a SQLite file", LISTED_FOREIGN},
    {"it is another program's SQLite file", LISTED_FOREIGN},
    {"it is empty", LISTED_FOREIGN},
    {"its format version is ", LISTED_NEWER},
};

void listed_file_fail(listed_file *self, const failure *cause)
{
    bool lacks_schema = strncmp(cause->message, "no such ", strlen("no such ")) == 0; /* These are SQLite's words. */
    bool may_pass = (cause->kind == FAILURE_SYSTEM && !lacks_schema) || cause->kind == FAILURE_BUSY;
    self->state = may_pass ? LISTED_UNREADABLE : LISTED_CORRUPT;
    self->problem = *cause;
}

/* The list names the file already, so the problem is only the part of the message that follows the path. */
static void refuse(listed_file *self, const char *path, const failure *cause)
{
    const char *named = strstr(cause->message, path);
    const char *reason = named != NULL ? named + strlen(path) : cause->message;
    reason += strspn(reason, ": ");
    failure shortened = {0};
    fail_with(&shortened, cause->kind, "%s", reason);
    listed_file_fail(self, &shortened);
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        if (strncmp(reason, refusals[i].words, strlen(refusals[i].words)) == 0) {
            self->state = refusals[i].state;
        }
    }
}

/* A game holds a lock on its session, and one on its journal, which on Windows is the only one that can be tested. */
static bool is_being_recorded(const char *path)
{
    if (vfs_is_in_use(path)) {
        return true;
    }
    buffer journal_path = {0};
    journal_file_path_beside(&journal_path, path);
    os_mapping mapping = {0};
    failure why = {0};
    if (os_mapping_open(&mapping, buffer_text(&journal_path), &why)) {
        os_mapping_close(&mapping);
    }
    buffer_free(&journal_path);
    return why.kind == FAILURE_BUSY;
}

static bool open_running(listed_file *self, const char *path)
{
    self->file = is_being_recorded(path) ? session_open_to_read(path, &(failure){0}) : NULL;
    if (self->file != NULL) {
        self->state = LISTED_RUNNING;
    }
    return self->file != NULL;
}

/* Where no copy can be recovered, the file stays as far as it can be read alone. */
static void open_recovered_copy(listed_file *self, const char *path)
{
    recovery result = {.could_work_on_copy = true};
    db *copy = NULL;
    if (recover_copy(path, &self->copy_path, &result)) {
        copy = session_open_immutable(buffer_text(&self->copy_path), &(failure){0});
    } else {
        buffer_free(&self->copy_path);
    }
    if (copy != NULL) {
        db_close(self->file);
        self->file = copy;
        self->problem = result.caveat;
    } else if (self->file != NULL) {
        fail_with(&self->problem, FAILURE_SYSTEM, "no copy of it could be recovered, so its end may be missing");
    }
    if (self->file != NULL) {
        self->state = LISTED_UNRECOVERED;
    }
}

/* An ordinary connection to a file in WAL mode would create or change the files beside it, and an immutable one does
 * not. If someone writes meanwhile, the file's time changes, and the next listing reads it again. */
void listed_file_open(listed_file *self, const char *path)
{
    *self = (listed_file){.state = LISTED_ENDED};
    bool has_wal = session_has_sibling(path, "-wal");
    failure cause = {0};
    db *alone = session_open_immutable(path, &cause);
    if (alone == NULL) {
        refuse(self, path, &cause);
    }
    /* A file can look corrupt without its WAL, or without the rollback journal of a change that was cut short. */
    bool is_unfinished = has_wal || session_has_sibling(path, "-journal") ||
                         (alone != NULL && DB_NUMBER(alone, "SELECT ended IS NULL FROM session"));
    bool is_ours = self->state == LISTED_ENDED || self->state == LISTED_CORRUPT;
    if (is_ours && has_wal && open_running(self, path)) {
        self->problem = (failure){0};
        db_close(alone);
        return;
    }
    self->file = alone;
    if (is_ours && is_unfinished) {
        open_recovered_copy(self, path);
    }
}

void listed_file_close(listed_file *self)
{
    db_close(self->file);
    self->file = NULL;
    if (self->copy_path.size > 0) {
        os_file_remove(buffer_text(&self->copy_path));
    }
    buffer_free(&self->copy_path);
}
