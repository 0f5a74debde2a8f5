/* Routes for the sessions in the viewer's folders, or in the folder that the game records into. */
#include "server/api/route.h"
#include "server/api/runs.h"
#include "server/features/playtests/folder_index.h"
#include "server/features/playtests/listed_file.h"
#include "server/features/playtests/visits.h"

/* clang-format off */
static const answer_type listed_type = RECORD_TYPE("ListedSession",
    FIELD("file", &text_type),
    FIELD("path", &text_type),
    FIELD("bytes", &int_type),
    FIELD("state", CHOICE_OF(listed_state_names)),
    FIELD("problem", &text_type, MAY_BE_NULL, .help = "Why it cannot be read, or what may be missing from it"),
    FIELD("is_copy", &bool_type, .help = "Another file has the same session, and counts in its place"),
    FIELD("id", &text_type, MAY_BE_ABSENT, .help = "This and the rest are absent for a file that cannot be read"),
    FIELD("app", &text_type, MAY_BE_ABSENT),
    FIELD("build", &text_type, MAY_BE_ABSENT),
    FIELD("platform", &text_type, MAY_BE_ABSENT),
    FIELD("format_version", &int_type, MAY_BE_ABSENT),
    FIELD("started_unix_ms", &int_type, MAY_BE_ABSENT),
    FIELD("duration_ns", &int_type, MAY_BE_ABSENT),
    FIELD("ended", &text_type, MAY_BE_ABSENT, MAY_BE_NULL),
    FIELD("dropped", &int_type, MAY_BE_ABSENT),
    FIELD("pinned", &bool_type, MAY_BE_ABSENT),
    FIELD("notes", &int_type, MAY_BE_ABSENT),
    FIELD("note", &text_type, MAY_BE_ABSENT, MAY_BE_NULL, .help = "The start of the first note"),
    FIELD("errors", &int_type, MAY_BE_ABSENT, MAY_BE_NULL, .help = "This and the rest are null while the game runs"),
    FIELD("frames", &int_type, MAY_BE_ABSENT, MAY_BE_NULL),
    FIELD("median_frame_ns", &int_type, MAY_BE_ABSENT, MAY_BE_NULL),
    FIELD("p99_frame_ns", &int_type, MAY_BE_ABSENT, MAY_BE_NULL));

static const answer_type reading_type = RECORD_TYPE(NULL,
    FIELD("folders", LIST_OF(&text_type)),
    FIELD("files", &int_type),
    FIELD("pending", &int_type, .help = "How many of the files have not been read within `within_ms`"));

static const answer_type list_type = RECORD_TYPE("SessionList",
    FIELD("sessions", LIST_OF(&listed_type)),
    FIELD("matches", &int_type),
    FIELDS_OF(&reading_type));

static const answer_type example_type = RECORD_TYPE("SessionExample",
    FIELD("session", &text_type, .help = "For POST /sessions/open. The ids and the time are its file's own"),
    FIELD("build", &text_type),
    FIELD("world", &text_type, MAY_BE_NULL, .help = "The one whose frames were measured"),
    FIELD("time_ns", &int_type, MAY_BE_NULL, .help = "For a crash, the end of the last frame before it"),
    FIELD("seq", &int_type, MAY_BE_NULL),
    FIELD("world_id", &int_type, MAY_BE_NULL, .help = "Null if `seq` is that of a log line"));

static const answer_type build_type = RECORD_TYPE("PlaytestBuild",
    FIELD("app", &text_type),
    FIELD("build", &text_type),
    FIELD("previous_build", &text_type, MAY_BE_NULL),
    FIELD("first_started_unix_ms", &int_type),
    FIELD("sessions", &int_type),
    FIELD("crashed", &int_type),
    FIELD("hung", &int_type),
    FIELD("errors", &int_type),
    FIELD("frames", &int_type),
    FIELD("median_frame_ns", &int_type, MAY_BE_NULL),
    FIELD("p99_frame_ns", &int_type, MAY_BE_NULL),
    FIELD("worst_frame_ns", &int_type, MAY_BE_NULL),
    FIELD("median_change_percent", &number_type, MAY_BE_NULL, .help = "Against the previous build"),
    FIELD("p99_change_percent", &number_type, MAY_BE_NULL),
    FIELD("example", &example_type));

