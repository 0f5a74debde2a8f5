/* Appending to the timeline. */
#include "timeline/store.h"

#include "session/batch.h"
#include "timeline/summary.h"

/* Every query on the timeline reads all lanes, so a game that puts an id in each category has to be stopped. */
enum { MAX_NAMED_LANES = 50000 };

struct timeline_store {
    db *file;
    int64_t next_seq;
    int64_t last_ns;
    int64_t last_lane_id;
    db_batch rows;
    db_batch spans;
    db_interner lanes;
    db_interner sites;
    ARRAY_OF(int64_t) stale_leaves;        /* written leaves in which a span has since ended as a problem */
    summary_point leaf[SUMMARY_LEAF_ROWS]; /* the one being filled */
};

timeline_store *timeline_open(db *file)
{
    timeline_store *store = calloc(1, sizeof *store);
    if (store == NULL) {
        fail_out_of_memory(&file->failure);
        return NULL;
    }
    store->file = file;
    store->rows.insert = "INSERT OR FAIL INTO timeline VALUES";
    store->spans.insert = "INSERT OR FAIL INTO timeline_spans VALUES";
    store->lanes.find = "SELECT id FROM lanes WHERE world_id = ? AND kind = ? AND source = ? AND category = ?";
    store->lanes.add = "INSERT INTO lanes (world_id, kind, source, category) VALUES (?, ?, ?, ?)";
    store->sites.find = "SELECT id FROM sites WHERE file = ? AND line = ?";
    store->sites.add = "INSERT INTO sites (file, line) VALUES (?, ?)";
    store->next_seq = DB_NUMBER(file, "SELECT max(0, min(max(seq), 1 << 40)) FROM timeline") + 1;
    store->last_ns = DB_NUMBER(file, "SELECT time_ns FROM timeline ORDER BY seq DESC LIMIT 1");
    store->last_lane_id = DB_NUMBER(file, "SELECT max(id) FROM lanes");
    timeline_reload(store);
    return store;
}

void timeline_reload(timeline_store *store)
{
    summary_read_rows(store->file, store->next_seq / SUMMARY_LEAF_ROWS, store->leaf);
}

void timeline_close(timeline_store *store)
{
    if (store != NULL) {
        db_batch_free(&store->rows);
        db_batch_free(&store->spans);
        db_interner_free(&store->lanes);
        db_interner_free(&store->sites);
        ARRAY_FREE(&store->stale_leaves);
        free(store);
    }
}

int64_t timeline_lane(timeline_store *store, int64_t world_id, timeline_kind kind, const char *source,
                      const char *category)
{
    if (store->last_lane_id >= MAX_NAMED_LANES && DB_NUMBER(store->file, store->lanes.find, db_int(world_id),
                                                            db_int(kind), db_text(source), db_text(category)) == 0) {
        source = category = "(too many names)";
    }
    int64_t id =
        DB_INTERN(store->file, &store->lanes, db_int(world_id), db_int(kind), db_text(source), db_text(category));
    store->last_lane_id = id > store->last_lane_id ? id : store->last_lane_id;
    return id;
}

db_value timeline_site(timeline_store *store, const char *file, int64_t line)
{
    return *file != '\0' ? db_int(DB_INTERN(store->file, &store->sites, db_text(file), db_int(line))) : db_null();
}

int64_t timeline_next_seq(const timeline_store *store)
{
    return store->next_seq;
}

/* Writes the full leaf, and each node above it that it completes. */
static void seal_leaf(timeline_store *store)
{
    summary_write_leaf(store->file, store->next_seq / SUMMARY_LEAF_ROWS - 1, store->leaf);
    for (int level = 1; level <= SUMMARY_MAX_LEVEL && store->next_seq % summary_rows(level) == 0; level++) {
        summary_write_node(store->file, level, store->next_seq / summary_rows(level) - 1);
    }
}

int64_t timeline_add(timeline_store *store, const timeline_row *row)
{
    int64_t seq = store->next_seq++;
    store->last_ns = row->time_ns > store->last_ns ? row->time_ns : store->last_ns;
    /* SQLite counts on from the first of a batch, and then appends with no search. */
    DB_BATCH_ADD(store->file, &store->rows, db_int_if(store->rows.row_count == 0, seq), db_int(row->lane_id),
                 db_int(row->severity), row->object, row->text, db_int(store->last_ns), row->frame, row->tick,
                 row->site_id, row->thread);
    store->leaf[seq % SUMMARY_LEAF_ROWS] = (summary_point){store->last_ns, summary_key(row->lane_id, row->severity), 1};
    if (store->next_seq % SUMMARY_LEAF_ROWS == 0) {
        seal_leaf(store);
    }
    return seq;
}

/* floor(log2(duration_ns)), and 0 for no time at all. */
static int timeline_scale(int64_t duration_ns)
{
    int scale = 0;
    for (; duration_ns > 1; duration_ns >>= 1) {
        scale++;
    }
    return scale;
}

void timeline_keep_span_open(timeline_store *store, timeline_span *span, db_value handle)
{
    DB_RUN(store->file, "INSERT INTO timeline_spans (seq, begin_ns, scale, handle) VALUES (?, ?, ?, ?)",
           db_int(span->seq), db_int(span->begin_ns), db_int(TIMELINE_RUNNING_SCALE), handle);
    span->is_stored = true;
}

