/* Routes for the write trace. */
#include "query/trace.h"

#include "api/diffs.h"

#define TRACED_OBJECT_PARAM(...) PARAM_ROW("object", TEXT, "An object's id, or its name from ph_name", __VA_ARGS__)
#define FRAME_PARAM PARAM_ROW("frame", INT, "The game's number for a frame. After a rollback, its last pass")
#define AT_PARAM PARAM_ROW("at", TIME, "The frame at this time. The latest where neither this nor `frame` is given")

const route trace_routes[] = {
    {"GET", "/traced", "The fields and objects that a world traces, and the gaps in its trace",
     PARAMS(WORLD_PARAM, FRAME_PARAM, AT_PARAM, PARAM_ROW("q", TEXT, "Part of an object's id, name or class"),
            LIMIT_PARAM),
     SCOPE_ONE_FILE, .query = query_traced},
    {"GET", "/writes", "Writes to fields, in time order",
     PARAMS(WORLD_PARAM, TRACED_OBJECT_PARAM(.is_required = false), PARAM_ROW("field", TEXTS, "Only these fields"),
            PARAM_ROW("stage", TEXT, "Only this stage's"), FRAME_PARAM, RANGE_PARAMS, PAGE_PARAMS),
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
            PARAM_ROW("frame_offset", INT, "Frame N of `a` is compared with frame N + frame_offset of `b`"),
            PARAM_ROW("field", TEXTS, "Only these fields"),
            PARAM_ROW("from_frame", INT, "The first frame of `a` to compare"),
            PARAM_ROW("to_frame", INT, "The last one")),
     SCOPE_SERVER, .handle = diff_worlds},
    {0},
};
