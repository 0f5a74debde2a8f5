/* The stack walker agrees with the system's own at every instruction, and survives any registers and tables.
 *
 * The processor's trap flag stops the thread after each instruction, so prologues and epilogues are all visited. */
#include "support/game.h"

#include "server/os/unwind.h"
#include "storage/base/intrinsics.h"

#if OS_CAN_UNWIND && (defined(__GLIBC__) || defined(__MINGW64__))

#ifdef _WIN32
#include "server/os/win32.h"
#else
#include <execinfo.h>
#include <signal.h>
#include <ucontext.h>
#endif

enum { MAX_DEPTH = 64, TRAP_FLAG = 0x100 };

static os_unwind_source source;
static volatile bool is_stepping;
static volatile int sink;
static struct {
    int steps;
    int mismatches;
    size_t deepest;
} seen;

static int compare_numbers(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static OS_NEVER_INLINE int with_sized_array(int count)
{
    int *numbers = __builtin_alloca((size_t)count * sizeof *numbers);
    for (int i = 0; i < count; i++) {
        numbers[i] = (i * 7 + sink) % 5;
    }
    qsort(numbers, (size_t)count, sizeof *numbers, compare_numbers);
    return numbers[0];
}

static OS_NEVER_INLINE int with_aligned_frame(int count)
{
    _Alignas(64) volatile char aligned[200] = {1};
    volatile char *more = __builtin_alloca((size_t)count);
    more[0] = aligned[0];
    return with_sized_array(count) + more[0];
}

static OS_NEVER_INLINE int with_large_frame(int depth)
{
    volatile char large[9000];
    large[depth] = 1;
    int result = depth > 0 ? with_large_frame(depth - 1) : with_aligned_frame(sink + 5);
    return result + large[depth];
}

/* Stores what the system's unwinder finds from the context on, in the form that os_unwind gives. */
#ifdef _WIN32
static size_t walk_as_system(const void *interrupted, uint64_t *addresses)
{
    CONTEXT context = *(const CONTEXT *)interrupted;
    size_t count = 0;
    for (; context.Rip != 0 && count < MAX_DEPTH; count++) {
        addresses[count] = context.Rip - (count > 0);
        DWORD64 module;
        RUNTIME_FUNCTION *entry = RtlLookupFunctionEntry(context.Rip, &module, NULL);
        if (entry == NULL) {
            context.Rip = *(const DWORD64 *)context.Rsp;
            context.Rsp += 8;
            if (RtlLookupFunctionEntry(context.Rip, &module, NULL) == NULL) {
                return 0; /* MinGW's stack probe pushes registers and has no tables, so the system is lost too. */
            }
        } else {
            RtlVirtualUnwind(0, module, context.Rip, entry, &context, &(void *){NULL}, &(DWORD64){0}, NULL);
        }
    }
    return count;
}
#else
static size_t walk_as_system(const void *interrupted, uint64_t *addresses)
{
    void *frames[MAX_DEPTH];
    int total = backtrace(frames, MAX_DEPTH);
    uint64_t first = (uint64_t)((const ucontext_t *)interrupted)->uc_mcontext.gregs[REG_RIP];
    size_t count = 0;
    for (int i = 0; i < total; i++) {
        if (count > 0 || (uintptr_t)frames[i] == first) {
            addresses[count] = (uintptr_t)frames[i] - (count > 0);
            count++;
        }
    }
    return count;
}
#endif

static void check_step(const void *context)
{
    uint64_t expected[MAX_DEPTH];
    uint64_t found[MAX_DEPTH];
    size_t expected_count = walk_as_system(context, expected);
    os_registers registers = os_registers_of_context(context);
    size_t count = os_unwind(&source, &registers, found, MAX_DEPTH);
    seen.steps += expected_count > 0;
    seen.deepest = count > seen.deepest ? count : seen.deepest;
    /* The outermost frame is the system's, and may not have been entered by a call. */
    bool is_same = count + 1 >= expected_count && count <= expected_count && !memcmp(found, expected, count * 8);
    seen.mismatches += expected_count > 0 && !is_same;
}

#ifdef _WIN32
static LONG WINAPI on_step(EXCEPTION_POINTERS *exception)
{
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_SINGLE_STEP) {
        return EXCEPTION_CONTINUE_SEARCH;
    }
    if (is_stepping) {
        check_step(exception->ContextRecord);
        exception->ContextRecord->EFlags |= TRAP_FLAG;
    }
    return EXCEPTION_CONTINUE_EXECUTION;
}

