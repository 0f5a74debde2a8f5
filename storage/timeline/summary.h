/* Summaries: a tree over the timeline's rows, so that a query's cost follows its answer and not the session's size.
 *
 * A leaf covers 1,024 consecutive seq numbers and lists each row's key and time. A node above covers four nodes,
 * and counts their rows by key in at most 256 time buckets, each 2^shift ns wide. A node is written once, when its
 * last row exists; rows past the last leaf are read from the timeline itself.
 *
 * Both blobs are varints. `totals` is pairs of key and count. In a leaf, `buckets` is a key and the time since the
 * row before, for each seq, with key 0 where there is no row. Above, it is a key, the buckets since the entry
 * before, and a count. */
#ifndef TIMELINE_SUMMARY_H
#define TIMELINE_SUMMARY_H

#include "base/bytes.h"
#include "session/db.h"

enum { SUMMARY_LEAF_ROWS = 1024, SUMMARY_FAN_OUT = 4, SUMMARY_MAX_LEVEL = 15, SUMMARY_MAX_LANES = 1 << 19 };

/* Some rows of one lane and severity, at a time or in a bucket that starts there. */
typedef struct summary_point {
    int64_t time_ns;
    uint32_t key;
    uint64_t count;
} summary_point;

static inline uint32_t summary_key(int64_t lane_id, int64_t severity)
{
    return (uint32_t)lane_id << 2 | ((uint32_t)severity & 3);
}

static inline uint32_t summary_key_lane(uint32_t key)
{
    return key >> 2;
}

static inline uint32_t summary_key_severity(uint32_t key)
{
    return key & 3;
}

/* How many seq numbers a node of this level covers. Node `position` starts at that many times this. */
static inline int64_t summary_rows(int level)
{
    return (int64_t)SUMMARY_LEAF_ROWS << (2 * level);
}

static inline int64_t summary_id(int level, int64_t position)
{
    return (int64_t)level << 40 | position;
}

/* A stored node. Its blobs last until the next summary_load. */
typedef struct summary_node {
    int level;
    int shift;
    int64_t first_ns;
    int64_t last_ns;
    bytes totals;
    bytes buckets;
    uint64_t bucket; /* where reading has got to */
} summary_node;

/* The buckets are left out unless asked for, as they are most of a node. */
bool summary_load(db *file, int level, int64_t position, bool with_buckets, summary_node *node);
bool summary_next_total(summary_node *node, summary_point *point);
bool summary_next_bucket(summary_node *node, summary_point *point);

/* A leaf's points as the timeline's rows give them, for a leaf that is unwritten or out of date. */
void summary_read_rows(db *file, int64_t position, summary_point leaf[SUMMARY_LEAF_ROWS]);
void summary_write_leaf(db *file, int64_t position, const summary_point leaf[SUMMARY_LEAF_ROWS]);
/* Writes a node from its children, unless a cut has deleted one of them. */
void summary_write_node(db *file, int level, int64_t position);

#endif