static const answer_type share_type = RECORD_TYPE(NULL,
    FIELD("build", &text_type),
    FIELD("count", &int_type),
    FIELD("sessions", &int_type));

static const answer_type frame_type = RECORD_TYPE(NULL,
    FIELD("function", &text_type),
    FIELD("file", &text_type, MAY_BE_NULL),
    FIELD("line", &int_type, MAY_BE_NULL),
    FIELD("module", &text_type, MAY_BE_NULL));

static const answer_type group_type = RECORD_TYPE("PlaytestGroup",
    FIELD("keys", LIST_OF(&text_type), .help = "For `finding` in GET /sessions"),
    FIELD("app", &text_type),
    FIELD("count", &int_type),
    FIELD("sessions", &int_type),
    FIELD("function", &text_type, MAY_BE_NULL, .help = "The game's innermost one, for a crash or a hang"),
    FIELD("file", &text_type, MAY_BE_NULL, .help = "This, the line, the text and the frames are the example's"),
    FIELD("line", &int_type, MAY_BE_NULL),
    FIELD("text", &text_type),
    FIELD("first_build", &text_type),
    FIELD("last_build", &text_type),
    FIELD("builds", LIST_OF(&share_type)),
    FIELD("frames", LIST_OF(&frame_type)),
    FIELD("example", &example_type));

static const answer_type findings_type = RECORD_TYPE("PlaytestFindings",
    FIELD("counted_sessions", &int_type),
    FIELD("left_out", MAP_OF(&int_type), .help = "How many files are not counted, by their state or as a `copy`"),
    FIELD("builds", LIST_OF(&build_type), .help = "Each app's, in the order in which they first ran"),
    FIELD("crashes", LIST_OF(&group_type), .help = "The commonest comes first"),
    FIELD("hangs", LIST_OF(&group_type)),
    FIELD("errors", LIST_OF(&group_type)),
    FIELD("more_crashes", &int_type, .help = "How many groups are left out of a full list"),
    FIELD("more_hangs", &int_type),
    FIELD("more_errors", &int_type),
    FIELDS_OF(&reading_type));
/* clang-format on */

/* Runs `answer` on the index once that is up to date. */
static cJSON *ask_index(api_call *call, cJSON *(*answer)(api_call *call, folder_index *index))
{
    call_progress watcher = call_progress_of(call);
    folder_request request = {.folders = call->api->folders.items,
                              .folder_count = call->api->folders.count,
                              .progress = &watcher.progress,
                              .within_ns = json_get_int(call->arguments, "within_ms", 0) * NS_PER_MS};
    folder_index index;
    cJSON *result = folder_index_open(&index, &request, call->why) ? answer(call, &index) : NULL;
    folder_index_close(&index, call->why);
    return result;
}

static cJSON *with_reading(cJSON *answer, const api *self, const folder_index *index)
{
    cJSON *folders = json_add(answer, "folders", cJSON_CreateArray());
    for (size_t i = 0; i < self->folders.count; i++) {
        json_push(folders, json_text(self->folders.items[i]));
    }
    json_add(answer, "files", json_int(index->file_count));
    json_add(answer, "pending", json_int(index->pending_count));
    return answer;
}

static cJSON *answer_list(api_call *call, folder_index *index)
{
    json_set(call->arguments, "limit", json_int(json_get_int(call->arguments, "limit", PAGE_DEFAULT_LIMIT)));
    cJSON *answer = cJSON_CreateObject();
    json_add(answer, "sessions", folder_index_list(index, call->arguments));
    json_add(answer, "matches", json_int(folder_index_count(index, call->arguments)));
    return with_reading(answer, call->api, index);
}

static cJSON *answer_findings(api_call *call, folder_index *index)
{
    return with_reading(folder_index_findings(index), call->api, index);
}

