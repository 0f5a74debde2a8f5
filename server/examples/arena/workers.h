/* A few threads that share a loop. */
#ifndef ARENA_WORKERS_H
#define ARENA_WORKERS_H

/* Calls `job` for each index from 0 to `count` - 1, on the workers, and returns when all are done. */
void workers_run(int count, void (*job)(int index, void *user), void *user);
void workers_stop(void);

#endif
