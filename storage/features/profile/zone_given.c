/* Tracks with given times. Their zones come whole and in any order, and are sorted into the same events as a thread's.
 * Where new zones begin before the track's last event, the blocks from there on are taken apart and written again. */
#include "storage/base/numbers.h"
#include "storage/features/profile/zone_periods.h"
#include "storage/features/profile/zone_tracks.h"
#include "storage/session/cut_feature.h"

enum {
    MAX_WAITING_ZONES = 16384,
    MAX_WAITING_NOTES_BYTES = 1 << 20,
    MAX_REWRITTEN_EVENTS = 256 << 10,
    MAX_LANES = 64,
};
#define NO_NOTES SIZE_MAX

zone_track *zone_writer_given_track(zone_writer *self, int64_t key, const char *name)
{
    return (zone_track *)track_find(self, (track_key){key, 0}, name, db_null());
}

static void push_given(track_state *self, given_zone it, const zone_notes *notes)
{
    it.notes = NO_NOTES;
    if (notes != NULL && (notes->text != NULL || notes->has_number || notes->has_object || notes->color != 0)) {
        it.notes = self->given_notes.size;
        zone_notes_encode(notes, 0, &self->given_notes);
    }
    if (self->given_notes.failed || !ARRAY_PUSH(&self->given, it)) {
        fail_out_of_memory(&self->writer->file->failure);
    }
}

void zone_add(zone_track *track, uint32_t site, int64_t begin_ns, int64_t end_ns, const zone_notes *notes)
{
    track_state *self = (track_state *)track;
    begin_ns = clamp_i64(begin_ns, 0, ZONE_MAX_TIME_NS);
    end_ns = clamp_i64(end_ns, begin_ns, ZONE_MAX_TIME_NS);
    /* A zone that is read back has its depth for its order, so new zones come after all of those. */
    push_given(self, (given_zone){begin_ns, end_ns, ZONE_MAX_DEPTH + self->given.count, .site = site}, notes);
    if (self->given.count >= MAX_WAITING_ZONES || self->given_notes.size >= MAX_WAITING_NOTES_BYTES) {
        track_place_given(self);
    }
}

/* Returns the earliest time at which a waiting zone can still be put in its place. */
static int64_t find_floor_ns(const track_state *self)
{
    db *file = self->writer->file;
    int64_t floor_ns = max_i64(periods_end_ns(file) - ZONE_MAX_LATE_NS, cut_time(file, ZONE_DETAIL_PART));
    int64_t earliest_ns = INT64_MAX;
    for (size_t i = 0; i < self->given.count; i++) {
        earliest_ns = min_i64(earliest_ns, self->given.items[i].begin_ns);
    }
    sqlite3_stmt *row = DB_QUERY(file,
                                 "SELECT last_ns, event_count FROM zone_blocks INDEXED BY zone_blocks_by_time"
                                 " WHERE track_id = ? AND level = 0 AND last_ns >= ? ORDER BY last_ns DESC",
                                 db_int(self->id), db_int(max_i64(earliest_ns, floor_ns)));
    for (int64_t events = 0; events <= MAX_REWRITTEN_EVENTS && db_next(file, row);) {
        events += sqlite3_column_int(row, 1);
        if (events > MAX_REWRITTEN_EVENTS) {
            floor_ns = min_i64(sqlite3_column_int64(row, 0), ZONE_MAX_TIME_NS) + 1;
        }
    }
    sqlite3_reset(row);
    return floor_ns;
}

/* Turns the zones that are too late into gaps. Returns when the earliest of the others begins. */
static int64_t drop_late_zones(track_state *self)
{
    int64_t floor_ns = find_floor_ns(self);
    int64_t earliest_ns = INT64_MAX;
    size_t kept = 0;
    for (size_t i = 0; i < self->given.count; i++) {
        given_zone it = self->given.items[i];
        if (it.begin_ns < floor_ns) {
            zone_track_gap(&self->head, it.begin_ns, it.end_ns, 1);
        } else {
            self->given.items[kept++] = it;
            earliest_ns = min_i64(earliest_ns, it.begin_ns);
        }
    }
    self->given.count = kept;
    return earliest_ns;
}

/* Opens the zones that are open at the start of the reader's block. `ends` gets room for them. */
static void go_back_to_block(track_state *self, number_list *ends)
{
    zone_reader *reader = self->writer->reader;
    /* A block can have filled up between a zone's beginning and its notes. */
    if (reader->walk.next != reader->walk.end && *reader->walk.next == zone_event(ZONE_CODE_NOTES, 0)) {
        zone_walk_step(&reader->walk);
    }
    buffer_clear(&self->pending.opening);
    zone_walk_save(&reader->walk, &self->pending.opening);
    self->head.depth = reader->walk.depth;
    if (ARRAY_RESERVE(ends, reader->walk.depth)) {
        ends->count = reader->walk.depth;
    } else {
        fail_out_of_memory(&reader->file->failure);
    }
}

