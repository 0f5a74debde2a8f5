/* Zones while sessions start and stop, among hundreds of threads, in signal handlers and fibers, and across a fork or a
 * crash. */
#include "support/zone_shapes.h"

#include "server/core/recover.h"
#include "server/os/os.h"
#include "storage/features/profile/zone_store.h"
#include "storage/session/session.h"

#ifndef _WIN32
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

static atomic_bool should_stop;
static atomic_int rounds_done;

static void wait_for_rounds(int count)
{
    while (atomic_load(&rounds_done) < count) {
        os_sleep_ns(NS_PER_MS);
    }
}

static void record_until_stopped(void *unused)
{
    (void)unused;
    ph_thread_name("Busy");
    for (int round = 0; !atomic_load(&should_stop); round++) {
        PH_ZONE("outer");
        for (int i = 0; i < 100; i++) {
            char name[16];
            snprintf(name, sizeof name, "inner %d", (round + i) % 300);
            PH_ZONE_ID(ph_zone_intern(name));
            PH_ZONE_TEXT("%s", name);
        }
        atomic_fetch_add(&rounds_done, 1);
        os_sleep_ns(NS_PER_MS / 10);
    }
}

static void sessions_start_and_stop_while_threads_are_in_zones(void **state)
{
    (void)state;
    os_thread threads[3];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_true(os_thread_start(&threads[i], "test", record_until_stopped, NULL, &(failure){0}));
    }
    for (int session = 0; session < 5; session++) {
        game_start((ph_config){.journal_bytes = 1 << 20});
        wait_for_rounds(atomic_load(&rounds_done) + 30);
        game_stop();
        assert_true(sql_number("SELECT count(*) FROM zones WHERE thread = 'Busy' AND name LIKE 'inner %%'") > 1000);
        assert_string_equal(sql("SELECT name, depth FROM zones WHERE depth > (name LIKE 'inner %%') LIMIT 1"), "");
        assert_string_equal(sql("SELECT name FROM zone_names WHERE name LIKE '(%%'"), "");
        assert_string_equal(sql("SELECT text FROM events"), "");
    }
    atomic_store(&should_stop, true);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        os_thread_join(threads[i]);
    }
}

static os_signal *go_on;

static void sleep_in_a_zone(void *unused)
{
    (void)unused;
    PH_ZONE("asleep");
    atomic_fetch_add(&rounds_done, 1);
    os_signal_wait(go_on, 0, 600 * NS_PER_S);
    PH_ZONE("awake");
}

/* The journal has 125 chunks for zones, so most threads have theirs taken away while they sleep. */
static void idle_threads_give_their_chunks_to_others(void **state)
{
    (void)state;
    enum { THREADS = 300, BATCH = 30 };
    static os_thread threads[THREADS];
    game_start((ph_config){.journal_bytes = 1 << 20});
    go_on = os_signal_create();
    atomic_store(&rounds_done, 0);
    for (int i = 0; i < THREADS; i++) {
        assert_true(os_thread_start(&threads[i], "test", sleep_in_a_zone, NULL, &(failure){0}));
        if (i % BATCH == BATCH - 1) {
            wait_for_rounds(i + 1);
            for (int pass = 0; pass < 3; pass++) {
                ph_flush();
            }
        }
    }
    assert_int_equal(sql_number("SELECT count(*) FROM zones WHERE name = 'asleep'"), THREADS);
    os_signal_raise(go_on);
    for (int i = 0; i < THREADS; i++) {
        os_thread_join(threads[i]);
    }
    os_signal_destroy(go_on);
    game_stop();
    assert_int_equal(
        sql_number("SELECT count(*) FROM zones WHERE name = 'awake' AND depth = 1") + (int64_t)ph_dropped(), THREADS);
}

#ifndef _WIN32

static void record_in_handler(int number)
{
    (void)number;
    PH_ZONE("handler");
    PH_ZONE_BEGIN("in handler");
    PH_ZONE_END();
    atomic_fetch_add(&rounds_done, 1);
}

static void send_signals(void *target)
{
    while (!atomic_load(&should_stop)) {
        pthread_kill(*(pthread_t *)target, SIGUSR1);
        os_sleep_ns(NS_PER_MS / 50);
    }
}

static void zones_in_a_signal_handler_damage_none_of_the_threads_own(void **state)
{
    (void)state;
    record_in_handler(0); /* A site's first use writes a record, which is not for a handler. */
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = record_in_handler, .sa_flags = SA_RESTART}, NULL);
    atomic_store(&should_stop, false);
    atomic_store(&rounds_done, 0);
    pthread_t self = pthread_self();
    os_thread sender;
    assert_true(os_thread_start(&sender, "test", send_signals, &self, &(failure){0}));
    int64_t count = 0;
    for (; count < 500000 && atomic_load(&rounds_done) < 300; count++) {
        PH_ZONE("work");
    }
    atomic_store(&should_stop, true);
    os_thread_join(sender);
    assert_int_equal(sql_number("SELECT count(*) FROM zones WHERE name = 'work' AND depth = 0"), count);
    assert_string_equal(sql("SELECT text FROM events"), "");
}

