/* Giving threads their chunks of the annex and taking them back, and the gaps in which there are none. */
#include "server/features/profile/zone_threads.h"

#include "server/core/feature.h"
#include "server/core/journal_file.h"
#include "server/core/record.h"
#include "storage/base/text.h"

#include <stdlib.h>

#define REVOKED UINT32_C(0x80000000) /* This bit in `held` says that the writer wants the chunk. */
#define FLOOD_NS (2 * NS_PER_MS)     /* A thread that fills a chunk in less time is flooding. */
/* No chunk is held for longer than this, so that the stamps in it cannot wrap. */
#define MAX_HOLD_NS (60 * NS_PER_S)
#define LONG_STEP_TICKS (UINT64_C(1) << 30) /* A held word that is this long after the last needs its whole stamp. */

enum {
    TAIL_WORDS = 16,    /* The room at a chunk's end that only a gap uses. */
    KEY_COUNT = 0xFFFE, /* Keys start at 1, and the highest is that of PH_ZONE_INNERMOST. */
};

_Static_assert(PH_ZONE_END_BIT_ == ZONE_END && PH_ZONE_STAMP_SHIFT_ == ZONE_STAMP_SHIFT, "games write the same words");

OS_THREAD_LOCAL zone_thread *zone_thread_current;
intptr_t ph_zone_cursor_offset_;

static struct {
    _Atomic(zone_thread *) first; /* The structs are reused, and never freed. */
    atomic_bool is_running;       /* Storing it publishes the next three members. */
    zone_annex annex;
    uint32_t session;
    uint64_t first_stream;
    _Atomic uint64_t stream_count; /* It goes on from one session to the next, and orders no other memory. */
} all;

#ifdef PH_ZONE_CAN_INLINE_
/* An initial-exec variable lies at the same distance from every thread's pointer. This runs on loading, so that no
 * thread can miss it, and again in ph_start, which a game's own constructor may call first. */
__attribute__((constructor)) static void publish_cursor_offset(void)
{
    char *thread_pointer;
#ifdef __x86_64__
    __asm__("mov %%fs:0, %0" : "=r"(thread_pointer));
#else
    __asm__("mrs %0, tpidr_el0" : "=r"(thread_pointer));
#endif
    if (ph_zone_cursor_offset_ == 0) {
        ph_zone_cursor_offset_ = (intptr_t)&zone_thread_current - (intptr_t)thread_pointer;
    }
}
#else
static void publish_cursor_offset(void)
{
}
#endif

static bool is_running(void)
{
    return atomic_load_explicit(&all.is_running, memory_order_acquire);
}

/* ---- Chunks ---- */

static _Atomic uintptr_t *inline_limit(zone_thread *self)
{
    return (_Atomic uintptr_t *)&self->cursor.limit;
}

static void clear_limits(zone_thread *self)
{
    atomic_store_explicit(inline_limit(self), 0, memory_order_relaxed);
    atomic_store_explicit(&self->limit, 0, memory_order_relaxed);
}

static void set_state(uint32_t chunk, zone_chunk_state state)
{
    if (chunk != JOURNAL_NO_CHUNK) {
        atomic_store_explicit(&all.annex.chunks[chunk].state, state, memory_order_release);
    }
}

/* Takes the held chunk, so that the writer cannot. If the writer had revoked it, it is sealed and not returned. */
static uint32_t claim_chunk(zone_thread *self)
{
    uint32_t held = atomic_exchange(&self->held, JOURNAL_NO_CHUNK);
    clear_limits(self);
    if (held & REVOKED) {
        set_state(held & ~REVOKED, ZONE_CHUNK_SEALED);
        return JOURNAL_NO_CHUNK;
    }
    return held;
}

static bool holds_back(const zone_thread *self)
{
    return self->is_in_gap || self->begins.count > 0 || self->ends.count > 0;
}

/* Ends a claim, and opens the fast paths unless something has to be written first. */
static void hold_chunk(zone_thread *self, uint32_t chunk)
{
    if (chunk != JOURNAL_NO_CHUNK && !holds_back(self)) {
        uintptr_t limit = (uintptr_t)(self->end - TAIL_WORDS);
        atomic_store_explicit(&self->limit, limit, memory_order_relaxed);
        if (atomic_load_explicit(&os_uses_cycle_counter, memory_order_relaxed)) {
            atomic_store_explicit(inline_limit(self), limit, memory_order_relaxed);
        }
    }
    atomic_store_explicit(&self->held, chunk, memory_order_release);
}

