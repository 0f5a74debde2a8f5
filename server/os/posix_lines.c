/* Reads lines with libbacktrace, and otherwise names from the symbol table.
 *
 * libbacktrace describes only its own process, never frees, and cannot be interrupted. So the build gives Porthole a
 * private copy of it, whose calls to dl_iterate_phdr, mmap and munmap come here (PortholeBacktrace.cmake). With those
 * it reads any one file, all its memory goes when the reader closes, and a refused allocation stops it. A child process
 * would do the same, but would show in the game's wait, in its debugger and to its sandbox. */
#include "server/os/lines.h"

#ifdef __linux__

#include "server/os/posix_debug_files.h"
#include "server/os/stack.h"
#include "storage/base/array.h"

#include <errno.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef PORTHOLE_HAS_BACKTRACE
#include <backtrace.h>
#endif

#define MAX_HEAP_BYTES ((size_t)2 << 30)

enum {
    MAX_INLINE_DEPTH = 64,
    /* Memory is mapped and given back in pieces of this size. Either holds the kernel's lock on the address space,
     * which the game's own mmap and page faults may need. */
    PIECE_BYTES = 1 << 20,
};

typedef struct mapping {
    char *start;
    size_t size;
    bool is_view; /* It shows a file, so its pages can be dropped at any time. */
} mapping;

struct os_lines {
    int file;
    const _Atomic int64_t *deadline_ns;
    struct backtrace_state *state; /* It is NULL if only names are read. */
    ARRAY_OF(mapping) mappings;
    mapping spare; /* The unused end of the latest piece of heap. */
    size_t heap_bytes;
    size_t copied_bytes;
    os_text name;
};

typedef struct found_line {
    const char *function;
    const char *file;
    int line;
} found_line;

/* What is known of one address. The strings belong to the reader. */
typedef struct found_lines {
    found_line lines[MAX_INLINE_DEPTH];
    size_t count;
    const char *symbol;
} found_lines;

static bool is_late(const os_lines *self)
{
    return os_monotonic_ns() >= atomic_load(self->deadline_ns);
}

static void drop_pages(char *start, size_t size)
{
    for (size_t done = 0; done < size; done += PIECE_BYTES) {
        madvise(start + done, size - done < PIECE_BYTES ? size - done : PIECE_BYTES, MADV_DONTNEED);
    }
}

#ifdef PORTHOLE_HAS_BACKTRACE

static OS_THREAD_LOCAL os_lines *reading; /* The reader that libbacktrace is working for. */

static void drop_views(const os_lines *self)
{
    for (size_t i = 0; i < self->mappings.count; i++) {
        if (self->mappings.items[i].is_view) {
            drop_pages(self->mappings.items[i].start, self->mappings.items[i].size);
        }
    }
}

static char *add_mapping(os_lines *self, size_t size, int file, off_t offset)
{
    if (!ARRAY_RESERVE(&self->mappings, self->mappings.count + 1)) {
        return MAP_FAILED;
    }
    bool is_view = file >= 0;
    char *start = is_view ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, offset)
                          : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start != MAP_FAILED) {
        self->mappings.items[self->mappings.count++] = (mapping){start, size, is_view};
    }
    return start;
}

/* The pages of the file that were read since the last piece are dropped, or a large file would end up all in memory. */
static char *take_heap(os_lines *self, size_t size)
{
    if (size > self->spare.size) {
        size_t piece_size = size > PIECE_BYTES ? size : PIECE_BYTES;
        drop_views(self);
        char *piece = add_mapping(self, piece_size, -1, 0);
        if (piece == MAP_FAILED) {
            return piece;
        }
        self->spare = (mapping){piece, piece_size, false};
    }
    char *taken = self->spare.start;
    self->spare.start += size;
    self->spare.size -= size;
    self->heap_bytes += size;
    return taken;
}

static bool is_running_program(int file)
{
    struct stat own;
    struct stat other;
    return stat("/proc/self/exe", &own) == 0 && fstat(file, &other) == 0 && own.st_dev == other.st_dev &&
           own.st_ino == other.st_ino;
}

