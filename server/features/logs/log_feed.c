/* Reads log lines out of the journal with a reader of its own, on the writer's thread.
 *
 * It formats each line and passes it to the file and the outputs. It has no database to ask, so it keeps its own tables
 * of formats and object names, from the same records as the session's. Lines from the overflow are merged in by their
 * stamps. */
#include "server/features/logs/log_feed.h"

#include "server/core/clock.h"
#include "server/core/problems.h"
#include "server/core/writer.h"
#include "server/features/logs/log_channels.h"
#include "server/features/logs/log_file.h"
#include "server/features/logs/log_names.h"
#include "server/features/logs/log_outputs.h"
#include "server/features/logs/log_overflow.h"
#include "server/os/crash.h"
#include "storage/base/home.h"
#include "storage/base/text.h"
#include "storage/journal/format.h"
#include "storage/journal/journal_reader.h"
#include "storage/journal/records.h"

#include <inttypes.h>

#define MAX_HOLD_NS NS_PER_S

enum { FILE_STEP_BYTES = 1 << 18 };

/* The feed's state. Only the writer's thread uses it once the feed has started. */
typedef struct feed {
    journal_reader *reader;
    journal_anchor anchor;
    double ns_per_tick;
    ph_log_entry now;   /* Only its times are used. They are those of the last line, or of the end of the pass. */
    name_table formats; /* By site id. */
    name_table objects; /* By world and object. */
    buffer text;
    buffer overflow;     /* This pass's lines from log_overflow_take. */
    bytes overflow_left; /* Those that have not been passed on yet. */
    log_file file;
    bool has_file_failed;
    bool was_stalled;
    int64_t lines;    /* How many were read from the journal, which is also the last one's seq in the session. */
    uint32_t crashes; /* How many crash lines have been passed on. */
} feed;

static feed own;
static atomic_bool is_started; /* Storing it publishes `own` to the writer. */
/* These order no other memory. */
static _Atomic uint32_t crashes_passed;
static _Atomic(const char *) held_for_copy;
static atomic_bool is_holding;

/* Converts a stamp into `now`, which never goes backwards. */
static void set_time(feed *self, uint64_t stamp)
{
    stamp = journal_stamp_after_jump(pool_journal.header, stamp);
    int64_t since_ns = (int64_t)((double)(int64_t)(stamp - self->anchor.counter) * self->ns_per_tick);
    if (self->anchor.time_ns + since_ns > self->now.time_ns) {
        self->now.time_ns = self->anchor.time_ns + since_ns;
        self->now.unix_ns = self->anchor.unix_ns + since_ns;
    }
}

/* Reports the log file's failure when it begins, and clears it when the file works again. */
static void report_file(feed *self, const failure *why)
{
    if (has_failed(why) && !self->has_file_failed) {
        char text[sizeof why->message + 64];
        snprintf(text, sizeof text, "The log file is not being written: %s", why->message);
        problem_report("log_file", "%s", text);
        ph_log_entry notice = log_notice(&self->now, PH_ERROR, text);
        log_outputs_set_trouble(&notice);
    } else if (!has_failed(why) && self->has_file_failed) {
        problem_clear("log_file");
        log_outputs_set_trouble(NULL);
    }
    self->has_file_failed = has_failed(why);
}

/* Flushes the file, and notes in the journal's header how far it has got. Recovery continues it from there. */
static void write_file(feed *self)
{
    if (self->file.pending.size > 0 || self->file.pending_lines > 0) {
        failure why = {0};
        log_file_flush(&self->file, &self->now, &why);
        report_file(self, &why);
    }
    if (self->file.lost_lines > 0) {
        return; /* Recovery may yet find room for them. */
    }
    journal_header *header = pool_journal.header;
    uint32_t other = 1 - atomic_load(&header->log_mark_index);
    header->log_marks[other] = (journal_log_mark){self->file.written.bytes, self->lines};
    atomic_store(&header->log_mark_index, other);
}

