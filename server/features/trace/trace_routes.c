/* Routes for the write trace. */
#include "server/features/trace/trace_routes.h"

#include "server/features/catches/catches_routes.h"
#include "server/features/trace/diffs.h"
#include "storage/features/trace/trace_queries.h"

#define FRAME_PARAM PARAM_ROW("frame", INT, "The game's number for a frame. After a rollback, its last pass")
#define AT_PARAM PARAM_ROW("at", TIME, "The frame at this time. The latest where neither this nor `frame` is given")

static const answer_type component_type = {.kind = ANSWER_ONE_OF,
                                           .options = TYPE_OPTIONS(&number_type, &text_type, &bool_type)};
const answer_type traced_value_type = {.kind = ANSWER_ONE_OF,
                                       .name = "TracedValue",
                                       .options = TYPE_OPTIONS(&component_type, LIST_OF(&component_type), &null_type)};

/* clang-format off */
static const answer_type gap_type = RECORD_TYPE(NULL,
    FIELD("first_frame", &int_type),
    FIELD("last_frame", &int_type),
    FIELD("time_ns", &moment_type),
    FIELD("reason", &text_type));

static const answer_type traced_object_type = RECORD_TYPE("TracedObject",
    FIELD("world", &text_type),
    FIELD("world_id", &id_type),
    FIELD("object", &object_id_type),
    FIELD("object_name", &text_type, MAY_BE_NULL),
    FIELD("object_class", &text_type, MAY_BE_NULL),
    FIELD("layout", &text_type, MAY_BE_NULL));

const answer_type owner_type = RECORD_TYPE(NULL,
    FIELD("world", &text_type),
    FIELD("world_id", &id_type),
    FIELD("object", &object_id_type, MAY_BE_NULL, .help = "Null for a global"),
    FIELD("object_name", &text_type, MAY_BE_NULL),
    FIELD("object_class", &text_type, MAY_BE_NULL));

static const answer_type traced_type = RECORD_TYPE("Traced",
    FIELD("world_id", &id_type),
    FIELD("first_frame", &int_type, MAY_BE_NULL),
    FIELD("last_frame", &int_type, MAY_BE_NULL),
    FIELD("fields", LIST_OF(&text_type)),
    FIELD("globals", LIST_OF(&text_type)),
    FIELD("objects", LIST_OF(&traced_object_type)),
    FIELD("object_count", &int_type),
    FIELD("gaps", LIST_OF(&gap_type)));

static const answer_type writer_type = RECORD_TYPE(NULL,
    FIELD("stage", &text_type),
    FIELD("kind", &text_type));

static const answer_type step_type = RECORD_TYPE(NULL,
    FIELD("frame", &int_type),
    FIELD("tick", &int_type),
    FIELD("time_ns", &moment_type));

static const answer_type change_type = RECORD_TYPE("Change",
    READING_FIELDS("old", ALWAYS),
    READING_FIELDS("new", ALWAYS),
    FIELDS_OF(&site_type));

static const answer_type dated_change_type = RECORD_TYPE("DatedChange",
    FIELDS_OF(&step_type),
    FIELDS_OF(&writer_type),
    FIELDS_OF(&change_type));

static const answer_type write_type = RECORD_TYPE("Write",
    FIELDS_OF(&dated_change_type),
    FIELDS_OF(&owner_type),
    FIELD("field", &text_type),
    FIELD("cursor", &cursor_type));

static const answer_type writes_type = RECORD_TYPE(NULL, ROWS_OF("writes", &write_type));

static const answer_type stage_write_type = RECORD_TYPE(NULL,
    FIELD("field", &text_type),
    FIELDS_OF(&change_type));

static const answer_type stage_type = RECORD_TYPE("Stage",
    FIELDS_OF(&writer_type),
    FIELD("time_ns", &moment_type),
    FIELD("duration_ns", &int_type, MAY_BE_NULL),
    FIELD("is_complete", &bool_type),
    FIELD("writes", LIST_OF(&stage_write_type)),
    FIELD("may_have_written", LIST_OF(&text_type)));

