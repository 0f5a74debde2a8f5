/* Cutting files and detaching threads on POSIX. */
#include "os/streams.h"

#include <unistd.h>

bool os_stream_cut(FILE *stream, int64_t size)
{
    clearerr(stream);
    return fseeko(stream, size, SEEK_SET) == 0 && ftruncate(fileno(stream), size) == 0;
}

void os_thread_detach(os_thread thread)
{
    pthread_detach(thread);
}
