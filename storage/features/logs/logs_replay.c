/* Replays logs. Each line's record gives exactly one row, which is how recovery finds its place in the text file. */
#include "storage/features/logs/log_records.h"
#include "storage/features/logs/log_store.h"
#include "storage/features/stacks/stack_store.h"
#include "storage/features/timeline/timeline_replay.h"

typedef struct logs_state {
    log_store store;
    timeline_store *timeline;
    /* A stand-in site for each channel, for the lines that also go on the timeline. Its `strings` hold the channel's
     * name. */
    replay_site timeline_sites[UINT8_MAX + 1];
} logs_state;

static void add_to_timeline(replay *self, logs_state *logs, const journal_record *record, const log_row *row)
{
    replay_site *site = &logs->timeline_sites[row->channel_id];
    if (site->strings.size == 0) {
        sqlite3_stmt *name =
            DB_QUERY(self->file, "SELECT name FROM log_channels WHERE id = ?", db_int(row->channel_id));
        buffer_append_text(&site->strings, db_next(self->file, name) ? db_column_text(name, 0) : "");
        sqlite3_reset(name);
    }
    site->source = "Log";
    site->category = buffer_text(&site->strings);
    site->site_id = row->site_id;
    timeline_add_record(logs->timeline, self, record, site, TIMELINE_EVENT);
}

static bool add_line(replay *self, void *state, journal_record *record)
{
    logs_state *logs = state;
    log_head head = log_read_head(&record->body);
    const replay_site *site = replay_text(self, record);
    if (site == NULL) {
        return false;
    }
    log_complete_text(&self->text, &head);
    bool has_object = record->header.flags & RECORD_HAS_OBJECT;
    log_row row = {.channel_id = head.prefix.channel,
                   .severity = replay_severity(record),
                   .text = db_buffer_text(&self->text),
                   .time_ns = self->time_ns,
                   .indent = head.prefix.indent,
                   .thread = db_int(record->thread & INT32_MAX),
                   .site_id = site->site_id,
                   .world_id = has_object ? db_int(replay_world(self, record)) : db_null(),
                   .object = replay_object(record)};
    int64_t seq = log_store_add(&logs->store, &row);
    if (row.severity > 0 || head.prefix.flags & LOG_HAS_AFFIXES) { /* PH_LOG_STACK has affixes, and any severity. */
        stacks_note_row(self, record, STACK_OF_LOG_LINE, seq);
    }
    if (head.prefix.flags & LOG_IS_ON_TIMELINE) {
        add_to_timeline(self, logs, record, &row);
    }
    if (head.prefix.flags & LOG_IS_CRASH) {
        DB_RUN(self->file, "UPDATE log_state SET crash_seq = ?", db_int(seq));
    }
    return true;
}

static bool define_channel(replay *self, void *state, journal_record *record)
{
    logs_state *logs = state;
    uint8_t channel = bytes_u8(&record->body);
    const char *name = replay_string(self, &record->body);
    const char *short_id = replay_string(self, &record->body);
    log_store_define_channel(&logs->store, channel, name, short_id, replay_string(self, &record->body));
    buffer_free(&logs->timeline_sites[channel].strings);
    logs->timeline_sites[channel] = (replay_site){0};
    return true;
}

static bool clear_log(replay *self, void *state, journal_record *record)
{
    (void)self;
    (void)record;
    log_store_clear(&((logs_state *)state)->store);
    return true;
}

static bool undo_clear(replay *self, void *state, journal_record *record)
{
    (void)self;
    (void)record;
    log_store_undo_clear(&((logs_state *)state)->store);
    return true;
}

static bool forget_crash(replay *self, void *state, journal_record *record)
{
    (void)state;
    (void)record;
    DB_RUN(self->file, "UPDATE log_state SET crash_seq = NULL");
    return true;
}

static void open_state(replay *self, void *state)
{
    logs_state *logs = state;
    log_store_open(&logs->store, self->file);
    logs->timeline = timeline_of_replay(self);
}

static void flush_state(replay *self, void *state, bool is_last)
{
    (void)self;
    logs_state *logs = state;
    if (is_last) {
        log_store_put_crash_last(&logs->store);
    } else {
        log_store_flush(&logs->store);
    }
}

static void forget_lanes(replay *self, void *state)
{
    (void)self;
    logs_state *logs = state;
    for (size_t i = 0; i < COUNT_OF(logs->timeline_sites); i++) {
        memset(logs->timeline_sites[i].cached_rows, 0, sizeof logs->timeline_sites[i].cached_rows);
    }
}

static void close_state(void *state)
{
    logs_state *logs = state;
    log_store_close(&logs->store);
    for (size_t i = 0; i < COUNT_OF(logs->timeline_sites); i++) {
        buffer_free(&logs->timeline_sites[i].strings);
    }
}

const replay_feature logs_replay = {
    .handlers =
        {
            [RECORD_LOG] = add_line,
            [RECORD_LOG_CHANNEL] = define_channel,
            [RECORD_LOG_CLEAR] = clear_log,
            [RECORD_LOG_SURVIVED] = forget_crash,
            [RECORD_LOG_UNDO_CLEAR] = undo_clear,
        },
    .state_size = sizeof(logs_state),
    .open = open_state,
    .flush = flush_state,
    .after_cut = forget_lanes,
    .close = close_state,
};
