/* Starts and stops the profiler twice by hand. It is built with TRACY_MANUAL_LIFETIME. */
#include <tracy/TracyC.h>

#include <stdio.h>

static void play(const char *text)
{
    TracyCZone(zone, 1);
    TracyCMessageL(text);
    TracyCZoneEnd(zone);
    TracyCFrameMarkNamed("Physics");
    printf("%d%d ", TracyCIsStarted, ___tracy_profiler_started());
}

int main(void)
{
    play("before");
    ___tracy_startup_profiler();
    play("first");
    ___tracy_shutdown_profiler();
    play("between");
    ___tracy_startup_profiler();
    play("second");
    return 0;
}
