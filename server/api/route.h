/* What a route is made of. A route is a row in a table, which a feature hands in through its feature_routes.
 *
 * The server can show several session files at once. A route is written for one of them, in that file's own ids and
 * times, and api/merge.c does the rest: it splits the arguments by file, and joins the answers as they are declared.
 * Another process is one more file, which counts only where a world or an id picks it, and which runs the route itself.
 */
#ifndef API_ROUTE_H
#define API_ROUTE_H

#include "server/api/answer.h"
#include "server/api/api.h"
#include "server/api/sources.h"
#include "server/core/feature.h"
#include "server/core/jobs.h"
#include "storage/base/progress.h"
#include "storage/session/query.h"

/* The comment of each type says what the route finds among its arguments once the value has been checked. */
typedef enum param_type {
    PARAM_TEXT,    /* A string. */
    PARAM_TEXTS,   /* An array of strings. A client repeats the parameter to give several, as they may hold commas. */
    PARAM_INT,     /* A whole number, from `min` to `max` where those differ. */
    PARAM_NUMBER,  /* A finite number. */
    PARAM_BOOL,    /* A bool. */
    PARAM_CHOICE,  /* A string from `choices`. */
    PARAM_CHOICES, /* An array of strings from `choices`. */
    PARAM_OBJECT,  /* A game's id for an object, as a string. */
    PARAM_TIME,    /* Nanoseconds on the file's own clock. */
    PARAM_MOMENT,  /* A time, or in its place the argument "latest" set to true. */
    PARAM_ID,      /* A row's id, which also picks the file. */
    PARAM_IDS,     /* An array of row ids. */
    PARAM_WORLD,   /* One world's id, which also picks the file. Default: the main world. */
    PARAM_WORLDS,  /* An array of world ids. */
    PARAM_CURSOR,  /* The two arguments "after_ns" and "after_id". */
    PARAM_TYPE_COUNT
} param_type;

/* Declares one parameter. The same row checks requests, and describes them in OpenAPI and to MCP clients. */
typedef struct param {
    const char *name;
    param_type type;
    const char *help;
    const char *tool_help; /* Replaces `help` in an MCP tool, whose defaults and replies are not the route's. */
    bool is_required;
    bool is_limit; /* It bounds the number of rows in the answer. An MCP tool allows fewer. */
    int64_t min;
    int64_t max;
    const char *const *choices; /* Ends with NULL. */
} param;

/* PARAMS makes a list that ends with a row of zeros. After its help text, a PARAM_ROW may set other members by name. */
#define PARAMS(...) ((const param[]){__VA_ARGS__, {0}})
#define PARAM_ROW(param_name, param_type, ...)                              \
    {                                                                       \
        .name = param_name, .type = PARAM_##param_type, .help = __VA_ARGS__ \
    }

/* These are the parameters that many routes share. */
extern const char *const order_names[];
#define WORLDS_PARAM PARAM_ROW("world", WORLDS, "Ids or names, separated by commas. A name means its newest run")
#define WORLD_PARAM PARAM_ROW("world", WORLD, "An id or a name. The main world where left out")
#define FILE_PARAM PARAM_ROW("world", WORLD, "Any world of the file or process that is meant")
#define TRIM_PARAMS                                                                           \
    RANGE_PARAMS, PARAM_ROW("from_marker", TEXT, "Start at the first marker with this text"), \
        PARAM_ROW("to_marker", TEXT, "End with the next marker with this text"), FILE_PARAM
#define RANGE_PARAMS                                                                              \
    PARAM_ROW("from", TIME, "The first time to include",                                          \
              .tool_help = "The first time to include, in nanoseconds from the session's start"), \
        PARAM_ROW("to", TIME, "The first time to leave out",                                      \
                  .tool_help = "The first time to leave out, in nanoseconds")
#define LIMIT_PARAM \
    PARAM_ROW("limit", INT, "How many to give at most", .is_limit = true, .min = 1, .max = PAGE_MAX_LIMIT)
#define AFTER_PARAM                                                                  \
    PARAM_ROW("after", CURSOR, "The `next` of the page before, or a row's `cursor`", \
              .tool_help = "From the last line of the reply before")
#define PAGE_PARAMS \
    LIMIT_PARAM, AFTER_PARAM, PARAM_ROW("order", CHOICE, "Oldest first by default", .choices = order_names)
#define FRAME_PARAMS                                                                              \
    WORLD_PARAM, PARAM_ROW("frame", INT, "By the game's number. Where it repeats, the last one"), \
        PARAM_ROW("tick", INT, "By the count of ticks"), PARAM_ROW("at", TIME, "The frame that this time lies in")

/* Says which of the server's files a route runs on, and how their answers are merged. */
typedef enum route_scope {
    SCOPE_ONE_FILE, /* It runs on the file that an id or a world picks, or else on the first. */
    SCOPE_BY_TIME,  /* It runs on each file. Its rows have cursors, and are merged in their order. */
    SCOPE_IN_TURN,  /* It runs on each file. Lists are joined, and all of a file's pages come before the next file's. */
    SCOPE_GAME,     /* It runs in each running game that a world picks, or else in the server's own. */
    SCOPE_SERVER,   /* It runs once, with no file, and with ids and times as the client knows them. */
} route_scope;

