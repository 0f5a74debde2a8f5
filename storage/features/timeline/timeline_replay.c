/* Replays events, markers, spans, messages, attachments and the marks of what has been seen. An open span waits in its
 * handle's slot. If it ends before the next commit it is inserted complete, and otherwise it is stored as running and
 * updated later. */
#include "storage/features/timeline/timeline_replay.h"

#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/stacks/stack_store.h"
#include "storage/features/timeline/attachments.h"
#include "storage/features/timeline/timeline_records.h"
#include "storage/session/query.h"

extern const replay_feature timeline_replay;

typedef struct open_span {
    uint64_t handle; /* It is 0 while the slot is free. */
    timeline_span span;
} open_span;

typedef struct timeline_state {
    timeline_store *store;
    ARRAY_OF(uint16_t) begun_slots; /* The slots in which a span has begun since the last flush. */
    open_span spans[HANDLE_SLOT_COUNT];
} timeline_state;

timeline_store *timeline_of_replay(const replay *self)
{
    const timeline_state *timeline = replay_state_of(self, &timeline_replay);
    return timeline->store;
}

int64_t timeline_add_record(timeline_store *store, replay *self, const journal_record *record, replay_site *site,
                            timeline_kind kind)
{
    int64_t world_id = replay_world(self, record);
    size_t slot = (size_t)world_id % COUNT_OF(site->cached_rows);
    if (site->cached_rows[slot].id == 0 || site->cached_rows[slot].world_id != world_id) {
        site->cached_rows[slot].world_id = world_id;
        site->cached_rows[slot].id = timeline_lane(store, world_id, kind, site->source, site->category);
    }
    int64_t seq = timeline_add(store, &(timeline_row){.time_ns = self->time_ns,
                                                      .lane_id = site->cached_rows[slot].id,
                                                      .severity = replay_severity(record),
                                                      .text = db_buffer_text(&self->text),
                                                      .object = replay_object(record),
                                                      .frame = db_int(record->header.frame),
                                                      .tick = db_int(record->header.tick),
                                                      .site_id = site->site_id,
                                                      .thread = db_int(record->thread),
                                                      .kind = kind});
    if (replay_severity(record) > 0) {
        stacks_note_row(self, record, STACK_OF_EVENT, seq);
    }
    return seq;
}

static bool add_event(replay *self, void *state, journal_record *record)
{
    timeline_state *timeline = state;
    replay_site *site = replay_text(self, record);
    if (site != NULL) {
        timeline_add_record(timeline->store, self, record, site, TIMELINE_EVENT);
    }
    return site != NULL;
}

/* A marker has a record for each running world. The one for the default world counts only if that world is in use or no
 * other is running. */
static bool add_marker(replay *self, void *state, journal_record *record)
{
    timeline_state *timeline = state;
    if (record->world_id != 0 ||
        DB_NUMBER(self->file, "SELECT count(*) = 0 OR min(id) = 0 FROM worlds WHERE end_ns IS NULL")) {
        buffer_clear(&self->text);
        buffer_append_text(&self->text, replay_string(self, &record->body));
        timeline_add_record(timeline->store, self, record,
                            &(replay_site){.source = "Marker", .category = "Marker", .site_id = db_null()},
                            TIMELINE_MARKER);
    }
    return true;
}

/* Stores a span as running, unless it is stored already or the slot is free. */
static void store_if_new(timeline_state *timeline, open_span *open)
{
    if (open->handle != 0 && !open->span.is_stored) {
        timeline_keep_span_open(timeline->store, &open->span, db_int((int64_t)open->handle));
    }
}

static bool begin_span(replay *self, void *state, journal_record *record)
{
    timeline_state *timeline = state;
    uint64_t handle = bytes_u64(&record->body);
    uint16_t slot = handle % HANDLE_SLOT_COUNT;
    open_span *open = &timeline->spans[slot];
    if (open->handle != 0 && !record->is_last_try) {
        return false; /* The end of the slot's previous span may still be on its way. */
    }
    replay_site *site = replay_text(self, record);
    if (site == NULL) {
        return false;
    }
    store_if_new(timeline, open); /* If the slot still has a span, its end was lost, and it stays running. */
    int64_t seq = timeline_add_record(timeline->store, self, record, site, TIMELINE_SPAN);
    *open = (open_span){handle, {.seq = seq, .begin_ns = self->time_ns}};
    if (!ARRAY_PUSH(&timeline->begun_slots, slot)) {
        fail_out_of_memory(&self->file->failure);
    }
    return true;
}

