/* Routes for the write trace. */
#include "query/trace.h"

#include "api/route.h"

static cJSON *diff_worlds(api_call *call)
{
    api_source *sources[2];
    api_connection *connections[2];
    diff_side sides[2];
    for (int side = 0; side < 2; side++) {
        int64_t id = json_get_int(call->arguments, side == 0 ? "a" : "b", 0);
        sources[side] = source_of_id(call->api, id);
        connections[side] = sources[side] != NULL ? source_connect(call->api, sources[side], call->why) : NULL;
        if (connections[side] != NULL) {
            sides[side] =
                (diff_side){connections[side]->file, id - sources[side]->first_id, side == 0 ? "A" : "B",
                            .first_id = sources[side]->first_id, .offset_ns = atomic_load(&sources[side]->offset_ns)};
        }
    }
    cJSON *answer = NULL;
    if (connections[0] != NULL && connections[1] != NULL) {
        answer = query_diff(sides, call->arguments);
    } else {
        fail_with(call->why, FAILURE_BUSY, "there is no session to read; /status says why");
    }
    source_disconnect(sources[0], connections[0], call->why);
    source_disconnect(sources[1], connections[1], call->why);
    return answer;
}

#define TRACED_OBJECT_PARAM(...) PARAM_ROW("object", TEXT, "An object's id, or its name from ph_name", __VA_ARGS__)
#define FRAME_PARAM PARAM_ROW("frame", INT, "The game's number for a frame. After a rollback, its last pass")
#define AT_PARAM PARAM_ROW("at", TIME, "The frame at this time. The latest where neither this nor `frame` is given")

const route trace_routes[] = {
    {"GET", "/traced", "The fields and objects that a world traces, and the gaps in its trace",
     PARAMS(WORLD_PARAM, FRAME_PARAM, AT_PARAM, PARAM_ROW("q", TEXT, "Part of an object's id, name or class"),
            LIMIT_PARAM),
     SCOPE_ONE_FILE, .query = query_traced},
    {"GET", "/writes", "Writes to fields, oldest first",
     PARAMS(WORLD_PARAM, TRACED_OBJECT_PARAM(.is_required = false), PARAM_ROW("field", TEXTS, "Only these fields"),
            PARAM_ROW("stage", TEXT, "Only this stage's"), FRAME_PARAM, RANGE_PARAMS, LIMIT_PARAM, AFTER_PARAM),
     SCOPE_ONE_FILE, .query = query_writes},
    {"GET", "/why", "What each stage of a frame did to an object, and the changes that led to a field's value",
     PARAMS(WORLD_PARAM, TRACED_OBJECT_PARAM(.is_required = true),
            PARAM_ROW("field", TEXT, "The field to explain. Without it, there is no list of changes"), FRAME_PARAM,
            AT_PARAM, PARAM_ROW("frames", INT, "List the changes of only this many frames", .min = 1, .max = INT32_MAX),
            LIMIT_PARAM),
     SCOPE_ONE_FILE, .query = query_why},
    {"GET", "/diff", "The first frame, stage, object and field at which two worlds differ",
     PARAMS(PARAM_ROW("a", WORLD, "A world's id or name", .is_required = true),
            PARAM_ROW("b", WORLD, "The other world, which may be in another file", .is_required = true),
            PARAM_ROW("tolerance", NUMBER, "How far apart floats may be. Without it, they must have the same bits"),
            PARAM_ROW("offset", INT, "The old name of frame_offset"),
            PARAM_ROW("frame_offset", INT, "Frame N of `a` is compared with frame N + frame_offset of `b`"),
            PARAM_ROW("field", TEXTS, "Only these fields"),
            PARAM_ROW("from_frame", INT, "The first frame of `a` to compare"),
            PARAM_ROW("to_frame", INT, "The last one")),
     SCOPE_SERVER, .handle = diff_worlds},
    {0},
};
