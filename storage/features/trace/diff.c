/* Goes through the frames that two runs share. If the runs agree up to a frame and its digests are equal, nothing of it
 * has to be unpacked. */
#include "storage/features/trace/diff.h"

#include "storage/base/numbers.h"
#include "storage/features/catches/catch_queries.h"

#include <inttypes.h>

enum { MAX_WAITING_CHECKPOINTS = 4096, MAX_NAMED_FIELDS = 8, DEFAULT_DIFFERENCES = 1000 };

typedef ARRAY_OF(last_pass) pass_list;

typedef struct tally {
    int64_t compared;
    int64_t first_frame;
    int64_t last_frame;
    int64_t shared;        /* The frames that both runs have, including those with a gap. */
    int64_t rerun_in_both; /* The frames that both runs went through more than once. */
} tally;

static int compare_passes(const void *a, const void *b)
{
    const trace_frame *first = &((const last_pass *)a)->row;
    const trace_frame *second = &((const last_pass *)b)->row;
    if (first->frame != second->frame) {
        return (first->frame > second->frame) - (first->frame < second->frame);
    }
    return (first->first_step > second->first_step) - (first->first_step < second->first_step);
}

/* Marks the passes whose ticks lie in a gap. The passes must still be in the order of their ticks. */
static void mark_gaps(trace_reader *reader, pass_list *passes)
{
    sqlite3_stmt *gap = DB_QUERY(
        reader->file, "SELECT first_tick, last_tick, reason FROM trace_gaps WHERE world_id = ? ORDER BY first_tick",
        db_int(reader->world_id));
    for (size_t i = 0; db_next(reader->file, gap);) {
        for (; i < passes->count && passes->items[i].row.tick <= sqlite3_column_int64(gap, 1); i++) {
            if (passes->items[i].row.tick >= sqlite3_column_int64(gap, 0)) {
                passes->items[i].gap_reason = sqlite3_column_int(gap, 2);
            }
        }
    }
}

/* Loads the last pass through each frame, in the order of the frames. */
static void load_last_passes(trace_reader *reader, pass_list *passes)
{
    sqlite3_stmt *row =
        DB_QUERY(reader->file, FRAME_SELECT "WHERE world_id = ? ORDER BY first_step", db_int(reader->world_id));
    bool is_sorted = true;
    for (last_pass pass = {0}; frame_next(reader, row, &pass.row);) {
        if (passes->count > 0 && passes->items[passes->count - 1].row.pass_step == pass.row.pass_step) {
            passes->count--; /* A long pass takes several rows, and its last row stands for it. */
        }
        is_sorted &= passes->count == 0 || passes->items[passes->count - 1].row.frame <= pass.row.frame;
        if (!ARRAY_PUSH(passes, pass)) {
            fail_out_of_memory(&reader->file->failure);
        }
    }
    mark_gaps(reader, passes);
    if (!is_sorted) {
        qsort(passes->items, passes->count, sizeof *passes->items, compare_passes);
    }
    size_t kept = 0;
    for (size_t i = 0; i < passes->count; i++) {
        bool is_rerun = kept > 0 && passes->items[kept - 1].row.frame == passes->items[i].row.frame;
        if (is_rerun && passes->items[i].row.ending == ENDING_WORLD &&
            passes->items[i].row.last_step == passes->items[i].row.pass_step) {
            continue; /* This is only the game's clearing up, after it went back to this frame's number. */
        }
        if (is_rerun) {
            kept--;
        }
        passes->items[kept] = passes->items[i];
        passes->items[kept++].is_rerun = is_rerun;
    }
    passes->count = kept;
}

static void add_note(cJSON *answer, buffer *text)
{
    json_push(json_get(answer, "notes"), json_text(buffer_text(text)));
    buffer_free(text);
}

static int64_t id_of_field(trace_reader *reader, const char *name)
{
    return DB_NUMBER(reader->file, "SELECT id FROM trace_fields WHERE world_id = ? AND name = ?",
                     db_int(reader->world_id), db_text(name));
}

