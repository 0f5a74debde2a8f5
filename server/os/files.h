/* Reading and writing whole files, on any platform. */
#ifndef OS_FILES_H
#define OS_FILES_H

#include "os/os.h"

/* Appends a file's bytes. One of over `max_size` is refused. */
bool files_read(const char *path, size_t max_size, buffer *out, failure *why);
/* The file appears whole or not at all. */
bool files_write(const char *path, const buffer *content, failure *why);

#endif
