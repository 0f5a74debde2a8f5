/* Replays stacks: each becomes a path in the tree of nodes, and is linked to the row that it belongs to. */
#include "storage/features/stacks/stack_store.h"

#include "storage/base/home.h"
#include "storage/base/text.h"
#include "storage/features/stacks/samples.h"

enum {
    MAX_CACHED_ROWS = 1 << 16, /* A cache is emptied at this size, as a long session's stacks have no end. */
    MAX_NAME_BYTES = 1024,
    THREAD_SLOTS = 1021, /* It is prime, as Windows numbers its threads in steps of four. */
    FAULTS_KEPT = 16,
};

/* The rows that a thread's latest warning or error has become. A seq is 0 where there is none. */
typedef struct latest_rows {
    uint32_t thread;
    uint64_t stamp;
    int64_t seqs[STACK_OWNER_COUNT];
} latest_rows;

typedef struct stacks_state {
    db_interner places;
    db_interner nodes;
    latest_rows latest[THREAD_SLOTS];
} stacks_state;

extern const replay_feature stacks_replay;

static void append_name(buffer *out, const char *text)
{
    size_t size = strnlen(text, MAX_NAME_BYTES);
    text_append_clean(out, text, size);
    if (text[size] != '\0') {
        buffer_append_text(out, TEXT_CUT_MARK);
    }
}

/* Appends a path with no "." or ".." after its start, so that no detour hides a home folder from path_without_home. */
static void append_direct_path(buffer *out, const char *path)
{
    while (*path != '\0') {
        size_t size = 1 + strcspn(path + 1, "/");
        const char *last_slash = strrchr(buffer_text(out), '/');
        bool can_go_up = last_slash != NULL && strcmp(last_slash, "/..") != 0;
        if (size == 3 && strncmp(path, "/..", size) == 0 && can_go_up) {
            out->size = (size_t)(last_slash - out->data);
        } else if (size != 2 || strncmp(path, "/.", size) != 0) {
            buffer_append(out, path, size);
        }
        path += size;
    }
}

static void append_shareable_path(buffer *out, const char *path)
{
    char shortened[HOME_PATH_BYTES];
    buffer direct = {0};
    append_direct_path(&direct, path);
    append_name(out, path_without_home(buffer_text(&direct), shortened));
    buffer_free(&direct);
}

void stack_store_line(db *file, int64_t place_id, int depth, const source_line *source)
{
    buffer name = {0};
    buffer path = {0};
    append_name(&name, source->function);
    append_shareable_path(&path, source->file);
    DB_RUN(file, "INSERT OR IGNORE INTO stack_functions (name, file) VALUES (?, ?)", db_buffer_text(&name),
           db_buffer_text(&path));
    DB_RUN(file,
           "INSERT OR REPLACE INTO stack_lines SELECT ?, ?, id, ? FROM stack_functions WHERE name = ? AND file = ?",
           db_int(place_id), db_int(depth), db_int_if(source->line > 0, source->line), db_buffer_text(&name),
           db_buffer_text(&path));
    buffer_free(&name);
    buffer_free(&path);
}

static int64_t intern(db *file, db_interner *cache, int64_t first, int64_t second)
{
    if (cache->known.count >= MAX_CACHED_ROWS) {
        db_interner_free(cache);
    }
    return DB_INTERN(file, cache, db_int(first), db_int(second));
}

bool is_portholes_header(const char *file)
{
    return strstr(file, "include/porthole/") != NULL || strstr(file, "include\\porthole\\") != NULL;
}

source_line source_line_read(bytes *from)
{
    source_line source;
    source.function = bytes_string(from);
    source.file = bytes_string(from);
    source.line = bytes_u32(from);
    return source;
}

/* Reads a frame that is known to be whole, and returns the id of its place. */
static int64_t read_place(db *file, stacks_state *state, bytes *body, bool is_text)
{
    if (!is_text) {
        uint64_t place = bytes_u64(body);
        uint64_t address = place & ((UINT64_C(1) << STACK_ADDRESS_BITS) - 1);
        return intern(file, &state->places, (int64_t)(place >> STACK_ADDRESS_BITS), (int64_t)address);
    }
    const uint8_t *start = body->at;
    source_line source = source_line_read(body);
    int64_t hash = (int64_t)hash_bytes(start, (size_t)(body->at - start));
    int64_t place_id = intern(file, &state->places, STACK_TEXT_MODULE, hash);
    if (!DB_NUMBER(file, "SELECT 1 FROM stack_lines WHERE place_id = ?", db_int(place_id))) {
        stack_store_line(file, place_id, 0, &source);
    }
    return place_id;
}

static bool is_whole(stack_head head, bytes frames)
{
    if (head.count > STACK_MAX_DEPTH) {
        return false;
    }
    for (uint32_t i = 0; i < head.count; i++) {
        if (head.flags & STACK_IS_TEXT) {
            source_line_read(&frames);
        } else {
            bytes_u64(&frames);
        }
    }
    return !frames.failed;
}

