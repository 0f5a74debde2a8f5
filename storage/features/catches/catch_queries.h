/* Reads catches and their writes. A writer is one stack that has written the field. */
#ifndef CATCHES_CATCH_QUERIES_H
#define CATCHES_CATCH_QUERIES_H

#include "storage/features/trace/trace_queries.h"
#include "storage/features/trace/trace_value.h"

query_function query_catches, query_catch, query_caught_writes;

/* Makes a value from a field's bytes in the game's memory. */
trace_value caught_value(value_format format, const uint8_t *bits);

/* Appends an answer of query_catch as plain text. */
void catch_append_text(buffer *out, const cJSON *answer);
/* Appends a write's frame, stage and values on one line, with no newline. */
void catch_append_write(buffer *out, const cJSON *write);
/* These give the `porthole catch` command that follows from an answer of query_why or query_diff. They give a JSON null
 * where there is no write to catch, or its line is known already. */
cJSON *catch_command_after_why(const cJSON *why);
cJSON *catch_command_after_diff(const cJSON *diff);

/* Where both runs have caught one field, returns the earliest write that only one of them made, and otherwise NULL.
 * Catches that cannot be compared make the `answer` of query_diff unsure, and get a note in it. */
cJSON *catch_diff(const diff_side runs[2], const cJSON *arguments, cJSON *answer);

#endif
