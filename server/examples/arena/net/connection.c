/* A queue of packets with added delay and loss. */
#include "net/connection.h"

void connection_open(connection *link, ph_world world, uint64_t seed)
{
    link->world = world;
    link->random = seed;
    link->first = link->count = link->sent = link->lost = 0;
}

wire packet_begin(packet_kind kind)
{
    return (wire){.bytes = {(uint8_t)kind}, .size = 1};
}

void connection_send(connection *link, const wire *data, bool reliable)
{
    link->sent++;
    if (data->failed || link->count == MAX_HELD_PACKETS) {
        link->lost++;
        PH_EVENT(ph_in(link->world), "Network", "Send", PH_ERROR, "Dropped a packet: %s",
                 data->failed ? "it is too long, or holds a value out of range" : "the send queue is full");
    } else if (!reliable && random_unit(&link->random) < ph_variable_double(&tuning.link_loss) / 100) {
        link->lost++;
    } else {
        packet *slot = &link->held[(link->first + link->count++) % MAX_HELD_PACKETS];
        *slot = (packet){*data, reliable, link->now_s + ph_variable_double(&tuning.link_delay) / 1000.0};
        slot->data.reading = true;
    }
}

void connection_send_bytes(connection *link, packet_kind kind, const void *bytes, size_t size)
{
    wire out = packet_begin(kind);
    wire_bytes(&out, (void *)bytes, size);
    connection_send(link, &out, true);
}

packet *connection_take_due(connection *link, double now_s)
{
    packet *oldest = &link->held[link->first];
    link->now_s = now_s;
    if (link->count == 0 || oldest->due_s > now_s + 1e-6) {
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
