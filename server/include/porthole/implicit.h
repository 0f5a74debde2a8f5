/* What the binding for Tracy's macros needs for a game that neither starts Porthole nor opens worlds. The state is in
 * the library so that a game and its plugins share it. This is not for games to use, and porthole.h leaves it out. */
#ifndef PORTHOLE_IMPLICIT_H
#define PORTHOLE_IMPLICIT_H

#include "porthole.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Starts an implicit session, which is one that a later ph_start ends and replaces, and that stops at exit except on
 * Windows. Unless `may_restart` is set, it does so only if Porthole has never been started. It waits, for a few seconds
 * at most, for another thread that is starting one. Returns PH_ERROR_STATE, with no ph_last_error, where it was not for
 * this call to start. May block. */
PH_API ph_status ph_start_implicit_(const char *app, bool may_restart);
/* Stops the session if it is an implicit one. May block. */
PH_API void ph_stop_implicit_(void);

/* Gives the open world of this name, and opens it if there is none. A failure is a warning. May block. */
PH_API ph_world ph_world_named_(const char *name);

#ifdef __cplusplus
}
#endif

#endif
