/* Samples on Linux: each thread has a timer, whose signal makes the thread copy its own stack.
 *
 * A signal ends poll or nanosleep with EINTR, whatever SA_RESTART says. So the timer runs on the thread's user time,
 * which only advances in a tick that has interrupted the game's own code. The signal is then delivered on the way back
 * from that tick, and never waits in a system call. A timer on all CPU time can also expire as a call begins, and a
 * debugger or SIGSTOP that disturbs the call then makes it fail. So can a periodic timer on user time, because the
 * kernel may set it again for a time that has just been reached.
 *
 * Each timer therefore fires once, and the handler sets it again. That way a game that takes the signal over also gets
 * at most one from each thread.
 *
 * The signal is SIGURG, because its default is to do nothing: a game that resets its handlers is not killed by it.
 * Other profilers use SIGPROF, and gdb passes SIGURG on in silence. */
#include "server/os/sampling.h"

#if OS_CAN_UNWIND

#include "server/os/crash.h"
#include "server/os/other_threads.h"
#include "server/os/watchpoints.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

#define SAMPLE_SIGNAL SIGURG
#define MAX_WAIT_NS (50 * NS_PER_MS)
#define REVIEW_NS NS_PER_S
#define OVERDUE_NS (500 * NS_PER_MS) /* A thread that has run this long past its sample is not getting the signal. */
#define HANDLER_PATIENCE_NS (500 * NS_PER_MS)
#define NO_TIMER (-1)
#define STACK_DISARMS (1U << 31) /* SS_AUTODISARM */

/* The handler can interrupt a sanitizer's runtime, so it must not call into one. */
#if defined(__clang__) && __clang_major__ >= 14
#define IN_HANDLER __attribute__((disable_sanitizer_instrumentation, no_sanitize("address", "thread", "undefined")))
#else
#define IN_HANDLER __attribute__((no_sanitize("address", "thread", "undefined")))
#endif

enum {
    SLOTS_PER_CORE = 64,
    MAX_SLOTS = 512,
    MIN_SIGNAL_STACK_BYTES = 8192,
    AUXV_SIGNAL_FRAME_BYTES = 51, /* AT_MINSIGSTKSZ */
    RED_ZONE_BYTES = 128,         /* An epilogue's rule still points at what it has just popped. */
    SYSCALL_INSTRUCTION = 0x050F,
    /* The kernel marks a saved XSAVE area, and notes its features, at these indices of 32-bit words. */
    XSAVE_MAGIC = 0x46505853,
    XSAVE_MAGIC_WORD = 116,
    XSAVE_FEATURES_WORD = 118,
};

typedef enum slot_state { SLOT_FREE, SLOT_FILLING, SLOT_FULL } slot_state;

struct os_sampled_thread {
    _Atomic uint32_t id; /* It is 0 in a free entry. A thread claims the entry by changing it. */
    uint32_t last_id;    /* The thread that the entry had when it was closed. */
    bool is_overdue;
    bool is_asked;
    uintptr_t descriptor; /* The C library keeps this just above the stack of each thread but the first. */
    _Atomic int timer;    /* The kernel's id. Storing it publishes the rest of the entry. */
    /* These are on the thread's user clock, and order no other memory. */
    _Atomic int64_t sampled_ns;
    _Atomic int64_t due_ns;
    /* Whoever sets this must wait for the handler or take it back. The handler fills the copy and sets `has_answer`. */
    _Atomic(os_stack_copy *) request;
    atomic_bool has_answer;
};

typedef int action_setter(int number, const struct sigaction *action, struct sigaction *previous);

/* The handler reads only what was set before any timer was, and the atomics. */
static struct {
    int64_t period_ns;
    long process;
    uintptr_t first_stack_top;
    action_setter *set_action;
    struct sigaction previous;
    bool is_installed;
    failure refusal;        /* Why the signal cannot be used. */
    atomic_bool is_refused; /* These two order no other memory. */
    atomic_bool is_paused;
    int64_t reviewed_ns;
    size_t slot_count;
    os_stack_copy *copies;       /* One for each slot, and then one for requests. */
    atomic_int slots[MAX_SLOTS]; /* Each is a slot_state. Storing one releases its copy to the other side. */
    _Atomic uint64_t lost_count;
    os_sampled_thread threads[OS_MAX_SAMPLED_THREADS];
} sampling;

