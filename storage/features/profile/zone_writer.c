/* Collects each track's events and stores them as blocks.
 *
 * A commit must hold all that has been read, which for a quiet thread is a few events. They are stored as a piece, and
 * pieces are joined into one compressed block once there are enough. So no events stay in memory between commits. */
#include "storage/base/numbers.h"
#include "storage/features/profile/frame_lengths.h"
#include "storage/features/profile/zone_periods.h"
#include "storage/features/profile/zone_tracks.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    FIRST_EVENTS = 256,
    BLOCK_EVENTS = 32768,
    BLOCK_EXTRAS_BYTES = 128 << 10,
    MAX_PIECES = 256,
    /* The size cap cannot cut pieces, so each track gets less room for them where there are many tracks. */
    ALL_PIECES_BYTES = 512 << 10,
    MIN_PIECE_BYTES = 4 << 10,
    MAX_PIECE_BYTES = 48 << 10,
    PIECE_BYTES_PER_EVENT = 4,
    /* The summaries are brought up to date after this many events, or after SUMMARY_INTERVAL_NS. */
    SUMMARY_INTERVAL_EVENTS = 65536,
};
#define SUMMARY_INTERVAL_NS INT64_C(2000000000)
#define GROWTH_INTERVAL_NS INT64_C(500000000)

_Static_assert(BLOCK_EVENTS + MAX_PIECE_BYTES / PIECE_BYTES_PER_EVENT <= ZONE_BLOCK_MAX_EVENTS, "a block can be read");

zone_writer *zone_writer_open(db *file)
{
    zone_reader *reader = zone_reader_open(file);
    zone_writer *self = reader != NULL ? calloc(1, sizeof *self) : NULL;
    if (self == NULL) {
        zone_reader_close(reader);
        fail_out_of_memory(&file->failure);
        return NULL;
    }
    *self = (zone_writer){file, reader, .changed_ns = INT64_MAX};
    self->names.find = "SELECT id FROM zone_names WHERE name = ?";
    self->names.add = "INSERT INTO zone_names (name) VALUES (?)";
    self->sites.find = "SELECT s.id FROM zone_names n JOIN zone_sites s ON s.name_id = n.id"
                       " WHERE name = ? AND function = ? AND site_id = ? AND color = ?";
    return self;
}

static void free_track(track_state *self)
{
    zone_block_free(&self->pending);
    ARRAY_FREE(&self->given);
    buffer_free(&self->given_notes);
    free(self);
}

void zone_writer_close(zone_writer *self)
{
    if (self == NULL) {
        return;
    }
    for (size_t i = 0; i < self->tracks.count; i++) {
        free_track(self->tracks.items[i]);
    }
    ARRAY_FREE(&self->tracks);
    map_free(&self->tracks_by_key);
    db_interner_free(&self->names);
    db_interner_free(&self->sites);
    zone_block_free(&self->joined);
    zone_reader_close(self->reader);
    free(self);
}

uint32_t zone_writer_site(zone_writer *self, const char *name, const char *function, db_value location, uint32_t color)
{
    db *file = self->file;
    if (location.type != DB_INT) {
        location = db_int(0);
    }
    int64_t id = DB_INTERN(file, &self->sites, db_text(name), db_text(function), location, db_int(color));
    if (id != 0) {
        return (uint32_t)clamp_i64(id, ZONE_FIRST_SITE, ZONE_MAX_SITES);
    }
    id = max_i64(DB_NUMBER(file, "SELECT min(max(id), 65535) + 1 FROM zone_sites"), ZONE_FIRST_SITE);
    if (id == ZONE_MAX_SITES) {
        name = ZONE_OVERFLOW_NAME;
        function = "";
        location = db_int(0);
        color = 0;
    }
    if (id <= ZONE_MAX_SITES) {
        DB_RUN(file, "INSERT INTO zone_sites VALUES (?, ?, ?, ?, ?)", db_int(id),
               db_int(DB_INTERN(file, &self->names, db_text(name))), db_text(function), location, db_int(color));
    }
    return (uint32_t)min_i64(id, ZONE_MAX_SITES);
}

/* ---- Tracks ---- */

void track_load_pieces(track_state *self)
{
    db *file = self->writer->file;
    sqlite3_stmt *row =
        DB_QUERY(file, "SELECT count(*), total(length(events)) FROM zone_blocks WHERE track_id = ? AND position >= ?",
                 db_int(self->id), db_int(self->sealed));
    if (db_next(file, row)) {
        self->piece_count = sqlite3_column_int64(row, 0);
        self->piece_bytes = sqlite3_column_int64(row, 1);
    }
    sqlite3_reset(row);
}

