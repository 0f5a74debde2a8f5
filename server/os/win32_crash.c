/* Unhandled exceptions and abort: each is reported, and then goes where it would have gone without Porthole. */
#include "os/crash_report.h"
#include "os/win32.h"
#include "os/win32_exception.h"

#include <signal.h>
#include <stdlib.h>

/* MinGW's runtime raises this to search for a catch, and calls abort itself if there is none. */
#define GCC_THROW 0x20474343u

enum { OVERFLOW_ROOM_BYTES = 64 << 10 }; /* the game's filter runs in it too */

static const struct {
    DWORD code;
    const char *name;
} known_exceptions[] = {
    {EXCEPTION_ACCESS_VIOLATION, "EXCEPTION_ACCESS_VIOLATION (invalid memory access)"},
    {EXCEPTION_IN_PAGE_ERROR, "EXCEPTION_IN_PAGE_ERROR (a mapped file cannot be read)"},
    {EXCEPTION_STACK_OVERFLOW, "EXCEPTION_STACK_OVERFLOW (stack overflow)"},
    {EXCEPTION_ILLEGAL_INSTRUCTION, "EXCEPTION_ILLEGAL_INSTRUCTION (illegal instruction)"},
    {EXCEPTION_PRIV_INSTRUCTION, "EXCEPTION_PRIV_INSTRUCTION (illegal instruction)"},
    {EXCEPTION_INT_DIVIDE_BY_ZERO, "EXCEPTION_INT_DIVIDE_BY_ZERO (arithmetic error)"},
    {EXCEPTION_INT_OVERFLOW, "EXCEPTION_INT_OVERFLOW (arithmetic error)"},
    {EXCEPTION_FLT_DIVIDE_BY_ZERO, "EXCEPTION_FLT_DIVIDE_BY_ZERO (arithmetic error)"},
    {EXCEPTION_FLT_INVALID_OPERATION, "EXCEPTION_FLT_INVALID_OPERATION (arithmetic error)"},
    {EXCEPTION_FLT_OVERFLOW, "EXCEPTION_FLT_OVERFLOW (arithmetic error)"},
    {EXCEPTION_BREAKPOINT, "EXCEPTION_BREAKPOINT (breakpoint)"},
};

typedef void __cdecl abort_handler(int number);

/* A flag says that ours is the handler, or that a later one may call it. */
static struct {
    LPTOP_LEVEL_EXCEPTION_FILTER previous_filter;
    bool is_filter_chained;
    abort_handler *previous_abort;
    bool is_abort_chained;
} crash;

static void append_exception_name(os_text *out, DWORD code)
{
    for (size_t i = 0; i < COUNT_OF(known_exceptions); i++) {
        if (known_exceptions[i].code == code) {
            os_text_append(out, known_exceptions[i].name);
            return;
        }
    }
    os_text_append(out, "the exception ");
    os_text_append_number(out, code, 16);
}

static void describe_exception(os_text *out, const void *cause)
{
    const EXCEPTION_RECORD *record = cause;
    DWORD code = record->ExceptionCode;
    os_text_append(out, "Crashed with ");
    if (!win32_append_thrown(out, record)) {
        append_exception_name(out, code);
    }
    if ((code == EXCEPTION_ACCESS_VIOLATION || code == EXCEPTION_IN_PAGE_ERROR) && record->NumberParameters >= 2) {
        os_text_append(out, " at ");
        os_text_append_number(out, record->ExceptionInformation[1], 16);
    }
    os_append_stack(out, record->ExceptionAddress);
}

static LONG WINAPI filter(EXCEPTION_POINTERS *caught)
{
    if (caught->ExceptionRecord->ExceptionCode != GCC_THROW) {
        crash_report(describe_exception, caught->ExceptionRecord);
    }
    LONG verdict = crash.previous_filter != NULL ? crash.previous_filter(caught) : EXCEPTION_CONTINUE_SEARCH;
    if (verdict == EXCEPTION_CONTINUE_EXECUTION) {
        os_crash_note_alive();
    }
    return verdict;
}

static void describe_abort(os_text *out, const void *innermost)
{
    os_text_append(out, "Crashed with SIGABRT (abort)");
    crash_append_exception(out);
    os_append_stack(out, innermost);
}

/* The runtime has put the default back before it calls this. */
static void __cdecl handle_abort(int number)
{
    crash_report(describe_abort, OS_RETURN_ADDRESS()); /* NOLINT(bugprone-signal-handler): made for one */
    if (crash.previous_abort == SIG_DFL) {
        abort(); /* unlike raise, it leaves a dump */
    }
    crash.previous_abort(number);
}

void os_crash_prepare_thread(void)
{
    if (crash_is_reporting_on()) {
        SetThreadStackGuarantee(&(ULONG){OVERFLOW_ROOM_BYTES});
    }
}

/* An abort that the game ignores stays ignored. A chain that still leads here must not be joined twice. */
void os_crash_install(const os_crash_hook *hook)
{
    os_stack_prepare();
    LPTOP_LEVEL_EXCEPTION_FILTER filter_now = SetUnhandledExceptionFilter(filter);
    if (!crash.is_filter_chained || filter_now == NULL) {
        crash.previous_filter = filter_now;
        crash.is_filter_chained = true;
    } else {
        SetUnhandledExceptionFilter(filter_now);
    }
    abort_handler *abort_now = signal(SIGABRT, handle_abort);
    if (abort_now == SIG_DFL || (abort_now != SIG_IGN && !crash.is_abort_chained)) {
        crash.previous_abort = abort_now;
        crash.is_abort_chained = true;
    } else {
        signal(SIGABRT, abort_now);
    }
    crash_reporting_start(hook);
}

/* A handler that the game has installed since is left in place. Windows only shows one by replacing it. */
void os_crash_uninstall(void)
{
    if (!crash_reporting_stop()) {
        return;
    }
    LPTOP_LEVEL_EXCEPTION_FILTER filter_now = SetUnhandledExceptionFilter(crash.previous_filter);
    if (filter_now == filter) {
        crash.is_filter_chained = false;
    } else {
        SetUnhandledExceptionFilter(filter_now);
    }
    abort_handler *abort_now = signal(SIGABRT, crash.previous_abort);
    if (abort_now == handle_abort) {
        crash.is_abort_chained = false;
    } else {
        signal(SIGABRT, abort_now);
    }
}

/* It gets its full size last, so that half a copy is known for one. The heap may be broken, so the path is not
 * made by win32_wide_path. */
void os_crash_save(const char *path, const void *data, size_t size, size_t file_size)
{
    wchar_t wide[2048];
    if (MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, COUNT_OF(wide)) == 0) {
        return;
    }
    HANDLE file = CreateFileW(wide, GENERIC_WRITE, 0, NULL, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        return;
    }
    bool is_saved = win32_write(file, data, size) && win32_set_size(file, file_size);
    CloseHandle(file);
    if (!is_saved) {
        DeleteFileW(wide);
    }
}
