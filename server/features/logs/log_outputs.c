/* The list of outputs: adding and removing them, and waiting for them. */
#include "server/features/logs/log_outputs.h"

#include "server/core/pool.h"
#include "server/core/problems.h"
#include "server/core/recorder.h"
#include "server/core/writer.h"
#include "server/features/logs/log_output.h"
#include "server/os/os.h"

#define REMOVAL_WAIT_NS NS_PER_S
#define STOP_WAIT_NS NS_PER_S
#define STUCK_AFTER_NS (400 * NS_PER_MS) /* At ph_stop, an output is stuck if no call returns in this time. */
#define CLOSING_WAIT_NS (200 * NS_PER_MS)

enum { MAX_OUTPUTS = 16, MIN_QUEUE_BYTES = 4 << 20 };

typedef struct output_list {
    log_output *items[MAX_OUTPUTS];
    size_t count;
} output_list;

static os_mutex lock = OS_MUTEX_INIT; /* It is never held while an output is called or waited for. */
static struct {
    output_list list;
    bool is_running;
    size_t max_queue_bytes;
    ph_log_output last_handle;
    ph_log_entry trouble;
    buffer trouble_text;
    os_signal *progress; /* It is never destroyed, because a stuck output may raise it at any time. */
} all;

void log_outputs_start(size_t journal_bytes)
{
    os_lock(&lock);
    if (all.progress == NULL) {
        all.progress = os_signal_create();
    }
    all.is_running = all.progress != NULL;
    all.max_queue_bytes = journal_bytes > MIN_QUEUE_BYTES ? journal_bytes : MIN_QUEUE_BYTES;
    os_unlock(&lock);
}

/* The caller holds the lock. */
static log_output *start_output(const ph_log_output_desc *desc, void (*end)(void *), failure *why)
{
    if (!all.is_running) {
        fail_with(why, FAILURE_CONFLICT, "ph_log_output_add: Porthole is not running; call ph_start first");
        return NULL;
    }
    if (all.list.count == MAX_OUTPUTS) {
        fail_with(why, FAILURE_TOO_LARGE, "ph_log_output_add: there are %d outputs already", MAX_OUTPUTS);
        return NULL;
    }
    return log_output_start(&(log_output){.handle = ++all.last_handle,
                                          .desc = *desc,
                                          .end = end,
                                          .since = os_counter(),
                                          .max_queue_bytes = all.max_queue_bytes,
                                          .progress = all.progress},
                            why);
}

static ph_log_output add(const ph_log_output_desc *desc, void (*end)(void *), failure *why)
{
    os_lock(&lock);
    log_output *output = start_output(desc, end, why);
    ph_log_output handle = 0;
    if (output != NULL) {
        handle = output->handle;
        all.list.items[all.list.count++] = output;
        if (all.trouble_text.size > 0) {
            log_output_post(output, &all.trouble);
        }
    }
    os_unlock(&lock);
    return handle;
}

void log_outputs_add_own(const ph_log_output_desc *desc, void (*end)(void *user))
{
    failure why = {0};
    if (add(desc, end, &why) == 0) {
        problem_report("log_outputs", "The log is not written to the console: %s", why.message);
        end(desc->user);
    }
}

ph_log_output ph_log_output_add_sized(const ph_log_output_desc *desc, size_t desc_size)
{
    ph_log_output_desc given;
    options_read(&given, sizeof given, desc, desc_size);
    if (!PH_ON_(PH_RUNNING_)) {
        status_not_started("ph_log_output_add");
        return 0;
    }
    if (given.write == NULL) {
        status_with(FAILURE_INVALID, "ph_log_output_add: the output needs a `write` function");
        return 0;
    }
    failure why = {0};
    ph_log_output handle = add(&given, NULL, &why);
    status_of(&why);
    return handle;
}

/* Whether an output's own thread logged the line. A game's output that got such lines would feed itself for ever. */
static bool is_from_an_output(const ph_log_entry *entry)
{
    for (size_t i = 0; i < all.list.count; i++) {
        if (atomic_load(&all.list.items[i]->thread_id) == entry->thread) {
            return true;
        }
    }
    return false;
}

static bool was_there_at(const log_output *output, uint64_t stamp)
{
    const journal_header *header = pool_journal.header;
    return output->since == 0 ||
           journal_stamp_after_jump(header, stamp) >= journal_stamp_after_jump(header, output->since);
}

void log_outputs_post(const ph_log_entry *entry, uint64_t stamp)
{
    os_lock(&lock);
    bool is_echo = is_from_an_output(entry);
    for (size_t i = 0; i < all.list.count; i++) {
        log_output *output = all.list.items[i];
        bool takes_channel = output->desc.channel == 0 || output->desc.channel == entry->channel;
        bool is_built_in = output->end != NULL;
        if (was_there_at(output, stamp) && takes_channel && (!is_echo || is_built_in)) {
            log_output_post(output, entry);
        }
    }
    os_unlock(&lock);
}

static void post_to_all(const ph_log_entry *entry)
{
    for (size_t i = 0; i < all.list.count; i++) {
        log_output_post(all.list.items[i], entry);
    }
}

void log_outputs_post_notice(const ph_log_entry *entry)
{
    os_lock(&lock);
    post_to_all(entry);
    os_unlock(&lock);
}

void log_outputs_set_trouble(const ph_log_entry *notice)
{
    os_lock(&lock);
    buffer_free(&all.trouble_text);
    if (notice != NULL) {
        buffer_append_text(&all.trouble_text, notice->text);
        all.trouble = *notice;
        all.trouble.text = buffer_text(&all.trouble_text);
        post_to_all(&all.trouble);
    }
    os_unlock(&lock);
}

