/* Statistics and searches over any range of time. The highest stored nodes that fit cover its middle, and its two ends
 * are computed from the blocks, or from the slices where those have been cut. */
#include "storage/base/numbers.h"
#include "storage/features/profile/zone_periods.h"

#define NOT_STORED (-1)

static bool is_in_kept_frame(zone_reader *self, int64_t from_ns, int64_t to_ns)
{
    return from_ns < self->detail_cut_ns &&
           DB_NUMBER(self->file, "SELECT count(*) FROM zone_kept_frames WHERE begin_ns <= ? AND end_ns >= ?",
                     db_int(from_ns), db_int(min_i64(to_ns, self->detail_cut_ns))) > 0;
}

bool zone_has_detail(zone_reader *self, int64_t from_ns, int64_t to_ns)
{
    return from_ns >= self->detail_cut_ns || is_in_kept_frame(self, from_ns, to_ns);
}

/* What one walk along a range adds up. */
typedef struct range_walk {
    zone_reader *reader;
    int64_t world_id; /* With a world, only its times per frame are wanted. */
    bool needs_durations;
    zone_statistics *out;
    zone_frame_visitor *visitor; /* If there is one, it gets each of the world's frames, and `out` is not used. */
} range_walk;

static void add_sliced_frames(const range_walk *self, const zone_slices *slices, int64_t from_ns, int64_t to_ns);

/* Fills slices for a part of one period, or of the time that has none. */
static void fill_slices(const range_walk *self, int64_t position, int64_t from_ns, int64_t to_ns, zone_slices *slices)
{
    zone_reader *reader = self->reader;
    bool has_detail = zone_has_detail(reader, from_ns, to_ns);
    if (!has_detail) {
        slices->tree->lacks_durations = true;
        slices_load(reader, position, from_ns, to_ns, SLICES_BEGINNING, slices);
        return;
    }
    if (!self->needs_durations && slices_load(reader, position, from_ns, to_ns, SLICES_EXACT, slices)) {
        return;
    }
    if (self->world_id != ZONE_NO_WORLD) {
        periods_list_edges(reader->file, self->world_id, from_ns, to_ns, &slices->edges);
    } else if (!ARRAY_PUSH(&slices->edges, from_ns) || !ARRAY_PUSH(&slices->edges, to_ns)) {
        fail_out_of_memory(&reader->file->failure);
    }
    slices_scan(reader, 0, slices);
}

static void add_part(const range_walk *self, int64_t position, int64_t from_ns, int64_t to_ns)
{
    zone_statistics own_tree = {0};
    zone_slices slices = {.tree = self->world_id == ZONE_NO_WORLD ? self->out : &own_tree};
    fill_slices(self, position, from_ns, to_ns, &slices);
    if (self->world_id != ZONE_NO_WORLD) {
        add_sliced_frames(self, &slices, from_ns, to_ns);
    }
    slices_free(&slices);
    zone_statistics_free(&own_tree);
}

/* Returns false if the node does not have what is wanted. */
static bool add_node(const range_walk *self, const period *node)
{
    db *file = self->reader->file;
    if (self->world_id == ZONE_NO_WORLD) {
        statistics_add_stored(self->reader,
                              DB_QUERY(file, "SELECT summary FROM zone_periods WHERE position = ? AND level = ?",
                                       db_int(node->position), db_int(node->level)),
                              self->out);
        return true;
    }
    sqlite3_stmt *row =
        DB_QUERY(file, "SELECT summary FROM zone_period_frames WHERE (position, level, world_id) = (?, ?, ?)",
                 db_int(node->position), db_int(node->level), db_int(self->world_id));
    /* A summarized world lacks a row at level 0 only where it had no frames yet. */
    return statistics_add_stored_frames(self->reader, row, self->out) || node->level == 0;
}

/* Adds the highest node that starts with the leaf and ends by `to_ns`, and returns where it ends. */
static int64_t add_highest_node(const range_walk *self, const period *leaf, int64_t to_ns)
{
    db *file = self->reader->file;
    int64_t level = DB_NUMBER(file, "SELECT max(level) FROM zone_periods WHERE position = ? AND to_ns <= ?",
                              db_int(leaf->position), db_int(to_ns));
    for (level = min_i64(level, TREE_MAX_LEVEL); level > 0; level--) {
        period node;
        if (period_at(file, leaf->position, level, &node) && node.to_ns >= leaf->to_ns && add_node(self, &node)) {
            return node.to_ns;
        }
    }
    add_node(self, leaf);
    return leaf->to_ns;
}

