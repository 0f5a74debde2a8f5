/* Slow frames, comparisons and searches, on sessions whose every time is made up, so that each answer is known. */
#include "support/game.h"

#include "storage/features/profile/profile_queries.h"
#include "storage/features/profile/zone_writer.h"
#include "storage/session/session.h"

#define US INT64_C(1000)
#define MS INT64_C(1000000)

/* A session that is being made, with the thread that ticks. */
typedef struct scene {
    db *file;
    zone_writer *writer;
    zone_track *main;
    int64_t now_ns;
    int64_t tick;
    int64_t frame_begin_ns;
    int64_t off_cpu_ns; /* In the current frame, as are the next two. */
    int64_t waits;
    int64_t preemptions;
} scene;

static scene begin_scene(void)
{
    static int count;
    buffer path = {0};
    buffer_printf(&path, "%s/%d.db", scratch_folder(), ++count);
    scene self = {
        .file = session_create(buffer_text(&path), &(session_facts){"00", "test", "", "", "", 0, 0}, &(failure){0})};
    buffer_free(&path);
    db_begin_write(self.file);
    db_script(self.file, "INSERT INTO worlds (id, name, role, begin_ns) VALUES (0, 'default', 'standalone', 0)");
    self.writer = zone_writer_open(self.file);
    self.main = zone_writer_thread(self.writer, 1, 1);
    zone_track_rename(self.main, "Main");
    return self;
}

static void enter(scene *self, const char *name)
{
    zone_begin(self->main, zone_writer_site(self->writer, name, "", db_null(), 0), self->now_ns);
}

static void leave(scene *self)
{
    zone_end(self->main, self->now_ns);
}

static void work(scene *self, const char *name, int64_t duration_ns)
{
    enter(self, name);
    self->now_ns += duration_ns;
    leave(self);
}

static void tick(scene *self)
{
    int64_t span_ns = self->now_ns - self->frame_begin_ns;
    DB_RUN(self->file, "INSERT INTO frames VALUES (0, ?1, ?1, ?2, ?3)", db_int(self->tick++),
           db_int(self->frame_begin_ns), db_int(self->now_ns));
    zone_track_cpu_time(self->main, &(zone_cpu_time){.time_ns = self->now_ns,
                                                     .span_ns = span_ns,
                                                     .cpu_ns = span_ns - self->off_cpu_ns,
                                                     .waits = self->waits,
                                                     .preemptions = self->preemptions});
    self->frame_begin_ns = self->now_ns;
    self->off_cpu_ns = self->waits = self->preemptions = 0;
}

static db *end_scene(scene *self)
{
    DB_RUN(self->file, "UPDATE session SET end_ns = ?", db_int(self->now_ns));
    zone_writer_flush(self->writer, self->now_ns, true);
    zone_writer_close(self->writer);
    assert_string_equal(self->file->failure.message, "");
    return self->file;
}

/* The answer lasts until the next call. */
static const cJSON *query(db *file, query_function *function, const char *format, ...)
{
    static cJSON *answer;
    buffer text = {0};
    va_list values;
    va_start(values, format);
    buffer_vprintf(&text, format, values);
    va_end(values);
    cJSON *arguments = cJSON_Parse(buffer_text(&text));
    json_add(arguments, "world", json_int(0));
    cJSON_Delete(answer);
    answer = function(file, arguments);
    cJSON_Delete(arguments);
    buffer_free(&text);
    assert_string_equal(file->failure.message, "");
    return answer;
}

static void assert_has(const cJSON *answer, const char *path, const char *part)
{
    if (strstr(json_at(answer, path), part) == NULL) {
        fail_msg("%s lacks \"%s\"", json_at(answer, path), part);
    }
}

/* ---- Slow frames ---- */

enum { WORKS = 20, BLOCKS = 40, IS_PREEMPTED = 60, IS_UNZONED = 80, IS_CALLED_OFTEN = 100, IS_DROPPED = 120 };

