/* Facts about the process, its console and its desktop on Windows. */
#include "server/os/copies.h"
#include "server/os/win32.h"

#include <bcrypt.h>
#include <fcntl.h>
#include <io.h>
#include <objbase.h>
#include <shellapi.h>
#include <stdatomic.h>
#include <stdlib.h>

static HANDLE copy_mark; /* A named event, which each copy of Porthole in the process holds while it is loaded. */

static void __cdecl remove_copy_mark(void)
{
    CloseHandle(copy_mark);
}

/* Runs when the module is loaded. It is in this file because a linker takes only the files that are called from a
 * static library. */
#ifdef OS_HAS_GNU_BUILTINS
__attribute__((constructor))
#endif
static void __cdecl warn_of_second_copy(void)
{
    char name[MAX_PATH];
    snprintf(name, sizeof name, "Local\\porthole-copy-%lu", GetCurrentProcessId());
    copy_mark = CreateEventA(NULL, TRUE, FALSE, name);
    if (copy_mark == NULL) {
        return;
    }
    if (GetLastError() == ERROR_ALREADY_EXISTS) {
        MEMORY_BASIC_INFORMATION own = {0};
        VirtualQuery((const void *)&copy_mark, &own, sizeof own);
        bool is_named = GetModuleFileNameA(own.AllocationBase, name, sizeof name) > 0;
        fprintf(stderr, OS_SECOND_COPY_WARNING, is_named ? name : "A module");
    }
    atexit(remove_copy_mark);
}

#ifndef OS_HAS_GNU_BUILTINS
#pragma section(".CRT$XCU", read)
__declspec(allocate(".CRT$XCU")) void(__cdecl *ph_at_load_)(void) = warn_of_second_copy;
#endif

uint32_t os_process_id(void)
{
    return GetCurrentProcessId();
}

const char *os_platform(void)
{
    return "Windows" OS_PROCESSOR;
}

void os_random(void *out, size_t size)
{
    /* This cannot fail with these arguments. */
    BCryptGenRandom(NULL, out, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG);
}

void (*win32_find_function(const wchar_t *module, const char *name))(void)
{
    HMODULE loaded = GetModuleHandleW(module);
    return loaded != NULL ? (void (*)(void))GetProcAddress(loaded, name) : NULL;
}

typedef struct kept_text {
    struct kept_text *next;
    char text[];
} kept_text;

/* Returns a copy that lasts as long as the process. Equal texts share one. */
static const char *keep(const char *text)
{
    static os_mutex lock = OS_MUTEX_INIT;
    static kept_text *first;
    os_lock(&lock);
    kept_text *kept = first;
    while (kept != NULL && strcmp(kept->text, text) != 0) {
        kept = kept->next;
    }
    if (kept == NULL && (kept = malloc(sizeof *kept + strlen(text) + 1)) != NULL) {
        memcpy(kept->text, text, strlen(text) + 1);
        kept->next = first;
        first = kept;
    }
    os_unlock(&lock);
    return kept != NULL ? kept->text : "";
}

static const char *keep_wide(const wchar_t *wide)
{
    buffer text = {0};
    win32_append_utf8(&text, wide);
    const char *kept = keep(buffer_text(&text));
    buffer_free(&text);
    return kept;
}

const char *os_environment(const char *name)
{
    wchar_t *wide_name = win32_wide(name);
    DWORD room = wide_name != NULL ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *wide = room > 0 ? calloc(room, sizeof *wide) : NULL;
    const char *value = wide != NULL && GetEnvironmentVariableW(wide_name, wide, room) < room ? keep_wide(wide) : "";
    free(wide);
    free(wide_name);
    return value;
}

static UINT shell_code_page;

static void restore_code_page(void)
{
    fflush(stdout);
    SetConsoleOutputCP(shell_code_page);
}

char **os_begin_command(char **arguments)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    shell_code_page = GetConsoleOutputCP();
    if (shell_code_page != 0 && SetConsoleOutputCP(CP_UTF8)) {
        atexit(restore_code_page);
    }
    int count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    char **converted = wide != NULL ? calloc((size_t)count + 1, sizeof *converted) : NULL;
    for (int i = 0; converted != NULL && i < count; i++) {
        buffer text = {0};
        win32_append_utf8(&text, wide[i]);
        converted[i] = (char *)buffer_text(&text); /* NOLINT(clang-analyzer-unix.Malloc): as lasting as argv */
    }
    LocalFree(wide);
    return converted != NULL ? converted : arguments;
}

static atomic_bool is_interrupted;

/* When the console window is closed, the process ends as soon as this handler returns. So then it blocks, which gives
 * the main thread time to finish. */
static BOOL WINAPI note_interrupt(DWORD event)
{
    atomic_store(&is_interrupted, true);
    if (event == CTRL_CLOSE_EVENT) {
        Sleep(INFINITE);
    }
    return TRUE;
}

void os_catch_interrupts(void)
{
    SetConsoleCtrlHandler(note_interrupt, TRUE);
}

bool os_is_interrupted(void)
{
    return atomic_load(&is_interrupted);
}

/* A program with no console has streams with no descriptor. */
bool os_is_terminal(FILE *stream)
{
    HANDLE console = _fileno(stream) >= 0 ? (HANDLE)_get_osfhandle(_fileno(stream)) : INVALID_HANDLE_VALUE;
    DWORD mode;
    return GetConsoleMode(console, &mode) && SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

typedef struct browser_request {
    const char *url;
    failure *why;
    bool is_opened;
} browser_request;

static void ask_shell(void *argument)
{
    browser_request *request = argument;
    HRESULT com = CoInitializeEx(NULL, COINIT_APARTMENTTHREADED | COINIT_DISABLE_OLE1DDE);
    wchar_t *url = win32_wide(request->url);
    SHELLEXECUTEINFOW order = {
        .cbSize = sizeof order, .fMask = SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI, .lpFile = url, .nShow = SW_SHOWNORMAL};
    request->is_opened = (url != NULL && ShellExecuteExW(&order)) || win32_fail(request->why, "open", "a browser");
    free(url);
    if (SUCCEEDED(com)) {
        CoUninitialize();
    }
}

/* The shell needs COM set up in its own way, which must not be done to the game's thread. */
bool os_open_browser(const char *url, failure *why)
{
    browser_request request = {.url = url, .why = why};
    return os_run_on_own_thread("porthole-open", ask_shell, &request, why) && request.is_opened;
}
