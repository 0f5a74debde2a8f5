/* Builds a world's rows of trace_frames during replay. The latest row is rewritten at each commit until its pass ends,
 * and the open stages are saved in trace_progress so that replay can resume. */
#include "storage/features/trace/step_log.h"

#include "storage/base/numbers.h"
#include "storage/features/trace/packer.h"

#include <stdio.h>

/* A longer pass takes several rows, which bounds what each commit has to write again. */
enum { MAX_ROW_STEPS = 1024, MAX_NAMED_STAGES = 32 };

static void store_row(step_log *self, size_t open_stages)
{
    const trace_frame *row = &self->now.row;
    DB_RUN(self->file,
           "INSERT OR REPLACE INTO trace_frames (world_id, " FRAME_COLUMNS
           ", steps) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           db_int(self->world_id), db_int(row->first_step), db_int(row->last_step), db_int(row->pass_step),
           db_int(row->tick), db_int(row->frame), db_int(row->begin_ns), db_int(row->end_ns), db_int(row->ending),
           db_int((int64_t)open_stages), db_int((int64_t)row->digest), db_blob(self->steps.data, self->steps.size));
    if (self->steps.failed) {
        fail_out_of_memory(&self->file->failure);
    }
}

static bool is_in_pass(const step_log *self)
{
    return self->now.row.last_step != 0 && self->now.row.ending == ENDING_NONE;
}

static void end_pass(step_log *self, frame_ending ending, size_t open_stages, int64_t time_ns)
{
    if (is_in_pass(self)) {
        self->now.row.ending = ending;
        self->now.row.end_ns = max_i64(self->now.row.end_ns, time_ns);
        self->has_changed = true;
        store_row(self, open_stages);
        buffer_clear(&self->steps);
    }
}

void step_log_end_pass(step_log *self, frame_ending ending, int64_t time_ns)
{
    end_pass(self, ending, self->open.count, time_ns);
}

uint64_t step_log_salt(const step_log *self, blame blamed)
{
    return digest_mix(digest_mix(blamed.hash, 0), (uint64_t)(self->now.row.last_step - self->now.row.pass_step));
}

/* No two steps have the same time, so that a time can stand for a step in a cursor. */
static void add_step(step_log *self, unsigned kind, blame blamed, int64_t time_ns)
{
    trace_frame *row = &self->now.row;
    if (row->last_step - row->first_step + 1 >= MAX_ROW_STEPS) {
        step_log_end_pass(self, ENDING_CONTINUED, 0);
    }
    time_ns = max_i64(time_ns, self->now.step_ns + 1);
    if (!is_in_pass(self)) {
        row->first_step = row->last_step + 1;
        row->ending = ENDING_NONE;
        self->now.step_ns = row->begin_ns = time_ns;
    }
    buffer_append_char(&self->steps, (char)kind);
    buffer_append_varint(&self->steps, (uint64_t)(time_ns - self->now.step_ns));
    if (kind != STEP_MARK) {
        buffer_append_varint(&self->steps, (uint64_t)blamed.cause);
    }
    row->last_step++;
    row->end_ns = self->now.step_ns = time_ns;
    row->digest += digest_mix(step_log_salt(self, blamed), (kind & STEP_KIND) + 1);
    self->now.is_marked = kind == STEP_MARK;
}

/* A thread can read the tick just before another thread ends it. Its late record then counts for the next tick. */
void step_log_follow(step_log *self, const record_header *header, int64_t time_ns)
{
    trace_frame *row = &self->now.row;
    int64_t next_tick = row->tick + (row->ending == ENDING_TICK);
    bool is_late = row->last_step != 0 && header->tick < next_tick;
    self->has_changed = true;
    if (is_in_pass(self) && (is_late || (header->tick == row->tick && header->frame == row->frame))) {
        row->end_ns = max_i64(row->end_ns, time_ns);
        return;
    }
    step_log_end_pass(self, header->tick == row->tick ? ENDING_RENUMBERED : ENDING_TICK, 0);
    if (is_late) {
        row->frame = (int64_t)((uint64_t)row->frame + 1);
        row->tick = next_tick;
    } else {
        row->frame = header->frame;
        row->tick = header->tick;
    }
    if (row->last_step == 0) {
        self->now.accounted_ticks = row->tick;
    }
    row->pass_step = row->last_step + 1;
    row->digest = 0;
    self->now.has_stage = false;
    add_step(self, STEP_MARK, (blame){0}, time_ns);
}

/* Returns the cause for a stage or a group with this name, and adds it to trace_stages if it is new. */
static blame blame_named(step_log *self, const char *name, bool is_group)
{
    self->causes.find = "SELECT id FROM trace_stages WHERE name = ? AND is_group = ?";
    self->causes.add = "INSERT INTO trace_stages VALUES ((SELECT coalesce(max(id) + 1, 16) FROM trace_stages), ?, ?)";
    return (blame){DB_INTERN(self->file, &self->causes, db_text(name), db_int(is_group)),
                   hash_bytes(name, strlen(name))};
}

/* Adds a stage to a list of distinct names. The list is sorted, so that the same stages give the same text. It takes
 * one more than MAX_NAMED_STAGES, which stands for all the rest. */
