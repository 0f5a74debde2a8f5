/* Lets one crashing thread report while the others wait, and keeps the faults whose outcome is not known yet.
 *
 * A game's handler can mend a fault and return, jump out of it, or end the process on the spot. Nothing runs after the
 * last, so the fault is made pending before the handler is called, and withdrawn on evidence that the game lives. */
#include "server/os/crash_report.h"

#include "server/os/os.h"
#include "server/os/symbols.h"

#include <stdatomic.h>

#define MAX_REPORT_NS (5 * NS_PER_S + OS_MAX_NAMING_NS)
/* A fault that the process outlives by this much was no crash. A handler that is seen to run gets longer. */
#define MAX_PENDING_NS (5 * NS_PER_S)
#define MAX_HANDLER_NS (60 * NS_PER_S)
/* A handler may unblock its signal just before it ends the process. */
#define MIN_PENDING_NS (50 * NS_PER_MS)
/* Symbolizing the stacks of pending faults may take 1/NAMING_SHARE of the time, after a first allowance. */
#define NAMING_SHARE 100
#define NAMING_ALLOWANCE_NS (100 * NS_PER_MS)

enum { MAX_PENDING = 8, MAX_HANDLER_STACK_BYTES = 256 << 10 };

typedef enum crash_state { NO_CRASH, REPORTING, REPORTED } crash_state;

static struct {
    os_crash_hook hook;
    atomic_bool is_on; /* Storing it publishes the hook. */
    atomic_int state;  /* Whoever swaps it for REPORTING owns the description. */
    os_text description;
    /* These order no other memory. */
    _Atomic uint32_t reporting_thread;
    void (*_Atomic explain)(os_text *out);
    void (*_Atomic take_stack)(const uint64_t *addresses, size_t count, bool is_cut);
} crash;

/* A fault that was handed to the game's handler, and that may or may not have ended the process. */
typedef struct pending_fault {
    uint32_t thread; /* It is 0 in a free slot. */
    int64_t since_ns;
    crash_handling handling;
    bool has_stack;
    os_text description;
} pending_fault;

static struct {
    /* A spin lock, as a signal handler cannot use a mutex. It holds the owning thread, or 0. */
    _Atomic uint32_t holder;
    pending_fault faults[MAX_PENDING];
    int64_t naming_paid_ns; /* By this time, the symbolizing so far is within its share. */
} pending;

static OS_THREAD_LOCAL volatile bool may_have_pending;

/* Returns false if this thread holds the lock already, as when a signal interrupted it, or if the holder is stuck. */
static bool lock_pending(int64_t timeout_ns)
{
    uint32_t thread = os_thread_id();
    int64_t until_ns = os_monotonic_ns() + timeout_ns;
    for (uint32_t holder = 0; !atomic_compare_exchange_strong(&pending.holder, &holder, thread); holder = 0) {
        if (holder == thread || os_monotonic_ns() >= until_ns) {
            return false;
        }
        os_sleep_ns(NS_PER_MS / 20);
    }
    return true;
}

static void unlock_pending(void)
{
    atomic_store(&pending.holder, 0);
}

/* Tells the hook of the newest pending fault, or that there is none. The caller holds the lock. */
static void publish_newest(void)
{
    const pending_fault *newest = NULL;
    for (const pending_fault *it = pending.faults; it < pending.faults + MAX_PENDING; it++) {
        if (it->thread != 0 && (newest == NULL || it->since_ns > newest->since_ns)) {
            newest = it;
        }
    }
    if (crash_is_reporting_on() && atomic_load(&crash.state) == NO_CRASH) {
        crash.hook.set_pending(newest != NULL ? newest->description.data : "");
    }
}

static pending_fault *find_pending(uint32_t thread)
{
    for (pending_fault *it = pending.faults; it < pending.faults + MAX_PENDING; it++) {
        if (it->thread == thread) {
            return it;
        }
    }
    return NULL;
}

