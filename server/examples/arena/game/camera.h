/* A client's camera: a weighted blend of modes, each of which wants its own view. */
#ifndef ARENA_CAMERA_H
#define ARENA_CAMERA_H

#include "game/game.h"

typedef enum camera_mode { CAMERA_OVERVIEW, CAMERA_FOLLOW, CAMERA_COMBAT, CAMERA_DEATH, CAMERA_MODE_COUNT } camera_mode;

typedef struct camera {
    camera_mode mode;
    double weights[CAMERA_MODE_COUNT]; /* they add up to 1 */
    int calm_frames;                   /* since an enemy was last in sight */
    uint64_t subject;                  /* an object to look at in place of the player, for subject_frames more */
    int subject_frames;
    cpVect centre;
    double height_m; /* how much of the level fits from top to bottom */
    ph_span span;
} camera;

void camera_open(camera *view, const game *sim);
void camera_look_at(camera *view, uint64_t object);
void camera_update(camera *view, const game *sim);

#endif
