/* The route for samples, which says in which functions the game's threads spent their time. */
#include "server/features/stacks/samples_routes.h"

#include "storage/features/stacks/samples.h"

/* clang-format off */
static const answer_type function_type = RECORD_TYPE("FunctionStatistics",
    FIELD("name", &text_type),
    FIELD("file", &text_type, MAY_BE_NULL),
    FIELD("line", &int_type, "Its line with the most samples, or else one of its calls", MAY_BE_NULL),
    FIELD("self_samples", &int_type, "The samples in which it was the innermost function"),
    FIELD("total_samples", &int_type, "The samples in which it was on the stack"),
    FIELD("self_ns", &int_type, "The running time that its self samples stand for"),
    FIELD("total_ns", &int_type));

static const answer_type sampling_type = RECORD_TYPE("Sampling",
    FIELD("samples", &int_type),
    FIELD("cpu_ns", &int_type, "The running time that they stand for, of all threads together"),
    FIELD("function_count", &int_type, "How many functions there are, of which the list may have only the first"),
    FIELD("notes", LIST_OF(&text_type), "What the figures leave out, and why"));

const answer_type sampled_functions_type = RECORD_TYPE(NULL,
    FIELD("functions", LIST_OF(&function_type), "Most self samples first"),
    FIELD("sampling", &sampling_type));

static const answer_type functions_type = RECORD_TYPE(NULL, FIELDS_OF(&sampled_functions_type), FIELDS_OF(&merged_type));
/* clang-format on */

const route samples_routes[] = {
    {"GET", "/samples/functions", "The functions in which samples found the game's threads",
     PARAMS(FILE_PARAM, RANGE_PARAMS, PARAM_ROW("thread_id", INT, "Only the thread with this id of the system's"),
            LIMIT_PARAM),
     SCOPE_ONE_FILE, .answer = &functions_type, .query = query_sampled_functions},
    {0},
};
