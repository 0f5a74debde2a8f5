/* The options for samples and hangs, and the thread that collects the one and looks for the other. */
#include "server/features/stacks/sampler.h"

#include "server/core/clock.h"
#include "server/core/problems.h"
#include "server/features/stacks/stack_record.h"
#include "server/features/stacks/watched_threads.h"
#include "storage/base/text.h"

#include <stdlib.h>

#define DEFAULT_HZ 100
#define DEFAULT_HANG_SECONDS 2
#define FINE_WAIT_NS (20 * NS_PER_MS)
/* A rule goes stale when one library takes another's place, and may then end a walk early. Learning of that at once
 * would take the loader's lock, so the rules are simply derived again this often. */
#define RULE_LIFETIME_NS (5 * NS_PER_S)

enum { MAX_NOTES = 8 };

static struct {
    bool is_running;
    bool is_sampling;
    os_thread thread;
    os_signal *stop_request;
    atomic_int note_count; /* It orders no other memory. */
    /* The rest belongs to the sampler's thread. */
    os_unwind_cache *rules;
    uint64_t lost_count; /* The samples that have been lost since the last one that was recorded. */
    char last_trouble[sizeof(failure){0}.message];
} sampler;

/* Applies an option's environment variable, in which 0 means PH_NEVER, and its default. */
static void read_option(double *value, const char *name, const char *variable, const double range[3], failure *why)
{
    enum { LEAST, DEFAULT, MOST };
    const char *text = os_environment(variable);
    if (*text != '\0') {
        char *end;
        *value = strtod(text, &end);
        if (*end != '\0' || !(*value == 0 || (*value >= range[LEAST] && *value <= range[MOST]))) {
            fail_with(why, FAILURE_INVALID, "%s is \"%s\", and must be from %g to %g, or 0 to turn that off", variable,
                      text, range[LEAST], range[MOST]);
        } else if (*value == 0) {
            *value = PH_NEVER;
        }
    } else if (*value == 0) {
        *value = range[DEFAULT];
    } else if (*value != PH_NEVER && !(*value >= range[LEAST] && *value <= range[MOST])) {
        fail_with(why, FAILURE_INVALID, "%s is %g, and must be from %g to %g, or PH_NEVER", name, *value, range[LEAST],
                  range[MOST]);
    }
}

void sampler_configure(ph_config *config, failure *why)
{
    read_option(&config->sample_hz, "sample_hz", "PORTHOLE_SAMPLE_HZ", (double[]){1, DEFAULT_HZ, 1000}, why);
    read_option(&config->hang_seconds, "hang_seconds", "PORTHOLE_HANG_SECONDS",
                (double[]){0.1, DEFAULT_HANG_SECONDS, 86400}, why);
}

/* Stores why samples are missing, so that every answer about them can say so. The user is told of the first cause at
 * once, if `is_problem`. */
static void note_trouble(const char *what, const char *cause, bool is_problem)
{
    int earlier_count = atomic_fetch_add(&sampler.note_count, 1);
    if (earlier_count >= MAX_NOTES) {
        return;
    }
    buffer text = {0};
    buffer_printf(&text, "%s: %s", what, cause);
    record_if_room(&(record_head){.kind = RECORD_SAMPLING_NOTE, .priority = PRIORITY_PROBLEM},
                   (record_part[]){record_string(buffer_text(&text))}, 1);
    if (is_problem && earlier_count == 0) {
        problem_report("not_sampling", "%s", buffer_text(&text));
    }
    buffer_free(&text);
}

static void report_thread(const failure *why)
{
    if (sampler.is_sampling) {
        char what[64];
        snprintf(what, sizeof what, "Thread %u is not sampled", (unsigned)os_thread_id());
        note_trouble(what, why->message, true);
    }
}

size_t sampler_unwind(const os_stack_copy *copy, uint64_t *addresses)
{
    os_unwind_source source = os_unwind_this_process();
    source.cache = sampler.rules;
    source.stack_copy.bytes = copy->bytes;
    source.stack_copy.start = copy->start;
    source.stack_copy.size = copy->size;
    return os_unwind(&source, &copy->registers, addresses, STACK_MAX_DEPTH);
}

/* Returns the id of the world that the thread ticks, or SAMPLE_NO_WORLD. */
static uint32_t world_of_thread(uint32_t thread)
{
    for (watched_thread *it = NULL; (it = watched_threads_next(it)) != NULL;) {
        ph_world world = atomic_load(&it->world);
        if (it->id == thread && atomic_load(&it->turns) > 0 && world_slot_of(world) != NULL) {
            return world_id(world);
        }
    }
    return SAMPLE_NO_WORLD;
}

