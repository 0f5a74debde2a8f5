/* Samples and hangs on each platform that has them, with threads that come and go while Porthole stops and starts.
 *
 * Functions are known by their addresses here, as not every platform can read their names. */
#include "support/game.h"

#include "server/os/sampling.h"

#define PATIENCE_NS (60 * NS_PER_S)

static atomic_bool is_released;
static os_mutex door = OS_MUTEX_INIT;

/* Where the functions under test return to. */
static _Atomic uintptr_t spin_caller;
static _Atomic uintptr_t wait_caller;

static OS_NEVER_INLINE void spin(void)
{
    spin_caller = (uintptr_t)OS_RETURN_ADDRESS();
    while (!is_released) {
        for (volatile int i = 0; i < 100000; i++) {
        }
    }
}

static OS_NEVER_INLINE void wait_at_door(void)
{
    wait_caller = (uintptr_t)OS_RETURN_ADDRESS();
    os_lock(&door);
    os_unlock(&door);
    is_released = false;
}

/* Porthole's own threads block signals, and the game's do not. */
#ifdef _WIN32
#define unblock_signals() ((void)0)
#else
#include <signal.h>
static void unblock_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
}
#endif

static void run_frames(void)
{
    for (int i = 0; i < 150; i++) {
        ph_tick(PH_DEFAULT_WORLD);
        os_sleep_ns(2 * NS_PER_MS);
    }
}

static void play(void *unused)
{
    (void)unused;
    unblock_signals();
    run_frames();
    spin();
    run_frames();
    wait_at_door();
    run_frames();
}

/* Waits for a row of `table` whose stack has the call that returns to this address. */
static void await_stack(const char *table, _Atomic uintptr_t *caller)
{
    int64_t until_ns = os_monotonic_ns() + PATIENCE_NS;
    while (sql_number("WITH RECURSIVE up AS (SELECT stack_id AS id FROM %s UNION SELECT caller_id FROM up"
                      " JOIN stack_nodes USING (id)) SELECT count(*) FROM up JOIN stack_nodes n USING (id)"
                      " JOIN stack_places p ON p.id = n.place_id JOIN stack_modules m ON m.id = p.module_id"
                      " WHERE m.load_address + p.address + 1 = %llu",
                      table, (unsigned long long)*caller) == 0) {
        assert_true(os_monotonic_ns() < until_ns);
        os_sleep_ns(50 * NS_PER_MS);
    }
}

static void a_thread_that_spins_and_then_waits_is_found_in_both_places(void **state)
{
    (void)state;
    if (!OS_CAN_UNWIND) {
        skip();
    }
    game_start((ph_config){.app = "test", .hang_seconds = 1});
    is_released = false;
    os_lock(&door);
    os_thread player;
    assert_true(os_thread_start(&player, "player", play, NULL, &(failure){0}));
    await_stack("sample_points", &spin_caller);
    await_stack("log_stacks", &spin_caller);
    is_released = true;
#if defined(__linux__) && !defined(__GLIBC__)
    /* musl has no unwind tables, so a stack that is inside it ends there. */
    for (int64_t until_ns = os_monotonic_ns() + PATIENCE_NS; sql_number("SELECT count(*) FROM log_stacks") < 2;) {
        assert_true(os_monotonic_ns() < until_ns);
        os_sleep_ns(50 * NS_PER_MS);
    }
#else
    await_stack("log_stacks", &wait_caller);
#endif
    os_unlock(&door);
    os_thread_join(player);
    game_stop();
    assert_string_equal(sql("SELECT severity, text LIKE '%% is running%%', text LIKE '%% is blocked%%',"
                            " text LIKE '%% goes on' FROM logs ORDER BY seq"),
                        "warning|1|0|0; info|0|0|1; warning|0|1|0; info|0|0|1");
}

static void work_briefly(void *unused)
{
    (void)unused;
    unblock_signals();
    ph_thread_name("brief");
    for (int64_t until_ns = os_monotonic_ns() + 60 * NS_PER_MS; os_monotonic_ns() < until_ns;) {
        ph_poll(PH_DEFAULT_WORLD);
        for (volatile int i = 0; i < 10000; i++) {
        }
    }
}

static void start_threads(void *unused)
{
    (void)unused;
    while (!is_released) {
        os_run_on_own_thread("brief", work_briefly, NULL, &(failure){0});
    }
}

static void threads_come_and_go_while_porthole_stops_and_starts(void **state)
{
    (void)state;
    if (!OS_CAN_UNWIND) {
        skip();
    }
    is_released = false;
    os_thread starter;
    assert_true(os_thread_start(&starter, "starter", start_threads, NULL, &(failure){0}));
    for (int round = 0; round < 3; round++) {
        game_start((ph_config){.app = "test", .sample_hz = 1000, .hang_seconds = 60});
        int64_t until_ns = os_monotonic_ns() + PATIENCE_NS;
        while (sql_number("SELECT count(DISTINCT thread_id) FROM sample_points") < 2) {
            assert_true(os_monotonic_ns() < until_ns);
            os_sleep_ns(20 * NS_PER_MS);
        }
        game_stop();
        assert_string_equal(sql("SELECT text FROM sample_notes"), "");
    }
    is_released = true;
    os_thread_join(starter);
}

static void take_a_name(void *unused)
{
    (void)unused;
    ph_thread_name("callback");
}

static void a_thread_of_portholes_own_is_left_out_without_a_word(void **state)
{
    (void)state;
    if (!OS_CAN_UNWIND) {
        skip();
    }
    game_start((ph_config){.app = "test"});
    assert_true(os_run_on_own_thread("own", take_a_name, NULL, &(failure){0}));
    assert_string_equal(sql("SELECT text FROM sample_notes"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_thread_that_spins_and_then_waits_is_found_in_both_places),
        SCRATCH_TEST(threads_come_and_go_while_porthole_stops_and_starts),
        SCRATCH_TEST(a_thread_of_portholes_own_is_left_out_without_a_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