int64_t stacks_read(replay *self, bytes *body)
{
    stacks_state *state = replay_state_of(self, &stacks_replay);
    stack_head head;
    bytes_read(body, &head, sizeof head);
    if (head.count == 0 || !is_whole(head, *body)) {
        return 0;
    }
    int64_t place_ids[STACK_MAX_DEPTH];
    for (uint32_t i = 0; i < head.count; i++) {
        place_ids[i] = read_place(self->file, state, body, head.flags & STACK_IS_TEXT);
    }
    int64_t node_id = head.flags & STACK_IS_CUT ? STACK_CALLERS_CUT : STACK_NO_CALLER;
    for (uint32_t i = head.count; i > 0; i--) {
        node_id = intern(self->file, &state->nodes, node_id, place_ids[i - 1]);
    }
    return node_id;
}

void stacks_note_row(replay *self, const journal_record *record, stack_owner owner, int64_t seq)
{
    stacks_state *state = replay_state_of(self, &stacks_replay);
    latest_rows *latest = &state->latest[record->thread % THREAD_SLOTS];
    if (latest->thread != record->thread || latest->stamp != record->header.stamp) {
        *latest = (latest_rows){.thread = record->thread, .stamp = record->header.stamp};
    }
    latest->seqs[owner] = seq;
}

static bool add_row_stack(replay *self, void *state, journal_record *record)
{
    static const char *const inserts[] = {
        [STACK_OF_LOG_LINE] = "INSERT OR REPLACE INTO log_stacks VALUES (?, ?)",
        [STACK_OF_EVENT] = "INSERT OR REPLACE INTO event_stacks VALUES (?, ?)",
    };
    const latest_rows *latest = &((stacks_state *)state)->latest[record->thread % THREAD_SLOTS];
    int64_t stack_id = latest->thread == record->thread ? stacks_read(self, &record->body) : 0;
    for (int owner = 0; owner < STACK_OWNER_COUNT && stack_id != 0; owner++) {
        if (latest->seqs[owner] != 0) {
            DB_RUN(self->file, inserts[owner], db_int(latest->seqs[owner]), db_int(stack_id));
        }
    }
    return true;
}

static bool add_fault(replay *self, void *state, journal_record *record)
{
    (void)state;
    uint32_t thread = bytes_u32(&record->body);
    uint32_t serial = bytes_u32(&record->body);
    int64_t stack_id = stacks_read(self, &record->body);
    DB_RUN(self->file, "INSERT OR REPLACE INTO stack_faults VALUES (?, ?, ?)", db_int(thread), db_int(serial),
           db_int(stack_id));
    DB_RUN(self->file, "DELETE FROM stack_faults WHERE serial <= ?", db_int((int64_t)serial - FAULTS_KEPT));
    return true;
}

static bool add_module(replay *self, void *state, journal_record *record)
{
    (void)state;
    uint32_t id = bytes_u32(&record->body);
    uint64_t load_address = bytes_u64(&record->body);
    const char *build_id = replay_string(self, &record->body);
    buffer shareable = {0};
    append_shareable_path(&shareable, bytes_string(&record->body));
    const char *path = buffer_text(&shareable);
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\') {
        name--;
    }
    if (id != STACK_NO_MODULE && !record->body.failed) {
        DB_RUN(self->file, "INSERT OR IGNORE INTO stack_modules VALUES (?, ?, ?, ?, ?, ?, NULL)", db_int(id),
               db_text(name), db_text(path), db_text(build_id), db_int((int64_t)load_address), db_int(self->time_ns));
    }
    buffer_free(&shareable);
    return true;
}

static void open_state(replay *self, void *state)
{
    (void)self;
    stacks_state *stacks = state;
    stacks->places.find = "SELECT id FROM stack_places WHERE module_id = ? AND address = ?";
    stacks->places.add = "INSERT INTO stack_places (module_id, address, is_pending) VALUES (?1, ?2, ?1 > 0)";
    stacks->nodes.find = "SELECT id FROM stack_nodes WHERE caller_id = ? AND place_id = ?";
    stacks->nodes.add = "INSERT INTO stack_nodes (caller_id, place_id) VALUES (?, ?)";
}

static void close_state(void *state)
{
    stacks_state *stacks = state;
    db_interner_free(&stacks->places);
    db_interner_free(&stacks->nodes);
}

static void forget_ids(replay *self, void *state)
{
    (void)self;
    close_state(state);
}

const replay_feature stacks_replay = {
    .handlers =
        {
            [RECORD_MODULE] = add_module,
            [RECORD_ROW_STACK] = add_row_stack,
            [RECORD_FAULT] = add_fault,
            [RECORD_SAMPLE] = samples_replay_sample,
            [RECORD_SAMPLING_NOTE] = samples_replay_note,
        },
    .can_wait = {[RECORD_SAMPLE] = true},
    .state_size = sizeof(stacks_state),
    .open = open_state,
    .after_cut = forget_ids,
    .close = close_state,
};
