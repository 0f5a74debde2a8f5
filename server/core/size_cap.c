/* The size cap. The session is divided into parts, each with a share of the cap, and a cut deletes one part's rows
 * before some time. Tidying then deletes the scattered rows that the cuts have left unneeded.
 *
 * SQLite tells how large the file is but not which table has what. So a ledger for each part counts the bytes that it
 * has inserted, with a mark of the time every so often. The ledgers say which part is furthest over its share, and the
 * marks say up to which time to cut. */
#include "server/core/size_cap.h"

#include "server/os/os.h"
#include "storage/session/cut.h"

#define MAX_STEP_BYTES (UINT64_C(4) << 20) /* One cut holds up the writer for some tens of milliseconds. */

enum {
    FULL_PERCENT = 88, /* Cutting starts when the pages in use exceed this much of the cap. */
    KEPT_PERCENT = 30, /* This much is for the state that is kept from before the cuts. */
    MARKS_PER_STEP = 16,
    STEPS_PER_PART = 8, /* A part takes at least this many cuts, so that a small one does not go at once. */
    TIDIES_PER_CAP = 8,
    NEVER_CUT_THOUSANDTHS = 100, /* A part under this much of its share is not cut, as that would not save the cap. */
    MAX_STEPS_AT_ONCE = 128,
};

/* A point in a ledger: by `time_ns` the part had inserted `bytes` in all. */
typedef struct mark {
    int64_t time_ns;
    uint64_t bytes;
} mark;

/* The account of one part of the session. */
typedef struct ledger {
    const cut_part *part;
    uint64_t inserted;    /* Bytes since the session began. */
    uint64_t cut;         /* How many of those have been cut. */
    ARRAY_OF(mark) marks; /* Only the marks after the last cut are kept. */
} ledger;

static struct {
    uint64_t cap_bytes;
    uint64_t step_bytes; /* About how much one cut deletes. */
    cutter cuts;
    uint64_t inserted_since_tidy;
    uint64_t cut_since_tidy;
    ARRAY_OF(ledger) ledgers; /* One for each part. */
    uint64_t total_share;
} cap;

int size_cap_page_bytes(uint64_t cap_bytes)
{
    return cap_bytes < UINT64_C(128) << 20 ? 4096 : 16384;
}

static uint64_t at_most(uint64_t value, uint64_t limit)
{
    return value < limit ? value : limit;
}

static void count_insert(const char *sql, size_t size)
{
    cap.inserted_since_tidy += size;
    const cut_part *part = cut_part_of(sql);
    for (size_t i = 0; i < cap.ledgers.count; i++) {
        if (cap.ledgers.items[i].part == part) {
            cap.ledgers.items[i].inserted += size;
            break;
        }
    }
}

void size_cap_stop(void)
{
    for (size_t i = 0; i < cap.ledgers.count; i++) {
        ARRAY_FREE(&cap.ledgers.items[i].marks);
    }
    ARRAY_FREE(&cap.ledgers);
    memset(&cap, 0, sizeof cap);
}

void size_cap_start(db *file, uint64_t cap_bytes)
{
    memset(&cap, 0, sizeof cap); /* The child of a fork starts with its parent's ledgers. */
    cap.cap_bytes = cap_bytes;
    cap.step_bytes = at_most(cap_bytes / 64, MAX_STEP_BYTES);
    cap.cuts = (cutter){.file = file, .is_live = true};
    file->count_insert = count_insert;
    const cut_part *part;
    while ((part = cut_part_at(cap.ledgers.count)) != NULL) {
        if (!ARRAY_PUSH(&cap.ledgers, (ledger){.part = part})) {
            fail_out_of_memory(&file->failure);
            return;
        }
        cap.total_share += (uint64_t)part->share;
    }
}

/* Adds a mark to each ledger that has grown enough since its last one. */
static void add_marks(db *file)
{
    for (size_t i = 0; i < cap.ledgers.count; i++) {
        ledger *it = &cap.ledgers.items[i];
        uint64_t marked = it->marks.count > 0 ? it->marks.items[it->marks.count - 1].bytes : it->cut;
        if (it->inserted - marked >= cap.step_bytes / MARKS_PER_STEP &&
            !ARRAY_PUSH(&it->marks, (mark){DB_NUMBER(file, "SELECT end_ns + 1 FROM session"), it->inserted})) {
            fail_out_of_memory(&file->failure);
        }
    }
}

/* How much of its share of the cap a part holds, in thousandths. */
static uint64_t fullness_of(const ledger *it)
{
    uint64_t share_bytes = cap.cap_bytes / cap.total_share * (uint64_t)it->part->share;
    return (it->inserted - it->cut) * 1000 / share_bytes;
}

static bool must_give_way(const ledger *it)
{
    return it->part->uses_spare_room && fullness_of(it) > 1000;
}

static bool is_cut_sooner(const ledger *it, const ledger *other)
{
    if (must_give_way(it) != must_give_way(other)) {
        return must_give_way(it);
    }
    return fullness_of(it) > fullness_of(other);
}