/* Passes the line whose text is in self->text to the file and the outputs. */
static void pass_on(feed *self, const record_header *header, const log_head *head, uint32_t thread)
{
    log_complete_text(&self->text, head);
    set_time(self, header->stamp);
    const log_channel *channel = log_channel_of(head->prefix.channel);
    int severity = header->flags & RECORD_SEVERITY_MASK;
    ph_log_entry entry = {.text = buffer_text(&self->text),
                          .severity = severity < PH_ERROR ? (ph_severity)severity : PH_ERROR,
                          .channel = head->prefix.channel,
                          .channel_name = channel->name,
                          .channel_short_id = channel->short_id,
                          .object_name = "",
                          .indent = head->prefix.indent,
                          .thread = thread & INT32_MAX,
                          .time_ns = self->now.time_ns,
                          .unix_ns = self->now.unix_ns};
    char id[24];
    if (header->flags & RECORD_HAS_OBJECT) {
        snprintf(id, sizeof id, "%" PRIu64, header->object);
        entry.object = ph_obj(world_with_short_id(header->world), header->object);
        entry.object_name = text_or(name_table_get(&self->objects, (name_key){header->world, header->object}), id);
    }
    self->crashes += (head->prefix.flags & LOG_IS_CRASH) != 0;
    log_file_add(&self->file, &entry, head->prefix.flags & LOG_IS_CRASH);
    log_outputs_post(&entry, header->stamp);
    if (self->file.pending.size > FILE_STEP_BYTES) {
        write_file(self);
    }
}

/* Passes on the overflow's lines up to the stamp `until`. */
static void pass_on_overflow(feed *self, uint64_t until)
{
    while (self->overflow_left.left > 0) {
        bytes rest = self->overflow_left;
        overflow_line line;
        bytes_read(&rest, &line, sizeof line);
        if (line.header.stamp > until) {
            return;
        }
        bytes body = bytes_of(rest.at, line.header.size);
        bytes_take(&rest, line.header.size);
        self->overflow_left = rest;
        log_head head = {.prefix = line.prefix, .error = line.error, .before = bytes_string(&body)};
        head.after = bytes_string(&body);
        const char *format = bytes_string(&body);
        buffer_clear(&self->text);
        format_render_record(&self->text, format, line.header.flags, body);
        pass_on(self, &line.header, &head, line.thread);
    }
}

/* Skips the source, category, file and line of a site that is spelled out, and returns its format. */
static const char *read_spelled_format(bytes *body)
{
    for (int i = 0; i < 3; i++) {
        bytes_string(body);
    }
    bytes_u32(body);
    return bytes_string(body);
}

/* Returns false if the line's site has not been defined yet, so that the reader offers the record again. */
static bool read_line(feed *self, journal_record *record)
{
    log_head head = log_read_head(&record->body);
    const char *format;
    if (record->header.site != 0) {
        format = name_table_get(&self->formats, (name_key){0, record->header.site});
    } else {
        format = read_spelled_format(&record->body);
    }
    if (format == NULL && !record->is_last_try) {
        return false;
    }
    pass_on_overflow(self, record->header.stamp);
    buffer_clear(&self->text);
    format_render_record(&self->text, text_or(format, ""), record->header.flags, record->body);
    self->lines++;
    pass_on(self, &record->header, &head, record->thread);
    return true;
}

static void read_name(feed *self, journal_record *record)
{
    pass_on_overflow(self, record->header.stamp);
    bytes_string(&record->body);
    const char *name = bytes_string(&record->body);
    buffer_clear(&self->text);
    text_append_clean(&self->text, name, strlen(name));
    name_table_set(&self->objects, (name_key){record->header.world, record->header.object}, buffer_text(&self->text));
}

/* Forgets the name of the header's object. If it has none, forgets every name in its world. */
static void forget_names(feed *self, const record_header *header)
{
    pass_on_overflow(self, header->stamp);
    if (header->flags & RECORD_HAS_OBJECT) {
        name_table_set(&self->objects, (name_key){header->world, header->object}, "");
    } else {
        name_table_forget_world(&self->objects, header->world);
    }
}

/* Handles log lines, and the records that define the formats and names which they refer to. */
static bool visit(journal_record *record, void *user)
{
    feed *self = user;
    switch (record->header.kind) {
    case RECORD_LOG:
        return read_line(self, record);
    case RECORD_SITE:
        name_table_set(&self->formats, (name_key){0, record->header.site}, read_spelled_format(&record->body));
        return true;
    case RECORD_NAME:
        read_name(self, record);
        return true;
    case RECORD_FORGET:
    case RECORD_NAMES_LOST:
    case RECORD_WORLD_CLOSE:
        forget_names(self, &record->header);
        return true;
    default:
        return true;
    }
}