/* ---- The handler. It calls nothing outside this file, so it leaves errno alone and needs hardly any stack. ---- */

IN_HANDLER static long system_call(long number, long a, long b, long c, long d, long e)
{
    register long fourth __asm__("r10") = d;
    register long fifth __asm__("r8") = e;
    register long sixth __asm__("r9") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

/* Returns how many bytes could be read. The kernel stops at the first page that is not mapped. */
IN_HANDLER static size_t copy_memory(void *to, uintptr_t from, size_t size)
{
    struct iovec local = {to, size};
    struct iovec remote = {(void *)from, size};
    long copied = system_call(SYS_process_vm_readv, sampling.process, (long)&local, 1, (long)&remote, 1);
    return copied > 0 ? (size_t)copied : 0;
}

/* The kernel's name for a thread's user time, for which POSIX has none. */
IN_HANDLER static long user_clock(const os_sampled_thread *thread)
{
    enum { USER_TIME = 1, OF_THREAD = 4 };
    return (int)(~thread->id << 3 | OF_THREAD | USER_TIME);
}

IN_HANDLER static int64_t read_clock(long clock)
{
    struct timespec now;
    now.tv_sec = now.tv_nsec = 0; /* An initializer could become a call to memset. */
    system_call(SYS_clock_gettime, clock, (long)&now, 0, 0, 0);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* A delay of 0 stops the timer. It is relative, because a time that had already passed would raise the signal at once,
 * wherever the thread was. */
IN_HANDLER static void set_timer(const os_sampled_thread *thread, int64_t delay_ns)
{
    struct itimerspec setting = {{0, 0}, {delay_ns / NS_PER_S, delay_ns % NS_PER_S}};
    system_call(SYS_timer_settime, atomic_load(&thread->timer), 0, (long)&setting, 0, 0);
}

/* The clock moves in whole ticks. Counting on from the last deadline keeps the rate right on average. */
IN_HANDLER static void schedule_sample(os_sampled_thread *thread, int64_t now_ns)
{
    int64_t due_ns = atomic_load(&thread->due_ns) + sampling.period_ns;
    if (due_ns <= now_ns) {
        due_ns = now_ns + 1;
    }
    atomic_store(&thread->sampled_ns, now_ns);
    atomic_store(&thread->due_ns, due_ns);
    set_timer(thread, due_ns - now_ns);
}

/* A fiber's stack has no known top, so the copy runs on into whatever lies above it. */
IN_HANDLER static void copy_stack(const os_sampled_thread *thread, size_t size, os_stack_copy *out)
{
    uintptr_t start = out->registers.values[OS_RSP] - RED_ZONE_BYTES;
    if (thread->descriptor - start < size) {
        size = thread->descriptor - start;
    }
    if (sampling.first_stack_top - start < size) {
        size = sampling.first_stack_top - start;
    }
    out->thread = thread->id;
    out->start = start;
    out->size = copy_memory(out->bytes, start, size);
    if (out->size == 0 && size > RED_ZONE_BYTES) { /* The page below the stack pointer need not be mapped. */
        out->start += RED_ZONE_BYTES;
        out->size = copy_memory(out->bytes, out->start, size - RED_ZONE_BYTES);
    }
}

/* This does without os_registers_of_context, which a sanitizer may have instrumented. */
IN_HANDLER static void copy_context(const os_sampled_thread *thread, const ucontext_t *context, size_t size,
                                    os_stack_copy *out)
{
    for (size_t i = 0; i < OS_REGISTER_COUNT; i++) {
        out->registers.values[i] = (uint64_t)context->uc_mcontext.gregs[posix_register_places[i]];
    }
    out->registers.known = OS_ALL_REGISTERS;
    out->monotonic_ns = read_clock(CLOCK_MONOTONIC);
    copy_stack(thread, size, out);
}

/* The lowest free slot is taken, so that the memory of the others stays untouched. */
IN_HANDLER static void take_sample(const os_sampled_thread *thread, const ucontext_t *context, int64_t cpu_ns)
{
    for (size_t i = 0; i < sampling.slot_count; i++) {
        int expected = SLOT_FREE;
        if (atomic_load_explicit(&sampling.slots[i], memory_order_relaxed) == SLOT_FREE &&
            atomic_compare_exchange_strong(&sampling.slots[i], &expected, SLOT_FILLING)) {
            copy_context(thread, context, OS_SAMPLE_BYTES, &sampling.copies[i]);
            sampling.copies[i].cpu_ns = cpu_ns;
            atomic_store(&sampling.slots[i], SLOT_FULL);
            return;
        }
    }
    atomic_fetch_add(&sampling.lost_count, 1);
}

/* The signal came while the thread had it blocked, and a call such as ppoll has unblocked it and failed at once. So no
 * time has passed in that call, and it can be made again. Only the instruction before it tells which call it was. */
IN_HANDLER static bool restart_call(ucontext_t *context)
{
    enum { MOV_EAX = 0xB8 };
    greg_t *registers = context->uc_mcontext.gregs;
    uint64_t code = 0;
    copy_memory(&code, (uintptr_t)registers[REG_RIP] - 7, 7);
    if (registers[REG_RAX] != -EINTR || (code & 0xFF) != MOV_EAX || code >> 40 != SYSCALL_INSTRUCTION) {
        return false;
    }
    registers[REG_RIP] -= 7;
    return true;
}

/* Once a debugger, SIGSTOP or a suspend has disturbed a sleep, the kernel has the thread call restart_syscall to sleep
 * for the rest. A tick can land on that very instruction, and returning from any handler makes the kernel forget what
 * there was to restart. So the handler must then leave without the kernel, which it can do unless the thread has a
 * shadow stack, or its signal stack has to be armed again. */
IN_HANDLER static bool must_skip_sigreturn(const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    uint16_t code = 0;
    if (registers[REG_RAX] != SYS_restart_syscall || copy_memory(&code, (uintptr_t)registers[REG_RIP], 2) != 2) {
        return false;
    }
    uint64_t shadow_stack = 0;
    __asm__ volatile(".byte 0xF3, 0x48, 0x0F, 0x1E, 0xC8" : "+a"(shadow_stack)); /* rdssp %rax */
    const uint32_t *state = (const void *)context->uc_mcontext.fpregs;
    return code == SYSCALL_INSTRUCTION && shadow_stack == 0 &&
           !((unsigned)context->uc_stack.ss_flags & STACK_DISARMS) && state != NULL &&
           state[XSAVE_MAGIC_WORD] == XSAVE_MAGIC;
}

#define SAVED(name) [name] "i"(REG_##name * sizeof(greg_t))

/* Does what sigreturn would. RCX and R11 are free, as the system call that comes next overwrites them. Signals are
 * unblocked only once the thread is back on its own stack. */
IN_HANDLER static void resume_at_restart(const ucontext_t *context)
{
    const uint32_t *state = (const void *)context->uc_mcontext.fpregs;
    __asm__ volatile(
        "xrstor64 (%%rsi)\n"
        "mov (%%rdi), %%rdi\n"
        "mov %c[RSP](%%rcx), %%rsp; lea -%c[RED_ZONE](%%rsp), %%rsp\n"
        "pushq %c[RIP](%%rcx); pushq %c[EFL](%%rcx)\n"
        "pushq %c[R10](%%rcx); pushq %c[RDX](%%rcx); pushq %c[RSI](%%rcx); pushq %c[RDI](%%rcx); push %%rdi\n"
        "mov %c[RBX](%%rcx), %%rbx; mov %c[RBP](%%rcx), %%rbp; mov %c[R8](%%rcx), %%r8\n"
        "mov %c[R9](%%rcx), %%r9; mov %c[R12](%%rcx), %%r12; mov %c[R13](%%rcx), %%r13\n"
        "mov %c[R14](%%rcx), %%r14; mov %c[R15](%%rcx), %%r15\n"
        "mov %[SET_MASK], %%eax; mov %[HOW], %%edi; mov %%rsp, %%rsi; xor %%edx, %%edx; mov $8, %%r10d\n"
        "syscall\n"
        "pop %%rdi; pop %%rdi; pop %%rsi; pop %%rdx; pop %%r10; popfq; pop %%rcx\n"
        "lea %c[RED_ZONE](%%rsp), %%rsp; mov %[RESTART], %%eax; jmp *%%rcx"
        :
        : "c"(context->uc_mcontext.gregs), "D"(&context->uc_sigmask), "S"(state), "a"(state[XSAVE_FEATURES_WORD]),
          "d"(state[XSAVE_FEATURES_WORD + 1]), SAVED(RSP), SAVED(RIP), SAVED(EFL), SAVED(R10), SAVED(RDX), SAVED(RSI),
          SAVED(RDI), SAVED(RBX), SAVED(RBP), SAVED(R8), SAVED(R9), SAVED(R12), SAVED(R13), SAVED(R14),
          SAVED(R15), [RED_ZONE] "i"(RED_ZONE_BYTES), [SET_MASK] "i"(SYS_rt_sigprocmask), [HOW] "i"(SIG_SETMASK),
          [RESTART] "i"(SYS_restart_syscall)
        : "memory");
    __builtin_unreachable();
}

IN_HANDLER static void answer_timer(os_sampled_thread *thread, ucontext_t *interrupted)
{
    bool was_blocked = *(const unsigned long *)(void *)&interrupted->uc_sigmask >> (SAMPLE_SIGNAL - 1) & 1;
    if ((was_blocked && !restart_call(interrupted)) || atomic_load(&thread->timer) == NO_TIMER) {
        return;
    }
    os_stack_copy *request = atomic_exchange(&thread->request, NULL);
    if (request != NULL) {
        copy_context(thread, interrupted, OS_STACK_COPY_BYTES, request);
        atomic_store(&thread->has_answer, true);
    }
    if (sampling.period_ns > 0) {
        int64_t now_ns = read_clock(user_clock(thread));
        take_sample(thread, interrupted, now_ns - atomic_load(&thread->sampled_ns));
        schedule_sample(thread, now_ns);
    }
}

/* A game's later handler may pass any signal on to this one, and must then be returned to. Where the kernel has called
 * it, the context lies just above its return address. */
IN_HANDLER static void handle_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    if (info == NULL || context == NULL) {
        return;
    }
    if (info->si_code == SI_TIMER &&
        (uintptr_t)info->si_value.sival_ptr - (uintptr_t)sampling.threads < sizeof sampling.threads) {
        answer_timer(info->si_value.sival_ptr, context);
    }
    if ((void **)OS_FRAME_ADDRESS() + 2 == context && must_skip_sigreturn(context)) {
        resume_at_restart(context);
    }
}

/* ---- What /proc says ---- */

/* Reads the start of a file about a thread. Returns false, with errno set, if it cannot. */
static bool read_about_thread(uint32_t thread, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/task/%u/%s", (unsigned)thread, (unsigned)thread, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = file >= 0 ? read(file, text, size - 1) : -1;
    int error = errno;
    if (file >= 0) {
        close(file);
    }
    errno = error;
    text[count > 0 ? count : 0] = '\0';
    return count > 0;
}

/* Returns a number from the thread's status, or 0. */
static unsigned long long read_status(uint32_t thread, const char *label, int base)
{
    char text[4096];
    const char *found = read_about_thread(thread, "status", text, sizeof text) ? strstr(text, label) : NULL;
    return found != NULL ? strtoull(found + strlen(label), NULL, base) : 0;
}

static uint32_t find_debugger(void)
{
    uint32_t tracer = (uint32_t)read_status(os_process_id(), "\nTracerPid:", 10);
    return os_watch_is_tracer(tracer) ? 0 : tracer;
}

bool os_is_debugger_attached(void)
{
    return find_debugger() != 0;
}

static bool is_under_lldb(void)
{
    char name[32];
    uint32_t debugger = find_debugger();
    return debugger != 0 && read_about_thread(debugger, "comm", name, sizeof name) && strncmp(name, "lldb", 4) == 0;
}

/* ---- Starting and stopping ---- */

static bool is_ours(const struct sigaction *action)
{
    return (action->sa_flags & SA_SIGINFO) && action->sa_sigaction == handle_signal;
}

static bool has_our_handler(void)
{
    struct sigaction now;
    return sampling.set_action(SAMPLE_SIGNAL, NULL, &now) == 0 && is_ours(&now);
}

/* Unlike dlsym, a weak name needs no lock of the loader's, which the thread that waits for ph_start may hold. */
__attribute__((weak)) void __tsan_init(void);

/* ThreadSanitizer's sigaction would put a handler off until the stack has changed. glibc has a second name for its
 * own. */
static action_setter *find_action_setter(void)
{
    action_setter *setter = sigaction;
    void *direct = __tsan_init != NULL ? dlsym(RTLD_DEFAULT, "__sigaction") : NULL;
    if (direct != NULL) {
        memcpy(&setter, &direct, sizeof setter);
    }
    return setter;
}

/* Every signal is blocked in the handler, even the C library's own. A garbage collector that stopped the thread there
 * would find it on the wrong stack. */
static bool install_handler(void)
{
    if (sampling.is_installed || has_failed(&sampling.refusal)) {
        return !has_failed(&sampling.refusal);
    }
    struct sigaction now;
    sigaction(SAMPLE_SIGNAL, NULL, &now);
    if (now.sa_handler != SIG_DFL && now.sa_handler != SIG_IGN && !is_ours(&now)) {
        return fail_with(&sampling.refusal, FAILURE_CONFLICT, "the game has its own handler for SIGURG");
    }
    struct sigaction ours = {.sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    memset(&ours.sa_mask, 0xFF, sizeof ours.sa_mask);
    if (sampling.set_action(SAMPLE_SIGNAL, &ours, &sampling.previous) != 0) {
        return fail_with(&sampling.refusal, FAILURE_SYSTEM, "cannot handle SIGURG: %s", strerror(errno));
    }
    sampling.is_installed = true;
    return true;
}

/* A handler that the game has installed since is left in place. */
static void remove_handler(void)
{
    if (sampling.is_installed && has_our_handler()) {
        sampling.set_action(SAMPLE_SIGNAL, &sampling.previous, NULL);
    }
    sampling.is_installed = false;
}

static size_t copies_size(void)
{
    return (sampling.slot_count + 1) * sizeof *sampling.copies;
}

static bool reserve_copies(void)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    sampling.slot_count = cores > 0 && cores < MAX_SLOTS / SLOTS_PER_CORE ? (size_t)cores * SLOTS_PER_CORE : MAX_SLOTS;
    if (sampling.period_ns == 0) {
        sampling.slot_count = 0;
    }
    void *memory =
        mmap(NULL, copies_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        sampling.slot_count = 0;
        return fail_out_of_memory(&sampling.refusal);
    }
    madvise(memory, copies_size(), MADV_NOHUGEPAGE);
    madvise(memory, copies_size(), MADV_DONTFORK);
    sampling.copies = memory;
    return true;
}

static bool refuse(failure *why)
{
    return fail_with(why, sampling.refusal.kind, "%s", sampling.refusal.message);
}

bool os_sampling_start(int64_t period_ns, failure *why)
{
    sampling.period_ns = period_ns;
    sampling.process = getpid();
    sampling.first_stack_top = getauxval(AT_RANDOM); /* The kernel puts these bytes above the first frame. */
    sampling.set_action = find_action_setter();
    sampling.refusal = (failure){0};
    sampling.is_paused = is_under_lldb();
    sampling.reviewed_ns = 0;
    for (size_t i = 0; i < MAX_SLOTS; i++) {
        atomic_store(&sampling.slots[i], SLOT_FREE);
    }
    for (os_sampled_thread *it = sampling.threads; it < sampling.threads + OS_MAX_SAMPLED_THREADS; it++) {
        atomic_store(&it->timer, NO_TIMER);
        atomic_store(&it->id, 0);
        it->last_id = 0;
    }
    long probe;
    if (!os_copy_if_mapped(&probe, &sampling.process, sizeof probe)) {
        fail_with(&sampling.refusal, FAILURE_SYSTEM, "the system refuses process_vm_readv, with which a stack is read");
    } else if (reserve_copies() && period_ns > 0) {
        install_handler();
    }
    sampling.is_refused = has_failed(&sampling.refusal);
    return !sampling.is_refused || refuse(why);
}

/* The kernel keeps the handler's mask until it has returned, and no other code blocks that much for long. */
static bool is_in_handler(uint32_t thread)
{
    return read_status(thread, "\nSigBlk:", 16) == ~(1ULL << (SIGKILL - 1) | 1ULL << (SIGSTOP - 1));
}

/* The library may be unloaded next, so a flag that the handler clears would come too early. */
static bool wait_for_handlers(void)
{
    int64_t until_ns = os_monotonic_ns() + HANDLER_PATIENCE_NS;
    for (const os_sampled_thread *it = sampling.threads; it < sampling.threads + OS_MAX_SAMPLED_THREADS; it++) {
        while (it->last_id != 0 && is_in_handler(it->last_id)) {
            if (os_monotonic_ns() > until_ns) {
                return false;
            }
            os_sleep_ns(NS_PER_MS / 10);
        }
    }
    return true;
}

void os_sampling_stop(void)
{
    bool has_handled = sampling.is_installed;
    remove_handler();
    bool is_quiet = !has_handled || wait_for_handlers();
    for (size_t i = 0; i < sampling.slot_count; i++) {
        is_quiet &= atomic_load(&sampling.slots[i]) != SLOT_FILLING;
    }
    if (sampling.copies != NULL && is_quiet) {
        munmap(sampling.copies, copies_size());
    }
    sampling.copies = NULL;
    sampling.slot_count = 0;
}

/* A child inherits neither timers, nor pending signals, nor the copies. */
void os_sampling_forget_parent(void)
{
    remove_handler();
    sampling.copies = NULL;
    sampling.slot_count = 0;
}

/* ---- Threads ---- */

/* The signal's frame must not land on a fiber's small stack, so the thread needs an alternate one. */
static bool can_take_signal(failure *why)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (sigismember(&blocked, SAMPLE_SIGNAL)) {
        /* A callback with a zone may run on one of Porthole's threads. That is nothing for the game to mend. */
        return !posix_is_adopted_thread() && fail_with(why, FAILURE_CONFLICT, "it blocks SIGURG");
    }
    posix_give_signal_stack();
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || (stack.ss_flags & SS_DISABLE) || stack.ss_size < MIN_SIGNAL_STACK_BYTES ||
        stack.ss_size < getauxval(AUXV_SIGNAL_FRAME_BYTES)) {
        return fail_with(why, FAILURE_CONFLICT, "its alternate signal stack is too small");
    }
    return true;
}

