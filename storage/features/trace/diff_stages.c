/* Lines up the stages of one frame in two runs, to find its checkpoints. Stages may overlap differently in each run, so
 * groups are taken from both until they hold the same stages, in any order. A checkpoint goes before and after each
 * such match, and between the stages that nest within it. */
#include "storage/features/trace/diff.h"

#include "storage/base/numbers.h"

enum { MAX_PASS_STEPS = 1 << 22 };

/* One group of overlapping stages, or several in a row. It counts only the stages that both runs have. */
typedef struct stage_group {
    int64_t begin_step;
    int64_t end_step; /* It is 0 if the group does not end in the pass. */
    size_t count;
    uint64_t names; /* The sum of the names' hashes, which does not depend on their order. */
    /* A polynomial hash of their order. `weight` is its base to the power of `count`, so that two can be joined. */
    uint64_t sequence;
    uint64_t weight;
    bool is_parallel; /* Some of its stages ran on another thread. */
} stage_group;

typedef ARRAY_OF(stage_group) group_list;

/* Appends `next` to `into`. */
static void join(stage_group *into, const stage_group *next)
{
    into->end_step = next->end_step;
    into->count += next->count;
    into->names += next->names;
    into->sequence = into->sequence * next->weight + next->sequence;
    into->weight *= next->weight;
    into->is_parallel |= next->is_parallel;
}

static void list_names(comparison *self, int side, map *names)
{
    const trace_steps *steps = &self->steps[side];
    for (size_t i = 0; i < steps->list.count; i++) {
        uint64_t hash = trace_cause_name(&self->readers[side], steps->list.items[i].cause).hash;
        if ((steps->list.items[i].kind & STEP_KIND) == STEP_BEGIN && !map_put(names, &hash, sizeof hash, 0)) {
            fail_out_of_memory(&self->readers[side].file->failure);
        }
    }
}

/* Splits the pass into its groups. Returns whether it has a stage that the other run's pass lacks. */
static bool list_groups(comparison *self, int side, const map *other_names, group_list *groups)
{
    const trace_steps *steps = &self->steps[side];
    stage_group group = {0};
    bool has_own_stage = false;
    for (size_t i = 0; i <= steps->list.count; i++) {
        const trace_step *it = i < steps->list.count ? &steps->list.items[i] : NULL;
        int64_t step = steps->frame.first_step + (int64_t)i;
        int kind = it != NULL ? it->kind & STEP_KIND : STEP_MARK;
        if (it == NULL || (kind == STEP_BEGIN && (it->kind & STEP_AT_REST))) {
            if (group.count > 0 && !ARRAY_PUSH(groups, group)) {
                fail_out_of_memory(&self->readers[side].file->failure);
            }
            group = (stage_group){.begin_step = step, .weight = 1};
        }
        if (kind == STEP_BEGIN) {
            uint64_t hash = trace_cause_name(&self->readers[side], it->cause).hash;
            bool is_shared = map_get(other_names, &hash, sizeof hash, &(int64_t){0});
            has_own_stage |= !is_shared;
            stage_group stage = {.weight = 1};
            if (is_shared) {
                stage = (stage_group){.count = 1,
                                      .names = hash,
                                      .sequence = hash,
                                      .weight = UINT64_C(0x9E3779B97F4A7C15),
                                      .is_parallel = (it->kind & STEP_OTHER_THREAD) != 0};
            }
            join(&group, &stage);
        } else if (kind == STEP_END && (it->kind & STEP_AT_REST) &&
                   (step < steps->frame.last_step || steps->frame.ending != ENDING_NONE)) {
            group.end_step = step;
        }
    }
    return has_own_stage;
}

/* Completes a checkpoint from `last` and queues it, unless neither run has moved on since that. */
static void add_checkpoint(comparison *self, checkpoint *last, checkpoint next)
{
    if (next.step[0] <= last->step[0] && next.step[1] <= last->step[1]) {
        return;
    }
    for (int side = 0; side < 2; side++) {
        next.passes[side] = last->passes[side];
        next.after_step[side] = last->step[side];
    }
    next.follows_on = last->follows_on;
    if (!ARRAY_PUSH(&self->checkpoints, next)) {
        fail_out_of_memory(&self->readers[0].file->failure);
    }
    *last = next;
    last->follows_on = true;
}

/* Takes groups from both runs until they hold the same stages. Returns false if one run has none left first. */
static bool take_same_stages(const group_list groups[2], size_t next[2], stage_group taken[2])
{
    taken[0] = groups[0].items[next[0]++];
    taken[1] = groups[1].items[next[1]++];
    while (taken[0].names != taken[1].names) {
        int side = taken[1].count < taken[0].count ? 1 : 0; /* The run that is behind. */
        if (next[side] == groups[side].count) {
            return false;
        }
        join(&taken[side], &groups[side].items[next[side]++]);
    }
    return true;
}

/* Adds a checkpoint wherever both runs compared their columns within a group, for as long as the same stages begin and
 * end in both. */
