/* Marks where Porthole's code begins, even inside a game that links it statically. The build links this file first. */
#include "server/os/own_code.h"

#ifdef _MSC_VER
#pragma code_seg(".text$porthole_a")
#endif

static int mark_begin(void)
{
    return 1; /* The two marks differ, so that no linker folds them into one. */
}

int (*const os_own_code_begin)(void) = mark_begin;
