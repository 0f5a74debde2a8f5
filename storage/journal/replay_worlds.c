/* Replays the records that open, close and clear worlds, and turns their ticks into rows of `frames`. Time that the
 * game spends paused is left out of a frame's length. */
#include "storage/base/numbers.h"
#include "storage/journal/records.h"
#include "storage/journal/replay_feature.h"

/* The frame that is under way in a world. */
typedef struct open_frame {
    bool is_known;
    int64_t world_id;
    uint32_t tick;
    int64_t begin_ns;
    uint32_t ticks_since_pause;
} open_frame;

typedef struct worlds_state {
    db_batch frames;
    open_frame open_frames[WORLD_SLOTS];
    int64_t paused_ns; /* When the game was last paused, or 0. */
} worlds_state;

/* A record carries only the low 16 bits of its world's id. It can come just before that world is opened, or after the
 * slot has gone to another world. It then belongs to the id with those bits that is nearest to the newest. */
int64_t replay_find_world(const replay *self, uint16_t short_id)
{
    int64_t in_slot = self->world_in_slot[short_id % WORLD_SLOTS];
    if ((uint16_t)in_slot == short_id) {
        return in_slot;
    }
    int64_t nearest = self->newest_world + (int16_t)(short_id - (uint16_t)self->newest_world);
    return nearest > 0 ? nearest : short_id;
}

/* Slot 0 always belongs to the default world. */
static void remember_world(replay *self, uint32_t id)
{
    if (id % WORLD_SLOTS != 0) {
        self->world_in_slot[id % WORLD_SLOTS] = id;
        self->newest_world = id;
    }
}

int64_t replay_world(replay *self, const journal_record *record)
{
    if (record->world_id == 0 && !self->has_default_world) {
        self->has_default_world =
            DB_RUN(self->file, "INSERT OR IGNORE INTO worlds (id, name, role, begin_ns) VALUES (0, ?, 'standalone', 0)",
                   db_text(DEFAULT_WORLD_NAME));
    }
    return record->world_id;
}

static bool open_world(replay *self, void *state, journal_record *record)
{
    (void)state;
    record->world_id = record->header.object != 0 ? (uint32_t)record->header.object : record->header.world;
    remember_world(self, (uint32_t)record->world_id);
    const char *role = world_role_names[bytes_u8(&record->body) % WORLD_ROLE_COUNT];
    DB_RUN(self->file, "INSERT OR IGNORE INTO worlds (id, name, role, begin_ns) VALUES (?, ?, ?, ?)",
           db_int(record->world_id), db_text(replay_string(self, &record->body)), db_text(role), db_int(self->time_ns));
    return true;
}

/* Whether the last UPDATE found its world. If not, the world's opening has not come yet, and the handler defers the
 * record. */
static bool updated_a_world(replay *self)
{
    return sqlite3_changes(self->file->handle) > 0;
}

static bool close_world(replay *self, void *state, journal_record *record)
{
    (void)state;
    DB_RUN(self->file, "UPDATE worlds SET end_ns = ? WHERE id = ?", db_int(self->time_ns), db_int(record->world_id));
    if (!updated_a_world(self)) {
        return false;
    }
    replay_end_world(self, record->world_id);
    return true;
}

static bool set_capacity(replay *self, void *state, journal_record *record)
{
    (void)state;
    DB_RUN(self->file, "UPDATE worlds SET capacity = nullif(?, 0) WHERE id = ?", db_int(bytes_u32(&record->body)),
           db_int(replay_world(self, record)));
    return updated_a_world(self);
}

/* Clearing deletes nothing. It only stores the point before which the world's rows are hidden, so it can be undone. */
static bool clear_world(replay *self, void *state, journal_record *record)
{
    (void)state;
    int64_t world_id = replay_world(self, record);
    DB_RUN(self->file, "UPDATE worlds SET cleared_ns = ? WHERE id = ?", db_int(self->time_ns), db_int(world_id));
    if (!updated_a_world(self)) {
        return false;
    }
    replay_clear_world(self, world_id);
    return true;
}

static bool undo_clear(replay *self, void *state, journal_record *record)
{
    (void)state;
    DB_RUN(self->file, "UPDATE worlds SET cleared_seq = 0, cleared_ns = NULL WHERE id = ?",
           db_int(replay_world(self, record)));
    return updated_a_world(self);
}

