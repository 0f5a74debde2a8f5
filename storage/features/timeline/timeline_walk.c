/* Walks the rows that a filter accepts. Normally that is a descent of the summary tree, which skips nodes with no
 * wanted lane and stops at nodes that are detailed enough. Summaries know nothing of text, objects or threads, so a
 * search for those scans the rows themselves, within a time budget. With a least duration, only the spans of that scale
 * and above are read, through their index. */
#include "storage/base/numbers.h"
#include "storage/features/timeline/timeline_filter.h"

enum {
    SCAN_STEP_ROWS = 32768,
    SCAN_STEP_SPANS = 512, /* Of each scale. */
    SCAN_BUDGET_NS = 150 * 1000 * 1000,
};

typedef struct walker {
    timeline_filter *filter;
    int detail;
    timeline_visitor *visit;
    void *user;
    bool is_stopped;
    summary_point leaf[SUMMARY_LEAF_ROWS];
} walker;

static void visit_leaf_rows(walker *self, int64_t first_seq)
{
    timeline_filter *filter = self->filter;
    for (int64_t step = 0; step < SUMMARY_LEAF_ROWS && !self->is_stopped; step++) {
        int64_t index = filter->descending ? SUMMARY_LEAF_ROWS - 1 - step : step;
        int64_t seq = first_seq + index;
        if (seq >= filter->first_seq && seq < filter->end_seq &&
            timeline_filter_lane(filter, self->leaf[index].key, seq) != NULL) {
            self->is_stopped = !self->visit(&self->leaf[index], seq, self->user);
        }
    }
}

static void visit_leaf(walker *self, int64_t position)
{
    summary_node node;
    if (summary_load(self->filter->file, 0, position, true, &node)) {
        size_t count = 0;
        while (count < SUMMARY_LEAF_ROWS && summary_next_bucket(&node, &self->leaf[count])) {
            count++;
        }
        memset(self->leaf + count, 0, (SUMMARY_LEAF_ROWS - count) * sizeof *self->leaf);
    } else {
        summary_read_rows(self->filter->file, position, self->leaf);
    }
    visit_leaf_rows(self, position * SUMMARY_LEAF_ROWS);
}

#define ROWS(order) \
    "SELECT seq, lane_id, severity, time_ns FROM timeline WHERE seq >= ? AND seq < ? ORDER BY seq " order

/* Reads rows directly, in a range where a cut has left too few for a summary. */
static void visit_few_rows(walker *self, int64_t first_seq, int64_t end_seq)
{
    timeline_filter *filter = self->filter;
    sqlite3_stmt *row =
        DB_QUERY(filter->file, filter->descending ? ROWS("DESC") : ROWS("ASC"),
                 db_int(max_i64(first_seq, filter->first_seq)), db_int(min_i64(end_seq, filter->end_seq)));
    while (!self->is_stopped && db_next(filter->file, row)) {
        int64_t seq = sqlite3_column_int64(row, 0);
        summary_point point = {sqlite3_column_int64(row, 3),
                               summary_key(sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2)), 1};
        if (timeline_filter_lane(filter, point.key, seq) != NULL) {
            self->is_stopped = !self->visit(&point, seq, self->user);
        }
    }
}

static bool has_wanted_rows(timeline_filter *filter, summary_node node, int64_t last_seq)
{
    for (summary_point total; summary_next_total(&node, &total);) {
        if (timeline_filter_lane(filter, total.key, last_seq) != NULL) {
            return true;
        }
    }
    return false;
}

/* Whether the filter accepts either all or none of each lane's rows in this range, so that a node's counts are
 * exact. */
static bool is_uniform(const timeline_filter *filter, int64_t first_seq, int64_t end_seq)
{
    for (size_t i = 0; i < filter->cuts.count; i++) {
        if (filter->cuts.items[i] > first_seq && filter->cuts.items[i] < end_seq) {
            return false;
        }
    }
    return first_seq >= filter->first_seq && end_seq <= filter->end_seq;
}

/* Tries to handle a node's whole range without descending. Returns true if it has no wanted rows, is sparse, or has
 * points that are detailed enough. */
