/* Suspends a thread so that the process cannot exit meanwhile.
 *
 * ExitProcess ends all other threads. If its caller were being suspended just then, nothing would resume it. It takes
 * the lock of the process's environment block first, so that is held while a thread is suspended. */
#include "server/os/win32_suspend.h"

#include <stdatomic.h>

typedef void NTAPI lock_call(void);

static lock_call *_Atomic acquire;
static lock_call *_Atomic release;

void win32_prepare_to_suspend(void)
{
    acquire = (lock_call *)win32_find_function(L"ntdll.dll", "RtlAcquirePebLock");
    release = (lock_call *)win32_find_function(L"ntdll.dll", "RtlReleasePebLock");
}

DWORD win32_suspend(HANDLE thread)
{
    atomic_load (&acquire)();
    DWORD earlier_count = SuspendThread(thread);
    if (earlier_count == (DWORD)-1) {
        atomic_load (&release)();
    }
    return earlier_count;
}

void win32_resume(HANDLE thread)
{
    ResumeThread(thread);
    atomic_load (&release)();
}

bool win32_is_wine(void)
{
    return win32_find_function(L"ntdll.dll", "wine_get_version") != NULL;
}

bool win32_has_wine_watchpoints(void)
{
    return win32_is_wine() && strcmp(os_environment(WIN32_WINE_WATCHPOINTS), "1") == 0;
}
