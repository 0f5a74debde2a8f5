/* Routes for what the server shows as a whole: its status, worlds, frames and objects. */
#include "server/api/status_routes.h"

#include "server/api/join.h"
#include "server/api/openapi.h"
#include "server/api/process_view.h"
#include "server/api/relay.h"
#include "server/api/runs.h"
#include "server/api/switch_routes.h"
#include "server/api/world_list.h"
#include "server/core/problems.h"
#include "storage/session/losses.h"

/* clang-format off */
const answer_type status_type = RECORD_TYPE("Status",
    FIELD("mode", CHOICE_OF(CHOICE_NAMES("live", "viewer"))),
    FIELD("read_only", &bool_type),
    FIELD("problems", LIST_OF(&problem_type)),
    FIELD("switches", MAP_OF(&bool_type), MAY_BE_NULL),
    FIELD("revision", &int_type),
    FIELD("warnings", LIST_OF(&text_type), .help = "What the sessions are known to lack"),
    FIELDS_OF(&session_type, MAY_BE_ABSENT), /* They are absent where no session could be started. */
    FIELD("runs", LIST_OF(&run_type), .help = "Each game, file, import and process. The facts above are the first's"),
    FIELD("worlds", LIST_OF(&world_type)),
    FIELD("has_older_worlds", &flag_type),
    FIELD("processes", LIST_OF(&process_type)));

static const answer_type total_type = RECORD_TYPE("Total",
    FIELD("world_id", &id_type, MAY_BE_NULL, IS_KEY, .help = "Null for the log, which belongs to no world"),
    FIELD("topic", &text_type, IS_KEY),
    FIELD("count", &sum_type),
    FIELDS_OF(&problem_counts_type),
    FIELD("logged_warnings", &sum_type, MAY_BE_ABSENT, .help = "Those of `warnings` that the log counts too"),
    FIELD("logged_errors", &sum_type, MAY_BE_ABSENT, .help = "Those of `errors` that the log counts too"));

static const answer_type totals_type = RECORD_TYPE(NULL, ROWS_OF("totals", &total_type));

static const answer_type frame_type = RECORD_TYPE("Frame",
    FIELD("world_id", &id_type),
    FIELD("tick", &int_type),
    FIELD("frame", &int_type),
    FIELD("begin_ns", &moment_type),
    FIELD("end_ns", &moment_type));

static const answer_type found_frame_type = RECORD_TYPE(NULL,
    FIELD("frame", &frame_type, MAY_BE_NULL),
    FIELD("first_tick", &int_type, MAY_BE_NULL),
    FIELD("last_tick", &int_type, MAY_BE_NULL));

static const answer_type object_type = RECORD_TYPE("NamedObject",
    FIELD("world", &text_type),
    FIELD("world_id", &id_type),
    FIELD("object", &object_id_type),
    FIELD("name", &text_type),
    FIELD("class", &text_type),
    FIELD("born_ns", &moment_type),
    FIELD("forgotten_ns", &moment_type, MAY_BE_NULL),
    FIELD("cursor", &cursor_type));

static const answer_type objects_type = RECORD_TYPE(NULL, ROWS_OF("objects", &object_type));
/* clang-format on */

static cJSON *list_worlds(api_call *call)
{
    sources_notice_endings(call->api);
    process_list processes = processes_refresh(call->api, PROCESS_LIST_WAIT_NS);
    return world_list(call->api, call->arguments, &processes, call->why);
}

/* Widens the status's range of time to include a run. Where there is a running game, `now_ns` stays its present. */
static void widen_time(cJSON *status, const cJSON *run, bool has_game)
{
    int64_t begin_ns = json_get_int(run, "begin_ns", INT64_MAX);
    int64_t end_ns = json_get_int(run, "now_ns", INT64_MIN);
    if (begin_ns < json_get_int(status, "begin_ns", 0)) {
        json_set(status, "begin_ns", json_int(begin_ns));
    }
    if (end_ns > json_get_int(status, "now_ns", 0) && !has_game) {
        json_set(status, "now_ns", json_int(end_ns));
    }
}

