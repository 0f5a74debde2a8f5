/* Watchpoints on Windows: they are set in each thread's context, and a hit is an exception on the writing thread.
 * Setting them suspends the threads, so the setter, a thread of Porthole's own, does that. */
#include "server/os/other_threads.h"
#include "server/os/watchpoints.h"
#include "server/os/win32_suspend.h"

#include <errno.h>
#include <tlhelp32.h>

#if OS_CAN_UNWIND

static struct {
    os_watch_handler *_Atomic handler;
    void *exception_handler;        /* It stays until the module is unloaded, as a hit may be on its way to it. */
    _Atomic uintptr_t thread_entry; /* Where the system starts every thread. */
    atomic_bool is_handling;        /* A spin lock. */
} watching;

static struct {
    bool is_running;
    os_thread thread;
    os_signal *requests;
    os_signal *answers;
    uint64_t request_count;
    _Atomic uint64_t answered_count; /* Storing it publishes `error`. */
    _Atomic DWORD error;
    atomic_bool should_end;
} setter;

static void put_wanted(CONTEXT *context)
{
    debug_registers wanted = watch_wanted_registers();
    context->ContextFlags |= CONTEXT_DEBUG_REGISTERS;
    context->Dr0 = wanted.addresses[0];
    context->Dr1 = wanted.addresses[1];
    context->Dr2 = wanted.addresses[2];
    context->Dr3 = wanted.addresses[3];
    context->Dr6 = 0;
    context->Dr7 = wanted.control;
}

/* Porthole's watchpoints are all on writes. A library that hooks functions may have its own, on execution. */
static bool is_foreign_hit(const CONTEXT *context)
{
    enum { ON_WRITE = 1 };
    for (size_t i = 0; i < OS_WATCHPOINTS; i++) {
        bool is_hit = (context->Dr6 >> i & 1) && (context->Dr7 >> (2 * i) & 3);
        if (is_hit && (context->Dr7 >> (16 + 4 * i) & 3) != ON_WRITE) {
            return true;
        }
    }
    return false;
}

/* The thread goes on with the context's debug registers, so they are brought up to date. */
static LONG WINAPI handle(EXCEPTION_POINTERS *caught)
{
    enum { HIT_BITS = (1 << OS_WATCHPOINTS) - 1, TRAP_FLAG = 0x100, STEP_BIT = 1 << 14 };
    CONTEXT *context = caught->ContextRecord;
    bool is_games_own = (context->Dr6 & STEP_BIT) || (context->EFlags & TRAP_FLAG);
    /* Setting a thread's registers clears DR6, also while its hit is on the way here. */
    if (caught->ExceptionRecord->ExceptionCode != EXCEPTION_SINGLE_STEP || is_foreign_hit(context) ||
        (is_games_own && !(context->Dr6 & HIT_BITS))) {
        return EXCEPTION_CONTINUE_SEARCH;
    }
    debug_registers had = {{context->Dr0, context->Dr1, context->Dr2, context->Dr3}, context->Dr7};
    os_watch_hit hit = {.thread = GetCurrentThreadId(), .registers = os_registers_of_context(context)};
    os_watch_handler *handler = atomic_load(&watching.handler);
    if (handler != NULL && watch_decode_hit(&hit, &had, context->Dr6)) {
        DWORD games_error = GetLastError();
        int games_errno = errno;
        while (atomic_exchange(&watching.is_handling, true)) {
            os_yield_core();
        }
        handler(&hit);
        atomic_store(&watching.is_handling, false);
        errno = games_errno;
        SetLastError(games_error);
    }
    put_wanted(context);
    return EXCEPTION_CONTINUE_EXECUTION;
}

static bool update_thread(HANDLE thread)
{
    CONTEXT context = {0};
    put_wanted(&context);
    return SetThreadContext(thread, &context);
}

