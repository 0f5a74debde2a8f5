/* Interns zones' names and call sites, without a lock or an allocation.
 *
 * Ids last as long as the process, so the hot path need not ask which session a site's id is from. The strings are
 * copied, so a plugin may be unloaded, and gets the same ids when it is loaded again. Each session is told every name.
 * The tables are static, and only the pages that are used take memory. */
#include "server/features/profile/zone_names.h"

#include "server/core/problems.h"
#include "server/core/record.h"
#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/profile/profile_records.h"
#include "storage/features/profile/zone.h"

enum {
    MAX_NAMES = 60000,
    MAX_STAGE_NAMES = ZONE_ENDED_STAGE_ID - ZONE_FIRST_STAGE_ID,
    MAX_RUN_TIME_NAMES = 32000, /* The rest is kept for the macros' sites, which cannot grow without end. */
    MAX_STRING_BYTES = 255,
    ARENA_BYTES = 12 << 20,
    RUN_TIME_ARENA_BYTES = 4 << 20,
    SLOT_COUNT = 1 << 17, /* The hash table is at most half full. */
    OVERFLOW_ID = MAX_NAMES + 1,
    SITE_ROW_BYTES = 64, /* About what a site takes in the session file, besides its texts. */
};

_Static_assert(OVERFLOW_ID + 1 == ZONE_FIRST_STAGE_ID, "the ranges of ids meet");

/* Which budget a new name comes out of. */
typedef enum origin { FROM_MACRO, FROM_RUN_TIME, FROM_STAGE } origin;

typedef struct piece {
    const char *text;
    size_t size;
} piece;

/* What an id stands for. */
typedef struct description {
    piece name;
    piece function;
    piece file;
    int32_t line;
    ph_color color;
} description;

typedef struct entry {
    uint32_t offset; /* Where its three strings lie in the arena, one after another. */
    int32_t line;
    ph_color color;
    uint8_t sizes[3];
    atomic_bool is_filled;        /* Setting it publishes the members above. */
    _Atomic uint32_t recorded_in; /* The last session whose journal got it. It orders no other memory. */
} entry;

static entry entries[ZONE_ID_LIMIT];
static char arena[ARENA_BYTES];
/* Open addressing. A slot has 16 bits of the hash above an id, and storing it publishes the entry. */
static _Atomic uint32_t slots[SLOT_COUNT];

/* These only count, and order no other memory. */
static _Atomic uint32_t id_count, stage_count, arena_used, run_time_count, run_time_bytes, session;
static atomic_bool has_owed; /* Some entry is not in the journal. */
static atomic_bool has_overflowed;
static _Atomic uint32_t overflow_recorded_in;
/* The game may use any id at any time, so the size cap can never cut a name. Instead, names get only so much of the
 * session file. This is what is left of that, in bytes. */
static _Atomic int64_t file_room;

static const description overflow = {{ZONE_OVERFLOW_NAME, sizeof ZONE_OVERFLOW_NAME - 1}, {"", 0}, {"", 0}, 0, 0};

/* A name that is too long loses its end, but never half a character. */
static piece head_of(const char *text, size_t size)
{
    if (text == NULL) {
        return (piece){"", 0};
    }
    size = strnlen(text, min_size(size, MAX_STRING_BYTES + 1));
    if (size > MAX_STRING_BYTES) {
        size = text_length_within(text, MAX_STRING_BYTES);
    }
    return (piece){text, size};
}

/* A path that is too long loses its start, which says least. */
static piece tail_of(const char *path)
{
    path = text_or(path, "");
    size_t size = strlen(path);
    size_t kept = min_size(size, MAX_STRING_BYTES);
    return (piece){path + size - kept, kept};
}

static description describe(const entry *it)
{
    const char *name = arena + it->offset;
    const char *function = name + it->sizes[0];
    const char *file = function + it->sizes[1];
    return (description){{name, it->sizes[0]}, {function, it->sizes[1]}, {file, it->sizes[2]}, it->line, it->color};
}

static bool is_same_piece(piece a, piece b)
{
    return a.size == b.size && memcmp(a.text, b.text, a.size) == 0;
}

static bool is_same(const description *a, const description *b)
{
    return a->line == b->line && a->color == b->color && is_same_piece(a->name, b->name) &&
           is_same_piece(a->function, b->function) && is_same_piece(a->file, b->file);
}

