/* What happens inside the game's own calls: the features that take part in a tick, and in a world's or a
 * session's start and end. */
#ifndef LIVE_TICK_H
#define LIVE_TICK_H

#include "porthole.h"

/* Each function may be NULL. */
typedef struct live_feature {
    /* Recording has just started. It runs on a thread of Porthole's, with the options' defaults filled in. */
    void (*start)(const ph_config *config);
    /* On the game's thread in ph_tick, while the frame is still current. */
    void (*end_frame)(ph_world world);
    /* In place of that, for a world that has not ticked yet: in each of its polls, and where it has none of those
     * either, in each tick of the first world that has ticks. */
    void (*pass_frame)(ph_world world);
    /* On the game's thread in ph_tick and ph_poll, after the world's jobs. */
    void (*served)(ph_world world);
    /* The world is about to end. At ph_stop each open world does, the default one too. */
    void (*end_world)(ph_world world);
    /* The server has stopped and the worlds have ended; recording is about to. */
    void (*stop)(void);
} live_feature;

extern const live_feature live_control, live_logs, live_drawing, live_trace;

void live_start(const ph_config *config);
void live_stop(void);

/* A world is served by one thread at a time, which may then call its providers and commands. False where another
 * thread is serving it, or this one already is. */
bool live_begin_serving(ph_world world);
void live_end_serving(ph_world world);

/* How long it is since a world's jobs had a chance to run. */
int64_t live_silent_ns(ph_world world);

#endif
