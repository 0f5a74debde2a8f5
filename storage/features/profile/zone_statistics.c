/* Statistics in memory, and their packed form. Each packed summary has its own call tree, and adding one maps its paths
 * into the other's. So there is no table of paths that grows for ever, and a reader can make statistics too. */
#include "storage/features/profile/zone_periods.h"

enum { FIRST_SLOT_BITS = 8, PATH_INDEX_BITS = 20, FIRST_NAMED_PATH = ZONE_OTHER_PATH + 1 };

_Static_assert(ZONE_MAX_PATHS + 2 * ZONE_MAX_SITES < 1 << PATH_INDEX_BITS, "a path's index fits in its slot");

bool statistics_start(db *file, zone_statistics *self)
{
    if (self->lookup != NULL) {
        return db_ok(file);
    }
    struct zone_lookup *lookup = calloc(1, sizeof *lookup);
    uint64_t *slots = calloc((size_t)1 << FIRST_SLOT_BITS, sizeof *slots);
    if (lookup == NULL || slots == NULL || !ARRAY_RESERVE(&self->paths, FIRST_NAMED_PATH)) {
        free(lookup);
        free(slots);
        return fail_out_of_memory(&file->failure);
    }
    *lookup = (struct zone_lookup){slots, .slot_bits = FIRST_SLOT_BITS};
    self->lookup = lookup;
    self->paths.count = FIRST_NAMED_PATH;
    return db_ok(file);
}

static void free_name(zone_name_statistics *it)
{
    histogram_free(&it->durations);
    histogram_free(&it->frame_self);
    histogram_free(&it->frame_total);
}

void zone_statistics_free(zone_statistics *self)
{
    for (size_t i = 0; i < self->names.count; i++) {
        free_name(&self->names.items[i]);
    }
    if (self->lookup != NULL) {
        free(self->lookup->slots);
        ARRAY_FREE(&self->lookup->index_of_name);
        free(self->lookup);
    }
    ARRAY_FREE(&self->paths);
    ARRAY_FREE(&self->names);
    *self = (zone_statistics){0};
}

zone_name_statistics *statistics_name(db *file, zone_statistics *self, uint32_t name)
{
    if (name == 0 || name > ZONE_MAX_SITES) {
        packed_fail_corrupt(file);
        return NULL;
    }
    if (!ARRAY_RESERVE(&self->lookup->index_of_name, (size_t)name + 1) ||
        !ARRAY_RESERVE(&self->names, self->names.count + 1)) {
        fail_out_of_memory(&file->failure);
        return NULL;
    }
    uint32_t *index = &self->lookup->index_of_name.items[name];
    if (*index == 0) {
        self->names.items[self->names.count++] = (zone_name_statistics){
            .name = name,
            .durations.precision = HISTOGRAM_COARSE,
            .frame_self.precision = HISTOGRAM_FINE,
            .frame_total.precision = HISTOGRAM_FINE,
        };
        *index = (uint32_t)self->names.count;
    }
    return &self->names.items[*index - 1];
}

static uint64_t path_key(uint32_t parent, uint32_t name, bool is_recursive)
{
    return (uint64_t)parent << 17 | name << 1 | is_recursive;
}

/* Returns the key's slot, or the free slot where it belongs. */
static uint64_t *path_slot(const struct zone_lookup *lookup, uint64_t key)
{
    size_t mask = ((size_t)1 << lookup->slot_bits) - 1;
    size_t at = (size_t)(key * 0x9E3779B97F4A7C15u >> (64 - lookup->slot_bits));
    while (lookup->slots[at] >> PATH_INDEX_BITS != key && lookup->slots[at] != 0) {
        at = (at + 1) & mask;
    }
    return &lookup->slots[at];
}

static void index_path(zone_statistics *self, size_t index)
{
    const zone_path *it = &self->paths.items[index];
    uint64_t key = path_key(it->parent, it->name, it->is_recursive);
    *path_slot(self->lookup, key) = key << PATH_INDEX_BITS | index;
}

/* The table stays at most half full, which keeps probes short and ensures that each one ends. */
static bool make_room_for_path(zone_statistics *self)
{
    struct zone_lookup *lookup = self->lookup;
    if (2 * self->paths.count >= (size_t)1 << lookup->slot_bits) {
        uint64_t *slots = calloc((size_t)2 << lookup->slot_bits, sizeof *slots);
        if (slots == NULL) {
            return false;
        }
        free(lookup->slots);
        lookup->slots = slots;
        lookup->slot_bits++;
        for (size_t i = FIRST_NAMED_PATH; i < self->paths.count; i++) {
            index_path(self, i);
        }
    }
    return ARRAY_RESERVE(&self->paths, self->paths.count + 1);
}

