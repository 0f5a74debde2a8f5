/* The one list of what went wrong in a session. Each feature offers its own problems, and the list keeps those that
 * belong on the page that was asked for. So a page costs the same however many problems the session has. */
#ifndef SESSION_PROBLEM_LIST_H
#define SESSION_PROBLEM_LIST_H

#include "storage/session/query.h"

typedef enum problem_kind {
    PROBLEM_EVENT,
    PROBLEM_SPAN,
    PROBLEM_LOG_LINE,
    PROBLEM_REPORT,
    PROBLEM_CRASH,
    PROBLEM_KIND_COUNT
} problem_kind;

/* These are in the order of problem_kind, and end with NULL. */
extern const char *const problem_kind_names[];

enum { PROBLEM_MAX_LIMIT = 1000 };
/* Shortens a text to what a row of the list shows. */
#define SQL_PROBLEM_TEXT(text) "substr(" text ", 1, 1000)"

/* A reference to a problem. Its details are fetched only if it ends up on the page. */
typedef struct problem {
    problem_kind kind;
    int64_t row_id;
    int64_t time_ns; /* When it became a problem. For a span or a report, that is its end. */
    /* A statement that takes `row_id`, and gives the row's severity, source, text, detail, begin_ns and place. */
    const char *sql;
} problem;

typedef struct problem_list {
    db *file;
    const cJSON *arguments;
    /* The page that was requested, with its cursor. */
    page paging;
    unsigned kinds;      /* A bit for each wanted problem_kind. */
    unsigned severities; /* A bit for each wanted severity. */
    int64_t from_ns;     /* The requested range, without the part before the cursor. */
    int64_t to_ns;
    ARRAY_OF(problem) kept; /* In page order. One more than the limit is kept, to tell whether more follow. */
    /* Optional. It changes the crash's row once that has been read. */
    void (*complete_crash)(db *file, cJSON *row);
} problem_list;

/* Whether the request asks for problems of this kind. */
bool problem_list_wants(const problem_list *list, problem_kind kind);
/* Keeps the problem if it belongs on the page so far. Offering one twice does no harm. */
void problem_list_offer(problem_list *list, problem offered);
/* Whether the page is full of problems that come before this one. A search in the page's order can stop there. */
bool problem_list_is_past(const problem_list *list, problem candidate);
/* Returns the earliest time that a problem can have and still be kept. */
int64_t problem_list_earliest_ns(const problem_list *list);

query_function query_problems;

#endif
