/* Fatal signals. */
#include "os/crash.h"

void os_crash_prepare_thread(void)
{
}
