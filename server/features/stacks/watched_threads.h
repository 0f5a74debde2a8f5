/* The game's threads that tick, poll, or have a name or a zone. They are the ones that are sampled and can hang. */
#ifndef STACKS_WATCHED_THREADS_H
#define STACKS_WATCHED_THREADS_H

#include "server/core/world_state.h"
#include "server/os/sampling.h"

/* What hangs.c keeps for a thread. Its times are those that the sampler's thread has seen pass. */
typedef struct thread_silence {
    uint64_t turns_seen;
    int64_t silent_ns;
    int64_t gaps_ns[2]; /* The last two silences, the latest first. */
    int gap_count;
    ph_world hung_world; /* The world that has been reported as hung, if `is_reported`. */
    bool is_reported;
    char world_name[128];
} thread_silence;

typedef struct watched_thread {
    atomic_int state; /* See watched_threads.c. Storing it publishes the next two members. */
    uint32_t id;
    os_sampled_thread *os; /* It is NULL if the thread's stack cannot be had. */
    /* Only the thread itself changes these two, and they order no other memory. */
    _Atomic uint64_t turns; /* How often it has ticked or polled. */
    _Atomic ph_world world; /* The world that it did so for last. */
    thread_silence silence; /* This belongs to the sampler's thread. */
} watched_thread;

typedef struct stacks_world {
    _Atomic(watched_thread *) thread; /* The one that ticked or polled it last. It orders no other memory. */
} stacks_world;
DECLARE_WORLD_STATE(stacks_world)

/* ---- On the game's threads. None of these waits. ---- */

void watched_threads_add(void);
void watched_threads_note_turn(ph_world world);
void watched_threads_end_thread(void);
void watched_threads_close_world(ph_world world);

/* ---- For the sampler ---- */

/* `report` is called, on the thread itself, for one that cannot be sampled. */
void watched_threads_start(void (*report)(const failure *why));
void watched_threads_stop(void);
void watched_threads_forget_parent(void);

/* Steps through the threads, those that have ended included. Start with NULL; it gives NULL after the last. */
watched_thread *watched_threads_next(watched_thread *previous);
bool watched_thread_has_ended(const watched_thread *thread);
/* Frees the place of a thread that has ended. */
void watched_thread_remove(watched_thread *thread);

#endif