/* The facts at the top of the status are the first run's. Other files add to its counts and problems. */
static void add_file_to_status(api_call *call, api_source *source, cJSON *status)
{
    failure cause = {0};
    cJSON *run = run_of_source(call->api, source, &cause);
    if (has_failed(&cause)) {
        cJSON_Delete(run);
        source_close_or_fail(call->api, source, &cause, call->why);
        return;
    }
    run = json_push(json_get(status, "runs"), run);
    cJSON *facts = run_facts(run);
    losses_add_warnings(json_get(status, "warnings"), run, source->label);
    if (json_get(status, "session_id") == NULL) {
        json_merge(status, facts);
    } else {
        cJSON_DeleteItemFromObjectCaseSensitive(facts, "cuts"); /* `warnings` lists them with their file. */
        join_in_turn(&session_type, status, facts);
        cJSON_Delete(facts);
        widen_time(status, run, call->api->has_game);
    }
    if (!source_is_game(source)) {
        cJSON *problems = cJSON_Duplicate(json_get(run, "problems"), true);
        json_move_items(json_get(status, "problems"), problems);
        cJSON_Delete(problems);
    }
}

/* Begins a status with the facts that come from the server and not from a file. */
static cJSON *own_status(const api *self)
{
    cJSON *status = cJSON_CreateObject();
    json_add(status, "mode", json_text(self->has_game ? "live" : "viewer"));
    json_add(status, "read_only", cJSON_CreateBool(self->is_read_only));
    json_add(status, "problems", problems_json());
    json_add(status, "switches", self->has_game ? switches_json() : cJSON_CreateNull());
    return status;
}

/* The status lists every run, with its worlds. A server that only stands in for another game starts from that game's
 * status. */
static cJSON *get_status(api_call *call)
{
    api *self = call->api;
    sources_notice_endings(self);
    process_list processes = processes_refresh(self, PROCESS_LIST_WAIT_NS);
    api_process *stand_in = processes_stand_in(self);
    cJSON *status = stand_in != NULL ? process_status(stand_in) : own_status(self);
    json_set(status, "revision", json_int((int64_t)api_wait_for_change(self, 0, 0)));
    cJSON *warnings = json_set(status, "warnings", cJSON_CreateArray());
    cJSON *runs = json_set(status, "runs", cJSON_CreateArray());
    open_sources visible = sources_visible(self);
    for (size_t i = 0; i < visible.count; i++) {
        add_file_to_status(call, visible.items[i], status);
    }
    for (size_t i = 0; i < processes.count; i++) {
        const cJSON *run = json_push(runs, run_of_process(processes.items[i]));
        losses_add_warnings(warnings, run, json_get_text(run, "app", NULL));
        widen_time(status, run, self->has_game);
    }
    /* Another server asks for this ten times a second, so its list of worlds is kept short. */
    if (relay_is_serving()) {
        json_set(call->arguments, "ended_worlds", json_int(RECENT_ENDED_WORLDS));
    }
    cJSON *worlds = world_list(self, call->arguments, &processes, call->why);
    cJSON_DeleteItemFromObjectCaseSensitive(worlds, "next");
    json_merge(status, worlds);
    json_set(status, "processes", processes_json(&processes));
    return status;
}

/* A real handshake never gets here. The route exists so that openapi.json lists /live. */
static cJSON *refuse_plain_request(api_call *call)
{
    fail_with(call->why, FAILURE_INVALID, "/live is a WebSocket");
    return NULL;
}

const route status_routes[] = {
    {"GET", "/status", "The runs, their problems and drop counts, and their worlds", PARAMS(ENDED_WORLDS_PARAM),
     SCOPE_SERVER, .answer = &status_type, .handle = get_status},
    {"GET", "/openapi.json", "This description of every route", .scope = SCOPE_SERVER, .answer = &any_type,
     .handle = openapi_document},
    {"GET", "/live", "A WebSocket that pushes the status and new rows. It also takes the filters of its topics",
     PARAMS(PARAM_ROW("topics", TEXT, "status, and the names of lists, separated by commas. status,events by default")),
     SCOPE_SERVER, .handle = refuse_plain_request},
    {"GET", "/worlds", "Running, ended and imported worlds, also those of other processes", world_list_params,
     SCOPE_SERVER, .answer = &world_list_type, .handle = list_worlds},
    {"GET", "/totals", "How many rows each world has of each topic, and their problems", PARAMS(WORLDS_PARAM),
     SCOPE_IN_TURN, .answer = &totals_type, .query = query_totals},
    {"GET", "/frame", "One frame of a world: the latest, unless another is asked for", PARAMS(FRAME_PARAMS),
     SCOPE_ONE_FILE, .answer = &found_frame_type, .query = query_frame},
    {"GET", "/objects", "Objects that have been named",
     PARAMS(WORLDS_PARAM, PARAM_ROW("object", OBJECT, "Only this one"),
            PARAM_ROW("q", TEXT, "Part of the name, class or id"), PARAM_ROW("at", TIME, "Those that were alive then"),
            LIMIT_PARAM, AFTER_PARAM),
     SCOPE_IN_TURN, .answer = &objects_type, .query = query_objects},
    {0},
};
