/* A stand-in for a platform's online services: each client signs in, finds the match, joins the lobby and then keeps
 * in touch, by requests that can be slow or get lost. */
#ifndef ARENA_ONLINE_H
#define ARENA_ONLINE_H

#include "game/game.h"

typedef enum service_kind {
    SERVICE_IDENTITY,
    SERVICE_MATCHMAKING,
    SERVICE_LOBBY,
    SERVICE_PRESENCE,
    SERVICE_STATS,
    SERVICE_LEADERBOARD,
    SERVICE_COUNT
} service_kind;

/* It has at most one request under way. */
typedef struct service {
    service_kind kind;
    game *sim;
    bool waiting, is_lost; /* the request under way */
    bool timed_out;        /* the last one that ended */
    int answers, failures;
    double sent_s, latency_s;
    double next_s; /* when its request ends, or the next one starts */
    ph_span span;
} service;

void online_open(service services[SERVICE_COUNT], game *sim);
void online_update(service services[SERVICE_COUNT], double now_s);
/* The server's part. */
void online_open_lobby(game *sim);

#endif