static void add_nested_checkpoints(comparison *self, const stage_group taken[2], checkpoint *last)
{
    size_t indexes[2];
    for (int side = 0; side < 2; side++) {
        /* A group that began in an earlier frame has no first step in this one. */
        int64_t first_step = self->steps[side].frame.first_step;
        indexes[side] = (size_t)(max_i64(taken[side].begin_step, first_step) - first_step);
    }
    for (; indexes[0] < self->steps[0].list.count && indexes[1] < self->steps[1].list.count;
         indexes[0]++, indexes[1]++) {
        const trace_step *a = &self->steps[0].list.items[indexes[0]];
        const trace_step *b = &self->steps[1].list.items[indexes[1]];
        if (a->kind != b->kind || a->kind == (STEP_END | STEP_AT_REST) ||
            trace_cause_name(&self->readers[0], a->cause).hash != trace_cause_name(&self->readers[1], b->cause).hash) {
            return;
        }
        if (a->kind & STEP_NESTED) {
            int64_t a_step = self->steps[0].frame.first_step + (int64_t)indexes[0];
            int64_t b_step = self->steps[1].frame.first_step + (int64_t)indexes[1];
            add_checkpoint(self, last, (checkpoint){.step = {a_step - 1, b_step - 1}});
        }
    }
}

/* Adds the checkpoints, and returns whether the order of the stages differs. Stages on several threads have no
 * meaningful order, so theirs is ignored. `is_lined_up` is set if every stage found its match. */
static bool line_up(comparison *self, const group_list groups[2], checkpoint *last, bool *is_lined_up)
{
    size_t next[2] = {0};
    bool order_differs = false;
    *is_lined_up = true;
    while (*is_lined_up && next[0] < groups[0].count && next[1] < groups[1].count) {
        stage_group taken[2];
        *is_lined_up = take_same_stages(groups, next, taken);
        if (taken[0].begin_step != 0 && taken[1].begin_step != 0) {
            add_checkpoint(self, last, (checkpoint){.step = {taken[0].begin_step - 1, taken[1].begin_step - 1}});
        }
        add_nested_checkpoints(self, taken, last);
        bool is_shuffled = *is_lined_up && taken[0].sequence != taken[1].sequence;
        order_differs |= is_shuffled && !taken[0].is_parallel && !taken[1].is_parallel;
        if (*is_lined_up && taken[0].end_step != 0 && taken[1].end_step != 0) {
            add_checkpoint(self, last,
                           (checkpoint){.step = {taken[0].end_step, taken[1].end_step},
                                        .is_shuffled = is_shuffled,
                                        .ends_group = true});
        }
    }
    *is_lined_up &= next[0] == groups[0].count && next[1] == groups[1].count;
    return order_differs;
}

/* A world that never ticks has one frame, which its end finishes. */
static bool is_finished(const trace_frame *row)
{
    return row->ending == ENDING_TICK || (row->ending == ENDING_WORLD && row->tick == 0);
}

bool diff_comes_to_rest(comparison *self, int side, const last_pass *pass)
{
    if (pass->row.open_stages == 0 && pass->row.ending == ENDING_TICK) {
        return true;
    }
    const trace_steps *steps = &self->steps[side];
    steps_load_pass(&self->readers[side], &pass->row, MAX_PASS_STEPS, &self->steps[side]);
    for (size_t i = 0; i < steps->list.count; i++) {
        if (steps->list.items[i].kind == (STEP_END | STEP_AT_REST)) {
            return true;
        }
    }
    return false;
}

/* A stage that only one run has counts as a difference, except in a frame that was run again. That may have stages of
 * its own, such as one that restores the state. */
bool diff_add_checkpoints(comparison *self, const last_pass *const passes[2], bool follows_on)
{
    map names[2] = {0};
    group_list groups[2] = {0};
    checkpoint last = {{passes[0], passes[1]}, .follows_on = follows_on};
    for (int side = 0; side < 2; side++) {
        steps_load_pass(&self->readers[side], &passes[side]->row, MAX_PASS_STEPS, &self->steps[side]);
        last.step[side] = self->steps[side].frame.first_step - 1;
        last.follows_on &= self->steps[side].frame.first_step == passes[side]->row.pass_step;
        list_names(self, side, &names[side]);
    }
    bool has_own_stages = list_groups(self, 0, &names[1], &groups[0]);
    has_own_stages |= list_groups(self, 1, &names[0], &groups[1]);
    bool is_lined_up;
    bool order_differs = line_up(self, groups, &last, &is_lined_up);
    const trace_frame *a = &passes[0]->row;
    const trace_frame *b = &passes[1]->row;
    bool are_finished = is_finished(a) && is_finished(b);
    order_differs |= are_finished && (has_own_stages || !is_lined_up) && !passes[0]->is_rerun && !passes[1]->is_rerun;
    if (order_differs && self->order_differs_in[0] == NULL) {
        self->order_differs_in[0] = passes[0];
        self->order_differs_in[1] = passes[1];
    }
    bool end_alike = are_finished || (a->ending == b->ending && a->ending > ENDING_CONTINUED);
    if (end_alike && a->open_stages == 0 && b->open_stages == 0) {
        add_checkpoint(self, &last, (checkpoint){.step = {a->last_step, b->last_step}});
    }
    for (int side = 0; side < 2; side++) {
        map_free(&names[side]);
        ARRAY_FREE(&groups[side]);
    }
    return last.follows_on && last.step[0] == a->last_step && last.step[1] == b->last_step;
}