static void begin_stepping(void)
{
    static void *handler;
    if (handler == NULL) {
        handler = AddVectoredExceptionHandler(1, on_step);
    }
    is_stepping = true;
    RaiseException(EXCEPTION_SINGLE_STEP, 0, 0, NULL);
}
#else
static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
    *flags &= ~TRAP_FLAG;
    if (is_stepping) {
        check_step(context);
        *flags |= TRAP_FLAG;
    }
}

static void begin_stepping(void)
{
    backtrace((void *[1]){NULL}, 1); /* The first call loads a library. */
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    is_stepping = true;
    __asm__ volatile("int3");
}
#endif

static void step_through_calls(os_unwind_cache *cache)
{
    source = os_unwind_this_process();
    source.cache = cache;
    memset(&seen, 0, sizeof seen);
    sink = with_large_frame(2) * 0; /* A sanitizer's first calls take locks. */
    begin_stepping();
    sink = with_large_frame(2) * 0;
    is_stepping = false;
    assert_true(seen.steps > 200);
    assert_true(seen.deepest >= 9);
    assert_int_equal(seen.mismatches, 0);
}

static void every_instruction_gives_the_stack_that_the_system_finds(void **state)
{
    (void)state;
    os_unwind_cache *cache = os_unwind_cache_create();
    step_through_calls(cache);
    free(cache);
#ifndef __SANITIZE_ADDRESS__ /* Its qsort has too many instructions for walks without a cache. */
    step_through_calls(NULL);
#endif
}

static OS_NEVER_INLINE void check_own_stack(void)
{
    uint64_t found[MAX_DEPTH];
    assert_true(os_unwind_here(NULL, found, MAX_DEPTH) > 3);
    assert_int_equal(found[1], (uintptr_t)OS_RETURN_ADDRESS() - 1);
}

static void a_thread_walks_its_own_stack(void **state)
{
    (void)state;
    check_own_stack();
    sink = 0; /* This keeps the call above from becoming a jump. */
}

static uint64_t noise = 17;

/* One byte in about a hundred is wrong. */
static bool read_with_noise(void *user, void *to, uint64_t from, size_t size)
{
    bool is_read = os_unwind_this_process().read(user, to, from, size);
    for (size_t i = random_below(&noise, 200); is_read && i < size; i += 1 + random_below(&noise, 200)) {
        ((uint8_t *)to)[i] = (uint8_t)random_next(&noise);
    }
    return is_read;
}

static void wild_registers_and_corrupt_tables_only_end_the_walk(void **state)
{
    (void)state;
    os_unwind_source noisy = os_unwind_this_process();
    noisy.read = read_with_noise;
    uint64_t bases[] = {0, (uintptr_t)OS_FRAME_ADDRESS(), (uintptr_t)with_large_frame, (uintptr_t)qsort, UINT64_MAX};
    size_t longer_count = 0;
    for (int round = 0; round < 4000; round++) {
        os_registers registers = {.known = OS_ALL_REGISTERS};
        for (size_t i = 0; i < OS_REGISTER_COUNT; i++) {
            registers.values[i] = bases[random_below(&noise, COUNT_OF(bases))] + 8 * random_below(&noise, 64);
        }
        uint64_t found[MAX_DEPTH];
        size_t count = os_unwind(&noisy, &registers, found, MAX_DEPTH);
        assert_in_range(count, 1, MAX_DEPTH);
        longer_count += count > 1;
    }
    assert_true(longer_count > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_gives_the_stack_that_the_system_finds),
        cmocka_unit_test(a_thread_walks_its_own_stack),
        cmocka_unit_test(wild_registers_and_corrupt_tables_only_end_the_walk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

int main(void)
{
    puts("Skipped: it needs x86-64, and the unwinder of glibc or Windows to compare with.");
    return 0;
}

#endif
