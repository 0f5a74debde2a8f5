/* Routes for providers, their snapshots and state history. */
#include "server/api/merge.h"
#include "server/core/tick.h"
#include "server/core/worlds.h"
#include "server/core/writer.h"
#include "server/features/drawing/drawing_routes.h"
#include "server/features/snapshots/controls.h"
#include "server/features/snapshots/gather_requests.h"
#include "storage/features/snapshots/snapshot_queries.h"
#include "storage/features/snapshots/snapshot_rows.h"

#define GATHER_LIMIT_NS (1400 * NS_PER_MS)
#define HUNG_LIMIT_NS (50 * NS_PER_MS) /* The wait for a world that has been silent for over GATHER_LIMIT_NS. */
#define FLUSH_LIMIT_NS (400 * NS_PER_MS)

/* ---- Asking each world for its share of a request's providers ---- */

typedef struct world_request {
    ph_world world;
    ARRAY_OF(uint32_t) ids;
    job *posted;
} world_request;

/* Sorts the ids of the providers that the arguments select into one request for each world. A filter on the rows can be
 * applied only once all candidates are gathered. Without one, a page of them is enough. */
static void find_providers(api_call *call, const cJSON *arguments, world_request requests[WORLD_SLOTS])
{
    cJSON *candidates = cJSON_Duplicate(arguments, true);
    if (json_get(arguments, "q") != NULL || argument_flag(arguments, "problems")) {
        json_set(candidates, "limit", json_int(INT32_MAX));
    }
    for (sqlite3_stmt *row = query_provider_ids(call->file, candidates); db_next(call->file, row);) {
        ph_world world = world_with_id(sqlite3_column_int64(row, 1));
        world_request *request = &requests[world_slot_index(world)];
        if (world != PH_NO_WORLD && ARRAY_PUSH(&request->ids, (uint32_t)sqlite3_column_int64(row, 0))) {
            request->world = world;
        }
    }
    cJSON_Delete(candidates);
}

/* Waits for a world's job. Returns true if that has ended, or if the world has at least ticked since it was asked. A
 * job that is late stays queued, so that a game with very long frames still gets to it. */
static bool is_served(api_call *call, world_request *request, int64_t asked_ns)
{
    bool is_hung = world_silent_ns(request->world) > GATHER_LIMIT_NS;
    int64_t limit_ns = is_hung ? HUNG_LIMIT_NS : GATHER_LIMIT_NS;
    bool is_done = request->posted != NULL && call_wait(call, request->posted, asked_ns + limit_ns) != JOB_WAITING;
    return is_done || world_silent_ns(request->world) < os_monotonic_ns() - asked_ns;
}

/* Gathers the providers that `arguments` pick, and refreshes the call's file. It takes under two seconds. Returns the
 * ids of the worlds that are not ticking, and fails where none of the worlds that it asked is. */
static cJSON *gather_providers(api_call *call, const cJSON *arguments, failure *why)
{
    world_request requests[WORLD_SLOTS] = {0};
    find_providers(call, arguments, requests);
    db_end(call->file);
    int64_t asked_ns = os_monotonic_ns();
    int64_t max_age_ns = json_get_int(arguments, "max_age_ms", 0) * NS_PER_MS;
    int asked_count = 0;
    for (world_request *it = requests; it < requests + WORLD_SLOTS; it++) {
        if (it->ids.count > 0) {
            asked_count++;
            it->posted = gather_post(it->world, it->ids.items, it->ids.count, max_age_ns, &(failure){0});
        }
    }
    cJSON *not_ticking = cJSON_CreateArray();
    int64_t silent_ns = 0;
    for (world_request *it = requests; it < requests + WORLD_SLOTS; it++) {
        if (it->ids.count > 0 && !is_served(call, it, asked_ns)) {
            json_push(not_ticking, json_int(world_id(it->world)));
            silent_ns = world_silent_ns(it->world);
        }
        if (it->posted != NULL) {
            job_release(it->posted);
        }
        ARRAY_FREE(&it->ids);
    }
    if (asked_count > 0 && cJSON_GetArraySize(not_ticking) == asked_count) {
        fail_with(why, FAILURE_NOT_TICKING,
                  "the game is not ticking: it has not called ph_tick or ph_poll for %.1f s. Add at=latest for the "
                  "last stored state",
                  (double)silent_ns / 1e9);
    } else if (asked_count > 0) {
        writer_flush(FLUSH_LIMIT_NS);
    }
    call_refresh(call);
    return not_ticking;
}

/* ---- Routes ---- */

static bool asks_for_the_present(const api_call *call)
{
    return source_is_game(call->source) && json_get(call->arguments, "at") == NULL &&
           !argument_flag(call->arguments, "latest");
}