/* A frame is 2 ms of physics and 1 ms of rendering, except in those above. */
static db *make_slow_frames(void)
{
    scene self = begin_scene();
    zone_track *loader = zone_writer_thread(self.writer, 2, 2);
    zone_track_rename(loader, "Loader");
    for (int frame = 0; frame < 140; frame++) {
        enter(&self, "update");
        work(&self, "physics", 2 * MS);
        if (frame == WORKS) {
            enter(&self, "load");
            zone_annotate(self.main, &(zone_notes){.text = "cell 12"});
            self.now_ns += 30 * MS;
            leave(&self);
        } else if (frame == BLOCKS) {
            zone_begin(loader, zone_writer_site(self.writer, "decode", "", db_null(), 0), self.now_ns - MS);
            work(&self, "join", self.off_cpu_ns = 20 * MS);
            zone_end(loader, self.now_ns);
            self.waits = 1;
        } else if (frame == IS_PREEMPTED) {
            work(&self, "physics", self.off_cpu_ns = 10 * MS);
            self.preemptions = 2;
        }
        for (int i = 0; frame == IS_CALLED_OFTEN && i < 4; i++) {
            work(&self, "physics", 2 * MS);
        }
        leave(&self);
        if (frame == IS_DROPPED) {
            zone_track_gap(self.main, self.now_ns, self.now_ns + 5 * MS, 77);
        }
        self.now_ns += frame == IS_UNZONED || frame == IS_DROPPED ? 5 * MS : 0;
        work(&self, "render", MS);
        tick(&self);
    }
    return end_scene(&self);
}

static void a_slow_frame_names_what_grew_and_its_cause(void **state)
{
    (void)state;
    db *file = make_slow_frames();
    const cJSON *answer = query(file, query_slow_frame, "{}");
    assert_json(answer, "frame.frame", "20");
    assert_json(answer, "typical_ns", "3000000");
    assert_json(answer, "cause", "'work'");
    assert_json(answer, "grew.*.name", "['load']");
    assert_json(answer, "grew.0.path", "['update']");
    assert_json(answer, "grew.0.growth_ns", "30000000");
    assert_json(answer, "grew.0.slowest.text", "'cell 12'");
    assert_json(answer, "unknowns", "[]");

    answer = query(file, query_slow_frame, "{\"frame\":%d}", BLOCKS);
    assert_json(answer, "cause", "'waiting'");
    assert_json(answer, "cpu_ns", "3000000");
    assert_json(answer, "grew.*.name", "['join','decode']");
    assert_has(answer, "summary", "Meanwhile decode ran for 21.0 ms on Loader.");

    answer = query(file, query_slow_frame, "{\"frame\":%d}", IS_PREEMPTED);
    assert_json(answer, "cause", "'preempted'");

    answer = query(file, query_slow_frame, "{\"frame\":%d}", IS_UNZONED);
    assert_json(answer, "grew", "[]");
    assert_json(answer, "outside_ns", "5000000");
    assert_has(answer, "summary", "5.00 ms of the frame was outside any zone");

    answer = query(file, query_slow_frame, "{\"frame\":%d}", IS_CALLED_OFTEN);
    assert_json(answer, "grew.*.count", "[5]");
    assert_json(answer, "grew.*.typical_count", "[1]");

    assert_has(query(file, query_slow_frame, "{\"frame\":%d}", IS_DROPPED), "unknowns", "About 77 zones were dropped");
    assert_json(query(file, query_slow_frame, "{\"frame\":7}"), "cause", "'not_slow'");

    answer = query(file, query_frame_strip, "{\"budget_ns\":9000000,\"worst\":3,\"buckets\":10}");
    assert_json(answer, "worst.*.frame", "[20,40,60]");
    assert_json(answer, "over_budget", "4");
    assert_json(answer, "p99_ns", "23000000");
    assert_json(answer, "buckets.1.longest.frame", "20");
    db_close(file);
}

/* ---- Two runs ---- */

typedef struct variant {
    int frames;
    int64_t physics_more_ns;
    int64_t tiny_more_ns;
    int64_t unzoned_ns;
    int save_every;       /* Default: every tenth frame. */
    int preempted_of_ten; /* In how many of ten frames physics is preempted. */
    bool has_new_work;
    bool has_new_name; /* Part of the physics is a zone of its own. */
    bool is_renamed;
    bool has_no_zones;
    bool has_slivers; /* A fifth of the frames get only a sliver of a zone on another thread. */
    int64_t dropped;
    uint64_t seed;
} variant;

