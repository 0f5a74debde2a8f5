/* Walks an x86-64 stack from a set of registers, by the tables in .eh_frame or, on Windows, in .pdata.
 *
 * The compiler's own unwinder takes locks and trusts what it reads. This one takes no lock, allocates nothing, and
 * reads memory only through a function that may refuse. So a half-built frame, a fiber or an unloaded library ends
 * the walk at worst. It is safe in a signal handler, where it needs 4 KiB of stack. Code without tables, such as a
 * JIT's, is crossed by its frame pointers if it keeps them. */
#ifndef OS_UNWIND_H
#define OS_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Elsewhere every walk finds nothing. */
#if (defined(__linux__) && defined(__x86_64__)) || (defined(_WIN32) && (defined(__x86_64__) || defined(_M_X64)))
#define OS_CAN_UNWIND 1
#else
#define OS_CAN_UNWIND 0
#endif

/* DWARF's numbers for the registers. R8 to R15 are 8 to 15. */
enum { OS_RAX, OS_RDX, OS_RCX, OS_RBX, OS_RSI, OS_RDI, OS_RBP, OS_RSP, OS_RIP = 16, OS_REGISTER_COUNT };
enum { OS_ALL_REGISTERS = (1 << OS_REGISTER_COUNT) - 1 };

typedef struct os_registers {
    uint64_t values[OS_REGISTER_COUNT];
    uint32_t known; /* A bit for each value that is set. RSP and RIP must be. */
} os_registers;

/* Remembers how to leave the frame at each address, which makes later walks many times quicker. */
typedef struct os_unwind_cache os_unwind_cache;

/* The process whose stack is walked, which may be another one. */
typedef struct os_unwind_source {
    /* Returns false if any of the bytes cannot be read. */
    bool (*read)(void *user, void *to, uint64_t from, size_t size);
    /* Returns the address of the ELF or PE header of the module that has this code, or 0. */
    uint64_t (*find_module)(void *user, uint64_t address);
    void *user;
    os_unwind_cache *cache; /* It may be NULL. One walk at a time may use it. */
    /* If `bytes` is set, the thread has run on, and its stack is read from this copy or not at all. */
    struct {
        const uint8_t *bytes;
        uint64_t start; /* The address that the first byte had. */
        size_t size;
    } stack_copy;
} os_unwind_source;

/* Stores up to `max` addresses, innermost first, and returns their number. Each lies inside the instruction that its
 * frame is running: the first is RIP, and a caller's is its return address less one. */
size_t os_unwind(const os_unwind_source *source, const os_registers *registers, uint64_t *addresses, size_t max);

/* Returns NULL if memory runs out. The caller frees the result. */
os_unwind_cache *os_unwind_cache_create(void);
/* Call it once a module has been loaded or unloaded. */
void os_unwind_cache_clear(os_unwind_cache *cache);

/* Returns the source for this process, with no cache. The first call must not be in a signal handler. */
os_unwind_source os_unwind_this_process(void);
/* Walks the calling thread's stack, starting with the caller's frame. Without a cache, a frame takes about 10 us. */
size_t os_unwind_here(os_unwind_cache *cache, uint64_t *addresses, size_t max);
/* Converts a signal handler's ucontext_t or, on Windows, a CONTEXT. */
os_registers os_registers_of_context(const void *context);

#if OS_CAN_UNWIND && !defined(_WIN32)
/* Where each register is in a ucontext_t's `gregs`. */
extern const int posix_register_places[OS_REGISTER_COUNT];
#endif

#endif
