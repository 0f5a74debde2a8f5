/* Finds an address's module in /proc and its function in that module's symbol table, which has static functions
 * too. dladdr would be shorter, but takes a lock and knows only what is exported. */
#include "server/os/symbols.h"

#ifdef __linux__

#include "server/os/posix_debug_files.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINE_BYTES = 1024, SYMBOLS_PER_READ = 64 };

typedef struct code_place {
    char line[MAX_LINE_BYTES]; /* A line of /proc/self/maps. */
    const char *path;
    uint64_t offset; /* An offset in the file at first, and later an address within the module. */
    char function[ELF_NAME_BYTES];
} code_place;

static uint64_t read_hex(const char **at)
{
    static const char digits[] = "0123456789abcdef";
    uint64_t value = 0;
    for (const char *digit; **at != '\0' && (digit = strchr(digits, *(*at)++)) != NULL;) {
        value = value * 16 + (uint64_t)(digit - digits);
    }
    return value;
}

/* A line reads "start-end permissions offset device inode path". */
static bool is_mapping_of(code_place *place, uintptr_t address)
{
    const char *at = place->line;
    uint64_t start = read_hex(&at);
    uint64_t end = read_hex(&at);
    at += strnlen(at, strlen("r-xp "));
    place->offset = address - start + read_hex(&at);
    place->path = strchr(at, '/');
    return address >= start && address < end && place->path != NULL;
}

/* Searches /proc/self/maps for the address. It uses read and not stdio, which is not safe in a signal handler. */
static bool find_module(code_place *place, uintptr_t address)
{
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (maps < 0) {
        return false;
    }
    char block[MAX_LINE_BYTES];
    size_t size = 0;
    bool is_found = false;
    for (ssize_t count; !is_found && (count = read(maps, block, sizeof block)) > 0;) {
        for (ssize_t i = 0; i < count && !is_found; i++) {
            if (block[i] == '\n') {
                place->line[size] = '\0';
                size = 0;
                is_found = is_mapping_of(place, address);
            } else if (size + 1 < sizeof place->line) {
                place->line[size++] = block[i];
            }
        }
    }
    close(maps);
    return is_found;
}

static bool read_at(int file, void *out, size_t size, uint64_t offset)
{
    return pread(file, out, size, (off_t)offset) == (ssize_t)size;
}

static bool read_header(ElfW(Ehdr) * header, int file)
{
    return read_at(file, header, sizeof *header, 0) && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0;
}

/* Converts `offset` from a position in the file to the address that the module was linked for. */
static void find_own_address(code_place *place, int file)
{
    ElfW(Ehdr) header;
    if (!read_header(&header, file)) {
        return;
    }
    ElfW(Phdr) segment;
    for (size_t i = 0;
         i < header.e_phnum && read_at(file, &segment, sizeof segment, header.e_phoff + i * sizeof segment); i++) {
        if (segment.p_type == PT_LOAD && place->offset - segment.p_offset < segment.p_filesz) {
            place->offset += segment.p_vaddr - segment.p_offset;
            return;
        }
    }
}

static bool find_in_table(ElfW(Sym) * found, int file, const ElfW(Shdr) * table, uint64_t address)
{
    ElfW(Sym) symbols[SYMBOLS_PER_READ];
    for (uint64_t done = 0; done < table->sh_size; done += sizeof symbols) {
        size_t size = table->sh_size - done < sizeof symbols ? table->sh_size - done : sizeof symbols;
        if (!read_at(file, symbols, size, table->sh_offset + done)) {
            return false;
        }
        for (const ElfW(Sym) *it = symbols; it < symbols + size / sizeof *it; it++) {
            if (ELF64_ST_TYPE(it->st_info) == STT_FUNC && address - it->st_value < it->st_size) {
                *found = *it;
                return true;
            }
        }
    }
    return false;
}

bool elf_find_function(char name[ELF_NAME_BYTES], int file, uint64_t address)
{
    memset(name, 0, ELF_NAME_BYTES);
    ElfW(Ehdr) header;
    if (!read_header(&header, file)) {
        return false;
    }
    ElfW(Shdr) table;
    ElfW(Shdr) names;
    ElfW(Sym) symbol;
    for (size_t i = 0; i < header.e_shnum && read_at(file, &table, sizeof table, header.e_shoff + i * sizeof table);
         i++) {
        if ((table.sh_type == SHT_SYMTAB || table.sh_type == SHT_DYNSYM) &&
            read_at(file, &names, sizeof names, header.e_shoff + table.sh_link * sizeof names) &&
            find_in_table(&symbol, file, &table, address)) {
            return pread(file, name, ELF_NAME_BYTES - 1, (off_t)(names.sh_offset + symbol.st_name)) > 0;
        }
    }
    return false;
}

void os_append_code_place(os_text *out, uintptr_t address)
{
    code_place place = {0};
    if (!find_module(&place, address)) {
        os_text_append_number(out, address, 16);
        return;
    }
    int file = open(place.path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        find_own_address(&place, file);
        elf_find_function(place.function, file, place.offset);
        close(file);
    }
    os_text_append_name(out, place.function[0] != '\0' ? place.function : "?", false);
    os_append_module_offset(out, strrchr(place.path, '/') + 1, place.offset);
}

#else

#include <dlfcn.h>
#include <string.h>

/* Without /proc, dladdr is the only way. */
void os_append_code_place(os_text *out, uintptr_t address)
{
    Dl_info found;
    if (dladdr((const void *)address, &found) == 0) {
        os_text_append_number(out, address, 16);
        return;
    }
    const char *slash = strrchr(found.dli_fname, '/');
    os_text_append_name(out, found.dli_sname != NULL ? found.dli_sname : "?", false);
    os_append_module_offset(out, slash != NULL ? slash + 1 : found.dli_fname, address - (uintptr_t)found.dli_fbase);
}

#endif
