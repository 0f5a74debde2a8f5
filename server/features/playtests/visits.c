/* Opens a listed file once, and closes the one that has gone unused for longest. */
#include "server/features/playtests/visits.h"

#include "server/api/imports.h"
#include "server/api/runs.h"

/* Returns the run of a file that is shown already, or NULL. Another session may have taken that file's name since. */
static cJSON *find_run(api *self, const char *path, const char *session_id)
{
    open_sources open = sources_open(self);
    for (size_t i = 0; i < open.count; i++) {
        if (strcmp(open.items[i]->path, path) == 0) {
            cJSON *run = run_of_source(self, open.items[i], &(failure){0});
            if (strcmp(json_get_text(run, "session_id", ""), session_id) == 0) {
                open.items[i]->used_ns = os_monotonic_ns();
                return run;
            }
            cJSON_Delete(run);
        }
    }
    return NULL;
}

static void close_if_too_many(api *self)
{
    open_sources open = sources_open(self);
    size_t visited_count = 0;
    api_source *oldest = NULL;
    for (size_t i = 0; i < open.count; i++) {
        api_source *it = open.items[i];
        visited_count += it->is_visited;
        if (it->is_visited && (oldest == NULL || it->used_ns < oldest->used_ns)) {
            oldest = it;
        }
    }
    if (visited_count > API_MAX_VISITED) {
        source_close(self, oldest);
    }
}

static cJSON *add_run(api *self, const char *path, failure *why)
{
    api_source *added = sources_add_file(self, path, true, why);
    if (added == NULL) {
        return NULL;
    }
    source_align(self, added, why);
    cJSON *run = run_of_source(self, added, why);
    if (has_failed(why)) {
        source_close(self, added);
        cJSON_Delete(run);
        run = NULL;
    }
    close_if_too_many(self);
    atomic_fetch_add(&self->edits, 1);
    return run;
}

cJSON *visit_run(api *self, const char *path, const char *session_id, failure *why)
{
    buffer absolute = {0}; /* A path that is a link is shown under its target's. */
    cJSON *run = NULL;
    if (os_append_absolute_path(&absolute, path, why)) {
        os_lock(&self->visiting);
        run = find_run(self, buffer_text(&absolute), session_id);
        run = run != NULL ? run : add_run(self, path, why);
        os_unlock(&self->visiting);
    }
    buffer_free(&absolute);
    return run;
}
