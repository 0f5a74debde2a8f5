/* Prints values as people read them, and reads that text back. */
#include "storage/features/trace/value_style.h"

#include "storage/base/text.h"
#include "storage/features/trace/series.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { MIN_SCALED_DIGITS = 6, MAX_DOUBLE_DIGITS = 17, MAX_TYPED_BYTES = 1024 };

static bool is_set(const char *text)
{
    return text != NULL && *text != '\0';
}

bool style_is_scaled(const value_style *self)
{
    return self->scale != 0 && self->scale != 1 && isfinite(self->scale);
}

bool style_is_plain(const value_style *self)
{
    return !style_is_scaled(self) && !is_set(self->unit) && !is_set(self->value_names) && !is_set(self->bit_names) &&
           !(self->flags & FIELD_LINK);
}

/* ---- Lists of names ---- */

bool names_next(name_cursor *self)
{
    while (self->rest != NULL && *self->rest != '\0') {
        const char *entry = self->rest + strspn(self->rest, " ");
        const char *end = entry + strcspn(entry, ",");
        self->rest = *end == ',' ? end + 1 : end;
        self->name = entry;
        self->size = strcspn(entry, ",=");
        self->number = self->next_number;
        if (entry[self->size] == '=') {
            const char *digits = entry + self->size + 1;
            self->number = (int64_t)strtoull(digits, NULL, 0); /* It takes a minus sign too, and wraps around. */
        }
        self->next_number = (int64_t)((uint64_t)self->number + 1);
        while (self->size > 0 && entry[self->size - 1] == ' ') {
            self->size--;
        }
        bool is_number = strspn(entry, "+-.0123456789") >= self->size; /* It would be taken for another value. */
        if (!is_number) {
            return true;
        }
    }
    return false;
}

bool names_find(const char *list, const char *name, size_t size, int64_t *number)
{
    for (name_cursor it = {.rest = list}; names_next(&it);) {
        if (it.size == size && memcmp(it.name, name, size) == 0) {
            *number = it.number;
            return true;
        }
    }
    return false;
}

/* Finds a number's name. One that an earlier entry has too does not count, as two values would read alike. */
static bool find_name_of(const char *list, int64_t number, name_cursor *found)
{
    for (*found = (name_cursor){.rest = list}; names_next(found);) {
        int64_t first_number;
        if (found->number == number && names_find(list, found->name, found->size, &first_number) &&
            first_number == number) {
            return true;
        }
    }
    return false;
}

/* ---- Numbers ---- */

static int64_t lane_as_int(value_format format, uint64_t bits)
{
    uint64_t magnitude;
    bool is_negative = lane_is_negative(format, bits, &magnitude);
    return (int64_t)(is_negative ? 0 - magnitude : magnitude);
}

/* Makes an integer lane. Returns false if the format cannot hold the number. */
static bool lane_of_int(value_format format, bool is_negative, uint64_t magnitude, uint64_t *bits)
{
    is_negative &= magnitude != 0;
    *bits = (is_negative ? 0 - magnitude : magnitude) & mask_of_width(format_width(format));
    uint64_t kept;
    return lane_is_negative(format, *bits, &kept) == is_negative && kept == magnitude &&
           (format_type(format) != VALUE_BOOL || magnitude <= 1);
}

/* Makes the lane that is nearest to a raw number. Returns false if that is out of the format's range. */
static bool lane_of_double(value_format format, double raw, uint64_t *bits)
{
    if (format_type(format) == VALUE_F64) {
        memcpy(bits, &raw, sizeof raw);
        return true;
    }
    if (format_type(format) == VALUE_F32) {
        float single = (float)raw;
        uint32_t single_bits;
        memcpy(&single_bits, &single, sizeof single);
        *bits = single_bits;
        return isfinite(single) || !isfinite(raw);
    }
    double magnitude = fabs(round(raw));
    return magnitude < 0x1p64 && lane_of_int(format, raw < 0, (uint64_t)magnitude, bits);
}

double style_number(const value_style *self, value_format format, uint64_t bits)
{
    return style_is_scaled(self) ? lane_as_double(format, bits) * self->scale : lane_as_short_double(format, bits);
}

/* Writes a scaled lane with enough digits to lead back to its bits. Returns false if no number of digits does. */
static bool spell_scaled(char text[JSON_NUMBER_SIZE], const value_style *self, value_format format, uint64_t bits)
{
    double number = style_number(self, format, bits);
    for (int digits = MIN_SCALED_DIGITS; digits <= MAX_DOUBLE_DIGITS; digits++) {
        snprintf(text, JSON_NUMBER_SIZE, "%.*g", digits, number);
        double rounded = strtod(text, NULL);
        uint64_t read_back;
        if (lane_of_double(format, rounded / self->scale, &read_back) && read_back == bits) {
            json_format_double(text, rounded);
            return true;
        }
    }
    json_format_double(text, number);
    return false;
}