/* Once the loader is done with a new thread, it gives it the context that it was created with, debug registers and all.
 * That lies near the top of the thread's stack. Returns NULL if it is not found. */
static CONTEXT *find_first_context(void)
{
    MEMORY_BASIC_INFORMATION stack = {0};
    if (VirtualQuery(&stack, &stack, sizeof stack) == 0) {
        return NULL;
    }
    uintptr_t top = (uintptr_t)stack.BaseAddress + stack.RegionSize;
    for (uintptr_t at = (top - sizeof(CONTEXT)) & ~(uintptr_t)15; at > (uintptr_t)&stack; at -= 16) {
        CONTEXT *context = (CONTEXT *)at;
        if (context->Rip == watching.thread_entry && (context->ContextFlags & CONTEXT_CONTROL) == CONTEXT_CONTROL &&
            context->Rsp > at && context->Rsp <= top) {
            return context;
        }
    }
    return NULL;
}

/* A new thread starts with no watchpoints, and the loader calls this on it before any of the game's code. */
static void NTAPI watch_new_thread(void *module, DWORD reason, void *unused)
{
    (void)module, (void)unused;
    if (reason == DLL_THREAD_ATTACH && watch_wanted_registers().control != 0) {
        update_thread(GetCurrentThread());
        CONTEXT *first = find_first_context();
        if (first != NULL) {
            put_wanted(first);
        }
    } else if (reason == DLL_PROCESS_DETACH && watching.exception_handler != NULL) {
        RemoveVectoredExceptionHandler(watching.exception_handler);
    }
}

#ifdef __MINGW32__
__attribute__((section(".CRT$XLP"), used)) const PIMAGE_TLS_CALLBACK ph_at_thread_start_ = watch_new_thread;
#else
#pragma comment(linker, "/include:_tls_used")
#pragma comment(linker, "/include:ph_at_thread_start_")
#pragma section(".CRT$XLP", read)
__declspec(allocate(".CRT$XLP")) const PIMAGE_TLS_CALLBACK ph_at_thread_start_ = watch_new_thread;
#endif

/* Returns 0 or an error. A thread that cannot be opened or suspended has ended. */
static DWORD update_other_thread(DWORD id)
{
    HANDLE thread = OpenThread(THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_SET_CONTEXT, FALSE, id);
    if (thread == NULL) {
        return 0;
    }
    DWORD error = 0;
    if (win32_suspend(thread) != (DWORD)-1) {
        /* Suspending only asks. Reading the context waits until the thread has stopped. */
        CONTEXT context = {.ContextFlags = CONTEXT_CONTROL};
        if (GetThreadContext(thread, &context) && !update_thread(thread)) {
            error = GetLastError();
        }
        win32_resume(thread);
    }
    CloseHandle(thread);
    return error;
}

/* Returns 0 or the last error. */
static DWORD update_other_threads(void)
{
    HANDLE threads = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    if (threads == INVALID_HANDLE_VALUE) {
        return GetLastError();
    }
    DWORD last_error = 0;
    THREADENTRY32 it = {.dwSize = sizeof it};
    for (BOOL has_more = Thread32First(threads, &it); has_more; has_more = Thread32Next(threads, &it)) {
        if (it.th32OwnerProcessID == GetCurrentProcessId() && it.th32ThreadID != GetCurrentThreadId()) {
            DWORD error = update_other_thread(it.th32ThreadID);
            last_error = error != 0 ? error : last_error;
        }
    }
    CloseHandle(threads);
    return last_error;
}

static void run_setter(void *unused)
{
    (void)unused;
    for (uint64_t answered = 0; !atomic_load(&setter.should_end);) {
        uint64_t asked = os_signal_wait(setter.requests, answered, 60 * NS_PER_S);
        if (asked != answered) {
            atomic_store(&setter.error, update_other_threads());
            answered = asked;
            atomic_store(&setter.answered_count, answered);
            os_signal_raise(setter.answers);
        }
    }
}

