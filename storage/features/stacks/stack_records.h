/* The kinds of record for stacks, and what follows each one's header.
 *
 * A STACK is a stack_head and then its frames, innermost first. Each is a place (u64), or with STACK_IS_TEXT a
 * function, a file and a line (u32). A place has its module's id above STACK_ADDRESS_BITS, and below them the address
 * within that module. So a record means the same after its library has been unloaded. */
#ifndef STACKS_STACK_RECORDS_H
#define STACKS_STACK_RECORDS_H

#include "storage/journal/records.h"

enum {
    RECORD_MODULE = 120, /* id (u32), load address (u64), build id, path */
    RECORD_ROW_STACK,    /* STACK, which belongs to the warning or error that this thread recorded last */
    RECORD_FAULT,        /* thread (u32), serial (u32), STACK */

    RECORD_SAMPLE = 126,  /* sample_head, STACK */
    RECORD_SAMPLING_NOTE, /* why samples are missing (string) */
};

enum { STACK_MAX_DEPTH = 128, STACK_ADDRESS_BITS = 48 };

enum {
    STACK_IS_CUT = 1, /* It has more frames, further out. */
    STACK_IS_TEXT = 2,
};

typedef struct stack_head {
    uint32_t count;
    uint32_t flags;
} stack_head;

#define SAMPLE_NO_WORLD UINT32_MAX

/* 002_stacks_samples.sql describes the members. */
typedef struct sample_head {
    int64_t time_ns;
    uint32_t thread;
    uint32_t world_id;
    uint32_t cpu_us;
    uint32_t lost_before;
} sample_head;

#endif
