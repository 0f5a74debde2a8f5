/* Reads an ELF file's build id, and follows a stripped one to its debug file as gdb does. No file is trusted. */
#include "server/os/lines.h"

#ifdef __linux__

#include "server/os/posix_debug_files.h"
#include "server/os/posix_modules.h"

#include <fcntl.h>
#include <unistd.h>

#define DEBUG_FOLDER "/usr/lib/debug"

enum { MAX_SEGMENTS = 64, MAX_NOTE_BYTES = 4096, MAX_LINK_BYTES = 256 };

typedef struct elf_facts {
    char build_id[OS_BUILD_ID_BYTES];
    bool has_lines;
    char debug_link[MAX_LINK_BYTES]; /* The name of its debug file, or "". */
} elf_facts;

static bool read_at(int file, void *out, size_t size, uint64_t offset)
{
    return pread(file, out, size, (off_t)offset) == (ssize_t)size;
}

/* Reads a string that may be longer than `size`, or be the last thing in the file. */
static void read_text_at(int file, char *out, size_t size, uint64_t offset)
{
    ssize_t count = pread(file, out, size - 1, (off_t)offset);
    out[count > 0 ? count : 0] = '\0';
}

static void find_build_id(elf_facts *facts, int file, uint64_t offset, uint64_t size, uint64_t alignment)
{
    char entries[MAX_NOTE_BYTES];
    if (facts->build_id[0] == '\0' && size <= sizeof entries && read_at(file, entries, size, offset)) {
        elf_read_build_id(facts->build_id, entries, size, alignment);
    }
}

static void read_sections(elf_facts *facts, int file, const ElfW(Ehdr) * header)
{
    ElfW(Shdr) names;
    if (!read_at(file, &names, sizeof names, header->e_shoff + header->e_shstrndx * sizeof names)) {
        return;
    }
    ElfW(Shdr) it;
    for (size_t i = 0; i < header->e_shnum && read_at(file, &it, sizeof it, header->e_shoff + i * sizeof it); i++) {
        char name[32];
        read_text_at(file, name, sizeof name, names.sh_offset + it.sh_name);
        if (it.sh_type == SHT_NOTE) {
            find_build_id(facts, file, it.sh_offset, it.sh_size, it.sh_addralign);
        } else if (strcmp(name, ".debug_info") == 0 || strcmp(name, ".zdebug_info") == 0) {
            facts->has_lines = it.sh_type != SHT_NOBITS;
        } else if (strcmp(name, ".gnu_debuglink") == 0) {
            read_text_at(file, facts->debug_link, sizeof facts->debug_link, it.sh_offset);
        }
    }
}

/* A debug file has its notes only as sections, and a module may have them only as segments. */
static bool read_facts(elf_facts *facts, int file)
{
    const int own_class = sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32;
    struct stat status;
    ElfW(Ehdr) header;
    ElfW(Phdr) segments[MAX_SEGMENTS];
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || !read_at(file, &header, sizeof header, 0) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != own_class ||
        header.e_phnum > MAX_SEGMENTS || !read_at(file, segments, header.e_phnum * sizeof *segments, header.e_phoff)) {
        return false;
    }
    read_sections(facts, file, &header);
    for (const ElfW(Phdr) *it = segments; it < segments + header.e_phnum; it++) {
        if (it->p_type == PT_NOTE) {
            find_build_id(facts, file, it->p_offset, it->p_filesz, it->p_align);
        }
    }
    if (facts->build_id[0] == '\0') {
        elf_begin_file_id(facts->build_id, segments, header.e_phnum);
        elf_end_file_id(facts->build_id, &status);
    }
    return true;
}

/* A path from a session may name a pipe or a device, which must not be opened. */
static int open_elf(elf_facts *facts, const char *path)
{
    *facts = (elf_facts){0};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return -1;
    }
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file >= 0 && !read_facts(facts, file)) {
        close(file);
        return -1;
    }
    return file;
}

bool os_read_build_id(char build_id[OS_BUILD_ID_BYTES], const char *path)
{
    elf_facts facts;
    int file = open_elf(&facts, path);
    if (file < 0) {
        return false;
    }
    close(file);
    memcpy(build_id, facts.build_id, sizeof facts.build_id);
    return true;
}

/* Opens the file at a path that is given as for printf, if it has this build's lines. */
PRINTF_LIKE(2) static int open_debug_file(const char *build_id, const char *format, ...)
{
    buffer path = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&path, format, arguments);
    va_end(arguments);
    elf_facts facts;
    int file = open_elf(&facts, buffer_text(&path));
    buffer_free(&path);
    if (file >= 0 && (!facts.has_lines || strcmp(facts.build_id, build_id) != 0)) {
        close(file);
        return -1;
    }
    return file;
}

static int open_debug_file_beside(const char *path, const char *build_id, const char *link)
{
    int folder_size = (int)(os_path_name(path) - path);
    int file = open_debug_file(build_id, "%s.debug", path);
    if (file < 0 && *link != '\0') {
        file = open_debug_file(build_id, "%.*s%s", folder_size, path, link);
    }
    if (file < 0 && *link != '\0') {
        file = open_debug_file(build_id, "%.*s.debug/%s", folder_size, path, link);
    }
    if (file < 0 && *link != '\0') {
        file = open_debug_file(build_id, DEBUG_FOLDER "%.*s%s", folder_size, path, link);
    }
    return file;
}

static bool is_system_library(const char *path)
{
    bool is_in_lib = strncmp(path, "/lib", strlen("/lib")) == 0 || strncmp(path, "/usr/lib", strlen("/usr/lib")) == 0;
    return is_in_lib && strstr(os_path_name(path), ".so") != NULL;
}

int elf_open_best(const char *path, const char *build_id, os_symbols *found)
{
    elf_facts facts;
    int module = open_elf(&facts, path);
    *found = module < 0 ? OS_SYMBOLS_MISSING : OS_SYMBOLS_REBUILT;
    if (module >= 0 && strcmp(facts.build_id, build_id) != 0) {
        close(module);
        module = -1;
    } else if (module >= 0) {
        *found = facts.has_lines ? OS_SYMBOLS_LINES : OS_SYMBOLS_NAMES;
    }
    if (*found == OS_SYMBOLS_LINES) {
        return module;
    }
    int debug_file = open_debug_file_beside(path, build_id, facts.debug_link);
    if (debug_file < 0 && strlen(build_id) > 2) {
        debug_file = open_debug_file(build_id, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", build_id, build_id + 2);
    }
    if (debug_file < 0) {
        return module;
    }
    if (module >= 0) {
        close(module);
    }
    /* Unpacking the C library's lines would cost every run a tenth of a second, for source that nobody has. */
    *found = is_system_library(path) ? OS_SYMBOLS_NAMES : OS_SYMBOLS_LINES;
    return debug_file;
}

#else

bool os_read_build_id(char build_id[OS_BUILD_ID_BYTES], const char *path)
{
    (void)build_id;
    (void)path;
    return false;
}

#endif
