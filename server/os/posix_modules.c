/* Finds modules through the dynamic loader, and reads their build ids from memory. */
#include "server/os/modules.h"

#include <dlfcn.h>

static void copy_path(os_module *module, const char *path)
{
    size_t size = strnlen(path, sizeof module->path - 1);
    memcpy(module->path, path, size);
    module->path[size] = '\0';
}

#ifdef __linux__

#include "server/os/other_threads.h"
#include "server/os/posix_modules.h"
#include "storage/base/bytes.h"
#include "storage/base/map.h"

#include <errno.h>
#include <sys/auxv.h>
#include <unistd.h>

#define FILE_ID_PREFIX "file-"

enum { SMALLEST_PAGE_BYTES = 4096, MAX_HEADER_BYTES = 2048, MAX_LIBRARIES = 4096 };

/* Appends as much as fits. It does without printf, which a signal handler must not use. */
static void append_hex(char id[OS_BUILD_ID_BYTES], const void *data, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    const uint8_t *from = data;
    size_t length = strlen(id);
    for (size_t i = 0; i < size && length + 2 < OS_BUILD_ID_BYTES; i++) {
        id[length++] = digits[from[i] >> 4];
        id[length++] = digits[from[i] & 15];
    }
    id[length] = '\0';
}

bool elf_read_build_id(char id[OS_BUILD_ID_BYTES], const void *entries, size_t size, size_t alignment)
{
    size_t step = alignment == 8 ? 8 : 4;
    for (bytes rest = bytes_of(entries, size); rest.left > 0;) {
        ElfW(Nhdr) note;
        bytes_read(&rest, &note, sizeof note);
        const char *name = bytes_take(&rest, note.n_namesz);
        bytes_take(&rest, (step - (size - rest.left) % step) % step);
        const void *value = bytes_take(&rest, note.n_descsz);
        if (!rest.failed && note.n_type == NT_GNU_BUILD_ID && note.n_descsz > 0 && note.n_namesz == sizeof "GNU" &&
            memcmp(name, "GNU", sizeof "GNU") == 0) {
            id[0] = '\0';
            append_hex(id, value, note.n_descsz);
            return true;
        }
        bytes_take(&rest, (step - (size - rest.left) % step) % step);
    }
    return false;
}

void elf_begin_file_id(char id[OS_BUILD_ID_BYTES], const ElfW(Phdr) * segments, size_t count)
{
    uint64_t hash = hash_bytes(segments, count * sizeof *segments);
    memcpy(id, FILE_ID_PREFIX, sizeof FILE_ID_PREFIX);
    append_hex(id, &hash, sizeof hash);
}

void elf_end_file_id(char id[OS_BUILD_ID_BYTES], const struct stat *file)
{
    int64_t facts[] = {file->st_size, file->st_mtim.tv_sec, file->st_mtim.tv_nsec};
    uint64_t hash = hash_bytes(facts, sizeof facts);
    append_hex(id, &hash, sizeof hash);
}

typedef struct module_search {
    os_module *module;
    uint64_t address;
} module_search;

static bool find_segment(const module_search *search, const struct dl_phdr_info *loaded)
{
    for (const ElfW(Phdr) *it = loaded->dlpi_phdr; it < loaded->dlpi_phdr + loaded->dlpi_phnum; it++) {
        uint64_t begin = loaded->dlpi_addr + it->p_vaddr;
        if (it->p_type == PT_LOAD && search->address - begin < it->p_memsz) {
            search->module->base = loaded->dlpi_addr;
            search->module->begin = begin;
            search->module->end = begin + it->p_memsz;
            return true;
        }
    }
    return false;
}

/* Copies memory of a module, and returns false if that has been unloaded. */
typedef bool memory_copier(void *to, const void *from, size_t size);

static bool copy_directly(void *to, const void *from, size_t size)
{
    memcpy(to, from, size);
    return true;
}

static void read_build_id(os_module *module, const struct dl_phdr_info *loaded, memory_copier *copy)
{
    char entries[256];
    for (const ElfW(Phdr) *it = loaded->dlpi_phdr; it < loaded->dlpi_phdr + loaded->dlpi_phnum; it++) {
        const void *start = (const void *)(loaded->dlpi_addr + it->p_vaddr); /* NOLINT(performance-no-int-to-ptr) */
        size_t size = it->p_memsz < sizeof entries ? it->p_memsz : sizeof entries;
        if (it->p_type == PT_NOTE && copy(entries, start, size) &&
            elf_read_build_id(module->build_id, entries, size, it->p_align)) {
            return;
        }
    }
    elf_begin_file_id(module->build_id, loaded->dlpi_phdr, loaded->dlpi_phnum);
}

