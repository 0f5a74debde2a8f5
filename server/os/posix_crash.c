/* Fatal signals: each is reported, and then goes where it would have gone without Porthole. */
#include "os/crash.h"

#include "os/os.h"
#include "os/stack.h"

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__linux__) && defined(__x86_64__)
#define CONTEXT_PC(context) ((context)->uc_mcontext.gregs[REG_RIP])
#define CONTEXT_SP(context) ((context)->uc_mcontext.gregs[REG_RSP])
#elif defined(__linux__) && defined(__aarch64__)
#define CONTEXT_PC(context) ((context)->uc_mcontext.pc)
#define CONTEXT_SP(context) ((context)->uc_mcontext.sp)
#else
#define CONTEXT_PC(context) ((void)(context), 0)
#define CONTEXT_SP(context) ((void)(context), 0)
#endif

#define MAX_REPORT_NS (3 * NS_PER_S)

enum {
    SIGNAL_STACK_BYTES = 256 << 10, /* the game's handler runs on it too. Only what is used takes memory */
    NEAR_STACK_BYTES = 64 << 10,
};

static const struct {
    int number;
    const char *name;
} fatal_signals[] = {
    {SIGSEGV, "SIGSEGV (invalid memory access)"},
    {SIGBUS, "SIGBUS (bus error)"},
    {SIGILL, "SIGILL (illegal instruction)"},
    {SIGFPE, "SIGFPE (arithmetic error)"},
    {SIGABRT, "SIGABRT (abort)"},
    {SIGTRAP, "SIGTRAP (breakpoint)"},
    {SIGSYS, "SIGSYS (bad system call)"},
};

typedef enum crash_state { NO_CRASH, REPORTING, REPORTED } crash_state;

static struct {
    os_crash_hook hook;
    struct sigaction previous[COUNT_OF(fatal_signals)];
    bool is_chained[COUNT_OF(fatal_signals)]; /* ours is the handler, or a later one may call it */
    atomic_bool is_installed;                 /* publishes the above */
    atomic_int state;                         /* whoever swaps it for REPORTING owns the two below */
    os_text description;
    sigjmp_buf give_up;
    pthread_key_t stack_key;
    atomic_bool has_stack_key;
} crash;

static OS_THREAD_LOCAL volatile bool is_describing;
static OS_THREAD_LOCAL volatile bool has_crashed;

static bool has_fault_address(int number, const siginfo_t *info)
{
    return info->si_code > 0 && (number == SIGSEGV || number == SIGBUS);
}

static void describe(os_text *out, size_t index, const siginfo_t *info, const ucontext_t *context)
{
    os_text_append(out, "Crashed with ");
    os_text_append(out, fatal_signals[index].name);
    if (info != NULL && context != NULL && has_fault_address(fatal_signals[index].number, info)) {
        uintptr_t address = (uintptr_t)info->si_addr;
        os_text_append(out, " at ");
        os_text_append_number(out, address, 16);
        if (address - (uintptr_t)CONTEXT_SP(context) + NEAR_STACK_BYTES < (uintptr_t)2 * NEAR_STACK_BYTES) {
            os_text_append(out, ", probably a stack overflow");
        }
    }
    size_t size = out->size;
    os_text_append(out, " after an unhandled exception ");
    if (fatal_signals[index].number != SIGABRT || !os_append_exception(out)) {
        out->data[out->size = size] = '\0';
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    os_append_stack(out, context != NULL ? (const void *)CONTEXT_PC(context) : NULL);
}

/* Walking a smashed stack can fault again, and then what is known so far has to do. */
static void describe_with_care(size_t index, const siginfo_t *info, const ucontext_t *context)
{
    crash.description.size = 0;
    sigset_t faults;
    sigset_t before;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGBUS);
    pthread_sigmask(SIG_UNBLOCK, &faults, &before);
    is_describing = true;
    if (sigsetjmp(crash.give_up, 0) == 0) {
        describe(&crash.description, index, info, context);
    }
    is_describing = false;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void wait_for_report(void)
{
    for (int64_t until_ns = os_monotonic_ns() + MAX_REPORT_NS;
         atomic_load(&crash.state) == REPORTING && os_monotonic_ns() < until_ns;) {
        os_sleep_ns(NS_PER_MS);
    }
}

static void report(size_t index, const siginfo_t *info, const ucontext_t *context)
{
    int state = NO_CRASH;
    if (!atomic_compare_exchange_strong(&crash.state, &state, REPORTING)) {
        wait_for_report(); /* ending the process now would cut the first crash's report short */
        return;
    }
    if (atomic_load(&crash.is_installed)) {
        describe_with_care(index, info, context);
        crash.hook.report(crash.description.data);
        has_crashed = true;
    }
    atomic_store(&crash.state, REPORTED);
}

void os_crash_note_alive(void)
{
    int state = REPORTED;
    if (has_crashed && atomic_compare_exchange_strong(&crash.state, &state, REPORTING)) {
        has_crashed = false;
        if (atomic_load(&crash.is_installed)) {
            crash.hook.carry_on();
        }
        atomic_store(&crash.state, NO_CRASH);
    }
}

static bool is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* With the mask and the reset that the system would have given it. */
static void call_previous(const struct sigaction *previous, int number, siginfo_t *info, ucontext_t *context)
{
    if ((unsigned)previous->sa_flags & SA_RESETHAND) {
        signal(number, SIG_DFL);
    }
    sigset_t mask = previous->sa_mask;
    if (!(previous->sa_flags & SA_NODEFER)) {
        sigaddset(&mask, number);
    }
    if (context != NULL) {
        pthread_sigmask(SIG_SETMASK, &context->uc_sigmask, NULL);
    }
    pthread_sigmask(SIG_BLOCK, &mask, NULL);
    if (previous->sa_flags & SA_SIGINFO) {
        previous->sa_sigaction(number, info, context);
    } else {
        previous->sa_handler(number);
    }
}

/* A handler that wants the process to end puts the default back, and abort ends it in any case. */
static bool will_survive(int number)
{
    struct sigaction now;
    return number != SIGABRT && sigaction(number, NULL, &now) == 0 && is_function(&now);
}

static void handle(int number, siginfo_t *info, void *context)
{
    if (is_describing) {
        siglongjmp(crash.give_up, 1);
    }
    int error = errno;
    size_t index = 0;
    while (index + 1 < COUNT_OF(fatal_signals) && fatal_signals[index].number != number) {
        index++;
    }
    report(index, info, context);
    struct sigaction previous = crash.previous[index];
    if (is_function(&previous)) {
        call_previous(&previous, number, info, context);
        if (will_survive(number)) {
            os_crash_note_alive();
        }
    } else {
        /* It is blocked until this returns, so the core dump shows the place of the crash. */
        signal(number, SIG_DFL);
        raise(number);
    }
    errno = error;
}

static void free_signal_stack(void *stack)
{
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 && current.ss_sp == stack) {
        current.ss_flags = SS_DISABLE;
        if (sigaltstack(&current, NULL) == 0) {
            munmap(stack, SIGNAL_STACK_BYTES);
        }
    }
}

