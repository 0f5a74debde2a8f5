/* The thread that looks up lines. It and the writer hand one batch back and forth, and only the writer uses the file.
 */
#include "server/features/stacks/line_thread.h"

#include "server/core/record.h"
#include "server/core/writer.h"
#include "server/features/stacks/stack_lines.h"

#define STOP_NS NS_PER_S             /* The longest that ph_stop spends on lines. */
#define CRASH_WAIT_NS (2 * NS_PER_S) /* The longest that a crash waits for them. */
#define KEEP_OPEN_NS (60 * NS_PER_S) /* Files are closed after this long without a batch. */
#define MAX_PAUSE_NS (10 * NS_PER_S)
#define PAUSE_FACTOR 10 /* After a batch, the thread rests this many times as long as that took. */

typedef enum batch_state { BATCH_EMPTY, BATCH_TO_RUN, BATCH_TO_STORE } batch_state;

static struct {
    os_thread thread;
    os_signal *wake; /* It is NULL until the thread is first needed. */
    /* The thread owns the next four members in BATCH_TO_RUN, and the writer otherwise. Each store publishes them. */
    atomic_int state;
    lines_batch batch;
    uint32_t batch_fault; /* The latest fault that was in the file when the batch was loaded. */
    int64_t rest_until_ns;
    line_readers readers; /* The thread owns them for as long as it runs. */
    /* These order no other memory. */
    atomic_bool should_stop;
    _Atomic uint32_t recorded_fault;
    _Atomic uint32_t resolved_fault;
} lines;

static void run_batch(void)
{
    int64_t start_ns = os_monotonic_ns();
    lines_batch_run(&lines.batch, &lines.readers);
    int64_t end_ns = os_monotonic_ns();
    int64_t pause_ns = (end_ns - start_ns) * PAUSE_FACTOR;
    lines.rest_until_ns = end_ns + (pause_ns < MAX_PAUSE_NS ? pause_ns : MAX_PAUSE_NS);
    atomic_store(&lines.state, BATCH_TO_STORE);
    writer_flush(0); /* This wakes the writer, and does not wait. */
}

static void run_thread(void *unused)
{
    (void)unused;
    for (uint64_t wakes = os_signal_wait(lines.wake, 0, 0); !atomic_load(&lines.should_stop);) {
        if (atomic_load(&lines.state) == BATCH_TO_RUN) {
            run_batch();
        }
        uint64_t seen = wakes;
        wakes = os_signal_wait(lines.wake, seen, KEEP_OPEN_NS);
        if (wakes == seen) {
            line_readers_close(&lines.readers);
        }
    }
}

static bool start_thread(void)
{
    if (lines.wake != NULL) {
        return true;
    }
    atomic_store(&lines.readers.deadline_ns, INT64_MAX);
    lines.wake = os_signal_create();
    if (lines.wake != NULL && !os_thread_start(&lines.thread, "porthole-lines", run_thread, NULL, &(failure){0})) {
        os_signal_destroy(lines.wake);
        lines.wake = NULL;
    }
    return lines.wake != NULL;
}

/* The thread finishes its batch first, if it can do so in the time that is left. */
static void join_thread(int64_t time_left_ns)
{
    atomic_store(&lines.readers.deadline_ns, os_monotonic_ns() + time_left_ns);
    if (lines.wake != NULL) {
        atomic_store(&lines.should_stop, true);
        os_signal_raise(lines.wake);
        os_thread_join(lines.thread);
        os_signal_destroy(lines.wake);
        lines.wake = NULL;
    }
}

/* A fault that may be a crash cuts the thread's rest short. */
static void hand_over_pending(db *file)
{
    uint32_t fault = atomic_load(&lines.resolved_fault);
    if (atomic_load(&lines.recorded_fault) != fault) {
        fault = (uint32_t)DB_NUMBER(file, "SELECT max(serial) FROM stack_faults");
    } else if (os_monotonic_ns() < lines.rest_until_ns) {
        return;
    }
    if (lines_batch_load(&lines.batch, file) && start_thread()) {
        lines.batch_fault = fault;
        atomic_store(&lines.state, BATCH_TO_RUN);
        os_signal_raise(lines.wake);
    } else {
        lines_batch_free(&lines.batch);
        atomic_store(&lines.resolved_fault, fault);
    }
}

void line_thread_serve(db *file)
{
    if (!db_ok(file)) {
        return;
    }
    if (!record_is_running() && DB_NUMBER(file, "SELECT ended IS NOT NULL FROM session")) {
        join_thread(STOP_NS);
        lines_batch_store(&lines.batch, file);
        lines_resolve_pending(file, &lines.readers);
        return;
    }
    if (atomic_load(&lines.state) == BATCH_TO_STORE) {
        lines_batch_store(&lines.batch, file);
        atomic_store(&lines.resolved_fault, lines.batch_fault);
        atomic_store(&lines.state, BATCH_EMPTY);
    }
    if (atomic_load(&lines.state) == BATCH_EMPTY) {
        hand_over_pending(file);
    }
}

void line_thread_stop(void)
{
    join_thread(0);
    lines_batch_free(&lines.batch);
    line_readers_close(&lines.readers);
    line_thread_forget_parent();
}

void line_thread_forget_parent(void)
{
    memset(&lines, 0, sizeof lines);
}

void line_thread_note_fault(uint32_t serial)
{
    atomic_store(&lines.recorded_fault, serial);
}

void line_thread_wait_for_fault(void)
{
    int64_t until_ns = os_monotonic_ns() + CRASH_WAIT_NS;
    while (atomic_load(&lines.resolved_fault) < atomic_load(&lines.recorded_fault) && os_monotonic_ns() < until_ns) {
        os_sleep_ns(2 * NS_PER_MS);
    }
}
