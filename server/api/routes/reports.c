/* Routes for reports. */
#include "api/route.h"

static const char *const result_names[] = {"success", "warning", "failure", NULL};

const route report_routes[] = {
    {"GET", "/reports", "Reports, in the order they finished",
     PARAMS(WORLDS_PARAM, RANGE_PARAMS, PARAM_ROW("source", TEXTS, "Only these sources"),
            PARAM_ROW("result", CHOICES, "Only these results", .choices = result_names),
            PARAM_ROW("q", TEXT, "Part of the title, source, type or object name, or of any step"), PAGE_PARAMS),
     SCOPE_BY_TIME, .query = query_reports},
    {"GET", "/reports/{id}", "One report with its tree and metadata", PARAMS(PARAM_ROW("id", ID, "The report's id")),
     SCOPE_ONE_FILE, .query = query_report},
    {0},
};
