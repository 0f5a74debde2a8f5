/* How much a thread has run, which tells a slow frame's work from its waiting. */
#ifndef OS_USAGE_H
#define OS_USAGE_H

#include <stdbool.h>
#include <stdint.h>

/* Totals since the thread began. A count that the system does not keep is -1. */
typedef struct os_usage {
    int64_t cpu_ns;
    int64_t voluntary_switches;
    int64_t involuntary_switches;
} os_usage;

/* Reads the calling thread's. Returns false where the system's figure is too coarse for a frame. */
bool os_thread_usage(os_usage *usage);

#endif
