/* What the platforms share to describe a stack and an exception. It is safe in a signal handler. */
#ifndef OS_SYMBOLS_H
#define OS_SYMBOLS_H

#include "server/os/stack.h"

enum { OS_MAX_FRAMES = 96 };

typedef struct os_frames {
    void *addresses[OS_MAX_FRAMES];
    int count;
    const void *innermost; /* The frames before this one are Porthole's own, and are left out. */
} os_frames;

/* Fills in the calling thread's return addresses, with the system's own unwinder. */
void os_walk_stack(os_frames *stack);
/* Gives the frames from `innermost` on as addresses inside their instructions, and returns their number. */
size_t os_frame_addresses(const os_frames *stack, uint64_t addresses[OS_MAX_FRAMES]);

typedef void os_place_namer(os_text *out, uintptr_t address);

/* Appends "function (module+0x1234)", with an offset that addr2line or a debugger takes, or as much of that as is
 * known. */
os_place_namer os_append_code_place;
void os_append_module_offset(os_text *out, const char *module, uint64_t offset);
/* Appends a numbered line for each frame. Repeats of one frame, as in a recursion, become one line with a count. */
void os_append_frames(os_text *out, const os_frames *stack, os_place_namer *append_place);
/* The same, with the best names that the platform has. On Windows that may take up to OS_MAX_NAMING_NS. */
void os_append_named_frames(os_text *out, const os_frames *stack);

typedef void os_function(void);
/* Returns a function of the C++ runtime by its mangled name, or NULL. */
typedef os_function *os_function_finder(const char *name);

void os_exception_prepare(os_function_finder *find);

#endif