static void play_frame(scene *self, variant *how, int frame)
{
    enter(self, "physics");
    self->now_ns += 1900 * US + (int64_t)random_below(&how->seed, 200 * US) + how->physics_more_ns;
    if (frame % 10 < how->preempted_of_ten) {
        self->now_ns += self->off_cpu_ns = MS;
        self->preemptions = 1;
    }
    if (how->has_new_name) {
        self->now_ns -= 500 * US;
        work(self, "broadphase", 500 * US);
    }
    if (how->has_new_work) {
        work(self, "cloth", 500 * US);
    }
    leave(self);
    zone_track *audio = zone_writer_thread(self->writer, 2, 2);
    zone_begin(audio, zone_writer_site(self->writer, "mix", "", db_null(), 0), self->now_ns);
    zone_end(audio, self->now_ns + (how->has_slivers && frame % 5 == 0 ? 10 * US : 100 * US));
    work(self, "tiny", 300 + how->tiny_more_ns);
    work(self, how->is_renamed ? "draw" : "render", MS);
    if (frame % (how->save_every != 0 ? how->save_every : 10) == 0) {
        work(self, "save", 200 * US);
    }
}

static cJSON *statistics_of(variant how)
{
    scene self = begin_scene();
    for (int frame = 0; frame < (how.frames != 0 ? how.frames : 200); frame++) {
        if (how.has_no_zones) {
            self.now_ns += 3 * MS;
        } else {
            play_frame(&self, &how, frame);
        }
        self.now_ns += how.unzoned_ns;
        tick(&self);
    }
    if (how.dropped > 0) {
        zone_track_gap(self.main, self.now_ns - MS, self.now_ns, how.dropped);
    }
    db *file = end_scene(&self);
    cJSON *statistics = cJSON_Duplicate(query(file, query_profile_statistics, "{\"preemption\":true}"), true);
    db_close(file);
    return statistics;
}

/* The answer lasts until the next call. */
static const cJSON *compare(variant base, variant run)
{
    static cJSON *answer;
    run.seed = 99;
    cJSON *of_base = statistics_of(base);
    cJSON *of_run = statistics_of(run);
    cJSON_Delete(answer);
    answer = profile_compare(of_base, of_run, 10, &(failure){0});
    cJSON_Delete(of_base);
    cJSON_Delete(of_run);
    return answer;
}

static const char *verdict_of(const cJSON *answer, const char *name)
{
    const cJSON *zones = json_get(answer, "zones");
    const cJSON *row;
    cJSON_ArrayForEach (row, zones) {
        if (strcmp(json_get_text(row, "name", ""), name) == 0) {
            return json_get_text(row, "verdict", "");
        }
    }
    return "absent";
}

static void a_comparison_tells_change_from_noise(void **state)
{
    (void)state;
    const variant plain = {0};
    const cJSON *answer = compare(plain, (variant){.preempted_of_ten = 2, .tiny_more_ns = 600});
    assert_json(answer, "slower", "[]");
    assert_json(answer, "compared", "5");
    assert_string_equal(verdict_of(answer, "tiny"), "noise");
    assert_json(answer, "percentile", "50");

    answer = compare(plain, (variant){.preempted_of_ten = 7});
    assert_json(answer, "slower", "[]");
    assert_has(answer, "unknowns", "10th percentile");
    assert_json(compare((variant){.has_slivers = true}, (variant){.preempted_of_ten = 7}), "slower", "[]");
    assert_json(compare((variant){.preempted_of_ten = 7}, (variant){.physics_more_ns = 300 * US}), "slower.*.name",
                "['physics']");

    assert_json(compare(plain, (variant){.physics_more_ns = 100 * US}), "slower", "[]");
    assert_json(compare(plain, (variant){.physics_more_ns = 300 * US, .tiny_more_ns = 20 * US}), "slower.*.name",
                "['physics','tiny']");
    assert_string_equal(verdict_of(compare(plain, (variant){.physics_more_ns = -300 * US}), "physics"), "faster");
    assert_json(compare(plain, (variant){.save_every = 1}), "slower.*.name", "['save']");
    assert_json(compare(plain, (variant){.unzoned_ns = MS}), "slower.*.name", "['(whole frame)']");
}

