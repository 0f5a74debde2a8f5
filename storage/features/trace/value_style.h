/* How people read a field's values: scaled, with a unit, by the names of values or bits, or as a link to an object. */
#ifndef TRACE_VALUE_STYLE_H
#define TRACE_VALUE_STYLE_H

#include "storage/features/trace/trace_records.h"

/* Zeroed, it shows values as they are. The strings are borrowed, and each may be NULL or empty. */
typedef struct value_style {
    double scale; /* People read the raw value times this. 0 means that it is not scaled. */
    const char *unit;
    /* Names separated by commas, counted from 0 as in a C enum: "idle,chase,dead=9,gone". An empty name skips one. */
    const char *value_names;
    const char *bit_names; /* The same for the numbers of bits, from the lowest. */
    unsigned flags;        /* The FIELD_ bits. */
} value_style;

/* Whether the style changes how any value reads. */
bool style_is_plain(const value_style *self);
/* Appends a value such as "1.5 m", "chase", "solid|flying" or "object 3". Two values of one format that differ never
 * give the same text. */
void style_append_value(buffer *out, const value_style *self, const trace_value *value);
/* Finds the raw number that a name of a value stands for, or the mask of a named bit. */
bool style_find_name(const value_style *self, const char *name, size_t size, uint64_t *number);
/* Reads what style_append_value writes, and what a person would type for it: the unit is optional, and a scaled number
 * is rounded to the nearest raw value. The failure says what `field` takes. */
bool style_parse_value(const value_style *self, value_format format, const char *field, const char *text,
                       trace_value *value, failure *why);

#endif
