/* Finds, loads and stores the rows of zone_blocks. */
#include "storage/base/numbers.h"
#include "storage/features/profile/zone_store.h"

enum {
    /* A block's bars have about one column for this many events, which keeps them a small part of its size. */
    EVENTS_PER_COLUMN = 256,
    MIN_COLUMNS = 8,
    NODE_COLUMNS = 128,
    MIN_RECENT_EVENTS = 1024,
};

void number_list_read(db *file, sqlite3_stmt *rows, number_list *out)
{
    while (db_next(file, rows)) {
        if (!ARRAY_PUSH(out, sqlite3_column_int64(rows, 0))) {
            fail_out_of_memory(&file->failure);
        }
    }
}

void zone_list_tracks(zone_reader *self, int64_t track, int64_t from_ns, int64_t to_ns, number_list *out)
{
    db *file = self->file;
    out->count = 0;
    if (track != 0) {
        number_list_read(file, DB_QUERY(file, "SELECT id FROM zone_tracks WHERE id = ?", db_int(track)), out);
        return;
    }
    sqlite3_stmt *rows = DB_QUERY(file,
                                  "SELECT id FROM zone_tracks WHERE id IN (SELECT id FROM zone_tracks"
                                  "  WHERE ended_ns IS NULL UNION ALL SELECT id FROM zone_tracks WHERE ended_ns >= ?1)"
                                  " AND first_ns <= ?2 AND (last_ns >= ?1 OR depth > 0) AND id > 0 ORDER BY id",
                                  db_int(from_ns), db_int(to_ns));
    number_list_read(file, rows, out);
}

/* ---- Finding and loading ---- */

#define ROWS \
    "SELECT track_id, position, level, from_ns, last_ns, earliest_ns, coalesce(shift, -1), has_objects FROM zone_blocks "

static bool next_row(db *file, sqlite3_stmt *rows, block_row *row)
{
    if (!db_next(file, rows)) {
        return false;
    }
    *row = (block_row){
        sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1),    sqlite3_column_int64(rows, 2),
        sqlite3_column_int64(rows, 3), sqlite3_column_int64(rows, 4),    sqlite3_column_int64(rows, 5),
        sqlite3_column_int64(rows, 6), sqlite3_column_int(rows, 7) != 0,
    };
    bool has_times = row->from_ns >= 0 && row->from_ns <= row->last_ns && row->last_ns <= ZONE_MAX_TIME_NS;
    bool has_shift = row->shift >= NO_BARS && row->shift <= 62;
    return (tree_has_place(row->position, row->level) && has_times && has_shift) || packed_fail_corrupt(file);
}

bool block_row_find(db *file, int64_t track, int64_t position, int64_t level, block_row *row)
{
    sqlite3_stmt *rows = DB_QUERY(file, ROWS "WHERE track_id = ? AND position = ? AND level = ?", db_int(track),
                                  db_int(position), db_int(level));
    bool is_found = next_row(file, rows, row);
    sqlite3_reset(rows);
    return is_found;
}

block_cursor block_cursor_start(zone_reader *reader, int64_t track, int64_t from_ns, int64_t to_ns, int64_t shift)
{
    int64_t position = DB_NUMBER(reader->file,
                                 "SELECT coalesce((SELECT position FROM zone_blocks INDEXED BY zone_blocks_by_time"
                                 " WHERE track_id = ? AND level = 0 AND last_ns >= ?"
                                 " ORDER BY last_ns, position LIMIT 1), 1 << 62)",
                                 db_int(track), db_int(from_ns));
    return (block_cursor){track, from_ns, to_ns, shift, position};
}

/* At each position the highest level comes first. A node in which no zone of the range ends is skipped whole, so the
 * search for the ends of long zones takes a few steps for each level. */
