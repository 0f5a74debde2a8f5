/* Marks where Porthole's code begins, even inside a game that links it statically. The build links this file first. */
#include "server/os/symbols.h"

int os_own_code_begin(void)
{
    return 1; /* The two marks differ, so that no linker folds them into one. */
}
