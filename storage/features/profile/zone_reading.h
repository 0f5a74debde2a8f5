/* What a thread's words mean: the state of the profile's replay, and the general form of each word and item.
 * profile_replay.c decodes the words, and handles the plain ones itself. */
#ifndef PROFILE_ZONE_READING_H
#define PROFILE_ZONE_READING_H

#include "storage/features/profile/zone_streams.h"
#include "storage/features/profile/zone_writer.h"

enum { ID_COUNT = ZONE_ID_MASK + 1, MAX_WARNINGS = 100 };

typedef struct given_track {
    uint32_t id;
    zone_track *track;
} given_track;

typedef struct profile_state {
    zone_writer *writer;
    zone_streams streams;
    bool has_scanned;         /* The annex has been scanned during this read. */
    size_t bytes_read;        /* Since the last read_annex. */
    uint16_t sites[ID_COUNT]; /* The store's site for each of the game's ids, or 0. */
    ARRAY_OF(given_track) given_tracks;
    uint32_t warned[MAX_WARNINGS]; /* Each is a fault above an id. */
    size_t warning_count;
} profile_state;

/* One stream while it is being read. */
typedef struct reading {
    replay *replaying;
    profile_state *profile;
    zone_stream *stream;
    zone_track *track;
    uint64_t until; /* It is on the counter's present scale. */
    /* Stamps are converted from this one on, which spares each word the general conversion. */
    uint64_t base_stamp;
    uint64_t base_until; /* `until` on the scale of that stamp. */
    int64_t base_ns;
    double ns_per_tick;
} reading;

/* Notes which of the store's sites an id of the game stands for. */
void reading_set_site(profile_state *profile, uint32_t id, uint32_t site);
/* The handler of RECORD_ZONE_SITE. */
bool reading_define_site(replay *self, void *state, journal_record *record);

void reading_begin_zone(const reading *self, uint32_t id, int64_t time_ns);
/* Unless `is_exact`, the zone is marked as cut short. */
void reading_end_zone(const reading *self, uint32_t id, int64_t time_ns, bool is_exact);
void reading_add_item(const reading *self, zone_item_kind kind, uint32_t id, bytes body, int64_t time_ns);
/* The thread has exited. This frees its track. */
void reading_end_thread(const reading *self, int64_t time_ns);

#endif
