/* Reads a thread's CPU time and context switches. */
#include "server/os/usage.h"

#include "server/os/os.h"

#ifdef _WIN32

/* Windows counts a thread's time in steps of 15.6 ms. */
bool os_thread_usage(os_usage *usage)
{
    (void)usage;
    return false;
}

#else

#include <sys/resource.h>
#include <time.h>

/* The times of getrusage are only as fresh as the scheduler's last tick, so the clock is read too. */
bool os_thread_usage(os_usage *usage)
{
    struct timespec time;
    if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time) != 0) {
        return false;
    }
    *usage = (os_usage){time.tv_sec * NS_PER_S + time.tv_nsec, -1, -1};
#ifdef RUSAGE_THREAD
    struct rusage counts;
    if (getrusage(RUSAGE_THREAD, &counts) == 0) {
        usage->voluntary_switches = counts.ru_nvcsw;
        usage->involuntary_switches = counts.ru_nivcsw;
    }
#endif
    return true;
}

#endif
