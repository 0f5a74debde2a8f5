/* Thread names, for a game that includes only this header to set them. */
#ifndef PORTHOLE_TRACY_SYSTEM_HPP
#define PORTHOLE_TRACY_SYSTEM_HPP

#include "../tracy/TracyC.h"

namespace tracy
{

inline void SetThreadName(const char *name)
{
    (void)name;
    TracyCSetThreadName(name)
}

inline void SetThreadNameWithHint(const char *name, int32_t /* group */)
{
    SetThreadName(name);
}

} // namespace tracy

#endif
