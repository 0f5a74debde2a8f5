/* Divides time into periods, stores each one's statistics, and builds the tree above them. */
#include "storage/features/profile/zone_periods.h"

#include "storage/base/numbers.h"
#include "storage/session/cut_feature.h"

enum {
    /* A period's summary grows with its paths, so it takes more events where there are many. A query reads the blocks
     * of at most one period at each end of its range, so it never takes very many. */
    EVENTS_PER_PATH = 512,
    MIN_EVENTS = 128 << 10,
    MAX_EVENTS = 2 << 20,
    MAX_SLICES = 2048,
    PERIODS_AT_ONCE = 4,
    /* With fewer zones than this for each entry, slices would be a large part of the file, and save little time. They
     * are then stored only when their blocks are cut. */
    ZONES_PER_ENTRY = 24,
    BYTES_PER_ENTRY = 4,
};

/* ---- Finding ---- */

#define PERIODS "SELECT position, level, from_ns, to_ns FROM zone_periods "

static bool read_period(db *file, sqlite3_stmt *row, period *found)
{
    if (!db_next(file, row)) {
        return false;
    }
    *found = (period){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2),
                      sqlite3_column_int64(row, 3)};
    sqlite3_reset(row);
    bool has_times = found->from_ns >= 0 && found->from_ns < found->to_ns && found->to_ns <= ZONE_MAX_TIME_NS + 1;
    return (tree_has_place(found->position, found->level) && has_times) || packed_fail_corrupt(file);
}

bool period_after(db *file, int64_t time_ns, period *found)
{
    sqlite3_stmt *row = DB_QUERY(file, PERIODS "WHERE level = 0 AND to_ns > ? ORDER BY to_ns LIMIT 1", db_int(time_ns));
    return read_period(file, row, found) && (found->to_ns > time_ns || packed_fail_corrupt(file));
}

bool period_at(db *file, int64_t position, int64_t level, period *found)
{
    sqlite3_stmt *row = DB_QUERY(file, PERIODS "WHERE position = ? AND level = ?",
                                 db_int(tree_ancestor(position, level)), db_int(level));
    return read_period(file, row, found);
}

static bool last_period(db *file, period *found)
{
    return read_period(file, DB_QUERY(file, PERIODS "WHERE level = 0 ORDER BY to_ns DESC LIMIT 1"), found);
}

int64_t periods_end_ns(db *file)
{
    period last;
    return last_period(file, &last) ? last.to_ns : 0;
}

/* ---- Choosing the next period ---- */

/* Sorts the edges, and keeps the first `limit` different ones. */
static void sort_edges(number_list *edges, size_t limit)
{
    qsort(edges->items, edges->count, sizeof *edges->items, compare_i64);
    size_t kept = 1;
    for (size_t i = 1; i < edges->count && kept < limit; i++) {
        if (edges->items[i] != edges->items[kept - 1]) {
            edges->items[kept++] = edges->items[i];
        }
    }
    edges->count = kept;
}

/* Selects the worlds that were open at some time from ?1 to ?2. */
#define WORLDS_IN_RANGE                                                       \
    "SELECT id FROM worlds WHERE end_ns IS NULL AND begin_ns <= ?2 UNION ALL" \
    " SELECT id FROM worlds WHERE end_ns >= ?1 AND begin_ns <= ?2"

/* With more than `limit` edges, the range ends early, at the last one that fits. */
static void list_edges(db *file, const number_list *worlds, int64_t from_ns, int64_t to_ns, size_t limit,
                       number_list *edges)
{
    edges->count = 0;
    bool has_memory = ARRAY_PUSH(edges, from_ns) && ARRAY_PUSH(edges, to_ns);
    for (size_t i = 0; i < worlds->count && has_memory; i++) {
        sqlite3_stmt *frame =
            DB_QUERY(file,
                     "SELECT begin_ns, end_ns FROM frames INDEXED BY frames_by_time"
                     " WHERE world_id = ? AND end_ns > ? AND end_ns <= ? ORDER BY end_ns LIMIT ?",
                     db_int(worlds->items[i]), db_int(from_ns), db_int(to_ns), db_int((int64_t)limit));
        for (int64_t end_ns = from_ns; has_memory && db_next(file, frame);) {
            int64_t begin_ns = clamp_i64(sqlite3_column_int64(frame, 0), from_ns, to_ns);
            has_memory = begin_ns == end_ns || ARRAY_PUSH(edges, begin_ns);
            end_ns = clamp_i64(sqlite3_column_int64(frame, 1), from_ns, to_ns);
            has_memory = has_memory && ARRAY_PUSH(edges, end_ns);
        }
        if (has_memory && edges->count / 2 > limit) {
            sort_edges(edges, limit);
            to_ns = edges->items[edges->count - 1];
        }
    }
    if (has_memory) {
        sort_edges(edges, limit);
    } else {
        edges->count = 0;
        fail_out_of_memory(&file->failure);
    }
}

