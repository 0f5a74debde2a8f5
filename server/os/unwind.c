/* The walk from frame to frame, by each frame's rule or else by its frame pointer. */
#include "server/os/unwind_rule.h"

#include "storage/base/intrinsics.h"

#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include "server/os/win32.h"
#endif

enum {
    CACHE_BITS = 12,
    WORD_BYTES = 8,
    MAX_SEARCH_BYTES = 64 << 10, /* How far a frame pointer that is not known is searched for. */
};

/* What is known about one address in the code. */
typedef struct code_place {
    uint64_t address;
    bool has_rule;
    bool ends_call;
    unwind_rule rule;
} code_place;

struct os_unwind_cache {
    code_place places[1 << CACHE_BITS];
};

typedef struct walk {
    unwind_cursor code;
    os_registers registers;
    bool is_interrupted; /* RIP is the next instruction to run, and not a return address. */
} walk;

uint64_t unwind_read(unwind_cursor *self, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size && !self->failed; i++, self->at++) {
        uint64_t start = self->at - self->at % sizeof self->block;
        if (!self->has_block || start != self->block_start) {
            self->block_start = start;
            self->has_block = self->source->read(self->source->user, self->block, start, sizeof self->block);
            self->failed = !self->has_block;
        }
        value |= (uint64_t)self->block[self->at - start] << (8 * i);
    }
    return self->failed ? 0 : value;
}

int64_t unwind_read_signed(unwind_cursor *self, size_t size)
{
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return (int64_t)((unwind_read(self, size) ^ sign) - sign);
}

/* Returns the length of the instruction FF /2, an indirect call, from its ModRM and SIB bytes. */
static unsigned indirect_call_length(unsigned modrm, unsigned sib)
{
    unsigned mode = modrm >> 6;
    bool has_sib = mode != 3 && (modrm & 7) == 4;
    unsigned base = (has_sib ? sib : modrm) & 7;
    unsigned length = has_sib ? 3 : 2;
    if (mode == 1) {
        return length + 1;
    }
    return mode == 2 || (mode == 0 && base == 5) ? length + 4 : length;
}

/* Whether a call instruction ends just before this address. That tells a return address from most other words. */
static bool follows_call(unwind_cursor *code, uint64_t address)
{
    if (unwind_read_at(code, address - 5, 1) == 0xE8) {
        return true;
    }
    for (unsigned length = 2; length <= 7; length++) {
        if (unwind_read_at(code, address - length, 1) == 0xFF) {
            unsigned modrm = (unsigned)unwind_read(code, 1);
            if ((modrm & 0x38) == 0x10 && indirect_call_length(modrm, (unsigned)unwind_read(code, 1)) == length) {
                return true;
            }
        }
    }
    return false;
}

/* Returns the place from the cache, or else in `scratch`. Code without a rule is not cached, as a JIT rewrites it. */
static const code_place *find_place(walk *self, uint64_t address, bool is_interrupted, code_place *scratch)
{
    const os_unwind_source *source = self->code.source;
    code_place *cached = NULL;
    if (source->cache != NULL) {
        cached = &source->cache->places[address * UINT64_C(0x9E3779B97F4A7C15) >> (64 - CACHE_BITS)];
        if (cached->has_rule && cached->address == address) {
            return cached;
        }
    }
    memset(scratch, 0, sizeof *scratch);
    scratch->address = address;
    scratch->ends_call = !is_interrupted && follows_call(&self->code, address + 1);
    uint64_t module = source->find_module(source->user, address);
    scratch->has_rule = module != 0 && unwind_find_rule(&self->code, module, address, is_interrupted, &scratch->rule);
    if (cached != NULL && scratch->has_rule) {
        *cached = *scratch;
    }
    return scratch;
}

static bool read_word(const walk *self, uint64_t address, uint64_t *word)
{
    const os_unwind_source *source = self->code.source;
    if (source->stack_copy.bytes == NULL) {
        return source->read(source->user, word, address, sizeof *word);
    }
    uint64_t offset = address - source->stack_copy.start;
    bool is_copied = offset < source->stack_copy.size && source->stack_copy.size - offset >= sizeof *word;
    if (is_copied) {
        memcpy(word, source->stack_copy.bytes + offset, sizeof *word);
    }
    return is_copied;
}

static bool is_known(const os_registers *registers, unsigned number)
{
    return number < OS_REGISTER_COUNT && (registers->known >> number & 1);
}

/* Returns false if the value cannot be had. */
static bool evaluate(const walk *self, unwind_value value, uint64_t cfa, uint64_t *result)
{
    bool has_base = value.base == UNWIND_CFA || is_known(&self->registers, value.base);
    if (!has_base || (value.how != UNWIND_SUM && value.how != UNWIND_STORED)) {
        return false;
    }
    uint64_t base = value.base == UNWIND_CFA ? cfa : self->registers.values[value.base];
    *result = base + (uint64_t)(int64_t)value.offset;
    return value.how == UNWIND_SUM || read_word(self, *result, result);
}

/* Linux tells only RSP and RIP of a blocked thread. RBP then points at the first slot, past the frame's fixed part,
 * that has a return address above it. */
