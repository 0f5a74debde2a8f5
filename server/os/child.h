/* For the command line only: running another program. */
#ifndef OS_CHILD_H
#define OS_CHILD_H

#include "server/os/os.h"

typedef struct os_child {
    intptr_t handle;
    bool has_ended;
    char ending[64]; /* Once it has ended, such as "exited with 3". */
} os_child;

/* Starts a program from the PATH, with one more environment variable, and with its stdout going to stderr. `arguments`
 * starts with its name and ends with NULL. */
bool os_child_start(os_child *self, char *const *arguments, const char *variable, const char *value, failure *why);
/* It does not wait. */
bool os_child_has_ended(os_child *self);
/* Asks it to end, or with `by_force` ends it. On Windows, which has no way to ask, both end it. */
void os_child_end(os_child *self, bool by_force);

#endif
