/* Building the text of a stack trace in a signal handler, where neither the heap nor printf may be used. */
#include "server/os/stack.h"
#include "server/os/symbols.h"

#include <string.h>

#define ANONYMOUS "12_GLOBAL__N_1" /* This is how the anonymous namespace is mangled. */

static void append_bytes(os_text *self, const char *text, size_t size)
{
    size_t room = sizeof self->data - 1 - self->size;
    if (size > room) {
        size = room;
    }
    memcpy(self->data + self->size, text, size);
    self->size += size;
    self->data[self->size] = '\0';
}

void os_text_append(os_text *self, const char *text)
{
    append_bytes(self, text, strlen(text));
}

void os_text_append_number(os_text *self, uint64_t number, unsigned base)
{
    char digits[24];
    size_t at = sizeof digits;
    do {
        digits[--at] = "0123456789abcdef"[number % base];
        number /= base;
    } while (number > 0);
    if (base == 16) {
        os_text_append(self, "0x");
    }
    append_bytes(self, digits + at, sizeof digits - at);
}

/* Appends one part of a name, which is its length and then its letters. Returns what follows, or NULL. */
static const char *append_part(os_text *self, const char *at)
{
    size_t size = 0;
    if (*at == 'L') { /* This marks internal linkage. */
        at++;
    }
    for (; *at >= '0' && *at <= '9' && size < sizeof self->data; at++) {
        size = size * 10 + (size_t)(*at - '0');
    }
    if (size == 0 || strnlen(at, size) < size) {
        return NULL;
    }
    append_bytes(self, at, size);
    return at + size;
}

/* Demangles a name in the Itanium ABI that has only namespaces and classes. Returns false if it cannot. */
static bool append_plain_name(os_text *self, const char *at)
{
    bool is_nested = *at == 'N';
    if (is_nested) {
        at += 1 + strspn(at + 1, "KVRO"); /* These letters are a member function's qualifiers. */
    }
    if (strncmp(at, ANONYMOUS, strlen(ANONYMOUS)) == 0) {
        at += strlen(ANONYMOUS);
    }
    if (strncmp(at, "St", 2) == 0) {
        os_text_append(self, "std::");
        at += 2;
    }
    while ((at = append_part(self, at)) != NULL && is_nested && *at != 'E') {
        os_text_append(self, "::");
    }
    return at != NULL;
}

void os_text_append_name(os_text *self, const char *mangled, bool is_type)
{
    size_t start = self->size;
    bool is_demangled = false;
    if (is_type) {
        is_demangled = append_plain_name(self, mangled);
    } else if (strncmp(mangled, "_Z", 2) == 0) {
        is_demangled = append_plain_name(self, mangled + 2);
    }
    if (!is_demangled) {
        self->size = start;
        os_text_append(self, mangled);
    }
}

/* ---- Frames, one on each line ---- */

void os_append_module_offset(os_text *out, const char *module, uint64_t offset)
{
    os_text_append(out, " (");
    os_text_append(out, module);
    os_text_append(out, "+");
    os_text_append_number(out, offset, 16);
    os_text_append(out, ")");
}

/* A return address may already belong to the next line or function, so all but the innermost frame are looked up one
 * byte earlier. */
static void append_frame(os_text *out, const void *frame, int number, int repeats, os_place_namer *append_place)
{
    os_text_append(out, "\n#");
    os_text_append_number(out, (uint64_t)number, 10);
    os_text_append(out, " ");
    append_place(out, (uintptr_t)frame - (number > 0));
    if (repeats > 1) {
        os_text_append(out, ", ");
        os_text_append_number(out, (uint64_t)repeats, 10);
        os_text_append(out, " times");
    }
}

/* Returns 0 if the innermost frame is not among them. */
static int find_innermost(const os_frames *stack)
{
    for (int at = 0; at < stack->count; at++) {
        if (stack->addresses[at] == stack->innermost) {
            return at;
        }
    }
    return 0;
}

size_t os_frame_addresses(const os_frames *stack, uint64_t addresses[OS_MAX_FRAMES])
{
    size_t count = 0;
    for (int at = find_innermost(stack); at < stack->count; at++, count++) {
        bool is_return_address = count > 0 || stack->addresses[at] != stack->innermost;
        addresses[count] = (uintptr_t)stack->addresses[at] - is_return_address;
    }
    return count;
}

void os_append_frames(os_text *out, const os_frames *stack, os_place_namer *append_place)
{
    void *const *frames = stack->addresses;
    int first = find_innermost(stack);
    for (int at = first, end; at < stack->count; at = end) {
        for (end = at + 1; end < stack->count && frames[end] == frames[at];) {
            end++;
        }
        append_frame(out, frames[at], at - first, end - at, append_place);
    }
    if (stack->count == OS_MAX_FRAMES) {
        os_text_append(out, "\nand more");
    }
}