/* Carries on with the track as the file has it. Returns false if there is none. */
static bool load_track(track_state *self)
{
    zone_reader *reader = self->writer->reader;
    sqlite3_stmt *row = DB_QUERY(reader->file,
                                 "SELECT id, first_ns IS NOT NULL, last_ns, sealed FROM zone_tracks"
                                 " WHERE ended_ns IS NULL AND key = ? AND iif(thread_id IS NULL, lane, -1) = ?",
                                 db_int(self->key.key), db_int(self->key.lane));
    if (!db_next(reader->file, row)) {
        return false;
    }
    self->id = sqlite3_column_int64(row, 0);
    self->has_events = sqlite3_column_int(row, 1) != 0;
    self->pending.from_ns = clamp_i64(sqlite3_column_int64(row, 2), 0, ZONE_MAX_TIME_NS);
    self->sealed = clamp_i64(sqlite3_column_int64(row, 3), 0, tree_span(TREE_MAX_LEVEL));
    sqlite3_reset(row);
    block_load_open_zones(reader, self->id, &self->pending);
    zone_walk_start(&reader->walk, &self->pending);
    block_check_walk(reader, &reader->walk);
    self->head = (zone_track){.time_ns = self->pending.from_ns, .depth = reader->walk.depth};
    track_load_pieces(self);
    return true;
}

static bool index_track(zone_writer *writer, const track_state *track)
{
    return map_put(&writer->tracks_by_key, &track->key, sizeof track->key, (int64_t)track->index) ||
           fail_out_of_memory(&writer->file->failure);
}

track_state *track_find(zone_writer *writer, track_key key, const char *name, db_value thread_id)
{
    db *file = writer->file;
    int64_t index = -1;
    if (map_get(&writer->tracks_by_key, &key, sizeof key, &index) && index >= 0) {
        return db_ok(file) ? writer->tracks.items[index] : NULL;
    }
    track_state *self = calloc(1, sizeof *self);
    if (self == NULL || !ARRAY_PUSH(&writer->tracks, self)) {
        free(self);
        fail_out_of_memory(&file->failure);
        return NULL;
    }
    *self = (track_state){.writer = writer, .key = key, .index = writer->tracks.count - 1};
    if (!load_track(self)) {
        DB_RUN(file, "INSERT INTO zone_tracks (name, thread_id, key, lane) VALUES (?, ?, ?, ?)", db_text(name),
               thread_id, db_int(key.key), db_int(max_i64(key.lane, 0)));
        self->id = sqlite3_last_insert_rowid(file->handle);
    }
    return index_track(writer, self) && db_ok(file) ? self : NULL;
}

zone_track *zone_writer_thread(zone_writer *self, int64_t key, int64_t thread_id)
{
    char name[32];
    snprintf(name, sizeof name, "Thread %" PRId64, thread_id);
    return (zone_track *)track_find(self, (track_key){key, THREAD_LANE}, name, db_int(thread_id));
}

void zone_track_rename(zone_track *track, const char *name)
{
    const track_state *self = (track_state *)track;
    DB_RUN(self->writer->file, "UPDATE zone_tracks SET name = ? WHERE id = ?", db_text(name), db_int(self->id));
}

/* ---- Storing ---- */

/* Returns the time of the block's first beginning or end. */
static int64_t first_change_ns(const zone_block *block)
{
    int64_t time_ns = block->from_ns;
    for (size_t i = 0; i < block->events.count; i++) {
        uint32_t code = zone_event_code(block->events.items[i]);
        time_ns += zone_event_delta_ns(block->events.items[i]);
        if (code >= ZONE_FIRST_SITE || zone_code_is_end(code)) {
            return time_ns;
        }
    }
    return INT64_MAX;
}

