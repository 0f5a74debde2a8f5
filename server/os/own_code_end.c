/* Marks where Porthole's code ends. The build links this file last. */
#include "server/os/symbols.h"

int os_own_code_end(void)
{
    return 2;
}