static cJSON *answer_after_gathering(api_call *call, query_function *query, bool gathers)
{
    cJSON *not_ticking = gathers ? gather_providers(call, call->arguments, call->why) : cJSON_CreateArray();
    if (has_failed(call->why)) {
        cJSON_Delete(not_ticking);
        return NULL;
    }
    cJSON *answer = query(call->file, call->arguments);
    json_add(answer, "not_ticking", not_ticking);
    return answer;
}

static cJSON *list_providers(api_call *call)
{
    return answer_after_gathering(call, query_providers,
                                  asks_for_the_present(call) && argument_flag(call->arguments, "gather"));
}

static cJSON *list_snapshots(api_call *call)
{
    return answer_after_gathering(call, query_snapshots, asks_for_the_present(call));
}

/* Answers for a game that is not ticking, in the form that a game uses for one such world among several. */
static cJSON *answer_from_stored_state(api_call *call)
{
    json_set(call->arguments, "latest", cJSON_CreateTrue());
    cJSON *answer = merge_run_on(call, call->called, call->source, call->arguments);
    cJSON *ids = json_set(answer, "not_ticking", cJSON_CreateArray());
    const cJSON *worlds = json_get(call->arguments, "world");
    const cJSON *id;
    cJSON_ArrayForEach (id, worlds) {
        json_push(ids, json_int(call->source->first_id + (int64_t)id->valuedouble));
    }
    return answer;
}

/* Gathers all providers before a download. A session is wanted most when its game hangs, so a game that does not tick
 * is not a failure here. */
static void gather_everything(api_call *call)
{
    cJSON *everything = cJSON_CreateObject();
    json_add(everything, "limit", json_int(INT32_MAX));
    cJSON_Delete(gather_providers(call, everything, &(failure){0}));
    cJSON_Delete(everything);
}

static cJSON *get_history(api_call *call)
{
    (void)call;
    return history_json();
}

static cJSON *set_history(api_call *call)
{
    double rate_hz = cJSON_GetNumberValue(json_get(call->arguments, "rate_hz"));
    if (!history_set(rate_hz, json_get(call->arguments, "categories"), call->why)) {
        return NULL;
    }
    return history_json();
}

static cJSON *use_control(api_call *call)
{
    int64_t provider = json_get_int(call->arguments, "provider", 0);
    int64_t owner_world =
        DB_NUMBER(call->file, "SELECT coalesce((SELECT world_id FROM providers WHERE id = ?), -1)", db_int(provider));
    if (owner_world < 0) {
        fail_with(call->why, FAILURE_NOT_FOUND, "there is no such provider");
        return NULL;
    }
    ph_world world = call_running_world(call, owner_world);
    if (world == PH_NO_WORLD) {
        return NULL;
    }
    control_use *use = control_use_post(world, (uint32_t)provider, json_get_text(call->arguments, "key", ""),
                                        json_get_text(call->arguments, "value", NULL), call->why);
    if (use == NULL) {
        return NULL;
    }
    cJSON *answer = NULL;
    if (call_await_job(call, &use->job) && control_use_succeeded(use, call->why)) {
        answer = call_done(call);
    }
    job_release(&use->job);
    return answer;
}

#define PROVIDER_PARAMS                                                                                                \
    WORLDS_PARAM, PARAM_ROW("category", TEXTS, "Only these categories"), PARAM_ROW("name", TEXTS, "Only these names"), \
        PARAM_ROW("object", OBJECT, "Only this owner's"), PARAM_ROW("provider", IDS, "Only these providers"),          \
        PARAM_ROW("q", TEXT, "Part of the category, name or owner, or of any row"),                                    \
        PARAM_ROW("problems", BOOL, "Only those with a warning or error row"),                                         \
        PARAM_ROW("at", MOMENT,                                                                                        \
                  "As they were at this time, or `latest` for the last stored state. Neither asks the game",           \
                  .tool_help = "As they were at this time, in nanoseconds, or `latest` for the last stored state"),    \
        PARAM_ROW("max_age_ms", INT, "Do not gather a provider again that was gathered this recently", .min = 0,       \
                  .max = 60000),                                                                                       \
        LIMIT_PARAM, AFTER_PARAM

static const answer_type state_type = {
    .kind = ANSWER_CHOICE, .name = "State", .choices = CHOICE_NAMES("off", "ok", "busy", "warning", "error")};
static const answer_type row_value_type = {.kind = ANSWER_ONE_OF, .options = TYPE_OPTIONS(&double_type, &bool_type)};

/* clang-format off */
static const answer_type summary_type = RECORD_TYPE("Summary",
    FIELD("name", &text_type),
    FIELD("headline", &text_type),
    FIELD("detail", &text_type),
    FIELD("state", &state_type),
    FIELD("active", &bool_type));

