/* What the profile's queries share: the time that one is about, what it cannot know, and zones and frames as JSON. */
#ifndef PROFILE_PROFILE_QUERY_H
#define PROFILE_PROFILE_QUERY_H

#include "storage/features/profile/profile_queries.h"
#include "storage/features/profile/profile_text.h"
#include "storage/features/profile/zone_reader.h"

typedef struct timed_frame {
    int64_t tick;
    int64_t number;
    int64_t begin_ns;
    int64_t end_ns;
} timed_frame;

/* One query in progress. It is about one frame, or else a range of time, which is the whole run by default. */
typedef struct profile_query {
    db *file;
    zone_reader *reader;
    const cJSON *arguments;
    int64_t world_id;
    int64_t track; /* 0 for all. */
    int64_t from_ns;
    int64_t to_ns;
    int64_t session_end_ns; /* Just past the last moment that the file has. */
    bool is_one_frame;
    timed_frame frame;
    cJSON *unknowns; /* An array of sentences. */
} profile_query;

/* Reads the arguments `world`, `thread`, `from` and `to`, or in place of the last two `frame` or `tick`, or `at`. Then
 * it returns what `answer` does, with the query's unknowns added. Returns NULL where the frame or the thread is
 * unknown. */
cJSON *profile_query_run(db *file, const cJSON *arguments, cJSON *(*answer)(profile_query *self));
void profile_query_set_frame(profile_query *self, const timed_frame *frame);
/* Returns a new answer with the fields that say what it is about. */
cJSON *profile_extent_json(const profile_query *self);

/* Adds what was dropped or cut in the query's range to its unknowns. Totals outlive single zones, so an answer says
 * whether it needs those. */
void profile_note_losses(profile_query *self, bool needs_single_zones);
/* Fills a zeroed `out` for the query's range and thread, and notes what it lacks. */
void profile_read_statistics(profile_query *self, bool is_per_frame, zone_statistics *out);
/* Adds `functions` and `sampling`, from the stacks that were sampled in the query's range. Track 0 means all. */
void profile_add_functions(const profile_query *self, int64_t track, int64_t limit, cJSON *answer);

/* ---- Frames ---- */

static inline int64_t frame_duration_ns(const timed_frame *frame)
{
    return frame->end_ns - frame->begin_ns;
}

/* These look in the query's world, and return false where it has no such frame. */
bool frame_of_tick(const profile_query *self, int64_t tick, timed_frame *frame);
bool frame_at_time(const profile_query *self, int64_t time_ns, timed_frame *frame);
cJSON *frame_json(const timed_frame *frame);
/* Returns a FrameSummary of the frames that end in a range. `spread` may be NULL, or else receives a PerFrame. */
cJSON *frames_summary_json(const profile_query *self, int64_t from_ns, int64_t to_ns, cJSON **spread);
/* Returns a PerFrame, or a JSON null for an empty histogram. */
cJSON *per_frame_json(const histogram *times);

/* ---- Zones ---- */

/* The tracks that an import fills from the timeline's spans have keys from this one down. */
#define LAST_SPAN_TRACK_KEY (-(INT64_C(1) << 62))

/* These return texts that last until the next call of the same function. */
const char *zone_name_text(const profile_query *self, uint32_t name);
const char *zone_track_text(const profile_query *self, int64_t track);
/* Adds `file` and `line`: those of the name's slowest instance, or else of its first call site. */
void add_site_of_name(const profile_query *self, cJSON *json, const zone_name_statistics *name);
/* Returns a ZoneInstance. */
cJSON *zone_instance_json(const profile_query *self, const zone *it);
/* Returns the name's slowest instance, or a JSON null if that has been cut. */
cJSON *slowest_instance_json(const profile_query *self, const zone_name_statistics *name);

#endif
