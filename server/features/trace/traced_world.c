/* Each world's part in the trace: its gate, the end of its frames, and the gaps in what was recorded. */
#include "server/core/problems.h"
#include "server/features/trace/trace.h"
#include "server/os/other_threads.h"

enum { SPINS_BEFORE_YIELD = 20000, TICKS_BEFORE_WARNING = 100 };

/* This is far longer than a comparison takes, so after it the holder cannot be running. It waits for room under
 * PH_WAIT, is stopped in a debugger, or suffers priority inversion from a real-time waiter, which yielding would
 * never end. */
#define STALLED_HOLDER_NS (250 * NS_PER_MS)
#define STALLED_HOLDER_SLEEP_NS 20000

static atomic_bool is_used; /* It orders no other memory. */

uint64_t gate_wait(traced_world *self)
{
    uint64_t gate;
    int64_t first_yield_ns = 0;
    for (uint64_t spins = 0; (gate = atomic_load(&self->gate)) & GATE_HELD; spins++) {
        if (spins == SPINS_BEFORE_YIELD) {
            first_yield_ns = os_monotonic_ns();
        } else if (spins > SPINS_BEFORE_YIELD && os_monotonic_ns() - first_yield_ns < STALLED_HOLDER_NS) {
            os_yield_core();
        } else if (spins > SPINS_BEFORE_YIELD) {
            os_sleep_ns(STALLED_HOLDER_SLEEP_NS);
        }
    }
    return gate;
}

uint64_t gate_hold(traced_world *self)
{
    uint64_t gate;
    do {
        gate = gate_wait(self);
    } while (!atomic_compare_exchange_weak(&self->gate, &gate, gate | GATE_HELD));
    return gate;
}

void gate_release(traced_world *self)
{
    if (self->followers != NULL && self->moves != 0) {
        followers_update(self);
    }
    self->moves = 0;
    uint64_t gate = atomic_load(&self->gate) & ~(GATE_HELD | GATE_IS_TRACKING | GATE_HAS_OBJECTS);
    if (self->objects != NULL) {
        gate |= GATE_IS_TRACKING | GATE_HAS_OBJECTS;
    } else if (self->columns.count > 0) {
        gate |= GATE_IS_TRACKING;
    }
    atomic_store(&self->gate, gate);
}

void trace_note_use(void)
{
    if (!atomic_load_explicit(&is_used, memory_order_relaxed)) {
        atomic_store_explicit(&is_used, true, memory_order_relaxed);
    }
}

static uint32_t tick_of(ph_world world)
{
    return atomic_load_explicit(&world_slot_at(world)->tick, memory_order_relaxed);
}

/* Merges a gap into the one that is still to be recorded, which gets the causes of both and the earlier tick. */
static void add_to_gap(traced_world *self, uint64_t gap)
{
    uint64_t seen = atomic_load(&self->untold_gap);
    uint64_t merged;
    do {
        uint64_t causes = (seen | gap) >> 32;
        uint32_t first_tick = (uint32_t)gap;
        if (seen != 0 && (uint32_t)seen < first_tick) {
            first_tick = (uint32_t)seen;
        }
        merged = causes << 32 | first_tick;
    } while (!atomic_compare_exchange_weak(&self->untold_gap, &seen, merged));
}

/* Records the untold gap, if there is one. Returns false if the journal has no room for it. */
static bool tell_gap(ph_world world, record_priority priority)
{
    traced_world *self = traced_world_of(world);
    if (atomic_load(&self->untold_gap) == 0) {
        return true;
    }
    uint64_t gap = atomic_exchange(&self->untold_gap, 0);
    uint32_t first_tick = (uint32_t)gap;
    uint8_t what = (uint8_t)(gap >> 32);
    record_head head = {.kind = RECORD_TRACE_GAP, .priority = priority, .where = ph_in(world)};
    if (gap != 0 && !RECORD(&head, RECORD_VALUE(first_tick), RECORD_VALUE(what))) {
        add_to_gap(self, gap);
        return false;
    }
    return true;
}

