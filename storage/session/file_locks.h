/* File locks that belong to one opening of a file. POSIX's usual locks belong to the process, and are all dropped when
 * it closes any descriptor of that file, as a game does when it reads its own session. These locks conflict with the
 * usual ones, even within one process. The child of a fork neither keeps nor releases them. Windows needs none of
 * this. */
#ifndef SESSION_FILE_LOCKS_H
#define SESSION_FILE_LOCKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum lock_kind { LOCKABLE_FREE, LOCKABLE_SHARED, LOCKABLE_EXCLUSIVE } lock_kind;
typedef struct lockable lockable;

/* Opens a file for writing if that is allowed, and otherwise for reading. If `model` is not NULL, a missing file is
 * created with the owner and permissions of the file at that path. Returns NULL on failure. */
lockable *lockable_open(const char *path, const char *model);
/* Releases the file's locks and closes it. `file` may be NULL. */
void lockable_close(lockable *file);
/* Does the same for a file that is not Porthole's. Closing it would drop the game's usual locks on it, so while it has
 * such a lock it stays open, until a later call of either function. */
void lockable_close_foreign(lockable *file);
bool lockable_is_writable(const lockable *file);
/* Whether the operating system and the file system support these locks. */
bool lockable_works(lockable *file);

/* Locks or unlocks a range of bytes. It never waits, and returns false if someone else's lock is in the way. */
bool lockable_set(lockable *file, lock_kind kind, int64_t first_byte, int64_t count);
/* Returns the lock that someone else holds on a byte, or LOCKABLE_EXCLUSIVE if that cannot be found out. */
lock_kind lockable_others(lockable *file, int64_t byte);

/* Returns the file's size in bytes, or 0 on failure. */
int64_t lockable_size(lockable *file);
/* Reads the file's first bytes. Returns false if it has fewer. */
bool lockable_read_start(lockable *file, void *data, size_t size);
/* Shrinks or grows the file. New space is allocated on disk, so that a store into its mapping cannot fault when the
 * disk is full. */
bool lockable_resize(lockable *file, int64_t size);
/* Maps part of the file as shared memory. The offset need not be page-aligned. Returns NULL on failure. */
void *lockable_map(lockable *file, int64_t offset, size_t size);
void lockable_unmap(void *data, size_t size);

#endif
