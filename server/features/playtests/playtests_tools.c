/* The MCP tools for a folder of sessions. */
#include "server/features/playtests/folder_index.h"
#include "server/mcp/replies.h"
#include "storage/features/playtests/playtest.h"

#include <inttypes.h>

enum { MAX_GROUPS = 20 };

static bool has_folder(tool_call *call, const cJSON *answer)
{
    if (answer != NULL && cJSON_GetArraySize(json_get(answer, "folders")) == 0) {
        fail_with(&call->why, FAILURE_CONFLICT, "this server has no folder of sessions; run `porthole mcp FOLDER`");
    }
    return !has_failed(&call->why);
}

static void list_sessions(tool_call *call)
{
    cJSON *answer = tool_ask(call);
    if (has_folder(call, answer)) {
        int64_t offset = json_get_int(call->arguments, "offset", 0);
        int64_t matches = json_get_int(answer, "matches", 0);
        buffer_printf(&call->text, "%" PRId64 " of %" PRId64 " files match\n", matches,
                      json_get_int(answer, "files", 0));
        const cJSON *session = cJSON_GetArrayItem(json_get(answer, "sessions"), 0);
        for (; session != NULL; session = session->next, offset++) {
            size_t size_before = call->text.size;
            playtest_append_session(&call->text, session);
            buffer_append_char(&call->text, '\n');
            if (call->text.size > call->room_bytes) {
                call->text.size = size_before;
                break;
            }
        }
        if (offset < matches) {
            buffer_printf(&call->text, "More: call again with offset=%" PRId64 "\n", offset);
        }
    }
    cJSON_Delete(answer);
}

static void tell_findings(tool_call *call)
{
    cJSON *answer = tool_ask(call);
    for (int groups = MAX_GROUPS; groups > 0 && has_folder(call, answer); groups /= 2) {
        buffer_clear(&call->text);
        playtest_append_text(&call->text, answer, groups);
        folder_append_left_out(&call->text, answer);
        if (call->text.size <= call->room_bytes) {
            break;
        }
    }
    cJSON_Delete(answer);
}

static void open_session(tool_call *call)
{
    cJSON *run = tool_ask(call);
    cJSON *worlds = run != NULL ? tool_get(call, "/worlds", NULL) : NULL;
    buffer_printf(&call->text,
                  "%s is open. Give the other tools one of its worlds by id:", json_get_text(run, "name", ""));
    const cJSON *world;
    cJSON_ArrayForEach (world, json_get(worlds, "worlds")) {
        if (json_get_int(world, "run_id", -1) == json_get_int(run, "id", 0)) {
            buffer_printf(&call->text, "\n%" PRId64 " ", json_get_int(world, "id", 0));
            append_clipped(&call->text, json_get_text(world, "name", ""));
        }
    }
    buffer_append_char(&call->text, '\n');
    cJSON_Delete(worlds);
    cJSON_Delete(run);
}

static const tool tools[] = {
    {"sessions", "The runs in the folder, newest first: their build, ending, errors and frame time.", "GET",
     "/sessions", TOOL_PARAMS("q", "build", "ended", "sort", "order", "limit", "offset"), "{\"limit\":30}",
     .run = list_sessions},
    {"findings", "Across the folder's runs: crashes, hangs and errors with their first build, and frame time by build.",
     "GET", "/sessions/findings", (const char *const[]){NULL}, .run = tell_findings},
    {"open_session", "Lets the other tools read one of the folder's runs.", "POST", "/sessions/open",
     TOOL_PARAMS("session"), .run = open_session},
    {0},
};

const feature_tools playtests_tools = {.table = tools};
