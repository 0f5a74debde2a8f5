/* Replays the write trace. Stage and frame records go to each world's step log (step_log.h), and values go to the
 * packer of their field and bucket (packer.h). Whatever cannot be stored is noted as a gap, so that no answer looks
 * complete when it is not. */
#include "storage/features/trace/trace_replay.h"

#include "storage/base/numbers.h"
#include "storage/features/trace/packer.h"
#include "storage/features/trace/step_log.h"

#include <math.h>

enum { WORLD_CACHE_SLOTS = 256, MAX_FIELDS = 4096, MAX_LISTED_FIELDS = 1 << 16 };

typedef struct traced_field {
    int64_t id;
    uint64_t hash;
    series_packer *packers[TRACE_BUCKETS];
} traced_field;

/* An entry of the list of fields in a RECORD_OBJECTS. One with the format 0 ends the list. */
typedef struct listed_field {
    size_t index; /* In the world's fields, or SIZE_MAX if the world has too many. */
    value_format format;
} listed_field;

typedef struct replayed_world {
    step_log log;
    map field_index;
    ARRAY_OF(traced_field) fields;
    /* Every birth and death repeats its layout's list, so each list is resolved once. The map leads from its bytes to
     * its first entry. */
    map list_index;
    ARRAY_OF(listed_field) lists;
    int64_t counted_step; /* The step whose explicit writes are being counted. */
    uint32_t explicit_count;
} replayed_world;

typedef struct writes_state {
    block_store store;
    replayed_world *worlds[WORLD_CACHE_SLOTS];
} writes_state;

static void flush_world(replayed_world *world)
{
    for (size_t i = 0; i < world->fields.count; i++) {
        for (int bucket = 0; bucket < TRACE_BUCKETS; bucket++) {
            if (world->fields.items[i].packers[bucket] != NULL) {
                packer_flush(world->fields.items[i].packers[bucket]);
            }
        }
    }
    step_log_flush(&world->log);
}

static void free_world(replayed_world **slot)
{
    replayed_world *world = *slot;
    for (size_t i = 0; i < world->fields.count; i++) {
        for (int bucket = 0; bucket < TRACE_BUCKETS; bucket++) {
            packer_close(world->fields.items[i].packers[bucket]);
        }
    }
    step_log_free(&world->log);
    map_free(&world->field_index);
    ARRAY_FREE(&world->fields);
    map_free(&world->list_index);
    ARRAY_FREE(&world->lists);
    free(world);
    *slot = NULL;
}

/* Flushes and frees a world's state. Its pieces are sealed, because a packer that is opened again looks for its series
 * only among the blocks. */
static void put_world_away(writes_state *writes, replayed_world **slot)
{
    bool has_fields = (*slot)->fields.count > 0;
    flush_world(*slot);
    free_world(slot);
    if (has_fields) {
        blocks_seal(&writes->store);
    }
}

static traced_field *add_field(replayed_world *world, int64_t id, const char *name)
{
    if (!ARRAY_PUSH(&world->fields, (traced_field){.id = id, .hash = hash_bytes(name, strlen(name))}) ||
        !map_put(&world->field_index, name, strlen(name), (int64_t)world->fields.count - 1)) {
        fail_out_of_memory(&world->log.file->failure);
        return NULL;
    }
    return &world->fields.items[world->fields.count - 1];
}

static replayed_world **slot_of(writes_state *writes, int64_t world_id)
{
    return &writes->worlds[(size_t)world_id % WORLD_CACHE_SLOTS];
}

/* Returns a world's state, which is loaded from the file on first use. Returns NULL when memory runs out. */
static replayed_world *world_of(replay *self, writes_state *writes, int64_t world_id)
{
    replayed_world **slot = slot_of(writes, world_id);
    if (*slot != NULL && (*slot)->log.world_id != world_id) {
        put_world_away(writes, slot);
    }
    if (*slot != NULL) {
        return *slot;
    }
    if ((*slot = calloc(1, sizeof **slot)) == NULL) {
        fail_out_of_memory(&self->file->failure);
        return NULL;
    }
    (*slot)->log = (step_log){.file = self->file, .world_id = world_id};
    step_log_load(&(*slot)->log);
    sqlite3_stmt *row =
        DB_QUERY(self->file, "SELECT id, name FROM trace_fields WHERE world_id = ? ORDER BY id", db_int(world_id));
    while (db_next(self->file, row)) {
        add_field(*slot, sqlite3_column_int64(row, 0), db_column_text(row, 1));
    }
    return *slot;
}

