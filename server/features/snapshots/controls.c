/* The calls that add a control to a snapshot, and the job that delivers an edit or a press to one. */
#include "server/features/snapshots/controls.h"

#include "server/features/commands/syntax.h"
#include "server/features/snapshots/providers.h"
#include "server/features/trace/trace.h"
#include "storage/base/text.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* Every control repeats the names above it in its key, so only the start of each counts, and only the nearest few. */
enum { KEY_NAME_BYTES = 128, KEY_PARENTS = 8 };

typedef struct control {
    control_type type;
    double min; /* Equal bounds mean that there is no range. */
    double max;
} control;

/* ---- Adding a control to the last row ---- */

static void append_name(buffer *key, const ph_snapshot *snapshot, size_t name_at)
{
    const char *name = snapshot->packed.data + name_at;
    if (name_at != 0) {
        buffer_append_text(key, key->size > 0 ? "/" : "");
        text_append_clean(key, name, strnlen(name, KEY_NAME_BYTES));
    }
}

/* A key is a path, such as "Bag/Sword/Drop", so that it still means the same row once others have come or gone. The
 * second control of one path gets " #2", and so on. */
static void make_key(ph_snapshot *snapshot, buffer *key)
{
    append_name(key, snapshot, snapshot->section_at);
    size_t depth = snapshot->parents_at.count;
    for (size_t i = depth > KEY_PARENTS ? depth - KEY_PARENTS : 0; i < depth; i++) {
        append_name(key, snapshot, snapshot->parents_at.items[i]);
    }
    append_name(key, snapshot, snapshot->last_row_at);
    /* The numbered key may be another row's own path. */
    int64_t count = 0;
    do {
        if (count > 0) {
            buffer_printf(key, " #%lld", (long long)count + 1);
        }
        count = 0;
        map_get(&snapshot->controls_by_path, buffer_text(key), key->size, &count);
        key->failed |= !map_put(&snapshot->controls_by_path, buffer_text(key), key->size, count + 1);
    } while (count > 0 && !key->failed);
}

/* Makes the last row a control. Returns the use that this call of the provider delivers, if that is meant for it. */
static control_use *add_control(ph_snapshot *snapshot, control it)
{
    if (!snapshot_add(snapshot, SNAPSHOT_CONTROL, NULL) || snapshot->packed.failed) {
        return NULL;
    }
    buffer key = {0};
    make_key(snapshot, &key);
    buffer_append_char(&snapshot->packed, (char)it.type);
    buffer_append(&snapshot->packed, &it.min, sizeof it.min);
    buffer_append(&snapshot->packed, &it.max, sizeof it.max);
    snapshot_add_string(snapshot, buffer_text(&key));
    snapshot->packed.failed |= key.failed;
    control_use *use = snapshot->use;
    bool is_meant = use != NULL && !key.failed && strcmp(buffer_text(&key), buffer_text(&use->key)) == 0;
    buffer_free(&key);
    if (!is_meant) {
        return NULL;
    }
    use->is_found = true;
    if (use->has_text != (it.type != CONTROL_BUTTON)) {
        fail_with(&use->why, FAILURE_INVALID, "%.300s %s", buffer_text(&use->key),
                  use->has_text ? "is a button, which takes no value" : "needs a value");
        return NULL;
    }
    return use;
}

/* ---- Taking a value ---- */

/* The event comes before whatever the game does about the change. */
static void record_edit(const ph_snapshot *snapshot, const char *before)
{
    control_use *use = snapshot->use;
    ph_event(snapshot->owner, "Dashboard", "Edit", PH_INFO, "Set %s from %s to %s", buffer_text(&use->key), before,
             buffer_text(&use->text));
}

static bool check_range(control_use *use, double number, double min, double max)
{
    if (number >= min && number <= max) {
        return true;
    }
    buffer range = {0};
    number_append(&range, min);
    buffer_append_text(&range, " to ");
    number_append(&range, max);
    fail_with(&use->why, FAILURE_INVALID, "%.300s must be from %s, not %.80s", buffer_text(&use->key),
              buffer_text(&range), buffer_text(&use->text));
    buffer_free(&range);
    return false;
}

/* Makes the last row editable, and returns true if `*number` has a new value. The game's variable holds any number from
 * `lowest` to `highest`. */
static bool edit_number(ph_snapshot *snapshot, control it, double lowest, double highest, double *number)
{
    control_use *use = add_control(snapshot, it);
    if (use == NULL) {
        return false;
    }
    cJSON *param = cJSON_CreateObject();
    json_add(param, "name", json_text(buffer_text(&use->key)));
    json_add(param, "type", json_text(control_type_names[it.type]));
    value parsed;
    bool is_valid = value_parse(param, buffer_text(&use->text), &parsed, &use->why) &&
                    (!(it.min < it.max) || check_range(use, parsed.number, it.min, it.max)) &&
                    check_range(use, parsed.number, lowest, highest);
    cJSON_Delete(param);
    if (!is_valid) {
        return false;
    }
    buffer before = {0};
    if (it.type == CONTROL_BOOL) {
        buffer_append_text(&before, *number > 0 ? "true" : "false");
    } else {
        number_append(&before, *number);
    }
    record_edit(snapshot, buffer_text(&before));
    buffer_free(&before);
    *number = parsed.number;
    return true;
}

/* Adds a row that says so if the game has passed NULL. */
static bool has_place(ph_snapshot *snapshot, const char *name, const void *place)
{
    if (place == NULL) {
        ph_snap_status(snapshot, name, PH_STATE_ERROR, "the address of its value is NULL");
    }
    return place != NULL;
}

