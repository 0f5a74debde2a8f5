/* Routes for events, spans and markers, their attachments, and the names that have been seen. */
#include "server/api/route.h"
#include "server/core/record.h"
#include "server/core/worlds.h"
#include "storage/base/text.h"
#include "storage/features/timeline/attachments.h"
#include "storage/features/timeline/timeline_queries.h"
#include "storage/journal/records.h"

static cJSON *add_marker(api_call *call)
{
    if (!ph_recording()) {
        fail_with(call->why, FAILURE_CONFLICT, "the timeline is switched off");
        return NULL;
    }
    ph_marker(json_get_text(call->arguments, "text", ""));
    return call_done(call);
}

static cJSON *clear_timeline(api_call *call)
{
    const cJSON *asked = json_get(call->arguments, "world");
    const cJSON *id;
    cJSON_ArrayForEach (id, asked) {
        if (call_running_world(call, (int64_t)id->valuedouble) == PH_NO_WORLD) {
            return NULL;
        }
    }
    uint8_t kind = argument_flag(call->arguments, "undo") ? RECORD_WORLD_UNDO_CLEAR : RECORD_WORLD_CLEAR;
    sqlite3_stmt *row =
        DB_QUERY(call->file, "SELECT id FROM worlds WHERE end_ns IS NULL AND listed(?, id)", db_list(asked));
    while (db_next(call->file, row)) {
        ph_ref world = ph_in(world_with_id(sqlite3_column_int64(row, 0)));
        record_parts(&(record_head){.kind = kind, .priority = PRIORITY_VITAL, .where = world}, NULL, 0);
    }
    return call_done(call);
}

/* The type comes from the bytes, as the one that a file has stored cannot be trusted. */
static cJSON *get_attachment(api_call *call)
{
    sqlite3_stmt *row =
        DB_QUERY(call->file, "SELECT name, data FROM attachments WHERE id = ?", argument_int(call->arguments, "id"));
    if (!db_next(call->file, row)) {
        fail_with(&call->file->failure, FAILURE_NOT_FOUND, "no attachment has this id");
        return NULL;
    }
    bytes data = db_column_bytes(row, 1);
    buffer_append(&call->response->body, data.at, data.left);
    call->response->media_type = attachment_media_type(data);
    if (strcmp(call->response->media_type, ATTACHMENT_OTHER_TYPE) == 0) {
        const char *name = db_column_text(row, 0);
        buffer_printf(&call->response->download_name, "%.200s", *name != '\0' ? name : "attachment");
    }
    return NULL;
}

static cJSON *mark_seen(api_call *call)
{
    ph_mark_seen((ph_seen_kind)text_index(seen_kind_names, json_get_text(call->arguments, "kind", "")),
                 json_get_text(call->arguments, "name", ""));
    return call_done(call);
}

/* clang-format off */
static const answer_type span_times_type = RECORD_TYPE(NULL,
    FIELD("begin_ns", &moment_type),
    FIELD("end_ns", &moment_type, MAY_BE_NULL),
    FIELD("duration_ns", &int_type, MAY_BE_NULL),
    FIELD("end_text", &text_type, MAY_BE_NULL));

static const answer_type thread_type = RECORD_TYPE(NULL,
    FIELD("thread", &int_type, MAY_BE_NULL),
    FIELD("thread_name", &text_type, MAY_BE_NULL));

static const answer_type row_type = RECORD_TYPE(NULL,
    FIELD("seq", &id_type),
    FIELD("kind", CHOICE_OF(timeline_kind_names)),
    FIELD("time_ns", &moment_type),
    FIELD("frame", &int_type, MAY_BE_NULL),
    FIELD("tick", &int_type, MAY_BE_NULL),
    FIELDS_OF(&place_type),
    FIELD("source", &text_type),
    FIELD("category", &text_type),
    FIELD("severity", &severity_type),
    FIELD("text", &text_type),
    FIELDS_OF(&site_type),
    FIELD("stack_id", &id_type, MAY_BE_ABSENT, .help = "Its call stack, where it has one"),
    FIELDS_OF(&thread_type),
    FIELD("cursor", &cursor_type));