/* Lists the fields that both runs trace, and adds a note about those that only this side does. */
static void share_fields(comparison *self, int side, const field_list *fields, const char *side_name, cJSON *answer)
{
    buffer own = {0};
    size_t own_count = 0;
    for (size_t i = 0; i < fields->count; i++) {
        shared_field field = {.name = fields->items[i].name};
        field.ids[side] = fields->items[i].id;
        field.ids[!side] = id_of_field(&self->readers[!side], field.name);
        field.is_membership = layout_of_membership(&self->readers[side], field.name) != NULL;
        bool is_in_both = field.ids[!side] != 0;
        /* A layout appears with its first object, so one that the other run never uses is a difference. */
        bool is_compared = is_in_both || (field.is_membership && layouts_of(&self->readers[!side])->count > 0);
        if (!is_compared && own_count++ <= MAX_NAMED_FIELDS) {
            if (own_count > 1) {
                buffer_append_text(&own, ", ");
            }
            buffer_append_text(&own, own_count > MAX_NAMED_FIELDS ? "and more" : field.name);
        } else if (is_compared && (side == 0 || !is_in_both) && !ARRAY_PUSH(&self->fields, field)) {
            fail_out_of_memory(&self->readers[0].file->failure);
        }
    }
    if (own_count > 0) {
        self->has_unshared_fields = true;
        buffer note = {0};
        buffer_printf(&note, "Only %s traces %s, so %s not compared.", side_name, buffer_text(&own),
                      own_count > 1 ? "those were" : "that was");
        add_note(answer, &note);
    }
    buffer_free(&own);
}

/* The state that one frame's comparison leaves for the next. */
typedef struct progress_so_far {
    int64_t ends[2]; /* The steps up to which the runs are known to agree, or -1. */
    /* The previous frame, if a stage was open at its end. Its changes to columns show only at the next comparison. */
    const last_pass *put_off[2];
} progress_so_far;

static void doubt_pass(comparison *self, int side, doubt_reason reason, const last_pass *pass)
{
    diff_add_doubt(self, side, reason, pass->row.frame, pass->row.frame);
}

/* Turns a put-off frame into a doubt, unless the next pass follows it directly and comes to rest. `next` is NULL after
 * the last frame. */
static void settle_put_off(comparison *self, progress_so_far *so_far, const last_pass *const next[2])
{
    for (int side = 0; side < 2; side++) {
        const last_pass *pass = so_far->put_off[side];
        if (pass != NULL && (next == NULL || next[side]->row.pass_step != pass->row.last_step + 1 ||
                             !diff_comes_to_rest(self, side, next[side]))) {
            doubt_pass(self, side, DOUBT_OPEN_STAGE, pass);
        }
        so_far->put_off[side] = NULL;
    }
}

/* Whether a pass is only the tail after the game's last tick, in which no stage has run. */
static bool is_leftover(const last_pass *pass)
{
    return (pass->row.ending == ENDING_WORLD || pass->row.ending == ENDING_NONE) && pass->row.tick > 0 &&
           pass->row.last_step == pass->row.pass_step;
}

static bool is_in_progress(comparison *self, int side, const last_pass *pass)
{
    return pass->row.ending == ENDING_NONE && DB_NUMBER(self->readers[side].file, "SELECT ended IS NULL FROM session");
}

/* Queues the checkpoints of one frame, unless the digests show that it is equal, and notes any doubt about its end. */
static void compare_frame(comparison *self, const last_pass *const passes[2], progress_so_far *so_far)
{
    settle_put_off(self, so_far, passes);
    const trace_frame *a = &passes[0]->row;
    const trace_frame *b = &passes[1]->row;
    bool follows_on = so_far->ends[0] == a->pass_step - 1 && so_far->ends[1] == b->pass_step - 1;
    bool agrees = (follows_on && a->digest == b->digest) || diff_add_checkpoints(self, passes, follows_on);
    for (int side = 0; side < 2; side++) {
        const last_pass *pass = passes[side];
        bool has_ticked = pass->row.ending == ENDING_TICK;
        so_far->ends[side] = agrees ? pass->row.last_step : -1;
        if (agrees) {
            /* Runs that died alike within one frame are equal as far as they got. */
            bool has_died = pass->row.ending == ENDING_NONE && pass->row.tick > 0;
            bool is_put_off = pass->row.open_stages > 0 && !has_died && !is_leftover(pass);
            so_far->put_off[side] = is_put_off ? pass : NULL;
        } else if (pass->row.ending != ENDING_NONE && pass->row.open_stages > 0) {
            doubt_pass(self, side, DOUBT_OPEN_STAGE, pass);
        } else if (!has_ticked && !is_in_progress(self, side, pass)) {
            doubt_pass(self, side, DOUBT_UNFINISHED, pass);
        }
    }
}