/* The part that is furthest over its share, so that shares which go unused serve the others. */
static ledger *fullest_ledger(void)
{
    ledger *fullest = NULL;
    for (size_t i = 0; i < cap.ledgers.count; i++) {
        ledger *it = &cap.ledgers.items[i];
        if (it->marks.count > 0 && (fullest == NULL || is_cut_sooner(it, fullest))) {
            fullest = it;
        }
    }
    return fullest;
}

/* The index of the mark that the part's next cut goes up to. */
static size_t next_mark(const ledger *it)
{
    uint64_t step_bytes = at_most(cap.step_bytes, (it->inserted - it->cut) / STEPS_PER_PART);
    size_t last = 0;
    while (last + 1 < it->marks.count && it->marks.items[last].bytes - it->cut < step_bytes) {
        last++;
    }
    return last;
}

/* Warnings and errors should outlast the milder rows beside them. So this returns a milder part of the same kind that
 * has rows as old as the next cut, unless that part is small. Otherwise it returns `fullest`. */
static ledger *mildest_due(ledger *fullest)
{
    enum { FEW_THOUSANDTHS = 500 };
    int64_t time_ns = fullest->marks.items[next_mark(fullest)].time_ns;
    for (size_t i = 0; i < cap.ledgers.count; i++) {
        ledger *it = &cap.ledgers.items[i];
        bool is_milder = it->part->cut == fullest->part->cut && it->part->severity < fullest->part->severity;
        if (is_milder && fullness_of(it) > FEW_THOUSANDTHS && it->marks.count > 0 &&
            it->marks.items[0].time_ns <= time_ns) {
            return it;
        }
    }
    return fullest;
}

/* The cutter's state describes the file, so it is kept only if the transaction commits. */
static bool commit_cut(db *file, const cutter *attempt)
{
    if (db_end(file)) {
        cap.cuts = *attempt;
    }
    return db_ok(file);
}

/* A cut deletes rows that lie together, and tidying deletes scattered ones, each of which changes a page or two. */
enum { CUT_BYTES_PER_CHANGE = 256, TIDY_BYTES_PER_CHANGE = 2048 };

static cutter begin_cut(db *file, uint64_t bytes_per_change)
{
    cutter attempt = cap.cuts;
    attempt.changes_per_commit = (unsigned)(cap.step_bytes / bytes_per_change);
    db_begin_write(file);
    return attempt;
}

static void cut_a_step(db *file, ledger *it)
{
    size_t last = next_mark(it);
    mark reached = it->marks.items[last];
    cutter attempt = begin_cut(file, CUT_BYTES_PER_CHANGE);
    cut_before(&attempt, it->part, reached.time_ns);
    if (commit_cut(file, &attempt)) {
        cap.cut_since_tidy += reached.bytes - it->cut;
        it->cut = reached.bytes;
        it->marks.count -= last + 1;
        memmove(it->marks.items, it->marks.items + last + 1, it->marks.count * sizeof *it->marks.items);
    }
}

/* Tidying is due after a good deal has been cut. It is also due if the file is full although no part holds much of its
 * share, because the space must then be taken by rows that no ledger counts. */
static bool is_tidy_due(const ledger *fullest)
{
    enum { LITTLE_THOUSANDTHS = 300 };
    bool is_unexplained = fullest == NULL || fullness_of(fullest) < LITTLE_THOUSANDTHS;
    return cap.cut_since_tidy >= cap.cap_bytes / TIDIES_PER_CAP ||
           (is_unexplained && cap.inserted_since_tidy + cap.cut_since_tidy >= cap.cap_bytes / 64);
}

static void tidy(db *file)
{
    cutter attempt = begin_cut(file, TIDY_BYTES_PER_CHANGE);
    cut_tidy(&attempt, (int64_t)(cap.cap_bytes / 100 * KEPT_PERCENT));
    commit_cut(file, &attempt);
    cap.inserted_since_tidy = cap.cut_since_tidy = 0;
}

/* Freed pages are used again, so the file itself never grows far past this. */
static bool is_full(db *file)
{
    int64_t pages = DB_NUMBER(file, "PRAGMA page_count");
    uint64_t full_pages = cap.cap_bytes / 100 * FULL_PERCENT / (uint64_t)size_cap_page_bytes(cap.cap_bytes);
    return (uint64_t)pages > full_pages && (uint64_t)(pages - DB_NUMBER(file, "PRAGMA freelist_count")) > full_pages;
}

bool size_cap_make_room(db *file)
{
    add_marks(file);
    int steps = 0;
    for (; steps < MAX_STEPS_AT_ONCE && is_full(file); steps++) {
        ledger *fullest = fullest_ledger();
        if (is_tidy_due(fullest)) {
            tidy(file);
        } else if (fullest != NULL && fullness_of(fullest) >= NEVER_CUT_THOUSANDTHS) {
            cut_a_step(file, mildest_due(fullest));
        } else {
            break;
        }
    }
    return steps > 0;
}
