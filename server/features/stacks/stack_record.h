/* Puts stacks into records. stack_records.h gives their form, and stacks_read turns one into an id in replay. */
#ifndef STACKS_STACK_RECORD_H
#define STACKS_STACK_RECORD_H

#include "server/core/record.h"
#include "storage/features/stacks/stack_store.h"

typedef struct packed_stack {
    stack_head head;
    uint64_t places[STACK_MAX_DEPTH];
} packed_stack;

/* Returns any thread's stack as a part for a record, which points into `room`. The addresses come innermost first,
 * and each lies inside its instruction, as a return address less one does. A `count` of STACK_MAX_DEPTH or more marks
 * the stack as cut. This finds the modules and records those that are new. So call it soon after the stack was taken,
 * and on a thread of Porthole's own. */
record_part stack_pack(packed_stack *room, const uint64_t *addresses, size_t count);
/* The same for the calling thread's own stack, whose modules cannot be unloaded. It is safe in a signal handler that
 * may record. */
record_part stack_pack_own(packed_stack *room, const uint64_t *addresses, size_t count);
/* The same for frames that are known by name, as a script's are. */
record_part stack_pack_text(buffer *room, const source_line *frames, size_t count);

/* Gives a stack to the log line, event or span that this thread has just recorded as a warning or an error, in place
 * of any that it has. Call it only if that record was written. */
void stack_attach(record_part stack);

/* Forgets which modules have been recorded. Call it for each new session. */
void stack_modules_reset(void);

#endif