static void list_worlds(db *file, int64_t from_ns, int64_t to_ns, number_list *worlds)
{
    number_list_read(file, DB_QUERY(file, WORLDS_IN_RANGE " ORDER BY 1", db_int(from_ns), db_int(to_ns)), worlds);
}

void periods_list_edges(db *file, int64_t world_id, int64_t from_ns, int64_t to_ns, number_list *edges)
{
    number_list worlds = {0};
    if (world_id == ZONE_NO_WORLD) {
        list_worlds(file, from_ns, to_ns, &worlds);
    } else if (!ARRAY_PUSH(&worlds, world_id)) {
        fail_out_of_memory(&file->failure);
    }
    list_edges(file, &worlds, from_ns, to_ns, INT32_MAX, edges);
    ARRAY_FREE(&worlds);
}

/* Lowers `to_ns` to the time by which blocks with `wanted` events have ended. Returns false if there are fewer. */
static bool find_enough_events(zone_reader *reader, int64_t from_ns, int64_t *to_ns, int64_t wanted)
{
    db *file = reader->file;
    typedef struct block_end {
        int64_t time_ns; /* It comes first, for compare_i64. */
        int64_t event_count;
    } block_end;
    ARRAY_OF(block_end) ends = {0};
    number_list tracks = {0};
    zone_list_tracks(reader, 0, from_ns, *to_ns, &tracks);
    for (size_t i = 0; i < tracks.count; i++) {
        sqlite3_stmt *row = DB_QUERY(file,
                                     "SELECT last_ns, event_count FROM zone_blocks INDEXED BY zone_blocks_by_time WHERE"
                                     " track_id = ? AND level = 0 AND last_ns > ? AND last_ns <= ? ORDER BY last_ns",
                                     db_int(tracks.items[i]), db_int(from_ns), db_int(*to_ns));
        for (int64_t events = 0; events < wanted && db_next(file, row);) {
            block_end end = {clamp_i64(sqlite3_column_int64(row, 0), from_ns + 1, *to_ns), sqlite3_column_int(row, 1)};
            events += end.event_count;
            if (!ARRAY_PUSH(&ends, end)) {
                fail_out_of_memory(&file->failure);
            }
        }
        sqlite3_reset(row);
    }
    if (ends.count > 1) {
        qsort(ends.items, ends.count, sizeof(block_end), compare_i64);
    }
    for (size_t i = 0; i < ends.count && wanted > 0; i++) {
        wanted -= ends.items[i].event_count;
        if (wanted <= 0) {
            *to_ns = ends.items[i].time_ns;
        }
    }
    ARRAY_FREE(&ends);
    ARRAY_FREE(&tracks);
    return wanted <= 0;
}

/* Gives the edges of the period that starts at `from_ns` and ends by `to_ns`. Returns whether it is full. */
static bool choose_edges(zone_reader *reader, int64_t from_ns, int64_t to_ns, number_list *edges)
{
    db *file = reader->file;
    int64_t paths = DB_NUMBER(file, "SELECT path_count FROM zone_periods WHERE level = 0 ORDER BY to_ns DESC LIMIT 1");
    int64_t wanted = clamp_i64(paths, MIN_EVENTS / EVENTS_PER_PATH, MAX_EVENTS / EVENTS_PER_PATH) * EVENTS_PER_PATH;
    bool has_enough_events = find_enough_events(reader, from_ns, &to_ns, wanted);
    number_list worlds = {0};
    list_worlds(file, from_ns, to_ns, &worlds);
    list_edges(file, &worlds, from_ns, to_ns, MAX_SLICES + 1, edges);
    ARRAY_FREE(&worlds);
    if (edges->count > MAX_SLICES) {
        return true;
    }
    /* Ending at a tick spares the next period a look back for the start of its first frame. */
    if (has_enough_events && edges->count > 2 && edges->items[edges->count - 2] - from_ns > (to_ns - from_ns) / 2) {
        edges->count--;
    }
    return has_enough_events;
}

/* ---- Storing ---- */