/* The function and the file are long, and seldom all that tells two sites apart, so only their sizes are hashed. */
static uint64_t hash_of(const description *it)
{
    const uint64_t multiplier = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash =
        ((uint64_t)(uint32_t)it->line << 32 | it->color) * multiplier + it->file.size * 256 + it->function.size;
    for (size_t at = 0; at < it->name.size; at += sizeof hash) {
        uint64_t word = 0;
        if (it->name.size - at >= sizeof word) {
            memcpy(&word, it->name.text + at, sizeof word);
        } else {
            for (size_t i = at; i < it->name.size; i++) {
                word = word << 8 | (uint8_t)it->name.text[i];
            }
        }
        hash = (hash ^ word) * multiplier;
        hash ^= hash >> 32;
    }
    return hash * multiplier;
}

/* Takes `amount` of a budget, and says in `before` how much was used. Returns false if it does not fit. */
static bool take(_Atomic uint32_t *used, uint32_t amount, uint32_t budget, uint32_t *before)
{
    *before = atomic_load(used);
    while (*before + amount <= budget) {
        if (atomic_compare_exchange_weak(used, before, *before + amount)) {
            return true;
        }
    }
    return false;
}

/* Copies a description into a new entry. Returns its id, or 0 if there is no room. */
static ph_zone_id add_entry(const description *it, origin from)
{
    uint32_t size = (uint32_t)(it->name.size + it->function.size + it->file.size);
    uint32_t count;
    uint32_t offset;
    if (from == FROM_RUN_TIME && (!take(&run_time_count, 1, MAX_RUN_TIME_NAMES, &count) ||
                                  !take(&run_time_bytes, size, RUN_TIME_ARENA_BYTES, &offset))) {
        return 0;
    }
    bool has_id =
        from == FROM_STAGE ? take(&stage_count, 1, MAX_STAGE_NAMES, &count) : take(&id_count, 1, MAX_NAMES, &count);
    if (!has_id || !take(&arena_used, size, ARENA_BYTES, &offset)) {
        return 0;
    }
    ph_zone_id id = count + (from == FROM_STAGE ? ZONE_FIRST_STAGE_ID : 1);
    entry *added = &entries[id];
    added->offset = offset;
    added->line = it->line;
    added->color = it->color;
    const piece pieces[] = {it->name, it->function, it->file};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        memcpy(arena + offset, pieces[i].text, pieces[i].size);
        added->sizes[i] = (uint8_t)pieces[i].size;
        offset += added->sizes[i];
    }
    atomic_store(&added->is_filled, true);
    return id;
}

static void warn_of_overflow(void)
{
    record_misuse("There are too many zone names, so new ones show as \"%s\". Put what varies in a zone's text",
                  ZONE_OVERFLOW_NAME);
}

/* Each text is stored twice, in a row and in an index. */
static void take_file_room(const description *it)
{
    int64_t size = SITE_ROW_BYTES + 2 * (int64_t)(it->name.size + it->function.size + it->file.size);
    int64_t room = atomic_fetch_sub(&file_room, size);
    if (room > 0 && room <= size) {
        warn_of_overflow();
    }
}

/* Puts a name into the journal, unless it is there. Two threads may both do so, which does no harm. */
static bool record_name(ph_zone_id id, const description *it, _Atomic uint32_t *recorded_in)
{
    uint32_t current = atomic_load_explicit(&session, memory_order_relaxed);
    if (atomic_load_explicit(recorded_in, memory_order_acquire) == current) {
        return true;
    }
    if (atomic_load(&file_room) <= 0) {
        it = &overflow;
    }
    const record_part parts[] = {RECORD_VALUE(id),
                                 RECORD_VALUE(it->line),
                                 RECORD_VALUE(it->color),
                                 {it->name.text, it->name.size, true},
                                 {it->function.text, it->function.size, true},
                                 {it->file.text, it->file.size, true}};
    if (!record_if_room(&(record_head){.kind = RECORD_ZONE_SITE, .priority = PRIORITY_FRAME}, parts, COUNT_OF(parts))) {
        atomic_store(&has_owed, true);
        return false;
    }
    atomic_store(recorded_in, current);
    take_file_room(it);
    return true;
}

