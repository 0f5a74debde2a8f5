/* What other features' MCP tools share with those for commands. */
#ifndef COMMANDS_COMMANDS_TOOLS_H
#define COMMANDS_COMMANDS_TOOLS_H

/* The refusal of a tool that acts on the game. */
#define COMMANDS_ARE_OFF                                                     \
    "commands are off. They need a running game that is not read-only, and " \
    "ph_config.mcp_commands or `porthole mcp --allow-commands`"

#endif
