/* Lets one crashing thread report, and holds the others back meanwhile. */
#include "os/crash_report.h"

#include "os/os.h"

#include <stdatomic.h>

#define MAX_REPORT_NS (3 * NS_PER_S + OS_MAX_NAMING_NS)

typedef enum crash_state { NO_CRASH, REPORTING, REPORTED } crash_state;

static struct {
    os_crash_hook hook;
    atomic_bool is_on; /* publishes the hook */
    atomic_int state;  /* whoever swaps it for REPORTING owns the description */
    os_text description;
} crash;

static OS_THREAD_LOCAL volatile bool has_crashed;

static void wait_for_report(void)
{
    for (int64_t until_ns = os_monotonic_ns() + MAX_REPORT_NS;
         atomic_load(&crash.state) == REPORTING && os_monotonic_ns() < until_ns;) {
        os_sleep_ns(NS_PER_MS);
    }
}

void crash_reporting_start(const os_crash_hook *hook)
{
    crash.hook = *hook;
    atomic_store(&crash.state, NO_CRASH);
    atomic_store(&crash.is_on, true);
}

bool crash_reporting_stop(void)
{
    bool was_on = atomic_exchange(&crash.is_on, false);
    if (was_on) {
        wait_for_report();
    }
    return was_on;
}

bool crash_is_reporting_on(void)
{
    return atomic_load(&crash.is_on);
}

void crash_report(void (*describe)(os_text *out, const void *cause), const void *cause)
{
    int state = NO_CRASH;
    if (!atomic_compare_exchange_strong(&crash.state, &state, REPORTING)) {
        wait_for_report(); /* ending the process now would cut the first crash's report short */
        return;
    }
    if (crash_is_reporting_on()) {
        crash.description.size = 0;
        describe(&crash.description, cause);
        crash.hook.report(crash.description.data);
        has_crashed = true;
    }
    atomic_store(&crash.state, REPORTED);
}

void crash_append_exception(os_text *out)
{
    size_t size = out->size;
    os_text_append(out, " after an unhandled exception ");
    if (!os_append_exception(out)) {
        out->data[out->size = size] = '\0';
    }
}

void os_crash_note_alive(void)
{
    int state = REPORTED;
    if (has_crashed && atomic_compare_exchange_strong(&crash.state, &state, REPORTING)) {
        has_crashed = false;
        if (crash_is_reporting_on()) {
            crash.hook.carry_on();
        }
        atomic_store(&crash.state, NO_CRASH);
    }
}
