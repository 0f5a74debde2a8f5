/* The authority: it runs every stage, takes input from clients and sends them the result. */
#ifndef ARENA_SERVER_H
#define ARENA_SERVER_H

#include "debug/debug.h"
#include "game/save.h"
#include "net/online.h"

#include <porthole_ping.h>

enum { SEAT_COUNT = 4, INPUT_HISTORY = 256, INPUTS_PER_PACKET = 4, TICKS_PER_STATE = 3 };

typedef struct state_header {
    int32_t number; /* counts up, so a gap is a lost packet */
    int32_t frame;
    int32_t used_input;
    int32_t clock_ms;
    float time_scale; /* 0 while paused */
} state_header;

void wire_state_header(wire *io, state_header *header);

/* A place for one client. Seat n plays bot n. */
typedef struct seat {
    bool taken;
    connection link;
    backend backend;
    input inputs[INPUT_HISTORY];      /* by sequence number, wrapping */
    int32_t newest_input, used_input; /* sequence numbers, from 1 */
} seat;

typedef struct server {
    game sim; /* first, so that a stage can get from it to the server */
    seat seats[SEAT_COUNT];
    saves saves;
    uint64_t seed;
    double now_s; /* runs on while the game is paused */
    int32_t ticks;
    ph_ping_server *pings;
    inspector inspector;
} server;

/* `host` starts out zeroed. */
void server_open(server *host, uint64_t seed, bug fault);
void server_close(server *host);
/* The seat that a new client gets, or NOBODY if all are taken. */
int server_join(server *host);
void server_leave(server *host, int index);
void server_receive(server *host, int index, wire *in);
/* What goes on even while the game is paused. */
void server_update(server *host, double now_s, double time_scale);
void server_step(server *host);

#endif
