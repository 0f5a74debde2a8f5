/* The little that the game needs from the operating system. */
#ifndef ARENA_PLATFORM_H
#define ARENA_PLATFORM_H

double platform_now_s(void);
void platform_sleep_s(double duration_s);
/* Throws away what `run` prints to stdout. */
void platform_run_silently(void (*run)(void));

#endif
