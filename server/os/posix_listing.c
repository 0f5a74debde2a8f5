/* Listing files on POSIX. Each is looked up from the open folder, which saves walking its whole path. */
#include "server/os/listing.h"
#include "server/os/posix_places.h"

#include <dirent.h>
#include <sys/stat.h>

#ifdef __APPLE__
#define st_ctim st_ctimespec
#endif

bool os_list_files(const char *folder, const char *part, void (*visit)(const os_listed_file *file, void *user),
                   void *user, failure *why)
{
    DIR *entries = opendir(folder);
    if (entries == NULL) {
        return posix_fail(why, "list", folder);
    }
    for (const struct dirent *entry; (entry = readdir(entries)) != NULL;) {
        struct stat found;
        if (strstr(entry->d_name, part) != NULL && fstatat(dirfd(entries), entry->d_name, &found, 0) == 0 &&
            S_ISREG(found.st_mode)) {
            visit(&(os_listed_file){.name = entry->d_name,
                                    .size = (uint64_t)found.st_size,
                                    .changed_unix_ns = found.st_ctim.tv_sec * NS_PER_S + found.st_ctim.tv_nsec,
                                    .identity = found.st_ino},
                  user);
        }
    }
    closedir(entries);
    return true;
}