/* Takes the pieces out of the file, and returns them and the pending events as one block. */
static const zone_block *join_pieces(track_state *self)
{
    zone_reader *reader = self->writer->reader;
    zone_block *joined = &self->writer->joined;
    size_t found = 0;
    bool has_memory = true;
    for (int64_t i = 0; i < self->piece_count; i++) {
        block_row row;
        const zone_block *piece = NULL;
        if (block_row_find(reader->file, self->id, self->sealed + i, 0, &row)) {
            piece = block_borrow(reader, &row);
        }
        if (piece != NULL) {
            has_memory &= found++ == 0 ? zone_block_copy(joined, piece) : zone_block_join(joined, piece);
        }
    }
    if (found == 0) {
        return &self->pending;
    }
    if (!has_memory || !zone_block_join(joined, &self->pending)) {
        fail_out_of_memory(&reader->file->failure);
    }
    DB_RUN(reader->file, "DELETE FROM zone_blocks WHERE track_id = ? AND position >= ?", db_int(self->id),
           db_int(self->sealed));
    return joined;
}

/* Makes the end of the reader's walk the start of the next block, and of the track's open zones in the file. */
static void start_next_block(track_state *self, int64_t first_ns)
{
    const zone_walk *walk = &self->writer->reader->walk;
    buffer opening = {0};
    zone_walk_save(walk, &opening);
    if (opening.failed) {
        fail_out_of_memory(&self->writer->file->failure);
    }
    DB_RUN(self->writer->file,
           "UPDATE zone_tracks SET first_ns = min(coalesce(first_ns, ?2), ?2), last_ns = ?3,"
           " max_depth = max(max_depth, ?4), depth = ?5, open_zones = ?6, sealed = ?7 WHERE id = ?1",
           db_int(self->id), db_int(first_ns), db_int(walk->time_ns), db_int(walk->max_depth), db_int(walk->depth),
           db_blob(opening.data, opening.size), db_int(self->sealed));
    buffer_free(&self->pending.opening);
    self->pending.opening = opening;
    self->pending.from_ns = walk->time_ns;
}

static void store_pending(track_state *self, bool must_seal)
{
    zone_reader *reader = self->writer->reader;
    const zone_block *block = &self->pending;
    int64_t size = (int64_t)(block->events.count * PIECE_BYTES_PER_EVENT + block->extras.size);
    int64_t share = ALL_PIECES_BYTES / (int64_t)self->writer->tracks.count;
    bool has_room = self->piece_bytes + size < clamp_i64(share, MIN_PIECE_BYTES, MAX_PIECE_BYTES);
    bool is_piece = !must_seal && self->piece_count < MAX_PIECES && has_room;
    if (is_piece) {
        self->piece_bytes += (int64_t)block_store(reader, self->id, self->sealed + self->piece_count++, block, true);
        start_next_block(self, block->from_ns);
        return;
    }
    block = join_pieces(self);
    self->piece_count = self->piece_bytes = 0;
    if (block->events.count > 0 && db_ok(reader->file)) {
        block_store(reader, self->id, self->sealed++, block, false);
        start_next_block(self, block->from_ns);
        block_store_ancestors(reader, self->id, self->sealed - 1);
    }
}

void track_write(track_state *self, bool must_seal)
{
    zone_writer *writer = self->writer;
    zone_block *pending = &self->pending;
    pending->events.count = self->head.next_event != NULL ? (size_t)(self->head.next_event - pending->events.items) : 0;
    pending->last_ns = self->head.time_ns;
    if (self->key.lane == THREAD_LANE) {
        writer->changed_ns = min_i64(writer->changed_ns, first_change_ns(pending));
    }
    writer->events_since += (int64_t)pending->events.count;
    if ((pending->events.count > 0 || must_seal) && db_ok(writer->file)) {
        store_pending(self, must_seal);
    }
    pending->events.count = 0;
    buffer_clear(&pending->extras);
    if (self->head.next_event != NULL) {
        self->head.next_event = pending->events.items;
    }
}

static void write_gap(track_state *self)
{
    if (self->gap.count > 0) {
        DB_RUN(self->writer->file, "INSERT INTO zone_gaps (track_id, from_ns, to_ns, count) VALUES (?, ?, ?, ?)",
               db_int(self->id), db_int(self->gap.from_ns), db_int(self->gap.to_ns), db_int(self->gap.count));
    }
    self->gap.count = 0;
}

/* The events' memory is freed, so that a thousand idle threads cost nothing, and the next event takes the slow path. */
static void flush_track(track_state *self, bool must_seal)
{
    track_write(self, must_seal);
    write_gap(self);
    ARRAY_FREE(&self->pending.events);
    buffer_free(&self->pending.extras);
    self->head.next_event = self->head.events_end = NULL;
    self->is_dirty = false;
}

/* ---- Events ---- */

