/* The MCP tools for events, spans and markers. */
#include "server/mcp/replies.h"

static void write_event(buffer *out, const cJSON *row)
{
    append_row_start(out, row, "seq");
    append_field(out, " ", row, "source", "");
    append_field(out, "/", row, "category", "");
    append_row_object(out, row);
    append_field(out, ": ", row, "text", "");
    append_field(out, " -> ", row, "end_text", "");
    append_row_stack(out, row);
    if (cJSON_IsNull(json_get(row, "end_ns"))) {
        buffer_append_text(out, " [span, not ended]");
    } else if (json_get(row, "end_ns") != NULL) {
        buffer_printf(out, " [span, %.3f ms]", (double)json_get_int(row, "duration_ns", 0) / 1e6);
    }
}

static void show_event(tool_call *call)
{
    static const char *const keys[] = {"kind",     "time_ns",  "end_ns", "world",       "frame",        "source",
                                       "category", "severity", "object", "object_name", "object_class", "thread",
                                       "file",     "line",     "text",   "end_text",    "payload",      "stack_id"};
    cJSON *event = tool_ask(call);
    append_member(&call->text, "seq: ", event, "seq");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        char label[32];
        snprintf(label, sizeof label, "\n%s: ", keys[i]);
        append_member(&call->text, label, event, keys[i]);
    }
    const cJSON *attachment;
    cJSON_ArrayForEach (attachment, json_get(event, "attachments")) {
        append_member(&call->text, "\nattached: ", attachment, "name");
    }
    buffer_append_char(&call->text, '\n');
    cJSON_Delete(event);
}

static const tool tools[] = {
    {"events",
     "Events, markers and spans in time order, a line each: seq, time, world, frame, source/category and text.", "GET",
     "/events", TOOL_PARAMS("world", "source", "category", "severity", "object", "q", "kind", TOOL_PAGING),
     "{\"limit\":50,\"kind\":[\"event\",\"marker\",\"span\"]}", .run = list_rows, .write_row = write_event,
     .problem_filter = "{\"severity\":[\"warning\",\"error\"],\"kind\":[\"event\",\"span\"],\"order\":\"desc\"}"},
    {"event", "One event, marker or span in full, with its call site and payload.", "GET", "/events/{seq}",
     TOOL_PARAMS("seq"), .run = show_event},
    {0},
};

const feature_tools timeline_tools = {.table = tools};
