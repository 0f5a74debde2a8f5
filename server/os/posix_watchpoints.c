/* Watchpoints on Linux: starting the tracer (posix_tracer.h), telling it of changes, and ending it. */
#include "server/os/other_threads.h"
#include "server/os/posix_tracer.h"

#if OS_CAN_UNWIND

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __GLIBC__
/* ThreadSanitizer takes every call of the public name for a fork. */
extern int clone_unwrapped(int (*run)(void *), void *stack, int flags, void *argument, ...) __asm__("__clone");
#else
#define clone_unwrapped clone
#endif

enum { TRACER_STACK_BYTES = 256 << 10 };
#define SET_LIMIT_NS NS_PER_S

static struct {
    tracer_link link;
    bool is_started;
    os_thread host;
    int host_id;
    _Atomic int process;         /* The tracer's id once it may run, 0 before that, or else a negated errno. */
    atomic_bool has_tracer_died; /* A sandbox ends a process that makes a forbidden call. */
    atomic_bool has_ever_started;
    atomic_bool was_tracer_killed;
    struct sigaction on_trap;
} watching;

/* ---- The host thread ---- */

/* It must leave the thread-locals alone until the host is done with them. */
__attribute__((no_sanitize("address", "thread"))) static int run_tracer(void *unused)
{
    (void)unused;
    syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    while (atomic_load(&watching.process) <= 0 && syscall(SYS_getppid) == watching.link.game) {
        syscall(SYS_sched_yield);
    }
    if (syscall(SYS_getppid) == watching.link.game) {
        tracer_run(&watching.link, watching.host_id);
    }
    return 0;
}

/* Returns the signal that ended the tracer, or 0. It is left a zombie, so that its id is not reused while it may still
 * be sent a signal. */
static int run_tracer_to_its_end(void)
{
    _Alignas(16) char stack[TRACER_STACK_BYTES];
    int process = clone_unwrapped(run_tracer, stack + sizeof stack, CLONE_VM | CLONE_FILES | CLONE_UNTRACED, NULL);
    if (process < 0) {
        atomic_store(&watching.process, -errno);
        return 0;
    }
    /* Under Yama, as on Ubuntu, a process must name the child that may trace it. */
    prctl(PR_SET_PTRACER, process);
    atomic_store(&watching.process, process);
    siginfo_t ending = {0};
    while (syscall(SYS_waitid, P_PID, process, &ending, WEXITED | WNOWAIT | __WCLONE, NULL) != 0 && errno == EINTR) {
    }
    return ending.si_code == CLD_EXITED ? 0 : ending.si_status;
}

/* Watchpoints outlive a tracer that someone kills, and only a tracer can remove them. So another takes over. */
static void host_tracer(void *unused)
{
    (void)unused;
    watching.host_id = (int)os_thread_id();
    int signal_number;
    while ((signal_number = run_tracer_to_its_end()) == SIGKILL) {
        atomic_store(&watching.was_tracer_killed, true);
        waitpid(atomic_exchange(&watching.process, 0), NULL, (int)__WCLONE);
        atomic_store(&watching.link.asking_thread, 0);
        watching.link.is_taking_over = true;
    }
    atomic_store(&watching.has_tracer_died, signal_number != 0);
}

static void join_host(void)
{
    os_thread_join(watching.host);
    int process = atomic_exchange(&watching.process, 0);
    if (process > 0) {
        waitpid(process, NULL, (int)__WCLONE);
    }
    watching.is_started = false;
}

static bool start_tracer(os_watch_handler *handler, failure *why)
{
    watching.link.handler = handler;
    watching.link.game = getpid();
    watching.link.is_taking_over = false;
    atomic_store(&watching.has_ever_started, true);
    atomic_store(&watching.link.should_end, false);
    atomic_store(&watching.has_tracer_died, false);
    watching.is_started = os_thread_start(&watching.host, "porthole-catch", host_tracer, NULL, why);
    while (watching.is_started && atomic_load(&watching.process) == 0) {
        os_yield_core();
    }
    int process = atomic_load(&watching.process);
    if (process < 0) {
        join_host();
        fail_with(why, FAILURE_SYSTEM, "cannot start the process that sets watchpoints: %s", strerror(-process));
    }
    return watching.is_started;
}

/* ---- Changes ---- */

static void wait_for_version(uint32_t version)
{
    int process = atomic_load(&watching.process);
    if (process > 0) {
        kill(process, SIGCHLD);
    }
    int64_t until_ns = os_monotonic_ns() + SET_LIMIT_NS;
    for (uint32_t done; (int32_t)((done = atomic_load(&watching.link.done_version)) - version) < 0;) {
        if (os_monotonic_ns() > until_ns || atomic_load(&watching.has_tracer_died)) {
            return;
        }
        syscall(SYS_futex, &watching.link.done_version, FUTEX_WAIT_PRIVATE, done,
                &(struct timespec){.tv_nsec = 50 * NS_PER_MS});
    }
}

