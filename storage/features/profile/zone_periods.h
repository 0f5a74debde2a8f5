/* How statistics are computed and stored, for the zone store's own files.
 *
 * Zones have no world, and a process may tick many. So time is cut into slices at every tick of any world, each slice
 * has its sums by call path, and a frame is a run of slices. A period is some 100,000 zones' worth of slices, with its
 * statistics ready: one summary for all worlds, and the times per frame of each of a few. */
#ifndef PROFILE_ZONE_PERIODS_H
#define PROFILE_ZONE_PERIODS_H

#include "storage/features/profile/zone_store.h"

/* ---- Adding up statistics (zone_statistics.c) ---- */

struct zone_lookup {
    /* An open-addressed table of paths. A slot is a path's key above its index, or 0. */
    uint64_t *slots;
    unsigned slot_bits;
    ARRAY_OF(uint32_t) index_of_name; /* One more than the index in `names`, or 0. */
};

/* Prepares zeroed statistics, and does nothing to others. The functions below need this to have returned true. */
bool statistics_start(db *file, zone_statistics *self);
/* Returns NULL on failure. The result lasts until a name or a path is added. */
zone_name_statistics *statistics_name(db *file, zone_statistics *self, uint32_t name);
/* Returns the index of a path, and adds it and its name if they are new. Returns ZONE_ROOT_PATH on failure. */
uint32_t statistics_path(db *file, zone_statistics *self, uint32_t parent, uint32_t name, bool is_recursive);

static inline void sums_add(zone_sums *self, const zone_sums *more)
{
    add_wrapping(&self->count, more->count);
    add_wrapping(&self->self_ns, more->self_ns);
    add_wrapping(&self->total_ns, more->total_ns);
}

/* Computes each name's sums from the paths, and drops the names that have no path. Nothing can be added after that. */
void statistics_finish(zone_statistics *self);

/* The call tree without its sums. Adding it gives in `indexes` the index in `self` of each packed path. */
void statistics_pack_paths(packer *codec, const zone_statistics *self, buffer *out);
void statistics_add_paths(packer *codec, bytes *packed, zone_statistics *self, number_list *indexes);
/* All but the figures per frame, and those alone. The functions that add read a query's packed first column. */
void statistics_pack(packer *codec, const zone_statistics *self, buffer *out);
void statistics_add_stored(zone_reader *reader, sqlite3_stmt *query, zone_statistics *self);
void statistics_pack_frames(packer *codec, const zone_statistics *self, buffer *out);
/* Returns false if there is no row. */
bool statistics_add_stored_frames(zone_reader *reader, sqlite3_stmt *query, zone_statistics *self);

/* ---- Slices (zone_slices.c) ---- */

/* Set `tree` and zero the rest. Filling the slices also adds their sums to the tree, to whose paths they refer. */
typedef struct zone_slices {
    zone_statistics *tree;
    number_list edges;        /* Slice i runs from edge i to edge i + 1. */
    ARRAY_OF(buffer) entries; /* For each slice, what slices_next_entry reads. A path may come more than once. */
    int64_t entry_count;
    int64_t zone_count;
} zone_slices;

/* Fills slices that have their edges from the blocks of one track, or for track 0 of all. The tree gets durations too.
 */
void slices_scan(zone_reader *reader, int64_t track, zone_slices *slices);
void slices_pack(packer *codec, const zone_slices *self, buffer *out);
/* Which slices to load where an end of the range is not an edge. */
typedef enum slices_rounding {
    SLICES_EXACT,     /* None. */
    SLICES_BEGINNING, /* Those that begin in it, so that ranges which adjoin still add up. */
    SLICES_WITHIN,
} slices_rounding;

/* Fills empty slices with a period's stored ones. Returns false if it has none, or they are not exact and must be. */
bool slices_load(zone_reader *reader, int64_t position, int64_t from_ns, int64_t to_ns, slices_rounding rounding,
                 zone_slices *self);
bool slices_next_entry(bytes *entries, uint32_t *path, zone_sums *sums);
void slices_free(zone_slices *self);

/* ---- Periods (zone_periods.c) ---- */

typedef struct period {
    int64_t position;
    int64_t level;
    int64_t from_ns;
    int64_t to_ns;
} period;

/* These find the period of level 0 that ends first after a time, and the node of a level that covers a position. */
bool period_after(db *file, int64_t time_ns, period *found);
bool period_at(db *file, int64_t position, int64_t level, period *found);
/* Returns where the last period ends, or 0. */
int64_t periods_end_ns(db *file);
/* Makes `edges` the two ends of a range and the ticks between them, of one world or, for ZONE_NO_WORLD, of all. */
void periods_list_edges(db *file, int64_t world_id, int64_t from_ns, int64_t to_ns, number_list *edges);

/* Stores a few of the periods that are full by `until_ns`. Returns false if there may be more. */
bool periods_catch_up(zone_reader *reader, int64_t until_ns);
/* Stores periods until the last one ends at `until_ns` or later. */
void periods_force(zone_reader *reader, int64_t until_ns);
/* Stores all that is left, and one node that covers it all. */
void periods_finish(zone_reader *reader);
/* Deletes the periods that a zone which begins or ends at this time changes. Returns whether there were any. */
bool periods_reopen(db *file, int64_t time_ns);
/* Stores the slices of the periods that overlap a range, whose blocks are about to be cut. */
void periods_store_slices(zone_reader *reader, int64_t from_ns, int64_t to_ns);
/* Deletes the periods that end before a time, and the nodes above them. */
void periods_delete_before(db *file, int64_t time_ns);
/* Leaves only a range. The blocks have been trimmed to it already. */
void periods_trim(zone_reader *reader, int64_t from_ns, int64_t to_ns);

/* ---- Ranges (zone_ranges.c) ---- */

/* Adds to `out` the times of a world's frames that end in from_ns < t <= to_ns, which the slices cover. What a frame
 * had before the first slice is taken from the store. */
void ranges_add_frames(zone_reader *reader, int64_t world_id, const zone_slices *slices, int64_t from_ns, int64_t to_ns,
                       zone_statistics *out);

#endif
