/* Connects zones to the size cap and to trim.
 *
 * The cap has two parts. Cutting `zones` deletes blocks, but first makes sure that their slices are stored, and spares
 * the blocks of the slowest frames. Cutting `zone_totals` deletes periods. Both parts use only room that others leave.
 */
#include "storage/base/numbers.h"
#include "storage/features/profile/zone_periods.h"
#include "storage/session/cut_feature.h"

enum {
    MAX_KEPT_FRAMES = 16,
    KEPT_SHARE_OF_FILE = 16, /* The kept frames' blocks take at most this fraction of the file. */
    MAX_REMEMBERED_OBJECTS = 1 << 17,
};

/* ---- The names of zones' objects ---- */

/* The time for which an object has one name, or none. */
typedef struct name_span {
    int64_t from_ns;
    int64_t to_ns;
} name_span;

/* Millions of zones share few names, so each object's latest name is remembered, and noted only once. */
typedef struct name_needs {
    db *file;
    int64_t last_ns; /* The names are needed until the zones have been cut past this. */
    map spans_by_object;
    ARRAY_OF(name_span) spans;
    zone_scan scan;
} name_needs;

/* Returns NULL when memory runs out. The span of a new object is empty. */
static name_span *span_of_object(name_needs *self, const zone_notes *notes)
{
    const uint64_t key[] = {(uint64_t)notes->world_id, notes->object};
    int64_t index;
    if (map_get(&self->spans_by_object, key, sizeof key, &index)) {
        return &self->spans.items[index];
    }
    if (self->spans.count == MAX_REMEMBERED_OBJECTS) {
        map_free(&self->spans_by_object);
        self->spans.count = 0;
    }
    index = (int64_t)self->spans.count;
    if (!ARRAY_PUSH(&self->spans, (name_span){0}) || !map_put(&self->spans_by_object, key, sizeof key, index)) {
        fail_out_of_memory(&self->file->failure);
        return NULL;
    }
    return &self->spans.items[index];
}

static void need_name_of(name_needs *self, const zone *it)
{
    name_span *known = span_of_object(self, &it->notes);
    if (known == NULL ||
        (it->begin_ns >= known->from_ns && it->begin_ns < known->to_ns && it->end_ns <= self->last_ns)) {
        return;
    }
    db_value world = db_int(it->notes.world_id);
    db_value object = db_int((int64_t)it->notes.object);
    db_value begin = db_int(it->begin_ns);
    DB_RUN(self->file, SQL_NEED_NAMES("SELECT ?, ?, ?, 'zones', ?"), world, object, begin,
           db_int(max_i64(it->end_ns, self->last_ns)));
    known->from_ns = DB_NUMBER(
        self->file, "SELECT max(from_ns) FROM object_names WHERE world_id = ? AND object = ? AND from_ns <= ?", world,
        object, begin);
    known->to_ns = DB_NUMBER(
        self->file,
        "SELECT coalesce(min(from_ns), 1 << 62) FROM object_names WHERE world_id = ? AND object = ? AND from_ns > ?",
        world, object, begin);
}

static void need_names(db *file, int64_t from_ns, int64_t to_ns)
{
    zone_reader *reader = zone_reader_open(file);
    name_needs *self = reader != NULL ? calloc(1, sizeof *self) : NULL;
    if (self == NULL) {
        zone_reader_close(reader);
        fail_out_of_memory(&file->failure);
        return;
    }
    self->file = file;
    self->last_ns = max_i64(to_ns, reader->detail_cut_ns);
    self->scan.wants_objects = true;
    zone_scan_start(&self->scan, reader, 0, from_ns, to_ns);
    for (zone it; zone_scan_next(&self->scan, &it);) {
        if (it.notes.has_object) {
            need_name_of(self, &it);
        }
    }
    zone_scan_free(&self->scan);
    map_free(&self->spans_by_object);
    ARRAY_FREE(&self->spans);
    free(self);
    zone_reader_close(reader);
}

/* A kept frame's zones outlast the cut, so their needs are renewed before the core ends those that it has passed. */
static void renew_needs_of_kept_frames(db *file)
{
    for (sqlite3_stmt *row = DB_QUERY(file, "SELECT begin_ns, end_ns FROM zone_kept_frames"); db_next(file, row);) {
        need_names(file, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1));
    }
}

