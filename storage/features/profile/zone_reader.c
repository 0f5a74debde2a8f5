/* Opens a reader, and reads single zones and processor times from the blocks. */
#include "storage/base/numbers.h"
#include "storage/features/profile/zone_store.h"
#include "storage/session/cut_feature.h"

void zone_reader_refresh(zone_reader *self)
{
    db *file = self->file;
    /* A session goes on after a crash, while its stack's lines are read. The game's open zones did not. */
    int64_t crash_ns = DB_NUMBER(file, "SELECT coalesce((SELECT time_ns FROM crash), ?)", db_int(ZONE_MAX_TIME_NS));
    self->crash_ns = clamp_i64(crash_ns, 0, ZONE_MAX_TIME_NS);
    self->now_ns = clamp_i64(DB_NUMBER(file, "SELECT end_ns FROM session"), 0, self->crash_ns);
    self->detail_cut_ns = clamp_i64(cut_time(file, ZONE_DETAIL_PART), 0, ZONE_MAX_TIME_NS);
    int64_t first_ns = DB_NUMBER(file, "SELECT from_ns FROM zone_periods ORDER BY position LIMIT 1");
    self->totals_from_ns = clamp_i64(first_ns, 0, ZONE_MAX_TIME_NS);
}

zone_reader *zone_reader_open(db *file)
{
    zone_reader *self = calloc(1, sizeof *self);
    if (self == NULL) {
        fail_out_of_memory(&file->failure);
        return NULL;
    }
    self->file = self->codec.file = file;
    zone_reader_refresh(self);
    if (!db_ok(file)) {
        free(self);
        return NULL;
    }
    return self;
}

void zone_reader_close(zone_reader *self)
{
    if (self != NULL) {
        packer_free(&self->codec);
        buffer_free(&self->packed);
        buffer_free(&self->found_text);
        zone_block_free(&self->block);
        free(self->recent.ring);
        free(self);
    }
}

uint32_t zone_name_of_site(zone_reader *self, uint32_t site)
{
    if (site > ZONE_MAX_SITES) {
        return 0;
    }
    if (self->name_of_site[site] == 0) {
        self->name_of_site[site] =
            (uint16_t)DB_NUMBER(self->file, "SELECT name_id FROM zone_sites WHERE id = ?", db_int(site));
    }
    return self->name_of_site[site];
}

zone_losses zone_losses_in(zone_reader *self, int64_t from_ns, int64_t to_ns)
{
    zone_losses losses = {0};
    losses.dropped = DB_NUMBER(self->file, "SELECT total(count) FROM zone_gaps WHERE to_ns >= ? AND from_ns < ?",
                               db_int(from_ns), db_int(to_ns));
    if (self->detail_cut_ns > max_i64(from_ns, 0)) {
        losses.detail_cut_ns = self->detail_cut_ns;
    }
    if (self->totals_from_ns > max_i64(from_ns, 0) && cut_time(self->file, ZONE_TOTALS_PART) > 0) {
        losses.totals_cut_ns = self->totals_from_ns;
    }
    return losses;
}

/* ---- Single zones ---- */

void zone_scan_start(zone_scan *self, zone_reader *reader, int64_t track, int64_t from_ns, int64_t to_ns)
{
    self->reader = reader;
    self->from_ns = from_ns;
    self->to_ns = to_ns;
    self->next_track = 0;
    self->has_blocks_left = self->is_in_open_zones = false;
    self->walk.next = self->walk.end = NULL;
    self->walk.extras.failed = false;
    zone_list_tracks(reader, track, from_ns, to_ns, &self->tracks);
}

/* Moves to the track's next block, then to its open zones, and then to the next track. Returns false at the end. */
static bool load_more(zone_scan *self)
{
    zone_reader *reader = self->reader;
    self->is_in_open_zones = false;
    while (block_check_walk(reader, &self->walk) && db_ok(reader->file)) {
        block_row row;
        if (!self->has_blocks_left) {
            if (self->next_track == self->tracks.count) {
                return false;
            }
            int64_t track = self->tracks.items[self->next_track++];
            self->cursor = block_cursor_start(reader, track, self->from_ns, self->to_ns, NO_BARS);
        }
        self->has_blocks_left = block_cursor_next(reader, &self->cursor, &row);
        if (self->has_blocks_left && self->wants_objects && !row.has_objects) {
            continue;
        }
        bool is_loaded = self->has_blocks_left ? block_load(reader, &row, &self->block)
                                               : block_load_open_zones(reader, self->cursor.track, &self->block);
        if (is_loaded) {
            self->is_in_open_zones = !self->has_blocks_left;
            zone_walk_start(&self->walk, &self->block);
            return true;
        }
    }
    return false;
}

static bool overlaps(const zone_scan *self, int64_t begin_ns, int64_t end_ns)
{
    return begin_ns < self->to_ns && (end_ns > self->from_ns || begin_ns >= self->from_ns);
}

bool zone_scan_next(zone_scan *self, zone *found)
{
    zone_walk *walk = &self->walk;
    do {
        while (walk->next != walk->end) {
            uint32_t code = zone_walk_step(walk);
            if (zone_code_is_end(code) && overlaps(self, walk->stack[walk->depth].begin_ns, walk->time_ns)) {
                *found = zone_walk_ended(walk, code);
                found->track = self->cursor.track;
                return true;
            }
        }
        while (self->is_in_open_zones && walk->depth > 0) {
            *found = zone_walk_pop_open(walk, self->reader->now_ns);
            found->track = self->cursor.track;
            if (overlaps(self, found->begin_ns, found->end_ns)) {
                return true;
            }
        }
    } while (load_more(self));
    return false;
}

void zone_scan_free(zone_scan *self)
{
    ARRAY_FREE(&self->tracks);
    zone_block_free(&self->block);
}

void zone_each(zone_reader *self, int64_t track, int64_t from_ns, int64_t to_ns, zone_visitor *visit, void *user)
{
    zone_scan *scan = calloc(1, sizeof *scan);
    if (scan == NULL) {
        fail_out_of_memory(&self->file->failure);
        return;
    }
    zone_scan_start(scan, self, track, from_ns, to_ns);
    for (zone it; zone_scan_next(scan, &it) && visit(&it, user);) {
    }
    zone_scan_free(scan);
    free(scan);
}

/* ---- Processor time ---- */

static void add_readings(zone_reader *self, const block_cursor *range, zone_cpu_times *readings)
{
    zone_walk *walk = &self->walk;
    for (zone_walk_start(walk, &self->block); walk->next != walk->end && walk->time_ns < range->to_ns;) {
        if (zone_walk_step(walk) == ZONE_CODE_CPU_TIME && walk->time_ns >= range->from_ns &&
            walk->time_ns < range->to_ns) {
            walk->cpu_time.track = range->track;
            if (!ARRAY_PUSH(readings, walk->cpu_time)) {
                fail_out_of_memory(&self->file->failure);
            }
        }
    }
    block_check_walk(self, walk);
}

void zone_cpu_times_in(zone_reader *self, int64_t track, int64_t from_ns, int64_t to_ns, zone_cpu_times *readings)
{
    number_list tracks = {0};
    zone_list_tracks(self, track, from_ns, to_ns, &tracks);
    for (size_t i = 0; i < tracks.count; i++) {
        block_cursor cursor = block_cursor_start(self, tracks.items[i], from_ns, to_ns, NO_BARS);
        block_row row;
        while (block_cursor_next(self, &cursor, &row) && row.from_ns < to_ns && block_load(self, &row, &self->block)) {
            add_readings(self, &cursor, readings);
        }
    }
    ARRAY_FREE(&tracks);
}
