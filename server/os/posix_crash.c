/* Fatal signals: each goes where it would have gone without Porthole, and is reported if it ends the process.
 *
 * With no earlier handler, the crash is reported and the signal is raised again with its default action. With one, the
 * fault is made pending, that handler is called, and what it leaves behind decides. See crash_report.c. */
#include "server/os/crash_report.h"
#include "server/os/os.h"
#include "server/os/posix_fork.h"
#include "server/os/watchpoints.h"

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__linux__) && defined(__x86_64__)
#define CONTEXT_PC(context) ((context)->uc_mcontext.gregs[REG_RIP])
#define CONTEXT_SP(context) ((context)->uc_mcontext.gregs[REG_RSP])
#elif defined(__linux__) && defined(__aarch64__)
#define CONTEXT_PC(context) ((context)->uc_mcontext.pc)
#define CONTEXT_SP(context) ((context)->uc_mcontext.sp)
#elif defined(__APPLE__) && defined(__x86_64__)
#define CONTEXT_PC(context) ((context)->uc_mcontext->__ss.__rip)
#define CONTEXT_SP(context) ((context)->uc_mcontext->__ss.__rsp)
#elif defined(__APPLE__) && defined(__aarch64__)
#define CONTEXT_PC(context) __darwin_arm_thread_state64_get_pc((context)->uc_mcontext->__ss)
#define CONTEXT_SP(context) __darwin_arm_thread_state64_get_sp((context)->uc_mcontext->__ss)
#else
#define CONTEXT_PC(context) ((void)(context), 0)
#define CONTEXT_SP(context) ((void)(context), 0)
#endif

enum {
    SIGNAL_STACK_BYTES = 256 << 10, /* The game's handler runs on it too. Only the used part takes memory. */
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

typedef struct caught_signal {
    size_t index; /* An index into fatal_signals. */
    const siginfo_t *info;
    const ucontext_t *context;
} caught_signal;

static struct {
    struct sigaction previous[COUNT_OF(fatal_signals)];
    bool is_chained[COUNT_OF(fatal_signals)]; /* Ours is the handler, or a later one may call it. */
    pthread_key_t stack_key;
    atomic_bool has_stack_key;
} crash;

static OS_THREAD_LOCAL sigjmp_buf *volatile give_up; /* It is set while the thread describes its fault. */

static bool has_fault_address(int number, const siginfo_t *info)
{
    return info->si_code > 0 && (number == SIGSEGV || number == SIGBUS);
}

static void describe_cause(os_text *out, size_t index, const siginfo_t *info, const ucontext_t *context)
{
    os_text_append(out, "Crashed with ");
    os_text_append(out, fatal_signals[index].name);
    if (info != NULL && context != NULL && has_fault_address(fatal_signals[index].number, info)) {
        uintptr_t address = (uintptr_t)info->si_addr;
        os_text_append(out, " at ");
        os_text_append_number(out, address, 16);
        /* A fault this close to the stack pointer, on either side, is most likely the stack's guard page. */
        uintptr_t near_stack_start = (uintptr_t)CONTEXT_SP(context) - NEAR_STACK_BYTES;
        if (address - near_stack_start < (uintptr_t)2 * NEAR_STACK_BYTES) {
            os_text_append(out, ", probably a stack overflow");
        }
    }
    if (fatal_signals[index].number == SIGABRT) {
        crash_append_exception(out);
    }
}

/* Walking a smashed stack can fault again. `handle` then jumps back here, and the description so far is used. */
static void describe(os_text *out, const void *cause, bool with_stack)
{
    const caught_signal *caught = cause;
    sigset_t faults;
    sigset_t before;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGBUS);
    pthread_sigmask(SIG_UNBLOCK, &faults, &before);
    sigjmp_buf here;
    if (sigsetjmp(here, 0) == 0) {
        give_up = &here;
        describe_cause(out, caught->index, caught->info, caught->context);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        const void *innermost = caught->context != NULL ? (const void *)CONTEXT_PC(caught->context) : NULL;
        crash_append_details(out, innermost, with_stack);
    }
    give_up = NULL;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Calls the game's handler with the signal mask and the SA_RESETHAND behaviour that the kernel would have given it. */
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

/* Returns the lowest address of the alternate signal stack if the thread is running on it, and otherwise 0. */
static uintptr_t signal_stack_end(void)
{
    stack_t current;
    if (sigaltstack(NULL, &current) != 0 || !(current.ss_flags & SS_ONSTACK)) {
        return 0;
    }
    return (uintptr_t)current.ss_sp;
}

static void report(const caught_signal *caught)
{
    crash_report(describe, caught, caught->context != NULL ? (uintptr_t)CONTEXT_SP(caught->context) : 0);
}

/* Linux shows each thread's blocked signals, and siglongjmp unblocks the handler's. */
crash_progress crash_progress_of(uint32_t thread, const crash_handling *handling)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/self/task/%u/status", (unsigned)thread);
    FILE *status = fopen(line, "re");
    if (status == NULL) {
        bool has_ended = errno == ENOENT && access("/proc/self/task", F_OK) == 0;
        return has_ended ? HANDLER_LEFT : HANDLER_UNKNOWN;
    }
    crash_progress progress = HANDLER_UNKNOWN;
    while (handling->blocked_signal != 0 && fgets(line, sizeof line, status) != NULL) {
        if (strncmp(line, "SigBlk:", strlen("SigBlk:")) == 0) {
            unsigned long long blocked = strtoull(line + strlen("SigBlk:"), NULL, 16);
            bool is_still_blocked = (blocked >> (handling->blocked_signal - 1)) & 1;
            progress = is_still_blocked ? HANDLER_RUNNING : HANDLER_LEFT;
        }
    }
    fclose(status);
    return progress;
}

