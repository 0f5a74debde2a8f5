/* The flame chart's bars. Short zones of one depth that begin in the same column become one bar, and such bars merge
 * again for wider columns. So a viewport reads the coarsest stored bars that are fine enough, and merges those. */
#include "storage/base/numbers.h"
#include "storage/features/profile/zone_store.h"

enum {
    /* Deep stacks have many bars in a column. Past these limits, stored bars get wider columns instead. */
    EVENTS_PER_BAR = 24,
    MAX_NODE_BARS = 2048,
    MAX_SHIFT = 62,
};

/* The bar that is being made at one depth. */
typedef struct growing_bar {
    zone_bar bar;
    int64_t column; /* Counted from 1, and 0 if it takes no more. */
    int64_t longest_ns;
} growing_bar;

/* Takes bars or zones in the order of time at each depth. Set all but the last member. */
typedef struct merger {
    db *file;
    int64_t shift;
    int64_t from_ns; /* Only what overlaps this range is taken. */
    int64_t to_ns;
    zone_bars *out;
    ARRAY_OF(growing_bar) depths;
} merger;

static void finish_bar(merger *self, growing_bar *it)
{
    if (it->bar.count > 1) {
        it->bar.color = 0;
        it->bar.is_cut_short = false;
    }
    if (it->bar.count > 0 && !ARRAY_PUSH(self->out, it->bar)) {
        fail_out_of_memory(&self->file->failure);
    }
}

/* Adds something short to the growing bar of its depth. Returns false if that is not of its column. */
static inline bool join_column(const merger *self, size_t depth, int64_t begin_ns, int64_t end_ns, int64_t count,
                               uint32_t site)
{
    if (depth >= self->depths.capacity || self->depths.items[depth].column != (begin_ns >> self->shift) + 1) {
        return false;
    }
    growing_bar *it = &self->depths.items[depth];
    it->bar.end_ns = end_ns;
    add_wrapping(&it->bar.count, count);
    if (end_ns - begin_ns > it->longest_ns) {
        it->longest_ns = end_ns - begin_ns;
        it->bar.site = site;
    }
    return true;
}

static inline bool is_in_range(const merger *self, int64_t begin_ns, int64_t end_ns)
{
    return begin_ns < self->to_ns && (end_ns > self->from_ns || begin_ns >= self->from_ns);
}

static void merge(merger *self, const zone_bar *bar)
{
    int64_t length_ns = bar->end_ns - bar->begin_ns;
    bool is_short = bar->count > 1 || (length_ns >> self->shift == 0 && !bar->is_open);
    if (!is_in_range(self, bar->begin_ns, bar->end_ns) ||
        (is_short && join_column(self, bar->depth, bar->begin_ns, bar->end_ns, bar->count, bar->site))) {
        return;
    }
    if (!ARRAY_RESERVE(&self->depths, (size_t)bar->depth + 1)) {
        fail_out_of_memory(&self->file->failure);
        return;
    }
    growing_bar *it = &self->depths.items[bar->depth];
    finish_bar(self, it);
    *it = (growing_bar){*bar, is_short ? (bar->begin_ns >> self->shift) + 1 : 0, length_ns};
}

static int compare_bars(const void *first, const void *second)
{
    const zone_bar *a = first;
    const zone_bar *b = second;
    if (a->depth != b->depth) {
        return a->depth - b->depth;
    }
    if (a->begin_ns != b->begin_ns) {
        return a->begin_ns < b->begin_ns ? -1 : 1;
    }
    return (a->end_ns > b->end_ns) - (a->end_ns < b->end_ns);
}

static void finish(merger *self)
{
    for (size_t depth = 0; depth < self->depths.capacity; depth++) {
        finish_bar(self, &self->depths.items[depth]);
    }
    ARRAY_FREE(&self->depths);
    if (self->out->count > 1) {
        qsort(self->out->items, self->out->count, sizeof(zone_bar), compare_bars);
    }
}