/* Takes the blocks with events from `time_ns` on out of the file, and lets their zones wait again. Zones that began in
 * earlier blocks stay open, and `ends` gets their ends, outermost first. */
static void take_back(track_state *self, int64_t time_ns, number_list *ends)
{
    zone_reader *reader = self->writer->reader;
    zone_walk *walk = &reader->walk;
    block_cursor cursor = block_cursor_start(reader, self->id, time_ns, INT64_MAX, NO_BARS);
    int64_t first_position = cursor.position;
    size_t still_open = 0;
    for (block_row row; block_cursor_next(reader, &cursor, &row) && block_load(reader, &row, &reader->block);) {
        zone_walk_start(walk, &reader->block);
        if (row.position == first_position) {
            go_back_to_block(self, ends);
            still_open = ends->count;
            /* A block that starts after that time is the track's first, and now starts earlier. */
            self->pending.from_ns = self->head.time_ns = min_i64(row.from_ns, time_ns);
        }
        while (walk->next != walk->end) {
            uint32_t code = zone_walk_step(walk);
            if (zone_code_is_end(code) && walk->depth < still_open) {
                ends->items[--still_open] = walk->time_ns;
            } else if (zone_code_is_end(code)) {
                zone it = zone_walk_ended(walk, code);
                push_given(self, (given_zone){it.begin_ns, it.end_ns, it.depth, .site = it.site}, &it.notes);
            }
        }
        block_check_walk(reader, walk);
    }
    block_delete_ancestors(reader->file, self->id, first_position);
    BLOCKS_DELETE(reader->file, "track_id = ? AND position >= ?", db_int(self->id), db_int(first_position));
    self->sealed = min_i64(self->sealed, first_position);
    track_load_pieces(self);
}

static int compare_given(const void *first, const void *second)
{
    const given_zone *a = first;
    const given_zone *b = second;
    if (a->begin_ns != b->begin_ns) {
        return a->begin_ns < b->begin_ns ? -1 : 1;
    }
    if (a->end_ns != b->end_ns) {
        return a->end_ns > b->end_ns ? -1 : 1;
    }
    return (a->order > b->order) - (a->order < b->order);
}

static void move_to_next_lane(track_state *self, const given_zone *it, const zone_notes *notes)
{
    db *file = self->writer->file;
    if (self->key.lane + 1 == MAX_LANES) {
        zone_track_gap(&self->head, it->begin_ns, it->end_ns, 1);
        return;
    }
    sqlite3_stmt *row = DB_QUERY(file, "SELECT name FROM zone_tracks WHERE id = ?", db_int(self->id));
    track_key key = {self->key.key, self->key.lane + 1};
    track_state *next = db_next(file, row) ? track_find(self->writer, key, db_column_text(row, 0), db_null()) : NULL;
    sqlite3_reset(row);
    if (next != NULL) {
        zone_add(&next->head, it->site, it->begin_ns, it->end_ns, notes);
    }
}

static void end_zones_until(track_state *self, number_list *ends, int64_t time_ns)
{
    while (ends->count > 0 && ends->items[ends->count - 1] <= time_ns) {
        zone_end(&self->head, ends->items[--ends->count]);
    }
}

static void write_zone(track_state *self, const given_zone *it, number_list *ends)
{
    zone_notes notes = {0};
    if (it->notes != NO_NOTES) {
        bytes in = bytes_of(self->given_notes.data + it->notes, self->given_notes.size - it->notes);
        zone_notes_decode(&in, &notes, &(uint32_t){0});
    }
    end_zones_until(self, ends, it->begin_ns);
    if (ends->count > 0 && it->end_ns > ends->items[ends->count - 1]) {
        move_to_next_lane(self, it, &notes);
    } else if (!ARRAY_PUSH(ends, it->end_ns)) {
        fail_out_of_memory(&self->writer->file->failure);
    } else {
        zone_begin(&self->head, it->site, it->begin_ns);
        if (it->notes != NO_NOTES) {
            zone_annotate(&self->head, &notes);
        }
    }
}

void track_place_given(track_state *self)
{
    zone_writer *writer = self->writer;
    int64_t earliest_ns = drop_late_zones(self);
    number_list ends = {0};
    if (self->given.count > 0) {
        writer->changed_ns = min_i64(writer->changed_ns, earliest_ns);
        if (self->has_events && earliest_ns <= self->head.time_ns) {
            take_back(self, earliest_ns, &ends);
        }
        qsort(self->given.items, self->given.count, sizeof(given_zone), compare_given);
    }
    for (size_t i = 0; i < self->given.count && db_ok(writer->file); i++) {
        write_zone(self, &self->given.items[i], &ends);
    }
    end_zones_until(self, &ends, INT64_MAX);
    track_write(self, false);
    ARRAY_FREE(&ends);
    ARRAY_FREE(&self->given);
    buffer_free(&self->given_notes);
}
