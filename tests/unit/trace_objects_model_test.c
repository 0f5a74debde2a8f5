/* Tracked objects against a seeded game that keeps its own record of every change, by brute force. Its actors live on a
 * heap that reuses addresses, or in a pool whose slots swap, and they link to each other under nested stages. */
#include "storage/base/array.h"
#include "storage/features/trace/trace_records.h"
#include "support/game.h"

#include <inttypes.h>

typedef struct actor {
    uint8_t state; /* Padding follows, which is filled with noise. */
    struct actor *next;
    struct actor *target;
    int32_t health;
    int16_t mark; /* Only a planted fault changes it. */
    bool is_alive;
    uint32_t id;
} actor;

static const ph_field actor_fields[] = {
    {PH_FIELD(actor, state)},
    {PH_FIELD(actor, health)},
    {PH_FIELD(actor, mark)},
    {PH_FIELD_LINK(actor, target)},
    {PH_FIELD(actor, is_alive), .is_alive = true},
    {PH_FIELD(actor, id), .is_id = true},
};
static const char *const field_names[] = {"state", "health", "mark", "target"};
/* Each depth has its own names. */
static const char *const stage_names[][2] = {{"update", "late"}, {"think", "move"}, {"sight", "path"}};

enum { FIELDS = COUNT_OF(field_names), TARGET = 3, DEPTHS = COUNT_OF(stage_names) };
enum { HEAP_SLOTS = 12, POOL_SLOTS = 8, SLOTS = HEAP_SLOTS + POOL_SLOTS, FIRST_POOL_ID = 2000, MAX_IDS = 4000 };
#define NO_VALUE INT64_MIN

typedef struct change {
    int frame;
    const char *stage;
    uint32_t id;
    int field;
    int64_t old, new;
} change;

/* The boundary of a stage at which run B changes one actor's mark. */
typedef struct fault {
    int boundary;
    bool is_planted;
    change made;
} fault;

typedef struct model {
    uint64_t random;
    uint64_t noise; /* It differs between runs, and reaches only what is not traced. */
    ph_world world;
    ph_layout heap_layout;
    int frame;
    int boundaries;
    actor *slots;              /* The heap, and then the pool. */
    uint32_t known_ids[SLOTS]; /* What a link to each slot leads to. A pool's change only at a boundary. */
    uint32_t heap_count, pool_count;
    uint32_t spared_id;
    fault *fault;
    int64_t values[MAX_IDS][FIELDS];
    ARRAY_OF(change) changes;
} model;

static int64_t value_of(const model *self, const actor *it, int field)
{
    if (field != TARGET) {
        return (const int64_t[]){it->state, it->health, it->mark}[field];
    }
    if (it->target == NULL) {
        return (int64_t)LINK_NULL;
    }
    uint32_t id = self->known_ids[it->target - self->slots];
    return id != 0 ? id : (int64_t)LINK_UNTRACKED;
}

/* Notes how an actor differs from the record. `it` is NULL for one that has died. */
static void note(model *self, uint32_t id, const actor *it, const char *stage)
{
    for (int field = 0; field < FIELDS; field++) {
        int64_t now = it != NULL ? value_of(self, it, field) : NO_VALUE;
        if (now != self->values[id][field]) {
            assert_true(
                ARRAY_PUSH(&self->changes, (change){self->frame, stage, id, field, self->values[id][field], now}));
            self->values[id][field] = now;
        }
    }
}

static actor *any_slot(model *self)
{
    return &self->slots[random_below(&self->random, SLOTS)];
}

static void spawn(model *self, actor *it)
{
    for (size_t i = 0; i < sizeof *it; i++) {
        ((uint8_t *)it)[i] = (uint8_t)random_next(&self->noise);
    }
    it->state = 0;
    it->health = 100;
    it->mark = 0;
    it->is_alive = true;
    it->target = any_slot(self);
    if (it >= self->slots + HEAP_SLOTS) {
        it->id = FIRST_POOL_ID + self->pool_count++;
        return;
    }
    it->id = self->known_ids[it - self->slots] = ++self->heap_count;
    assert_int_equal(ph_track_object(ph_in(self->world), self->heap_layout, it).object, it->id);
    note(self, it->id, it, "(ph_track)");
}