uint32_t statistics_path(db *file, zone_statistics *self, uint32_t parent, uint32_t name, bool is_recursive)
{
    uint64_t slot = *path_slot(self->lookup, path_key(parent, name, is_recursive));
    if (slot != 0) {
        return (uint32_t)(slot & ((1u << PATH_INDEX_BITS) - 1));
    }
    if (self->paths.count >= ZONE_MAX_PATHS && parent != ZONE_OTHER_PATH) {
        return statistics_path(file, self, ZONE_OTHER_PATH, name, is_recursive);
    }
    if (statistics_name(file, self, name) == NULL || !make_room_for_path(self)) {
        fail_out_of_memory(&file->failure);
        return ZONE_ROOT_PATH;
    }
    self->paths.items[self->paths.count++] = (zone_path){parent, name, .is_recursive = is_recursive};
    index_path(self, self->paths.count - 1);
    return (uint32_t)self->paths.count - 1;
}

void statistics_finish(zone_statistics *self)
{
    for (size_t i = FIRST_NAMED_PATH; i < self->paths.count; i++) {
        zone_sums sums = self->paths.items[i].sums;
        zone_name_statistics *it = &self->names.items[self->lookup->index_of_name.items[self->paths.items[i].name] - 1];
        if (self->paths.items[i].is_recursive) {
            sums.total_ns = 0;
        }
        sums_add(&it->sums, &sums);
    }
    size_t kept = 0;
    for (size_t i = 0; i < self->names.count; i++) {
        zone_name_statistics *it = &self->names.items[i];
        if (it->sums.count == 0 && it->sums.total_ns == 0) {
            free_name(it);
        } else {
            self->names.items[kept++] = *it;
        }
    }
    self->names.count = kept;
}

/* ---- Packing ---- */

/* Takes the next plane into `plane`, and returns it for reading. That has failed already if the plane is corrupt. */
static bytes take_plane(packer *codec, bytes *in, buffer *plane)
{
    packed_take_plane(codec, in, plane);
    return (bytes){(const uint8_t *)plane->data, plane->size, in->failed};
}

static void end_plane(db *file, const bytes *in, buffer *plane)
{
    if (in->failed) {
        packed_fail_corrupt(file);
    }
    buffer_free(plane);
}

void statistics_pack_paths(packer *codec, const zone_statistics *self, buffer *out)
{
    buffer plane = {0};
    for (size_t i = FIRST_NAMED_PATH; i < self->paths.count; i++) {
        const zone_path *it = &self->paths.items[i];
        buffer_append_varint(&plane, it->parent);
        buffer_append_varint(&plane, it->name << 1 | it->is_recursive);
    }
    packed_move_plane(codec, out, &plane, PACK_REPEATS);
}

void statistics_add_paths(packer *codec, bytes *packed, zone_statistics *self, number_list *indexes)
{
    db *file = codec->file;
    buffer plane = {0};
    bytes in = take_plane(codec, packed, &plane);
    bool has_memory = ARRAY_PUSH(indexes, ZONE_ROOT_PATH) && ARRAY_PUSH(indexes, ZONE_OTHER_PATH);
    while (in.left > 0 && has_memory && db_ok(file)) {
        uint64_t parent = bytes_varint(&in);
        uint64_t name = bytes_varint(&in);
        if (parent >= indexes->count || name >> 1 == 0 || name >> 1 > ZONE_MAX_SITES) {
            in.failed = true;
            break;
        }
        uint32_t index = statistics_path(file, self, (uint32_t)indexes->items[parent], (uint32_t)name >> 1, name & 1);
        has_memory = ARRAY_PUSH(indexes, index);
    }
    if (!has_memory) {
        fail_out_of_memory(&file->failure);
    }
    end_plane(file, &in, &plane);
}

enum { LACKS_DURATIONS = 1, IS_ROUNDED = 2 };