/* The calling thread's pending fault, if its stack pointer lies within that fault's handler. */
static const pending_fault *find_being_handled(uintptr_t stack_pointer)
{
    const pending_fault *own = find_pending(os_thread_id());
    bool is_inside = own != NULL && stack_pointer >= own->handling.stack_end &&
                     own->handling.frame - stack_pointer < MAX_HANDLER_STACK_BYTES;
    return is_inside ? own : NULL;
}

/* Returns this thread's slot, a free one, or else the oldest. */
static pending_fault *take_slot(void)
{
    pending_fault *slot = find_pending(os_thread_id());
    if (slot == NULL) {
        slot = find_pending(0);
    }
    if (slot != NULL) {
        return slot;
    }
    pending_fault *oldest = pending.faults;
    for (pending_fault *it = pending.faults; it < pending.faults + MAX_PENDING; it++) {
        if (it->since_ns < oldest->since_ns) {
            oldest = it;
        }
    }
    return oldest;
}

void crash_set_pending(crash_describer *describe, const void *cause, crash_handling handling)
{
    if (!crash_is_reporting_on() || !lock_pending(MAX_REPORT_NS)) {
        return;
    }
    pending_fault *fault = take_slot();
    int64_t now_ns = os_monotonic_ns();
    fault->thread = os_thread_id();
    fault->handling = handling;
    /* A token bucket limits the time spent on stacks, because some runtimes fault all the time in their normal work. */
    fault->has_stack = pending.naming_paid_ns - now_ns < NAMING_ALLOWANCE_NS * NAMING_SHARE;
    fault->description.size = 0;
    describe(&fault->description, cause, fault->has_stack);
    fault->since_ns = os_monotonic_ns();
    if (fault->has_stack) {
        if (pending.naming_paid_ns < now_ns) {
            pending.naming_paid_ns = now_ns;
        }
        pending.naming_paid_ns += (fault->since_ns - now_ns) * NAMING_SHARE;
    } else {
        os_text_append(&fault->description, "\nThe stack was not taken, as the game had handled many faults before");
    }
    may_have_pending = true;
    publish_newest();
    unlock_pending();
}

void os_crash_note_alive(void)
{
    if (may_have_pending && lock_pending(MAX_REPORT_NS)) {
        may_have_pending = false;
        pending_fault *own = find_pending(os_thread_id());
        if (own != NULL) {
            own->thread = 0;
            publish_newest();
        }
        unlock_pending();
    }
}

static bool was_survived(const pending_fault *fault)
{
    int64_t age_ns = os_monotonic_ns() - fault->since_ns;
    switch (crash_progress_of(fault->thread, &fault->handling)) {
    case HANDLER_LEFT:
        return age_ns > MIN_PENDING_NS;
    case HANDLER_RUNNING:
        return age_ns > MAX_HANDLER_NS;
    default:
        return age_ns > MAX_PENDING_NS;
    }
}

void os_crash_review(void)
{
    if (!crash_is_reporting_on() || !lock_pending(0)) {
        return;
    }
    for (pending_fault *it = pending.faults; it < pending.faults + MAX_PENDING; it++) {
        if (it->thread != 0 && was_survived(it)) {
            it->thread = 0;
            publish_newest();
        }
    }
    unlock_pending();
}

static void wait_for_report(void)
{
    for (int64_t until_ns = os_monotonic_ns() + MAX_REPORT_NS;
         atomic_load(&crash.state) == REPORTING && os_monotonic_ns() < until_ns;) {
        os_sleep_ns(NS_PER_MS);
    }
}

/* If the thread is inside the game's handler, this uses the description of the fault that it is handling. Otherwise it
 * calls `describe`, or leaves `out` empty if that is NULL. */
