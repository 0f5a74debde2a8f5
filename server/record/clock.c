/* Tying the cycle counter to the monotonic and the wall clock. */
#include "record/clock.h"

#include "os/os.h"
#include "record/pool.h"

static _Atomic int64_t started_ns; /* it publishes nothing */
static journal_clock anchors;
static journal_anchor next_older; /* becomes anchors.older once it is a second old */

int64_t clock_now_ns(void)
{
    return os_monotonic_ns() - atomic_load(&started_ns);
}

const journal_clock *clock_anchors(void)
{
    return &anchors;
}

/* The best of a few tries, as the thread can be switched out between the two clocks. */
static journal_anchor take_anchor(void)
{
    journal_anchor best = {.unix_ns = os_unix_ns()};
    uint64_t best_gap = UINT64_MAX;
    for (int i = 0; i < 3; i++) {
        uint64_t before = os_counter();
        int64_t time_ns = clock_now_ns();
        uint64_t gap = os_counter() - before;
        if (gap < best_gap) {
            best_gap = gap;
            best.counter = before + gap / 2;
            best.time_ns = time_ns;
        }
    }
    return best;
}

void clock_advance(void)
{
    anchors.newer = take_anchor();
    if (anchors.newer.time_ns - next_older.time_ns > NS_PER_S) {
        anchors.older = next_older;
        next_older = anchors.newer;
    }
    journal_header *header = pool_journal.header;
    uint32_t other = 1 - atomic_load(&header->clock_index);
    header->clocks[other] = anchors;
    atomic_store(&header->clock_index, other);
}

void clock_start(void)
{
    atomic_store(&started_ns, os_monotonic_ns());
    next_older = anchors.older = take_anchor();
}