/* Walks the block, and merges its zones if there is a merger. Returns when the earliest of them began. */
static int64_t merge_block(merger *self, zone_reader *reader, const zone_block *block)
{
    zone_walk *walk = &reader->walk;
    int64_t earliest_ns = block->from_ns;
    for (zone_walk_start(walk, block); walk->next != walk->end;) {
        uint32_t code = zone_walk_step(walk);
        if (!zone_code_is_end(code)) {
            continue;
        }
        const open_zone *ended = &walk->stack[walk->depth];
        earliest_ns = min_i64(earliest_ns, ended->begin_ns);
        if (self == NULL || !is_in_range(self, ended->begin_ns, walk->time_ns)) {
            continue;
        }
        bool is_short = (walk->time_ns - ended->begin_ns) >> self->shift == 0;
        if (!is_short || !join_column(self, walk->depth, ended->begin_ns, walk->time_ns, 1, open_zone_site(ended))) {
            merge(self, &(zone_bar){ended->begin_ns, walk->time_ns, .count = 1, .site = open_zone_site(ended),
                                    .color = ended->has_notes ? ended->notes.color : 0, .depth = (uint16_t)walk->depth,
                                    .is_cut_short = code == ZONE_CODE_CUT_SHORT});
        }
    }
    block_check_walk(reader, walk);
    return earliest_ns;
}

/* ---- Stored bars ---- */

enum { STARTS_DEPTH = 1, HAS_COLOR = 2, IS_CUT_SHORT = 4, FLAG_BITS = 3 };

/* There are two planes, of what the bars are and of their times. A bar's beginning counts from the end of the one
 * before it at its depth. */
static void pack_bars(zone_reader *reader, const zone_bars *bars, buffer *out)
{
    buffer kinds = {0};
    buffer times = {0};
    for (size_t i = 0; i < bars->count; i++) {
        const zone_bar *it = &bars->items[i];
        bool starts_depth = i == 0 || it->depth != it[-1].depth;
        int flags = starts_depth * STARTS_DEPTH | (it->color != 0) * HAS_COLOR | it->is_cut_short * IS_CUT_SHORT;
        packed_append_number(&kinds, (int64_t)it->site << FLAG_BITS | flags);
        if (starts_depth) {
            packed_append_number(&kinds, it->depth);
        }
        if (it->color != 0) {
            packed_append_number(&kinds, it->color);
        }
        packed_append_number(&kinds, it->count);
        packed_append_number(&times, starts_depth ? it->begin_ns : it->begin_ns - it[-1].end_ns);
        packed_append_number(&times, it->end_ns - it->begin_ns);
    }
    packed_move_plane(&reader->codec, out, &kinds, PACK_REPEATS);
    packed_move_plane(&reader->codec, out, &times, PACK_NOISE);
}

static bool unpack_bar(bytes *kinds, bytes *times, zone_bar *it)
{
    int64_t flags = packed_number(kinds);
    it->site = (uint16_t)(flags >> FLAG_BITS);
    if (flags & STARTS_DEPTH) {
        it->depth = (uint16_t)(packed_number(kinds) % ZONE_MAX_DEPTH);
        it->end_ns = 0;
    }
    it->color = flags & HAS_COLOR ? (uint32_t)packed_number(kinds) : 0;
    it->is_cut_short = flags & IS_CUT_SHORT;
    it->count = packed_number(kinds);
    it->begin_ns = min_i64(it->end_ns + packed_number(times), ZONE_MAX_TIME_NS + 1);
    it->end_ns = it->begin_ns + packed_number(times);
    return !kinds->failed && !times->failed && it->count > 0 && it->end_ns <= ZONE_MAX_TIME_NS;
}