/* Reading a mapped file raises SIGBUS once that has been overwritten, as a reloaded library is. The system protects
 * only the running program from that, so any other file is viewed through a copy. */
static char *view_copy(os_lines *self, size_t size, int file, off_t offset)
{
    int copy = memfd_create("porthole-lines", MFD_CLOEXEC);
    if (copy < 0) {
        return MAP_FAILED;
    }
    size_t left = size;
    ssize_t count = 1;
    while (left > 0 && count > 0 && !is_late(self)) {
        count = sendfile(copy, file, &offset, left < PIECE_BYTES ? left : PIECE_BYTES);
        left -= count > 0 ? (size_t)count : 0;
    }
    /* A view is rounded up to whole pages, so it may reach past the file's end. */
    bool is_whole = left == 0 || (count == 0 && left < (size_t)getpagesize());
    char *view = is_whole ? add_mapping(self, size, copy, 0) : MAP_FAILED;
    close(copy);
    self->copied_bytes += size - left;
    return view;
}

void *os_lines_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    (void)address;
    (void)protection;
    os_lines *self = reading;
    if (is_late(self) || self->heap_bytes > MAX_HEAP_BYTES) {
        errno = ENOMEM;
        return MAP_FAILED;
    }
    if (flags & MAP_ANONYMOUS) {
        return take_heap(self, size);
    }
    return is_running_program(file) ? add_mapping(self, size, file, offset) : view_copy(self, size, file, offset);
}

void *os_lines_mmap64(void *address, size_t size, int protection, int flags, int file, int64_t offset)
{
    return os_lines_mmap(address, size, protection, flags, file, (off_t)offset);
}

/* The addresses stay reserved until the reader closes, which could otherwise unmap what the game has put there. */
int os_lines_munmap(void *address, size_t size)
{
    os_lines *self = reading;
    drop_pages(address, size);
    for (const mapping *it = self->mappings.items; it < self->mappings.items + self->mappings.count; it++) {
        if (!it->is_view && (uintptr_t)address - (uintptr_t)it->start < it->size) {
            self->heap_bytes -= size;
        }
    }
    return 0;
}

/* The file seems to be the only module, loaded at address 0. */
int os_lines_list_modules(int (*visit)(struct dl_phdr_info *, size_t, void *), void *user)
{
    struct dl_phdr_info only = {.dlpi_name = ""};
    return visit(&only, sizeof only, user);
}

/* What cannot be read simply gives no line. */
static void ignore_error(void *user, const char *message, int code)
{
    (void)user;
    (void)message;
    (void)code;
}

/* If there are too many, the last one is replaced, so that the real function is always among them. */
static int keep_line(void *user, uintptr_t address, const char *file, int line, const char *function)
{
    (void)address;
    found_lines *found = user;
    if (found->count < MAX_INLINE_DEPTH) {
        found->count++;
    }
    found->lines[found->count - 1] = (found_line){function, file, line};
    return 0;
}

static void keep_symbol(void *user, uintptr_t address, const char *name, uintptr_t value, uintptr_t size)
{
    (void)address;
    (void)value;
    (void)size;
    ((found_lines *)user)->symbol = name;
}

/* libbacktrace opens the file by name, and this name cannot come to mean another build. */
static void start_reading_lines(os_lines *self)
{
    reading = self;
    char *path = take_heap(self, (size_t)getpagesize());
    if (path != MAP_FAILED) {
        snprintf(path, (size_t)getpagesize(), "/proc/self/fd/%d", self->file);
        self->state = backtrace_create_state(path, false, ignore_error, NULL);
    }
}

static void read_lines(os_lines *self, uint64_t address, found_lines *found)
{
    reading = self;
    size_t heap_before = self->heap_bytes;
    backtrace_pcinfo(self->state, (uintptr_t)address, keep_line, ignore_error, found);
    backtrace_syminfo(self->state, (uintptr_t)address, keep_symbol, ignore_error, found);
    if (self->heap_bytes != heap_before) {
        drop_views(self);
    }
}

#else

static void start_reading_lines(os_lines *self)
{
    (void)self;
}

static void read_lines(os_lines *self, uint64_t address, found_lines *found)
{
    (void)self;
    (void)address;
    (void)found;
}

#endif

