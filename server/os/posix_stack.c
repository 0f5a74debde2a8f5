/* Walks the stack on POSIX. */
#include "server/os/symbols.h"
#include "server/os/unwind.h"

#include <dlfcn.h>
#include <string.h>

#if defined(__GLIBC__) || defined(__APPLE__)

#include <execinfo.h>

void os_walk_stack(os_frames *stack)
{
    stack->count = backtrace(stack->addresses, OS_MAX_FRAMES);
}

#else /* Neither musl nor Android has backtrace, so they use the compiler's unwinder, which backtrace is built on. */

#include <unwind.h>

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *user)
{
    os_frames *stack = user;
    void *address = (void *)_Unwind_GetIP(context); /* NOLINT(performance-no-int-to-ptr) */
    if (address == NULL) {
        return _URC_END_OF_STACK;
    }
    stack->addresses[stack->count++] = address;
    return stack->count < OS_MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* The unwinder aborts in a module that has no table of its frames, and musl-gcc links none unless asked to. */
OS_NEVER_INLINE void os_walk_stack(os_frames *stack)
{
    if (_Unwind_FindEnclosingFunction(OS_RETURN_ADDRESS()) != NULL) {
        _Unwind_Backtrace(add_frame, stack);
    }
}

#endif

static os_function *find_function(const char *name)
{
    void *found = dlsym(RTLD_DEFAULT, name);
    os_function *function;
    memcpy(&function, &found, sizeof function);
    return function;
}

void os_stack_prepare(void)
{
    os_walk_stack(&(os_frames){0});
    os_exception_prepare(find_function);
    os_unwind_this_process();
}

void os_append_named_frames(os_text *out, const os_frames *stack)
{
    os_append_frames(out, stack, os_append_code_place);
}

void os_append_stack(os_text *out, const void *innermost)
{
    os_frames stack = {.innermost = innermost};
    os_walk_stack(&stack);
    os_append_frames(out, &stack, os_append_code_place);
}
