/* Going through the frames that two runs share. Where their digests agree, nothing has to be unpacked. */
#include "query/trace/diff.h"

#include <inttypes.h>

enum { MAX_WAITING_CHECKPOINTS = 4096, MAX_NAMED_FIELDS = 8 };

typedef ARRAY_OF(last_pass) pass_list;

typedef struct tally {
    int64_t compared;
    int64_t first_frame;
    int64_t last_frame;
    int64_t skipped; /* for gaps */
} tally;

static int compare_passes(const void *a, const void *b)
{
    const trace_frame *first = &((const last_pass *)a)->row;
    const trace_frame *second = &((const last_pass *)b)->row;
    return first->frame != second->frame
               ? (first->frame > second->frame) - (first->frame < second->frame)
               : (first->first_step > second->first_step) - (first->first_step < second->first_step);
}

static void mark_gaps(trace_reader *reader, pass_list *passes)
{
    sqlite3_stmt *gap =
        DB_QUERY(reader->file, "SELECT first_tick, last_tick FROM trace_gaps WHERE world_id = ? ORDER BY first_tick",
                 db_int(reader->world_id));
    for (size_t i = 0; db_next(reader->file, gap);) {
        for (; i < passes->count && passes->items[i].row.tick <= sqlite3_column_int64(gap, 1); i++) {
            passes->items[i].has_gap = passes->items[i].row.tick >= sqlite3_column_int64(gap, 0);
        }
    }
}