/* Reads a span's handle from the record, and returns that span, or NULL if it has not begun. */
static open_span *read_open_span(timeline_state *timeline, journal_record *record)
{
    uint64_t handle = bytes_u64(&record->body);
    open_span *open = &timeline->spans[handle % HANDLE_SLOT_COUNT];
    if (handle == 0 || open->handle != handle) {
        return NULL;
    }
    return open;
}

static bool end_span(replay *self, void *state, journal_record *record)
{
    timeline_state *timeline = state;
    open_span *open = read_open_span(timeline, record);
    if (replay_severity(record) > 0) {
        stacks_note_row(self, record, STACK_OF_EVENT, open != NULL ? open->span.seq : 0);
    }
    if (open == NULL || replay_text(self, record) == NULL) {
        return false;
    }
    timeline_end_span(timeline->store, &open->span, self->time_ns, db_buffer_text(&self->text),
                      replay_severity(record));
    open->handle = 0;
    return true;
}

static bool end_span_late(replay *self, void *state, journal_record *record)
{
    timeline_state *timeline = state;
    open_span *open = read_open_span(timeline, record);
    if (open == NULL) {
        return false;
    }
    int64_t end_ns = replay_time_of(self, bytes_u64(&record->body));
    timeline_end_span(timeline->store, &open->span, min_i64(end_ns, self->time_ns),
                      db_text("(the text of its end was dropped)"), replay_severity(record));
    open->handle = 0;
    return true;
}

/* Ends the spans that the game had ended, but whose end records never found room in the journal. */
static void end_owed_spans(replay *self, timeline_state *timeline)
{
    const _Atomic uint64_t *owed = replay_journal_header(self)->span_ends_owed;
    for (size_t slot = 0; slot < HANDLE_SLOT_COUNT; slot++) {
        bool is_owed = (atomic_load(&owed[slot / 64]) >> (slot % 64)) & 1;
        if (is_owed && timeline->spans[slot].handle != 0) {
            timeline_end_span(timeline->store, &timeline->spans[slot].span, self->time_ns,
                              db_text("(its end was dropped, and came before this time)"), 0);
            timeline->spans[slot].handle = 0;
        }
    }
}

/* ---- Messages, attachments and marks ---- */

/* The JSON keys and the preposition for a message's sender or target. */
typedef struct party {
    const char *id_key;
    const char *name_key;
    const char *preposition;
} party;

static const party sender = {"sender", "sender_name", "from"};
static const party target = {"target", "target_name", "to"};

/* Adds the sender or the target to a message's payload, and its name to the message's text. */
static void add_party(replay *self, cJSON *payload, const party *role, int64_t world_id, db_value object)
{
    if (object.type == DB_NULL) {
        return;
    }
    db_batch_flush(self->file, &self->names);
    cJSON *named = DB_OBJECT(self->file, "SELECT " SQL_OBJECT_FIELD("name", "?1", "?2", "?3") " AS name",
                             db_int(world_id), object, db_int(self->time_ns));
    const char *name = json_get_text(named, "name", NULL);
    const cJSON *id = json_add(payload, role->id_key, json_object_id((uint64_t)object.number));
    json_add(payload, role->name_key, json_text(name));
    buffer_printf(&self->text, " %s %s", role->preposition, text_or(name, text_or(cJSON_GetStringValue(id), "")));
    cJSON_Delete(named);
}

/* Builds a message's text in self->text, and returns its payload, which the caller frees. */
static cJSON *describe_message(replay *self, journal_record *record, const char *channel)
{
    message_facts facts;
    bytes_read(&record->body, &facts, sizeof facts);
    const char *tags = replay_string(self, &record->body);
    const char *given = replay_string(self, &record->body);
    cJSON *payload = cJSON_CreateObject();
    buffer_clear(&self->text);
    buffer_append_text(&self->text, channel);
    json_add(payload, "channel", json_text(channel));
    add_party(self, payload, &sender, record->world_id, replay_object(record));
    add_party(self, payload, &target, record->world_id, db_int_if(facts.has_target != 0, (int64_t)facts.target));
    if (facts.amount != 0) {
        char amount[JSON_NUMBER_SIZE];
        json_format_double(amount, facts.amount);
        buffer_printf(&self->text, ", amount %s", amount);
    }
    if (*tags != '\0') {
        buffer_printf(&self->text, " [%s]", tags);
    }
    json_add(payload, "tags", json_split(tags));
    json_add(payload, "amount", json_double(facts.amount));
    json_add(payload, "payload", json_verbatim(*given != '\0' ? given : NULL));
    return payload;
}

