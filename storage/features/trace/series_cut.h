/* Cuts a file's write trace by time. These run in the caller's write transaction. They cut between rows of
 * trace_frames, so a pass stays whole unless it has over a thousand steps. */
#ifndef TRACE_SERIES_CUT_H
#define TRACE_SERIES_CUT_H

#include "storage/session/db.h"

/* Deletes what ended before `time_ns`. The values that objects had then are kept, so later answers do not change.
 * The writer may call it on its own connection right after a commit, and carry on. */
bool trace_cut_before(db *file, int64_t time_ns);
/* Does the same for the size cap. Some earlier writes may stay in the file, though no answer has them. */
bool trace_cut_before_quickly(db *file, int64_t time_ns);
/* Deletes what began after `time_ns`. Use it only on a file that is no longer being written. */
bool trace_cut_after(db *file, int64_t time_ns);
/* Deletes the whole trace of a world that has closed. */
void trace_delete_world(db *file, int64_t world_id);

#endif
