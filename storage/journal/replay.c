/* The replay loop: stamps become times, records go to their features, and progress is stored with each commit. */
#include "storage/base/numbers.h"
#include "storage/journal/records.h"
#include "storage/journal/replay_feature.h"
#include "storage/session/feature.h"
#include "storage/session/session.h"

/* A feature that takes part in this replay. */
typedef struct participant {
    const char *name;
    const replay_feature *feature;
    void *state;
} participant;

/* The core's come first: those for worlds and for object names. */
enum { CORE_PARTICIPANTS = 2 };

typedef struct replay_private {
    journal source;
    journal_reader *reader;
    ARRAY_OF(participant) participants;
    struct {
        replay_handler *handler;
        void *state;
    } by_kind[RECORD_KIND_COUNT];
    bool can_wait[RECORD_KIND_COUNT];
    participant annex_owner; /* It is zeroed if no feature reads the annex. */
    size_t annex_bytes_read;
    uint64_t last_stamp;   /* That of the record that was handled last. */
    journal_anchor anchor; /* With `ns_per_tick`, this converts stamps to times. */
    double ns_per_tick;
    int64_t committed_ns;  /* The session's time at the last commit. */
    int committed_changes; /* What sqlite3_total_changes was at the last commit. */
    bool has_read;         /* A record has been read since the last commit. */
    uint64_t commits;
    uint64_t unreadable;    /* Corrupt or unknown records that are not yet counted in `drops`. */
    uint64_t spans_refused; /* This and `dropped` are the journal's counters as last stored. */
    uint64_t dropped[RECORD_KIND_COUNT];
} replay_private;

/* Calls a function of each participant that has it. The arguments come after `self` and the state. */
#define EACH_PARTICIPANT(self, function, ...)                            \
    for (size_t i_ = 0; i_ < (self)->own->participants.count; i_++) {    \
        const participant *each_ = &(self)->own->participants.items[i_]; \
        if (each_->feature->function != NULL) {                          \
            each_->feature->function(self, each_->state, __VA_ARGS__);   \
        }                                                                \
    }

/* Opens the reader at the point that the file's last commit had reached. */
static void load_progress(replay *self)
{
    replay_private *own = self->own;
    own->committed_ns = self->time_ns = DB_NUMBER(self->file, "SELECT end_ns FROM session");
    sqlite3_stmt *row = DB_QUERY(self->file, "SELECT commits, positions, drops FROM journal_progress");
    bytes positions = {0};
    if (db_next(self->file, row)) {
        own->commits = (uint64_t)sqlite3_column_int64(row, 0);
        positions = db_column_bytes(row, 1);
        bytes drops = db_column_bytes(row, 2);
        bytes_read(&drops, own->dropped, sizeof own->dropped);
    }
    own->reader = journal_reader_open(&own->source, positions);
    sqlite3_reset(row);
}

/* Routes the participant's kinds of record to it, and fails if an earlier participant handles one of them. */
static void claim_kinds(replay *self, const participant *claimant)
{
    replay_private *own = self->own;
    for (size_t kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        if (claimant->feature->handlers[kind] == NULL) {
            continue;
        }
        for (const participant *other = own->participants.items; other < claimant; other++) {
            if (other->feature->handlers[kind] != NULL) {
                fail_with(&self->file->failure, FAILURE_SYSTEM, "both %s and %s use the record kind %zu", other->name,
                          claimant->name, kind);
            }
        }
        own->by_kind[kind].handler = claimant->feature->handlers[kind];
        own->by_kind[kind].state = claimant->state;
        own->can_wait[kind] = claimant->feature->can_wait[kind];
    }
}

/* After a failure it adds no more, so a feature that opens can rely on those before it. */
static void add_participant(replay *self, const char *name, const replay_feature *feature)
{
    if (feature == NULL || !db_ok(self->file)) {
        return;
    }
    replay_private *own = self->own;
    void *state = calloc(1, feature->state_size + 1);
    if (state == NULL || !ARRAY_PUSH(&own->participants, (participant){name, feature, state})) {
        free(state);
        fail_out_of_memory(&self->file->failure);
        return;
    }
    claim_kinds(self, &own->participants.items[own->participants.count - 1]);
    if (feature->read_annex != NULL) {
        own->annex_owner = (participant){name, feature, state};
    }
    if (feature->open != NULL) {
        feature->open(self, state);
    }
}

void *replay_state_of(const replay *self, const replay_feature *feature)
{
    for (size_t i = 0; i < self->own->participants.count; i++) {
        if (self->own->participants.items[i].feature == feature) {
            return self->own->participants.items[i].state;
        }
    }
    return NULL;
}

