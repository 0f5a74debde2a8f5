/* The route that changes an editable field, inside its world's next tick or poll.
 *
 * Only the game's thread may look up which layout an object has, but parsing needs the C locale of Porthole's threads.
 * So the request reads the text for each layout that has such a field, and its job picks the reading that applies. */
#include "server/api/route.h"
#include "server/features/trace/object_table.h"

#include <inttypes.h>
#include <stdio.h>

/* What the typed text means for one layout's field. */
typedef struct parsed_value {
    const layout_field *field;
    trace_value value;
    buffer text; /* The value as people read it. */
    failure why;
} parsed_value;

typedef struct edit_job {
    job job;
    uint64_t object;
    char owner[40]; /* The object in words, to follow the field's name. */
    char field[TRACE_MAX_NAME_BYTES + 1];
    ARRAY_OF(parsed_value) parsed;
    /* The job sets these. */
    parsed_value *chosen;
    trace_value old;
    failure why;
} edit_job;

static bool check_range(const layout_field *field, const trace_value *value, failure *why)
{
    const bool has_range = field->min != 0 || field->max != 0;
    /* A limit is rounded as a typed number would be, so that typing the limit itself is allowed. */
    const double min = style_unround(&field->style, field->format, field->min);
    const double max = style_unround(&field->style, field->format, field->max);
    for (size_t lane = 0; has_range && lane < format_lanes(field->format); lane++) {
        double number = style_number(&field->style, field->format, value->lanes[lane]);
        if (!(number >= min && number <= max)) {
            return fail_with(why, FAILURE_INVALID, "%s takes values from %g to %g, not %g", field->name, field->min,
                             field->max, number);
        }
    }
    return true;
}

static bool parse_for_each_layout(edit_job *self, const char *text)
{
    const layout *it;
    for (size_t i = 0; (it = layout_at(i)) != NULL; i++) {
        const layout_field *field = layout_field_named(it, self->field);
        if (field == NULL || !(field->style.flags & FIELD_EDITABLE)) {
            continue;
        }
        if (!ARRAY_PUSH(&self->parsed, (parsed_value){.field = field})) {
            return false;
        }
        parsed_value *parsed = &self->parsed.items[self->parsed.count - 1];
        if (style_parse_value(&field->style, field->format, field->name, text, &parsed->value, &parsed->why) &&
            check_range(field, &parsed->value, &parsed->why)) {
            style_append_value(&parsed->text, &field->style, &parsed->value);
        }
    }
    return true;
}

static bool choose(edit_job *self, const layout_field *field)
{
    if (field == NULL) {
        return fail_with(&self->why, FAILURE_NOT_FOUND, "no layout or global tracks \"%s\"%s now", self->field,
                         self->owner);
    }
    for (size_t i = 0; i < self->parsed.count; i++) {
        if (self->parsed.items[i].field == field) {
            self->chosen = &self->parsed.items[i];
            return !has_failed(&self->chosen->why) || fail_as(&self->why, &self->chosen->why);
        }
    }
    return fail_with(&self->why, FAILURE_CONFLICT, "the game has not marked \"%s\"%s as editable", self->field,
                     self->owner);
}

static void write_value(edit_job *self, uint8_t *address)
{
    const value_format format = self->chosen->value.format;
    const size_t width = format_width(format);
    self->old.format = format;
    for (size_t lane = 0; lane < format_lanes(format); lane++) {
        memcpy(&self->old.lanes[lane], address + lane * width, width);
        memcpy(address + lane * width, &self->chosen->value.lanes[lane], width);
    }
}

/* The game's own changes are recorded first, so that the dashboard is blamed for nothing but the edit. */
static void edit(edit_job *self, ph_world world)
{
    traced_world *world_state = traced_world_of(world);
    bool is_recorded = objects_compare(world_state, trace_cause_now(world));
    tracked_object object;
    const layout_field *field = objects_find_field(world_state->objects, self->object, self->field, &object);
    if (choose(self, field)) {
        write_value(self, (uint8_t *)object.set->addresses[object.slot] + field->offset);
        is_recorded = is_recorded && objects_record_object(world_state->objects, object, CAUSE_DASHBOARD);
    }
    tracking_recorded(world, is_recorded);
}

