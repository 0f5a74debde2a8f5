/* Imports a file into a new session. A format's reader hands rows to the importer in any order. They wait in a
 * temporary table on disk, so a large file takes little memory, and are then written sorted by time. The importer
 * repairs and truncates text, so a reader need not. */
#ifndef EXCHANGE_IMPORTER_H
#define EXCHANGE_IMPORTER_H

#include "storage/exchange/input.h"
#include "storage/session/batch.h"

/* No time is further from 0 than this, so that the difference of any two fits. */
#define IMPORT_MAX_TIME_NS INT64_C(4000000000000000000)
enum { IMPORT_NO_WORLD = -1, IMPORT_MAX_WORLDS = 10000 };

typedef struct importer importer;
typedef struct import_session import_session;
struct exported_row;

/* ---- Rows ---- */

/* One imported row of any kind. A db_value left zeroed is absent. Each kind decides which members it uses, and for
 * what. */
typedef struct import_row {
    const struct row_kind *kind;
    int64_t time_ns;
    int64_t rank;     /* Orders rows of the same time. Those of equal rank keep their order in the file. */
    int64_t world_id; /* An id from import_world, or IMPORT_NO_WORLD if the kind allows that. */
    int64_t source;   /* An id from import_source. */
    int severity;
    db_value category;
    db_value text;
    db_value end_ns;
    db_value end_text; /* This and the payload may be JSON, so they are never cut short. */
    db_value payload;
    db_value number;
    db_value object;
    db_value object_name;
    db_value object_class;
    db_value frame;
    db_value tick;
    db_value file;
    db_value line;
    db_value thread;
} import_row;

/* A kind of row, such as an event or a log line. The feature that stores it defines it. */
typedef struct row_kind {
    const char *name;       /* Its `kind` in an export, or NULL if it is never exported. */
    const char *counted_as; /* Its key in an import's `imported`. Kinds may share one, or have none. */
    const char *count_sql;  /* Counts the rows of this kind in a session file. May be NULL. */
    const char *source_key; /* The member of an exported row that becomes its source. */
    bool may_lack_world;
    bool may_lack_time;
    /* Fills in the members that only this kind has. If they are not valid, it counts the row as skipped and returns
     * false. */
    bool (*read_exported)(struct exported_row *from, import_row *row);
    /* Rows come in time order, with clean text. `writer` is what the feature's open_writer gave. */
    void (*write)(import_session *session, void *writer, const import_row *row);
} row_kind;

/* ---- Formats ---- */

typedef enum format_match {
    FORMAT_NO_MATCH,
    FORMAT_POSSIBLE, /* The file is read in this format only if no other is certain. */
    FORMAT_CERTAIN,
} format_match;

static inline format_match format_certain_if(bool is_certain)
{
    return is_certain ? FORMAT_CERTAIN : FORMAT_NO_MATCH;
}

typedef struct import_format {
    const char *name;
    /* Names it in the message "it is not a Chrome trace". It is NULL if another format's title covers it. */
    const char *title;
    /* Judges a file by the input's first window. Of equal matches, the first in the list wins. */
    format_match (*match)(const input *start);
    /* Reads the whole input, and calls import_add for each row. */
    void (*read)(importer *self);
    bool writes_session;  /* `read` writes the session file itself, and adds no rows. */
    bool reads_up_to_cut; /* A file that is cut off is not refused. */
} import_format;

/* Detects the format of an opened input. Returns NULL, with the input's failure set, if it is in none. */
const import_format *import_format_of(const input *in);

/* ---- A whole import ---- */

typedef struct import_request {
    FILE *stream;
    const char *path; /* The absolute path of that stream. */
    uint64_t size;
    bool has_wal;            /* A -wal file lies beside it. */
    const char *name;        /* The file's name as the user knows it, as clean text. */
    const char *output_path; /* The absolute path of a new or empty file, which the caller removes after a failure. */
    const char *session_id;
    const char *version; /* The version of this Porthole. */
    progress *progress;
} import_request;

/* Makes a session file from any file that can be imported. Returns {format, imported: {events, ...}, skipped: [{reason,
 * count}], notices, clock, has_wall_clock}, which the caller frees, or NULL on failure. */
cJSON *import_file(const import_request *request, failure *why);

