/* Adds up the blocks' events by slice and call path, and packs the result. */
#include "storage/base/intrinsics.h"
#include "storage/base/numbers.h"
#include "storage/features/profile/zone_periods.h"

typedef struct path_in_use {
    zone_sums sums;
    bool is_used;
    uint32_t name_index; /* Its name's place in the tree's `names`. Only a scan sets this. */
} path_in_use;

/* Sums by path, which can be listed and emptied at a cost that follows the paths in use. */
typedef struct path_sums {
    ARRAY_OF(path_in_use) by_path;
    ARRAY_OF(uint32_t) used;
} path_sums;

static bool start_using(path_sums *self, uint32_t path)
{
    if (!ARRAY_RESERVE(&self->by_path, (size_t)path + 1) || !ARRAY_PUSH(&self->used, path)) {
        return false;
    }
    self->by_path.items[path].is_used = true;
    self->by_path.items[path].sums = (zone_sums){0};
    return true;
}

/* Returns false when memory runs out. */
static inline bool use_path(path_sums *self, uint32_t path)
{
    return (path < self->by_path.capacity && self->by_path.items[path].is_used) || start_using(self, path);
}

static void free_path_sums(path_sums *self)
{
    ARRAY_FREE(&self->by_path);
    ARRAY_FREE(&self->used);
}

static void add_entry(zone_slices *self, size_t slice, uint32_t path, const zone_sums *sums)
{
    if (sums->count == 0 && sums->total_ns == 0) {
        return;
    }
    buffer *out = &self->entries.items[slice];
    buffer_append_varint(out, path);
    packed_append_number(out, sums->count);
    packed_append_number(out, sums->self_ns);
    buffer_append_varint(out, (uint64_t)sums->total_ns - (uint64_t)sums->self_ns);
    sums_add(&self->tree->paths.items[path].sums, sums);
    self->entry_count++;
    add_wrapping(&self->zone_count, sums->count);
}

bool slices_next_entry(bytes *entries, uint32_t *path, zone_sums *sums)
{
    if (entries->left == 0) {
        return false;
    }
    *path = (uint32_t)bytes_varint(entries);
    sums->count = packed_number(entries);
    sums->self_ns = packed_number(entries);
    sums->total_ns = sums->self_ns + packed_number(entries);
    return !entries->failed;
}

static void check_entries(db *file, const zone_slices *self)
{
    for (size_t i = 0; i < self->entries.count; i++) {
        if (self->entries.items[i].failed) {
            fail_out_of_memory(&file->failure);
        }
    }
}

void slices_free(zone_slices *self)
{
    for (size_t i = 0; i < self->entries.count; i++) {
        buffer_free(&self->entries.items[i]);
    }
    ARRAY_FREE(&self->entries);
    ARRAY_FREE(&self->edges);
}

/* ---- Scanning ---- */

typedef struct counted_zone {
    uint32_t path;
    uint32_t site;
    int64_t begin_ns;
    int64_t counted_ns; /* Its total has been counted up to here. */
} counted_zone;

/* Remembers the path that a site has under a parent. A key of 0 means none, since no site is 0. */
typedef struct known_path {
    uint32_t key;
    uint32_t path;
} known_path;

enum { KNOWN_PATH_BITS = 13 };

_Static_assert(ZONE_MAX_PATHS <= UINT16_MAX, "a parent and a site fit in a known path's key");

/* The state of a scan through one track. */
typedef struct tally {
    zone_reader *reader;
    zone_slices *slices;
    int64_t track;
    int64_t from_ns;
    int64_t to_ns;
    size_t slice;
    path_sums current;
    int64_t counted_ns; /* Self time has been counted up to here. */
    counted_zone *top;
    counted_zone stack[ZONE_MAX_DEPTH + 1]; /* The first is the root, whose sums are never looked at. */
    known_path known_paths[1 << KNOWN_PATH_BITS];
} tally;

static inline zone_sums *sums_of(tally *self, const counted_zone *it)
{
    return &self->current.by_path.items[it->path].sums;
}

static inline uint32_t known_path_key(uint32_t parent, uint32_t site)
{
    return parent << 16 | site;
}

static inline known_path *known_path_at(tally *self, uint32_t key)
{
    return &self->known_paths[key * 0x9E3779B1u >> (32 - KNOWN_PATH_BITS)];
}