static const answer_type story_field_type = RECORD_TYPE(NULL,
    FIELD("field", &text_type),
    READING_FIELDS("before", ALWAYS),
    READING_FIELDS("after", ALWAYS),
    FIELD("scale", &number_type, MAY_BE_ABSENT));

static const answer_type story_type = RECORD_TYPE("Story",
    FIELD("frame", &int_type),
    FIELD("tick", &int_type),
    FIELD("begin_ns", &moment_type),
    FIELD("end_ns", &moment_type),
    FIELD("is_finished", &bool_type),
    FIELD("pass", &int_type),
    FIELD("passes", &int_type),
    FIELD("fields", LIST_OF(&story_field_type)),
    FIELD("stages", LIST_OF(&stage_type)));

static const answer_type finding_type = RECORD_TYPE("Finding",
    FIELD("finding", &text_type),
    FIELD("field", &text_type),
    FIELDS_OF(&writer_type),
    FIELDS_OF(&step_type),
    FIELD("text", &text_type));

static const answer_type why_type = RECORD_TYPE("Why",
    FIELDS_OF(&owner_type),
    FIELD("layout", &text_type, MAY_BE_NULL),
    FIELD("field", &text_type, MAY_BE_NULL),
    FIELD("findings", LIST_OF(&finding_type)),
    FIELD("story", &story_type),
    FIELD("changes", LIST_OF(&dated_change_type)),
    FIELD("has_earlier_changes", &bool_type),
    FIELD("gaps", LIST_OF(&gap_type)),
    FIELD("summary", &text_type),
    FIELD("catch_command", &text_type, MAY_BE_NULL, .help = "It finds the line of the last change"));

static const answer_type run_type = RECORD_TYPE("DiffRun",
    FIELD("world", &text_type),
    FIELD("world_id", &id_type),
    FIELD("frame", &int_type),
    FIELD("time_ns", &moment_type),
    FIELD("stage", &text_type, MAY_BE_NULL),
    FIELD("file", &text_type, MAY_BE_NULL, MAY_BE_ABSENT),
    FIELD("line", &int_type, MAY_BE_NULL, MAY_BE_ABSENT));

static const answer_type difference_type = RECORD_TYPE("Difference",
    FIELD("frame", &int_type),
    FIELD("stage", &text_type),
    FIELD("object", &object_id_type, MAY_BE_NULL),
    FIELD("field", &text_type, MAY_BE_NULL),
    READING_FIELDS("a", ALWAYS),
    READING_FIELDS("b", ALWAYS),
    FIELD("kind", &text_type),
    FIELD("object_name", &text_type, MAY_BE_NULL, MAY_BE_ABSENT),
    FIELD("layout", &text_type, MAY_BE_NULL, MAY_BE_ABSENT),
    FIELD("count", &int_type, MAY_BE_ABSENT),
    FIELD("runs", LIST_OF(&run_type)));

static const answer_type extra_write_type = RECORD_TYPE(NULL,
    FIELD("run", CHOICE_OF(CHOICE_NAMES("a", "b"))),
    FIELD("frame", &int_type),
    FIELD("object", &object_id_type, MAY_BE_NULL),
    FIELD("object_name", &text_type, MAY_BE_NULL),
    FIELD("field", &text_type),
    FIELDS_OF(&writer_type),
    FIELDS_OF(&change_type));

static const answer_type stage_order_type = RECORD_TYPE(NULL,
    FIELD("frame", &int_type),
    FIELD("a", LIST_OF(&text_type)),
    FIELD("b", LIST_OF(&text_type)));

static const answer_type compared_type = RECORD_TYPE(NULL,
    FIELD("frames", &int_type),
    FIELD("first_frame", &int_type, MAY_BE_NULL),
    FIELD("last_frame", &int_type, MAY_BE_NULL));

