/* On Windows a lock belongs to its handle, so SQLite's own VFS is safe from whatever else the game opens. */
#include "storage/session/vfs.h"

#include <stddef.h>

const char *vfs_name(void)
{
    return NULL;
}

bool vfs_is_in_use(const char *path)
{
    (void)path;
    return false;
}

foreign_kind vfs_foreign_kind(const char *path, uint32_t application_id)
{
    (void)path, (void)application_id;
    return FOREIGN_NOT_KNOWN;
}
