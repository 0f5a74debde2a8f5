/* What each world's drawing threads share with its tick. */
#ifndef RECORD_DRAW_DRAW_H
#define RECORD_DRAW_DRAW_H

#include "record/draw/inbox.h"

typedef enum draw_mode {
    DRAW_UNUSED, /* nothing has been drawn, so its ticks have nothing to record */
    DRAW_RECORDED,
    DRAW_LISTED, /* shapes also go to its inbox */
} draw_mode;

typedef struct drawn_world {
    _Atomic int mode; /* publishes nothing */
    _Atomic(draw_inbox *) inbox;
} drawn_world;

extern drawn_world drawn_worlds[WORLD_SLOTS];

#endif
