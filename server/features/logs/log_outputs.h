/* The outputs that may be slow: the game's own, and the console. Each has a bounded queue and a thread, so that
 * none can hold up the writer or another. */
#ifndef LOGS_LOG_OUTPUTS_H
#define LOGS_LOG_OUTPUTS_H

#include "porthole.h"

/* A queue holds as much as the journal, so that a burst which fitted there fits here too. */
void log_outputs_start(size_t journal_bytes);
/* Gives the outputs a short time to take the lines that are left, and ends them. */
void log_outputs_stop(void);

/* Adds an output of Porthole's own, which also gets the lines that other outputs log. `end` is called last, on its
 * thread. */
void log_outputs_add_own(const ph_log_output_desc *desc, void (*end)(void *user));
/* Adds the output that writes to stderr. It lasts until the outputs stop. */
void log_console_add(void);

/* Queues a line for the outputs that were there at `stamp` and take its channel. */
void log_outputs_post(const ph_log_entry *entry, uint64_t stamp);
void log_outputs_post_notice(const ph_log_entry *entry);
/* Sets a notice that every output gets, including those added later. NULL clears it. */
void log_outputs_set_trouble(const ph_log_entry *notice);
/* Wakes the outputs' threads, once all lines up to a stamp are posted. Posting alone wakes them only after every
 * 64 KiB. */
void log_outputs_wake(uint64_t posted_until);
/* Waits until the outputs have received what is queued. Returns false if the time ran out. */
bool log_outputs_wait(int64_t timeout_ns);

/* For the child of a fork. See server/core/fork.h. */
void log_outputs_forget_parent(void);

#endif