static const answer_type not_compared_type = RECORD_TYPE(NULL,
    FIELD("run", CHOICE_OF(CHOICE_NAMES("a", "b"))),
    FIELD("reason", &text_type),
    FIELD("first_frame", &int_type),
    FIELD("last_frame", &int_type));

static const answer_type diff_type = RECORD_TYPE("Diff",
    FIELD("first", &difference_type, MAY_BE_NULL),
    FIELD("notes", LIST_OF(&text_type)),
    FIELD("not_compared", LIST_OF(&not_compared_type)),
    FIELD("is_sure", &bool_type),
    FIELD("compared", &compared_type, MAY_BE_ABSENT),
    FIELD("differences", LIST_OF(&difference_type), .help = "Those of the first frame, causes before effects"),
    FIELD("difference_count", &int_type),
    FIELD("extra_write", &extra_write_type, MAY_BE_NULL, .help = "The first explicit write that only one run made"),
    FIELD("caught_write", &lone_write_type, MAY_BE_NULL, .help = "The first caught write that only one run made"),
    FIELD("catch_command", &text_type, MAY_BE_NULL, .help = "It finds the first difference's line; worlds that differ in name or frame get one line each"),
    FIELD("stage_order", &stage_order_type, MAY_BE_NULL),
    FIELD("summary", &text_type));

static const answer_type layout_field_type = RECORD_TYPE("LayoutField",
    FIELD("field", &text_type),
    FIELD("components", &int_type),
    FIELD("scale", &number_type, MAY_BE_NULL),
    FIELD("unit", &text_type, MAY_BE_NULL),
    FIELD("value_names", LIST_OF(&text_type)),
    FIELD("bit_names", LIST_OF(&text_type)),
    FIELD("is_link", &bool_type),
    FIELD("is_editable", &bool_type));

static const answer_type cell_type = RECORD_TYPE("Cell",
    READING_FIELDS("value", ALWAYS),
    READING_FIELDS("before", MAY_BE_ABSENT, .help = "The value as the frame began, where it differs"));

static const answer_type layout_type = RECORD_TYPE("Layout",
    FIELD("layout", &text_type),
    FIELD("count", &int_type));

static const answer_type tracked_object_type = RECORD_TYPE("TrackedObject",
    FIELD("object", &object_id_type),
    FIELD("object_name", &text_type, MAY_BE_NULL),
    FIELD("is_new", &bool_type),
    FIELD("cells", LIST_OF(&cell_type), .help = "One for each of `columns`"));

static const answer_type global_type = RECORD_TYPE("Global",
    FIELDS_OF(&layout_field_type),
    FIELDS_OF(&cell_type));

static const answer_type tracked_type = RECORD_TYPE("Tracked",
    FIELD("world_id", &id_type),
    FIELD("frame", &int_type, MAY_BE_NULL),
    FIELD("time_ns", &moment_type, MAY_BE_NULL),
    FIELD("layouts", LIST_OF(&layout_type)),
    FIELD("globals", LIST_OF(&global_type)),
    FIELD("layout", &text_type, MAY_BE_NULL),
    FIELD("fields", LIST_OF(&layout_field_type)),
    FIELD("columns", LIST_OF(&text_type)),
    FIELD("objects", LIST_OF(&tracked_object_type)),
    FIELD("offset", &int_type),
    FIELD("match_count", &int_type),
    FIELD("new_count", &int_type, .help = "How many of the layout's objects began in this frame"),
    FIELD("ended_count", &int_type),
    FIELD("doubt", &text_type, MAY_BE_NULL, .help = "Why the values may not be those of the frame that was asked for"));

static const answer_type placed_layout_type = RECORD_TYPE("PlacedLayout",
    FIELD("layout", &text_type),
    FIELD("count", &int_type),
    FIELD("objects", LIST_OF(&object_id_type)),
    FIELD("positions", LIST_OF(&number_type), .help = "Three scaled numbers for each object"));

static const answer_type positions_type = RECORD_TYPE("Positions",
    FIELD("world_id", &id_type),
    FIELD("frame", &int_type, MAY_BE_NULL),
    FIELD("layouts", LIST_OF(&placed_layout_type)));
