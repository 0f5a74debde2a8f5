/* Choosing the files and processes that a request is for, and running its route on each.
 *
 * For each source, the arguments are shifted into its own ids and times, the route runs on its file or is relayed to
 * its process, and the answer is shifted back and joined to those so far. Sources are asked one after another, on the
 * request's thread. */
#include "server/api/merge.h"

#include "server/api/horizon.h"
#include "server/api/join.h"
#include "server/api/processes.h"
#include "server/api/relay.h"
#include "server/api/shift.h"
#include "server/core/clock.h"

static cJSON *run_on_file(const api_call *whole, const route *called, api_source *source, cJSON *arguments)
{
    api_connection *connection = source_connect(whole->api, source, whole->why);
    cJSON *answer = NULL;
    if (connection != NULL) {
        api_call call = *whole;
        call.arguments = arguments;
        call.source = source;
        call.file = connection->file;
        answer = called->handle != NULL ? called->handle(&call) : called->query(call.file, arguments);
    }
    source_disconnect(source, connection, whole->why);
    shift_answer(called->answer, answer, source);
    return answer;
}

/* Sets `is_missing` where a process did not answer. A process that ends during the request is read from its file. */
static cJSON *run_on(const api_call *whole, const route *called, api_source *source, cJSON *arguments, bool *is_missing)
{
    if (source->process != NULL && process_is_running(source->process)) {
        failure why = {0};
        cJSON *answer = relay_ask(source->process, called, arguments, whole->response, is_missing, &why);
        if (!*is_missing || atomic_load(&source->process->state) != PROCESS_ENDED) {
            if (has_failed(&why)) {
                fail_as(whole->why, &why);
            }
            return answer;
        }
        *is_missing = false;
    }
    if (source->process != NULL && called->scope == SCOPE_GAME) {
        fail_with(whole->why, FAILURE_CONFLICT, "%s has ended", source->label);
        return NULL;
    }
    return run_on_file(whole, called, source, arguments);
}

cJSON *merge_run_on(const api_call *call, const route *called, api_source *source, cJSON *arguments)
{
    return run_on(call, called, source, arguments, &(bool){false});
}

/* The sources that one request runs on. */
typedef struct source_list {
    size_t count;
    api_source *items[API_MAX_SOURCES + MAX_PROCESSES];
    bool has_process;
    /* These are horizons, as horizon.h explains. Each is NO_HORIZON where it does not apply. */
    int64_t asked_ns;    /* When the request began. It limits the games that share this machine's clock. */
    int64_t complete_ns; /* It limits every source, because one game's writer or clock is behind. */
    int64_t reported_ns; /* The earliest `complete_ns` that a game has reported so far. */
} source_list;

static bool has_ids(const cJSON *arguments, const route *called)
{
    for (const param *it = called->params; it != NULL && it->name != NULL; it++) {
        bool is_id =
            it->type == PARAM_ID || it->type == PARAM_IDS || it->type == PARAM_WORLD || it->type == PARAM_WORLDS;
        if (is_id && json_get(arguments, it->name) != NULL) {
            return true;
        }
    }
    return false;
}

/* Adds the source unless the arguments' ids and worlds all lie in other sources. */
static bool add_if_asked(source_list *list, const api_call *call, const route *called, api_source *source)
{
    cJSON *arguments = own_arguments(call->arguments, called, source);
    if (arguments != NULL) {
        list->items[list->count++] = source;
    }
    cJSON_Delete(arguments);
    return arguments != NULL;
}

/* Another process is included only if an id or a world picks it, or if it stands in for the server's own game. */
static void choose_sources(source_list *list, const api_call *call, const route *called)
{
    open_sources visible = sources_visible(call->api);
    if (called->scope == SCOPE_GAME) {
        visible.count = call->api->has_game ? 1 : 0;
    }
    for (size_t i = 0; i < visible.count; i++) {
        add_if_asked(list, call, called, visible.items[i]);
    }
    process_list processes = processes_list(call->api);
    for (size_t i = 0; i < processes.count; i++) {
        if (processes.items[i]->stands_in || has_ids(call->arguments, called)) {
            list->has_process |= add_if_asked(list, call, called, &processes.items[i]->source);
        }
    }
}

