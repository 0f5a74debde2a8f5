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

#include "server/os/fork.h"
#include "server/os/posix_modules.h"
#include "storage/base/bytes.h"
#include "storage/base/map.h"

#include <errno.h>
#include <unistd.h>

#define FILE_ID_PREFIX "file-"

enum { SMALLEST_PAGE_BYTES = 4096 };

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

bool elf_read_build_id(char id[OS_BUILD_ID_BYTES], const void *notes, size_t size, size_t alignment)
{
    size_t step = alignment == 8 ? 8 : 4;
    for (bytes rest = bytes_of(notes, size); rest.left > 0;) {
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

/* The callback of dl_iterate_phdr. It describes the module and returns 1 if the address is in it. */
static int take_if_it_has_address(struct dl_phdr_info *loaded, size_t size, void *user)
{
    (void)size;
    const module_search *search = user;
    os_module *module = search->module;
    const ElfW(Phdr) *end = loaded->dlpi_phdr + loaded->dlpi_phnum;
    const ElfW(Phdr) *it = loaded->dlpi_phdr;
    while (it < end && (it->p_type != PT_LOAD || search->address - loaded->dlpi_addr - it->p_vaddr >= it->p_memsz)) {
        it++;
    }
    if (it == end) {
        return 0;
    }
    module->base = loaded->dlpi_addr;
    module->begin = module->base + it->p_vaddr;
    module->end = module->begin + it->p_memsz;
    copy_path(module, loaded->dlpi_name != NULL ? loaded->dlpi_name : "");
    for (it = loaded->dlpi_phdr; it < end; it++) {
        const void *notes = (const void *)(loaded->dlpi_addr + it->p_vaddr); /* NOLINT(performance-no-int-to-ptr) */
        if (it->p_type == PT_NOTE && elf_read_build_id(module->build_id, notes, it->p_memsz, it->p_align)) {
            return 1;
        }
    }
    elf_begin_file_id(module->build_id, loaded->dlpi_phdr, loaded->dlpi_phnum);
    return 1;
}

/* Returns false if the loader has to be asked under its lock instead. A module's headers start its first mapping. */
static bool find_without_lock(module_search *search, bool *is_found)
{
#ifdef DLFO_STRUCT_HAS_EH_DBASE
    struct dl_find_object found;
    if (_dl_find_object((void *)(uintptr_t)search->address, &found) != 0) { /* NOLINT(performance-no-int-to-ptr) */
        *is_found = false;
        return true;
    }
    const ElfW(Ehdr) *header = found.dlfo_map_start;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > SMALLEST_PAGE_BYTES) {
        return false;
    }
    struct dl_phdr_info loaded = {.dlpi_addr = found.dlfo_link_map->l_addr,
                                  .dlpi_name = found.dlfo_link_map->l_name,
                                  .dlpi_phdr = (const void *)((const char *)header + header->e_phoff),
                                  .dlpi_phnum = header->e_phnum};
    *is_found = take_if_it_has_address(&loaded, sizeof loaded, search);
    return true;
#else
    (void)search;
    (void)is_found;
    return false;
#endif
}

/* The child of a fork would inherit the loader's lock from this thread, and could never load a library. */
static bool search_between_forks(int (*visit)(struct dl_phdr_info *, size_t, void *), void *user)
{
    os_block_forks();
    bool is_found = dl_iterate_phdr(visit, user) != 0;
    os_allow_forks();
    return is_found;
}

bool os_find_module(os_module *module, uint64_t address, bool is_own)
{
    module_search search = {module, address};
    if (!is_own) {
        return search_between_forks(take_if_it_has_address, &search);
    }
    bool is_found;
    if (find_without_lock(&search, &is_found)) {
        return is_found;
    }
    return dl_iterate_phdr(take_if_it_has_address, &search) != 0;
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

static int take_if_it_has_name(struct dl_phdr_info *loaded, size_t size, void *user)
{
    (void)size;
    os_module *module = user;
    if (loaded->dlpi_name == NULL || strcmp(os_path_name(loaded->dlpi_name), module->path) != 0) {
        return 0;
    }
    copy_path(module, loaded->dlpi_name);
    return 1;
}

/* The program is offered for any name that no library has. Its link in /proc works even after it has been rebuilt. */
bool os_append_loaded_path(buffer *out, const char *name)
{
    os_module module;
    copy_path(&module, name);
    buffer_append_text(out, search_between_forks(take_if_it_has_name, &module) ? module.path : "/proc/self/exe");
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
