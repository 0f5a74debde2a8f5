/* The write side of the zone store: packs each track's zones into blocks, and keeps the totals up to date.
 *
 * A track is a thread, whose zones begin and end in order, or a track with given times, whose zones come whole and in
 * any order. Zones may come late: totals that they change are computed again. Frames are read from the `frames` table,
 * so the writer is never told of ticks.
 *
 * Every call needs a write transaction, and failures go to the connection. After zone_writer_flush everything is in
 * that transaction, open zones included. So after a rollback, close the writer and open another: it carries on from the
 * last commit. */
#ifndef PROFILE_ZONE_WRITER_H
#define PROFILE_ZONE_WRITER_H

#include "storage/features/profile/zone.h"
#include "storage/session/db.h"

typedef struct zone_writer zone_writer;

/* The head of a track's state. It is public only so that zone_begin and zone_end can be inline. */
typedef struct zone_track {
    uint64_t *next_event;
    uint64_t *events_end;
    int64_t time_ns; /* The time of the latest event. An earlier time is raised to it. */
    uint32_t depth;  /* How many zones are open, including those that are too deep to be stored. */
} zone_track;

/* Returns NULL on failure. Closing does not flush, and takes NULL. */
zone_writer *zone_writer_open(db *file);
void zone_writer_close(zone_writer *self);
/* Writes all that is pending. `now_ns` is the time up to which `frames` is complete, and until which open zones have
 * run. An import passes 0 until its last flush. `is_last` also completes the summaries. */
void zone_writer_flush(zone_writer *self, int64_t now_ns, bool is_last);

/* Returns the id of a site, which never changes and is never 0. `location` is a row of `sites` (see db_intern_site) or
 * a null, `function` may be "", and `color` is 0xRRGGBB or 0 for none. This costs a hash lookup, so cache the result.
 * Past ZONE_MAX_SITES, new sites share one whose name says so. */
uint32_t zone_writer_site(zone_writer *self, const char *name, const char *function, db_value location, uint32_t color);

/* ---- Threads ---- */

/* Returns the track of the thread that the caller knows by `key`, and makes it if there is none or it has ended. A new
 * one is called "Thread N" after `thread_id`, the system's id. The result lasts until zone_track_end or the writer's
 * close. Returns NULL on failure. */
zone_track *zone_writer_thread(zone_writer *self, int64_t key, int64_t thread_id);
void zone_track_rename(zone_track *track, const char *name);
/* The thread has ended. Its open zones are cut short, and `track` is freed. */
void zone_track_end(zone_track *track, int64_t time_ns);

/* The slow path of zone_begin and zone_end. `code` is a site or a zone_code. */
void zone_track_add_event(zone_track *track, uint32_t code, int64_t time_ns);

static inline void zone_begin(zone_track *track, uint32_t site, int64_t time_ns)
{
    uint64_t delta_ns = (uint64_t)time_ns - (uint64_t)track->time_ns;
    if (track->next_event == track->events_end || delta_ns > ZONE_MAX_DELTA_NS || track->depth >= ZONE_MAX_DEPTH) {
        zone_track_add_event(track, site, time_ns);
        return;
    }
    *track->next_event++ = zone_event(site, delta_ns);
    track->time_ns = time_ns;
    track->depth++;
}

/* Ends the innermost open zone. It does nothing if there is none. */
static inline void zone_end(zone_track *track, int64_t time_ns)
{
    uint64_t delta_ns = (uint64_t)time_ns - (uint64_t)track->time_ns;
    bool is_stored = track->depth > 0 && track->depth <= ZONE_MAX_DEPTH;
    if (track->next_event == track->events_end || delta_ns > ZONE_MAX_DELTA_NS || !is_stored) {
        zone_track_add_event(track, ZONE_CODE_END, time_ns);
        return;
    }
    *track->next_event++ = zone_event(ZONE_CODE_END, delta_ns);
    track->time_ns = time_ns;
    track->depth--;
}

/* Ends zones until `depth` are open, and marks them as cut short: their real ends were dropped or never came. */
void zone_unwind(zone_track *track, uint32_t depth, int64_t time_ns);
/* Sets the members of `notes` that are present on the innermost open zone, if there is one. */
void zone_annotate(zone_track *track, const zone_notes *notes);
/* Gives the innermost open zone another site. If its beginning has been written already, the totals keep the old one.
 */
void zone_rename(zone_track *track, uint32_t site);
/* Adds a reading among the thread's events, so it must come in its place in time. Its `track` is ignored. */
void zone_track_cpu_time(zone_track *track, const zone_cpu_time *reading);
/* Records that about `count` zones were dropped between two times. Open zones stay open: see zone_unwind. */
void zone_track_gap(zone_track *track, int64_t from_ns, int64_t to_ns, int64_t count);

/* ---- Tracks with given times ---- */

/* Returns the track with this key, and makes it with this name if there is none. Its keys are apart from threads'.
 * The result lasts until the writer's close. Returns NULL on failure. */
zone_track *zone_writer_given_track(zone_writer *self, int64_t key, const char *name);
/* Adds a whole zone. `notes` may be NULL. Zones nest by their times, and one that only partly overlaps another moves
 * to a further track of the same name. One that comes too late to be put in its place is counted as a gap: that is
 * ZONE_MAX_LATE_NS behind the totals, or behind some 100,000 later zones of its track. */
void zone_add(zone_track *track, uint32_t site, int64_t begin_ns, int64_t end_ns, const zone_notes *notes);

#endif