static int64_t earlier(int64_t a_ns, int64_t b_ns)
{
    return a_ns < b_ns ? a_ns : b_ns;
}

static int64_t horizon_for(const source_list *list, const api_source *source)
{
    bool shares_clock = source_is_game(source) || (source->process != NULL && source->process->announcement != NULL);
    return shares_clock ? earlier(list->complete_ns, list->asked_ns) : list->complete_ns;
}

/* Returns one source's part of an answer. A process that hangs is added to `missing`, so that it does not spoil the
 * parts of the others. The request fails only where no source answers. */
static cJSON *run_part(api_call *whole, const route *called, const source_list *list, size_t index, cJSON *missing)
{
    api_source *source = list->items[index];
    failure why = {0};
    api_call call = *whole;
    call.why = &why;
    bool is_missing = false;
    bool has_others = list->has_process && list->count > 1;
    cJSON *arguments = own_arguments(whole->arguments, called, source);
    int64_t horizon_ns = horizon_for(list, source);
    if (horizon_ns != NO_HORIZON) {
        horizon_limit_arguments(arguments, horizon_ns - atomic_load(&source->offset_ns));
    }
    cJSON *part = run_on(&call, called, source, arguments, &is_missing);
    if (has_others && why.kind == FAILURE_NOT_TICKING && called->handle_without_tick != NULL) {
        why.kind = FAILURE_NONE;
        call.source = source;
        call.arguments = arguments;
        part = called->handle_without_tick(&call);
    }
    if (horizon_ns != NO_HORIZON && part != NULL && !page_of(arguments).descending) {
        horizon_limit_page(called->answer, part, horizon_ns);
    }
    cJSON_Delete(arguments);
    if (is_missing && (size_t)cJSON_GetArraySize(missing) + 1 < list->count) {
        json_push(missing, json_int(source->first_id));
    } else if (why.kind == FAILURE_BAD_FILE && list->count > 1 && !source_is_game(source)) {
        fail_with(whole->why, why.kind, "%s: %s", source->label, why.message);
    } else if (has_failed(&why)) {
        fail_as(whole->why, &why);
    }
    return part;
}

/* Runs the route on each source in the list, and joins the parts. */
static cJSON *run_on_each(api_call *call, const route *called, source_list *list)
{
    page paging = page_of(call->arguments);
    cJSON *missing = cJSON_CreateArray();
    cJSON *answer = NULL;
    for (size_t i = 0; i < list->count && !has_failed(call->why); i++) {
        cJSON *part = run_part(call, called, list, i, missing);
        list->reported_ns = earlier(list->reported_ns, json_get_int(part, "complete_ns", NO_HORIZON));
        cJSON_DeleteItemFromObjectCaseSensitive(part, "complete_ns");
        if (answer == NULL) {
            answer = part;
        } else if (part == NULL || has_failed(call->why)) {
            cJSON_Delete(part);
        } else {
            if (called->scope == SCOPE_BY_TIME) {
                join_by_time(called->answer, answer, part, &paging);
            } else {
                join_in_turn(called->answer, answer, part);
            }
            cJSON_Delete(part);
        }
        /* The next file's rows have to wait until this file's last page. */
        if (called->scope == SCOPE_IN_TURN && json_get_text(answer, "next", NULL) != NULL) {
            break;
        }
    }
    if (cJSON_GetArraySize(missing) > 0) {
        json_add(answer, "not_answering", missing);
    } else {
        cJSON_Delete(missing);
    }
    return answer;
}

/* A process reports that its writer is behind only in its answer, so then every source is asked again with the earlier
 * horizon. A list of one game cannot skip a row, so it needs no horizon. */
