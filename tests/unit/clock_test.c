/* Times are right on machines whose cycle counters are not.
 *
 * The processor is told to trap each reading of the counter, which the handler below then answers. This program's own
 * fopen says which clock the system trusts, and its own clock_gettime keeps the C library away from the counter. */
#include "support/game.h"

#include "server/os/os.h"

#if defined(__linux__) && defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__)

#include <signal.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TICKS_PER_NS = 3 };

static _Atomic(const char *) clock_source;
static _Atomic int64_t counter_lead_ns;
static _Thread_local int64_t core_lead_ns;
static _Thread_local int readings;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    return (int)syscall(SYS_clock_gettime, clock, now);
}

FILE *fopen(const char *path, const char *mode)
{
    const char *source = clock_source;
    return strstr(path, "current_clocksource") != NULL ? fmemopen((void *)source, strlen(source), "r")
                                                       : fopen64(path, mode);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* The kernel's own code for the clock is mapped into the process, and the C library also calls it directly. */
static bool is_in_kernel_code(const char *instruction)
{
    enum { MAX_VDSO_BYTES = 64 << 10 };
    return (uintptr_t)instruction - getauxval(AT_SYSINFO_EHDR) < MAX_VDSO_BYTES;
}

static int64_t read_true_counter(void)
{
    prctl(PR_SET_TSC, PR_TSC_ENABLE);
    int64_t counter = (int64_t)__builtin_ia32_rdtsc();
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
    return counter;
}

static void answer_for_counter(int number, siginfo_t *info, void *context)
{
    (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const char *instruction = (const char *)registers[REG_RIP]; /* NOLINT(performance-no-int-to-ptr) */
    bool is_rdtscp = memcmp(instruction, "\x0F\x01\xF9", 3) == 0;
    if (!is_rdtscp && memcmp(instruction, "\x0F\x31", 2) != 0) {
        signal(number, SIG_DFL);
        return;
    }
    int64_t counter;
    if (is_in_kernel_code(instruction)) {
        counter = read_true_counter();
    } else {
        counter = (os_monotonic_ns() + counter_lead_ns + core_lead_ns) * TICKS_PER_NS;
        readings++;
    }
    registers[REG_RAX] = counter & UINT32_MAX;
    registers[REG_RDX] = counter >> 32;
    registers[REG_RIP] += is_rdtscp ? 3 : 2;
}

static void start_on_machine(const char *source)
{
    clock_source = source;
    counter_lead_ns = 3600 * NS_PER_S;
    core_lead_ns = 0;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer_for_counter, .sa_flags = SA_SIGINFO}, NULL);
    if (prctl(PR_SET_TSC, PR_TSC_SIGSEGV) != 0) {
        print_message("This system cannot trap the cycle counter\n");
        skip();
    }
    game_start((ph_config){.no_crash_hook = true});
    ph_flush();
}

/* What the monotonic clock says that a span lasted, and the zone of the same name. */
typedef struct bounds {
    int64_t least_ns, most_ns;
} bounds;

static bounds record_span(const char *name, int64_t core_lead_at_end_ns)
{
    int64_t before_ns = os_monotonic_ns();
    ph_span span = ph_span_begin(ph_in(PH_DEFAULT_WORLD), "Test", name, "span");
    ph_zone zone = ph_zone_begin_inline_(ph_zone_intern(name));
    int64_t inside_ns = os_monotonic_ns();
    os_sleep_ns(5 * NS_PER_MS);
    int64_t least_ns = os_monotonic_ns() - inside_ns;
    core_lead_ns = core_lead_at_end_ns;
    ph_zone_end_inline_(zone);
    ph_span_close(span);
    return (bounds){least_ns, os_monotonic_ns() - before_ns};
}

/* A trapped reading is slow, which makes the counter's rate less exact than on a real machine. */
static void assert_lasted(const char *name, bounds expected)
{
    assert_in_range(sql_number("SELECT duration_ns FROM spans WHERE category = '%s'", name), expected.least_ns / 2,
                    expected.most_ns * 2);
    assert_in_range(sql_number("SELECT duration_ns FROM zones WHERE name = '%s'", name), expected.least_ns / 2,
                    expected.most_ns * 2);
}

/* It comes before the test's end, where cmocka takes the signal back. */
static void stop_machine(void)
{
    ph_stop();
    prctl(PR_SET_TSC, PR_TSC_ENABLE);
}

static void assert_spans_cross_skewed_cores(void)
{
    bounds ahead = record_span("ahead", 3 * NS_PER_S);
    bounds back = record_span("back", 0);
    assert_lasted("ahead", ahead);
    assert_lasted("back", back);
}

static bool reads_counter(void)
{
    int before = readings;
    ph_marker("now");
    return readings > before;
}

static void cores_that_differ_do_not_matter_where_the_system_has_another_clock(void **state)
{
    (void)state;
    start_on_machine("hpet\n");
    assert_spans_cross_skewed_cores();
    stop_machine();
}

static void the_counter_is_given_up_when_the_system_gives_it_up(void **state)
{
    (void)state;
    start_on_machine("tsc\n");
    assert_true(reads_counter());
    int64_t before_ns = os_monotonic_ns();
    ph_span across = ph_span_begin(ph_in(PH_DEFAULT_WORLD), "Test", "across", "span");
    PH_ZONE_BEGIN("across");
    int64_t inside_ns = os_monotonic_ns();
    clock_source = "hpet\n";
    while (reads_counter()) {
        os_sleep_ns(20 * NS_PER_MS);
    }
    int64_t least_ns = os_monotonic_ns() - inside_ns;
    PH_ZONE_END();
    ph_span_close(across);
    assert_lasted("across", (bounds){least_ns, os_monotonic_ns() - before_ns});
    assert_spans_cross_skewed_cores();
    stop_machine();
}

static void a_counter_that_runs_on_in_suspend_changes_no_span(void **state)
{
    (void)state;
    start_on_machine("tsc\n");
    bounds before = record_span("before", 0);
    counter_lead_ns += 600 * NS_PER_S;
    bounds after = record_span("after", 0);
    assert_lasted("before", before);
    assert_lasted("after", after);
    assert_lasted("later", record_span("later", 0));
    counter_lead_ns += 8 * 3600 * NS_PER_S; /* This is more than a zone's word can tell from a step back. */
    assert_lasted("next day", record_span("next day", 0));
    assert_true(sql_number("SELECT end_ns FROM session") < 600 * NS_PER_S);
    stop_machine();
}

static void a_counter_that_starts_again_after_suspend_keeps_its_rate(void **state)
{
    (void)state;
    start_on_machine("tsc\n");
    bounds before = record_span("before", 0);
    counter_lead_ns = 0;
    bounds after = record_span("after", 0);
    assert_lasted("before", before);
    assert_lasted("after", after);
    assert_lasted("later", record_span("later", 0));
    assert_true(sql_number("SELECT end_ns FROM session") < 600 * NS_PER_S);
    stop_machine();
}

int main(void)
{
    clock_source = "";
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(cores_that_differ_do_not_matter_where_the_system_has_another_clock),
        SCRATCH_TEST(the_counter_is_given_up_when_the_system_gives_it_up),
        SCRATCH_TEST(a_counter_that_runs_on_in_suspend_changes_no_span),
        SCRATCH_TEST(a_counter_that_starts_again_after_suspend_keeps_its_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

int main(void)
{
    puts("Skipped: the cycle counter is emulated only on Linux for x86-64, with glibc and no sanitizer");
    return 0;
}

#endif
