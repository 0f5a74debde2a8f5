/* Appends to the timeline, writes each summary as it fills, and enforces each world's capacity. */
#include "storage/features/timeline/timeline_store.h"

#include "storage/base/numbers.h"
#include "storage/features/timeline/summary.h"
#include "storage/session/batch.h"

/* A query on a world reads all its lanes, so a game that puts an id in each category has to be stopped. */
enum { MAX_NAMED_LANES = 50000, MAX_COUNTED_WORLDS = 1024 };
/* About what each takes in the file besides its text, with its index and its share of the summaries. */
enum { ROW_BYTES = 45, SPAN_BYTES = 45, LANE_BYTES = 70 };

struct timeline_store {
    db *file;
    int64_t next_seq;
    int64_t last_ns;
    int64_t last_lane_id;
    db_batch rows;
    db_batch spans;
    db_interner lanes;
    map lane_counts;                          /* How many lanes each world has, by its id. */
    int64_t added_bytes[TIMELINE_PART_COUNT]; /* Bytes not yet reported to the size cap. */
    timeline_part last_part;                  /* The part and the size of the latest row. */
    int64_t last_bytes;
    int64_t new_lane_bytes;                /* New lanes count towards the part of their first row. */
    ARRAY_OF(int64_t) stale_leaves;        /* The written leaves in which a span has since ended as a problem. */
    summary_point leaf[SUMMARY_LEAF_ROWS]; /* The leaf that is being filled. */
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
    store->next_seq = DB_NUMBER(file, "SELECT max(0, min(max(seq), 1 << 40)) FROM timeline") + 1;
    store->last_ns = DB_NUMBER(file, "SELECT time_ns FROM timeline ORDER BY seq DESC LIMIT 1");
    store->last_lane_id = DB_NUMBER(file, "SELECT max(id) FROM lanes");
    timeline_reload(store);
    return store;
}

void timeline_reload(timeline_store *store)
{
    map_free(&store->lanes.known);
    map_free(&store->lane_counts);
    summary_read_rows(store->file, store->next_seq / SUMMARY_LEAF_ROWS, store->leaf);
}

void timeline_close(timeline_store *store)
{
    if (store != NULL) {
        db_batch_free(&store->rows);
        db_batch_free(&store->spans);
        db_interner_free(&store->lanes);
        map_free(&store->lane_counts);
        ARRAY_FREE(&store->stale_leaves);
        free(store);
    }
}

static int64_t count_lanes(timeline_store *store, int64_t world_id)
{
    int64_t count;
    if (!map_get(&store->lane_counts, &world_id, sizeof world_id, &count)) {
        count = DB_NUMBER(store->file, "SELECT count(*) FROM lanes WHERE world_id = ?", db_int(world_id));
    }
    return count;
}

/* Lane ids keep counting up past those of deleted lanes, and wrap around at the largest that fits in a summary's
 * key. */
static int64_t add_lane(timeline_store *store, int64_t world_id, timeline_kind kind, const char *source,
                        const char *category)
{
    int64_t count = count_lanes(store, world_id);
    do {
        bool is_in_range = store->last_lane_id > 0 && store->last_lane_id < SUMMARY_MAX_LANES - 1;
        store->last_lane_id = is_in_range ? store->last_lane_id + 1 : 1;
    } while (DB_NUMBER(store->file, "SELECT 1 FROM lanes WHERE id = ?", db_int(store->last_lane_id)));
    DB_RUN(store->file, "INSERT INTO lanes VALUES (?, ?, ?, ?, ?)", db_int(store->last_lane_id), db_int(world_id),
           db_int(kind), db_text(source), db_text(category));
    store->new_lane_bytes += LANE_BYTES + 2 * (int64_t)(strlen(source) + strlen(category));
    if (store->lane_counts.count > MAX_COUNTED_WORLDS) {
        map_free(&store->lane_counts);
    }
    if (!map_put(&store->lane_counts, &world_id, sizeof world_id, count + 1)) {
        fail_out_of_memory(&store->file->failure);
    }
    return store->last_lane_id;
}

int64_t timeline_lane(timeline_store *store, int64_t world_id, timeline_kind kind, const char *source,
                      const char *category)
{
    db *file = store->file;
    int64_t id = DB_INTERN(file, &store->lanes, db_int(world_id), db_int(kind), db_text(source), db_text(category));
    if (id == 0 && count_lanes(store, world_id) >= MAX_NAMED_LANES) {
        source = category = "(too many names)";
        id = DB_INTERN(file, &store->lanes, db_int(world_id), db_int(kind), db_text(source), db_text(category));
    }
    if (id == 0) {
        id = add_lane(store, world_id, kind, source, category);
    }
    return id;
}

void timeline_end_world(timeline_store *store, int64_t world_id)
{
    cut_count(store->file, &worlds_part, count_lanes(store, world_id) * LANE_BYTES);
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
        summary_write(store->file, level, store->next_seq / summary_rows(level) - 1);
    }
}

static timeline_part part_of_problem(int severity)
{
    return severity == 1 ? PART_WARNINGS : PART_ERRORS;
}

static int64_t size_of_text(db_value text)
{
    return text.type == DB_TEXT ? (int64_t)text.size : 0;
}

