/* Derives a frame's rule from the DWARF call frame information in an ELF module's .eh_frame. Nothing in it is trusted.
 *
 * A frame description entry (FDE) has a program for one function. Running it up to an address gives the rule there.
 * What many functions share is in a common information entry (CIE). */
#include "server/os/unwind_rule.h"

enum {
    MAX_ENTRY_BYTES = 1 << 20,
    MAX_REMEMBERED = 2, /* Compilers do not nest DW_CFA_remember_state. */
    MAX_PROLOGUE_BYTES = 48,
};

/* The DW_EH_PE encodings of a pointer: a size in the low bits, and what it is relative to in the high ones. */
enum { PE_ULEB = 0x01, PE_UDATA4 = 0x03, PE_SIGNED = 0x08, PE_PCREL = 0x10, PE_DATAREL_SDATA4 = 0x3B };

/* The DW_CFA instructions. The last three have an operand in their low six bits. */
enum {
    CFA_NOP,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_DEF_CFA_SF,
    CFA_DEF_CFA_OFFSET_SF,
    CFA_VAL_OFFSET,
    CFA_VAL_OFFSET_SF,
    CFA_VAL_EXPRESSION,
    CFA_GNU_ARGS_SIZE = 0x2E,
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xC0,
};

/* The DW_OP operations that compilers use in frames. */
enum { OP_DEREF = 0x06, OP_PLUS_UCONST = 0x23, OP_LIT0 = 0x30, OP_BREG0 = 0x70 };

/* A frame's program while it runs. */
typedef struct program {
    unwind_cursor *memory;
    uint64_t target;   /* The address whose rule is wanted. */
    uint64_t location; /* The address that the rule so far starts at. */
    uint64_t code_alignment;
    uint64_t data_alignment; /* It is negative, but multiplying unsigned cannot overflow. */
    unsigned pointer_encoding;
    bool has_augmentation;
    unwind_rule *rule;
    unwind_rule initial; /* The rule after the CIE's part. */
    unwind_rule remembered[MAX_REMEMBERED];
    size_t remembered_count;
} program;

static uint64_t read_leb(unwind_cursor *memory, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 63; shift += 7) {
        uint64_t byte = unwind_read(memory, 1);
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80) {
            bool is_negative = is_signed && (byte & 0x40);
            return is_negative ? value | UINT64_MAX << (shift + 7) : value;
        }
    }
    memory->failed = true;
    return 0;
}

static uint64_t read_pointer(unwind_cursor *memory, unsigned encoding)
{
    static const uint8_t sizes[8] = {8, 0, 2, 4, 8, 8, 8, 8};
    uint64_t base = (encoding & 0x70) == PE_PCREL ? memory->at : 0;
    if ((encoding & 7) == PE_ULEB) {
        return base + read_leb(memory, encoding & PE_SIGNED);
    }
    size_t size = sizes[encoding & 7];
    return base + (encoding & PE_SIGNED ? (uint64_t)unwind_read_signed(memory, size) : unwind_read(memory, size));
}

/* Returns the address of the module's .eh_frame_hdr, or 0. The offsets are those of Elf64_Ehdr and Elf64_Phdr. */
static uint64_t find_index(unwind_cursor *memory, uint64_t module)
{
    enum { ELF_MAGIC = 0x464C457F, SEGMENT_BYTES = 56, SEGMENT_LOAD = 1, SEGMENT_EH_FRAME = 0x6474E550 };
    if (unwind_read_at(memory, module, 4) != ELF_MAGIC) {
        return 0;
    }
    uint64_t segment = module + unwind_read_at(memory, module + 32, 8);
    uint64_t count = unwind_read_at(memory, module + 56, 2);
    uint64_t bias = module;
    for (uint64_t i = 0; i < count && !memory->failed; i++, segment += SEGMENT_BYTES) {
        uint64_t type = unwind_read_at(memory, segment, 4);
        uint64_t file_offset = unwind_read_at(memory, segment + 8, 8);
        uint64_t address = unwind_read(memory, 8);
        if (type == SEGMENT_LOAD && file_offset == 0) {
            bias = module - address;
        } else if (type == SEGMENT_EH_FRAME) {
            return bias + address;
        }
    }
    return 0;
}