/* ---- The size cap ---- */

/* A frame can be kept only if none of it has been cut yet. */
static void offer_slowest_frames(const cut_step *step, db_value world)
{
    DB_RUN(step->file,
           "INSERT OR IGNORE INTO zone_kept_frames SELECT world_id, tick, begin_ns, end_ns FROM frames"
           " INDEXED BY frames_by_time WHERE world_id = ?1 AND end_ns > ?2 AND end_ns <= coalesce((SELECT end_ns"
           "  FROM frames WHERE world_id = ?1 AND end_ns >= ?3 ORDER BY end_ns LIMIT 1), ?3)"
           " AND begin_ns > ?2 AND begin_ns < min(?3, end_ns) AND tick > 0 ORDER BY end_ns - begin_ns DESC LIMIT ?4",
           world, db_int(step->from_ns), db_int(step->to_ns), db_int(MAX_KEPT_FRAMES));
}

/* Returns the size of the blocks that keeping a frame spares from a cut. */
static int64_t bytes_of_frame(db *file, int64_t cut_ns, db_value begin_ns, db_value end_ns)
{
    return DB_NUMBER(file,
                     "SELECT total(iif(typeof(b.events) = 'blob', length(b.events), (SELECT total(length(data))"
                     "  FROM zone_bytes WHERE id BETWEEN b.events << 16 AND (b.events << 16) + 65535)))"
                     " FROM zone_tracks t CROSS JOIN zone_blocks b INDEXED BY zone_blocks_by_time ON b.track_id = t.id"
                     " WHERE t.last_ns >= ?2 AND t.first_ns <= ?3"
                     " AND b.level = 0 AND b.last_ns >= ?2 AND b.last_ns < ?1 AND b.earliest_ns <= ?3",
                     db_int(cut_ns), begin_ns, end_ns);
}

/* Worlds tick at different rates, so each world's slowest frame comes before any world's second slowest. */
static void choose_kept_frames(const cut_step *step)
{
    db *file = step->file;
    cut_each(step, "SELECT id FROM worlds WHERE end_ns IS NULL UNION ALL SELECT id FROM worlds WHERE end_ns >= ?1",
             offer_slowest_frames);
    int64_t room = DB_NUMBER(file, "PRAGMA page_count") * DB_NUMBER(file, "PRAGMA page_size") / KEPT_SHARE_OF_FILE;
    number_list losers = {0};
    int kept = 0;
    sqlite3_stmt *row = DB_QUERY(file, "SELECT world_id, tick, begin_ns, end_ns FROM zone_kept_frames k ORDER BY"
                                       " (SELECT count(*) FROM zone_kept_frames WHERE world_id = k.world_id"
                                       "  AND end_ns - begin_ns > k.end_ns - k.begin_ns), end_ns - begin_ns DESC");
    while (db_next(file, row)) {
        int64_t size = INT64_MAX;
        if (kept < MAX_KEPT_FRAMES) {
            size = bytes_of_frame(file, step->to_ns, db_int(sqlite3_column_int64(row, 2)),
                                  db_int(sqlite3_column_int64(row, 3)));
        }
        if (size <= room) {
            room -= size;
            kept++;
        } else if (!ARRAY_PUSH(&losers, sqlite3_column_int64(row, 0)) ||
                   !ARRAY_PUSH(&losers, sqlite3_column_int64(row, 1))) {
            fail_out_of_memory(&file->failure);
        }
    }
    for (size_t i = 0; i + 1 < losers.count; i += 2) {
        DB_RUN(file, "DELETE FROM zone_kept_frames WHERE world_id = ? AND tick = ?", db_int(losers.items[i]),
               db_int(losers.items[i + 1]));
    }
    ARRAY_FREE(&losers);
}

/* Returns the position of the track's first block that ends at or after a time. */
static int64_t position_at(zone_reader *reader, int64_t track, int64_t time_ns)
{
    return block_cursor_start(reader, track, time_ns, time_ns, NO_BARS).position;
}

