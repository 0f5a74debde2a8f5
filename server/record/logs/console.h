/* The log on stderr. */
#ifndef RECORD_LOGS_CONSOLE_H
#define RECORD_LOGS_CONSOLE_H

/* It lasts until the outputs stop. */
void log_console_add(void);

#endif
