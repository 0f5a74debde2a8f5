/* The tracer: keeps each thread's debug registers as they are wanted, reports hits, and passes all else on. */
#include "server/os/posix_tracer.h"

#if OS_CAN_UNWIND

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DR6 = 6,
    DR7 = 7,
    RESTART_UNLESS_HANDLED = 514, /* The kernel's ERESTARTNOHAND. */
    SYSTEM_CALL_STOP = SIGTRAP | 0x80,
    PEEK_SIGNALS = 0x4209, /* PTRACE_PEEKSIGINFO, which older C libraries lack. */
    MAX_PEEKED_SIGNALS = 64,
};

/* Interrupting a call such as epoll_wait starts its timeout again. So a thread is interrupted there only once. It is
 * then parked: it will stop when the call returns, which is soon enough for any change. */
typedef enum thread_state { RUNNING, INTERRUPTED, PARKING, PARKED } thread_state;

typedef struct traced_thread {
    int id;
    thread_state state;
    uint32_t version; /* The watch_version that it has. */
    debug_registers registers;
} traced_thread;

/* Only one tracer runs at a time. */
static struct {
    tracer_link *link;
    int host;
    uint32_t version;
    debug_registers wanted;
    size_t count;
    traced_thread threads[OS_WATCHED_THREADS];
} tracer;

static bool request(long what, int thread, uintptr_t address, uintptr_t data)
{
    return syscall(SYS_ptrace, what, (long)thread, address, data) == 0;
}

static uintptr_t debug_register(size_t number)
{
    return offsetof(struct user, u_debugreg) + number * sizeof(uint64_t);
}

static bool is_leaving(void)
{
    return tracer.wanted.control == 0;
}

/* ---- The list of threads ---- */

static traced_thread *find_thread(int id)
{
    for (size_t i = 0; i < tracer.count; i++) {
        if (tracer.threads[i].id == id) {
            return &tracer.threads[i];
        }
    }
    return NULL;
}

static traced_thread *add_thread(int id, thread_state state)
{
    traced_thread *added = &tracer.threads[tracer.count++];
    /* No watchpoints have this DR7. So a thread that a killed tracer has left some in gets them replaced. */
    *added = (traced_thread){id, state, tracer.version - 1, {.control = UINT64_MAX}};
    return added;
}

static void remove_thread(traced_thread *thread)
{
    *thread = tracer.threads[--tracer.count];
}

static bool seize(int id)
{
    if (tracer.count == OS_WATCHED_THREADS) {
        atomic_store(&tracer.link->error, E2BIG);
        return false;
    }
    bool is_seized = request(PTRACE_SEIZE, id, 0, PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD);
    if (is_seized) {
        add_thread(id, RUNNING);
    }
    return is_seized;
}

/* Returns how many of the folder's threads it has newly seized. One that refuses has ended, or was born traced. */
static size_t seize_listed(int folder)
{
    size_t seized = 0;
    _Alignas(struct dirent) char entries[4096];
    syscall(SYS_lseek, folder, 0, SEEK_SET);
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size;) {
            const struct dirent *entry = (const struct dirent *)(void *)(entries + at);
            int id = 0;
            for (const char *digit = entry->d_name; *digit >= '0' && *digit <= '9'; digit++) {
                id = id * 10 + (*digit - '0');
            }
            seized += id != 0 && id != tracer.host && find_thread(id) == NULL && seize(id);
            at += entry->d_reclen;
        }
    }
    return seized;
}

/* A thread that is not seized yet may start another, so this looks until it finds none. */
static void seize_all(void)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", tracer.link->game);
    int folder = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int asking = atomic_load(&tracer.link->asking_thread);
    if (folder < 0 || (asking != 0 && find_thread(asking) == NULL && !seize(asking))) {
        atomic_store(&tracer.link->error, errno);
    } else {
        while (seize_listed(folder) > 0) {
        }
    }
    if (folder >= 0) {
        syscall(SYS_close, folder);
    }
}

/* ---- A thread that has stopped ---- */

/* An address is changed while its watchpoint is off, or the kernel would check it against the old size. */
static void update(traced_thread *thread)
{
    thread->version = tracer.version;
    if (memcmp(&thread->registers, &tracer.wanted, sizeof tracer.wanted) == 0) {
        return;
    }
    thread->registers = tracer.wanted;
    bool is_set = request(PTRACE_POKEUSER, thread->id, debug_register(DR7), 0);
    for (size_t i = 0; i < OS_WATCHPOINTS; i++) {
        uintptr_t address = tracer.wanted.addresses[i];
        is_set = is_set && (address == 0 || request(PTRACE_POKEUSER, thread->id, debug_register(i), address));
    }
    is_set = is_set && request(PTRACE_POKEUSER, thread->id, debug_register(DR7), tracer.wanted.control);
    if (!is_set && errno != ESRCH) {
        atomic_store(&tracer.link->error, errno);
    }
}