bool ph_snap_edit_bool(ph_snapshot *snapshot, const char *name, bool *place)
{
    if (!has_place(snapshot, name, place)) {
        return false;
    }
    double number = *place;
    ph_snap_bool(snapshot, name, *place);
    if (!edit_number(snapshot, (control){.type = CONTROL_BOOL}, 0, 1, &number)) {
        return false;
    }
    *place = number > 0;
    return true;
}

bool ph_snap_edit_int(ph_snapshot *snapshot, const char *name, int *place, int min, int max)
{
    if (!has_place(snapshot, name, place)) {
        return false;
    }
    double number = *place;
    ph_snap_number(snapshot, name, number);
    if (!edit_number(snapshot, (control){CONTROL_INT, min, max}, INT_MIN, INT_MAX, &number)) {
        return false;
    }
    *place = (int)number;
    return true;
}

/* The double that prints as the float does, such as 0.1 and not 0.10000000149. Typing a bound is then within range. */
static double as_written(float number)
{
    for (int64_t scale = 1; scale < INT64_C(1000000000000000); scale *= 10) {
        double rounded = round((double)number * (double)scale) / (double)scale;
        if ((float)rounded == number) {
            return rounded;
        }
    }
    return (double)number;
}

bool ph_snap_edit_float(ph_snapshot *snapshot, const char *name, float *place, float min, float max)
{
    if (!has_place(snapshot, name, place)) {
        return false;
    }
    double number = as_written(*place);
    ph_snap_number(snapshot, name, number);
    control it = {CONTROL_FLOAT, as_written(min), as_written(max)};
    if (!edit_number(snapshot, it, (double)-FLT_MAX, (double)FLT_MAX, &number)) {
        return false;
    }
    *place = (float)number;
    return true;
}

bool ph_snap_edit_double(ph_snapshot *snapshot, const char *name, double *place, double min, double max)
{
    if (!has_place(snapshot, name, place)) {
        return false;
    }
    ph_snap_number(snapshot, name, *place);
    return edit_number(snapshot, (control){CONTROL_FLOAT, min, max}, -DBL_MAX, DBL_MAX, place);
}

bool ph_snap_edit_text(ph_snapshot *snapshot, const char *name, char *text, size_t size)
{
    if (!has_place(snapshot, name, text)) {
        return false;
    }
    /* A fixed buffer that is full may have no terminator. */
    buffer before = {0};
    buffer_append(&before, text, strnlen(text, size));
    ph_snap_text(snapshot, name, "%s", buffer_text(&before));
    control_use *use = add_control(snapshot, (control){.type = CONTROL_STRING});
    bool is_set = use != NULL && use->text.size < size;
    if (is_set) {
        record_edit(snapshot, buffer_text(&before));
        memcpy(text, buffer_text(&use->text), use->text.size + 1);
    } else if (use != NULL) {
        fail_with(&use->why, FAILURE_INVALID, "%.300s holds %zu bytes with its terminator, and this text needs %zu",
                  buffer_text(&use->key), size, use->text.size + 1);
    }
    buffer_free(&before);
    return is_set;
}

bool ph_snap_button(ph_snapshot *snapshot, const char *name)
{
    snapshot_add(snapshot, SNAPSHOT_BUTTON, name);
    control_use *use = add_control(snapshot, (control){.type = CONTROL_BUTTON});
    if (use != NULL) {
        ph_event(snapshot->owner, "Dashboard", "Edit", PH_INFO, "Pressed %s", buffer_text(&use->key));
    }
    return use != NULL;
}

/* ---- The job ---- */

static bool deliver(job *self, ph_world world, int64_t deadline_ns)
{
    (void)deadline_ns;
    control_use *use = (control_use *)self;
    if (!trace_edit_begin(world)) {
        atomic_store(&self->obstacle, TRACE_EDIT_OBSTACLE);
        return false;
    }
    bool is_there = provider_deliver(world, use->provider, use);
    trace_edit_end(world);
    if (!is_there) {
        fail_with(&use->why, FAILURE_CONFLICT, "the game has removed this provider");
    } else if (!use->is_found) {
        fail_with(&use->why, FAILURE_NOT_FOUND, "the provider has no button or editable row \"%.300s\" now",
                  buffer_text(&use->key));
    }
    provider_gather(world, use->provider, INT64_MAX);
    return true;
}

static void destroy(job *self)
{
    control_use *use = (control_use *)self;
    buffer_free(&use->key);
    buffer_free(&use->text);
    free(use);
}

control_use *control_use_post(ph_world world, uint32_t provider, const char *key, const char *text, failure *why)
{
    control_use *use = malloc(sizeof *use);
    if (use == NULL) {
        fail_out_of_memory(why);
        return NULL;
    }
    *use = (control_use){.job = {.step = deliver, .destroy = destroy}, .provider = provider, .has_text = text != NULL};
    buffer_append_text(&use->key, key);
    buffer_append_text(&use->text, text_or(text, ""));
    if (use->key.failed || use->text.failed) {
        fail_out_of_memory(why);
        destroy(&use->job);
        return NULL;
    }
    if (!job_post(&use->job, world, why)) {
        job_release(&use->job);
        return NULL;
    }
    return use;
}

bool control_use_succeeded(const control_use *use, failure *why)
{
    if (atomic_load(&use->job.outcome) == JOB_CANCELLED) {
        return fail_with(why, FAILURE_CONFLICT, "the provider's world ended first");
    }
    if (has_failed(&use->why)) {
        fail_as(why, &use->why);
    }
    return !has_failed(why);
}
