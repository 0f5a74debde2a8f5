/* The general path into the journal: a record of any size and priority is measured first and then written. */
#include "server/core/record.h"

#include "server/core/feature.h"
#include "server/core/problems.h"
#include "storage/base/map.h"
#include "storage/base/text.h"
#include "storage/journal/format.h"
#include "storage/journal/records.h"

enum { MAX_NAME_BYTES = 1024 }; /* This limits a source, a category and a file. */

/* Ids start at 2, because a new site's cached id is 1 if it has literal strings, and 0 if it cannot be cached. */
static _Atomic uint32_t next_site_id = 2;

static void count_dropped(uint8_t kind, uint64_t count)
{
    atomic_fetch_add_explicit(&pool_journal.header->dropped[kind], count, memory_order_relaxed);
}

recorder *record_enter_journal(void)
{
    if (!record_is_running()) {
        return NULL;
    }
    recorder *thread = recorder_of_thread();
    if (thread == NULL) {
        return NULL;
    }
    /* Only a check that is made while busy is sure to be seen by recorders_stop. */
    recorder_enter(thread);
    if (!record_is_running()) {
        recorder_leave(thread);
        return NULL;
    }
    return thread;
}

void record_count_dropped(uint8_t kind, uint64_t count)
{
    recorder *thread = record_enter_journal();
    if (thread != NULL) {
        count_dropped(kind, count);
        recorder_leave(thread);
    }
}

uint64_t ph_dropped(void)
{
    recorder *thread = record_enter_journal();
    if (thread == NULL) {
        return pool_dropped_as_last_counted();
    }
    uint64_t dropped = pool_count_dropped();
    recorder_leave(thread);
    return dropped;
}

void records_reset(void)
{
    atomic_store(&first_site_id, atomic_load(&next_site_id));
    names_reset();
}

/* A record written piece by piece. Once it is open, put exactly `body_size` bytes and close it without delay. */
typedef struct record_output {
    recorder *thread;
    recorder *owner; /* The chunk's recorder: the thread's own, or a borrowed one. */
    uint8_t *at;
    size_t room;          /* The bytes that are free in the current chunk. */
    size_t left;          /* The bytes of the body that are still to be put. */
    size_t size;          /* The whole record, with its header. */
    uint32_t first_chunk; /* The start of a long record's chain. */
    uint32_t chunk;
    record_header *header;
    const record_head *head;
    uint64_t site_key; /* It tells the call sites of errors apart, also where they have no id. */
} record_output;

static pool_account account_of(const record_head *head)
{
    pool_account account = {head->kind, head->severity & RECORD_SEVERITY_MASK, head->priority};
    if (account.severity != PH_INFO && account.priority < PRIORITY_PROBLEM) {
        account.priority = PRIORITY_PROBLEM;
    }
    return account;
}

/* An error counts for "pause on the next error" whether or not there is room for it. */
static void count_error(const record_head *head, world_slot *world)
{
    if (head->severity == PH_ERROR) {
        atomic_fetch_add_explicit(&world->errors, 1, memory_order_relaxed);
    }
}

bool record_drop_early(const record_head *head)
{
    recorder *thread = recorder_current;
    world_slot *world = world_slot_of(head->where.world);
    if (thread == NULL || world == NULL) {
        return false;
    }
    recorder_enter(thread);
    bool is_dropped = recorder_would_drop(thread, account_of(head));
    if (is_dropped) {
        count_dropped(head->kind, 1);
        count_error(head, world);
    }
    recorder_leave(thread);
    return is_dropped;
}

/* Appends to the body, and moves on to the chain's next chunk when one is full. */
static void record_put(record_output *out, const void *data, size_t size)
{
    const uint8_t *from = data;
    if (size > out->left) {
        size = out->left; /* Another thread has changed a string since it was measured. */
    }
    out->left -= size;
    while (size > 0) {
        if (out->room == 0) {
            out->chunk = pool_journal.chunks[out->chunk].next;
            out->at = journal_chunk_data(&pool_journal, out->chunk);
            out->room = JOURNAL_CHUNK_BYTES;
        }
        size_t part = size < out->room ? size : out->room;
        memcpy(out->at, from, part);
        out->at += part;
        out->room -= part;
        from += part;
        size -= part;
    }
}

