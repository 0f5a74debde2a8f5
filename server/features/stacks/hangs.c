/* Finds worlds that have stopped, and logs where their threads are.
 *
 * Silence is measured by thread. A world that is left open while its thread goes on with others has merely finished,
 * and so has one whose thread has ended. Only time that the sampler's thread has seen pass is counted, so a breakpoint,
 * SIGSTOP or a suspend, which stop that thread too, add nothing.
 *
 * storage/features/playtests/session_summary.c finds a hang, its length, its thread and its end by the words of
 * the lines that are logged here. */
#include "server/features/commands/game_hooks.h"
#include "server/features/stacks/sampler.h"
#include "server/features/stacks/stack_record.h"
#include "server/features/stacks/watched_threads.h"
#include "server/os/symbols.h"
#include "storage/features/logs/log_records.h"

#define LATE_NS (250 * NS_PER_MS) /* A wait that overruns by this much means that the process was stopped. */
#define ANSWER_PATIENCE_NS NS_PER_S

enum { SLOW_PACE_FACTOR = 3 }; /* A thread that ticks rarely hangs only after this many of its usual gaps. */

/* This belongs to the sampler's thread. */
static struct {
    int64_t limit_ns;
    watched_thread *asked; /* The one thread whose stack is being waited for. */
    int64_t asked_ns;      /* How long it had been silent when it was first asked. */
    os_stack_copy copy;
} hangs;

void hangs_start(int64_t limit_ns)
{
    hangs.limit_ns = limit_ns;
    hangs.asked = NULL;
}

/* Returns the world that this thread was the last to tick or poll, the latest of several, or PH_NO_WORLD. */
static ph_world waiting_world(const watched_thread *thread)
{
    ph_world latest = PH_NO_WORLD;
    int64_t latest_ns = 0;
    size_t position = 0;
    for (ph_world world; (world = world_next(&position)) != PH_NO_WORLD;) {
        int64_t served_ns = atomic_load(&world_slot_at(world)->served_ns);
        if (atomic_load(&stacks_world_of(world)->thread) == thread && served_ns > latest_ns) {
            latest = world;
            latest_ns = served_ns;
        }
    }
    return latest;
}

/* The shorter of two gaps is the usual one, so that one hang does not hide the next. */
static int64_t allowed_silence_ns(const thread_silence *silence)
{
    int64_t usual_ns = silence->gaps_ns[0];
    if (silence->gap_count > 1 && silence->gaps_ns[1] < usual_ns) {
        usual_ns = silence->gaps_ns[1];
    }
    return usual_ns * SLOW_PACE_FACTOR > hangs.limit_ns ? usual_ns * SLOW_PACE_FACTOR : hangs.limit_ns;
}

/* The line is also on the world's timeline, where it has a frame. */
static bool record_line(ph_world world, ph_severity severity, buffer *text)
{
    log_prefix prefix = {.channel = PH_CHANNEL_CORE};
    if (world_slot_of(world) == NULL) {
        world = PH_DEFAULT_WORLD;
    } else if (PH_ON_(PH_SWITCH_TIMELINE)) {
        prefix.flags = LOG_IS_ON_TIMELINE;
    }
    record_head head = {.kind = RECORD_LOG, .priority = PRIORITY_PROBLEM, .where = ph_in(world), .severity = severity};
    return record_plain_text(&head, &RECORD_VALUE(prefix), 1, NULL, buffer_text(text), text->size);
}

/* The log's text file has only the line's text, so that names the functions too. */
static void append_frames(buffer *text, const uint64_t *addresses, size_t count)
{
    os_frames frames = {.count = count < OS_MAX_FRAMES ? (int)count : OS_MAX_FRAMES};
    for (int i = 0; i < frames.count; i++) {
        frames.addresses[i] = (void *)(uintptr_t)(addresses[i] + (i > 0)); /* It wants return addresses. */
    }
    frames.innermost = frames.addresses[0];
    os_text lines = {0};
    os_append_named_frames(&lines, &frames);
    buffer_append(text, lines.data, lines.size);
}

static void name_world(thread_silence *silence, ph_world world)
{
    buffer name = {0};
    if (world_append_name(&name, world)) {
        snprintf(silence->world_name, sizeof silence->world_name, "world \"%.100s\"", buffer_text(&name));
    } else {
        snprintf(silence->world_name, sizeof silence->world_name, "the game");
    }
    buffer_free(&name);
}

/* The thread may be stuck in the work of any of its worlds, so the one that is named must not seem the only one. */
static void append_other_worlds(buffer *text, const watched_thread *thread)
{
    int count = 0;
    size_t position = 0;
    for (ph_world world; (world = world_next(&position)) != PH_NO_WORLD;) {
        count += atomic_load(&stacks_world_of(world)->thread) == thread;
    }
    if (count > 1) {
        buffer_printf(text, "It was the last of this thread's %d worlds to tick. ", count);
    }
}