/* Returns the description's id, or 0 if it is new and there is no room. */
static ph_zone_id find_or_add(const description *wanted, origin from)
{
    uint64_t hash = hash_of(wanted);
    uint32_t tag = (uint32_t)(hash >> 48) << 16;
    ph_zone_id added = 0;
    for (size_t at = (size_t)(hash >> 31) % SLOT_COUNT;; at = (at + 1) % SLOT_COUNT) {
        uint32_t slot = atomic_load_explicit(&slots[at], memory_order_acquire);
        if (slot == 0) {
            if (added == 0 && (added = add_entry(wanted, from)) == 0) {
                return 0;
            }
            /* If another thread takes the slot for the same name first, this entry is left unused. */
            if (atomic_compare_exchange_strong(&slots[at], &slot, tag | added)) {
                return added;
            }
        }
        if ((slot & ~(uint32_t)ZONE_ID_MASK) == tag) {
            description known = describe(&entries[slot & ZONE_ID_MASK]);
            if (is_same(&known, wanted) && zone_id_is_stage(slot & ZONE_ID_MASK) == (from == FROM_STAGE)) {
                return slot & ZONE_ID_MASK;
            }
        }
    }
}

/* Gives the id that all names share once the table is full, and warns once in each session. */
static ph_zone_id overflow_id(void)
{
    if (atomic_load(&overflow_recorded_in) != atomic_load(&session) || !atomic_load(&has_overflowed)) {
        atomic_store(&has_overflowed, true);
        bool has_warned = atomic_load(&file_room) <= 0;
        if (record_name(OVERFLOW_ID, &overflow, &overflow_recorded_in) && !has_warned) {
            warn_of_overflow();
        }
    }
    return OVERFLOW_ID;
}

static ph_zone_id intern(const description *it, origin from)
{
    ph_zone_id id = find_or_add(it, from);
    if (id != 0) {
        record_name(id, it, &entries[id].recorded_in);
    }
    return id;
}

static ph_zone_id intern_site(const ph_zone_site *site, size_t name_length, origin from)
{
    description it = {head_of(site->name, name_length), head_of(site->function, SIZE_MAX), tail_of(site->file),
                      site->line, site->color};
    if (it.name.size == 0) {
        it.name = it.function;
    }
    if (it.name.size == 0) {
        it.name = head_of("(unnamed)", SIZE_MAX);
    }
    ph_zone_id id = intern(&it, from);
    return id != 0 ? id : overflow_id();
}

ph_zone_id ph_zone_intern(const char *name)
{
    return intern_site(&(ph_zone_site){.name = name}, SIZE_MAX, FROM_RUN_TIME);
}

ph_zone_id ph_zone_intern_text(const char *name, size_t length, const char *function, const char *file, int32_t line,
                               ph_color color)
{
    return intern_site(&(ph_zone_site){name, function, file, line, color, 0}, length, FROM_RUN_TIME);
}

ph_zone_id ph_zone_intern_at(ph_zone_site *site)
{
    if (site == NULL) {
        return 0;
    }
    /* Releasing the id puts the name's record before any other thread's zones. */
    _Atomic uint32_t *cached = (_Atomic uint32_t *)&site->cache_id_;
    ph_zone_id id = atomic_load_explicit(cached, memory_order_acquire);
    if (id == 0) {
        id = intern_site(site, SIZE_MAX, FROM_MACRO);
        atomic_store_explicit(cached, id, memory_order_release);
    }
    return id;
}

ph_zone_id zone_names_rename(ph_zone_id like, const char *name, size_t length)
{
    description it = {.function = {"", 0}, .file = {"", 0}};
    if (like <= MAX_NAMES && atomic_load(&entries[like].is_filled)) {
        it = describe(&entries[like]);
    }
    it.name = head_of(name, length);
    return intern(&it, FROM_RUN_TIME);
}

ph_zone_id zone_names_of_stage(const char *name)
{
    description it = {.name = head_of(name, SIZE_MAX), .function = {"", 0}, .file = {"", 0}};
    if (it.name.size == 0) {
        it.name = head_of("(unnamed stage)", SIZE_MAX);
    }
    return intern(&it, FROM_STAGE);
}

void zone_names_reset(uint64_t file_bytes)
{
    atomic_store(&file_room, (int64_t)file_bytes);
    atomic_fetch_add(&session, 1);
    atomic_store(&has_owed, true);
}

/* Returns false once there is no room. */
static bool record_range(ph_zone_id first, uint32_t count)
{
    for (ph_zone_id id = first; id < first + count; id++) {
        if (atomic_load(&entries[id].is_filled)) {
            description it = describe(&entries[id]);
            if (!record_name(id, &it, &entries[id].recorded_in)) {
                return false;
            }
        }
    }
    return true;
}

void zone_names_record_owed(void)
{
    if (!atomic_exchange(&has_owed, false)) {
        return;
    }
    if (atomic_load(&has_overflowed)) {
        overflow_id();
    }
    if (record_range(1, atomic_load(&id_count))) {
        record_range(ZONE_FIRST_STAGE_ID, atomic_load(&stage_count));
    }
}