/* What a route's handler is given. It lasts for one call, on the request's thread. */
typedef struct api_call {
    api *api;
    const struct route *called;
    cJSON *arguments; /* They have been checked, and are in the source's own ids and times. */
    failure *why;
    api_source *source;         /* The file that the route runs on. It and `file` are NULL under SCOPE_SERVER. */
    db *file;                   /* It is in a read transaction, and its failure counts as the call's. */
    api_response *response;     /* A route fills it in for an answer that is not JSON. NULL under api_ask. */
    const api_request *request; /* NULL under api_ask. */
    const char *upload_path;    /* The temporary file with the body, for a route that has `upload_bytes`. */
} api_call;

/* One row of a route table. Its declarations drive checking, merging, OpenAPI and the MCP tools. */
typedef struct route {
    const char *method;
    const char *path; /* It may end in a parameter's name in braces. */
    const char *summary;
    const param *params;
    route_scope scope;
    const answer_type *answer; /* NULL where the answer is not JSON. */

    /* A route has one of these two. `query` is enough where the file alone has the answer. `handle` returns NULL on
     * failure, and after it has filled in the response. */
    query_function *query;
    cJSON *(*handle)(api_call *call);

    /* A missing `from` or `to` is that end of the runs which are asked, so that they all get the same range. */
    bool needs_range;
    /* Optional. Among several games, it answers for one that is not ticking, so that this does not fail them all. */
    cJSON *(*handle_without_tick)(api_call *call);
    const char *media_type; /* The type of an answer that is not JSON. */
    uint64_t upload_bytes;  /* If not 0, the request's body is a file of at most this size. */
    bool changes_state;     /* A read-only server refuses the route. */
} route;

/* What a feature adds to the HTTP API. Its server_feature points to this. Every member may be left out. */
typedef struct feature_routes {
    const route *const *tables; /* Made with ROUTE_TABLES. Each table ends with a row of zeros. */

    /* The switch that turns its recording off. /switches and /status list it under the feature's name. */
    ph_switch recording_switch;
    const char *switch_help; /* Says what the switch covers. */

    /* The record whose fields it adds to each running world in /worlds and /status, and the function that adds them.
     * That runs on a request's thread and must not wait for the game. */
    const answer_type *world_fields;
    void (*describe_world)(cJSON *json, ph_world world);

    /* The running game's session is about to be copied, so this is the last chance to record its present state. */
    void (*before_download)(api_call *call);
} feature_routes;

#define ROUTE_TABLES(...) ((const route *const[]){__VA_ARGS__, NULL})

/* The routes that belong to no feature. */
extern const route status_routes[], problem_routes[], session_routes[], exchange_routes[], process_routes[],
    switch_routes[];

/* The next feature that adds to the API, or NULL after the last. `position` starts at 0. */
const server_feature *feature_routes_next(size_t *position);

/* A position in the list of all routes. Zeroed, it is before the first. */
typedef struct route_iterator {
    size_t table;
    size_t row;
} route_iterator;

/* Returns NULL after the last route. */
const route *route_next(route_iterator *self);
/* Returns the route for a request, or NULL with a failure that says whether the method or the path is wrong. */
const route *route_find(const char *method, const char *path, failure *why);
/* The part of `path` that stands for the route's parameter: "" where it has none, and NULL where it does not match. */
const char *route_match_path(const route *self, const char *path);
/* The parameter of that name in a list, or NULL. The list may be NULL. */
const param *param_named(const param *params, const char *name);
/* Whether the route's path ends in this parameter. */
bool route_has_in_path(const route *self, const param *it);

/* Calls a route from inside the program. `arguments` is what a request body would be, and may be NULL. Returns the
 * answer, which the caller frees, or NULL on failure. */
cJSON *api_ask(api *self, const char *method, const char *path, const cJSON *arguments, failure *why);

/* Ends the call's transaction and begins another, to see what has been written since. */
void call_refresh(api_call *call);
/* Returns the handle of the game's world with this id. If that world has ended, it fails and returns PH_NO_WORLD. */
ph_world call_running_world(api_call *call, int64_t world_id);
/* Waits as job_wait does, but also gives up when the server is stopping. */
job_outcome call_wait(const api_call *call, job *posted, int64_t until_ns);
/* How long a request waits for the game to start a job that changes it. */
#define JOB_START_LIMIT_NS (2 * NS_PER_S)
/* Ends the call's transaction and waits for such a job. Returns true if it ended in time, and otherwise fails the call.
 * A job that has not started by then is cancelled, so that it does not run long after its request has failed. */
bool call_await_job(api_call *call, job *posted);
/* The second half of that: cancels the job, with `consequence` in the message, or else waits for it to finish. */
bool call_settle_job(api_call *call, job *posted, const char *consequence);
/* Waits up to two seconds until what the call recorded is in the file, and returns ok_reply(). */
cJSON *call_done(api_call *call);
/* Returns a new {"ok": true}. */
cJSON *ok_reply(void);

/* The progress of a long job. It tells the job to give up when the server stops or the client leaves. */
typedef struct call_progress {
    progress progress;
    const api_call *call;
} call_progress;
call_progress call_progress_of(const api_call *call);

#endif
