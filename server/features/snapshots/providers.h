/* The providers that the game has added, and calling one. Only the game's own threads call these functions, so a
 * request can never hold up a frame through their lock. */
#ifndef SNAPSHOTS_PROVIDERS_H
#define SNAPSHOTS_PROVIDERS_H

#include "porthole.h"
#include "server/core/world_state.h"
#include "server/features/snapshots/snapshot.h"
#include "storage/base/bytes.h"

/* A copy of what identifies a provider, which stays valid after the provider is removed. */
typedef struct provider_facts {
    uint32_t id; /* Its id in the session file. */
    ph_ref owner;
    uint64_t category_hash; /* The hash_bytes of its category. */
    char title[64];         /* Its category and any name, which may be cut within a character. */
} provider_facts;

enum { MAX_HISTORY_CATEGORIES = 64 };

/* A round gathers all of a world's providers, for a marker or for state history. It may take several ticks. The atomics
 * order no other memory. */
typedef struct gather_round {
    atomic_bool is_asked_for; /* A marker wants a round. */
    atomic_bool is_running;
    atomic_bool takes_all;      /* Otherwise it takes only the categories of state history. */
    atomic_bool has_lost_state; /* The journal had no room for one of its snapshots. */
    _Atomic uint32_t last_id;   /* The provider that the round has got to. */
    _Atomic uint32_t ids_by_category[MAX_HISTORY_CATEGORIES]; /* One that it gathered of each category of history. */
    _Atomic int64_t started_ns;
    _Atomic int64_t history_due_ns; /* When state history next wants a round, on the monotonic clock. */
} gather_round;

typedef struct provider_world {
    /* This belongs to the thread that serves the world. It outlasts the world, which a provider may close. */
    ph_snapshot snapshot;
    /* These two are guarded by the lock in providers.c. */
    ARRAY_OF(struct provider *) providers; /* In the order of their ids. */
    size_t removed_count;
    gather_round round;
} provider_world;

DECLARE_WORLD_STATE(provider_world)

/* Copies the facts of the world's provider with the lowest id above `after_id`. Returns false if there is none. */
bool provider_next(ph_world world, uint32_t after_id, provider_facts *found);

/* Calls a provider, and records its snapshot if that has changed. It does nothing if the provider is gone, or has
 * been gathered since a time on the monotonic clock. The caller must be serving the world (see server/core/tick.h).
 * Returns false if the journal lacks the provider's last snapshot. */
bool provider_gather(ph_world world, uint32_t id, int64_t fresh_since_ns);

/* The same, however recently it was gathered. Returns the packed snapshot, which lasts until the world's next
 * gather. It is empty if the provider is gone or the snapshot is over 1 MiB. */
bytes provider_gather_now(ph_world world, uint32_t id);

/* Calls a provider to have one of its controls used (controls.h). That snapshot shows the game in mid-change, and is
 * not recorded. Returns false if the provider is gone. */
bool provider_deliver(ph_world world, uint32_t id, struct control_use *use);

/* Removes the world's providers, and returns once none of them is running on another thread. */
void providers_remove_all(ph_world world);

/* For the child of a fork. See server/core/fork.h. */
void providers_forget_parent(void);

#endif
