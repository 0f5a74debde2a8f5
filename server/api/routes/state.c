/* Routes for what the server shows as a whole: its status, worlds, frames and objects. */
#include "api/merge.h"
#include "api/openapi.h"
#include "api/process_view.h"
#include "api/relay.h"
#include "api/routes/switches.h"
#include "live/control/hooks.h"
#include "live/tick.h"
#include "record/problems.h"
#include "record/worlds.h"
#include "record/writer.h"

static void describe_running_world(cJSON *json, ph_world world)
{
    const world_slot *slot = &world_slots[world_slot_index(world)];
    int64_t silent_ns = live_silent_ns(world);
    json_add(json, "instance", json_int(atomic_load(&slot->instance)));
    json_add(json, "ticking",
             atomic_load(&slot->served_ns) != 0 ? cJSON_CreateBool(silent_ns < NS_PER_S) : cJSON_CreateNull());
    json_add(json, "silent_ns", json_int(silent_ns));
    json_add(json, "actions", actions_json(world));
    json_add(json, "time_control", time_json(world));
}

static cJSON *list_worlds_of_file(api_call *call)
{
    cJSON *answer = query_worlds(call->file, call->arguments);
    cJSON *worlds = json_get(answer, "worlds");
    cJSON *json;
    cJSON_ArrayForEach (json, worlds) {
        ph_world world = source_is_game(call->source) ? world_with_id(json_get_int(json, "id", -1)) : PH_NO_WORLD;
        json_add(json, "file", json_text(call->source->label));
        json_add(json, "offset_ns", json_int(atomic_load(&call->source->nudge_ns)));
        json_add(json, "process", cJSON_CreateNull());
        if (world != PH_NO_WORLD) {
            describe_running_world(json, world);
        } else if (call->source->is_imported) {
            json_set(json, "state", json_text("imported"));
        }
    }
    return answer;
}

/* Other processes' worlds come from their last status, so that none of them can hold this up. */
static cJSON *all_worlds(const api_call *call, const process_list *processes)
{
    static const route of_files = {"GET", "/worlds", .scope = SCOPE_IN_TURN, .handle = list_worlds_of_file,
                                   .is_only_for_files = true};
    api_call unfiltered = {.api = call->api, .arguments = cJSON_CreateObject(), .why = call->why};
    cJSON *answer = atomic_load(&call->api->source_count) > 0 ? merge_run(&unfiltered, &of_files) : NULL;
    cJSON *worlds = answer != NULL ? cJSON_DetachItemFromObjectCaseSensitive(answer, "worlds") : cJSON_CreateArray();
    cJSON_Delete(answer);
    cJSON_Delete(unfiltered.arguments);
    for (size_t i = 0; i < processes->count; i++) {
        cJSON *more = process_worlds(processes->items[i]);
        json_move_items(worlds, more);
        cJSON_Delete(more);
    }
    return worlds;
}

static cJSON *list_worlds(api_call *call)
{
    process_list processes = processes_look(call->api, PROCESS_GLANCE_NS);
    cJSON *worlds = all_worlds(call, &processes);
    const cJSON *asked = json_get(call->arguments, "world");
    for (cJSON *world = asked != NULL && worlds != NULL ? worlds->child : NULL, *next; world != NULL; world = next) {
        next = world->next;
        if (!json_lists_number(asked, json_get_int(world, "id", -1))) {
            cJSON_Delete(cJSON_DetachItemViaPointer(worlds, world));
        }
    }
    return list_reply("worlds", worlds);
}

/* Takes `session` over. A live game's present stays the present. */
static void widen_time(cJSON *status, cJSON *session, bool has_game)
{
    int64_t begin_ns = json_get_int(session, "begin_ns", INT64_MAX);
    int64_t end_ns = json_get_int(session, "now_ns", INT64_MIN);
    if (begin_ns < json_get_int(status, "begin_ns", 0)) {
        json_set(status, "begin_ns", json_int(begin_ns));
    }
    if (end_ns > json_get_int(status, "now_ns", 0) && !has_game) {
        json_set(status, "now_ns", json_int(end_ns));
    }
    cJSON_Delete(session);
}