/* Returns the record's world, with its step log moved on to the record's pass. With `only_if_traced`, it returns NULL
 * for a world that has no trace so far. */
static replayed_world *follow(replay *self, writes_state *writes, const journal_record *record, bool only_if_traced)
{
    replayed_world *world = world_of(self, writes, record->world_id);
    if (world == NULL || (only_if_traced && world->log.now.row.last_step == 0)) {
        return NULL;
    }
    replay_world(self, record);
    step_log_follow(&world->log, &record->header, self->time_ns);
    return world;
}

/* Notes a gap from `first_tick` to the record's tick. It extends an adjoining gap with the same reason, if there is
 * one. */
static void store_gap(replay *self, const journal_record *record, uint32_t first_tick, unsigned reason)
{
    const db_value values[] = {db_int(record->world_id),
                               db_int(first_tick),
                               db_int(record->header.tick),
                               db_int(record->header.frame),
                               db_int(self->time_ns),
                               db_int(reason),
                               {.type = DB_END}};
    db_run(self->file,
           "UPDATE trace_gaps SET first_tick = min(first_tick, ?2), last_tick = ?3, last_frame = ?4, time_ns = ?5"
           " WHERE world_id = ?1 AND last_tick BETWEEN ?2 - 1 AND ?3 AND reason = ?6",
           values);
    if (sqlite3_changes(self->file->handle) == 0) {
        db_run(self->file, "INSERT INTO trace_gaps VALUES (NULL, ?, ?, ?, ?, ?, ?)", values);
    }
}

/* Returns the field with this name, and adds it if it is new. Returns NULL past MAX_FIELDS, or on failure. */
static traced_field *field_named(replay *self, replayed_world *world, const char *name)
{
    int64_t index;
    if (map_get(&world->field_index, name, strlen(name), &index)) {
        return &world->fields.items[index];
    }
    if (world->fields.count >= MAX_FIELDS ||
        !DB_RUN(self->file, "INSERT INTO trace_fields (world_id, name) VALUES (?, ?)", db_int(world->log.world_id),
                db_text(name))) {
        return NULL;
    }
    return add_field(world, sqlite3_last_insert_rowid(self->file->handle), name);
}

/* Returns the packer for an object's bucket, which is opened on first use. Returns NULL on failure. */
static series_packer *packer_of(writes_state *writes, traced_field *field, uint64_t object)
{
    int bucket = trace_bucket_of(object);
    if (field->packers[bucket] == NULL) {
        field->packers[bucket] = packer_open(&writes->store, field->id, bucket);
    }
    return field->packers[bucket];
}

/* Where the values of one record go. */
typedef struct destination {
    replayed_world *world;
    traced_field *field; /* It is NULL if the world has too many fields. */
    trace_run run;
    uint64_t salt; /* It makes the writes' hashes depend on their field, cause and step. */
} destination;

/* Returns where a record's values go, with the run's step and cause filled in. */
static destination aim(replay *self, replayed_world *world, const char *field_name, blame blamed, trace_run run)
{
    traced_field *field = field_named(self, world, field_name);
    run.step = world->log.now.row.last_step;
    run.cause = blamed.cause;
    return (destination){world, field, run,
                         digest_mix(step_log_salt(&world->log, blamed), field != NULL ? field->hash : 0)};
}

/* Splits a span of ids at the borders between buckets. Returns false if the values could not all be kept. */
static bool put_span(writes_state *writes, const destination *to, uint64_t object, size_t count, const uint8_t *values)
{
    size_t size = format_width(to->run.format) * format_lanes(to->run.format);
    bool is_kept = to->field != NULL;
    for (size_t part; count > 0 && is_kept; count -= part, object += part, values += part * size) {
        part = min_size(count, TRACE_IDS_TOGETHER - (size_t)(object % TRACE_IDS_TOGETHER));
        series_packer *packer = packer_of(writes, to->field, object);
        if (packer != NULL) {
            to->world->log.now.row.digest += packer_put(packer, &to->run, to->salt, object, part, values);
            is_kept = !packer_take_overflow(packer);
        }
    }
    return is_kept;
}

