/* Adds stacks and their lines to a session. 002_stacks.sql describes the tables. Failures go to the connection. */
#ifndef STACKS_STACK_STORE_H
#define STACKS_STACK_STORE_H

#include "storage/features/stacks/stack_records.h"
#include "storage/journal/replay_feature.h"

/* The values of stack_places.module_id that are no module's, and of stack_nodes.caller_id that are no node's. */
enum { STACK_NO_MODULE = 0, STACK_TEXT_MODULE = -1, STACK_NO_CALLER = 0, STACK_CALLERS_CUT = -1 };

/* Reads a record's STACK and returns its id, which lasts until the next cut. Equal stacks get the same id. Returns 0
 * for one that is empty or corrupt. A table that keeps the id must be named in stacks_cut.c. */
int64_t stacks_read(replay *self, bytes *body);

typedef enum stack_owner { STACK_OF_LOG_LINE, STACK_OF_EVENT, STACK_OWNER_COUNT } stack_owner;

/* Says that a warning or an error has become this row, or none with 0, so that a stack which follows the record finds
 * it. */
void stacks_note_row(replay *self, const journal_record *record, stack_owner owner, int64_t seq);

/* One function at a place in the code. A text is "" and a line is 0 where it is not known. */
typedef struct source_line {
    const char *function;
    const char *file;
    uint32_t line;
} source_line;

/* Whether this is one of Porthole's headers, whose inline functions stand between a game's line and the library. */
bool is_portholes_header(const char *file);
/* Reads a function, a file and a line (u32). The strings point into the bytes. */
source_line source_line_read(bytes *from);
/* Stores a function of a place, in clean text and without the home folder. Depth 0 is the innermost. */
void stack_store_line(db *file, int64_t place_id, int depth, const source_line *source);

#endif
