/* Reads a series write by write. It can only go forwards, so going back means starting again from a keyframe. */
#ifndef TRACE_SCANNER_H
#define TRACE_SCANNER_H

#include "storage/features/trace/series.h"
#include "storage/features/trace/series_reader.h"

typedef struct trace_write {
    trace_run run;
    uint64_t object;
    trace_value old;
    trace_value new;
} trace_write;

/* Whether the game made the write, and not ph_track, ph_untrack or ph_forget. */
static inline bool is_by_the_game(const trace_write *write)
{
    return write->run.cause < CAUSE_TRACKED || write->run.cause > CAUSE_FORGOTTEN;
}

/* Which objects' writes a scanner decodes. */
typedef enum scan_scope {
    SCAN_ALL,
    /* Only those of `object`. This is several times quicker, but leaves other objects' values in `state` wrong. */
    SCAN_ONE_OBJECT,
    SCAN_IDS_ONLY, /* None, so only the ids in `state` are right. */
} scan_scope;

/* Set the members up to `object`, zero the rest, and start with scanner_seek. */
typedef struct series_scanner {
    trace_reader *reader;
    int64_t field_id;
    int bucket;
    scan_scope scope;
    uint64_t object;

    series_state state; /* The values after the writes that have been applied. */
    size_t object_slot; /* The slot of `object`, or NO_SLOT. */
    bool has_started;
    int64_t reached_step; /* No later write has been applied. */
    int64_t block_id;
    int64_t block_after_step;
    bool has_read_pieces;
    size_t bytes_held;
    buffer block;
    bytes unread; /* The rest of the block. */

    trace_run run; /* This and the members below describe the run that is being read. */
    const uint8_t *planes;
    size_t write_count;
    size_t writes_read;
    bytes spans;
    size_t slot;
    size_t span_end;
} series_scanner;

/* Brings `state` to the values after all writes up to and including `step`. */
void scanner_seek(series_scanner *self, int64_t step);
/* Applies the next write in scope and describes it in `write`. Returns false if there is none up to `last_step`. With a
 * NULL `write` it applies them all, and returns false. */
bool scanner_next(series_scanner *self, int64_t last_step, trace_write *write);
/* Returns the step of the next run, which may hold no write in scope, or TRACE_LAST_STEP + 1 at the end. */
int64_t scanner_peek(series_scanner *self);
/* Returns the `order` of the run that the last write came from. It reads the rest of the run's spans. */
uint32_t scanner_run_order(const series_scanner *self);
/* Returns the step of the last keyframe before `step`, or 0. */
int64_t scanner_keyframe_before(series_scanner *self, int64_t step);
void scanner_free(series_scanner *self);

#endif
