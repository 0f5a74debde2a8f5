/* Describes the calling thread's stack and exception. All of it is safe in a signal handler, once os_stack_prepare has
 * run. */
#ifndef OS_STACK_H
#define OS_STACK_H

#include "storage/base/intrinsics.h"

#include <stdbool.h>
#include <stddef.h>

/* How long os_append_stack may wait for names. A game's PDB can take seconds to read. */
#ifdef _WIN32
#define OS_MAX_NAMING_NS (10 * NS_PER_S)
#else
#define OS_MAX_NAMING_NS 0
#endif

/* A string that needs no allocation. Zeroed, it is empty; what does not fit is left out. */
typedef struct os_text {
    size_t size;
    char data[16384];
} os_text;

void os_text_append(os_text *self, const char *text);
void os_text_append_number(os_text *self, uint64_t number, unsigned base);
/* Appends a C++ function or type as in Game::tick, without its parameters. A name that is not mangled, or is too
 * complex for this small demangler, is appended as it is. */
void os_text_append_name(os_text *self, const char *mangled, bool is_type);

/* Loads what the functions below need, as loading is not safe in a signal handler. It takes the loader's lock, so it
 * runs on the thread that calls ph_start, which holds that lock if it is in a plugin's constructor. */
void os_stack_prepare(void);
/* Appends a newline and a line for each frame, from the one at `innermost` outwards. */
void os_append_stack(os_text *out, const void *innermost);
/* Stores the calling thread's frames, from the one that called Porthole outwards, and returns their number. Each
 * address lies inside its instruction. Unlike the rest, this is not for a signal handler. */
size_t os_take_games_stack(uint64_t *addresses, size_t max);
/* Call it before that, on a thread of Porthole's own. */
void os_games_stack_prepare(void);
/* Appends the type and message of the C++ exception that the thread is handling. Returns false if there is none. */
bool os_append_exception(os_text *out);

#endif
