/* The MCP tools for a stack and for the crash. */
#include "server/mcp/replies.h"
#include "storage/features/stacks/stack_queries.h"

static void show_stack(tool_call *call)
{
    cJSON *stack = tool_ask(call);
    stack_append_text(&call->text, stack);
    cJSON_Delete(stack);
}

static void append_crash(buffer *out, const cJSON *crash)
{
    append_seconds(out, json_get_int(crash, "time_ns", 0));
    append_field(out, " ", crash, "cause", "\n");
    if (cJSON_IsObject(json_get(crash, "stack"))) {
        stack_append_text(out, json_get(crash, "stack"));
    } else {
        buffer_printf(out, "%s\n", json_get_text(crash, "stack_text", "No stack was recorded."));
    }
    const cJSON *it;
    cJSON_ArrayForEach (it, json_get(crash, "zones")) {
        append_field(out, "In zone ", it, "name", "\n");
    }
    if (cJSON_GetArraySize(json_get(crash, "last_lines")) > 0) {
        buffer_append_text(out, "Last lines:\n");
    }
    cJSON_ArrayForEach (it, json_get(crash, "last_lines")) {
        append_row_start(out, it, "seq");
        append_field(out, " ", it, "channel", "");
        append_field(out, ": ", it, "text", "");
        buffer_append_char(out, '\n');
    }
}

static void show_crash(tool_call *call)
{
    cJSON *answer = tool_ask(call);
    if (cJSON_IsObject(json_get(answer, "crash"))) {
        append_crash(&call->text, json_get(answer, "crash"));
    } else {
        buffer_append_text(&call->text, "No crash was recorded.\n");
    }
    cJSON_Delete(answer);
}

static const tool tools[] = {
    {"stack", "The call stack of a row that ends in [stack ID], with functions, files and lines.", "GET",
     "/stacks/{id}", TOOL_PARAMS("id"), .run = show_stack},
    {"crash", "How the game crashed: the cause, the stack with files and lines, open zones and the last log lines.",
     "GET", "/crash", TOOL_PARAMS("world"), .run = show_crash},
    {0},
};

const feature_tools stacks_tools = {.table = tools};
