/* Catching a crash on its way to the core dump, and telling it from a fault that the game's own handler deals with. */
#ifndef OS_CRASH_H
#define OS_CRASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct os_text;

/* Both run in a signal handler or an exception filter. A description has the cause on its first line, and then the
 * stack. */
typedef struct os_crash_hook {
    /* The process is about to end. Only the first crash is reported. */
    void (*report)(const char *description);
    /* The game's own handler has this fault, and may end the process without coming back. It holds until the next
     * call, where "" means that there is none. It must be quick, as some runtimes fault in their normal work. */
    void (*set_pending)(const char *description);
} os_crash_hook;

/* These two add to every fault that is described, on its own thread and in the signal handler. The explainer may append
 * to the cause, with no newline. The stack hook gets the frames as addresses inside their instructions, innermost
 * first. It is never run by two threads at once, nor beside `report`. */
void os_crash_set_explainer(void (*explain)(struct os_text *out));
void os_crash_set_stack_hook(void (*take)(const uint64_t *addresses, size_t count, bool is_cut));

/* Installs the handlers, and chains to any that the game already has. */
void os_crash_install(const os_crash_hook *hook);
/* Puts the game's handlers back, and waits for a report that is under way. It is safe to call when nothing is
 * installed. If it is called inside the game's handler, it first reports that fault, as the handler is then shutting
 * the game down. */
void os_crash_uninstall(void);
/* Gives the calling thread room to handle its own stack overflow, where the hook is installed. */
void os_crash_prepare_thread(void);
#ifndef _WIN32
/* Gives the calling thread an alternate signal stack until it ends, unless it has one. */
void posix_give_signal_stack(void);
#endif
/* Notes that the calling thread is running the game's code. That proves that it has survived a fault whose handler
 * jumped out. */
void os_crash_note_alive(void);
/* Drops the pending faults that other threads have evidently survived. Call it several times a second. */
void os_crash_review(void);

/* For a signal handler: creates a file of `file_size` bytes that starts with `data`. On POSIX, runs of
 * zeros take no room on the disk. */
void os_crash_save(const char *path, const void *data, size_t size, size_t file_size);

#endif
