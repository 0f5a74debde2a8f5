/* Marks where Porthole's code begins, even inside a game that links it statically. The build links this file first. */
#include "server/os/own_code.h"

#ifdef _MSC_VER
__declspec(allocate(".text$porthole_a")) const char os_own_code_begin[] = {1};
#else
int os_own_code_begin(void)
{
    return 1; /* The two marks differ, so that no linker folds them into one. */
}
#endif