static void the_child_of_a_fork_leaves_its_parents_zones_alone(void **state)
{
    (void)state;
#ifdef __SANITIZE_THREAD__
    skip(); /* ThreadSanitizer lets no child of a threaded process start a thread. */
#endif
    if (*os_environment("PORTHOLE_TESTS_UNDER_QEMU") != '\0') {
        skip(); /* QEMU 7.2 fails an assertion of its own when such a child starts a thread. */
    }
    ph_thread_name("Main");
    ph_zone outer = ph_zone_begin(ph_zone_intern("outer"));
    pid_t child = fork();
    if (child == 0) {
        ph_zone_end(ph_zone_begin(ph_zone_intern("while stopped")));
        game_start((ph_config){.app = "child"});
        ph_zone_end(outer);
        ph_zone_end(ph_zone_begin(ph_zone_intern("outer")));
        bool is_right = strcmp(zone_shapes("Main"), "outer") == 0 && sql_number("SELECT count(*) FROM events") == 0;
        ph_stop();
        _exit(is_right ? 0 : 1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    ph_zone_end(ph_zone_begin(ph_zone_intern("parent")));
    ph_zone_end(outer);
    assert_string_equal(zone_shapes("Main"), "outer(parent)");
}

/* Runs a game in a child, which must die of the signal, and returns the path of its recovered session. */
static const char *recover_after(void (*play)(void), int signal_number)
{
#ifdef __SANITIZE_THREAD__
    skip();
#endif
    static char path[4096];
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    scratch_folder();
    pid_t child = fork();
    if (child == 0) {
        signal(signal_number, SIG_DFL);
        game_start((ph_config){.journal_bytes = 1 << 20});
        ph_thread_name("Main");
        if (write(ends[1], ph_session_path(), strlen(ph_session_path()) + 1) > 0) {
            play();
        }
        raise(signal_number);
    }
    close(ends[1]);
    assert_true(read(ends[0], path, sizeof path) > 0);
    close(ends[0]);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == signal_number);
    assert_true(recover_session(path, &(recovery){0}, &(failure){0}));
    return path;
}

static void enter_zones(void)
{
    PH_ZONE_BEGIN("frame");
    ph_zone_end(ph_zone_begin(ph_zone_intern("done")));
    PH_ZONE_BEGIN("load");
    PH_ZONE_TEXT("cell %d", 12);
}

static void a_crash_shows_the_zones_that_were_open(void **state)
{
    (void)state;
    const char *path = recover_after(enter_zones, SIGABRT);
    assert_string_equal(zone_shapes_in(path, "Main"), "frame...(done load[cell 12]...)");

    db *file = session_open_to_read(path, &(failure){0});
    zone_reader *reader = zone_reader_open(file);
    assert_int_equal(reader->now_ns, DB_NUMBER(file, "SELECT time_ns FROM crash"));
    assert_int_equal(DB_NUMBER(file, "SELECT max(to_ns) FROM zone_periods"), reader->now_ns);
    zone_reader_close(reader);
    db_close(file);
}

static void flood_inside_a_zone(void)
{
    fail_commits(true);
    PH_ZONE_BEGIN("frame");
    while (ph_dropped() < 1000) {
        PH_ZONE("filler");
    }
    fail_commits(false); /* The gap stays open, as the thread records nothing more. */
}

static void zones_that_may_have_ended_in_a_last_gap_do_not_show_as_open(void **state)
{
    (void)state;
    const char *path = recover_after(flood_inside_a_zone, SIGKILL);
    assert_memory_equal(zone_shapes_in(path, "Main"), "frame!(filler ", 14);
    db *file = session_open_to_read(path, &(failure){0});
    assert_int_equal(DB_NUMBER(file, "SELECT sum(count) FROM zone_gaps"), 1000);
    db_close(file);
}

#endif

#if defined(__GLIBC__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define HAS_FIBERS
#include <ucontext.h>

static ucontext_t fiber, scheduler;

static void run_fiber(void)
{
    {
        PH_ZONE("moves");
        swapcontext(&fiber, &scheduler);
        PH_ZONE("resumed");
    }
    setcontext(&scheduler);
}

static void resume_fiber(void *name)
{
    ph_thread_name(name);
    PH_ZONE("scheduler");
    swapcontext(&scheduler, &fiber);
}

/* A compiler that kept the first thread's cursor across the switch would put "resumed" there. */
static void a_fiber_that_moves_records_on_the_thread_that_runs_it(void **state)
{
    (void)state;
    static char stack[256 << 10];
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fiber, run_fiber, 0);
    resume_fiber("Main");
    assert_true(os_run_on_own_thread("test", resume_fiber, "Other", &(failure){0}));
    assert_string_equal(zone_shapes("Main"), "scheduler(moves!)");
    assert_string_equal(zone_shapes("Other"), "scheduler(resumed)");
    assert_int_equal(sql_number("SELECT count(*) FROM events WHERE text LIKE 'The zone \"moves\"%%'"), 2);
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(sessions_start_and_stop_while_threads_are_in_zones),
        SCRATCH_TEST(idle_threads_give_their_chunks_to_others),
#ifndef _WIN32
        GAME_TEST(zones_in_a_signal_handler_damage_none_of_the_threads_own),
        GAME_TEST(the_child_of_a_fork_leaves_its_parents_zones_alone),
        SCRATCH_TEST(a_crash_shows_the_zones_that_were_open),
        SCRATCH_TEST(zones_that_may_have_ended_in_a_last_gap_do_not_show_as_open),
#endif
#ifdef HAS_FIBERS
        GAME_TEST(a_fiber_that_moves_records_on_the_thread_that_runs_it),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
