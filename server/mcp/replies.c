/* Writes values and rows as short lines of text, for a model to read. */
#include "server/mcp/replies.h"

#include <inttypes.h>

enum { CLIP_BYTES = 300 };

void append_value(buffer *out, const cJSON *value)
{
    if (cJSON_IsString(value)) {
        buffer_append_text(out, value->valuestring);
    } else if (value != NULL) {
        json_print(out, value);
    }
}

void append_member(buffer *out, const char *label, const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    bool is_empty = cJSON_IsString(value) && value->valuestring[0] == '\0';
    if (value != NULL && !cJSON_IsNull(value) && !is_empty) {
        buffer_append_text(out, label);
        append_value(out, value);
    }
}

void append_clipped(buffer *out, const char *text)
{
    size_t size = 0;
    for (; text[size] != '\0' && (size < CLIP_BYTES || is_utf8_continuation(text[size])); size++) {
        if (text[size] == '\n') {
            buffer_append_text(out, "\\n");
        } else if (text[size] == '\r') {
            buffer_append_text(out, "\\r");
        } else {
            buffer_append_char(out, text[size]);
        }
    }
    if (text[size] != '\0') {
        buffer_printf(out, "... [%zu more bytes]", strlen(text + size));
    }
}

void append_field(buffer *out, const char *before, const cJSON *row, const char *key, const char *after)
{
    if (*json_get_text(row, key, "") != '\0') {
        buffer_append_text(out, before);
        append_clipped(out, json_get_text(row, key, ""));
        buffer_append_text(out, after);
    }
}

void append_seconds(buffer *out, int64_t time_ns)
{
    buffer_printf(out, "%.6fs", (double)time_ns / 1e9);
}

void append_row_object(buffer *out, const cJSON *row)
{
    if (cJSON_IsString(json_get(row, "object"))) {
        buffer_append_text(out, " (");
        append_field(out, "", row, "object_name", " ");
        append_field(out, "#", row, "object", ")");
    }
}

void append_row_stack(buffer *out, const cJSON *row)
{
    if (json_get(row, "stack_id") != NULL) {
        buffer_printf(out, " [stack %" PRId64 "]", json_get_int(row, "stack_id", 0));
    }
}

void append_row_start(buffer *out, const cJSON *row, const char *id_key)
{
    buffer_printf(out, "%" PRId64 " ", json_get_int(row, id_key, 0));
    append_seconds(out, json_get_int(row, "time_ns", 0));
    append_field(out, " ", row, "world", "");
    if (json_get_int(row, "frame", INT64_MIN) != INT64_MIN) {
        buffer_printf(out, " f%" PRId64, json_get_int(row, "frame", 0));
    }
    if (strcmp(json_get_text(row, "severity", "info"), "info") != 0) {
        append_field(out, " ", row, "severity", "");
    }
}

const char *append_rows(tool_call *call, const cJSON *answer)
{
    const answer_type *type = tool_route(call->called)->answer;
    const cJSON *rows = answer_rows(type, answer);
    const char *next = json_get_text(answer, "next", NULL);
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        size_t size_before = call->text.size;
        call->called->write_row(&call->text, row);
        buffer_append_char(&call->text, '\n');
        if (call->text.size > call->room_bytes && row != rows->child) {
            call->text.size = size_before;
            return answer_row_cursor(type, row->prev);
        }
    }
    if (cJSON_GetArraySize(rows) == 0) {
        buffer_append_text(&call->text, next != NULL ? "None in the part that was searched so far.\n" : "None.\n");
    }
    return next;
}

void append_more(buffer *out, const char *next)
{
    if (next != NULL) {
        buffer_printf(out, "More: call again with after=\"%s\"\n", next);
    }
}

void list_rows(tool_call *call)
{
    cJSON *answer = tool_ask(call);
    append_more(&call->text, append_rows(call, answer));
    cJSON_Delete(answer);
}
