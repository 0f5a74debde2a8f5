/* A fixed table of threads. A thread claims its place and marks its own end, and the sampler's thread frees it. */
#include "server/features/stacks/watched_threads.h"

#include "server/core/recorder.h"

enum { PLACE_FREE, PLACE_CLAIMED, THREAD_RUNNING, THREAD_ENDED };

DEFINE_WORLD_STATE(stacks_world);

static struct {
    /* The number of the running session, or 0. Storing it publishes `report`. */
    _Atomic uint32_t session;
    uint32_t session_count;
    /* A thread raises this before it reads `session`, and stopping clears that before it reads this. So stopping either
     * waits for the thread, or the thread sees that it has stopped. */
    atomic_int visitors;
    void (*report)(const failure *why);
    _Atomic size_t used_count; /* No place from here on has been claimed. */
    watched_thread threads[OS_MAX_SAMPLED_THREADS];
} table;

static OS_THREAD_LOCAL uint32_t own_session; /* The session in which the thread last tried for a place. */
static OS_THREAD_LOCAL watched_thread *own_place;

static watched_thread *claim_place(void)
{
    for (size_t i = 0; i < OS_MAX_SAMPLED_THREADS; i++) {
        int expected = PLACE_FREE;
        atomic_int *state = &table.threads[i].state;
        if (atomic_load(state) == PLACE_FREE && atomic_compare_exchange_strong(state, &expected, PLACE_CLAIMED)) {
            size_t used = atomic_load(&table.used_count);
            while (used <= i && !atomic_compare_exchange_weak(&table.used_count, &used, i + 1)) {
            }
            return &table.threads[i];
        }
    }
    return NULL;
}

/* Only a thread with a recorder is told of its end. */
static OS_COLD void join_table(void)
{
    atomic_fetch_add(&table.visitors, 1);
    own_session = atomic_load(&table.session);
    own_place = NULL;
    if (own_session != 0 && recorder_of_thread() != NULL) {
        failure why = {0};
        own_place = claim_place();
        if (own_place == NULL) {
            fail_with(&why, FAILURE_CONFLICT, "%d other threads are, which is the limit", OS_MAX_SAMPLED_THREADS);
        } else {
            own_place->id = os_thread_id();
            own_place->os = os_sampled_thread_open(&why);
            atomic_store(&own_place->state, THREAD_RUNNING);
        }
        if (has_failed(&why)) {
            table.report(&why);
        }
    }
    atomic_fetch_sub(&table.visitors, 1);
}

void watched_threads_add(void)
{
    if (!OS_LIKELY(own_session == atomic_load_explicit(&table.session, memory_order_relaxed))) {
        join_table();
    }
}

void watched_threads_note_turn(ph_world world)
{
    watched_threads_add();
    watched_thread *self = own_place;
    if (self != NULL && world_slot_of(world) != NULL) {
        uint64_t turns = atomic_load_explicit(&self->turns, memory_order_relaxed);
        atomic_store_explicit(&self->turns, turns + 1, memory_order_relaxed);
        atomic_store_explicit(&self->world, world, memory_order_relaxed);
        atomic_store_explicit(&stacks_world_of(world)->thread, self, memory_order_relaxed);
    }
}

void watched_threads_end_thread(void)
{
    atomic_fetch_add(&table.visitors, 1);
    if (own_place != NULL && own_session == atomic_load(&table.session)) {
        atomic_store(&own_place->state, THREAD_ENDED);
    }
    own_place = NULL;
    own_session = 0;
    atomic_fetch_sub(&table.visitors, 1);
}

void watched_threads_close_world(ph_world world)
{
    atomic_store(&stacks_world_of(world)->thread, NULL);
}

watched_thread *watched_threads_next(watched_thread *previous)
{
    const watched_thread *end = table.threads + atomic_load(&table.used_count);
    for (watched_thread *it = previous != NULL ? previous + 1 : table.threads; it < end; it++) {
        if (atomic_load(&it->state) >= THREAD_RUNNING) {
            return it;
        }
    }
    return NULL;
}

bool watched_thread_has_ended(const watched_thread *thread)
{
    return atomic_load(&thread->state) == THREAD_ENDED;
}

static void free_place(watched_thread *thread)
{
    thread->silence = (thread_silence){0};
    atomic_store(&thread->turns, 0);
    atomic_store(&thread->state, PLACE_FREE);
}

/* Its worlds let go of it, or they would be taken for those of the next thread in this place. */
void watched_thread_remove(watched_thread *thread)
{
    size_t position = 0;
    for (ph_world world; (world = world_next(&position)) != PH_NO_WORLD;) {
        watched_thread *expected = thread;
        atomic_compare_exchange_strong(&stacks_world_of(world)->thread, &expected, NULL);
    }
    if (thread->os != NULL) {
        os_sampled_thread_close(thread->os);
    }
    free_place(thread);
}

void watched_threads_start(void (*report)(const failure *why))
{
    table.report = report;
    atomic_store(&table.session, ++table.session_count);
}

void watched_threads_stop(void)
{
    atomic_store(&table.session, 0);
    while (atomic_load(&table.visitors) > 0) {
        os_sleep_ns(NS_PER_MS / 10);
    }
    for (watched_thread *it = NULL; (it = watched_threads_next(it)) != NULL;) {
        watched_thread_remove(it);
    }
}

void watched_threads_forget_parent(void)
{
    atomic_store(&table.session, 0);
    atomic_store(&table.visitors, 0);
    for (size_t i = 0; i < atomic_load(&table.used_count); i++) {
        free_place(&table.threads[i]);
    }
}
