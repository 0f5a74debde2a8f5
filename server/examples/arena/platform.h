/* The little that the game needs from the operating system. */
#ifndef ARENA_PLATFORM_H
#define ARENA_PLATFORM_H

double platform_now_s(void);
void platform_sleep_s(double duration_s);

#endif