double style_unround(const value_style *self, value_format format, double number)
{
    uint64_t bits;
    char text[JSON_NUMBER_SIZE];
    if (style_is_scaled(self) && lane_of_double(format, number / self->scale, &bits) &&
        spell_scaled(text, self, format, bits) && strtod(text, NULL) == number) {
        return style_number(self, format, bits);
    }
    return number;
}

/* ---- Printing ---- */

static void append_link(buffer *out, value_format format, uint64_t bits)
{
    uint64_t target = link_target(format, bits);
    if (target == LINK_NULL && lane_as_int(format, bits) != -1) {
        buffer_printf(out, "null [raw %" PRId64 "]", lane_as_int(format, bits));
    } else if (target == LINK_NULL) {
        buffer_append_text(out, "null");
    } else if (target == LINK_UNTRACKED) {
        buffer_append_text(out, "untracked");
    } else {
        buffer_printf(out, "object %" PRIu64, target);
    }
}

/* The bits that have no name follow as one hexadecimal number. */
static void append_bits(buffer *out, const char *names, uint64_t bits)
{
    const char *separator = "";
    uint64_t unnamed = bits;
    for (int bit = 0; bit < 64; bit++) {
        name_cursor found;
        if ((bits >> bit & 1) && find_name_of(names, bit, &found)) {
            buffer_printf(out, "%s%.*s", separator, (int)found.size, found.name);
            separator = "|";
            unnamed &= ~(UINT64_C(1) << bit);
        }
    }
    if (unnamed != 0) {
        buffer_printf(out, "%s0x%" PRIx64, separator, unnamed);
    } else if (bits == 0) {
        buffer_append_char(out, '0');
    }
}

/* Returns whether it appended a quantity, which a unit can follow. */
static bool append_lane(buffer *out, const value_style *self, value_format format, uint64_t bits)
{
    bool is_integer = !format_is_float(format);
    name_cursor found;
    if (is_integer && (self->flags & FIELD_LINK)) {
        append_link(out, format, bits);
        return false;
    }
    if (is_integer && find_name_of(self->value_names, lane_as_int(format, bits), &found)) {
        buffer_append(out, found.name, found.size);
        return false;
    }
    if (is_integer && is_set(self->bit_names)) {
        append_bits(out, self->bit_names, bits);
        return false;
    }
    char raw[JSON_NUMBER_SIZE];
    char scaled[JSON_NUMBER_SIZE];
    lane_spell(raw, format, bits);
    if (!style_is_scaled(self) || lane_is_nan(format, bits) || strcmp(raw, "-0.0") == 0) {
        buffer_append_text(out, raw);
    } else if (spell_scaled(scaled, self, format, bits)) {
        buffer_append_text(out, scaled);
    } else {
        buffer_printf(out, "%s [raw %s]", scaled, raw);
    }
    return true;
}

void style_append_value(buffer *out, const value_style *self, const trace_value *value)
{
    if (value->format == 0) {
        buffer_append_text(out, "nothing");
        return;
    }
    size_t lanes = format_lanes(value->format);
    bool has_quantity = false;
    for (size_t lane = 0; lane < lanes; lane++) {
        if (lanes > 1) {
            buffer_append_text(out, lane == 0 ? "(" : ", ");
        }
        has_quantity |= append_lane(out, self, value->format, value->lanes[lane]);
    }
    if (lanes > 1) {
        buffer_append_char(out, ')');
    }
    if (has_quantity && is_set(self->unit)) {
        buffer_printf(out, " %s", self->unit);
    }
}

/* ---- Parsing. These functions change the text that they are given. ---- */

static char *trimmed(char *text)
{
    text += strspn(text, " ");
    for (size_t size = strlen(text); size > 0 && text[size - 1] == ' '; size--) {
        text[size - 1] = '\0';
    }
    return text;
}

/* Ends `*rest` at its first separator and returns that part. `*rest` becomes what follows, or NULL. */
static char *take_part(char **rest, char separator)
{
    char *part = *rest;
    *rest = strchr(part, separator);
    if (*rest != NULL) {
        *(*rest)++ = '\0';
    }
    return trimmed(part);
}

static bool parse_unsigned(const char *text, uint64_t *number)
{
    if (strncmp(text, "0x", 2) != 0) {
        return text_to_u64(text, number);
    }
    size_t digits = strspn(text + 2, "0123456789abcdefABCDEF");
    *number = strtoull(text, NULL, 16);
    return digits > 0 && digits <= 16 && text[2 + digits] == '\0';
}

static bool parse_link(value_format format, const char *text, uint64_t *bits)
{
    if (strcmp(text, "null") == 0) {
        *bits = mask_of_width(format_width(format));
        return link_target(format, *bits) == LINK_NULL;
    }
    const char *word = "object ";
    uint64_t target;
    return text_to_u64(strncmp(text, word, strlen(word)) == 0 ? text + strlen(word) : text, &target) &&
           lane_of_int(format, false, target, bits);
}

