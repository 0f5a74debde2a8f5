/* Looking at the stacks of the game's threads while they run.
 *
 * A thread is held up only for as long as it takes to copy its registers and the top of its stack. The copy is unwound
 * later, on a thread of Porthole's. Any thread may open itself while sampling is started. All the other calls are for
 * one thread at a time, so that the game's threads never wait for a lock. */
#ifndef OS_SAMPLING_H
#define OS_SAMPLING_H

#include "server/os/os.h"
#include "server/os/unwind.h"

#define OS_CANNOT_SAMPLE "another thread's stack can be read only on Linux and Windows for x86-64"

enum {
    OS_MAX_SAMPLED_THREADS = 1024,
    OS_STACK_COPY_BYTES = 128 << 10, /* Frames further out than this are left out. */
    OS_SAMPLE_BYTES = 64 << 10,      /* A sample stops sooner, as the thread waits for the copy. */
};

typedef struct os_stack_copy {
    uint32_t thread; /* The system's number for it. */
    int64_t monotonic_ns;
    int64_t cpu_ns; /* How much of the thread's running time the sample stands for. */
    os_registers registers;
    uint64_t start; /* The address that the first byte had. */
    size_t size;
    uint8_t bytes[OS_STACK_COPY_BYTES];
} os_stack_copy;

/* With a period of 0, threads are only looked at on request. If this fails, there are no samples, but the other calls
 * still do what they can. */
bool os_sampling_start(int64_t period_ns, failure *why);
/* Call it once all threads are closed. When it returns, no thread is running the code that takes a sample. */
void os_sampling_stop(void);
/* For the child of a fork, which has none of the parent's threads. */
void os_sampling_forget_parent(void);

typedef struct os_sampled_thread os_sampled_thread;

/* Starts sampling the calling thread. If it cannot be sampled this sets `why`, but still returns the thread where its
 * stack can be had in some other way. */
os_sampled_thread *os_sampled_thread_open(failure *why);
void os_sampled_thread_close(os_sampled_thread *thread);

/* Returns how long to wait before the next os_collect_samples. */
int64_t os_sampling_wait_ns(void);
typedef void os_sample_visitor(const os_stack_copy *sample);
/* Visits the samples that were taken since the last call, and returns how many more found no room. It sets `why` when
 * it finds that sampling has had to stop, for all threads or for one. */
uint64_t os_collect_samples(os_sample_visitor *visit, failure *why);

typedef enum os_thread_state {
    OS_THREAD_UNKNOWN, /* Its stack cannot be had, and `why` is set. */
    OS_THREAD_RUNNING,
    OS_THREAD_BLOCKED,
    OS_THREAD_ASKED,   /* It has been asked for its stack, so call again soon. */
    OS_THREAD_STOPPED, /* A debugger is holding it. */
} os_thread_state;

/* Copies a thread's stack if it is running or blocked. A call that it is blocked in is not cut short. */
os_thread_state os_inspect_thread(os_sampled_thread *thread, os_stack_copy *out, failure *why);
/* Withdraws a request that has not been answered. */
void os_end_inspection(os_sampled_thread *thread);
bool os_is_debugger_attached(void);

#endif
