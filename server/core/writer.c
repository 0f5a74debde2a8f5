/* The writer thread, and starting and ending a session around it.
 *
 * The thread works in passes. A pass reads the journal up to the present, inserts its records and commits, in several
 * transactions if there is much. Chunks are freed only after their commit, so a failed write or a kill loses nothing.
 * Between passes the thread sleeps, for a shorter time the more there was to do or while a viewer is watching.
 *
 * A flush takes a ticket from `flushes_asked`, and waits until a pass that began after that has ended. */
#include "server/core/writer.h"
#include "server/core/journal_file.h"

#include "server/core/clock.h"
#include "server/core/feature.h"
#include "server/core/new_session.h"
#include "server/core/problems.h"
#include "server/core/record.h"
#include "server/core/recover.h"
#include "server/core/size_cap.h"
#include "server/core/wal.h"
#include "storage/journal/replay.h"
#include "storage/session/session.h"

#define QUIET_SLEEP_NS (80 * NS_PER_MS) /* This is for the default journal. See sleep_after. */
#define EAGER_SLEEP_NS (12 * NS_PER_MS)
#define IDLE_COMMIT_NS NS_PER_S /* The longest that frame ends alone wait for a commit. */
#define MAX_TRANSACTION_NS (50 * NS_PER_MS)
#define STALLED_SLEEP_NS (250 * NS_PER_MS)

static struct {
    buffer path;
    os_thread thread;
    db *file;
    replay *replay;
    size_t journal_bytes;
    size_t transaction_bytes; /* How many bytes of records one transaction may take. */
    bool has_finished;        /* The session's end has been committed. */
    /* These are created once and never destroyed, because other threads may be waiting on them at any time. */
    _Atomic(os_signal *) wake;
    _Atomic(os_signal *) progress;
    /* These order no other memory. */
    _Atomic int64_t eager_until_ns;
    _Atomic uint64_t flushes_asked;
    _Atomic uint64_t flushes_done;
    _Atomic uint64_t revision; /* Grows with each commit that changed the file. */
    atomic_bool is_turn_asked_for;
    atomic_bool is_stalled;
    atomic_bool is_active;
    atomic_bool should_stop; /* Publishes that recording has stopped. */
} writer;

static OS_THREAD_LOCAL bool is_writer_thread;

const char *writer_session_path(void)
{
    return writer.path.data != NULL ? writer.path.data : "";
}

/* Notes the commit in the journal's header for journal_check, and wakes the threads that wait for one. */
static void announce_commit(void)
{
    uint64_t commits = replay_commits(writer.replay);
    if (commits != atomic_exchange(&pool_journal.header->commits, commits)) {
        atomic_fetch_add(&writer.revision, 1);
        os_signal_raise(writer.progress);
    }
}

static void commit(void)
{
    EACH_FEATURE(read_journal, clock_anchors(), false)
    if (!replay_commit(writer.replay, pool_release)) {
        return;
    }
    announce_commit();
    if (size_cap_make_room(writer.file)) {
        replay_note_cut(writer.replay);
    }
    /* SQLite's write lock has no queue, so another connection gets it only if the writer stays away for a moment. */
    if (atomic_exchange(&writer.is_turn_asked_for, false)) {
        os_sleep_ns(3 * NS_PER_MS);
    }
    if (record_is_running()) {
        wal_check_size(writer.file);
    }
}

/* Writes all that was recorded before now. Returns how many bytes that was. */
static size_t drain(void)
{
    journal_window window = {
        .until = clock_read_counter(), .counter = os_counter, .max_bytes = writer.transaction_bytes / 8};
    size_t total = 0;
    size_t committed = 0;
    int64_t commit_by_ns = os_monotonic_ns() + MAX_TRANSACTION_NS;
    for (bool has_more = true; has_more && db_ok(writer.file);) {
        size_t size = replay_read(writer.replay, &window, clock_anchors());
        total += size;
        has_more = size >= window.max_bytes;
        if (!has_more || total - committed >= writer.transaction_bytes || os_monotonic_ns() >= commit_by_ns) {
            commit();
            committed = total;
            commit_by_ns = os_monotonic_ns() + MAX_TRANSACTION_NS;
        }
    }
    /* The annex is cheap to read but dear to commit in small pieces, so its bytes hurry the writer less. */
    return total + replay_take_annex_bytes(writer.replay) / 4;
}

/* Reports or clears the problem of an unwritable file, and stops threads from waiting for room meanwhile. */
static void set_stalled(bool is_stalled)
{
    if (is_stalled) {
        problem_report("cannot_write",
                       "Cannot write to %s: %s. Records wait in the journal, and are dropped once it is full",
                       writer_session_path(), writer.file->failure.message);
    } else if (atomic_load(&writer.is_stalled)) {
        problem_clear("cannot_write");
    }
    atomic_store(&writer.is_stalled, is_stalled);
    recorders_set_stalled(is_stalled);
}

