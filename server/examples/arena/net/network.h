/* Carries packets between processes, with ENet. It uses the loopback address only. */
#ifndef ARENA_NETWORK_H
#define ARENA_NETWORK_H

#include "net/client.h"

typedef struct network network;

/* These two say why they failed, and return NULL. A `port` of 0 becomes the one that the system picked. */
network *network_listen(int *port);
network *network_connect(int port, int *seat_index);
void network_close(network *net);
void network_carry_for_server(network *net, server *host, double now_s);
void network_carry_for_client(network *net, client *player, double now_s);

#endif