/* Returns the path of a site that begins inside `parent`, ready for its sums, or ZONE_ROOT_PATH on failure. */
static OS_NEVER_INLINE uint32_t find_path(tally *self, const counted_zone *parent, uint32_t site)
{
    db *file = self->reader->file;
    zone_statistics *tree = self->slices->tree;
    uint32_t name = zone_name_of_site(self->reader, site);
    if (name == 0) {
        packed_fail_corrupt(file);
        return ZONE_ROOT_PATH;
    }
    bool is_recursive = false;
    for (const counted_zone *caller = parent; caller > self->stack && !is_recursive; caller--) {
        is_recursive = self->reader->name_of_site[caller->site] == name;
    }
    uint32_t path = statistics_path(file, tree, parent->path, name, is_recursive);
    if (path == ZONE_ROOT_PATH || !use_path(&self->current, path)) {
        fail_out_of_memory(&file->failure);
        return ZONE_ROOT_PATH;
    }
    self->current.by_path.items[path].name_index = tree->lookup->index_of_name.items[name] - 1;
    /* A parent that has lost its own callers does not tell whether its children are recursive. */
    if (parent->path < ZONE_MAX_PATHS && tree->paths.items[parent->path].parent != ZONE_OTHER_PATH) {
        uint32_t key = known_path_key(parent->path, site);
        *known_path_at(self, key) = (known_path){key, path};
    }
    return path;
}

static OS_ALWAYS_INLINE uint32_t path_of(tally *self, const counted_zone *parent, uint32_t site)
{
    uint32_t key = known_path_key(parent->path, site);
    const known_path *known = known_path_at(self, key);
    if (OS_LIKELY(known->key == key && parent->path < ZONE_MAX_PATHS && use_path(&self->current, known->path))) {
        return known->path;
    }
    return find_path(self, parent, site);
}

static OS_ALWAYS_INLINE bool count_duration(tally *self, const counted_zone *it, int64_t duration_ns)
{
    zone_name_statistics *named = &self->slices->tree->names.items[self->current.by_path.items[it->path].name_index];
    if (duration_ns > named->durations.max_ns || named->durations.count == 0) {
        named->slowest.track = self->track;
        named->slowest.site = it->site;
        named->slowest.begin_ns = it->begin_ns;
    }
    return histogram_add(&named->durations, duration_ns) || fail_out_of_memory(&self->reader->file->failure);
}

static void count_open_zones(tally *self, int64_t time_ns)
{
    add_wrapping(&sums_of(self, self->top)->self_ns, time_ns - self->counted_ns);
    self->counted_ns = time_ns;
    for (counted_zone *it = self->stack + 1; it <= self->top; it++) {
        add_wrapping(&sums_of(self, it)->total_ns, time_ns - it->counted_ns);
        it->counted_ns = time_ns;
    }
}

/* Moves the current sums to the slice. The open zones' paths stay in use, and there is room for them already. */
static void end_slice(tally *self)
{
    path_sums *current = &self->current;
    for (size_t i = 0; i < current->used.count; i++) {
        uint32_t path = current->used.items[i];
        if (path != ZONE_ROOT_PATH) {
            add_entry(self->slices, self->slice, path, &current->by_path.items[path].sums);
        }
        current->by_path.items[path].is_used = false;
    }
    current->used.count = 0;
    for (const counted_zone *it = self->stack; it <= self->top; it++) {
        use_path(current, it->path);
    }
}

/* Goes on to the slice that holds a time, or to the last. Returns where that slice ends. */
static int64_t advance(tally *self, int64_t time_ns)
{
    const number_list *edges = &self->slices->edges;
    while (self->slice + 2 < edges->count && edges->items[self->slice + 1] <= time_ns) {
        if (self->top > self->stack || self->current.used.count > 1) {
            count_open_zones(self, max_i64(edges->items[self->slice + 1], self->counted_ns));
            end_slice(self);
        }
        self->slice++;
    }
    return edges->items[self->slice + 1];
}

