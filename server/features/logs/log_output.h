/* One log output: its queue, and the thread that calls it. The writer posts lines, and the thread swaps the whole queue
 * out and calls the output with no lock held. For removal, the thread's whole life counts as one call of the
 * callback. */
#ifndef LOGS_LOG_OUTPUT_H
#define LOGS_LOG_OUTPUT_H

#include "porthole.h"
#include "server/core/callbacks.h"
#include "server/os/os.h"

#include <stdatomic.h>

typedef enum output_state {
    OUTPUT_OPEN,
    OUTPUT_CLOSING, /* It gets no more lines, but is told how many it missed, and its pushes are popped. */
    OUTPUT_CUT_OFF, /* No further call starts. */
} output_state;

typedef struct log_output {
    callback lifetime;
    ph_log_output handle;
    ph_log_output_desc desc;
    void (*end)(void *user); /* Only Porthole's own outputs have this. */
    uint64_t since;          /* The stamp of the first line that it takes, or 0 once all earlier ones have passed. */
    size_t max_queue_bytes;
    os_thread thread;
    os_signal *wake;
    os_signal *progress; /* All outputs share it. It is raised after each batch of calls, and at the end. */

    os_mutex lock; /* It guards the next three members. */
    buffer queue;
    uint64_t lost;          /* How many lines were lost after the last one in the queue. */
    ph_log_entry lost_when; /* The last lost line, for the time of the notice. */

    /* Storing `has_ended` publishes all of its calls. The other atomics order no other memory. */
    _Atomic uint64_t posted;
    _Atomic uint64_t done; /* How many of the posted lines it has received, or been told that it missed. */
    _Atomic uint32_t thread_id;
    _Atomic int state;
    atomic_bool has_ended;
} log_output;

/* Starts an output that is a copy of `model`, with its own lock and thread. The caller gets one reference. Returns NULL
 * on failure. */
log_output *log_output_start(const log_output *model, failure *why);
/* Queues a copy of the entry, or counts it as lost if the queue is full. It never waits for the output. */
void log_output_post(log_output *self, const ph_log_entry *entry);
/* Moves the state forward, and never back. */
void log_output_close(log_output *self, output_state state);

#endif
