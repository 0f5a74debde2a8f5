/* One direction of the link between the server and a client. It holds packets back and loses some, as a network
 * would; whoever carries them, in this process or over ENet, takes them out when they are due. */
#ifndef ARENA_CONNECTION_H
#define ARENA_CONNECTION_H

#include "net/packet.h"

enum { MAX_HELD_PACKETS = 384 };

typedef struct connection {
    ph_world world;
    uint64_t random;
    double now_s;
    packet held[MAX_HELD_PACKETS];
    double due_s[MAX_HELD_PACKETS];
    int first, count;
    int sent, lost;
} connection;

/* States and inputs can get lost, as a newer one soon follows. */
static inline bool packet_is_reliable(packet_kind kind)
{
    return kind == PACKET_PING || kind == PACKET_COMMAND;
}

/* `link` starts out zeroed. */
void connection_open(connection *link, ph_world world, uint64_t seed);
void connection_send(connection *link, packet_kind kind, const void *body, size_t size);
/* The next packet that has waited long enough, or NULL. It lasts until the next send. */
const packet *connection_take_due(connection *link, double now_s);
void connection_describe(const connection *link, ph_snapshot *snapshot);

#endif
