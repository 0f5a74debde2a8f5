/* Reading and writing the nodes of the summary tree. */
#include "timeline/summary.h"

enum { NODE_MAX_BUCKETS = 256 };

typedef ARRAY_OF(summary_point) point_list;

bool summary_load(db *file, int level, int64_t position, bool with_buckets, summary_node *node)
{
    sqlite3_stmt *row = DB_QUERY(
        file,
        "SELECT shift, first_ns, last_ns, totals, CASE WHEN ?2 THEN buckets END FROM timeline_summaries WHERE id = ?1",
        db_int(summary_id(level, position)), db_int(with_buckets));
    if (!db_next(file, row)) {
        return false;
    }
    *node = (summary_node){.level = level,
                           .shift = sqlite3_column_int(row, 0) & 63,
                           .first_ns = sqlite3_column_int64(row, 1),
                           .last_ns = sqlite3_column_int64(row, 2),
                           .totals = db_column_bytes(row, 3),
                           .buckets = db_column_bytes(row, 4)};
    node->bucket = (uint64_t)node->first_ns >> node->shift;
    return true;
}

bool summary_next_total(summary_node *node, summary_point *point)
{
    point->time_ns = node->first_ns;
    point->key = (uint32_t)bytes_varint(&node->totals);
    point->count = bytes_varint(&node->totals);
    return !node->totals.failed;
}

bool summary_next_bucket(summary_node *node, summary_point *point)
{
    point->key = (uint32_t)bytes_varint(&node->buckets);
    node->bucket += bytes_varint(&node->buckets);
    point->time_ns = (int64_t)(node->bucket << node->shift);
    point->count = node->level > 0 ? bytes_varint(&node->buckets) : 1;
    return !node->buckets.failed;
}

void summary_read_rows(db *file, int64_t position, summary_point leaf[SUMMARY_LEAF_ROWS])
{
    memset(leaf, 0, SUMMARY_LEAF_ROWS * sizeof *leaf);
    sqlite3_stmt *row =
        DB_QUERY(file, "SELECT seq, lane_id, severity, time_ns FROM timeline WHERE seq >= ?1 AND seq < ?1 + ?2",
                 db_int(position * SUMMARY_LEAF_ROWS), db_int(SUMMARY_LEAF_ROWS));
    while (db_next(file, row)) {
        leaf[(uint64_t)sqlite3_column_int64(row, 0) % SUMMARY_LEAF_ROWS] =
            (summary_point){.time_ns = sqlite3_column_int64(row, 3),
                            .key = summary_key(sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2)),
                            .count = 1};
    }
}

/* Adds up points that share a time and a key. Times must not fall, and keep their order. */
typedef struct tally {
    point_list points;
    ARRAY_OF(size_t) latest_by_key; /* 1 + the index in `points` */
    bool failed;
} tally;

static void tally_add(tally *self, int64_t time_ns, uint32_t key, uint64_t count)
{
    if (summary_key_lane(key) >= SUMMARY_MAX_LANES) {
        return; /* only in a corrupt file */
    }
    if (!ARRAY_RESERVE(&self->latest_by_key, (size_t)key + 1)) {
        self->failed = true;
        return;
    }
    size_t *latest = &self->latest_by_key.items[key];
    if (*latest != 0 && self->points.items[*latest - 1].time_ns == time_ns) {
        self->points.items[*latest - 1].count += count;
    } else if (ARRAY_PUSH(&self->points, (summary_point){time_ns, key, count})) {
        *latest = self->points.count;
    } else {
        self->failed = true;
    }
}

static void tally_free(tally *self)
{
    ARRAY_FREE(&self->points);
    ARRAY_FREE(&self->latest_by_key);
}

static void store_node(db *file, const summary_node *node, int64_t position, const summary_point *points, size_t count)
{
    tally by_key = {0};
    buffer totals = {0};
    buffer buckets = {0};
    uint64_t bucket = (uint64_t)node->first_ns >> node->shift;
    for (const summary_point *point = points; point < points + count; point++) {
        uint64_t step = point->key != 0 ? ((uint64_t)point->time_ns >> node->shift) - bucket : 0;
        bucket += step;
        buffer_append_varint(&buckets, point->key);
        buffer_append_varint(&buckets, step);
        if (node->level > 0) {
            buffer_append_varint(&buckets, point->count);
        }
        if (point->key != 0) {
            tally_add(&by_key, 0, point->key, point->count);
        }
    }
    for (size_t i = 0; i < by_key.points.count; i++) {
        buffer_append_varint(&totals, by_key.points.items[i].key);
        buffer_append_varint(&totals, by_key.points.items[i].count);
    }
    if (by_key.failed || totals.failed || buckets.failed) {
        fail_out_of_memory(&file->failure);
    }
    DB_RUN(file, "INSERT OR REPLACE INTO timeline_summaries VALUES (?, ?, ?, ?, ?, ?)",
           db_int(summary_id(node->level, position)), db_int(node->shift), db_int(node->first_ns),
           db_int(node->last_ns), db_blob(totals.data, totals.size), db_blob(buckets.data, buckets.size));
    tally_free(&by_key);
    buffer_free(&totals);
    buffer_free(&buckets);
}

static void widen(summary_node *node, int64_t first_ns, int64_t last_ns)
{
    node->first_ns = first_ns < node->first_ns ? first_ns : node->first_ns;
    node->last_ns = last_ns > node->last_ns ? last_ns : node->last_ns;
}

void summary_write_leaf(db *file, int64_t position, const summary_point leaf[SUMMARY_LEAF_ROWS])
{
    summary_node node = {.first_ns = INT64_MAX};
    for (size_t i = 0; i < SUMMARY_LEAF_ROWS; i++) {
        if (leaf[i].key != 0) {
            widen(&node, leaf[i].time_ns, leaf[i].time_ns);
        }
    }
    store_node(file, &node, position, leaf, SUMMARY_LEAF_ROWS);
}

void summary_write_node(db *file, int level, int64_t position)
{
    summary_node node = {.level = level, .first_ns = INT64_MAX};
    summary_node child;
    for (int64_t i = 0; i < SUMMARY_FAN_OUT; i++) {
        if (!summary_load(file, level - 1, position * SUMMARY_FAN_OUT + i, false, &child)) {
            return;
        }
        widen(&node, child.first_ns, child.last_ns);
    }
    while (node.last_ns > node.first_ns &&
           ((uint64_t)node.last_ns >> node.shift) - ((uint64_t)node.first_ns >> node.shift) >= NODE_MAX_BUCKETS) {
        node.shift++;
    }
    tally merged = {0};
    for (int64_t i = 0; i < SUMMARY_FAN_OUT; i++) {
        bool loaded = summary_load(file, level - 1, position * SUMMARY_FAN_OUT + i, true, &child);
        for (summary_point point; loaded && summary_next_bucket(&child, &point);) {
            if (point.key != 0) {
                tally_add(&merged, (int64_t)((uint64_t)point.time_ns >> node.shift << node.shift), point.key,
                          point.count);
            }
        }
    }
    if (merged.failed) {
        fail_out_of_memory(&file->failure);
    }
    store_node(file, &node, position, merged.points.items, merged.points.count);
    tally_free(&merged);
}
