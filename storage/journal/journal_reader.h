/* Reads a journal's records in the order of their stamps, each once, while threads go on adding to it.
 * The journal may be corrupt: nothing in it is trusted. */
#ifndef JOURNAL_JOURNAL_READER_H
#define JOURNAL_JOURNAL_READER_H

#include "storage/base/buffer.h"
#include "storage/base/bytes.h"
#include "storage/journal/layout.h"

/* One record, as a visitor gets it. The body is valid only during that call. */
typedef struct journal_record {
    record_header header;
    bytes body;
    uint32_t thread;  /* The id of the thread that recorded it. */
    int64_t world_id; /* The whole id of the header's world, which replay fills in. */
    bool is_last_try; /* The visitor has deferred this record once, and cannot do so again. */
} journal_record;

/* Handles one record. Returning false defers it: it is delivered once more, a little later in the order. That is for a
 * record that refers to one that has not come yet, as two cores' counters can differ by enough to put an effect before
 * its cause. */
typedef bool journal_visitor(journal_record *record, void *user);

/* Limits what one call of journal_read reads. A zeroed window means everything, and is for a journal that is no longer
 * being written. */
typedef struct journal_window {
    /* Records stamped between `until` and the present are left for the next call, because another thread may not have
     * published an earlier one yet. */
    uint64_t until;
    uint64_t (*counter)(void); /* Reads the cycle counter. It is NULL if the journal is not live. */
    size_t max_bytes;          /* Reading stops after the record that reaches this total. */
} journal_window;

/* Whether a live reader leaves a stamp for its next window. All three are as journal_stamp_after_jump gives them, and
 * `present` includes a margin for the cores' skew. A stamp past that is corrupt or from before an earlier jump, so
 * waiting would not help. If the counter has gone back since `until`, the range wraps around, and what was stamped
 * since then waits for anchors that fit it. */
static inline bool journal_is_for_later(uint64_t stamp, uint64_t until, uint64_t present)
{
    return stamp - until < present - until;
}

typedef struct journal_reader journal_reader;

/* Opens a reader that resumes from `positions`, which is empty or came from journal_reader_save. Returns NULL when
 * memory runs out. */
journal_reader *journal_reader_open(const journal *source, bytes positions);
void journal_reader_close(journal_reader *reader);

/* Gives each record in the window to `visit`, and returns their total size in bytes. A result below `max_bytes` means
 * that the window has been read to its end. */
size_t journal_read(journal_reader *reader, const journal_window *window, journal_visitor *visit, void *user);
/* Whether every unread record is of a kind whose entry is true. It consumes nothing. */
bool journal_has_only(journal_reader *reader, const bool kinds[RECORD_KIND_COUNT]);
/* Returns how many corrupt stretches of the journal were skipped since the last call. */
uint64_t journal_reader_take_damage(journal_reader *reader);

/* Appends how far each chunk has been read. */
void journal_reader_save(const journal_reader *reader, buffer *positions);
/* Calls `release` for each chunk that is sealed and fully read, so that it can be reused. Call this only after the
 * saved positions are committed, or a crash would lose those records. */
void journal_reader_release(journal_reader *reader, void (*release)(uint32_t chunk));

#endif
