/* An ELF file, as its build id, debug link and symbol tables are read. Its DWARF is libbacktrace's to read. */
#include "server/os/files.h"
#include "server/os/posix_debug_files.h"
#include "support/fuzz.h"

#include <elf.h>
#include <unistd.h>

static const char *path;

void fuzz_set_up(void)
{
    path = fuzz_path("module.so");
    fuzz_seed_file(FUZZ_SAMPLE_LIBRARY);
}

/* The sample's entry point is one of its functions. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    failure why = {0};
    fuzz_require(files_write(path, &(buffer){.data = (char *)data, .size = size}, &why), why.message);
    char build_id[OS_BUILD_ID_BYTES];
    if (!os_read_build_id(build_id, path)) {
        return 0;
    }
    os_symbols found;
    int file = elf_open_best(path, build_id, &found);
    fuzz_require(file >= 0, "a file to be of its own build");
    Elf64_Ehdr header;
    memcpy(&header, data, sizeof header);
    char name[ELF_NAME_BYTES];
    if (elf_find_function(name, file, header.e_entry)) {
        fuzz_require(memchr(name, '\0', sizeof name) != NULL, "a terminated name");
    }
    close(file);
    return 0;
}