static bool is_watchpoint(const siginfo_t *signal_info)
{
    return signal_info->si_signo == SIGTRAP && signal_info->si_code == TRAP_HWBKPT;
}

/* A hit whose signal is still on its way would kill a thread that was let go now. */
static bool has_hit_waiting(const traced_thread *thread)
{
    struct {
        uint64_t offset;
        uint32_t flags;
        int32_t count;
    } which = {.count = MAX_PEEKED_SIGNALS};
    siginfo_t waiting[MAX_PEEKED_SIGNALS];
    long count = syscall(SYS_ptrace, (long)PEEK_SIGNALS, (long)thread->id, &which, waiting);
    for (long i = 0; i < count; i++) {
        if (is_watchpoint(&waiting[i])) {
            return true;
        }
    }
    return false;
}

/* Returns false if the SIGTRAP is the game's own. */
static bool take_hit(const traced_thread *thread)
{
    siginfo_t signal_info;
    if (!request(PTRACE_GETSIGINFO, thread->id, 0, (uintptr_t)&signal_info) || !is_watchpoint(&signal_info)) {
        return false;
    }
    uint64_t status = 0;
    struct user_regs_struct it;
    os_watch_hit hit = {.thread = (uint32_t)thread->id};
    if (request(PTRACE_PEEKUSER, thread->id, debug_register(DR6), (uintptr_t)&status) &&
        request(PTRACE_GETREGS, thread->id, 0, (uintptr_t)&it) && watch_decode_hit(&hit, &thread->registers, status)) {
        hit.registers = (os_registers){{it.rax, it.rdx, it.rcx, it.rbx, it.rsi, it.rdi, it.rbp, it.rsp, it.r8, it.r9,
                                        it.r10, it.r11, it.r12, it.r13, it.r14, it.r15, it.rip},
                                       OS_ALL_REGISTERS};
        hit.thread_locals_offset = it.fs_base - (uintptr_t)pthread_self();
        tracer.link->handler(&hit);
    }
    request(PTRACE_POKEUSER, thread->id, debug_register(DR6), 0);
    return true;
}

/* Most calls go on by themselves after a stop, but a few, such as epoll_wait, fail with EINTR. This has those go on
 * too, unless a handler of the game's is about to run. Returns true if the thread was in one. */
static bool restart_call(const traced_thread *thread)
{
    struct user_regs_struct it;
    if (!request(PTRACE_GETREGS, thread->id, 0, (uintptr_t)&it)) {
        return false;
    }
    /* A failed close has still closed its descriptor. */
    bool was_cut_short = (long long)it.orig_rax >= 0 && it.orig_rax != SYS_close && (long long)it.rax == -EINTR;
    return was_cut_short && request(PTRACE_POKEUSER, thread->id, offsetof(struct user_regs_struct, rax),
                                    (uintptr_t)-RESTART_UNLESS_HANDLED);
}

static void let_go(traced_thread *thread, int signal_number)
{
    request(PTRACE_DETACH, thread->id, 0, (uintptr_t)signal_number);
    remove_thread(thread);
}

static void resume(traced_thread *thread, long how, int signal_number, thread_state state)
{
    thread->state = state;
    request(how, thread->id, 0, (uintptr_t)signal_number);
}

