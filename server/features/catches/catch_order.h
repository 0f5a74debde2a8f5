/* How `porthole catch` talks to the game that it runs. An environment variable holds a JSON object with `field`, and
 * perhaps `object`, `world` and `frame`. Each process that starts Porthole under it adds its session's path, as a line,
 * to the file that `reply` names. */
#ifndef CATCHES_CATCH_ORDER_H
#define CATCHES_CATCH_ORDER_H

#define CATCH_ORDER_VARIABLE "PORTHOLE_CATCH"

#endif
