/* Catching a crash on its way to the game's own handler and the core dump. */
#ifndef OS_CRASH_H
#define OS_CRASH_H

#include <stddef.h>

/* Both run in a signal handler or an exception filter, on one thread at a time. */
typedef struct os_crash_hook {
    /* The description has the cause on its first line, and then the stack. Only the first crash is reported. */
    void (*report)(const char *description);
    /* The game's own handler has dealt with it, so that it was no crash after all. */
    void (*carry_on)(void);
} os_crash_hook;

void os_crash_install(const os_crash_hook *hook);
/* Puts the game's handlers back, and waits for a report that is under way. It need not be installed. */
void os_crash_uninstall(void);
/* Gives the calling thread room to handle its own stack overflow, where the hook is installed. */
void os_crash_prepare_thread(void);
/* Tells that the calling thread runs the game's code, which is news where a handler jumped out of its crash. */
void os_crash_note_alive(void);

/* For a signal handler: creates a file of `file_size` bytes that starts with `data`. */
void os_crash_save(const char *path, const void *data, size_t size, size_t file_size);

#endif
