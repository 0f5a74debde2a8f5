/* What the profile puts into the journal: two kinds of record, and the zones, which have the annex to themselves.
 *
 * The annex holds a header, a table of chunks, and the chunks. A thread fills one chunk at a time with 8-byte words,
 * and its chunks form a stream. A free chunk is all zeros and no word is zero, so storing a word also publishes it. */
#ifndef PROFILE_PROFILE_RECORDS_H
#define PROFILE_PROFILE_RECORDS_H

#include "storage/journal/records.h"

enum {
    RECORD_ZONES = 112, /* No record has this kind. Dropped zones are counted under it. */
    RECORD_ZONE_SITE,   /* id (u32), line (i32), colour (u32), name, function, file */
    RECORD_THREAD_NAME, /* the system's number for the thread (u32), name */
};

/* ---- Words ---- */

/* A word's high 47 bits are the cycle counter's low ones, which wrap after some hours. Its low 17 bits are its code:
 * the id of a zone that begins, ZONE_END with the id of one that ends, or a zone_item_kind. An id of 0 stands for the
 * innermost zone. porthole/profile.h writes these words too, so games have the layout compiled in. */
enum {
    ZONE_STAMP_SHIFT = 17,
    ZONE_CODE_MASK = (1 << ZONE_STAMP_SHIFT) - 1,
    ZONE_END = 0x10000,
    ZONE_ID_MASK = 0xFFFF,
    ZONE_FIRST_STAGE_ID = 60002,  /* The ids from here on are those of stages. */
    ZONE_ENDED_STAGE_ID = 0xFEFF, /* No word has it. Replay marks a stage with it that has to outlast its end. */
    ZONE_ID_LIMIT = 0xFF00,       /* Ids are below this. */
};

/* An item is such a word, a zone_item_head, and then what is listed here, padded to whole words. Its first word is
 * stored last. */
typedef enum zone_item_kind {
    ZONE_ITEM_STAMP = ZONE_ID_LIMIT, /* the whole stamp (u64), for a word that is long after the one before it */
    ZONE_ITEM_TEXT,                  /* the text's bytes */
    ZONE_ITEM_PRINTF,                /* format, packed arguments */
    ZONE_ITEM_NUMBER,                /* double */
    ZONE_ITEM_OBJECT,                /* object (u64), the low bits of its world's id (u64) */
    ZONE_ITEM_COLOR,                 /* colour (u32) */
    ZONE_ITEM_RENAME,                /* the new id (u32) */
    ZONE_ITEM_GIVEN,                 /* given_zone */
    ZONE_ITEM_FOREIGN_END,           /* The zone was begun on another thread. */
    ZONE_ITEM_GAP_BEGIN,             /* From now on, zones may be lost. */
    ZONE_ITEM_GAP_END,               /* zone_gap */
    ZONE_ITEM_LOST_ENDS,             /* how many zones have ended at times that are not known (u32) */
    ZONE_ITEM_USAGE,                 /* frame_usage */
    ZONE_ITEM_STAGE_GONE,            /* Another thread has ended this stage, at a time that is not known. */
} zone_item_kind;

typedef struct zone_item_head {
    uint32_t id;   /* The zone that it is about. */
    uint32_t size; /* The bytes that follow, without the padding. */
} zone_item_head;

/* A zone whose times the game has given. */
typedef struct given_zone {
    int64_t begin_ns;
    int64_t end_ns;
    uint32_t track; /* The id of the track's name. */
    uint32_t id;
} given_zone;

/* What a thread that ends a world's frame did in the last `span_ns`. A count that the system does not keep is -1. */
typedef struct frame_usage {
    int64_t span_ns;
    int64_t cpu_ns;
    int32_t voluntary_switches;   /* How often it blocked. */
    int32_t involuntary_switches; /* How often it was preempted. */
    uint64_t world;               /* The low bits of the world's id. */
} frame_usage;

