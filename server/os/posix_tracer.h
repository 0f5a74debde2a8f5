/* The tracer is the process that serves watchpoints on Linux. It sets them with ptrace, which needs no privilege, while
 * Debian, Ubuntu and Docker refuse perf_event_open. It also sees hits on threads that block every signal.
 *
 * A process cannot trace itself, so this is a clone that shares the game's memory and descriptors. It copies nothing,
 * runs no fork handlers, and is invisible to the game's wait and SIGCHLD. It borrows the stack and the thread-locals of
 * a host thread, which sleeps until it ends. It makes raw system calls, as a sanitizer's wrappers would take it for a
 * thread. */
#ifndef OS_POSIX_TRACER_H
#define OS_POSIX_TRACER_H

#include "server/os/watchpoints.h"

/* What the game's process and the tracer share. SIGCHLD wakes the tracer after a change. */
typedef struct tracer_link {
    os_watch_handler *handler;
    int game;
    _Atomic int asking_thread; /* It is alive, so a failure to trace it is a refusal. It may be 0. */
    bool is_taking_over;       /* The tracer before this one was killed, and has left its watchpoints behind. */
    atomic_bool should_end;
    _Atomic int error;             /* The errno of the last refusal. E2BIG is for too many threads. */
    _Atomic uint32_t done_version; /* Every thread has this watch_version. It is a futex, and publishes `error`. */
} tracer_link;

/* The tracer's work. `host` is the one thread that it leaves alone. */
void tracer_run(tracer_link *link, int host);

#endif