/* Finds room and writes the header. On success the thread stays busy until record_close. */
/* NOLINTNEXTLINE(misc-no-recursion): the warning goes to the default world, which is always open */
static bool record_open(record_output *out, const record_head *head, size_t body_size, bool counts_drop)
{
    world_slot *world = world_slot_or_warn(head->where.world, "A recording call");
    if (world == NULL) {
        return false;
    }
    recorder *thread = record_enter_journal();
    if (thread == NULL) {
        return false;
    }
    if (counts_drop) {
        count_error(head, world);
    }
    size_t size = sizeof(record_header) + body_size;
    recorder_room room = {thread, JOURNAL_NO_CHUNK};
    if (!recorder_has_room(thread, size + RECORDER_SLACK_BYTES)) {
        room = recorder_find_room(thread, size, account_of(head));
    }
    if (room.owner == NULL) {
        count_dropped(head->kind, counts_drop);
        recorder_leave(thread);
        return false;
    }
    size_t thread_id_size = room.owner != thread ? RECORDER_THREAD_ID_BYTES : 0;
    uint8_t *start = room.owner->cursor;
    if (room.chain != JOURNAL_NO_CHUNK) {
        start = journal_chunk_data(&pool_journal, room.chain);
    }
    *out = (record_output){.thread = thread,
                           .head = head,
                           .site_key = head->site,
                           .owner = room.owner,
                           .header = (record_header *)(void *)start,
                           .at = start + sizeof(record_header),
                           .room = JOURNAL_CHUNK_BYTES - sizeof(record_header),
                           .left = thread_id_size + body_size,
                           .size = thread_id_size + size,
                           .first_chunk = room.chain,
                           .chunk = room.chain};
    out->header->size = (uint32_t)out->size;
    out->header->stamp = os_counter();
    record_fill_header(out->header, head->kind, head->site, head->where, head->severity & RECORD_SEVERITY_MASK, world);
    record_put(out, &(uint64_t){thread->thread}, thread_id_size);
    return true;
}

/* Publishes the record. A chain is sealed at once, as it holds only this record. */
static void record_close(record_output *out)
{
    if (out->first_chunk == JOURNAL_NO_CHUNK) {
        recorder_publish(out->owner, out->size);
    } else {
        atomic_store_explicit(&pool_journal.chunks[out->first_chunk].filled, (uint32_t)out->size, memory_order_relaxed);
        pool_set_state(out->first_chunk, CHUNK_SEALED);
    }
    if (out->owner != out->thread) {
        recorder_give_back(out->owner);
    }
    recorder_leave(out->thread);
    if (out->head->severity == PH_ERROR) {
        EACH_FEATURE(error_recorded, out->head, out->site_key)
    }
}

static record_part string_up_to(const char *text, size_t max_size)
{
    text = text_or(text, "");
    return (record_part){text, strnlen(text, max_size), true};
}

record_part record_string(const char *text)
{
    return string_up_to(text, TEXT_MAX_BYTES + 1);
}

static size_t size_of_parts(const record_part *parts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += parts[i].size + parts[i].is_string;
    }
    return size;
}

static void put_parts(record_output *out, const record_part *parts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        record_put(out, parts[i].data, parts[i].size);
        record_put(out, "", parts[i].is_string);
    }
}

static bool record_whole(const record_head *head, const record_part *parts, size_t count, bool counts_drop)
{
    record_output out;
    if (!record_open(&out, head, size_of_parts(parts, count), counts_drop)) {
        return false;
    }
    put_parts(&out, parts, count);
    record_close(&out);
    return true;
}

bool record_parts(const record_head *head, const record_part *parts, size_t count)
{
    return !record_drop_early(head) && record_whole(head, parts, count, true);
}

bool record_if_room(const record_head *head, const record_part *parts, size_t count)
{
    return record_whole(head, parts, count, false);
}

enum { SITE_PARTS = 5 };

/* Describes a site as parts: its source, category, file, line and format. */
static void spell_site(record_part parts[SITE_PARTS], const ph_site *site, const char *format)
{
    static const ph_site nowhere;
    if (site == NULL) {
        site = &nowhere;
    }
    parts[0] = string_up_to(site->source, MAX_NAME_BYTES);
    parts[1] = string_up_to(site->category, MAX_NAME_BYTES);
    parts[2] = string_up_to(site->file, MAX_NAME_BYTES);
    parts[3] = RECORD_VALUE(site->line);
    parts[4] = record_string(format);
}

static _Atomic(const char *) *site_cached_format(ph_site *site)
{
    return (_Atomic(const char *) *)&site->cache_format_;
}

/* Two threads may both define a site. Each id is then good, and the plan is the same. */
uint32_t site_id(ph_site *site, const char *format)
{
    if (site == NULL) {
        return 0;
    }
    uint32_t id = atomic_load_explicit(site_cached_id(site), memory_order_acquire);
    if (id == 0 || id >= atomic_load_explicit(&first_site_id, memory_order_relaxed)) {
        return id;
    }
    id = atomic_fetch_add(&next_site_id, 1);
    record_part parts[SITE_PARTS];
    spell_site(parts, site, format);
    record_head head = {.kind = RECORD_SITE, .priority = PRIORITY_VITAL, .site = id};
    if (!record_if_room(&head, parts, SITE_PARTS)) {
        return 0; /* The caller will spell the site out in its own record. */
    }
    atomic_store_explicit(site_cached_format(site), format, memory_order_relaxed);
    atomic_store_explicit(site_cached_plan(site), format_plan(format), memory_order_release);
    atomic_store_explicit(site_cached_id(site), id, memory_order_release);
    return id;
}

