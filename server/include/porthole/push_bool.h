/* Gives Porthole's headers the standard bool, true and false, until pop_bool.h.
 *
 * Older C games define their own, often as an int. <stdbool.h> would silently replace it, and the game's structs would
 * then have another layout in the files that include Porthole. So such a game gets its definitions back. A macro from
 * an earlier header is noticed here. A typedef, or a definition that comes later, needs PORTHOLE_OWN_BOOL.
 *
 * Macros are expanded in the game's code, so they use _Bool, 0 and 1. There is no include guard, by design. */
#ifndef __cplusplus
#if defined(bool) || defined(PORTHOLE_OWN_BOOL)
#define PH_BOOL_IS_PUSHED_
#pragma push_macro("bool")
#pragma push_macro("true")
#pragma push_macro("false")
#undef bool
#undef true
#undef false
#define bool _Bool
#define true 1
#define false 0
#else
#include <stdbool.h>
#endif
#endif
