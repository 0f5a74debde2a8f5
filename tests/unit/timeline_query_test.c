/* Timeline and plot queries, which go through summaries, against a plain scan of the same rows. */
#include "support/game.h"

#include "storage/features/plots/plot_queries.h"
#include "storage/features/plots/plot_store.h"
#include "storage/features/timeline/timeline_queries.h"
#include "storage/features/timeline/timeline_store.h"
#include "storage/session/session.h"

#include <math.h>

enum { ROWS = 40000, QUERIES = 120, SOURCES = 5, CLEARED_SEQ = 9000, CAPACITY = 6000, THREADS = 3 };

typedef struct row {
    int64_t time_ns;
    int64_t end_ns; /* of a span; -1 while it runs */
    int world;
    int source;
    int severity;
    int kind;
    int object;
    int thread;
    bool is_gone;
} row;

static row rows[ROWS + 1]; /* by seq */
static const char *const source_names[] = {"A", "B", "C", "D", "Rare"};

static db *new_session(void)
{
    buffer path = {0};
    buffer_printf(&path, "%s/made.db", scratch_folder());
    db *file = session_create(buffer_text(&path), &(session_facts){"00", "test", "", "", "", 0, 0}, &(failure){0});
    buffer_free(&path);
    db_begin_write(file);
    db_script(file, "INSERT INTO worlds (id, name, role, begin_ns) VALUES (1, 'a', 'server', 0), (2, 'b', 'client', "
                    "0), (3, 'c', 'client', 0)");
    return file;
}

static void add_row(timeline_store *store, int64_t seq, uint64_t *seed)
{
    row *it = &rows[seq];
    int64_t gap_ns = (int64_t)random_below(seed, UINT64_C(1) << (seq / 1500 % 4 * 7)); /* bursts and lulls */
    *it = (row){.time_ns = rows[seq - 1].time_ns + gap_ns,
                .end_ns = -1,
                .world = 1 + (int)random_below(seed, 3),
                .source = random_below(seed, 3000) == 0 ? SOURCES - 1 : (int)random_below(seed, SOURCES - 1),
                .kind = random_below(seed, 20) == 0 ? TIMELINE_SPAN : TIMELINE_EVENT,
                .object = (int)random_below(seed, 50),
                .thread = (int)(seq / 7 % THREADS)};
    it->severity = it->kind == TIMELINE_EVENT && random_below(seed, 500) == 0 ? 1 + (int)random_below(seed, 2) : 0;
    timeline_add(
        store, &(timeline_row){it->time_ns,
                               timeline_lane(store, it->world, (timeline_kind)it->kind, source_names[it->source], "X"),
                               it->severity, db_text("text"), db_int(it->object), db_null(), db_null(), db_null(),
                               db_int(it->thread), (timeline_kind)it->kind});
    if (it->kind == TIMELINE_SPAN) {
        timeline_keep_span_open(store, &(timeline_span){seq, it->time_ns, false}, db_null());
    }
}

/* Spans end long after their rows were summarised, some as errors. The store is reopened, as recovery would. */
static void fill(db *file, uint64_t *seed)
{
    DB_RUN(file, "UPDATE worlds SET cleared_seq = ? WHERE id = 2", db_int(CLEARED_SEQ));
    DB_RUN(file, "UPDATE worlds SET capacity = ? WHERE id = 3", db_int(CAPACITY));
    timeline_store *store = timeline_open(file);
    for (int64_t seq = 1; seq <= ROWS; seq++) {
        add_row(store, seq, seed);
        int64_t earlier = seq - (int64_t)random_below(seed, (uint64_t)(seq < 5000 ? seq : 5000));
        if (rows[earlier].kind == TIMELINE_SPAN && rows[earlier].end_ns < 0) {
            rows[earlier].end_ns = rows[seq].time_ns;
            rows[earlier].severity = random_below(seed, 10) == 0 ? 2 : 0;
            timeline_end_span(store, &(timeline_span){earlier, rows[earlier].time_ns, true}, rows[seq].time_ns,
                              db_text(""), rows[earlier].severity);
        }
        if (random_below(seed, 2000) == 0 || seq == ROWS) {
            timeline_flush(store);
            timeline_close(store);
            store = timeline_open(file);
        }
    }
    timeline_close(store);
    for (int seq = ROWS, kept = 0; seq > 0; seq--) {
        rows[seq].is_gone = (rows[seq].world == 2 && seq < CLEARED_SEQ) || (rows[seq].world == 3 && ++kept > CAPACITY);
    }
}

