/* The write trace against a seeded game that keeps its own record of every change, by brute force. */
#include "storage/base/text.h"
#include "storage/features/trace/series_cut.h"
#include "storage/session/session.h"
#include "support/game.h"

#include <inttypes.h>
#include <math.h>

typedef struct entity {
    uint64_t id;
    float x;
    double mass;
    int64_t score;
    uint64_t mask;
    int16_t level;
    float position[3];
} entity;

static const struct field {
    const char *name;
    ph_type type;
    int components;
    size_t offset, size;
} fields[] = {
    {"x", PH_F32, 1, offsetof(entity, x), 4},         {"mass", PH_F64, 1, offsetof(entity, mass), 8},
    {"score", PH_I64, 1, offsetof(entity, score), 8}, {"mask", PH_U64, 1, offsetof(entity, mask), 8},
    {"level", PH_I16, 1, offsetof(entity, level), 2}, {"position", PH_F32, 3, offsetof(entity, position), 12},
};
static const char *const stages[] = {"(between stages)", "input", "physics", "rules"};
enum { FIELDS = COUNT_OF(fields), STAGES = COUNT_OF(stages), CHUNKS = 2, MAX_ENTITIES = 4000 };

typedef struct change {
    int frame, stage, field, serial;
    bool had_value, has_value;
    entity before, after;
} change;

/* Entities lie in two arrays, as in an engine that sorts them by their components. */
typedef struct model {
    uint64_t random;
    ph_world world;
    int frame;
    entity *chunks[CHUNKS];
    size_t counts[CHUNKS];
    ph_column columns[CHUNKS][FIELDS];
    int made;
    uint64_t ids[MAX_ENTITIES];
    bool was_alive[MAX_ENTITIES];
    entity was[MAX_ENTITIES];
    ARRAY_OF(change) changes;
} model;

static int serial_of(uint64_t id)
{
    return (int)(id % MAX_ENTITIES);
}

/* Always to a new place, so that a read of the old one shows under AddressSanitizer. */
static void resize_chunk(model *self, int chunk, size_t count)
{
    entity *moved = calloc(count + 1, sizeof *moved);
    for (size_t i = 0; i < count && i < self->counts[chunk]; i++) {
        moved[i] = self->chunks[chunk][i];
    }
    free(self->chunks[chunk]);
    self->chunks[chunk] = moved;
    self->counts[chunk] = count;
    for (int f = 0; f < FIELDS; f++) {
        assert_int_equal(ph_column_update(self->columns[chunk][f], (char *)moved + fields[f].offset, count, &moved->id),
                         PH_OK);
    }
}

static void append(model *self, int chunk, entity it)
{
    resize_chunk(self, chunk, self->counts[chunk] + 1);
    self->chunks[chunk][self->counts[chunk] - 1] = it;
}

static entity swap_remove(model *self, int chunk)
{
    entity *it = &self->chunks[chunk][random_below(&self->random, self->counts[chunk])];
    entity removed = *it;
    *it = self->chunks[chunk][self->counts[chunk] - 1];
    resize_chunk(self, chunk, self->counts[chunk] - 1);
    return removed;
}

/* Most ids are small and consecutive, and some are anywhere in 64 bits. */
static void spawn(model *self, int chunk)
{
    uint64_t far = random_below(&self->random, 4) == 0 ? random_below(&self->random, UINT64_MAX / MAX_ENTITIES) : 0;
    entity it = {.id = far * MAX_ENTITIES + (uint64_t)self->made, .x = (float)self->made};
    assert_in_range(self->made, 0, MAX_ENTITIES - 1);
    self->ids[self->made++] = it.id;
    append(self, chunk, it);
}

static void scribble(model *self, entity *it)
{
    static const double awkward[] = {0.0, -0.0, NAN, INFINITY, -INFINITY, 1e-42, 0.1, 3e38};
    uint64_t bits = random_next(&self->random);
    double number = awkward[random_below(&self->random, COUNT_OF(awkward))];
    const entity other = {0,
                          (float)number,
                          bits % 2 ? number : (double)bits / 7,
                          (int64_t)bits,
                          bits | 1ull << 63,
                          (int16_t)bits,
                          {1, (float)number, (float)(bits % 100)}};
    const struct field *field = &fields[random_below(&self->random, FIELDS)];
    memcpy((char *)it + field->offset, (const char *)&other + field->offset, field->size);
}