static void set_severity(timeline_store *store, int64_t seq, int severity)
{
    db_batch_flush(store->file, &store->rows);
    DB_RUN(store->file, "UPDATE timeline SET severity = ? WHERE seq = ?", db_int(severity), db_int(seq));
    int64_t leaf = seq / SUMMARY_LEAF_ROWS;
    if (leaf == store->next_seq / SUMMARY_LEAF_ROWS) {
        summary_point *point = &store->leaf[(uint64_t)seq % SUMMARY_LEAF_ROWS];
        point->key = summary_key(summary_key_lane(point->key), severity);
    } else if (!ARRAY_PUSH(&store->stale_leaves, leaf)) {
        fail_out_of_memory(&store->file->failure);
    }
}

void timeline_end_span(timeline_store *store, const timeline_span *span, int64_t end_ns, db_value text, int severity)
{
    end_ns = end_ns > span->begin_ns ? end_ns : span->begin_ns;
    db_value scale = db_int(timeline_scale((int64_t)((uint64_t)end_ns - (uint64_t)span->begin_ns)));
    if (span->is_stored) {
        DB_RUN(store->file,
               "UPDATE timeline_spans SET end_ns = ?, end_text = ?, scale = ?, handle = NULL WHERE seq = ?",
               db_int(end_ns), text, scale, db_int(span->seq));
    } else {
        DB_BATCH_ADD(store->file, &store->spans, db_int(span->seq), db_int(span->begin_ns), db_int(end_ns), text, scale,
                     db_null());
    }
    if (severity != 0) {
        set_severity(store, span->seq, severity);
    }
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* Writes each stale leaf again, and then the nodes above them, each once. */
static void refresh_summaries(timeline_store *store)
{
    const int64_t *leaves = store->stale_leaves.items;
    qsort(store->stale_leaves.items, store->stale_leaves.count, sizeof *leaves, compare_numbers);
    summary_point rows[SUMMARY_LEAF_ROWS];
    for (int level = 0; level <= SUMMARY_MAX_LEVEL; level++) {
        int64_t done = -1;
        for (size_t i = 0; i < store->stale_leaves.count; i++) {
            int64_t position = leaves[i] >> (2 * level);
            if (position <= done || position >= store->next_seq / summary_rows(level)) {
                continue;
            }
            done = position;
            if (level == 0) {
                summary_read_rows(store->file, position, rows);
                summary_write_leaf(store->file, position, rows);
            } else {
                summary_write_node(store->file, level, position);
            }
        }
    }
    store->stale_leaves.count = 0;
}

#define WORLD_ROWS "FROM timeline WHERE lane_id IN (SELECT id FROM lanes WHERE world_id = ?1)"

#define DELETE_WITH_ROWS(table) \
    "DELETE FROM " table " WHERE seq IN (SELECT seq " WORLD_ROWS " AND seq >= ?2 AND seq < ?3)"

/* Summaries go on counting the rows that this deletes. Queries leave them out by the world's first_seq. */
static void keep_capacity(db *file, int64_t world_id, int64_t next_seq)
{
    db_value world = db_int(world_id);
    DB_RUN(file,
           "UPDATE worlds SET kept_rows = kept_rows + (SELECT count(*) " WORLD_ROWS " AND seq >= counted_seq),"
           " counted_seq = ?2 WHERE id = ?1",
           world, db_int(next_seq));
    int64_t excess = DB_NUMBER(file, "SELECT kept_rows - capacity FROM worlds WHERE id = ?", world);
    if (excess <= 0) {
        return;
    }
    db_value from = db_int(DB_NUMBER(file, "SELECT first_seq FROM worlds WHERE id = ?", world));
    db_value to = db_int(DB_NUMBER(file, "SELECT seq " WORLD_ROWS " AND seq >= ?2 ORDER BY seq LIMIT 1 OFFSET ?3",
                                   world, from, db_int(excess)));
    static const char *const deletions[] = {DELETE_WITH_ROWS("timeline_spans"), DELETE_WITH_ROWS("timeline_payloads"),
                                            DELETE_WITH_ROWS("attachments"),
                                            "DELETE " WORLD_ROWS " AND seq >= ?2 AND seq < ?3"};
    for (size_t i = 0; i < COUNT_OF(deletions); i++) {
        DB_RUN(file, deletions[i], world, from, to);
    }
    DB_RUN(file, "UPDATE worlds SET first_seq = ?2, kept_rows = capacity WHERE id = ?1", world, to);
}

void timeline_flush(timeline_store *store)
{
    db *file = store->file;
    db_batch_flush(file, &store->rows);
    db_batch_flush(file, &store->spans);
    if (store->stale_leaves.count > 0) {
        refresh_summaries(store);
    }
    sqlite3_stmt *world = DB_QUERY(file,
                                   "SELECT id FROM worlds WHERE capacity IS NOT NULL"
                                   " AND (kept_rows > capacity OR counted_seq < ? AND coalesce(end_ns >= ?, 1))",
                                   db_int(store->next_seq), db_int(DB_NUMBER(file, "SELECT end_ns FROM session")));
    while (db_next(file, world)) {
        keep_capacity(file, sqlite3_column_int64(world, 0), store->next_seq);
    }
}
