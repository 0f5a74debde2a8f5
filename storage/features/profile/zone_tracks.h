/* The zone writer's state, which zone_writer.c and zone_given.c share. */
#ifndef PROFILE_ZONE_TRACKS_H
#define PROFILE_ZONE_TRACKS_H

#include "storage/features/profile/zone_store.h"
#include "storage/features/profile/zone_writer.h"
#include "storage/session/batch.h"

typedef struct track_key {
    int64_t key;
    int64_t lane; /* THREAD_LANE for a thread. */
} track_key;

enum { THREAD_LANE = -1 };

/* A zone of a track with given times that waits to be put in its place. */
typedef struct given_zone {
    int64_t begin_ns;
    int64_t end_ns;
    size_t order; /* Of two with the same times, the lower is the parent. */
    size_t notes; /* Where its notes start in `given_notes`. */
    uint32_t site;
} given_zone;

/* Zones that were lost since the last flush. */
typedef struct pending_gap {
    int64_t from_ns;
    int64_t to_ns;
    int64_t count;
} pending_gap;

typedef struct track_state {
    zone_track head;
    zone_writer *writer;
    int64_t id;
    track_key key;
    size_t index;  /* Its place in the writer's `tracks`. */
    bool is_dirty; /* It has something to write. */
    bool has_events;
    zone_block pending; /* Its events end at head.next_event. */
    /* The blocks before `sealed` are final. After them come the pieces that commits have left. */
    int64_t sealed;
    int64_t piece_count;
    int64_t piece_bytes;
    pending_gap gap;
    ARRAY_OF(given_zone) given;
    buffer given_notes;
} track_state;

struct zone_writer {
    db *file;
    zone_reader *reader;
    db_interner names;
    db_interner sites;
    map tracks_by_key; /* Gives the index in `tracks`, or -1 once the track has ended. */
    ARRAY_OF(track_state *) tracks;
    zone_block joined;
    int64_t changed_ns;    /* The earliest time at which zones have begun or ended since the last flush. */
    int64_t lag_ns;        /* How long periods wait for late zones. */
    int64_t grown_ns;      /* When the session's time was last moved on for the sake of open zones. */
    int64_t summarized_ns; /* When the summaries were last brought up to date. */
    int64_t events_since;  /* How many events have been written since then. */
};

/* Returns a track, which is made if there is none. `thread_id` is a null for one with given times. */
track_state *track_find(zone_writer *writer, track_key key, const char *name, db_value thread_id);
/* Counts the pieces in the file. */
void track_load_pieces(track_state *self);
/* Stores the pending events, as a piece unless there are enough of them or `must_seal`. */
void track_write(track_state *self, bool must_seal);
/* Turns the zones that were given into events. It may give some to the next lane. */
void track_place_given(track_state *self);

#endif
