/* The walk of a stack by .eh_frame. An input is a module as it lies in memory, and serves as the stack too. */
#include "server/os/unwind.h"
#include "support/fuzz.h"

#include <elf.h>

enum { MODULE_ADDRESS = 0x10000, CODE_BYTES = 192, MAX_DEPTH = 16 };

static bool read_input(void *user, void *to, uint64_t from, size_t size)
{
    const buffer *module = user;
    uint64_t offset = from - MODULE_ADDRESS;
    if (offset > module->size || size > module->size - offset) {
        return false;
    }
    memcpy(to, module->data + offset, size);
    return true;
}

static uint64_t find_module(void *user, uint64_t address)
{
    const buffer *module = user;
    return address - MODULE_ADDRESS < module->size ? MODULE_ADDRESS : 0;
}

void fuzz_set_up(void)
{
    fuzz_seed_file(FUZZ_SAMPLE_LIBRARY);
}

/* Walks start at each few bytes of the code that follows the entry point. The registers point at the ELF header's
 * fields, from which the fuzzer can make further frames. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Elf64_Ehdr header;
    if (size < sizeof header) {
        return 0;
    }
    memcpy(&header, data, sizeof header);
    os_unwind_source source = {.read = read_input,
                               .find_module = find_module,
                               .user = &(buffer){.data = (char *)data, .size = size},
                               .cache = size % 2 == 0 ? NULL : os_unwind_cache_create()};
    for (uint64_t offset = 0; offset < CODE_BYTES; offset += 7) {
        os_registers registers = {.known = OS_ALL_REGISTERS};
        for (size_t i = 0; i < OS_REGISTER_COUNT; i++) {
            registers.values[i] = MODULE_ADDRESS + 8 * (i == OS_RSP ? 1 : i);
        }
        registers.values[OS_RIP] = MODULE_ADDRESS + header.e_entry + offset;
        uint64_t addresses[MAX_DEPTH];
        fuzz_require(os_unwind(&source, &registers, addresses, MAX_DEPTH) <= MAX_DEPTH, "no more frames than fit");
    }
    free(source.cache);
    return 0;
}
