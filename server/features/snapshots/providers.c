/* Adding, removing and calling providers. A handle is the world's handle and the provider's id.
 *
 * A snapshot is recorded only if its hash differs from the last one's, so state that does not change costs the journal
 * nothing. */
#include "server/features/snapshots/providers.h"

#include "server/core/callbacks.h"
#include "server/core/problems.h"
#include "server/core/record.h"
#include "server/features/snapshots/snapshot.h"
#include "storage/base/array.h"
#include "storage/base/map.h"
#include "storage/base/text.h"
#include "storage/features/snapshots/snapshot_records.h"

enum { MAX_KEPT_SNAPSHOT_BYTES = 1 << 20 };

/* A removed provider stays in its list until its last call has returned, so that any other remover can wait for it. */
typedef struct provider {
    callback lifetime;
    provider_facts facts;
    void (*gather)(ph_snapshot *snapshot, void *user);
    void *user;
    /* These belong to the thread that serves the world. */
    uint64_t stored_hash; /* The hash of the last snapshot that got into the journal. */
    bool is_stored;       /* Whether that is also the provider's latest snapshot. */
    int64_t gathered_ns;  /* On the monotonic clock. */
} provider;

static os_mutex lock = OS_MUTEX_INIT;
static uint32_t last_id;

static void destroy(callback *lifetime)
{
    free(lifetime);
}

/* Binary search for the world's first provider from this id on, removed or not. The caller holds the lock. */
static provider *find_from(ph_world world, uint32_t id)
{
    const provider_world *state = provider_world_of(world);
    size_t low = 0;
    size_t high = state->providers.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (state->providers.items[middle]->facts.id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == state->providers.count || state->providers.items[low]->facts.owner.world != world) {
        return NULL;
    }
    return state->providers.items[low];
}

/* Returns a reference to the provider, or NULL if it is not in its list. */
static provider *retain_provider(ph_world world, uint32_t id)
{
    os_lock(&lock);
    provider *found = find_from(world, id);
    if (found != NULL && found->facts.id == id) {
        callback_retain(&found->lifetime);
    } else {
        found = NULL;
    }
    os_unlock(&lock);
    return found;
}

static bool record_addition(const ph_provider_desc *desc, uint32_t id, const char *category)
{
    uint8_t has_name = desc->name != NULL;
    record_head head = {.kind = RECORD_PROVIDER_ADD, .priority = PRIORITY_VITAL, .where = desc->owner};
    return RECORD(&head, RECORD_VALUE(id), record_string(category), RECORD_VALUE(has_name), record_string(desc->name));
}

/* The caller holds the lock. */
static ph_provider add(const ph_provider_desc *desc, failure *why)
{
    ph_world world = desc->owner.world;
    if (!record_is_running() || world_slot_of(world) == NULL) {
        fail_with(why, FAILURE_INVALID, "ph_provider_add: the owner's world is not open");
        return 0;
    }
    const char *category = text_or(desc->category, "Game");
    provider_world *state = provider_world_of(world);
    provider *added = malloc(sizeof *added);
    if (added == NULL || !ARRAY_RESERVE(&state->providers, state->providers.count + 1)) {
        fail_out_of_memory(why);
    } else if (!record_addition(desc, ++last_id, category)) {
        fail_with(why, FAILURE_BUSY, "ph_provider_add: the journal is full");
    } else {
        *added = (provider){.facts = {last_id, desc->owner, hash_bytes(category, strlen(category)), ""},
                            .gather = desc->gather,
                            .user = desc->user};
        const char *separator = desc->name != NULL ? ": " : "";
        snprintf(added->facts.title, sizeof added->facts.title, "%s%s%s", category, separator, text_or(desc->name, ""));
        callback_init(&added->lifetime, destroy);
        state->providers.items[state->providers.count++] = added;
        return (uint64_t)world << 32 | last_id;
    }
    free(added);
    return 0;
}

ph_provider ph_provider_add_sized(const ph_provider_desc *desc, size_t desc_size)
{
    ph_provider_desc given;
    options_read(&given, sizeof given, desc, desc_size);
    if (!record_is_running()) {
        status_not_started("ph_provider_add");
        return 0;
    }
    if (given.gather == NULL) {
        status_with(FAILURE_INVALID, "ph_provider_add: `gather` is NULL");
        return 0;
    }
    failure why = {0};
    os_lock(&lock);
    ph_provider handle = add(&given, &why);
    os_unlock(&lock);
    status_of(&why);
    return handle;
}

/* Finished providers leave the list in batches, so that removing n of them takes O(n) moves and not O(n^2). */
static void count_removal(ph_world world)
{
    provider_world *state = provider_world_of(world);
    os_lock(&lock);
    if (find_from(world, 0) != NULL && ++state->removed_count > state->providers.count / 2) {
        size_t kept = 0;
        for (size_t i = 0; i < state->providers.count; i++) {
            provider *it = state->providers.items[i];
            if (callback_is_finished(&it->lifetime)) {
                callback_release(&it->lifetime);
            } else {
                state->providers.items[kept++] = it;
            }
        }
        state->providers.count = kept;
        state->removed_count = 0;
    }
    os_unlock(&lock);
}