static bool make_room(track_state *self)
{
    zone_block *pending = &self->pending;
    size_t count = self->head.next_event != NULL ? (size_t)(self->head.next_event - pending->events.items) : 0;
    if (count >= BLOCK_EVENTS || pending->extras.size >= BLOCK_EXTRAS_BYTES) {
        track_write(self, true);
        return true;
    }
    if (self->head.next_event != self->head.events_end) {
        return true;
    }
    size_t capacity = min_size(max_size(4 * count, FIRST_EVENTS), BLOCK_EVENTS);
    if (!array_resize(&pending->events.items, capacity * sizeof(uint64_t))) {
        return fail_out_of_memory(&self->writer->file->failure);
    }
    pending->events.capacity = capacity;
    self->head.next_event = pending->events.items + count;
    self->head.events_end = pending->events.items + capacity;
    self->is_dirty = true;
    return true;
}

/* An event's extras are appended after this, so that they go into the same block. */
static bool push_event(track_state *self, uint32_t code, int64_t time_ns)
{
    zone_track *head = &self->head;
    time_ns = clamp_i64(time_ns, head->time_ns, max_i64(ZONE_MAX_TIME_NS, head->time_ns));
    if (!self->has_events) {
        self->has_events = true;
        self->pending.from_ns = head->time_ns = time_ns;
    }
    for (bool is_reached = false; !is_reached;) {
        if (!make_room(self)) {
            return false;
        }
        int64_t delta_ns = min_i64(time_ns - head->time_ns, ZONE_MAX_DELTA_NS);
        head->time_ns += delta_ns;
        is_reached = head->time_ns == time_ns;
        *head->next_event++ = zone_event(is_reached ? code : ZONE_CODE_WAIT, (uint64_t)delta_ns);
    }
    return true;
}

void zone_track_add_event(zone_track *track, uint32_t code, int64_t time_ns)
{
    track_state *self = (track_state *)track;
    if (zone_code_is_end(code)) {
        if (track->depth > ZONE_MAX_DEPTH || (track->depth > 0 && push_event(self, code, time_ns))) {
            track->depth--;
        }
    } else if (track->depth >= ZONE_MAX_DEPTH) {
        zone_track_gap(track, time_ns, time_ns, 1);
        track->depth++;
    } else if (push_event(self, code, time_ns)) {
        track->depth++;
    }
}

void zone_unwind(zone_track *track, uint32_t depth, int64_t time_ns)
{
    for (uint32_t open = track->depth; open > depth; open--) {
        zone_track_add_event(track, ZONE_CODE_CUT_SHORT, time_ns);
    }
}

static void add_notes(track_state *self, const zone_notes *notes, uint32_t new_site)
{
    bool is_stored = self->head.depth > 0 && self->head.depth <= ZONE_MAX_DEPTH;
    if (is_stored && push_event(self, ZONE_CODE_NOTES, self->head.time_ns)) {
        zone_notes_encode(notes, new_site, &self->pending.extras);
    }
}

void zone_annotate(zone_track *track, const zone_notes *notes)
{
    add_notes((track_state *)track, notes, 0);
}

void zone_rename(zone_track *track, uint32_t site)
{
    track_state *self = (track_state *)track;
    size_t unmatched_ends = 0;
    for (uint64_t *event = track->next_event; event != self->pending.events.items && track->depth <= ZONE_MAX_DEPTH;) {
        uint32_t code = zone_event_code(*--event);
        if (zone_code_is_end(code)) {
            unmatched_ends++;
        } else if (code >= ZONE_FIRST_SITE && unmatched_ends-- == 0) {
            *event = zone_event(site, (uint64_t)zone_event_delta_ns(*event));
            return;
        }
    }
    add_notes(self, &(zone_notes){0}, site);
}

void zone_track_cpu_time(zone_track *track, const zone_cpu_time *reading)
{
    track_state *self = (track_state *)track;
    if (push_event(self, ZONE_CODE_CPU_TIME, reading->time_ns)) {
        zone_cpu_time_encode(reading, &self->pending.extras);
    }
}

/* Gaps that lie close together become one row, so that a game which loses zones all the time does not flood the file.
 */