static void add_name(step_log *self, stage_list *list, const logged_stage *stage)
{
    size_t at = 0;
    while (at < list->count && strcmp(list->items[at].name, stage->name) < 0) {
        at++;
    }
    if (list->count > MAX_NAMED_STAGES || (at < list->count && list->items[at].blame.cause == stage->blame.cause)) {
        return;
    }
    if (!ARRAY_RESERVE(list, list->count + 1)) {
        fail_out_of_memory(&self->file->failure);
        return;
    }
    memmove(list->items + at + 1, list->items + at, (list->count++ - at) * sizeof *list->items);
    list->items[at] = *stage;
}

logged_stage *step_log_find_open(const step_log *self, uint32_t tag)
{
    for (size_t i = self->open.count; i-- > 0;) {
        if (self->open.items[i].tag == tag) {
            return &self->open.items[i];
        }
    }
    return NULL;
}

/* Narrows the group to the stage that is innermost, now that the columns have been compared. */
static void narrow_group(step_log *self, const logged_stage *innermost)
{
    self->group.count = 0;
    add_name(self, &self->group, innermost);
    self->is_group_whole = false;
    self->group_blame = (blame){0};
}

/* Where a stage begins or ends without a comparison, any open stage may have made the next changes. */
static void widen_group(step_log *self)
{
    for (size_t i = 0; i < self->open.count && !self->is_group_whole; i++) {
        add_name(self, &self->group, &self->open.items[i]);
        self->group_blame = (blame){0};
    }
    self->is_group_whole = true;
}

/* Whether the columns have been compared at each nesting, so that one open stage is known to be the innermost. */
static bool has_innermost_stage(const step_log *self)
{
    return self->group.count == 1 && step_log_find_open(self, self->group.items[0].tag) != NULL;
}

void step_log_end_frame(step_log *self, frame_rest rest, int64_t time_ns)
{
    if (rest == REST_NO_STAGE_OPEN) {
        self->open.count = 0; /* If any is left, its end was dropped. */
    } else if (rest == REST_STAGES_STAND_STILL && !has_innermost_stage(self)) {
        /* The stages that have ended cannot have made the next changes. */
        self->group.count = 0;
        for (size_t i = 0; i < self->open.count; i++) {
            add_name(self, &self->group, &self->open.items[i]);
        }
        self->group_blame = (blame){0};
    }
    self->now.accounted_ticks = self->now.row.tick + 1;
    end_pass(self, ENDING_TICK, rest == REST_STAGES_STAND_STILL ? 0 : self->open.count, time_ns);
}

void step_log_begin_stage(step_log *self, const stage_start *start, int64_t time_ns)
{
    bool is_first = start->group != self->now.group || self->group.count == 0;
    if (is_first) {
        self->group.count = self->open.count = 0;
        self->now.group = start->group;
    }
    if (!self->now.has_stage) {
        self->now.first_thread = start->thread;
        self->now.has_stage = true;
    }
    logged_stage stage = {.tag = start->tag, .blame = blame_named(self, start->name, false)};
    snprintf(stage.name, sizeof stage.name, "%s", start->name);
    unsigned flags = 0;
    if (is_first) {
        flags |= STEP_AT_REST;
    } else if (start->is_nested) {
        flags |= STEP_NESTED;
    }
    if (start->thread != self->now.first_thread) {
        flags |= STEP_OTHER_THREAD;
    }
    add_step(self, STEP_BEGIN | flags, stage.blame, time_ns);
    stage.step = self->now.row.last_step;
    if (flags & STEP_NESTED) {
        narrow_group(self, &stage);
    } else {
        widen_group(self);
        add_name(self, &self->group, &stage);
    }
    if (self->open.count < TRACE_MAX_OPEN_STAGES && !ARRAY_PUSH(&self->open, stage)) {
        fail_out_of_memory(&self->file->failure);
    }
    self->group_blame = self->loose_blame = (blame){0};
}

void step_log_end_stage(step_log *self, uint32_t tag, uint32_t outer_tag, int64_t time_ns)
{
    const logged_stage *outer = outer_tag != tag ? step_log_find_open(self, outer_tag) : NULL;
    if (outer != NULL) {
        narrow_group(self, outer);
    } else {
        widen_group(self);
    }
    logged_stage *stage = step_log_find_open(self, tag);
    if (stage == NULL) {
        return;
    }
    unsigned flags = 0;
    if (self->open.count == 1) {
        flags = STEP_AT_REST;
    } else if (outer != NULL) {
        flags = STEP_NESTED;
    }
    add_step(self, STEP_END | flags, stage->blame, time_ns);
    buffer_append_varint(&self->steps, (uint64_t)(self->now.row.last_step - stage->step));
    *stage = self->open.items[--self->open.count];
    self->loose_blame = (blame){0};
}

