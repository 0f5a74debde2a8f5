/* Threads, locks and signals on POSIX. */
#include "server/os/other_threads.h"
#include "server/os/thread_start.h"

#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#elif defined(__APPLE__)
#include <mach/mach.h>
#include <xlocale.h>
#endif

void os_mutex_init(os_mutex *mutex)
{
    pthread_mutex_init(mutex, NULL);
}

void os_mutex_destroy(os_mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

void os_lock(os_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

bool os_try_lock(os_mutex *mutex)
{
    return pthread_mutex_trylock(mutex) == 0;
}

void os_unlock(os_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

struct os_signal {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    uint64_t number;
};

os_signal *os_signal_create(void)
{
    os_signal *signal = calloc(1, sizeof *signal);
    if (signal != NULL) {
        pthread_condattr_t attributes;
        pthread_condattr_init(&attributes);
#ifndef __APPLE__
        pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
#endif
        pthread_mutex_init(&signal->mutex, NULL);
        pthread_cond_init(&signal->changed, &attributes);
        pthread_condattr_destroy(&attributes);
    }
    return signal;
}

void os_signal_destroy(os_signal *signal)
{
    if (signal != NULL) {
        pthread_cond_destroy(&signal->changed);
        pthread_mutex_destroy(&signal->mutex);
        free(signal);
    }
}

void os_signal_raise(os_signal *signal)
{
    os_lock(&signal->mutex);
    signal->number++;
    pthread_cond_broadcast(&signal->changed);
    os_unlock(&signal->mutex);
}

uint64_t os_signal_wait(os_signal *signal, uint64_t seen, int64_t timeout_ns)
{
    int64_t until_ns = os_monotonic_ns() + timeout_ns;
    os_lock(&signal->mutex);
    for (int64_t left_ns = timeout_ns; signal->number == seen && left_ns > 0; left_ns = until_ns - os_monotonic_ns()) {
#ifdef __APPLE__
        struct timespec left = {.tv_sec = left_ns / NS_PER_S, .tv_nsec = left_ns % NS_PER_S};
        pthread_cond_timedwait_relative_np(&signal->changed, &signal->mutex, &left);
#else
        struct timespec until = {.tv_sec = until_ns / NS_PER_S, .tv_nsec = until_ns % NS_PER_S};
        pthread_cond_timedwait(&signal->changed, &signal->mutex, &until);
#endif
    }
    uint64_t number = signal->number;
    os_unlock(&signal->mutex);
    return number;
}

static pthread_once_t set_up_once = PTHREAD_ONCE_INIT;
static locale_t c_locale;
static pthread_key_t exit_key;
static atomic_bool has_exit_key;
static void (*_Atomic exit_function)(void *); /* It is stored before the key's value that leads to its use. */

static void run_exit_function(void *value)
{
    atomic_load (&exit_function)(value);
}

static void set_up(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    has_exit_key = pthread_key_create(&exit_key, run_exit_function) == 0;
}

/* When the code is unloaded, threads that end later must not jump into it. */
__attribute__((destructor)) static void tear_down(void)
{
    if (atomic_exchange(&has_exit_key, false)) {
        pthread_key_delete(exit_key);
    }
}

void os_at_thread_exit(void (*run)(void *), void *value)
{
    pthread_once(&set_up_once, set_up);
    atomic_store(&exit_function, run);
    if (has_exit_key) {
        pthread_setspecific(exit_key, value);
    }
}

void os_in_c_locale(void (*run)(void *), void *argument)
{
    pthread_once(&set_up_once, set_up);
    locale_t own = uselocale(c_locale);
    run(argument);
    uselocale(own);
}

/* Faults stay deliverable, as a blocked one would end the process without any crash handler. */
static void block_signals(sigset_t *before)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        sigdelset(&blocked, faults[i]);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, before);
}

static OS_THREAD_LOCAL bool is_adopted;

bool posix_is_adopted_thread(void)
{
    return is_adopted;
}

void os_thread_adopt(const char *name)
{
    is_adopted = true;
    pthread_once(&set_up_once, set_up);
    block_signals(NULL);
    uselocale(c_locale);
    fesetenv(FE_DFL_ENV);
#ifdef __APPLE__
    pthread_setname_np(name);
#else
    pthread_setname_np(pthread_self(), name);
#endif
}

static void *run_thread(void *start)
{
    thread_start_run(start);
    return NULL;
}

bool os_thread_start(os_thread *thread, const char *name, void (*run)(void *), void *argument, failure *why)
{
    thread_start *start = thread_start_create(name, run, argument);
    if (start == NULL) {
        return fail_out_of_memory(why);
    }
    /* A new thread inherits the signal mask, so blocking here leaves it no moment in which to get the game's
     * signals. */
    sigset_t before;
    block_signals(&before);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    int code = pthread_create(thread, &attributes, run_thread, start);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (code != 0) {
        free(start);
        return fail_with(why, FAILURE_SYSTEM, "cannot start a thread: %s", strerror(code));
    }
    return true;
}

void os_thread_join(os_thread thread)
{
    pthread_join(thread, NULL);
}

void os_thread_detach(os_thread thread)
{
    pthread_detach(thread);
}

uint32_t os_thread_id(void)
{
#ifdef __APPLE__
    uint64_t id;
    pthread_threadid_np(NULL, &id);
    return (uint32_t)id;
#else
    return (uint32_t)syscall(SYS_gettid);
#endif
}

void os_fence_all_threads(void)
{
#ifdef __linux__
    /* The first call fails, because a process has to register for this command before using it. */
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0) == 0 ||
        (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0) == 0 &&
         syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0) == 0)) {
        return;
    }
#endif
    /* Without the system's help, time does it: a store leaves its core within microseconds, or when its thread
     * is switched out. */
    os_sleep_ns(2 * NS_PER_MS);
}

/* ---- Yielding, and reading memory that may be gone ---- */

void os_yield_core(void)
{
    sched_yield();
}

bool os_copy_if_mapped(void *to, const void *from, size_t size)
{
#if defined(__linux__)
    struct iovec local = {to, size};
    struct iovec remote = {(void *)from, size};
    int games_errno = errno;
    long copied = syscall(SYS_process_vm_readv, (long)getpid(), &local, 1UL, &remote, 1UL, 0UL);
    errno = games_errno;
    return copied == (long)size;
#elif defined(__APPLE__)
    vm_size_t copied = 0;
    return vm_read_overwrite(mach_task_self(), (vm_address_t)from, size, (vm_address_t)to, &copied) == KERN_SUCCESS &&
           copied == size;
#else
    (void)to, (void)from, (void)size;
    return false;
#endif
}
