/* Walks the stack on Windows, and has DbgHelp name its functions and lines.
 *
 * DbgHelp allocates, takes locks and needs much stack, none of which a crashed thread can count on. So it gets a
 * thread of its own and a time limit, after which modules and offsets have to do. */
#include "server/os/symbols.h"
#include "server/os/thread_start.h"
#include "server/os/win32_dbghelp.h"

#include <stdatomic.h>
#include <wchar.h>

enum { MAX_NAME_CHARS = 512 };

typedef struct code_module {
    uintptr_t base;
    wchar_t path[MAX_NAME_CHARS];
} code_module;

static struct {
    /* Counts the asking thread and the naming thread. Whoever raises it from 0 owns the other members. */
    atomic_int users;
    os_frames stack;
    os_text text;
    /* DbgHelp tells its users apart by their process handles. The game may use it too, so this is a duplicate. */
    HANDLE session;
} naming;

static bool find_module(code_module *module, uintptr_t address)
{
    MEMORY_BASIC_INFORMATION region = {0};
    VirtualQuery((const void *)address, &region, sizeof region);
    module->base = (uintptr_t)region.AllocationBase;
    return region.Type == MEM_IMAGE && GetModuleFileNameW(region.AllocationBase, module->path, MAX_NAME_CHARS) > 0;
}

static const char *narrow(const wchar_t *wide, char text[3 * MAX_NAME_CHARS])
{
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, 3 * MAX_NAME_CHARS, NULL, NULL) > 0 ? text : "?";
}

static void append_place(os_text *out, uintptr_t address, const char *function)
{
    code_module module;
    char path[3 * MAX_NAME_CHARS];
    if (find_module(&module, address)) {
        os_text_append_name(out, function, false);
        os_append_module_offset(out, os_path_name(narrow(module.path, path)), address - module.base);
    } else {
        os_text_append_number(out, address, 16);
    }
}

void os_append_code_place(os_text *out, uintptr_t address)
{
    append_place(out, address, "?");
}

/* Windows' own modules come with no symbols, so reading them would only take time. */
static bool is_of_system(const code_module *module)
{
    wchar_t folder[MAX_PATH];
    UINT count = GetSystemDirectoryW(folder, MAX_PATH);
    return count > 0 && count < MAX_PATH && _wcsnicmp(module->path, folder, count) == 0;
}

/* With no symbols for a module, DbgHelp offers the nearest export, which is usually some other function. */
static void append_named_place(os_text *out, uintptr_t address)
{
    code_module module;
    if (!find_module(&module, address) || is_of_system(&module)) {
        os_append_code_place(out, address);
        return;
    }
    if (SymGetModuleBase64(naming.session, address) == 0) {
        SymLoadModuleExW(naming.session, NULL, module.path, NULL, module.base, 0, NULL, 0);
    }
    struct {
        SYMBOL_INFOW info;
        wchar_t rest_of_name[MAX_NAME_CHARS];
    } symbol = {.info = {.SizeOfStruct = sizeof symbol.info, .MaxNameLen = MAX_NAME_CHARS}};
    bool is_named =
        SymFromAddrW(naming.session, address, &(DWORD64){0}, &symbol.info) && !(symbol.info.Flags & SYMFLAG_EXPORT);
    char text[3 * MAX_NAME_CHARS];
    append_place(out, address, is_named ? narrow(symbol.info.Name, text) : "?");
    IMAGEHLP_LINEW64 line = {.SizeOfStruct = sizeof line};
    if (SymGetLineFromAddrW64(naming.session, address, &(DWORD){0}, &line)) {
        os_text_append(out, " at ");
        os_text_append(out, os_path_name(narrow(line.FileName, text)));
        os_text_append(out, ":");
        os_text_append_number(out, line.LineNumber, 10);
    }
}

/* The naming thread. It looks for symbols where they were built and beside the program, never on a server. It unloads
 * them afterwards, because an open PDB could not be rebuilt. */
static DWORD WINAPI name_frames(void *unused)
{
    (void)unused;
    wchar_t folder[MAX_NAME_CHARS] = L"";
    GetModuleFileNameW(NULL, folder, MAX_NAME_CHARS);
    wchar_t *name = wcsrchr(folder, L'\\');
    if (name != NULL) {
        *name = L'\0';
    } else {
        folder[0] = L'\0';
    }
    HANDLE process = GetCurrentProcess();
    if (DuplicateHandle(process, process, process, &naming.session, 0, FALSE, DUPLICATE_SAME_ACCESS)) {
        DWORD games_options = win32_enter_dbghelp();
        if (SymInitializeW(naming.session, folder, FALSE)) {
            os_append_frames(&naming.text, &naming.stack, append_named_place);
            SymCleanup(naming.session);
        }
        win32_leave_dbghelp(games_options);
        CloseHandle(naming.session);
    }
    atomic_fetch_sub(&naming.users, 1);
    return 0;
}

/* Returns false if naming is already under way, fails, or takes too long. */
static bool name_on_own_thread(os_text *out, const os_frames *stack)
{
    int users = 0;
    if (!atomic_compare_exchange_strong(&naming.users, &users, 2)) {
        return false;
    }
    naming.stack = *stack;
    naming.text.size = 0;
    HANDLE thread = CreateThread(NULL, THREAD_STACK_BYTES, name_frames, NULL, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread == NULL) {
        atomic_store(&naming.users, 0);
        return false;
    }
    bool has_finished = WaitForSingleObject(thread, win32_timeout_ms(OS_MAX_NAMING_NS)) == WAIT_OBJECT_0;
    bool is_named = has_finished && naming.text.size > 0;
    if (is_named) {
        os_text_append(out, naming.text.data);
    }
    CloseHandle(thread);
    atomic_fetch_sub(&naming.users, 1);
    return is_named;
}

void os_append_named_frames(os_text *out, const os_frames *stack)
{
    if (!name_on_own_thread(out, stack)) {
        os_append_frames(out, stack, os_append_code_place);
    }
}

void os_walk_stack(os_frames *stack)
{
    stack->count = RtlCaptureStackBackTrace(0, OS_MAX_FRAMES, stack->addresses, NULL);
}

void os_append_stack(os_text *out, const void *innermost)
{
    DWORD error = GetLastError();
    os_frames stack = {.innermost = innermost};
    os_walk_stack(&stack);
    os_append_named_frames(out, &stack);
    SetLastError(error);
}

static os_function *find_function(const char *name)
{
    return win32_find_function(L"libstdc++-6.dll", name);
}

void os_stack_prepare(void)
{
    os_exception_prepare(find_function);
}
