/* Reads stacks, and the crash that one of them may belong to. */
#ifndef STACKS_STACK_QUERIES_H
#define STACKS_STACK_QUERIES_H

#include "storage/session/query.h"

/* Returns a stack as `stack_type` in server/features/stacks/stacks_routes.h declares it, or NULL if there is none with
 * this id. The caller frees it. */
cJSON *stack_json(db *file, int64_t stack_id);
/* Appends one of that stack's frames, as in "Bot::think (game+0x1234) at ~/game/bot.cpp:12". */
void stack_append_frame(buffer *out, const cJSON *frame);
/* Appends a numbered line for each of its frames, and a line for each of its notes. Every line ends in a newline. */
void stack_append_text(buffer *out, const cJSON *stack);

/* These select the column `stack_id` of a log line or a timeline row, which db_row leaves out where there is none. */
/* clang-format off */
#define SQL_LOG_STACK(seq) \
    "iif(" seq " = (SELECT crash_seq FROM log_state), (SELECT nullif(stack_id, 0) FROM crash)," \
    " (SELECT stack_id FROM log_stacks WHERE seq = " seq ")) AS \"stack_id:optional\""
#define SQL_EVENT_STACK(seq) "(SELECT stack_id FROM event_stacks WHERE seq = " seq ") AS \"stack_id:optional\""
/* clang-format on */

query_function query_stack, query_modules, query_crash;

#endif
