/* Walks the stack on POSIX. */
#include "os/symbols.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <string.h>

static os_function *find_function(const char *name)
{
    void *found = dlsym(RTLD_DEFAULT, name);
    os_function *function;
    memcpy(&function, &found, sizeof function);
    return function;
}

void os_stack_prepare(void)
{
    void *frame;
    backtrace(&frame, 1);
    os_exception_prepare(find_function);
}

void os_append_stack(os_text *out, const void *innermost)
{
    os_frames stack = {.innermost = innermost};
    stack.count = backtrace(stack.addresses, OS_MAX_FRAMES);
    os_append_frames(out, &stack, os_append_code_place);
}