static size_t words_left(const zone_thread *self, uint32_t chunk)
{
    return chunk != JOURNAL_NO_CHUNK ? (size_t)(self->end - self->cursor.next) : 0;
}

/* How many chunks a thread must leave free. The last eighth is for the threads that do not flood, so that one which
 * does cannot take their zones with it. The very last are for threads that exit. */
static uint32_t chunks_to_leave(const zone_thread *self)
{
    return all.annex.chunk_count / (self->is_flooding ? 8 : 32);
}

static bool has_more_free_than(uint32_t count)
{
    return atomic_load_explicit(&all.annex.header->free_count, memory_order_relaxed) > count;
}

/* Takes the lowest free chunk, so that a quiet game keeps to a few warm ones. */
static uint32_t take_free_chunk(uint32_t left_free)
{
    zone_annex_header *header = all.annex.header;
    uint32_t free_count = atomic_load_explicit(&header->free_count, memory_order_relaxed);
    do {
        if (free_count <= left_free) {
            return JOURNAL_NO_CHUNK;
        }
    } while (!atomic_compare_exchange_weak(&header->free_count, &free_count, free_count - 1));

    for (uint32_t at = 0;; at = at * 64 + 64 < all.annex.chunk_count ? at + 1 : 0) {
        uint64_t bits = atomic_load_explicit(&header->free_bits[at], memory_order_relaxed);
        while (bits != 0) {
            if (atomic_compare_exchange_weak(&header->free_bits[at], &bits, bits & (bits - 1))) {
                uint32_t low = (uint32_t)bits;
                return at * 64 + (low != 0 ? os_lowest_bit(low) : 32 + os_lowest_bit((uint32_t)(bits >> 32)));
            }
        }
    }
}

/* Raises the journal's mark of how much of the annex has ever been used. */
static void note_used(const uint64_t *end)
{
    uint32_t used = (uint32_t)((const uint8_t *)end - pool_journal.annex);
    uint32_t seen = atomic_load_explicit(&pool_journal.header->annex_used, memory_order_relaxed);
    while (seen < used && !atomic_compare_exchange_weak(&pool_journal.header->annex_used, &seen, used)) {
        /* Another thread raised it meanwhile, so compare again. */
    }
}

/* Seals the claimed chunk and moves on to a new one, whose first word will have `stamp`. If there is none, it returns
 * false and the thread keeps the old one. */
static bool renew_chunk(zone_thread *self, uint32_t *chunk, uint64_t stamp, uint32_t left_free)
{
    uint32_t next = take_free_chunk(left_free);
    if (next == JOURNAL_NO_CHUNK) {
        return false;
    }
    self->cursor.next = zone_chunk_words(&all.annex, next);
    self->end = self->cursor.next + ZONE_CHUNK_WORDS;
    for (size_t at = 0; at < ZONE_PREFETCH_BYTES; at += 64) {
        OS_PREFETCH_FOR_WRITE((uint8_t *)self->cursor.next + at);
    }
    note_used(self->end);
    set_state(*chunk, ZONE_CHUNK_SEALED);
    zone_chunk *entry = &all.annex.chunks[next];
    entry->thread = atomic_load_explicit(&self->number, memory_order_relaxed);
    entry->stream = self->stream;
    entry->sequence = self->chunks_taken++;
    entry->stamp = stamp;
    set_state(next, ZONE_CHUNK_OWNED);
    *chunk = next;
    int64_t now_ns = os_monotonic_ns();
    if (!self->is_in_gap) {
        self->is_flooding = now_ns - self->taken_ns < FLOOD_NS;
    }
    self->taken_ns = now_ns;
    return true;
}

/* ---- Writing, with the chunk claimed and room in it ---- */

static void write_item(zone_thread *self, uint64_t stamp, zone_item_kind kind, ph_zone_id id, const void *data,
                       size_t size)
{
    zone_item_head head = {id, (uint32_t)size};
    memcpy(self->cursor.next + 1, &head, sizeof head);
    if (size > 0) {
        memcpy(self->cursor.next + 2, data, size);
    }
    zone_thread_publish(self, zone_word(stamp, kind), zone_item_words(size));
}

