/* A traced value: one to four numbers of one type, called its lanes, which are kept bit for bit. */
#ifndef TRACE_TRACE_VALUE_H
#define TRACE_TRACE_VALUE_H

#include "storage/base/json.h"

/* The numbers are those of ph_type, and are stored in session files. */
typedef enum value_type {
    VALUE_NONE,
    VALUE_BOOL,
    VALUE_I8,
    VALUE_U8,
    VALUE_I16,
    VALUE_U16,
    VALUE_I32,
    VALUE_U32,
    VALUE_I64,
    VALUE_U64,
    VALUE_F32,
    VALUE_F64,
} value_type;

enum { VALUE_MAX_LANES = 4, VALUE_FORMAT_BITS = 6 };

/* A value_type in the low four bits, and the number of lanes minus one in the two above. 0 means no value. */
typedef uint8_t value_format;

typedef struct trace_value {
    value_format format;
    uint64_t lanes[VALUE_MAX_LANES]; /* Each number's bits, with zeros above them. */
} trace_value;

static inline value_format format_of(unsigned type, unsigned lanes)
{
    return (value_format)(type | (lanes - 1) << 4);
}

static inline value_type format_type(value_format format)
{
    return (value_type)(format & 15);
}

static inline size_t format_lanes(value_format format)
{
    return (size_t)(format >> 4 & 3) + 1;
}

/* Returns the bytes in one lane, or 0 for an invalid format. */
static inline size_t format_width(value_format format)
{
    static const uint8_t widths[16] = {0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return format >> VALUE_FORMAT_BITS == 0 ? widths[format_type(format)] : 0;
}

static inline bool format_is_float(value_format format)
{
    return format_type(format) >= VALUE_F32;
}

/* A script's number field holds this one NaN while it has no value. It reads "nil", and is not reported as a NaN. The
 * Lua module writes the same bits. */
static inline bool lane_is_nil(value_format format, uint64_t bits)
{
    return format_type(format) == VALUE_F64 && bits == UINT64_C(0x7FF80000006E696C);
}

static inline bool lane_is_nan(value_format format, uint64_t bits)
{
    /* Without its sign, a NaN's bits are above those of infinity. */
    if (format_type(format) == VALUE_F32) {
        return (bits & 0x7FFFFFFF) > 0x7F800000;
    }
    return format_type(format) == VALUE_F64 && (bits & INT64_MAX) > UINT64_C(0x7FF0000000000000) &&
           !lane_is_nil(format, bits);
}

/* Whether an integer lane is negative. Its absolute value goes to `magnitude`. */
bool lane_is_negative(value_format format, uint64_t bits, uint64_t *magnitude);
double lane_as_double(value_format format, uint64_t bits);
/* Returns a lane as a double. A 32-bit float gets the fewest digits, as from json_short_double. */
double lane_as_short_double(value_format format, uint64_t bits);

bool value_has_nan(const trace_value *value);
/* Whether none of its lanes is NaN or nil. */
bool value_is_number(const trace_value *value);
/* Values of the same type are compared bit for bit, so -0.0 differs from 0.0 and a NaN equals itself. Values of
 * different types are compared by number. */
bool values_are_same(const trace_value *a, const trace_value *b);
/* Does the same, but lets floats differ by `tolerance`. With a tolerance above 0, all NaNs are equal. */
bool values_are_close(const trace_value *a, const trace_value *b, double tolerance);

/* Writes a lane as text. Returns whether JSON can hold that without quotes. */
bool lane_spell(char text[JSON_NUMBER_SIZE], value_format format, uint64_t bits);
/* Returns a null, a bool, a number or an array. NaN, infinities and integers that a double cannot hold become
 * strings. */
cJSON *value_json(const trace_value *value);
/* Appends a result of value_json as text, such as 1.5, true, (1, 2, 3) or "nothing". */
void value_append_text(buffer *out, const cJSON *value);

#endif
