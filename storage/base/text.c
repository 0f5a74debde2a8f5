/* Cleaning, comparing and parsing text. */
#include "storage/base/text.h"

#include "storage/base/numbers.h"

#include <errno.h>
#include <stdlib.h>

#define REPLACEMENT "\xEF\xBF\xBD"

/* The well-formed UTF-8 sequences, by their first byte. The range of the second byte rules out overlong forms,
 * surrogates and code points past U+10FFFF. Every later byte is from 0x80 to 0xBF. */
static const struct utf8_form {
    uint8_t last_lead;
    uint8_t size;
    uint8_t second_low;
    uint8_t second_high;
} utf8_forms[] = {
    {0xDF, 2, 0x80, 0xBF}, {0xE0, 3, 0xA0, 0xBF}, {0xEC, 3, 0x80, 0xBF}, {0xED, 3, 0x80, 0x9F},
    {0xEF, 3, 0x80, 0xBF}, {0xF0, 4, 0x90, 0xBF}, {0xF3, 4, 0x80, 0xBF}, {0xF4, 4, 0x80, 0x8F},
};

/* Returns how many bytes the sequence at `at` takes. For an invalid one, that is the part that one U+FFFD replaces. */
static size_t sequence_size(const uint8_t *at, size_t left, bool *valid)
{
    uint8_t lead = at[0];
    *valid = lead != 0 && (lead < 0x80 || (lead >= 0xC2 && lead <= 0xF4));
    if (!*valid || lead < 0x80) {
        return 1;
    }
    const struct utf8_form *form = utf8_forms;
    while (lead > form->last_lead) {
        form++;
    }
    size_t size = form->size;
    uint8_t low = form->second_low;
    uint8_t high = form->second_high;
    for (size_t i = 1; i < size; i++, low = 0x80, high = 0xBF) {
        if (i >= left || at[i] < low || at[i] > high) {
            *valid = false;
            return i;
        }
    }
    return size;
}

/* Returns how many bytes at the start are valid. ASCII is checked eight bytes at a time. */
static size_t valid_prefix(const char *text, size_t size)
{
    const uint64_t ones = 0x0101010101010101u;
    size_t done = 0;
    for (uint64_t word; done + sizeof word <= size; done += sizeof word) {
        memcpy(&word, text + done, sizeof word);
        /* A byte's top bit is set here if it is a NUL or is not ASCII. */
        if (((word - ones) | word) & (ones << 7)) {
            break;
        }
    }
    for (bool valid = true; done < size;) {
        size_t step = sequence_size((const uint8_t *)text + done, size - done, &valid);
        if (!valid) {
            break;
        }
        done += step;
    }
    return done;
}

static void append_or_replace(buffer *out, const char *sequence, size_t size, bool keep, const char *replacement)
{
    if (keep) {
        buffer_append(out, sequence, size);
    } else {
        buffer_append_text(out, replacement);
    }
}

static void replace_invalid(buffer *text, size_t from)
{
    buffer rest = {0};
    buffer_append(&rest, text->data + from, text->size - from);
    text->size = from;
    for (size_t done = 0; done < rest.size;) {
        bool valid;
        size_t step = sequence_size((const uint8_t *)rest.data + done, rest.size - done, &valid);
        append_or_replace(text, rest.data + done, step, valid, REPLACEMENT);
        done += step;
    }
    buffer_free(&rest);
}

void text_mend(buffer *text, size_t start)
{
    if (text->size <= start) {
        return;
    }
    size_t valid = start + valid_prefix(text->data + start, text->size - start);
    if (valid < text->size) {
        replace_invalid(text, valid);
    }
}

void text_clean(buffer *text, size_t start)
{
    bool cut = text->size - start > TEXT_MAX_BYTES;
    if (cut) {
        text->size = start + TEXT_MAX_BYTES;
        for (int back = 0; back < 3 && (text->data[text->size] & 0xC0) == 0x80; back++) {
            text->size--;
        }
    }
    text_mend(text, start);
    if (cut) {
        buffer_append_text(text, TEXT_CUT_MARK);
    }
}

void text_append_clean(buffer *out, const char *text, size_t size)
{
    size_t start = out->size;
    buffer_append(out, text, min_size(size, TEXT_MAX_BYTES + 1)); /* One byte too many has text_clean mark the cut. */
    text_clean(out, start);
}