/* ---- What a reader calls ---- */

/* A world or a source. Rows refer to it by index, so a file can name it after its rows. */
typedef struct import_name {
    char *text;
    /* The rest is only for worlds. */
    const char *role;
    bool is_nameless; /* Its name is made up, and is replaced by the file's if it is the only world. */
    bool is_used;
    int64_t begin_ns;
    int64_t end_ns;
} import_name;

typedef struct import_names {
    map ids; /* Maps the reader's key to an index in `list`. */
    ARRAY_OF(import_name) list;
} import_names;

typedef struct import_kind {
    const row_kind *kind;
    size_t feature; /* Its owner's index for feature_exchange_at. */
    int64_t count;  /* How many such rows the session has. */
} import_kind;

/* An import in progress. */
struct importer {
    const import_request *request;
    failure *why;
    input input;
    db *staging;      /* The temporary database in which rows wait to be sorted. */
    db_batch waiting; /* Rows on their way into `staging`. */
    int64_t row_count;
    ARRAY_OF(import_kind) kinds;
    import_names worlds;
    import_names sources;
    cJSON *skipped; /* An array of {reason, count}. */
    cJSON *notices; /* An array of sentences. */
    bool has_invalid_text;
    buffer scratch;
    /* The reader sets the rest, from what it learns about the whole file. */
    const char *format_name; /* Default: the format's name. */
    cJSON *facts;            /* Any of app, build and platform. */
    bool keeps_times;        /* Time 0 is the session's start. Default: the first row is. */
    bool spans_are_calls;    /* A thread's spans nest, as a profiler's do, and so fill the profile too. */
    session_clock clock;     /* Default: SESSION_CLOCK_ELAPSED. */
    int64_t zero_unix_ns;    /* The wall-clock time of time 0, where the clock has one. */
};

/* Set `request`, `why` and `input` first, and zero the rest. Call importer_close even if this fails. */
bool importer_open(importer *self);
void importer_close(importer *self);

/* These return the id of the world or source with a key of the reader's choice. A new key is added with `name`. */
int64_t import_world(importer *self, const char *key, const char *name);
int64_t import_source(importer *self, const char *key, const char *name);
/* Renames a world or a source. It does nothing if `name` is NULL. */
void import_rename(importer *self, import_names *names, int64_t id, const char *name);

/* Repairs a whole buffer as text_mend does, and arranges for a notice to the user if it had invalid text. */
void import_mend(importer *self, buffer *text);

/* Adds a row, and copies its text. Failures go to `why`. */
void import_add(importer *self, const import_row *row);
/* Gives this time to all rows so far. */
void import_move_rows_to(importer *self, int64_t time_ns);
/* These count what is left out. `reason` reads well after "Skipped 3:". */
void import_skip(importer *self, const char *reason);
void import_skip_many(importer *self, const char *reason, int64_t count);
/* Tells the user, in a sentence, of something that was kept but not understood. */
void import_notice(importer *self, const char *format, ...) PRINTF_LIKE(2);

/* ---- Writing the session ---- */

/* The new session, inside its one write transaction. A feature's failures go to `file`. */
struct import_session {
    importer *from;
    db *file;
    db_interner sites;
    ARRAY_OF(void *) writers; /* Each feature's writer, in the order of feature_exchange_at. */
    map object_names;         /* Maps a world and an object to a hash of the object's last name. */
    bool has_rows_without_world;
    int64_t end_ns;
};

/* Returns the value's text, or "" if it is absent. */
const char *import_text(db_value value);
const char *import_source_name(const import_session *session, const import_row *row);
/* Returns the id in `sites` of the row's file and line, or a null if it has no file. */
db_value import_site(import_session *session, const import_row *row);

/* Returns a statement over the rows in time order, for import_next_row. If they span too long for one session, those
 * that lie years from the median are left out. `origin_ns` receives the time that becomes the session's start. */
sqlite3_stmt *import_sorted_rows(importer *self, int64_t *origin_ns);
/* Reads the next row and returns its kind, or NULL at the end. The row's text is valid until the next call. */
import_kind *import_next_row(importer *self, sqlite3_stmt *rows, import_row *row);
/* Sorts the rows into a new session file. */
bool import_write_session(importer *self);

#endif