/* Handles an explicit write. */
static bool add_write(replay *self, void *state, journal_record *record)
{
    uint32_t stage_and_format = bytes_u32(&record->body);
    trace_run run = {.format = stage_and_format & SLOT_FORMAT, .is_explicit = true};
    const uint8_t *value = bytes_take(&record->body, format_width(run.format) * format_lanes(run.format));
    const char *name;
    if (record->header.site != 0) {
        const replay_site *site = replay_site_of(self, record);
        if (site == NULL) {
            return false;
        }
        /* The site's definition was lost, and the field's name with it. */
        if (site == &self->spelled_site) {
            store_gap(self, record, record->header.tick, GAP_DROPPED);
            return true;
        }
        name = site->category;
        run.site_id = site->site_id.number;
    } else {
        name = replay_string(self, &record->body);
        const char *file = replay_string(self, &record->body);
        run.site_id = db_intern_site(self->file, &self->site_ids, file, (int32_t)bytes_u32(&record->body)).number;
    }
    if (format_width(run.format) == 0 || record->body.failed) {
        return true; /* The record is corrupt, and is skipped. */
    }
    replayed_world *world = follow(self, state, record, false);
    if (world != NULL) {
        blame blamed = step_log_blame_tag(&world->log, stage_and_format >> VALUE_FORMAT_BITS, self->time_ns);
        if (world->counted_step != world->log.now.row.last_step) {
            world->counted_step = world->log.now.row.last_step;
            world->explicit_count = 0;
        }
        run.order = ++world->explicit_count;
        destination to = aim(self, world, name, blamed, run);
        if (!put_span(state, &to, record->header.object, 1, value)) {
            store_gap(self, record, record->header.tick, GAP_DROPPED);
        }
    }
    return true;
}

/* Handles the changes that were found in a tracked column. */
static bool add_changes(replay *self, void *state, journal_record *record)
{
    bytes *body = &record->body;
    uint8_t cause = bytes_u8(body);
    trace_run run = {.format = bytes_u8(body)};
    const char *name = replay_string(self, body);
    size_t size = format_width(run.format) * format_lanes(run.format);
    bool is_valid_format = size > 0 || run.format == 0;
    if (!is_valid_format || body->failed) {
        return true; /* The record is corrupt, and is skipped. */
    }
    replayed_world *world = follow(self, state, record, false);
    if (world == NULL) {
        return true;
    }
    destination to = aim(self, world, name, step_log_blame_cause(&world->log, cause, self->time_ns), run);
    bool is_kept = true;
    while (body->left > 0 && is_kept) {
        uint64_t object = bytes_u64(body);
        uint16_t count;
        bytes_read(body, &count, sizeof count);
        const uint8_t *values = bytes_take(body, count * size);
        is_kept = !body->failed && put_span(state, &to, object, count, values);
    }
    if (!is_kept) {
        store_gap(self, record, record->header.tick, GAP_DROPPED);
    }
    return true;
}

/* Returns the entries for a record's list of fields, or NULL if it is corrupt or memory runs out. */
static const listed_field *resolve_list(replay *self, replayed_world *world, bytes list)
{
    int64_t first;
    if (map_get(&world->list_index, list.at, list.left, &first)) {
        return &world->lists.items[first];
    }
    if (world->lists.count > MAX_LISTED_FIELDS) {
        map_free(&world->list_index);
        world->lists.count = 0;
    }
    first = (int64_t)world->lists.count;
    bool is_valid = true;
    for (bytes in = list; in.left > 0 && is_valid;) {
        value_format format = bytes_u8(&in);
        const char *name = replay_string(self, &in);
        is_valid = !in.failed && format_width(format) > 0;
        const traced_field *field = is_valid ? field_named(self, world, name) : NULL;
        size_t index = field != NULL ? (size_t)(field - world->fields.items) : SIZE_MAX;
        is_valid = is_valid && ARRAY_PUSH(&world->lists, (listed_field){index, format});
    }
    if (!is_valid || !ARRAY_PUSH(&world->lists, (listed_field){0})) {
        return NULL;
    }
    map_put(&world->list_index, list.at, list.left, first);
    return &world->lists.items[first];
}