void zone_track_gap(zone_track *track, int64_t from_ns, int64_t to_ns, int64_t count)
{
    enum { NEARBY_NS = 1000000 };
    track_state *self = (track_state *)track;
    from_ns = clamp_i64(from_ns, 0, ZONE_MAX_TIME_NS);
    to_ns = clamp_i64(to_ns, from_ns, ZONE_MAX_TIME_NS);
    if (from_ns > self->gap.to_ns + NEARBY_NS || to_ns < self->gap.from_ns - NEARBY_NS) {
        write_gap(self);
    }
    if (self->gap.count == 0) {
        self->gap = (pending_gap){from_ns, to_ns, 0};
    }
    self->gap.from_ns = min_i64(self->gap.from_ns, from_ns);
    self->gap.to_ns = max_i64(self->gap.to_ns, to_ns);
    add_wrapping(&self->gap.count, max_i64(count, 1));
    self->is_dirty = true;
}

void zone_track_end(zone_track *track, int64_t time_ns)
{
    enum { SPARE_KEYS = 1024 };
    track_state *self = (track_state *)track;
    zone_writer *writer = self->writer;
    zone_unwind(track, 0, time_ns);
    flush_track(self, true);
    DB_RUN(writer->file, "UPDATE zone_tracks SET ended_ns = max(last_ns, ?) WHERE id = ?", db_int(time_ns),
           db_int(self->id));
    track_state *moved = writer->tracks.items[--writer->tracks.count];
    moved->index = self->index;
    writer->tracks.items[moved->index] = moved;
    index_track(writer, moved);
    if (!map_put(&writer->tracks_by_key, &self->key, sizeof self->key, -1)) {
        fail_out_of_memory(&writer->file->failure);
    }
    free_track(self);
    /* A map cannot forget a key, so it is made again once most of its keys are of ended threads. */
    if (writer->tracks_by_key.count > 2 * writer->tracks.count + SPARE_KEYS) {
        map_free(&writer->tracks_by_key);
        for (size_t i = 0; i < writer->tracks.count; i++) {
            index_track(writer, writer->tracks.items[i]);
        }
    }
}

/* ---- Flushing ---- */

static void flush_tracks(zone_writer *self, bool is_last)
{
    /* Placing a track's zones can give some to a lane that this pass has been through already. */
    for (bool has_placed = true; has_placed;) {
        has_placed = false;
        for (size_t i = 0; i < self->tracks.count; i++) {
            if (self->tracks.items[i]->given.count > 0) {
                track_place_given(self->tracks.items[i]);
                has_placed = true;
            }
        }
    }
    for (size_t i = 0; i < self->tracks.count; i++) {
        if (self->tracks.items[i]->is_dirty || is_last) {
            flush_track(self->tracks.items[i], is_last);
        }
    }
}

/* The session's time moves only with a commit that changes something, and a game that hangs in a zone records nothing.
 */
static void let_open_zones_grow(zone_writer *self, int64_t now_ns)
{
    if (now_ns - self->grown_ns < GROWTH_INTERVAL_NS) {
        return;
    }
    self->grown_ns = now_ns;
    for (size_t i = 0; i < self->tracks.count; i++) {
        if (self->tracks.items[i]->head.depth > 0) {
            DB_RUN(self->file, "UPDATE session SET end_ns = max(end_ns, ?)", db_int(now_ns));
            return;
        }
    }
}

void zone_writer_flush(zone_writer *self, int64_t now_ns, bool is_last)
{
    flush_tracks(self, is_last);
    now_ns = clamp_i64(now_ns, 0, ZONE_MAX_TIME_NS);
    let_open_zones_grow(self, now_ns);
    /* Once zones have come too late for their period, periods wait longer, so that few are computed twice. */
    if (self->changed_ns != INT64_MAX && periods_reopen(self->file, self->changed_ns)) {
        int64_t late_ns = now_ns - self->changed_ns;
        self->lag_ns = clamp_i64(late_ns + late_ns / 4, self->lag_ns, ZONE_MAX_LATE_NS);
    }
    self->changed_ns = INT64_MAX;
    bool is_due = self->events_since >= SUMMARY_INTERVAL_EVENTS || now_ns - self->summarized_ns >= SUMMARY_INTERVAL_NS;
    if (!is_last && (!is_due || now_ns == 0)) {
        return;
    }
    frame_lengths_summarize(self->file, self->summarized_ns);
    self->summarized_ns = now_ns;
    zone_reader *reader = self->reader;
    zone_reader_refresh(reader);
    reader->now_ns = min_i64(now_ns, reader->crash_ns);
    if (is_last) {
        periods_finish(reader);
    } else if (periods_catch_up(reader, reader->now_ns - self->lag_ns - 1)) {
        self->events_since = 0;
    } else {
        self->events_since = SUMMARY_INTERVAL_EVENTS;
    }
}
