/* How a PE module's build is identified, which must be the same in memory and in its file. */
#ifndef OS_WIN32_MODULES_H
#define OS_WIN32_MODULES_H

#include "server/os/modules.h"

/* Writes the build id of an image that is mapped at `base`, and returns the image's size. Returns 0 if it cannot be
 * read, as when it has just been unloaded. */
uint64_t pe_read_build_id(char id[OS_BUILD_ID_BYTES], uint64_t base);

#endif
