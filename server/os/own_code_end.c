/* Marks where Porthole's code ends. The build links this file last. */
#include "server/os/own_code.h"

#ifdef _MSC_VER
#pragma code_seg(".text$porthole_z")
#endif

static int mark_end(void)
{
    return 2;
}

int (*const os_own_code_end)(void) = mark_end;
