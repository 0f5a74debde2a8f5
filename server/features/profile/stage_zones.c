/* Begins and ends the zones of stages.
 *
 * Stages need not nest, in each other or in zones, and another thread may end them. So their ids have a range of their
 * own, by which replay knows to let them give way to the game's zones, and to warn of nothing. */
#include "server/features/profile/stage_zones.h"

#include "server/core/handles.h"
#include "server/features/profile/zone_names.h"
#include "server/features/profile/zone_threads.h"

enum { MAX_ENTERED = 16 };

/* By slot: the stage that is open there, and its id. Passing the handle on publishes them. */
static _Atomic ph_stage open_stages[HANDLE_SLOT_COUNT];
static _Atomic uint16_t ids[HANDLE_SLOT_COUNT];

/* The stages that this thread has zones for, innermost last. */
static OS_THREAD_LOCAL struct {
    size_t count;
    ph_stage stages[MAX_ENTERED];
    ph_zone zones[MAX_ENTERED];
} entered;

static bool is_open(ph_stage stage)
{
    return stage != 0 && atomic_load_explicit(&open_stages[handle_slot(stage)], memory_order_relaxed) == stage;
}

static void remove_entered(size_t at)
{
    entered.count--;
    for (; at < entered.count; at++) {
        entered.stages[at] = entered.stages[at + 1];
        entered.zones[at] = entered.zones[at + 1];
    }
}

/* Cuts short the zones of stages that other threads have ended. */
static void drop_ended(void)
{
    for (size_t at = entered.count; at-- > 0;) {
        if (!is_open(entered.stages[at])) {
            if (!zone_thread_add(ZONE_ITEM_STAGE_GONE, entered.zones[at], NULL, 0)) {
                ph_zone_end(entered.zones[at]);
            }
            remove_entered(at);
        }
    }
}

void stage_zones_open(ph_stage stage, const char *name)
{
    ph_zone_id id = PH_ON_(PH_SWITCH_PROFILE) ? zone_names_of_stage(name) : 0;
    atomic_store_explicit(&ids[handle_slot(stage)], (uint16_t)id, memory_order_relaxed);
    atomic_store_explicit(&open_stages[handle_slot(stage)], stage, memory_order_relaxed);
}

void stage_zones_enter(ph_stage stage)
{
    drop_ended();
    if (!is_open(stage) || entered.count == MAX_ENTERED) {
        return;
    }
    ph_zone zone = ph_zone_begin(atomic_load_explicit(&ids[handle_slot(stage)], memory_order_relaxed));
    if (zone != 0) {
        entered.stages[entered.count] = stage;
        entered.zones[entered.count++] = zone;
    }
}

/* Ends the innermost zone that this thread has for the stage. Returns false if it has none. */
static bool leave_once(ph_stage stage)
{
    for (size_t at = entered.count; at-- > 0;) {
        if (entered.stages[at] == stage) {
            ph_zone_end(entered.zones[at]);
            remove_entered(at);
            return true;
        }
    }
    return false;
}

void stage_zones_leave(ph_stage stage)
{
    drop_ended();
    leave_once(stage);
}

void stage_zones_close(ph_stage stage)
{
    drop_ended();
    while (leave_once(stage)) {
    }
    if (is_open(stage)) {
        atomic_store_explicit(&open_stages[handle_slot(stage)], 0, memory_order_relaxed);
    }
}
