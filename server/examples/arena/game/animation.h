/* The blend tree's nodes, and what it keeps for each bot. */
#ifndef ARENA_ANIMATION_H
#define ARENA_ANIMATION_H

#include <porthole.h>

/* A node's children follow one another. */
enum {
    NODE_LIFE,
    NODE_ACTION,
    NODE_DEAD,
    NODE_CARRY,
    NODE_AIM,
    NODE_RELOAD,
    NODE_LOCOMOTION,
    NODE_IDLE,
    NODE_RUN,
    NODE_SPRINT,
    NODE_COUNT
};

typedef struct pose {
    double stride_m; /* how far the left foot is ahead, and the right one behind */
    double gun_turn; /* radians away from the aim */
} pose;

typedef struct animation {
    bool started;
    double phase;
    double weights[NODE_COUNT]; /* each node's share of its parent */
    pose pose;
} animation;

void animation_describe(ph_snapshot *snapshot, const animation *it);

#endif
