/* Takes the stacks of errors at a bounded rate, and records those that the crash hook has taken.
 *
 * Errors never take the hot path, so no other call pays for this. Each call site has a rate of its own beside the
 * common one, so that an error in every frame leaves stacks for the rare ones. */
#include "server/features/stacks/error_stacks.h"

#include "server/features/stacks/line_thread.h"
#include "server/features/stacks/stack_record.h"
#include "server/os/crash.h"
#include "server/os/stack.h"
#include "storage/features/logs/log_records.h"
#include "storage/features/timeline/timeline_records.h"

#include <errno.h>

enum { SITE_SLOTS = 1021 };

/* A token bucket allows `burst` at once, and then one in each interval. */
typedef struct rate {
    int64_t interval_ns;
    int64_t burst;
} rate;

static const rate common_rate = {NS_PER_S / 20, 50};
static const rate site_rate = {NS_PER_S, 5};

/* Each bucket is the time at which it will be full again. They order no other memory. */
static _Atomic int64_t common_bucket;
static _Atomic int64_t site_buckets[SITE_SLOTS];

static uint32_t fault_serial; /* The crash hook records one fault at a time. */

static bool has_token(int64_t full_ns, rate limit, int64_t now_ns)
{
    return full_ns - now_ns <= (limit.burst - 1) * limit.interval_ns;
}

static bool take_token(_Atomic int64_t *bucket, rate limit, int64_t now_ns)
{
    int64_t full_ns = atomic_load_explicit(bucket, memory_order_relaxed);
    while (has_token(full_ns, limit, now_ns)) {
        int64_t later_ns = (full_ns > now_ns ? full_ns : now_ns) + limit.interval_ns;
        if (atomic_compare_exchange_weak(bucket, &full_ns, later_ns)) {
            return true;
        }
    }
    return false;
}

void error_stacks_attach(void)
{
    int games_errno = errno;
    uint64_t addresses[STACK_MAX_DEPTH];
    size_t count = os_take_games_stack(addresses, STACK_MAX_DEPTH);
    if (count > 0) {
        packed_stack room;
        stack_attach(stack_pack_own(&room, addresses, count));
    }
    errno = games_errno;
}

/* A crash's line has PRIORITY_LAST, and gets its stack from record_fault. */
void error_stacks_offer(const record_head *error, uint64_t site_key)
{
    bool becomes_row = error->kind == RECORD_LOG || error->kind == RECORD_EVENT || error->kind == RECORD_SPAN_BEGIN ||
                       error->kind == RECORD_SPAN_END;
    if (!becomes_row || error->priority == PRIORITY_LAST) {
        return;
    }
    int64_t now_ns = os_monotonic_ns();
    if (take_token(&site_buckets[site_key % SITE_SLOTS], site_rate, now_ns) &&
        take_token(&common_bucket, common_rate, now_ns)) {
        error_stacks_attach();
    }
}

/* This runs in a signal handler, which may have interrupted a record. */
static void record_fault(const uint64_t *addresses, size_t count, bool is_cut)
{
    if (!record_is_running()) {
        return;
    }
    recorder *own = recorder_current;
    recorder_switch_to_spare();
    uint32_t thread = os_thread_id();
    uint32_t serial = ++fault_serial;
    static packed_stack room; /* The thread may have little stack left. */
    record_part parts[] = {RECORD_VALUE(thread), RECORD_VALUE(serial), stack_pack_own(&room, addresses, count)};
    if (is_cut) {
        room.head.flags |= STACK_IS_CUT;
    }
    if (record_if_room(&(record_head){.kind = RECORD_FAULT, .priority = PRIORITY_VITAL}, parts, COUNT_OF(parts))) {
        line_thread_note_fault(serial);
    }
    recorder_current = own;
}

void error_stacks_start(void)
{
    atomic_store(&common_bucket, 0);
    for (size_t i = 0; i < SITE_SLOTS; i++) {
        atomic_store(&site_buckets[i], 0);
    }
    fault_serial = 0;
    os_games_stack_prepare();
    os_crash_set_stack_hook(record_fault);
}
