/* The pieces from which tools write their replies: values, times, and lists with a line for each row. */
#ifndef MCP_REPLIES_H
#define MCP_REPLIES_H

#include "server/mcp/tools.h"

/* Text is never cut before such a byte, as that would split a character. */
static inline bool is_utf8_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* Appends a string as it is, and any other value as JSON. */
void append_value(buffer *out, const cJSON *value);
/* Appends a label and the whole value of a member, unless that is absent, null or empty. */
void append_member(buffer *out, const char *label, const cJSON *object, const char *key);
/* Appends a game's text on one line. A long text is cut, and marked as cut. */
void append_clipped(buffer *out, const char *text);
/* Appends a row's text, clipped, between two others. It appends nothing where the row has no such text. */
void append_field(buffer *out, const char *before, const cJSON *row, const char *key, const char *after);
/* Appends a time as seconds with six decimals, as in "1.250000s". */
void append_seconds(buffer *out, int64_t time_ns);
/* Appends the row's object where it has one, as in " (Blue 3 #3)". */
void append_row_object(buffer *out, const cJSON *row);
/* Appends the id of the row's stack where it has one, as in " [stack 12]". */
void append_row_stack(buffer *out, const cJSON *row);
/* Appends what most lines begin with: the id, the time, the world, the frame, and any severity but info. */
void append_row_start(buffer *out, const cJSON *row, const char *id_key);

/* Appends as many of an answer's rows as fit, and at least one. Returns the cursor of what is left, or NULL. */
const char *append_rows(tool_call *call, const cJSON *answer);
/* Appends the line that says how to get the next page, unless `next` is NULL. */
void append_more(buffer *out, const char *next);
/* The `run` of a tool that lists its route's rows, a page at a time. */
void list_rows(tool_call *call);

#endif
