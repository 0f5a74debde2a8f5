/* Marks where Porthole's code ends. The build links this file last. */
#include "server/os/own_code.h"

#ifdef _MSC_VER
__declspec(allocate(".text$porthole_z")) const char os_own_code_end[] = {2};
#else
int os_own_code_end(void)
{
    return 2;
}
#endif
