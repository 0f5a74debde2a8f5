/* A queue of packets with added delay and loss. */
#include "net/connection.h"

#include <string.h>

void connection_open(connection *link, ph_world world, uint64_t seed)
{
    link->world = world;
    link->random = seed;
}

void connection_send(connection *link, packet_kind kind, const void *body, size_t size)
{
    int slot = (link->first + link->count) % MAX_HELD_PACKETS;
    packet *out = &link->held[slot];
    link->sent++;
    if (size > sizeof out->body || link->count == MAX_HELD_PACKETS) {
        link->lost++;
        PH_EVENT(ph_in(link->world), "Network", "Send", PH_ERROR, "Dropped a packet: %s",
                 size > sizeof out->body ? "it is too long" : "the send queue is full");
    } else if (!packet_is_reliable(kind) && random_unit(&link->random) < ph_variable_double(&tuning.link_loss) / 100) {
        link->lost++;
    } else {
        out->kind = kind;
        out->size = (uint32_t)size;
        memcpy(&out->body, body, size);
        link->due_s[slot] = link->now_s + ph_variable_double(&tuning.link_delay) / 1000;
        link->count++;
    }
}

const packet *connection_take_due(connection *link, double now_s)
{
    const packet *oldest = &link->held[link->first];
    link->now_s = now_s;
    if (link->count == 0 || link->due_s[link->first] > now_s + 1e-6) {
        return NULL;
    }
    link->first = (link->first + 1) % MAX_HELD_PACKETS;
    link->count--;
    return oldest;
}

void connection_describe(const connection *link, ph_snapshot *snapshot)
{
    double loss = link->sent > 0 ? (double)link->lost / link->sent : 0;
    ph_snap_number(snapshot, "Added delay (ms)", ph_variable_double(&tuning.link_delay));
    ph_snap_number(snapshot, "Packets sent", link->sent);
    ph_snap_ratio(snapshot, "Packets lost", loss, NULL);
    ph_snap_severity(snapshot, loss > 0.1 ? PH_WARNING : PH_INFO);
}
