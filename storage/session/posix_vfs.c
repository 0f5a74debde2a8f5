/* SQLite's "unix" VFS, but with locks that the game cannot drop by closing a file (file_locks.h). It locks the same
 * bytes in the same order, so any other SQLite program can share the file: see sqlite.org/lockingv3.html and
 * sqlite.org/walformat.html. Reading, writing and syncing are left to the "unix" VFS. */
#include "storage/session/vfs.h"

#include "storage/base/array.h"
#include "storage/base/buffer.h"
#include "storage/session/file_locks.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>

/* These offsets are fixed by SQLite's file format. */
enum {
    PENDING_BYTE = 0x40000000,
    RESERVED_BYTE = PENDING_BYTE + 1,
    FIRST_SHARED_BYTE = PENDING_BYTE + 2,
    SHARED_BYTES = 510,
    FIRST_WAL_LOCK_BYTE = 120,
    /* Every user of the -shm file shares a lock on this byte. */
    WAL_IN_USE_BYTE = FIRST_WAL_LOCK_BYTE + SQLITE_SHM_NLOCK,
    EMPTY_INDEX_BYTES = 3, /* As in SQLite's own VFS: too short to hold a header, so the index gets rebuilt. */
};

typedef struct locked_file {
    sqlite3_file base;
    const char *path;
    lockable *locks;
    int level;         /* The SQLITE_LOCK_ level that is held. */
    buffer index_path; /* The WAL's index is the -shm file. */
    lockable *index;
    bool has_joined_index;
    size_t region_bytes;
    ARRAY_OF(void *) regions;
    sqlite3_int64 inner[]; /* The "unix" VFS's own file. */
} locked_file;

static sqlite3_vfs *unix_vfs;
static sqlite3_vfs own_vfs;

static sqlite3_file *inner(sqlite3_file *file)
{
    return (sqlite3_file *)((locked_file *)file)->inner;
}

static int read_file(sqlite3_file *file, void *data, int size, sqlite3_int64 offset)
{
    return inner(file)->pMethods->xRead(inner(file), data, size, offset);
}

static int write_file(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
    return inner(file)->pMethods->xWrite(inner(file), data, size, offset);
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size)
{
    return inner(file)->pMethods->xTruncate(inner(file), size);
}

static int sync_file(sqlite3_file *file, int flags)
{
    return inner(file)->pMethods->xSync(inner(file), flags);
}

static int size_of_file(sqlite3_file *file, sqlite3_int64 *size)
{
    return inner(file)->pMethods->xFileSize(inner(file), size);
}

static int control_file(sqlite3_file *file, int operation, void *argument)
{
    return inner(file)->pMethods->xFileControl(inner(file), operation, argument);
}

static int sector_size(sqlite3_file *file)
{
    return inner(file)->pMethods->xSectorSize(inner(file));
}

static int device_traits(sqlite3_file *file)
{
    return inner(file)->pMethods->xDeviceCharacteristics(inner(file));
}

/* ---- The file's locks ---- */

/* Takes the SHARED lock. A writer that waits for readers to leave holds the pending byte, which keeps new readers
 * out. */
static bool lock_to_read(locked_file *self)
{
    if (!lockable_set(self->locks, LOCKABLE_SHARED, PENDING_BYTE, 1)) {
        return false;
    }
    bool is_locked = lockable_set(self->locks, LOCKABLE_SHARED, FIRST_SHARED_BYTE, SHARED_BYTES);
    lockable_set(self->locks, LOCKABLE_FREE, PENDING_BYTE, 1);
    return is_locked;
}

/* Takes the EXCLUSIVE lock. If readers remain, it fails but keeps the PENDING lock. */
static bool lock_alone(locked_file *self)
{
    if (!lockable_set(self->locks, LOCKABLE_EXCLUSIVE, PENDING_BYTE, 1)) {
        return false;
    }
    self->level = SQLITE_LOCK_PENDING;
    return lockable_set(self->locks, LOCKABLE_EXCLUSIVE, FIRST_SHARED_BYTE, SHARED_BYTES);
}

static int lock_file(sqlite3_file *file, int level)
{
    locked_file *self = (locked_file *)file;
    if (level <= self->level) {
        return SQLITE_OK;
    }
    bool is_locked;
    if (level == SQLITE_LOCK_SHARED) {
        is_locked = lock_to_read(self);
    } else if (!lockable_is_writable(self->locks)) {
        return SQLITE_IOERR_LOCK;
    } else if (level == SQLITE_LOCK_RESERVED) {
        is_locked = lockable_set(self->locks, LOCKABLE_EXCLUSIVE, RESERVED_BYTE, 1);
    } else {
        is_locked = lock_alone(self);
    }
    if (!is_locked) {
        return SQLITE_BUSY;
    }
    self->level = level;
    return SQLITE_OK;
}

