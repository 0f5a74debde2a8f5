/* Starts Porthole at the first use of one of Tracy's macros, and on Windows stops it at exit.
 * Elsewhere the library does that itself.
 *
 * Starting on first use, and not on loading, lets a game's own ph_start come first. */
#include <porthole/implicit.h>
#include <tracy/TracyC.h>

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#endif

/* These order no other memory. */
static atomic_bool is_manual;
static atomic_bool has_tried; /* A start on first use is over, whatever came of it. */
static const char *_Atomic given_name;

static const char *program_name(char *room, size_t size);

/* The game has no code that would say where its dashboard is, or why it has none. */
static void start(bool may_restart)
{
    int error = errno;
    char room[1024];
    const char *name = atomic_load(&given_name);
    ph_status status = ph_start_implicit_(name != NULL ? name : program_name(room, sizeof room), may_restart);
    if (status == PH_OK && *ph_url() != '\0') {
        fprintf(stderr, "Porthole: the dashboard is at %s\n", ph_url());
    } else if (status != PH_OK && status != PH_ERROR_STATE) {
        fprintf(stderr, "Porthole did not start: %s\n", ph_last_error());
    }
    errno = error;
}

#ifdef _WIN32

enum { DLL_PATIENCE_MS = 1000 };

static const char *program_name(char *room, size_t size)
{
    wchar_t path[MAX_PATH + 1] = {0};
    GetModuleFileNameW(NULL, path, MAX_PATH);
    wchar_t *slash = wcsrchr(path, L'\\');
    wchar_t *name = slash != NULL ? slash + 1 : path;
    wchar_t *extension = wcsrchr(name, L'.');
    if (extension != NULL) {
        *extension = L'\0';
    }
    return WideCharToMultiByte(CP_UTF8, 0, name, -1, room, (int)size, NULL, NULL) > 0 ? room : NULL;
}

static HMODULE module_at(const volatile void *address, DWORD flags)
{
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags, (const wchar_t *)address, &module);
    return module;
}

static bool is_in_dll(void)
{
    return module_at(&is_manual, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT) != GetModuleHandleW(NULL);
}

static DWORD WINAPI start_on_thread(void *own_module)
{
    start(false);
    FreeLibraryAndExitThread(own_module, 0);
}

/* No new thread runs while a DLL's static constructors do, so waiting there for ph_start would be a deadlock. The DLL
 * stays loaded while that thread runs its code. Porthole's own module stays for good, as the session outlives the DLL.
 */
static void start_on_first_use(void)
{
    if (!is_in_dll()) {
        start(false);
        return;
    }
    module_at(&ph_switches_, GET_MODULE_HANDLE_EX_FLAG_PIN);
    HMODULE own = module_at(&is_manual, 0);
    HANDLE thread = CreateThread(NULL, 0, start_on_thread, own, 0, NULL);
    if (thread == NULL) {
        FreeLibrary(own);
        return;
    }
    WaitForSingleObject(thread, DLL_PATIENCE_MS);
    CloseHandle(thread);
}

static void __cdecl stop_at_exit(void)
{
    ph_stop_implicit_();
}

/* This comes before the game's static constructors, so that the stop comes after their destructors. A DLL hears of the
 * exit only when Porthole's threads are dead, and leaves the session to be recovered. */
#ifdef __GNUC__
__attribute__((constructor(101)))
#endif
static void __cdecl arrange_stop(void)
{
    if (!is_in_dll()) {
        atexit(stop_at_exit);
    }
}

#ifndef __GNUC__
#pragma section(".CRT$XCL", read)
__declspec(allocate(".CRT$XCL")) void(__cdecl *ph_tracy_at_load_)(void) = arrange_stop;
#endif

#else

static const char *program_name(char *room, size_t size)
{
    (void)room;
    (void)size;
#if defined(__linux__) && !defined(__ANDROID__)
    return program_invocation_short_name;
#else
    return getprogname();
#endif
}

static void start_on_first_use(void)
{
    start(false);
}

#endif

int32_t ___tracy_connected(void)
{
    if (!ph_is_running() && !atomic_load(&is_manual) && !atomic_load(&has_tried)) {
        start_on_first_use();
        atomic_store(&has_tried, true);
    }
    return ph_is_running();
}

void ___tracy_startup_profiler(void)
{
    start(true);
}

void ___tracy_shutdown_profiler(void)
{
    ph_stop_implicit_();
}

int32_t ___tracy_profiler_started(void)
{
    return ph_is_running();
}

/* The store is skipped where it can be, as every macro calls this, from every thread. */
void ph_tracy_leave_start_to_game_(void)
{
    if (!atomic_load(&is_manual)) {
        atomic_store(&is_manual, true);
    }
}

void ph_tracy_set_program_name_(const char *name)
{
    atomic_store(&given_name, name);
}
