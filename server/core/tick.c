/* The calls that give Porthole a turn on the game's thread: ticks, polls, and opening and closing worlds.
 *
 * To serve a world is to run its queued jobs and the features' work, within one time budget. A world that the game
 * never ticks or polls is idle, and is served along with the other worlds of its thread. */
#include "server/core/tick.h"

#include "porthole/implicit.h"
#include "server/core/feature.h"
#include "server/core/jobs.h"
#include "server/core/problems.h"
#include "server/core/record.h"
#include "server/core/session_reader.h"
#include "storage/base/text.h"
#include "storage/journal/records.h"

static _Atomic int64_t budget_ns; /* The time that one tick or poll may spend serving, from ph_config.gather_ms. */

/* Numbers the threads. Unlike the system's ids, these numbers are never reused. */
static uint64_t this_thread(void)
{
    static _Atomic uint64_t thread_count;
    static OS_THREAD_LOCAL uint64_t number;
    if (number == 0) {
        number = atomic_fetch_add(&thread_count, 1) + 1;
    }
    return number;
}

/* Remembers which thread last gave the world a turn, and when. */
static void note_turn(ph_world world, uint64_t thread, int64_t now_ns)
{
    atomic_store_explicit(&world_slot_at(world)->turn_thread, thread, memory_order_relaxed);
    atomic_store_explicit(&world_slot_at(world)->turn_ns, now_ns, memory_order_relaxed);
}

bool world_is_own_thread(ph_world world)
{
    uint64_t thread = atomic_load_explicit(&world_slot_at(world)->turn_thread, memory_order_relaxed);
    return thread == this_thread() || (thread == 0 && world == PH_DEFAULT_WORLD);
}

void ticks_start(const ph_config *config)
{
    atomic_store(&budget_ns, (int64_t)(config->gather_ms * 1e6));
    note_turn(PH_DEFAULT_WORLD, 0, os_monotonic_ns());
    reader_start();
    EACH_FEATURE(start, config)
}

static void tear_down(ph_world world)
{
    EACH_FEATURE(end_world, world)
    jobs_cancel(world);
    note_turn(world, 0, os_monotonic_ns());
}

/* Code that adds to a world checks the handle under the same lock that the teardown takes. So an addition either
 * comes first and is removed, or comes later and is refused. */
static void end_world(ph_world world)
{
    EACH_FEATURE(closing, world)
    if (world == PH_DEFAULT_WORLD) {
        tear_down(world);
    } else if (world_invalidate(world)) {
        tear_down(world);
        world_clear_state(world);
        world_free_slot(world);
    }
}

void ticks_stop(void)
{
    size_t position = 0;
    for (ph_world world; (world = world_next(&position)) != PH_NO_WORLD;) {
        end_world(world);
    }
    reader_stop();
    EACH_FEATURE(stop, )
}

void ticks_finish(void)
{
    tear_down(PH_DEFAULT_WORLD);
    world_clear_state(PH_DEFAULT_WORLD);
}

ph_world ph_world_open(const char *name, ph_role role)
{
    if (!record_is_running()) {
        status_not_started(__func__);
        return PH_NO_WORLD;
    }
    if (name == NULL) {
        status_with(FAILURE_INVALID, "ph_world_open: the name is NULL");
        return PH_NO_WORLD;
    }
    if ((unsigned)role > PH_ROLE_CLIENT) {
        status_with(FAILURE_INVALID, "ph_world_open: the role is not a ph_role");
        return PH_NO_WORLD;
    }
    ph_world_close(world_with_name(name));
    failure why = {0};
    ph_world world = world_add(name, role, &why);
    if (world != PH_NO_WORLD) {
        note_turn(world, this_thread(), os_monotonic_ns());
        EACH_FEATURE(opened, world, name)
    }
    status_of(&why);
    return world;
}

ph_world ph_world_named_(const char *name)
{
    ph_world world = world_with_name(name);
    if (world == PH_NO_WORLD && (world = ph_world_open(name, PH_ROLE_STANDALONE)) == PH_NO_WORLD) {
        record_misuse("The frames named \"%s\" are left out: %s", name, ph_last_error());
    }
    return world;
}

void ph_world_close(ph_world world)
{
    if (world != PH_DEFAULT_WORLD && world_slot_or_warn(world, __func__) != NULL) {
        end_world(world);
    }
}

bool world_begin_serving(ph_world world)
{
    return !atomic_exchange(&world_slot_at(world)->is_being_served, true);
}

void world_end_serving(ph_world world)
{
    atomic_store(&world_slot_at(world)->is_being_served, false);
}