/* The first file gives the facts. The others only widen the time that there is to see. */
static void add_file_to_status(api_call *call, api_source *source, cJSON *status)
{
    cJSON *session = source_describe(call->api, source, call->why);
    if (json_get(status, "session_id") == NULL) {
        json_merge(status, session);
        json_add(status, "path", json_text(source->path));
    } else {
        widen_time(status, session, call->api->has_game);
    }
    if (has_failed(&source->caveat)) {
        cJSON *problem = json_push(json_get(status, "problems"), cJSON_CreateObject());
        json_add(problem, "code", json_text("incomplete_file"));
        json_add(problem, "message", json_text(source->caveat.message));
    }
}

static cJSON *own_status(const api *self)
{
    cJSON *status = cJSON_CreateObject();
    json_add(status, "mode", json_text(self->has_game ? "live" : "viewer"));
    json_add(status, "read_only", cJSON_CreateBool(self->is_read_only));
    json_add(status, "problems", problems_json());
    json_add(status, "switches", self->has_game ? switches_json() : cJSON_CreateNull());
    return status;
}

static cJSON *get_status(api_call *call)
{
    api *self = call->api;
    process_list processes = processes_look(self, PROCESS_GLANCE_NS);
    api_process *stand_in = processes_stand_in(self);
    cJSON *status = stand_in != NULL ? process_status(stand_in) : own_status(self);
    json_set(status, "revision", json_int((int64_t)api_wait_for_change(self, 0, 0)));
    size_t count = relay_is_serving() ? self->has_game : atomic_load(&self->source_count);
    for (size_t i = 0; i < count; i++) {
        add_file_to_status(call, self->sources[i], status);
    }
    for (size_t i = 0; i < processes.count; i++) {
        widen_time(status, process_status(processes.items[i]), self->has_game);
    }
    if (self->has_game && (int64_t)ph_dropped() > json_get_int(status, "dropped", 0)) {
        json_set(status, "dropped", json_int((int64_t)ph_dropped())); /* the file lags, or cannot be written */
    }
    json_set(status, "worlds", count > 0 || stand_in != NULL ? all_worlds(call, &processes) : cJSON_CreateArray());
    json_set(status, "processes", processes_json(&processes));
    return status;
}

static cJSON *refuse_plain_request(api_call *call)
{
    fail_with(call->why, FAILURE_INVALID, "/live is a WebSocket");
    return NULL;
}

const route state_routes[] = {
    {"GET", "/status", "The session, its problems and drop counts, and its worlds", .scope = SCOPE_SERVER,
     .handle = get_status},
    {"GET", "/openapi.json", "This description of every route", .scope = SCOPE_SERVER, .handle = openapi_document},
    {"GET", "/live", "A WebSocket that pushes the status and new rows. It also takes the filters of its topics",
     PARAMS(PARAM_ROW("topics", TEXT, "status, and the names of lists, separated by commas. status,events by default")),
     SCOPE_SERVER, .handle = refuse_plain_request},
    {"GET", "/worlds", "Running, ended and imported worlds, also those of other processes", PARAMS(WORLDS_PARAM),
     SCOPE_SERVER, .handle = list_worlds},
    {"GET", "/totals", "How many events, reports and providers each world has, and their problems",
     PARAMS(WORLDS_PARAM), SCOPE_IN_TURN, .query = query_totals},
    {"GET", "/frame", "One frame of a world: the latest, unless another is asked for", PARAMS(FRAME_PARAMS),
     SCOPE_ONE_FILE, .query = query_frame},
    {"GET", "/objects", "Objects that have been named",
     PARAMS(WORLDS_PARAM, PARAM_ROW("object", OBJECT, "Only this one"),
            PARAM_ROW("q", TEXT, "Part of the name, class or id"), PARAM_ROW("at", TIME, "Those that were alive then"),
            LIMIT_PARAM, AFTER_PARAM),
     SCOPE_IN_TURN, .query = query_objects},
    {0},
};