/* Has the other fields' packers expect an object where the first field has it. */
static void follow_first_field(const replayed_world *world, const listed_field *list, uint64_t object)
{
    const int bucket = trace_bucket_of(object);
    const series_packer *first = list->index != SIZE_MAX ? world->fields.items[list->index].packers[bucket] : NULL;
    for (const listed_field *it = list + 1; first != NULL && it->format != 0; it++) {
        if (it->index != SIZE_MAX && world->fields.items[it->index].packers[bucket] != NULL) {
            packer_follow(world->fields.items[it->index].packers[bucket], first);
        }
    }
}

/* Handles all the fields of objects that appear or go. */
static bool add_objects(replay *self, void *state, journal_record *record)
{
    bytes *body = &record->body;
    uint8_t cause = bytes_u8(body);
    bool has_values = bytes_u8(body) != 0;
    uint32_t list_size = bytes_u32(body);
    const void *list_bytes = bytes_take(body, list_size);
    if (body->failed || list_size == 0) {
        return true; /* The record is corrupt, and is skipped. */
    }
    replayed_world *world = follow(self, state, record, false);
    if (world == NULL) {
        return true;
    }
    const listed_field *list = resolve_list(self, world, bytes_of(list_bytes, list_size));
    blame blamed = step_log_blame_cause(&world->log, cause, self->time_ns);
    uint64_t salt = step_log_salt(&world->log, blamed);
    destination to = {world, .run = {.step = world->log.now.row.last_step, .cause = blamed.cause}};
    bool is_kept = list != NULL;
    while (list != NULL && body->left > 0) {
        uint64_t object = bytes_u64(body);
        for (const listed_field *it = list; it->format != 0; it++) {
            to.run.format = has_values ? it->format : 0;
            to.field = it->index != SIZE_MAX ? &world->fields.items[it->index] : NULL;
            to.salt = digest_mix(salt, to.field != NULL ? to.field->hash : 0);
            const uint8_t *value = bytes_take(body, format_width(to.run.format) * format_lanes(to.run.format));
            is_kept &= !body->failed && put_span(state, &to, object, 1, value);
            if (it == list) {
                follow_first_field(world, list, object);
            }
        }
    }
    if (!is_kept) {
        store_gap(self, record, record->header.tick, GAP_DROPPED);
    }
    return true;
}

static bool forget_object(replay *self, void *state, journal_record *record)
{
    replayed_world *world = follow(self, state, record, true);
    if (world != NULL) {
        blame blamed = step_log_blame_cause(&world->log, CAUSE_FORGOTTEN, self->time_ns);
        world->log.now.row.digest += digest_mix(step_log_salt(&world->log, blamed), record->header.object);
    }
    for (size_t i = 0; world != NULL && i < world->fields.count; i++) {
        series_packer *packer = packer_of(state, &world->fields.items[i], record->header.object);
        if (packer != NULL) {
            packer_forget(packer, world->log.now.row.last_step, record->header.object);
        }
    }
    return true;
}

static bool begin_stage(replay *self, void *state, journal_record *record)
{
    replayed_world *world = follow(self, state, record, false);
    stage_start start = {.thread = record->thread, .is_nested = record->header.kind == RECORD_NESTED_BEGIN};
    start.tag = bytes_u32(&record->body);
    start.group = bytes_u32(&record->body);
    start.name = replay_string(self, &record->body);
    if (world != NULL) {
        step_log_begin_stage(&world->log, &start, self->time_ns);
    }
    return true;
}

static bool end_stage(replay *self, void *state, journal_record *record)
{
    replayed_world *world = follow(self, state, record, false);
    uint32_t tag = bytes_u32(&record->body);
    uint32_t outer_tag = record->header.kind == RECORD_NESTED_END ? bytes_u32(&record->body) : STAGE_TAG_NONE;
    if (world != NULL) {
        step_log_end_stage(&world->log, tag, outer_tag, self->time_ns);
    }
    return true;
}