void os_crash_prepare_thread(void)
{
    stack_t current;
    if (!atomic_load(&crash.is_installed) || !atomic_load(&crash.has_stack_key) || sigaltstack(NULL, &current) != 0 ||
        !(current.ss_flags & SS_DISABLE)) {
        return;
    }
    void *stack = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack != MAP_FAILED) {
        mprotect(stack, (size_t)sysconf(_SC_PAGESIZE), PROT_NONE);
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = SIGNAL_STACK_BYTES}, NULL);
        pthread_setspecific(crash.stack_key, stack);
    }
}

/* A signal that the game ignores stays ignored. One whose chain still leads here must not be joined twice. */
void os_crash_install(const os_crash_hook *hook)
{
    os_stack_prepare();
    if (!atomic_load(&crash.has_stack_key)) {
        atomic_store(&crash.has_stack_key, pthread_key_create(&crash.stack_key, free_signal_stack) == 0);
    }
    crash.hook = *hook;
    atomic_store(&crash.state, NO_CRASH);
    struct sigaction ours = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&ours.sa_mask);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction now;
        sigaction(fatal_signals[i].number, NULL, &now);
        if (now.sa_handler == SIG_DFL || (is_function(&now) && !crash.is_chained[i])) {
            crash.previous[i] = now;
            crash.is_chained[i] = sigaction(fatal_signals[i].number, &ours, NULL) == 0;
        }
    }
    atomic_store(&crash.is_installed, true);
}

/* A handler that the game has installed since is left in place. */
void os_crash_uninstall(void)
{
    if (!atomic_exchange(&crash.is_installed, false)) {
        return;
    }
    wait_for_report();
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction now;
        if (sigaction(fatal_signals[i].number, NULL, &now) == 0 && now.sa_sigaction == handle) {
            crash.is_chained[i] = sigaction(fatal_signals[i].number, &crash.previous[i], NULL) != 0;
        }
    }
}

/* When the code is unloaded, neither a signal nor a thread's end may jump into it. */
__attribute__((destructor)) static void tear_down(void)
{
    os_crash_uninstall();
    if (atomic_exchange(&crash.has_stack_key, false)) {
        pthread_key_delete(crash.stack_key);
    }
}

/* It gets its full size last, so that half a copy is known for one. */
void os_crash_save(const char *path, const void *data, size_t size, size_t file_size)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0) {
        return;
    }
    size_t done = 0;
    for (ssize_t count = 1; done < size && count > 0; done += count > 0 ? (size_t)count : 0) {
        count = write(file, (const char *)data + done, size - done);
    }
    if (done < size || ftruncate(file, (off_t)file_size) != 0) {
        unlink(path);
    }
    close(file);
}
