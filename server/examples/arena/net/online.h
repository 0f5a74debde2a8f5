/* A small online layer: each client signs in, finds the match, joins the lobby and then keeps in touch, by
 * requests to the server that can be slow or get lost. */
#ifndef ARENA_ONLINE_H
#define ARENA_ONLINE_H

#include "net/connection.h"

typedef enum service_kind {
    SERVICE_IDENTITY,
    SERVICE_MATCHMAKING,
    SERVICE_LOBBY,
    SERVICE_PRESENCE,
    SERVICE_STATS,
    SERVICE_LEADERBOARD,
    SERVICE_COUNT
} service_kind;

/* The client's side of one service, which has at most one request under way. */
typedef struct service {
    service_kind kind;
    const game *sim;
    int32_t request_id; /* of the latest request */
    bool waiting, timed_out;
    int answers, failures;
    double sent_s, next_s, latency_s;
    ph_span span;
} service;

/* The server's side: the requests of one client that it is working on. */
typedef struct backend {
    int32_t request_ids[SERVICE_COUNT]; /* 0 where there is none */
    double ready_s[SERVICE_COUNT];
} backend;

void online_open(service services[SERVICE_COUNT], const game *sim);
void online_update(service services[SERVICE_COUNT], connection *link);
void online_receive_reply(service services[SERVICE_COUNT], wire *in, double now_s);

void backend_open(const game *sim);
void backend_receive_request(backend *work, wire *in, connection *link);
void backend_update(backend *work, connection *link);

#endif
