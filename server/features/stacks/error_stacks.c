/* Takes the stacks of errors at a bounded rate, and records those that the crash hook has taken or a binding gives.
 *
 * Errors never take the hot path, so no other call pays for this. Each call site has a rate of its own beside the
 * common one, so that an error in every frame leaves stacks for the rare ones. */
#include "server/features/stacks/error_stacks.h"

#include "server/features/stacks/line_thread.h"
#include "server/features/stacks/stack_record.h"
#include "server/os/crash_report.h"
#include "server/os/stack.h"
#include "storage/base/map.h"
#include "storage/base/numbers.h"
#include "storage/base/text.h"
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

typedef struct given_stack {
    const ph_stack_frame *frames;
    size_t count;
} given_stack;

/* The thread's stack in its own language, between ph_stack_begin and ph_stack_end. */
static OS_THREAD_LOCAL given_stack given;
static OS_THREAD_LOCAL bool has_given;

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

static bool is_due(uint64_t site_key)
{
    int64_t now_ns = os_monotonic_ns();
    return take_token(&site_buckets[site_key % SITE_SLOTS], site_rate, now_ns) &&
           take_token(&common_bucket, common_rate, now_ns);
}

static record_part pack_given(buffer *room, given_stack stack)
{
    source_line lines[STACK_MAX_DEPTH];
    size_t count = min_size(stack.count, STACK_MAX_DEPTH);
    for (size_t i = 0; i < count; i++) {
        lines[i] = (source_line){stack.frames[i].function, stack.frames[i].file, stack.frames[i].line};
    }
    return stack_pack_text(room, lines, count);
}

static void attach_given(void)
{
    if (given.count > 0) {
        buffer room = {0};
        stack_attach(pack_given(&room, given));
        buffer_free(&room);
    }
}

void ph_stack_begin(const ph_stack_frame *frames, size_t count)
{
    given = (given_stack){frames, frames != NULL ? count : 0};
    has_given = true;
}

void ph_stack_end(void)
{
    has_given = false;
}

bool ph_stack_is_due(const ph_site *site)
{
    const char *file = site != NULL ? text_or(site->file, "") : "";
    uint64_t line = site != NULL ? (uint64_t)site->line : 0;
    return PH_ON_(PH_RUNNING_) && is_due(hash_bytes(file, strlen(file)) + line);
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
    if (has_given) {
        attach_given();
    } else if (is_due(site_key)) {
        error_stacks_attach();
    }
}

static void record_fault_stack(record_part stack)
{
    uint32_t thread = os_thread_id();
    uint32_t serial = ++fault_serial;
    record_part parts[] = {RECORD_VALUE(thread), RECORD_VALUE(serial), stack};
    if (record_if_room(&(record_head){.kind = RECORD_FAULT, .priority = PRIORITY_VITAL}, parts, COUNT_OF(parts))) {
        line_thread_note_fault(serial);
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
    static packed_stack room; /* The thread may have little stack left. */
    record_part stack = stack_pack_own(&room, addresses, count);
    if (is_cut) {
        room.head.flags |= STACK_IS_CUT;
    }
    record_fault_stack(stack);
    recorder_current = own;
}

typedef struct given_crash {
    const char *cause;
    given_stack stack;
} given_crash;

/* The cause gets at most half of the room, so that the frames always follow. A describer never runs beside the stack
 * hook, so it may record the fault. */
static void describe_given(os_text *out, const void *cause, bool with_stack)
{
    (void)with_stack;
    const given_crash *crash = cause;
    os_text_append(out, crash->cause);
    out->size = min_size(out->size, sizeof out->data / 2);
    for (size_t i = 0; i < min_size(crash->stack.count, STACK_MAX_DEPTH); i++) {
        const ph_stack_frame *frame = &crash->stack.frames[i];
        os_text_append(out, "\n#");
        os_text_append_number(out, i, 10);
        os_text_append(out, " ");
        os_text_append(out, text_or(frame->function, "?"));
        if (*text_or(frame->file, "") != '\0') {
            os_text_append(out, " at ");
            os_text_append(out, os_path_name(frame->file));
            os_text_append(out, ":");
            os_text_append_number(out, frame->line, 10);
        }
    }
    buffer room = {0};
    record_fault_stack(pack_given(&room, crash->stack));
    buffer_free(&room);
}

void ph_crash(const char *cause, const ph_stack_frame *frames, size_t count)
{
    given_crash crash = {*text_or(cause, "") != '\0' ? cause : "Crashed", {frames, frames != NULL ? count : 0}};
    if (crash_is_reporting_on()) {
        crash_report(describe_given, &crash, 0);
        return;
    }
    ph_stack_begin(frames, count);
    ph_log_text(NULL, ph_in(PH_DEFAULT_WORLD), PH_CHANNEL_CORE, PH_ERROR, crash.cause, strlen(crash.cause));
    ph_stack_end();
    ph_flush();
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