static void handle_stop(traced_thread *thread, int status)
{
    int event = status >> 16;
    int stop_signal = WSTOPSIG(status);
    if (event == PTRACE_EVENT_EXIT) {
        /* It is let go here, as the end of a main thread is not reported while the others live. */
        request(PTRACE_POKEUSER, thread->id, debug_register(DR7), 0);
        let_go(thread, 0);
        return;
    }
    if (stop_signal == SYSTEM_CALL_STOP && thread->state == PARKING) {
        resume(thread, PTRACE_SYSCALL, 0, PARKED);
        return;
    }
    bool is_signal = event == 0 && stop_signal != SYSTEM_CALL_STOP;
    if (is_signal && stop_signal == SIGTRAP && take_hit(thread)) {
        is_signal = false;
        stop_signal = 0;
    }
    int passed_signal = is_signal ? stop_signal : 0;
    bool is_interruption = event == PTRACE_EVENT_STOP && stop_signal == SIGTRAP;
    bool is_group_stop = event == PTRACE_EVENT_STOP && !is_interruption;
    bool is_stale = thread->version != tracer.version;
    if (is_stale && is_interruption && has_hit_waiting(thread)) {
        resume(thread, PTRACE_CONT, 0, INTERRUPTED);
        return;
    }
    update(thread);
    /* At the end of a call, only letting go makes the kernel look for one to restart. */
    bool can_restart = is_signal || event == PTRACE_EVENT_STOP || (stop_signal == SYSTEM_CALL_STOP && is_leaving());
    bool is_restarted = can_restart && restart_call(thread);
    if (is_leaving()) {
        let_go(thread, passed_signal);
    } else if (is_group_stop) {
        resume(thread, PTRACE_LISTEN, 0, RUNNING);
    } else if (is_restarted && is_interruption) {
        resume(thread, PTRACE_SYSCALL, 0, PARKING);
    } else {
        resume(thread, PTRACE_CONT, passed_signal, RUNNING);
    }
}

/* A new thread is traced from birth, and its first stop is the first that is heard of it. A clone that is no thread of
 * the game has its own debug registers, and is let go. */
static void handle_news(int id, int status)
{
    traced_thread *thread = find_thread(id);
    if (!WIFSTOPPED(status)) {
        if (thread != NULL) {
            remove_thread(thread);
        }
    } else if (thread != NULL) {
        handle_stop(thread, status);
    } else if (syscall(SYS_tgkill, tracer.link->game, id, 0) != 0) {
        request(PTRACE_DETACH, id, 0, 0);
    } else if (tracer.count == OS_WATCHED_THREADS) {
        atomic_store(&tracer.link->error, E2BIG);
        request(PTRACE_DETACH, id, 0, 0);
    } else {
        handle_stop(add_thread(id, RUNNING), status);
    }
}

/* ---- The loop ---- */

static void read_wishes(void)
{
    uint32_t version = atomic_load(&watch_version);
    if (version == tracer.version) {
        return;
    }
    bool was_leaving = is_leaving();
    tracer.version = version;
    tracer.wanted = watch_wanted_registers();
    if ((tracer.count == 0 || was_leaving) && !is_leaving()) {
        seize_all();
    }
}

/* Interrupts the threads that must hear of a change now, and returns true if there are none. */
static bool interrupt_stale_threads(void)
{
    bool is_done = true;
    for (traced_thread *it = tracer.threads; it < tracer.threads + tracer.count; it++) {
        bool can_wait = (it->state == PARKING || it->state == PARKED) && !is_leaving();
        if (it->version == tracer.version || can_wait) {
            continue;
        }
        is_done = false;
        if (it->state == RUNNING || it->state == PARKED) {
            it->state = INTERRUPTED;
            request(PTRACE_INTERRUPT, it->id, 0, 0);
        }
    }
    return is_done;
}

static void take_over_signals(void)
{
    const uint64_t all = UINT64_MAX;
    const uint64_t default_action[4] = {0};
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all);
    /* Where the game ignores SIGCHLD, the kernel would send none. */
    syscall(SYS_rt_sigaction, SIGCHLD, default_action, NULL, sizeof all);
}

void tracer_run(tracer_link *link, int host)
{
    take_over_signals();
    tracer.link = link;
    tracer.host = host;
    tracer.count = 0;
    tracer.version = atomic_load(&watch_version) - 1;
    read_wishes();
    if (link->is_taking_over && is_leaving()) {
        seize_all();
    }
    for (;;) {
        read_wishes();
        bool is_done = interrupt_stale_threads();
        if (is_done && atomic_exchange(&link->done_version, tracer.version) != tracer.version) {
            syscall(SYS_futex, &link->done_version, FUTEX_WAKE_PRIVATE, INT_MAX);
        }
        int status;
        int id = (int)syscall(SYS_wait4, -1, &status, __WALL | WNOHANG, NULL);
        if (id > 0) {
            handle_news(id, status);
        } else if (id < 0 && atomic_load(&link->should_end)) {
            return;
        } else {
            const uint64_t child_signal = UINT64_C(1) << (SIGCHLD - 1);
            syscall(SYS_rt_sigtimedwait, &child_signal, NULL, NULL, sizeof child_signal);
        }
    }
}

#endif
