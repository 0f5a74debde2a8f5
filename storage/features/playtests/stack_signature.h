/* What makes two crashes or hangs the same one: the names of the game's innermost functions. Addresses, lines and the
 * frames of the system, of abort and of a signal handler play no part. */
#ifndef PLAYTESTS_STACK_SIGNATURE_H
#define PLAYTESTS_STACK_SIGNATURE_H

#include "storage/session/db.h"

/* Returns a new object that describes a log line's stack:
 *   key       equal for the same functions, inlined or not
 *   likeness  the key that the stack would have had without debug information, which hides inlined functions
 *   is_exact  whether it had that information
 *   function  the innermost one of the game, or null
 *   frames    the game's innermost frames, each with function, file, line and module
 *
 * Where the file has no stack with `stack_id`, as in format 1, the frames are read from `text`, which is the line's.
 * `cause` stands in for a stack that has none of the game's frames. */
cJSON *stack_signature(db *file, int64_t stack_id, const char *text, const char *cause);

/* Returns the same for a busy loop, where one stack shows only what the loop happened to be calling. `samples` has
 * objects with `stack_id` and `count`, the commonest first. Only the functions that nearly all of them are in count.
 * Returns NULL if the samples are too few, or have none of the game's functions in common. */
cJSON *loop_signature(db *file, const cJSON *samples);

/* Returns a hash of the text as a JSON string of 16 hex digits. */
cJSON *signature_key(buffer *text);

#endif
