/* Turns values into bytes and back, for packets and saves. One function describes a layout for both directions. */
#ifndef ARENA_WIRE_H
#define ARENA_WIRE_H

#include "game/game.h"

enum { WIRE_CAPACITY = 1200 }; /* fits in one UDP datagram */

typedef struct wire {
    uint8_t bytes[WIRE_CAPACITY];
    size_t size;    /* how many bytes there are */
    size_t read_at; /* how many have been read */
    bool reading;
    bool failed; /* it was too short or too long, or a value was out of range */
} wire;

void wire_bytes(wire *io, void *bytes, size_t size);
/* Takes as few bytes as the range needs. */
void wire_int(wire *io, int32_t *value, int32_t least, int32_t most);
void wire_float(wire *io, float *value);
void wire_bool(wire *io, bool *value);
void wire_input(wire *io, input *it);
void wire_state(wire *io, game_state *state);

#endif
