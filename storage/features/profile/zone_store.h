/* What the zone store's own files share. Other code uses zone_writer.h and zone_reader.h.
 *
 * The blocks are the record. Everything else is computed from them and from `frames`, and holds no state in memory: the
 * bars for zooming out, and the periods with their statistics. So a rollback, a late zone, a cut and a trim all come
 * down to deleting some of that and computing it again, and a query computes in the same way what is not stored yet.
 *
 * Bars and periods each form a tree, in which the node at `position` and `level` covers 4^level leaves. */
#ifndef PROFILE_ZONE_STORE_H
#define PROFILE_ZONE_STORE_H

#include "storage/features/profile/zone_block.h"
#include "storage/features/profile/zone_reader.h"

enum { TREE_FANOUT = 4, TREE_MAX_LEVEL = 20 };

static inline int64_t tree_span(int64_t level)
{
    return INT64_C(1) << (2 * level);
}

/* Returns the position of the node of a level that covers a leaf. */
static inline int64_t tree_ancestor(int64_t position, int64_t level)
{
    return position & -tree_span(level);
}

static inline bool tree_has_place(int64_t position, int64_t level)
{
    return level >= 0 && level <= TREE_MAX_LEVEL && position >= 0 && position < tree_span(TREE_MAX_LEVEL);
}

/* The parts of the size cap. */
extern const cut_part zone_parts[];
#define ZONE_DETAIL_PART (&zone_parts[0])
#define ZONE_TOTALS_PART (&zone_parts[1])

/* A copy of a block that has just been stored. Its parts lie in the ring, and it is gone when it has no events. */
typedef struct recent_block {
    int64_t track;
    int64_t position;
    size_t offset; /* Its place in the ring, in words. */
    zone_block block;
} recent_block;

enum { RECENT_BLOCKS = 128, RECENT_WORDS = 288 << 10 };

/* The writer adds its blocks up soon after storing them, and these spare it unpacking them. They share one allocation,
 * which holds a little more than a period, so the game's memory stays flat. */
typedef struct recent_blocks {
    uint64_t *ring;
    size_t next_word;
    size_t next_block;
    recent_block blocks[RECENT_BLOCKS];
} recent_blocks;

struct zone_reader {
    db *file;
    packer codec;
    int64_t now_ns;   /* Open zones run until this. */
    int64_t crash_ns; /* When the game crashed, or ZONE_MAX_TIME_NS. */
    int64_t detail_cut_ns;
    int64_t totals_from_ns; /* Where the first period begins. */
    buffer packed;
    buffer found_text;
    /* These two serve any function that reads a block and is done with it before it calls another. */
    zone_block block;
    zone_walk walk;
    recent_blocks recent;
    uint16_t name_of_site[ZONE_MAX_SITES + 1]; /* 0 until it has been looked up. */
};

/* Reads the reader's three times from the file again. */
void zone_reader_refresh(zone_reader *self);

/* ---- Rows of zone_blocks (zone_rows.c) ---- */

typedef ARRAY_OF(int64_t) number_list;

/* Appends the first column of each row. */
void number_list_read(db *file, sqlite3_stmt *rows, number_list *out);
/* Lists one track, or for track 0 those that may have zones in the range or just at its end. */
void zone_list_tracks(zone_reader *self, int64_t track, int64_t from_ns, int64_t to_ns, number_list *out);

enum { NO_BARS = -1 };

typedef struct block_row {
    int64_t track;
    int64_t position;
    int64_t level;
    int64_t from_ns;
    int64_t last_ns;
    int64_t earliest_ns;
    int64_t shift; /* Or NO_BARS. */
    bool has_objects;
} block_row;

/* Finds the rows that have a track's zones of a range, in order. These include later blocks in which such zones end. */
typedef struct block_cursor {
    int64_t track;
    int64_t from_ns;
    int64_t to_ns;
    int64_t shift; /* Rows of higher levels are given if their bars are this fine. With NO_BARS, none are. */
    int64_t position;
} block_cursor;

block_cursor block_cursor_start(zone_reader *reader, int64_t track, int64_t from_ns, int64_t to_ns, int64_t shift);
bool block_cursor_next(zone_reader *reader, block_cursor *self, block_row *row);
bool block_row_find(db *file, int64_t track, int64_t position, int64_t level, block_row *row);
bool block_load(zone_reader *reader, const block_row *row, zone_block *block);
/* Returns a recent block, or loads the reader's own. Returns NULL on failure. */
const zone_block *block_borrow(zone_reader *reader, const block_row *row);
/* Gives a track's open zones as a block with no events, which lasts until now. Returns false if there are none. */
bool block_load_open_zones(zone_reader *reader, int64_t track, zone_block *block);
/* Fails the connection if the walk met corrupt data. */
bool block_check_walk(zone_reader *reader, const zone_walk *walk);
/* Stores a block, and leaves the reader's walk at its end. A piece is a small block that will be joined to others, so
 * it is not compressed and gets no bars. Returns the bytes stored. */
size_t block_store(zone_reader *reader, int64_t track, int64_t position, const zone_block *block, bool is_piece);
/* Stores the nodes that the block at this position completes. */
void block_store_ancestors(zone_reader *reader, int64_t track, int64_t position);
void block_delete_ancestors(db *file, int64_t track, int64_t position);
#define BLOCKS_DELETE(file, where, ...) PACKED_DELETE(file, "zone_blocks", "bars, events", where, __VA_ARGS__)

/* ---- Bars (zone_bars.c) ---- */

/* Returns the shift at which a stretch of time has more than half of `columns` columns, and at most that many. */
int64_t bars_shift_for(int64_t span_ns, int64_t columns);
/* These pack the bars of a block, or of a node's children, for at least `row->shift`. They set the shift that was used,
 * and the first also sets earliest_ns. */
void bars_pack_block(zone_reader *reader, const zone_block *block, block_row *row, buffer *out);
void bars_pack_children(zone_reader *reader, const block_row *children, block_row *row, buffer *out);

/* ---- Reading zones one by one (zone_reader.c) ---- */

/* What zone_each does, for a caller that pulls. It is large, so it belongs on the heap. Zero it before the first start.
 */
typedef struct zone_scan {
    zone_reader *reader;
    int64_t from_ns;
    int64_t to_ns;
    bool wants_objects; /* The caller may set it, to skip the blocks in which no zone has an object. */
    number_list tracks;
    size_t next_track;
    block_cursor cursor;
    bool has_blocks_left;
    bool is_in_open_zones;
    zone_block block;
    zone_walk walk;
} zone_scan;

void zone_scan_start(zone_scan *self, zone_reader *reader, int64_t track, int64_t from_ns, int64_t to_ns);
bool zone_scan_next(zone_scan *self, zone *found);
/* Frees what it points to. */
void zone_scan_free(zone_scan *self);

/* ---- The `zones` table (zones_table.c) ---- */

void zones_table_add(db *file);

#endif
