/* How to get from a frame to its caller's. Each platform derives this from its own tables, and unwind.c applies it. */
#ifndef OS_UNWIND_RULE_H
#define OS_UNWIND_RULE_H

#include "server/os/unwind.h"

/* The canonical frame address (CFA) is the caller's stack pointer. As a base, it counts as one more register. */
enum { UNWIND_CFA = OS_REGISTER_COUNT };

typedef enum unwind_way {
    UNWIND_SAME, /* The frame has not changed the value. */
    UNWIND_LOST,
    UNWIND_SUM,    /* It is base + offset. */
    UNWIND_STORED, /* It is in memory at base + offset. */
} unwind_way;

typedef struct unwind_value {
    uint8_t how; /* An unwind_way. */
    uint8_t base;
    int32_t offset;
} unwind_value;

typedef struct unwind_rule {
    unwind_value cfa;
    int32_t cfa_addend; /* It is added to a CFA that was read from memory. */
    unwind_value registers[OS_REGISTER_COUNT];
    /* Where the CFA is based on RBP, the least that RBP can lie above RSP, in bytes. */
    uint32_t frame_bytes;
    bool is_signal_frame; /* The "caller" was interrupted, so its RIP is no return address. */
} unwind_rule;

/* Reads the source's memory in order. After a refusal it sets `failed` and gives zeros. */
typedef struct unwind_cursor {
    const os_unwind_source *source;
    uint64_t at;
    bool failed;
    bool has_block;
    uint64_t block_start;
    uint8_t block[256]; /* It is aligned to its size in the source, so it never crosses a page. */
} unwind_cursor;

/* Reads a little-endian number of up to 8 bytes. */
uint64_t unwind_read(unwind_cursor *self, size_t size);
int64_t unwind_read_signed(unwind_cursor *self, size_t size);

/* Moves the cursor, forgets its failure, and reads. */
static inline uint64_t unwind_read_at(unwind_cursor *self, uint64_t address, size_t size)
{
    self->at = address;
    self->failed = false;
    return unwind_read(self, size);
}

/* Fills in a zeroed rule for an address in a module. Returns false if the module has none. `is_interrupted` says that
 * the address is the start of an instruction, and not the end of a call. Each platform defines this. */
bool unwind_find_rule(unwind_cursor *memory, uint64_t module, uint64_t address, bool is_interrupted, unwind_rule *rule);

#endif
