/* For the drawing tests: seeded scenes, and digests by which a draw list and a stored frame can be compared. */
#ifndef SUPPORT_DRAWN_H
#define SUPPORT_DRAWN_H

#include "support/game.h"

extern const ph_view test_view;

/* Of every number, colour and text in the list, whatever their order. 0 for an empty one. */
uint64_t list_digest(const ph_draw_list *list);
/* The same for what the geometry route gives for a tick, seen with test_view. */
uint64_t stored_digest(ph_world world, int64_t tick);
/* One shape of any kind with random modifiers, or now and then a change to anchors, groups or the channel. */
void draw_at_random(ph_world world, ph_draw_channel channel, uint64_t *seed);

#endif
