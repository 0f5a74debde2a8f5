/* The REST API with no sockets: a request in, a response out. Any thread in the C locale may call it.
 *
 * The HTTP server, MCP and the command-line tool all go through it. An api shows a list of sources: the running game,
 * session files, imports and other processes. */
#ifndef API_API_H
#define API_API_H

#include "server/api/transport.h"
#include "storage/base/buffer.h"
#include "storage/base/json.h"

#define API_PREFIX "/api/v1"
#define API_MAX_BODY_BYTES ((size_t)1 << 20)
#define API_MAX_UPLOAD_BYTES ((uint64_t)2 << 30)

typedef struct api api;

/* A request as a front end hands it in. The api only borrows its pointers. */
typedef struct api_request {
    const char *method;
    const char *path;  /* Decoded, and without API_PREFIX, as in "/status". */
    const char *query; /* Still encoded, and without the "?". It may be NULL. */
    const char *body;
    size_t body_size;
    const char *upload_path;               /* It replaces `body` for a route that takes a file. */
    bool (*has_client_left)(void *client); /* Optional. A long job gives up once this is true. */
    void *client;
} api_request;

typedef struct api_response {
    int status;
    const char *media_type;
    buffer download_name; /* If not empty, the browser should save the body under this name, which is any UTF-8. */

    /* The body is in one of these four. Freeing the response frees, removes or closes it. */
    cJSON *json;
    buffer body;
    buffer file_path; /* The path of a temporary file. */
    FILE *stream;     /* A temporary file that has no name, and so cannot outlive the process. */
} api_response;

/* Returns an api with no sources, or NULL if memory runs out. With `read_only`, it refuses every route that changes
 * something. */
api *api_create(bool read_only);
/* Shows the running game: its session, and the routes that reach into it. Call it before any other file is added. */
bool api_add_game(api *self, failure *why);
/* Shows a session file, after recovering it if its game was killed. */
bool api_add_file(api *self, const char *path, failure *why);
/* Lets clients list and open the files of a folder, as they can those beside a game's. Call it before any request. */
bool api_add_folder(api *self, const char *path, failure *why);
/* Lets the api reach other servers. If it has a game, it announces that at `url` and looks for other games on this
 * machine, its neighbours. `token` is this server's own, or NULL. */
void api_meet_processes(api *self, const api_transport *transport, const char *url, const char *token);
/* Removes the announcement, so that neighbours stop asking this server. */
void api_withdraw_announcement(api *self);
/* Undoes api_meet_processes. Call it after api_interrupt, once no request is running. */
void api_leave_processes(api *self);
/* Makes running and later requests give up soon, and ends every api_wait_for_change. */
void api_interrupt(api *self);
/* No request may be running. `self` may be NULL. */
void api_destroy(api *self);

/* Runs a request and always fills in `response`, with an error if it failed. Free that with api_response_free. */
void api_handle(api *self, const api_request *request, api_response *response);
/* Checks the method and path before the body is read. `*upload_bytes` becomes the size limit if the route's body is a
 * file, and 0 if it is JSON of up to API_MAX_BODY_BYTES. */
bool api_admit(const api *self, const api_request *request, uint64_t *upload_bytes, failure *why);
/* Fills in the HTTP status and the JSON error body for a failure. */
void api_respond_failure(api_response *response, const failure *why);
/* The kind of failure that an error's `code` stands for. */
failure_kind api_failure_of_code(const char *code);
void api_response_free(api_response *response);

/* Returns the revision, which grows with each commit, once it differs from `seen` or when the time is up. While
 * anyone waits here, the game's writer commits every frame or so rather than ten times a second. */
uint64_t api_wait_for_change(api *self, uint64_t seen, int64_t timeout_ns);

#endif
