/* A block is a run of one track's events, with the zones that were open before them. So each can be read alone, and a
 * zone is found whole in the block in which it ends. This has its packed form, and the walk from events to zones. */
#ifndef PROFILE_ZONE_BLOCK_H
#define PROFILE_ZONE_BLOCK_H

#include "storage/features/profile/packed.h"
#include "storage/features/profile/zone.h"

enum { ZONE_BLOCK_MAX_EVENTS = 65536 };
#define ZONE_MAX_TIME_NS (INT64_C(1) << 60)

/* Zeroed, a block is empty. */
typedef struct zone_block {
    int64_t from_ns; /* The first event's time counts from here. */
    int64_t last_ns;
    buffer opening; /* The zones that are open at from_ns, as zone_walk_save gives them. */
    ARRAY_OF(uint64_t) events;
    buffer extras; /* What the events with notes or processor time carry, in their order. */
} zone_block;

static inline uint32_t zone_event_code(uint64_t event)
{
    return (uint32_t)(event & 0xFFFF);
}

static inline int64_t zone_event_delta_ns(uint64_t event)
{
    return (int64_t)(event >> 16);
}

void zone_block_pack(packer *codec, const zone_block *self, bool is_compressed, buffer *out);
/* Set `from_ns` first. This checks that the events nest, which a walk relies on. */
bool zone_block_unpack(packer *codec, bytes in, zone_block *self);
/* These return false when memory runs out. Joining appends the events of the block that follows. */
bool zone_block_copy(zone_block *self, const zone_block *other);
bool zone_block_join(zone_block *self, const zone_block *next);
void zone_block_free(zone_block *self);

/* These write the extras of an event. `new_site` renames the zone, unless it is 0. */
void zone_notes_encode(const zone_notes *notes, uint32_t new_site, buffer *out);
void zone_cpu_time_encode(const zone_cpu_time *reading, buffer *out);
/* Sets the members that are present. The text points into `in`. */
void zone_notes_decode(bytes *in, zone_notes *notes, uint32_t *new_site);

/* ---- Walking ---- */

typedef struct open_zone {
    uint32_t site;
    bool has_notes; /* Without it, the last two members are not set. */
    int64_t begin_ns;
    int64_t children_ns;
    uint32_t new_site;
    zone_notes notes;
} open_zone;

/* It is large, so it belongs on the heap. Its texts point into the block. */
typedef struct zone_walk {
    const uint64_t *next;
    const uint64_t *end;
    bytes extras;
    int64_t time_ns;
    uint32_t depth;
    uint32_t max_depth;
    bool has_objects;       /* Some zone so far has had an object. */
    zone_cpu_time cpu_time; /* The latest reading. */
    open_zone stack[ZONE_MAX_DEPTH];
} zone_walk;

/* Corrupt input fails `extras`, here or at a later step. */
void zone_walk_start(zone_walk *self, const zone_block *block);
/* Appends the open zones, as the opening of a block that starts at the walk's time. */
void zone_walk_save(const zone_walk *self, buffer *out);
/* The slow path of zone_walk_step. */
void zone_walk_take_extras(zone_walk *self, uint32_t code);

/* Takes the next event, of which there must be one, and returns its code. A zone that it ends is stack[depth]. */
static inline uint32_t zone_walk_step(zone_walk *self)
{
    uint32_t code = zone_event_code(*self->next);
    self->time_ns += zone_event_delta_ns(*self->next++);
    if (code >= ZONE_FIRST_SITE) {
        open_zone *begun = &self->stack[self->depth++];
        begun->site = code;
        begun->has_notes = false;
        begun->begin_ns = self->time_ns;
        begun->children_ns = 0;
        if (self->depth > self->max_depth) {
            self->max_depth = self->depth;
        }
    } else if (code > ZONE_CODE_CUT_SHORT) {
        zone_walk_take_extras(self, code);
    } else if (--self->depth > 0) {
        self->stack[self->depth - 1].children_ns += self->time_ns - self->stack[self->depth].begin_ns;
    }
    return code;
}

static inline bool zone_code_is_end(uint32_t code)
{
    return code <= ZONE_CODE_CUT_SHORT;
}

static inline uint32_t open_zone_site(const open_zone *self)
{
    return self->has_notes && self->new_site != 0 ? self->new_site : self->site;
}

/* Returns the zone that the last step ended, which gave `code`. */
zone zone_walk_ended(const zone_walk *self, uint32_t code);
/* Takes the innermost zone off the stack, as one that is still open at `now_ns`. */
zone zone_walk_pop_open(zone_walk *self, int64_t now_ns);

#endif