static const answer_type event_type = RECORD_TYPE("EventRow",
    FIELDS_OF(&row_type),
    FIELDS_OF(&span_times_type, MAY_BE_ABSENT),
    FIELD("payload", &any_type, MAY_BE_ABSENT));

static const answer_type events_type = RECORD_TYPE(NULL, ROWS_OF("events", &event_type));

static const answer_type span_type = RECORD_TYPE("SpanRow",
    FIELDS_OF(&row_type),
    FIELDS_OF(&span_times_type));

static const answer_type spans_type = RECORD_TYPE(NULL, ROWS_OF("spans", &span_type));

static const answer_type longest_type = RECORD_TYPE(NULL,
    ROWS_OF("spans", &span_type),
    FIELD("spans_unread", &flag_type,
          .help = "It stopped after 500,000 spans, so later ones may be up to twice as long as the last that is listed"));

static const answer_type details_type = RECORD_TYPE("EventDetails",
    FIELDS_OF(&event_type),
    FIELD("previous_ns", &moment_type, MAY_BE_NULL, .help = "The time of the row before it in its world"),
    FIELD("attachments", LIST_OF(&attachment_type)));

static const answer_type source_type = RECORD_TYPE("SourceCount",
    FIELD("world_id", &id_type),
    FIELD("source", &text_type),
    FIELD("category", &text_type),
    FIELD("count", &sum_type),
    FIELDS_OF(&problem_counts_type));

static const answer_type sources_type = RECORD_TYPE(NULL, ROWS_OF("sources", &source_type));

static const answer_type lane_type = RECORD_TYPE("Lane",
    FIELD("world_id", &id_type),
    FIELD("source", &text_type),
    FIELDS_OF(&thread_type, MAY_BE_ABSENT),
    FIELD("start_ns", &moment_type),
    FIELD("buckets", LIST_OF(&int_type),
          .help = "For each that is not empty: its index, and its rows, warnings and errors"));

static const answer_type long_span_type = RECORD_TYPE(NULL,
    FIELD("seq", &id_type),
    FIELD("world_id", &id_type),
    FIELD("source", &text_type),
    FIELD("category", &text_type),
    FIELD("severity", &severity_type),
    FIELD("text", &text_type),
    FIELD("begin_ns", &moment_type),
    FIELD("end_ns", &moment_type, MAY_BE_NULL),
    FIELDS_OF(&thread_type));

static const answer_type marker_type = RECORD_TYPE(NULL,
    FIELD("seq", &id_type),
    FIELD("world_id", &id_type),
    FIELD("time_ns", &moment_type),
    FIELD("text", &text_type));

static const answer_type track_type = RECORD_TYPE("Timeline",
    FIELD("from_ns", &moment_type),
    FIELD("to_ns", &moment_type),
    FIELD("bucket_ns", &int_type),
    ROWS_OF("lanes", &lane_type),
    FIELD("lanes_omitted", &flag_type),
    FIELD("spans", LIST_OF(&long_span_type)),
    FIELD("spans_omitted", &flag_type),
    FIELD("markers", LIST_OF(&marker_type)));

static const answer_type seen_name_type = RECORD_TYPE(NULL,
    FIELD("kind", CHOICE_OF(seen_kind_names), IS_KEY),
    FIELD("name", &text_type, IS_KEY));

static const answer_type seen_type = RECORD_TYPE(NULL, ROWS_OF("seen", &seen_name_type));
/* clang-format on */

#define TIMELINE_FILTER_PARAMS                                                                                       \
    WORLDS_PARAM, RANGE_PARAMS, PARAM_ROW("source", TEXTS, "Only these sources"),                                    \
        PARAM_ROW("category", TEXTS, "Only these categories"), PARAM_ROW("hide_source", TEXTS, "Not these sources"), \
        PARAM_ROW("hide_category", TEXTS, "Not these categories"),                                                   \
        PARAM_ROW("severity", CHOICES, "Only these", .choices = severity_names),                                     \
        PARAM_ROW("cleared", BOOL, "Also what was hidden by clearing the timeline"),                                 \
        PARAM_ROW("object", OBJECT, "Only this object's"),                                                           \
        PARAM_ROW("alive", TIME, "With `object`: only the object that had its id at this moment"),                   \
        PARAM_ROW("crossing", BOOL, "Also the spans that began before `from` and had not ended by then"),            \
        PARAM_ROW("thread", INT, "Only what the thread with this number recorded"),                                  \
        PARAM_ROW("min_duration", INT, "Only spans: those of at least this many nanoseconds, and those not ended",   \
                  .max = QUERY_MAX_TIME_NS),                                                                         \
        PARAM_ROW("q", TEXT, "Part of the text, source, category or object name, or an object's id")

