/* Samples on Windows: Porthole's thread suspends each thread that has run, and copies its stack.
 *
 * Suspending cuts no wait short. A thread that is inside the kernel gives no sample, as it may be waiting there. */
#include "server/os/sampling.h"

#if OS_CAN_UNWIND

#include "server/os/other_threads.h"
#include "server/os/win32_suspend.h"

#define IDLE_WAIT_NS (50 * NS_PER_MS)

struct os_sampled_thread {
    _Atomic uint32_t id;    /* It is 0 in a free entry. A thread claims the entry by changing it. */
    _Atomic(HANDLE) handle; /* It is NULL until the entry is ready. */
    uint64_t work;          /* What measure_work last returned. */
};

static struct {
    bool has_wine_watchpoints;
    int64_t period_ns;
    int64_t collected_ns;
    HMODULE kernel_gates[2]; /* The modules whose functions enter the kernel. */
    os_sampled_thread threads[OS_MAX_SAMPLED_THREADS];
    os_stack_copy copy;
} sampling;

static bool may_suspend(failure *why)
{
    return !sampling.has_wine_watchpoints ||
           fail_with(why, FAILURE_CONFLICT,
                     WIN32_WINE_WATCHPOINTS " is set, and Wine cannot safely suspend a watched thread");
}

bool os_sampling_start(int64_t period_ns, failure *why)
{
    win32_prepare_to_suspend();
    sampling.has_wine_watchpoints = win32_has_wine_watchpoints();
    sampling.period_ns = sampling.has_wine_watchpoints ? 0 : period_ns;
    sampling.collected_ns = os_monotonic_ns();
    sampling.kernel_gates[0] = GetModuleHandleW(L"ntdll.dll");
    sampling.kernel_gates[1] = GetModuleHandleW(L"win32u.dll");
    return may_suspend(why);
}

void os_sampling_stop(void)
{
}

void os_sampling_forget_parent(void)
{
}

os_sampled_thread *os_sampled_thread_open(failure *why)
{
    DWORD error = GetLastError();
    DWORD access = THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION;
    HANDLE handle = OpenThread(access, FALSE, os_thread_id());
    if (handle == NULL) {
        win32_fail(why, "open", "the thread");
        SetLastError(error);
        return NULL;
    }
    for (os_sampled_thread *it = sampling.threads; it < sampling.threads + OS_MAX_SAMPLED_THREADS; it++) {
        uint32_t expected = 0;
        if (atomic_load(&it->id) == 0 && atomic_compare_exchange_strong(&it->id, &expected, os_thread_id())) {
            atomic_store(&it->handle, handle);
            return it;
        }
    }
    CloseHandle(handle);
    fail_with(why, FAILURE_CONFLICT, "every place for a thread is taken");
    return NULL;
}

void os_sampled_thread_close(os_sampled_thread *thread)
{
    CloseHandle(atomic_exchange(&thread->handle, NULL));
    atomic_store(&thread->id, 0);
}

/* Returns a number that grows while the thread runs. Wine does not count cycles. */
static uint64_t measure_work(const os_sampled_thread *thread)
{
    ULONG64 cycles = 0;
    if (QueryThreadCycleTime(thread->handle, &cycles) && cycles != 0) {
        return cycles;
    }
    FILETIME unused;
    FILETIME user = {0};
    GetThreadTimes(thread->handle, &unused, &unused, &unused, &user);
    return (uint64_t)user.dwHighDateTime << 32 | user.dwLowDateTime;
}

/* Where the system does not say, as under Wine, it shows in a thread that is about to return from a system call. */
static bool is_in_kernel(const CONTEXT *context)
{
    enum { RET = 0xC3 };
    if (context->ContextFlags & CONTEXT_EXCEPTION_REPORTING) {
        return context->ContextFlags & CONTEXT_SERVICE_ACTIVE;
    }
    const void *code = (const void *)(uintptr_t)context->Rip;
    uint8_t next = 0;
    MEMORY_BASIC_INFORMATION region = {0};
    return os_copy_if_mapped(&next, code, 1) && next == RET && VirtualQuery(code, &region, sizeof region) != 0 &&
           (region.AllocationBase == sampling.kernel_gates[0] || region.AllocationBase == sampling.kernel_gates[1]);
}

