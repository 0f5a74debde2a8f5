/* Stopping another thread for a moment, for a sample or to set its watchpoints.
 *
 * Only Porthole's own threads may do this. One of the game's may itself be suspended at any time, by a garbage
 * collector or for a sample, and two threads that suspend each other both stay so. */
#ifndef OS_WIN32_SUSPEND_H
#define OS_WIN32_SUSPEND_H

#include "server/os/win32.h"

/* Call it before the first win32_suspend. */
void win32_prepare_to_suspend(void);
/* Like SuspendThread. Unless it returns -1, call win32_resume next, and only the kernel before that: the thread may
 * hold any lock. */
DWORD win32_suspend(HANDLE thread);
void win32_resume(HANDLE thread);

bool win32_is_wine(void);
/* Wine's handler for a watchpoint's hit asks its server for the thread's registers. If the thread is being suspended,
 * that waits for a signal which the handler has blocked, and so for ever. Under Wine a process therefore has samples,
 * or with this variable watchpoints, and never both. */
#define WIN32_WINE_WATCHPOINTS "PORTHOLE_WINE_WATCHPOINTS"
bool win32_has_wine_watchpoints(void);

#endif
