/* What the platforms' crash handlers share: one report, however many threads crash. Fit for a signal handler. */
#ifndef OS_CRASH_REPORT_H
#define OS_CRASH_REPORT_H

#include "os/crash.h"
#include "os/stack.h"

void crash_reporting_start(const os_crash_hook *hook);
/* Waits for a report that is under way. False where reporting was not on. */
bool crash_reporting_stop(void);
bool crash_is_reporting_on(void);

/* Has the first crash described and handed to the hook. A later one waits for that. */
void crash_report(void (*describe)(os_text *out, const void *cause), const void *cause);
/* Tells of the C++ exception that led to an abort, if one did. */
void crash_append_exception(os_text *out);

#endif