static const route routes[] = {
    {"GET", "/events", "Events and markers, in time order",
     PARAMS(TIMELINE_FILTER_PARAMS,
            PARAM_ROW("kind", CHOICES, "event,marker by default", .tool_help = "Only these kinds",
                      .choices = timeline_kind_names),
            PARAM_ROW("payloads", BOOL, "Also each row's payload"), PAGE_PARAMS),
     SCOPE_BY_TIME, .answer = &events_type, .query = query_events_with_payloads},
    {"GET", "/events/{seq}", "One event, marker or span in full", PARAMS(PARAM_ROW("seq", ID, "The row's seq")),
     SCOPE_ONE_FILE, .answer = &details_type, .query = query_event},
    {"GET", "/spans", "Spans, in the order they began", PARAMS(TIMELINE_FILTER_PARAMS, PAGE_PARAMS), SCOPE_BY_TIME,
     .answer = &spans_type, .query = query_spans},
    {"GET", "/longest-spans", "The longest spans that have ended, longest first, for each file in turn",
     PARAMS(TIMELINE_FILTER_PARAMS, LIMIT_PARAM), SCOPE_IN_TURN, .answer = &longest_type, .query = query_longest_spans},
    {"GET", "/sources", "How many rows and problems each source and category has",
     PARAMS(TIMELINE_FILTER_PARAMS, AFTER_PARAM), SCOPE_IN_TURN, .answer = &sources_type, .query = query_sources},
    {"GET", "/timeline", "Counts in buckets for each world and source, with the longer spans and the markers",
     PARAMS(TIMELINE_FILTER_PARAMS,
            PARAM_ROW("buckets", INT, "About how many to cut the range into. 500", .min = 1, .max = 4096),
            PARAM_ROW("by_thread", BOOL, "Counts each thread apart. That reads the range's rows, a page at a time"),
            AFTER_PARAM),
     SCOPE_IN_TURN, .answer = &track_type, .query = query_track, .needs_range = true},
    {"POST", "/markers", "Puts a marker into every running world",
     PARAMS(PARAM_ROW("text", TEXT, "What it says", .is_required = true),
            PARAM_ROW("world", WORLDS, "The processes that these worlds are in, in place of this one")),
     SCOPE_GAME, .answer = &ok_type, .handle = add_marker, .changes_state = true},
    {"POST", "/events/clear", "Hides the timeline of running worlds so far. Nothing is deleted",
     PARAMS(WORLDS_PARAM, PARAM_ROW("undo", BOOL, "Shows all hidden rows again instead")), SCOPE_GAME,
     .answer = &ok_type, .handle = clear_timeline, .changes_state = true},
    {"GET", "/attachments/{id}", "An attachment's bytes", PARAMS(PARAM_ROW("id", ID, "The attachment's id")),
     SCOPE_ONE_FILE, .handle = get_attachment, .media_type = ATTACHMENT_OTHER_TYPE},
    {"GET", "/seen", "The names of the provider categories, event sources and message channels that have come up",
     PARAMS(PARAM_ROW("kind", CHOICE, "Only this kind", .choices = seen_kind_names),
            PARAM_ROW("name", TEXT, "Only this name")),
     SCOPE_IN_TURN, .answer = &seen_type, .query = query_seen},
    {"POST", "/seen", "Marks a name as seen",
     PARAMS(PARAM_ROW("kind", CHOICE, "What it names", .is_required = true, .choices = seen_kind_names),
            PARAM_ROW("name", TEXT, "The name", .is_required = true)),
     SCOPE_GAME, .answer = &ok_type, .handle = mark_seen, .changes_state = true},
    {0},
};

const feature_routes timeline_routes = {
    .tables = ROUTE_TABLES(routes),
    .recording_switch = PH_SWITCH_TIMELINE,
    .switch_help = "Events, spans, markers, messages and plots",
};
