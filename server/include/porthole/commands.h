/* Commands, variables, object actions, time control, plugin pages and read-back. Part of porthole.h. */
#ifndef PORTHOLE_COMMANDS_H
#define PORTHOLE_COMMANDS_H

#endif
