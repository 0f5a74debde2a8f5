/* Text logs. Part of porthole.h. */
#ifndef PORTHOLE_LOGS_H
#define PORTHOLE_LOGS_H

#endif
