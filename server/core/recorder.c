/* Giving threads their recorders and chunks, and taking chunks back. */
#include "server/core/recorder.h"

#include "server/core/feature.h"
#include "server/os/crash.h"

#include <stdlib.h>

#define REVOKED UINT32_C(0x80000000) /* This bit in `held` says that the writer wants the chunk. */
#define WAIT_STEP_NS (NS_PER_MS / 5)

/* Shared recorders use odd numbers from here on in place of a thread id. No system gives out odd ids this high. */
#define FIRST_SHARED_STREAM UINT32_C(0x7FFFFF01)

enum {
    SHARED_RECORDERS = 64,         /* This is more than preempted threads ever hold at once. */
    BYTES_BEFORE_OWN_CHUNK = 4096, /* A thread gets its own chunk after putting this much into shared ones. */
};

OS_THREAD_LOCAL recorder *recorder_current;
_Atomic uint32_t first_site_id = 2;

static struct {
    _Atomic(recorder *) first; /* Recorders are reused, and never freed. */
    atomic_bool is_running;    /* Storing it publishes the pool and the next two members. */
    bool waits_when_full;
    void (*wake_writer)(void);
    atomic_bool is_stalled;
} all;

static struct shared_recorder {
    recorder recorder;
    atomic_bool is_borrowed; /* Acquired and released like a lock, but never waited for. */
} shared[SHARED_RECORDERS];

bool record_is_running(void)
{
    return atomic_load_explicit(&all.is_running, memory_order_acquire);
}

/* Takes the held chunk, so that the writer cannot. If the writer had revoked it, it is sealed and not returned. */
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

/* Runs when a thread exits: seals its chunk, and frees its recorder for another thread. */
static void end_thread(void *value)
{
    recorder *self = value;
    EACH_FEATURE(end_thread, )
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
    self->bytes_shared = 0;
    self->last_error[0] = '\0';
    os_at_thread_exit(end_thread, self);
    os_crash_prepare_thread();
    recorder_current = self;
    return self;
}

recorder *recorder_loose(void)
{
    static recorder loose = {.thread = FIRST_SHARED_STREAM + 2 * SHARED_RECORDERS, .never_waits = true};
    if (!atomic_load(&loose.in_use)) {
        add_to_list(&loose);
    }
    return &loose;
}

void recorder_switch_to_spare(void)
{
    static recorder spare;
    if (!atomic_load(&spare.in_use)) {
        add_to_list(&spare);
    }
    /* The id must differ from the thread's, whose own chunk may be left unsealed. */
    uint32_t thread = os_thread_id() | UINT32_C(0x80000000);
    if (spare.thread != thread) { /* Its chunk is marked with the thread of an earlier fault. */
        uint32_t held = claim_held_chunk(&spare);
        seal(&held);
    }
    spare.thread = thread;
    spare.never_waits = true;
    recorder_current = &spare;
}

static void hold_chunk(recorder *self, uint32_t chunk)
{
    atomic_store_explicit(&self->limit, (uintptr_t)self->start + JOURNAL_CHUNK_BYTES, memory_order_relaxed);
    atomic_store(&self->held, chunk);
}

/* Keeps the held chunk if the record fits in it, and otherwise seals it. */
static bool keep_chunk_for(recorder *self, size_t size)
{
    uint32_t held = claim_held_chunk(self);
    if (held != JOURNAL_NO_CHUNK && (size_t)(self->cursor - self->start) + size <= JOURNAL_CHUNK_BYTES) {
        hold_chunk(self, held);
        return true;
    }
    seal(&held);
    return false;
}

static uint32_t chunks_for(size_t size)
{
    return (uint32_t)((size + JOURNAL_CHUNK_BYTES - 1) / JOURNAL_CHUNK_BYTES);
}

/* Starts using the chunks that were just taken for a record. `first` is JOURNAL_NO_CHUNK if there were none. */
static recorder_room room_in(recorder *self, uint32_t first, size_t size)
{
    if (first == JOURNAL_NO_CHUNK) {
        return (recorder_room){NULL, JOURNAL_NO_CHUNK};
    }
    if (size > JOURNAL_CHUNK_BYTES) {
        return (recorder_room){self, first};
    }
    self->cursor = self->start = journal_chunk_data(&pool_journal, first);
    self->filled = &pool_journal.chunks[first].filled;
    self->first_site_id = atomic_load_explicit(&first_site_id, memory_order_relaxed);
    pool_set_state(first, CHUNK_OWNED);
    hold_chunk(self, first);
    return (recorder_room){self, JOURNAL_NO_CHUNK};
}

static recorder_room find_own_room(recorder *self, size_t size)
{
    if (keep_chunk_for(self, size + RECORDER_SLACK_BYTES)) {
        return (recorder_room){self, JOURNAL_NO_CHUNK};
    }
    return room_in(self, pool_take_own(chunks_for(size), self->thread), size);
}

/* Takes the first shared recorder that is free, or returns NULL. Starting at the front keeps few chunks open. */
static recorder *borrow(void)
{
    for (struct shared_recorder *it = shared; it < shared + SHARED_RECORDERS; it++) {
        if (!atomic_load_explicit(&it->is_borrowed, memory_order_relaxed) &&
            !atomic_exchange_explicit(&it->is_borrowed, true, memory_order_acquire)) {
            recorder_enter(&it->recorder);
            return &it->recorder;
        }
    }
    return NULL;
}

void recorder_give_back(recorder *borrowed)
{
    recorder_leave(borrowed);
    atomic_store_explicit(&((struct shared_recorder *)borrowed)->is_borrowed, false, memory_order_release);
}

