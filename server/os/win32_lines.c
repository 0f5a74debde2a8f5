/* Reads lines with DbgHelp, from the PDB that a module names or that lies beside it. DbgHelp itself refuses a PDB of
 * another build. It never asks a symbol server. */
#include "server/os/lines.h"

#include "server/os/stack.h"
#include "server/os/win32_dbghelp.h"
#include "server/os/win32_modules.h"

#include <stdlib.h>
#include <wchar.h>

#define BASE UINT64_C(0x10000000) /* Each reader has a session of its own, in which its module lies here. */

enum { MAX_NAME_CHARS = 1024, MAX_INLINE_DEPTH = 64 };

/* DbgHelp has had these since Windows 8, but MinGW does not declare them. */
typedef DWORD WINAPI count_inlined(HANDLE session, DWORD64 address);
typedef BOOL WINAPI find_inlined(HANDLE session, DWORD64 start, DWORD start_context, DWORD64 start_return,
                                 DWORD64 address, DWORD *context, DWORD *index);
typedef BOOL WINAPI name_inlined(HANDLE session, DWORD64 address, ULONG context, DWORD64 *offset, SYMBOL_INFOW *symbol);
typedef BOOL WINAPI line_of_inlined(HANDLE session, DWORD64 address, ULONG context, DWORD64 base, DWORD *offset,
                                    IMAGEHLP_LINEW64 *line);

/* Its address is also its session's handle, which may be any value that is not another session's. */
struct os_lines {
    const _Atomic int64_t *deadline_ns;
    struct {
        SYMBOL_INFOW info;
        wchar_t rest_of_name[MAX_NAME_CHARS];
    } symbol;
    os_text name;
};

static os_mutex turn = OS_MUTEX_INIT;

DWORD win32_enter_dbghelp(void)
{
    os_lock(&turn);
    DWORD games_options = SymGetOptions();
    SymSetOptions(SYMOPT_UNDNAME | SYMOPT_LOAD_LINES | SYMOPT_FAIL_CRITICAL_ERRORS | SYMOPT_NO_PROMPTS);
    return games_options;
}

void win32_leave_dbghelp(DWORD games_options)
{
    SymSetOptions(games_options);
    os_unlock(&turn);
}

bool os_read_build_id(char build_id[OS_BUILD_ID_BYTES], const char *path)
{
    HANDLE file = win32_open(path, GENERIC_READ, WIN32_SHARE_ALL, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
    if (file == INVALID_HANDLE_VALUE) {
        return false;
    }
    HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READONLY | SEC_IMAGE, 0, 0, NULL);
    void *image = mapping != NULL ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0) : NULL;
    bool is_read = image != NULL && pe_read_build_id(build_id, (uintptr_t)image) > 0;
    if (image != NULL) {
        UnmapViewOfFile(image);
    }
    if (mapping != NULL) {
        CloseHandle(mapping);
    }
    CloseHandle(file);
    return is_read;
}

static bool is_late(const os_lines *self)
{
    return os_monotonic_ns() >= atomic_load(self->deadline_ns);
}

/* DbgHelp asks this now and then while it reads a large PDB. */
static BOOL CALLBACK should_cancel(HANDLE session, ULONG action, ULONG64 data, ULONG64 user)
{
    (void)data;
    (void)user;
    return action == CBA_DEFERRED_SYMBOL_LOAD_CANCEL && is_late(session);
}

/* Returns false if there is no session to clean up. */
static bool load_module(os_lines *self, wchar_t *path, os_symbols *found)
{
    wchar_t *slash = wcsrchr(path, L'\\');
    if (slash == NULL) {
        return false;
    }
    *slash = L'\0';
    bool has_session = SymInitializeW(self, path, FALSE);
    *slash = L'\\';
    if (has_session) {
        SymRegisterCallback64(self, should_cancel, 0);
        SymLoadModuleExW(self, NULL, path, NULL, BASE, 0, NULL, 0);
        IMAGEHLP_MODULEW64 module = {.SizeOfStruct = sizeof module};
        bool has_lines = SymGetModuleInfoW64(self, BASE, &module) && module.LineNumbers;
        *found = has_lines ? OS_SYMBOLS_LINES : OS_SYMBOLS_NAMES;
    }
    return has_session;
}