void trace_note_gap(ph_world world, unsigned what)
{
    traced_world *self = traced_world_of(world);
    uint64_t gap = (uint64_t)what << 32 | tick_of(world);
    if (world_slot_of(world) != NULL && atomic_load_explicit(&self->noted_gap, memory_order_relaxed) != gap) {
        atomic_store_explicit(&self->noted_gap, gap, memory_order_relaxed);
        add_to_gap(self, gap);
        if (what == GAP_DROPPED) {
            tell_gap(world, PRIORITY_PROBLEM);
        }
    }
}

void trace_fall_behind(ph_world world, unsigned what)
{
    if (world_slot_of(world) != NULL) {
        trace_note_gap(world, what);
        _Atomic unsigned *behind = &traced_world_of(world)->behind;
        if ((atomic_load(behind) & what) != what) {
            atomic_fetch_or(behind, what);
        }
    }
}

/* After falling behind, the next comparison blames its changes on no stage. It waits for the frame's end, because a
 * stage that began unrecorded may be running until then. A world that has never ticked may have no frame's end, so it
 * does not wait. */
static void compare(ph_world world, trace_cause cause, bool is_frame_end)
{
    traced_world *self = traced_world_of(world);
    if (!PH_ON_(PH_SWITCH_TRACE)) {
        trace_fall_behind(world, GAP_SWITCHED_OFF);
        return;
    }
    unsigned behind = atomic_load(&self->behind);
    if (behind != 0) {
        if (!is_frame_end && tick_of(world) != 0 && tick_of(world) == (uint32_t)atomic_load(&self->noted_gap)) {
            return;
        }
        trace_note_gap(world, atomic_exchange(&self->behind, 0));
        cause = CAUSE_UNKNOWN;
    }
    if (!columns_compare(self, world, cause) || !objects_compare(self, cause)) {
        trace_fall_behind(world, GAP_DROPPED);
    }
}

void trace_compare(ph_world world, trace_cause cause)
{
    compare(world, cause, false);
}

trace_cause trace_cause_now(ph_world world)
{
    traced_world *self = traced_world_of(world);
    if (atomic_load(&self->behind) != 0) {
        return CAUSE_UNKNOWN;
    }
    return atomic_load(&self->gate) & GATE_OPEN_STAGES ? CAUSE_GROUP : CAUSE_BETWEEN;
}

/* A job that enters one of the stages from now on waits at the gate, so they stand still until it is released. */
static bool compare_in_stages(ph_world world, uint64_t open_count, trace_cause cause, bool is_frame_end)
{
    traced_world *self = traced_world_of(world);
    if (!stages_are_this_threads(world, open_count) || !columns_copy_arrays(self)) {
        return false;
    }
    columns_swap_arrays(self);
    compare(world, cause, is_frame_end);
    columns_swap_arrays(self);
    return true;
}

bool trace_compare_in_stages(ph_world world, uint64_t open_count)
{
    return compare_in_stages(world, open_count, CAUSE_GROUP, false);
}

/* Compares what is tracked, for an edit. Returns false if another thread may be writing to it. */
static bool compare_for_edit(ph_world world, bool is_after)
{
    traced_world *self = traced_world_of(world);
    if (world_slot_of(world) == NULL || !(atomic_load(&self->gate) & GATE_IS_TRACKING)) {
        return true;
    }
    uint64_t open_count = gate_hold(self) & GATE_OPEN_STAGES;
    trace_cause cause = is_after ? CAUSE_DASHBOARD : trace_cause_now(world);
    bool is_still = open_count == 0 || stages_are_this_threads(world, open_count);
    if (open_count == 0) {
        compare(world, cause, false);
    } else if (is_still && !compare_in_stages(world, open_count, cause, false)) {
        trace_fall_behind(world, GAP_DROPPED); /* The columns cannot be read, and a stage must not take the blame. */
    }
    gate_release(self);
    return is_still;
}