replay *replay_open(db *file, const journal *source)
{
    replay *self = calloc(1, sizeof *self);
    replay_private *own = calloc(1, sizeof *own);
    if (self == NULL || own == NULL) {
        free(self);
        free(own);
        fail_out_of_memory(&file->failure);
        return NULL;
    }
    self->file = file;
    self->own = own;
    own->source = *source;
    db_begin_write(file);
    load_progress(self);
    if (own->reader == NULL) {
        fail_out_of_memory(&file->failure);
    }
    add_participant(self, "the core", &replay_worlds);
    add_participant(self, "the core", &replay_names);
    for (size_t i = 0; i < storage_feature_count; i++) {
        add_participant(self, storage_features[i]->name, storage_features[i]->replay);
    }
    if (!db_ok(file)) {
        replay_close(self);
        return NULL;
    }
    own->committed_changes = sqlite3_total_changes(file->handle);
    return self;
}

void replay_close(replay *self)
{
    if (self == NULL) {
        return;
    }
    db_end(self->file);
    for (size_t i = 0; i < self->own->participants.count; i++) {
        const participant *each = &self->own->participants.items[i];
        if (each->feature->close != NULL) {
            each->feature->close(each->state);
        }
        free(each->state);
    }
    ARRAY_FREE(&self->own->participants);
    db_interner_free(&self->site_ids);
    db_batch_free(&self->names);
    journal_reader_close(self->own->reader);
    replay_free_strings(self);
    free(self->own);
    free(self);
}

int64_t replay_time_of(const replay *self, uint64_t stamp)
{
    const replay_private *own = self->own;
    stamp = journal_stamp_after_jump(own->source.header, stamp);
    double time_ns = (double)own->anchor.time_ns + (double)(int64_t)(stamp - own->anchor.counter) * own->ns_per_tick;
    /* A corrupt stamp can give any value, so only times under 2^60 ns, about 36 years, are believed. */
    return time_ns > 0 && time_ns < 0x1p60 ? (int64_t)time_ns : 0;
}

uint64_t replay_until(const replay *self, uint64_t stamp)
{
    uint64_t until = journal_stamp_after_jump(self->own->source.header, stamp);
    uint64_t window_end = journal_stamp_after_jump(self->own->source.header, self->window->until);
    return self->window->counter != NULL && until > window_end ? window_end : until;
}

const journal_header *replay_journal_header(const replay *self)
{
    return self->own->source.header;
}

const journal *replay_journal(const replay *self)
{
    return &self->own->source;
}

double replay_ns_per_tick(const replay *self)
{
    return self->own->ns_per_tick;
}

void replay_count_damage(replay *self)
{
    self->own->unreadable++;
}

/* A thread can be switched out between stamping a record and publishing it, and the record then comes after later
 * ones. It gets their time, at which its call was still running. So time never falls, and needs no index. */
static void advance_to(replay *self, uint64_t stamp)
{
    int64_t time_ns = replay_time_of(self, stamp);
    if (time_ns > self->time_ns) {
        self->time_ns = time_ns;
    }
}

/* The journal_visitor: advances the session's time, and gives the record to the handler of its kind. */
static bool visit(journal_record *record, void *user)
{
    replay *self = user;
    replay_private *own = self->own;
    size_t kind = record->header.kind % RECORD_KIND_COUNT;
    replay_handler *handler = own->by_kind[kind].handler;
    own->has_read = true;
    own->last_stamp = record->header.stamp;
    if (handler == NULL || !db_ok(self->file)) {
        own->unreadable++;
        return true;
    }
    advance_to(self, record->header.stamp);
    record->world_id = replay_find_world(self, record->header.world);
    return handler(self, own->by_kind[kind].state, record);
}

/* Lets the annex catch up with the records, of which `size` bytes were just read. */
static void read_annex(replay *self, size_t size)
{
    replay_private *own = self->own;
    if (own->annex_owner.feature == NULL || !db_ok(self->file)) {
        return;
    }
    uint64_t until = UINT64_MAX;
    if (self->window->counter != NULL) {
        until = replay_until(self, size >= self->window->max_bytes ? own->last_stamp : self->window->until);
    }
    size_t annex_bytes = own->annex_owner.feature->read_annex(self, own->annex_owner.state, until);
    own->annex_bytes_read += annex_bytes;
    own->has_read |= annex_bytes > 0;
}

size_t replay_read(replay *self, const journal_window *window, const journal_clock *clock)
{
    replay_private *own = self->own;
    int64_t ticks = (int64_t)(clock->newer.counter - clock->older.counter);
    own->anchor = clock->newer;
    own->ns_per_tick = 0;
    if (ticks > 0) {
        own->ns_per_tick = ((double)clock->newer.time_ns - (double)clock->older.time_ns) / (double)ticks;
    }
    self->window = window;
    size_t size = 0;
    if (db_begin_write(self->file)) {
        size = journal_read(own->reader, window, visit, self);
    }
    /* Once the window has been read to its end, the session has reached that time even if nothing was recorded. */
    if (window->counter == NULL) {
        advance_to(self, clock->newer.counter);
    } else if (size < window->max_bytes) {
        advance_to(self, window->until);
    }
    read_annex(self, size);
    self->window = NULL;
    return size;
}

size_t replay_take_annex_bytes(replay *self)
{
    size_t size = self->own->annex_bytes_read;
    self->own->annex_bytes_read = 0;
    return size;
}