#ifdef PORTHOLE_HAS_DEMANGLER
char *os_lines_demangle(const char *name, char *room, size_t *size, int *status); /* This is __cxa_demangle. */
#else
#define os_lines_demangle(name, room, size, status) NULL
#endif

/* The compiler's copies of a function, as in "think.part.0" and "think.cold", count as that function. */
static void visit_line(os_lines *self, found_line line, os_line_visitor *visit, void *user)
{
    const char *function = line.function != NULL ? line.function : "";
    char *symbol = strndup(function, strcspn(function, ".@"));
    if (symbol == NULL) {
        return;
    }
    char *demangled = strncmp(symbol, "_Z", 2) == 0 ? os_lines_demangle(symbol, NULL, NULL, &(int){0}) : NULL;
    self->name.size = 0;
    os_text_append_name(&self->name, demangled != NULL ? demangled : symbol, false);
    visit(user, self->name.data, line.file != NULL ? line.file : "", line.line > 0 ? (uint32_t)line.line : 0);
    free(demangled);
    free(symbol);
}

os_lines *os_lines_open(const char *path, const char *build_id, const _Atomic int64_t *deadline_ns, os_symbols *found)
{
    int file = elf_open_best(path, build_id, found);
    if (file < 0) {
        return NULL;
    }
    os_lines *self = calloc(1, sizeof *self);
    if (self == NULL) {
        close(file);
        return NULL;
    }
    self->file = file;
    self->deadline_ns = deadline_ns;
    if (*found == OS_SYMBOLS_LINES) {
        start_reading_lines(self);
    }
#ifndef PORTHOLE_HAS_BACKTRACE
    if (*found == OS_SYMBOLS_LINES) {
        *found = OS_SYMBOLS_UNSUPPORTED;
    }
#endif
    return self;
}

bool os_lines_find(os_lines *self, uint64_t address, os_line_visitor *visit, void *user)
{
    found_lines found = {0};
    char symbol[ELF_NAME_BYTES];
    if (self->state != NULL) {
        read_lines(self, address, &found);
    }
    if (found.count == 0 && found.symbol == NULL && elf_find_function(symbol, self->file, address)) {
        found.symbol = symbol;
    }
    if (is_late(self)) {
        return false;
    }
    if (found.count == 0) {
        found.count = 1;
    }
    /* For a function with internal linkage, only the symbol tells its class and its namespace. */
    found_line *outermost = &found.lines[found.count - 1];
    bool is_symbol_mangled = found.symbol != NULL && strncmp(found.symbol, "_Z", 2) == 0;
    if (outermost->function == NULL || (is_symbol_mangled && strncmp(outermost->function, "_Z", 2) != 0)) {
        outermost->function = found.symbol;
    }
    for (const found_line *it = found.lines; it <= outermost; it++) {
        if (it->function != NULL || it->file != NULL) {
            visit_line(self, *it, visit, user);
        }
    }
    return true;
}

size_t os_lines_held_bytes(const os_lines *self)
{
    return sizeof *self + self->heap_bytes + self->copied_bytes;
}

void os_lines_close(os_lines *self)
{
    if (self == NULL) {
        return;
    }
    for (size_t i = 0; i < self->mappings.count; i++) {
        drop_pages(self->mappings.items[i].start, self->mappings.items[i].size);
        munmap(self->mappings.items[i].start, self->mappings.items[i].size);
    }
    ARRAY_FREE(&self->mappings);
    close(self->file);
    free(self);
}

#else /* Only ELF files can be read, so no reader is ever opened. */

os_lines *os_lines_open(const char *path, const char *build_id, const _Atomic int64_t *deadline_ns, os_symbols *found)
{
    (void)path, (void)build_id, (void)deadline_ns;
    *found = OS_SYMBOLS_UNSUPPORTED;
    return NULL;
}

bool os_lines_find(os_lines *self, uint64_t address, os_line_visitor *visit, void *user)
{
    (void)self, (void)address, (void)visit, (void)user;
    return true;
}

size_t os_lines_held_bytes(const os_lines *self)
{
    (void)self;
    return 0;
}

void os_lines_close(os_lines *self)
{
    (void)self;
}

#endif