static void remove_held(held_words *list, uint32_t at, uint32_t count)
{
    list->count -= count;
    for (; at < list->count; at++) {
        list->ids[at] = list->ids[at + count];
        list->stamps[at] = list->stamps[at + count];
    }
}

/* Writes one list of words that were held back, and empties it. Returns false if it ran out of chunks, and the list
 * then has the rest. */
static bool write_list(zone_thread *self, uint32_t *chunk, held_words *list, uint32_t end_bit, uint32_t left_free)
{
    enum { MOST_WORDS = 4 };
    uint64_t previous = 0;
    uint32_t done = 0;
    for (; done < list->count; done++) {
        uint64_t stamp = list->stamps[done];
        if (words_left(self, *chunk) < MOST_WORDS + TAIL_WORDS && !renew_chunk(self, chunk, stamp, left_free)) {
            break;
        }
        if (stamp - previous > LONG_STEP_TICKS) {
            write_item(self, stamp, ZONE_ITEM_STAMP, 0, &stamp, sizeof stamp);
        }
        zone_thread_publish(self, zone_word(stamp, list->ids[done] | end_bit), 1);
        previous = stamp;
    }
    remove_held(list, 0, done);
    return list->count == 0;
}

/* Makes sure that the claimed chunk has room for this many words, short of its tail. */
static bool find_room(zone_thread *self, uint32_t *chunk, size_t words, uint64_t stamp, uint32_t left_free)
{
    return words_left(self, *chunk) >= words + TAIL_WORDS || renew_chunk(self, chunk, stamp, left_free);
}

/* Writes all that was held back, in the order of its stamps, and ends the gap. Returns false if there was no room. */
static bool write_held_back(zone_thread *self, uint32_t *chunk, uint64_t now, uint32_t left_free)
{
    if (!write_list(self, chunk, &self->ends, ZONE_END, left_free)) {
        return false;
    }
    if (self->ends.overflow > 0) {
        uint64_t stamp = self->begins.count > 0 ? self->begins.stamps[0] : self->last_stamp;
        if (!find_room(self, chunk, zone_item_words(sizeof(uint32_t)), stamp, left_free)) {
            return false;
        }
        write_item(self, stamp, ZONE_ITEM_LOST_ENDS, 0, &self->ends.overflow, sizeof(uint32_t));
        self->ends.overflow = 0;
    }
    size_t closing_words = zone_item_words(sizeof now) + zone_item_words(sizeof self->gap);
    if (!write_list(self, chunk, &self->begins, 0, left_free) ||
        !find_room(self, chunk, closing_words, now, left_free)) {
        return false;
    }
    write_item(self, now, ZONE_ITEM_STAMP, 0, &now, sizeof now);
    if (self->is_in_gap) {
        write_item(self, now, ZONE_ITEM_GAP_END, 0, &self->gap, sizeof self->gap);
    }
    self->is_in_gap = false;
    self->gap = (zone_gap){0};
    return true;
}

/* Returns true once this many words can be written at the cursor, which lasts while the thread is busy. Otherwise the
 * thread is in a gap. Staying in one costs no atomic read-modify-write. */
static bool make_room(zone_thread *self, size_t words, uint64_t now)
{
    if (zone_thread_has_room(self, words)) {
        return true;
    }
    uint32_t left_free = chunks_to_leave(self);
    if (self->begins.overflow > 0 || (self->is_in_gap && !has_more_free_than(left_free))) {
        return false;
    }
    uint32_t chunk = claim_chunk(self);
    bool has_room = (!holds_back(self) || write_held_back(self, &chunk, now, left_free)) &&
                    find_room(self, &chunk, words, now, left_free);
    if (!has_room && !self->is_in_gap) {
        /* This tells recovery that the zones which look open may have ended. */
        if (words_left(self, chunk) >= zone_item_words(0) && !holds_back(self)) {
            write_item(self, now, ZONE_ITEM_GAP_BEGIN, 0, NULL, 0);
        }
        self->is_in_gap = true;
    }
    hold_chunk(self, chunk);
    return has_room;
}