static bool parse_bits(const char *names, value_format format, char *rest, uint64_t *bits)
{
    *bits = 0;
    while (rest != NULL) {
        const char *part = take_part(&rest, '|');
        int64_t bit;
        uint64_t mask;
        if (names_find(names, part, strlen(part), &bit) && bit >= 0 && bit < 64) {
            mask = UINT64_C(1) << bit;
        } else if (!parse_unsigned(part, &mask)) {
            return false;
        }
        *bits |= mask;
    }
    return *bits <= mask_of_width(format_width(format));
}

static bool parse_lane(const value_style *self, value_format format, char *text, uint64_t *bits)
{
    bool is_integer = !format_is_float(format);
    int64_t named;
    if (is_integer && (self->flags & FIELD_LINK)) {
        return parse_link(format, text, bits);
    }
    if (is_integer && names_find(self->value_names, text, strlen(text), &named)) {
        *bits = (uint64_t)named & mask_of_width(format_width(format));
        return lane_as_int(format, *bits) == named;
    }
    if (is_integer && is_set(self->bit_names)) {
        return parse_bits(self->bit_names, format, text, bits);
    }
    if (format_type(format) == VALUE_BOOL && (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)) {
        *bits = text[0] == 't';
        return true;
    }
    if (is_integer && !style_is_scaled(self)) {
        bool is_negative = text[0] == '-';
        uint64_t magnitude;
        return parse_unsigned(text + is_negative, &magnitude) && lane_of_int(format, is_negative, magnitude, bits);
    }
    char *end;
    double number = strtod(text, &end);
    return end != text && *end == '\0' &&
           lane_of_double(format, style_is_scaled(self) ? number / self->scale : number, bits);
}

static bool parse_lanes(const value_style *self, char *text, trace_value *value)
{
    size_t lanes = format_lanes(value->format);
    if (lanes > 1 && text[0] == '(' && text_ends_with(text, ")")) {
        text[strlen(text) - 1] = '\0';
        text++;
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        if (text == NULL || !parse_lane(self, value->format, take_part(&text, ','), &value->lanes[lane])) {
            return false;
        }
    }
    return text == NULL;
}

static void append_range(buffer *out, const value_style *self, value_format format)
{
    value_style numeric = {.scale = self->scale};
    uint64_t mask = mask_of_width(format_width(format));
    uint64_t magnitude;
    bool is_signed = lane_is_negative(format, mask, &magnitude);
    buffer_append_text(out, style_is_scaled(self) ? "a number from " : "a whole number from ");
    append_lane(out, &numeric, format, is_signed ? (mask >> 1) + 1 : 0);
    buffer_append_text(out, " to ");
    append_lane(out, &numeric, format, is_signed ? mask >> 1 : mask);
}

static void append_what_is_taken(buffer *out, const value_style *self, value_format format)
{
    if (format_lanes(format) > 1) {
        buffer_printf(out, "%zu values separated by commas, each ", format_lanes(format));
    }
    if (format_type(format) == VALUE_F32) {
        buffer_append_text(out, "a number that a float can hold");
    } else if (format_is_float(format)) {
        buffer_append_text(out, "a number");
    } else if (self->flags & FIELD_LINK) {
        buffer_append_text(out, "an object's id or null");
    } else if (is_set(self->bit_names)) {
        buffer_printf(out, "names of bits (%.200s) or numbers, joined by |", self->bit_names);
    } else if (format_type(format) == VALUE_BOOL) {
        buffer_append_text(out, "true or false");
    } else {
        if (is_set(self->value_names)) {
            buffer_printf(out, "a name (%.200s) or ", self->value_names);
        }
        append_range(out, self, format);
    }
}

bool style_parse_value(const value_style *self, value_format format, const char *field, const char *text,
                       trace_value *value, failure *why)
{
    char copy[MAX_TYPED_BYTES + 1];
    snprintf(copy, sizeof copy, "%s", text);
    char *typed = trimmed(copy);
    int64_t named;
    bool is_name = names_find(self->value_names, typed, strlen(typed), &named);
    if (is_set(self->unit) && !is_name && text_ends_with(typed, self->unit)) {
        typed[strlen(typed) - strlen(self->unit)] = '\0';
        typed = trimmed(typed);
    }
    *value = (trace_value){.format = format};
    if (format_width(format) > 0 && strlen(text) <= MAX_TYPED_BYTES && parse_lanes(self, typed, value)) {
        return true;
    }
    buffer taken = {0};
    append_what_is_taken(&taken, self, format);
    fail_with(why, FAILURE_INVALID, "%.80s takes %s, not \"%.80s\"", field, buffer_text(&taken), text);
    buffer_free(&taken);
    return false;
}
