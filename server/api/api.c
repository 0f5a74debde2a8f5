/* What a front end calls: it runs a request's route and makes a response of the answer, or waits for a change. */
#include "server/api/arguments.h"
#include "server/api/merge.h"
#include "server/api/processes.h"
#include "server/api/relay.h"
#include "server/api/shift.h"
#include "server/core/writer.h"

#define WAIT_STEP_NS (20 * NS_PER_MS)
#define GROWING_FILE_PERIOD_NS (500 * NS_PER_MS)

static const struct {
    int status;
    const char *code;
} failure_responses[] = {
    [FAILURE_NONE] = {500, "internal"},
    [FAILURE_INVALID] = {400, "invalid"},
    [FAILURE_UNAUTHORIZED] = {401, "unauthorized"},
    [FAILURE_FORBIDDEN] = {403, "forbidden"},
    [FAILURE_NOT_FOUND] = {404, "not_found"},
    [FAILURE_METHOD] = {405, "wrong_method"},
    [FAILURE_CONFLICT] = {409, "conflict"},
    [FAILURE_TOO_LARGE] = {413, "too_large"},
    [FAILURE_BAD_FILE] = {422, "bad_file"},
    [FAILURE_TIMEOUT] = {422, "time_limit"},
    [FAILURE_NOT_TICKING] = {503, "not_ticking"},
    [FAILURE_BUSY] = {503, "busy"},
    [FAILURE_SYSTEM] = {500, "internal"},
};

static const route *find_allowed_route(const api *self, const char *method, const char *path, failure *why)
{
    const route *found = route_find(method, path, why);
    if (found != NULL && found->changes_state && self->is_read_only) {
        fail_with(why, FAILURE_FORBIDDEN, "this server is read-only");
        return NULL;
    }
    return found;
}

bool api_admit(const api *self, const api_request *request, uint64_t *upload_bytes, failure *why)
{
    const route *found = find_allowed_route(self, request->method, request->path, why);
    *upload_bytes = 0;
    if (found == NULL) {
        return false;
    }
    *upload_bytes = found->upload_bytes;
    return true;
}

/* Returns an object with the value of the path's parameter, such as the 7 in /events/7. It is empty if there is
 * none. */
static cJSON *path_arguments(const route *called, const char *path)
{
    cJSON *given = cJSON_CreateObject();
    const char *brace = strchr(called->path, '{');
    if (brace != NULL) {
        char name[32];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(brace + 1, "}"), brace + 1);
        json_add(given, name, json_text(route_match_path(called, path)));
    }
    return given;
}

/* Finds the route, checks the arguments from the path, the query and the body, and runs it. Returns NULL on failure,
 * and if the route has put a file into the response. */
static cJSON *run(api_call *call, const char *method, const char *path, const cJSON *query, const cJSON *body)
{
    if (has_failed(call->why)) {
        return NULL;
    }
    const route *called = find_allowed_route(call->api, method, path, call->why);
    if (called == NULL) {
        return NULL;
    }
    if (called->media_type != NULL && call->response == NULL) {
        fail_with(call->why, FAILURE_INVALID, "%s gives a file, not JSON", called->path);
        return NULL;
    }
    call->called = called;
    processes_begin_request(call->api);
    cJSON *in_path = path_arguments(called, path);
    call->arguments = cJSON_CreateObject();
    bool is_valid = arguments_add(call, called, in_path) && arguments_add(call, called, query) &&
                    arguments_add(call, called, body) && arguments_complete(call, called);
    cJSON *answer = is_valid ? merge_run(call, called) : NULL;
    processes_end_request(call->api);
    sources_remove_closed_copies(call->api);
    cJSON_Delete(in_path);
    cJSON_Delete(call->arguments);
    if (has_failed(call->why)) {
        cJSON_Delete(answer);
        return NULL;
    }
    if (answer == NULL && call->response != NULL && call->response->media_type == NULL) {
        call->response->media_type = called->media_type;
    }
    /* A route that has not failed, and gives neither JSON nor a file, could not allocate its answer. */
    if (answer == NULL && (call->response == NULL || call->response->media_type == NULL)) {
        fail_out_of_memory(call->why);
    }
    return answer;
}