static bool create_timer(os_sampled_thread *thread, failure *why)
{
    /* This is the kernel's struct sigevent, whose thread id each C library names differently. */
    struct {
        void *value;
        int signal, notify, thread, padding[11];
    } event = {thread, SAMPLE_SIGNAL, SIGEV_THREAD_ID, (int)thread->id, {0}};
    int timer = NO_TIMER;
    long result = system_call(SYS_timer_create, user_clock(thread), (long)&event, (long)&timer, 0, 0);
    if (result != 0) {
        return fail_with(why, FAILURE_SYSTEM, "the system gives it no timer: %s", strerror((int)-result));
    }
    atomic_store(&thread->timer, timer);
    return true;
}

static void delete_timer(os_sampled_thread *thread)
{
    int timer = atomic_exchange(&thread->timer, NO_TIMER);
    if (timer != NO_TIMER) {
        system_call(SYS_timer_delete, timer, 0, 0, 0, 0);
    }
}

static void begin_samples(os_sampled_thread *thread)
{
    if (sampling.period_ns > 0 && !sampling.is_paused) {
        int64_t now_ns = read_clock(user_clock(thread));
        atomic_store(&thread->due_ns, now_ns);
        schedule_sample(thread, now_ns);
    }
}

os_sampled_thread *os_sampled_thread_open(failure *why)
{
    uint32_t id = os_thread_id();
    for (os_sampled_thread *it = sampling.threads; it < sampling.threads + OS_MAX_SAMPLED_THREADS; it++) {
        uint32_t expected = 0;
        if (atomic_load(&it->id) == 0 && atomic_compare_exchange_strong(&it->id, &expected, id)) {
            int games_errno = errno;
            it->descriptor = (uintptr_t)pthread_self();
            atomic_store(&it->due_ns, read_clock(user_clock(it)));
            if (!sampling.is_refused && can_take_signal(why) && create_timer(it, why)) {
                begin_samples(it);
            }
            errno = games_errno;
            return it;
        }
    }
    fail_with(why, FAILURE_CONFLICT, "every place for a thread is taken");
    return NULL;
}

