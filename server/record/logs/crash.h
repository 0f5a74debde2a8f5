/* Logging the game's crash. */
#ifndef RECORD_LOGS_CRASH_H
#define RECORD_LOGS_CRASH_H

void log_crash_start(void);
void log_crash_stop(void);

#endif
