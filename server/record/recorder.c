/* Giving threads their recorders and chunks, and taking chunks back. */
#include "record/recorder.h"

#include "os/crash.h"

#include <stdlib.h>

#define REVOKED UINT32_C(0x80000000) /* in `held`: the writer wants this chunk */
#define WAIT_STEP_NS (NS_PER_MS / 5)

OS_THREAD_LOCAL recorder *recorder_current;
_Atomic uint32_t first_site_id = 2;

static struct {
    _Atomic(recorder *) first; /* recorders are reused, and never freed */
    atomic_bool is_running;    /* publishes the pool and the two fields below */
    bool waits_when_full;
    void (*wake_writer)(void);
    atomic_bool is_stalled;
} all;

bool record_is_running(void)
{
    return atomic_load_explicit(&all.is_running, memory_order_acquire);
}

/* Takes the chunk out of the writer's reach, and returns it unless the writer wanted it. */
static uint32_t claim_held_chunk(recorder *self)
{
    uint32_t held = atomic_exchange(&self->held, JOURNAL_NO_CHUNK);
    atomic_store_explicit(&self->limit, 0, memory_order_relaxed);
    if (held & REVOKED) {
        pool_set_state(held & ~REVOKED, CHUNK_SEALED);
        return JOURNAL_NO_CHUNK;
    }
    return held;
}

static void seal(uint32_t *chunk)
{
    if (*chunk != JOURNAL_NO_CHUNK) {
        pool_set_state(*chunk, CHUNK_SEALED);
        *chunk = JOURNAL_NO_CHUNK;
    }
}

static void end_thread(void *value)
{
    recorder *self = value;
    recorder_enter(self);
    if (record_is_running()) {
        uint32_t held = claim_held_chunk(self);
        seal(&held);
    }
    recorder_leave(self);
    recorder_current = NULL;
    atomic_store(&self->in_use, false);
}

static void add_to_list(recorder *self)
{
    atomic_store(&self->held, JOURNAL_NO_CHUNK);
    atomic_store(&self->in_use, true);
    self->next = atomic_load(&all.first);
    while (!atomic_compare_exchange_weak(&all.first, &self->next, self)) {
    }
}

recorder *recorder_of_thread(void)
{
    if (recorder_current != NULL) {
        return recorder_current;
    }
    recorder *self = atomic_load(&all.first);
    while (self != NULL && (atomic_load(&self->in_use) || atomic_exchange(&self->in_use, true))) {
        self = self->next;
    }
    if (self == NULL) {
        self = calloc(1, sizeof *self);
        if (self == NULL) {
            return NULL;
        }
        add_to_list(self);
    }
    self->thread = os_thread_id();
    self->never_waits = false;
    self->last_error[0] = '\0';
    os_at_thread_exit(end_thread, self);
    os_crash_prepare_thread();
    return recorder_current = self;
}

void recorder_switch_to_spare(void)
{
    static recorder spare;
    if (!atomic_load(&spare.in_use)) {
        add_to_list(&spare);
    }
    spare.thread = os_thread_id() | UINT32_C(0x80000000); /* the thread's own chunk may be left unsealed */
    spare.never_waits = true;
    recorder_current = &spare;
}

static void start_chunk(recorder *self, uint32_t chunk, record_priority priority)
{
    self->cursor = self->start = journal_chunk_data(&pool_journal, chunk);
    self->filled = &pool_journal.chunks[chunk].filled;
    self->first_site_id = atomic_load_explicit(&first_site_id, memory_order_relaxed);
    self->least_priority = priority;
    pool_set_state(chunk, CHUNK_OWNED);
}

/* A chunk from the room kept for problems stays on the slow path, or one warning would open it to everything. */
static void hold_chunk(recorder *self, uint32_t chunk)
{
    if (chunk != JOURNAL_NO_CHUNK && (self->least_priority <= PRIORITY_NORMAL || pool_has_room(PRIORITY_NORMAL, 0))) {
        self->least_priority = PRIORITY_BULK;
        atomic_store_explicit(&self->limit, (uintptr_t)self->start + JOURNAL_CHUNK_BYTES, memory_order_relaxed);
    }
    atomic_store(&self->held, chunk);
}

static bool may_wait(const recorder *self, record_priority priority)
{
    return (priority == PRIORITY_VITAL || all.waits_when_full) && !self->never_waits && record_is_running() &&
           !atomic_load(&all.is_stalled);
}

/* New chunks in place of the held one, which is kept where there are none to be had. */
static uint32_t take_chunks(recorder *self, uint32_t *held, uint32_t count, record_priority priority)
{
    for (bool has_woken = false;; has_woken = true) {
        uint32_t first = pool_take(priority, count, self->thread);
        if (first == JOURNAL_NO_CHUNK && !may_wait(self, priority)) {
            return first;
        }
        seal(held);
        if (first != JOURNAL_NO_CHUNK) {
            return first;
        }
        if (!has_woken) {
            all.wake_writer();
        }
        os_sleep_ns(WAIT_STEP_NS);
    }
}

