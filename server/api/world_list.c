/* Lists the worlds of every file and process. Another process's come from its last status, so that it cannot hold up
 * the list. It is asked only for worlds that ended too long ago to be in that status. */
#include "server/api/world_list.h"

#include "server/api/join.h"
#include "server/api/merge.h"
#include "server/api/relay.h"
#include "server/api/shift.h"
#include "server/core/tick.h"
#include "server/core/worlds.h"
#include "storage/base/text.h"

const param world_list_params[] = {
    WORLDS_PARAM,
    PARAM_ROW("q", TEXT, "Part of the name, or the id within its file"),
    ENDED_WORLDS_PARAM,
    {0},
};

static const answer_type *next_world_fields(size_t *position)
{
    for (const server_feature *it; (it = feature_routes_next(position)) != NULL;) {
        if (it->routes->world_fields != NULL) {
            return it->routes->world_fields;
        }
    }
    return NULL;
}

static const answer_type features_world_type = {.kind = ANSWER_RECORD, .next_part = next_world_fields};

/* clang-format off */
static const answer_type running_world_type = RECORD_TYPE(NULL,
    FIELD("instance", &int_type),
    FIELD("ticking", &bool_type, MAY_BE_NULL, .help = "Null until its first tick"),
    FIELD("silent_ns", &int_type),
    FIELDS_OF(&features_world_type));

const answer_type world_type = RECORD_TYPE("World",
    FIELD("id", &id_type),
    FIELD("name", &text_type),
    FIELD("role", CHOICE_OF(world_role_names)),
    FIELD("state", CHOICE_OF(CHOICE_NAMES("running", "ended", "imported"))),
    FIELD("begin_ns", &moment_type),
    FIELD("end_ns", &moment_type, MAY_BE_NULL),
    FIELD("frame", &int_type, MAY_BE_NULL),
    FIELD("tick", &int_type, MAY_BE_NULL),
    FIELD("capacity", &int_type, MAY_BE_NULL),
    FIELD("cleared_ns", &moment_type, MAY_BE_NULL),
    FIELD("run_id", &id_type, .help = "Its run in /status"),
    FIELD("file", &text_type, MAY_BE_NULL),
    FIELD("offset_ns", &int_type),
    FIELD("process", &process_type, MAY_BE_NULL),
    FIELDS_OF(&running_world_type, MAY_BE_ABSENT));

const answer_type world_list_type = RECORD_TYPE(NULL,
    ROWS_OF("worlds", &world_type),
    FIELD("has_older_worlds", &flag_type, .help = "Whether `ended_worlds` has left any out"));
/* clang-format on */

static void describe_running_world(cJSON *json, ph_world world)
{
    const world_slot *slot = &world_slots[world_slot_index(world)];
    int64_t silent_ns = world_silent_ns(world);
    json_add(json, "instance", json_int(atomic_load(&slot->instance)));
    bool has_been_served = atomic_load(&slot->served_ns) != 0;
    json_add(json, "ticking", has_been_served ? cJSON_CreateBool(silent_ns < NS_PER_S) : cJSON_CreateNull());
    json_add(json, "silent_ns", json_int(silent_ns));
    size_t position = 0;
    for (const server_feature *it; (it = feature_routes_next(&position)) != NULL;) {
        if (it->routes->describe_world != NULL) {
            it->routes->describe_world(json, world);
        }
    }
}

/* Adds to a file's stored worlds what only the server knows: their run, and the live state of those that are
 * running. */
static cJSON *list_worlds_of_file(api_call *call)
{
    /* A file that could not be recovered still has its worlds open, though nothing writes to it any more. */
    bool is_abandoned = !source_is_game(call->source) && !atomic_load(&call->source->is_growing);
    cJSON *answer = query_worlds(call->file, call->arguments);
    cJSON *worlds = json_get(answer, "worlds");
    cJSON *json;
    cJSON_ArrayForEach (json, worlds) {
        ph_world world = source_is_game(call->source) ? world_with_id(json_get_int(json, "id", -1)) : PH_NO_WORLD;
        json_add(json, "run_id", json_int(0)); /* Like every id, it is shifted into the file's range. */
        json_add(json, "file", json_text(call->source->label));
        json_add(json, "offset_ns", json_int(atomic_load(&call->source->nudge_ns)));
        json_add(json, "process", cJSON_CreateNull());
        if (world != PH_NO_WORLD) {
            describe_running_world(json, world);
        } else if (call->source->is_imported) {
            json_set(json, "state", json_text("imported"));
        } else if (is_abandoned && cJSON_IsNull(json_get(json, "end_ns"))) {
            json_set(json, "state", json_text("ended"));
            json_set(json, "end_ns", json_int(DB_NUMBER(call->file, "SELECT end_ns FROM session")));
        }
    }
    return answer;
}

/* This is in no table. It lets merge_run_on shift the arguments and the answer, or relay them to a process. */
static const route worlds_of_file = {"GET",
                                     "/worlds",
                                     .params = world_list_params,
                                     .scope = SCOPE_IN_TURN,
                                     .answer = &world_list_type,
                                     .handle = list_worlds_of_file};