static void merge_stored_bars(merger *self, zone_reader *reader, const block_row *row)
{
    db *file = reader->file;
    packed_load(file,
                DB_QUERY(file, "SELECT bars FROM zone_blocks WHERE track_id = ? AND position = ? AND level = ?",
                         db_int(row->track), db_int(row->position), db_int(row->level)),
                &reader->packed);
    bytes in = bytes_of(reader->packed.data, reader->packed.size);
    buffer *planes = &reader->codec.scratch;
    buffer_clear(planes);
    size_t kinds_size = packed_take_plane(&reader->codec, &in, planes);
    packed_take_plane(&reader->codec, &in, planes);
    if (in.failed) {
        packed_fail_corrupt(file);
        return;
    }
    bytes kinds = bytes_of(planes->data, kinds_size);
    bytes times = bytes_of(planes->data + kinds_size, planes->size - kinds_size);
    for (zone_bar it = {0}; kinds.left > 0;) {
        if (!unpack_bar(&kinds, &times, &it)) {
            packed_fail_corrupt(file);
            return;
        }
        merge(self, &it);
    }
}

static void merge_row(merger *self, zone_reader *reader, const block_row *row)
{
    if (row->shift != NO_BARS && row->shift <= self->shift) {
        merge_stored_bars(self, reader, row);
    } else if (block_load(reader, row, &reader->block)) {
        merge_block(self, reader, &reader->block);
    }
}

int64_t bars_shift_for(int64_t span_ns, int64_t columns)
{
    int64_t shift = 0;
    while (span_ns >> shift > columns) {
        shift++;
    }
    return shift;
}

/* Widens the columns until there are few enough bars, or one column holds the whole row. Then packs and frees them. */
static void pack_within(zone_reader *reader, zone_bars *bars, size_t max_bars, block_row *row, buffer *out)
{
    while (bars->count > max_bars && (row->last_ns - row->from_ns) >> row->shift > 0) {
        zone_bars fewer = {0};
        merger wider = {reader->file, ++row->shift, 0, INT64_MAX, .out = &fewer};
        for (size_t i = 0; i < bars->count; i++) {
            merge(&wider, &bars->items[i]);
        }
        finish(&wider);
        ARRAY_FREE(bars);
        *bars = fewer;
    }
    pack_bars(reader, bars, out);
    ARRAY_FREE(bars);
}

void bars_pack_block(zone_reader *reader, const zone_block *block, block_row *row, buffer *out)
{
    if (row->shift == NO_BARS) {
        row->earliest_ns = merge_block(NULL, reader, block);
        return;
    }
    zone_bars bars = {0};
    merger self = {reader->file, row->shift, 0, INT64_MAX, .out = &bars};
    row->earliest_ns = merge_block(&self, reader, block);
    finish(&self);
    pack_within(reader, &bars, block->events.count / EVENTS_PER_BAR, row, out);
}

void bars_pack_children(zone_reader *reader, const block_row *children, block_row *row, buffer *out)
{
    zone_bars bars = {0};
    merger self = {reader->file, row->shift, 0, INT64_MAX, .out = &bars};
    for (int i = 0; i < TREE_FANOUT; i++) {
        merge_row(&self, reader, &children[i]);
    }
    finish(&self);
    pack_within(reader, &bars, MAX_NODE_BARS, row, out);
}

/* ---- A viewport ---- */

void zone_bars_in(zone_reader *self, int64_t track, int64_t from_ns, int64_t to_ns, int shift, zone_bars *bars)
{
    bars->count = 0;
    merger all = {self->file, clamp_i64(shift, 0, MAX_SHIFT), from_ns, to_ns, .out = bars};
    block_cursor cursor = block_cursor_start(self, track, from_ns, to_ns, all.shift);
    for (block_row row; block_cursor_next(self, &cursor, &row);) {
        merge_row(&all, self, &row);
    }
    if (block_load_open_zones(self, track, &self->block)) {
        for (zone_walk_start(&self->walk, &self->block); self->walk.depth > 0;) {
            zone it = zone_walk_pop_open(&self->walk, self->now_ns);
            merge(&all, &(zone_bar){it.begin_ns, it.end_ns, .count = 1, .site = it.site, .color = it.notes.color,
                                    .depth = (uint16_t)it.depth, .is_open = true});
        }
        block_check_walk(self, &self->walk);
    }
    finish(&all);
}
