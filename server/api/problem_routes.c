/* The route that lists what went wrong, wherever it was recorded. */
#include "server/api/route.h"
#include "storage/session/problem_list.h"

/* clang-format off */
static const answer_type problem_type = RECORD_TYPE("RecordedProblem",
    FIELD("kind", CHOICE_OF(problem_kind_names)),
    FIELD("id", &id_type, .help = "The `seq` of an event, span or log line, or the `id` of a report"),
    FIELD("time_ns", &moment_type, .help = "When it became a problem: for a span or a report, its end"),
    FIELD("begin_ns", &moment_type),
    FIELD("severity", &severity_type),
    FIELD("source", &text_type, .help = "For a log line, its channel"),
    FIELD("text", &text_type, .help = "Its first 1,000 characters. For a crash, the cause"),
    FIELD("detail", &text_type, MAY_BE_NULL, .help = "A span's end text, a report's worst entry, or a crash's stack"),
    FIELDS_OF(&optional_place_type),
    FIELD("stack_id", &id_type, MAY_BE_ABSENT, .help = "Its call stack, where it has one"),
    FIELD("cursor", &cursor_type));

static const answer_type problems_type = RECORD_TYPE(NULL, ROWS_OF("problems", &problem_type));
/* clang-format on */

const route problem_routes[] = {
    {"GET", "/problems", "Every warning and error, in time order. `kind` says where each was recorded",
     PARAMS(WORLDS_PARAM, RANGE_PARAMS, PARAM_ROW("kind", CHOICES, "Only these", .choices = problem_kind_names),
            PARAM_ROW("severity", CHOICES, "Only these", .choices = CHOICE_NAMES("warning", "error")),
            PARAM_ROW("cleared", BOOL, "Also what was hidden by clearing"),
            PARAM_ROW("whole_imports", BOOL, "`from` and `to` do not apply to imported files"),
            PARAM_ROW("limit", INT, "How many to give at most", .min = 1, .max = PROBLEM_MAX_LIMIT), AFTER_PARAM,
            PARAM_ROW("order", CHOICE, "Oldest first by default", .choices = order_names)),
     SCOPE_BY_TIME, .answer = &problems_type, .query = query_problems},
    {0},
};