static bool fail_with_refusal(int error, failure *why)
{
    if (error == EPERM || error == EACCES) {
        return fail_with(why, FAILURE_CONFLICT,
                         "the system refuses ptrace, which sets the watchpoints. That is so while a debugger is "
                         "attached, with kernel.yama.ptrace_scope above 1, and in some sandboxes");
    }
    if (error == E2BIG) {
        return fail_with(why, FAILURE_TOO_LARGE, "watchpoints can cover at most %d threads", OS_WATCHED_THREADS);
    }
    if (error == ENOSPC || error == EBUSY) {
        return fail_with(why, FAILURE_CONFLICT, "another tool is using the processor's watchpoints");
    }
    return fail_with(why, FAILURE_SYSTEM, "cannot set a watchpoint: %s", strerror(error));
}

bool os_watch_set(const os_watchpoint points[OS_WATCHPOINTS], os_watch_handler *handler, failure *why)
{
    if (watch_wanted_registers().control == 0) {
        sigaction(SIGTRAP, NULL, &watching.on_trap);
        atomic_store(&watching.was_tracer_killed, false);
    }
    if (!watching.is_started && !start_tracer(handler, why)) {
        return false;
    }
    atomic_store(&watching.link.error, 0);
    atomic_store(&watching.link.asking_thread, (int)os_thread_id());
    wait_for_version(watch_want(points));
    return os_watch_maintain(why);
}

/* A hit on a thread that blocks SIGTRAP makes the kernel reset that signal's handler, so this puts it back. */
static void keep_trap_handler(void)
{
    struct sigaction now;
    if (sigaction(SIGTRAP, NULL, &now) == 0 && now.sa_handler != SIG_DFL) {
        watching.on_trap = now;
    } else {
        sigaction(SIGTRAP, &watching.on_trap, NULL);
    }
}

bool os_watch_maintain(failure *why)
{
    keep_trap_handler();
    int error = atomic_load(&watching.has_tracer_died) ? EPERM : atomic_load(&watching.link.error);
    if (error == 0 && !atomic_load(&watching.was_tracer_killed)) {
        return true;
    }
    wait_for_version(watch_want((const os_watchpoint[OS_WATCHPOINTS]){0}));
    if (error != 0) {
        return fail_with_refusal(error, why);
    }
    return fail_with(why, FAILURE_SYSTEM, "the process porthole-catch was killed, so the last writes may be missing");
}

bool os_watch_is_stray_hit(int code)
{
    return code == TRAP_HWBKPT && atomic_load(&watching.has_ever_started);
}

bool os_watch_is_tracer(uint32_t process)
{
    return process != 0 && (int)process == atomic_load(&watching.process);
}

void os_watch_stop(void)
{
    if (watching.is_started) {
        uint32_t version = watch_want((const os_watchpoint[OS_WATCHPOINTS]){0});
        atomic_store(&watching.link.should_end, true);
        wait_for_version(version);
        join_host();
    }
}

void os_watch_forget_parent(void)
{
    watching.is_started = false;
    atomic_store(&watching.process, 0);
    watch_want((const os_watchpoint[OS_WATCHPOINTS]){0});
}

/* With glibc, a thread-local of Porthole's lies equally far from each thread's pointer. */
bool os_watch_read_thread_local(const os_watch_hit *hit, const void *variable, void *to, size_t size)
{
#ifdef __GLIBC__
    return os_copy_if_mapped(to, (const char *)variable + hit->thread_locals_offset, size);
#else
    (void)hit, (void)variable, (void)to, (void)size;
    return false;
#endif
}

#else

bool os_watch_set(const os_watchpoint points[OS_WATCHPOINTS], os_watch_handler *handler, failure *why)
{
    (void)points, (void)handler;
    return fail_with(why, FAILURE_CONFLICT, "watchpoints need x86-64 on Linux or Windows, and this is %s",
                     os_platform());
}

bool os_watch_maintain(failure *why)
{
    (void)why;
    return true;
}

bool os_watch_is_tracer(uint32_t process)
{
    (void)process;
    return false;
}

bool os_watch_is_stray_hit(int code)
{
    (void)code;
    return false;
}

void os_watch_stop(void)
{
}

void os_watch_forget_parent(void)
{
}

bool os_watch_read_thread_local(const os_watch_hit *hit, const void *variable, void *to, size_t size)
{
    (void)hit, (void)variable, (void)to, (void)size;
    return false;
}

#endif