void timeline_count_last_as(timeline_store *store, timeline_part part, int64_t more_bytes)
{
    if (store->last_part != PART_EVENTS && part != PART_ATTACHMENTS) {
        part = store->last_part; /* A message that is a problem stays with the problems. */
    }
    store->added_bytes[store->last_part] -= store->last_bytes;
    store->added_bytes[part] += store->last_bytes + more_bytes;
}

int64_t timeline_add(timeline_store *store, const timeline_row *row)
{
    static const timeline_part parts[] = {
        [TIMELINE_EVENT] = PART_EVENTS, [TIMELINE_MARKER] = PART_MARKERS, [TIMELINE_SPAN] = PART_SPANS};
    store->last_part = row->severity > 0 ? part_of_problem(row->severity) : parts[row->kind];
    store->last_bytes = ROW_BYTES + size_of_text(row->text) + store->new_lane_bytes;
    store->new_lane_bytes = 0;
    store->added_bytes[store->last_part] += store->last_bytes;
    int64_t seq = store->next_seq++;
    store->last_ns = max_i64(store->last_ns, row->time_ns);
    /* Only a batch's first row gets an explicit seq. SQLite numbers the rest, which lets it append without a search. */
    DB_BATCH_ADD(store->file, &store->rows, db_int_if(store->rows.row_count == 0, seq), db_int(row->lane_id),
                 db_int(row->severity), row->object, row->text, db_int(store->last_ns), row->frame, row->tick,
                 row->site_id, row->thread);
    store->leaf[seq % SUMMARY_LEAF_ROWS] = (summary_point){store->last_ns, summary_key(row->lane_id, row->severity), 1};
    if (store->next_seq % SUMMARY_LEAF_ROWS == 0) {
        seal_leaf(store);
    }
    return seq;
}

int timeline_scale(int64_t duration_ns)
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

/* Changes a row's severity, which also changes its part and its key in the summaries. */
static void set_severity(timeline_store *store, int64_t seq, int severity)
{
    db_batch_flush(store->file, &store->rows);
    DB_RUN(store->file, "UPDATE timeline SET severity = ? WHERE seq = ?", db_int(severity), db_int(seq));
    int64_t size = ROW_BYTES + DB_NUMBER(store->file, "SELECT length(text) FROM timeline WHERE seq = ?", db_int(seq));
    store->added_bytes[PART_SPANS] -= size;
    store->added_bytes[part_of_problem(severity)] += size;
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
    end_ns = max_i64(end_ns, span->begin_ns);
    db_value scale = db_int(timeline_scale((int64_t)((uint64_t)end_ns - (uint64_t)span->begin_ns)));
    if (span->is_stored) {
        DB_RUN(store->file,
               "UPDATE timeline_spans SET end_ns = ?, end_text = ?, scale = ?, handle = NULL WHERE seq = ?",
               db_int(end_ns), text, scale, db_int(span->seq));
    } else {
        DB_BATCH_ADD(store->file, &store->spans, db_int(span->seq), db_int(span->begin_ns), db_int(end_ns), text, scale,
                     db_null());
    }
    int64_t size = SPAN_BYTES + size_of_text(text);
    if (severity == 0) {
        store->added_bytes[PART_SPANS] += size;
    } else {
        store->added_bytes[part_of_problem(severity)] += size;
        set_severity(store, span->seq, severity);
    }
}

/* Writes each stale leaf again, and then the nodes above them, each once. */
static void refresh_summaries(timeline_store *store)
{
    const int64_t *leaves = store->stale_leaves.items;
    qsort(store->stale_leaves.items, store->stale_leaves.count, sizeof *leaves, compare_i64);
    for (int level = 0; level <= SUMMARY_MAX_LEVEL; level++) {
        int64_t done = -1;
        for (size_t i = 0; i < store->stale_leaves.count; i++) {
            int64_t position = leaves[i] >> (2 * level);
            if (position <= done || position >= store->next_seq / summary_rows(level)) {
                continue;
            }
            done = position;
            summary_write(store->file, level, position);
        }
    }
    store->stale_leaves.count = 0;
}

#define WORLD_ROWS "FROM timeline WHERE lane_id IN (SELECT id FROM lanes WHERE world_id = ?1)"

#define DELETE_WITH_ROWS(table) \
    "DELETE FROM " table " WHERE seq IN (SELECT seq " WORLD_ROWS " AND seq >= ?2 AND seq < ?3)"

/* Deletes a world's oldest rows beyond its capacity. The summaries still count those rows, and queries leave them out
 * by the world's first_seq. */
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
    for (timeline_part part = 0; part < TIMELINE_PART_COUNT; part++) {
        if (store->added_bytes[part] > 0) {
            cut_count(file, &timeline_parts[part], store->added_bytes[part]);
            store->added_bytes[part] = 0;
        }
    }
    sqlite3_stmt *world = DB_QUERY(file,
                                   "SELECT id FROM worlds WHERE (end_ns IS NULL OR end_ns >= ?2)"
                                   " AND capacity IS NOT NULL AND (kept_rows > capacity OR counted_seq < ?1)",
                                   db_int(store->next_seq), db_int(DB_NUMBER(file, "SELECT end_ns FROM session")));
    while (db_next(file, world)) {
        keep_capacity(file, sqlite3_column_int64(world, 0), store->next_seq);
    }
}
