/* Porthole's turns at DbgHelp, which only one thread may use at a time. */
#ifndef OS_WIN32_DBGHELP_H
#define OS_WIN32_DBGHELP_H

#include "server/os/win32.h"

#include <dbghelp.h>

/* Waits for Porthole's other threads and sets the options. Returns the game's, which win32_leave_dbghelp puts back. */
DWORD win32_enter_dbghelp(void);
void win32_leave_dbghelp(DWORD games_options);

#endif