typedef struct question {
    int64_t from_ns, to_ns;
    int world, source, object, thread; /* -1 for any */
    int64_t min_duration_ns;
    bool is_by_thread;
    bool only_problems;
    bool wants_crossing;
    cJSON *arguments;
} question;

static int maybe(uint64_t *seed, uint64_t one_in, uint64_t bound)
{
    return random_below(seed, one_in) == 0 ? (int)random_below(seed, bound) : -1;
}

static question random_question(uint64_t *seed)
{
    uint64_t first = random_below(seed, ROWS);
    uint64_t length = random_below(seed, UINT64_C(2) << random_below(seed, 17));
    question it = {.from_ns = rows[length > ROWS ? 0 : first].time_ns - (int64_t)random_below(seed, 2),
                   .to_ns = rows[first + length < ROWS ? first + length : ROWS].time_ns + 1,
                   .world = maybe(seed, 2, 3),
                   .source = maybe(seed, 2, SOURCES),
                   .object = maybe(seed, 6, 50),
                   .thread = maybe(seed, 6, THREADS),
                   .min_duration_ns = random_below(seed, 3) == 0
                                          ? (int64_t)random_below(seed, UINT64_C(1) << random_below(seed, 33))
                                          : 0,
                   .is_by_thread = random_below(seed, 4) == 0,
                   .only_problems = random_below(seed, 3) == 0,
                   .wants_crossing = random_below(seed, 2) == 0,
                   .arguments = cJSON_CreateObject()};
    json_add(it.arguments, "crossing", cJSON_CreateBool(it.wants_crossing));
    json_add(it.arguments, "from", json_int(it.from_ns));
    json_add(it.arguments, "to", json_int(it.to_ns));
    json_add(it.arguments, "kind", json_split("event,span"));
    json_add(it.arguments, "world", it.world >= 0 ? cJSON_CreateIntArray((int[]){it.world + 1}, 1) : NULL);
    json_add(it.arguments, "source", it.source >= 0 ? json_split(source_names[it.source]) : NULL);
    json_add(it.arguments, "object", it.object >= 0 ? json_object_id((uint64_t)it.object) : NULL);
    json_add(it.arguments, "severity", it.only_problems ? json_split("warning,error") : NULL);
    json_add(it.arguments, "thread", it.thread >= 0 ? json_int(it.thread) : NULL);
    json_add(it.arguments, "min_duration", json_int(it.min_duration_ns));
    json_add(it.arguments, "by_thread", cJSON_CreateBool(it.is_by_thread));
    return it;
}

static bool is_of_the_kind(const question *asked, const row *it)
{
    bool is_long_span =
        it->kind == TIMELINE_SPAN && (it->end_ns < 0 || it->end_ns - it->time_ns >= asked->min_duration_ns);
    return !it->is_gone && (asked->min_duration_ns == 0 || is_long_span) &&
           (asked->thread < 0 || it->thread == asked->thread) && (asked->world < 0 || it->world == asked->world + 1) &&
           (asked->source < 0 || it->source == asked->source) && (asked->object < 0 || it->object == asked->object) &&
           (!asked->only_problems || it->severity > 0);
}

static bool is_asked(const question *asked, const row *it)
{
    bool crosses =
        asked->wants_crossing && it->kind == TIMELINE_SPAN && (it->end_ns < 0 || it->end_ns > asked->from_ns);
    return is_of_the_kind(asked, it) && (it->time_ns >= asked->from_ns || crosses) && it->time_ns < asked->to_ns;
}