static void walk_range(const range_walk *self, int64_t from_ns, int64_t to_ns)
{
    zone_reader *reader = self->reader;
    if (is_in_kept_frame(reader, from_ns, to_ns) && from_ns < reader->totals_from_ns) {
        int64_t until_ns = min_i64(to_ns, reader->totals_from_ns);
        add_part(self, NOT_STORED, from_ns, until_ns);
    }
    for (int64_t time_ns = max_i64(from_ns, reader->totals_from_ns); time_ns < to_ns && db_ok(reader->file);) {
        period leaf = {NOT_STORED, .from_ns = -1, .to_ns = to_ns};
        period_after(reader->file, time_ns, &leaf);
        if (leaf.from_ns == time_ns && leaf.to_ns <= to_ns && self->visitor == NULL) {
            time_ns = add_highest_node(self, &leaf, to_ns);
        } else {
            add_part(self, leaf.position, time_ns, min_i64(leaf.to_ns, to_ns));
            time_ns = leaf.to_ns;
        }
    }
}

/* ---- Times per frame ---- */

/* Each name's sums in the frame that is being added up. */
typedef struct named_sums {
    zone_sums sums;
    bool is_used;
} named_sums;

typedef struct frame_sums {
    zone_reader *reader;
    ARRAY_OF(named_sums) by_name;
    ARRAY_OF(uint32_t) used;
} frame_sums;

static void add_to_frame(frame_sums *self, const zone_path *path, const zone_sums *sums)
{
    if (!ARRAY_RESERVE(&self->by_name, (size_t)path->name + 1) ||
        (!self->by_name.items[path->name].is_used && !ARRAY_PUSH(&self->used, path->name))) {
        fail_out_of_memory(&self->reader->file->failure);
        return;
    }
    self->by_name.items[path->name].is_used = true;
    zone_sums *named = &self->by_name.items[path->name].sums;
    add_wrapping(&named->count, sums->count);
    add_wrapping(&named->self_ns, sums->self_ns);
    add_wrapping(&named->total_ns, path->is_recursive ? 0 : sums->total_ns);
}

static void add_stored_to_frame(frame_sums *self, int64_t from_ns, int64_t to_ns)
{
    zone_statistics stored = {0};
    walk_range(&(range_walk){self->reader, ZONE_NO_WORLD, .out = &stored}, from_ns, to_ns);
    for (size_t i = ZONE_OTHER_PATH + 1; i < stored.paths.count; i++) {
        const zone_path *path = &stored.paths.items[i];
        if (path->sums.count != 0 || path->sums.total_ns != 0) {
            add_to_frame(self, path, &path->sums);
        }
    }
    zone_statistics_free(&stored);
}

static void end_frame(frame_sums *self, int64_t tick, zone_statistics *out)
{
    db *file = self->reader->file;
    for (size_t i = 0; i < self->used.count && db_ok(file); i++) {
        named_sums *named = &self->by_name.items[self->used.items[i]];
        const zone_sums *sums = &named->sums;
        zone_name_statistics *it = statistics_name(file, out, self->used.items[i]);
        if (it == NULL) {
            return;
        }
        if (sums->total_ns > it->frame_total.max_ns || it->frame_total.count == 0) {
            it->worst_tick = tick;
        }
        if (!histogram_add(&it->frame_self, clamp_i64(sums->self_ns, 0, ZONE_MAX_TIME_NS)) ||
            !histogram_add(&it->frame_total, clamp_i64(sums->total_ns, 0, ZONE_MAX_TIME_NS))) {
            fail_out_of_memory(&file->failure);
        }
        *named = (named_sums){0};
    }
    self->used.count = 0;
    out->frame_count++;
}

static void visit_frame(frame_sums *self, int64_t tick, int64_t frame, zone_frame_visitor *visitor)
{
    for (size_t i = 0; i < self->used.count && db_ok(self->reader->file); i++) {
        named_sums *named = &self->by_name.items[self->used.items[i]];
        visitor->visit(visitor, tick, frame, self->used.items[i], &named->sums);
        *named = (named_sums){0};
    }
    self->used.count = 0;
}