void log_outputs_wake(uint64_t posted_until)
{
    os_lock(&lock);
    for (size_t i = 0; i < all.list.count; i++) {
        log_output *output = all.list.items[i];
        if (was_there_at(output, posted_until)) {
            output->since = 0; /* The counter may yet go back, as in a suspend. */
        }
        if (atomic_load(&output->done) != atomic_load(&output->posted)) {
            os_signal_raise(output->wake);
        }
    }
    os_unlock(&lock);
}

/* Returns the output with this handle, or all of them for 0. Release each afterwards. */
static output_list hold_outputs(ph_log_output handle)
{
    output_list held = {0};
    os_lock(&lock);
    for (size_t i = 0; i < all.list.count; i++) {
        if (handle == 0 || all.list.items[i]->handle == handle) {
            callback_retain(&all.list.items[i]->lifetime);
            held.items[held.count++] = all.list.items[i];
        }
    }
    os_unlock(&lock);
    return held;
}

/* Waits until the output has received all that was posted to it. Returns false at `until_ns`, or after `patience_ns` in
 * which no call returned. An output never waits for itself. */
static bool wait_for_queue(log_output *output, int64_t until_ns, int64_t patience_ns)
{
    uint64_t posted = atomic_load(&output->posted);
    uint64_t seen = os_signal_wait(output->progress, 0, 0);
    uint64_t done = atomic_load(&output->done);
    os_signal_raise(output->wake);
    for (int64_t moved_ns = os_monotonic_ns(); done < posted && !callback_is_running_here(&output->lifetime);) {
        int64_t now_ns = os_monotonic_ns();
        if (now_ns >= until_ns || now_ns - moved_ns >= patience_ns || atomic_load(&output->has_ended)) {
            return false;
        }
        int64_t left_ns = until_ns - now_ns;
        seen = os_signal_wait(output->progress, seen, left_ns < patience_ns ? left_ns : patience_ns);
        uint64_t done_now = atomic_load(&output->done);
        if (done_now != done) {
            moved_ns = os_monotonic_ns();
            done = done_now;
        }
    }
    return true;
}

bool log_outputs_wait(int64_t timeout_ns)
{
    int64_t until_ns = os_monotonic_ns() + timeout_ns;
    output_list held = hold_outputs(0);
    bool is_done = true;
    for (size_t i = 0; i < held.count; i++) {
        is_done &= wait_for_queue(held.items[i], until_ns, INT64_MAX);
        callback_release(&held.items[i]->lifetime);
    }
    return is_done;
}

bool ph_log_flush(int timeout_ms)
{
    if (!record_is_running()) {
        return true;
    }
    int64_t until_ns = os_monotonic_ns() + timeout_ms * NS_PER_MS;
    bool is_read = writer_flush(timeout_ms * NS_PER_MS) || os_monotonic_ns() < until_ns;
    return log_outputs_wait(until_ns - os_monotonic_ns()) && is_read;
}

static void wait_for_end(log_output *output, int64_t until_ns)
{
    for (uint64_t seen = 0; !atomic_load(&output->has_ended) && os_monotonic_ns() < until_ns;) {
        seen = os_signal_wait(output->progress, seen, 20 * NS_PER_MS);
    }
}

/* Removes the output from the list, unless another thread was quicker, and releases the caller's reference. A thread
 * that is stuck in a call is detached and not joined. */
static void take_off_list(log_output *output)
{
    log_output_close(output, OUTPUT_CUT_OFF);
    os_lock(&lock);
    size_t kept = 0;
    for (size_t i = 0; i < all.list.count; i++) {
        if (all.list.items[i] != output) {
            all.list.items[kept++] = all.list.items[i];
        }
    }
    bool was_listed = kept < all.list.count;
    all.list.count = kept;
    os_unlock(&lock);
    if (was_listed) {
        if (atomic_load(&output->has_ended)) {
            os_thread_join(output->thread);
        } else {
            os_thread_detach(output->thread);
        }
        callback_release(&output->lifetime);
    }
    callback_release(&output->lifetime);
}

void ph_log_output_remove(ph_log_output output)
{
    if (output == 0) {
        return;
    }
    output_list held = hold_outputs(output);
    if (held.count == 0) {
        record_misuse("ph_log_output_remove was given an output that has been removed already");
        return;
    }
    log_output *found = held.items[0];
    if (!callback_is_running_here(&found->lifetime)) {
        int64_t until_ns = os_monotonic_ns() + REMOVAL_WAIT_NS;
        writer_flush(REMOVAL_WAIT_NS);
        wait_for_queue(found, until_ns, INT64_MAX);
        log_output_close(found, OUTPUT_CLOSING);
        callback_remove(&found->lifetime);
    }
    take_off_list(found);
}

void log_outputs_stop(void)
{
    os_lock(&lock);
    all.is_running = false;
    os_unlock(&lock);
    log_outputs_set_trouble(NULL);
    output_list held = hold_outputs(0);
    int64_t until_ns = os_monotonic_ns() + STOP_WAIT_NS;
    for (size_t i = 0; i < held.count; i++) {
        wait_for_queue(held.items[i], until_ns, STUCK_AFTER_NS);
        log_output_close(held.items[i], OUTPUT_CLOSING);
    }
    until_ns = os_monotonic_ns() + CLOSING_WAIT_NS;
    for (size_t i = 0; i < held.count; i++) {
        wait_for_end(held.items[i], until_ns);
        take_off_list(held.items[i]);
    }
}

void log_outputs_forget_parent(void)
{
    os_mutex_init(&lock);
    ph_log_output last_handle = all.last_handle;
    memset(&all, 0, sizeof all);
    all.last_handle = last_handle; /* So that the parent's handles stay stale. */
}
