/* Finds the ELF file that has a build's debug information. */
#ifndef OS_POSIX_DEBUG_FILES_H
#define OS_POSIX_DEBUG_FILES_H

#include "server/os/lines.h"

enum { ELF_NAME_BYTES = 1024 };

/* Opens the most informative file of this build among `path` and the places where debug files are kept. Returns -1 if
 * there is none. */
int elf_open_best(const char *path, const char *build_id, os_symbols *found);
/* Looks for an address in the file's symbol tables, and gives the name as it is there. It is safe in a signal handler,
 * and is defined in posix_symbols.c. */
bool elf_find_function(char name[ELF_NAME_BYTES], int file, uint64_t address);

#endif
