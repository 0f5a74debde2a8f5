/* The sessions of some folders, each read only once. Their summaries are kept in a SQLite file in the temp folder,
 * which several threads and processes may share, and which can be removed at any time.
 *
 * Opening the index compares each file's size and times with those that it was read at, so no answer is stale. */
#ifndef PLAYTESTS_FOLDER_INDEX_H
#define PLAYTESTS_FOLDER_INDEX_H

#include "storage/base/progress.h"
#include "storage/session/db.h"

/* What a list can be sorted by, and then NULL. */
extern const char *const folder_sort_names[];

typedef struct folder_request {
    char *const *folders; /* Absolute paths. */
    size_t folder_count;
    progress *progress; /* Optional. */
    int64_t within_ns;  /* If not 0, files that have not been read after this long are left pending. */
} folder_request;

typedef struct folder_index {
    db *file;
    buffer path;
    int64_t file_count;
    int64_t pending_count; /* Those of `file_count` that no answer includes yet. */
} folder_index;

/* Brings the index up to date. Always call folder_index_close afterwards, which passes on any later failure. */
bool folder_index_open(folder_index *self, const folder_request *request, failure *why);
void folder_index_close(folder_index *self, failure *why);

/* Returns a statement for db_next. Its second column is a path, and its first is that file as JSON: its summary without
 * `details`, if it has one, and file, path, bytes, state, problem and is_copy. `arguments` are those of GET /sessions,
 * and may be NULL. Without a `limit` it gives all. */
sqlite3_stmt *folder_index_rows(folder_index *self, const cJSON *arguments);
/* The same rows as an array. */
cJSON *folder_index_list(folder_index *self, const cJSON *arguments);
/* How many files match the filters among those arguments. */
int64_t folder_index_count(folder_index *self, const cJSON *arguments);
/* Returns the answer of playtest_finish, and `left_out`, which counts the files that take no part by their state. */
cJSON *folder_index_findings(folder_index *self);

/* Appends a line that gives those counts, if there are any. */
void folder_append_left_out(buffer *out, const cJSON *findings);

#endif
