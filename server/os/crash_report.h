/* What the platforms' crash handlers share: one report, however many threads crash. It is safe in a signal handler. */
#ifndef OS_CRASH_REPORT_H
#define OS_CRASH_REPORT_H

#include "server/os/crash.h"
#include "server/os/stack.h"

void crash_reporting_start(const os_crash_hook *hook);
/* Waits for a report that is under way. Returns false if reporting was not on. */
bool crash_reporting_stop(void);
/* For the child of a fork: turns reporting off, without waiting for threads that only the parent has. */
void crash_reporting_abandon(void);
bool crash_is_reporting_on(void);

/* Appends the cause, and the stack if that is wanted. */
typedef void crash_describer(os_text *out, const void *cause, bool with_stack);

/* Describes the first crash and hands it to the hook. A thread that crashes later waits for that. `stack_pointer` is
 * the thread's when it crashed. If that lies inside the game's handler, as when that calls abort, the fault that it was
 * handling is reported instead. */
void crash_report(crash_describer *describe, const void *cause, uintptr_t stack_pointer);

/* What shows whether a thread is still inside the game's handler. */
typedef struct crash_handling {
    uintptr_t frame;     /* An address in the frame that calls the handler. */
    uintptr_t stack_end; /* The lowest address of that stack, or 0 where it is not known. */
    int blocked_signal;  /* A signal that the thread blocks for as long as the handler runs, or 0. */
} crash_handling;

/* Call it before the game's handler. The fault is pending until its thread turns out to have survived. */
void crash_set_pending(crash_describer *describe, const void *cause, crash_handling handling);

typedef enum crash_progress { HANDLER_UNKNOWN, HANDLER_RUNNING, HANDLER_LEFT } crash_progress;
/* Says whether another thread is still inside the game's handler. Each platform defines this. */
crash_progress crash_progress_of(uint32_t thread, const crash_handling *handling);

/* Ends a description that has its cause: adds the explanation, and the stack from `innermost` if that is wanted. */
void crash_append_details(os_text *out, const void *innermost, bool with_stack);
/* Appends the C++ exception that led to an abort, if one did. */
void crash_append_exception(os_text *out);

#endif
