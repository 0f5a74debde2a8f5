/* Recording log lines. */
#ifndef RECORD_LOGS_LINES_H
#define RECORD_LOGS_LINES_H

/* For a new session, in which each soft assertion reports once more. */
void log_lines_reset(void);

#endif
