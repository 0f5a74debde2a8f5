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

bool style_is_scaled(const value_style *self);
/* Whether the style leaves every value as it is. */
bool style_is_plain(const value_style *self);
/* Appends a value such as "1.5 m", "chase", "solid|flying" or "object 3". Two values of one format that differ never
 * give the same text. */
void style_append_value(buffer *out, const value_style *self, const trace_value *value);
/* Returns the number that people read for a lane. */
double style_number(const value_style *self, value_format format, uint64_t bits);
/* A scaled value is printed with fewer digits than it has. Where `number` is such a printed one, this returns all the
 * digits, so that it equals the value from which it was copied. */
double style_unround(const value_style *self, value_format format, double number);

/* Returns the id that a lane of a link holds, or LINK_NULL or LINK_UNTRACKED. Where the game stores ids itself, a
 * negative one means none. */
static inline uint64_t link_target(value_format format, uint64_t bits)
{
    uint64_t magnitude;
    return lane_is_negative(format, bits, &magnitude) ? LINK_NULL : bits;
}

/* Goes through a list of names. Set `rest` to the list, which may be NULL, and zero the others. */
typedef struct name_cursor {
    const char *rest;
    const char *name; /* It is not terminated. */
    size_t size;
    int64_t number;
    int64_t next_number;
} name_cursor;

/* Empty entries and those that are numbers are skipped. */
bool names_next(name_cursor *self);
/* Finds the number of the first name in the list that matches these `size` bytes. */
bool names_find(const char *list, const char *name, size_t size, int64_t *number);

/* Reads what style_append_value writes, and what a person would type for it: the unit is optional, and a scaled number
 * is rounded to the nearest raw value. The failure says what `field` takes. */
bool style_parse_value(const value_style *self, value_format format, const char *field, const char *text,
                       trace_value *value, failure *why);

#endif
