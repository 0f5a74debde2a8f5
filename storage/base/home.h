/* Keeps user names out of stored paths, because session files get shared. */
#ifndef BASE_HOME_H
#define BASE_HOME_H

#include "storage/base/buffer.h"

enum { HOME_PATH_BYTES = 4096 };

/* Returns the path with "~" in place of a home folder. That may be this user's, or one in the usual place on any
 * system, because someone else may have built the game. The result is either `path` itself or a copy in `room`,
 * truncated to fit. */
const char *path_without_home(const char *path, char room[HOME_PATH_BYTES]);

/* Appends a stored path with this user's home folder in place of its "~". */
void path_append_with_home(buffer *out, const char *path);

/* Reads this user's home folder from the environment, once. Call it while no other thread can be changing that. */
void home_prepare(void);

#endif
