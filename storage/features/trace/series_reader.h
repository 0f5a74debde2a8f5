/* The state that one query shares while it reads a world's write trace. The file is not trusted. */
#ifndef TRACE_SERIES_READER_H
#define TRACE_SERIES_READER_H

#include "storage/features/trace/trace_records.h"
#include "storage/session/db.h"

/* Steps count from 1, and none is above this. */
#define TRACE_LAST_STEP (INT64_MAX >> 2)

typedef struct cause_name {
    char *text;
    /* "stage", "one_of", "between", "unknown", "tracked", "untracked", "forgotten" or "dashboard" */
    const char *kind;
    uint64_t hash; /* A hash of the text, by which the same stage is found in another file. */
} cause_name;

/* A row of trace_pieces. */
typedef struct piece_place {
    int64_t id;
    int64_t field_id;
    int bucket;
} piece_place;

typedef ARRAY_OF(piece_place) piece_list;

/* Set the first two members and zero the rest. Failures go to the connection. */
typedef struct trace_reader {
    db *file;
    int64_t world_id;
    struct ZSTD_DCtx_s *decompressor;
    buffer compressed;
    size_t bytes_held; /* The memory that its scanners hold. */
    map cause_index;
    ARRAY_OF(cause_name) causes;
    piece_list pieces;
    bool has_listed_pieces;
    struct layout_cache *layouts; /* It belongs to stored_layouts.c. */
} trace_reader;

void trace_reader_free(trace_reader *self);
/* Returns the name of a trace_cause or a stage. Its text is valid as long as the reader. */
cause_name trace_cause_name(trace_reader *self, int64_t cause);
bool trace_fail_as_corrupt(trace_reader *self);

/* Returns the file's pieces in their order. The table has no index, which would slow each commit, so it is read once
 * for all of a query's series. */
const piece_list *trace_pieces_of(trace_reader *self);
/* Returns a mask with a bit for each bucket in which the field has a series. */
uint32_t trace_buckets_of(trace_reader *self, int64_t field_id);

/* Reads a step from a column, masked so that it is in range whatever the file says. */
static inline int64_t trace_column_step(sqlite3_stmt *row, int column)
{
    return sqlite3_column_int64(row, column) & TRACE_LAST_STEP;
}

#endif