static void report_hang(watched_thread *thread, ph_world world, os_thread_state state, const failure *why)
{
    thread_silence *silence = &thread->silence;
    silence->is_reported = true;
    silence->hung_world = world;
    name_world(silence, world);
    buffer text = {0};
    buffer_printf(&text, "Hang: %s has not ticked for %.1f s, in frame %lld. ", silence->world_name,
                  (double)silence->silent_ns / 1e9, (long long)atomic_load(&world_slot_at(world)->frame));
    append_other_worlds(&text, thread);
    uint64_t addresses[STACK_MAX_DEPTH];
    size_t count = 0;
    if (state == OS_THREAD_RUNNING || state == OS_THREAD_BLOCKED) {
        count = sampler_unwind(&hangs.copy, addresses);
        buffer_printf(&text, "Thread %u is %s", (unsigned)thread->id,
                      state == OS_THREAD_RUNNING ? "running" : "blocked");
        append_frames(&text, addresses, count);
    } else {
        buffer_printf(&text, "The stack of thread %u is unknown: %s", (unsigned)thread->id,
                      has_failed(why) ? why->message : "it is busy in the kernel, or gets no time to run");
    }
    packed_stack room;
    record_part stack = stack_pack(&room, addresses, count);
    if (record_line(world, PH_WARNING, &text) && count > 0) {
        stack_attach(stack);
    }
    buffer_free(&text);
}

static void stop_asking(watched_thread *thread)
{
    if (hangs.asked == thread) {
        os_end_inspection(thread->os);
        hangs.asked = NULL;
    }
}

/* Reports the hang as soon as the thread's stack has come, or cannot be expected any more. */
static void inspect(watched_thread *thread, ph_world world)
{
    thread_silence *silence = &thread->silence;
    failure why = {0};
    os_thread_state state = OS_THREAD_UNKNOWN;
    if (thread->os == NULL) {
        fail_with(&why, FAILURE_SYSTEM, OS_CAN_UNWIND ? "the thread cannot be opened" : OS_CANNOT_SAMPLE);
    } else {
        if (hangs.asked == NULL) {
            hangs.asked = thread;
            hangs.asked_ns = silence->silent_ns;
        }
        state = os_inspect_thread(thread->os, &hangs.copy, &why);
    }
    if (state == OS_THREAD_ASKED && silence->silent_ns - hangs.asked_ns < ANSWER_PATIENCE_NS) {
        return;
    }
    stop_asking(thread);
    if (state == OS_THREAD_STOPPED) {
        silence->silent_ns = 0;
    } else if (atomic_load(&thread->turns) == silence->turns_seen) { /* Otherwise the stack is from after the hang. */
        report_hang(thread, world, state, &why);
    }
}

static void end_silence(watched_thread *thread, const char *outcome)
{
    thread_silence *silence = &thread->silence;
    stop_asking(thread);
    if (silence->is_reported) {
        buffer text = {0};
        buffer_printf(&text, "The hang is over after %.1f s: %s %s", (double)silence->silent_ns / 1e9,
                      silence->world_name, outcome);
        record_line(silence->hung_world, PH_INFO, &text);
        buffer_free(&text);
    }
    silence->is_reported = false;
    silence->silent_ns = 0;
}

static void note_turns(watched_thread *thread, uint64_t turns)
{
    thread_silence *silence = &thread->silence;
    if (silence->turns_seen > 0) {
        silence->gaps_ns[1] = silence->gaps_ns[0];
        silence->gaps_ns[0] = silence->silent_ns;
        silence->gap_count += silence->gap_count < 2;
    }
    silence->turns_seen = turns;
    end_silence(thread, "goes on");
}

static void check_thread(watched_thread *thread, int64_t passed_ns, bool is_being_stepped)
{
    thread_silence *silence = &thread->silence;
    uint64_t turns = atomic_load(&thread->turns);
    if (turns != silence->turns_seen) {
        note_turns(thread, turns);
        return;
    }
    ph_world world = turns > 0 ? waiting_world(thread) : PH_NO_WORLD;
    if (world == PH_NO_WORLD) {
        bool is_taken_over = world_slot_of(silence->hung_world) != NULL &&
                             atomic_load(&stacks_world_of(silence->hung_world)->thread) != NULL;
        end_silence(thread, is_taken_over ? "goes on, on another thread" : "has ended");
        return;
    }
    silence->silent_ns += passed_ns;
    if (silence->is_reported) {
        return;
    }
    bool has_crashed = atomic_load(&pool_journal.header->crashed); /* The crash's handlers can take seconds. */
    if (is_being_stepped || has_crashed || time_is_paused(world)) {
        end_silence(thread, "");
    } else if (silence->silent_ns >= allowed_silence_ns(silence) && (hangs.asked == NULL || hangs.asked == thread)) {
        inspect(thread, world);
    }
}

void hangs_check(int64_t planned_ns, int64_t elapsed_ns)
{
    bool was_stopped = elapsed_ns - planned_ns > LATE_NS;
    /* Stepping through one frame adds up many short runs, so each stop in a debugger starts the count again. */
    bool is_being_stepped = was_stopped && os_is_debugger_attached();
    for (watched_thread *it = NULL; (it = watched_threads_next(it)) != NULL;) {
        bool has_ended = watched_thread_has_ended(it);
        if (hangs.limit_ns > 0 && (!has_ended || atomic_load(&it->turns) != it->silence.turns_seen)) {
            check_thread(it, was_stopped ? 0 : elapsed_ns, is_being_stepped);
        }
        if (has_ended) {
            end_silence(it, "has lost its thread");
            watched_thread_remove(it);
        }
    }
}