static void free_frame_sums(frame_sums *self)
{
    ARRAY_FREE(&self->by_name);
    ARRAY_FREE(&self->used);
}

/* A frame that began before the totals do would look shorter than it was. */
static bool is_frame_whole(zone_reader *reader, int64_t begin_ns, int64_t end_ns)
{
    return begin_ns >= reader->totals_from_ns || is_in_kept_frame(reader, begin_ns, end_ns);
}

#define IS_TIMED "tick > 0 AND begin_ns < end_ns"

static void add_sliced_frames(const range_walk *self, const zone_slices *slices, int64_t from_ns, int64_t to_ns)
{
    zone_reader *reader = self->reader;
    db *file = reader->file;
    if (slices->edges.count == 0 || (self->visitor == NULL && !statistics_start(file, self->out))) {
        return;
    }
    const int64_t *edges = slices->edges.items;
    frame_sums frame = {.reader = reader};
    size_t slice = 0;
    sqlite3_stmt *row =
        DB_QUERY(file,
                 "SELECT tick, begin_ns, end_ns, frame FROM frames INDEXED BY frames_by_time WHERE world_id = ?"
                 " AND end_ns > ? AND end_ns <= ? AND " IS_TIMED " ORDER BY end_ns",
                 db_int(self->world_id), db_int(from_ns), db_int(to_ns));
    while (db_next(file, row)) {
        int64_t begin_ns = sqlite3_column_int64(row, 1);
        int64_t end_ns = sqlite3_column_int64(row, 2);
        if (!is_frame_whole(reader, begin_ns, end_ns)) {
            continue;
        }
        if (begin_ns < edges[0]) {
            add_stored_to_frame(&frame, begin_ns, min_i64(edges[0], end_ns));
        }
        for (; slice < slices->entries.count && edges[slice] < end_ns; slice++) {
            bytes entries = bytes_of(slices->entries.items[slice].data, slices->entries.items[slice].size);
            uint32_t path;
            for (zone_sums sums; edges[slice] >= begin_ns && slices_next_entry(&entries, &path, &sums);) {
                add_to_frame(&frame, &slices->tree->paths.items[path], &sums);
            }
        }
        if (self->visitor != NULL) {
            visit_frame(&frame, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 3), self->visitor);
        } else {
            end_frame(&frame, sqlite3_column_int64(row, 0), self->out);
        }
    }
    free_frame_sums(&frame);
}

void ranges_add_frames(zone_reader *reader, int64_t world_id, const zone_slices *slices, int64_t from_ns, int64_t to_ns,
                       zone_statistics *out)
{
    add_sliced_frames(&(range_walk){reader, world_id, .out = out}, slices, from_ns, to_ns);
}

/* Adds up the frames of a world that has no summaries one by one, or a sample of them. */
static void add_sampled_frames(zone_reader *self, int64_t world_id, int64_t from_ns, int64_t to_ns,
                               zone_statistics *out)
{
    db *file = self->file;
    db_value world = db_int(world_id);
    uint32_t first = (uint32_t)DB_NUMBER(
        file, "SELECT tick FROM frames WHERE world_id = ? AND end_ns > ? ORDER BY end_ns, tick LIMIT 1", world,
        db_int(from_ns));
    uint32_t last = (uint32_t)DB_NUMBER(
        file, "SELECT tick FROM frames WHERE world_id = ? AND end_ns <= ? ORDER BY end_ns DESC, tick DESC LIMIT 1",
        world, db_int(to_ns));
    int64_t count = (int64_t)last - first + 1;
    int64_t samples = min_i64(count, ZONE_SAMPLED_FRAMES);
    out->is_sampled = samples < count;
    frame_sums frame = {.reader = self};
    for (int64_t i = 0; i < samples; i++) {
        /* Each sample lies at a scattered place in its stretch, or work that is done every Nth frame could be missed.
         */
        int64_t start = count * i / samples;
        uint64_t stretch = (uint64_t)(count * (i + 1) / samples - start);
        int64_t tick = first + start + (int64_t)(hash_bytes(&i, sizeof i) % stretch);
        sqlite3_stmt *row = DB_QUERY(file,
                                     "SELECT begin_ns, end_ns FROM frames WHERE world_id = ? AND tick = ?"
                                     " AND end_ns > ? AND end_ns <= ? AND " IS_TIMED,
                                     world, db_int(tick), db_int(from_ns), db_int(to_ns));
        if (db_next(file, row) && is_frame_whole(self, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1))) {
            add_stored_to_frame(&frame, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1));
            end_frame(&frame, tick, out);
        }
        sqlite3_reset(row);
    }
    free_frame_sums(&frame);
}

