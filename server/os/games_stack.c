/* Takes the stack of a game's thread that is inside a call to Porthole. */
#include "server/os/os.h"
#include "server/os/own_code.h"
#include "server/os/symbols.h"
#include "server/os/unwind.h"

/* Rules are forgotten after this long, as their library may have been replaced by then. */
#define MAX_CACHE_AGE_NS (100 * NS_PER_MS)

enum { MAX_OWN_FRAMES = 16, MAX_DEPTH = 256 };

static struct {
    atomic_bool is_taken; /* It is acquired and released like a lock, but never waited for. */
    _Atomic(os_unwind_cache *) rules;
    int64_t cleared_ns;
} cache;

void os_games_stack_prepare(void)
{
    if (OS_CAN_UNWIND && atomic_load(&cache.rules) == NULL) {
        atomic_store(&cache.rules, os_unwind_cache_create());
    }
}

static size_t unwind(uint64_t *addresses, size_t max)
{
    os_unwind_cache *rules = atomic_load(&cache.rules);
    if (rules == NULL || atomic_exchange(&cache.is_taken, true)) {
        return os_unwind_here(NULL, addresses, max);
    }
    if (os_monotonic_ns() - cache.cleared_ns > MAX_CACHE_AGE_NS) {
        os_unwind_cache_clear(rules);
        cache.cleared_ns = os_monotonic_ns();
    }
    size_t count = os_unwind_here(rules, addresses, max);
    atomic_store(&cache.is_taken, false);
    return count;
}

static bool is_own_code(uint64_t address)
{
    return address > (uintptr_t)os_own_code_begin && address < (uintptr_t)os_own_code_end;
}

/* Porthole's unwinder survives a fiber's stack, and the system's serves where that one cannot work. A sanitizer adds a
 * frame of its own inside the system's. */
size_t os_take_games_stack(uint64_t *addresses, size_t max)
{
    uint64_t all[MAX_OWN_FRAMES + MAX_DEPTH];
    size_t count = unwind(all, MAX_OWN_FRAMES + (max < MAX_DEPTH ? max : MAX_DEPTH));
    if (count == 0) {
        os_frames stack = {0};
        os_walk_stack(&stack);
        count = os_frame_addresses(&stack, all);
    }
    size_t first = 0;
    while (first < count && (first == 0 || is_own_code(all[first]))) {
        first++;
    }
    count = count - first < max ? count - first : max;
    memcpy(addresses, all + first, count * sizeof *all);
    return count;
}
