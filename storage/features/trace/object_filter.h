/* A filter on the objects of a layout, such as `health < 20 and state == chase`. docs/objects.md has the language. */
#ifndef TRACE_OBJECT_FILTER_H
#define TRACE_OBJECT_FILTER_H

#include "storage/features/trace/stored_layouts.h"

/* One field of one object, as a frame began and as it ended. */
typedef struct object_cell {
    trace_value before;
    trace_value after;
} object_cell;

typedef struct object_filter object_filter;

/* Returns NULL for text that is not a filter, with a failure that says what is wrong and where. */
object_filter *filter_parse(const char *text, const stored_layout *layout, failure *why);
/* `self` may be NULL. */
void filter_free(object_filter *self);
bool filter_reads_field(const object_filter *self, size_t field_index);
/* `columns` has an array of cells for each field that the filter reads, and `row` is the object's index in those. */
bool filter_accepts(const object_filter *self, object_cell *const *columns, size_t row, uint64_t object);

#endif