/* clang-format on */

static const route routes[] = {
    {"GET", "/traced", "The fields and objects that a world traces, and the gaps in its trace",
     PARAMS(WORLD_PARAM, FRAME_PARAM, AT_PARAM, PARAM_ROW("q", TEXT, "Part of an object's id, name or class"),
            LIMIT_PARAM),
     SCOPE_ONE_FILE, .answer = &traced_type, .query = query_traced},
    {"GET", "/writes", "Writes to fields, in time order",
     PARAMS(WORLD_PARAM, PARAM_ROW("object", TEXT, "An object's id, or its name from ph_name"),
            PARAM_ROW("field", TEXTS, "Only these fields"), PARAM_ROW("stage", TEXT, "Only this stage's"), FRAME_PARAM,
            RANGE_PARAMS, PAGE_PARAMS),
     SCOPE_ONE_FILE, .answer = &writes_type, .query = query_writes},
    {"GET", "/why", "What each stage of a frame did to an object, and the changes that led to a field's value",
     PARAMS(WORLD_PARAM, PARAM_ROW("object", TEXT, "An object's id, or its name from ph_name. A global needs none"),
            PARAM_ROW("field", TEXT, "The field to explain. Without it, there is no list of changes"), FRAME_PARAM,
            AT_PARAM, PARAM_ROW("frames", INT, "List the changes of only this many frames", .min = 1, .max = INT32_MAX),
            LIMIT_PARAM),
     SCOPE_ONE_FILE, .answer = &why_type, .query = query_why},
    {"GET", "/tracked", "The objects of one layout and the globals, with their values at the end of a frame",
     PARAMS(WORLD_PARAM, PARAM_ROW("layout", TEXT, "A layout's name. Default: that of `object`, or else the first"),
            FRAME_PARAM, AT_PARAM,
            PARAM_ROW("where", TEXT, "A filter, such as `health < 20 and state == chase and flags has flying`"),
            PARAM_ROW("changed", BOOL, "Only the objects that began or changed in this frame"),
            PARAM_ROW("sort", TEXT, "The field to sort by. Default: the id"),
            PARAM_ROW("order", CHOICE, "Lowest first by default", .choices = order_names),
            PARAM_ROW("field", TEXTS, "Only these fields as columns"),
            PARAM_ROW("object", TEXT, "Give the page that has this object, by its id or name, in place of `offset`"),
            PARAM_ROW("offset", INT, "How many matching objects to skip", .min = 0, .max = INT32_MAX), LIMIT_PARAM),
     SCOPE_ONE_FILE, .answer = &tracked_type, .query = query_tracked},
    {"GET", "/positions", "Where the objects are at the end of a frame, for each layout that has position fields",
     PARAMS(WORLD_PARAM, FRAME_PARAM, AT_PARAM), SCOPE_ONE_FILE, .answer = &positions_type, .query = query_positions},
    {"GET", "/diff", "The first frame in which two worlds differ, and its differences",
     PARAMS(PARAM_ROW("a", WORLD, "A world's id or name", .is_required = true),
            PARAM_ROW("b", WORLD, "The other world, which may be in another file", .is_required = true),
            PARAM_ROW("tolerance", NUMBER, "How far apart floats may be. Without it, they must have the same bits"),
            PARAM_ROW("frame_offset", INT, "Frame N of `a` is compared with frame N + frame_offset of `b`"),
            PARAM_ROW("field", TEXTS, "Only these fields"),
            PARAM_ROW("from_frame", INT, "The first frame of `a` to compare"),
            PARAM_ROW("to_frame", INT, "The last one"), LIMIT_PARAM),
     SCOPE_SERVER, .answer = &diff_type, .handle = diff_worlds},
    {0},
};

extern const route trace_edit_routes[];

const feature_routes trace_routes = {
    .tables = ROUTE_TABLES(routes, trace_edit_routes),
    .recording_switch = PH_SWITCH_TRACE,
    .switch_help = "Stages and writes",
};
