/* The stacks that go with errors and with faults. */
#ifndef STACKS_ERROR_STACKS_H
#define STACKS_ERROR_STACKS_H

#include "server/core/record.h"

/* Prepares for a new session. */
void error_stacks_start(void);
/* Gives the calling thread's stack to the error that it has just recorded, unless there have been too many lately. */
void error_stacks_offer(const record_head *error, uint64_t site_key);
/* Gives it to the log line that it has just recorded, however many there have been. */
void error_stacks_attach(void);

#endif