int64_t world_silent_ns(ph_world world)
{
    return os_monotonic_ns() - atomic_load(&world_slot_at(world)->turn_ns);
}

/* Jobs and the features' own work take turns at going first, so that neither can starve the other of the budget. */
static void do_work(ph_world world, int64_t now_ns, int64_t deadline_ns)
{
    bool has_work = features_have_work(world, now_ns) || jobs_are_waiting();
    if (!has_work || !world_begin_serving(world)) {
        return;
    }
    world_slot *slot = world_slot_at(world);
    slot->jobs_go_last = !slot->jobs_go_last;
    if (slot->jobs_go_last) {
        EACH_FEATURE(work, world, deadline_ns)
        jobs_run(world, deadline_ns);
    } else {
        jobs_run(world, deadline_ns);
        EACH_FEATURE(work, world, deadline_ns)
    }
    world_end_serving(world);
}

static bool has_ticked(ph_world world)
{
    return atomic_load_explicit(&world_slot_at(world)->tick, memory_order_relaxed) > 0;
}

/* An idle world has been neither ticked nor polled. */
static bool is_idle(ph_world world)
{
    return atomic_load_explicit(&world_slot_at(world)->served_ns, memory_order_relaxed) == 0;
}

/* An idle world is served in the ticks of others, but only on its own thread, as another may still be loading it. */
static bool is_idle_here(ph_world world)
{
    return is_idle(world) && (world == PH_DEFAULT_WORLD || world_is_own_thread(world));
}

static void serve(ph_world world, world_slot *slot)
{
    int64_t now_ns = os_monotonic_ns();
    int64_t deadline_ns = now_ns + atomic_load_explicit(&budget_ns, memory_order_relaxed);
    atomic_store_explicit(&slot->served_ns, now_ns, memory_order_relaxed);
    note_turn(world, this_thread(), now_ns);
    do_work(world, now_ns, deadline_ns);
    size_t position = 0;
    for (ph_world other; (other = world_next(&position)) != PH_NO_WORLD;) {
        if (is_idle_here(other)) {
            note_turn(other, this_thread(), now_ns);
            do_work(other, now_ns, deadline_ns);
        }
    }
}

void ph_poll(ph_world world)
{
    world_slot *slot = world_slot_or_warn(world, __func__);
    if (slot != NULL) {
        serve(world, slot);
        features_served(world);
    }
    if (slot != NULL && !has_ticked(world) && world_slot_of(world) != NULL) {
        EACH_FEATURE(pass_frame, world)
    }
}

/* The first open world, in slot order, that has ticked. Returns PH_NO_WORLD if none has. */
static ph_world first_ticked_world(bool on_this_thread)
{
    size_t position = 0;
    for (ph_world world; (world = world_next(&position)) != PH_NO_WORLD;) {
        if (has_ticked(world) && (!on_this_thread || world_is_own_thread(world))) {
            return world;
        }
    }
    return PH_NO_WORLD;
}

/* Only one world sets an idle one's pace, or a frame of the game would count several times over. */
static void pace_idle_worlds(ph_world ticking)
{
    if (first_ticked_world(true) != ticking) {
        return;
    }
    size_t position = 0;
    for (ph_world other; (other = world_next(&position)) != PH_NO_WORLD;) {
        if (is_idle_here(other) && (other != PH_DEFAULT_WORLD || first_ticked_world(false) == ticking)) {
            EACH_FEATURE(pass_frame, other)
        }
    }
}

/* The work comes before the frame's end, so that a snapshot shows the frame that it is stored with. */
void ph_tick(ph_world world)
{
    world_slot *slot = world_slot_or_warn(world, __func__);
    if (slot == NULL) {
        return;
    }
    serve(world, slot);
    features_served(world);
    if (world_slot_of(world) == NULL) {
        return; /* A command has closed the world. */
    }
    features_end_frame(world);
    record_parts(&(record_head){.kind = RECORD_TICK, .priority = PRIORITY_FRAME, .where = ph_in(world)}, NULL, 0);
    /* The frame must come first. To another thread, the new tick with the old frame would look like a rollback. */
    atomic_fetch_add_explicit(&slot->frame, 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&slot->tick, 1, memory_order_release);
    features_begin_frame(world);
    pace_idle_worlds(world);
}

void ph_set_frame(ph_world world, int64_t frame)
{
    world_slot *slot = world_slot_or_warn(world, __func__);
    if (slot != NULL) {
        atomic_store_explicit(&slot->frame, frame, memory_order_relaxed);
        features_begin_frame(world);
    }
}