/* Returns the cause "one of: A, B" for these stages. `or_else` is appended to its name. */
static blame blame_one_of(step_log *self, const stage_list *names, const char *or_else)
{
    buffer text = {0};
    for (size_t i = 0; i < names->count; i++) {
        buffer_printf(&text, "%s%s", i == 0 ? "one of: " : ", ",
                      i < MAX_NAMED_STAGES ? names->items[i].name : "others");
    }
    buffer_append_text(&text, or_else);
    blame blamed = blame_named(self, buffer_text(&text), true);
    buffer_free(&text);
    return blamed;
}

blame step_log_blame_cause(step_log *self, unsigned cause, int64_t time_ns)
{
    if (cause == CAUSE_GROUP && self->group.count > 0) {
        if (self->group_blame.cause == 0) {
            self->group_blame =
                self->group.count == 1 ? self->group.items[0].blame : blame_one_of(self, &self->group, "");
        }
        return self->group_blame;
    }
    if (self->open.count == 0 && !self->now.is_marked) {
        add_step(self, STEP_MARK, (blame){0}, time_ns);
    }
    trace_cause fixed = fixed_cause_of(cause);
    return (blame){fixed, fixed};
}

/* A thread that has entered no stage may be doing a job for any open one, or for none. */
blame step_log_blame_tag(step_log *self, uint32_t tag, int64_t time_ns)
{
    const logged_stage *stage = step_log_find_open(self, tag);
    if (stage != NULL) {
        return stage->blame;
    }
    if (tag == STAGE_TAG_LOST) {
        return step_log_blame_cause(self, CAUSE_UNKNOWN, time_ns);
    }
    if (self->open.count == 0) {
        return step_log_blame_cause(self, CAUSE_BETWEEN, time_ns);
    }
    if (self->loose_blame.cause == 0) {
        stage_list names = {0};
        for (size_t i = 0; i < self->open.count; i++) {
            add_name(self, &names, &self->open.items[i]);
        }
        self->loose_blame = blame_one_of(self, &names, ", (no stage)");
        ARRAY_FREE(&names);
    }
    return self->loose_blame;
}

static void save_stages(buffer *out, const stage_list *list)
{
    buffer_append_varint(out, list->count);
    for (size_t i = 0; i < list->count; i++) {
        buffer_append_varint(out, list->items[i].tag);
        buffer_append_varint(out, (uint64_t)list->items[i].step);
        buffer_append_string(out, list->items[i].name);
    }
}

static void load_stages(step_log *self, bytes *in, stage_list *list)
{
    for (uint64_t left = bytes_varint(in); left > 0 && !in->failed && list->count < TRACE_MAX_OPEN_STAGES; left--) {
        logged_stage stage = {.tag = (uint32_t)bytes_varint(in)};
        stage.step = (int64_t)(bytes_varint(in) & TRACE_LAST_STEP);
        snprintf(stage.name, sizeof stage.name, "%s", bytes_string(in));
        stage.blame = blame_named(self, stage.name, false);
        in->failed |= !ARRAY_PUSH(list, stage);
    }
}

void step_log_flush(step_log *self)
{
    if (!self->has_changed) {
        return;
    }
    self->has_changed = false;
    if (is_in_pass(self)) {
        store_row(self, self->open.count);
    }
    buffer state = {0};
    const uint64_t numbers[] = {(uint64_t)self->now.step_ns, self->now.group, self->now.first_thread,
                                self->now.has_stage, self->now.is_marked};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        buffer_append_varint(&state, numbers[i]);
    }
    save_stages(&state, &self->open);
    save_stages(&state, &self->group);
    buffer_append_varint(&state, (uint64_t)self->now.accounted_ticks);
    DB_RUN(self->file, "INSERT OR REPLACE INTO trace_progress VALUES (?, ?)", db_int(self->world_id),
           db_blob(state.data, state.size));
    buffer_free(&state);
}

void step_log_load(step_log *self)
{
    trace_reader reader = {.file = self->file};
    sqlite3_stmt *row = DB_QUERY(self->file,
                                 "SELECT " FRAME_COLUMNS ", steps, state FROM trace_frames LEFT JOIN trace_progress"
                                 " USING (world_id) WHERE world_id = ? ORDER BY first_step DESC LIMIT 1",
                                 db_int(self->world_id));
    if (frame_next(&reader, row, &self->now.row)) {
        bytes steps = db_column_bytes(row, 10);
        if (is_in_pass(self)) {
            buffer_append(&self->steps, steps.at, steps.left);
        }
        bytes state = db_column_bytes(row, 11);
        self->now.step_ns = (int64_t)(bytes_varint(&state) & TRACE_LAST_STEP);
        self->now.group = (uint32_t)bytes_varint(&state);
        self->now.first_thread = (uint32_t)bytes_varint(&state);
        self->now.has_stage = bytes_varint(&state);
        self->now.is_marked = bytes_varint(&state);
        load_stages(self, &state, &self->open);
        load_stages(self, &state, &self->group);
        self->now.accounted_ticks = (int64_t)(bytes_varint(&state) & TRACE_LAST_STEP);
    }
    sqlite3_reset(row);
}

void step_log_free(step_log *self)
{
    buffer_free(&self->steps);
    ARRAY_FREE(&self->open);
    ARRAY_FREE(&self->group);
    db_interner_free(&self->causes);
}
