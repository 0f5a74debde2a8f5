/* Routes that start and stop catches, and that read what they have caught. */
#include "server/features/catches/catches_routes.h"

#include "server/features/catches/catches.h"
#include "server/features/stacks/stacks_routes.h"
#include "server/features/trace/trace_routes.h"
#include "storage/features/catches/catch_queries.h"

#include <stdlib.h>

/* It stops the catch `id` if that is set, and otherwise starts one and sets it. */
typedef struct catch_job {
    job job;
    catch_wish wish;
    uint32_t id;
    failure why;
} catch_job;

static bool run_job(job *posted, ph_world world, int64_t deadline_ns)
{
    (void)deadline_ns;
    catch_job *self = (catch_job *)posted;
    if (self->id != 0) {
        catch_stop(world, self->id);
    } else {
        self->id = catch_start(world, &self->wish, &self->why);
    }
    return true;
}

static void destroy_job(job *posted)
{
    free(posted);
}

/* Runs a copy of the job in the world's next tick, and answers with the catch. */
static cJSON *ask_game(api_call *call, int64_t world_id, const catch_job *wanted)
{
    ph_world world = call_running_world(call, world_id);
    catch_job *self = world != PH_NO_WORLD ? malloc(sizeof *self) : NULL;
    if (self == NULL) {
        fail_out_of_memory(call->why);
        return NULL;
    }
    *self = *wanted;
    self->job.step = run_job;
    self->job.destroy = destroy_job;
    cJSON *answer = NULL;
    if (job_post(&self->job, world, call->why) && call_await_job(call, &self->job)) {
        if (atomic_load(&self->job.outcome) == JOB_CANCELLED) {
            fail_with(call->why, FAILURE_CONFLICT, "the world has ended");
        } else if (has_failed(&self->why)) {
            fail_as(call->why, &self->why);
        } else {
            cJSON_Delete(call_done(call));
            json_set(call->arguments, "id", json_int(self->id));
            answer = query_catch(call->file, call->arguments);
        }
    }
    job_release(&self->job);
    return answer;
}

static cJSON *start_catch(api_call *call)
{
    db_value object = argument_object(call->arguments, "object");
    catch_job wanted = {.wish.object = object.type == DB_NULL ? TRACE_GLOBAL_OBJECT : (uint64_t)object.number};
    snprintf(wanted.wish.field, sizeof wanted.wish.field, "%s", json_get_text(call->arguments, "field", ""));
    return ask_game(call, json_get_int(call->arguments, "world", 0), &wanted);
}

/* Stopping one that has ended does nothing, as it may have ended by itself a moment ago. */
static cJSON *stop_catch(api_call *call)
{
    cJSON *found = query_catch(call->file, call->arguments);
    if (!cJSON_IsTrue(json_get(found, "is_running"))) {
        return found;
    }
    int64_t world_id = json_get_int(found, "world_id", 0);
    cJSON_Delete(found);
    return ask_game(call, world_id, &(catch_job){.id = (uint32_t)json_get_int(call->arguments, "id", 0)});
}

/* clang-format off */
static const answer_type catch_type = RECORD_TYPE("Catch",
    FIELD("id", &id_type),
    FIELDS_OF(&owner_type),
    FIELD("field", &text_type),
    FIELD("only_frame", &int_type, MAY_BE_NULL, .help = "The one frame that was asked for"),
    FIELD("begin_ns", &moment_type),
    FIELD("begin_frame", &int_type),
    FIELD("end_ns", &moment_type, MAY_BE_NULL),
    FIELD("end_frame", &int_type, MAY_BE_NULL),
    FIELD("ending", CHOICE_OF(catch_ending_names), MAY_BE_NULL),
    FIELD("note", &text_type, MAY_BE_NULL, .help = "Why it failed"),
    FIELD("is_running", &bool_type),
    FIELD("writes", &int_type),
    FIELD("moves", &int_type, .help = "How often the field has changed its address"),
    FIELD("summary", &text_type),
    FIELD("cursor", &cursor_type));

