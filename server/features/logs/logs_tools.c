/* The MCP tool for logs. */
#include "server/mcp/replies.h"

static void write_log_line(buffer *out, const cJSON *row)
{
    append_row_start(out, row, "seq");
    append_field(out, " ", row, "channel", "");
    append_row_object(out, row);
    append_field(out, ": ", row, "text", "");
    append_row_stack(out, row);
}

static const tool tools[] = {
    {"logs", "Log lines in time order: seq, time, channel and text.", "GET", "/logs",
     TOOL_PARAMS("world", "channel", "severity", "object", "q", TOOL_PAGING), "{\"limit\":50}", .run = list_rows,
     .write_row = write_log_line, .problem_filter = "{\"severity\":[\"warning\",\"error\"],\"order\":\"desc\"}"},
    {0},
};

const feature_tools logs_tools = {.table = tools};
