/* Time, on Windows and on POSIX systems. */
#include "platform.h"

#include <fcntl.h>
#include <stdio.h>

#ifdef _WIN32
#include <io.h>
#include <windows.h>

#define NULL_DEVICE "NUL"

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
#include <unistd.h>

#define NULL_DEVICE "/dev/null"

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

void platform_run_silently(void (*run)(void))
{
    fflush(stdout);
    int original = dup(1);
    int nowhere = open(NULL_DEVICE, O_WRONLY);
    dup2(nowhere, 1);
    run();
    fflush(stdout);
    dup2(original, 1);
    close(nowhere);
    close(original);
}
