/* How Porthole's connections reach their files. */
#ifndef SESSION_VFS_H
#define SESSION_VFS_H

#include <stdbool.h>
#include <stdint.h>

/* Returns the VFS to open them with, or NULL for SQLite's default. Porthole's VFS is never made the default, because
 * the game may use SQLite too. */
const char *vfs_name(void);

/* Whether some connection has this file open in WAL mode, as a running game does. It needs only the right to read the
 * file. Returns false where it cannot tell. */
bool vfs_is_in_use(const char *path);

typedef enum foreign_kind { FOREIGN_NOT_KNOWN, FOREIGN_DATABASE, FOREIGN_FILE } foreign_kind;

/* Tells from its header that a file lacks this application id. Unlike a connection, this leaves the game the locks
 * that it has on the file. */
foreign_kind vfs_foreign_kind(const char *path, uint32_t application_id);

#endif
