/* Routes for shapes, their channels, and selecting what the game draws in detail. */
#include "query/shapes.h"
#include "api/route.h"
#include "live/draw/requests.h"
#include "record/draw/channels.h"

static cJSON *list_channels(api_call *call)
{
    cJSON *answer = query_draw_channels(call->file, call->arguments);
    const cJSON *channels = json_get(answer, "channels");
    cJSON *channel;
    cJSON_ArrayForEach (channel, channels) {
        bool is_off = channel_is_off((uint8_t)json_get_int(channel, "number", 0));
        json_add(channel, "on", source_is_game(call->source) ? cJSON_CreateBool(!is_off) : cJSON_CreateNull());
    }
    return answer;
}

static cJSON *switch_channel(api_call *call)
{
    const char *name = json_get_text(call->arguments, "name", "");
    int64_t found = DB_NUMBER(call->file, "SELECT id + 1 FROM draw_channels WHERE name = ?", db_text(name));
    if (found == 0) {
        fail_with(call->why, FAILURE_NOT_FOUND, "there is no draw channel called \"%s\"", name);
        return NULL;
    }
    atomic_store(&draw_channels[(uint8_t)(found - 1)].is_off, !argument_flag(call->arguments, "on"));
    return list_channels(call);
}

static cJSON *select_object(api_call *call)
{
    ph_world world = call_running_world(call, json_get_int(call->arguments, "world", 0));
    if (has_failed(call->why)) {
        return NULL;
    }
    uint64_t object = (uint64_t)argument_object(call->arguments, "object").number;
    uint64_t node = (uint64_t)argument_object(call->arguments, "node").number;
    bool is_selected = json_get(call->arguments, "selected") == NULL || argument_flag(call->arguments, "selected");
    requests_select(ph_obj(world, object), node, is_selected);
    cJSON *answer = cJSON_CreateObject();
    json_add(answer, "lasts_ms", json_int(is_selected ? SELECTION_LASTS_MS : 0));
    return answer;
}

const route shape_routes[] = {
    {"GET", "/shapes", "The shapes that are visible in one frame: the latest, unless another is asked for",
     PARAMS(FRAME_PARAMS, PARAM_ROW("object", OBJECT, "Only this object's"),
            PARAM_ROW("channel", TEXTS, "Only these channels"), LIMIT_PARAM, AFTER_PARAM),
     SCOPE_ONE_FILE, .query = query_shapes},
    {"GET", "/shapes/geometry", "The same frame as lines, triangles and text",
     PARAMS(FRAME_PARAMS, PARAM_ROW("provider", IDS, "Also the shapes in these providers' stored snapshots"),
            PARAM_ROW("object", OBJECT, "Also where this object's anchor is"),
            PARAM_ROW("still_key", TEXT, "From an earlier answer. `still` is null while it has not changed")),
     SCOPE_ONE_FILE, .query = query_shape_geometry},
    {"GET", "/shapes/channels", "The draw channels of a world's game", PARAMS(WORLD_PARAM), SCOPE_ONE_FILE,
     .handle = list_channels},
    {"POST", "/shapes/channels", "Turns a draw channel off or on in the game",
     PARAMS(PARAM_ROW("name", TEXT, "The channel", .is_required = true),
            PARAM_ROW("on", BOOL, "Whether it records", .is_required = true), WORLD_PARAM),
     SCOPE_GAME, .handle = switch_channel, .changes_state = true},
    {"POST", "/shapes/select", "Makes ph_should_draw true for an object or node. Repeat it to keep it so",
     PARAMS(WORLD_PARAM, PARAM_ROW("object", OBJECT, "The object", .is_required = true),
            PARAM_ROW("node", OBJECT, "One of its nodes, in place of the object"),
            PARAM_ROW("selected", BOOL, "False ends it at once")),
     SCOPE_GAME, .handle = select_object, .changes_state = true},
    {0},
};
