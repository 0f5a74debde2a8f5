/* All that a playtest's answers need to know of one session, as a small JSON object that can be stored as text.
 *
 *   id, app, build, platform, format_version, started_unix_ms, duration_ns, ended, dropped, pinned, notes, note
 *                   its facts. `notes` is a count, and `note` the start of the first
 *   errors          how many log lines, events and spans are errors, without the crash's own line
 *   frames, median_frame_ns, p99_frame_ns
 *                   of the world with the most frames, together with its namesakes
 *   details         world: that world's name
 *                   frame_histogram: those frames as {min_ns, max_ns, buckets: [bucket, count, bucket, count...]}
 *                   crashes, hangs, error_sites: lists of findings
 *
 * A finding has `key`, `likeness`, `count`, and the `text`, `time_ns`, `seq` and `world_id` of its first occurrence.
 * `world_id` is null for a log line. A crash or hang also has what stack_signature gives, and an error site has `file`
 * and `line`. A crash's `time_ns` is the end of the last frame before it. */
#ifndef PLAYTESTS_SESSION_SUMMARY_H
#define PLAYTESTS_SESSION_SUMMARY_H

#include "storage/features/profile/histogram.h"
#include "storage/session/db.h"

/* This grows whenever the same session would get another summary, so that stored ones are made again. */
enum { SESSION_SUMMARY_VERSION = 2 };

/* Both return a new object, and leave failures in the connection. The first reads only the facts, which is quick at
 * any size, and has null for the figures. */
cJSON *session_summary_facts(db *file);
cJSON *session_summary(db *file);

/* Adds a summary's `frame_histogram` to one of HISTOGRAM_FINE, with no loss. A malformed one adds nothing. Returns
 * false when memory runs out. */
bool session_summary_add_frames(histogram *sum, const cJSON *frame_histogram);

#endif
