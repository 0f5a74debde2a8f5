/* What the files that answer query_why share. That query asks why a field of an object holds its value. */
#ifndef TRACE_WHY_H
#define TRACE_WHY_H

#include "storage/features/trace/trace_names.h"

/* How many passes before the requested one are read, to see what is usual. */
enum { USUAL_PASSES = 30 };

typedef struct object_field {
    const char *name;
    field_history recent; /* Its history over the requested pass and those before it. */
    size_t in_pass;       /* How many of its writes are in the requested pass. */
} object_field;

/* All that has been read to answer one query. */
typedef struct inquiry {
    trace_reader reader;
    uint64_t object;
    const char *field;                    /* It is NULL if all fields are asked about. */
    trace_steps pass;                     /* The requested pass. */
    bool has_gap;                         /* That pass has a gap. */
    int64_t born_step;                    /* The first step of the object's life. */
    int64_t earlier_passes[USUAL_PASSES]; /* The first step of each, newest first. */
    size_t earlier_count;
    ARRAY_OF(object_field) fields; /* The fields in which the object has, or lately had, a value. */
    trace_steps looked_up;         /* A cache for steps_find. */
} inquiry;

/* Describes the pass, stage by stage. */
cJSON *story_json(inquiry *self);
/* Returns an array of what stands out, such as the first NaN. `history` is that of the requested field, or NULL. */
cJSON *findings_json(inquiry *self, const field_history *history);
/* Sums up the rest of the answer in a few sentences. `life` says when an object that has no values had them. */
cJSON *summary_json(const cJSON *answer, const char *life);

#endif
