/* What an MCP tool is made of: a route, and a function that puts its answer into words. A tool is a row in a table,
 * which a feature hands in through its feature_tools. */
#ifndef MCP_TOOLS_H
#define MCP_TOOLS_H

#include "server/api/route.h"
#include "server/mcp/mcp.h"

enum {
    MCP_REPLY_BYTES = 16 * 1024, /* The longest text of a reply. */
    MCP_HINT_BYTES = 512,        /* The part of that which is kept free for a last line on how to get more. */
};

typedef struct tool tool;

/* One call of a tool. Its `run` appends the reply to `text`, or sets `why`. */
typedef struct tool_call {
    const mcp_server *server;
    const tool *called;
    cJSON *arguments;  /* The route's arguments, with the tool's defaults filled in. */
    buffer text;       /* The reply. */
    size_t room_bytes; /* A list ends before the row that would take `text` past this. */
    failure why;
} tool_call;

struct tool {
    const char *name;
    const char *description;
    const char *method; /* With `path`, it names the route that the tool asks. */
    const char *path;
    const char *const *params; /* The names of the route's parameters that it offers. Made with TOOL_PARAMS. */
    const char *defaults;      /* A JSON object of arguments, or NULL. */
    void (*run)(tool_call *call);

    /* The rest is optional. */
    void (*write_row)(buffer *out, const cJSON *row); /* Writes one line, where `run` is list_rows. */
    void (*describe_more)(buffer *description);       /* Appends to the description. */
    const param *own_params; /* For a tool that has no route of its own, these stand in for the route's. */

    /* A tool with a filter has a section in the reply of `problems`. The filter is a JSON object of the arguments that
     * list only warnings and errors, newest first. */
    const char *problem_filter;
    /* Writes that section, and returns whether it left any out. Default: a line for each row, from `write_row`. */
    bool (*append_problems)(tool_call *call);

    /* A tool that acts on the running game is offered only where the user allows it. This is what it says otherwise. */
    const char *refusal_without_control;
    bool changes_state;
};

#define TOOL_PARAMS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* The names in RANGE_PARAMS and PAGE_PARAMS. */
#define TOOL_PAGING "from", "to", "limit", "after", "order"

/* What a feature adds to the MCP server. Its server_feature points to this. */
typedef struct feature_tools {
    const tool *table;  /* Ends with a row of zeros. */
    const char *advice; /* A sentence for the server's instructions on when to use these tools, or NULL. */
} feature_tools;

/* The tools that belong to no feature. */
extern const tool session_tools[];

/* Returns the tool at this index among all, or NULL past the last. */
const tool *tool_at(size_t index);
/* The route that a tool asks, or NULL where it has none of its own. */
const route *tool_route(const tool *self);
/* Returns the answer of the tool's route to the call's arguments, or NULL on failure. */
cJSON *tool_ask(tool_call *call);
/* Returns the answer of another GET route, or NULL on failure. */
cJSON *tool_get(tool_call *call, const char *path, const cJSON *arguments);

/* A method of the protocol returns its result, or NULL where the parameters are wrong. */
typedef cJSON *mcp_method(const mcp_server *self, const cJSON *params, failure *why);
mcp_method tools_list, tools_call;

#endif