static bool describe_field(replay *self, void *state, journal_record *record)
{
    bytes *body = &record->body;
    double scale = bytes_double(body);
    uint16_t position;
    bytes_read(body, &position, sizeof position);
    value_format format = bytes_u8(body);
    uint8_t flags = bytes_u8(body);
    const char *layout = replay_string(self, body);
    const char *field = replay_string(self, body);
    const char *unit = replay_string(self, body);
    const char *value_names = replay_string(self, body);
    const char *bit_names = replay_string(self, body);
    if (body->failed || format_width(format) == 0) {
        return true; /* The record is corrupt, and is skipped. */
    }
    /* Following it gives the world a trace, with which the description is cut. */
    if (follow(self, state, record, false) != NULL) {
        DB_RUN(self->file, "INSERT OR REPLACE INTO trace_styles VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               db_int(record->world_id), db_text(layout), db_text(field), db_int(position), db_int(format),
               db_int(flags), db_double(isfinite(scale) ? scale : 0), db_text(unit), db_text(value_names),
               db_text(bit_names), db_int((flags & FIELD_GLOBAL) != 0));
    }
    return true;
}

static bool end_frame(replay *self, void *state, journal_record *record)
{
    replayed_world *world = follow(self, state, record, true);
    if (world != NULL) {
        frame_rest rest = (frame_rest)bytes_u8(&record->body); /* An empty record reads as REST_NONE. */
        step_log_end_frame(&world->log, rest, self->time_ns);
    }
    return true;
}

static void finish_world(replay *self, writes_state *writes, replayed_world *world)
{
    int64_t world_id = world->log.world_id;
    step_log_end_pass(&world->log, ENDING_WORLD, self->time_ns);
    put_world_away(writes, slot_of(writes, world_id));
    DB_RUN(self->file, "DELETE FROM trace_progress WHERE world_id = ?", db_int(world_id));
}

/* This record may come after the world's closing, and then takes back the gap that end_world presumed. */
static bool end_trace(replay *self, void *state, journal_record *record)
{
    replayed_world *world = world_of(self, state, record->world_id);
    if (world != NULL) {
        finish_world(self, state, world);
    }
    DB_RUN(self->file, "DELETE FROM trace_gaps WHERE world_id = ? AND reason & ?", db_int(record->world_id),
           db_int(GAP_PRESUMED));
    return true;
}

/* Stores a presumed gap after the last tick that is accounted for. The record of a gap can itself be dropped, and the
 * world can end before there is room for it again. */
static void store_untold_gap(replay *self, const step_log *log)
{
    const trace_frame *row = &log->now.row;
    int64_t last_tick = row->tick + (log->now.accounted_ticks > row->tick);
    int64_t first_tick = min_i64(log->now.accounted_ticks, last_tick);
    if (row->last_step != 0) {
        DB_RUN(self->file, "INSERT INTO trace_gaps VALUES (NULL, ?, ?, ?, ? + ?, ?, ?)", db_int(log->world_id),
               db_int(first_tick), db_int(last_tick), db_int(row->frame), db_int(last_tick - row->tick),
               db_int(self->time_ns), db_int(GAP_DROPPED | GAP_PRESUMED));
    }
}

/* If a closing world still has state, the end of its trace has not come, so its last ticks may be incomplete. */
static void end_world(replay *self, void *state, int64_t world_id)
{
    const replayed_world *cached = *slot_of(state, world_id);
    bool is_kept = (cached != NULL && cached->log.world_id == world_id) ||
                   DB_NUMBER(self->file, "SELECT 1 FROM trace_progress WHERE world_id = ?", db_int(world_id));
    if (!is_kept) {
        return;
    }
    replayed_world *world = world_of(self, state, world_id);
    if (world != NULL) {
        store_untold_gap(self, &world->log);
        finish_world(self, state, world);
    }
}

