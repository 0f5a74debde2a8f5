/* Records each write that a watchpoint stops, with its stack, and ends a catch that costs too much. */
#include "server/features/catches/catches.h"
#include "server/features/stacks/stack_record.h"
#include "server/os/other_threads.h"

#include <stdlib.h>

#define WRITE_INTERVAL_NS (NS_PER_S / CATCH_WRITES_PER_S)

/* A hit raises `is_handling` and then reads the list, and a removal does the reverse, so one sees the other. */
static catch_target *_Atomic targets[OS_WATCHPOINTS];
static atomic_bool is_handling;

static os_unwind_source code; /* It is set before the first target is added. */
static atomic_bool may_code_have_changed;

bool targets_add(catch_target *target)
{
    if (code.cache == NULL) {
        code = os_unwind_this_process();
        code.cache = os_unwind_cache_create();
    }
    os_copy_if_mapped(target->value, (const void *)target->address,
                      target->size); /* NOLINT(performance-no-int-to-ptr) */
    for (size_t i = 0; i < OS_WATCHPOINTS && code.cache != NULL; i++) {
        if (atomic_load(&targets[i]) == NULL) {
            atomic_store(&targets[i], target);
            return true;
        }
    }
    return false;
}

/* The wait has an end, in case the handler's process has been killed. */
void targets_remove(const catch_target *target)
{
    for (size_t i = 0; i < OS_WATCHPOINTS; i++) {
        if (atomic_load(&targets[i]) == target) {
            atomic_store(&targets[i], NULL);
        }
    }
    for (int64_t until_ns = os_monotonic_ns() + NS_PER_S; atomic_load(&is_handling) && os_monotonic_ns() < until_ns;) {
        os_yield_core();
    }
}

void targets_forget_code(void)
{
    atomic_store(&may_code_have_changed, true);
}

void targets_reset(void)
{
    for (size_t i = 0; i < OS_WATCHPOINTS; i++) {
        atomic_store(&targets[i], NULL);
    }
    atomic_store(&is_handling, false);
    free(code.cache);
    code.cache = NULL;
}

/* This cannot flood, as each end follows a beginning that found room. */
void target_end(catch_target *target, catch_ending ending, const char *note)
{
    if (!atomic_exchange(&target->has_ended, true) && target->id != 0) {
        catch_end end = {target->id, target->writes, ending};
        record_head head = {.kind = RECORD_CATCH_END, .priority = PRIORITY_LAST, .where = target->where};
        RECORD(&head, RECORD_VALUE(end), record_string(note));
    }
}

/* The processor stops after the write, when it may be on the next line already. */
static record_part pack_stack(packed_stack *room, const os_watch_hit *hit)
{
    if (atomic_exchange(&may_code_have_changed, false)) {
        os_unwind_cache_clear(code.cache);
    }
    uint64_t addresses[STACK_MAX_DEPTH];
    size_t count = os_unwind(&code, &hit->registers, addresses, STACK_MAX_DEPTH);
    addresses[0] = hit->registers.values[OS_RIP] - 1;
    return stack_pack_own(room, addresses, count > 0 ? count : 1);
}

static void record_write(catch_target *target, const os_watch_hit *hit)
{
    caught_write write = {.id = target->id, .number = ++target->writes, .thread = hit->thread};
    memcpy(write.old, target->value, target->size);
    os_copy_if_mapped(target->value, (const void *)target->address,
                      target->size); /* NOLINT(performance-no-int-to-ptr) */
    memcpy(write.new, target->value, target->size);
    uint32_t thread_stage;
    if (os_watch_read_thread_local(hit, &trace_thread_stage, &thread_stage, sizeof thread_stage)) {
        write.stage_tag = thread_stage >> VALUE_FORMAT_BITS;
    }
    packed_stack stack;
    record_head head = {.kind = RECORD_CAUGHT_WRITE, .priority = PRIORITY_PROBLEM, .where = target->where};
    RECORD(&head, RECORD_VALUE(write), pack_stack(&stack, hit));
}

/* Where a hit takes over a millisecond, as under Wine or on a busy machine, the hits themselves keep the rate low while
 * the game stands still. So a frame gets no more than a second does. */
static bool is_within_budget(catch_target *target)
{
    if (target->is_ordered) {
        return true;
    }
    int64_t frame = atomic_load_explicit(&world_slot_at(target->where.world)->frame, memory_order_relaxed);
    target->writes_in_frame = frame == target->frame ? target->writes_in_frame + 1 : 1;
    target->frame = frame;
    int64_t now_ns = os_monotonic_ns();
    target->budget_ns = (target->budget_ns > now_ns ? target->budget_ns : now_ns) + WRITE_INTERVAL_NS;
    return target->writes_in_frame <= CATCH_WRITES_PER_S &&
           target->budget_ns - now_ns <= CATCH_BURST_WRITES * WRITE_INTERVAL_NS;
}

static void take_hit(catch_target *target, const os_watch_hit *hit)
{
    if (target->writes == CATCH_MAX_WRITES) {
        target_end(target, CATCH_TOO_MANY, "");
    } else if (!is_within_budget(target)) {
        target_end(target, CATCH_TOO_OFTEN, "");
    }
    if (atomic_load(&target->has_ended)) {
        os_watch_drop(target->address, target->size);
    } else {
        record_write(target, hit);
    }
}

static bool is_touched(const catch_target *target, const os_watch_hit *hit)
{
    for (size_t i = 0; i < OS_WATCHPOINTS; i++) {
        if (hit->addresses[i] - target->address < target->size) {
            return true;
        }
    }
    return false;
}

void catch_handle_hit(const os_watch_hit *hit)
{
    recorder *own = recorder_current;
    recorder_current = recorder_loose();
    atomic_store(&is_handling, true);
    for (size_t i = 0; i < OS_WATCHPOINTS; i++) {
        catch_target *target = atomic_load(&targets[i]);
        if (target != NULL && is_touched(target, hit)) {
            take_hit(target, hit);
        }
    }
    atomic_store(&is_handling, false);
    recorder_current = own;
}
