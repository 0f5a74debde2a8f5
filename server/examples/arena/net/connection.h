/* One direction of the link between the server and a client. It holds packets back and loses some, as a network
 * would; whoever carries them, in this process or over ENet, takes them out when they are due. */
#ifndef ARENA_CONNECTION_H
#define ARENA_CONNECTION_H

#include "game/wire.h"

enum { MAX_DELAY_MS = 1000, MAX_HELD_PACKETS = 384 };

typedef enum packet_kind {
    PACKET_STATE,   /* to a client: a state_header, then the game's state */
    PACKET_INPUT,   /* to the server: the newest few inputs */
    PACKET_REQUEST, /* to the server, for an online service */
    PACKET_REPLY,
    PACKET_PING,    /* either way: the ping module's own bytes */
    PACKET_COMMAND, /* either way: a forwarded command, or its answer */
    PACKET_KIND_COUNT
} packet_kind;

typedef struct packet {
    wire data;
    bool reliable;
    double due_s;
} packet;

typedef struct connection {
    ph_world world;
    uint64_t random;
    double now_s;
    packet held[MAX_HELD_PACKETS];
    int first, count;
    int sent, lost;
} connection;

void connection_open(connection *link, ph_world world, uint64_t seed);
/* Starts a packet, to be filled with the wire functions. */
wire packet_begin(packet_kind kind);
void connection_send(connection *link, const wire *data, bool reliable);
/* Sends bytes that another module made, reliably. */
void connection_send_bytes(connection *link, packet_kind kind, const void *bytes, size_t size);
/* The next packet that has waited long enough, ready to be read, or NULL. It lasts until the next send. */
packet *connection_take_due(connection *link, double now_s);
void connection_describe(const connection *link, ph_snapshot *snapshot);

#endif