/* Saturating addition. */
static int64_t add_up_to_limits(int64_t a, int64_t b)
{
    if (b > 0 && a > INT64_MAX - b) {
        return INT64_MAX;
    }
    if (b < 0 && a < INT64_MIN - b) {
        return INT64_MIN;
    }
    return a + b;
}

/* diff_find_losses has added the gaps already, but of a tick that went through several frames it has only the last. */
static void doubt_gaps(comparison *self, const last_pass *const passes[2])
{
    for (int side = 0; side < 2; side++) {
        if (passes[side]->gap_reason != 0) {
            bool was_off = passes[side]->gap_reason == GAP_SWITCHED_OFF;
            doubt_pass(self, side, was_off ? DOUBT_SWITCHED_OFF : DOUBT_DROPPED, passes[side]);
        }
    }
}

/* Notes a frame that only one run has. */
static void pass_over(comparison *self, int side, const last_pass *pass)
{
    if (!is_leftover(pass) && pass->gap_reason == 0) {
        doubt_pass(self, side, DOUBT_ONE_RUN_ONLY, pass);
    }
}

/* Pairs up the two runs' frames, with a merge join on their numbers. Checkpoints are compared in batches, because each
 * batch has to start from keyframes. The batches start small and grow, so that an early difference is found without
 * reading far past it. */
static tally compare_frames(comparison *self, const pass_list passes[2], int64_t offset)
{
    progress_so_far so_far = {0};
    for (int side = 0; side < 2; side++) {
        so_far.ends[side] = frames_first_step(&self->readers[side]) == 1 ? 0 : -1;
    }
    tally frames = {0};
    size_t batch = 1;
    size_t j = 0;
    for (size_t i = 0; i < passes[0].count && self->found.count == 0 && comparison_is_ok(self); i++) {
        int64_t frame = passes[0].items[i].row.frame;
        int64_t wanted = add_up_to_limits(frame, offset);
        for (; j < passes[1].count && passes[1].items[j].row.frame < wanted; j++) {
            pass_over(self, 1, &passes[1].items[j]);
        }
        if (j == passes[1].count || passes[1].items[j].row.frame != wanted) {
            pass_over(self, 0, &passes[0].items[i]);
            continue;
        }
        const last_pass *const pair[] = {&passes[0].items[i], &passes[1].items[j++]};
        if (frame < self->asked[0].first || frame > self->asked[0].last) {
            continue;
        }
        frames.shared++;
        if (pair[0]->gap_reason != 0 || pair[1]->gap_reason != 0) {
            doubt_gaps(self, pair);
            continue;
        }
        if (frames.compared == 0) {
            frames.first_frame = frame;
        }
        frames.compared++;
        frames.last_frame = frame;
        frames.rerun_in_both += pair[0]->is_rerun && pair[1]->is_rerun;
        compare_frame(self, pair, &so_far);
        if (self->checkpoints.count >= batch) {
            diff_compare_checkpoints(self);
            batch = min_size(batch * 4, MAX_WAITING_CHECKPOINTS);
        }
    }
    for (; j < passes[1].count; j++) {
        pass_over(self, 1, &passes[1].items[j]);
    }
    settle_put_off(self, &so_far, NULL);
    diff_compare_checkpoints(self);
    return frames;
}

static void note_as_apart(const diff_side sides[2], const pass_list passes[2], const cJSON *arguments, cJSON *answer)
{
    buffer note = {0};
    buffer_printf(&note,
                  "There is no frame to compare: %s has frames %" PRId64 " to %" PRId64 ", and %s has %" PRId64
                  " to %" PRId64 ". ",
                  sides[0].name, passes[0].items[0].row.frame, passes[0].items[passes[0].count - 1].row.frame,
                  sides[1].name, passes[1].items[0].row.frame, passes[1].items[passes[1].count - 1].row.frame);
    bool is_narrowed = json_get_int(arguments, "frame_offset", 0) != 0 || json_get(arguments, "from_frame") != NULL ||
                       json_get(arguments, "to_frame") != NULL;
    buffer_append_text(&note, is_narrowed ? "The offset or range that was given leaves none in both."
                                          : "An offset can line them up.");
    add_note(answer, &note);
}

