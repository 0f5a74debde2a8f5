/* Beginning and ending stages, and knowing which one each thread is in.
 *
 * Stages that overlap in time form a group. What is tracked is compared when a group's first stage begins, which finds
 * the writes made between stages, and when its last stage ends, which finds the group's own. In a world that tracks
 * objects, stages that nest on one thread are compared at each of their boundaries too, so that the innermost is
 * blamed. A tag is a stage's short id in the records. */
#include "server/core/handles.h"
#include "server/core/problems.h"
#include "server/features/profile/stage_zones.h"
#include "server/features/trace/trace.h"
#include "storage/base/text.h"

enum { MAX_ENTERED = 8 };

static handle_table stages;

/* What is known of an open stage, by its handle's slot. Passing the handle on publishes it. */
typedef struct stage_slot {
    _Atomic uint64_t facts;         /* Its world in the high half and its tag in the low, or 0 once it has ended. */
    _Atomic(const void *) beginner; /* The thread that began it, or NULL once that has left it. */
    /* The same, but also NULL once another thread has entered. That thread clears it and then looks at the gate, while
     * a comparison takes the gate and then looks here. Both are sequentially consistent, so one sees the other. */
    _Atomic(const void *) owner;
    _Atomic uint64_t order; /* How many stages its thread had begun before it. */
} stage_slot;

static stage_slot slots[HANDLE_SLOT_COUNT];
static _Atomic uint32_t tags_given; /* It orders no other memory. */

OS_THREAD_LOCAL uint32_t trace_thread_stage;
/* The stages that this thread is in, innermost last. Some may have been ended by other threads. */
static OS_THREAD_LOCAL ph_stage entered[MAX_ENTERED];
static OS_THREAD_LOCAL uint64_t stages_begun;

/* The address of a thread-local variable identifies its thread. */
static const void *this_thread(void)
{
    return entered;
}

static uint64_t facts_of(ph_stage stage)
{
    return atomic_load_explicit(&slots[handle_slot(stage)].facts, memory_order_relaxed);
}

/* Takes `left` and every ended stage off this thread's list, and puts `added` on top. Either may be 0. */
static void change_entered(ph_stage left, ph_stage added)
{
    size_t count = 0;
    for (size_t i = 0; i < MAX_ENTERED && entered[i] != 0; i++) {
        ph_stage stage = entered[i];
        entered[i] = 0;
        if (stage != left && handle_is_open(&stages, stage)) {
            entered[count++] = stage;
        }
    }
    if (added != 0 && count == MAX_ENTERED) {
        memmove(entered, entered + 1, --count * sizeof *entered);
    }
    if (added != 0) {
        entered[count++] = added;
    }
    if (count > 0) {
        trace_thread_stage = (uint32_t)facts_of(entered[count - 1]) << VALUE_FORMAT_BITS;
    } else {
        trace_thread_stage = STAGE_TAG_NONE;
    }
}

static bool is_in(ph_stage stage)
{
    for (size_t i = 0; i < MAX_ENTERED; i++) {
        if (entered[i] == stage) {
            return true;
        }
    }
    return false;
}

void ph_stage_enter(ph_stage stage)
{
    if (handle_is_open(&stages, stage)) {
        stage_slot *slot = &slots[handle_slot(stage)];
        const void *owner = atomic_load(&slot->owner);
        if (owner != NULL && owner != this_thread()) {
            atomic_store(&slot->owner, NULL);
        }
        if (owner != this_thread()) {
            gate_wait(traced_world_of((ph_world)(facts_of(stage) >> 32))); /* Its owner may be comparing. */
        }
        change_entered(0, stage);
        stage_zones_enter(stage);
    } else if (stage == 0) {
        trace_thread_stage = STAGE_TAG_LOST << VALUE_FORMAT_BITS;
    } else {
        record_misuse("ph_stage_enter was given a stage that has ended");
    }
}

/* A thread that enters a stage twice, as when it runs a job while it waits for one, leaves it twice. */
void ph_stage_leave(ph_stage stage)
{
    stage_zones_leave(stage);
    stage_slot *slot = &slots[handle_slot(stage)];
    bool is_open = handle_is_open(&stages, stage);
    if (is_open && atomic_load_explicit(&slot->owner, memory_order_relaxed) != NULL) {
        atomic_store(&slot->owner, NULL);
    }
    size_t at = MAX_ENTERED;
    while (at > 0 && entered[at - 1] != stage) {
        at--;
    }
    if (at > 0) {
        memmove(entered + at - 1, entered + at, (MAX_ENTERED - at) * sizeof *entered);
        entered[MAX_ENTERED - 1] = 0;
    }
    change_entered(0, 0);
    if (is_open && atomic_load_explicit(&slot->beginner, memory_order_relaxed) == this_thread() && !is_in(stage)) {
        atomic_store_explicit(&slot->beginner, NULL, memory_order_relaxed);
    }
}