/* Pieces stay, since the writer is going to join them. */
static void cut_blocks(zone_reader *reader, int64_t track, int64_t time_ns)
{
    db *file = reader->file;
    int64_t unsealed =
        DB_NUMBER(file, "SELECT iif(ended_ns IS NULL, sealed, 1 << 62) FROM zone_tracks WHERE id = ?", db_int(track));
    BLOCKS_DELETE(file,
                  "track_id = ? AND position < ? AND (level > 0 OR NOT EXISTS (SELECT 1 FROM zone_kept_frames k"
                  " WHERE k.begin_ns <= last_ns AND k.end_ns >= earliest_ns))",
                  db_int(track), db_int(min_i64(position_at(reader, track, time_ns), unsealed)));
}

#define HAS_BLOCKS "EXISTS (SELECT 1 FROM zone_blocks WHERE track_id = zone_tracks.id)"

static void list_tracks_with_blocks(db *file, int64_t before_ns, number_list *tracks)
{
    sqlite3_stmt *rows =
        DB_QUERY(file, "SELECT id FROM zone_tracks WHERE first_ns < ? AND " HAS_BLOCKS, db_int(before_ns));
    number_list_read(file, rows, tracks);
}

static void cut_detail(const cut_step *step)
{
    db *file = step->file;
    zone_reader *reader = zone_reader_open(file);
    if (reader == NULL) {
        return;
    }
    periods_force(reader, step->to_ns);
    periods_store_slices(reader, step->from_ns, step->to_ns);
    number_list tracks = {0};
    list_tracks_with_blocks(file, step->to_ns, &tracks);
    if (tracks.count > 0) {
        choose_kept_frames(step);
    }
    for (size_t i = 0; i < tracks.count; i++) {
        cut_blocks(reader, tracks.items[i], step->to_ns);
    }
    ARRAY_FREE(&tracks);
    zone_reader_close(reader);
}

/* The periods go before the blocks, which saves storing slices that would be deleted at once. */
static void cut_totals(const cut_step *step)
{
    db *file = step->file;
    zone_reader *reader = zone_reader_open(file);
    if (reader != NULL) {
        periods_force(reader, step->to_ns);
    }
    zone_reader_close(reader);
    periods_delete_before(file, step->to_ns);
    cut_before(step->owner, ZONE_DETAIL_PART, step->to_ns);
    period first = {.from_ns = step->to_ns};
    period_after(file, 0, &first);
    /* The newest track's row stays, so that its id is not used again. */
    CUT_RUN(
        file, first.from_ns, 0,
        "DELETE FROM zone_gaps WHERE to_ns < ?1 AND NOT EXISTS (SELECT 1 FROM zone_kept_frames k"
        " WHERE k.begin_ns <= to_ns AND k.end_ns >= from_ns)",
        "DELETE FROM zone_tracks WHERE ended_ns < ?1 AND id < (SELECT max(id) FROM zone_tracks) AND NOT " HAS_BLOCKS);
}

const cut_part zone_parts[] = {
    {"zones", .share = 6, .cut = cut_detail, .uses_spare_room = true},
    {"zone_totals", .share = 12, .cut = cut_totals, .tables = {"zone_gaps", "zone_tracks"}, .uses_spare_room = true},
    {0},
};

/* Nothing would lead to a kept frame whose row is gone, so its place goes to a later one. */
static void cut_frames(const cut_step *step)
{
    CUT_RUN(step->file, step->to_ns, 0, "DELETE FROM zone_kept_frames WHERE end_ns < ?1");
}

static void tidy(cutter *self)
{
    CUT_RUN(self->file, 0, 0,
            "DELETE FROM frame_summaries AS s WHERE first_tick + 512 <="
            " coalesce((SELECT min(tick) FROM frames WHERE world_id = s.world_id), 1 << 62)",
            "DELETE FROM zone_kept_frames WHERE world_id NOT IN (SELECT id FROM worlds)",
            "DELETE FROM zone_worlds WHERE world_id NOT IN (SELECT id FROM worlds)");
    renew_needs_of_kept_frames(self->file);
}

/* ---- Trim ---- */