static int unlock_file(sqlite3_file *file, int level)
{
    locked_file *self = (locked_file *)file;
    if (level >= self->level) {
        return SQLITE_OK;
    }
    self->level = level;
    lock_kind kept = level == SQLITE_LOCK_SHARED ? LOCKABLE_SHARED : LOCKABLE_FREE;
    bool is_done = lockable_set(self->locks, kept, FIRST_SHARED_BYTE, SHARED_BYTES) &&
                   lockable_set(self->locks, LOCKABLE_FREE, PENDING_BYTE, 2);
    return is_done ? SQLITE_OK : SQLITE_IOERR_UNLOCK;
}

static int check_reserved(sqlite3_file *file, int *is_reserved)
{
    locked_file *self = (locked_file *)file;
    *is_reserved = self->level > SQLITE_LOCK_SHARED || lockable_others(self->locks, RESERVED_BYTE) != LOCKABLE_FREE;
    return SQLITE_OK;
}

/* ---- The WAL's index ---- */

/* Opens the -shm file and registers as one of its users. The first user empties it, because what a dead process or a
 * power cut left there cannot be trusted. */
static int join_index(locked_file *self)
{
    if (self->index == NULL) {
        buffer_clear(&self->index_path);
        buffer_printf(&self->index_path, "%s-shm", self->path);
        if (!self->index_path.failed) {
            self->index = lockable_open(buffer_text(&self->index_path), self->path);
        }
    }
    if (self->index == NULL) {
        return SQLITE_CANTOPEN;
    }
    lock_kind others = lockable_others(self->index, WAL_IN_USE_BYTE);
    if (others == LOCKABLE_EXCLUSIVE) {
        return SQLITE_BUSY;
    }
    if (others == LOCKABLE_FREE) {
        if (!lockable_is_writable(self->index)) {
            return SQLITE_READONLY_CANTINIT;
        }
        if (!lockable_set(self->index, LOCKABLE_EXCLUSIVE, WAL_IN_USE_BYTE, 1)) {
            return SQLITE_BUSY;
        }
        if (!lockable_resize(self->index, EMPTY_INDEX_BYTES)) {
            lockable_set(self->index, LOCKABLE_FREE, WAL_IN_USE_BYTE, 1);
            return SQLITE_IOERR_SHMOPEN;
        }
    }
    self->has_joined_index = lockable_set(self->index, LOCKABLE_SHARED, WAL_IN_USE_BYTE, 1);
    return self->has_joined_index ? SQLITE_OK : SQLITE_BUSY;
}

/* Maps the first `count` regions. If the file is too short and may not grow, it maps nothing and succeeds. */
static int map_regions(locked_file *self, size_t count, bool may_extend)
{
    int64_t size = (int64_t)(count * self->region_bytes);
    if (lockable_size(self->index) < size) {
        if (!may_extend) {
            return SQLITE_OK;
        }
        if (!lockable_resize(self->index, size)) {
            return SQLITE_IOERR_SHMSIZE;
        }
    }
    while (self->regions.count < count) {
        void *data = lockable_map(self->index, (int64_t)(self->regions.count * self->region_bytes), self->region_bytes);
        if (data == NULL) {
            return SQLITE_IOERR_SHMMAP;
        }
        if (!ARRAY_PUSH(&self->regions, data)) {
            lockable_unmap(data, self->region_bytes);
            return SQLITE_NOMEM;
        }
    }
    return SQLITE_OK;
}

static int map_index(sqlite3_file *file, int region, int region_bytes, int may_extend, void volatile **data)
{
    locked_file *self = (locked_file *)file;
    self->region_bytes = (size_t)region_bytes;
    int code = self->has_joined_index ? SQLITE_OK : join_index(self);
    if (code == SQLITE_OK && (size_t)region >= self->regions.count) {
        code = map_regions(self, (size_t)region + 1, may_extend != 0);
    }
    *data = (size_t)region < self->regions.count ? self->regions.items[region] : NULL;
    if (code == SQLITE_OK && !lockable_is_writable(self->index)) {
        return SQLITE_READONLY;
    }
    return code;
}

static int lock_index(sqlite3_file *file, int first, int count, int flags)
{
    locked_file *self = (locked_file *)file;
    if (self->index == NULL) {
        return SQLITE_IOERR_SHMLOCK;
    }
    lock_kind kind = LOCKABLE_FREE;
    if (flags & SQLITE_SHM_LOCK) {
        kind = flags & SQLITE_SHM_SHARED ? LOCKABLE_SHARED : LOCKABLE_EXCLUSIVE;
    }
    return lockable_set(self->index, kind, FIRST_WAL_LOCK_BYTE + first, count) ? SQLITE_OK : SQLITE_BUSY;
}

static void fence_index(sqlite3_file *file)
{
    inner(file)->pMethods->xShmBarrier(inner(file));
}

