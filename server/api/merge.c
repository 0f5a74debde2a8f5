/* Between the API's ids and times and each file's own, and from several answers to one. */
#include "api/merge.h"

#include "base/text.h"

/* The keys that hold a moment, wherever they stand in an answer. Other keys that end in _ns are lengths of time. */
static const char *const time_keys[] = {"time_ns",     "begin_ns", "end_ns",       "from_ns",    "to_ns",
                                        "start_ns",    "now_ns",   "added_ns",     "removed_ns", "cleared_ns",
                                        "previous_ns", "born_ns",  "forgotten_ns", NULL};

static cJSON *own_ids(const api_source *source, const cJSON *ids)
{
    cJSON *own = cJSON_CreateArray();
    const cJSON *id;
    cJSON_ArrayForEach (id, ids) {
        double local = id->valuedouble - (double)source->first_id;
        if (local >= 0 && local < (double)QUERY_MAX_ID) {
            json_push(own, cJSON_CreateNumber(local));
        }
    }
    return own;
}

/* False where the cursor has moved past this file. */
static bool add_own_cursor(cJSON *own, const char *cursor, const api_source *source, route_scope scope)
{
    int64_t time_ns = 0;
    int64_t id = 0;
    cursor_parse(cursor, &time_ns, &id);
    id -= source->first_id;
    if (scope != SCOPE_IN_TURN || id >= 0) {
        json_add(own, "after_ns", json_int(time_ns - atomic_load(&source->offset_ns)));
        json_add(own, "after_id", json_int(id));
    }
    return scope != SCOPE_IN_TURN || id < QUERY_MAX_ID;
}

/* The arguments in a file's own terms, or NULL where they ask for nothing in it. */
static cJSON *own_arguments(const cJSON *arguments, const route *called, const api_source *source)
{
    cJSON *own = cJSON_Duplicate(arguments, true);
    bool is_asked = true;
    for (const param *it = called->params; it != NULL && it->name != NULL; it++) {
        const cJSON *value = json_get(arguments, it->name);
        if (value == NULL) {
            continue;
        }
        if (it->type == PARAM_TIME || it->type == PARAM_MOMENT) {
            json_set(own, it->name, json_int(json_get_int(arguments, it->name, 0) - atomic_load(&source->offset_ns)));
        } else if (it->type == PARAM_ID || it->type == PARAM_WORLD) {
            int64_t id = json_get_int(arguments, it->name, 0) - source->first_id;
            json_set(own, it->name, json_int(id));
            is_asked &= id >= 0 && id < QUERY_MAX_ID;
        } else if (it->type == PARAM_IDS || it->type == PARAM_WORLDS) {
            is_asked &= cJSON_GetArraySize(json_set(own, it->name, own_ids(source, value))) > 0;
        } else if (it->type == PARAM_CURSOR) {
            is_asked &= add_own_cursor(own, value->valuestring, source, called->scope);
        }
    }
    if (!is_asked) {
        cJSON_Delete(own);
    }
    return is_asked ? own : NULL;
}

static cJSON *shifted_member(const cJSON *member, const api_source *source)
{
    const char *key = member->string;
    uint64_t offset_ns = (uint64_t)atomic_load(&source->offset_ns);
    int64_t number;
    int64_t id;
    if (json_as_int(member, &number)) {
        bool is_id = strcmp(key, "id") == 0 || strcmp(key, "seq") == 0 || text_ends_with(key, "_id");
        uint64_t shift = is_id ? (uint64_t)source->first_id : text_index(time_keys, key) >= 0 ? offset_ns : 0;
        return shift != 0 ? json_int((int64_t)((uint64_t)number + shift)) : NULL;
    }
    bool is_cursor = cJSON_IsString(member) && (strcmp(key, "cursor") == 0 || strcmp(key, "next") == 0);
    return is_cursor && cursor_parse(member->valuestring, &number, &id)
               ? cursor_json(number + (int64_t)offset_ns, id + source->first_id)
               : NULL;
}

/* What a game wrote as JSON is in the answer as raw text, so this never looks inside it. */
/* NOLINTNEXTLINE(misc-no-recursion): answers are a few levels deep */
static void shift_answer(cJSON *item, const api_source *source)
{
    for (cJSON *child = item->child; child != NULL; child = child->next) {
        cJSON *shifted = cJSON_IsObject(item) ? shifted_member(child, source) : NULL;
        if (shifted == NULL) {
            shift_answer(child, source);
        } else if ((child = json_set(item, child->string, shifted)) == NULL) {
            return;
        }
    }
}

static cJSON *run_on(const api_call *whole, const route *called, api_source *source, cJSON *arguments)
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
    cJSON_Delete(arguments);
    if (answer != NULL && !called->is_verbatim && (source->first_id != 0 || atomic_load(&source->offset_ns) != 0)) {
        shift_answer(answer, source);
    }
    return answer;
}