/* Zones that found no room. Each began and ended between the two stamps. */
typedef struct zone_gap {
    uint64_t from;
    uint64_t to;
    uint64_t count;
} zone_gap;

static inline bool zone_id_is_stage(uint32_t id)
{
    return id >= ZONE_FIRST_STAGE_ID;
}

static inline uint64_t zone_word(uint64_t stamp, uint32_t code)
{
    return stamp << ZONE_STAMP_SHIFT | code;
}

/* How many words an item takes, with `size` bytes after its head. */
static inline size_t zone_item_words(size_t size)
{
    return 2 + record_padded(size) / sizeof(uint64_t);
}

/* ---- Chunks ---- */

enum {
    ZONE_CHUNK_BYTES = 4096, /* They are small, so that a thousand threads can each hold one. */
    ZONE_CHUNK_WORDS = ZONE_CHUNK_BYTES / sizeof(uint64_t),
    ZONE_MAX_CHUNKS = 65536,
};

typedef enum zone_chunk_state {
    ZONE_CHUNK_FREE,
    ZONE_CHUNK_OWNED,  /* Its thread may add more. */
    ZONE_CHUNK_SEALED, /* Its words end at the first zero. */
    ZONE_CHUNK_LAST,   /* It is sealed, and its thread has exited. */
} zone_chunk_state;

typedef struct zone_chunk {
    /* The owner's release store publishes the rest and the words, and pairs with replay's acquire load. */
    _Atomic uint32_t state;
    uint32_t thread;   /* The system's number for the thread, which may be reused. */
    uint64_t stream;   /* The session's number for the thread, from 1. */
    uint64_t sequence; /* Its place in the stream, from 0. */
    uint64_t stamp;    /* The whole stamp of its first word. */
} zone_chunk;

typedef struct zone_annex_header {
    /* It is lowered before a bit is cleared and raised after one is set, so whoever lowers it will find a bit. */
    _Atomic uint32_t free_count;
    char padding[60];
    /* A bit for each free chunk. Setting it publishes the chunk's zeros to the thread that clears it. */
    _Atomic uint64_t free_bits[ZONE_MAX_CHUNKS / 64];
} zone_annex_header;

/* The parts of a mapped annex. A journal that has none gives a `chunk_count` of 0. */
typedef struct zone_annex {
    zone_annex_header *header;
    zone_chunk *chunks;
    uint64_t *words;
    uint32_t chunk_count;
} zone_annex;

static inline zone_annex zone_annex_of(const journal *source)
{
    size_t overhead = sizeof(zone_annex_header) + ZONE_CHUNK_BYTES; /* The chunks start on a page. */
    if (source->annex_bytes <= overhead) {
        return (zone_annex){0};
    }
    size_t count = (source->annex_bytes - overhead) / (ZONE_CHUNK_BYTES + sizeof(zone_chunk));
    if (count > ZONE_MAX_CHUNKS) {
        count = ZONE_MAX_CHUNKS;
    }
    size_t words_offset = (overhead + count * sizeof(zone_chunk)) / ZONE_CHUNK_BYTES * ZONE_CHUNK_BYTES;
    return (zone_annex){.header = (zone_annex_header *)(void *)source->annex,
                        .chunks = (zone_chunk *)(void *)(source->annex + sizeof(zone_annex_header)),
                        .words = (uint64_t *)(void *)(source->annex + words_offset),
                        .chunk_count = (uint32_t)count};
}

static inline uint64_t *zone_chunk_words(const zone_annex *self, uint32_t index)
{
    return self->words + (size_t)index * ZONE_CHUNK_WORDS;
}

/* Makes a chunk, which must be all zeros, free for any thread to take. */
static inline void zone_chunk_free(const zone_annex *self, uint32_t index)
{
    atomic_store_explicit(&self->chunks[index].state, ZONE_CHUNK_FREE, memory_order_relaxed);
    atomic_fetch_or(&self->header->free_bits[index / 64], UINT64_C(1) << index % 64);
    atomic_fetch_add(&self->header->free_count, 1);
}

#endif
