/* Pausing, stepping and scaling the game's time, and pausing it on the next error. */
#include "server/core/clock.h"
#include "server/core/problems.h"
#include "server/core/record.h"
#include "server/features/commands/command_call.h"
#include "server/features/commands/game_hooks.h"
#include "server/features/commands/registry.h"
#include "storage/journal/records.h"

#include <stdlib.h>

typedef struct time_job {
    hook_job base;
    ph_world asker; /* The world that the request named. The job may run in another. */
    time_change change;
    uint32_t tick_before_step;
} time_job;

/* Set once anyone has used pause-on-error. Until then, that costs each tick only this load. It orders no other
 * memory. */
static atomic_bool may_be_waiting_for_error;

ph_status ph_set_time_control_sized(ph_world world, const ph_time_control *control, size_t control_size)
{
    ph_time_control given;
    options_read(&given, sizeof given, control, control_size);
    if (given.set_paused == NULL && (given.step != NULL || given.set_scale != NULL)) {
        return status_with(FAILURE_INVALID, "ph_set_time_control: `set_paused` is NULL");
    }
    entry *it = entry_create(ENTRY_TIME, world, NULL, NULL);
    if (it != NULL) {
        it->time.calls = given;
        atomic_store(&it->time.scale, 1);
    }
    return registry_replace(it, given.set_paused != NULL, "ph_set_time_control");
}

/* Replay leaves the time between a pause and its resume out of the frame that it held up. */
static void record_pause(bool is_paused)
{
    record_parts(&(record_head){.kind = is_paused ? RECORD_PAUSE : RECORD_RESUME, .priority = PRIORITY_FRAME}, NULL, 0);
}

static void note_paused(entry *it, bool is_paused)
{
    if (!is_paused) {
        atomic_store(&it->time.is_paused_by_error, false);
    }
    if (atomic_exchange(&it->time.is_paused, is_paused) != is_paused) {
        record_pause(is_paused);
    }
}

void ph_time_changed(ph_world world, bool paused, double scale)
{
    registry_begin_reading();
    entry *it = registry_find_for(ENTRY_TIME, world);
    if (it != NULL) {
        note_paused(it, paused);
        atomic_store(&it->time.scale, scale);
    } else if (record_is_running() && world_slot_of(world) != NULL &&
               atomic_exchange(&commands_world_of(world)->is_paused, paused) != paused) {
        record_pause(paused);
    }
    registry_end_reading();
}

bool time_is_paused(ph_world world)
{
    registry_begin_reading();
    const entry *it = registry_find_for(ENTRY_TIME, world);
    bool is_paused = it != NULL && atomic_load(&it->time.is_paused);
    registry_end_reading();
    return is_paused || atomic_load(&commands_world_of(world)->is_paused) ||
           atomic_load(&commands_world_of(PH_DEFAULT_WORLD)->is_paused);
}

/* The game's threads only count errors, and format nothing. So this tells where to find the error in the session. */
static cJSON *error_pause_json(const entry *it)
{
    if (!atomic_load(&it->time.is_paused_by_error)) {
        return cJSON_CreateNull();
    }
    cJSON *json = cJSON_CreateObject();
    json_add(json, "since_ns", json_int(atomic_load(&it->time.errors_seen_ns)));
    json_add(json, "in_any_world", cJSON_CreateBool(it->world == PH_DEFAULT_WORLD));
    return json;
}

cJSON *time_json(ph_world world)
{
    registry_begin_reading();
    const entry *it = registry_find_for(ENTRY_TIME, world);
    cJSON *json = it != NULL ? cJSON_CreateObject() : cJSON_CreateNull();
    if (it != NULL) {
        json_add(json, "paused", cJSON_CreateBool(atomic_load(&it->time.is_paused)));
        json_add(json, "scale", json_double(atomic_load(&it->time.scale)));
        json_add(json, "pause_on_error", cJSON_CreateBool(atomic_load(&it->time.pauses_on_error)));
        json_add(json, "paused_by_error", error_pause_json(it));
        json_add(json, "can_step", cJSON_CreateBool(it->time.calls.step != NULL));
        json_add(json, "can_scale", cJSON_CreateBool(it->time.calls.set_scale != NULL));
    }
    registry_end_reading();
    return json;
}

/* Sums the errors that this time control reacts to. A world's control counts its own and the default world's, which
 * include the log's. The default world's control counts every world's. */
static uint32_t count_errors(const entry *it)
{
    uint32_t count = 0;
    for (size_t index = 0; index < WORLD_SLOTS; index++) {
        if (it->world == PH_DEFAULT_WORLD || index == 0 || index == world_slot_index(it->world)) {
            count += atomic_load_explicit(&world_slots[index].errors, memory_order_relaxed);
        }
    }
    return count;
}