static bool is_journal_filling(void)
{
    return pool_free_chunks() < pool_journal.chunk_count * 7 / 8;
}

/* After a failure the journal still has all that was not committed, so the next pass starts over from there. */
static size_t run_pass(void)
{
    clock_advance();
    EACH_FEATURE(read_journal, clock_anchors(), atomic_load(&writer.is_stalled))
    writer.file->failure.kind = FAILURE_NONE;
    if (writer.replay == NULL && (!record_is_running() || wal_check_size(writer.file))) {
        writer.replay = replay_open(writer.file, &pool_journal);
    }
    if (record_is_running() && is_journal_filling()) {
        recorders_reclaim_idle();
    }
    size_t size = writer.replay != NULL ? drain() : 0;
    EACH_FEATURE(after_write, writer.file, writer_session_path())
    set_stalled(!db_ok(writer.file));
    if (!db_ok(writer.file)) {
        replay_close(writer.replay);
        writer.replay = NULL;
    }
    return size;
}

static bool is_eager(void)
{
    return os_monotonic_ns() < atomic_load(&writer.eager_until_ns);
}

/* A commit costs far more than a few frame ends are worth, so an idle game that nobody watches lets them pile up. */
static bool can_skip_pass(uint64_t flushes)
{
    return clock_now_ns() - clock_anchors()->newer.time_ns < IDLE_COMMIT_NS && !is_eager() &&
           flushes == atomic_load(&writer.flushes_done) && writer.replay != NULL && !is_journal_filling() &&
           replay_can_wait(writer.replay);
}

/* How long to sleep after a pass. The fuller the journal was, the sooner the next pass comes. */
static int64_t sleep_after(size_t drained_bytes)
{
    if (atomic_load(&writer.is_stalled)) {
        return STALLED_SLEEP_NS;
    }
    if (drained_bytes > writer.journal_bytes / 32) {
        return 0;
    }
    /* A journal that is smaller than the default fills sooner, so the writer sleeps less in proportion. */
    int64_t journal_mib = (int64_t)(writer.journal_bytes >> 20);
    int64_t quiet_ns = QUIET_SLEEP_NS;
    if (journal_mib < 32) {
        quiet_ns = QUIET_SLEEP_NS / 32 * journal_mib;
    }
    bool is_in_demand = is_eager() || drained_bytes > writer.journal_bytes / 256;
    if (is_in_demand && EAGER_SLEEP_NS < quiet_ns) {
        return EAGER_SLEEP_NS;
    }
    return quiet_ns;
}

/* Recording has stopped, so this reads the rest of the journal with no time limit and marks the session as ended. */
static void finish_session(void)
{
    run_pass();
    if (writer.replay != NULL) {
        replay_read(writer.replay, &(journal_window){0}, clock_anchors());
        writer.has_finished = replay_finish(writer.replay, "clean");
        EACH_FEATURE(after_write, writer.file, writer_session_path())
        replay_close(writer.replay);
        writer.replay = NULL;
    }
    failure why = writer.file->failure;
    db_close(writer.file);
    writer.file = NULL;
    if (!writer.has_finished) {
        problem_report("not_finished", "%s was not finished: %s. `porthole recover` will finish it",
                       writer_session_path(), why.message);
    }
}

/* The writer's main loop. `flushes` is read before a pass, so only the flushes that were asked for by then count as
 * done. */
static void run_writer(void *unused)
{
    (void)unused;
    is_writer_thread = true;
    /* The writer records too, and would deadlock if it waited for itself to make room. */
    recorder *own = recorder_of_thread();
    if (own != NULL) {
        own->never_waits = true;
    }
    for (uint64_t wakes = os_signal_wait(writer.wake, 0, 0); !atomic_load(&writer.should_stop);) {
        uint64_t flushes = atomic_load(&writer.flushes_asked);
        EACH_FEATURE(retry_records, )
        size_t size = 0;
        if (can_skip_pass(flushes)) {
            EACH_FEATURE(read_journal, clock_anchors(), false)
        } else {
            size = run_pass();
        }
        if (atomic_exchange(&writer.flushes_done, flushes) != flushes) {
            os_signal_raise(writer.progress);
        }
        bool is_asked = atomic_load(&writer.flushes_asked) != flushes;
        wakes = os_signal_wait(writer.wake, wakes, is_asked ? 0 : sleep_after(size));
    }
    finish_session();
    size_cap_stop();
    EACH_FEATURE(finish_journal, clock_anchors())
}

static void wake_writer(void)
{
    os_signal_raise(writer.wake);
}