bool replay_can_wait(replay *self)
{
    const participant *owner = &self->own->annex_owner;
    return journal_has_only(self->own->reader, self->own->can_wait) &&
           (owner->feature == NULL || owner->feature->annex_can_wait(owner->state));
}

/* Records that `count` records of a kind were lost. Kind 0 stands for unreadable records. */
static void store_drop(replay *self, size_t kind, uint64_t count)
{
    /* They were dropped at some time between the last commit and now. */
    int64_t to_ns = max_i64(self->own->anchor.time_ns, self->time_ns);
    DB_RUN(self->file, "INSERT INTO drops (kind, from_ns, to_ns, count) VALUES (?, ?, ?, ?)", db_int((int64_t)kind),
           db_int(self->own->committed_ns), db_int(to_ns), db_int((int64_t)count));
    DB_RUN(self->file, "UPDATE session SET dropped = dropped + ?", db_int((int64_t)count));
}

/* Stores what the journal's loss counters have gained since the last commit. */
static void store_drops(replay *self)
{
    replay_private *own = self->own;
    for (size_t kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        uint64_t count = atomic_load_explicit(&own->source.header->dropped[kind], memory_order_relaxed);
        if (count != own->dropped[kind]) {
            store_drop(self, kind, count - own->dropped[kind]);
            own->dropped[kind] = count;
        }
    }
    own->unreadable += journal_reader_take_damage(own->reader);
    if (own->unreadable > 0) {
        store_drop(self, 0, own->unreadable);
        own->unreadable = 0;
    }
    uint64_t refused = atomic_load_explicit(&own->source.header->spans_refused, memory_order_relaxed);
    if (refused != own->spans_refused) {
        DB_RUN(self->file, "UPDATE session SET spans_refused = ?", db_int((int64_t)refused));
        own->spans_refused = refused;
    }
}

/* Stores how far the journal has been read, in the same transaction as the rows that came from it. */
static void store_progress(replay *self)
{
    replay_private *own = self->own;
    buffer positions = {0};
    journal_reader_save(own->reader, &positions);
    if (positions.failed) {
        fail_out_of_memory(&self->file->failure);
    }
    DB_RUN(self->file, "INSERT OR REPLACE INTO journal_progress VALUES (1, ?, ?, ?)", db_int((int64_t)++own->commits),
           db_blob(positions.data, positions.size), db_blob(own->dropped, sizeof own->dropped));
    DB_RUN(self->file, "UPDATE session SET end_ns = ?", db_int(self->time_ns));
    buffer_free(&positions);
}

static void flush_participant(replay *self, size_t index, bool is_last)
{
    const participant *it = &self->own->participants.items[index];
    if (it->feature->flush != NULL) {
        it->feature->flush(self, it->state, is_last);
    }
}

/* The core goes first, because features read its frames and names as they flush. */
static void flush(replay *self, bool is_last)
{
    replay_private *own = self->own;
    db_begin_write(self->file);
    store_drops(self);
    for (size_t i = 0; i < CORE_PARTICIPANTS; i++) {
        flush_participant(self, i, is_last);
    }
    for (size_t i = own->participants.count; i > CORE_PARTICIPANTS; i--) {
        flush_participant(self, i - 1, is_last);
    }
    /* A commit that would change nothing is skipped, so an idle game does not write to the disk. */
    if (is_last || own->has_read || sqlite3_total_changes(self->file->handle) != own->committed_changes) {
        store_progress(self);
    }
    own->has_read = false;
    own->committed_changes = sqlite3_total_changes(self->file->handle);
    own->committed_ns = self->time_ns;
}

bool replay_commit(replay *self, void (*release)(uint32_t chunk))
{
    flush(self, false);
    if (db_end(self->file) && release != NULL) {
        journal_reader_release(self->own->reader, release);
        const participant *owner = &self->own->annex_owner;
        if (owner->feature != NULL) {
            owner->feature->release_annex(owner->state);
        }
    }
    return db_ok(self->file);
}

void replay_note_cut(replay *self)
{
    replay_forget_sites(self);
    for (size_t i = 0; i < self->own->participants.count; i++) {
        const participant *each = &self->own->participants.items[i];
        if (each->feature->after_cut != NULL) {
            each->feature->after_cut(self, each->state);
        }
    }
}

void replay_frame_timed(replay *self, const journal_record *record, int64_t duration_ns)
{
    EACH_PARTICIPANT(self, frame_timed, record, duration_ns)
}

void replay_clear_world(replay *self, int64_t world_id)
{
    EACH_PARTICIPANT(self, clear_world, world_id)
}

void replay_end_world(replay *self, int64_t world_id)
{
    EACH_PARTICIPANT(self, end_world, world_id)
}

bool replay_finish(replay *self, const char *how)
{
    flush(self, true);
    session_mark_ended(self->file, how);
    return db_end(self->file);
}

uint64_t replay_commits(const replay *self)
{
    return self->own->commits;
}