bool block_cursor_next(zone_reader *reader, block_cursor *self, block_row *row)
{
    db *file = reader->file;
    sqlite3_stmt *rows = NULL;
    for (bool must_seek = true;;) {
        if (must_seek) {
            rows = DB_QUERY(file, ROWS "WHERE track_id = ? AND position >= ? ORDER BY position, level DESC",
                            db_int(self->track), db_int(self->position));
        }
        if (!next_row(file, rows, row)) {
            return false;
        }
        if (row->position < self->position) {
            return packed_fail_corrupt(file);
        }
        bool is_skipped = row->earliest_ns > self->to_ns;
        bool is_usable = row->level == 0 || (row->shift != NO_BARS && row->shift <= self->shift);
        must_seek = is_skipped && row->level > 0;
        if (is_skipped || is_usable) {
            self->position = row->position + tree_span(row->level);
        }
        if (is_usable && !is_skipped) {
            sqlite3_reset(rows);
            return true;
        }
    }
}

bool block_load(zone_reader *reader, const block_row *row, zone_block *block)
{
    db *file = reader->file;
    packed_load(file,
                DB_QUERY(file, "SELECT events FROM zone_blocks WHERE track_id = ? AND position = ? AND level = 0",
                         db_int(row->track), db_int(row->position)),
                &reader->packed);
    block->from_ns = row->from_ns;
    return db_ok(file) &&
           zone_block_unpack(&reader->codec, bytes_of(reader->packed.data, reader->packed.size), block) &&
           (block->last_ns == row->last_ns || packed_fail_corrupt(file));
}

static recent_block *find_recent(zone_reader *reader, const block_row *row)
{
    for (recent_block *it = reader->recent.blocks; it < reader->recent.blocks + RECENT_BLOCKS; it++) {
        if (it->block.events.count > 0 && it->track == row->track && it->position == row->position) {
            return it;
        }
    }
    return NULL;
}

const zone_block *block_borrow(zone_reader *reader, const block_row *row)
{
    const recent_block *recent = find_recent(reader, row);
    if (recent != NULL) {
        return &recent->block;
    }
    return block_load(reader, row, &reader->block) ? &reader->block : NULL;
}

bool block_load_open_zones(zone_reader *reader, int64_t track, zone_block *block)
{
    db *file = reader->file;
    sqlite3_stmt *row =
        DB_QUERY(file, "SELECT last_ns, open_zones FROM zone_tracks WHERE id = ? AND depth > 0", db_int(track));
    if (!db_next(file, row)) {
        return false;
    }
    block->from_ns = clamp_i64(sqlite3_column_int64(row, 0), 0, ZONE_MAX_TIME_NS);
    block->last_ns = max_i64(block->from_ns, reader->now_ns);
    block->events.count = 0;
    bytes opening = db_column_bytes(row, 1);
    buffer_clear(&block->extras);
    buffer_clear(&block->opening);
    buffer_append(&block->opening, opening.at, opening.left);
    sqlite3_reset(row);
    return !block->opening.failed || fail_out_of_memory(&file->failure);
}

bool block_check_walk(zone_reader *reader, const zone_walk *walk)
{
    return !walk->extras.failed || packed_fail_corrupt(reader->file);
}

/* ---- Storing ---- */

static void insert_row(db *file, const block_row *row, size_t event_count, const buffer *bars, db_value events)
{
    bool has_bars = row->shift != NO_BARS;
    DB_RUN(file, "INSERT INTO zone_blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", db_int(row->track),
           db_int(row->position), db_int(row->level), db_int(row->from_ns), db_int(row->last_ns),
           db_int(row->earliest_ns), db_int((int64_t)event_count), db_int(row->has_objects),
           db_int_if(has_bars, row->shift), has_bars ? packed_store(file, bars, ZONE_DETAIL_PART) : db_null(), events);
}

/* Returns a copy of the bytes at `*to`, which it moves past them. */
static buffer copy_bytes(const buffer *from, char **to)
{
    buffer copy = {.data = *to, .size = from->size};
    if (from->size > 0) {
        memcpy(*to, from->data, from->size);
        *to += from->size;
    }
    return copy;
}

