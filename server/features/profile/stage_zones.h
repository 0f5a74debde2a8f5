/* Shows the write trace's stages as zones, on each thread that is in them. */
#ifndef PROFILE_STAGE_ZONES_H
#define PROFILE_STAGE_ZONES_H

#include "porthole.h"

/* A stage has been opened. No thread is in it yet. */
void stage_zones_open(ph_stage stage, const char *name);
/* The calling thread enters or leaves an open stage. */
void stage_zones_enter(ph_stage stage);
void stage_zones_leave(ph_stage stage);
/* The stage ends. The calling thread leaves it now, and other threads when they next enter or leave one. */
void stage_zones_close(ph_stage stage);

#endif