static void count_bytes(void *user, const void *data, size_t size)
{
    (void)data;
    *(size_t *)user += size;
}

static void put_bytes(void *user, const void *data, size_t size)
{
    record_put(user, data, size);
}

/* Opens a record and puts all that comes before its text. */
static bool open_text(record_output *out, const record_head *head, const record_part *parts, size_t count,
                      const record_part spelled[SITE_PARTS], size_t text_size)
{
    size_t spelled_count = head->site == 0 ? SITE_PARTS : 0;
    if (!record_open(out, head, size_of_parts(parts, count) + size_of_parts(spelled, spelled_count) + text_size,
                     true)) {
        return false;
    }
    put_parts(out, parts, count);
    put_parts(out, spelled, spelled_count);
    for (size_t i = 0; i < spelled_count && head->severity == PH_ERROR; i++) {
        out->site_key = out->site_key * 31 + hash_bytes(spelled[i].data, spelled[i].size);
    }
    return true;
}

/* Gives the head its site's id, or else spells the site out. */
static record_head with_site(const record_head *head, ph_site *site, const char *format,
                             record_part spelled[SITE_PARTS])
{
    record_head sited = *head;
    sited.site = site_id(site, format);
    if (sited.site == 0) {
        spell_site(spelled, site, format);
    }
    return sited;
}

bool record_printf(const record_head *head, const record_part *parts, size_t count, ph_site *site, const char *format,
                   va_list arguments)
{
    if (record_drop_early(head)) {
        return false;
    }
    format = text_or(format, "");
    record_part spelled[SITE_PARTS] = {0};
    record_head sited = with_site(head, site, format, spelled);
    /* The arguments are packed twice: first only to measure them, and then into the record. */
    size_t size = 0;
    format_pack(format, arguments, count_bytes, &size);
    record_output out;
    if (!open_text(&out, &sited, parts, count, spelled, size)) {
        return false;
    }
    format_pack(format, arguments, put_bytes, &out);
    record_close(&out);
    return true;
}

void word_parts_fill(word_parts *self, uint32_t plan, const uint64_t *words)
{
    static const char zeros[FORMAT_BLOCK_BYTES];
    self->parts[0] = (record_part){self->stored, plan_words_size(plan), false};
    self->count = 1;
    size_t text_left = TEXT_MAX_BYTES + 1;
    for (unsigned i = 0; i < plan_words_size(plan) / sizeof *words; i++) {
        self->stored[i] = words[i];
        bool is_string = plan_strings(plan) >> i & 1;
        if (is_string && words[i] != 0) {
            const char *string = (const char *)(uintptr_t)words[i];
            size_t size = strnlen(string, text_left);
            text_left -= size;
            self->stored[i] = sizeof zeros; /* The stored address only has to say that the string starts a block. */
            self->parts[self->count++] = (record_part){string, size, false};
            self->parts[self->count++] = (record_part){zeros, sizeof zeros - size % sizeof zeros, false};
        }
    }
}

bool record_words(const record_head *head, const record_part *parts, size_t count, ph_site *site, const uint64_t *words)
{
    if (record_drop_early(head)) {
        return false;
    }
    uint32_t plan = atomic_load_explicit(site_cached_plan(site), memory_order_acquire);
    word_parts text;
    word_parts_fill(&text, plan, words);
    record_part spelled[SITE_PARTS] = {0};
    record_head sited =
        with_site(head, site, atomic_load_explicit(site_cached_format(site), memory_order_relaxed), spelled);
    record_output out;
    if (!open_text(&out, &sited, parts, count, spelled, size_of_parts(text.parts, text.count))) {
        return false;
    }
    out.header->flags |= plan_flags(plan);
    put_parts(&out, text.parts, text.count);
    record_close(&out);
    return true;
}

bool record_plain_text(const record_head *head, const record_part *parts, size_t count, const ph_site *site,
                       const char *text, size_t size)
{
    if (text == NULL) {
        size = 0;
    } else if (size > TEXT_MAX_BYTES) {
        size = TEXT_MAX_BYTES + 1; /* The extra byte makes the writer mark the text as cut. */
    }
    record_part spelled[SITE_PARTS];
    spell_site(spelled, site, "");
    record_output out;
    if (!open_text(&out, head, parts, count, spelled, size)) {
        return false;
    }
    out.header->flags |= RECORD_PLAIN_TEXT;
    record_put(&out, text, size);
    record_close(&out);
    return true;
}