static const answer_type write_type = RECORD_TYPE("CaughtWrite",
    FIELD("id", &id_type),
    FIELD("time_ns", &moment_type),
    FIELD("frame", &int_type),
    FIELD("thread", &int_type),
    FIELD("stage", &text_type, MAY_BE_NULL, .help = "That the writing thread was in"),
    READING_FIELDS("old", ALWAYS),
    READING_FIELDS("new", ALWAYS),
    FIELD("stack_id", &id_type, MAY_BE_NULL),
    FIELD("cursor", &cursor_type));

static const answer_type writer_type = RECORD_TYPE("CaughtWriter",
    FIELD("count", &int_type),
    FIELD("changes", &int_type, .help = "How many of its writes changed the value"),
    FIELD("first_frame", &int_type),
    FIELD("last", &write_type),
    FIELD("stack", &stack_type, MAY_BE_NULL));

static const answer_type whole_catch_type = RECORD_TYPE("WholeCatch",
    FIELDS_OF(&catch_type),
    FIELD("writers", LIST_OF(&writer_type), .help = "The stacks that have written it, the latest first"),
    FIELD("notes", LIST_OF(&text_type), .help = "What it may have missed"),
    FIELDS_OF(&merged_type));

static const answer_type catches_type = RECORD_TYPE(NULL, ROWS_OF("catches", &catch_type));
static const answer_type writes_type = RECORD_TYPE(NULL, ROWS_OF("writes", &write_type));

const answer_type lone_write_type = RECORD_TYPE("LoneWrite",
    FIELD("run", CHOICE_OF(CHOICE_NAMES("a", "b"))),
    FIELD("object", &object_id_type, MAY_BE_NULL),
    FIELD("field", &text_type),
    FIELD("frame", &int_type),
    FIELD("stage", &text_type, MAY_BE_NULL),
    READING_FIELDS("old", ALWAYS),
    READING_FIELDS("new", ALWAYS),
    FIELD("stack", LIST_OF(&stack_frame_type)),
    FIELD("summary", &text_type));
/* clang-format on */

#define CATCH_PARAM PARAM_ROW("id", ID, "The catch's id")

static const route routes[] = {
    {"GET", "/catches", "The fields whose writes are or were caught", PARAMS(WORLDS_PARAM, PAGE_PARAMS), SCOPE_BY_TIME,
     .answer = &catches_type, .query = query_catches},
    {"GET", "/catches/{id}", "A catch, with each stack that has written its field", PARAMS(CATCH_PARAM), SCOPE_ONE_FILE,
     .answer = &whole_catch_type, .query = query_catch},
    {"GET", "/caught-writes", "A catch's writes, one by one",
     PARAMS(PARAM_ROW("catch", ID, "The catch's id", .is_required = true),
            PARAM_ROW("stack", ID, "Only those with this `stack_id`"), PARAM_ROW("frame", INT, "Only this frame's"),
            PAGE_PARAMS),
     SCOPE_ONE_FILE, .answer = &writes_type, .query = query_caught_writes},
    {"POST", "/catches", "Records each write to a tracked field with its stack, from the world's next tick on",
     PARAMS(WORLD_PARAM, PARAM_ROW("object", OBJECT, "The object's id. Leave it out for a global"),
            PARAM_ROW("field", TEXT, "The field's name", .is_required = true)),
     SCOPE_GAME, .answer = &whole_catch_type, .handle = start_catch, .changes_state = true},
    {"DELETE", "/catches/{id}", "Stops a catch, and keeps what it has caught", PARAMS(CATCH_PARAM), SCOPE_GAME,
     .answer = &whole_catch_type, .handle = stop_catch, .changes_state = true},
    {0},
};

const feature_routes catches_routes = {.tables = ROUTE_TABLES(routes)};
