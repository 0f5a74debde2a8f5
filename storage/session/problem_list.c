/* Gathers one page of problems from all features, in the order of time. */
#include "storage/session/problem_list.h"

#include "storage/session/feature.h"

const char *const problem_kind_names[] = {"event", "span", "log", "report", "crash", NULL};

/* WARNINGS_AND_ERRORS has the bits of the severities 1 and 2. */
enum { ALL_KINDS = (1 << PROBLEM_KIND_COUNT) - 1, WARNINGS_AND_ERRORS = 6 };

/* Each kind numbers its own rows, so a cursor's id holds both. */
static int64_t cursor_id(problem it)
{
    return (int64_t)((uint64_t)it.row_id * PROBLEM_KIND_COUNT + it.kind);
}

/* Compares a problem with a position in page order: negative if it comes before, 0 if it is at that position. */
static int compare_with(const problem_list *list, problem it, int64_t time_ns, int64_t id)
{
    int order = (it.time_ns > time_ns) - (it.time_ns < time_ns);
    if (order == 0) {
        order = (cursor_id(it) > id) - (cursor_id(it) < id);
    }
    return list->paging.descending ? -order : order;
}

static int compare_with_kept(const problem_list *list, problem it, size_t index)
{
    problem kept = list->kept.items[index];
    return compare_with(list, it, kept.time_ns, cursor_id(kept));
}

static bool is_full(const problem_list *list)
{
    return list->kept.count > (size_t)list->paging.limit;
}

bool problem_list_wants(const problem_list *list, problem_kind kind)
{
    return list->kinds >> kind & 1;
}

bool problem_list_is_past(const problem_list *list, problem candidate)
{
    return is_full(list) && compare_with_kept(list, candidate, list->kept.count - 1) > 0;
}

int64_t problem_list_earliest_ns(const problem_list *list)
{
    if (list->paging.descending && is_full(list)) {
        return list->kept.items[list->kept.count - 1].time_ns;
    }
    return list->from_ns;
}

void problem_list_offer(problem_list *list, problem offered)
{
    bool is_in_range = offered.time_ns >= list->from_ns && offered.time_ns < list->to_ns;
    bool is_after_cursor = compare_with(list, offered, list->paging.after_ns, list->paging.after_id) > 0;
    if (!is_in_range || !is_after_cursor || problem_list_is_past(list, offered)) {
        return;
    }
    size_t index = list->kept.count;
    while (index > 0 && compare_with_kept(list, offered, index - 1) < 0) {
        index--;
    }
    if (index > 0 && compare_with_kept(list, offered, index - 1) == 0) {
        return;
    }
    /* In a full list, the last problem makes way. */
    if (!is_full(list) && !ARRAY_PUSH(&list->kept, offered)) {
        fail_out_of_memory(&list->file->failure);
        return;
    }
    problem *place = &list->kept.items[index];
    memmove(place + 1, place, (list->kept.count - 1 - index) * sizeof *place);
    *place = offered;
}

/* Leaves out of the range what lies before the cursor, so that features need not search it. */
static void narrow_to_cursor(problem_list *list)
{
    const page *paging = &list->paging;
    if (paging->descending && paging->after_ns < list->to_ns) {
        list->to_ns = paging->after_ns + 1;
    } else if (!paging->descending && paging->after_ns > list->from_ns) {
        list->from_ns = paging->after_ns;
    }
}

static cJSON *problem_json(db *file, problem it)
{
    cJSON *row = cJSON_CreateObject();
    json_add(row, "kind", json_text(problem_kind_names[it.kind]));
    json_add(row, "id", json_int(it.row_id));
    json_add(row, "time_ns", json_int(it.time_ns));
    json_merge(row, DB_OBJECT(file, it.sql, db_int(it.row_id)));
    json_add(row, "cursor", cursor_json(it.time_ns, cursor_id(it)));
    return row;
}

cJSON *query_problems(db *file, const cJSON *arguments)
{
    problem_list list = {.file = file,
                         .arguments = arguments,
                         .paging = page_of(arguments),
                         .kinds = argument_mask(arguments, "kind", problem_kind_names, ALL_KINDS),
                         .severities = argument_mask(arguments, "severity", severity_names, WARNINGS_AND_ERRORS),
                         .from_ns = argument_from_ns(arguments),
                         .to_ns = argument_to_ns(arguments)};
    if (argument_flag(arguments, "whole_imports") && DB_NUMBER(file, "SELECT ended = 'imported' FROM session")) {
        list.from_ns = argument_from_ns(NULL);
        list.to_ns = argument_to_ns(NULL);
    }
    narrow_to_cursor(&list);
    for (const storage_feature *const *feature = storage_features; *feature != NULL; feature++) {
        if ((*feature)->offer_problems != NULL) {
            (*feature)->offer_problems(&list);
        }
    }
    cJSON *rows = cJSON_CreateArray();
    for (size_t i = 0; i < list.kept.count; i++) {
        cJSON *row = json_push(rows, problem_json(file, list.kept.items[i]));
        if (list.kept.items[i].kind == PROBLEM_CRASH && list.complete_crash != NULL) {
            list.complete_crash(file, row);
        }
    }
    ARRAY_FREE(&list.kept);
    return page_reply(&list.paging, "problems", rows);
}
