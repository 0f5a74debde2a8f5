/* Walks the stack, and looks at a C++ exception through the Itanium ABI, which GCC and Clang share. */
#include "os/symbols.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <string.h>

enum { MAX_FRAMES = 96, MAX_BASE_CLASSES = 16 };

typedef struct type_info {
    const struct type_info *const *virtuals; /* before them stands the type of this very object */
    const char *name;
    const struct type_info *base; /* only where that type is SINGLE_INHERITANCE */
} type_info;

#define SINGLE_INHERITANCE "N10__cxxabiv120__si_class_type_infoE"

/* std::exception_ptr is returned through memory, as a C struct of this size is. */
typedef struct exception_pointer {
    const void *object;
    const void *unused[7];
} exception_pointer;

/* std::exception's virtual functions. */
typedef struct exception_virtuals {
    void (*destructors[2])(void);
    const char *(*what)(const void *self);
} exception_virtuals;

/* NULL in a program with no C++. */
static const type_info *(*current_exception_type)(void);
static exception_pointer (*current_exception)(void);

void os_stack_prepare(void)
{
    void *frame;
    backtrace(&frame, 1);
    void *found = dlsym(RTLD_DEFAULT, "__cxa_current_exception_type");
    memcpy(&current_exception_type, &found, sizeof found);
    found = dlsym(RTLD_DEFAULT, "_ZSt17current_exceptionv");
    memcpy(&current_exception, &found, sizeof found);
}

/* A return address may already belong to the next line or function, and the byte before it does not. */
static void append_frame(os_text *out, const void *frame, int number, int repeats)
{
    os_text_append(out, "\n#");
    os_text_append_number(out, (uint64_t)number, 10);
    os_text_append(out, " ");
    os_append_code_place(out, (uintptr_t)frame - (number > 0));
    if (repeats > 1) {
        os_text_append(out, ", ");
        os_text_append_number(out, (uint64_t)repeats, 10);
        os_text_append(out, " times");
    }
}

void os_append_stack(os_text *out, const void *innermost)
{
    void *frames[MAX_FRAMES];
    int count = backtrace(frames, MAX_FRAMES);
    int first = 0;
    while (first < count && frames[first] != innermost) {
        first++;
    }
    first = first < count ? first : 0;
    for (int at = first, end; at < count; at = end) {
        for (end = at + 1; end < count && frames[end] == frames[at];) {
            end++;
        }
        append_frame(out, frames[at], at - first, end - at);
    }
    os_text_append(out, count == MAX_FRAMES ? "\nand more" : "");
}

/* With single inheritance all the way, the object starts with its std::exception. */
static bool is_standard_exception(const type_info *type)
{
    for (int i = 0; i < MAX_BASE_CLASSES && strcmp(type->virtuals[-1]->name, SINGLE_INHERITANCE) == 0; i++) {
        type = type->base;
    }
    return strcmp(type->name, "St9exception") == 0;
}

bool os_append_exception(os_text *out)
{
    const type_info *type = current_exception_type != NULL ? current_exception_type() : NULL;
    if (type == NULL) {
        return false;
    }
    os_text_append_name(out, type->name + (type->name[0] == '*'), true);
    const void *object = current_exception != NULL && is_standard_exception(type) ? current_exception().object : NULL;
    if (object != NULL) {
        os_text_append(out, ": ");
        os_text_append(out, (*(const exception_virtuals *const *)object)->what(object));
    }
    return true;
}