/* Borrows a shared recorder that has room, and charges the account. The caller gives it back after publishing. */
static recorder_room find_shared_room(recorder *self, size_t size, pool_account account)
{
    size += RECORDER_THREAD_ID_BYTES;
    if (!pool_admits(account, size)) {
        return (recorder_room){NULL, JOURNAL_NO_CHUNK};
    }
    recorder *borrowed = borrow();
    if (borrowed == NULL) {
        return (recorder_room){NULL, JOURNAL_NO_CHUNK};
    }
    recorder_room room = {borrowed, JOURNAL_NO_CHUNK};
    if (!recorder_has_room(borrowed, size) && !keep_chunk_for(borrowed, size)) {
        room = room_in(borrowed, pool_take_shared(account.priority, chunks_for(size), borrowed->thread), size);
    }
    if (room.owner == NULL) {
        recorder_give_back(borrowed);
    } else {
        pool_charge(account, size);
        self->bytes_shared += size;
    }
    return room;
}

/* Records that one thread puts into two recorders are ordered only by their stamps. So when it changes recorders, it
 * waits for a coarse counter to advance. */
static void note_use_of(recorder *self, const recorder *owner)
{
    enum { MAX_READINGS = 64 };
    if (self->last_used != owner) {
        self->last_used = owner;
        uint64_t before = os_counter();
        for (int i = 0; i < MAX_READINGS && os_counter() == before; i++) {
        }
    }
}

static bool deserves_own_chunk(const recorder *self)
{
    return self->bytes_shared >= BYTES_BEFORE_OWN_CHUNK;
}

static bool may_wait(const recorder *self)
{
    return all.waits_when_full && !self->never_waits && record_is_running() && !atomic_load(&all.is_stalled);
}

/* A thread that has recorded little tries a shared chunk first. Any other tries a chunk of its own first. */
static recorder_room try_for_room(recorder *self, size_t size, pool_account account)
{
    recorder_room room = {NULL, JOURNAL_NO_CHUNK};
    if (!deserves_own_chunk(self) && atomic_load(&self->held) == JOURNAL_NO_CHUNK) {
        room = find_shared_room(self, size, account);
    }
    if (room.owner == NULL) {
        room = find_own_room(self, size);
    }
    if (room.owner == NULL) {
        room = find_shared_room(self, size, account);
    }
    return room;
}

recorder_room recorder_find_room(recorder *self, size_t size, pool_account account)
{
    if (!pool_could_hold(chunks_for(size))) {
        return (recorder_room){NULL, JOURNAL_NO_CHUNK};
    }
    recorder_room room = try_for_room(self, size, account);
    for (bool has_woken = false; room.owner == NULL && may_wait(self); has_woken = true) {
        if (!has_woken) {
            all.wake_writer();
        }
        os_sleep_ns(WAIT_STEP_NS);
        room = try_for_room(self, size, account);
    }
    if (room.owner != NULL) {
        note_use_of(self, room.owner);
    }
    return room;
}

bool recorder_would_drop(recorder *self, pool_account account)
{
    return record_is_running() && !recorder_has_room(self, RECORDER_SLACK_BYTES) && pool_refuses(account) &&
           !may_wait(self);
}

bool recorder_renew(void)
{
    recorder *self = recorder_current;
    if (self == NULL || !deserves_own_chunk(self)) {
        return false;
    }
    recorder_enter(self);
    bool is_renewed = record_is_running() && !recorder_has_room(self, RECORDER_SLACK_BYTES) && pool_has_unreserved(1) &&
                      find_own_room(self, 1).owner != NULL && recorder_has_room(self, RECORDER_SLACK_BYTES);
    if (is_renewed) {
        note_use_of(self, self);
        pool_prefetch();
    }
    recorder_leave(self);
    return is_renewed;
}

void recorders_start(bool wait_when_full, void (*wake_writer)(void))
{
    for (uint32_t i = 0; i < SHARED_RECORDERS; i++) {
        if (shared[i].recorder.thread == 0) {
            shared[i].recorder.thread = FIRST_SHARED_STREAM + 2 * i;
            add_to_list(&shared[i].recorder);
        }
    }
    all.waits_when_full = wait_when_full;
    all.wake_writer = wake_writer;
    atomic_store(&all.is_stalled, false);
    atomic_store(&all.is_running, true);
}

void recorders_set_stalled(bool is_stalled)
{
    atomic_store(&all.is_stalled, is_stalled);
}

/* Marks the chunk as revoked if nothing was added since the last check. Returns whether it is waiting to be sealed. */
static bool revoke_if_idle(recorder *it)
{
    uint32_t held = atomic_load(&it->held);
    if (held & REVOKED) {
        return true; /* Its thread was busy last time, so the chunk is still to be sealed. */
    }
    if (held == JOURNAL_NO_CHUNK) {
        return false;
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

/* Returns false if a thread is still inside a record at `until_ns`. */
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
    is_quiet &= wait_until_none_is_busy(until_ns);
    pool_count_dropped();
    return is_quiet;
}

void recorders_forget_parent(void)
{
    atomic_store(&all.is_running, false);
    drop_all_chunks();
    for (recorder *it = atomic_load(&all.first); it != NULL; it = it->next) {
        atomic_store(&it->busy, false);
        bool belongs_to_a_thread = it->thread < FIRST_SHARED_STREAM;
        if (it == recorder_current) {
            it->thread = os_thread_id();
        } else if (belongs_to_a_thread) {
            atomic_store(&it->in_use, false);
        }
    }
    for (size_t i = 0; i < SHARED_RECORDERS; i++) {
        atomic_store(&shared[i].is_borrowed, false);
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
