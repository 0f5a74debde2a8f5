/* The table of open worlds, and the calls that record facts about them.
 *
 * Opening and closing take the lock. Recording threads never do: they compare their handle with the one in its slot.
 * The default world is slot 0, and is always open. */
#include "server/core/worlds.h"

#include "server/core/feature.h"
#include "server/core/problems.h"
#include "server/core/record.h"
#include "storage/base/text.h"
#include "storage/journal/records.h"

#include <stdlib.h>

enum { MAX_WORLD_ID = INT32_MAX, HANDLE_BASE_STEP = 1 << 16 };

world_slot world_slots[WORLD_SLOTS];

static os_mutex lock = OS_MUTEX_INIT;
static struct {
    _Atomic uint32_t handle_base; /* This session's handles are ids plus this. It orders no other memory. */
    uint32_t last_id;             /* Guarded by the lock. */
    _Atomic size_t last_slot;     /* No later slot has been used in this session. */
} worlds;

world_slot *world_slot_or_warn(ph_world world, const char *function)
{
    world_slot *slot = record_is_running() ? world_slot_of(world) : NULL;
    if (slot == NULL && world != PH_NO_WORLD) {
        record_misuse("%s was given world %u, which is not open", function, (unsigned)world_id(world));
    }
    return slot;
}

uint32_t world_id(ph_world world)
{
    return world == PH_DEFAULT_WORLD ? 0 : world - atomic_load(&worlds.handle_base);
}

ph_world world_with_short_id(uint16_t short_id)
{
    ph_world handle = atomic_load(&world_slots[short_id % WORLD_SLOTS].handle);
    if (world_short_id(handle) != short_id || !record_is_running()) {
        return PH_NO_WORLD;
    }
    return handle;
}

ph_world world_with_id(int64_t id)
{
    ph_world handle = world_with_short_id((uint16_t)id);
    if (handle == PH_NO_WORLD || world_id(handle) != id) {
        return PH_NO_WORLD;
    }
    return handle;
}

ph_world world_next(size_t *position)
{
    while (*position <= atomic_load(&worlds.last_slot)) {
        size_t index = (*position)++;
        ph_world handle = atomic_load(&world_slots[index].handle);
        if (handle != 0 || index == 0) {
            return handle;
        }
    }
    return PH_NO_WORLD;
}

bool world_append_name(buffer *out, ph_world world)
{
    os_lock(&lock);
    bool has_name = world != PH_DEFAULT_WORLD && world_slot_of(world) != NULL;
    if (has_name) {
        buffer_append_text(out, world_slot_at(world)->name);
    }
    os_unlock(&lock);
    return has_name;
}

ph_world world_with_name(const char *name)
{
    ph_world found = PH_NO_WORLD;
    os_lock(&lock);
    for (size_t index = 1; index < WORLD_SLOTS; index++) {
        ph_world handle = atomic_load(&world_slots[index].handle);
        if (handle != 0 && strcmp(world_slots[index].name, name) == 0) {
            found = handle;
        }
    }
    os_unlock(&lock);
    return found;
}

/* The lowest number, from 1, that no open client world has. The caller holds the lock. */
static int free_client_instance(void)
{
    bool is_taken[WORLD_SLOTS + 1] = {false};
    for (size_t index = 1; index < WORLD_SLOTS; index++) {
        if (world_slots[index].name != NULL) {
            is_taken[atomic_load(&world_slots[index].instance)] = true;
        }
    }
    int instance = 1;
    while (is_taken[instance]) {
        instance++;
    }
    return instance;
}

/* The handle is stored last, because that publishes the slot. */
static void fill_slot(world_slot *slot, ph_role role, int instance, ph_world handle)
{
    atomic_store(&slot->tick, 0);
    atomic_store(&slot->frame, 0);
    atomic_store(&slot->served_ns, 0);
    atomic_store(&slot->role, (int)role);
    atomic_store(&slot->instance, instance);
    atomic_store(&slot->handle, handle);
}

static bool is_free_id(uint32_t id)
{
    size_t index = id % WORLD_SLOTS;
    return index != 0 && world_slots[index].name == NULL && atomic_load(&worlds.handle_base) + id != PH_NO_WORLD;
}