/* Walks past what comes before the range, and opens the zones that are open then. Returns false if nothing is left. */
static bool enter_block(tally *self, const zone_block *block)
{
    zone_walk *walk = &self->reader->walk;
    for (zone_walk_start(walk, block); walk->next != walk->end; zone_walk_step(walk)) {
        int64_t time_ns = walk->time_ns + zone_event_delta_ns(*walk->next);
        if (time_ns > self->from_ns || (time_ns == self->from_ns && zone_event_code(*walk->next) >= ZONE_FIRST_SITE)) {
            break;
        }
    }
    if (!block_check_walk(self->reader, walk) || (walk->next == walk->end && block->last_ns <= self->from_ns)) {
        return false;
    }
    self->counted_ns = max_i64(walk->time_ns, self->from_ns);
    advance(self, self->counted_ns);
    for (const open_zone *it = walk->stack; it < walk->stack + walk->depth; it++) {
        uint32_t path = find_path(self, self->top, it->site);
        if (path == ZONE_ROOT_PATH) {
            return false;
        }
        *++self->top = (counted_zone){path, it->site, it->begin_ns, self->counted_ns};
    }
    return true;
}

/* Counts the events that come before `until_ns`, and returns the first that does not. `time_ns` is that of the event
 * before. This is the writer's hottest loop, so it keeps its state in locals. Returns NULL on failure. */
static const uint64_t *count_until(tally *self, const uint64_t *event, const uint64_t *end, int64_t *time_ns,
                                   int64_t until_ns)
{
    counted_zone *top = self->top;
    int64_t counted_ns = self->counted_ns;
    int64_t previous_ns = *time_ns;
    for (; event != end && previous_ns + zone_event_delta_ns(*event) < until_ns; event++) {
        uint32_t code = zone_event_code(*event);
        int64_t now_ns = previous_ns + zone_event_delta_ns(*event);
        zone_sums *sums = sums_of(self, top);
        add_wrapping(&sums->self_ns, now_ns - counted_ns);
        counted_ns = previous_ns = now_ns;
        if (code >= ZONE_FIRST_SITE) {
            uint32_t path = path_of(self, top, code);
            if (path == ZONE_ROOT_PATH) {
                return NULL;
            }
            *++top = (counted_zone){path, code, now_ns, now_ns};
            sums_of(self, top)->count++;
        } else if (zone_code_is_end(code)) {
            add_wrapping(&sums->total_ns, now_ns - top->counted_ns);
            if (top->begin_ns < self->to_ns && !count_duration(self, top, now_ns - top->begin_ns)) {
                return NULL;
            }
            top--;
        }
    }
    self->top = top;
    self->counted_ns = counted_ns;
    *time_ns = previous_ns;
    return event;
}

/* Returns false once the range has ended. At its very end, zones still end in it, but no longer begin. */
static bool count_events(tally *self, const uint64_t *event, const uint64_t *end, int64_t time_ns)
{
    while (event != NULL && event != end) {
        int64_t next_ns = time_ns + zone_event_delta_ns(*event);
        if (next_ns > self->to_ns || (next_ns == self->to_ns && zone_event_code(*event) >= ZONE_FIRST_SITE)) {
            return false;
        }
        int64_t slice_end_ns = advance(self, next_ns);
        if (next_ns < self->to_ns) {
            event = count_until(self, event, end, &time_ns, slice_end_ns);
        } else {
            event = count_until(self, event, event + 1, &time_ns, INT64_MAX);
        }
    }
    return event != NULL;
}

/* Each block is counted alone, from its opening, since the one before it may have been cut. */
static bool count_block(tally *self, const zone_block *block)
{
    const zone_walk *walk = &self->reader->walk;
    bool has_more = true;
    if (enter_block(self, block)) {
        has_more = count_events(self, walk->next, walk->end, walk->time_ns);
        int64_t until_ns = min_i64(block->last_ns, self->to_ns);
        advance(self, until_ns);
        count_open_zones(self, until_ns);
    }
    self->top = self->stack;
    return has_more;
}

static void count_track(tally *self)
{
    zone_reader *reader = self->reader;
    block_cursor cursor = block_cursor_start(reader, self->track, self->from_ns, self->to_ns, NO_BARS);
    self->slice = 0;
    bool has_more = true;
    for (block_row row; has_more && block_cursor_next(reader, &cursor, &row);) {
        const zone_block *block = row.from_ns <= self->to_ns ? block_borrow(reader, &row) : NULL;
        has_more = block != NULL && count_block(self, block) && row.last_ns <= self->to_ns;
    }
    if (has_more && block_load_open_zones(reader, self->track, &reader->block) && reader->block.from_ns < self->to_ns) {
        count_block(self, &reader->block);
    }
    end_slice(self);
}

