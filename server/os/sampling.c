/* The answers of a platform that cannot look at its threads' stacks. */
#include "server/os/sampling.h"

#if !OS_CAN_UNWIND

bool os_sampling_start(int64_t period_ns, failure *why)
{
    (void)period_ns;
    return fail_with(why, FAILURE_SYSTEM, OS_CANNOT_SAMPLE);
}

void os_sampling_stop(void)
{
}

void os_sampling_forget_parent(void)
{
}

os_sampled_thread *os_sampled_thread_open(failure *why)
{
    (void)why;
    return NULL;
}

void os_sampled_thread_close(os_sampled_thread *thread)
{
    (void)thread;
}

int64_t os_sampling_wait_ns(void)
{
    return 50 * NS_PER_MS;
}

uint64_t os_collect_samples(os_sample_visitor *visit, failure *why)
{
    (void)visit, (void)why;
    return 0;
}

os_thread_state os_inspect_thread(os_sampled_thread *thread, os_stack_copy *out, failure *why)
{
    (void)thread, (void)out;
    fail_with(why, FAILURE_SYSTEM, OS_CANNOT_SAMPLE);
    return OS_THREAD_UNKNOWN;
}

void os_end_inspection(os_sampled_thread *thread)
{
    (void)thread;
}

bool os_is_debugger_attached(void)
{
    return false;
}

#endif