/* The overflow is taken first, so that whatever a thread put into the journal before one of its lines is there. */
static void read_all(feed *self, const journal_clock *clock, bool is_live)
{
    buffer_clear(&self->overflow);
    uint64_t lost = log_overflow_take(&self->overflow);
    self->overflow_left = bytes_of(self->overflow.data, self->overflow.size);
    journal_window window = {
        .until = clock_read_counter(), .counter = is_live ? os_counter : NULL, .max_bytes = SIZE_MAX};
    int64_t ticks = (int64_t)(clock->newer.counter - clock->older.counter);
    self->anchor = clock->newer;
    self->ns_per_tick = 0;
    if (ticks > 0) {
        self->ns_per_tick = (double)(clock->newer.time_ns - clock->older.time_ns) / (double)ticks;
    }
    journal_read(self->reader, &window, visit, self);
    pass_on_overflow(self, UINT64_MAX);
    if (lost > 0) {
        char text[DROP_NOTICE_BYTES];
        set_time(self, window.until);
        ph_log_entry notice = log_drop_notice(&self->now, lost, "the journal was full", text);
        log_file_add(&self->file, &notice, false);
        log_outputs_post_notice(&notice);
    }
    write_file(self);
    log_outputs_wake(window.until);
}

/* Pauses while the crash hook copies the journal. The copy is valid only until the writer next frees a chunk, so it is
 * removed if the process lives on. */
static void hold_for_copy(void)
{
    const char *copy_path = atomic_load(&held_for_copy);
    if (copy_path == NULL) {
        return;
    }
    atomic_store(&is_holding, true);
    for (int64_t until_ns = os_monotonic_ns() + MAX_HOLD_NS;
         atomic_load(&held_for_copy) != NULL && os_monotonic_ns() < until_ns;) {
        os_sleep_ns(5 * NS_PER_MS);
    }
    atomic_store(&held_for_copy, NULL);
    atomic_store(&is_holding, false);
    os_file_remove(copy_path);
}

void log_feed_start(const ph_config *config)
{
    home_prepare();
    own = (feed){.reader = journal_reader_open(&pool_journal, (bytes){0}), .now.unix_ns = os_unix_ns()};
    if (own.reader == NULL) {
        problem_report("log_outputs", "The log has no file and no outputs: out of memory");
        return;
    }
    log_overflow_take(&own.overflow);
    log_outputs_start(config->journal_bytes);
    if (config->log_to_console) {
        log_console_add();
    }
    if (!config->no_log_file) {
        failure why = {0};
        log_file_open(&own.file, writer_session_path(), &own.now, &why);
        report_file(&own, &why);
    }
    write_file(&own);
    atomic_store(&crashes_passed, 0);
    atomic_store(&is_started, true);
}

void log_feed_read(const journal_clock *clock, bool is_stalled)
{
    if (!atomic_load(&is_started)) {
        return;
    }
    /* A stalled writer also calls this with false, before a commit that will fail. So the overflow closes only after
     * two such calls in a row. */
    log_overflow_set_open(is_stalled || own.was_stalled);
    own.was_stalled = is_stalled;
    os_crash_review();
    uint32_t crashes_before = own.crashes;
    read_all(&own, clock, true);
    if (crashes_before != atomic_load(&crashes_passed)) {
        log_outputs_wait(200 * NS_PER_MS);
        atomic_store(&crashes_passed, crashes_before);
    }
    hold_for_copy();
}

void log_feed_finish(const journal_clock *clock)
{
    if (!atomic_exchange(&is_started, false)) {
        return;
    }
    log_overflow_set_open(false);
    read_all(&own, clock, false);
    log_outputs_stop();
    journal_reader_close(own.reader);
    name_table_free(&own.formats);
    name_table_free(&own.objects);
    buffer_free(&own.text);
    buffer_free(&own.overflow);
    log_file_close(&own.file);
}

uint32_t log_feed_crashes_passed(void)
{
    return atomic_load(&crashes_passed);
}

bool log_feed_hold_writer(const char *copy_path)
{
    atomic_store(&held_for_copy, copy_path);
    return atomic_load(&is_holding);
}

void log_feed_forget_parent(void)
{
    atomic_store(&is_started, false);
    atomic_store(&held_for_copy, NULL);
    atomic_store(&is_holding, false);
    log_overflow_forget_parent();
    log_outputs_forget_parent();
}
