/* Iterates over a world's writes in the order of their steps, by merging the series of the wanted fields and
 * objects. */
#ifndef TRACE_TRACE_WALK_H
#define TRACE_TRACE_WALK_H

#include "storage/features/trace/scanner.h"
#include "storage/features/trace/stored_layouts.h"
#include "storage/features/trace/trace_frames.h"

typedef struct trace_field {
    int64_t id;
    char *name;
} trace_field;

typedef ARRAY_OF(trace_field) field_list;

/* Loads the world's fields, in the order in which they were first written. `names` is a JSON array, or NULL for all. */
void fields_load(trace_reader *reader, const cJSON *names, field_list *fields);
void fields_free(field_list *fields);

typedef struct walked_series {
    series_scanner scanner;
    const char *field;
} walked_series;

/* Set the members up to `to_step`, zero the rest, and call walk_begin. The range includes both of its ends. */
typedef struct trace_walk {
    trace_reader *reader;
    const cJSON *field_names; /* A JSON array, or NULL for all fields. */
    const uint64_t *object;   /* NULL stands for all objects. */
    int64_t from_step;
    int64_t to_step;

    field_list fields;
    ARRAY_OF(walked_series) series;
    size_t turn; /* The series that is being read at `step`. */
    int64_t step;
    int64_t next_step; /* The lowest later step in the series that have had their turn. */
    /* What walk_next found. */
    trace_write write;
    const char *field;
} trace_walk;

void walk_begin(trace_walk *self);
/* Moves to the next write, and returns false at the end. It skips the effects of ph_track, ph_untrack and ph_forget,
 * which are not the game's writes. */
bool walk_next(trace_walk *self);
void walk_free(trace_walk *self);

/* Adds `stage`, `kind`, `old`, `new`, `file` and `line` to a JSON object. */
void write_describe(trace_reader *reader, const char *field, const trace_write *write, cJSON *row);
/* Adds the `file` and `line` of a call site, which are null for the id 0. */
void site_describe(trace_reader *reader, int64_t site_id, cJSON *row);
/* Adds a step's `frame`, `tick` and `time_ns` to a JSON object. `steps` is a cache, for the next call. */
void step_describe(trace_reader *reader, int64_t step, trace_steps *steps, cJSON *row);

#endif
