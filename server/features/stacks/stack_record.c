/* Turns addresses into places in modules, and records each module the first time that a stack is in it.
 *
 * Nothing watches libraries come and go. A module is looked up when a stack is packed, and is known by its build, its
 * path and its address. So a library that is unloaded at once, or replaced by another at the same address, is never
 * taken for the wrong one. */
#include "server/features/stacks/stack_record.h"

#include "server/os/modules.h"
#include "storage/base/text.h"

enum { MAX_MODULES = 4096 };

/* A hash set. A module's id is its slot's index plus one. */
static struct module_slot {
    _Atomic uint64_t key;    /* It is 0 in a free slot, and orders no other memory. */
    atomic_bool is_recorded; /* Two threads may both record a module, which does no harm. */
} modules[MAX_MODULES];

void stack_modules_reset(void)
{
    for (struct module_slot *it = modules; it < modules + MAX_MODULES; it++) {
        if (atomic_load(&it->key) != 0) {
            atomic_store(&it->is_recorded, false);
            atomic_store(&it->key, 0);
        }
    }
}

static bool record_module(os_module *module, uint32_t id)
{
    os_complete_module(module);
    record_part parts[] = {RECORD_VALUE(id), RECORD_VALUE(module->base), record_string(module->build_id),
                           record_string(module->path)};
    return record_if_room(&(record_head){.kind = RECORD_MODULE, .priority = PRIORITY_LAST}, parts, COUNT_OF(parts));
}

/* Returns STACK_NO_MODULE if the set is full. */
static uint32_t id_of(os_module *module)
{
    uint64_t facts[] = {module->base, hash_bytes(module->build_id, strlen(module->build_id)),
                        hash_bytes(module->path, strlen(module->path))};
    uint64_t hash = hash_bytes(facts, sizeof facts);
    uint64_t key = hash | 1;
    for (size_t step = 0; step < MAX_MODULES; step++) {
        uint32_t index = (uint32_t)((hash + step) % MAX_MODULES);
        struct module_slot *slot = &modules[index];
        uint64_t found = atomic_load(&slot->key);
        if (found == 0 && atomic_compare_exchange_strong(&slot->key, &found, key)) {
            found = key;
        }
        if (found != key) {
            continue;
        }
        if (!atomic_load(&slot->is_recorded) && record_module(module, index + 1)) {
            atomic_store(&slot->is_recorded, true);
        }
        return index + 1;
    }
    return STACK_NO_MODULE;
}

static stack_head head_for(size_t count, uint32_t flags)
{
    if (count >= STACK_MAX_DEPTH) {
        return (stack_head){STACK_MAX_DEPTH, flags | STACK_IS_CUT};
    }
    return (stack_head){(uint32_t)count, flags};
}

static record_part pack(packed_stack *room, const uint64_t *addresses, size_t count, bool is_own)
{
    room->head = head_for(count, 0);
    os_module module;
    uint32_t module_id = STACK_NO_MODULE;
    for (uint32_t i = 0; i < room->head.count; i++) {
        uint64_t address = addresses[i];
        bool is_in_last_module = module_id != STACK_NO_MODULE && address >= module.begin && address < module.end;
        if (!is_in_last_module) {
            module_id = os_find_module(&module, address, is_own) ? id_of(&module) : STACK_NO_MODULE;
        }
        if (module_id != STACK_NO_MODULE) {
            address -= module.base;
        }
        address &= (UINT64_C(1) << STACK_ADDRESS_BITS) - 1;
        room->places[i] = (uint64_t)module_id << STACK_ADDRESS_BITS | address;
    }
    return (record_part){room, sizeof room->head + room->head.count * sizeof *room->places, false};
}

record_part stack_pack(packed_stack *room, const uint64_t *addresses, size_t count)
{
    return pack(room, addresses, count, false);
}

record_part stack_pack_own(packed_stack *room, const uint64_t *addresses, size_t count)
{
    return pack(room, addresses, count, true);
}

record_part stack_pack_text(buffer *room, const source_line *frames, size_t count)
{
    stack_head head = head_for(count, STACK_IS_TEXT);
    buffer_clear(room);
    buffer_append(room, &head, sizeof head);
    for (uint32_t i = 0; i < head.count; i++) {
        buffer_append_string(room, text_or(frames[i].function, ""));
        buffer_append_string(room, text_or(frames[i].file, ""));
        buffer_append(room, &frames[i].line, sizeof frames[i].line);
    }
    return (record_part){room->data, room->failed ? 0 : room->size, false};
}

void stack_attach(record_part stack)
{
    record_if_room(&(record_head){.kind = RECORD_ROW_STACK, .priority = PRIORITY_PROBLEM}, &stack, 1);
}
