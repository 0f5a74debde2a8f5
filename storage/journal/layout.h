/* The layout of the journal, which is the memory-mapped file that recording threads fill and the writer drains. Because
 * it is a file, what was recorded survives a crash of the game and can be recovered.
 *
 * It holds a header, a table of chunk headers, and the chunks. A thread owns one chunk at a time and appends records to
 * it, so it needs no lock. Byte order and alignment are those of the machine that wrote it. A new field must take bytes
 * that are zero in older journals.
 *
 * The annex comes last. It belongs to one feature, whose data comes too fast to be records and must not take their
 * room. The core knows only its size. */
#ifndef JOURNAL_LAYOUT_H
#define JOURNAL_LAYOUT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define JOURNAL_MAGIC "PHJOURN"
#define JOURNAL_NO_CHUNK UINT32_C(0x7FFFFFFF)

enum {
    JOURNAL_VERSION = 1,
    JOURNAL_HEADER_BYTES = 16384,
    JOURNAL_CHUNK_BYTES = 16384, /* A thread takes this much room at a time. */
    JOURNAL_PAGE_BYTES = 4096,   /* The annex starts on a multiple of this. */
    RECORD_KIND_COUNT = 128,
    /* The low bits of a span's or report's handle are a slot, which no other open one has. */
    HANDLE_SLOT_COUNT = 1 << 15,
    WORLD_SLOTS = 256, /* No two open worlds have the same id modulo this. */
};

/* One moment on the cycle counter, on the session's clock and on the wall clock. */
typedef struct journal_anchor {
    uint64_t counter;
    int64_t time_ns;
    int64_t unix_ns;
} journal_anchor;

/* Two anchors a second or so apart, which give the counter's rate. */
typedef struct journal_clock {
    journal_anchor older;
    journal_anchor newer;
} journal_clock;

/* A point up to which the log's text file is known to be complete: its first `bytes` bytes hold `lines` lines. */
typedef struct journal_log_mark {
    int64_t bytes;
    int64_t lines;
} journal_log_mark;

typedef struct journal_header {
    char magic[8];
    uint32_t version;
    uint32_t chunk_count; /* How many chunks the file has. */
    char session_id[40];  /* With session_path, this tells recovery which session the journal belongs to. */
    char session_path[4096];
    /* The clock is double-buffered. The writer fills the entry that is not in use and then flips this index, so a kill
     * never leaves a half-written clock. */
    _Atomic uint32_t clock_index;
    journal_clock clocks[2];
    _Atomic uint32_t log_mark_index; /* It is flipped in the same way. */
    journal_log_mark log_marks[2];
    /* It is stored after each commit, so a session file with fewer commits has lost its WAL. */
    _Atomic uint64_t commits;
    _Atomic uint32_t crashed; /* The crash hook sets it. */
    /* No chunk from here on has ever been taken. Raised before the chunk's `state` is stored. */
    _Atomic uint32_t chunks_used;
    /* Statistics, which order no other memory. `dropped` counts the records that found no room, by kind. */
    _Atomic uint64_t spans_refused;
    _Atomic uint64_t dropped[RECORD_KIND_COUNT];
    /* The stamp at which a name or a ph_forget was last dropped, or 0. A name that is given after that cannot be
     * assumed to have applied before it. */
    _Atomic uint64_t name_dropped_at;
    /* A bit for each handle slot whose span has ended, but whose end record has not found room in the journal yet. */
    _Atomic uint64_t span_ends_owed[HANDLE_SLOT_COUNT / 64];
    /* The latest jump of the counter against the clock, as happens in a suspend. The stamps from before it are those up
     * to `border`, or if it went back, those above. */
    struct {
        uint64_t border;
        int64_t ticks;
    } counter_jump;
    /* Describes a fault that the game's own handler is dealing with, or is "". If the process ends before the handler
     * lets it go on, this is reported as the crash. */
    char pending_crash[4096];
    uint32_t annex_bytes;
    _Atomic uint32_t annex_used; /* The annex is of no use to recovery from this byte on. */
} journal_header;

/* Moves a stamp from before the counter's jump onto the counter's present scale, which is the one that the anchors
 * describe. */
static inline uint64_t journal_stamp_after_jump(const journal_header *header, uint64_t stamp)
{
    bool is_earlier = (stamp <= header->counter_jump.border) == (header->counter_jump.ticks > 0);
    return is_earlier ? stamp + (uint64_t)header->counter_jump.ticks : stamp;
}