static void check_pages(db *file, const question *asked, bool descending)
{
    cJSON *arguments = cJSON_Duplicate(asked->arguments, true);
    json_add(arguments, "limit", json_int(37));
    json_add(arguments, "order", json_text(descending ? "desc" : "asc"));
    int step = descending ? -1 : 1;
    int seq = descending ? ROWS : 1;
    for (int pages = 0; pages < 3; pages++) {
        cJSON *answer = query_events(file, arguments);
        for (const cJSON *it = json_get(answer, "events")->child;; it = it->next, seq += step) {
            while (seq >= 1 && seq <= ROWS && !is_asked(asked, &rows[seq])) {
                seq += step;
            }
            if (it == NULL) {
                break;
            }
            assert_int_equal(json_get_int(it, "seq", 0), seq);
            json_set(arguments, "after_id", json_int(seq));
        }
        assert_int_equal(json_get_text(answer, "next", NULL) != NULL, seq >= 1 && seq <= ROWS);
        cJSON_Delete(answer);
    }
    cJSON_Delete(arguments);
}

static void check_track(db *file, const question *asked)
{
    static int64_t counts[4][THREADS][SOURCES][502][3];
    memset(counts, 0, sizeof counts);
    cJSON *answer = query_track(file, asked->arguments);
    int64_t bucket_ns = json_get_int(answer, "bucket_ns", 0);
    int64_t start_ns = asked->from_ns & -bucket_ns;
    int spans = 0;
    for (const row *it = rows + 1; it <= rows + ROWS; it++) {
        spans += it->kind == TIMELINE_SPAN && is_of_the_kind(asked, it) && it->time_ns < asked->to_ns &&
                 (it->end_ns < 0 ||
                  (it->end_ns >= asked->from_ns && (it->end_ns - it->time_ns >= bucket_ns || bucket_ns == 1)));
        if (is_asked(asked, it) && it->time_ns >= start_ns) {
            int64_t *bucket = counts[it->world][asked->is_by_thread ? it->thread : 0][it->source]
                                    [(it->time_ns - start_ns) / bucket_ns];
            bucket[0]++;
            bucket[it->severity] += it->severity > 0;
        }
    }
    assert_int_equal(cJSON_GetArraySize(json_get(answer, "spans")), spans);
    for (const cJSON *lane = json_get(answer, "lanes")->child; lane != NULL; lane = lane->next) {
        assert_int_equal(json_get_int(lane, "start_ns", 0), start_ns);
        char initial = json_get_text(lane, "source", "")[0];
        cJSON *numbers = cJSON_Parse(json_get(lane, "buckets")->valuestring);
        for (const cJSON *number = numbers->child; number != NULL;) {
            int64_t *bucket = counts[json_get_int(lane, "world_id", 0)][json_get_int(lane, "thread", 0)]
                                    [initial == 'R' ? SOURCES - 1 : initial - 'A'][number->valueint];
            number = number->next;
            for (int i = 0; i < 3; i++, number = number->next) {
                bucket[i] -= number->valueint;
            }
        }
        cJSON_Delete(numbers);
    }
    static const int64_t zeros[4][THREADS][SOURCES][502][3];
    assert_true(memcmp(counts, zeros, sizeof counts) == 0);
    cJSON_Delete(answer);
}

static void check_sources(db *file, const question *asked)
{
    int64_t count = 0;
    int64_t errors = 0;
    for (const row *it = rows + 1; it <= rows + ROWS; it++) {
        count += is_asked(asked, it);
        errors += is_asked(asked, it) && it->severity == 2;
    }
    cJSON *answer = query_sources(file, asked->arguments);
    for (const cJSON *it = json_get(answer, "sources")->child; it != NULL; it = it->next) {
        count -= json_get_int(it, "count", 0);
        errors -= json_get_int(it, "errors", 0);
    }
    assert_int_equal(count, 0);
    assert_int_equal(errors, 0);
    cJSON_Delete(answer);
}

