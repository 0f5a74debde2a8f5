/* A plugin that has a zone and a frame while it is being loaded. */
#include <tracy/TracyC.h>

__attribute__((constructor)) static void load(void)
{
    TracyCZoneN(zone, "plugin", 1);
    TracyCFrameMarkNamed("Shared");
    TracyCZoneEnd(zone);
}
