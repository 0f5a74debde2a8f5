/* Comparing traced values, and turning them into JSON and text. */
#include "storage/features/trace/trace_value.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

bool lane_is_negative(value_format format, uint64_t bits, uint64_t *magnitude)
{
    value_type type = format_type(format);
    bool is_signed = type == VALUE_I8 || type == VALUE_I16 || type == VALUE_I32 || type == VALUE_I64;
    *magnitude = bits;
    if (!is_signed) {
        return false;
    }
    uint64_t sign_bit = UINT64_C(1) << ((format_width(format) * 8 - 1) % 64);
    if ((bits & sign_bit) == 0) {
        return false;
    }
    *magnitude = 2 * sign_bit - bits; /* The two's complement, within the lane's width. */
    return true;
}

double lane_as_double(value_format format, uint64_t bits)
{
    if (format_type(format) == VALUE_F32) {
        float single;
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        return single;
    }
    if (format_type(format) == VALUE_F64) {
        double number;
        memcpy(&number, &bits, sizeof number);
        return number;
    }
    uint64_t magnitude;
    return lane_is_negative(format, bits, &magnitude) ? -(double)magnitude : (double)magnitude;
}

double lane_as_short_double(value_format format, uint64_t bits)
{
    double exact = lane_as_double(format, bits);
    return format_type(format) == VALUE_F32 ? json_short_double((float)exact) : exact;
}

bool value_has_nan(const trace_value *value)
{
    bool has_nan = false;
    for (size_t lane = 0; lane < format_lanes(value->format); lane++) {
        has_nan |= lane_is_nan(value->format, value->lanes[lane]);
    }
    return has_nan;
}

bool value_is_number(const trace_value *value)
{
    bool has_nil = false;
    for (size_t lane = 0; lane < format_lanes(value->format); lane++) {
        has_nil |= lane_is_nil(value->format, value->lanes[lane]);
    }
    return !has_nil && !value_has_nan(value);
}

static bool lanes_are_close(const trace_value *a, const trace_value *b, size_t lane, double tolerance)
{
    uint64_t bits[] = {a->lanes[lane], b->lanes[lane]};
    if (!format_is_float(a->format) && !format_is_float(b->format)) {
        uint64_t sizes[2];
        return lane_is_negative(a->format, bits[0], &sizes[0]) == lane_is_negative(b->format, bits[1], &sizes[1]) &&
               sizes[0] == sizes[1];
    }
    if (a->format == b->format && (bits[0] == bits[1] || tolerance == 0)) {
        return bits[0] == bits[1];
    }
    double first = lane_as_double(a->format, bits[0]);
    double second = lane_as_double(b->format, bits[1]);
    return first == second || fabs(first - second) <= tolerance || (isnan(first) && isnan(second));
}

bool values_are_close(const trace_value *a, const trace_value *b, double tolerance)
{
    if (a->format == 0 || b->format == 0 || format_lanes(a->format) != format_lanes(b->format)) {
        return a->format == b->format;
    }
    bool are_close = true;
    for (size_t lane = 0; lane < format_lanes(a->format); lane++) {
        are_close &= lanes_are_close(a, b, lane, tolerance);
    }
    return are_close;
}

bool values_are_same(const trace_value *a, const trace_value *b)
{
    return values_are_close(a, b, 0);
}

bool lane_spell(char text[JSON_NUMBER_SIZE], value_format format, uint64_t bits)
{
    if (lane_is_nil(format, bits)) {
        snprintf(text, JSON_NUMBER_SIZE, "nil");
        return false;
    }
    if (format_is_float(format)) {
        double number = lane_as_short_double(format, bits);
        if (number == 0 && signbit(number)) {
            snprintf(text, JSON_NUMBER_SIZE, "-0.0"); /* Many JSON readers take -0 for the integer 0. */
        } else {
            json_format_double(text, number);
        }
        return isfinite(number);
    }
    if (format_type(format) == VALUE_BOOL && bits <= 1) {
        snprintf(text, JSON_NUMBER_SIZE, "%s", bits != 0 ? "true" : "false");
        return true;
    }
    uint64_t magnitude;
    const char *sign = lane_is_negative(format, bits, &magnitude) ? "-" : "";
    snprintf(text, JSON_NUMBER_SIZE, "%s%" PRIu64, sign, magnitude);
    return magnitude < UINT64_C(1) << 53;
}

static cJSON *lane_json(value_format format, uint64_t bits)
{
    char text[JSON_NUMBER_SIZE];
    return lane_spell(text, format, bits) ? cJSON_CreateRaw(text) : json_text(text);
}

cJSON *value_json(const trace_value *value)
{
    if (value->format == 0) {
        return cJSON_CreateNull();
    }
    if (format_lanes(value->format) == 1) {
        return lane_json(value->format, value->lanes[0]);
    }
    cJSON *lanes = cJSON_CreateArray();
    for (size_t lane = 0; lane < format_lanes(value->format); lane++) {
        json_push(lanes, lane_json(value->format, value->lanes[lane]));
    }
    return lanes;
}

void value_append_text(buffer *out, const cJSON *value)
{
    if (!cJSON_IsArray(value)) {
        buffer_append_text(out, value != NULL && value->valuestring != NULL ? value->valuestring : "nothing");
        return;
    }
    const char *separator = "(";
    for (const cJSON *lane = value->child; lane != NULL; lane = lane->next) {
        buffer_printf(out, "%s%s", separator, lane->valuestring);
        separator = ", ";
    }
    if (value->child != NULL) {
        buffer_append_char(out, ')');
    }
}