void slices_scan(zone_reader *reader, int64_t track, zone_slices *slices)
{
    db *file = reader->file;
    if (slices->edges.count < 2 || !statistics_start(file, slices->tree)) {
        return;
    }
    size_t count = slices->edges.count - 1;
    tally *self = calloc(1, sizeof *self);
    if (self == NULL || !ARRAY_RESERVE(&slices->entries, count) || !use_path(&self->current, ZONE_ROOT_PATH)) {
        fail_out_of_memory(&file->failure);
    } else {
        slices->entries.count = count;
        self->top = self->stack;
        self->reader = reader;
        self->slices = slices;
        self->from_ns = slices->edges.items[0];
        self->to_ns = slices->edges.items[count];
        number_list tracks = {0};
        zone_list_tracks(reader, track, self->from_ns, self->to_ns, &tracks);
        for (size_t i = 0; i < tracks.count && db_ok(file); i++) {
            self->track = tracks.items[i];
            count_track(self);
        }
        ARRAY_FREE(&tracks);
        check_entries(file, slices);
    }
    if (self != NULL) {
        free_path_sums(&self->current);

        free(self);
    }
}

/* ---- Packing ---- */

/* The planes are the edges, the paths, the entries' paths and counts, which mostly repeat, and the entries' times. A
 * path is given by its distance from the one before, and a flag says whether it has time in children. */
void slices_pack(packer *codec, const zone_slices *self, buffer *out)
{
    buffer edges = {0};
    for (size_t i = 0; i < self->edges.count; i++) {
        packed_append_number(&edges, self->edges.items[i] - (i > 0 ? self->edges.items[i - 1] : 0));
    }
    packed_move_plane(codec, out, &edges, PACK_NOISE);
    statistics_pack_paths(codec, self->tree, out);
    buffer keys = {0};
    buffer times = {0};
    path_sums merged = {0};
    size_t path_count = self->tree->paths.count;
    for (size_t slice = 0; slice < self->entries.count; slice++) {
        bytes entries = bytes_of(self->entries.items[slice].data, self->entries.items[slice].size);
        uint32_t path;
        for (zone_sums sums; slices_next_entry(&entries, &path, &sums) && !out->failed;) {
            out->failed = !use_path(&merged, path);
            if (!out->failed) {
                sums_add(&merged.by_path.items[path].sums, &sums);
            }
        }
        buffer_append_varint(&keys, merged.used.count);
        for (size_t i = 0, previous = 0; i < merged.used.count; i++) {
            path = merged.used.items[i];
            const zone_sums *sums = &merged.by_path.items[path].sums;
            uint64_t children_ns = (uint64_t)sums->total_ns - (uint64_t)sums->self_ns;
            buffer_append_varint(&keys, (path + path_count - previous) % path_count << 1 | (children_ns != 0));
            packed_append_number(&keys, sums->count);
            packed_append_number(&times, sums->self_ns);
            if (children_ns != 0) {
                buffer_append_varint(&times, children_ns);
            }
            merged.by_path.items[path].is_used = false;
            previous = path;
        }
        merged.used.count = 0;
    }
    packed_move_plane(codec, out, &keys, PACK_REPEATS);
    packed_move_plane(codec, out, &times, PACK_NOISE);
    free_path_sums(&merged);
}

static void unpack_edges(packer *codec, bytes *packed, number_list *edges)
{
    buffer plane = {0};
    packed_take_plane(codec, packed, &plane);
    bytes in = bytes_of(plane.data, plane.size);
    for (int64_t time_ns = 0; in.left > 0 && !packed->failed;) {
        time_ns += packed_number(&in);
        packed->failed = in.failed || time_ns > ZONE_MAX_TIME_NS + 1 || !ARRAY_PUSH(edges, time_ns);
    }
    packed->failed |= edges->count < 2;
    buffer_free(&plane);
}

/* Returns the index in `to` of a path of `from`, and adds it and its callers if need be. `copied` remembers the
 * indexes. So the tree gets only the paths that the loaded slices use. */