static cJSON *run_by_time(api_call *call, const route *called, source_list *list)
{
    bool is_merged = list->has_process && list->count > 1;
    if (is_merged) {
        list->complete_ns = horizon_of_attached_games(list->items, list->count);
    }
    if (is_merged && call->api->has_game) {
        list->asked_ns = clock_now_ns();
    }
    if (source_is_game(list->items[0]) && (is_merged || relay_is_serving())) {
        list->reported_ns = horizon_of_own_game(call->api, call->why);
    }
    if (is_merged) {
        list->complete_ns = earlier(list->complete_ns, list->reported_ns);
    }
    cJSON *answer = run_on_each(call, called, list);
    if (is_merged && list->reported_ns < list->complete_ns) {
        cJSON_Delete(answer);
        list->complete_ns = list->reported_ns;
        answer = run_on_each(call, called, list);
    }
    int64_t complete_ns = relay_is_serving() ? list->reported_ns : list->complete_ns;
    if (complete_ns != NO_HORIZON) {
        json_add(answer, "complete_ns", json_int(complete_ns));
    }
    return answer;
}

static void fail_without_source(api_call *call, const route *called)
{
    if (called->scope == SCOPE_GAME && !call->api->has_game) {
        fail_with(call->why, FAILURE_CONFLICT, "%s needs a running game, and this server only shows files",
                  called->path);
    } else if (called->scope == SCOPE_GAME) {
        fail_with(call->why, FAILURE_CONFLICT, "that is in a file, not in the running game");
    } else if (atomic_load(&call->api->source_count) == 0) {
        fail_with(call->why, FAILURE_BUSY, "there is no session to read; /status says why");
    } else {
        fail_with(call->why, FAILURE_NOT_FOUND, "no file that this server shows has that id");
    }
}

/* Returns an object with the source's `begin_ns` and `now_ns`, or NULL for a process that has never answered. */
static cJSON *describe_range(api_call *call, api_source *source)
{
    if (source->process == NULL) {
        return source_describe(call->api, source, call->why);
    }
    process_want(source->process);
    process_await(source->process, os_monotonic_ns(), PROCESS_LIST_WAIT_NS);
    return process_status(source->process);
}

/* Fills in a missing `from` or `to`, so that the range covers all the sources. */
static void complete_range(api_call *call, const source_list *list)
{
    bool has_from = json_get(call->arguments, "from") != NULL;
    bool has_to = json_get(call->arguments, "to") != NULL;
    /* Starting from the given end keeps the range from running backwards. */
    int64_t from_ns = json_get_int(call->arguments, "to", INT64_MAX);
    int64_t to_ns = json_get_int(call->arguments, "from", INT64_MIN);
    for (size_t i = 0; i < list->count && !(has_from && has_to); i++) {
        cJSON *range = describe_range(call, list->items[i]);
        int64_t zero_ns = atomic_load(&list->items[i]->offset_ns);
        int64_t end_ns = json_get_int(range, "now_ns", zero_ns);
        from_ns = earlier(from_ns, json_get_int(range, "begin_ns", zero_ns));
        if (end_ns >= to_ns) {
            to_ns = end_ns + 1;
        }
        cJSON_Delete(range);
    }
    if (!has_from) {
        json_add(call->arguments, "from", json_int(from_ns));
    }
    if (!has_to) {
        json_add(call->arguments, "to", json_int(to_ns));
    }
}

cJSON *merge_run(api_call *call, const route *called)
{
    if (called->scope == SCOPE_SERVER) {
        return called->handle(call);
    }
    source_list list = {.asked_ns = NO_HORIZON, .complete_ns = NO_HORIZON, .reported_ns = NO_HORIZON};
    choose_sources(&list, call, called);
    if (list.count == 0) {
        fail_without_source(call, called);
        return NULL;
    }
    if (called->scope == SCOPE_ONE_FILE) {
        list.count = 1;
    }
    if (called->needs_range) {
        complete_range(call, &list);
    }
    if (called->scope == SCOPE_BY_TIME) {
        return run_by_time(call, called, &list);
    }
    return run_on_each(call, called, &list);
}