/* ---- Opening a listed file ---- */

static cJSON *open_file(api_call *call, const cJSON *listed)
{
    const char *path = json_get_text(listed, "path", "");
    const char *id = json_get_text(listed, "id", NULL);
    if (id == NULL) {
        fail_with(call->why, FAILURE_BAD_FILE, "cannot open %s: %s", path, json_get_text(listed, "problem", ""));
        return NULL;
    }
    return visit_run(call->api, path, id, call->why);
}

/* Only a file of the list can be opened. Of those with one id, the one that counts is taken. */
static cJSON *answer_open(api_call *call, folder_index *index)
{
    if (*json_get_text(call->arguments, "session", "") == '\0' && json_get(call->arguments, "path") == NULL) {
        fail_with(call->why, FAILURE_INVALID, "give a `session` or a `path`");
        return NULL;
    }
    cJSON *matches = folder_index_list(index, call->arguments);
    const cJSON *chosen = cJSON_GetArrayItem(matches, 0);
    const cJSON *it;
    cJSON_ArrayForEach (it, matches) {
        if (strcmp(json_get_text(it, "id", ""), json_get_text(chosen, "id", "")) != 0) {
            fail_with(call->why, FAILURE_CONFLICT, "the ids of several sessions start like that; give more digits");
        } else if (!argument_flag(it, "is_copy")) {
            chosen = it;
        }
    }
    if (chosen == NULL) {
        fail_with(call->why, FAILURE_NOT_FOUND, "there is no such session in this server's folders");
    }
    cJSON *run = has_failed(call->why) ? NULL : open_file(call, chosen);
    cJSON_Delete(matches);
    return run;
}

static cJSON *list_sessions(api_call *call)
{
    return ask_index(call, answer_list);
}

static cJSON *get_findings(api_call *call)
{
    return ask_index(call, answer_findings);
}

static cJSON *open_session(api_call *call)
{
    return ask_index(call, answer_open);
}

#define SESSION_PARAM PARAM_ROW("session", TEXT, "A session's id, or its start, as it ends the file's name")
#define WITHIN_PARAM                                                                                          \
    PARAM_ROW("within_ms", INT, "Answer after about this long, even if files are still to be read", .min = 1, \
              .max = 60000)

static const route routes[] = {
    {"GET", "/sessions", "The files in the viewer's folders, or in the game's own, open or not",
     PARAMS(PARAM_ROW("q", TEXT, "Part of the file's name, the app, the build or the first note"),
            PARAM_ROW("app", TEXT, "Only this app"), PARAM_ROW("build", TEXT, "Only this build"),
            PARAM_ROW("ended", TEXT, "Only this ending or state, such as crashed or running"),
            PARAM_ROW("pinned", BOOL, "Only those that are pinned, or are not"), SESSION_PARAM,
            PARAM_ROW("finding", TEXTS, "Only those in a group: its list and one of its keys, as in crashes:KEY"),
            PARAM_ROW("sort", CHOICE, "By when they started, by default", .choices = folder_sort_names),
            PARAM_ROW("order", CHOICE, "Descending by default", .choices = order_names), LIMIT_PARAM,
            PARAM_ROW("offset", INT, "How many to skip", .min = 0, .max = INT32_MAX), WITHIN_PARAM),
     SCOPE_SERVER, .answer = &list_type, .handle = list_sessions},
    {"GET", "/sessions/findings", "Crashes and hangs by stack, errors by call site and frame time by build",
     PARAMS(WITHIN_PARAM), SCOPE_SERVER, .answer = &findings_type, .handle = get_findings},
    {"POST", "/sessions/open", "Shows a listed session as one more run, after recovering it if it needs that",
     PARAMS(SESSION_PARAM, PARAM_ROW("path", TEXT, "Or a listed file's path")), SCOPE_SERVER, .answer = &run_type,
     .handle = open_session, .changes_state = true},
    {0},
};

const feature_routes playtests_routes = {.tables = ROUTE_TABLES(routes)};
