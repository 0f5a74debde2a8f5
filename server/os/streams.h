/* What the log's outputs need from the operating system beyond os.h. */
#ifndef OS_STREAMS_H
#define OS_STREAMS_H

#include "os/os.h"

/* Shortens a file, and moves to its new end. */
bool os_stream_cut(FILE *stream, int64_t size);
/* For a thread that nobody will wait for. */
void os_thread_detach(os_thread thread);

#endif
