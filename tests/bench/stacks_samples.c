/* What samples cost a busy thread, and how much room they take. Usage: stacks_samples STACK_KIB SECONDS
 *
 * The cost is far below the noise between two runs, so it is measured directly: the thread reads the cycle counter in a
 * loop, and adds up the gaps. It does so by turns with the sample's signal blocked and not, so that the gaps which the
 * system causes anyway cancel out. A gap long enough for another thread to have run is left out of both.
 *
 * Then it runs through thousands of different stacks for SECONDS, and prints its session's path for that to be weighed.
 */
#include <porthole.h>

#include <stdio.h>
#include <stdlib.h>

#if defined(__linux__) && defined(__x86_64__)

#include <signal.h>
#include <time.h>

enum { ROUNDS = 60, ROUND_NS = 50000000, LEAST_GAP_NS = 400, MOST_GAP_NS = 150000 };

static volatile unsigned sum;
static unsigned random_state = 1;

static long long now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Returns the fraction of a round that went to interruptions. */
static double measure_round(int how)
{
    sigset_t sample;
    sigemptyset(&sample);
    sigaddset(&sample, SIGURG);
    sigprocmask(how, &sample, NULL);
    long long lost_ns = 0;
    long long run_ns = 0;
    for (long long last_ns = now_ns(CLOCK_MONOTONIC); run_ns < ROUND_NS;) {
        long long gap_ns = now_ns(CLOCK_MONOTONIC) - last_ns;
        last_ns += gap_ns;
        if (gap_ns < MOST_GAP_NS) {
            run_ns += gap_ns;
            lost_ns += gap_ns > LEAST_GAP_NS ? gap_ns : 0;
        }
    }
    return (double)lost_ns / (double)run_ns;
}

static __attribute__((noinline)) void measure_cost(size_t stack_bytes)
{
    volatile char *locals = __builtin_alloca(stack_bytes + 1);
    for (size_t i = 0; i <= stack_bytes; i += 64) {
        locals[i] = 1;
    }
    printf("[");
    for (int round = 0; round < ROUNDS; round++) {
        double without = measure_round(SIG_BLOCK);
        printf("%s%g", round > 0 ? ", " : "", measure_round(SIG_UNBLOCK) - without);
    }
    puts("]");
}

#define TIMES_4(code) code code code code
#define TIMES_64(code) TIMES_4(TIMES_4(TIMES_4(code)))

/* As in a game, a stack is 24 deep, its outer frames vary little, and hardly any two samples are at one address. */
/* NOLINTNEXTLINE(readability-function-size): it needs thousands of addresses */
static __attribute__((noinline)) void run_systems(int depth)
{
    if (depth == 0) {
        TIMES_64(TIMES_64(sum += 3;))
        return;
    }
    random_state = random_state * 1664525 + 1013904223;
    if (depth % 2 == 0 && depth <= 20 && random_state >> 31) {
        run_systems(depth - 1);
        sum += 1;
    } else {
        sum += 2;
        run_systems(depth - 1);
        sum += 2;
    }
}

int main(int argc, char **argv)
{
    if (argc != 3 ||
        ph_start(&(ph_config){.app = "samples", .port = PH_PORT_NONE, .hang_seconds = PH_NEVER}) != PH_OK) {
        return 1;
    }
    ph_tick(PH_DEFAULT_WORLD);
    long long seconds = strtol(argv[2], NULL, 10);
    if (seconds == 0) {
        measure_cost((size_t)strtol(argv[1], NULL, 10) << 10);
    }
    for (long long end_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) + seconds * 1000000000;
         now_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns;) {
        for (int i = 0; i < 100; i++) {
            run_systems(24);
        }
    }
    ph_stop();
    puts(ph_session_path());
    return 0;
}

#else

int main(void)
{
    return 1;
}

#endif
