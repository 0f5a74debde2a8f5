/* Prints what an event and a log line with the same three arguments cost, in ns, taken in turns. */
#include <porthole.h>

#include <stdio.h>
#include <time.h>

enum { ROUNDS = 41, CALLS = 20000 };

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void record_events(const char *name)
{
    for (int i = 0; i < CALLS; i++) {
        PH_EVENT(ph_in(PH_DEFAULT_WORLD), "Bench", "Hit", PH_INFO, "%s hit for %d at %f", name, i, i * 0.5);
    }
}

static void record_lines(const char *name)
{
    for (int i = 0; i < CALLS; i++) {
        PH_LOG(PH_CHANNEL_GAME, PH_INFO, "%s hit for %d at %f", name, i, i * 0.5);
    }
}

static double cost_ns(void (*record)(const char *))
{
    ph_flush();
    double start_ns = now_ns();
    record("bot");
    return (now_ns() - start_ns) / CALLS;
}

int main(void)
{
    if (ph_start(&(ph_config){.app = "bench", .port = PH_PORT_NONE}) != PH_OK) {
        return 1;
    }
    for (int round = 0; round < ROUNDS; round++) {
        double event_ns = cost_ns(record_events);
        printf("%f %f\n", event_ns, cost_ns(record_lines));
    }
    uint64_t dropped = ph_dropped();
    ph_stop();
    return dropped != 0;
}
