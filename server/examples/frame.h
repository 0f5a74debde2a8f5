/* Stands in for a game's own frame pacing, as standard C has no way to sleep that every system offers. */
#ifndef EXAMPLES_FRAME_H
#define EXAMPLES_FRAME_H

#ifdef _WIN32
#include <windows.h>
#else
#include <time.h>
#endif

static inline void wait_for_frame(void)
{
#ifdef _WIN32
    Sleep(16);
#else
    nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
#endif
}

#endif
