/* The write trace. Part of porthole.h. */
#ifndef PORTHOLE_TRACE_H
#define PORTHOLE_TRACE_H

#endif