static void note_changes(model *self, int stage)
{
    static const entity *now[MAX_ENTITIES];
    memset(now, 0, (size_t)self->made * sizeof(entity *));
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        for (size_t i = 0; i < self->counts[chunk]; i++) {
            now[serial_of(self->chunks[chunk][i].id)] = &self->chunks[chunk][i];
        }
    }
    for (int serial = 0; serial < self->made; serial++) {
        change it = {self->frame,
                     stage,
                     0,
                     serial,
                     self->was_alive[serial],
                     now[serial] != NULL,
                     self->was[serial],
                     now[serial] != NULL ? *now[serial] : self->was[serial]};
        for (; it.field < FIELDS; it.field++) {
            size_t at = fields[it.field].offset;
            if (it.had_value != it.has_value ||
                memcmp((char *)&it.before + at, (char *)&it.after + at, fields[it.field].size) != 0) {
                assert_true(ARRAY_PUSH(&self->changes, it));
            }
        }
        self->was_alive[serial] = it.has_value;
        self->was[serial] = it.after;
    }
}

static void play_stage(model *self, int stage)
{
    for (uint64_t left = random_below(&self->random, 4); left > 0; left--) {
        int chunk = (int)random_below(&self->random, CHUNKS);
        uint64_t deed = random_below(&self->random, 8);
        if (deed == 0 || self->counts[chunk] == 0) {
            spawn(self, chunk);
        } else if (deed == 1) {
            swap_remove(self, chunk);
        } else if (deed == 2) {
            append(self, !chunk, swap_remove(self, chunk));
        } else {
            scribble(self, &self->chunks[chunk][random_below(&self->random, self->counts[chunk])]);
        }
    }
    for (size_t i = 0; stage == 2 && i < self->counts[0]; i++) {
        self->chunks[0][i].x += 0.25f;
    }
}

typedef void meddler(model *self, int stage, void *user);

static void play_frames(model *self, int count, meddler *meddle, void *user)
{
    for (int end = self->frame + count; self->frame < end; self->frame++) {
        for (int stage = 0; stage < STAGES; stage++) {
            ph_stage open = stage > 0 ? ph_stage_begin(self->world, stages[stage]) : 0;
            play_stage(self, stage);
            if (meddle != NULL) {
                meddle(self, stage, user);
            }
            note_changes(self, stage);
            ph_stage_end(open);
        }
        ph_tick(self->world);
    }
}

static model *open_model(const char *name, uint64_t seed, int entities)
{
    model *self = calloc(1, sizeof *self);
    self->random = seed;
    self->world = ph_world_open(name, PH_ROLE_STANDALONE);
    for (int i = 0; i < CHUNKS * FIELDS; i++) {
        const struct field *field = &fields[i % FIELDS];
        self->columns[i / FIELDS][i % FIELDS] =
            ph_track(&(ph_column_desc){self->world, field->name, field->type, .stride = sizeof(entity),
                                       .components = field->components, .id_stride = sizeof(entity)});
    }
    for (int i = 0; i < entities; i++) {
        spawn(self, i % 8 == 7);
    }
    return self;
}

static void close_model(model *self)
{
    ph_world_close(self->world);
    free(self->chunks[0]);
    free(self->chunks[1]);
    ARRAY_FREE(&self->changes);
    free(self);
}

static void assert_number(const cJSON *json, ph_type type, const char *bytes)
{
    union {
        float single;
        double real;
        int16_t small;
        int64_t whole;
    } it;
    memcpy(&it, bytes, type == PH_F32 ? 4 : type == PH_I16 ? 2 : 8);
    char expected[40];
    char found[40];
    snprintf(found, sizeof found, "%.0f", json->valuedouble);
    if (type == PH_F32 || type == PH_F64) {
        double number = cJSON_IsString(json) ? strtod(json->valuestring, NULL) : json->valuedouble;
        double wanted = type == PH_F32 ? it.single : it.real;
        snprintf(found, sizeof found, "%a", type == PH_F32 ? (float)number : number);
        snprintf(expected, sizeof expected, "%a", isnan(wanted) ? NAN : wanted);
    } else {
        snprintf(expected, sizeof expected, type == PH_U64 ? "%" PRIu64 : "%" PRId64,
                 type == PH_I16 ? it.small : it.whole);
    }
    assert_string_equal(cJSON_IsString(json) && type < PH_F32 ? json->valuestring : found, expected);
}

static void assert_value(const cJSON *json, bool has_value, const entity *it, const struct field *field)
{
    assert_int_equal(!cJSON_IsNull(json), has_value);
    for (int lane = 0; has_value && lane < field->components; lane++) {
        assert_number(field->components > 1 ? cJSON_GetArrayItem(json, lane) : json, field->type,
                      (const char *)it + field->offset + (size_t)lane * 4);
    }
}

