/* Naming a place in the program's code. */
#ifndef OS_SYMBOLS_H
#define OS_SYMBOLS_H

#include "os/stack.h"

/* Appends "function (module+0x1234)", with an offset that addr2line takes, or as much of that as is known.
 * Fit for a signal handler. */
void os_append_code_place(os_text *out, uintptr_t address);

#endif