/* In the order of their frames. */
static void load_last_passes(trace_reader *reader, pass_list *passes)
{
    sqlite3_stmt *row =
        DB_QUERY(reader->file, FRAME_SELECT "WHERE world_id = ? ORDER BY first_step", db_int(reader->world_id));
    bool is_sorted = true;
    for (last_pass pass = {0}; frame_next(reader, row, &pass.row);) {
        passes->count -= passes->count > 0 && passes->items[passes->count - 1].row.pass_step == pass.row.pass_step;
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
            continue; /* only the game's clearing up, after it went back to this frame's number */
        }
        kept -= is_rerun;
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

static void share_fields(comparison *self, int side, const field_list *fields, const char *side_name, cJSON *answer)
{
    buffer own = {0};
    size_t own_count = 0;
    for (size_t i = 0; i < fields->count; i++) {
        shared_field field = {fields->items[i].name,
                              {fields->items[i].id, id_of_field(&self->readers[!side], fields->items[i].name)}};
        if (field.ids[1] == 0 && own_count++ <= MAX_NAMED_FIELDS) {
            buffer_printf(&own, "%s%s", own_count > 1 ? ", " : "",
                          own_count > MAX_NAMED_FIELDS ? "and more" : field.name);
        } else if (field.ids[1] != 0 && side == 0 && !ARRAY_PUSH(&self->fields, field)) {
            fail_out_of_memory(&self->readers[0].file->failure);
        }
    }
    if (own_count > 0) {
        buffer note = {0};
        buffer_printf(&note, "Only %s traces %s, so %s not compared.", side_name, buffer_text(&own),
                      own_count > 1 ? "those were" : "that was");
        add_note(answer, &note);
    }
    buffer_free(&own);
}

/* `ends` has the steps up to which the runs are known to agree, or -1. */
static void compare_frame(comparison *self, const last_pass *const passes[2], int64_t ends[2])
{
    const trace_frame *a = &passes[0]->row;
    const trace_frame *b = &passes[1]->row;
    bool follows_on = ends[0] == a->pass_step - 1 && ends[1] == b->pass_step - 1;
    bool agrees = (follows_on && a->digest == b->digest) || diff_add_checkpoints(self, passes, follows_on);
    ends[0] = agrees ? a->last_step : -1;
    ends[1] = agrees ? b->last_step : -1;
}

/* Checkpoints are compared in batches, as each batch starts from keyframes. The batches grow, so that a difference
 * is found without reading far past it. */
static tally compare_frames(comparison *self, const pass_list passes[2], const cJSON *arguments)
{
    uint64_t offset = (uint64_t)json_get_int(arguments, "frame_offset", 0);
    int64_t from_frame = json_get_int(arguments, "from_frame", INT64_MIN);
    int64_t to_frame = json_get_int(arguments, "to_frame", INT64_MAX);
    int64_t ends[2];
    for (int side = 0; side < 2; side++) {
        ends[side] = frames_first_step(&self->readers[side]) == 1 ? 0 : -1;
    }
    tally frames = {0};
    size_t batch = 1;
    for (size_t i = 0, j = 0; i < passes[0].count && self->found.count == 0 && comparison_is_ok(self); i++) {
        int64_t frame = passes[0].items[i].row.frame;
        int64_t wanted = (int64_t)((uint64_t)frame + offset);
        while (j < passes[1].count && passes[1].items[j].row.frame < wanted) {
            j++;
        }
        if (j == passes[1].count || passes[1].items[j].row.frame != wanted || frame < from_frame || frame > to_frame) {
            continue;
        }
        const last_pass *const pair[] = {&passes[0].items[i], &passes[1].items[j]};
        if (pair[0]->has_gap || pair[1]->has_gap) {
            frames.skipped++;
            continue;
        }
        frames.first_frame = frames.compared++ == 0 ? frame : frames.first_frame;
        frames.last_frame = frame;
        compare_frame(self, pair, ends);
        if (self->checkpoints.count >= batch) {
            diff_compare_checkpoints(self);
            batch = batch < MAX_WAITING_CHECKPOINTS ? batch * 4 : batch;
        }
    }
    diff_compare_checkpoints(self);
    return frames;
}

/* Only gaps before a difference can hide an earlier one. */
static void add_doubts(comparison *self, const diff_side sides[2], cJSON *answer)
{
    bool is_sure = true;
    for (int side = 0; side < 2; side++) {
        cJSON *gaps = gaps_between(&self->readers[side], 0,
                                   self->found.count > 0 ? self->found.at.passes[side]->row.tick : INT64_MAX);
        bool is_damaged = DB_NUMBER(sides[side].file, "SELECT 1 FROM drops WHERE kind = 0");
        if (cJSON_GetArraySize(gaps) > 0 || is_damaged) {
            buffer note = {0};
            buffer_printf(&note, "This cannot be sure: in %s, ", sides[side].name);
            if (cJSON_GetArraySize(gaps) > 0) {
                gaps_append_text(&note, gaps);
            } else {
                buffer_append_text(&note, "records were dropped as unreadable");
            }
            buffer_append_text(&note, self->found.count > 0 ? ", and the runs may have parted there."
                                                            : ", and the runs may differ there.");
            add_note(answer, &note);
            is_sure = false;
        }
        cJSON_Delete(gaps);
    }
    json_add(answer, "is_sure", cJSON_CreateBool(is_sure));
}

static void note_lengths(const diff_side sides[2], const pass_list passes[2], const tally *frames,
                         const cJSON *arguments, cJSON *answer)
{
    bool is_limited = json_get(arguments, "from_frame") != NULL || json_get(arguments, "to_frame") != NULL;
    for (int side = 0; side < 2 && !is_limited; side++) {
        int64_t own = (int64_t)passes[side].count - frames->compared - frames->skipped;
        if (own > 0) {
            buffer note = {0};
            buffer_printf(&note, "%s has %" PRId64 " frame%s that %s lacks.", sides[side].name, own, own > 1 ? "s" : "",
                          sides[!side].name);
            add_note(answer, &note);
        }
    }
}

static void fail_as_apart(const diff_side sides[2], const pass_list passes[2])
{
    fail_with(&sides[0].file->failure, FAILURE_CONFLICT,
              "there is no frame to compare: %.100s has frames %" PRId64 " to %" PRId64 ", and %.100s has %" PRId64
              " to %" PRId64 ". An offset can line them up",
              sides[0].name, passes[0].items[0].row.frame, passes[0].items[passes[0].count - 1].row.frame,
              sides[1].name, passes[1].items[0].row.frame, passes[1].items[passes[1].count - 1].row.frame);
}

static void run_comparison(comparison *self, const diff_side sides[2], const pass_list passes[2],
                           const cJSON *arguments, cJSON *answer)
{
    tally frames = compare_frames(self, passes, arguments);
    if (frames.compared + frames.skipped == 0) {
        fail_as_apart(sides, passes);
        return;
    }
    if (self->found.count == 0) {
        note_lengths(sides, passes, &frames, arguments, answer);
        cJSON *compared = json_add(answer, "compared", cJSON_CreateObject());
        json_add(compared, "frames", json_int(frames.compared));
        json_add(compared, "first_frame", frames.compared > 0 ? json_int(frames.first_frame) : cJSON_CreateNull());
        json_add(compared, "last_frame", frames.compared > 0 ? json_int(frames.last_frame) : cJSON_CreateNull());
    }
    add_doubts(self, sides, answer);
    diff_describe(self, sides, answer);
}

cJSON *query_diff(const diff_side sides[2], const cJSON *arguments)
{
    const cJSON *tolerance = json_get(arguments, "tolerance");
    const cJSON *asked_fields = json_get(arguments, "field");
    comparison self = {.tolerance = tolerance != NULL ? tolerance->valuedouble : 0, .found.checkpoint_index = SIZE_MAX};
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
        for (const cJSON *name = asked_fields != NULL ? asked_fields->child : NULL; name != NULL; name = name->next) {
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
    for (int side = 0; side < 2; side++) {
        fields_free(&fields[side]);
        ARRAY_FREE(&passes[side]);
        ARRAY_FREE(&self.steps[side].list);
        trace_reader_free(&self.readers[side]);
    }
    ARRAY_FREE(&self.fields);
    ARRAY_FREE(&self.checkpoints);
    return answer;
}