static void search_for_frame_pointer(walk *self, uint32_t frame_bytes)
{
    uint64_t start = self->registers.values[OS_RSP] + frame_bytes;
    uint64_t word;
    for (uint64_t at = start; at - start < MAX_SEARCH_BYTES && read_word(self, at + WORD_BYTES, &word);
         at += WORD_BYTES) {
        const os_unwind_source *source = self->code.source;
        if (source->find_module(source->user, word) != 0 && follows_call(&self->code, word)) {
            self->registers.values[OS_RBP] = at;
            self->registers.known |= 1U << OS_RBP;
            return;
        }
    }
}

static bool step_by_rule(walk *self, const unwind_rule *rule)
{
    if (rule->cfa.base == OS_RBP && !is_known(&self->registers, OS_RBP)) {
        search_for_frame_pointer(self, rule->frame_bytes);
    }
    uint64_t cfa;
    if (!evaluate(self, rule->cfa, 0, &cfa)) {
        return false;
    }
    cfa += (uint64_t)(int64_t)rule->cfa_addend;
    os_registers caller = self->registers;
    caller.values[OS_RSP] = cfa;
    for (unsigned i = 0; i < OS_REGISTER_COUNT; i++) {
        if (rule->registers[i].how != UNWIND_SAME) {
            bool is_found = evaluate(self, rule->registers[i], cfa, &caller.values[i]);
            caller.known = (caller.known & ~(1U << i)) | (unsigned)is_found << i;
        }
    }
    /* Only a signal can lead to a lower stack. Anything else that does is a loop. */
    bool has_risen = caller.values[OS_RSP] > self->registers.values[OS_RSP] || rule->is_signal_frame;
    self->registers = caller;
    self->is_interrupted = rule->is_signal_frame;
    return has_risen && rule->registers[OS_RIP].how != UNWIND_SAME && is_known(&caller, OS_RIP) &&
           is_known(&caller, OS_RSP);
}

/* Code without tables is either a leaf that has pushed nothing, or must keep a frame pointer. */
static bool step_without_rule(walk *self)
{
    unwind_rule rule = {.cfa = {UNWIND_SUM, OS_RSP, WORD_BYTES},
                        .registers[OS_RIP] = {UNWIND_STORED, UNWIND_CFA, -WORD_BYTES}};
    uint64_t top;
    bool is_leaf =
        self->is_interrupted && read_word(self, self->registers.values[OS_RSP], &top) && follows_call(&self->code, top);
    if (!is_leaf) {
        if (!is_known(&self->registers, OS_RBP)) {
            return false;
        }
        self->registers.known &= 1U << OS_RSP | 1U << OS_RBP | 1U << OS_RIP;
        rule.cfa = (unwind_value){UNWIND_SUM, OS_RBP, 2 * WORD_BYTES};
        rule.registers[OS_RBP] = (unwind_value){UNWIND_STORED, UNWIND_CFA, -2 * WORD_BYTES};
    }
    return step_by_rule(self, &rule);
}

size_t os_unwind(const os_unwind_source *source, const os_registers *registers, uint64_t *addresses, size_t max)
{
    walk self = {.code.source = source, .registers = *registers, .is_interrupted = true};
    size_t count = 0;
    bool has_frame = is_known(registers, OS_RIP) && is_known(registers, OS_RSP);
    while (has_frame && count < max) {
        uint64_t address = self.registers.values[OS_RIP] - (self.is_interrupted ? 0 : 1);
        code_place scratch;
        const code_place *place = find_place(&self, address, self.is_interrupted, &scratch);
        if (!self.is_interrupted && !place->ends_call && !place->rule.is_signal_frame) {
            break; /* This is the made-up bottom of a fiber, or garbage. */
        }
        addresses[count++] = address;
        has_frame = place->has_rule ? step_by_rule(&self, &place->rule) : step_without_rule(&self);
    }
    return count;
}

/* Compilers base a frame only on RSP, RBP or RBX. */
OS_NEVER_INLINE size_t os_unwind_here(os_unwind_cache *cache, uint64_t *addresses, size_t max)
{
    os_registers registers = {0};
#if OS_CAN_UNWIND && defined(_WIN32)
    CONTEXT context;
    RtlCaptureContext(&context);
    registers = os_registers_of_context(&context);
#elif OS_CAN_UNWIND
    uint64_t *values = registers.values;
    __asm__ volatile("mov %%rbx, %0; mov %%rbp, %1; mov %%rsp, %2; lea 0(%%rip), %%rax; mov %%rax, %3"
                     : "=m"(values[OS_RBX]), "=m"(values[OS_RBP]), "=m"(values[OS_RSP]), "=m"(values[OS_RIP])
                     :
                     : "rax");
    registers.known = 1U << OS_RBX | 1U << OS_RBP | 1U << OS_RSP | 1U << OS_RIP;
#endif
    os_unwind_source source = os_unwind_this_process();
    source.cache = cache;
    size_t count = os_unwind(&source, &registers, addresses, max);
    if (count == 0) {
        return 0;
    }
    memmove(addresses, addresses + 1, (count - 1) * sizeof *addresses);
    return count - 1;
}

os_unwind_cache *os_unwind_cache_create(void)
{
    return calloc(1, sizeof(os_unwind_cache));
}

void os_unwind_cache_clear(os_unwind_cache *cache)
{
    for (size_t i = 0; i < 1 << CACHE_BITS; i++) {
        if (cache->places[i].has_rule) { /* Pages that were never used stay untouched. */
            cache->places[i].has_rule = false;
        }
    }
}