/* Returns the frame under way in a world. On first use it is worked out from the world's last stored frame. */
static open_frame *open_frame_of(replay *self, worlds_state *worlds, int64_t world_id)
{
    open_frame *frame = &worlds->open_frames[(size_t)world_id % WORLD_SLOTS];
    if (frame->is_known && frame->world_id == world_id) {
        return frame;
    }
    db_batch_flush(self->file, &worlds->frames);
    *frame = (open_frame){.is_known = true, .world_id = world_id};
    sqlite3_stmt *last =
        DB_QUERY(self->file, "SELECT tick + 1, end_ns FROM frames WHERE world_id = ? ORDER BY tick DESC LIMIT 1",
                 db_int(world_id));
    if (db_next(self->file, last)) {
        frame->tick = (uint32_t)sqlite3_column_int64(last, 0);
        frame->begin_ns = sqlite3_column_int64(last, 1);
    } else {
        frame->begin_ns = DB_NUMBER(self->file, "SELECT begin_ns FROM worlds WHERE id = ?", db_int(world_id));
    }
    sqlite3_reset(last);
    return frame;
}

static bool end_frame(replay *self, void *state, journal_record *record)
{
    worlds_state *worlds = state;
    int64_t world_id = replay_world(self, record);
    open_frame *frame = open_frame_of(self, worlds, world_id);
    /* If the previous frame's end was dropped, this frame's beginning is unknown, so it is stored with no length. */
    bool follows_a_drop = record->header.tick != frame->tick;
    int64_t begin_ns = follows_a_drop ? self->time_ns : frame->begin_ns;
    DB_BATCH_ADD(self->file, &worlds->frames, db_int(world_id), db_int(record->header.tick),
                 db_int(record->header.frame), db_int(begin_ns), db_int(self->time_ns));
    /* The first frame is not timed, because it has all the loading in it. */
    if (record->header.tick > 0 && !follows_a_drop) {
        replay_frame_timed(self, record, self->time_ns - begin_ns);
    }
    frame->tick = record->header.tick + 1;
    frame->begin_ns = self->time_ns;
    frame->ticks_since_pause++;
    return true;
}

static bool pause_game(replay *self, void *state, journal_record *record)
{
    (void)record;
    worlds_state *worlds = state;
    worlds->paused_ns = self->time_ns;
    for (size_t slot = 0; slot < WORLD_SLOTS; slot++) {
        worlds->open_frames[slot].ticks_since_pause = 0;
    }
    return true;
}

/* Takes the pause out of the open frame of each world that it held up. A world counts as held up if it ticked at most
 * once during the pause, which is to finish the frame that was under way. */
static bool resume_game(replay *self, void *state, journal_record *record)
{
    (void)record;
    worlds_state *worlds = state;
    for (open_frame *frame = worlds->open_frames; frame < worlds->open_frames + WORLD_SLOTS; frame++) {
        if (frame->is_known && frame->ticks_since_pause <= 1) {
            int64_t worked_ns = max_i64(worlds->paused_ns - frame->begin_ns, 0);
            frame->begin_ns = self->time_ns - worked_ns;
        }
    }
    return true;
}

static void open_state(replay *self, void *state)
{
    sqlite3_stmt *row = DB_QUERY(
        self->file, "SELECT id FROM worlds WHERE end_ns IS NULL OR id = (SELECT max(id) FROM worlds) ORDER BY id");
    while (db_next(self->file, row)) {
        remember_world(self, (uint32_t)sqlite3_column_int64(row, 0));
    }
    ((worlds_state *)state)->frames.insert = "INSERT OR REPLACE INTO frames VALUES";
}

static void flush_state(replay *self, void *state, bool is_last)
{
    (void)is_last;
    db_batch_flush(self->file, &((worlds_state *)state)->frames);
}

static void close_state(void *state)
{
    db_batch_free(&((worlds_state *)state)->frames);
}

const replay_feature replay_worlds = {
    .handlers =
        {
            [RECORD_SITE] = replay_define_site,
            [RECORD_WORLD_OPEN] = open_world,
            [RECORD_WORLD_CLOSE] = close_world,
            [RECORD_WORLD_CAPACITY] = set_capacity,
            [RECORD_WORLD_CLEAR] = clear_world,
            [RECORD_WORLD_UNDO_CLEAR] = undo_clear,
            [RECORD_TICK] = end_frame,
            [RECORD_PAUSE] = pause_game,
            [RECORD_RESUME] = resume_game,
        },
    .can_wait = {[RECORD_TICK] = true},
    .state_size = sizeof(worlds_state),
    .open = open_state,
    .flush = flush_state,
    .close = close_state,
};
