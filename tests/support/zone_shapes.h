/* For unit tests: the running game's zones as text, and a session file that refuses commits. */
#ifndef SUPPORT_ZONE_SHAPES_H
#define SUPPORT_ZONE_SHAPES_H

#include "support/game.h"

/* Flushes, and gives the zones of the tracks with this name, such as "frame(load! draw[text]...)". Children are in
 * brackets, "!" marks a zone that was cut short and "..." an open one. It lasts until the next call. */
const char *zone_shapes(const char *track_name);
/* The same for a file. */
const char *zone_shapes_in(const char *path, const char *track_name);

/* While this is on, each of the writer's commits fails and is rolled back, so the journal fills. */
void fail_commits(bool is_on);

#endif
