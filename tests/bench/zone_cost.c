/* What zones cost, as JSON. Usage:
 *   zone_cost calls           nanoseconds for each form of a zone, for its floor, and for a tick's reading of CPU time
 *   zone_cost paced FRAMES    100,000 zones a frame at 60 Hz, with default options */
#include <porthole.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { CALLS_PER_FRAME = 1000, FRAMES = 700, RING_WORDS = 1 << 17 };

static double now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void sleep_ns(double duration_ns)
{
    if (duration_ns > 0) {
        nanosleep(&(struct timespec){.tv_nsec = (long)duration_ns}, NULL);
    }
}

static inline uint64_t read_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t counter;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(counter));
    return counter;
#endif
}

/* The compiler must assume that this does anything, as the code in a real zone may. */
#define ANYTHING() __asm__ volatile("" : : : "memory")

#define FRAME_OF(name, ...)                         \
    static void name(void)                          \
    {                                               \
        for (int i = 0; i < CALLS_PER_FRAME; i++) { \
            __VA_ARGS__;                            \
        }                                           \
    }

static volatile uint64_t ring[RING_WORDS];
static size_t next_word;
static ph_zone_id interned;

/* The floor is two reads of the cycle counter and two stores. */
FRAME_OF(floor_frame, ring[next_word++ % RING_WORDS] = read_counter(); ANYTHING();
         ring[next_word++ % RING_WORDS] = read_counter())
FRAME_OF(scoped_frame, PH_ZONE("scoped"); ANYTHING())
FRAME_OF(pair_frame, PH_ZONE_BEGIN("pair"); ANYTHING(); PH_ZONE_END())
FRAME_OF(flat_frame, ph_zone_end(ph_zone_begin(interned)))
FRAME_OF(named_frame, PH_ZONE_ID(ph_zone_intern("a name from run time")); ANYTHING())
FRAME_OF(number_frame, PH_ZONE("number"); PH_ZONE_NUMBER(i))
FRAME_OF(text_frame, PH_ZONE("text"); PH_ZONE_TEXT("cell %d", i))

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count / 2];
}

/* The forms take turns, so that a change in the machine's speed touches all alike. */
static void time_calls(void)
{
    static const struct {
        const char *name;
        void (*frame)(void);
    } forms[] = {{"floor", floor_frame}, {"scoped", scoped_frame}, {"pair", pair_frame}, {"flat", flat_frame},
                 {"named", named_frame}, {"number", number_frame}, {"text", text_frame}};
    enum { FORM_COUNT = sizeof forms / sizeof *forms };
    static double costs_ns[FORM_COUNT][FRAMES];
    static double ticks_ns[2][FRAMES];
    interned = ph_zone_intern("flat");
    for (int frame = 0; frame < FRAMES; frame++) {
        for (size_t form = 0; form < FORM_COUNT; form++) {
            sleep_ns(300e3);
            double start_ns = now_ns(CLOCK_MONOTONIC);
            forms[form].frame();
            costs_ns[form][frame] = (now_ns(CLOCK_MONOTONIC) - start_ns) / CALLS_PER_FRAME;
        }
        /* A tick reads the thread's CPU time only while zones are on. The poll warms the caches for both kinds. */
        ph_set_switch(PH_SWITCH_PROFILE, frame % 2 == 0);
        ph_poll(PH_DEFAULT_WORLD);
        double start_ns = now_ns(CLOCK_MONOTONIC);
        ph_tick(PH_DEFAULT_WORLD);
        ticks_ns[frame % 2][frame / 2] = now_ns(CLOCK_MONOTONIC) - start_ns;
        ph_set_switch(PH_SWITCH_PROFILE, true);
    }
    printf("{\"cpuReading\": %.0f", median(ticks_ns[0], FRAMES / 2) - median(ticks_ns[1], FRAMES / 2));
    for (size_t form = 0; form < FORM_COUNT; form++) {
        printf(", \"%s\": %.2f", forms[form].name, median(costs_ns[form], FRAMES));
    }
}

static double resident_mib(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (file != NULL && fgets(line, sizeof line, file) == NULL) {
        line[0] = '\0';
    }
    if (file != NULL) {
        fclose(file);
    }
    return strtod(line + strcspn(line, " "), NULL) * (double)sysconf(_SC_PAGESIZE) / (1 << 20);
}

/* A frame has 50 systems, each of 100 entities with up to 37 parts, among 200 names. Returns how many zones it had. */
static long run_frame(const ph_zone_id *ids, uint32_t *random)
{
    long count = 0;
    for (int system = 0; system < 50; system++, count++) {
        PH_ZONE_ID(ids[system]);
        for (int entity = 0; entity < 100; entity++, count++) {
            PH_ZONE_ID(ids[50 + system]);
            *random = *random * 1664525 + 1013904223;
            for (uint32_t part = 0; part <= (*random >> 16) % 37; part++, count++) {
                PH_ZONE_ID(ids[100 + (2 * (uint32_t)system + part % 3) % 100]);
                for (uint32_t work = (*random >> part % 16) % 32; work > 0; work--) {
                    ANYTHING();
                }
            }
        }
    }
    return count;
}

static void run_paced(int frames, double mib_before)
{
    ph_zone_id ids[200];
    for (int i = 0; i < 200; i++) {
        char name[16];
        snprintf(name, sizeof name, "zone %d", i);
        ids[i] = ph_zone_intern(name);
    }
    uint32_t random = 1;
    long count = 0;
    double halfway_mib = 0;
    double start_ns = now_ns(CLOCK_MONOTONIC);
    double others_before_ns = now_ns(CLOCK_PROCESS_CPUTIME_ID) - now_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int frame = 1; frame <= frames; frame++) {
        count += run_frame(ids, &random);
        ph_tick(PH_DEFAULT_WORLD);
        if (frame == frames / 2) {
            halfway_mib = resident_mib() - mib_before;
        }
        sleep_ns(start_ns + frame * 1e9 / 60 - now_ns(CLOCK_MONOTONIC));
    }
    ph_flush();
    double others_ns = now_ns(CLOCK_PROCESS_CPUTIME_ID) - now_ns(CLOCK_THREAD_CPUTIME_ID) - others_before_ns;
    printf("{\"zones\": %ld, \"writerCores\": %.3f, \"halfwayMib\": %.1f, \"endMib\": %.1f", count,
           others_ns / (frames * 1e9 / 60), halfway_mib, resident_mib() - mib_before);
}

int main(int argc, char **argv)
{
    double mib_before = resident_mib();
    if (argc < 2 || ph_start(NULL) != PH_OK) {
        fprintf(stderr, "usage: zone_cost calls | paced FRAMES. %s\n", ph_last_error());
        return 2;
    }
    if (argc > 2 && strcmp(argv[1], "paced") == 0) {
        run_paced((int)strtol(argv[2], NULL, 10), mib_before);
    } else {
        time_calls();
    }
    printf(", \"dropped\": %llu, \"path\": \"%s\"}\n", (unsigned long long)ph_dropped(), ph_session_path());
    ph_stop();
    return 0;
}