static void kill_actor(model *self, actor *it, const char *stage)
{
    if (it < self->slots + HEAP_SLOTS) {
        note(self, it->id, it, stage);
        ph_untrack_object(self->world, it);
        note(self, it->id, NULL, "(ph_untrack)");
        self->known_ids[it - self->slots] = 0;
    }
    it->health = (int32_t)random_next(&self->noise);
    it->is_alive = false;
}

static void act(model *self, const char *stage)
{
    actor *it = any_slot(self);
    actor *other = any_slot(self);
    const actor *pool = self->slots + HEAP_SLOTS;
    uint64_t deed = random_below(&self->random, 8);
    it->next = &self->slots[random_below(&self->noise, SLOTS)];
    if (!it->is_alive) {
        spawn(self, it);
    } else if (deed < 2 && it->id != self->spared_id) {
        it->health -= (int32_t)deed;
        kill_actor(self, it, stage);
    } else if (deed == 2 && it >= pool && other >= pool) {
        actor swapped = *it;
        *it = *other;
        *other = swapped;
    } else if (deed < 5) {
        it->target = deed == 3 ? NULL : other;
    } else {
        it->health -= (int32_t)random_below(&self->random, 3);
        it->state = (uint8_t)random_below(&self->random, 3);
    }
    ph_ref ref = ph_ref_of(self->world, it);
    assert_int_equal(ref.has_object ? ref.object : 0, it->is_alive ? it->id : 0);
}

/* Both runs spare the victim, so that it lives until the runs are compared. */
static void plant_fault(model *self, const char *stage)
{
    actor *victim = NULL;
    while (victim == NULL || !victim->is_alive) {
        victim = any_slot(self);
    }
    self->spared_id = victim->id;
    victim->mark = self->fault->is_planted;
    self->fault->made = (change){self->frame, stage, .id = victim->id};
}