os_lines *os_lines_open(const char *path, const char *build_id, const _Atomic int64_t *deadline_ns, os_symbols *found)
{
    char files_id[OS_BUILD_ID_BYTES];
    *found = OS_SYMBOLS_MISSING;
    if (!os_read_build_id(files_id, path)) {
        return NULL;
    }
    if (strcmp(files_id, build_id) != 0) {
        *found = OS_SYMBOLS_REBUILT;
        return NULL;
    }
    os_lines *self = calloc(1, sizeof *self);
    wchar_t *wide_path = win32_wide_path(path);
    bool is_open = false;
    if (self != NULL && wide_path != NULL) {
        self->deadline_ns = deadline_ns;
        DWORD games_options = win32_enter_dbghelp();
        is_open = load_module(self, wide_path, found);
        win32_leave_dbghelp(games_options);
    }
    win32_free(wide_path);
    if (!is_open) {
        free(self);
        return NULL;
    }
    return self;
}

static SYMBOL_INFOW *empty_symbol(os_lines *self)
{
    self->symbol.info = (SYMBOL_INFOW){.SizeOfStruct = sizeof self->symbol.info, .MaxNameLen = MAX_NAME_CHARS};
    return &self->symbol.info;
}

/* With no symbols for a module, DbgHelp offers the nearest export, which is usually some other function. */
static void visit_symbol(os_lines *self, const IMAGEHLP_LINEW64 *line, os_line_visitor *visit, void *user)
{
    buffer function = {0};
    buffer file = {0};
    if (!(self->symbol.info.Flags & SYMFLAG_EXPORT)) {
        win32_append_utf8(&function, self->symbol.info.Name);
    }
    if (line->FileName != NULL) {
        win32_append_utf8(&file, line->FileName);
    }
    self->name.size = 0;
    os_text_append_name(&self->name, buffer_text(&function), false);
    if (function.size > 0 || file.size > 0) {
        visit(user, self->name.data, buffer_text(&file), line->LineNumber);
    }
    buffer_free(&function);
    buffer_free(&file);
}

/* Each inlined function has a context, and the next one up is its caller's. The last is the real function's, whose line
 * is that of the outermost inlined call. Returns false if nothing was inlined here. */
static bool visit_inlined(os_lines *self, DWORD64 address, os_line_visitor *visit, void *user)
{
    count_inlined *count = (count_inlined *)win32_find_function(L"dbghelp.dll", "SymAddrIncludeInlineTrace");
    find_inlined *find = (find_inlined *)win32_find_function(L"dbghelp.dll", "SymQueryInlineTrace");
    name_inlined *name = (name_inlined *)win32_find_function(L"dbghelp.dll", "SymFromInlineContextW");
    line_of_inlined *line_of = (line_of_inlined *)win32_find_function(L"dbghelp.dll", "SymGetLineFromInlineContextW");
    if (count == NULL || find == NULL || name == NULL || line_of == NULL) {
        return false;
    }
    DWORD depth = count(self, address);
    DWORD context = 0;
    if (depth == 0 || depth >= MAX_INLINE_DEPTH || !find(self, address, 0, address, address, &context, &(DWORD){0})) {
        return false;
    }
    for (DWORD i = 0; i <= depth; i++) {
        IMAGEHLP_LINEW64 line = {.SizeOfStruct = sizeof line};
        name(self, address, context + i, &(DWORD64){0}, empty_symbol(self));
        line_of(self, address, context + i, 0, &(DWORD){0}, &line);
        visit_symbol(self, &line, visit, user);
    }
    return true;
}

bool os_lines_find(os_lines *self, uint64_t address, os_line_visitor *visit, void *user)
{
    if (is_late(self)) {
        return false;
    }
    DWORD games_options = win32_enter_dbghelp();
    if (!visit_inlined(self, BASE + address, visit, user)) {
        IMAGEHLP_LINEW64 line = {.SizeOfStruct = sizeof line};
        SymFromAddrW(self, BASE + address, &(DWORD64){0}, empty_symbol(self));
        SymGetLineFromAddrW64(self, BASE + address, &(DWORD){0}, &line);
        visit_symbol(self, &line, visit, user);
    }
    win32_leave_dbghelp(games_options);
    return true;
}

/* An open PDB could not be rebuilt. */
size_t os_lines_held_bytes(const os_lines *self)
{
    (void)self;
    return SIZE_MAX;
}

void os_lines_close(os_lines *self)
{
    if (self != NULL) {
        DWORD games_options = win32_enter_dbghelp();
        SymCleanup(self);
        win32_leave_dbghelp(games_options);
        free(self);
    }
}
