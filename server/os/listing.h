/* Lists a folder's files with what tells whether each has changed, quickly enough to do for thousands at a time. */
#ifndef OS_LISTING_H
#define OS_LISTING_H

#include "server/os/os.h"

typedef struct os_listed_file {
    const char *name;
    uint64_t size;
    int64_t changed_unix_ns; /* The last change of any kind, which on POSIX no program can set back. */
    uint64_t identity;       /* It differs for a file that has taken another's place, where the system tells. */
} os_listed_file;

/* Calls `visit` for each regular file whose name contains `part`. Fails if the folder cannot be read. */
bool os_list_files(const char *folder, const char *part, void (*visit)(const os_listed_file *file, void *user),
                   void *user, failure *why);

#endif
