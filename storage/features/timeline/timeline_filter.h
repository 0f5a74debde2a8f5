/* Finds the timeline rows that a query's arguments ask for, through the summaries wherever they can answer. */
#ifndef TIMELINE_TIMELINE_FILTER_H
#define TIMELINE_TIMELINE_FILTER_H

#include "storage/features/timeline/summary.h"
#include "storage/features/timeline/timeline_store.h"
#include "storage/session/query.h"

/* A lane that the filter accepts. */
typedef struct filter_lane {
    int64_t id;
    bool has_text; /* The search text is in its source or category. */
    int64_t world_id;
    int64_t first_seq; /* Its world's rows before this are cleared or gone. */
    size_t row;        /* The caller may use this. It starts at 0. */
} filter_lane;

/* A stretch of time during which an object's name contained the search text. */
typedef struct named_stretch {
    int64_t from_ns;
    int64_t to_ns;
    int64_t earlier; /* The index of the object's stretch before this one, or -1. */
} named_stretch;

/* The time during which an id was one object's, between two calls of ph_forget. */
typedef struct object_life {
    int64_t from_ns;
    int64_t to_ns;
} object_life;

typedef struct timeline_filter {
    db_predicate predicate; /* It is called through SQL_FILTER_ACCEPTS. */
    db *file;
    const cJSON *arguments;
    unsigned kinds;
    int64_t first_world_id; /* The wanted worlds lie in this range, so that the others need not be read. */
    int64_t last_world_id;
    /* A session can have millions of lanes, so they are read as they are met, unless the arguments name worlds. */
    ARRAY_OF(filter_lane) lanes; /* The wanted lanes among those read so far. */
    map lane_index;              /* Maps a lane's id to its index in `lanes`. */
    map read_runs;               /* The runs of lane ids that have been read, by their first id. */
    bool has_all_lanes;
    /* A direct-mapped cache in front of `lane_index`. */
    struct {
        uint32_t id;
        int32_t index; /* It is -1 for a lane that is not wanted. */
    } recent_lanes[1024];
    ARRAY_OF(int64_t) cuts; /* The seqs at which a world's shown rows begin, after a clear or for its capacity. */
    unsigned severities;    /* A bit for each wanted severity. */
    int64_t first_seq;      /* The range of rows. A walk that runs out of time narrows it to what is left. */
    int64_t end_seq;
    /* The rows before the range that are searched for spans which reach into it. */
    int64_t first_crossing_seq;
    int64_t end_crossing_seq;
    bool descending;
    const char *text;
    bool matches_only_text; /* No lane, object name or id matches the search text, so only a row's own text can. */
    db_value object;
    db_value thread;
    int64_t min_duration_ns; /* If not 0, only spans pass: those at least this long, and those that have not ended. */
    bool wants_threads;      /* The caller sets this to have a walk fill in `visited_thread` for each row. */
    db_value visited_thread;
    map life_index; /* Maps a world's id to its index in `lives`, if `object` has been forgotten in that world. */
    ARRAY_OF(object_life) lives;
    map named_objects; /* Maps a world id and an object to the index of its last stretch. */
    ARRAY_OF(named_stretch) stretches;
} timeline_filter;

/* An SQL condition for whether the filter, bound as ?1, accepts the timeline row `t` with this text. It does not test
 * the range or the duration. */
#define SQL_FILTER_ACCEPTS(text) "accepts(?1, t.seq, t.lane_id, t.severity, t.object, " text ", t.time_ns, t.thread)"
/* The same for the span `p` whose row is `t`, which also passes by the text of its end. */
#define SQL_FILTER_ACCEPTS_SPAN "(" SQL_FILTER_ACCEPTS("t.text") " OR " SQL_FILTER_ACCEPTS("p.end_text") ")"
/* Whether the span `p` lasted this long. One that has not ended may have. */
#define SQL_SPAN_LASTS(duration) "coalesce(p.end_ns - p.begin_ns >= " duration ", 1)"
/* Selects the name of the thread that had this id at that time, or a null. An imported trace can have one id in several
 * processes. There the source of a row is the name of its thread, which tells them apart. */
/* clang-format off */
#define SQL_THREAD_NAME(thread, time, source) \
    "coalesce((SELECT name FROM zone_tracks WHERE thread_id = " thread " AND name = " source ")," \
    " (SELECT name FROM zone_tracks WHERE thread_id = " thread " AND coalesce(ended_ns >= " time ", 1)" \
    "  ORDER BY id LIMIT 1))"
/* clang-format on */

enum { TIMELINE_ALL_KINDS = 7 };

/* Sets up a filter. `kinds` has a bit for each wanted timeline_kind. A cursor among the arguments narrows the range.
 * `arguments` must outlive the filter. */
void timeline_filter_open(timeline_filter *filter, db *file, const cJSON *arguments, unsigned kinds);
void timeline_filter_close(timeline_filter *filter);
/* Some log lines have a copy on the timeline, whose source is "Log" and whose category is their channel. This gives the
 * channels as a list for `category` or `hide_category`. The caller deletes it. */
cJSON *timeline_log_categories(db *file);
/* Returns the key's lane if the filter accepts a row with that key at this seq, or else NULL. The pointer is valid
 * until the next call. */
filter_lane *timeline_filter_lane(timeline_filter *filter, uint32_t key, int64_t seq);

/* Receives a point. With WALK_EXACT_ROWS, `seq` is that of the point's one row. Returns false to stop. */
typedef bool timeline_visitor(const summary_point *point, int64_t seq, void *user);

enum {
    WALK_EXACT_ROWS = -1, /* Each row is one point, in order. */
    WALK_TOTALS = 64,     /* The points' times mean nothing. */
};

/* Visits points that add up to the filter's rows. `detail` is one of the values above, or the log2 of the widest
 * acceptable bucket in nanoseconds. Returns false if a search ran out of time, and the filter's range is then what is
 * left to read. */
bool timeline_walk(timeline_filter *filter, int detail, timeline_visitor *visit, void *user);

/* Adds `next` and `progress` for a walk that ran out of time. */
void timeline_add_rest(const timeline_filter *filter, const cJSON *arguments, cJSON *reply);

#endif
