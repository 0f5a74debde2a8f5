/* Time, on Windows and on POSIX systems. */
#include "platform.h"

#ifdef _WIN32
#include <windows.h>

double platform_now_s(void)
{
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (double)count.QuadPart / (double)rate.QuadPart;
}

void platform_sleep_s(double duration_s)
{
    Sleep((DWORD)(duration_s * 1000));
}
#else
#include <time.h>

double platform_now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void platform_sleep_s(double duration_s)
{
    long long duration_ns = (long long)(duration_s * 1e9);
    nanosleep(&(struct timespec){duration_ns / 1000000000, duration_ns % 1000000000}, NULL);
}
#endif