/* ---- Holding back ---- */

static void hold_back(zone_thread *self, held_words *list, ph_zone_id id, uint64_t stamp)
{
    clear_limits(self);
    self->last_stamp = stamp;
    if (list->count == ZONES_HELD_BACK || list->overflow > 0) {
        list->overflow++;
    } else {
        list->ids[list->count] = (uint16_t)id;
        list->stamps[list->count++] = stamp;
    }
}

/* Counts zones that lie within these stamps as lost. Those that the switch leaves out are no loss. */
static void lose_zones(zone_thread *self, uint32_t count, uint64_t from, uint64_t to)
{
    if (count == 0 || !PH_ON_(PH_SWITCH_PROFILE)) {
        return;
    }
    if (self->gap.count == 0 || from < self->gap.from) {
        self->gap.from = from;
    }
    self->gap.to = to;
    self->gap.count += count;
    self->is_in_gap = true;
    atomic_fetch_add_explicit(&pool_journal.header->dropped[RECORD_ZONES], count, memory_order_relaxed);
}

/* Drops the held begin that an end belongs to, with any above it whose ends are missing. Returns false if the end is
 * that of an older zone, whose begin was written. */
static bool cancel_held_begin(zone_thread *self, ph_zone_id id, uint64_t now)
{
    held_words *begins = &self->begins;
    if (begins->overflow > 0) {
        begins->overflow--;
        lose_zones(self, 1, begins->stamps[ZONES_HELD_BACK - 1], now);
        return true;
    }
    uint32_t at = begins->count;
    bool is_found = false;
    while (at > 0 && !is_found) {
        at--;
        is_found = begins->ids[at] == id || (id == 0 && !zone_id_is_stage(begins->ids[at]));
    }
    /* A stage may end before the zones that began in it, and they stay. */
    uint32_t lost = zone_id_is_stage(id) ? is_found : begins->count - at;
    lose_zones(self, lost, begins->stamps[at], now);
    remove_held(begins, at, lost);
    return is_found;
}

/* In a gap, an end goes into the chunk's tail while that lasts. Otherwise a thread that then sleeps would seem to be
 * still in the zone. */
static bool write_end_into_tail(zone_thread *self, ph_zone_id id, uint64_t now)
{
    uint32_t chunk = claim_chunk(self);
    bool fits = self->ends.count == 0 && self->ends.overflow == 0 && words_left(self, chunk) > 0;
    if (fits) {
        zone_thread_publish(self, zone_word(now, id | ZONE_END), 1);
    }
    hold_chunk(self, chunk);
    return fits;
}

/* ---- Threads ---- */

/* Gives the calling thread its struct on first use. Returns NULL if memory runs out. */
static zone_thread *own_thread(void)
{
    if (zone_thread_current != NULL) {
        return zone_thread_current;
    }
    if (recorder_of_thread() == NULL) {
        return NULL; /* It is the recorder that learns of the thread's exit. */
    }
    zone_thread *self = atomic_load(&all.first);
    while (self != NULL && (atomic_load(&self->in_use) || atomic_exchange(&self->in_use, true))) {
        self = self->next;
    }
    if (self == NULL) {
        self = calloc(1, sizeof *self);
        if (self == NULL) {
            return NULL;
        }
        atomic_store(&self->held, JOURNAL_NO_CHUNK);
        atomic_store(&self->in_use, true);
        self->next = atomic_load(&all.first);
        while (!atomic_compare_exchange_weak(&all.first, &self->next, self)) {
        }
    }
    atomic_store(&self->number, os_thread_id());
    zone_thread_current = self;
    return self;
}

static void join_session(zone_thread *self)
{
    self->session = all.session;
    self->stream = atomic_fetch_add(&all.stream_count, 1) + 1;
    self->cursor.key = (uint32_t)(self->stream % KEY_COUNT + 1) << 16;
    self->chunks_taken = 0;
    self->taken_ns = 0;
    self->is_flooding = self->is_in_gap = false;
    self->gap = (zone_gap){0};
    self->begins.count = self->begins.overflow = 0;
    self->ends.count = self->ends.overflow = 0;
}

