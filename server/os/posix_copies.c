/* When a module with Porthole in it is loaded, this warns if an earlier module has a separate copy. Each copy carries a
 * mark that the others can find. */
#include "porthole.h"
#include "server/os/copies.h"

#include <stdio.h>
#include <string.h>

#ifdef __APPLE__

#include <dlfcn.h>
#include <mach-o/dyld.h>
#include <mach-o/getsect.h>

__attribute__((used, section("__DATA,__porthole"))) static char mark = 1;

/* Mach-O binds each image's names to the library that it was linked with, so a second copy is always separate. */
__attribute__((constructor)) static void warn_of_second_copy(void)
{
    Dl_info own;
    if (dladdr(&mark, &own) == 0) {
        return;
    }
    for (uint32_t i = 0; i < _dyld_image_count() && (const void *)_dyld_get_image_header(i) != own.dli_fbase; i++) {
        unsigned long size;
        if (getsectiondata((const struct mach_header_64 *)_dyld_get_image_header(i), "__DATA", "__porthole", &size)) {
            fprintf(stderr, OS_SECOND_COPY_WARNING, own.dli_fname);
            return;
        }
    }
}

#else

#include <link.h>

/* The mark is an ELF note, because that can be found even in a module which exports no names. Clang's AddressSanitizer
 * would put a red zone behind it, among the module's other notes, and end the game when those are read. */
#ifdef __clang__
__attribute__((no_sanitize("address")))
#endif
__attribute__((used, aligned(4), section(".note.porthole"))) static const struct {
    ElfW(Nhdr) header;
    char name[12];
} mark = {{sizeof "Porthole", 0, 1}, "Porthole"};

typedef struct module_search {
    bool has_earlier_copy;
    bool is_copy_shared; /* The loader has bound this copy's public names to the earlier one. */
    const char *own_name;
} module_search;

static bool holds(const struct dl_phdr_info *module, const volatile void *address)
{
    for (const ElfW(Phdr) *it = module->dlpi_phdr; it < module->dlpi_phdr + module->dlpi_phnum; it++) {
        if (it->p_type == PT_LOAD && (uintptr_t)address - module->dlpi_addr - it->p_vaddr < it->p_memsz) {
            return true;
        }
    }
    return false;
}

static bool has_mark(const struct dl_phdr_info *module)
{
    for (const ElfW(Phdr) *it = module->dlpi_phdr; it < module->dlpi_phdr + module->dlpi_phnum; it++) {
        const char *segment = (const char *)(module->dlpi_addr + it->p_vaddr); /* NOLINT(performance-no-int-to-ptr) */
        if (it->p_type == PT_NOTE && holds(module, segment) &&
            memmem(segment, it->p_memsz, &mark, sizeof mark) != NULL) {
            return true;
        }
    }
    return false;
}

/* Modules come in the order of their loading, and the search ends at this one. */
static int visit_module(struct dl_phdr_info *module, size_t size, void *user)
{
    (void)size;
    module_search *search = user;
    if (holds(module, &mark)) {
        search->own_name = module->dlpi_name;
        return 1;
    }
    if (has_mark(module)) {
        search->has_earlier_copy = true;
        search->is_copy_shared |= holds(module, &ph_switches_);
    }
    return 0;
}

__attribute__((constructor)) static void warn_of_second_copy(void)
{
    module_search search = {.own_name = "A module"};
    dl_iterate_phdr(visit_module, &search);
    if (search.has_earlier_copy && !search.is_copy_shared) {
        fprintf(stderr, OS_SECOND_COPY_WARNING, search.own_name);
    }
}

#endif
