/* Reads log lines out of the journal. */
#include "record/logs/feed.h"

void log_feed_start(const ph_config *config)
{
    (void)config;
}

void log_feed_read(const journal_clock *clock, bool is_stalled)
{
    (void)clock;
    (void)is_stalled;
}

void log_feed_finish(const journal_clock *clock)
{
    (void)clock;
}
