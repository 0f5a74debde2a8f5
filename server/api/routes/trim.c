/* The route for a stretch of the session as a file. */
#include "cut/trim.h"

#include "api/route.h"

typedef struct server_progress {
    progress progress;
    api *server;
} server_progress;

static bool is_still_serving(progress *self, double fraction)
{
    (void)fraction;
    return !atomic_load(&((server_progress *)self)->server->is_interrupted);
}

static cJSON *download_range(api_call *call)
{
    server_progress watcher = {{is_still_serving}, call->api};
    source_set_time_limit(call->file, SOURCE_NO_TIME_LIMIT);
    if (os_make_temp_file(&call->response->file_path, call->why)) {
        trim_session(call->file, call->arguments, buffer_text(&call->response->file_path), &watcher.progress);
    }
    const char *name = source_is_game(call->source) ? os_path_name(call->source->path) : call->source->label;
    const char *dot = strrchr(name, '.');
    buffer_printf(&call->response->download_name, "%.*s_trimmed.db",
                  (int)(dot != NULL ? (size_t)(dot - name) : strlen(name)), name);
    return NULL;
}

const route trim_routes[] = {
    {"GET", "/trim", "A range of the session as a small session file of its own",
     PARAMS(RANGE_PARAMS, PARAM_ROW("from_marker", TEXT, "Start at the first marker with this text"),
            PARAM_ROW("to_marker", TEXT, "End with the next marker with this text"),
            PARAM_ROW("world", WORLD, "Any world of the file that is meant")),
     SCOPE_ONE_FILE, .handle = download_range, .media_type = "application/vnd.sqlite3"},
    {0},
};
