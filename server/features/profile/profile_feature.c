/* The descriptor of the profile feature, and its reading of the ticking thread's CPU time. */
#include "server/core/feature.h"
#include "server/features/profile/zone_names.h"
#include "server/features/profile/zone_threads.h"
#include "server/os/usage.h"

/* A reading takes system calls, so frames that are shorter than this share one. */
#define USAGE_INTERVAL_NS NS_PER_MS
#define MAX_ANNEX_BYTES ((size_t)256 << 20)

/* A world's last reading. It belongs to the thread that ticks the world. */
typedef struct last_reading {
    uint64_t thread; /* As in world_slot.turn_thread. 0 if there has been no reading. */
    int64_t time_ns; /* On the monotonic clock. */
    os_usage usage;
} last_reading;

DECLARE_WORLD_STATE(last_reading)
DEFINE_WORLD_STATE(last_reading);

static int32_t switches_since(int64_t before, int64_t now)
{
    return now < 0 ? -1 : (int32_t)(now - before);
}

static void record_usage(ph_world world)
{
    world_slot *slot = world_slot_at(world);
    last_reading *last = last_reading_of(world);
    if (atomic_load_explicit(&slot->served_ns, memory_order_relaxed) - last->time_ns < USAGE_INTERVAL_NS ||
        !PH_ON_(PH_SWITCH_PROFILE)) {
        return;
    }
    last_reading now = {.time_ns = os_monotonic_ns()};
    if (os_thread_usage(&now.usage)) {
        now.thread = atomic_load_explicit(&slot->turn_thread, memory_order_relaxed);
    }
    if (now.thread != 0 && now.thread == last->thread) {
        frame_usage usage = {now.time_ns - last->time_ns, now.usage.cpu_ns - last->usage.cpu_ns,
                             switches_since(last->usage.voluntary_switches, now.usage.voluntary_switches),
                             switches_since(last->usage.involuntary_switches, now.usage.involuntary_switches),
                             world_short_id(world)};
        zone_thread_add(ZONE_ITEM_USAGE, PH_ZONE_INNERMOST, &usage, sizeof usage);
    }
    *last = now;
}

/* The default journal's 16 MiB last 100,000 zones a frame for a sixth of a second. */
static size_t annex_bytes(const ph_config *config)
{
    size_t size = config->journal_bytes / 2;
    return size < MAX_ANNEX_BYTES ? size : MAX_ANNEX_BYTES;
}

static void prepare(const ph_config *config)
{
    zone_names_reset(config->session_bytes / 4); /* Names are never cut, so they get a quarter of the cap at most. */
    zone_threads_prepare();
}

/* The names come first, as no zone may be written before its name. */
static void start(const ph_config *config)
{
    (void)config;
    zone_names_record_owed();
    zone_threads_start();
}

static void retry_records(void)
{
    zone_names_record_owed();
    zone_threads_maintain();
}

extern const struct feature_routes profile_routes;
extern const struct feature_tools profile_tools;

const server_feature profile_server_feature = {
    .name = "profile",
    .routes = &profile_routes,
    .tools = &profile_tools,
    .world_state = WORLD_STATE(last_reading),
    .switches = PH_SWITCH_PROFILE,
    .annex_bytes = annex_bytes,
    .prepare = prepare,
    .start = start,
    .stop = zone_threads_stop,
    .forget_parent = zone_threads_forget_parent,
    .end_frame = record_usage,
    .end_thread = zone_threads_end_own,
    .retry_records = retry_records,
};