#define PERIODS_DELETE(file, where, ...)                                       \
    (PACKED_DELETE(file, "zone_period_frames", "summary", where, __VA_ARGS__), \
     PACKED_DELETE(file, "zone_periods", "summary, slices", where, __VA_ARGS__))

static void delete_node(db *file, int64_t position, int64_t level)
{
    PERIODS_DELETE(file, "position = ? AND level = ?", db_int(tree_ancestor(position, level)), db_int(level));
}

static void delete_ancestors(db *file, int64_t position)
{
    for (int64_t level = 1; level <= TREE_MAX_LEVEL; level++) {
        delete_node(file, position, level);
    }
}

static void insert_node(zone_reader *reader, const period *node, const zone_statistics *statistics, db_value slices)
{
    db *file = reader->file;
    buffer summary = {0};
    statistics_pack(&reader->codec, statistics, &summary);
    DB_RUN(file, "INSERT INTO zone_periods VALUES (?, ?, ?, ?, ?, ?, ?)", db_int(node->position), db_int(node->level),
           db_int(node->from_ns), db_int(node->to_ns), db_int((int64_t)statistics->paths.count),
           packed_store(file, &summary, ZONE_TOTALS_PART), slices);
    buffer_free(&summary);
}

/* It frees the statistics. */
static void insert_frames(zone_reader *reader, const period *node, int64_t world_id, zone_statistics *frames)
{
    db *file = reader->file;
    buffer summary = {0};
    statistics_pack_frames(&reader->codec, frames, &summary);
    DB_RUN(file, "INSERT INTO zone_period_frames VALUES (?, ?, ?, ?)", db_int(node->position), db_int(node->level),
           db_int(world_id), packed_store(file, &summary, ZONE_TOTALS_PART));
    buffer_free(&summary);
    zone_statistics_free(frames);
}

/* Times per frame cost each world a pass over all slices, so only a few worlds at a time get them. That is decided at a
 * world's first frame, for its whole life. */
static bool is_summarized(db *file, int64_t world_id, int64_t to_ns)
{
    DB_RUN(file,
           "INSERT INTO zone_worlds SELECT w.id, ?3 > (SELECT count(*) FROM zone_worlds WHERE is_summarized"
           "  AND world_id IN (SELECT id FROM worlds WHERE end_ns IS NULL"
           "   UNION ALL SELECT id FROM worlds WHERE end_ns > w.begin_ns AND begin_ns <= ?2))"
           " FROM worlds w WHERE w.id = ?1 AND NOT EXISTS (SELECT 1 FROM zone_worlds WHERE world_id = ?1)"
           " AND EXISTS (SELECT 1 FROM frames WHERE world_id = ?1 AND end_ns <= ?2)",
           db_int(world_id), db_int(to_ns), db_int(ZONE_SUMMARIZED_WORLDS));
    return DB_NUMBER(file, "SELECT is_summarized FROM zone_worlds WHERE world_id = ?", db_int(world_id)) != 0;
}

/* It frees the slices and their tree. */
static void store_leaf(zone_reader *reader, const period *leaf, zone_slices *slices)
{
    db *file = reader->file;
    buffer packed = {0};
    db_value stored = db_null();
    if (slices->entry_count <= slices->zone_count / ZONES_PER_ENTRY || leaf->from_ns < reader->detail_cut_ns) {
        slices_pack(&reader->codec, slices, &packed);
        stored = packed_store(file, &packed, ZONE_TOTALS_PART);
    } else {
        /* The size cap takes bytes to be of the time at which they are counted, so these cannot wait for the cut. */
        cut_count(file, ZONE_TOTALS_PART, slices->entry_count * BYTES_PER_ENTRY);
    }
    insert_node(reader, leaf, slices->tree, stored);
    buffer_free(&packed);
    number_list worlds = {0};
    list_worlds(file, leaf->from_ns, leaf->to_ns, &worlds);
    for (size_t i = 0; i < worlds.count; i++) {
        if (is_summarized(file, worlds.items[i], leaf->to_ns)) {
            zone_statistics frames = {0};
            ranges_add_frames(reader, worlds.items[i], slices, leaf->from_ns, leaf->to_ns, &frames);
            insert_frames(reader, leaf, worlds.items[i], &frames);
        }
    }
    ARRAY_FREE(&worlds);
    zone_statistics_free(slices->tree);
    slices_free(slices);
}