/* Returns NULL where the source fails, or the arguments ask for nothing in it. */
static cJSON *ask_source(api *self, api_source *source, const cJSON *arguments, failure *why)
{
    cJSON *own = own_arguments(arguments, &worlds_of_file, source);
    if (own == NULL) {
        return NULL;
    }
    cJSON *answer = merge_run_on(&(api_call){.api = self, .why = why}, &worlds_of_file, source, own);
    cJSON_Delete(own);
    return answer;
}

static bool is_asked_for(const cJSON *world, const cJSON *arguments)
{
    int64_t id = json_get_int(world, "id", -1);
    const char *text = json_get_text(arguments, "q", "");
    int64_t number;
    bool is_found = text_contains(json_get_text(world, "name", ""), text) ||
                    (text_to_i64(text, &number) && number == id % QUERY_MAX_ID);
    return is_found && json_lists_number(json_get(arguments, "world"), id);
}

/* Answers from the process's last status alone, which lists only its recent worlds. */
static cJSON *ask_last_status(api_process *process, const cJSON *arguments)
{
    cJSON *status = process_status(process);
    cJSON *answer = cJSON_CreateObject();
    cJSON *worlds = json_add(answer, "worlds", cJSON_CreateArray());
    const cJSON *listed = json_get(status, "worlds");
    const cJSON *world;
    cJSON_ArrayForEach (world, listed) {
        if (is_asked_for(world, arguments)) {
            json_push(worlds, cJSON_Duplicate(world, true));
        }
    }
    json_add(answer, "has_older_worlds", cJSON_CreateBool(cJSON_IsTrue(json_get(status, "has_older_worlds"))));
    cJSON_Delete(status);
    return answer;
}

/* Uses the process's last status if that is enough, and otherwise asks it. If it does not answer, the result has only
 * its recent worlds. */
static cJSON *ask_process(api_process *process, const cJSON *arguments)
{
    cJSON *answer = ask_last_status(process, arguments);
    bool wants_recent = json_get_int(arguments, "ended_worlds", INT32_MAX) == RECENT_ENDED_WORLDS &&
                        json_get(arguments, "q") == NULL && json_get(arguments, "world") == NULL;
    bool is_all_there = !argument_flag(answer, "has_older_worlds") &&
                        json_get_int(arguments, "ended_worlds", INT32_MAX) >= RECENT_ENDED_WORLDS;
    cJSON *whole = NULL;
    if (!wants_recent && !is_all_there) {
        whole = ask_source(process->owner, &process->source, arguments, &(failure){0});
    }
    if (whole != NULL) {
        cJSON_Delete(answer);
        answer = whole;
    }
    process_claim_worlds(process, json_get(answer, "worlds"));
    return answer;
}

/* Joins `part` to the answer, and frees it. */
static void add_part(cJSON *answer, cJSON *part)
{
    join_in_turn(&world_list_type, answer, part);
    cJSON_Delete(part);
}

cJSON *world_list(api *self, const cJSON *arguments, const process_list *processes, failure *why)
{
    cJSON *answer = list_reply("worlds", cJSON_CreateArray());
    json_add(answer, "has_older_worlds", cJSON_CreateFalse());
    open_sources visible = sources_visible(self);
    for (size_t i = 0; i < visible.count; i++) {
        failure cause = {0};
        cJSON *part = ask_source(self, visible.items[i], arguments, &cause);
        if (has_failed(&cause)) {
            cJSON_Delete(part);
            source_close_or_fail(self, visible.items[i], &cause, why);
        } else {
            add_part(answer, part);
        }
    }
    for (size_t i = 0; i < processes->count; i++) {
        add_part(answer, ask_process(processes->items[i], arguments));
    }
    return answer;
}

static int64_t find_newest(const cJSON *answer, const char *name, int64_t id)
{
    int64_t found = -1;
    const cJSON *worlds = json_get(answer, "worlds");
    const cJSON *world;
    cJSON_ArrayForEach (world, worlds) {
        bool has_name = name != NULL && strcmp(json_get_text(world, "name", ""), name) == 0;
        bool has_id = name == NULL && json_get_int(world, "id", -1) == id;
        if (has_name || has_id) {
            found = json_get_int(world, "id", -1);
        }
    }
    return found;
}

int64_t world_find_in_process(api_process *process, const char *name, int64_t id)
{
    cJSON *status = process_status(process);
    int64_t found = find_newest(status, name, id);
    if (found < 0 && argument_flag(status, "has_older_worlds")) {
        cJSON *arguments = cJSON_CreateObject();
        if (name != NULL) {
            json_add(arguments, "q", json_text(name));
        } else {
            json_push(json_add(arguments, "world", cJSON_CreateArray()), cJSON_CreateNumber((double)id));
        }
        cJSON *answer = ask_source(process->owner, &process->source, arguments, &(failure){0});
        found = find_newest(answer, name, id);
        cJSON_Delete(answer);
        cJSON_Delete(arguments);
    }
    cJSON_Delete(status);
    return found;
}
