/* Catching a crash. */
#ifndef OS_CRASH_H
#define OS_CRASH_H

/* Gives the calling thread room to handle its own stack overflow, where the hook is installed. */
void os_crash_prepare_thread(void);

#endif