/* Returns the calling thread, busy and with a stream in this session. Returns NULL if Porthole is stopped, and in a
 * signal handler that has interrupted a word. */
static zone_thread *enter_session(void)
{
    zone_thread *self = is_running() ? own_thread() : NULL;
    if (self == NULL || !zone_thread_enter(self)) {
        return NULL;
    }
    /* Only a check that is made while busy is sure to be seen by zone_threads_stop. */
    if (!is_running()) {
        zone_thread_leave(self);
        return NULL;
    }
    if (self->session != all.session) {
        join_session(self);
        EACH_FEATURE(watch_thread, )
    }
    return self;
}

/* Whether a handle is from an earlier session. Once the keys have wrapped, none is taken to be. */
static bool is_stale(ph_zone zone)
{
    uint64_t key = (zone >> 16) + KEY_COUNT - 1;
    uint64_t streams_before = (key - all.first_stream % KEY_COUNT) % KEY_COUNT;
    return all.first_stream + streams_before > atomic_load(&all.stream_count);
}

static bool is_own(const zone_thread *self, ph_zone zone)
{
    return zone == PH_ZONE_INNERMOST || (zone & ~(uint32_t)ZONE_ID_MASK) == self->cursor.key;
}

ph_zone zone_thread_begin(ph_zone_id id)
{
    zone_thread *self = enter_session();
    if (self == NULL) {
        return 0;
    }
    uint64_t now = os_counter();
    if (PH_ON_(PH_SWITCH_PROFILE) && make_room(self, 1, now)) {
        /* The counter is read again, so that the zone's time does not include finding a chunk. */
        zone_thread_publish(self, zone_word(os_counter(), id), 1);
    } else {
        hold_back(self, &self->begins, id, now);
    }
    zone_thread_leave(self);
    return self->cursor.key | id;
}

static void end_own_zone(zone_thread *self, ph_zone_id id)
{
    uint64_t now = os_counter();
    /* A zone that began while the switch was off is not written just to be ended. */
    bool is_left_out = self->begins.count > 0 && !PH_ON_(PH_SWITCH_PROFILE);
    if (!is_left_out && make_room(self, 1, now)) {
        zone_thread_publish(self, zone_word(now, id | ZONE_END), 1);
    } else if (!cancel_held_begin(self, id, now)) {
        /* Begins are still held only after a stage's end, which has to come before them. */
        uint64_t stamp = self->begins.count > 0 ? self->begins.stamps[0] : now;
        if (!write_end_into_tail(self, id, stamp)) {
            hold_back(self, &self->ends, id, stamp);
        }
    }
}

static bool add_item(zone_thread *self, zone_item_kind kind, ph_zone_id id, const void *data, size_t size)
{
    uint64_t now = os_counter();
    bool has_room = make_room(self, zone_item_words(size), now);
    if (has_room) {
        write_item(self, now, kind, id, data, size);
    }
    return has_room;
}

void zone_thread_end(ph_zone zone)
{
    zone_thread *self = enter_session();
    if (self == NULL) {
        return;
    }
    if (is_own(self, zone)) {
        end_own_zone(self, zone & ZONE_ID_MASK);
    } else if (!is_stale(zone)) {
        add_item(self, ZONE_ITEM_FOREIGN_END, zone & ZONE_ID_MASK, NULL, 0);
    }
    zone_thread_leave(self);
}

bool zone_thread_add(zone_item_kind kind, ph_zone zone, const void *data, size_t size)
{
    zone_thread *self = zone_thread_current;
    if (OS_LIKELY(self != NULL && is_own(self, zone) && zone_thread_enter(self))) {
        bool has_room = zone_thread_has_room(self, zone_item_words(size));
        if (OS_LIKELY(has_room)) {
            write_item(self, os_counter(), kind, zone & ZONE_ID_MASK, data, size);
        }
        zone_thread_leave(self);
        if (OS_LIKELY(has_room)) {
            return true;
        }
    }
    self = enter_session();
    if (self == NULL) {
        return false;
    }
    bool is_added = is_own(self, zone) && add_item(self, kind, zone & ZONE_ID_MASK, data, size);
    zone_thread_leave(self);
    return is_added;
}