static void noise_counts_the_calls_of_the_frames_whose_totals_are_left(void **state)
{
    (void)state;
    cJSON *cut = cJSON_Parse("{\"frames\": {\"count\": 100000}, \"frames_read\": 1000,"
                             " \"zones\": [{\"name\": \"step\", \"count\": 500000, \"frames\": 1000}]}");
    cJSON *answer = profile_compare(cut, cut, 10, &(failure){0});
    assert_json(answer, "zones.0.name", "'(whole frame)'");
    assert_json(answer, "zones.1.noise_ns", "7000"); /* That is 2 us, and 10 ns for each of 500 calls. */
    cJSON_Delete(answer);
    cJSON_Delete(cut);
}

static void a_new_zone_is_slower_only_if_it_is_new_work(void **state)
{
    (void)state;
    const variant plain = {0};
    const cJSON *answer = compare(plain, (variant){.has_new_work = true});
    assert_json(answer, "slower.*.name", "['cloth']");
    assert_json(answer, "slower.*.base_ns", "[0]");

    answer = compare(plain, (variant){.has_new_name = true, .is_renamed = true});
    assert_json(answer, "slower", "[]");
    assert_string_equal(verdict_of(answer, "broadphase"), "new");
    assert_string_equal(verdict_of(answer, "draw"), "new");
    assert_string_equal(verdict_of(answer, "render"), "gone");
}

static void a_comparison_of_nothing_says_so(void **state)
{
    (void)state;
    const variant plain = {0};
    const variant only_ticks = {.has_no_zones = true};
    const cJSON *answer = compare(plain, (variant){.frames = 5, .physics_more_ns = MS});
    assert_json(answer, "compared", "0");
    assert_has(answer, "unknowns", "Nothing was compared");

    answer = compare(plain, only_ticks);
    assert_json(answer, "compared", "0");
    assert_has(answer, "unknowns", "No zone was compared");

    assert_json(compare(plain, (variant){.dropped = 10}), "compared", "5");
    answer = compare(plain, (variant){.dropped = 200});
    assert_json(answer, "compared", "0");
    assert_has(answer, "unknowns", "dropped more than 10%");

    answer = compare(only_ticks, (variant){.has_no_zones = true, .unzoned_ns = MS});
    assert_json(answer, "compared", "1");
    assert_json(answer, "slower.*.name", "['(whole frame)']");
}

/* ---- Searching more zones than a search reads ---- */

static void the_longest_of_a_million_zones_are_found_by_summaries(void **state)
{
    (void)state;
    scene self = begin_scene();
    uint32_t step = zone_writer_site(self.writer, "step", "", db_null(), 0);
    for (int i = 0; i < 1100000; i++) {
        zone_begin(self.main, step, self.now_ns);
        self.now_ns += i % 200000 == 777 ? MS + i : 100;
        leave(&self);
        if (i == 900000) {
            work(&self, "rare", 5 * US);
        }
    }
    enter(&self, "hang");
    self.now_ns += 1500 * US;
    db *file = end_scene(&self);
    const cJSON *answer = query(file, query_zone_search, "{\"limit\":5}");
    assert_json(answer, "zones.*.duration_ns", "[2000777,1800777,1600777,1500000,1400777]");
    assert_json(answer, "zones.*.is_open", "[false,false,false,true,false]");
    assert_json(answer, "unknowns", "[]");
    assert_json(query(file, query_zone_search, "{\"name\":\"rare\"}"), "zones.*.duration_ns", "[5000]");
    assert_json(query(file, query_zone_search, "{\"name\":\"rare\",\"sort\":\"latest\"}"), "zones.*.name", "['rare']");
    db_close(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_slow_frame_names_what_grew_and_its_cause),
        SCRATCH_TEST(a_comparison_tells_change_from_noise),
        SCRATCH_TEST(noise_counts_the_calls_of_the_frames_whose_totals_are_left),
        SCRATCH_TEST(a_new_zone_is_slower_only_if_it_is_new_work),
        SCRATCH_TEST(a_comparison_of_nothing_says_so),
        SCRATCH_TEST(the_longest_of_a_million_zones_are_found_by_summaries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
