/* Measures a table's columns, and pads its cells. */
#include "storage/features/trace/text_table.h"

#include "storage/base/bytes.h"
#include "storage/base/numbers.h"

#include <stdlib.h>

/* A longer cell pushes the rest of its row along, and does not widen its column. */
enum { MAX_COLUMN_WIDTH = 40 };

buffer *table_next_cell(text_table *self)
{
    if (self->cell_count++ > 0) {
        buffer_append_char(&self->text, '\0');
    }
    return &self->text;
}

void table_add_object(text_table *self, const cJSON *row)
{
    buffer *cell = table_next_cell(self);
    buffer_append_text(cell, json_get_text(row, "object", "(global)"));
    const char *name = json_get_text(row, "object_name", json_get_text(row, "layout", ""));
    if (*name != '\0') {
        buffer_printf(cell, " (%s)", name);
    }
}

void table_finish(text_table *self, buffer *out)
{
    buffer_append_char(&self->text, '\0');
    size_t *widths = calloc(self->columns, sizeof *widths);
    if (widths == NULL || self->text.data == NULL || self->text.failed) {
        out->failed = true;
        free(widths);
        buffer_free(&self->text);
        return;
    }
    bytes cells = bytes_of(self->text.data, self->text.size);
    for (size_t i = 0; i < self->cell_count; i++) {
        size_t *width = &widths[i % self->columns];
        *width = max_size(*width, strnlen(bytes_string(&cells), MAX_COLUMN_WIDTH));
    }
    cells = bytes_of(self->text.data, self->text.size);
    for (size_t i = 0; i < self->cell_count; i++) {
        size_t column = i % self->columns;
        if (column + 1 < self->columns) {
            buffer_printf(out, "  %-*s", (int)widths[column], bytes_string(&cells));
        } else {
            buffer_printf(out, "  %s\n", bytes_string(&cells));
        }
    }
    free(widths);
    buffer_free(&self->text);
}
