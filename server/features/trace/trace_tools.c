/* The MCP tools for the write trace. */
#include "server/mcp/replies.h"
#include "storage/base/text.h"
#include "storage/features/trace/trace_queries.h"

static void show_traced(tool_call *call)
{
    buffer *out = &call->text;
    cJSON *traced = tool_ask(call);
    append_member(out, "World ", traced, "world_id");
    if (cJSON_IsNull(json_get(traced, "first_frame"))) {
        buffer_append_text(out, " has no write trace; ph_stage_begin, ph_track and PH_WROTE record one");
    }
    append_member(out, " is traced from frame ", traced, "first_frame");
    append_member(out, " to ", traced, "last_frame");
    const cJSON *fields = json_get(traced, "fields");
    const cJSON *it;
    cJSON_ArrayForEach (it, fields) {
        buffer_append_text(out, it == fields->child ? "\nFields: " : ", ");
        append_value(out, it);
    }
    const cJSON *globals = json_get(traced, "globals");
    cJSON_ArrayForEach (it, globals) {
        buffer_append_text(out, it == globals->child ? "\nGlobals, which need no `object`: " : ", ");
        append_value(out, it);
    }
    const cJSON *objects = json_get(traced, "objects");
    cJSON_ArrayForEach (it, objects) {
        append_member(out, "\n#", it, "object");
        append_member(out, " ", it, cJSON_IsNull(json_get(it, "object_class")) ? "layout" : "object_class");
        append_member(out, ": ", it, "object_name");
    }
    if (cJSON_GetArraySize(objects) < json_get_int(traced, "object_count", 0)) {
        append_member(out, "\nMore: `q` or a higher `limit` finds others of the ", traced, "object_count");
    }
    buffer_append_char(out, '\n');
    cJSON_Delete(traced);
}

static void show_why(tool_call *call)
{
    cJSON *answer = tool_ask(call);
    if (answer != NULL) {
        why_append_text(&call->text, answer, "", "a higher `limit`");
    }
    cJSON_Delete(answer);
}

static void show_diff(tool_call *call)
{
    cJSON *answer = tool_ask(call);
    diff_append_text(&call->text, answer, "a higher `limit`");
    const cJSON *note;
    cJSON_ArrayForEach (note, json_get(answer, "notes")) {
        buffer_printf(&call->text, "%s\n", text_or(note->valuestring, ""));
    }
    cJSON_Delete(answer);
}

static void show_objects(tool_call *call)
{
    cJSON *answer = tool_ask(call);
    if (answer != NULL) {
        tracked_append_text(&call->text, answer);
    }
    cJSON_Delete(answer);
}

static const tool tools[] = {
    {"traced", "The frames, fields and objects that `why` and `diff` can tell of in a world.", "GET", "/traced",
     TOOL_PARAMS("world", "frame", "q", "limit"), "{\"limit\":50}", .run = show_traced},
    {"objects",
     "A table of the game's objects of one layout at the end of a frame, with their fields, and the globals. It also "
     "lists the layouts.",
     "GET", "/tracked",
     TOOL_PARAMS("world", "layout", "frame", "where", "changed", "sort", "order", "field", "object", "offset", "limit"),
     "{\"limit\":20}", .run = show_objects},
    {"why",
     "Why a field of an object has its value: the changes that led to it, and what each stage of one frame did, "
     "including stages that ran and did not write it.",
     "GET", "/why", TOOL_PARAMS("world", "object", "field", "frame", "frames", "limit"), "{\"limit\":20}",
     .run = show_why},
    {"diff",
     "The first frame in which two worlds differ, with its differences, causes before effects. Where names repeat, as in two files, give "
     "the ids from `worlds`.",
     "GET", "/diff", TOOL_PARAMS("a", "b", "tolerance", "frame_offset", "field", "from_frame", "to_frame", "limit"),
     "{\"limit\":20}", .run = show_diff},
    {0},
};

const feature_tools trace_tools = {
    .table = tools,
    .advice =
        "For a wrong value, `traced` lists the objects and fields, `objects` finds those with certain values, `why` shows which stage of a frame wrote it "
        "and which did not, and `diff` finds where two runs part.",
};