static void describe_first_cause(os_text *out, crash_describer *describe, const void *cause, uintptr_t stack_pointer)
{
    out->size = 0;
    bool is_locked = lock_pending(MAX_REPORT_NS);
    const pending_fault *handled = is_locked ? find_being_handled(stack_pointer) : NULL;
    if (handled != NULL && (handled->has_stack || describe == NULL)) {
        os_text_append(out, handled->description.data);
    } else if (describe != NULL) {
        describe(out, cause, true);
    }
    if (is_locked) {
        unlock_pending();
    }
}

void crash_report(crash_describer *describe, const void *cause, uintptr_t stack_pointer)
{
    int state = NO_CRASH;
    if (!atomic_compare_exchange_strong(&crash.state, &state, REPORTING)) {
        wait_for_report(); /* Ending the process now would cut the first crash's report short. */
        return;
    }
    atomic_store(&crash.reporting_thread, os_thread_id());
    if (crash_is_reporting_on()) {
        describe_first_cause(&crash.description, describe, cause, stack_pointer);
    }
    if (crash_is_reporting_on() && crash.description.size > 0) {
        crash.hook.report(crash.description.data);
    }
    atomic_store(&crash.state, REPORTED);
}

void crash_reporting_start(const os_crash_hook *hook)
{
    for (pending_fault *it = pending.faults; it < pending.faults + MAX_PENDING; it++) {
        if (it->thread != 0) {
            it->thread = 0;
        }
    }
    crash.hook = *hook;
    atomic_store(&crash.state, NO_CRASH);
    atomic_store(&crash.is_on, true);
}

bool crash_reporting_stop(void)
{
    if (!crash_is_reporting_on()) {
        return false;
    }
    if (may_have_pending) {
        crash_report(NULL, NULL, (uintptr_t)OS_FRAME_ADDRESS());
    }
    bool is_locked = lock_pending(NS_PER_S);
    bool was_on = atomic_exchange(&crash.is_on, false);
    if (was_on) {
        crash.hook.set_pending("");
    }
    if (is_locked) {
        unlock_pending();
    }
    wait_for_report();
    return was_on;
}

void crash_reporting_abandon(void)
{
    atomic_store(&crash.is_on, false);
    atomic_store(&crash.state, NO_CRASH);
    atomic_store(&pending.holder, 0);
    may_have_pending = false;
}

bool crash_is_reporting_on(void)
{
    return atomic_load(&crash.is_on);
}

void os_crash_set_explainer(void (*explain)(os_text *out))
{
    atomic_store(&crash.explain, explain);
}

void os_crash_set_stack_hook(void (*take)(const uint64_t *addresses, size_t count, bool is_cut))
{
    atomic_store(&crash.take_stack, take);
}

/* A describer normally holds the lock. A report runs after it has let go, so other threads keep out from then on. */
static bool may_run_stack_hook(void)
{
    uint32_t thread = os_thread_id();
    int state = atomic_load(&crash.state);
    bool is_own_report = state == REPORTING && atomic_load(&crash.reporting_thread) == thread;
    return atomic_load(&crash.take_stack) != NULL && atomic_load(&pending.holder) == thread &&
           (state == NO_CRASH || is_own_report);
}

void crash_append_details(os_text *out, const void *innermost, bool with_stack)
{
    if (atomic_load(&crash.explain) != NULL) {
        atomic_load (&crash.explain)(out);
    }
    if (!with_stack) {
        return;
    }
    os_append_stack(out, innermost);
    if (may_run_stack_hook()) {
        os_frames stack = {.innermost = innermost};
        uint64_t addresses[OS_MAX_FRAMES];
        os_walk_stack(&stack);
        atomic_load (&crash.take_stack)(addresses, os_frame_addresses(&stack, addresses), stack.count == OS_MAX_FRAMES);
    }
}

void crash_append_exception(os_text *out)
{
    size_t size = out->size;
    os_text_append(out, " after an unhandled exception ");
    if (!os_append_exception(out)) {
        out->size = size;
        out->data[size] = '\0';
    }
}
