/* Merging pages by their cursors, and joining lists. */
#include "api/join.h"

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
void join_pages(cJSON *into, cJSON *other, const page *paging)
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

void join_answers(cJSON *into, cJSON *other)
{
    cJSON *member;
    cJSON_ArrayForEach (member, other) {
        cJSON *known = json_get(into, member->string);
        json_move_items(known, cJSON_IsArray(known) ? member : NULL);
        if (cJSON_IsTrue(member) || strcmp(member->string, "next") == 0 || strcmp(member->string, "progress") == 0) {
            json_set(into, member->string, cJSON_Duplicate(member, false));
        }
    }
}