/* A world gets a row only if each child has one. So the many short worlds of a server have none high in the tree. */
static void store_node_frames(zone_reader *reader, const period *node, const period *children, int child_count)
{
    db *file = reader->file;
    number_list worlds = {0};
    number_list_read(file,
                     DB_QUERY(file, "SELECT world_id FROM zone_period_frames WHERE position = ? AND level = ?",
                              db_int(node->position), db_int(node->level - 1)),
                     &worlds);
    for (size_t i = 0; i < worlds.count; i++) {
        zone_statistics frames = {0};
        bool is_whole = true;
        for (const period *child = children; child < children + child_count && is_whole; child++) {
            sqlite3_stmt *row =
                DB_QUERY(file, "SELECT summary FROM zone_period_frames WHERE (position, level, world_id) = (?, ?, ?)",
                         db_int(child->position), db_int(child->level), db_int(worlds.items[i]));
            is_whole = statistics_add_stored_frames(reader, row, &frames);
        }
        if (is_whole) {
            insert_frames(reader, node, worlds.items[i], &frames);
        }
        zone_statistics_free(&frames);
    }
    ARRAY_FREE(&worlds);
}

/* Stores the node of a level above the last leaf so far. Returns false if one of its children has been cut. */
static bool store_node(zone_reader *reader, int64_t last_leaf, int64_t level)
{
    db *file = reader->file;
    period node = {.position = tree_ancestor(last_leaf, level), .level = level};
    period children[TREE_FANOUT];
    int count = 0;
    for (int64_t position = node.position; position <= last_leaf; position += tree_span(level - 1)) {
        if (!period_at(file, position, level - 1, &children[count])) {
            return false;
        }
        node.from_ns = children[0].from_ns;
        node.to_ns = children[count++].to_ns;
    }
    zone_statistics all = {0};
    for (const period *child = children; child < children + count; child++) {
        statistics_add_stored(reader,
                              DB_QUERY(file, "SELECT summary FROM zone_periods WHERE position = ? AND level = ?",
                                       db_int(child->position), db_int(child->level)),
                              &all);
    }
    delete_node(file, node.position, level);
    insert_node(reader, &node, &all, db_null());
    zone_statistics_free(&all);
    store_node_frames(reader, &node, children, count);
    return true;
}

/* Stores the next period, if it is full or `is_forced`. */
static bool store_next(zone_reader *reader, int64_t until_ns, bool is_forced)
{
    db *file = reader->file;
    period last = {.position = -1, .to_ns = reader->totals_from_ns};
    last_period(file, &last);
    if (last.to_ns >= until_ns) {
        return false;
    }
    zone_statistics tree = {0};
    zone_slices slices = {.tree = &tree};
    bool is_full = choose_edges(reader, last.to_ns, until_ns, &slices.edges);
    if (!db_ok(file) || !(is_full || is_forced)) {
        slices_free(&slices);
        return false;
    }
    period leaf = {last.position + 1, 0, last.to_ns, slices.edges.items[slices.edges.count - 1]};
    slices_scan(reader, 0, &slices);
    store_leaf(reader, &leaf, &slices);
    for (int64_t level = 1; level <= TREE_MAX_LEVEL && (leaf.position + 1) % tree_span(level) == 0; level++) {
        if (!store_node(reader, leaf.position, level)) {
            break;
        }
    }
    return db_ok(file);
}

/* A session has no periods until it has zones. */
static bool is_in_use(db *file)
{
    return DB_NUMBER(file, "SELECT EXISTS (SELECT 1 FROM zone_periods)"
                           " OR EXISTS (SELECT 1 FROM zone_tracks WHERE max_depth > 0)") != 0;
}

bool periods_catch_up(zone_reader *reader, int64_t until_ns)
{
    int count = 0;
    for (bool has_more = is_in_use(reader->file); has_more && count < PERIODS_AT_ONCE; count += has_more) {
        has_more = store_next(reader, until_ns, false);
    }
    return count < PERIODS_AT_ONCE;
}

void periods_force(zone_reader *reader, int64_t until_ns)
{
    for (bool has_more = is_in_use(reader->file); has_more;) {
        has_more = store_next(reader, until_ns, true);
    }
}

void periods_finish(zone_reader *reader)
{
    db *file = reader->file;
    int64_t last_ns = min_i64(DB_NUMBER(file, "SELECT max(last_ns) FROM zone_tracks"), ZONE_MAX_TIME_NS);
    periods_force(reader, max_i64(reader->now_ns, last_ns));
    period last;
    if (!last_period(file, &last)) {
        return;
    }
    for (int64_t level = 1; level <= TREE_MAX_LEVEL && last.position >= tree_span(level - 1); level++) {
        if (!store_node(reader, last.position, level)) {
            break;
        }
    }
}