/* The callback of dl_iterate_phdr. It describes the module and returns 1 if the address is in it. */
static int take_if_it_has_address(struct dl_phdr_info *loaded, size_t size, void *user)
{
    (void)size;
    const module_search *search = user;
    if (!find_segment(search, loaded)) {
        return 0;
    }
    copy_path(search->module, loaded->dlpi_name != NULL ? loaded->dlpi_name : "");
    read_build_id(search->module, loaded, copy_directly);
    return 1;
}

/* The program is never unloaded, and the kernel has said where its headers are. */
static struct dl_phdr_info describe_program(void)
{
    uintptr_t segments = getauxval(AT_PHDR);
    struct dl_phdr_info program = {.dlpi_name = "",
                                   .dlpi_phdr = (const void *)segments, /* NOLINT(performance-no-int-to-ptr) */
                                   .dlpi_phnum = (ElfW(Half))getauxval(AT_PHNUM)};
    for (const ElfW(Phdr) *it = program.dlpi_phdr; it < program.dlpi_phdr + program.dlpi_phnum; it++) {
        if (it->p_type == PT_PHDR) {
            program.dlpi_addr = segments - it->p_vaddr;
            break;
        }
        if (it->p_type == PT_LOAD) { /* A static program has no PT_PHDR, which would have come first. */
            program.dlpi_addr = segments - segments % SMALLEST_PAGE_BYTES - it->p_vaddr;
            break;
        }
    }
    return program;
}

const struct link_map *elf_first_link(void)
{
    struct dl_phdr_info program = describe_program();
    for (const ElfW(Phdr) *segment = program.dlpi_phdr; segment < program.dlpi_phdr + program.dlpi_phnum; segment++) {
        if (segment->p_type != PT_DYNAMIC) {
            continue;
        }
        uintptr_t first = program.dlpi_addr + segment->p_vaddr;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        for (const ElfW(Dyn) *it = (const void *)first; it->d_tag != DT_NULL; it++) {
            if (it->d_tag == DT_DEBUG && it->d_un.d_ptr != 0) {
                return ((const struct r_debug *)it->d_un.d_ptr)->r_map; /* NOLINT(performance-no-int-to-ptr) */
            }
        }
    }
    return NULL;
}

/* A library as the loader lists it. Any of this may be freed while it is read. */
typedef struct library {
    const void *header;
    const struct link_map *link;
} library;

#ifdef DLFO_STRUCT_HAS_EH_DBASE /* This comes with _dl_find_object. */

static bool find_library(library *found, uint64_t address)
{
    struct dl_find_object object;
    if (_dl_find_object((void *)(uintptr_t)address, &object) != 0) { /* NOLINT(performance-no-int-to-ptr) */
        return false;
    }
    *found = (library){object.dlfo_map_start, object.dlfo_link_map};
    return true;
}

#else

/* Gives the nearest library below the address. Its segments then say whether it has that code. */
static bool find_library(library *found, uint64_t address)
{
    *found = (library){0};
    struct link_map link;
    const struct link_map *at = elf_first_link();
    for (int i = 0; i < MAX_LIBRARIES && at != NULL && os_copy_if_mapped(&link, at, sizeof link); i++) {
        if (link.l_addr <= address && link.l_addr > (uintptr_t)found->header) {
            *found = (library){(const void *)link.l_addr, at};
        }
        at = link.l_next;
    }
    return found->link != NULL;
}

#endif

/* It copies up to the end of a page at a time, as the next page may not exist. */
static bool copy_path_if_mapped(os_module *module, const char *from)
{
    size_t size = 0;
    do {
        size_t part = SMALLEST_PAGE_BYTES - (uintptr_t)(from + size) % SMALLEST_PAGE_BYTES;
        if (part > sizeof module->path - 1 - size) {
            part = sizeof module->path - 1 - size;
        }
        if (!os_copy_if_mapped(module->path + size, from + size, part)) {
            return false;
        }
        size += part;
        module->path[size] = '\0';
    } while (strlen(module->path) == size && size < sizeof module->path - 1);
    return true;
}

/* A library that another thread may unload is read through the kernel, and counts only if it is still there
 * afterwards. */
