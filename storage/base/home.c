/* Finds the home folder at the start of a path. */
#include "storage/base/home.h"

#include "storage/base/failure.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The folders that hold one home for each user, in lower case. "?" is a drive's letter. */
static const char *const folders_of_homes[] = {
    "/home/",        "/users/",       "/var/home/",         "/usr/home/",
    "/export/home/", "/mnt/?/users/", "/cygdrive/?/users/", "/system/volumes/data/users/",
    "/?/users/",     "/msys64/home/", "/cygwin64/home/",    "/documents and settings/",
};

static _Atomic(char *) own_home; /* The atomic store publishes the text, which is never freed. */

void home_prepare(void)
{
    if (atomic_load(&own_home) != NULL) {
        return;
    }
#ifdef _WIN32
    const char *folder = getenv("USERPROFILE");
#else
    const char *folder = getenv("HOME");
#endif
    size_t size = folder != NULL ? strlen(folder) : 0;
    while (size > 0 && (folder[size - 1] == '/' || folder[size - 1] == '\\')) {
        size--;
    }
    char *copy = calloc(1, size + 1);
    char *none = NULL;
    if (copy != NULL && size > 0) {
        snprintf(copy, size + 1, "%.*s", (int)size, folder);
    }
    if (!atomic_compare_exchange_strong(&own_home, &none, copy)) {
        free(copy);
    }
}

/* Folds slashes and case, because Windows accepts either slash and either case. */
static char normalized(char c)
{
    if (c == '\\') {
        return '/';
    }
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Returns what follows `start` in the path, or NULL if the path starts with something else. */
static const char *after(const char *path, const char *start)
{
    for (; *start != '\0'; path++, start++) {
        if (*path == '\0' || (*start != '?' && normalized(*path) != normalized(*start))) {
            return NULL;
        }
    }
    return path;
}

/* Skips a drive letter, the prefix of a long Windows path, or the "../" steps by which a path relative to a build
 * folder reaches the root. */
static const char *from_root(const char *path)
{
    if (after(path, "//?/?:") != NULL) {
        return after(path, "//?/?:");
    }
    if (after(path, "?:/") != NULL) {
        return after(path, "?:");
    }
    if (after(path, "../") == NULL) {
        return path;
    }
    while (after(path, "../../") != NULL) {
        path = after(path, "../");
    }
    return after(path, "..");
}

static bool is_at_slash(const char *rest)
{
    return rest != NULL && normalized(*rest) == '/';
}

/* Returns the rest of the path from the slash after its home folder, or NULL if it is in no home. */
static const char *after_home(const char *path)
{
    home_prepare();
    const char *own = atomic_load(&own_home);
    if (own != NULL && *own != '\0' && is_at_slash(after(path, own))) {
        return after(path, own);
    }
    path = from_root(path);
    if (is_at_slash(after(path, "/root"))) {
        return after(path, "/root");
    }
    for (size_t i = 0; i < COUNT_OF(folders_of_homes); i++) {
        const char *user = after(path, folders_of_homes[i]);
        if (user != NULL) {
            return strpbrk(user, "/\\");
        }
    }
    return NULL;
}

const char *path_without_home(const char *path, char room[HOME_PATH_BYTES])
{
    const char *rest = after_home(path);
    if (rest == NULL) {
        return path;
    }
    size_t size = strlen(rest);
    if (size > HOME_PATH_BYTES - 2) {
        size = HOME_PATH_BYTES - 2;
        /* Step back over UTF-8 continuation bytes, so that no character is cut in two. */
        while ((rest[size] & 0xC0) == 0x80) {
            size--;
        }
    }
    snprintf(room, HOME_PATH_BYTES, "~%.*s", (int)size, rest);
    return room;
}

void path_append_with_home(buffer *out, const char *path)
{
    home_prepare();
    const char *own = atomic_load(&own_home);
    if (own != NULL && path[0] == '~' && normalized(path[1]) == '/') {
        buffer_append_text(out, own);
        path++;
    }
    buffer_append_text(out, path);
}