/* ---- Deleting ---- */

static void delete_from(db *file, int64_t position)
{
    delete_ancestors(file, position);
    PERIODS_DELETE(file, "position >= ?", db_int(position));
}

bool periods_reopen(db *file, int64_t time_ns)
{
    period first;
    if (!period_after(file, time_ns - 1, &first)) {
        return false;
    }
    /* A period whose blocks have been cut cannot be computed again. */
    int64_t cut_ns = cut_time(file, ZONE_DETAIL_PART);
    while (first.from_ns < cut_ns) {
        if (!period_after(file, max_i64(first.to_ns, cut_ns - 1), &first)) {
            return false;
        }
    }
    delete_from(file, first.position);
    return true;
}

void periods_store_slices(zone_reader *reader, int64_t from_ns, int64_t to_ns)
{
    db *file = reader->file;
    for (period leaf; period_after(file, from_ns, &leaf) && leaf.from_ns < to_ns; from_ns = leaf.to_ns) {
        db_value position = db_int(leaf.position);
        if (DB_NUMBER(file, "SELECT slices IS NULL FROM zone_periods WHERE position = ? AND level = 0", position)) {
            zone_statistics tree = {0};
            zone_slices slices = {.tree = &tree};
            periods_list_edges(file, ZONE_NO_WORLD, leaf.from_ns, leaf.to_ns, &slices.edges);
            slices_scan(reader, 0, &slices);
            buffer packed = {0};
            slices_pack(&reader->codec, &slices, &packed);
            DB_RUN(file, "UPDATE zone_periods SET slices = ? WHERE position = ? AND level = 0",
                   packed_store(file, &packed, NULL), position);
            buffer_free(&packed);
            zone_statistics_free(slices.tree);
            slices_free(&slices);
        }
    }
}

void periods_delete_before(db *file, int64_t time_ns)
{
    period first = {.position = INT64_MAX};
    period_after(file, time_ns - 1, &first);
    PERIODS_DELETE(file, "position < ?", db_int(first.position));
}

/* Computes a period again, for the part of it that lies in a range. */
static void shorten(zone_reader *reader, period leaf, int64_t from_ns, int64_t to_ns)
{
    db *file = reader->file;
    leaf.from_ns = max_i64(leaf.from_ns, from_ns);
    leaf.to_ns = min_i64(leaf.to_ns, to_ns);
    zone_statistics tree = {0};
    zone_slices slices = {.tree = &tree};
    if (leaf.from_ns >= reader->detail_cut_ns) {
        periods_list_edges(file, ZONE_NO_WORLD, leaf.from_ns, leaf.to_ns, &slices.edges);
        slices_scan(reader, 0, &slices);
    } else if (slices_load(reader, leaf.position, leaf.from_ns, leaf.to_ns, SLICES_WITHIN, &slices)) {
        tree.lacks_durations = true;
    }
    delete_ancestors(file, leaf.position);
    delete_node(file, leaf.position, 0);
    store_leaf(reader, &leaf, &slices);
}

void periods_trim(zone_reader *reader, int64_t from_ns, int64_t to_ns)
{
    db *file = reader->file;
    periods_delete_before(file, from_ns + 1);
    reader->totals_from_ns = max_i64(reader->totals_from_ns, from_ns);
    period leaf;
    if (period_after(file, to_ns, &leaf)) {
        delete_from(file, leaf.position + (leaf.from_ns < to_ns));
    }
    if (period_after(file, from_ns, &leaf) && leaf.from_ns < from_ns) {
        shorten(reader, leaf, from_ns, to_ns);
    }
    if (period_after(file, to_ns, &leaf)) {
        shorten(reader, leaf, from_ns, to_ns);
    }
    /* The frames that the range's start cuts in two no longer count, in whichever periods they end. */
    number_list ends = {0};
    number_list_read(file,
                     DB_QUERY(file,
                              "SELECT (SELECT iif(begin_ns < ?1, end_ns, NULL) FROM frames WHERE world_id = w.world_id"
                              "  AND end_ns > ?1 ORDER BY end_ns LIMIT 1) AS end_ns FROM zone_worlds w"
                              " WHERE is_summarized AND end_ns > 0",
                              db_int(from_ns)),
                     &ends);
    for (size_t i = 0; i < ends.count; i++) {
        if (period_after(file, ends.items[i] - 1, &leaf)) {
            shorten(reader, leaf, from_ns, to_ns);
        }
    }
    ARRAY_FREE(&ends);
    periods_finish(reader);
}
