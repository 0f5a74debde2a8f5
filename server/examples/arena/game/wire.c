/* The byte layout of the game's state. Every value is checked as it is read, so what was read is safe to index with. */
#include "game/wire.h"

#include <string.h>

void wire_bytes(wire *io, void *bytes, size_t size)
{
    size_t room = io->reading ? io->size - io->read_at : WIRE_CAPACITY - io->size;
    if (size > room) {
        io->failed = true;
    } else if (io->reading) {
        memcpy(bytes, io->bytes + io->read_at, size);
        io->read_at += size;
    } else {
        memcpy(io->bytes + io->size, bytes, size);
        io->size += size;
    }
}

/* Little-endian, in as many bytes as `most` has. */
static uint32_t wire_bits(wire *io, uint32_t bits, uint32_t most)
{
    uint32_t result = 0;
    for (int shift = 0; shift < 32 && most >> shift != 0; shift += 8) {
        uint8_t byte = (uint8_t)(bits >> shift);
        wire_bytes(io, &byte, 1);
        result |= (uint32_t)byte << shift;
    }
    io->failed |= result > most;
    return io->failed ? 0 : result;
}

void wire_int(wire *io, int32_t *value, int32_t least, int32_t most)
{
    uint32_t offset = wire_bits(io, (uint32_t)*value - (uint32_t)least, (uint32_t)most - (uint32_t)least);
    if (io->reading) {
        *value = (int32_t)(offset + (uint32_t)least);
    }
}

void wire_float(wire *io, float *value)
{
    uint32_t bits;
    memcpy(&bits, value, sizeof bits);
    bits = wire_bits(io, bits, UINT32_MAX);
    if (io->reading) {
        memcpy(value, &bits, sizeof bits);
        io->failed |= !isfinite(*value);
    }
}

void wire_bool(wire *io, bool *value)
{
    *value = wire_bits(io, *value, 1) != 0;
}

void wire_input(wire *io, input *it)
{
    wire_float(io, &it->move_x);
    wire_float(io, &it->move_y);
    wire_float(io, &it->aim);
    wire_bool(io, &it->fire);
}

static void wire_bot(wire *io, bot *it)
{
    wire_float(io, &it->x);
    wire_float(io, &it->y);
    wire_float(io, &it->vx);
    wire_float(io, &it->vy);
    wire_int(io, &it->team, 0, TEAM_COUNT - 1);
    wire_int(io, &it->health, 0, FULL_HEALTH);
    wire_int(io, &it->clip, 0, CLIP_SIZE);
    wire_int(io, &it->ammo, 0, FULL_AMMO);
    wire_int(io, &it->kills, 0, INT32_MAX);
    wire_int(io, &it->deaths, 0, INT32_MAX);
    wire_int(io, &it->cooldown_frames, 0, UINT8_MAX);
    wire_int(io, &it->reload_frames, 0, UINT8_MAX);
    wire_int(io, &it->respawn_frames, 0, UINT16_MAX);
    wire_int(io, &it->haste_frames, 0, UINT16_MAX);
    wire_bool(io, &it->visible);
    wire_bool(io, &it->invulnerable);
    wire_bool(io, &it->has_player);
    wire_input(io, &it->input);
}

static void wire_shot(wire *io, shot *it)
{
    wire_int(io, &it->frames_left, 0, UINT8_MAX);
    if (it->frames_left > 0) {
        wire_float(io, &it->x);
        wire_float(io, &it->y);
        wire_float(io, &it->vx);
        wire_float(io, &it->vy);
        wire_int(io, &it->owner, 0, BOT_COUNT - 1);
    }
}

void wire_state(wire *io, game_state *state)
{
    wire_int(io, &state->round, 0, INT32_MAX);
    wire_int(io, &state->phase, 0, PHASE_COUNT - 1);
    wire_int(io, &state->phase_frames, 0, UINT16_MAX);
    for (int i = 0; i < TEAM_COUNT; i++) {
        wire_int(io, &state->scores[i], 0, UINT16_MAX);
    }
    for (int i = 0; i < BOT_COUNT; i++) {
        wire_bot(io, &state->bots[i]);
    }
    for (int i = 0; i < MAX_SHOTS; i++) {
        wire_shot(io, &state->shots[i]);
    }
    for (int i = 0; i < ITEM_COUNT; i++) {
        wire_int(io, &state->item_wait_frames[i], 0, UINT16_MAX);
    }
}