_Static_assert(sizeof(journal_header) <= JOURNAL_HEADER_BYTES, "the header fits");

typedef enum journal_chunk_state {
    CHUNK_FREE,   /* The later chunks of a long record also look free. They are freed with its first. */
    CHUNK_OWNED,  /* Its thread may add more. */
    CHUNK_SEALED, /* Its `filled` is final. */
} journal_chunk_state;

/* A record longer than a chunk has a chain of chunks to itself, and the first one's `filled` is its whole size. */
typedef struct journal_chunk {
    /* The owner's release store publishes the plain fields, and pairs with the reader's acquire load. */
    _Atomic uint32_t state;
    /* How many bytes of records the chunk has. The owner's release store publishes them, and pairs with the reader's
     * acquire load. */
    _Atomic uint32_t filled;
    uint64_t serial; /* It grows with each chunk that is taken, so it orders one thread's chunks. */
    uint32_t thread;
    uint32_t next; /* The next chunk in a long record's chain. */
    /* Nonzero if several threads take turns in this chunk. `thread` then only groups such chunks into a stream, and
     * each record's body starts with the id of its own thread, as a u64. */
    uint32_t is_shared;
    char padding[36]; /* Makes the struct 64 bytes, so that two threads do not share a cache line. */
} journal_chunk;

/* The bits of record_header.flags. */
enum {
    RECORD_SEVERITY_MASK = 3,
    RECORD_HAS_OBJECT = 4,
    RECORD_PLAIN_TEXT = 8, /* Its text is the rest of the record, in place of a format and arguments. */
    /* The bits from this one up are 0 for packed arguments, or else 1 + the number of words. */
    RECORD_WORDS_SHIFT = 4,
};

/* Each record starts with this, on a multiple of 8 bytes. */
typedef struct record_header {
    uint32_t size; /* It includes this header, but not the padding. */
    uint8_t kind;
    uint8_t flags;
    uint16_t world;  /* The low bits of the world's id, which tell the open worlds apart. */
    uint32_t site;   /* The call site's id. It is 0 if the record has no site, or carries the site in its body. */
    uint32_t tick;   /* How many frames the world had ended before this record. */
    int64_t frame;   /* The frame's number as the game gives it, which can repeat. */
    uint64_t object; /* The object's id, if the flags have RECORD_HAS_OBJECT. */
    uint64_t stamp;  /* A reading of the cycle counter. */
} record_header;

/* Rounds a record's size up to the distance to the next record. */
static inline size_t record_padded(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

/* The parts of a mapped journal. */
typedef struct journal {
    journal_header *header;
    journal_chunk *chunks;
    uint8_t *data;
    uint32_t chunk_count;
    uint8_t *annex;
    size_t annex_bytes;
} journal;

/* Returns how many chunks fit in a journal file of `size` bytes. */
static inline uint32_t journal_chunks_in(size_t size)
{
    return (uint32_t)((size - JOURNAL_HEADER_BYTES) / (JOURNAL_CHUNK_BYTES + sizeof(journal_chunk)));
}

/* Locates the parts of a journal that is mapped at `memory`, by its size and its header's `annex_bytes`. The parts lie
 * within the mapping whatever the header holds, but they are not validated. */
static inline journal journal_at(void *memory, size_t size)
{
    uint8_t *start = memory;
    size_t annex_bytes = ((const journal_header *)memory)->annex_bytes;
    size_t least_rest = JOURNAL_HEADER_BYTES + 3 * JOURNAL_CHUNK_BYTES;
    if ((uint64_t)annex_bytes + least_rest > size || (size - annex_bytes) % JOURNAL_PAGE_BYTES != 0) {
        annex_bytes = 0;
    }
    uint32_t count = journal_chunks_in(size - annex_bytes);
    return (journal){.header = memory,
                     .chunks = (journal_chunk *)(void *)(start + JOURNAL_HEADER_BYTES),
                     .data = start + JOURNAL_HEADER_BYTES + count * sizeof(journal_chunk),
                     .chunk_count = count,
                     .annex = start + size - annex_bytes,
                     .annex_bytes = annex_bytes};
}

static inline uint8_t *journal_chunk_data(const journal *self, uint32_t index)
{
    return self->data + (size_t)index * JOURNAL_CHUNK_BYTES;
}

#endif
