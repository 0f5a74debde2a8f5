/* The program and its libraries: which one an address is in, and which build that is. */
#ifndef OS_MODULES_H
#define OS_MODULES_H

#include "server/os/os.h"

enum { OS_BUILD_ID_BYTES = 96, OS_MODULE_PATH_BYTES = 1024 };

typedef struct os_module {
    uint64_t begin; /* Its addresses are from `begin` up to `end`. */
    uint64_t end;
    uint64_t base; /* An address less this is the one that the module's file knows it by. */
    /* The linker's build id in hex. Without one, it is "file-" and what else tells this file from a rebuilt one. */
    char build_id[OS_BUILD_ID_BYTES];
    char path[OS_MODULE_PATH_BYTES];
} os_module;

/* Returns false if the address is in no module, as a JIT's code is not. `is_own` says that the address is from the
 * calling thread's stack, so that its module cannot go away meanwhile. It is safe in a signal handler, and takes
 * no lock unless os_copy_if_mapped is refused. */
bool os_find_module(os_module *module, uint64_t address, bool is_own);
/* Finishes `path` and `build_id`, which until then only tell modules apart. It makes system calls, all of which are
 * safe in a signal handler. */
void os_complete_module(os_module *module);
/* Appends the path of a loaded module with this file name, and returns false if there is none. */
bool os_append_loaded_path(buffer *out, const char *name);

#endif
