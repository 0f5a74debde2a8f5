/* How an ELF module's build is identified, which must be the same in memory and in its file. */
#ifndef OS_POSIX_MODULES_H
#define OS_POSIX_MODULES_H

#include "server/os/modules.h"

#include <link.h>
#include <sys/stat.h>

/* Writes the build id among a segment's notes. Returns false if they have none. */
bool elf_read_build_id(char id[OS_BUILD_ID_BYTES], const void *entries, size_t size, size_t alignment);
/* These two write the id of a module that has none: first a hash of its layout, and then its size and time. */
void elf_begin_file_id(char id[OS_BUILD_ID_BYTES], const ElfW(Phdr) * segments, size_t count);
void elf_end_file_id(char id[OS_BUILD_ID_BYTES], const struct stat *file);

/* Returns the start of the list that the loader keeps for debuggers, or NULL in a static program. It takes no lock. */
const struct link_map *elf_first_link(void);

#endif
