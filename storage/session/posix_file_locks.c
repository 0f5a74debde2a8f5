/* Implements file_locks.h with open-file-description locks (F_OFD_SETLK). */
#include "storage/session/file_locks.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef F_OFD_SETLK /* This command is invalid everywhere, so lockable_works returns false. */
#define F_OFD_SETLK (-1)
#define F_OFD_GETLK (-1)
#endif

enum { BLOCK_BYTES = 4096 };

struct lockable {
    int descriptor;
    dev_t device;
    ino_t inode;
    bool is_writable;
    bool is_in_use;
    bool is_foreign;
    lockable *next;
};

/* Every open descriptor. Closing one would drop the locks of the game's own SQLite connection to that file, so a
 * descriptor that is no longer in use waits here for reuse until Porthole has no use of the file left. */
static lockable *open_files;
static pthread_mutex_t open_files_lock = PTHREAD_MUTEX_INITIALIZER;

static void before_fork(void)
{
    pthread_mutex_lock(&open_files_lock);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&open_files_lock);
}

/* A lock lasts as long as any process has its descriptor, so the child's copies would keep a dead parent's alive. */
static void after_fork_in_child(void)
{
    for (lockable *file = open_files; file != NULL; file = file->next) {
        close(file->descriptor);
        *file = (lockable){.descriptor = -1, .is_in_use = file->is_in_use, .next = file->next};
    }
    pthread_mutex_unlock(&open_files_lock);
}

/* Registering at load time runs the child's handler before the game's own, which may start a session. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static lockable *find(dev_t device, ino_t inode, bool is_in_use)
{
    lockable *file = open_files;
    while (file != NULL && (file->device != device || file->inode != inode || file->is_in_use != is_in_use)) {
        file = file->next;
    }
    return file;
}

/* Creates a file with the permissions of `model`, and as root also with its owner, so that the model's owner can still
 * open it. */
static int create_like(const char *path, const char *model)
{
    struct stat like;
    if (stat(model, &like) != 0) {
        return -1;
    }
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, like.st_mode & 0777);
    if (descriptor >= 0) {
        fchmod(descriptor, like.st_mode & 0777);
        if (geteuid() == 0 && fchown(descriptor, like.st_uid, like.st_gid) != 0) {
            /* The file then stays root's, as in a container that cannot give files away. */
            return descriptor;
        }
    }
    return descriptor;
}

/* Moves a descriptor above 2. If a game has closed its standard streams, a stray printf must not land in the file. */
static int above_standard_streams(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO) {
        return descriptor;
    }
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

static lockable *open_new(const char *path, const char *model)
{
    lockable *file = malloc(sizeof *file);
    if (file == NULL) {
        return NULL;
    }
    int descriptor = model != NULL ? create_like(path, model) : -1;
    if (descriptor < 0) {
        descriptor = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    }
    bool is_writable = descriptor >= 0;
    if (!is_writable) {
        descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    }
    descriptor = above_standard_streams(descriptor);
    struct stat found;
    if (descriptor < 0 || fstat(descriptor, &found) != 0) {
        if (descriptor >= 0) {
            close(descriptor);
        }
        free(file);
        return NULL;
    }
    *file = (lockable){descriptor, found.st_dev, found.st_ino, is_writable, .next = open_files};
    open_files = file;
    return file;
}

lockable *lockable_open(const char *path, const char *model)
{
    pthread_mutex_lock(&open_files_lock);
    struct stat found;
    lockable *file = stat(path, &found) == 0 ? find(found.st_dev, found.st_ino, false) : NULL;
    if (file == NULL) {
        file = open_new(path, model);
    }
    if (file != NULL) {
        file->is_in_use = true;
        file->is_foreign = false;
    }
    pthread_mutex_unlock(&open_files_lock);
    return file;
}

/* Only one lock is reported, so another process's may hide the game's, and counts too. */
static bool has_usual_lock(const lockable *file)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(file->descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && lock.l_pid != -1;
}

void lockable_close(lockable *file)
{
    if (file == NULL) {
        return;
    }
    lockable_set(file, LOCKABLE_FREE, 0, 0);
    pthread_mutex_lock(&open_files_lock);
    file->is_in_use = false;
    for (lockable **link = &open_files; *link != NULL;) {
        lockable *each = *link;
        if (find(each->device, each->inode, true) != NULL || (each->is_foreign && has_usual_lock(each))) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        if (each->descriptor >= 0) {
            close(each->descriptor);
        }
        free(each);
    }
    pthread_mutex_unlock(&open_files_lock);
}

void lockable_close_foreign(lockable *file)
{
    file->is_foreign = true;
    lockable_close(file);
}

bool lockable_read_start(lockable *file, void *data, size_t size)
{
    return pread(file->descriptor, data, size, 0) == (ssize_t)size;
}

bool lockable_is_writable(const lockable *file)
{
    return file->is_writable;
}

bool lockable_works(lockable *file)
{
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_len = 1};
    return fcntl(file->descriptor, F_OFD_GETLK, &lock) == 0;
}

bool lockable_set(lockable *file, lock_kind kind, int64_t first_byte, int64_t count)
{
    static const short types[] = {
        [LOCKABLE_FREE] = F_UNLCK, [LOCKABLE_SHARED] = F_RDLCK, [LOCKABLE_EXCLUSIVE] = F_WRLCK};
    struct flock lock = {.l_type = types[kind], .l_whence = SEEK_SET, .l_start = first_byte, .l_len = count};
    return fcntl(file->descriptor, F_OFD_SETLK, &lock) == 0;
}

lock_kind lockable_others(lockable *file, int64_t byte)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    if (fcntl(file->descriptor, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_WRLCK) {
        return LOCKABLE_EXCLUSIVE;
    }
    return lock.l_type == F_RDLCK ? LOCKABLE_SHARED : LOCKABLE_FREE;
}

int64_t lockable_size(lockable *file)
{
    struct stat found;
    return fstat(file->descriptor, &found) == 0 ? found.st_size : 0;
}

bool lockable_resize(lockable *file, int64_t size)
{
    int64_t size_before = lockable_size(file);
    if (size <= size_before) {
        return ftruncate(file->descriptor, size) == 0;
    }
    /* Writing a byte in each block allocates it, where ftruncate would leave a hole. */
    for (int64_t end = (size_before / BLOCK_BYTES + 1) * BLOCK_BYTES; end <= size; end += BLOCK_BYTES) {
        if (pwrite(file->descriptor, "", 1, end - 1) != 1) {
            return false;
        }
    }
    return true;
}

static size_t offset_in_page(uint64_t position)
{
    return (size_t)(position % (uint64_t)sysconf(_SC_PAGESIZE));
}

void *lockable_map(lockable *file, int64_t offset, size_t size)
{
    size_t lead = offset_in_page((uint64_t)offset);
    int protection = file->is_writable ? PROT_READ | PROT_WRITE : PROT_READ;
    pthread_mutex_lock(&open_files_lock);
    char *data = mmap(NULL, lead + size, protection, MAP_SHARED, file->descriptor, offset - (int64_t)lead);
#ifdef MADV_DONTFORK /* A mapping in a child would keep the locks alive, as a descriptor does. */
    if (data != MAP_FAILED) {
        madvise(data, lead + size, MADV_DONTFORK);
    }
#endif
    pthread_mutex_unlock(&open_files_lock);
    return data != MAP_FAILED ? data + lead : NULL;
}

void lockable_unmap(void *data, size_t size)
{
    size_t lead = offset_in_page((uintptr_t)data);
    munmap((char *)data - lead, lead + size);
}