static void assert_history(const model *self, int serial, int field, int first_frame, int last_frame)
{
    const cJSON *answer = ask("/why?object=%" PRIu64 "&field=%s&limit=10000", self->ids[serial], fields[field].name);
    const cJSON *found = cJSON_GetArrayItem(json_get(answer, "changes"), 0);
    for (const change *it = self->changes.items; it < self->changes.items + self->changes.count; it++) {
        if (it->serial == serial && it->field == field && it->frame >= first_frame && it->frame <= last_frame) {
            assert_non_null(found);
            assert_int_equal(json_get_int(found, "frame", -1), it->frame);
            assert_string_equal(json_get_text(found, "stage", ""), stages[it->stage]);
            assert_value(json_get(found, "old"), it->had_value, &it->before, &fields[field]);
            assert_value(json_get(found, "new"), it->has_value, &it->after, &fields[field]);
            found = found->next;
        }
    }
    assert_null(found);
}

static void assert_trace(const model *self, int first_frame, int last_frame)
{
    int64_t count = 0;
    for (size_t i = 0; i < self->changes.count; i++) {
        count += self->changes.items[i].frame >= first_frame && self->changes.items[i].frame <= last_frame;
    }
    assert_int_equal(sql_number("SELECT count(*) FROM writes"), count);
    for (int serial = 0; serial < self->made; serial += 1 + self->made / 40) {
        for (int field = 0; field < FIELDS; field++) {
            assert_history(self, serial, field, first_frame, last_frame);
        }
    }
}

/* Another program's lock makes a commit fail, after which the writer has only the file to go on. */
static void upset_the_writer(model *self, int stage, void *user)
{
    (void)user;
    if (self->frame % 7 == stage) {
        ph_flush();
    }
    if (self->frame == 100 && stage == 2) {
        db *other_program = session_open_to_write(ph_session_path(), &(failure){0});
        assert_true(db_begin_write(other_program));
        ph_flush();
        db_close(other_program);
    }
}

static void why_agrees_with_brute_force_as_arrays_grow_move_and_swap_remove(void **state)
{
    for (uint64_t seed = 1; seed <= 2; seed++) {
        game_start((ph_config){.when_full = PH_WAIT});
        model *self = open_model("sim", seed, seed == 1 ? 600 : 3);
        play_frames(self, 200, seed == 1 ? upset_the_writer : NULL, NULL);
        assert_trace(self, 0, 199);
        assert_true(seed > 1 || sql_number("SELECT count(*) FROM trace_blocks WHERE is_key AND after_step > 0") > 0);
        game_stop();
        assert_trace(self, 0, 199);
        close_model(self);
        game_tear_down(state);
    }
}

static void cut_at(bool (*cut)(db *, int64_t), int64_t time_ns)
{
    db *file = session_open_to_write(ph_session_path(), &(failure){0});
    assert_true(db_begin_write(file) && cut(file, time_ns) && db_end(file));
    db_close(file);
}

static int64_t middle_of(int frame)
{
    return sql_number("SELECT (begin_ns + end_ns) / 2 FROM trace_frames WHERE frame = %d", frame);
}

static void a_cut_keeps_the_values_at_the_new_start_and_the_game_goes_on(void **state)
{
    (void)state;
    game_start((ph_config){.when_full = PH_WAIT});
    model *self = open_model("sim", 3, 300);
    play_frames(self, 150, NULL, NULL);
    cut_at(trace_cut_before_quickly, middle_of(20));
    cut_at(trace_cut_before_quickly, middle_of(141));
    play_frames(self, 100, NULL, NULL);
    assert_trace(self, 141, 249);
    for (int serial = 0; serial < 300; serial += 7) {
        const cJSON *story = json_get(ask("/why?object=%" PRIu64 "&field=mass", self->ids[serial]), "story");
        if (self->was_alive[serial]) {
            assert_value(json_get(cJSON_GetArrayItem(json_get(story, "fields"), 1), "after"), true, &self->was[serial],
                         &fields[1]);
        }
    }
    game_stop();
    int64_t bytes_before = sql_number("SELECT sum(length(data)) FROM trace_slices");
    cut_at(trace_cut_after, middle_of(203));
    cut_at(trace_cut_before, middle_of(200));
    game_stop();
    assert_trace(self, 200, 203);
    assert_in_range(sql_number("SELECT sum(length(data)) FROM trace_slices"), 1, bytes_before - 1);
    cut_at(trace_cut_before, INT64_MAX);
    game_stop();
    assert_string_equal(sql("SELECT count(*) FROM trace_slices UNION ALL SELECT count(*) FROM writes"), "0; 0");
    close_model(self);
}

typedef struct flip {
    uint64_t random;
    int frame, stage, field;
    entity before, after;
} flip;