void os_sampled_thread_close(os_sampled_thread *thread)
{
    delete_timer(thread);
    os_end_inspection(thread);
    thread->is_overdue = false;
    thread->last_id = thread->id;
    atomic_store(&thread->id, 0);
}

static bool has_timer(const os_sampled_thread *thread)
{
    return atomic_load(&thread->timer) != NO_TIMER;
}

/* Gives the signal up for good if the game has changed its action. Returns whether that has just happened. */
static bool step_aside_if_replaced(void)
{
    if (!sampling.is_installed || has_failed(&sampling.refusal) || has_our_handler()) {
        return false;
    }
    fail_with(&sampling.refusal, FAILURE_CONFLICT, "the game has replaced the handler for SIGURG");
    sampling.is_refused = true;
    for (size_t i = 0; i < OS_MAX_SAMPLED_THREADS; i++) {
        delete_timer(&sampling.threads[i]);
    }
    return true;
}

/* Unlike gdb, lldb stops at every SIGURG. So the timers stand still while it is attached. */
static void review_threads(failure *why)
{
    bool was_paused = sampling.is_paused;
    sampling.is_paused = is_under_lldb();
    if (sampling.is_paused) {
        fail_with(why, FAILURE_CONFLICT, "lldb is attached, and would stop at each SIGURG");
    }
    for (os_sampled_thread *it = sampling.threads; it < sampling.threads + OS_MAX_SAMPLED_THREADS; it++) {
        if (!has_timer(it)) {
            continue;
        }
        if (sampling.is_paused) {
            set_timer(it, 0);
        } else if (was_paused) {
            begin_samples(it);
        } else if (!it->is_overdue && read_clock(user_clock(it)) - atomic_load(&it->due_ns) > OVERDUE_NS) {
            it->is_overdue = true;
            fail_with(why, FAILURE_CONFLICT, "thread %u blocks SIGURG", (unsigned)it->id);
        }
    }
}

