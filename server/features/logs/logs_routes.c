/* Routes that list, count and clear log lines. */
#include "storage/features/logs/log_queries.h"

#include "server/api/route.h"
#include "server/core/record.h"
#include "storage/features/logs/log_records.h"

static cJSON *clear_log(api_call *call)
{
    uint8_t kind = argument_flag(call->arguments, "undo") ? RECORD_LOG_UNDO_CLEAR : RECORD_LOG_CLEAR;
    record_parts(&(record_head){.kind = kind, .priority = PRIORITY_VITAL}, NULL, 0);
    return call_done(call);
}

/* clang-format off */
static const answer_type folded_type = RECORD_TYPE(NULL,
    FIELD("count", &sum_type),
    FIELDS_OF(&problem_counts_type),
    FIELD("may_grow", &bool_type, .help = "Its thread has logged nothing after them"));

static const answer_type line_type = RECORD_TYPE("LogLine",
    FIELD("seq", &id_type),
    FIELD("time_ns", &moment_type),
    FIELD("frame", &int_type, MAY_BE_NULL),
    FIELD("channel", &text_type),
    FIELD("short_id", &text_type),
    FIELD("severity", &severity_type),
    FIELD("indent", &int_type),
    FIELD("text", &text_type),
    FIELDS_OF(&optional_place_type),
    FIELDS_OF(&site_type),
    FIELD("stack_id", &id_type, MAY_BE_ABSENT, .help = "Its call stack, where it has one"),
    FIELD("thread", &int_type, MAY_BE_NULL),
    FIELD("cursor", &cursor_type),
    FIELD("folded", &folded_type, MAY_BE_ABSENT, .help = "What is hidden under a line that `fold` names"));

static const answer_type lines_type = RECORD_TYPE(NULL, ROWS_OF("logs", &line_type));

static const answer_type channel_type = RECORD_TYPE("LogChannel",
    FIELD("id", &id_type),
    FIELD("name", &text_type, IS_KEY),
    FIELD("short_id", &text_type),
    FIELD("icon", &text_type),
    FIELD("count", &sum_type),
    FIELDS_OF(&problem_counts_type));

static const answer_type channels_type = RECORD_TYPE(NULL,
    ROWS_OF("channels", &channel_type),
    FIELD("dropped", &sum_type),
    FIELD("cleared_lines", &sum_type));

static const answer_type count_type = RECORD_TYPE("LogCount",
    FIELD("name", &text_type),
    FIELD("count", &sum_type),
    FIELDS_OF(&problem_counts_type));

static const answer_type counts_type = RECORD_TYPE(NULL,
    ROWS_OF("channels", &count_type),
    FIELD("last_read", &cursor_type, .help = "Give it as `after` to count only the lines that have come since"));

#define LOG_FILTER_PARAMS \
    PARAM_ROW("channel", TEXTS, "Only these channels, by name"), \
    PARAM_ROW("hide_channel", TEXTS, "Not these channels"), \
    PARAM_ROW("severity", CHOICES, "Only these", .choices = severity_names), \
    PARAM_ROW("q", TEXT, "Part of the text, the channel or the object's name"), \
    PARAM_ROW("object", OBJECT, "Only this object's"), \
    PARAM_ROW("thread", INT, "Only this thread's"), \
    PARAM_ROW("max_indent", INT, "None that is indented further"), \
    PARAM_ROW("cleared", BOOL, "Also what was hidden by clearing the log"), \
    RANGE_PARAMS, \
    PARAM_ROW("whole_imports", BOOL, "`from` and `to` do not apply to imported files")
/* clang-format on */

static const route routes[] = {
    {"GET", "/logs", "Log lines, in time order",
     PARAMS(LOG_FILTER_PARAMS,
            PARAM_ROW("world", WORLDS, "The logs of the processes or files that these worlds are in"),
            PARAM_ROW("seq", ID, "Only this line"),
            PARAM_ROW("fold", IDS, "Leaves out what is indented under these lines. Only their files are asked"),
            PAGE_PARAMS),
     SCOPE_BY_TIME, .answer = &lines_type, .query = query_logs},
    {"GET", "/logs/counts",
     "How many lines of each channel match, in one file. A long count comes in parts, to be added",
     PARAMS(LOG_FILTER_PARAMS, FILE_PARAM, AFTER_PARAM), SCOPE_ONE_FILE, .answer = &counts_type,
     .query = query_log_counts},
    {"GET", "/logs/channels", "The log's channels, with how many lines and problems each has since it was cleared",
     PARAMS(WORLDS_PARAM), SCOPE_IN_TURN, .answer = &channels_type, .query = query_log_channels},
    {"POST", "/logs/clear", "Hides the running game's log so far. Nothing is deleted",
     PARAMS(WORLDS_PARAM, PARAM_ROW("undo", BOOL, "Shows all hidden lines again instead")), SCOPE_GAME,
     .answer = &ok_type, .handle = clear_log, .changes_state = true},
    {0},
};

const feature_routes logs_routes = {.tables = ROUTE_TABLES(routes)};