cJSON *api_ask(api *self, const char *method, const char *path, const cJSON *arguments, failure *why)
{
    return run(&(api_call){.api = self, .why = why}, method, path, NULL, arguments);
}

void api_handle(api *self, const api_request *request, api_response *response)
{
    failure why = {0};
    *response = (api_response){.status = 200};
    if (self->has_game) {
        writer_catch_up();
    }
    cJSON *query = arguments_decode_query(request->query, &why);
    cJSON *body = NULL;
    if (request->body_size > 0) {
        body = json_parse(request->body, request->body_size, "the request body", &why);
    }
    api_call call = {
        .api = self, .why = &why, .response = response, .request = request, .upload_path = request->upload_path};
    api_source as_asked = {0};
    relay_begin_serving(query, &as_asked, &why);
    response->json = run(&call, request->method, request->path, query, body);
    if (relay_end_serving() && response->json != NULL) {
        shift_answer(call.called->answer, response->json, &as_asked);
    }
    cJSON_Delete(query);
    cJSON_Delete(body);
    if (has_failed(&why)) {
        api_response_free(response);
        api_respond_failure(response, &why);
    } else if (response->json != NULL) {
        response->media_type = "application/json";
    }
}

void api_respond_failure(api_response *response, const failure *why)
{
    *response = (api_response){
        .status = failure_responses[why->kind].status, .media_type = "application/json", .json = cJSON_CreateObject()};
    cJSON *error = json_add(response->json, "error", cJSON_CreateObject());
    json_add(error, "code", json_text(failure_responses[why->kind].code));
    json_add(error, "message", json_text(why->message));
}

failure_kind api_failure_of_code(const char *code)
{
    for (size_t kind = FAILURE_INVALID; kind < COUNT_OF(failure_responses); kind++) {
        if (strcmp(failure_responses[kind].code, code) == 0) {
            return (failure_kind)kind;
        }
    }
    return FAILURE_SYSTEM;
}

void api_response_free(api_response *response)
{
    if (response->file_path.size > 0) {
        os_file_remove(buffer_text(&response->file_path));
    }
    if (response->stream != NULL) {
        fclose(response->stream);
    }
    cJSON_Delete(response->json);
    buffer_free(&response->body);
    buffer_free(&response->file_path);
    buffer_free(&response->download_name);
    *response = (api_response){0};
}

/* ---- The revision, by which a viewer learns that there is something new to ask for ---- */

/* Adding a file counts as a change. A file that another process writes is taken to change twice a second. */
static uint64_t revision_of_files(api *self)
{
    size_t count = atomic_load(&self->source_count);
    for (size_t i = 0; i < count; i++) {
        const api_source *source = self->sources[i];
        if (source->is_growing && !source->is_closed) {
            return count + (uint64_t)(os_monotonic_ns() / GROWING_FILE_PERIOD_NS);
        }
    }
    return count;
}

uint64_t api_wait_for_change(api *self, uint64_t seen, int64_t timeout_ns)
{
    int64_t until_ns = os_monotonic_ns() + timeout_ns;
    if (self->has_game && timeout_ns > 0) {
        writer_be_eager(timeout_ns);
    }
    for (;;) {
        uint64_t commits = self->has_game ? writer_wait_for_commit(0, 0) : 0;
        uint64_t revision = commits + revision_of_files(self) + atomic_load(&self->edits);
        /* Two servers that show each other would otherwise keep changing each other's revision. */
        if (!relay_is_serving()) {
            revision += atomic_load(&self->process_changes);
        }
        if (revision != seen || atomic_load(&self->is_interrupted) || os_monotonic_ns() >= until_ns) {
            return revision;
        }
        if (self->has_game) {
            writer_wait_for_commit(commits, WAIT_STEP_NS);
        } else {
            os_sleep_ns(WAIT_STEP_NS);
        }
    }
}
