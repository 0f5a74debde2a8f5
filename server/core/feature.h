/* The descriptor through which the core and the front ends call a feature. server/features.c lists them all. */
#ifndef CORE_FEATURE_H
#define CORE_FEATURE_H

#include "porthole.h"
#include "server/core/world_state.h"

#include <stdarg.h>

struct db;
struct failure;
struct journal_clock;
struct journal_header;
struct record_head;

/* The front ends define these. The core never looks inside. */
struct feature_routes;
struct feature_tools;

/* Every member but `name` may be left out. */
typedef struct server_feature {
    const char *name; /* The name of its folder. */

    const struct feature_routes *routes; /* What it adds to the HTTP API. */
    const struct feature_tools *tools;   /* What it adds to the MCP server. */

    world_state world_state;
    uint32_t switches; /* The ph_switch bits that turn its recording off and on. */

    /* ---- Starting and stopping, in this order. The first four run on a thread of Porthole's own. ---- */

    /* Fills in the defaults of its own options and checks them. A failure makes ph_start fail. */
    void (*configure)(ph_config *config, struct failure *why);
    /* How many bytes the journal's annex is to have. One feature may ask. See storage/journal/layout.h. */
    size_t (*annex_bytes)(const ph_config *config);
    /* The session and its journal exist, but no thread can record yet. */
    void (*prepare)(const ph_config *config);
    /* Recording has started. */
    void (*start)(const ph_config *config);
    /* The server has stopped and the worlds have ended. Recording is about to stop. */
    void (*stop)(void);

    /* In the child of a fork, whether or not Porthole was running. The core has zeroed the feature's world state, and
     * this resets its other variables as fork.h describes. A feature with no lock and no pointer needs none. */
    void (*forget_parent)(void);

    /* ---- On the game's threads ---- */

    /* The game has opened a world. The default world is open from the start, with no such call. */
    void (*opened)(ph_world world, const char *name);
    /* Whether `work` has anything to do. Every tick and poll asks, so it must be cheap. */
    bool (*has_work)(ph_world world, int64_t now_ns);
    /* Calls into the game until the deadline, while this thread serves the world. Times are on the monotonic clock. */
    void (*work)(ph_world world, int64_t deadline_ns);
    /* Runs in ph_tick and ph_poll, after the world's jobs and work. */
    void (*served)(ph_world world);
    /* Runs in ph_tick, while the frame is still current. */
    void (*end_frame)(ph_world world);
    /* The world's frame has a new number, from ph_tick or ph_set_frame. */
    void (*begin_frame)(ph_world world);
    /* Stands in for end_frame in a world that has not ticked yet. It runs in each of that world's polls. If there are
     * none, it runs in each tick of the first world that is ticked on the same thread. */
    void (*pass_frame)(ph_world world);
    /* The game has called ph_forget. */
    void (*forget_object)(ph_ref object);
    /* The calling thread has been given a name, or has begun its first zone in this session. Porthole may be stopped.
     */
    void (*watch_thread)(void);
    /* The calling thread, which has a recorder, is exiting. Porthole may be stopped. */
    void (*end_thread)(void);
    /* The calling thread has just recorded an error. Errors from the same call site have the same `site_key`. */
    void (*error_recorded)(const struct record_head *error, uint64_t site_key);
    /* Shows the user a warning about a wrong call. It must leave `arguments` unread, for the next feature. */
    void (*show_misuse)(const char *format, va_list arguments);
    /* The world is about to end, so this is the time for its last records. ph_stop ends the default world too. */
    void (*closing)(ph_world world);
    /* Frees what the world owns. Its handle is stale, so nothing can be added to it, and no other world has its slot
     * yet. The default world's handle never goes stale, so this runs for it once more after recording has stopped. */
    void (*end_world)(ph_world world);

    /* ---- On the writer's thread ---- */

    /* Tries again to record what must not be lost but found the journal full, such as the end of a span. */
    void (*retry_records)(void);
    /* For a feature that reads the journal itself. It runs each time the writer wakes, and before any chunk is freed.
     * `is_stalled` means that the session file cannot be written. */
    void (*read_journal)(const struct journal_clock *clock, bool is_stalled);
    /* The last chance to read the journal, after recording has stopped. */
    void (*finish_journal)(const struct journal_clock *clock);
    /* The writer has finished a pass, and has no transaction open. */
    void (*after_write)(struct db *file, const char *session_path);

    /* ---- For earlier sessions, possibly in another process ---- */

    /* The journal of a killed game has been replayed. `session_path` is NULL if the file is only a temporary copy, in
     * which case the files beside the original must be left alone. */
    void (*recover)(struct db *file, const struct journal_header *header, const char *session_path);
    /* Whether the session holds a user's work, so that it must never be removed for its age. */
    bool (*keeps_session)(struct db *file);
    /* The files that are removed along with a session, by what replaces ".db" in their names. NULL ends the list. */
    const char *const *file_suffixes;
} server_feature;

/* Every feature, in the order in which they are called, and then NULL. */
extern const server_feature *const server_features[];

/* These call the hooks that run in every frame. They are unrolled, which takes less than EACH_FEATURE's loop. */
bool features_have_work(ph_world world, int64_t now_ns);
void features_served(ph_world world);
void features_begin_frame(ph_world world);
void features_end_frame(ph_world world);
void features_forget_object(ph_ref object);

/* Calls a function of each feature that has it. */
#define EACH_FEATURE(function, ...)                                                       \
    for (const server_feature *const *each_ = server_features; *each_ != NULL; each_++) { \
        if ((*each_)->function != NULL) {                                                 \
            (*each_)->function(__VA_ARGS__);                                              \
        }                                                                                 \
    }

#endif