bool recorder_make_room(recorder *self, size_t size, record_priority priority, uint32_t *chain)
{
    size_t count = (size + JOURNAL_CHUNK_BYTES - 1) / JOURNAL_CHUNK_BYTES;
    if (!pool_could_hold(priority, count)) {
        return false;
    }
    uint32_t held = claim_held_chunk(self);
    bool has_room = held != JOURNAL_NO_CHUNK &&
                    (size_t)(self->cursor - self->start) + size + RECORDER_SLACK_BYTES <= JOURNAL_CHUNK_BYTES &&
                    (priority >= self->least_priority || pool_has_room(priority, 0));
    uint32_t first = has_room ? JOURNAL_NO_CHUNK : take_chunks(self, &held, (uint32_t)count, priority);
    if (first != JOURNAL_NO_CHUNK && count > 1) {
        *chain = first;
    } else if (first != JOURNAL_NO_CHUNK) {
        held = first;
        start_chunk(self, held, priority);
    }
    hold_chunk(self, held);
    return has_room || first != JOURNAL_NO_CHUNK;
}

bool recorder_renew(record_priority priority)
{
    recorder *self = recorder_current;
    if (self == NULL) {
        return false;
    }
    recorder_enter(self);
    bool is_renewed = record_is_running() && !recorder_has_room(self, RECORDER_SLACK_BYTES) &&
                      recorder_make_room(self, 1, priority, NULL) && recorder_has_room(self, RECORDER_SLACK_BYTES);
    if (is_renewed) {
        pool_prefetch();
    }
    recorder_leave(self);
    return is_renewed;
}

void recorders_start(bool wait_when_full, void (*wake_writer)(void))
{
    all.waits_when_full = wait_when_full;
    all.wake_writer = wake_writer;
    atomic_store(&all.is_stalled, false);
    atomic_store(&all.is_running, true);
}

void recorders_set_stalled(bool is_stalled)
{
    atomic_store(&all.is_stalled, is_stalled);
}

static bool revoke_if_idle(recorder *it)
{
    uint32_t held = atomic_load(&it->held);
    if (held >= JOURNAL_NO_CHUNK) {
        return held != JOURNAL_NO_CHUNK;
    }
    uint64_t mark = (uint64_t)held << 32 | atomic_load(&pool_journal.chunks[held].filled);
    bool is_idle = mark == it->idle_mark && atomic_compare_exchange_strong(&it->held, &held, held | REVOKED);
    it->idle_mark = mark;
    if (is_idle) {
        atomic_store(&it->limit, 0);
    }
    return is_idle;
}

void recorders_reclaim_idle(void)
{
    bool has_revoked = false;
    for (recorder *it = atomic_load(&all.first); it != NULL; it = it->next) {
        has_revoked |= revoke_if_idle(it);
    }
    if (!has_revoked) {
        return;
    }
    os_fence_all_threads();
    for (recorder *it = atomic_load(&all.first); it != NULL; it = it->next) {
        uint32_t held = atomic_load(&it->held);
        if ((held & REVOKED) && !atomic_load(&it->busy) &&
            atomic_compare_exchange_strong(&it->held, &held, JOURNAL_NO_CHUNK)) {
            pool_set_state(held & ~REVOKED, CHUNK_SEALED);
        }
    }
}

static bool wait_until_none_is_busy(int64_t until_ns)
{
    os_fence_all_threads();
    for (recorder *it = atomic_load(&all.first); it != NULL; it = it->next) {
        while (atomic_load(&it->busy)) {
            if (os_monotonic_ns() > until_ns) {
                return false;
            }
            os_sleep_ns(WAIT_STEP_NS);
        }
    }
    return true;
}

static void drop_all_chunks(void)
{
    for (recorder *it = atomic_load(&all.first); it != NULL; it = it->next) {
        atomic_store(&it->limit, 0);
        atomic_store(&it->held, JOURNAL_NO_CHUNK);
    }
}

/* The first wait lets slow paths end, which could set `limit` again. The second lets hot paths end. */
bool recorders_stop(void)
{
    int64_t until_ns = os_monotonic_ns() + 2 * NS_PER_S;
    atomic_store(&all.is_running, false);
    bool is_quiet = wait_until_none_is_busy(until_ns);
    drop_all_chunks();
    return wait_until_none_is_busy(until_ns) && is_quiet;
}

void recorders_stop_in_child(void)
{
    atomic_store(&all.is_running, false);
    drop_all_chunks();
    for (recorder *it = atomic_load(&all.first); it != NULL; it = it->next) {
        atomic_store(&it->busy, false);
    }
}

uint32_t recorders_count_spare_slots(void)
{
    uint32_t count = 0;
    for (recorder *it = atomic_load(&all.first); it != NULL; it = it->next) {
        count += atomic_load_explicit(&it->spare_slot_count, memory_order_relaxed);
    }
    return count;
}