static void forget_setter(void)
{
    os_signal_destroy(setter.requests);
    os_signal_destroy(setter.answers);
    memset(&setter, 0, sizeof setter);
}

static bool start_setter(failure *why)
{
    win32_prepare_to_suspend();
    watching.thread_entry = (uintptr_t)win32_find_function(L"ntdll.dll", "RtlUserThreadStart");
    setter.requests = os_signal_create();
    setter.answers = os_signal_create();
    if (setter.requests == NULL || setter.answers == NULL) {
        fail_out_of_memory(why);
    } else {
        setter.is_running = os_thread_start(&setter.thread, "porthole-catch", run_setter, NULL, why);
    }
    if (!setter.is_running) {
        forget_setter();
    }
    return setter.is_running;
}

/* Returns 0 or an error. The wait has an end, as a new thread cannot run while the caller holds the loader's lock. */
static DWORD apply(const os_watchpoint points[OS_WATCHPOINTS])
{
    watch_want(points);
    setter.request_count++;
    os_signal_raise(setter.requests);
    int64_t until_ns = os_monotonic_ns() + NS_PER_S;
    uint64_t seen = os_signal_wait(setter.answers, 0, 0);
    while (atomic_load(&setter.answered_count) != setter.request_count) {
        int64_t left_ns = until_ns - os_monotonic_ns();
        if (left_ns <= 0) {
            return 0;
        }
        seen = os_signal_wait(setter.answers, seen, left_ns);
    }
    return atomic_load(&setter.error);
}

static void remove_all(void)
{
    if (setter.is_running) {
        apply((const os_watchpoint[OS_WATCHPOINTS]){0});
    }
}

bool os_watch_set(const os_watchpoint points[OS_WATCHPOINTS], os_watch_handler *handler, failure *why)
{
    if (win32_is_wine() && !win32_has_wine_watchpoints()) {
        return fail_with(why, FAILURE_CONFLICT,
                         "Wine can hang a thread that is suspended just as it hits a watchpoint. To take that risk, "
                         "and do without samples, start the game with " WIN32_WINE_WATCHPOINTS "=1");
    }
    if (!os_watch_maintain(why) || (!setter.is_running && !start_setter(why))) {
        return false;
    }
    if (watching.exception_handler == NULL) {
        watching.exception_handler = AddVectoredExceptionHandler(TRUE, handle);
    }
    if (watching.exception_handler == NULL) {
        return fail_out_of_memory(why);
    }
    atomic_store(&watching.handler, handler);
    DWORD error = apply(points);
    if (error != 0) {
        remove_all();
        SetLastError(error);
        return win32_fail(why, "set", "a watchpoint");
    }
    return true;
}

/* A debugger would get each hit first, and stop the game for it. */
bool os_watch_maintain(failure *why)
{
    if (IsDebuggerPresent()) {
        remove_all();
        return fail_with(why, FAILURE_CONFLICT, "a debugger is attached, and the watchpoints are its own");
    }
    return true;
}

void os_watch_stop(void)
{
    if (setter.is_running) {
        remove_all();
        atomic_store(&setter.should_end, true);
        os_signal_raise(setter.requests);
        os_thread_join(setter.thread);
        forget_setter();
        atomic_store(&watching.handler, NULL);
    }
}

#else

bool os_watch_set(const os_watchpoint points[OS_WATCHPOINTS], os_watch_handler *handler, failure *why)
{
    (void)points, (void)handler;
    return fail_with(why, FAILURE_CONFLICT, "watchpoints need x86-64, and this is %s", os_platform());
}

bool os_watch_maintain(failure *why)
{
    (void)why;
    return true;
}

void os_watch_stop(void)
{
}

#endif

void os_watch_forget_parent(void)
{
}

bool os_watch_read_thread_local(const os_watch_hit *hit, const void *variable, void *to, size_t size)
{
    (void)hit;
    memcpy(to, variable, size);
    return true;
}
