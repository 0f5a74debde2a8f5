/* Appends events, markers and spans to a session's timeline, and keeps its summaries up to date. The writer, recovery
 * and the importers all go through this. Text must have been through text_clean. Failures go to the connection.
 *
 * Each row belongs to a lane, which stands for its world, kind, source and category. */
#ifndef TIMELINE_TIMELINE_STORE_H
#define TIMELINE_TIMELINE_STORE_H

#include "storage/session/cut.h"

typedef enum timeline_kind { TIMELINE_EVENT, TIMELINE_MARKER, TIMELINE_SPAN } timeline_kind;

/* The size cap's parts that share the timeline's table, as indexes into timeline_parts. */
typedef enum timeline_part {
    PART_EVENTS,
    PART_SPANS,
    PART_MARKERS,
    PART_MESSAGES,
    PART_ATTACHMENTS,
    PART_WARNINGS,
    PART_ERRORS,
    TIMELINE_PART_COUNT
} timeline_part;

extern const cut_part timeline_parts[TIMELINE_PART_COUNT + 1];

typedef struct timeline_row {
    int64_t time_ns; /* It is raised to the time of the row before if it is earlier. */
    int64_t lane_id;
    int severity;
    db_value text;
    db_value object; /* This and the values after it may be db_null(). */
    db_value frame;
    db_value tick;
    db_value site_id;
    db_value thread;
    timeline_kind kind; /* The kind of its lane, which the size cap counts it towards. */
} timeline_row;

/* A span that has begun. Its `seq` comes from timeline_add, which adds its row. */
typedef struct timeline_span {
    int64_t seq;
    int64_t begin_ns;
    bool is_stored; /* It is in the file as a running span. */
} timeline_span;

typedef struct timeline_store timeline_store;

/* The store carries on after the rows that the file has. Returns NULL when memory runs out. */
timeline_store *timeline_open(db *file);
/* Puts all that was added into the current transaction. */
void timeline_flush(timeline_store *store);
/* Call this after rows have been deleted from the file. */
void timeline_reload(timeline_store *store);
/* Frees the store without flushing it. `store` may be NULL. */
void timeline_close(timeline_store *store);

/* Returns the id of a lane, and adds it if it is new. Once a world has too many, new names share one lane of each
 * kind. */
int64_t timeline_lane(timeline_store *store, int64_t world_id, timeline_kind kind, const char *source,
                      const char *category);
/* Counts a closed world's lanes towards the size cap's share for closed worlds. */
void timeline_end_world(timeline_store *store, int64_t world_id);

/* Returns the row's seq. */
int64_t timeline_add(timeline_store *store, const timeline_row *row);
/* Moves the latest row to the size cap's part for messages or attachments, and adds `more_bytes` to its size. */
void timeline_count_last_as(timeline_store *store, timeline_part part, int64_t more_bytes);
int64_t timeline_next_seq(const timeline_store *store);

/* Stores a span as running. One that ends before the next flush can skip this. */
void timeline_keep_span_open(timeline_store *store, timeline_span *span, db_value handle);
/* Ends a span. A severity above info replaces that of the span's row. */
void timeline_end_span(timeline_store *store, const timeline_span *span, int64_t end_ns, db_value text, int severity);

/* A span's scale is floor(log2(its duration in ns)), or this while it runs. Spans are indexed by scale and beginning,
 * so that those which cross a moment can be found without a scan. */
enum { TIMELINE_RUNNING_SCALE = 64 };
/* Returns floor(log2(duration_ns)), or 0 for no time at all. */
int timeline_scale(int64_t duration_ns);

#endif
