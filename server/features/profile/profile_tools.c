/* The MCP tools for the profile. */
#include "server/mcp/replies.h"
#include "storage/features/profile/profile_text.h"

#include <inttypes.h>

static void show(tool_call *call, profile_text_function *append)
{
    cJSON *answer = tool_ask(call);
    if (answer != NULL) {
        append(&call->text, answer);
        append_unknowns(&call->text, answer);
    }
    int64_t continue_ns;
    if (json_as_int(json_get(answer, "continue_ns"), &continue_ns)) {
        bool is_backwards = strcmp(json_get_text(call->arguments, "sort", ""), "latest") == 0;
        buffer_printf(&call->text, "More: call again with %s=%" PRId64 "\n", is_backwards ? "to" : "from", continue_ns);
    }
    cJSON_Delete(answer);
}

static void show_statistics(tool_call *call)
{
    show(call, append_statistics);
}

static void show_slow_frame(tool_call *call)
{
    show(call, append_slow_frame);
}

static void show_call_tree(tool_call *call)
{
    show(call, append_call_tree);
}

static void show_zones(tool_call *call)
{
    show(call, append_zone_search);
}

static void show_histogram(tool_call *call)
{
    show(call, append_zone_histogram);
}

static void show_comparison(tool_call *call)
{
    show(call, append_comparison);
}

#define EXTENT "world", "frame", "from", "to"

static const tool tools[] = {
    {"profile", "Frame times, the longest frames, and the zones with most self time, in a frame, a range or the run.",
     "GET", "/profile/statistics", TOOL_PARAMS(EXTENT, "q", "limit"), "{\"limit\":30}", .run = show_statistics},
    {"slow_frame",
     "Why a frame was slow: what grew against the typical frame, and whether that was work or waiting. Without "
     "`frame`, the longest.",
     "GET", "/profile/slow-frame", TOOL_PARAMS("world", "frame"), .run = show_slow_frame},
    {"call_tree", "Zones as a call tree: top down by thread, or bottom up from each zone to its callers.", "GET",
     "/profile/tree", TOOL_PARAMS(EXTENT, "direction", "limit"), "{\"limit\":60}", .run = show_call_tree},
    {"zones", "Single instances of zones, with their text and object, the longest first.", "GET", "/profile/search",
     TOOL_PARAMS(EXTENT, "q", "name", "object", "min_ns", "sort", "limit"), "{\"limit\":20}", .run = show_zones},
    {"zone_histogram", "How the durations of one zone's instances are spread, and its slowest instance.", "GET",
     "/profile/histogram", TOOL_PARAMS("name", EXTENT), .run = show_histogram},
    {"compare_profiles",
     "Which zones are slower or faster in `world` than in `base`, with noise told from change. For two files, give the "
     "ids from `worlds`.",
     "GET", "/profile/compare", TOOL_PARAMS("base", "world", "percent"), .run = show_comparison},
    {0},
};

const feature_tools profile_tools = {
    .table = tools,
    .advice = "For a slow game, `profile` lists the longest frames and the costliest zones, and `slow_frame` says what "
              "grew in one frame.",
};
