/* Routes for logs. */
#include "query/logs.h"

#include "api/route.h"
#include "journal/log_records.h"
#include "record/record.h"

static cJSON *clear_log(api_call *call)
{
    record_parts(&(record_head){.kind = RECORD_LOG_CLEAR, .priority = PRIORITY_VITAL}, NULL, 0);
    return call_done(call);
}

const route log_routes[] = {
    {"GET", "/logs", "Log lines, in time order",
     PARAMS(PARAM_ROW("channel", TEXTS, "Only these channels, by name"),
            PARAM_ROW("hide_channel", TEXTS, "Not these channels"),
            PARAM_ROW("severity", CHOICES, "Only these", .choices = severity_names),
            PARAM_ROW("q", TEXT, "Part of the text, or of the object's name"),
            PARAM_ROW("object", OBJECT, "Only this object's"),
            PARAM_ROW("world", WORLDS, "The logs of the processes or files that these worlds are in"),
            PARAM_ROW("thread", INT, "Only this thread's"),
            PARAM_ROW("max_indent", INT, "None that is indented further"),
            PARAM_ROW("cleared", BOOL, "Also what was hidden by clearing the log"), RANGE_PARAMS, PAGE_PARAMS),
     SCOPE_BY_TIME, .query = query_logs},
    {"GET", "/logs/channels", "The log's channels, with how many lines and problems each has since it was cleared",
     PARAMS(WORLDS_PARAM), SCOPE_IN_TURN, .query = query_log_channels},
    {"POST", "/logs/clear", "Hides the running game's log so far. Nothing is deleted", PARAMS(WORLDS_PARAM), SCOPE_GAME,
     .handle = clear_log, .changes_state = true},
    {0},
};
