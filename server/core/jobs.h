/* Work that another thread wants done inside a world's ph_tick or ph_poll. The queue has no lock, so nothing that a
 * browser does can hold up a frame. */
#ifndef CORE_JOBS_H
#define CORE_JOBS_H

#include "porthole.h"
#include "storage/base/failure.h"

#include <stdatomic.h>

/* Make this the first member of a struct on the heap that holds what the work needs, and set the two functions. */
typedef struct job {
    /* Returns true when done, and false to go on in the next tick. It may ignore the deadline, on the monotonic
     * clock, if it cannot be split. */
    bool (*step)(struct job *self, ph_world world, int64_t deadline_ns);
    void (*destroy)(struct job *self);
    atomic_int references; /* One belongs to the poster, and one to the queue while the job is in it. */
    atomic_int outcome;    /* The game's thread releases this to publish what `step` wrote. */
    /* A step that puts its work off may say why, as a literal. It orders no other memory. */
    _Atomic(const char *) obstacle;
    size_t slot; /* job_post sets this and `ticket`. */
    uint64_t ticket;
} job;

typedef enum job_outcome { JOB_WAITING, JOB_DONE, JOB_CANCELLED } job_outcome;

/* A world's jobs run in the order they were posted. Whether or not this succeeds, end with job_release. */
bool job_post(job *self, ph_world world, failure *why);
/* Waits until it has ended, or until a time on the monotonic clock. Closing its world cancels it. */
job_outcome job_wait(job *self, int64_t until_ns);
/* Returns true if the job will never run again, and false if it is running or done. */
bool job_cancel(job *self);
/* Drops the poster's reference. The job is destroyed once the queue has let go of it too. */
void job_release(job *self);

/* ---- For tick.c. Only one thread at a time runs a world's jobs. ---- */

/* Whether any world has a job. It is one relaxed load, as every tick asks. */
bool jobs_are_waiting(void);
/* Gives each of the world's waiting jobs one step, oldest first. */
void jobs_run(ph_world world, int64_t deadline_ns);
/* Cancels the world's waiting jobs, which wakes those who wait for them. */
void jobs_cancel(ph_world world);

/* For the child of a fork. See server/core/fork.h. */
void jobs_forget_parent(void);

#endif