int64_t os_sampling_wait_ns(void)
{
    /* A core fills at most a quarter of its slots meanwhile. */
    int64_t wait_ns = sampling.period_ns * SLOTS_PER_CORE / 4;
    return wait_ns > 0 && wait_ns < MAX_WAIT_NS ? wait_ns : MAX_WAIT_NS;
}

uint64_t os_collect_samples(os_sample_visitor *visit, failure *why)
{
    for (size_t i = 0; i < sampling.slot_count; i++) {
        if (atomic_load(&sampling.slots[i]) == SLOT_FULL) {
            visit(&sampling.copies[i]);
            atomic_store(&sampling.slots[i], SLOT_FREE);
        }
    }
    if (sampling.period_ns > 0 && step_aside_if_replaced()) {
        refuse(why);
    }
    int64_t now_ns = os_monotonic_ns();
    if (sampling.period_ns > 0 && !has_failed(&sampling.refusal) && now_ns - sampling.reviewed_ns > REVIEW_NS) {
        sampling.reviewed_ns = now_ns;
        review_threads(why);
    }
    return atomic_exchange(&sampling.lost_count, 0);
}

/* ---- One thread's stack, on request ---- */

/* For a blocked thread the kernel gives the call and its arguments, and then RSP and RIP. The copy counts only if the
 * thread is still at the same place afterwards. */
