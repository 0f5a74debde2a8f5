/* Relates the cycle counter to the monotonic clock and the wall clock. An anchor is one moment read on all three.
 *
 * Records are stamped with the counter because it is the cheapest to read. The writer converts stamps to nanoseconds
 * later, at the rate between two anchors. Those are kept one to two seconds apart, which is long enough to measure the
 * rate well and short enough to follow its drift. */
#include "server/core/clock.h"

#include "server/core/pool.h"
#include "server/os/counter.h"
#include "server/os/os.h"

#include <math.h>

static _Atomic int64_t started_ns; /* It orders no other memory. */
static journal_clock anchors;
static journal_anchor next_older; /* It becomes anchors.older once it is a second old. */

int64_t clock_time_of(int64_t monotonic_ns)
{
    return monotonic_ns - atomic_load(&started_ns);
}

int64_t clock_now_ns(void)
{
    return clock_time_of(os_monotonic_ns());
}

const journal_clock *clock_anchors(void)
{
    return &anchors;
}

/* The thread can be preempted between reading the two clocks, so this keeps the tightest of three tries. */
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

/* Returns 0 until the anchors are far enough apart to measure the rate. */
static double ticks_per_ns(void)
{
    int64_t span_ns = anchors.newer.time_ns - anchors.older.time_ns;
    if (span_ns < NS_PER_MS / 10) {
        return 0;
    }
    return (double)(int64_t)(anchors.newer.counter - anchors.older.counter) / (double)span_ns;
}

/* Returns how far the counter has jumped since the last anchor, or 0 if the difference is only noise. During a
 * suspend the monotonic clock stands still, while the counter may run on or restart. */
static int64_t ticks_jumped(journal_anchor now)
{
    double rate = ticks_per_ns();
    double expected = (double)(now.time_ns - anchors.newer.time_ns) * rate;
    double jump = (double)(int64_t)(now.counter - anchors.newer.counter) - expected;
    double tolerance = expected / 8 + NS_PER_MS * rate; /* The system slews its clock by up to a tenth. */
    if (rate > 0 && fabs(jump) > tolerance) {
        return (int64_t)jump;
    }
    return 0;
}

/* Shifts the earlier anchors by the jump, so that it is not mistaken for a change of rate. */
static void follow_jump(journal_anchor now, int64_t ticks)
{
    anchors.older.counter += (uint64_t)ticks;
    next_older.counter += (uint64_t)ticks;
    journal_header *header = pool_journal.header;
    header->counter_jump.ticks = 0;
    header->counter_jump.border = now.counter - (uint64_t)(ticks > 0 ? ticks : ticks / 2);
    header->counter_jump.ticks = ticks;
}

/* A counter that has gone back comes to its old values again. The stamps from before are long read by then. */
static void forget_jump_back(journal_anchor now)
{
    journal_header *header = pool_journal.header;
    int64_t ticks = header->counter_jump.ticks;
    if (ticks < 0 && now.counter - (uint64_t)(ticks / 4) > header->counter_jump.border) {
        header->counter_jump.ticks = 0;
    }
}

void clock_advance(void)
{
    journal_anchor now = take_anchor();
    forget_jump_back(now);
    int64_t jump = ticks_jumped(now);
    if (jump != 0) {
        follow_jump(now, jump);
    }
    anchors.newer = now;
    if (anchors.newer.time_ns - next_older.time_ns > NS_PER_S) {
        anchors.older = next_older;
        next_older = anchors.newer;
        os_counter_check(ticks_per_ns());
    }
    journal_header *header = pool_journal.header;
    /* The header has two copies. Write the unused one and then switch, so that a kill never leaves half a clock. */
    uint32_t other = 1 - atomic_load(&header->clock_index);
    header->clocks[other] = anchors;
    atomic_store(&header->clock_index, other);
}

uint64_t clock_read_counter(void)
{
    uint64_t counter = os_counter();
    if (ticks_jumped(take_anchor()) != 0) {
        clock_advance();
        counter = os_counter();
    }
    return counter;
}

void clock_start(void)
{
    os_counter_choose();
    atomic_store(&started_ns, os_monotonic_ns());
    next_older = anchors.older = anchors.newer = take_anchor();
}
