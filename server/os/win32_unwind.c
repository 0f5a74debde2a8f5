/* Derives a frame's rule from a PE module's .pdata, and offers this process as a source for unwinding.
 *
 * RtlVirtualUnwind will not do: it reads the live stack, trusts it, and finds its tables under the loader's lock. */
#include "server/os/other_threads.h"
#include "server/os/unwind_rule.h"
#include "server/os/win32.h"

enum { MAX_CHAINED = 32, MAX_EPILOGUE_POPS = 16, FUNCTION_ENTRY_BYTES = 12, FLAG_CHAINED = 4 };

/* The UWOP operations, each of which undoes one instruction of a prologue. */
enum {
    PUSH_REGISTER,
    ALLOCATE_LARGE,
    ALLOCATE_SMALL,
    SET_FRAME_POINTER,
    SAVE_REGISTER,
    SAVE_REGISTER_FAR,
    EPILOGUE,
    SAVE_VECTOR = 8,
    SAVE_VECTOR_FAR,
    PUSH_MACHINE_FRAME,
};

/* Converts the number that an instruction has for a register to DWARF's. */
static const uint8_t register_numbers[16] = {OS_RAX, OS_RCX, OS_RDX, OS_RBX, OS_RSP, OS_RBP, OS_RSI, OS_RDI,
                                             8,      9,      10,     11,     12,     13,     14,     15};

/* A RUNTIME_FUNCTION, with whole addresses. */
typedef struct function_entry {
    uint64_t begin;
    uint64_t end;
    uint64_t info;
} function_entry;

static function_entry read_entry(unwind_cursor *memory, uint64_t module, uint64_t at)
{
    function_entry entry = {.begin = module + unwind_read_at(memory, at, 4)};
    entry.end = module + unwind_read(memory, 4);
    entry.info = module + unwind_read(memory, 4);
    return entry;
}

static bool find_entry(unwind_cursor *memory, uint64_t module, uint64_t address, function_entry *entry)
{
    uint64_t headers = module + unwind_read_at(memory, module + offsetof(IMAGE_DOS_HEADER, e_lfanew), 4);
    uint64_t directory = headers + offsetof(IMAGE_NT_HEADERS64, OptionalHeader.DataDirectory) +
                         IMAGE_DIRECTORY_ENTRY_EXCEPTION * sizeof(IMAGE_DATA_DIRECTORY);
    uint64_t table = module + unwind_read_at(memory, directory, 4);
    uint64_t low = 0;
    uint64_t high = unwind_read(memory, 4) / FUNCTION_ENTRY_BYTES;
    while (low < high && !memory->failed) {
        uint64_t middle = low + (high - low) / 2;
        *entry = read_entry(memory, module, table + middle * FUNCTION_ENTRY_BYTES);
        if (address < entry->begin) {
            high = middle;
        } else if (address >= entry->end) {
            low = middle + 1;
        } else {
            return !memory->failed;
        }
    }
    return false;
}

/* While a rule is built, its CFA stands for the stack pointer as far as the frame has been undone. */
static unwind_value stored_above(unwind_value base, uint64_t offset)
{
    return (unwind_value){UNWIND_STORED, base.base, (int32_t)((uint32_t)base.offset + offset)};
}

static void release(unwind_rule *rule, uint64_t size)
{
    rule->cfa.offset = stored_above(rule->cfa, size).offset;
}

static void pop(unwind_rule *rule, unsigned number)
{
    rule->registers[number] = stored_above(rule->cfa, 0);
    release(rule, 8);
}

/* An optimizer splits a function into several entries, and jumps between them. Those after the first are chained to it,
 * or with GCC have a frame but no prologue. */
static bool is_tail_call(unwind_cursor *memory, uint64_t module, uint64_t target)
{
    function_entry entry;
    if (!find_entry(memory, module, target, &entry)) {
        return true;
    }
    bool is_chained = unwind_read_at(memory, entry.info, 1) >> 3 & FLAG_CHAINED;
    bool has_prologue = unwind_read(memory, 1) > 0;
    bool has_frame = unwind_read(memory, 1) > 0;
    return target == entry.begin && !is_chained && (has_prologue || !has_frame);
}

/* The tables describe only prologues. So an epilogue is recognized by its fixed form: pops, and then a return or a
 * jump out of the function. Before its first pop, the prologue's rule still holds. */
static bool undo_epilogue(unwind_cursor *code, uint64_t module, uint64_t address, unwind_rule *rule)
{
    unwind_rule popped = *rule;
    code->at = address;
    for (int i = 0; i < MAX_EPILOGUE_POPS; i++) {
        uint64_t opcode = unwind_read(code, 1);
        uint64_t prefix = 0;
        if ((opcode & 0xF0) == 0x40 || opcode == 0xF3) {
            prefix = opcode;
            opcode = unwind_read(code, 1);
        }
        if ((opcode & 0xF8) == 0x58) {
            pop(&popped, register_numbers[(opcode & 7) | (prefix & 1) << 3]);
            continue;
        }
        bool leaves = opcode == 0xC3;
        if (opcode == 0xE9 || opcode == 0xEB) {
            int64_t distance = unwind_read_signed(code, opcode == 0xE9 ? 4 : 1);
            leaves = is_tail_call(code, module, code->at + (uint64_t)distance);
        } else if (opcode == 0xFF) {
            uint64_t modrm = unwind_read(code, 1);
            leaves = modrm == 0x25 || ((prefix & 0xF8) == 0x48 && (modrm & 0x38) == 0x20);
        }
        if (leaves) {
            *rule = popped;
        }
        return leaves;
    }
    return false;
}