static bool copy_blocked_stack(const os_sampled_thread *thread, const char *call, os_stack_copy *out)
{
    const char *last = strrchr(call, ' ');
    const char *before_last = last != NULL ? memrchr(call, ' ', (size_t)(last - call)) : NULL;
    if (before_last == NULL) {
        return false;
    }
    out->registers = (os_registers){.known = 1U << OS_RSP | 1U << OS_RIP};
    out->registers.values[OS_RSP] = strtoull(before_last, NULL, 16);
    out->registers.values[OS_RIP] = strtoull(last, NULL, 16);
    copy_stack(thread, OS_STACK_COPY_BYTES, out);
    char again[256];
    return read_about_thread(thread->id, "syscall", again, sizeof again) && strcmp(again, call) == 0;
}

static bool is_stopped(const os_sampled_thread *thread)
{
    char text[256];
    const char *name_end = read_about_thread(thread->id, "stat", text, sizeof text) ? strrchr(text, ')') : NULL;
    return name_end != NULL && (strncmp(name_end, ") t", 3) == 0 || strncmp(name_end, ") T", 3) == 0);
}

/* There is one copy for requests, so one thread at a time may be asked. */
static os_thread_state ask_for_stack(os_sampled_thread *thread, failure *why)
{
    step_aside_if_replaced();
    if (!install_handler()) {
        refuse(why);
        return OS_THREAD_UNKNOWN;
    }
    if (!has_timer(thread) || sampling.is_paused) {
        fail_with(why, FAILURE_CONFLICT, "it is running, and cannot be sent SIGURG");
        return OS_THREAD_UNKNOWN;
    }
    if (!thread->is_asked) {
        thread->is_asked = true;
        atomic_store(&thread->has_answer, false);
        atomic_store(&thread->request, &sampling.copies[sampling.slot_count]);
        set_timer(thread, 1);
    }
    return OS_THREAD_ASKED;
}

os_thread_state os_inspect_thread(os_sampled_thread *thread, os_stack_copy *out, failure *why)
{
    if (is_stopped(thread)) {
        return OS_THREAD_STOPPED;
    }
    if (sampling.copies == NULL) {
        refuse(why);
        return OS_THREAD_UNKNOWN;
    }
    if (thread->is_asked && atomic_load(&thread->has_answer)) {
        *out = sampling.copies[sampling.slot_count];
        return OS_THREAD_RUNNING;
    }
    char call[256];
    if (!read_about_thread(thread->id, "syscall", call, sizeof call)) {
        fail_with(why, FAILURE_SYSTEM, "/proc does not say where it waits: %s", strerror(errno));
    } else if (is_in_handler(thread->id)) {
        return OS_THREAD_ASKED; /* It waits for a page there, on a stack that has none of the game's frames. */
    } else if (copy_blocked_stack(thread, call, out)) {
        return OS_THREAD_BLOCKED;
    }
    return ask_for_stack(thread, why);
}

void os_end_inspection(os_sampled_thread *thread)
{
    atomic_store(&thread->request, NULL);
    thread->is_asked = false;
}

#endif
