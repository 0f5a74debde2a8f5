/* The read side of the zone store. Ranges are from_ns <= t < to_ns, and may reach past the session. Failures, a corrupt
 * block among them, go to the connection. Call these inside one read transaction. A file of format 1 has no zones.
 *
 * Tracks, names, sites, gaps and the frames whose detail outlived a cut are plain tables: see 002_profile.sql. */
#ifndef PROFILE_ZONE_READER_H
#define PROFILE_ZONE_READER_H

#include "storage/features/profile/histogram.h"
#include "storage/features/profile/zone.h"
#include "storage/session/db.h"

typedef struct zone_reader zone_reader;

/* Returns NULL on failure. Closing takes NULL. */
zone_reader *zone_reader_open(db *file);
void zone_reader_close(zone_reader *self);
/* Returns the row of `zone_names` that a site has, or 0 for an unknown site. Sites with the same name share it. */
uint32_t zone_name_of_site(zone_reader *self, uint32_t site);

/* What the store lacks of a range. */
typedef struct zone_losses {
    int64_t dropped;       /* About how many zones were dropped in gaps that touch the range. */
    int64_t detail_cut_ns; /* Single zones before this are gone, but for those of `zone_kept_frames`. 0 for none. */
    int64_t totals_cut_ns; /* Totals before this are gone too. 0 for none. */
} zone_losses;

zone_losses zone_losses_in(zone_reader *self, int64_t from_ns, int64_t to_ns);
/* Whether the size cap has left the single zones of this whole range. */
bool zone_has_detail(zone_reader *self, int64_t from_ns, int64_t to_ns);

/* ---- Single zones ---- */

/* Returns false to stop. The zone's text lasts only for the call. */
typedef bool zone_visitor(const zone *it, void *user);

/* Visits a track's zones that overlap the range, unclipped, in the order of their ends, so children come before their
 * parent. Open zones come last. Track 0 means each track in turn. The cost follows the number of zones. */
void zone_each(zone_reader *self, int64_t track, int64_t from_ns, int64_t to_ns, zone_visitor *visit, void *user);

/* Finds the zone with one of these names that begins first after `time_ns`, or last before it if `is_backward`. Track 0
 * means any. The zone's text lasts until the next search. */
bool zone_find(zone_reader *self, const uint32_t *names, size_t name_count, int64_t track, int64_t time_ns,
               bool is_backward, zone *found);

typedef ARRAY_OF(zone_cpu_time) zone_cpu_times;

/* Appends the readings of processor time that were taken in the range. Track 0 means each track in turn. */
void zone_cpu_times_in(zone_reader *self, int64_t track, int64_t from_ns, int64_t to_ns, zone_cpu_times *readings);

/* ---- The flame chart ---- */

/* One zone, or several short ones of one depth that begin in the same column. */
typedef struct zone_bar {
    int64_t begin_ns;
    int64_t end_ns;
    int64_t count;
    uint32_t site;  /* Of several zones, the site of the longest one or the longest run. */
    uint32_t color; /* A single zone's own colour, or 0. */
    uint16_t depth;
    bool is_open;
    bool is_cut_short;
} zone_bar;

typedef ARRAY_OF(zone_bar) zone_bars;

/* Replaces `bars` by a track's bars that overlap the range, unclipped, ordered by depth and then time. A column is
 * 2^shift ns wide (see bucket_shift), and a zone at least that long is always a bar of its own. The cost follows the
 * number of columns. For a bar's notes and self time, ask zone_each for the moment at which it begins. */
void zone_bars_in(zone_reader *self, int64_t track, int64_t from_ns, int64_t to_ns, int shift, zone_bars *bars);

/* ---- Statistics ---- */

/* A zone is counted where it begins, and its time is clipped to the range. So a zone that spans frames gives each its
 * share, and open zones count. These sums are exact, and add up all tracks. */
typedef struct zone_sums {
    int64_t count;
    int64_t self_ns;
    int64_t total_ns;
} zone_sums;

enum {
    ZONE_ROOT_PATH = 0,  /* The parent of zones that have none. */
    ZONE_OTHER_PATH = 1, /* The parent of zones whose callers were not kept, once there are ZONE_MAX_PATHS. */
    ZONE_MAX_PATHS = 16384,
};

/* A node of the top-down call tree. A parent comes before its children. The first two have no name and no sums. */
typedef struct zone_path {
    uint32_t parent;
    uint32_t name;
    bool is_recursive; /* One of its callers has the same name, so its total is part of that caller's. */
    zone_sums sums;
} zone_path;

typedef struct zone_name_statistics {
    uint32_t name;
    zone_sums sums; /* Recursion is not counted twice. */
    /* The whole durations of the zones that ended in the range, and the longest of those. */
    histogram durations;
    struct {
        int64_t track;
        uint32_t site;
        int64_t begin_ns; /* Its duration is durations.max_ns. */
    } slowest;
    /* A value for each frame in which it ran. Give histogram_quantile `frame_count` to count the others as 0. */
    histogram frame_self;
    histogram frame_total;
    int64_t worst_tick; /* The frame with its greatest total. */
} zone_name_statistics;

typedef struct zone_statistics {
    ARRAY_OF(zone_path) paths;
    ARRAY_OF(zone_name_statistics) names; /* In no order. */
    /* The figures per frame are of the world's timed frames that end in from_ns < t <= to_ns. A world's first frame,
     * which holds the loading, is not timed, nor is one whose beginning was dropped. */
    int64_t frame_count;
    /* They come from an even sample of the frames, `frame_count` of them. That happens only in a long range of a world
     * that began while ZONE_SUMMARIZED_WORLDS others were ticking. */
    bool is_sampled;
    /* An end of the range lies where the detail was cut, so `durations` and `slowest` lack some zones. */
    bool lacks_durations;
    /* That end is not at a tick either, so the sums start or stop at the next one. */
    bool is_rounded;
    struct zone_lookup *lookup; /* Private. */
} zone_statistics;

enum { ZONE_NO_WORLD = -1, ZONE_SUMMARIZED_WORLDS = 4, ZONE_SAMPLED_FRAMES = 256 };

/* Fills a zeroed `out`, for a frame, a range or the whole run, at a cost that hardly depends on its length. With
 * ZONE_NO_WORLD there are no figures per frame. */
void zone_statistics_in(zone_reader *self, int64_t world_id, int64_t from_ns, int64_t to_ns, zone_statistics *out);
/* The same for one track, with no figures per frame. It reads single zones, so its cost follows their number, and it
 * has nothing where they were cut. */
void zone_statistics_of_track(zone_reader *self, int64_t track, int64_t from_ns, int64_t to_ns, zone_statistics *out);
void zone_statistics_free(zone_statistics *self);

/* Embed this as the first member of a struct that holds whatever `visit` needs. Failing the connection stops it. */
typedef struct zone_frame_visitor {
    void (*visit)(struct zone_frame_visitor *self, int64_t tick, int64_t frame, uint32_t name, const zone_sums *sums);
} zone_frame_visitor;

/* Visits each name's sums in each timed frame of a world, in the order of the frames. It holds one period at a time. */
void zone_each_frame(zone_reader *self, int64_t world_id, zone_frame_visitor *visitor);

#endif
