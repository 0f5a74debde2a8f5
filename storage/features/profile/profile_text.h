/* Puts the profile's answers into plain text, for `porthole profile` and the MCP tools. */
#ifndef PROFILE_PROFILE_TEXT_H
#define PROFILE_PROFILE_TEXT_H

#include "storage/base/json.h"

/* A duration to three digits with its unit, as in "40.1 ms". Use it as duration_text(ns).text, within one statement. */
typedef struct short_text {
    char text[JSON_NUMBER_SIZE];
} short_text;
short_text duration_text(int64_t duration_ns);

/* Appends a string to a JSON array. */
void add_sentence(cJSON *list, const char *format, ...) PRINTF_LIKE(2);

/* Each of these takes the answer of the query of that name, and appends whole lines. None includes the answer's
 * `unknowns`, so that several answers can share one list. */
typedef void profile_text_function(buffer *out, const cJSON *answer);
profile_text_function append_statistics, append_call_tree, append_zone_search, append_zone_histogram, append_slow_frame,
    append_comparison, append_unknowns;

#endif