/* Does a few things in a stage, up to its next boundary. */
static void play(model *self, const char *stage)
{
    for (uint64_t left = random_below(&self->random, 4); left > 0; left--) {
        act(self, stage);
    }
    if (self->fault != NULL && self->fault->boundary == self->boundaries++) {
        plant_fault(self, stage);
    }
    uint32_t earlier_ids[SLOTS];
    memcpy(earlier_ids, self->known_ids, sizeof earlier_ids);
    for (int slot = HEAP_SLOTS; slot < SLOTS; slot++) {
        self->known_ids[slot] = self->slots[slot].is_alive ? self->slots[slot].id : 0;
    }
    for (int slot = 0; slot < SLOTS; slot++) {
        bool has_stayed = earlier_ids[slot] == 0;
        for (int other = 0; other < SLOTS; other++) {
            has_stayed |= self->known_ids[other] == earlier_ids[slot];
        }
        if (!has_stayed) {
            note(self, earlier_ids[slot], NULL, stage);
        }
        if (self->slots[slot].is_alive) {
            note(self, self->slots[slot].id, &self->slots[slot], stage);
        }
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes DEPTHS deep at most */
static void play_stages(model *self, int depth, const char *outer)
{
    for (int i = 0; depth < DEPTHS && i < 2; i++) {
        if (depth == 0 || random_below(&self->random, 2) == 0) {
            play(self, outer);
            ph_stage stage = ph_stage_begin(self->world, stage_names[depth][i]);
            play_stages(self, depth + 1, stage_names[depth][i]);
            ph_stage_end(stage);
        }
    }
    play(self, outer);
}

static model *run_model(const char *name, uint64_t seed, int frames, fault *planned)
{
    static uint64_t runs;
    model *self = malloc(sizeof *self);
    *self = (model){.random = seed, .noise = ++runs, .fault = planned, .slots = calloc(SLOTS, sizeof(actor))};
    for (size_t i = 0; i < (size_t)MAX_IDS * FIELDS; i++) {
        self->values[i / FIELDS][i % FIELDS] = NO_VALUE;
    }
    self->world = ph_world_open(name, PH_ROLE_STANDALONE);
    self->heap_layout = ph_layout_add("Actor", actor_fields, FIELDS);
    assert_true(
        ph_track_array(ph_in(self->world), PH_LAYOUT("Pooled", actor_fields), self->slots + HEAP_SLOTS, POOL_SLOTS));
    for (int slot = 0; slot < SLOTS; slot += 2) {
        spawn(self, &self->slots[slot]);
    }
    for (; self->frame < frames; self->frame++) {
        play_stages(self, 0, "(between stages)");
        ph_tick(self->world);
    }
    ph_world_close(self->world);
    return self;
}

static void free_model(model *self)
{
    free(self->slots);
    ARRAY_FREE(&self->changes);
    free(self);
}

static int64_t number_in(const cJSON *json)
{
    if (cJSON_IsNull(json)) {
        return NO_VALUE;
    }
    return cJSON_IsString(json) ? (int64_t)strtoull(json->valuestring, NULL, 10) : (int64_t)json->valuedouble;
}

static void assert_history(const model *self, uint32_t id, int field)
{
    const cJSON *answer = ask("/why?object=%" PRIu32 "&field=%s&limit=10000", id, field_names[field]);
    const cJSON *found = cJSON_GetArrayItem(json_get(answer, "changes"), 0);
    for (const change *it = self->changes.items; it < self->changes.items + self->changes.count; it++) {
        if (it->id == id && it->field == field) {
            assert_non_null(found);
            assert_int_equal(json_get_int(found, "frame", -1), it->frame);
            assert_string_equal(json_get_text(found, "stage", ""), it->stage);
            assert_int_equal(number_in(json_get(found, "old")), it->old);
            assert_int_equal(number_in(json_get(found, "new")), it->new);
            found = found->next;
        }
    }
    assert_null(found);
}

static void why_agrees_with_brute_force(void **state)
{
    for (uint64_t seed = 1; seed <= 2; seed++) {
        game_start((ph_config){.when_full = PH_WAIT});
        model *self = run_model("sim", seed, 40, NULL);
        assert_in_range(self->heap_count, 4 * HEAP_SLOTS, FIRST_POOL_ID - 1);
        game_stop();
        for (const change *it = self->changes.items; it < self->changes.items + self->changes.count; it++) {
            if (it->old == NO_VALUE) {
                assert_history(self, it->id, it->field);
            }
        }
        assert_string_equal(sql("SELECT count(*) FROM events WHERE source = 'Porthole'"), "0");
        free_model(self);
        game_tear_down(state);
    }
}

static void diff_finds_the_one_planted_write_and_ignores_addresses_and_padding(void **state)
{
    (void)state;
    enum { FRAMES = 12 };
    game_start((ph_config){.when_full = PH_WAIT});
    for (uint64_t seed = 0; seed < 40; seed++) {
        fault planned = {.boundary = 10 + (int)seed};
        model *a = run_model("a", seed, FRAMES, &planned);
        model *same = run_model("same", seed, FRAMES, &planned);
        planned.is_planted = true;
        model *b = run_model("b", seed, FRAMES, &planned);
        assert_json(ask("/diff?a=a&b=same"), "summary", "'No difference in 12 frames, from 0 to 11.'");
        const cJSON *first = json_get(ask("/diff?a=a&b=b"), "first");
        assert_int_equal(json_get_int(first, "frame", -1), planned.made.frame);
        assert_string_equal(json_get_text(first, "stage", ""), planned.made.stage);
        assert_int_equal(number_in(json_get(first, "object")), planned.made.id);
        assert_json(first, "field", "'mark'");
        assert_json(first, "b", "1");
        free_model(a);
        free_model(same);
        free_model(b);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(why_agrees_with_brute_force),
        SCRATCH_TEST(diff_finds_the_one_planted_write_and_ignores_addresses_and_padding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
