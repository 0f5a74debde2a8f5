/* The game's callbacks for object actions and time control, and jobs that call them. */
#ifndef COMMANDS_GAME_HOOKS_H
#define COMMANDS_GAME_HOOKS_H

#include "server/core/jobs.h"
#include "storage/base/json.h"

/* A job whose `why` can be read once it is done. End with job_release. */
typedef struct hook_job {
    job job;
    failure why;
} hook_job;

/* Posts a job that came from calloc, and frees it on failure. A NULL `self` counts as out of memory. Returns `self`, or
 * NULL on failure. */
hook_job *hook_job_post(hook_job *self, bool (*step)(job *, ph_world, int64_t), ph_world world, failure *why);

/* Returns {"select", "open"}, each saying whether the game has that callback for the world. */
cJSON *actions_json(ph_world world);
/* Posts a job that selects the object, or else opens it or `asset`. Returns NULL on failure. */
hook_job *action_post(ph_ref object, bool selects, const char *asset, failure *why);

/* What a request wants changed. Each `sets_` member says whether the member after it applies. */
typedef struct time_change {
    bool sets_paused;
    bool is_paused;
    bool sets_pause_on_error;
    bool pauses_on_error;
    double scale; /* 0 leaves the scale as it is. */
    bool steps;   /* Pause, and run one frame. */
} time_change;

/* Returns the state of the world's time control for the API, or a JSON null if it has none. */
cJSON *time_json(ph_world world);
/* Whether the game has been paused, by its time control or by its own word. Any thread may ask. */
bool time_is_paused(ph_world world);
/* Posts a job that applies the change. Returns NULL on failure, as when the game lacks a callback that it needs. */
hook_job *time_post(ph_world world, const time_change *change, failure *why);
/* Given a finished job of time_post that stepped, returns whether the world has ticked since. */
bool time_has_stepped(const hook_job *done);
/* Pauses the game if that was asked for and an error has been recorded since. Every tick and poll calls it. */
void time_pause_after_errors(ph_world world);

#endif
