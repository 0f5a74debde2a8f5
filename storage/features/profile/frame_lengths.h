/* The lengths of a world's frames, at a cost that hardly depends on how many there are: the strip, the quantiles and
 * the worst. It works with no zones, and on a file of format 1, where it reads every frame.
 *
 * A world's first frame, which holds the loading, is not timed, nor is one whose beginning was dropped. */
#ifndef PROFILE_FRAME_LENGTHS_H
#define PROFILE_FRAME_LENGTHS_H

#include "storage/features/profile/histogram.h"
#include "storage/session/db.h"

enum { FRAME_LENGTHS_WORST = 20 };

/* A run of consecutive frames. The members after `timed_count` are of its timed frames, and are 0 if it has none. */
typedef struct frame_run {
    int64_t first_tick;
    int64_t begin_ns;
    int64_t end_ns;
    int64_t count;
    int64_t timed_count;
    int64_t sum_ns;
    int64_t max_ns;
    int64_t worst_tick;
    int64_t worst_frame; /* The game's number for that tick. */
    int64_t worst_begin_ns;
} frame_run;

typedef struct frame_length {
    int64_t tick;
    int64_t duration_ns;
} frame_length;

typedef struct frame_lengths {
    int64_t count;                           /* All frames, timed or not. */
    histogram durations;                     /* The timed frames. */
    frame_length worst[FRAME_LENGTHS_WORST]; /* The longest comes first. These are exact. */
    size_t worst_count;
    int64_t ticks_per_run; /* A power of two. */
    ARRAY_OF(frame_run) strip;
} frame_lengths;

/* Fills `out` for the frames that end in from_ns < t <= to_ns. The strip has at most `max_runs` + 1 runs, or none if
 * that is 0. Failures go to the connection. */
void frame_lengths_in(db *file, int64_t world_id, int64_t from_ns, int64_t to_ns, int64_t max_runs, frame_lengths *out);
void frame_lengths_free(frame_lengths *self);

/* Brings the summaries of the worlds that were open at `since_ns` or later up to date. zone_writer_flush calls it. */
void frame_lengths_summarize(db *file, int64_t since_ns);

#endif