static int compare_durations(const void *first, const void *second)
{
    const row *a = &rows[*(const int *)first];
    const row *b = &rows[*(const int *)second];
    int64_t longer_ns = (b->end_ns - b->time_ns) - (a->end_ns - a->time_ns);
    if (longer_ns != 0) {
        return longer_ns > 0 ? 1 : -1;
    }
    return a < b ? -1 : 1;
}

static void check_longest(db *file, const question *asked)
{
    enum { LIMIT = 9 };
    static int ended[ROWS];
    size_t count = 0;
    for (const row *it = rows + 1; it <= rows + ROWS; it++) {
        if (it->end_ns >= 0 && is_asked(asked, it)) {
            ended[count++] = (int)(it - rows);
        }
    }
    qsort(ended, count, sizeof *ended, compare_durations);
    cJSON *arguments = cJSON_Duplicate(asked->arguments, true);
    json_add(arguments, "limit", json_int(LIMIT));
    cJSON *answer = query_longest_spans(file, arguments);
    size_t listed = 0;
    for (const cJSON *it = json_get(answer, "spans")->child; it != NULL; it = it->next) {
        assert_true(listed < count);
        assert_int_equal(json_get_int(it, "seq", 0), ended[listed++]);
    }
    assert_int_equal(listed, count < LIMIT ? count : LIMIT);
    assert_json(answer, "spans_unread", "false");
    cJSON_Delete(answer);
    cJSON_Delete(arguments);
}

static void lists_tracks_and_counts_match_a_scan(void **state)
{
    (void)state;
    uint64_t seed = 7;
    db *file = new_session();
    fill(file, &seed);
    assert_int_equal(DB_NUMBER(file, "SELECT count(*) FROM timeline JOIN lanes l ON l.id = lane_id WHERE world_id = 3"),
                     CAPACITY);
    for (int i = 0; i < QUERIES; i++) {
        question asked = random_question(&seed);
        check_pages(file, &asked, i % 2 == 0);
        check_track(file, &asked);
        check_sources(file, &asked);
        check_longest(file, &asked);
        cJSON_Delete(asked.arguments);
    }
    assert_string_equal(file->failure.message, "");
    db_close(file);
}

/* Counts the steps of SQLite's virtual machine, in thousands. */
static int count_steps(void *thousands)
{
    ++*(int64_t *)thousands;
    return 0;
}

static void short_spans_cost_a_least_duration_nothing_and_a_sort_is_bounded(void **state)
{
    (void)state;
    enum { SHORT_SPANS = 500001, LONG_NS = 1 << 20 };
    db *file = new_session();
    timeline_store *store = timeline_open(file);
    timeline_row span_row = {.lane_id = timeline_lane(store, 1, TIMELINE_SPAN, "A", "X"),
                             .text = db_text(""),
                             .object = db_null(),
                             .frame = db_null(),
                             .tick = db_null(),
                             .site_id = db_null(),
                             .thread = db_null(),
                             .kind = TIMELINE_SPAN};
    for (int64_t i = 0; i <= SHORT_SPANS; i++) {
        span_row.time_ns = i;
        timeline_span span = {timeline_add(store, &span_row), i, false};
        timeline_end_span(store, &span, i + (i == SHORT_SPANS ? LONG_NS : 10), db_null(), 0);
    }
    timeline_flush(store);
    timeline_close(store);

    int64_t thousands = 0;
    sqlite3_progress_handler(file->handle, 1000, count_steps, &thousands);
    cJSON *arguments = cJSON_Parse("{\"min_duration\": 1000}");
    cJSON *listed = query_spans(file, arguments);
    assert_json(listed, "spans.0.duration_ns", "1048576");
    assert_in_range(thousands, 0, 50);
    cJSON_Delete(listed);
    cJSON_Delete(arguments);

    arguments = cJSON_Parse("{\"limit\": 2}");
    cJSON *longest = query_longest_spans(file, arguments);
    assert_json(longest, "spans.0.duration_ns", "1048576");
    assert_json(longest, "spans_unread", "true");
    cJSON_Delete(longest);
    cJSON_Delete(arguments);
    db_close(file);
}