/* A stage on another thread may be using the object, so the edit waits for a tick at which there is none. */
static bool run_edit(job *posted, ph_world world, int64_t deadline_ns)
{
    (void)deadline_ns;
    edit_job *self = (edit_job *)posted;
    uint64_t open_count = gate_hold(traced_world_of(world)) & GATE_OPEN_STAGES;
    bool is_still = open_count == 0 || stages_are_this_threads(world, open_count);
    if (is_still) {
        edit(self, world);
    } else {
        atomic_store(&posted->obstacle, TRACE_EDIT_OBSTACLE);
    }
    gate_release(traced_world_of(world));
    if (is_still && !has_failed(&self->why)) {
        ph_ref where = self->object == TRACE_GLOBAL_OBJECT ? ph_in(world) : ph_obj(world, self->object);
        ph_event(where, "Dashboard", "Edit", PH_INFO, "Set %s to %s", self->field, buffer_text(&self->chosen->text));
    }
    return is_still;
}

static void destroy_edit(job *posted)
{
    edit_job *self = (edit_job *)posted;
    for (size_t i = 0; i < self->parsed.count; i++) {
        buffer_free(&self->parsed.items[i].text);
    }
    ARRAY_FREE(&self->parsed);
    free(self);
}

/* Returns NULL when memory runs out. */
static edit_job *create_edit(const cJSON *arguments)
{
    edit_job *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return NULL;
    }
    self->job.step = run_edit;
    self->job.destroy = destroy_edit;
    self->object = TRACE_GLOBAL_OBJECT;
    db_value object = argument_object(arguments, "object");
    if (object.type != DB_NULL) {
        self->object = (uint64_t)object.number;
        snprintf(self->owner, sizeof self->owner, " of object %" PRIu64, self->object);
    }
    snprintf(self->field, sizeof self->field, "%s", json_get_text(arguments, "field", ""));
    if (!parse_for_each_layout(self, json_get_text(arguments, "value", ""))) {
        destroy_edit(&self->job);
        return NULL;
    }
    return self;
}

static bool wait_for_edit(api_call *call, edit_job *self)
{
    if (!call_await_job(call, &self->job)) {
        return false;
    }
    if (atomic_load(&self->job.outcome) == JOB_CANCELLED) {
        return fail_with(call->why, FAILURE_CONFLICT, "the world has ended");
    }
    return !has_failed(&self->why) || fail_as(call->why, &self->why);
}

static cJSON *edit_field(api_call *call)
{
    ph_world world = call_running_world(call, json_get_int(call->arguments, "world", 0));
    if (has_failed(call->why)) {
        return NULL;
    }
    edit_job *self = create_edit(call->arguments);
    if (self == NULL) {
        fail_out_of_memory(call->why);
        return NULL;
    }
    cJSON *answer = NULL;
    if (job_post(&self->job, world, call->why) && wait_for_edit(call, self)) {
        buffer old = {0};
        style_append_value(&old, &self->chosen->field->style, &self->old);
        answer = call_done(call);
        json_add(answer, "old", json_text(buffer_text(&old)));
        json_add(answer, "new", json_text(buffer_text(&self->chosen->text)));
        buffer_free(&old);
    }
    job_release(&self->job);
    return answer;
}

/* clang-format off */
static const answer_type edit_type = RECORD_TYPE("FieldEdit",
    FIELD("ok", &bool_type),
    FIELD("old", &text_type),
    FIELD("new", &text_type));
/* clang-format on */

const route trace_edit_routes[] = {
    {"POST", "/trace-edit", "Changes an editable field of an object, or a global, in the world's next tick",
     PARAMS(WORLD_PARAM, PARAM_ROW("object", OBJECT, "The object's id. Leave it out for a global"),
            PARAM_ROW("field", TEXT, "The field's name", .is_required = true),
            PARAM_ROW("value", TEXT, "As people read it: 1.5, chase, solid|flying or (1, 2)", .is_required = true)),
     SCOPE_GAME, .answer = &edit_type, .handle = edit_field, .changes_state = true},
    {0},
};
