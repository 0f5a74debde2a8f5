/* Reads functions, files and lines from a program's or a library's file. The module need not be loaded. All of this
 * is slow and allocates, so it is for Porthole's own threads, and for one thread at a time on each reader. */
#ifndef OS_LINES_H
#define OS_LINES_H

#include "server/os/modules.h"

/* What a file turned out to offer, from the least to the most. */
typedef enum os_symbols {
    OS_SYMBOLS_MISSING,     /* There is no such file. */
    OS_SYMBOLS_REBUILT,     /* The file is of another build. */
    OS_SYMBOLS_UNSUPPORTED, /* Porthole was built without the means to read lines. It may still give names. */
    OS_SYMBOLS_NAMES,       /* It has no debug information, but may have a symbol table. */
    OS_SYMBOLS_LINES,
} os_symbols;

typedef struct os_lines os_lines;

/* Gets one function at an address. A text is "" and the line is 0 where that is not known. */
typedef void os_line_visitor(void *user, const char *function, const char *file, uint32_t line);

/* Reads a file's build id, in the form of os_module's. Returns false if it is no module of this platform. */
bool os_read_build_id(char build_id[OS_BUILD_ID_BYTES], const char *path);

/* Opens the file, or the separate debug file that belongs to it, if that has this build id. Otherwise it returns NULL.
 * Work is given up once the monotonic clock passes `*deadline_ns`, which another thread may lower. */
os_lines *os_lines_open(const char *path, const char *build_id, const _Atomic int64_t *deadline_ns, os_symbols *found);
/* Visits the functions at an address within the module: the innermost inlined one first, and the real one last. C++
 * names are demangled. Returns false, having visited nothing, if the time is up. The reader must then be closed. */
bool os_lines_find(os_lines *self, uint64_t address, os_line_visitor *visit, void *user);
/* About how much memory closing the reader would give back, or SIZE_MAX if it must not be kept open. */
size_t os_lines_held_bytes(const os_lines *self);
void os_lines_close(os_lines *self);

#endif
