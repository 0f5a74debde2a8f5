/* The part that logs take in ticks, and in starting and stopping. */
#include "live/tick.h"
#include "os/crash.h"
#include "record/logs/channels.h"
#include "record/logs/crash.h"
#include "record/logs/lines.h"

static void start(const ph_config *config)
{
    log_lines_reset();
    log_channels_record();
    if (!config->no_crash_hook) {
        log_crash_start();
    }
}

static void served(ph_world world)
{
    (void)world;
    os_crash_note_alive();
}

const live_feature live_logs = {.start = start, .served = served, .stop = log_crash_stop};