/* Returns the tag of the innermost of the world's open stages if this thread owns them all, and else STAGE_TAG_NONE. */
static uint32_t innermost_own_stage(ph_world world, uint64_t open_count)
{
    const uint32_t slots_made = atomic_load_explicit(&stages.slots_made, memory_order_relaxed);
    uint64_t own_count = 0;
    uint64_t latest_order = 0;
    uint32_t tag = STAGE_TAG_NONE;
    for (uint32_t n = 0; own_count < open_count && n < slots_made && n < HANDLE_SLOT_COUNT; n++) {
        stage_slot *slot = &slots[handle_nth_slot(n)];
        uint64_t known = atomic_load_explicit(&slot->facts, memory_order_relaxed);
        if (known == 0 || known >> 32 != world) {
            continue;
        }
        if (atomic_load(&slot->owner) != this_thread()) {
            return STAGE_TAG_NONE;
        }
        own_count++;
        uint64_t order = atomic_load_explicit(&slot->order, memory_order_relaxed);
        if (order >= latest_order) {
            latest_order = order;
            tag = (uint32_t)known;
        }
    }
    return own_count == open_count ? tag : STAGE_TAG_NONE;
}

bool stages_are_this_threads(ph_world world, uint64_t open_count)
{
    return innermost_own_stage(world, open_count) != STAGE_TAG_NONE;
}

/* For a stage that begins or ends inside others. If those are all this thread's, it compares what is tracked, and
 * returns true with the gate held. `own_count` is 1 if the gate counts that stage itself, and otherwise 0.
 *
 * A world with only columns is never compared here. Its arrays need not be valid until the outermost stage ends, and
 * freed memory cannot be told from a change. */
static bool compare_nested(ph_world world, uint64_t own_count)
{
    traced_world *self = traced_world_of(world);
    uint64_t gate = atomic_load(&self->gate);
    /* A first look without the gate keeps stages that overlap on several threads from contending for it. */
    if (!(gate & GATE_HAS_OBJECTS) || (gate & GATE_OPEN_STAGES) <= own_count || !PH_ON_(PH_SWITCH_TRACE) ||
        !stages_are_this_threads(world, (gate & GATE_OPEN_STAGES) - own_count)) {
        return false;
    }
    uint64_t open_count = gate_hold(self) & GATE_OPEN_STAGES;
    if (open_count > own_count && trace_compare_in_stages(world, open_count - own_count)) {
        return true;
    }
    gate_release(self);
    return false;
}

/* Counts one more open stage, and returns its group. The first stage of a group compares the columns first. */
static uint32_t pass_gate_in(ph_world world)
{
    traced_world *self = traced_world_of(world);
    for (;;) {
        uint64_t seen = gate_wait(self);
        uint64_t gate = seen + 1;
        bool is_first = (seen & GATE_OPEN_STAGES) == 0;
        if (is_first) {
            gate += GATE_GROUP;
        }
        if (is_first && (seen & GATE_IS_TRACKING)) {
            gate |= GATE_HELD; /* This thread will compare the columns before any stage may write. */
        }
        if (atomic_compare_exchange_weak(&self->gate, &seen, gate)) {
            if (gate & GATE_HELD) {
                trace_compare(world, CAUSE_BETWEEN);
                gate_release(self);
            }
            return (uint32_t)(gate / GATE_GROUP);
        }
    }
}

/* Counts one open stage less. The last stage of a group compares the columns. */
static void pass_gate_out(ph_world world)
{
    traced_world *self = traced_world_of(world);
    for (uint64_t seen; (seen = gate_wait(self)) & GATE_OPEN_STAGES;) {
        bool is_last = (seen & GATE_OPEN_STAGES) == 1;
        uint64_t gate = seen - 1;
        if (is_last && (seen & GATE_IS_TRACKING)) {
            gate |= GATE_HELD; /* This thread will compare the columns, to find what the group wrote. */
        }
        if (atomic_compare_exchange_weak(&self->gate, &seen, gate)) {
            if (gate & GATE_HELD) {
                trace_compare(world, CAUSE_GROUP);
                gate_release(self);
            }
            return;
        }
    }
}