/* Gives a new world the next id whose slot is free, as an id's low bits are its slot. The caller holds the lock. */
static ph_world take_slot(const char *name, ph_role role, failure *why)
{
    uint32_t id = worlds.last_id + 1;
    while (id <= worlds.last_id + WORLD_SLOTS && !is_free_id(id)) {
        id++;
    }
    if (id > worlds.last_id + WORLD_SLOTS || id > MAX_WORLD_ID) {
        fail_with(why, FAILURE_TOO_LARGE, "at most %d worlds can be open at once, and %d opened in one session",
                  WORLD_SLOTS - 1, MAX_WORLD_ID);
        return PH_NO_WORLD;
    }
    size_t index = id % WORLD_SLOTS;
    int instance = role == PH_ROLE_CLIENT ? free_client_instance() : 0;
    world_slots[index].name = text_copy(name);
    if (world_slots[index].name == NULL) {
        fail_out_of_memory(why);
        return PH_NO_WORLD;
    }
    ph_world handle = atomic_load(&worlds.handle_base) + id;
    worlds.last_id = id;
    fill_slot(&world_slots[index], role, instance, handle);
    if (index > atomic_load(&worlds.last_slot)) {
        atomic_store(&worlds.last_slot, index);
    }
    return handle;
}

static record_head fact_about(ph_ref where, uint8_t kind)
{
    return (record_head){.kind = kind, .priority = PRIORITY_VITAL, .where = where};
}

static void free_slot(size_t index)
{
    atomic_store(&world_slots[index].handle, 0);
    free(world_slots[index].name);
    world_slots[index].name = NULL;
}

ph_world world_add(const char *name, ph_role role, failure *why)
{
    os_lock(&lock);
    ph_world world = take_slot(name, role, why);
    record_head head = fact_about((ph_ref){.world = world, .object = world_id(world)}, RECORD_WORLD_OPEN);
    uint8_t role_byte = (uint8_t)role;
    if (world != PH_NO_WORLD && !RECORD(&head, RECORD_VALUE(role_byte), record_string(name))) {
        fail_with(why, FAILURE_BUSY, "the journal is full");
        free_slot(world_slot_index(world));
        world = PH_NO_WORLD;
    }
    os_unlock(&lock);
    return world;
}

bool world_invalidate(ph_world world)
{
    os_lock(&lock);
    bool is_open = world != PH_DEFAULT_WORLD && world_slot_of(world) != NULL;
    if (is_open) {
        record_head head = {.kind = RECORD_WORLD_CLOSE, .priority = PRIORITY_LAST, .where = ph_in(world)};
        record_parts(&head, NULL, 0);
        atomic_store(&world_slot_at(world)->handle, 0);
    }
    os_unlock(&lock);
    return is_open;
}

void world_free_slot(ph_world world)
{
    os_lock(&lock);
    if (atomic_load(&world_slot_at(world)->handle) == 0) {
        free_slot(world_slot_index(world));
    }
    os_unlock(&lock);
}

/* Words that are zero already are only read, so that the pages of state which was never used take no memory. */
static void zero_state(const world_state *state, size_t index, size_t from_byte, size_t to_byte)
{
    for (size_t at = from_byte; at < to_byte; at += sizeof(uint32_t)) {
        _Atomic uint32_t *word = (_Atomic uint32_t *)(void *)((char *)state->slots + index * state->size + at);
        if (atomic_load_explicit(word, memory_order_relaxed) != 0) {
            atomic_store_explicit(word, 0, memory_order_relaxed);
        }
    }
}

void world_clear_state(ph_world world)
{
    for (const server_feature *const *feature = server_features; *feature != NULL; feature++) {
        const world_state *state = &(*feature)->world_state;
        zero_state(state, world_slot_index(world), state->kept_size, state->size);
    }
}

void worlds_reset(void)
{
    os_lock(&lock);
    for (size_t index = 1; index < WORLD_SLOTS; index++) {
        free_slot(index);
    }
    fill_slot(&world_slots[0], PH_ROLE_STANDALONE, 0, PH_DEFAULT_WORLD);
    /* Move the base past every handle of the last session, so that those stay stale. */
    uint32_t steps_used = worlds.last_id / HANDLE_BASE_STEP + 1;
    atomic_fetch_add(&worlds.handle_base, steps_used * HANDLE_BASE_STEP);
    worlds.last_id = 0;
    atomic_store(&worlds.last_slot, 0);
    os_unlock(&lock);
}

void ph_world_set_capacity(ph_world world, uint32_t events)
{
    record_head head = fact_about(ph_in(world), RECORD_WORLD_CAPACITY);
    RECORD(&head, RECORD_VALUE(events));
}

void ph_world_clear(ph_world world)
{
    record_head head = fact_about(ph_in(world), RECORD_WORLD_CLEAR);
    record_parts(&head, NULL, 0);
}

void worlds_forget_parent(void)
{
    os_mutex_init(&lock);
    for (size_t index = 0; index < WORLD_SLOTS; index++) {
        bool is_in_use = index == 0 || world_slots[index].name != NULL;
        for (const server_feature *const *feature = server_features; *feature != NULL; feature++) {
            /* In a free slot, all but the kept bytes are zero already. */
            const world_state *state = &(*feature)->world_state;
            zero_state(state, index, 0, is_in_use ? state->size : state->kept_size);
        }
    }
    memset(world_slots, 0, sizeof world_slots);
}
