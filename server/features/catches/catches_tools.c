/* The MCP tools for catching a field's writers. */
#include "server/features/commands/commands_tools.h"
#include "server/mcp/replies.h"
#include "storage/features/catches/catch_queries.h"

#include <inttypes.h>

static void show_catch(tool_call *call)
{
    cJSON *answer = tool_ask(call);
    if (answer != NULL) {
        buffer_printf(&call->text, "Catch %" PRId64 ". ", json_get_int(answer, "id", 0));
        catch_append_text(&call->text, answer);
    }
    cJSON_Delete(answer);
}

static void write_catch(buffer *out, const cJSON *row)
{
    buffer_printf(out, "%" PRId64 " ", json_get_int(row, "id", 0));
    append_field(out, "", row, "world", ": ");
    buffer_append_text(out, json_get_text(row, "summary", ""));
}

#define NEEDS_CONTROL .refusal_without_control = COMMANDS_ARE_OFF, .changes_state = true

static const tool tools[] = {
    {"catch_start",
     "Records each write to a tracked field of the running game with its stack. `catch_writers` shows them.", "POST",
     "/catches", TOOL_PARAMS("world", "object", "field"), .run = show_catch, NEEDS_CONTROL},
    {"catch_stop", "Stops a catch, which frees its watchpoints.", "DELETE", "/catches/{id}", TOOL_PARAMS("id"),
     .run = show_catch, NEEDS_CONTROL},
    {"catches", "The fields whose writes are or were caught.", "GET", "/catches",
     TOOL_PARAMS("world", "limit", "after", "order"), "{\"limit\":50}", .run = list_rows, .write_row = write_catch},
    {"catch_writers", "The stacks that have written a caught field, with file and line.", "GET", "/catches/{id}",
     TOOL_PARAMS("id"), .run = show_catch},
    {0},
};

const feature_tools catches_tools = {
    .table = tools,
    .advice = "Where `why` or `diff` ends at a stage, `catch_start` finds the line that writes the field.",
};