static bool find_without_lock(const module_search *search, bool is_own)
{
    library found;
    if (!find_library(&found, search->address)) {
        return false;
    }
#ifndef DLFO_STRUCT_HAS_EH_DBASE
    is_own = false; /* The library is only a candidate, which need not be on this thread's stack. */
#endif
    memory_copier *copy = is_own ? copy_directly : os_copy_if_mapped;
    struct link_map link;
    union {
        ElfW(Ehdr) header;
        char bytes[MAX_HEADER_BYTES];
    } start;
    if (!copy(&start, found.header, sizeof start) || !copy(&link, found.link, sizeof link) ||
        memcmp(start.header.e_ident, ELFMAG, SELFMAG) != 0 || start.header.e_phoff != sizeof start.header ||
        start.header.e_phoff + start.header.e_phnum * sizeof(ElfW(Phdr)) > sizeof start) {
        return false;
    }
    struct dl_phdr_info loaded = {.dlpi_addr = link.l_addr,
                                  .dlpi_phdr = (const void *)(start.bytes + start.header.e_phoff),
                                  .dlpi_phnum = start.header.e_phnum};
    if (!find_segment(search, &loaded)) {
        return false;
    }
    read_build_id(search->module, &loaded, copy);
    if (is_own) {
        copy_path(search->module, link.l_name);
        return true;
    }
    library again;
    return copy_path_if_mapped(search->module, link.l_name) && find_library(&again, search->address) &&
           again.link == found.link;
}

static bool can_read_through_kernel(void)
{
    char byte = 0;
    return os_copy_if_mapped(&(char){0}, &byte, sizeof byte);
}

bool os_find_module(os_module *module, uint64_t address, bool is_own)
{
    module_search search = {module, address};
    struct dl_phdr_info program = describe_program();
    if (take_if_it_has_address(&program, sizeof program, &search) || find_without_lock(&search, is_own)) {
        return true;
    }
    /* Only a sandbox or an emulator leaves no other way than to take the loader's lock. Another thread's stack is not
     * worth that, as the thread may be holding it. */
    return is_own && !can_read_through_kernel() && dl_iterate_phdr(take_if_it_has_address, &search) != 0;
}

static void read_program_path(os_module *module)
{
    static const char mark[] = " (deleted)"; /* The kernel adds this once the program has been rebuilt. */
    ssize_t size = readlink("/proc/self/exe", module->path, sizeof module->path - 1);
    char *end = module->path + (size > 0 ? size : 0);
    *end = '\0';
    if (size > (ssize_t)strlen(mark) && strcmp(end - strlen(mark), mark) == 0) {
        *(end - strlen(mark)) = '\0';
    }
}

static void make_path_absolute(os_module *module)
{
    char folder[OS_MODULE_PATH_BYTES];
    const char *rest = module->path + (strncmp(module->path, "./", 2) == 0 ? 2 : 0);
    size_t rest_size = strlen(rest) + 1;
    if (getcwd(folder, sizeof folder) == NULL || strlen(folder) + 1 + rest_size > sizeof module->path) {
        return;
    }
    size_t folder_size = strlen(folder);
    memmove(module->path + folder_size + 1, rest, rest_size);
    memcpy(module->path, folder, folder_size);
    module->path[folder_size] = '/';
}

/* The loader has no name for the program, and has each library's as it was asked for. */
void os_complete_module(os_module *module)
{
    int games_errno = errno;
    bool is_program = module->path[0] == '\0';
    if (is_program) {
        read_program_path(module);
    } else if (module->path[0] != '/' && strchr(module->path, '/') != NULL) {
        make_path_absolute(module);
    }
    struct stat file;
    if (strncmp(module->build_id, FILE_ID_PREFIX, strlen(FILE_ID_PREFIX)) == 0 &&
        stat(is_program ? "/proc/self/exe" : module->path, &file) == 0) {
        elf_end_file_id(module->build_id, &file);
    }
    errno = games_errno;
}

/* The program is offered for any name that no mapped file has. Its link in /proc works even after it has been rebuilt.
 * The kernel is asked and not the loader, whose lock a hung game may hold. */
bool os_append_loaded_path(buffer *out, const char *name)
{
    char line[2 * OS_MODULE_PATH_BYTES];
    const char *found = NULL;
    FILE *maps = fopen("/proc/self/maps", "re");
    while (maps != NULL && found == NULL && fgets(line, sizeof line, maps) != NULL) {
        line[strcspn(line, "\n")] = '\0';
        if (strcmp(os_path_name(line), name) == 0) {
            found = strchr(line, '/');
        }
    }
    if (maps != NULL) {
        fclose(maps);
    }
    buffer_append_text(out, found != NULL ? found : "/proc/self/exe");
    return true;
}

#else /* Elsewhere a module is known only by its path. */

bool os_find_module(os_module *module, uint64_t address, bool is_own)
{
    (void)is_own;
    Dl_info found;
    if (dladdr((const void *)(uintptr_t)address, &found) == 0) {
        return false;
    }
    *module = (os_module){.begin = address, .end = address + 1, .base = (uintptr_t)found.dli_fbase};
    copy_path(module, found.dli_fname);
    return true;
}

void os_complete_module(os_module *module)
{
    (void)module;
}

bool os_append_loaded_path(buffer *out, const char *name)
{
    (void)out;
    (void)name;
    return false;
}

#endif
