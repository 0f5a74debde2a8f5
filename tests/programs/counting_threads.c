/* Four threads record numbered events until the process is killed. Usage: counting_threads COUNTS_FILE [JOURNAL_MIB]
 * Each keeps the count of its calls that have returned in that file, where a kill cannot touch it. */
#include <porthole.h>

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { THREADS = 4, LONG_TEXT_BYTES = 40000, MAX_EVENTS = 1000000 };

static _Atomic uint64_t *counts;
static char long_text[LONG_TEXT_BYTES + 1];

static void *record(void *count)
{
    int thread = (int)((_Atomic uint64_t *)count - counts);
    for (int number = 0; number < MAX_EVENTS; number++) {
        PH_EVENT(ph_obj(0, (uint64_t)thread), "Count", "Count", PH_INFO, "%d %s", number,
                 number % 500 == 499 ? long_text : "");
        atomic_store(&counts[thread], (uint64_t)number + 1);
        if (number % 100 == 0) {
            usleep(200); /* so that a kill also finds the journal less than full */
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int file = argc > 1 ? open(argv[1], O_RDWR | O_CREAT, 0600) : -1;
    size_t journal_mib = argc > 2 ? strtoul(argv[2], NULL, 10) : 1;
    if (file < 0 || ftruncate(file, THREADS * sizeof *counts) != 0 ||
        ph_start(&(ph_config){.when_full = PH_WAIT, .journal_bytes = journal_mib << 20}) != PH_OK) {
        return 1;
    }
    counts = mmap(NULL, THREADS * sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    memset(long_text, 'x', LONG_TEXT_BYTES);
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
    if (getchar() == EOF) {
        ph_stop();
        return 0;
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, record, (void *)&counts[i]);
    }
    while (getchar() != EOF) {
    }
    _exit(1);
}