/* Negative where `a` comes first in ascending order. */
static int compare_cursors(const char *a, const char *b)
{
    int64_t first[2] = {0};
    int64_t second[2] = {0};
    cursor_parse(a, &first[0], &first[1]);
    cursor_parse(b, &second[0], &second[1]);
    size_t part = first[0] == second[0];
    return (first[part] > second[part]) - (first[part] < second[part]);
}

static const char *first_cursor(const cJSON *rows)
{
    return json_get_text(rows->child, "cursor", "");
}

/* Each page says nothing of what lies past its own `next`, so the merged one ends at the earlier of the two. */
static void merge_pages(cJSON *into, cJSON *other, const page *paging)
{
    int direction = paging->descending ? -1 : 1;
    const char *other_next = json_get_text(other, "next", NULL);
    const char *next = json_get_text(into, "next", NULL);
    if (other_next != NULL && (next == NULL || compare_cursors(other_next, next) * direction < 0)) {
        json_set(into, "progress", cJSON_DetachItemFromObjectCaseSensitive(other, "progress"));
        next = cJSON_GetStringValue(json_set(into, "next", json_text(other_next)));
    }
    cJSON *lists[] = {into->child, other->child};
    cJSON *merged = cJSON_CreateArray();
    for (int64_t count = 0; lists[0]->child != NULL || lists[1]->child != NULL; count++) {
        cJSON *from = lists[lists[0]->child == NULL ||
                            (lists[1]->child != NULL &&
                             compare_cursors(first_cursor(lists[1]), first_cursor(lists[0])) * direction < 0)];
        if (next != NULL && compare_cursors(first_cursor(from), next) * direction > 0) {
            break;
        }
        if (count == paging->limit) {
            json_set(into, "next",
                     json_text(json_get_text(cJSON_GetArrayItem(merged, (int)count - 1), "cursor", NULL)));
            break;
        }
        json_push(merged, cJSON_DetachItemViaPointer(from, from->child));
    }
    json_set(into, lists[0]->string, merged);
}

static void join_answers(cJSON *into, cJSON *other)
{
    cJSON *member;
    cJSON_ArrayForEach (member, other) {
        cJSON *known = json_get(into, member->string);
        while (cJSON_IsArray(known) && member->child != NULL) {
            json_push(known, cJSON_DetachItemViaPointer(member, member->child));
        }
        if (cJSON_IsTrue(member) || strcmp(member->string, "next") == 0 || strcmp(member->string, "progress") == 0) {
            json_set(into, member->string, cJSON_Duplicate(member, false));
        }
    }
}

static cJSON *run_on_each(api_call *call, const route *called, size_t source_count)
{
    page paging = page_of(call->arguments);
    bool takes_one = called->scope == SCOPE_ONE_FILE || called->scope == SCOPE_GAME;
    cJSON *answer = NULL;
    for (size_t i = 0; i < source_count && !has_failed(call->why); i++) {
        cJSON *arguments = own_arguments(call->arguments, called, call->api->sources[i]);
        if (arguments == NULL) {
            continue;
        }
        cJSON *part = run_on(call, called, call->api->sources[i], arguments);
        if (takes_one) {
            return part;
        }
        if (answer != NULL && part != NULL && !has_failed(call->why)) {
            called->scope == SCOPE_BY_TIME ? merge_pages(answer, part, &paging) : join_answers(answer, part);
        }
        cJSON_Delete(answer != NULL ? part : NULL);
        answer = answer != NULL ? answer : part;
        if (called->scope == SCOPE_IN_TURN && json_get_text(answer, "next", NULL) != NULL) {
            break;
        }
    }
    if (answer == NULL && called->scope == SCOPE_GAME) {
        fail_with(call->why, FAILURE_CONFLICT, "that is in a file, not in the running game");
    } else if (answer == NULL) {
        fail_with(call->why, FAILURE_NOT_FOUND, "no file that this server shows has that id");
    }
    return answer;
}

cJSON *merge_run(api_call *call, const route *called)
{
    size_t source_count = atomic_load(&call->api->source_count);
    if (called->scope == SCOPE_SERVER) {
        return called->handle(call);
    }
    if (called->scope == SCOPE_GAME && !call->api->has_game) {
        fail_with(call->why, FAILURE_CONFLICT, "%s needs a running game, and this server only shows files",
                  called->path);
        return NULL;
    }
    if (source_count == 0) {
        fail_with(call->why, FAILURE_BUSY, "there is no session to read; /status says why");
        return NULL;
    }
    if (called->prepare != NULL) {
        called->prepare(call);
    }
    return run_on_each(call, called, called->scope == SCOPE_GAME ? 1 : source_count);
}