static bool answer_from_node(walker *self, int level, int64_t position)
{
    timeline_filter *filter = self->filter;
    int64_t first_seq = position * summary_rows(level);
    int64_t end_seq = first_seq + summary_rows(level);
    /* A high node can list a million lanes, so it is not read for a small part of its range. */
    if (level > 0 && (filter->end_seq - filter->first_seq) * SUMMARY_FAN_OUT < summary_rows(level)) {
        return false;
    }
    summary_node node;
    if (!summary_load(filter->file, level, position, false, &node)) {
        bool is_sparse = summary_is_sparse(filter->file, level, position);
        if (is_sparse) {
            visit_few_rows(self, first_seq, end_seq);
        }
        return is_sparse;
    }
    if (!has_wanted_rows(filter, node, end_seq - 1)) {
        return true;
    }
    if (node.shift > self->detail || !is_uniform(filter, first_seq, end_seq)) {
        return false;
    }
    bool in_one_bucket = self->detail == WALK_TOTALS || node.first_ns >> self->detail == node.last_ns >> self->detail;
    if (!in_one_bucket && !summary_load(filter->file, level, position, true, &node)) {
        return false;
    }
    bool (*next)(summary_node *, summary_point *) = in_one_bucket ? summary_next_total : summary_next_bucket;
    for (summary_point point; next(&node, &point);) {
        if (timeline_filter_lane(filter, point.key, first_seq) != NULL) {
            self->visit(&point, 0, self->user);
        }
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree, at most SUMMARY_MAX_LEVEL */
static void visit_node(walker *self, int level, int64_t position)
{
    timeline_filter *filter = self->filter;
    int64_t first_seq = position * summary_rows(level);
    if (self->is_stopped || !db_ok(filter->file) || first_seq >= filter->end_seq ||
        first_seq + summary_rows(level) <= filter->first_seq || answer_from_node(self, level, position)) {
        return;
    }
    if (level == 0) {
        visit_leaf(self, position);
        return;
    }
    for (int64_t step = 0; step < SUMMARY_FAN_OUT; step++) {
        int64_t child = filter->descending ? SUMMARY_FAN_OUT - 1 - step : step;
        visit_node(self, level - 1, position * SUMMARY_FAN_OUT + child);
    }
}

/* Unless ?5 says that something else could match, the row's text is tested first, which rejects most rows before their
 * other columns are read. */
/* clang-format off */
#define SCAN(order) \
    "SELECT t.seq, t.lane_id, t.severity, t.time_ns, t.thread FROM timeline t" \
    " WHERE t.seq >= ?2 AND t.seq < ?3 AND (?5 OR contains(t.text, ?4)) AND " SQL_FILTER_ACCEPTS("t.text") \
    " UNION SELECT p.seq, t.lane_id, t.severity, t.time_ns, t.thread" \
    " FROM timeline_spans p CROSS JOIN timeline t ON t.seq = p.seq" \
    " WHERE ?4 IS NOT NULL AND p.seq >= ?2 AND p.seq < ?3 AND contains(p.end_text, ?4)" \
    " AND " SQL_FILTER_ACCEPTS("p.end_text") \
    " ORDER BY 1 " order
/* clang-format on */

/* Visits each row of a statement whose columns are seq, lane, severity, time and thread. */
static void visit_rows(walker *self, sqlite3_stmt *row)
{
    while (!self->is_stopped && db_next(self->filter->file, row)) {
        summary_point point = {sqlite3_column_int64(row, 3),
                               summary_key(sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2)), 1};
        self->filter->visited_thread =
            db_int_if(sqlite3_column_type(row, 4) != SQLITE_NULL, sqlite3_column_int64(row, 4));
        self->is_stopped = !self->visit(&point, sqlite3_column_int64(row, 0), self->user);
    }
}

/* Scans the next stretch of rows, and takes it off the filter's range. */
static void scan_step(walker *self)
{
    timeline_filter *filter = self->filter;
    int64_t rows = min_i64(filter->end_seq - filter->first_seq, SCAN_STEP_ROWS);
    int64_t first_seq = filter->descending ? filter->end_seq - rows : filter->first_seq;
    visit_rows(self, DB_QUERY(filter->file, filter->descending ? SCAN("DESC") : SCAN("ASC"), db_pointer(filter),
                              db_int(first_seq), db_int(first_seq + rows), db_text(filter->text),
                              db_int(!filter->matches_only_text)));
    if (filter->descending) {
        filter->end_seq -= rows;
    } else {
        filter->first_seq += rows;
    }
}

/* A span begins at the time of its row, so a range of rows is one range of the index for each scale. The `+` keeps
 * SQLite from reading the spans by seq instead, which would include the short ones. */
/* clang-format off */
#define LONG_SCALES \
    "WITH RECURSIVE scales (scale) AS (VALUES (?4) UNION ALL SELECT scale + 1 FROM scales WHERE scale < ?5)"
#define IS_SPAN_IN_RANGE \
    "p.scale = s.scale AND p.begin_ns >= (SELECT time_ns FROM timeline WHERE seq >= ?2 LIMIT 1)" \
    " AND p.begin_ns <= (SELECT time_ns FROM timeline WHERE seq < ?3 ORDER BY seq DESC LIMIT 1)" \
    " AND +p.seq >= ?2 AND +p.seq < ?3"
/* Selects the nearest seq at which any scale has had ?1 spans, or a null if none has that many. */
#define LAST_OF_STEP(nearest, order) \
    LONG_SCALES " SELECT " nearest "((SELECT p.seq FROM timeline_spans p WHERE " IS_SPAN_IN_RANGE \
    " ORDER BY p.begin_ns " order " LIMIT 1 OFFSET ?1)) FROM scales s"
#define LONG_SPANS(order) \
    LONG_SCALES " SELECT t.seq, t.lane_id, t.severity, t.time_ns, t.thread" \
    " FROM scales s CROSS JOIN timeline_spans p CROSS JOIN timeline t ON t.seq = p.seq" \
    " WHERE " IS_SPAN_IN_RANGE " AND " SQL_SPAN_LASTS("?6") " AND " SQL_FILTER_ACCEPTS_SPAN " ORDER BY 1 " order
/* clang-format on */

/* Like scan_step, for a least duration. A step covers any number of rows, but a bounded number of long spans. */
static void scan_long_spans(walker *self)
{
    timeline_filter *filter = self->filter;
    db_value lowest = db_int(timeline_scale(filter->min_duration_ns));
    db_value highest = db_int(TIMELINE_RUNNING_SCALE);
    int64_t first_seq = filter->first_seq;
    int64_t end_seq = filter->end_seq;
    int64_t last_seq =
        DB_NUMBER(filter->file, filter->descending ? LAST_OF_STEP("max", "DESC") : LAST_OF_STEP("min", "ASC"),
                  db_int(SCAN_STEP_SPANS), db_int(first_seq), db_int(end_seq), lowest, highest);
    if (filter->descending) {
        first_seq = max_i64(first_seq, last_seq);
        filter->end_seq = first_seq;
    } else {
        end_seq = last_seq > 0 ? last_seq + 1 : end_seq;
        filter->first_seq = end_seq;
    }
    visit_rows(self,
               DB_QUERY(filter->file, filter->descending ? LONG_SPANS("DESC") : LONG_SPANS("ASC"), db_pointer(filter),
                        db_int(first_seq), db_int(end_seq), lowest, highest, db_int(filter->min_duration_ns)));
}

/* Returns false if the time ran out. It always takes one step, so that every request makes progress. */
static bool scan_rows(walker *self)
{
    timeline_filter *filter = self->filter;
    int64_t (*clock_ns)(void) = filter->file->clock_ns;
    int64_t until_ns = clock_ns != NULL ? clock_ns() + SCAN_BUDGET_NS : 0;
    for (bool is_first = true; !self->is_stopped && filter->first_seq < filter->end_seq && db_ok(filter->file);
         is_first = false) {
        if (!is_first && clock_ns != NULL && clock_ns() > until_ns) {
            return false;
        }
        if (filter->min_duration_ns > 0) {
            scan_long_spans(self);
        } else {
            scan_step(self);
        }
    }
    return true;
}

static bool visit_range(walker *self)
{
    timeline_filter *filter = self->filter;
    bool needs_threads = filter->wants_threads || filter->thread.type != DB_NULL;
    if (filter->text != NULL || filter->object.type != DB_NULL || needs_threads || filter->min_duration_ns > 0) {
        return scan_rows(self);
    }
    int level = 0;
    while (level < SUMMARY_MAX_LEVEL && summary_rows(level) < filter->end_seq) {
        level++;
    }
    visit_node(self, level, 0);
    return true;
}

/* Selects the spans that began before the moment ?2 and reach past it. A span of scale n is shorter than 2^(n+1) ns, so
 * each scale is one short range of the index. The `+` keeps SQLite from reading every earlier span by its seq instead.
 * A span that never ended lasts as long as its world. */
/* clang-format off */
#define CROSSING_SPANS(order) \
    "WITH RECURSIVE scales (scale) AS (VALUES (0) UNION ALL SELECT scale + 1 FROM scales WHERE scale < ?6)" \
    " SELECT t.seq, t.lane_id, t.severity, t.time_ns, t.thread" \
    " FROM scales s CROSS JOIN timeline_spans p CROSS JOIN timeline t ON t.seq = p.seq" \
    " WHERE p.scale = s.scale AND p.begin_ns >= iif(s.scale < 60, ?2 - (2 << s.scale), 1 << 63)" \
    " AND p.begin_ns < min(?2, ?3) AND +p.seq >= ?4 AND +p.seq < ?5 AND coalesce(p.end_ns," \
    "  (SELECT w.end_ns FROM lanes l JOIN worlds w ON w.id = l.world_id WHERE l.id = t.lane_id), ?2 + 1) > ?2" \
    " AND " SQL_SPAN_LASTS("?7") " AND " SQL_FILTER_ACCEPTS_SPAN " ORDER BY 1 " order
/* clang-format on */

static void visit_crossing_spans(walker *self)
{
    timeline_filter *filter = self->filter;
    if (filter->first_crossing_seq == filter->end_crossing_seq) {
        return;
    }
    visit_rows(self, DB_QUERY(filter->file, filter->descending ? CROSSING_SPANS("DESC") : CROSSING_SPANS("ASC"),
                              db_pointer(filter), db_int(argument_from_ns(filter->arguments)),
                              db_int(argument_to_ns(filter->arguments)), db_int(filter->first_crossing_seq),
                              db_int(filter->end_crossing_seq), db_int(TIMELINE_RUNNING_SCALE),
                              db_int(filter->min_duration_ns)));
}

bool timeline_walk(timeline_filter *filter, int detail, timeline_visitor *visit, void *user)
{
    walker self = {.filter = filter, .detail = detail, .visit = visit, .user = user};
    if (filter->has_all_lanes && filter->lanes.count == 0) {
        return true;
    }
    if (!filter->descending) {
        visit_crossing_spans(&self);
    }
    bool is_complete = visit_range(&self);
    if (filter->descending && is_complete) {
        visit_crossing_spans(&self);
    }
    return is_complete;
}