/* Each hook is entered separately, because one of them may remove the whole time control. */
static void set_paused(entry *it, bool is_paused)
{
    callback_frame frame;
    if (entry_enter(it, &frame)) {
        note_paused(it, is_paused);
        it->time.calls.set_paused(is_paused, it->time.calls.user);
        callback_leave(&frame);
    }
}

static void set_scale(entry *it, double scale)
{
    callback_frame frame;
    if (entry_enter(it, &frame)) {
        atomic_store(&it->time.scale, scale);
        it->time.calls.set_scale(scale, it->time.calls.user);
        callback_leave(&frame);
    }
}

static void step(entry *it)
{
    callback_frame frame;
    if (entry_enter(it, &frame)) {
        record_pause(false);
        record_pause(true);
        it->time.calls.step(it->time.calls.user);
        callback_leave(&frame);
    }
}

void time_pause_after_errors(ph_world world)
{
    if (!atomic_load_explicit(&may_be_waiting_for_error, memory_order_relaxed)) {
        return;
    }
    registry_begin_reading();
    entry *it = registry_find_for(ENTRY_TIME, world);
    if (it != NULL && atomic_load(&it->time.pauses_on_error) && entry_home(it, world) == world &&
        count_errors(it) != atomic_load(&it->time.errors_seen) && atomic_exchange(&it->time.pauses_on_error, false)) {
        ph_event(ph_in(world), "Commands", "Time", PH_INFO, "Paused after an error");
        atomic_store(&it->time.is_paused_by_error, true);
        set_paused(it, true);
    }
    registry_end_reading();
}

/* Returns the world's time control if it has the callbacks that the change needs. Otherwise it fails. */
static entry *find_able(ph_world world, const time_change *change, failure *why)
{
    entry *it = registry_find_for(ENTRY_TIME, world);
    const char *missing;
    if (it == NULL) {
        missing = "set_paused";
    } else if (change->steps && it->time.calls.step == NULL) {
        missing = "step";
    } else if (change->scale > 0 && it->time.calls.set_scale == NULL) {
        missing = "set_scale";
    } else {
        return it;
    }
    fail_with(why, FAILURE_CONFLICT, "the game has given ph_set_time_control no `%s` for this world", missing);
    return NULL;
}

static uint32_t ticks_of(ph_world world)
{
    return atomic_load(&world_slot_at(world)->tick);
}

/* Returns whether the job is done. A step in a running game first only pauses it, and continues in the next tick or
 * poll, once the frame under way has ended. */
static bool apply(time_job *self, entry *it)
{
    time_change *change = &self->change;
    if (change->steps && !change->sets_paused && !atomic_load(&it->time.is_paused)) {
        change->sets_paused = change->is_paused = true;
        set_paused(it, true);
        return false;
    }
    if (change->sets_pause_on_error) {
        atomic_store(&it->time.is_paused_by_error, false);
        atomic_store(&it->time.errors_seen_ns, clock_now_ns());
        atomic_store(&it->time.errors_seen, count_errors(it));
        atomic_store(&it->time.pauses_on_error, change->pauses_on_error);
        atomic_store(&may_be_waiting_for_error, true);
    }
    if (change->scale > 0) {
        set_scale(it, change->scale);
    }
    if (change->steps) {
        self->tick_before_step = ticks_of(self->asker);
        step(it);
    } else if (change->sets_paused) {
        set_paused(it, change->is_paused);
    }
    return true;
}

static bool change_time(job *posted, ph_world world, int64_t deadline_ns)
{
    (void)world;
    (void)deadline_ns;
    time_job *self = (time_job *)posted;
    registry_begin_reading();
    entry *it = find_able(self->asker, &self->change, &self->base.why);
    bool is_done = it == NULL || apply(self, it);
    registry_end_reading();
    return is_done;
}

hook_job *time_post(ph_world world, const time_change *change, failure *why)
{
    registry_begin_reading();
    const entry *it = find_able(world, change, why);
    if (it == NULL) {
        registry_end_reading();
        return NULL;
    }
    ph_world home = entry_home(it, world);
    registry_end_reading();
    time_job *self = calloc(1, sizeof *self);
    if (self != NULL) {
        self->asker = world;
        self->change = *change;
        self->change.sets_paused &= !change->steps;
    }
    return hook_job_post((hook_job *)self, change_time, home, why);
}

bool time_has_stepped(const hook_job *done)
{
    const time_job *self = (const time_job *)done;
    return ticks_of(self->asker) != self->tick_before_step;
}