void ph_provider_remove(ph_provider handle)
{
    ph_world world = (ph_world)(handle >> 32);
    uint32_t id = (uint32_t)handle;
    if (id == 0) {
        return;
    }
    provider *found = retain_provider(world, id);
    bool is_first = false;
    if (found != NULL) {
        is_first = callback_remove(&found->lifetime);
        callback_release(&found->lifetime);
    }
    if (is_first) {
        count_removal(world);
        /* This record cannot flood, because each one follows an addition that found room. */
        RECORD((&(record_head){.kind = RECORD_PROVIDER_REMOVE, .priority = PRIORITY_LAST}), RECORD_VALUE(id));
    } else if (world_slot_of(world) != NULL) { /* A world's end removes its providers, which is no mistake. */
        record_misuse("ph_provider_remove was given a provider that is already removed");
    }
}

void providers_remove_all(ph_world world)
{
    provider_world *state = provider_world_of(world);
    os_lock(&lock);
    uint32_t next_id = 0;
    for (provider *it; (it = find_from(world, next_id)) != NULL;) {
        next_id = it->facts.id + 1;
        callback_retain(&it->lifetime);
        os_unlock(&lock);
        callback_remove(&it->lifetime);
        callback_release(&it->lifetime);
        os_lock(&lock);
    }
    for (size_t i = 0; i < state->providers.count; i++) {
        callback_release(&state->providers.items[i]->lifetime);
    }
    ARRAY_FREE(&state->providers);
    state->removed_count = 0;
    os_unlock(&lock);
}

bool provider_next(ph_world world, uint32_t after_id, provider_facts *found)
{
    os_lock(&lock);
    const provider *next = find_from(world, after_id + 1);
    while (next != NULL && callback_is_removed(&next->lifetime)) {
        next = find_from(world, next->facts.id + 1);
    }
    if (next != NULL) {
        *found = next->facts;
    }
    os_unlock(&lock);
    return next != NULL;
}

/* Calls the provider, and records its snapshot if that has changed. */
static void call(provider *it, ph_snapshot *snapshot)
{
    snapshot_begin(snapshot, it->facts.owner);
    it->gather(snapshot, it->user);
    snapshot_end(snapshot);
    uint64_t hash = hash_bytes(snapshot->packed.data, snapshot->packed.size) | 1;
    record_head head = {.kind = RECORD_SNAPSHOT, .priority = PRIORITY_NORMAL, .where = it->facts.owner};
    it->is_stored = hash == it->stored_hash;
    if (!it->is_stored && !snapshot->packed.failed && world_slot_of(head.where.world) != NULL) {
        it->is_stored =
            RECORD(&head, RECORD_VALUE(it->facts.id), {snapshot->packed.data, snapshot->packed.size, false});
    }
    if (it->is_stored) {
        it->stored_hash = hash;
    }
    if (snapshot->packed.capacity > MAX_KEPT_SNAPSHOT_BYTES) {
        buffer_free(&snapshot->packed);
    }
}

bool provider_gather(ph_world world, uint32_t id, int64_t fresh_since_ns)
{
    provider *found = retain_provider(world, id);
    if (found == NULL) {
        return true;
    }
    callback_frame frame;
    if (found->gathered_ns < fresh_since_ns && callback_enter(&found->lifetime, &frame)) {
        found->gathered_ns = os_monotonic_ns();
        call(found, &provider_world_of(world)->snapshot);
        callback_leave(&frame);
    }
    bool is_stored = found->is_stored;
    callback_release(&found->lifetime);
    return is_stored;
}

bool provider_deliver(ph_world world, uint32_t id, struct control_use *use)
{
    provider *found = retain_provider(world, id);
    if (found == NULL) {
        return false;
    }
    callback_frame frame;
    bool is_there = callback_enter(&found->lifetime, &frame);
    if (is_there) {
        ph_snapshot *snapshot = &provider_world_of(world)->snapshot;
        snapshot_begin(snapshot, found->facts.owner);
        snapshot->use = use;
        found->gather(snapshot, found->user);
        snapshot->use = NULL;
        snapshot_end(snapshot);
        callback_leave(&frame);
    }
    callback_release(&found->lifetime);
    return is_there;
}

bytes provider_gather_now(ph_world world, uint32_t id)
{
    buffer *packed = &provider_world_of(world)->snapshot.packed;
    buffer_clear(packed);
    provider_gather(world, id, INT64_MAX);
    return bytes_of(packed->data, packed->size);
}

void providers_forget_parent(void)
{
    os_mutex_init(&lock);
}
