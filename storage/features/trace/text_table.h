/* Lays out text in aligned columns, for the answers that commands and MCP tools print. */
#ifndef TRACE_TEXT_TABLE_H
#define TRACE_TEXT_TABLE_H

#include "storage/base/json.h"

/* Set `columns`, and zero the rest. Cells are added row by row. */
typedef struct text_table {
    size_t columns;
    buffer text; /* The cells, each but the last with a terminator. */
    size_t cell_count;
} text_table;

/* Starts a cell, and returns the buffer to append its text to. */
buffer *table_next_cell(text_table *self);
/* Adds a cell such as "3 (Blue 3)" or "(global)", from a row's `object`, `object_name` and `layout`. */
void table_add_object(text_table *self, const cJSON *row);
/* Appends the rows, indented, and frees the table. */
void table_finish(text_table *self, buffer *out);

#endif