static void add_frames(zone_reader *self, int64_t world_id, int64_t from_ns, int64_t to_ns, zone_statistics *out)
{
    db *file = self->file;
    db_value world = db_int(world_id);
    /* A trim leaves a frame that ends after the session does, with only some of its zones. */
    to_ns = min_i64(to_ns, max_i64(self->now_ns, periods_end_ns(file)));
    if (DB_NUMBER(file, "SELECT NOT is_summarized FROM zone_worlds WHERE world_id = ?", world)) {
        add_sampled_frames(self, world_id, from_ns, to_ns, out);
        return;
    }
    /* The periods outside the world's life have nothing of it, and there may be very many. */
    sqlite3_stmt *life = DB_QUERY(file, "SELECT begin_ns, coalesce(end_ns, ?2) FROM worlds WHERE id = ?1", world,
                                  db_int(ZONE_MAX_TIME_NS));
    if (!db_next(file, life)) {
        return;
    }
    int64_t begin_ns = sqlite3_column_int64(life, 0);
    int64_t end_ns = clamp_i64(sqlite3_column_int64(life, 1), 0, ZONE_MAX_TIME_NS);
    sqlite3_reset(life);
    period leaf;
    if (begin_ns > max_i64(from_ns, self->totals_from_ns) && period_after(file, begin_ns, &leaf)) {
        from_ns = max_i64(from_ns, leaf.from_ns);
    }
    if (period_after(file, end_ns - 1, &leaf)) {
        to_ns = min_i64(to_ns, leaf.to_ns);
    }
    if (from_ns < to_ns) {
        walk_range(&(range_walk){self, world_id, .out = out}, from_ns, to_ns);
    }
}

/* ---- Statistics ---- */

static int64_t clamp_time(int64_t time_ns)
{
    return clamp_i64(time_ns, 0, ZONE_MAX_TIME_NS + 1);
}

void zone_statistics_in(zone_reader *self, int64_t world_id, int64_t from_ns, int64_t to_ns, zone_statistics *out)
{
    from_ns = clamp_time(from_ns);
    to_ns = clamp_time(to_ns);
    if (!statistics_start(self->file, out) || from_ns >= to_ns) {
        return;
    }
    walk_range(&(range_walk){self, ZONE_NO_WORLD, true, out, NULL}, from_ns, to_ns);
    if (world_id != ZONE_NO_WORLD && out->names.count > 0) {
        add_frames(self, world_id, from_ns, to_ns, out);
    }
    statistics_finish(out);
}

void zone_each_frame(zone_reader *self, int64_t world_id, zone_frame_visitor *visitor)
{
    if (world_id == ZONE_NO_WORLD) {
        return;
    }
    db *file = self->file;
    db_value world = db_int(world_id);
    int64_t from_ns = DB_NUMBER(file, "SELECT begin_ns FROM frames WHERE world_id = ? ORDER BY tick LIMIT 1", world);
    int64_t to_ns = DB_NUMBER(file, "SELECT max(end_ns) FROM frames WHERE world_id = ?", world);
    /* A trim leaves a frame that ends after the session does, with only some of its zones. */
    to_ns = min_i64(to_ns, max_i64(self->now_ns, periods_end_ns(file)));
    walk_range(&(range_walk){self, world_id, .visitor = visitor}, clamp_time(from_ns), clamp_time(to_ns));
}

void zone_statistics_of_track(zone_reader *self, int64_t track, int64_t from_ns, int64_t to_ns, zone_statistics *out)
{
    from_ns = clamp_time(from_ns);
    to_ns = clamp_time(to_ns);
    if (!is_in_kept_frame(self, from_ns, to_ns)) {
        from_ns = max_i64(from_ns, max_i64(self->detail_cut_ns, self->totals_from_ns));
    }
    if (!statistics_start(self->file, out) || from_ns >= to_ns) {
        return;
    }
    zone_slices slices = {.tree = out};
    if (!ARRAY_PUSH(&slices.edges, from_ns) || !ARRAY_PUSH(&slices.edges, to_ns)) {
        fail_out_of_memory(&self->file->failure);
    }
    slices_scan(self, track, &slices);
    slices_free(&slices);
    statistics_finish(out);
}

