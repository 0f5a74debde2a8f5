/* Listing files on Windows. Each is asked itself, as a folder's own entries lag behind a file that is open. */
#include "server/os/listing.h"

typedef struct listing {
    const char *part;
    void (*visit)(const os_listed_file *file, void *user);
    void *user;
} listing;

static void visit_entry(const char *path, const char *name, void *user)
{
    const listing *self = user;
    os_file_info info;
    if (strstr(name, self->part) != NULL && os_file_stat(path, &info) && !info.is_folder) {
        self->visit(&(os_listed_file){.name = name, .size = info.size, .changed_unix_ns = info.modified_unix_ns},
                    self->user);
    }
}

bool os_list_files(const char *folder, const char *part, void (*visit)(const os_listed_file *file, void *user),
                   void *user, failure *why)
{
    if (!os_file_stat(folder, NULL)) {
        return fail_with(why, FAILURE_NOT_FOUND, "cannot list %s: there is no such folder", folder);
    }
    os_list_folder(folder, visit_entry, &(listing){part, visit, user});
    return true;
}