/* Copies the block's events from the walk's on that come before a time, and leaves the walk after them. */
static void copy_events(zone_walk *walk, int64_t to_ns, zone_block *copy)
{
    const uint8_t *extras = walk->extras.at;
    size_t extras_size = walk->extras.left;
    int64_t time_ns = copy->from_ns;
    while (walk->next != walk->end && walk->time_ns + zone_event_delta_ns(*walk->next) < to_ns) {
        uint32_t code = zone_walk_step(walk);
        copy->opening.failed |= !ARRAY_PUSH(&copy->events, zone_event(code, (uint64_t)(walk->time_ns - time_ns)));
        time_ns = walk->time_ns;
    }
    copy->last_ns = time_ns;
    buffer_append(&copy->extras, extras, extras_size - walk->extras.left);
}

/* Stores a block again with only its events in the range. If that is the track's end, the zones that are open there
 * become its open zones. */
static void clip_block(zone_reader *reader, const cut_range *range, const block_row *row)
{
    db *file = reader->file;
    zone_walk *walk = &reader->walk;
    zone_block copy = {.from_ns = max_i64(row->from_ns, range->from_ns)};
    if (!block_load(reader, row, &reader->block)) {
        return;
    }
    zone_walk_start(walk, &reader->block);
    while (walk->next != walk->end && walk->time_ns + zone_event_delta_ns(*walk->next) < range->from_ns) {
        zone_walk_step(walk);
    }
    int64_t time_ns = walk->time_ns;
    /* After a cut, a block can start later than the range ends. */
    while (walk->depth > 0 && walk->stack[walk->depth - 1].begin_ns >= range->to_ns) {
        walk->depth--;
    }
    walk->time_ns = copy.from_ns = min_i64(copy.from_ns, range->to_ns - 1);
    zone_walk_save(walk, &copy.opening);
    walk->time_ns = time_ns;
    copy_events(walk, range->to_ns, &copy);
    block_check_walk(reader, walk);
    block_delete_ancestors(file, row->track, row->position);
    BLOCKS_DELETE(file, "track_id = ? AND position = ?", db_int(row->track), db_int(row->position));
    block_store(reader, row->track, row->position, &copy, false);
    if (row->last_ns >= range->to_ns) {
        buffer open = {0};
        zone_walk_save(walk, &open);
        DB_RUN(file, "UPDATE zone_tracks SET last_ns = ?, depth = ?, open_zones = ?, ended_ns = NULL WHERE id = ?",
               db_int(copy.last_ns), db_int(walk->depth), db_blob(open.data, open.size), db_int(row->track));
        buffer_free(&open);
    }
    zone_block_free(&copy);
}

static void trim_track(zone_reader *reader, const cut_range *range, int64_t track)
{
    db *file = reader->file;
    int64_t first = position_at(reader, track, range->from_ns);
    int64_t last = position_at(reader, track, range->to_ns);
    BLOCKS_DELETE(file, "track_id = ? AND position NOT BETWEEN ? AND ?", db_int(track), db_int(first), db_int(last));
    block_row row;
    if (block_row_find(file, track, first, 0, &row)) {
        clip_block(reader, range, &row);
    }
    if (last != first && block_row_find(file, track, last, 0, &row)) {
        clip_block(reader, range, &row);
    }
}

/* What the remaining rows refer to. */
typedef struct used_ids {
    db *file;
    bool has_site[ZONE_MAX_SITES + 1];
    id_set sites;
    id_set names;
} used_ids;

static void use_site(used_ids *self, uint32_t site)
{
    if (!self->has_site[site]) {
        self->has_site[site] = true;
        id_set_add(self->file, &self->sites, site);
    }
}

static void use_open_sites(used_ids *self, const zone_walk *walk)
{
    for (const open_zone *it = walk->stack; it < walk->stack + walk->depth; it++) {
        use_site(self, it->site);
        use_site(self, open_zone_site(it));
    }
}

static void use_sites_of_block(used_ids *self, zone_reader *reader)
{
    zone_walk *walk = &reader->walk;
    zone_walk_start(walk, &reader->block);
    use_open_sites(self, walk);
    while (walk->next != walk->end) {
        uint32_t code = zone_walk_step(walk);
        if (code >= ZONE_FIRST_SITE) {
            use_site(self, code);
        } else if (code == ZONE_CODE_NOTES && walk->depth > 0) {
            use_site(self, open_zone_site(&walk->stack[walk->depth - 1]));
        }
    }
}

