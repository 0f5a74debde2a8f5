/* What the replay of the write trace tells the features that build on it. */
#ifndef TRACE_TRACE_REPLAY_H
#define TRACE_TRACE_REPLAY_H

#include "storage/journal/replay_feature.h"

/* Where a record stands in its world's trace. */
typedef struct trace_moment {
    int64_t step;
    const char *stage; /* The open stage with the tag that was asked for, or NULL. It lasts until the next record. */
} trace_moment;

trace_moment trace_moment_of(replay *self, const journal_record *record, uint32_t stage_tag);

#endif