/* The used part of a thread's or a fiber's stack is one region of memory, so the copy ends with that. */
static void copy_stack(const CONTEXT *context, size_t max_size, os_stack_copy *out)
{
    const char *start = (const char *)(uintptr_t)context->Rsp;
    MEMORY_BASIC_INFORMATION region = {0};
    size_t size = 0;
    if (VirtualQuery(start, &region, sizeof region) != 0 && region.State == MEM_COMMIT &&
        !(region.Protect & PAGE_GUARD)) {
        size = (size_t)((const char *)region.BaseAddress + region.RegionSize - start);
    }
    size = size < max_size ? size : max_size;
    out->start = context->Rsp;
    out->size = os_copy_if_mapped(out->bytes, start, size) ? size : 0;
    out->registers = os_registers_of_context(context);
    out->monotonic_ns = os_monotonic_ns();
}

static os_thread_state suspend_and_copy(const os_sampled_thread *thread, bool is_sample, os_stack_copy *out)
{
    DWORD earlier_suspensions = win32_suspend(thread->handle);
    if (earlier_suspensions == (DWORD)-1) {
        return OS_THREAD_UNKNOWN;
    }
    /* NOLINTNEXTLINE(misc-redundant-expression): the first two share the bit for the processor */
    CONTEXT context = {.ContextFlags = CONTEXT_CONTROL | CONTEXT_INTEGER | CONTEXT_EXCEPTION_REQUEST};
    os_thread_state state = OS_THREAD_UNKNOWN;
    if (earlier_suspensions > 0) {
        state = OS_THREAD_STOPPED;
    } else if (GetThreadContext(thread->handle, &context)) {
        state = is_in_kernel(&context) ? OS_THREAD_BLOCKED : OS_THREAD_RUNNING;
    }
    if (state == OS_THREAD_RUNNING || (state == OS_THREAD_BLOCKED && !is_sample)) {
        out->thread = thread->id;
        copy_stack(&context, is_sample ? OS_SAMPLE_BYTES : OS_STACK_COPY_BYTES, out);
    }
    win32_resume(thread->handle);
    return state;
}

int64_t os_sampling_wait_ns(void)
{
    return sampling.period_ns > 0 && sampling.period_ns < IDLE_WAIT_NS ? sampling.period_ns : IDLE_WAIT_NS;
}

uint64_t os_collect_samples(os_sample_visitor *visit, failure *why)
{
    (void)why;
    int64_t elapsed_ns = os_monotonic_ns() - sampling.collected_ns;
    if (sampling.period_ns == 0 || elapsed_ns < sampling.period_ns / 2 ||
        elapsed_ns < sampling.period_ns - IDLE_WAIT_NS / 2) {
        return 0;
    }
    sampling.collected_ns += elapsed_ns;
    /* After a breakpoint or a suspend, most of that time has not been run. */
    int64_t longest_ns = sampling.period_ns + IDLE_WAIT_NS;
    sampling.copy.cpu_ns = elapsed_ns < longest_ns ? elapsed_ns : longest_ns;
    for (os_sampled_thread *it = sampling.threads; it < sampling.threads + OS_MAX_SAMPLED_THREADS; it++) {
        uint64_t work = it->handle != NULL ? measure_work(it) : it->work;
        if (work != it->work && suspend_and_copy(it, true, &sampling.copy) == OS_THREAD_RUNNING) {
            visit(&sampling.copy);
        } else if (work != it->work) {
            work = measure_work(it); /* Being suspended is itself a little work. */
        }
        it->work = work;
    }
    return 0;
}

os_thread_state os_inspect_thread(os_sampled_thread *thread, os_stack_copy *out, failure *why)
{
    if (!may_suspend(why)) {
        return OS_THREAD_UNKNOWN;
    }
    os_thread_state state = suspend_and_copy(thread, false, out);
    if (state == OS_THREAD_UNKNOWN) {
        win32_fail(why, "suspend", "the thread");
    }
    return state;
}

void os_end_inspection(os_sampled_thread *thread)
{
    (void)thread;
}

bool os_is_debugger_attached(void)
{
    return IsDebuggerPresent();
}

#endif
