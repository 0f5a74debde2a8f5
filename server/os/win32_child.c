/* Running another program on Windows. */
#include "server/os/child.h"
#include "server/os/win32.h"

/* A program splits its own command line. In quotes, backslashes are doubled where a quote follows them. */
static void append_quoted(buffer *out, const char *argument)
{
    buffer_append_text(out, out->size > 0 ? " \"" : "\"");
    for (const char *at = argument;; at++) {
        size_t backslashes = strspn(at, "\\");
        at += backslashes;
        if (*at == '"' || *at == '\0') {
            backslashes = 2 * backslashes + (*at == '"');
        }
        while (backslashes-- > 0) {
            buffer_append_char(out, '\\');
        }
        if (*at == '\0') {
            break;
        }
        buffer_append_char(out, *at);
    }
    buffer_append_char(out, '"');
}

bool os_child_start(os_child *self, char *const *arguments, const char *variable, const char *value, failure *why)
{
    buffer line = {0};
    for (char *const *it = arguments; *it != NULL; it++) {
        append_quoted(&line, *it);
    }
    wchar_t *wide[] = {win32_wide(buffer_text(&line)), win32_wide(variable), win32_wide(value)};
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                          .hStdOutput = GetStdHandle(STD_ERROR_HANDLE),
                          .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION started = {0};
    bool is_started = wide[0] != NULL && wide[1] != NULL && wide[2] != NULL &&
                      SetEnvironmentVariableW(wide[1], wide[2]) &&
                      CreateProcessW(NULL, wide[0], NULL, NULL, TRUE, 0, NULL, NULL, &start, &started);
    if (is_started) {
        CloseHandle(started.hThread);
    } else {
        win32_fail(why, "run", arguments[0]);
    }
    for (size_t i = 0; i < COUNT_OF(wide); i++) {
        win32_free(wide[i]);
    }
    buffer_free(&line);
    *self = (os_child){.handle = (intptr_t)started.hProcess};
    return is_started;
}

bool os_child_has_ended(os_child *self)
{
    HANDLE process = (HANDLE)self->handle;
    DWORD code = 0;
    if (!self->has_ended && WaitForSingleObject(process, 0) != WAIT_TIMEOUT) {
        GetExitCodeProcess(process, &code);
        CloseHandle(process);
        self->has_ended = true;
        snprintf(self->ending, sizeof self->ending, "exited with %lu", code);
    }
    return self->has_ended;
}

void os_child_end(os_child *self, bool by_force)
{
    (void)by_force;
    if (!self->has_ended) {
        TerminateProcess((HANDLE)self->handle, 1);
    }
}
