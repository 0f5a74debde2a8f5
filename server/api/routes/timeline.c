/* Routes for events, spans and markers. */
#include "api/route.h"
#include "record/worlds.h"

static cJSON *add_marker(api_call *call)
{
    if (!ph_recording()) {
        fail_with(call->why, FAILURE_CONFLICT, "the timeline is switched off");
        return NULL;
    }
    ph_marker(json_get_text(call->arguments, "text", ""));
    return call_done(call);
}

static cJSON *clear_timeline(api_call *call)
{
    const cJSON *asked = json_get(call->arguments, "world");
    const cJSON *id;
    cJSON_ArrayForEach (id, asked) {
        if (call_running_world(call, (int64_t)id->valuedouble) == PH_NO_WORLD) {
            return NULL;
        }
    }
    sqlite3_stmt *row =
        DB_QUERY(call->file, "SELECT id FROM worlds WHERE end_ns IS NULL AND listed(?, id)", db_list(asked));
    while (db_next(call->file, row)) {
        ph_world_clear(world_with_id(sqlite3_column_int64(row, 0)));
    }
    return call_done(call);
}

const route timeline_routes[] = {
    {"GET", "/events", "Events and markers, in time order",
     PARAMS(TIMELINE_FILTER_PARAMS,
            PARAM_ROW("kind", CHOICES, "event,marker by default", .choices = timeline_kind_names),
            PARAM_ROW("payloads", BOOL, "Also each row's payload"), PAGE_PARAMS),
     SCOPE_BY_TIME, .query = query_events_with_payloads},
    {"GET", "/events/{seq}", "One event, marker or span in full", PARAMS(PARAM_ROW("seq", ID, "The row's seq")),
     SCOPE_ONE_FILE, .query = query_event},
    {"GET", "/spans", "Spans, in the order they began", PARAMS(TIMELINE_FILTER_PARAMS, PAGE_PARAMS), SCOPE_BY_TIME,
     .query = query_spans},
    {"GET", "/sources", "How many rows and problems each source and category has", PARAMS(TIMELINE_PLACE_PARAMS),
     SCOPE_IN_TURN, .query = query_sources},
    {"GET", "/timeline", "Counts in buckets for each world and source, with the longer spans and the markers",
     PARAMS(TIMELINE_FILTER_PARAMS,
            PARAM_ROW("buckets", INT, "About how many to cut the range into. 500", .min = 1, .max = 4096), AFTER_PARAM),
     SCOPE_IN_TURN, .query = query_track, .prepare = call_default_to_whole_range},
    {"POST", "/markers", "Puts a marker into every running world",
     PARAMS(PARAM_ROW("text", TEXT, "What it says", .is_required = true),
            PARAM_ROW("world", WORLDS, "The processes that these worlds are in, in place of this one")),
     SCOPE_GAME, .handle = add_marker, .changes_state = true},
    {"POST", "/events/clear", "Hides the timeline of running worlds so far. Nothing is deleted", PARAMS(WORLDS_PARAM),
     SCOPE_GAME, .handle = clear_timeline, .changes_state = true},
    {0},
};
