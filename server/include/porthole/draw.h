/* Visual logs and node trees. Part of porthole.h. */
#ifndef PORTHOLE_DRAW_H
#define PORTHOLE_DRAW_H

#endif