/* Takes a handle, passes the gate and records the beginning. Returns 0 if too many stages are open. */
static ph_stage open_stage(ph_world world, const char *name)
{
    ph_stage stage = handle_open(&stages, TRACE_MAX_OPEN_STAGES);
    if (stage == 0) {
        record_misuse("At most %d stages can be open at once. Is a ph_stage_end missing?", TRACE_MAX_OPEN_STAGES);
        trace_fall_behind(world, GAP_DROPPED);
        return 0;
    }
    uint32_t tag = STAGE_TAG_FIRST + atomic_fetch_add(&tags_given, 1) % (STAGE_TAG_END - STAGE_TAG_FIRST);
    traced_world *self = traced_world_of(world);
    /* A nested stage keeps the gate until its record is written, so that no other thread's stage slips in before. */
    bool is_nested = compare_nested(world, 0);
    uint32_t group = is_nested ? (uint32_t)(atomic_fetch_add(&self->gate, 1) / GATE_GROUP) : pass_gate_in(world);
    name = text_or(name, "");
    stage_zones_open(stage, name);
    record_head head = {.kind = is_nested ? RECORD_NESTED_BEGIN : RECORD_STAGE_BEGIN,
                        .priority = PRIORITY_NORMAL,
                        .where = ph_in(world)};
    if (!RECORD(&head, RECORD_VALUE(tag), RECORD_VALUE(group), {name, strnlen(name, TRACE_MAX_NAME_BYTES), true})) {
        tag = STAGE_TAG_LOST;
        trace_fall_behind(world, GAP_DROPPED);
    }
    if (is_nested) {
        gate_release(self);
    }
    /* A stage that the trace has no name for cannot be blamed, so nothing is compared while it is open. */
    const void *owner = tag != STAGE_TAG_LOST ? this_thread() : NULL;
    stage_slot *slot = &slots[handle_slot(stage)];
    atomic_store_explicit(&slot->beginner, owner, memory_order_relaxed);
    atomic_store_explicit(&slot->owner, owner, memory_order_relaxed);
    atomic_store_explicit(&slot->order, stages_begun++, memory_order_relaxed);
    atomic_store_explicit(&slots[handle_slot(stage)].facts, (uint64_t)world << 32 | tag, memory_order_relaxed);
    return stage;
}

ph_stage ph_stage_begin(ph_world world, const char *name)
{
    if (!PH_ON_(PH_RUNNING_) || world_slot_or_warn(world, __func__) == NULL) {
        return 0;
    }
    trace_note_use();
    ph_stage stage = 0;
    if (PH_ON_(PH_SWITCH_TRACE)) {
        stage = open_stage(world, name);
    } else {
        trace_fall_behind(world, GAP_SWITCHED_OFF);
    }
    ph_stage_enter(stage);
    return stage;
}

/* The caller has compared, and holds the gate. Jobs that had entered this stage are done, so they do not matter. */
static void close_nested_stage(ph_world world, uint32_t tag)
{
    traced_world *self = traced_world_of(world);
    uint64_t open_count = (atomic_fetch_sub(&self->gate, 1) & GATE_OPEN_STAGES) - 1;
    uint32_t outer_tag = innermost_own_stage(world, open_count);
    /* If a job has just entered an outer stage, no single one is innermost, which is what a plain end says. */
    uint8_t kind = outer_tag != STAGE_TAG_NONE ? RECORD_NESTED_END : RECORD_STAGE_END;
    record_head head = {.kind = kind, .priority = PRIORITY_VITAL, .where = ph_in(world)};
    if (!RECORD(&head, RECORD_VALUE(tag), RECORD_VALUE(outer_tag))) {
        trace_fall_behind(world, GAP_DROPPED);
    }
    gate_release(self);
}

/* The record comes before the gate, so that a group's ends are all in the journal before its changes. */
static void close_stage(ph_world world, uint32_t tag)
{
    record_head head = {.kind = RECORD_STAGE_END, .priority = PRIORITY_VITAL, .where = ph_in(world)};
    if (tag != STAGE_TAG_LOST && !RECORD(&head, RECORD_VALUE(tag))) {
        trace_fall_behind(world, GAP_DROPPED);
    }
    pass_gate_out(world);
}

void ph_stage_end(ph_stage stage)
{
    stage_zones_close(stage); /* It comes first, so that comparing the tracked values is not the stage's time. */
    uint64_t known = facts_of(stage);
    ph_world world = (ph_world)(known >> 32);
    uint32_t tag = (uint32_t)known;
    /* A thread that has left the stage may have written in an outer one since. */
    bool has_stayed = atomic_load_explicit(&slots[handle_slot(stage)].beginner, memory_order_relaxed) == this_thread();
    bool was_open = known != 0 && handle_is_open(&stages, stage) &&
                    atomic_compare_exchange_strong(&slots[handle_slot(stage)].facts, &known, 0) &&
                    handle_close(&stages, stage);
    change_entered(stage, 0);
    if (was_open && PH_ON_(PH_RUNNING_)) {
        if (has_stayed && compare_nested(world, 1)) {
            close_nested_stage(world, tag);
        } else {
            close_stage(world, tag);
        }
    } else if (stage != 0) {
        record_misuse("A stage was ended twice, or after its world");
    }
}

void stages_close_all(ph_world world)
{
    bool has_open = (atomic_load(&traced_world_of(world)->gate) & GATE_OPEN_STAGES) != 0;
    for (uint32_t slot = 0; has_open && slot < HANDLE_SLOT_COUNT; slot++) {
        uint64_t known = atomic_load(&slots[slot].facts);
        if (known != 0 && known >> 32 == world && atomic_compare_exchange_strong(&slots[slot].facts, &known, 0)) {
            ph_stage stage = atomic_load(&stages.latest[slot]);
            stage_zones_close(stage);
            handle_close(&stages, stage);
        }
    }
}

void stages_forget_parent(void)
{
    if (atomic_load(&stages.slots_taken) > 0) {
        handles_close_all(&stages);
        memset((void *)slots, 0, sizeof slots);
    }
    change_entered(0, 0);
}
