/* Opens any file of a folder for reading, and changes neither it nor anything beside it. A session whose game has died
 * is read from a temporary copy, which is recovered in its place. */
#ifndef PLAYTESTS_LISTED_FILE_H
#define PLAYTESTS_LISTED_FILE_H

#include "storage/session/db.h"

typedef enum listed_state {
    LISTED_ENDED,
    LISTED_UNRECOVERED,
    LISTED_RUNNING,
    LISTED_CORRUPT,
    LISTED_FOREIGN,    /* It is no session at all. */
    LISTED_NEWER,      /* Its format is that of a later Porthole. */
    LISTED_UNREADABLE, /* The system refused, which may pass without the file changing. */
} listed_state;

/* The states' names, and then NULL. */
extern const char *const listed_state_names[];

typedef struct listed_file {
    db *file; /* It is NULL from LISTED_CORRUPT on. */
    listed_state state;
    failure problem; /* Why there is no `file`, or what may be missing from it. */
    buffer copy_path;
} listed_file;

/* `path` must be absolute. Always call listed_file_close afterwards, which also removes any copy. */
void listed_file_open(listed_file *self, const char *path);
void listed_file_close(listed_file *self);
/* Sets the state and the problem from a failure to read the file. */
void listed_file_fail(listed_file *self, const failure *cause);

#endif
