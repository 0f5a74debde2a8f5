/* Routes for stacks, the modules that they are in, and the crash. */
#include "server/features/stacks/stacks_routes.h"

#include "server/features/stacks/samples_routes.h"
#include "storage/features/stacks/stack_queries.h"

/* clang-format off */
const answer_type stack_frame_type = RECORD_TYPE("StackFrame",
    FIELD("function", &text_type, MAY_BE_NULL),
    FIELDS_OF(&site_type),
    FIELD("module", &text_type, MAY_BE_NULL, .help = "The name of the program or library"),
    FIELD("address", &text_type, MAY_BE_NULL, .help = "Within the module, in hex. Null for a script's frame"),
    FIELD("is_inlined", &bool_type, .help = "The compiler has put it into the next frame's function"),
    FIELD("repeats", &int_type, .help = "Above 1 in a recursion"));

const answer_type stack_type = RECORD_TYPE("Stack",
    FIELD("id", &id_type),
    FIELD("frames", LIST_OF(&stack_frame_type), .help = "Innermost first"),
    FIELD("notes", LIST_OF(&text_type), .help = "Why frames have no line, and how to get it"),
    FIELD("is_cut", &bool_type, .help = "Its outermost frames were left out"),
    FIELD("is_pending", &bool_type, .help = "Some lines are still being looked up"));

static const answer_type one_stack_type = RECORD_TYPE(NULL, FIELDS_OF(&stack_type), FIELDS_OF(&merged_type));

static const answer_type module_type = RECORD_TYPE("CodeModule",
    FIELD("name", &text_type),
    FIELD("path", &text_type),
    FIELD("build_id", &text_type),
    FIELD("load_address", &text_type),
    FIELD("first_ns", &moment_type, .help = "When a stack was first seen in it"),
    FIELD("symbols", CHOICE_OF(CHOICE_NAMES("lines", "names", "missing", "rebuilt", "unsupported")), MAY_BE_NULL,
          .help = "What its file gave. Null until it has been read"));

static const answer_type modules_type = RECORD_TYPE(NULL, ROWS_OF("modules", &module_type));

static const answer_type last_line_type = RECORD_TYPE(NULL,
    FIELD("seq", &id_type),
    FIELD("time_ns", &moment_type),
    FIELD("channel", &text_type),
    FIELD("severity", &severity_type),
    FIELD("text", &text_type),
    FIELDS_OF(&site_type));

static const answer_type open_zone_type = RECORD_TYPE(NULL,
    FIELD("name", &text_type),
    FIELD("begin_ns", &moment_type),
    FIELDS_OF(&site_type));

static const answer_type crash_type = RECORD_TYPE("Crash",
    FIELD("seq", &id_type, .help = "Of its log line"),
    FIELD("time_ns", &moment_type),
    FIELD("cause", &text_type),
    FIELD("thread", &int_type, MAY_BE_NULL),
    FIELD("stack", &stack_type, MAY_BE_NULL),
    FIELD("stack_text", &text_type, MAY_BE_NULL, .help = "The stack as the log has it, which is all an older session has"),
    FIELD("zones", LIST_OF(&open_zone_type), .help = "Those that its thread had open, innermost first"),
    FIELD("last_lines", LIST_OF(&last_line_type), .help = "The ten log lines before it"));

static const answer_type crash_answer_type = RECORD_TYPE(NULL,
    FIELD("crash", &crash_type, MAY_BE_NULL),
    FIELDS_OF(&merged_type));
/* clang-format on */

static const route routes[] = {
    {"GET", "/stacks/{id}", "A stack's frames, with their functions, files and lines",
     PARAMS(PARAM_ROW("id", ID, "The `stack_id` of a log line, an event, a span or a problem")), SCOPE_ONE_FILE,
     .answer = &one_stack_type, .query = query_stack},
    {"GET", "/modules", "The program and the libraries that stacks are in, with their build ids", PARAMS(FILE_PARAM),
     SCOPE_ONE_FILE, .answer = &modules_type, .query = query_modules},
    {"GET", "/crash", "How a run crashed: the cause, the stack, open zones and the last lines. Null if it did not",
     PARAMS(FILE_PARAM), SCOPE_ONE_FILE, .answer = &crash_answer_type, .query = query_crash},
    {0},
};

const feature_routes stacks_routes = {.tables = ROUTE_TABLES(routes, samples_routes)};
