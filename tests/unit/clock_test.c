/* Times are right on machines whose cycle counters are not.
 *
 * The processor is told to trap each reading of the counter, which the handler below then answers. This program's own
 * fopen says which clock the system trusts, and its own clock_gettime keeps the C library away from the counter. */
#include "support/game.h"

#include "server/core/writer.h"
#include "server/os/os.h"

#if defined(__linux__) && defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__)

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TICKS_PER_NS = 3 };
#define HOUR_NS (3600 * NS_PER_S)

static _Atomic(const char *) clock_source;
static _Atomic int64_t counter_lead_ns;
static _Thread_local int64_t core_lead_ns;
static _Thread_local int readings;
/* The writer counts this down with each of its readings. At 0 it stands still, until this is changed. */
static _Atomic int readings_to_hold = -1;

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

static void hold_writer_if_due(void)
{
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    if (strcmp(name, "porthole-writer") == 0 && readings_to_hold > 0) {
        for (readings_to_hold--; readings_to_hold == 0;) {
            os_sleep_ns(NS_PER_MS);
        }
    }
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
        hold_writer_if_due();
    }
    registers[REG_RAX] = counter & UINT32_MAX;
    registers[REG_RDX] = counter >> 32;
    registers[REG_RIP] += is_rdtscp ? 3 : 2;
}

static void start_on_machine(const char *source)
{
    clock_source = source;
    counter_lead_ns = 1000 * HOUR_NS;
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
static void assert_duration(const char *kind, const char *name, int64_t duration_ns, bounds expected)
{
    if (duration_ns < expected.least_ns / 2 || duration_ns > expected.most_ns * 2) {
        fail_msg("The %s \"%s\" has %" PRId64 " ns, and lasted %" PRId64, kind, name, duration_ns, expected.least_ns);
    }
}

static void assert_lasted(const char *name, bounds expected)
{
    assert_duration("span", name, sql_number("SELECT duration_ns FROM spans WHERE category = '%s'", name), expected);
    assert_duration("zone", name, sql_number("SELECT duration_ns FROM zones WHERE name = '%s'", name), expected);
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
    counter_lead_ns += 8 * HOUR_NS; /* This is more than a zone's word can tell from a step back. */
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

static void count_line(const ph_log_entry *entry, void *count)
{
    (void)entry;
    atomic_fetch_add((_Atomic int *)count, 1);
}

static void log_outputs_go_on_after_the_counter_starts_again(void **state)
{
    (void)state;
    start_on_machine("tsc\n");
    static _Atomic int early, late;
    ph_log_output_add(&(ph_log_output_desc){.write = count_line, .user = &early});
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "Before");
    ph_flush();
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "Unread");
    ph_log_output_add(&(ph_log_output_desc){.write = count_line, .user = &late});
    counter_lead_ns = 0;
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "After");
    assert_true(ph_log_flush(60000));
    counter_lead_ns = 400 * HOUR_NS; /* Another jump, after which the first is forgotten. */
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "Later");
    assert_true(ph_log_flush(60000));
    assert_int_equal(early, 4);
    assert_int_equal(late, 2);
    stop_machine();
}

typedef struct named_span {
    char name[16];
    bounds lasted;
} named_span;

static void record_named_span(void *span)
{
    named_span *it = span;
    it->lasted = record_span(it->name, 0);
}

/* A suspend can come at any moment of the writer's pass, and the game can wake before the writer does. */
static void suspend_at_each_reading_of_a_pass(int64_t jump_ns)
{
    enum { READINGS_IN_A_PASS = 36 };
    start_on_machine("tsc\n");
    writer_be_eager(HOUR_NS);
    for (int reading = 1; reading <= READINGS_IN_A_PASS; reading++) {
        named_span spans[4];
        for (int i = 0; i < 4; i++) {
            snprintf(spans[i].name, sizeof spans[i].name, "%d.%d", reading, i);
        }
        record_named_span(&spans[0]);
        for (readings_to_hold = reading; readings_to_hold > 0;) {
            os_sleep_ns(NS_PER_MS);
        }
        record_named_span(&spans[1]);
        counter_lead_ns += jump_ns;
        os_thread other;
        assert_true(os_thread_start(&other, "other", record_named_span, &spans[2], &(failure){0}));
        os_thread_join(other);
        record_named_span(&spans[3]);
        readings_to_hold = -1;
        for (int i = 0; i < 4; i++) {
            assert_lasted(spans[i].name, spans[i].lasted);
        }
    }
    assert_true(sql_number("SELECT end_ns FROM session") < 600 * NS_PER_S);
    writer_be_eager(0);
    stop_machine();
}

/* An hour is less than a zone's word can tell, and ten hours are more. */
static void the_counter_can_go_back_while_the_writer_reads(void **state)
{
    suspend_at_each_reading_of_a_pass(-HOUR_NS);
    game_tear_down(state);
    suspend_at_each_reading_of_a_pass(-10 * HOUR_NS);
}

static void the_counter_can_run_on_while_the_writer_reads(void **state)
{
    suspend_at_each_reading_of_a_pass(HOUR_NS);
    game_tear_down(state);
    suspend_at_each_reading_of_a_pass(10 * HOUR_NS);
}

int main(void)
{
    clock_source = "";
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(cores_that_differ_do_not_matter_where_the_system_has_another_clock),
        SCRATCH_TEST(the_counter_is_given_up_when_the_system_gives_it_up),
        SCRATCH_TEST(a_counter_that_runs_on_in_suspend_changes_no_span),
        SCRATCH_TEST(a_counter_that_starts_again_after_suspend_keeps_its_rate),
        SCRATCH_TEST(log_outputs_go_on_after_the_counter_starts_again),
        SCRATCH_TEST(the_counter_can_go_back_while_the_writer_reads),
        SCRATCH_TEST(the_counter_can_run_on_while_the_writer_reads),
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