/* Handles the worlds that are still open when the session ends. If a gap's record was dropped in or after a world's
 * last accounted frame, it may have been that world's. */
static void store_last_gaps(replay *self)
{
    sqlite3_stmt *row = DB_QUERY(self->file, "SELECT world_id FROM trace_progress"
                                             " WHERE world_id IN (SELECT id FROM worlds WHERE end_ns IS NULL)");
    while (db_next(self->file, row)) {
        step_log log = {.file = self->file, .world_id = sqlite3_column_int64(row, 0)};
        step_log_load(&log);
        if (DB_NUMBER(self->file,
                      "SELECT 1 FROM drops WHERE kind = ?1 AND to_ns >= coalesce((SELECT begin_ns FROM trace_frames"
                      " WHERE world_id = ?2 AND tick < ?3 ORDER BY first_step DESC LIMIT 1), 0)",
                      db_int(RECORD_TRACE_GAP), db_int(log.world_id), db_int(log.now.accounted_ticks))) {
            store_untold_gap(self, &log);
        }
        step_log_free(&log);
    }
}

static bool add_gap(replay *self, void *state, journal_record *record)
{
    (void)state;
    uint32_t first_tick = bytes_u32(&record->body);
    store_gap(self, record, first_tick, bytes_u8(&record->body));
    return true;
}

static void open_state(replay *self, void *state)
{
    writes_state *writes = state;
    writes->store.file = self->file;
    blocks_seal(&writes->store);
}

static void flush_state(replay *self, void *state, bool is_last)
{
    writes_state *writes = state;
    for (size_t i = 0; i < WORLD_CACHE_SLOTS; i++) {
        if (writes->worlds[i] != NULL) {
            flush_world(writes->worlds[i]);
        }
    }
    blocks_flush(&writes->store);
    if (is_last) {
        blocks_seal(&writes->store);
        store_last_gaps(self);
        DB_RUN(self->file, "DELETE FROM trace_progress");
    }
}

/* Forgets the worlds whose rows the size cap has deleted. A late record can have reloaded such a world after it
 * closed. */
static void after_cut(replay *self, void *state)
{
    writes_state *writes = state;
    for (size_t i = 0; i < WORLD_CACHE_SLOTS; i++) {
        if (writes->worlds[i] != NULL && !DB_NUMBER(self->file, "SELECT 1 FROM trace_frames WHERE world_id = ?",
                                                    db_int(writes->worlds[i]->log.world_id))) {
            free_world(&writes->worlds[i]);
        }
    }
}

static void close_state(void *state)
{
    writes_state *writes = state;
    for (size_t i = 0; i < WORLD_CACHE_SLOTS; i++) {
        if (writes->worlds[i] != NULL) {
            free_world(&writes->worlds[i]);
        }
    }
    blocks_free(&writes->store);
}

const replay_feature trace_replay = {
    .handlers =
        {
            [RECORD_STAGE_BEGIN] = begin_stage,
            [RECORD_STAGE_END] = end_stage,
            [RECORD_WRITE] = add_write,
            [RECORD_COLUMN] = add_changes,
            [RECORD_TRACE_FORGET] = forget_object,
            [RECORD_TRACE_FRAME_END] = end_frame,
            [RECORD_TRACE_WORLD_END] = end_trace,
            [RECORD_TRACE_GAP] = add_gap,
            [RECORD_NESTED_BEGIN] = begin_stage,
            [RECORD_NESTED_END] = end_stage,
            [RECORD_FIELD_STYLE] = describe_field,
            [RECORD_OBJECTS] = add_objects,
        },
    .state_size = sizeof(writes_state),
    .open = open_state,
    .flush = flush_state,
    .end_world = end_world,
    .after_cut = after_cut,
    .close = close_state,
};

trace_moment trace_moment_of(replay *self, const journal_record *record, uint32_t stage_tag)
{
    const replayed_world *world = world_of(self, replay_state_of(self, &trace_replay), record->world_id);
    if (world == NULL) {
        return (trace_moment){0};
    }
    const logged_stage *stage = step_log_find_open(&world->log, stage_tag);
    return (trace_moment){world->log.now.row.last_step, stage != NULL ? stage->name : NULL};
}
