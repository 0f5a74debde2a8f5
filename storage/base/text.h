/* Text helpers that do not depend on the locale: UTF-8 repair, escaping, searching and parsing integers. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "storage/base/buffer.h"

/* A text longer than this is truncated when it is stored, and TEXT_CUT_MARK is appended. */
enum { TEXT_MAX_BYTES = 256 * 1024 };
#define TEXT_CUT_MARK "\xE2\x80\xA6 [cut]"

/* In the buffer's tail, from `start` on, turns each NUL and invalid UTF-8 sequence into U+FFFD. */
void text_mend(buffer *text, size_t start);
/* Prepares the buffer's text from `start` on for storing: repairs it as text_mend does, and truncates and marks it if
 * it is longer than TEXT_MAX_BYTES. */
void text_clean(buffer *text, size_t start);
void text_append_clean(buffer *out, const char *text, size_t size);
/* Appends the text with every control character except newline and tab replaced by U+FFFD, so that no escape sequence
 * reaches a terminal. */
void text_append_for_terminal(buffer *out, const char *text);
/* Appends the text as one safe component of a path, of 1 to 64 bytes. ASCII letters, digits, non-ASCII characters and
 * any "-" but a leading one are kept. Everything else becomes "_". */
void text_append_file_name(buffer *out, const char *text);
/* Appends with all but ASCII letters, digits and "-._~" percent-encoded. */
void text_append_percent_encoded(buffer *out, const char *text);
void text_append_base64(buffer *out, const void *data, size_t size);

/* Returns the length of the text, or of its longest start that has at most `limit` bytes and no half character. It
 * reads up to `limit` + 1 bytes. */
size_t text_length_within(const char *text, size_t limit);
/* Returns a copy on the heap, or NULL when memory runs out. */
char *text_copy(const char *text);

static inline const char *text_or(const char *text, const char *fallback)
{
    return text != NULL ? text : fallback;
}

/* Returns the separator that goes before item `index` of `count` in a list such as "a, b and c". */
static inline const char *list_separator(size_t index, size_t count)
{
    if (index == 0) {
        return "";
    }
    return index + 1 < count ? ", " : " and ";
}

/* Whether `part` occurs in `text`, ignoring ASCII case. */
bool text_contains(const char *text, const char *part);
bool text_ends_with(const char *text, const char *end);
/* Returns the index of `text` in a NULL-terminated list, or -1. */
int text_index(const char *const *list, const char *text);

/* These parse the whole text as a decimal number. They return false for spaces, trailing junk or overflow. */
bool text_to_i64(const char *text, int64_t *value);
bool text_to_u64(const char *text, uint64_t *value);

#endif