/* Sites are referred to only from inside blocks and summaries, so this has to decode them all. */
static void delete_unused_sites(zone_reader *reader, cut_range *range)
{
    db *file = reader->file;
    used_ids *used = calloc(1, sizeof *used);
    if (used == NULL) {
        fail_out_of_memory(&file->failure);
        return;
    }
    used->file = file;
    number_list tracks = {0};
    number_list_read(file, DB_QUERY(file, "SELECT id FROM zone_tracks"), &tracks);
    for (size_t i = 0; i < tracks.count; i++) {
        block_cursor cursor = block_cursor_start(reader, tracks.items[i], 0, INT64_MAX, NO_BARS);
        for (block_row row; block_cursor_next(reader, &cursor, &row) && block_load(reader, &row, &reader->block);) {
            use_sites_of_block(used, reader);
        }
        if (block_load_open_zones(reader, tracks.items[i], &reader->block)) {
            use_sites_of_block(used, reader);
        }
    }
    zone_statistics all = {0};
    zone_statistics_in(reader, ZONE_NO_WORLD, range->from_ns, range->to_ns, &all);
    for (size_t i = 0; i < all.paths.count; i++) {
        id_set_add(file, &used->names, all.paths.items[i].name);
    }
    for (size_t i = 0; i < all.names.count; i++) {
        use_site(used, all.names.items[i].slowest.site);
    }
    DB_RUN(file, "DELETE FROM zone_sites WHERE NOT accepts(?, id)", id_set_bind(&used->sites));
    DB_RUN(file, "DELETE FROM zone_names WHERE NOT accepts(?, id) AND id NOT IN (SELECT name_id FROM zone_sites)",
           id_set_bind(&used->names));
    cut_keep_sites(range, "SELECT site_id FROM zone_sites");
    zone_statistics_free(&all);
    ARRAY_FREE(&tracks);
    id_set_free(&used->sites);
    id_set_free(&used->names);
    free(used);
}

static void trim_zones(zone_reader *reader, cut_range *range)
{
    db *file = range->file;
    reader->now_ns = min_i64(reader->now_ns, range->to_ns - 1);
    number_list tracks = {0};
    list_tracks_with_blocks(file, range->to_ns, &tracks);
    for (size_t i = 0; i < tracks.count; i++) {
        trim_track(reader, range, tracks.items[i]);
    }
    ARRAY_FREE(&tracks);
    CUT_RUN(file, range->from_ns, range->to_ns,
            "DELETE FROM zone_tracks WHERE ended_ns < ?1 OR first_ns >= ?2 OR (thread_id IS NULL AND last_ns < ?1)",
            "UPDATE zone_tracks SET ended_ns = NULL WHERE ended_ns >= ?2",
            "DELETE FROM zone_gaps WHERE to_ns < ?1 OR from_ns >= ?2",
            "DELETE FROM zone_kept_frames WHERE end_ns <= ?1 OR begin_ns >= ?2");
    BLOCKS_DELETE(file, "track_id NOT IN (SELECT id FROM zone_tracks) AND track_id > ?", db_int(0));
    periods_trim(reader, range->from_ns, range->to_ns);
    delete_unused_sites(reader, range);
}

/* A file of format 1 has nothing to trim, and stays in its format as long as nothing is written. */
static void trim(cut_range *range)
{
    db *file = range->file;
    if (DB_NUMBER(file, "SELECT EXISTS (SELECT 1 FROM frame_summaries)")) {
        CUT_RUN(
            file, range->from_ns, range->to_ns,
            "DELETE FROM frame_summaries AS s WHERE 2 > (SELECT count(*) FROM frames WHERE world_id = s.world_id AND"
            " tick IN (first_tick, first_tick + (512 << 2 * level) - 1) AND end_ns >= ?1 AND begin_ns < ?2)");
    }
    if (DB_NUMBER(file, "SELECT EXISTS (SELECT 1 FROM zone_tracks) OR EXISTS (SELECT 1 FROM zone_sites)")) {
        zone_reader *reader = zone_reader_open(file);
        if (reader != NULL) {
            trim_zones(reader, range);
        }
        zone_reader_close(reader);
    }
}

const cut_feature profile_cut = {
    .parts = zone_parts,
    .need_names = need_names,
    .cut_frames = cut_frames,
    .tidy = tidy,
    .trim = trim,
};