static uint32_t copy_path(db *file, const zone_statistics *from, uint32_t path, zone_statistics *to,
                          number_list *copied)
{
    copied->items[ZONE_OTHER_PATH] = ZONE_OTHER_PATH;
    while (copied->items[path] == 0 && db_ok(file)) {
        uint32_t outermost = path;
        uint32_t parent = from->paths.items[path].parent;
        for (; parent != ZONE_ROOT_PATH && copied->items[parent] == 0; parent = from->paths.items[parent].parent) {
            outermost = parent;
        }
        const zone_path *it = &from->paths.items[outermost];
        copied->items[outermost] =
            statistics_path(file, to, (uint32_t)copied->items[parent], it->name, it->is_recursive);
    }
    return (uint32_t)copied->items[path];
}

/* Skips `first` slices, and reads as many as `self` has room for. */
static void unpack_entries(packer *codec, bytes *packed, size_t first, zone_slices *self)
{
    zone_statistics stored = {0};
    number_list stored_indexes = {0};
    number_list indexes = {0};
    if (statistics_start(codec->file, &stored)) {
        statistics_add_paths(codec, packed, &stored, &stored_indexes);
    }
    if (!ARRAY_RESERVE(&indexes, stored.paths.count)) {
        fail_out_of_memory(&codec->file->failure);
    }
    buffer planes = {0};
    size_t keys_size = packed_take_plane(codec, packed, &planes);
    size_t times_size = packed_take_plane(codec, packed, &planes);
    if (!packed->failed && db_ok(codec->file)) {
        bytes keys = bytes_of(planes.data, keys_size);
        bytes times = bytes_of(planes.data + keys_size, times_size);
        for (size_t slice = 0; slice < first + self->entries.count; slice++) {
            size_t path = 0;
            for (uint64_t left = bytes_varint(&keys); left > 0 && !keys.failed; left--) {
                uint64_t key = bytes_varint(&keys);
                path = (size_t)((path + (key >> 1)) % stored_indexes.count);
                zone_sums sums = {packed_number(&keys), .self_ns = packed_number(&times)};
                sums.total_ns = sums.self_ns + (key & 1 ? packed_number(&times) : 0);
                keys.failed |= path <= ZONE_OTHER_PATH;
                if (slice >= first && !keys.failed) {
                    uint32_t in_stored = (uint32_t)stored_indexes.items[path];
                    add_entry(self, slice - first, copy_path(codec->file, &stored, in_stored, self->tree, &indexes),
                              &sums);
                }
            }
        }
        packed->failed = keys.failed || times.failed;
    }
    buffer_free(&planes);
    ARRAY_FREE(&indexes);
    ARRAY_FREE(&stored_indexes);
    zone_statistics_free(&stored);
}

/* Returns the index of the first edge from a time on, or of the last edge. */
static size_t edge_from(const number_list *edges, int64_t time_ns)
{
    size_t index = 0;
    while (index + 1 < edges->count && edges->items[index] < time_ns) {
        index++;
    }
    return index;
}

bool slices_load(zone_reader *reader, int64_t position, int64_t from_ns, int64_t to_ns, slices_rounding rounding,
                 zone_slices *self)
{
    db *file = reader->file;
    sqlite3_stmt *row =
        DB_QUERY(file, "SELECT slices FROM zone_periods WHERE position = ? AND level = 0", db_int(position));
    if (!packed_load(file, row, &reader->packed) || !statistics_start(file, self->tree)) {
        return false;
    }
    bytes packed = bytes_of(reader->packed.data, reader->packed.size);
    number_list *edges = &self->edges;
    unpack_edges(&reader->codec, &packed, edges);
    if (packed.failed) {
        return packed_fail_corrupt(file);
    }
    size_t first = edge_from(edges, from_ns);
    size_t last = max_size(edge_from(edges, to_ns), first);
    bool fits = edges->items[first] == from_ns && edges->items[last] == to_ns;
    if (!fits && rounding == SLICES_EXACT) {
        edges->count = 0;
        return false;
    }
    if (rounding == SLICES_WITHIN && last > first && edges->items[last] > to_ns) {
        last--;
    }
    self->tree->is_rounded |= !fits;
    edges->count = last - first + 1;
    memmove(edges->items, edges->items + first, edges->count * sizeof *edges->items);
    if (!ARRAY_RESERVE(&self->entries, last - first)) {
        return fail_out_of_memory(&file->failure);
    }
    self->entries.count = last - first;
    unpack_entries(&reader->codec, &packed, first, self);
    check_entries(file, self);
    return (!packed.failed || packed_fail_corrupt(file)) && db_ok(file);
}
