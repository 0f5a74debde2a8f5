/* This process as a source for unwinding, on POSIX: its memory, its modules, and a signal's registers. */
#include "server/os/unwind.h"

#include "server/os/other_threads.h"

static bool read_memory(void *user, void *to, uint64_t from, size_t size)
{
    (void)user;
    return os_copy_if_mapped(to, (const void *)(uintptr_t)from, size);
}

#if OS_CAN_UNWIND

#include "server/os/posix_modules.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <ucontext.h>

enum { MAX_MODULES = 4096 };

/* The layout of glibc's struct dl_find_object, which older headers lack. */
typedef struct found_object {
    uint64_t flags;
    uint64_t map_start;
    uint64_t rest[10];
} found_object;

static struct {
    int (*find_object)(void *address, found_object *found); /* glibc has it from 2.35 on. */
    uint64_t header;                                        /* The program's own ELF header. */
    const struct link_map *first_link;                      /* The program's own, or NULL. */
} process;

static void describe_process(void)
{
    void *find_object = dlsym(RTLD_DEFAULT, "_dl_find_object");
    memcpy(&process.find_object, &find_object, sizeof find_object);
    process.header = getauxval(AT_PHDR) & ~(getauxval(AT_PAGESZ) - 1);
    process.first_link = elf_first_link();
}

/* Reads the loader's list without its lock, so each link is read as memory that may be gone. The nearest module below
 * the address is only a candidate, but its tables then say whether it has that code. */
static uint64_t search_loaded_modules(uint64_t address)
{
    uint64_t nearest = process.header <= address ? process.header : 0;
    struct link_map link = {.l_next = (struct link_map *)process.first_link};
    for (int i = 0; i < MAX_MODULES && link.l_next != NULL && os_copy_if_mapped(&link, link.l_next, sizeof link); i++) {
        /* The dynamic section comes after a module's code. */
        if (link.l_addr <= address && link.l_addr > nearest && address < (uintptr_t)link.l_ld) {
            nearest = link.l_addr;
        }
    }
    return nearest;
}

static uint64_t find_module(void *user, uint64_t address)
{
    (void)user;
    if (process.find_object == NULL) {
        return search_loaded_modules(address);
    }
    found_object found;
    if (process.find_object((void *)address, &found) != 0) {
        return 0;
    }
    /* Where a program has gaps between its segments, glibc gives the start of the segment and not of the program. */
    uint32_t magic = 0;
    bool is_header =
        os_copy_if_mapped(&magic, (const void *)found.map_start, SELFMAG) && !memcmp(&magic, ELFMAG, SELFMAG);
    return is_header ? found.map_start : process.header;
}

os_unwind_source os_unwind_this_process(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_process);
    return (os_unwind_source){.read = read_memory, .find_module = find_module};
}

const int posix_register_places[OS_REGISTER_COUNT] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                      REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                      REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};

os_registers os_registers_of_context(const void *context)
{
    os_registers registers = {.known = OS_ALL_REGISTERS};
    for (size_t i = 0; i < OS_REGISTER_COUNT; i++) {
        registers.values[i] = (uint64_t)((const ucontext_t *)context)->uc_mcontext.gregs[posix_register_places[i]];
    }
    return registers;
}

#else

static uint64_t find_module(void *user, uint64_t address)
{
    (void)user, (void)address;
    return 0;
}

os_unwind_source os_unwind_this_process(void)
{
    return (os_unwind_source){.read = read_memory, .find_module = find_module};
}

os_registers os_registers_of_context(const void *context)
{
    (void)context;
    return (os_registers){0};
}

#endif
