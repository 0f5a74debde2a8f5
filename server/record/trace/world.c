/* Each world's part in the trace: its gate, the end of its frames, and owning up to what was not recorded. */
#include "record/problems.h"
#include "record/trace/trace.h"

enum { SPINS_BEFORE_SLEEP = 20000, GATE_SLEEP_NS = 20000, TICKS_BEFORE_WARNING = 100 };

static traced_world worlds[WORLD_SLOTS];
static atomic_bool is_used; /* it publishes nothing */

traced_world *traced_world_of(ph_world world)
{
    return &worlds[world_slot_index(world)];
}

uint64_t gate_wait(traced_world *self)
{
    uint64_t gate;
    for (unsigned spins = 0; (gate = atomic_load(&self->gate)) & GATE_HELD; spins++) {
        if (spins >= SPINS_BEFORE_SLEEP) {
            os_sleep_ns(GATE_SLEEP_NS);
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
    uint64_t gate = atomic_load(&self->gate) & ~(GATE_HELD | GATE_HAS_COLUMNS);
    atomic_store(&self->gate, gate | (self->columns.count > 0 ? GATE_HAS_COLUMNS : 0));
}

void trace_note_use(void)
{
    if (!atomic_load_explicit(&is_used, memory_order_relaxed)) {
        atomic_store_explicit(&is_used, true, memory_order_relaxed);
    }
}

static uint32_t tick_of(ph_world world)
{
    return atomic_load_explicit(&world_slots[world_slot_index(world)].tick, memory_order_relaxed);
}

static void add_to_gap(traced_world *self, uint64_t what_and_tick)
{
    uint64_t seen = atomic_load(&self->untold_gap);
    for (bool is_added = false; !is_added;) {
        uint32_t tick =
            seen != 0 && (uint32_t)seen < (uint32_t)what_and_tick ? (uint32_t)seen : (uint32_t)what_and_tick;
        is_added = atomic_compare_exchange_weak(&self->untold_gap, &seen, (seen | what_and_tick) >> 32 << 32 | tick);
    }
}

static void tell_gap(ph_world world, record_priority priority)
{
    traced_world *self = traced_world_of(world);
    uint64_t gap = atomic_load(&self->untold_gap) != 0 ? atomic_exchange(&self->untold_gap, 0) : 0;
    uint32_t first_tick = (uint32_t)gap;
    uint8_t what = (uint8_t)(gap >> 32);
    record_head head = {.kind = RECORD_TRACE_GAP, .priority = priority, .where = ph_in(world)};
    if (gap != 0 && !RECORD(&head, RECORD_VALUE(first_tick), RECORD_VALUE(what))) {
        add_to_gap(self, gap);
    }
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

/* Catching up waits for the frame's end, when a stage that was begun unseen is over. A world that has never ticked
 * may have no such moment. */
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
    }
    if (!columns_compare(self, world, behind != 0 ? CAUSE_UNKNOWN : cause)) {
        trace_fall_behind(world, GAP_DROPPED);
    }
}

void trace_compare(ph_world world, trace_cause cause)
{
    compare(world, cause, false);
}

void trace_end_frame(ph_world world)
{
    if (!atomic_load_explicit(&is_used, memory_order_relaxed)) {
        return;
    }
    traced_world *self = traced_world_of(world);
    uint64_t gate = gate_hold(self);
    if ((gate & GATE_OPEN_STAGES) == 0 || !PH_ON_(PH_SWITCH_TRACE)) {
        compare(world, CAUSE_BETWEEN, true);
    } else if (atomic_load(&self->behind) != 0) {
        trace_note_gap(world, atomic_load(&self->behind));
    }
    gate_release(self);
    bool is_starved =
        (gate & GATE_OPEN_STAGES) != 0 && (gate & GATE_HAS_COLUMNS) && gate / GATE_GROUP == self->ticked_group;
    self->ticked_group = gate / GATE_GROUP;
    self->ticks_in_group = is_starved ? self->ticks_in_group + 1 : 0;
    if (self->ticks_in_group == TICKS_BEFORE_WARNING) {
        record_misuse("World %u has had a stage open for %d frames, so its columns are not being compared. "
                      "Is a ph_stage_end missing?",
                      (unsigned)world_id(world), TICKS_BEFORE_WARNING);
    }
    if (PH_ON_(PH_SWITCH_TRACE)) {
        tell_gap(world, PRIORITY_PROBLEM);
        record_head head = {.kind = RECORD_TRACE_FRAME_END, .priority = PRIORITY_FRAME, .where = ph_in(world)};
        if (!record_parts(&head, NULL, 0)) {
            trace_note_gap(world, GAP_DROPPED);
        }
    }
}

static void reset(traced_world *self)
{
    uint64_t gate = gate_hold(self);
    columns_free_all(self);
    atomic_store(&self->behind, 0);
    atomic_store(&self->untold_gap, 0);
    atomic_store(&self->noted_gap, 0);
    atomic_store(&self->gate, gate / GATE_GROUP * GATE_GROUP + GATE_GROUP);
}

void trace_end_world(ph_world world)
{
    if (atomic_load_explicit(&is_used, memory_order_relaxed)) {
        tell_gap(world, PRIORITY_VITAL);
        record_parts(&(record_head){.kind = RECORD_TRACE_WORLD_END, .priority = PRIORITY_VITAL, .where = ph_in(world)},
                     NULL, 0);
    }
    stages_close_all(world);
    reset(traced_world_of(world));
}

void trace_stop(void)
{
    for (size_t i = 0; i < WORLD_SLOTS; i++) {
        reset(&worlds[i]);
    }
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
