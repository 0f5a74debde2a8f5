/* The processor's watchpoints, which stop a thread just after it has written to an address. They exist for x86-64 on
 * Linux and Windows, cover every thread of the process, and cost nothing until they are hit. */
#ifndef OS_WATCHPOINTS_H
#define OS_WATCHPOINTS_H

#include "server/os/os.h"
#include "server/os/unwind.h"

enum { OS_WATCHPOINTS = 4, OS_WATCHED_THREADS = 4096 };

/* It covers 1, 2, 4 or 8 bytes at a multiple of that size. A size of 0 means that it is not in use. */
typedef struct os_watchpoint {
    uintptr_t address;
    unsigned size;
} os_watchpoint;

/* Gives the watchpoints that cover exactly these bytes, and returns their number. Only `room` of them are stored. */
size_t os_watch_cover(uintptr_t address, size_t size, os_watchpoint *points, size_t room);

/* One instruction's write. */
typedef struct os_watch_hit {
    uintptr_t addresses[OS_WATCHPOINTS]; /* Those of the watchpoints that it touched, and 0 for the others. */
    uint32_t thread;
    os_registers registers; /* They are as the instruction left them. */
    uintptr_t thread_locals_offset;
} os_watch_hit;

/* Runs for one hit at a time, while the writing thread waits. That thread may hold any lock, so this must take none,
 * and must not allocate. */
typedef void os_watch_handler(const os_watch_hit *hit);

/* Replaces all watchpoints, and returns once every thread has them, or after a second. Calls must not overlap, and must
 * all give the same handler. On failure no watchpoint is set. */
bool os_watch_set(const os_watchpoint points[OS_WATCHPOINTS], os_watch_handler *handler, failure *why);
/* Call it now and then while a watchpoint is set, but not during os_watch_set. It fails as that does. */
bool os_watch_maintain(failure *why);
/* On Linux, whether this process is the one that serves the watchpoints, and so is no debugger. */
bool os_watch_is_tracer(uint32_t process);
/* On Linux, whether a SIGTRAP with this si_code is a hit, which reaches the game only if that process is killed. */
bool os_watch_is_stray_hit(int code);
/* Removes all watchpoints, and ends whatever served them. */
void os_watch_stop(void);
/* For the child of a fork, which has no watchpoints. */
void os_watch_forget_parent(void);

/* For a handler: removes the watchpoints that start within these bytes. */
void os_watch_drop(uintptr_t address, size_t size);
/* For a handler: reads the writing thread's copy of one of Porthole's thread-locals. */
bool os_watch_read_thread_local(const os_watch_hit *hit, const void *variable, void *to, size_t size);

/* ---- For the platforms' own files ---- */

/* The debug registers DR0 to DR3, and DR7. */
typedef struct debug_registers {
    uint64_t addresses[OS_WATCHPOINTS];
    uint64_t control;
} debug_registers;

/* The watchpoints that threads should have. Each change raises the version, which publishes it. */
extern _Atomic uint32_t watch_version;
/* Returns the new version. */
uint32_t watch_want(const os_watchpoint points[OS_WATCHPOINTS]);
debug_registers watch_wanted_registers(void);
/* Fills in the hit's addresses from the thread's registers and its DR6. Returns false if none was hit. */
bool watch_decode_hit(os_watch_hit *hit, const debug_registers *registers, uint64_t status);

#endif