static bool add_message(replay *self, void *state, journal_record *record)
{
    timeline_state *timeline = state;
    const char *channel = replay_string(self, &record->body);
    cJSON *payload = describe_message(self, record, channel);
    buffer json = {0};
    json_print(&json, payload);
    int64_t seq = timeline_add_record(timeline->store, self, record,
                                      &(replay_site){.source = "Messages", .category = channel, .site_id = db_null()},
                                      TIMELINE_EVENT);
    DB_RUN(self->file, "INSERT INTO timeline_payloads VALUES (?, ?)", db_int(seq), db_buffer_text(&json));
    timeline_count_last_as(timeline->store, PART_MESSAGES, (int64_t)json.size);
    buffer_free(&json);
    cJSON_Delete(payload);
    return true;
}

static bool add_attachment(replay *self, void *state, journal_record *record)
{
    timeline_state *timeline = state;
    replay_site site = {.source = replay_string(self, &record->body), .site_id = db_null()};
    site.category = replay_string(self, &record->body);
    buffer_clear(&self->text);
    buffer_append_text(&self->text, replay_string(self, &record->body));
    const char *name = replay_string(self, &record->body);
    attachment_add(self->file, db_int(timeline_add_record(timeline->store, self, record, &site, TIMELINE_EVENT)),
                   db_null(), name, record->body);
    timeline_count_last_as(timeline->store, PART_ATTACHMENTS, 0);
    return true;
}

static bool mark_seen(replay *self, void *state, journal_record *record)
{
    (void)state;
    const char *kind = replay_string(self, &record->body);
    DB_RUN(self->file, "INSERT OR IGNORE INTO seen_marks (kind, name, time_ns) VALUES (?, ?, ?)", db_text(kind),
           db_text(replay_string(self, &record->body)), db_int(self->time_ns));
    return true;
}

/* ---- The state ---- */

/* Puts the spans that the file has as running back into their slots. */
static void open_state(replay *self, void *state)
{
    timeline_state *timeline = state;
    timeline->store = timeline_open(self->file);
    sqlite3_stmt *row =
        DB_QUERY(self->file, "SELECT handle, seq, begin_ns FROM timeline_spans WHERE scale = ? ORDER BY begin_ns",
                 db_int(TIMELINE_RUNNING_SCALE));
    while (db_next(self->file, row)) {
        uint64_t handle = (uint64_t)sqlite3_column_int64(row, 0);
        timeline->spans[handle % HANDLE_SLOT_COUNT] =
            (open_span){handle, {sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2), .is_stored = true}};
    }
}

static void flush_state(replay *self, void *state, bool is_last)
{
    timeline_state *timeline = state;
    if (is_last) {
        end_owed_spans(self, timeline);
    }
    for (size_t i = 0; i < timeline->begun_slots.count; i++) {
        store_if_new(timeline, &timeline->spans[timeline->begun_slots.items[i]]);
    }
    timeline->begun_slots.count = 0;
    timeline_flush(timeline->store);
}

static void clear_world(replay *self, void *state, int64_t world_id)
{
    const timeline_state *timeline = state;
    DB_RUN(self->file, "UPDATE worlds SET cleared_seq = ? WHERE id = ?", db_int(timeline_next_seq(timeline->store)),
           db_int(world_id));
}

static void end_world(replay *self, void *state, int64_t world_id)
{
    (void)self;
    timeline_state *timeline = state;
    timeline_end_world(timeline->store, world_id);
}

static void reload_state(replay *self, void *state)
{
    (void)self;
    timeline_state *timeline = state;
    timeline_reload(timeline->store);
}

static void close_state(void *state)
{
    timeline_state *timeline = state;
    timeline_close(timeline->store);
    ARRAY_FREE(&timeline->begun_slots);
}

const replay_feature timeline_replay = {
    .handlers =
        {
            [RECORD_EVENT] = add_event,
            [RECORD_MARKER] = add_marker,
            [RECORD_SPAN_BEGIN] = begin_span,
            [RECORD_SPAN_END] = end_span,
            [RECORD_SPAN_END_LATE] = end_span_late,
            [RECORD_MESSAGE] = add_message,
            [RECORD_ATTACHMENT] = add_attachment,
            [RECORD_SEEN] = mark_seen,
        },
    .state_size = sizeof(timeline_state),
    .open = open_state,
    .flush = flush_state,
    .clear_world = clear_world,
    .end_world = end_world,
    .after_cut = reload_state,
    .close = close_state,
};