/* Returns how many bytes of operands follow an operation. */
static size_t operand_size(unsigned operation, unsigned info)
{
    switch (operation) {
    case ALLOCATE_LARGE:
        return info == 0 ? 2 : 4;
    case SAVE_REGISTER:
    case SAVE_VECTOR:
        return 2;
    case SAVE_REGISTER_FAR:
    case SAVE_VECTOR_FAR:
        return 4;
    default:
        return 0;
    }
}

/* Undoes what a prologue has done by `progress` bytes into it. Returns the address of a chained entry, or 0. */
static uint64_t undo_prologue(unwind_cursor *memory, uint64_t info_address, uint64_t progress, unwind_rule *rule)
{
    uint64_t flags = unwind_read_at(memory, info_address, 1) >> 3;
    uint64_t prologue_size = unwind_read(memory, 1);
    uint64_t slot_count = unwind_read(memory, 1);
    unsigned frame = (unsigned)unwind_read(memory, 1);
    unwind_value frame_pointer = {UNWIND_SUM, register_numbers[frame & 15], -(int32_t)(frame & 0xF0)};
    unwind_value fixed_base = frame != 0 && progress >= prologue_size ? frame_pointer : rule->cfa;
    uint64_t end = memory->at + 2 * slot_count;
    while (memory->at < end && !memory->failed) {
        uint64_t done_at = unwind_read(memory, 1);
        unsigned code = (unsigned)unwind_read(memory, 1);
        unsigned operation = code & 15;
        unsigned info = code >> 4;
        size_t size = operand_size(operation, info);
        uint64_t operand = unwind_read(memory, size) * (size == 2 ? 8 : 1);
        if (done_at > progress) {
            continue;
        }
        if (operation == PUSH_REGISTER) {
            pop(rule, register_numbers[info]);
        } else if (operation == ALLOCATE_LARGE || operation == ALLOCATE_SMALL) {
            release(rule, operation == ALLOCATE_LARGE ? operand : 8 * info + 8);
        } else if (operation == SET_FRAME_POINTER) {
            rule->cfa = frame_pointer;
        } else if (operation == SAVE_REGISTER || operation == SAVE_REGISTER_FAR) {
            rule->registers[register_numbers[info]] = stored_above(fixed_base, operand);
        } else if (operation == PUSH_MACHINE_FRAME) {
            release(rule, info != 0 ? 8 : 0); /* An error code lies on top. */
            rule->registers[OS_RSP] = stored_above(rule->cfa, 24);
            rule->is_signal_frame = true;
        }
    }
    return flags & FLAG_CHAINED ? end + 2 * (slot_count & 1) : 0;
}

bool unwind_find_rule(unwind_cursor *memory, uint64_t module, uint64_t address, bool is_interrupted, unwind_rule *rule)
{
    rule->cfa = (unwind_value){UNWIND_SUM, OS_RSP, 0};
    function_entry entry;
    if (!find_entry(memory, module, address, &entry)) {
        pop(rule, OS_RIP); /* Only a leaf that leaves the stack alone may have no entry. */
        return is_interrupted && !memory->failed;
    }
    if (!is_interrupted || !undo_epilogue(memory, module, address, rule)) {
        uint64_t chained = undo_prologue(memory, entry.info, address - entry.begin, rule);
        for (int i = 0; i < MAX_CHAINED && chained != 0 && !memory->failed; i++) {
            chained = undo_prologue(memory, read_entry(memory, module, chained).info, UINT64_MAX, rule);
        }
    }
    pop(rule, OS_RIP);
    return !memory->failed;
}

/* ---- This process ---- */

static bool read_memory(void *user, void *to, uint64_t from, size_t size)
{
    (void)user;
    return os_copy_if_mapped(to, (const void *)(uintptr_t)from, size);
}

static uint64_t find_module(void *user, uint64_t address)
{
    (void)user;
    MEMORY_BASIC_INFORMATION region = {0};
    VirtualQuery((const void *)(uintptr_t)address, &region, sizeof region);
    return region.Type == MEM_IMAGE ? (uintptr_t)region.AllocationBase : 0;
}

os_unwind_source os_unwind_this_process(void)
{
    return (os_unwind_source){.read = read_memory, .find_module = find_module};
}

os_registers os_registers_of_context(const void *context)
{
#if OS_CAN_UNWIND
    const CONTEXT *it = context;
    return (os_registers){{it->Rax, it->Rdx, it->Rcx, it->Rbx, it->Rsi, it->Rdi, it->Rbp, it->Rsp, it->R8, it->R9,
                           it->R10, it->R11, it->R12, it->R13, it->R14, it->R15, it->Rip},
                          OS_ALL_REGISTERS};
#else
    (void)context;
    return (os_registers){0};
#endif
}