/* Returns the last FDE that starts at or before the address, or 0. Every linker writes the index in this one form. */
static uint64_t search_index(unwind_cursor *memory, uint64_t index, uint64_t address)
{
    uint64_t version = unwind_read_at(memory, index, 1);
    unsigned frames_encoding = (unsigned)unwind_read(memory, 1);
    if (version != 1 || unwind_read(memory, 1) != PE_UDATA4 || unwind_read(memory, 1) != PE_DATAREL_SDATA4) {
        return 0;
    }
    read_pointer(memory, frames_encoding);
    uint64_t low = 0;
    uint64_t high = unwind_read(memory, 4);
    uint64_t table = memory->at;
    uint64_t found = 0;
    while (low < high && !memory->failed) {
        uint64_t middle = low + (high - low) / 2;
        memory->at = table + 8 * middle;
        if (index + (uint64_t)unwind_read_signed(memory, 4) <= address) {
            found = index + (uint64_t)unwind_read_signed(memory, 4);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return memory->failed ? 0 : found;
}

/* A stub in the procedure linkage table pushes a word partway through its 16 bytes. Its CFA is the expression
 * RSP + 8 + (((RIP & 15) >= N) << 3), of which the cursor is past the first term. */
static unwind_value read_stub_expression(program *self, unwind_value value)
{
    uint64_t rest = unwind_read(self->memory, 8);
    if ((rest & ~(UINT64_C(0xFF) << 24)) != UINT64_C(0x2224332A001A3F00)) {
        value.how = UNWIND_LOST;
    } else if ((self->target & 15) + OP_LIT0 >= (rest >> 24 & 0xFF)) {
        value.offset = (int32_t)((uint32_t)value.offset + 8);
    }
    return value;
}

/* Reads an expression of the form [deref](register + offset) [+ addend], which covers realigned stacks and signal
 * frames. Any other makes the value lost. `addend` is NULL where there must be none. */
static unwind_value read_expression(program *self, int32_t *addend)
{
    unwind_cursor *memory = self->memory;
    uint64_t size = read_leb(memory, false);
    uint64_t end = memory->at + (size & (MAX_ENTRY_BYTES - 1));
    uint64_t base = unwind_read(memory, 1) - OP_BREG0;
    unwind_value value = {UNWIND_SUM, (uint8_t)base, (int32_t)read_leb(memory, true)};
    uint64_t operation = memory->at < end ? unwind_read(memory, 1) : 0;
    if (operation == OP_BREG0 + OS_RIP) {
        value = read_stub_expression(self, value);
    } else if (operation == OP_DEREF) {
        value.how = UNWIND_STORED;
        if (memory->at < end && addend != NULL && unwind_read(memory, 1) == OP_PLUS_UCONST) {
            *addend = (int32_t)read_leb(memory, false);
        }
    } else if (operation != 0) {
        value.how = UNWIND_LOST;
    }
    if (base >= OS_REGISTER_COUNT || memory->at != end) {
        value.how = UNWIND_LOST;
    }
    memory->at = end;
    return value;
}

static int32_t read_factored(program *self, bool is_signed)
{
    return (int32_t)(read_leb(self->memory, is_signed) * self->data_alignment);
}

/* Reads a register's number. All that the walk does not follow, such as vector registers, get the same one. */
static uint8_t read_register(program *self)
{
    uint64_t number = read_leb(self->memory, false);
    return number < OS_REGISTER_COUNT ? (uint8_t)number : UINT8_MAX;
}

/* Runs an instruction that is about one register. Returns false if it is no such instruction. */
static bool change_register(program *self, unsigned instruction, unsigned number)
{
    unwind_value value = {UNWIND_SAME, 0, 0};
    switch (instruction) {
    case CFA_OFFSET:
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        value = (unwind_value){UNWIND_STORED, UNWIND_CFA, read_factored(self, instruction == CFA_OFFSET_EXTENDED_SF)};
        break;
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        value = (unwind_value){UNWIND_SUM, UNWIND_CFA, read_factored(self, instruction == CFA_VAL_OFFSET_SF)};
        break;
    case CFA_RESTORE:
    case CFA_RESTORE_EXTENDED:
        value = self->initial.registers[number % OS_REGISTER_COUNT];
        break;
    case CFA_UNDEFINED:
        value.how = UNWIND_LOST;
        break;
    case CFA_SAME_VALUE:
        break;
    case CFA_REGISTER:
        value = (unwind_value){UNWIND_SUM, read_register(self), 0};
        break;
    case CFA_EXPRESSION:
        value = read_expression(self, NULL);
        value.how = value.how == UNWIND_SUM ? UNWIND_STORED : UNWIND_LOST;
        break;
    case CFA_VAL_EXPRESSION:
        value = read_expression(self, NULL);
        break;
    default:
        return false;
    }
    if (number < OS_REGISTER_COUNT) {
        self->rule->registers[number] = value;
    }
    return true;
}

/* Returns false if the instruction is unknown or cannot be run. */
static bool run_instruction(program *self, unsigned instruction)
{
    unwind_rule *rule = self->rule;
    switch (instruction) {
    case CFA_NOP:
        return true;
    case CFA_GNU_ARGS_SIZE:
        read_leb(self->memory, false);
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        self->location += unwind_read(self->memory, 1U << (instruction - CFA_ADVANCE_LOC1)) * self->code_alignment;
        return true;
    case CFA_REMEMBER_STATE:
        if (self->remembered_count == MAX_REMEMBERED) {
            return false;
        }
        self->remembered[self->remembered_count++] = *rule;
        return true;
    case CFA_RESTORE_STATE:
        if (self->remembered_count == 0) {
            return false;
        }
        *rule = self->remembered[--self->remembered_count];
        return true;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
        rule->cfa = (unwind_value){UNWIND_SUM, read_register(self), rule->cfa.offset};
        rule->cfa_addend = 0;
        if (instruction == CFA_DEF_CFA) {
            rule->cfa.offset = (int32_t)read_leb(self->memory, false);
        } else if (instruction == CFA_DEF_CFA_SF) {
            rule->cfa.offset = read_factored(self, true);
        }
        return true;
    case CFA_DEF_CFA_OFFSET:
        rule->cfa.offset = (int32_t)read_leb(self->memory, false);
        return true;
    case CFA_DEF_CFA_OFFSET_SF:
        rule->cfa.offset = read_factored(self, true);
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        rule->cfa_addend = 0;
        rule->cfa = read_expression(self, &rule->cfa_addend);
        return true;
    default:
        return change_register(self, instruction, read_register(self));
    }
}

/* Runs instructions from the cursor, until `end` or until they are past the target. */
static bool run(program *self, uint64_t end)
{
    bool is_valid = true;
    while (is_valid && self->memory->at < end && self->location <= self->target) {
        unsigned instruction = (unsigned)unwind_read(self->memory, 1);
        unsigned high = instruction & 0xC0;
        unsigned operand = instruction & 0x3F;
        if (high == CFA_ADVANCE_LOC) {
            self->location += operand * self->code_alignment;
        } else if (high != 0) {
            is_valid = change_register(self, high, operand);
        } else {
            is_valid = run_instruction(self, instruction);
        }
        is_valid &= !self->memory->failed;
    }
    return is_valid;
}

/* Reads an entry's length, and returns its end or 0. */
static uint64_t open_entry(unwind_cursor *memory, uint64_t entry)
{
    uint64_t size = unwind_read_at(memory, entry, 4);
    return size > 0 && size < MAX_ENTRY_BYTES ? memory->at + size : 0;
}

/* Reads a CIE and runs its part of the program. */
static bool run_common_entry(program *self, uint64_t entry)
{
    unwind_cursor *memory = self->memory;
    uint64_t end = open_entry(memory, entry);
    memory->at += 5; /* Past its id and version. */
    char letters[8];
    size_t count = 0;
    while (count < sizeof letters && (letters[count] = (char)unwind_read(memory, 1)) != '\0') {
        count++;
    }
    self->code_alignment = read_leb(memory, false);
    self->data_alignment = read_leb(memory, true);
    self->has_augmentation = letters[0] == 'z';
    if (end == 0 || count == sizeof letters || read_register(self) != OS_RIP || (count > 0 && letters[0] != 'z')) {
        return false;
    }
    uint64_t augmentation_size = self->has_augmentation ? read_leb(memory, false) : 0;
    uint64_t instructions = memory->at + augmentation_size;
    for (size_t i = 1; i < count; i++) {
        if (letters[i] == 'R') {
            self->pointer_encoding = (unsigned)unwind_read(memory, 1);
        } else if (letters[i] == 'P') {
            read_pointer(memory, (unsigned)unwind_read(memory, 1));
        } else if (letters[i] == 'L') {
            memory->at++;
        } else if (letters[i] == 'S') {
            self->rule->is_signal_frame = true;
        }
    }
    memory->at = instructions;
    return augmentation_size < MAX_ENTRY_BYTES && run(self, end);
}

/* Adds up the registers that a frame has pushed below RBP, and the first `sub rsp` in its prologue. */
static uint32_t measure_frame(unwind_cursor *code, uint64_t function, const unwind_rule *rule)
{
    enum { SUB_RSP_BYTE = 0xEC8348, SUB_RSP_LONG = 0xEC8148 };
    uint32_t size = 0;
    for (unsigned i = 0; i < OS_RIP; i++) {
        size += i != OS_RBP && rule->registers[i].how == UNWIND_STORED ? 8 : 0;
    }
    for (uint64_t at = function; at < function + MAX_PROLOGUE_BYTES; at++) {
        uint64_t opcode = unwind_read_at(code, at, 3);
        if (opcode == SUB_RSP_BYTE || opcode == SUB_RSP_LONG) {
            return size + (uint32_t)unwind_read(code, opcode == SUB_RSP_BYTE ? 1 : 4);
        }
    }
    return size;
}

bool unwind_find_rule(unwind_cursor *memory, uint64_t module, uint64_t address, bool is_interrupted, unwind_rule *rule)
{
    (void)is_interrupted; /* These tables are exact at every instruction. */
    uint64_t index = find_index(memory, module);
    uint64_t entry = index != 0 ? search_index(memory, index, address) : 0;
    uint64_t end = entry != 0 ? open_entry(memory, entry) : 0;
    program self = {.memory = memory, .target = address, .rule = rule};
    if (end == 0 || !run_common_entry(&self, entry + 4 - unwind_read(memory, 4))) {
        return false;
    }
    self.initial = *rule;
    memory->at = entry + 8;
    uint64_t function = read_pointer(memory, self.pointer_encoding);
    uint64_t function_size = read_pointer(memory, self.pointer_encoding & 0x0F);
    uint64_t augmentation_size = self.has_augmentation ? read_leb(memory, false) : 0;
    memory->at += augmentation_size;
    self.location = function;
    if (address - function >= function_size || augmentation_size >= MAX_ENTRY_BYTES || !run(&self, end)) {
        return false;
    }
    if (rule->cfa.base == OS_RBP) {
        rule->frame_bytes = measure_frame(memory, function, rule);
    }
    return true;
}