void statistics_pack(packer *codec, const zone_statistics *self, buffer *out)
{
    statistics_pack_paths(codec, self, out);
    buffer plane = {0};
    packed_append_number(&plane, self->lacks_durations * LACKS_DURATIONS | self->is_rounded * IS_ROUNDED);
    for (size_t i = FIRST_NAMED_PATH; i < self->paths.count; i++) {
        const zone_sums *sums = &self->paths.items[i].sums;
        packed_append_number(&plane, sums->count);
        packed_append_number(&plane, sums->self_ns);
        buffer_append_varint(&plane, (uint64_t)sums->total_ns - (uint64_t)sums->self_ns);
    }
    for (const zone_name_statistics *it = self->names.items; it != NULL && it < self->names.items + self->names.count;
         it++) {
        if (it->durations.count > 0) {
            packed_append_number(&plane, it->name);
            packed_append_number(&plane, it->slowest.track);
            packed_append_number(&plane, it->slowest.site);
            packed_append_number(&plane, it->slowest.begin_ns);
            histogram_encode(&it->durations, &plane);
        }
    }
    packed_move_plane(codec, out, &plane, PACK_REPEATS);
}

/* Returns whether the encoded values hold a new maximum. */
static bool add_histogram(db *file, histogram *self, bytes *in)
{
    int64_t old_max_ns = self->count > 0 ? self->max_ns : -1;
    if (!histogram_add_encoded(self, in)) {
        fail_out_of_memory(&file->failure);
    }
    return self->count > 0 && self->max_ns > old_max_ns;
}

/* Returns the name that comes next, or NULL at the end and after a failure. */
static zone_name_statistics *next_name(db *file, bytes *in, zone_statistics *self)
{
    if (in->left == 0 || in->failed || !db_ok(file)) {
        return NULL;
    }
    return statistics_name(file, self, (uint32_t)packed_number(in));
}

void statistics_add_stored(zone_reader *reader, sqlite3_stmt *query, zone_statistics *self)
{
    db *file = reader->file;
    if (!packed_load(file, query, &reader->packed) || !statistics_start(file, self)) {
        return;
    }
    bytes packed = bytes_of(reader->packed.data, reader->packed.size);
    number_list indexes = {0};
    statistics_add_paths(&reader->codec, &packed, self, &indexes);
    buffer plane = {0};
    bytes in = take_plane(&reader->codec, &packed, &plane);
    int64_t flags = packed_number(&in);
    self->lacks_durations |= (flags & LACKS_DURATIONS) != 0;
    self->is_rounded |= (flags & IS_ROUNDED) != 0;
    for (size_t i = FIRST_NAMED_PATH; i < indexes.count; i++) {
        zone_sums sums = {.count = packed_number(&in)};
        sums.self_ns = packed_number(&in);
        sums.total_ns = sums.self_ns + packed_number(&in);
        sums_add(&self->paths.items[indexes.items[i]].sums, &sums);
    }
    for (zone_name_statistics *it; (it = next_name(file, &in, self)) != NULL;) {
        int64_t track = packed_number(&in);
        uint32_t site = (uint16_t)packed_number(&in);
        int64_t begin_ns = packed_number(&in);
        if (add_histogram(file, &it->durations, &in)) {
            it->slowest.track = track;
            it->slowest.site = site;
            it->slowest.begin_ns = begin_ns;
        }
    }
    end_plane(file, &in, &plane);
    ARRAY_FREE(&indexes);
}

void statistics_pack_frames(packer *codec, const zone_statistics *self, buffer *out)
{
    buffer plane = {0};
    packed_append_number(&plane, self->frame_count);
    for (size_t i = 0; i < self->names.count; i++) {
        const zone_name_statistics *it = &self->names.items[i];
        packed_append_number(&plane, it->name);
        packed_append_number(&plane, it->worst_tick);
        histogram_encode(&it->frame_self, &plane);
        histogram_encode(&it->frame_total, &plane);
    }
    packed_move_plane(codec, out, &plane, PACK_REPEATS);
}

bool statistics_add_stored_frames(zone_reader *reader, sqlite3_stmt *query, zone_statistics *self)
{
    db *file = reader->file;
    if (!packed_load(file, query, &reader->packed) || !statistics_start(file, self)) {
        return false;
    }
    bytes packed = bytes_of(reader->packed.data, reader->packed.size);
    buffer plane = {0};
    bytes in = take_plane(&reader->codec, &packed, &plane);
    self->frame_count += packed_number(&in) & UINT32_MAX;
    for (zone_name_statistics *it; (it = next_name(file, &in, self)) != NULL;) {
        int64_t worst_tick = packed_number(&in);
        add_histogram(file, &it->frame_self, &in);
        if (add_histogram(file, &it->frame_total, &in)) {
            it->worst_tick = worst_tick;
        }
    }
    end_plane(file, &in, &plane);
    return true;
}
