/* Queries on the write trace. docs/write-trace.md shows their answers. */
#ifndef TRACE_TRACE_QUERIES_H
#define TRACE_TRACE_QUERIES_H

#include "storage/session/query.h"

query_function query_traced, query_writes, query_why, query_tracked, query_positions;
/* Adds the virtual table `writes` to a connection. */
void writes_table_add(db *file);

/* One of the two runs that query_diff compares. */
typedef struct diff_side {
    db *file;
    int64_t world_id;
    const char *name; /* What the run is called in sentences. */
    int64_t first_id; /* The answer adds these two to the run's ids and times. */
    int64_t offset_ns;
} diff_side;

/* Finds where two runs first differ. The arguments are `tolerance`, `frame_offset`, `field`, `from_frame`,
 * `to_frame` and `limit`. The sides may share a connection, and a failure may go to either. */
cJSON *query_diff(const diff_side sides[2], const cJSON *arguments);
/* Appends the summary of that answer and the table of its differences. `limit_name` is the option that lists more. */
void diff_append_text(buffer *out, const cJSON *answer, const char *limit_name);

/* Returns an array of the worlds that have a trace, each with `id` and `name`. Clients come last, and otherwise the
 * newest first. */
cJSON *trace_worlds(db *file);

/* Describes what a stage in an answer of query_why did, as in "took x from 0 to 1" or "ran and did not write x".
 * `field` may be NULL. */
void story_append_stage(buffer *out, const cJSON *story, const cJSON *stage, const char *field);
/* Appends words such as `object 3 (Blue 3)`, from an answer's `object`, `object_name` and `layout`. */
void trace_append_object(buffer *out, const cJSON *place);
/* Appends `x of object 3`, or `the global x` where the object is null. A NULL field stands for them all. */
void trace_append_field(buffer *out, const cJSON *place, const char *field);

/* Appends an answer of query_why as plain text. `world_hint` is printed after the world's name. `limit_name` is the
 * option that shows more changes, such as "--limit". */
void why_append_text(buffer *out, const cJSON *answer, const char *world_hint, const char *limit_name);
/* Appends an answer of query_tracked as plain text. */
void tracked_append_text(buffer *out, const cJSON *answer);

#endif