/* Writes what a thread still holds back, with the annex's last chunks if need be, and seals its chunk. */
static void close_stream(zone_thread *self, zone_chunk_state state)
{
    uint32_t chunk = claim_chunk(self);
    uint64_t now = os_counter();
    if (!self->is_in_gap) {
        self->begins.count = 0; /* These began while the switch was off. */
    }
    if (holds_back(self)) {
        write_held_back(self, &chunk, now, 0);
    }
    if (chunk == JOURNAL_NO_CHUNK && state == ZONE_CHUNK_LAST) {
        renew_chunk(self, &chunk, now, 0);
    }
    if (chunk != JOURNAL_NO_CHUNK && state == ZONE_CHUNK_LAST &&
        words_left(self, chunk) >= zone_item_words(sizeof now)) {
        write_item(self, now, ZONE_ITEM_STAMP, 0, &now, sizeof now); /* Zones that are still open end here. */
    }
    set_state(chunk, state);
}

/* ---- Names ---- */

static void record_owed_name(zone_thread *it)
{
    if (!atomic_load_explicit(&it->owes_name, memory_order_relaxed) || !atomic_exchange(&it->owes_name, false)) {
        return;
    }
    uint32_t number = atomic_load(&it->number);
    uint64_t name[COUNT_OF(it->name)];
    for (size_t i = 0; i < COUNT_OF(name); i++) {
        name[i] = atomic_load(&it->name[i]);
    }
    const record_part parts[] = {RECORD_VALUE(number), {name, strnlen((const char *)name, sizeof name), true}};
    record_head head = {.kind = RECORD_THREAD_NAME, .priority = PRIORITY_FRAME};
    if (parts[1].size > 0 && !record_if_room(&head, parts, COUNT_OF(parts))) {
        atomic_store(&it->owes_name, true);
    }
}

static void set_name(zone_thread *self, const char *name)
{
    size_t size = text_length_within(name, THREAD_NAME_BYTES - 1);
    uint64_t words[COUNT_OF(self->name)] = {0};
    memcpy(words, name, size);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        atomic_store(&self->name[i], words[i]);
    }
    atomic_store(&self->owes_name, size > 0);
}

void ph_thread_name(const char *name)
{
    zone_thread *self = name != NULL ? own_thread() : NULL;
    if (self != NULL) {
        set_name(self, name);
        record_owed_name(self);
        EACH_FEATURE(watch_thread, )
    }
}