static void note_reruns(int64_t count, cJSON *answer)
{
    buffer note = {0};
    buffer_printf(&note, "Both runs went through %" PRId64 " frame%s more than once, and only the last pass counts.",
                  count, count > 1 ? "s" : "");
    add_note(answer, &note);
}

static void run_comparison(comparison *self, const diff_side sides[2], const pass_list passes[2],
                           const cJSON *arguments, cJSON *answer)
{
    int64_t offset = json_get_int(arguments, "frame_offset", 0);
    frame_range asked = {json_get_int(arguments, "from_frame", INT64_MIN),
                         json_get_int(arguments, "to_frame", INT64_MAX)};
    self->asked[0] = self->asked[1] = asked;
    /* An open end stays open, whatever the offset. */
    if (asked.first != INT64_MIN) {
        self->asked[1].first = add_up_to_limits(asked.first, offset);
    }
    if (asked.last != INT64_MAX) {
        self->asked[1].last = add_up_to_limits(asked.last, offset);
    }
    diff_find_losses(self, 0);
    diff_find_losses(self, 1);
    tally frames = compare_frames(self, passes, offset);
    if (frames.shared == 0) {
        note_as_apart(sides, passes, arguments, answer);
    }
    if (self->found.count == 0) {
        cJSON *compared = json_add(answer, "compared", cJSON_CreateObject());
        json_add(compared, "frames", json_int(frames.compared));
        json_add(compared, "first_frame", json_int_if(frames.compared > 0, frames.first_frame));
        json_add(compared, "last_frame", json_int_if(frames.compared > 0, frames.last_frame));
        if (frames.rerun_in_both > 0) {
            note_reruns(frames.rerun_in_both, answer);
        }
    }
    diff_describe_doubts(self, sides, answer);
    if (frames.compared == 0) {
        json_set(answer, "is_sure", cJSON_CreateFalse());
    }
    diff_describe(self, sides, answer);
}

cJSON *query_diff(const diff_side sides[2], const cJSON *arguments)
{
    const cJSON *tolerance = json_get(arguments, "tolerance");
    const cJSON *asked_fields = json_get(arguments, "field");
    comparison self = {.tolerance = tolerance != NULL ? tolerance->valuedouble : 0,
                       .found.limit = (size_t)json_get_int(arguments, "limit", DEFAULT_DIFFERENCES)};
    field_list fields[2] = {0};
    pass_list passes[2] = {0};
    cJSON *answer = cJSON_CreateObject();
    json_add(answer, "first", cJSON_CreateNull());
    json_add(answer, "notes", cJSON_CreateArray());
    if (self.tolerance < 0) {
        fail_with(&sides[0].file->failure, FAILURE_INVALID, "the tolerance cannot be negative");
    }
    for (int side = 0; side < 2; side++) {
        trace_reader *reader = &self.readers[side];
        *reader = (trace_reader){.file = sides[side].file, .world_id = sides[side].world_id};
        check_is_traced(reader);
        const cJSON *name;
        cJSON_ArrayForEach (name, asked_fields) {
            if (id_of_field(reader, name->valuestring) == 0) {
                fail_as_unknown_field(reader, name->valuestring);
            }
        }
        fields_load(reader, asked_fields, &fields[side]);
        load_last_passes(reader, &passes[side]);
    }
    if (comparison_is_ok(&self) && passes[0].count > 0 && passes[1].count > 0) {
        share_fields(&self, 0, &fields[0], sides[0].name, answer);
        share_fields(&self, 1, &fields[1], sides[1].name, answer);
        run_comparison(&self, sides, passes, arguments, answer);
    }
    if (comparison_is_ok(&self)) {
        const cJSON *caught = json_add(answer, "caught_write", json_or_null(catch_diff(sides, arguments, answer)));
        json_add(answer, "catch_command", cJSON_IsNull(caught) ? catch_command_after_diff(answer) : cJSON_CreateNull());
    }
    for (int side = 0; side < 2; side++) {
        fields_free(&fields[side]);
        ARRAY_FREE(&passes[side]);
        ARRAY_FREE(&self.steps[side].list);
        for (int reason = 0; reason < DOUBT_REASON_COUNT; reason++) {
            ARRAY_FREE(&self.doubts[side][reason]);
        }
        map_free(&self.site_hashes[side]);
        trace_reader_free(&self.readers[side]);
    }
    ARRAY_FREE(&self.found.listed);
    ARRAY_FREE(&self.fields);
    ARRAY_FREE(&self.checkpoints);
    return answer;
}