/* ---- Searching ---- */

typedef struct search {
    zone_reader *reader;
    int64_t track;
    bool is_backward;
    uint8_t names[(ZONE_MAX_SITES + 1) / 8]; /* A bit for each name that is wanted. */
    int64_t from_ns;                         /* The zone must not begin before this. */
    bool is_found;
    zone *found;
} search;

static bool is_wanted(const search *self, uint32_t name)
{
    return self->names[name / 8] >> name % 8 & 1;
}

static bool keep_if_nearer(const zone *it, void *user)
{
    search *self = user;
    if (it->begin_ns < self->from_ns || !is_wanted(self, zone_name_of_site(self->reader, it->site))) {
        return true;
    }
    if (self->is_found &&
        (self->is_backward ? it->begin_ns <= self->found->begin_ns : it->begin_ns >= self->found->begin_ns)) {
        return true;
    }
    self->is_found = true;
    *self->found = *it;
    if (it->notes.text != NULL) {
        buffer_clear(&self->reader->found_text);
        buffer_append_text(&self->reader->found_text, it->notes.text);
        self->found->notes.text = buffer_text(&self->reader->found_text);
    }
    return true;
}

static void search_blocks(search *self, int64_t from_ns, int64_t to_ns)
{
    if (!self->is_found && from_ns < to_ns) {
        self->from_ns = from_ns;
        zone_each(self->reader, self->track, from_ns, to_ns, keep_if_nearer, self);
    }
}

static bool has_wanted_name(const search *self, const period *node)
{
    zone_statistics stored = {0};
    add_node(&(range_walk){self->reader, ZONE_NO_WORLD, .out = &stored}, node);
    bool is_found = false;
    for (size_t i = ZONE_OTHER_PATH + 1; i < stored.paths.count; i++) {
        is_found |= stored.paths.items[i].sums.count > 0 && is_wanted(self, stored.paths.items[i].name);
    }
    zone_statistics_free(&stored);
    return is_found;
}

/* Searches a range that periods cover. It climbs from each period to skip the highest node that lacks the names. */
static void search_periods(search *self, int64_t from_ns, int64_t to_ns)
{
    db *file = self->reader->file;
    period done;
    while (from_ns < to_ns && !self->is_found && period_after(file, self->is_backward ? to_ns - 1 : from_ns, &done)) {
        if (has_wanted_name(self, &done)) {
            search_blocks(self, max_i64(from_ns, done.from_ns), min_i64(to_ns, done.to_ns));
        } else {
            for (period above; done.level < TREE_MAX_LEVEL && period_at(file, done.position, done.level + 1, &above) &&
                               above.to_ns >= done.to_ns && !has_wanted_name(self, &above);) {
                done = above;
            }
        }
        if (self->is_backward) {
            to_ns = min_i64(done.from_ns, to_ns - 1);
        } else {
            from_ns = done.to_ns;
        }
    }
}

bool zone_find(zone_reader *reader, const uint32_t *names, size_t name_count, int64_t track, int64_t time_ns,
               bool is_backward, zone *found)
{
    search self = {reader, track, is_backward, .found = found};
    for (size_t i = 0; i < name_count; i++) {
        if (names[i] > 0 && names[i] <= ZONE_MAX_SITES) {
            self.names[names[i] / 8] |= (uint8_t)(1 << names[i] % 8);
        }
    }
    /* Before the periods' blocks lie only those of the kept frames, and after them only the newest. */
    int64_t first_ns = max_i64(reader->detail_cut_ns, reader->totals_from_ns);
    int64_t last_ns = max_i64(periods_end_ns(reader->file), first_ns);
    time_ns = clamp_i64(time_ns, -1, ZONE_MAX_TIME_NS + 1);
    if (is_backward) {
        search_blocks(&self, last_ns, time_ns);
        search_periods(&self, first_ns, min_i64(time_ns, last_ns));
        search_blocks(&self, 0, min_i64(time_ns, first_ns));
    } else {
        search_blocks(&self, time_ns + 1, first_ns);
        search_periods(&self, max_i64(time_ns + 1, first_ns), last_ns);
        search_blocks(&self, max_i64(time_ns + 1, last_ns), INT64_MAX);
    }
    return self.is_found && db_ok(reader->file);
}