static void handle(int number, siginfo_t *info, void *context);

static bool install(size_t index, const struct sigaction *previous)
{
    struct sigaction ours = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&ours.sa_mask);
    crash.previous[index] = *previous;
    return sigaction(fatal_signals[index].number, &ours, NULL) == 0;
}

static bool is_raised_again(int number)
{
    sigset_t waiting;
    return sigpending(&waiting) == 0 && sigismember(&waiting, number) == 1;
}

/* Whether the signal may come from abort, which cannot be told from raise. After a handler returns, abort ends the
 * process with no further signal to catch. */
static bool may_be_abort(int number, const siginfo_t *info)
{
    return number == SIGABRT && (info == NULL || info->si_pid == getpid());
}

/* Decides whether the game's handler, which has returned, is ending the process. Such a handler restores the default
 * action, and then raises the signal or lets the fault happen again. But a one-shot handler leaves the default too. So
 * unless the signal is already raised, ours is installed again and the next signal decides. */
static void judge_after_handler(const caught_signal *caught)
{
    int number = fatal_signals[caught->index].number;
    struct sigaction now;
    bool is_default = sigaction(number, NULL, &now) == 0 && now.sa_handler == SIG_DFL;
    if (is_default && is_raised_again(number)) {
        report(caught);
        return;
    }
    if (is_default && crash_is_reporting_on()) {
        install(caught->index, &now);
    }
    if (!may_be_abort(number, caught->info)) {
        os_crash_note_alive();
    }
}

/* The signal handler. Its mask blocks all signals while it runs, except where `describe` and call_previous change
 * that. */
static void handle(int number, siginfo_t *info, void *context)
{
    if (number == SIGTRAP && info != NULL && os_watch_is_stray_hit(info->si_code)) {
        return;
    }
    if (give_up != NULL) {
        siglongjmp(*give_up, 1);
    }
    int error = errno;
    caught_signal caught = {0, info, context};
    while (caught.index + 1 < COUNT_OF(fatal_signals) && fatal_signals[caught.index].number != number) {
        caught.index++;
    }
    struct sigaction previous = crash.previous[caught.index];
    if (is_function(&previous)) {
        bool is_blocked = !(previous.sa_flags & SA_NODEFER) && !may_be_abort(number, info);
        crash_set_pending(describe, &caught,
                          (crash_handling){(uintptr_t)OS_FRAME_ADDRESS(), signal_stack_end(), is_blocked ? number : 0});
        errno = error;
        call_previous(&previous, number, info, context);
        judge_after_handler(&caught);
    } else {
        report(&caught);
        /* The signal stays blocked until this handler returns, so the core dump shows the place of the crash. */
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

static void create_stack_key(void)
{
    atomic_store(&crash.has_stack_key, pthread_key_create(&crash.stack_key, free_signal_stack) == 0);
}

void posix_give_signal_stack(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_stack_key);
    stack_t current;
    if (!atomic_load(&crash.has_stack_key) || sigaltstack(NULL, &current) != 0 || !(current.ss_flags & SS_DISABLE)) {
        return;
    }
    void *stack = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack != MAP_FAILED) {
        /* The lowest page is a guard. */
        mprotect(stack, (size_t)sysconf(_SC_PAGESIZE), PROT_NONE);
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = SIGNAL_STACK_BYTES}, NULL);
        pthread_setspecific(crash.stack_key, stack);
    }
}

void os_crash_prepare_thread(void)
{
    if (crash_is_reporting_on()) {
        posix_give_signal_stack();
    }
}

/* A signal that the game ignores stays ignored. If a handler from after an earlier ph_start may still call ours,
 * installing ours in front of it would make a loop. */
void os_crash_install(const os_crash_hook *hook)
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction now;
        sigaction(fatal_signals[i].number, NULL, &now);
        if (now.sa_handler == SIG_DFL || (is_function(&now) && !crash.is_chained[i])) {
            crash.is_chained[i] = install(i, &now);
        }
    }
    crash_reporting_start(hook);
}

/* A handler that the game has installed since is left in place. */
static void restore_handlers(void)
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction now;
        if (sigaction(fatal_signals[i].number, NULL, &now) == 0 && now.sa_sigaction == handle) {
            crash.is_chained[i] = sigaction(fatal_signals[i].number, &crash.previous[i], NULL) != 0;
        }
    }
}

void os_crash_uninstall(void)
{
    if (crash_reporting_stop()) {
        restore_handlers();
    }
}

void posix_drop_crash_hook(void)
{
    crash_reporting_abandon();
    restore_handlers();
}

/* When the code is unloaded, neither a signal nor a thread's end may jump into it. */
__attribute__((destructor)) static void tear_down(void)
{
    os_crash_uninstall();
    if (atomic_exchange(&crash.has_stack_key, false)) {
        pthread_key_delete(crash.stack_key);
    }
}

/* The file gets its full size last, so that recovery can tell a partial copy by its size. */
void os_crash_save(const char *path, const void *data, size_t size, size_t file_size)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0) {
        return;
    }
    enum { BLOCK_BYTES = 1 << 16 };
    size_t done = 0;
    while (done < size) {
        const char *block = (const char *)data + done;
        size_t length = size - done < BLOCK_BYTES ? size - done : BLOCK_BYTES;
        bool is_zeros = block[0] == 0 && memcmp(block, block + 1, length - 1) == 0;
        ssize_t count = is_zeros ? (ssize_t)length : pwrite(file, block, length, (off_t)done);
        if (count <= 0) {
            break;
        }
        done += (size_t)count;
    }
    if (done < size || ftruncate(file, (off_t)file_size) != 0) {
        unlink(path);
    }
    close(file);
}