/* A sample that finds no room is no record of the game's, so it is counted with the samples and not as a drop. */
static void record_sample(const os_stack_copy *copy)
{
    uint64_t addresses[STACK_MAX_DEPTH];
    packed_stack room;
    sample_head head = {.time_ns = clock_time_of(copy->monotonic_ns),
                        .thread = copy->thread,
                        .world_id = world_of_thread(copy->thread),
                        .cpu_us = (uint32_t)(copy->cpu_ns / 1000),
                        .lost_before = (uint32_t)sampler.lost_count};
    record_part parts[] = {RECORD_VALUE(head), stack_pack(&room, addresses, sampler_unwind(copy, addresses))};
    if (record_if_room(&(record_head){.kind = RECORD_SAMPLE, .priority = PRIORITY_NORMAL}, parts, COUNT_OF(parts))) {
        sampler.lost_count = 0;
    } else {
        sampler.lost_count++;
    }
}

static void collect_samples(void)
{
    failure why = {0};
    uint64_t lost_count = os_collect_samples(record_sample, &why);
    sampler.lost_count += lost_count;
    if (has_failed(&why) && strcmp(why.message, sampler.last_trouble) != 0) {
        memcpy(sampler.last_trouble, why.message, sizeof why.message);
        note_trouble("Samples are missing", why.message, true);
    }
}

static void run(void *unused)
{
    (void)unused;
    recorder *own = recorder_of_thread();
    if (own != NULL) {
        own->never_waits = true;
    }
    sampler.rules = os_unwind_cache_create();
    int64_t checked_ns = os_monotonic_ns();
    int64_t cleared_ns = checked_ns;
    for (bool is_stopping = false; !is_stopping;) {
        int64_t wait_ns = os_sampling_wait_ns();
        /* On Windows, only a sleep is finer than the system's tick of 16 ms. */
        bool is_short = wait_ns < FINE_WAIT_NS;
        if (is_short) {
            os_sleep_ns(wait_ns);
        }
        is_stopping = os_signal_wait(sampler.stop_request, 0, is_short ? 0 : wait_ns) != 0;
        collect_samples();
        int64_t now_ns = os_monotonic_ns();
        hangs_check(wait_ns, now_ns - checked_ns);
        checked_ns = now_ns;
        if (sampler.rules != NULL && now_ns - cleared_ns > RULE_LIFETIME_NS) {
            os_unwind_cache_clear(sampler.rules);
            cleared_ns = now_ns;
        }
    }
    free(sampler.rules);
    sampler.rules = NULL;
}

static void stop_watching(void)
{
    watched_threads_stop();
    os_sampling_stop();
    os_signal_destroy(sampler.stop_request);
}

/* A platform that can never sample is no news to its user, so there only the answers about samples mention it. */
void sampler_start(const ph_config *config)
{
    atomic_store(&sampler.note_count, 0);
    sampler.lost_count = 0;
    sampler.last_trouble[0] = '\0';
    sampler.is_sampling = config->sample_hz > 0;
    if (!sampler.is_sampling) {
        note_trouble("No samples are taken", "that is turned off", false);
    }
    if (!sampler.is_sampling && config->hang_seconds < 0) {
        return;
    }
    os_unwind_this_process();
    hangs_start(config->hang_seconds > 0 ? (int64_t)(config->hang_seconds * 1e9) : 0);
    failure why = {0};
    if (!os_sampling_start(sampler.is_sampling ? (int64_t)(1e9 / config->sample_hz) : 0, &why) && sampler.is_sampling) {
        note_trouble("No samples are taken", why.message, OS_CAN_UNWIND);
    }
    watched_threads_start(report_thread);
    why = (failure){0};
    sampler.stop_request = os_signal_create();
    if (sampler.stop_request == NULL) {
        fail_out_of_memory(&why);
    } else {
        sampler.is_running = os_thread_start(&sampler.thread, "porthole-sample", run, NULL, &why);
    }
    if (!sampler.is_running) {
        note_trouble("No samples are taken, and no hangs are found", why.message, true);
        stop_watching();
    }
}

void sampler_stop(void)
{
    if (sampler.is_running) {
        os_signal_raise(sampler.stop_request);
        os_thread_join(sampler.thread);
        stop_watching();
        sampler.is_running = false;
    }
}

void sampler_forget_parent(void)
{
    sampler.is_running = false;
    watched_threads_forget_parent();
    os_sampling_forget_parent();
}
