/* The crash hook. It runs in a signal handler, so it takes no lock and allocates nothing. It leaves the writing to the
 * writer, which usually still runs, and waits for that only briefly, because recovery can do the rest.
 *
 * A journal in the memory folder does not survive a restart or travel with its session. So the hook also saves a copy
 * beside the session, while the writer is held still. */
#include "server/features/logs/log_crash.h"
#include "server/core/journal_file.h"

#include "server/core/record.h"
#include "server/core/writer.h"
#include "server/features/logs/log_feed.h"
#include "server/features/stacks/line_thread.h"
#include "server/os/crash.h"
#include "storage/base/text.h"
#include "storage/features/logs/log_records.h"
#include "storage/features/logs/log_store.h"

#define PASS_WAIT_NS (1500 * NS_PER_MS)
#define HOLD_WAIT_NS (400 * NS_PER_MS)
#define WAIT_STEP_NS (2 * NS_PER_MS)

/* Where the journal's copy goes. Empty if the journal itself is there. */
static char copy_path[sizeof pool_journal.header->session_path + 16];

static atomic_bool has_reported; /* It orders no other memory. */

/* This uses the spare recorder, because the thread may have crashed in the middle of a record. */
static void record_crash(const char *text)
{
    recorder *own = recorder_current;
    recorder_switch_to_spare();
    record_head head = {.kind = RECORD_LOG, .priority = PRIORITY_LAST, .severity = PH_ERROR};
    log_prefix prefix = {.channel = PH_CHANNEL_CORE, .flags = LOG_IS_CRASH};
    record_plain_text(&head, &RECORD_VALUE(prefix), 1, NULL, text, strlen(text));
    recorder_current = own;
}

/* Saves the used part of the journal, once the writer stands still or HOLD_WAIT_NS has passed. */
static void copy_journal(void)
{
    for (int64_t until_ns = os_monotonic_ns() + HOLD_WAIT_NS;
         !log_feed_hold_writer(copy_path) && os_monotonic_ns() < until_ns;) {
        os_sleep_ns(WAIT_STEP_NS);
    }
    const uint8_t *start = (const uint8_t *)pool_journal.header;
    const uint8_t *used_end = journal_chunk_data(&pool_journal, atomic_load(&pool_journal.header->chunks_used));
    uint32_t annex_used = atomic_load(&pool_journal.header->annex_used);
    if (annex_used > 0) {
        used_end = pool_journal.annex + annex_used;
    }
    const uint8_t *end = pool_journal.annex + pool_journal.annex_bytes;
    /* A chunk taken meanwhile is in the table before it is counted as used here, and reads as damage at worst. */
    os_crash_save(copy_path, start, (size_t)(used_end - start), (size_t)(end - start));
}

/* Records the crash, and waits up to PASS_WAIT_NS for the writer to pass its line on. If the writer still works,
 * it also waits for the files and lines of the stack. */
static void report(const char *description)
{
    if (!record_is_running()) {
        return;
    }
    uint32_t passed = log_feed_crashes_passed();
    atomic_store(&pool_journal.header->crashed, 1);
    record_crash(description);
    pool_journal.header->pending_crash[0] = '\0';
    has_reported = true;
    for (int64_t until_ns = os_monotonic_ns() + PASS_WAIT_NS;
         log_feed_crashes_passed() == passed && os_monotonic_ns() < until_ns;) {
        os_sleep_ns(WAIT_STEP_NS);
    }
    if (log_feed_crashes_passed() != passed) {
        line_thread_wait_for_fault();
    }
    if (copy_path[0] != '\0') {
        copy_journal();
    }
}

/* Notes in the journal's header a fault that the game's own handler may yet survive, or clears it given "". The first
 * byte is stored last, so that a kill never leaves half of a description. */
static void set_pending(const char *description)
{
    if (!record_is_running() || has_reported) {
        return;
    }
    journal_header *header = pool_journal.header;
    atomic_store(&header->crashed, description[0] != '\0');
    header->pending_crash[0] = '\0';
    size_t size = strnlen(description, sizeof header->pending_crash - 1);
    if (size > 0) {
        atomic_signal_fence(memory_order_seq_cst);
        memcpy(header->pending_crash + 1, description + 1, size - 1);
        header->pending_crash[size] = '\0';
        atomic_signal_fence(memory_order_seq_cst);
        header->pending_crash[0] = description[0];
    }
}

void log_crash_recover(db *session, const journal_header *header)
{
    size_t size = strnlen(header->pending_crash, sizeof header->pending_crash);
    if (size == 0 || !db_begin_write(session)) {
        return;
    }
    buffer text = {0};
    text_append_clean(&text, header->pending_crash, size);
    log_store store;
    log_store_open(&store, session);
    int64_t seq = log_store_add(&store, &(log_row){.channel_id = PH_CHANNEL_CORE,
                                                   .severity = PH_ERROR,
                                                   .text = db_buffer_text(&text),
                                                   .time_ns = DB_NUMBER(session, "SELECT end_ns FROM session")});
    log_store_flush(&store);
    DB_RUN(session, "UPDATE log_state SET crash_seq = ?", db_int(seq));
    db_end(session);
    log_store_close(&store);
    buffer_free(&text);
}

void log_crash_start(void)
{
    has_reported = false;
    buffer path = {0};
    journal_file_path_beside(&path, writer_session_path());
    bool is_journal_beside = os_file_stat(buffer_text(&path), NULL);
    snprintf(copy_path, sizeof copy_path, "%s", is_journal_beside ? "" : buffer_text(&path));
    buffer_free(&path);
    os_crash_install(&(os_crash_hook){report, set_pending});
}

void log_crash_stop(void)
{
    os_crash_uninstall();
    log_feed_hold_writer(NULL);
    if (copy_path[0] != '\0') {
        os_file_remove(copy_path);
        copy_path[0] = '\0';
    }
}

void log_crash_forget_parent(void)
{
    copy_path[0] = '\0';
}
