/* The MCP tools for the running game's console commands and variables. */
#include "server/features/commands/commands_tools.h"
#include "server/mcp/replies.h"

static void show_commands(tool_call *call)
{
    cJSON *commands = tool_ask(call);
    cJSON *variables = tool_get(call, "/variables", NULL);
    buffer_append_text(&call->text, "# commands");
    const cJSON *it;
    cJSON_ArrayForEach (it, json_get(commands, "commands")) {
        append_member(&call->text, "\n", it, "usage");
        append_member(&call->text, ": ", it, "help");
    }
    buffer_append_text(&call->text, "\n# variables (\"NAME VALUE\" sets one)");
    cJSON_ArrayForEach (it, json_get(variables, "variables")) {
        append_member(&call->text, "\n", it, "name");
        append_member(&call->text, " = ", it, "value");
        append_member(&call->text, ": ", it, "help");
    }
    buffer_append_char(&call->text, '\n');
    cJSON_Delete(commands);
    cJSON_Delete(variables);
}

static void show_output(tool_call *call)
{
    cJSON *answer = tool_ask(call);
    const char *output = json_get_text(answer, "output", "");
    buffer_append_text(&call->text, *output != '\0' ? output : "Done.");
    cJSON_Delete(answer);
}

static const tool tools[] = {
    {"commands", "The console commands and variables of the running game.", "GET", "/commands", TOOL_PARAMS("world"),
     .run = show_commands, .refusal_without_control = COMMANDS_ARE_OFF},
    {"run_command", "Runs a console command in the running game, or prints or sets a variable.", "POST", "/commands",
     TOOL_PARAMS("line", "world"), .run = show_output, .refusal_without_control = COMMANDS_ARE_OFF,
     .changes_state = true},
    {0},
};

const feature_tools commands_tools = {.table = tools};