static int64_t leaping_clock_ns(void)
{
    static int64_t now_ns;
    return now_ns += 1000000000;
}

static void a_slow_search_gives_its_progress_and_goes_on_from_its_cursor(void **state)
{
    (void)state;
    uint64_t seed = 8;
    db *file = new_session();
    fill(file, &seed);
    DB_RUN(file, "UPDATE timeline SET text = 'a Needle' WHERE seq = ?", db_int(ROWS));
    file->clock_ns = leaping_clock_ns;
    cJSON *arguments = cJSON_Parse("{\"q\": \"needle\", \"kind\": [\"event\", \"span\"]}");
    cJSON *first = query_events(file, arguments);
    int64_t time_ns;
    int64_t seq;
    assert_json(first, "events", "[]");
    assert_true(cursor_parse(json_get_text(first, "next", ""), &time_ns, &seq));
    assert_true(fabs(strtod(json_at(first, "progress"), NULL) - (double)seq / ROWS) < 0.001);
    cJSON *first_count = query_sources(file, arguments);
    assert_json(first_count, "sources", "[]");
    assert_string_equal(json_get_text(first_count, "next", ""), json_get_text(first, "next", ""));
    json_add(arguments, "after_id", json_int(seq));
    cJSON *second_count = query_sources(file, arguments);
    assert_json(second_count, "sources.*.count", "[1]");
    assert_json(second_count, "next", "null");
    cJSON_Delete(first_count);
    cJSON_Delete(second_count);
    cJSON *second = query_events(file, arguments);
    assert_json(second, "events.*.seq", "[40000]");
    assert_json(second, "next", "null");
    cJSON_Delete(first);
    cJSON_Delete(second);
    cJSON_Delete(arguments);
    db_close(file);
}

static void plots_keep_their_extremes_at_every_zoom(void **state)
{
    (void)state;
    enum { POINTS = 20000 };
    const int64_t step_ns = 61000000; /* 20 minutes in all, which fills every level */
    static double values[POINTS];
    uint64_t seed = 9;
    db *file = new_session();
    plot_store store;
    plots_open(&store, file);
    for (int i = 0; i < POINTS; i++) {
        values[i] = (double)random_below(&seed, 1000000);
        plots_add(&store, plots_series(&store, 1, "p"), i * step_ns, db_null(), values[i]);
    }
    plots_flush(&store);
    plots_close(&store);
    for (int buckets = 1; buckets <= 16384; buckets *= 4) {
        cJSON *arguments = cJSON_Parse("{\"from\": 0, \"to\": 1220000000000}");
        json_add(arguments, "buckets", json_int(buckets));
        cJSON *answer = query_plots(file, arguments);
        const cJSON *points = json_get(json_get(answer, "plots")->child, "points");
        assert_in_range(cJSON_GetArraySize(points), buckets / 2, buckets);
        int next = 0;
        for (const cJSON *point = points->child; point != NULL; point = point->next) {
            double low = INFINITY;
            double high = -INFINITY;
            for (; next < POINTS && next * step_ns <= json_get_int(point, "time_ns", 0); next++) {
                low = fmin(low, values[next]);
                high = fmax(high, values[next]);
            }
            assert_int_equal(json_get_int(point, "min", -1), (int64_t)low);
            assert_int_equal(json_get_int(point, "max", -1), (int64_t)high);
            assert_int_equal(json_get_int(point, "value", -1), (int64_t)values[next - 1]);
        }
        assert_int_equal(next, POINTS);
        cJSON_Delete(answer);
        cJSON_Delete(arguments);
    }
    db_close(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(lists_tracks_and_counts_match_a_scan),
        SCRATCH_TEST(short_spans_cost_a_least_duration_nothing_and_a_sort_is_bounded),
        SCRATCH_TEST(a_slow_search_gives_its_progress_and_goes_on_from_its_cursor),
        SCRATCH_TEST(plots_keep_their_extremes_at_every_zoom),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
