/* What the Win32 files share: the system's headers, its text and its errors. */
#ifndef OS_WIN32_H
#define OS_WIN32_H

#include "server/os/os.h"

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <winsock2.h>

#include <windows.h>
#include <ws2tcpip.h>

/* As on POSIX, an open file can be read, written, renamed and removed by others. */
#define WIN32_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
/* With this, opening fails while someone has the file open to write, and keeps writers out afterwards. That serves as a
 * lock, which the system releases when a process ends. */
#define WIN32_SHARE_NO_WRITING (FILE_SHARE_READ | FILE_SHARE_DELETE)

/* Converts UTF-8 to a new wide string, which the caller frees. Returns NULL, with the last error set, if the text is
 * not UTF-8 or memory runs out. */
wchar_t *win32_wide(const char *text);
/* The same for a path. The result is absolute, and has the long-path prefix if it needs that. */
wchar_t *win32_wide_path(const char *path);
/* Like free, but it leaves the last error as it is. */
void win32_free(void *memory);
void win32_append_utf8(buffer *out, const wchar_t *text);

/* CreateFile, with a handle that no child process inherits. */
HANDLE win32_open(const char *path, DWORD access, DWORD sharing, DWORD creation, DWORD flags);
bool win32_write(HANDLE file, const void *data, size_t size);
bool win32_set_size(HANDLE file, uint64_t size);

/* Fails with "cannot VERB WHAT: REASON", where the reason and the kind come from the last error. Returns false. */
bool win32_fail(failure *why, const char *verb, const char *what);

/* Looks up a function that older systems lack, or returns NULL. The module must be loaded already. */
void (*win32_find_function(const wchar_t *module, const char *name))(void);
int64_t win32_unix_ns(FILETIME time);
/* Converts a timeout to milliseconds, rounding up so that a wait does not end early. */
DWORD win32_timeout_ms(int64_t timeout_ns);
/* Initializes Winsock on the first call. */
void win32_start_sockets(void);
/* Waits until a socket can be read or written, or has failed. Returns false if the time runs out. */
bool win32_wait_for_socket(SOCKET socket, bool is_writing, int64_t timeout_ns);

#endif
