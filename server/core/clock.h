/* The session's clock, and the anchors that convert the cycle counter to it. Any thread may call the last two
 * functions. The rest is for the writer. */
#ifndef CORE_CLOCK_H
#define CORE_CLOCK_H

#include "storage/journal/layout.h"

/* Chooses the counter, and makes this moment time 0 of the session. */
void clock_start(void);
/* Takes a new anchor, and stores the anchors in the journal for recovery. */
void clock_advance(void);
/* Reads the counter. If it has jumped, the anchors are advanced first, so that they fit every stamp up to now. */
uint64_t clock_read_counter(void);
/* The two anchors between which the counter's rate is measured. */
const journal_clock *clock_anchors(void);
/* Nanoseconds of monotonic time since clock_start. */
int64_t clock_now_ns(void);
/* Converts a reading of os_monotonic_ns to the same. */
int64_t clock_time_of(int64_t monotonic_ns);

#endif
