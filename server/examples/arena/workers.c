/* Worker threads, on Windows and on POSIX systems. */
#include "workers.h"

#include <porthole.h>

#include <stdbool.h>

static struct {
    void (*job)(int index, void *user);
    void *user;
    int count, taken, finished;
    bool stopping;
} batch;

#ifdef _WIN32
#include <windows.h>

static void CALLBACK work(PTP_CALLBACK_INSTANCE instance, void *next_index, PTP_WORK item)
{
    (void)instance;
    (void)item;
    ph_thread_name("Worker");
    batch.job((int)InterlockedIncrement(next_index) - 1, batch.user);
}

void workers_run(int count, void (*job)(int index, void *user), void *user)
{
    LONG next_index = 0;
    batch.job = job;
    batch.user = user;
    PTP_WORK item = CreateThreadpoolWork(work, &next_index, NULL);
    for (int i = 0; i < count; i++) {
        SubmitThreadpoolWork(item);
    }
    WaitForThreadpoolWorkCallbacks(item, FALSE);
    CloseThreadpoolWork(item);
}

void workers_stop(void)
{
}
#else
#include <pthread.h>

enum { WORKER_COUNT = 2 };

static pthread_t threads[WORKER_COUNT];
static char names[WORKER_COUNT][16] = {"Worker 1", "Worker 2"};
static int thread_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static pthread_cond_t is_done = PTHREAD_COND_INITIALIZER;

static void *work(void *name)
{
    ph_thread_name(name);
    pthread_mutex_lock(&lock);
    while (!batch.stopping) {
        if (batch.taken == batch.count) {
            pthread_cond_wait(&has_work, &lock);
            continue;
        }
        int index = batch.taken++;
        pthread_mutex_unlock(&lock);
        batch.job(index, batch.user);
        pthread_mutex_lock(&lock);
        if (++batch.finished == batch.count) {
            pthread_cond_signal(&is_done);
        }
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

void workers_run(int count, void (*job)(int index, void *user), void *user)
{
    while (thread_count < WORKER_COUNT &&
           pthread_create(&threads[thread_count], NULL, work, names[thread_count]) == 0) {
        thread_count++;
    }
    if (thread_count == 0) {
        for (int i = 0; i < count; i++) {
            job(i, user);
        }
        return;
    }
    pthread_mutex_lock(&lock);
    batch.job = job;
    batch.user = user;
    batch.count = count;
    batch.taken = batch.finished = 0;
    pthread_cond_broadcast(&has_work);
    while (batch.finished < count) {
        pthread_cond_wait(&is_done, &lock);
    }
    pthread_mutex_unlock(&lock);
}

void workers_stop(void)
{
    pthread_mutex_lock(&lock);
    batch.stopping = true;
    pthread_cond_broadcast(&has_work);
    pthread_mutex_unlock(&lock);
    while (thread_count > 0) {
        pthread_join(threads[--thread_count], NULL);
    }
}
#endif
