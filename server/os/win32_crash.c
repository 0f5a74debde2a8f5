/* Unhandled exceptions and abort: each goes where it would have gone without Porthole, and is reported if it ends
 * the process. */
#include "server/os/crash_report.h"
#include "server/os/win32.h"
#include "server/os/win32_exception.h"

#include <signal.h>
#include <stdlib.h>

/* MinGW's runtime raises this to search for a catch, and calls abort itself if there is none. */
#define GCC_THROW 0x20474343u

enum { OVERFLOW_ROOM_BYTES = 64 << 10 }; /* The game's filter runs in this room too. */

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

/* Each `is_` flag says that ours is the handler, or that a later one may call it. */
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

static void describe_exception(os_text *out, const void *cause, bool with_stack)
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
    crash_append_details(out, record->ExceptionAddress, with_stack);
}

crash_progress crash_progress_of(uint32_t thread, const crash_handling *handling)
{
    (void)handling;
    HANDLE handle = OpenThread(SYNCHRONIZE, FALSE, thread);
    if (handle == NULL) {
        return GetLastError() == ERROR_INVALID_PARAMETER ? HANDLER_LEFT : HANDLER_UNKNOWN;
    }
    bool has_ended = WaitForSingleObject(handle, 0) == WAIT_OBJECT_0;
    CloseHandle(handle);
    return has_ended ? HANDLER_LEFT : HANDLER_UNKNOWN;
}

static LONG WINAPI filter(EXCEPTION_POINTERS *caught);

/* Whether ours is the outermost filter. Windows tells the current filter only when it is replaced. */
static bool has_last_word(void)
{
    LPTOP_LEVEL_EXCEPTION_FILTER filter_now = SetUnhandledExceptionFilter(filter);
    SetUnhandledExceptionFilter(filter_now);
    return filter_now == filter;
}

/* A later filter that calls this one can still mend the fault, so then it stays pending. */
static LONG WINAPI filter(EXCEPTION_POINTERS *caught)
{
    const EXCEPTION_RECORD *record = caught->ExceptionRecord;
    bool is_fault = record->ExceptionCode != GCC_THROW;
    if (is_fault) {
        crash_set_pending(describe_exception, record, (crash_handling){.frame = (uintptr_t)OS_FRAME_ADDRESS()});
    }
    LONG verdict = crash.previous_filter != NULL ? crash.previous_filter(caught) : EXCEPTION_CONTINUE_SEARCH;
    if (verdict == EXCEPTION_CONTINUE_EXECUTION) {
        os_crash_note_alive();
    } else if (is_fault && has_last_word()) {
        crash_report(describe_exception, record, (uintptr_t)OS_FRAME_ADDRESS());
    }
    return verdict;
}

static void describe_abort(os_text *out, const void *innermost, bool with_stack)
{
    os_text_append(out, "Crashed with SIGABRT (abort)");
    crash_append_exception(out);
    crash_append_details(out, innermost, with_stack);
}

/* The runtime has put the default back before it calls this. After the game's handler, abort ends the process and raise
 * does not, and the two look the same from here. So the fault stays pending. */
/* NOLINTBEGIN(bugprone-signal-handler): these are made for one */
static void __cdecl handle_abort(int number)
{
    if (crash.previous_abort == SIG_DFL) {
        crash_report(describe_abort, OS_RETURN_ADDRESS(), (uintptr_t)OS_FRAME_ADDRESS());
        abort(); /* Unlike raise, this leaves a dump. */
    }
    crash_set_pending(describe_abort, OS_RETURN_ADDRESS(), (crash_handling){.frame = (uintptr_t)OS_FRAME_ADDRESS()});
    crash.previous_abort(number);
}
/* NOLINTEND(bugprone-signal-handler) */

void os_crash_prepare_thread(void)
{
    if (crash_is_reporting_on()) {
        SetThreadStackGuarantee(&(ULONG){OVERFLOW_ROOM_BYTES});
    }
}

/* An abort that the game ignores stays ignored. If a later handler may still call ours, installing ours in front of it
 * would make a loop. */
void os_crash_install(const os_crash_hook *hook)
{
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

/* A handler that the game has installed since is left in place. Windows tells the current one only when it is
 * replaced. */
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

/* The file gets its full size last, so that recovery can tell a partial copy by its size. The heap may be broken, so
 * this cannot use win32_wide_path. */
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
