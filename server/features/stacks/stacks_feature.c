/* The descriptor of the stacks feature.
 *
 * A stack is recorded as bare addresses (stack_record.c). The writer stores those, and a thread of their own looks up
 * their functions and lines (line_thread.c). What that leaves undone falls to recovery, or to `porthole symbolize`. */
#include "server/core/feature.h"
#include "server/features/stacks/error_stacks.h"
#include "server/features/stacks/line_thread.h"
#include "server/features/stacks/sampler.h"
#include "server/features/stacks/stack_lines.h"
#include "server/features/stacks/stack_record.h"
#include "server/features/stacks/watched_threads.h"

#define RECOVERY_NS (3 * NS_PER_S) /* The next ph_start may be waiting for it. */

extern const struct feature_routes stacks_routes;
extern const struct feature_tools stacks_tools;

static void prepare(const ph_config *config)
{
    (void)config;
    stack_modules_reset();
    error_stacks_start();
}

static void after_write(db *file, const char *session_path)
{
    (void)session_path;
    line_thread_serve(file);
}

static void finish_journal(const struct journal_clock *clock)
{
    (void)clock;
    line_thread_stop();
}

static void recover(db *file, const journal_header *header, const char *session_path)
{
    (void)header;
    (void)session_path;
    line_readers readers = {.deadline_ns = os_monotonic_ns() + RECOVERY_NS};
    lines_resolve_pending(file, &readers);
    line_readers_close(&readers);
}

static void forget_parent(void)
{
    line_thread_forget_parent();
    sampler_forget_parent();
}

const server_feature stacks_server_feature = {
    .name = "stacks",
    .routes = &stacks_routes,
    .tools = &stacks_tools,
    .world_state = WORLD_STATE(stacks_world),
    .configure = sampler_configure,
    .prepare = prepare,
    .start = sampler_start,
    .stop = sampler_stop,
    .forget_parent = forget_parent,
    .served = watched_threads_note_turn,
    .watch_thread = watched_threads_add,
    .end_thread = watched_threads_end_thread,
    .error_recorded = error_stacks_offer,
    .closing = watched_threads_close_world,
    .after_write = after_write,
    .finish_journal = finish_journal,
    .recover = recover,
};
