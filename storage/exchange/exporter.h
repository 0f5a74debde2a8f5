/* Writes rows to a file as they come. A row is an object as the REST API gives it, with its `kind`. */
#ifndef EXCHANGE_EXPORTER_H
#define EXCHANGE_EXPORTER_H

#include "storage/base/array.h"
#include "storage/base/json.h"
#include "storage/base/map.h"

#include <stdio.h>

enum { EXPORT_VERSION = 1 };

enum { EXPORT_PAGE_ROWS = 2000, EXPORT_MAX_CONTENTS = 16 };

typedef struct exporter exporter;

/* Where an export's rows come from: a server's routes, which cover all the files that it shows. */
typedef struct export_source {
    /* Answers a GET request. The caller frees the answer. Returns NULL on failure. */
    cJSON *(*ask)(struct export_source *self, const char *path, const cJSON *arguments);
    /* Reports progress through the current content, from 0 to 1. Returns false if the export should stop. */
    bool (*report)(struct export_source *self, double fraction);
} export_source;

/* A content is one list that a feature offers for export, such as logs. It is read from a list route, so it holds
 * exactly what that route shows. */
typedef struct export_content {
    const char *name;           /* Its name in the `content` parameter. */
    const char *list;           /* The rows' key, in the route's answer and in JSON. */
    const char *path;           /* The route's path. Default: `list` after a slash. */
    const char *row_kind;       /* The `kind` to give rows that have none. */
    const char *const *filters; /* The route's parameters that an export passes on. Ends with NULL. */
    const char *const *columns; /* Its columns in CSV, ending with NULL. It is NULL if the content fits no table. */
    bool is_default;            /* It is exported when no content is asked for. */
    /* May be NULL. Adds arguments for the route, which the user's filters then replace. */
    void (*add_arguments)(cJSON *arguments);
    /* Calls exporter_row for each row, if those are not simply the rows of the list. It may be NULL. */
    void (*write)(exporter *out, export_source *source, cJSON *arguments);
} export_content;

/* A file format. Its functions append to the exporter's `out`, and all but `row` may be NULL. */
typedef struct export_format {
    const char *name;
    const char *extension;
    const char *media_type;
    bool (*holds)(const export_content *content); /* Default: it holds every content. */
    bool holds_one_content;
    bool takes_all_by_default; /* If no content is asked for, it gets every content that it can hold. */
    void (*begin)(exporter *self, const cJSON *head);
    void (*begin_content)(exporter *self);
    void (*row)(exporter *self, cJSON *row); /* It may change the row. */
    void (*end)(exporter *self);             /* It is also called after a failure, to free `state`. */
} export_format;

/* An export in progress. Set the first four members and zero the rest. */
struct exporter {
    const export_format *format;
    FILE *stream;
    bool is_terminal; /* The stream is a terminal, so control characters are replaced. */
    failure *why;
    buffer out; /* Text that has not been written to the stream yet. */
    const export_content *content;
    const export_content *begun[EXPORT_MAX_CONTENTS]; /* All contents so far. */
    size_t begun_count;
    int64_t rows_in_content;
    int64_t row_count;
    void *state; /* This is the format's own. */
};

/* Starts the file. `head` has app, build, platform, started_unix_ns as a string, clock, and worlds. */
void exporter_begin(exporter *self, const cJSON *head);
void exporter_begin_content(exporter *self, const export_content *content);
/* Whether the export has the content of this name, as far as it has got. */
bool exporter_has_begun(const exporter *self, const char *name);
/* Writes a row of the current content. It may change the row, which the caller still owns. NULL counts as running out
 * of memory. */
void exporter_row(exporter *self, cJSON *row);
/* Finishes the file and frees what the exporter holds, but does not close the stream. Returns false if anything
 * failed. */
bool exporter_end(exporter *self);

#endif
