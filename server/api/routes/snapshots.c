/* Routes for providers, their snapshots and state history. */
#include "api/gather.h"
#include "live/looks.h"

static bool asks_for_the_present(const api_call *call)
{
    return source_is_game(call->source) && json_get(call->arguments, "at") == NULL &&
           !argument_flag(call->arguments, "latest");
}

static cJSON *answer_after_gathering(api_call *call, query_function *query, bool gathers)
{
    cJSON *not_ticking = gathers ? gather_providers(call, call->arguments, call->why) : cJSON_CreateArray();
    cJSON *answer = has_failed(call->why) ? NULL : query(call->file, call->arguments);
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

static cJSON *get_history(api_call *call)
{
    (void)call;
    return history_json();
}

static cJSON *set_history(api_call *call)
{
    double rate_hz = cJSON_GetNumberValue(json_get(call->arguments, "rate_hz"));
    return history_set(rate_hz, json_get(call->arguments, "categories"), call->why) ? history_json() : NULL;
}

#define PROVIDER_PARAMS                                                                                                \
    WORLDS_PARAM, PARAM_ROW("category", TEXTS, "Only these categories"), PARAM_ROW("name", TEXTS, "Only these names"), \
        PARAM_ROW("object", OBJECT, "Only this owner's"), PARAM_ROW("provider", IDS, "Only these providers"),          \
        PARAM_ROW("q", TEXT, "Part of the category, name or owner, or of any row"),                                    \
        PARAM_ROW("problems", BOOL, "Only those with a warning or error row"),                                         \
        PARAM_ROW("at", MOMENT,                                                                                        \
                  "As they were at this time, or `latest` for the last stored state. Neither asks the game"),          \
        PARAM_ROW("max_age_ms", INT, "Do not gather a provider again that was gathered this recently", .min = 0,       \
                  .max = 60000),                                                                                       \
        LIMIT_PARAM, AFTER_PARAM

const route snapshot_routes[] = {
    {"GET", "/providers", "Providers, with their summaries and problem counts",
     PARAMS(PROVIDER_PARAMS, PARAM_ROW("gather", BOOL, "Have the game gather them first")), SCOPE_IN_TURN,
     .handle = list_providers},
    {"GET", "/snapshots", "Providers with their rows: gathered now, or as they were", PARAMS(PROVIDER_PARAMS),
     SCOPE_IN_TURN, .handle = list_snapshots},
    {"GET", "/history", "How often providers are gathered for state history", PARAMS(WORLD_PARAM), SCOPE_GAME,
     .handle = get_history},
    {"POST", "/history", "Turns state history on or off",
     PARAMS(PARAM_ROW("rate_hz", NUMBER, "Gathers a second; 0 turns it off", .is_required = true),
            PARAM_ROW("categories", TEXTS, "All where left out"), WORLD_PARAM),
     SCOPE_GAME, .handle = set_history, .changes_state = true},
    {0},
};