void zone_threads_end_own(void)
{
    zone_thread *self = zone_thread_current;
    if (self == NULL) {
        return;
    }
    record_owed_name(self);
    set_name(self, "");
    /* It is busy already if it has left a signal handler by longjmp. */
    atomic_store_explicit(zone_thread_busy(self), 1, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    if (is_running()) {
        /* A thread that has only a name ends its track too, as the system may give its number to another. */
        if (self->session != all.session) {
            join_session(self);
        }
        close_stream(self, ZONE_CHUNK_LAST);
        self->session = 0;
    }
    zone_thread_current = NULL;
    zone_thread_leave(self);
    atomic_store(&self->in_use, false);
}

/* ---- For the writer, and for starting and stopping ---- */

/* Marks the chunk as revoked if the thread has held it for longer than `patience_ns`. Returns whether it is waiting to
 * be sealed. */
static bool revoke_if_idle(zone_thread *it, int64_t now_ns, int64_t patience_ns)
{
    uint32_t held = atomic_load(&it->held);
    if (held & REVOKED) {
        return true; /* Its thread was busy last time. */
    }
    if (held != it->idle_chunk || held == JOURNAL_NO_CHUNK) {
        it->idle_chunk = held;
        it->idle_since_ns = now_ns;
        return false;
    }
    if (now_ns - it->idle_since_ns < patience_ns || !atomic_compare_exchange_strong(&it->held, &held, held | REVOKED)) {
        return false;
    }
    clear_limits(it);
    return true;
}

static void seal_revoked(void)
{
    os_fence_all_threads();
    for (zone_thread *it = atomic_load(&all.first); it != NULL; it = it->next) {
        uint32_t held = atomic_load(&it->held);
        if ((held & REVOKED) && atomic_load(zone_thread_busy(it)) == 0 &&
            atomic_compare_exchange_strong(&it->held, &held, JOURNAL_NO_CHUNK)) {
            set_state(held & ~REVOKED, ZONE_CHUNK_SEALED);
        }
    }
}

/* The writer enters the session like any thread, but only so that zone_threads_stop waits for it. */
void zone_threads_maintain(void)
{
    zone_thread *writer = is_running() ? own_thread() : NULL;
    if (writer == NULL || !zone_thread_enter(writer)) {
        return;
    }
    if (is_running()) {
        int64_t now_ns = os_monotonic_ns();
        bool is_filling = !has_more_free_than(all.annex.chunk_count * 3 / 4);
        bool has_revoked = false;
        for (zone_thread *it = atomic_load(&all.first); it != NULL; it = it->next) {
            record_owed_name(it);
            has_revoked |= revoke_if_idle(it, now_ns, is_filling ? 0 : MAX_HOLD_NS);
            if (!atomic_load(&os_uses_cycle_counter)) {
                atomic_store(inline_limit(it), 0);
            }
        }
        if (has_revoked) {
            seal_revoked();
        }
    }
    zone_thread_leave(writer);
}

void zone_threads_prepare(void)
{
    publish_cursor_offset();
}

void zone_threads_start(void)
{
    all.annex = zone_annex_of(&pool_journal);
    for (uint32_t index = 0; index < all.annex.chunk_count; index++) {
        zone_chunk_free(&all.annex, index);
    }
    all.session++;
    all.first_stream = atomic_load(&all.stream_count) + 1;
    for (zone_thread *it = atomic_load(&all.first); it != NULL; it = it->next) {
        atomic_store(&it->owes_name, true);
        record_owed_name(it);
    }
    atomic_store(&all.is_running, true);
}

/* Returns false if a thread is still writing a word at `until_ns`. */
static bool wait_until_none_is_busy(int64_t until_ns)
{
    os_fence_all_threads();
    for (zone_thread *it = atomic_load(&all.first); it != NULL; it = it->next) {
        while (atomic_load(zone_thread_busy(it)) != 0) {
            if (os_monotonic_ns() > until_ns) {
                return false;
            }
            os_sleep_ns(NS_PER_MS / 5);
        }
    }
    return true;
}

/* Closes another thread's stream, once it can write no more. It still reads its cursor, so this works on a copy. */
static void close_stream_of(zone_thread *it)
{
    zone_thread copy = {.cursor.next = it->cursor.next,
                        .end = it->end,
                        .held = atomic_load(&it->held),
                        .stream = it->stream,
                        .chunks_taken = it->chunks_taken,
                        .is_in_gap = it->is_in_gap,
                        .last_stamp = it->last_stamp,
                        .gap = it->gap,
                        .begins = it->begins,
                        .ends = it->ends,
                        .number = atomic_load(&it->number)};
    close_stream(&copy, ZONE_CHUNK_SEALED);
}

/* The first wait lets slow paths end, which could set a limit again. The second lets fast paths end. */
void zone_threads_stop(void)
{
    int64_t until_ns = os_monotonic_ns() + 2 * NS_PER_S;
    if (!atomic_exchange(&all.is_running, false)) {
        return;
    }
    bool is_quiet = wait_until_none_is_busy(until_ns);
    for (zone_thread *it = atomic_load(&all.first); it != NULL; it = it->next) {
        clear_limits(it);
    }
    is_quiet &= wait_until_none_is_busy(until_ns);
    for (zone_thread *it = atomic_load(&all.first); it != NULL; it = it->next) {
        if (is_quiet && it->session == all.session) {
            close_stream_of(it);
        }
        atomic_store(&it->held, JOURNAL_NO_CHUNK);
    }
    if (!is_quiet) {
        journal_file_keep_mapped();
    }
}

void zone_threads_forget_parent(void)
{
    atomic_store(&all.is_running, false);
    for (zone_thread *it = atomic_load(&all.first); it != NULL; it = it->next) {
        clear_limits(it);
        atomic_store(&it->held, JOURNAL_NO_CHUNK);
        atomic_store(zone_thread_busy(it), 0);
        if (it == zone_thread_current) {
            atomic_store(&it->number, os_thread_id());
        } else {
            set_name(it, "");
            atomic_store(&it->in_use, false);
        }
    }
}
