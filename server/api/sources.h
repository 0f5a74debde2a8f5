/* The session files that a server shows, and connections to them. */
#ifndef API_SOURCES_H
#define API_SOURCES_H

#include "server/api/api.h"
#include "server/os/os.h"
#include "storage/session/db.h"

#include <stdatomic.h>

enum {
    API_MAX_SOURCES = 256,
    API_FILE_RANGES = 6144, /* How many ranges of ids files take in turn. Those above are for other processes. */
    API_MAX_VISITED = 32,   /* A request that names no world reads every open file, so few of a folder's stay open. */
    API_IDLE_CONNECTIONS = 3,
};

/* One session that the server shows. Once it has been added, only its atomics and its connections change, and
 * what `is_growing` publishes. */
typedef struct api_source {
    int64_t first_id;            /* A row's id in the API is its id in the file plus this. */
    _Atomic int64_t offset_ns;   /* A time in the API is the time in the file plus this. */
    _Atomic int64_t nudge_ns;    /* The part of `offset_ns` that the user has set. */
    struct api_process *process; /* Set for another game's session, which is not among the api's `sources`. */
    char *path;
    char *label; /* The file's name as the user knows it, or NULL for the running game. */
    bool is_imported;
    bool is_temporary;     /* The file is removed when the server ends. */
    bool is_visited;       /* It was opened from a folder's list, and is closed again to make room for others. */
    atomic_bool is_closed; /* Only a request that had it already still sees it. */
    atomic_bool is_copy_removed;
    _Atomic int64_t used_ns;  /* When a request last named it, on the monotonic clock. */
    buffer recovered_copy;    /* If not empty, the path to read in place of a crashed session in a read-only folder. */
    atomic_bool is_immutable; /* SQLite must open the file without locks or a write-ahead log. */
    atomic_bool is_growing;   /* A game still writes it. Clearing this publishes `recovered_copy` and `caveat`. */
    failure caveat;           /* Says why the file may be incomplete. */
    struct api_connection *idle[API_IDLE_CONNECTIONS]; /* The connection pool, guarded by the api's lock. */
} api_source;

struct api {
    bool is_read_only;
    bool has_game;             /* If so, the game is the first source. */
    bool mcp_may_control_game; /* The game lets MCP clients use the tools that act on it. */
    atomic_bool is_interrupted;
    _Atomic uint64_t edits;                       /* Counts the times that a route has written to a file. */
    _Atomic int64_t next_ending_check_ns;         /* On the monotonic clock. INT64_MAX while a thread is checking. */
    os_mutex lock;                                /* Guards adding a source, and the connection pools. */
    os_mutex visiting;                            /* Held while a file is opened from a folder's list. */
    _Atomic size_t source_count;                  /* Storing it publishes the source that was added. */
    _Atomic int64_t ranges_taken;                 /* Counts the ranges of ids that have been handed out or passed. */
    api_source *_Atomic sources[API_MAX_SOURCES]; /* A server has closed ones among them: use sources_open there. */
    ARRAY_OF(api_source *) replaced;              /* Closed sources whose places have gone to others. */
    ARRAY_OF(char *) folders; /* Their files can be listed and opened. They do not change once requests run. */
    struct process_table *_Atomic processes; /* Storing it publishes the table. NULL while nothing serves the api. */
    _Atomic uint64_t process_changes;        /* Counts the changes that were seen in other processes. */
    atomic_int request_count;                /* A dropped process is freed only while no request is running. */
};

/* Adds a copy of `description`, with its own copies of the path and the label. Returns NULL on failure. The source
 * lasts as long as the api. */
api_source *sources_add(api *self, const api_source *description, failure *why);
/* Does what api_add_file does, and returns the source or NULL. */
api_source *sources_add_file(api *self, const char *path, bool is_visited, failure *why);
/* Lets go of the file. Requests that are running may still read it. */
void source_close(api *self, api_source *source);
/* Closes a file that has failed with `cause` because it is damaged or gone, so that the other sources are still shown.
 * Where it is not such a file, or there is no other, this passes the failure on to `why`. */
void source_close_or_fail(api *self, api_source *source, const failure *cause, failure *why);
/* Removes the recovered copies of closed sources, unless a request is running. */
void sources_remove_closed_copies(api *self);

typedef struct open_sources {
    size_t count;
    api_source *items[API_MAX_SOURCES];
} open_sources;

/* Returns them in the order of their ids, which a cursor over several files relies on. */
open_sources sources_open(api *self);
/* The first of them, or NULL. */
api_source *sources_first(api *self);
/* Whether the id was of a source that has been closed. */
bool sources_have_closed(api *self, int64_t id);
/* Those of them that the running request may see. One that another server relayed sees only the game. */
open_sources sources_visible(api *self);
/* Recovers each growing file whose game has ended since, so that it is not shown as running. */
void sources_notice_endings(api *self);
/* The open source that an id in the API belongs to, or NULL. */
api_source *source_of_id(api *self, int64_t id);

static inline bool source_is_game(const api_source *source)
{
    return source->label == NULL;
}

/* Appends the file's name without ".db", for a download's name to start with. */
void source_append_name(buffer *out, const api_source *source);

/* Returns what query_session does, with `begin_ns` and `now_ns` on the API's clock. The caller frees it. */
cJSON *source_describe(api *self, api_source *source, failure *why);

/* A read-only connection to a source, which one request at a time uses. */
typedef struct api_connection {
    db *file;
    api *owner;
    bool may_be_kept; /* It may be pooled. One to another game's file would keep that from being finished or removed. */
    int64_t until_ns; /* Statements fail after this time on the monotonic clock. */
} api_connection;

/* Returns a connection that is in a read transaction and has a time limit of ten seconds, or NULL on failure. */
api_connection *source_connect(api *self, api_source *source, failure *why);
/* Returns the connection to the pool, and passes its failure on to `why`. `connection` may be NULL. */
void source_disconnect(api_source *source, api_connection *connection, failure *why);
/* Gives the connection this long from now, in place of its ten seconds. */
void source_set_time_limit(db *file, int64_t duration_ns);
#define SOURCE_NO_TIME_LIMIT (INT64_MAX / 2)

#endif
