/* The timeline's problems: events that are warnings or errors, and spans that failed. */
#include "storage/features/stacks/stack_queries.h"
#include "storage/features/timeline/timeline_filter.h"
#include "storage/features/timeline/timeline_queries.h"
#include "storage/session/problem_list.h"

/* clang-format off */
static const char row_sql[] =
    "SELECT t.severity AS \"severity:severity\", l.source, " SQL_PROBLEM_TEXT("t.text") " AS text, "
    SQL_PROBLEM_TEXT("nullif(p.end_text, '')") " AS detail, t.time_ns AS begin_ns, "
    SQL_PLACE("l.world_id", "t.object", "t.time_ns") ", " SQL_EVENT_STACK("t.seq")
    " FROM timeline t JOIN lanes l ON l.id = t.lane_id LEFT JOIN timeline_spans p ON p.seq = t.seq WHERE t.seq = ?";
/* clang-format on */

/* The list's arguments as a timeline filter takes them. The caller deletes them. */
static cJSON *filter_arguments(const problem_list *list)
{
    static const char *const shared[] = {"world", "cleared", "order"};
    cJSON *arguments = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT_OF(shared); i++) {
        if (json_get(list->arguments, shared[i]) != NULL) {
            json_add(arguments, shared[i], cJSON_Duplicate(json_get(list->arguments, shared[i]), true));
        }
    }
    json_add(arguments, "from", json_int(list->from_ns));
    json_add(arguments, "to", json_int(list->to_ns));
    return arguments;
}

static bool offer_event(const summary_point *point, int64_t seq, void *user)
{
    problem event = {PROBLEM_EVENT, seq, point->time_ns, row_sql};
    problem_list_offer(user, event);
    return !problem_list_is_past(user, event);
}

static void walk_events(problem_list *list, const cJSON *arguments)
{
    timeline_filter filter;
    timeline_filter_open(&filter, list->file, arguments, 1u << TIMELINE_EVENT);
    filter.severities = list->severities;
    timeline_walk(&filter, WALK_EXACT_ROWS, offer_event, list);
    timeline_filter_close(&filter);
}

/* The log offers the lines that have a copy on the timeline. A game's own events may have the source of those copies
 * too, so they get a walk of their own. */
static void offer_events(problem_list *list)
{
    cJSON *arguments = filter_arguments(list);
    json_add(arguments, "hide_source", json_split("Log"));
    walk_events(list, arguments);

    json_add(arguments, "source", cJSON_DetachItemFromObjectCaseSensitive(arguments, "hide_source"));
    json_add(arguments, "hide_category", timeline_log_categories(list->file));
    walk_events(list, arguments);
    cJSON_Delete(arguments);
}

static bool offer_span(const summary_point *point, int64_t seq, void *user)
{
    problem_list *list = user;
    int64_t end_ns =
        DB_NUMBER(list->file, "SELECT coalesce(end_ns, begin_ns) FROM timeline_spans WHERE seq = ?", db_int(seq));
    problem_list_offer(list, (problem){PROBLEM_SPAN, seq, end_ns, row_sql});
    return !problem_list_is_past(list, (problem){PROBLEM_SPAN, seq, point->time_ns, row_sql});
}

/* Offers the spans that cross a moment. A span of scale n is shorter than 2^(n+1) ns, so each scale is one short range
 * of the index. */
static void offer_spans_that_cross(problem_list *list, timeline_filter *filter, int64_t time_ns)
{
    enum { MAX_SCALE = 60 };
    for (int scale = 0; scale <= MAX_SCALE; scale++) {
        sqlite3_stmt *row =
            DB_QUERY(list->file,
                     "SELECT p.seq, p.end_ns FROM timeline_spans p CROSS JOIN timeline t ON t.seq = p.seq"
                     " WHERE p.scale = ?2 AND p.begin_ns BETWEEN ?4 - ?3 AND ?4 AND p.end_ns >= ?4"
                     " AND " SQL_FILTER_ACCEPTS("NULL"),
                     db_pointer(filter), db_int(scale), db_int(INT64_C(2) << scale), db_int(time_ns));
        while (db_next(list->file, row)) {
            problem span = {PROBLEM_SPAN, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), row_sql};
            problem_list_offer(list, span);
        }
    }
}

/* A span becomes a problem at its end, but the timeline is ordered by beginnings. The walk finds the spans that began
 * within the page's time. Any other span that ends within it must cross the page's earliest moment. */
static void offer_spans(problem_list *list)
{
    cJSON *arguments = filter_arguments(list);
    timeline_filter filter;
    timeline_filter_open(&filter, list->file, arguments, 1u << TIMELINE_SPAN);
    filter.severities = list->severities;
    timeline_walk(&filter, WALK_EXACT_ROWS, offer_span, list);
    offer_spans_that_cross(list, &filter, problem_list_earliest_ns(list));
    timeline_filter_close(&filter);
    cJSON_Delete(arguments);
}

void timeline_offer_problems(problem_list *list)
{
    if (problem_list_wants(list, PROBLEM_EVENT)) {
        offer_events(list);
    }
    if (problem_list_wants(list, PROBLEM_SPAN)) {
        offer_spans(list);
    }
}