static bool start_thread(const ph_config *config, failure *why)
{
    if (writer.wake == NULL) {
        writer.wake = os_signal_create();
    }
    if (writer.progress == NULL) {
        writer.progress = os_signal_create();
    }
    if (writer.wake == NULL || writer.progress == NULL) {
        return fail_out_of_memory(why);
    }
    writer.journal_bytes = config->journal_bytes;
    /* One transaction must be a small part both of the journal and of the size cap. */
    writer.transaction_bytes = config->journal_bytes / 8;
    if (writer.transaction_bytes > config->session_bytes / 128) {
        writer.transaction_bytes = (size_t)(config->session_bytes / 128);
    }
    writer.has_finished = false;
    atomic_store(&writer.should_stop, false);
    atomic_store(&writer.is_stalled, false);
    clock_advance();
    return os_thread_start(&writer.thread, "porthole-writer", run_writer, NULL, why);
}

static size_t annex_bytes(const ph_config *config)
{
    for (const server_feature *const *feature = server_features; *feature != NULL; feature++) {
        if ((*feature)->annex_bytes != NULL) {
            return (*feature)->annex_bytes(config);
        }
    }
    return 0;
}

/* The journal comes first: its lock is what tells other programs that the session is not theirs to recover. */
bool writer_start(const ph_config *config, const char *folder, failure *why)
{
    char session_id[SESSION_ID_DIGITS + 1];
    new_session_id(session_id);
    clock_start();
    if (!new_session_path(&writer.path, folder, config->app, session_id, why) ||
        !journal_file_open(session_id, writer_session_path(), config->journal_bytes, annex_bytes(config), why)) {
        buffer_free(&writer.path);
        return false;
    }
    writer.file = new_session_file(writer_session_path(), config, session_id, why);
    if (writer.file == NULL || !wal_start(writer.file, writer_session_path(), config->session_bytes, why) ||
        !start_thread(config, why)) {
        db_close(writer.file);
        writer.file = NULL;
        wal_stop(false);
        wal_wait();
        os_file_remove(writer_session_path());
        buffer_free(&writer.path);
        journal_file_close(false);
        return false;
    }
    worlds_reset();
    records_reset();
    EACH_FEATURE(prepare, config)
    atomic_store(&writer.is_active, true);
    recorders_start(config->when_full == PH_WAIT, wake_writer);
    switches_start();
    return true;
}

void writer_stop(void)
{
    if (!atomic_load(&writer.is_active)) {
        return;
    }
    switches_stop();
    if (!recorders_stop()) {
        journal_file_keep_mapped();
    }
    atomic_store(&writer.should_stop, true);
    wake_writer();
    os_thread_join(writer.thread);
    journal_file_close(!writer.has_finished);
    wal_stop(writer.has_finished);
    atomic_store(&writer.is_active, false);
    os_signal_raise(writer.progress);
}

bool writer_flush(int64_t timeout_ns)
{
    if (!atomic_load(&writer.is_active) || is_writer_thread) {
        return false;
    }
    int64_t until_ns = os_monotonic_ns() + timeout_ns;
    uint64_t ticket = atomic_fetch_add(&writer.flushes_asked, 1) + 1;
    uint64_t seen = os_signal_wait(writer.progress, 0, 0);
    wake_writer();
    while (atomic_load(&writer.flushes_done) < ticket) {
        int64_t left_ns = until_ns - os_monotonic_ns();
        if (left_ns <= 0 || !atomic_load(&writer.is_active)) {
            return false;
        }
        seen = os_signal_wait(writer.progress, seen, left_ns);
    }
    return !atomic_load(&writer.is_stalled);
}

void ph_flush(void)
{
    writer_flush(INT64_MAX / 2);
}

void writer_catch_up(void)
{
    if (!is_eager() && !atomic_load(&writer.is_stalled)) {
        writer_flush(500 * NS_PER_MS);
    }
}

void writer_ask_for_a_turn(void)
{
    atomic_store(&writer.is_turn_asked_for, true);
}

void writer_be_eager(int64_t duration_ns)
{
    atomic_store(&writer.eager_until_ns, os_monotonic_ns() + duration_ns + QUIET_SLEEP_NS);
}

uint64_t writer_wait_for_commit(uint64_t seen_revision, int64_t timeout_ns)
{
    if (atomic_load(&writer.is_active) && timeout_ns > 0) {
        uint64_t seen = os_signal_wait(writer.progress, 0, 0);
        if (atomic_load(&writer.revision) == seen_revision) {
            os_signal_wait(writer.progress, seen, timeout_ns);
        }
    }
    return atomic_load(&writer.revision);
}

void writer_forget_parent(void)
{
    switches_stop();
    recorders_forget_parent();
    journal_file_forget_parent();
    wal_forget_parent();
    memset(&writer, 0, sizeof writer);
}