static void remember(zone_reader *reader, const block_row *row, const zone_block *block)
{
    recent_blocks *self = &reader->recent;
    recent_block *replaced = find_recent(reader, row);
    if (replaced != NULL) {
        replaced->block.events.count = 0;
    }
    size_t count = block->events.count;
    size_t words = count + (block->opening.size + block->extras.size) / sizeof(uint64_t) + 1;
    if (count < MIN_RECENT_EVENTS || words > RECENT_WORDS) {
        return;
    }
    if (self->ring == NULL && (self->ring = malloc(RECENT_WORDS * sizeof *self->ring)) == NULL) {
        return;
    }
    size_t offset = self->next_word + words <= RECENT_WORDS ? self->next_word : 0;
    self->next_word = offset + words;
    /* The ring is filled in order, so a block is always overwritten from its start. */
    for (recent_block *it = self->blocks; it < self->blocks + RECENT_BLOCKS; it++) {
        if (it->offset >= offset && it->offset < self->next_word) {
            it->block.events.count = 0;
        }
    }
    recent_block *it = &self->blocks[self->next_block++ % RECENT_BLOCKS];
    *it = (recent_block){row->track, row->position, offset, {block->from_ns, .last_ns = block->last_ns}};
    it->block.events.items = memcpy(self->ring + offset, block->events.items, count * sizeof *self->ring);
    it->block.events.count = count;
    char *rest = (char *)(self->ring + offset + count);
    it->block.opening = copy_bytes(&block->opening, &rest);
    it->block.extras = copy_bytes(&block->extras, &rest);
}

size_t block_store(zone_reader *reader, int64_t track, int64_t position, const zone_block *block, bool is_piece)
{
    db *file = reader->file;
    block_row row = {track, position, .from_ns = block->from_ns, .last_ns = block->last_ns, .shift = NO_BARS};
    int64_t columns = (int64_t)block->events.count / EVENTS_PER_COLUMN;
    if (!is_piece && columns >= MIN_COLUMNS) {
        row.shift = bars_shift_for(row.last_ns - row.from_ns, columns);
    }
    buffer bars = {0};
    bars_pack_block(reader, block, &row, &bars);
    row.has_objects = reader->walk.has_objects;
    buffer *packed = &reader->packed;
    buffer_clear(packed);
    zone_block_pack(&reader->codec, block, !is_piece, packed);
    if (packed->failed) {
        fail_out_of_memory(&file->failure);
    }
    /* A piece stays in its row, where deleting it leaves no holes among the lasting data. */
    db_value events = is_piece ? db_blob(packed->data, packed->size) : packed_store(file, packed, ZONE_DETAIL_PART);
    insert_row(file, &row, block->events.count, &bars, events);
    buffer_free(&bars);
    remember(reader, &row, block);
    return packed->size;
}

/* Returns false if a child has been cut. The others are then reached through the level below. */
static bool store_node(zone_reader *reader, int64_t track, int64_t position, int64_t level)
{
    block_row children[TREE_FANOUT];
    block_row row = {track, position, level, .earliest_ns = INT64_MAX, .shift = 0};
    for (int i = 0; i < TREE_FANOUT; i++) {
        if (!block_row_find(reader->file, track, position + i * tree_span(level - 1), level - 1, &children[i])) {
            return false;
        }
        row.earliest_ns = min_i64(row.earliest_ns, children[i].earliest_ns);
        row.shift = max_i64(row.shift, children[i].shift);
    }
    row.from_ns = children[0].from_ns;
    row.last_ns = children[TREE_FANOUT - 1].last_ns;
    row.shift = max_i64(row.shift, bars_shift_for(row.last_ns - row.from_ns, NODE_COLUMNS));
    buffer bars = {0};
    bars_pack_children(reader, children, &row, &bars);
    insert_row(reader->file, &row, 0, &bars, db_null());
    buffer_free(&bars);
    return true;
}

void block_store_ancestors(zone_reader *reader, int64_t track, int64_t position)
{
    for (int64_t level = 1; level <= TREE_MAX_LEVEL && (position + 1) % tree_span(level) == 0; level++) {
        if (!store_node(reader, track, tree_ancestor(position, level), level)) {
            return;
        }
    }
}

void block_delete_ancestors(db *file, int64_t track, int64_t position)
{
    for (int64_t level = 1; level <= TREE_MAX_LEVEL; level++) {
        BLOCKS_DELETE(file, "track_id = ? AND position = ? AND level = ?", db_int(track),
                      db_int(tree_ancestor(position, level)), db_int(level));
    }
}
