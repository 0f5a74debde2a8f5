/* A player's copy of the game. It runs ahead of the server on its own input, and is corrected by each state. */
#ifndef ARENA_CLIENT_H
#define ARENA_CLIENT_H

#include "game/camera.h"
#include "game/online.h"
#include "net/server.h"

typedef struct client {
    game sim; /* first, so that a stage can get from it to the client */
    connection link;
    service services[SERVICE_COUNT];
    camera camera;
    const input *controls;       /* a person's; NULL lets the bot's brain play */
    input inputs[INPUT_HISTORY]; /* by sequence number, wrapping */
    int32_t newest_input;
    state_packet server; /* the latest to arrive */
    bool joined, has_new_state, server_lost;
    double server_clock_offset_s;
    double correction_m; /* how far the latest state moved the player's bot */
    cpVect crosshair;
    ph_ping_client *pings;
    double pinged_s;
    int burst_left; /* how many more pings the ping.burst command has to send */
    inspector inspector;
} client;

/* `player` starts out zeroed. */
void client_open(client *player, int seat_index, uint64_t seed);
void client_close(client *player);
void client_lose_server(client *player);
void client_receive(client *player, const packet *in);
/* What goes on even while the game is paused. */
void client_update(client *player);
void client_step(client *player);

/* pings.c */
void pings_open_client(client *player);
void pings_update_client(client *player);
/* debug/cheats.c */
void cheats_open_client(client *player, bool server_is_remote);

#endif
