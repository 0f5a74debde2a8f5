/* Connects Porthole's ping module to this game's network, raycast and bots. */
#ifndef ARENA_PINGS_H
#define ARENA_PINGS_H

#include "net/client.h"

void pings_open_server(server *host);
void pings_update_server(server *host);
void pings_open_client(client *player);
void pings_update_client(client *player);

static inline ph_vec3 ping_vec(cpVect at)
{
    return (ph_vec3){(float)at.x, (float)at.y, 0};
}

#endif