static void flip_one_bit(model *self, int stage, void *user)
{
    flip *it = user;
    if (self->frame == it->frame && stage == it->stage) {
        entity *victim = &self->chunks[0][random_below(&it->random, self->counts[0])];
        uint64_t bit = random_below(&it->random, fields[it->field].size * 8);
        bit = it->random % 3 == 0 ? fields[it->field].size * 8 - 1 : bit; /* often the sign, as of -0.0 */
        it->before = *victim;
        ((uint8_t *)victim)[fields[it->field].offset + bit / 8] ^= (uint8_t)(1 << bit % 8);
        it->after = *victim;
    }
}

static void diff_finds_exactly_the_one_flipped_bit(void **state)
{
    (void)state;
    enum { FRAMES = 30 };
    game_start((ph_config){.when_full = PH_WAIT});
    for (uint64_t seed = 0; seed < 60; seed++) {
        flip it = {.random = seed};
        it.frame = (int)random_below(&it.random, FRAMES);
        it.stage = (int)random_below(&it.random, STAGES);
        it.field = (int)random_below(&it.random, FIELDS);
        for (int run = 0; run < 2 + (seed % 10 == 0); run++) {
            model *self = open_model((const char *[]){"a", "b", "same"}[run], seed, 24);
            play_frames(self, FRAMES, run == 1 ? flip_one_bit : NULL, &it);
            close_model(self);
        }
        const cJSON *answer = ask("/diff?a=a&b=b");
        const cJSON *first = json_get(answer, "first");
        assert_int_equal(json_get_int(first, "frame", -1), it.frame);
        assert_string_equal(json_get_text(first, "stage", ""), stages[it.stage]);
        assert_int_equal(strtoull(json_get_text(first, "object", ""), NULL, 10), it.before.id);
        assert_string_equal(json_get_text(first, "field", ""), fields[it.field].name);
        assert_value(json_get(first, "a"), true, &it.before, &fields[it.field]);
        assert_value(json_get(first, "b"), true, &it.after, &fields[it.field]);
        assert_json(first, "count", "1");
        if (seed % 10 == 0) {
            assert_json(ask("/diff?a=a&b=same"), "summary", "'No difference in 30 frames, from 0 to 29.'");
        }
    }
}

static void hog_the_file(model *self, int stage, void *user)
{
    db **other_program = user;
    if (self->frame == 5 && stage == 2) {
        ph_flush();
        *other_program = session_open_to_write(ph_session_path(), &(failure){0});
        assert_true(db_begin_write(*other_program));
    }
}

static void after_drops_answers_own_up_to_them_and_later_values_are_right(void **state)
{
    (void)state;
    game_start((ph_config){.journal_bytes = 1 << 20});
    model *self = open_model("dropped", 4, 1200);
    db *other_program = NULL;
    while (ph_dropped() < 5 || other_program == NULL) {
        play_frames(self, 1, hog_the_file, &other_program);
    }
    db_close(other_program);
    for (int i = 0; i < 6; i++) {
        ph_flush();
        play_frames(self, 1, NULL, NULL);
    }
    model *whole = open_model("whole", 4, 1200);
    while (whole->frame < self->frame) {
        ph_flush();
        play_frames(whole, 1, NULL, NULL);
    }
    const cJSON *diff = ask("/diff?a=dropped&b=whole");
    assert_json(diff, "first", "null");
    assert_json(diff, "is_sure", "false");
    assert_non_null(strstr(json_at(diff, "notes.0"), "cannot be sure: in A, records were dropped in frame"));
    assert_int_equal(json_get_int(json_get(diff, "compared"), "last_frame", 0), self->frame - 1);
    const cJSON *why = ask("/why?world=dropped&object=%" PRIu64 "&field=x", self->chunks[0][0].id);
    assert_non_null(strstr(json_at(why, "summary"), "records were dropped in frame"));
    assert_value(json_get(json_get(json_get(why, "story"), "fields")->child, "after"), true, self->chunks[0],
                 &fields[0]);
    assert_string_equal(
        sql("SELECT DISTINCT stage FROM (SELECT stage, frame, object, field, new FROM writes WHERE world = "
            "'dropped' EXCEPT SELECT stage, frame, object, field, new FROM writes WHERE world = 'whole')"),
        "(unknown)");
    close_model(self);
    close_model(whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(why_agrees_with_brute_force_as_arrays_grow_move_and_swap_remove),
        SCRATCH_TEST(a_cut_keeps_the_values_at_the_new_start_and_the_game_goes_on),
        SCRATCH_TEST(diff_finds_exactly_the_one_flipped_bit),
        SCRATCH_TEST(after_drops_answers_own_up_to_them_and_later_values_are_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
