/* The kinds of record for catching a field's writers, and what follows each one's header. */
#ifndef CATCHES_CATCH_RECORDS_H
#define CATCHES_CATCH_RECORDS_H

#include "storage/features/trace/trace_records.h"

enum {
    RECORD_CATCH_BEGIN = 56, /* catch_begin, field */
    RECORD_CAUGHT_WRITE,     /* caught_write, STACK (stack_records.h) */
    RECORD_CATCH_MOVED,      /* id (u32) */
    RECORD_CATCH_END,        /* catch_end, a note on the ending */
};

enum {
    CATCH_MAX_WRITES = 100000,
    /* A write takes tens of microseconds, so a game that is being played gets this many at once, and then a second. */
    CATCH_BURST_WRITES = 500,
    CATCH_WRITES_PER_S = 1000,
    CATCH_VALUE_BYTES = VALUE_MAX_LANES * 8,
};

typedef struct catch_begin {
    int64_t frame; /* The one frame that is caught, with `has_frame`. */
    uint32_t id;
    value_format format;
    uint8_t is_ordered;
    uint8_t is_pointer;
    uint8_t has_frame;
} catch_begin;

typedef struct caught_write {
    uint32_t id;
    uint32_t number; /* It counts the catch's writes from 1, which shows any that were dropped. */
    uint32_t thread;
    uint32_t stage_tag;
    uint8_t old[CATCH_VALUE_BYTES];
    uint8_t new[CATCH_VALUE_BYTES];
} caught_write;

/* catch_ending_names has their names. */
typedef enum catch_ending {
    CATCH_STOPPED,
    CATCH_UNTRACKED,
    CATCH_FRAME_PASSED,
    CATCH_WORLD_ENDED,
    CATCH_TOO_OFTEN,
    CATCH_TOO_MANY,
    CATCH_FAILED,
    CATCH_ENDING_COUNT
} catch_ending;

extern const char *const catch_ending_names[CATCH_ENDING_COUNT + 1];

typedef struct catch_end {
    uint32_t id;
    uint32_t writes;
    uint32_t ending;
} catch_end;

#endif
