/* Getting along with the game's other threads, which Porthole cannot lock out. */
#ifndef OS_OTHER_THREADS_H
#define OS_OTHER_THREADS_H

#include <stdbool.h>
#include <stddef.h>

/* Offers this core to another thread that is ready to run. If there is none, the caller continues at once. */
void os_yield_core(void);
/* Copies memory that another thread may unmap meanwhile. The kernel does the reading, so a bad address returns false
 * and does not crash. It always returns false on a system that lacks or forbids such a call. */
bool os_copy_if_mapped(void *to, const void *from, size_t size);

#ifndef _WIN32
/* Whether the calling thread is one of Porthole's and not the game's, as os_thread_adopt has made it. */
bool posix_is_adopted_thread(void);
#endif

#endif