static int unmap_index(sqlite3_file *file, int should_delete)
{
    locked_file *self = (locked_file *)file;
    for (size_t i = 0; i < self->regions.count; i++) {
        lockable_unmap(self->regions.items[i], self->region_bytes);
    }
    ARRAY_FREE(&self->regions);
    if (self->index != NULL && should_delete) {
        remove(buffer_text(&self->index_path));
    }
    lockable_close(self->index);
    buffer_free(&self->index_path);
    self->index = NULL;
    self->has_joined_index = false;
    return SQLITE_OK;
}

/* ---- Opening and closing ---- */

static int close_file(sqlite3_file *file)
{
    unmap_index(file, false);
    lockable_close(((locked_file *)file)->locks);
    return inner(file)->pMethods->xClose(inner(file));
}

static const sqlite3_io_methods methods = {
    .iVersion = 2,
    .xClose = close_file,
    .xRead = read_file,
    .xWrite = write_file,
    .xTruncate = truncate_file,
    .xSync = sync_file,
    .xFileSize = size_of_file,
    .xLock = lock_file,
    .xUnlock = unlock_file,
    .xCheckReservedLock = check_reserved,
    .xFileControl = control_file,
    .xSectorSize = sector_size,
    .xDeviceCharacteristics = device_traits,
    .xShmMap = map_index,
    .xShmLock = lock_index,
    .xShmBarrier = fence_index,
    .xShmUnmap = unmap_index,
};

static int open_file(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags, int *flags_given)
{
    (void)vfs;
    /* No other kind of file is ever locked. */
    if (path == NULL || !(flags & SQLITE_OPEN_MAIN_DB)) {
        return unix_vfs->xOpen(unix_vfs, path, file, flags, flags_given);
    }
    locked_file *self = (locked_file *)file;
    *self = (locked_file){.path = path};
    int code = unix_vfs->xOpen(unix_vfs, path, inner(file), flags, flags_given);
    if (code != SQLITE_OK) {
        return code;
    }
    self->locks = lockable_open(path, NULL);
    bool is_open = self->locks != NULL;
    bool can_lock = is_open && lockable_works(self->locks);
    /* If the file was replaced between the two openings, they are of different files. */
    int was_replaced = 0;
    control_file(file, SQLITE_FCNTL_HAS_MOVED, &was_replaced);
    if (can_lock && !was_replaced) {
        file->pMethods = &methods;
        return SQLITE_OK;
    }
    close_file(file);
    if (!is_open) {
        return SQLITE_CANTOPEN;
    }
    /* Fall back to the plain "unix" VFS and its process-wide locks. */
    return unix_vfs->xOpen(unix_vfs, path, file, flags, flags_given);
}

/* The VFS's name includes an address, because a process can hold two copies of Porthole that share one SQLite. */
static void register_vfs(void)
{
    static char name[32];
    snprintf(name, sizeof name, "porthole-%p", (void *)&own_vfs);
    unix_vfs = sqlite3_vfs_find("unix");
    if (unix_vfs != NULL) {
        own_vfs = *unix_vfs;
        own_vfs.zName = name;
        own_vfs.szOsFile += (int)sizeof(locked_file);
        own_vfs.xOpen = open_file;
        sqlite3_vfs_register(&own_vfs, false);
    }
}

const char *vfs_name(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_vfs);
    return own_vfs.zName;
}

/* In WAL mode a connection keeps its SHARED lock until it closes. */
bool vfs_is_in_use(const char *path)
{
    lockable *file = lockable_open(path, NULL);
    bool is_in_use = file != NULL && lockable_works(file) && lockable_others(file, FIRST_SHARED_BYTE) != LOCKABLE_FREE;
    lockable_close(file);
    return is_in_use;
}

foreign_kind vfs_foreign_kind(const char *path, uint32_t application_id)
{
    enum { APPLICATION_ID_BYTE = 68, HEADER_BYTES = 100 };
    static const char magic[] = "SQLite format 3";
    const uint8_t big_endian_id[] = {(uint8_t)(application_id >> 24), (uint8_t)(application_id >> 16),
                                     (uint8_t)(application_id >> 8), (uint8_t)application_id};
    uint8_t header[HEADER_BYTES];
    lockable *file = lockable_open(path, NULL);
    if (file == NULL || !lockable_read_start(file, header, sizeof header) ||
        memcmp(header + APPLICATION_ID_BYTE, big_endian_id, sizeof big_endian_id) == 0) {
        lockable_close(file);
        return FOREIGN_NOT_KNOWN;
    }
    lockable_close_foreign(file);
    return memcmp(header, magic, sizeof magic) == 0 ? FOREIGN_DATABASE : FOREIGN_FILE;
}

/* When this library is unloaded, SQLite's list of VFSs must not point into it. The priority runs this after any ph_stop
 * in a destructor. */
__attribute__((destructor(101))) static void unregister_vfs(void)
{
    if (own_vfs.zName != NULL) {
        sqlite3_vfs_unregister(&own_vfs);
    }
}
