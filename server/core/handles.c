/* Taking and giving back handle slots. */
#include "server/core/handles.h"

uint64_t handle_open(handle_table *table, uint32_t max_slots)
{
    uint32_t taken = atomic_load(&table->slots_taken);
    do {
        if (taken >= max_slots || taken >= HANDLE_SLOT_COUNT * 3 / 4) {
            return 0;
        }
    } while (!atomic_compare_exchange_weak(&table->slots_taken, &taken, taken + 1));
    uint32_t slot;
    if (!index_stack_pop(&table->free_slots, table->links, &slot)) {
        slot = handle_nth_slot(atomic_fetch_add(&table->slots_made, 1) % HANDLE_SLOT_COUNT);
    }
    return handle_open_in(table, slot);
}

/* If two threads close one handle, the compare-and-swap lets exactly one succeed. */
static bool mark_closed(handle_table *table, uint64_t handle)
{
    return handle_is_open(table, handle) &&
           atomic_compare_exchange_strong(&table->latest[handle_slot(handle)], &handle, handle | HANDLE_CLOSED);
}

static void free_slot(handle_table *table, uint32_t slot)
{
    index_stack_push(&table->free_slots, table->links, slot);
    atomic_fetch_sub(&table->slots_taken, 1);
}

bool handle_close(handle_table *table, uint64_t handle)
{
    bool was_open = mark_closed(table, handle);
    if (was_open) {
        free_slot(table, handle_slot(handle));
    }
    return was_open;
}

void handle_close_owing(handle_table *table, uint64_t handle)
{
    if (mark_closed(table, handle)) {
        index_stack_push(&table->owing_slots, table->links, handle_slot(handle));
    }
}

void handles_retry_ends(handle_table *table, bool (*record_end)(uint64_t handle))
{
    for (uint32_t slot; index_stack_pop(&table->owing_slots, table->links, &slot);) {
        if (!record_end(atomic_load(&table->latest[slot]) & ~HANDLE_CLOSED)) {
            index_stack_push(&table->owing_slots, table->links, slot);
            return;
        }
        free_slot(table, slot);
    }
}

void handles_close_all(handle_table *table)
{
    for (uint32_t slot; index_stack_pop(&table->owing_slots, table->links, &slot);) {
        free_slot(table, slot);
    }
    for (uint32_t n = 0; n < atomic_load(&table->slots_made) && n < HANDLE_SLOT_COUNT; n++) {
        handle_close(table, atomic_load(&table->latest[handle_nth_slot(n)]));
    }
}
