/* For tests of the zone store: a seeded profile as plain arrays, fed to the store step by step, and checks of the
 * store's answers against brute force over those arrays. */
#ifndef SUPPORT_ZONE_MODEL_H
#define SUPPORT_ZONE_MODEL_H

#include "storage/features/profile/zone_reader.h"
#include "storage/features/profile/zone_writer.h"
#include "support/game.h"

enum {
    MODEL_THREADS = 4,
    MODEL_GIVEN_TRACK = MODEL_THREADS, /* The last track has given times, and its zones come late and out of order. */
    MODEL_TRACKS,
    MODEL_WORLDS = 6, /* All but the last two get summaries. */
    MODEL_SITES = 24,
    MODEL_NAMES = 20, /* Some sites share a name. */
};

typedef struct model_zone {
    int track;
    int site;
    int depth;
    int parent; /* An index, or -1. */
    int64_t begin_ns;
    int64_t end_ns;
    int64_t given_ns;  /* When the store is told of it. */
    bool is_cut_short; /* Its end was lost in a gap, of one more zone than its site. */
    bool has_notes;    /* They are made from its index. */
} model_zone;

typedef struct model_frame {
    int64_t begin_ns;
    int64_t end_ns;
} model_frame;

typedef struct zone_model {
    uint64_t seed;
    int64_t length_ns;
    ARRAY_OF(model_zone) zones; /* By track, and each parent before its children. */
    ARRAY_OF(model_frame) frames[MODEL_WORLDS];
    db *file;
    zone_writer *writer;
    /* The store shows this time: a trim raises the first, and feeding the second. */
    int64_t from_ns;
    int64_t now_ns;
    /* The store's ids. */
    uint32_t sites[MODEL_SITES];
    int64_t tracks[MODEL_TRACKS];
    /* The events of each thread, as a zone's index times two, plus one for its end. */
    ARRAY_OF(int) events[MODEL_THREADS];
    size_t next_event[MODEL_THREADS];
} zone_model;

/* Returns a session with no rows, in the scratch folder, inside a write transaction. */
db *zones_create_file(const char *name);
/* Stores a frame, and its world if that is new. */
void zones_add_frame(db *file, int64_t world_id, int64_t tick, int64_t begin_ns, int64_t end_ns);
/* Flushes and commits, and begins the next transaction. */
void zones_commit(db *file, zone_writer *writer, int64_t now_ns, bool is_last);

/* A greater `branching`, from 2 to MODEL_SITES, makes more call paths. */
void model_make(zone_model *self, uint64_t seed, int64_t length_ns, int branching);
/* Feeds the store up to a time, in commits of which some are first rolled back. At the model's length it finishes. */
void model_feed(zone_model *self, int64_t until_ns);
void model_free(zone_model *self);

void model_check_zones(zone_model *self, int64_t from_ns, int64_t to_ns);
void model_check_bars(zone_model *self, int64_t from_ns, int64_t to_ns, int columns);
/* Returns whether the store said that it lacks durations, which are otherwise checked too. */
bool model_check_statistics(zone_model *self, int64_t world_id, int64_t from_ns, int64_t to_ns);
void model_check_search(zone_model *self, int name, int64_t time_ns);

#endif