bool trace_edit_begin(ph_world world)
{
    return compare_for_edit(world, false);
}

void trace_edit_end(ph_world world)
{
    compare_for_edit(world, true);
}

/* Replay takes this record as proof that it has seen every earlier gap. So it is left out while a gap is unrecorded. */
static void record_frame_end(ph_world world, frame_rest rest)
{
    uint8_t body = (uint8_t)rest;
    record_head head = {.kind = RECORD_TRACE_FRAME_END, .priority = PRIORITY_FRAME, .where = ph_in(world)};
    if (!tell_gap(world, PRIORITY_PROBLEM) || !RECORD(&head, RECORD_VALUE(body))) {
        trace_note_gap(world, GAP_DROPPED);
    }
}

void trace_end_frame(ph_world world)
{
    if (!atomic_load_explicit(&is_used, memory_order_relaxed)) {
        return;
    }
    traced_world *self = traced_world_of(world);
    uint64_t gate = gate_hold(self);
    uint64_t open_count = gate & GATE_OPEN_STAGES;
    bool was_open_all_frame = open_count > 0 && gate / GATE_GROUP == self->ticked_group;
    bool is_on = PH_ON_(PH_SWITCH_TRACE);
    frame_rest rest = REST_NONE;
    if (open_count == 0 || !is_on) {
        compare(world, CAUSE_BETWEEN, true);
        rest = REST_NO_STAGE_OPEN;
    } else if (was_open_all_frame && compare_in_stages(world, open_count, CAUSE_GROUP, true)) {
        /* Otherwise a stage that a longjmp has left open would put the comparison off for ever. */
        rest = REST_STAGES_STAND_STILL;
    } else if (atomic_load(&self->behind) != 0) {
        trace_note_gap(world, atomic_load(&self->behind));
    }
    if (is_on) {
        record_frame_end(world, rest);
    }
    gate_release(self);
    self->ticked_group = gate / GATE_GROUP;
    if (was_open_all_frame && (gate & GATE_IS_TRACKING)) {
        self->ticks_in_group++;
    } else {
        self->ticks_in_group = 0;
    }
    if (self->ticks_in_group == TICKS_BEFORE_WARNING) {
        record_misuse("World %u has had a stage open for %d frames, so %s. Is a ph_stage_end missing?",
                      (unsigned)world_id(world), TICKS_BEFORE_WARNING,
                      rest == REST_NONE ? "its columns are not being compared"
                                        : "changes to its columns cannot be put down to one stage");
    }
}

void trace_end_world(ph_world world)
{
    /* As with a frame's end, replay knows from the lack of this record that a gap may be untold. */
    if (atomic_load_explicit(&is_used, memory_order_relaxed) && tell_gap(world, PRIORITY_VITAL)) {
        record_parts(&(record_head){.kind = RECORD_TRACE_WORLD_END, .priority = PRIORITY_VITAL, .where = ph_in(world)},
                     NULL, 0);
    }
}

void trace_free_world(ph_world world)
{
    stages_close_all(world);
    traced_world *self = traced_world_of(world);
    uint64_t group = gate_hold(self) / GATE_GROUP;
    followers_end(self);
    columns_free_all(self);
    objects_free_all(self);
    atomic_store(&self->gate, (group + 1) * GATE_GROUP); /* This releases the gate, with no stage open. */
}

void trace_stop(void)
{
    atomic_store(&is_used, false);
}

void trace_forget(ph_ref object)
{
    record_head head = {.kind = RECORD_TRACE_FORGET, .priority = PRIORITY_NORMAL, .where = object};
    if (atomic_load_explicit(&is_used, memory_order_relaxed) && world_slot_of(object.world) != NULL &&
        !record_parts(&head, NULL, 0)) {
        trace_note_gap(object.world, GAP_DROPPED);
    }
}