static const answer_type provider_type = RECORD_TYPE("Provider",
    FIELD("id", &id_type),
    FIELDS_OF(&place_type),
    FIELD("category", &text_type),
    FIELD("name", &text_type),
    FIELD("added_ns", &moment_type),
    FIELD("removed_ns", &moment_type, MAY_BE_NULL),
    FIELD("time_ns", &moment_type, MAY_BE_NULL, .help = "When this state was first gathered, if ever"),
    FIELD("gathered_ns", &moment_type, MAY_BE_NULL,
          .help = "How late the state is known to have held, by markers and state history"),
    FIELD("frame", &int_type, MAY_BE_NULL),
    FIELDS_OF(&problem_counts_type),
    FIELD("summary", &summary_type, MAY_BE_NULL),
    FIELD("cursor", &cursor_type));

static const answer_type badge_type = RECORD_TYPE(NULL,
    FIELD("text", &text_type),
    FIELD("state", &state_type));

static const answer_type row_shape_type = RECORD_TYPE(NULL,
    FIELDS_OF(&drawn_shape_type),
    FIELD("channel_number", &int_type));

static const answer_type control_choice_type = {.kind = ANSWER_CHOICE, .choices = control_type_names};
static const answer_type row_control_type = RECORD_TYPE("RowControl",
    FIELD("type", &control_choice_type),
    FIELD("min", &double_type, MAY_BE_NULL),
    FIELD("max", &double_type, MAY_BE_NULL),
    FIELD("key", &text_type, .help = "For POST /controls"));

/* Each kind of row has its own few of these. */
static const answer_type row_details_type = RECORD_TYPE(NULL,
    FIELD("badges", LIST_OF(&badge_type)),
    FIELD("value", &row_value_type),
    FIELD("control", &row_control_type),
    FIELD("state", &state_type),
    FIELD("path", &text_type),
    FIELD("person_id", &text_type),
    FIELD("roles", LIST_OF(&text_type)),
    FIELD("node", &object_id_type, MAY_BE_NULL),
    FIELD("description", &text_type),
    FIELD("weight", &double_type),
    FIELD("branch_weight", &double_type),
    FIELD("shapes", LIST_OF(&row_shape_type)));

static const answer_type row_type = RECORD_TYPE("SnapshotRow",
    FIELD("section", &text_type),
    FIELD("depth", &int_type),
    FIELD("kind", &text_type),
    FIELD("name", &text_type),
    FIELD("severity", &severity_type),
    FIELD("text", &text_type),
    FIELDS_OF(&row_details_type, MAY_BE_ABSENT));

static const answer_type snapshot_type = RECORD_TYPE("Snapshot",
    FIELDS_OF(&provider_type),
    FIELD("rows", LIST_OF(&row_type)));

static const answer_type gathered_type = RECORD_TYPE(NULL,
    FIELD("not_ticking", LIST_OF(&id_type), .help = "The worlds for which this is the last stored state"));

static const answer_type providers_type = RECORD_TYPE(NULL,
    ROWS_OF("providers", &provider_type),
    FIELDS_OF(&gathered_type));

static const answer_type snapshots_type = RECORD_TYPE(NULL,
    ROWS_OF("snapshots", &snapshot_type),
    FIELDS_OF(&gathered_type));

static const answer_type history_type = RECORD_TYPE(NULL,
    FIELD("rate_hz", &number_type),
    FIELD("categories", LIST_OF(&text_type)));
/* clang-format on */

static const route routes[] = {
    {"GET", "/providers", "Providers, with their summaries and problem counts",
     PARAMS(PROVIDER_PARAMS, PARAM_ROW("gather", BOOL, "Have the game gather them first")), SCOPE_IN_TURN,
     .answer = &providers_type, .handle = list_providers, .handle_without_tick = answer_from_stored_state},
    {"GET", "/snapshots", "Providers with their rows: gathered now, or as they were", PARAMS(PROVIDER_PARAMS),
     SCOPE_IN_TURN, .answer = &snapshots_type, .handle = list_snapshots,
     .handle_without_tick = answer_from_stored_state},
    {"POST", "/controls", "Presses a provider's button or sets its editable row, in the world's next tick",
     PARAMS(PARAM_ROW("provider", ID, "The provider's id", .is_required = true),
            PARAM_ROW("key", TEXT, "The key of the row's `control`, such as Body/Health", .is_required = true),
            PARAM_ROW("value", TEXT, "A bool, number or string. A button takes none")),
     SCOPE_GAME, .answer = &ok_type, .handle = use_control, .changes_state = true},
    {"GET", "/history", "How often providers are gathered for state history", PARAMS(WORLD_PARAM), SCOPE_GAME,
     .answer = &history_type, .handle = get_history},
    {"POST", "/history", "Turns state history on or off",
     PARAMS(PARAM_ROW("rate_hz", NUMBER, "Gathers a second; 0 turns it off", .is_required = true),
            PARAM_ROW("categories", TEXTS, "All where left out"), WORLD_PARAM),
     SCOPE_GAME, .answer = &history_type, .handle = set_history, .changes_state = true},
    {0},
};

const feature_routes snapshots_routes = {
    .tables = ROUTE_TABLES(routes),
    .before_download = gather_everything,
};