void text_append_for_terminal(buffer *out, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        const uint8_t *at = (const uint8_t *)text;
        bool valid;
        size_t step = sequence_size(at, left, &valid);
        /* These are the C0 controls, DEL, and the C1 controls U+0080 to U+009F. */
        bool control = (at[0] < 0x20 && at[0] != '\n' && at[0] != '\t') || at[0] == 0x7F ||
                       (step == 2 && at[0] == 0xC2 && at[1] < 0xA0);
        append_or_replace(out, text, step, valid && !control, REPLACEMENT);
        text += step;
        left -= step;
    }
}

static char lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

void text_append_file_name(buffer *out, const char *text)
{
    size_t start = out->size;
    /* A character takes up to 4 bytes, so stopping after 60 keeps the name within 64. */
    for (size_t left = strlen(text); left > 0 && out->size - start <= 60;) {
        bool valid;
        size_t step = sequence_size((const uint8_t *)text, left, &valid);
        char c = lower(text[0]);
        bool keep =
            valid && (step > 1 || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c == '-' && out->size > start));
        append_or_replace(out, text, step, keep, "_");
        text += step;
        left -= step;
    }
    if (out->size == start) {
        buffer_append_char(out, '_');
    }
}

/* civetweb's mg_url_encode will not do, because it lets ";" and "," through, which would end a cookie or a header's
 * parameter. */
void text_append_percent_encoded(buffer *out, const char *text)
{
    for (; *text != '\0'; text++) {
        bool is_plain = strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~", *text) != NULL;
        if (is_plain) {
            buffer_append_char(out, *text);
        } else {
            buffer_printf(out, "%%%02X", (unsigned char)*text);
        }
    }
}

void text_append_base64(buffer *out, const void *data, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *from = data;
    char *at = buffer_room(out, size / 3 * 4 + 4);
    if (at == NULL) {
        return;
    }
    for (size_t i = 0; i < size; i += 3, at += 4) {
        size_t count = min_size(size - i, 3);
        uint32_t bits = 0;
        for (size_t k = 0; k < count; k++) {
            bits |= (uint32_t)from[i + k] << (16 - 8 * k);
        }
        /* A group of n bytes gives n + 1 digits, and is padded to four. */
        memset(at, '=', 4);
        for (size_t k = 0; k <= count; k++) {
            at[k] = digits[(bits >> (18 - 6 * k)) & 63];
        }
        out->size += 4;
    }
}

size_t text_length_within(const char *text, size_t limit)
{
    size_t size = strnlen(text, limit);
    while (size > 0 && (text[size] & 0xC0) == 0x80) {
        size--;
    }
    return size;
}

char *text_copy(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = malloc(size);
    return copy != NULL ? memcpy(copy, text, size) : NULL;
}

bool text_contains(const char *text, const char *part)
{
    if (*part == '\0') {
        return true;
    }
    char first = lower(*part);
    const char starts[] = {first, (char)(first >= 'a' && first <= 'z' ? first - 'a' + 'A' : first), '\0'};
    for (; (text = strpbrk(text, starts)) != NULL; text++) {
        size_t same = 1;
        while (part[same] != '\0' && lower(text[same]) == lower(part[same])) {
            same++;
        }
        if (part[same] == '\0') {
            return true;
        }
    }
    return false;
}

bool text_ends_with(const char *text, const char *end)
{
    size_t text_size = strlen(text);
    size_t end_size = strlen(end);
    return text_size >= end_size && strcmp(text + text_size - end_size, end) == 0;
}

int text_index(const char *const *list, const char *text)
{
    for (int i = 0; list[i] != NULL; i++) {
        if (strcmp(list[i], text) == 0) {
            return i;
        }
    }
    return -1;
}

static bool is_digits(const char *text)
{
    return *text != '\0' && text[strspn(text, "0123456789")] == '\0';
}

bool text_to_i64(const char *text, int64_t *value)
{
    errno = 0;
    *value = strtoll(text, NULL, 10);
    return errno == 0 && is_digits(*text == '-' ? text + 1 : text);
}

bool text_to_u64(const char *text, uint64_t *value)
{
    errno = 0;
    *value = strtoull(text, NULL, 10);
    return errno == 0 && is_digits(text);
}
