/* Seeded games on many threads, against a brute-force model, through drops, failed commits, cuts, trims and a kill.
 *
 * Each thread logs every zone that it makes, with the session's clock before its begin and after its end. The stored
 * zones must be the logged ones, in order, less exactly those that were counted as dropped. The statistics must then be
 * the sums that a plain loop gives over those zones. */
#include "support/zone_shapes.h"

#include "server/core/recover.h"
#include "server/os/os.h"
#include "storage/base/numbers.h"
#include "storage/features/profile/zone_reader.h"
#include "storage/session/trim.h"

#ifndef _WIN32
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#define ALL_TIME_NS (INT64_MAX / 4)
#define CLOCK_ERROR_NS NS_PER_MS /* The system may slew its clock against the cycle counter. */

enum { THREADS = 6, NAMES = 7, MAX_DEPTH = 40, MAX_LOGGED = 300000 };

static const char *const names[NAMES] = {"a", "b", "c", "d", "e", "f", "g"};

typedef struct logged_zone {
    int64_t before_ns;
    int64_t after_ns; /* 0 for a zone that is still open. */
    uint8_t name;
    uint8_t depth;
} logged_zone;

/* One thread's game. Its zones are in the order of their ends, and its open ones follow once it has finished. */
typedef struct player {
    uint64_t random;
    char name[16];
    logged_zone open[MAX_DEPTH];
    ph_zone handles[MAX_DEPTH]; /* 0 for a zone that was pushed. */
    size_t depth;
    size_t count;
    logged_zone log[MAX_LOGGED];
} player;

static player *players; /* Where there is fork, the memory is shared with the child. */

/* ---- The game ---- */

static struct {
    os_thread threads[THREADS];
    os_signal *wake;
    atomic_int round;
    atomic_int finished;
    int steps; /* For the coming round. Fewer than 0 has the threads end their zones and exit. */
    bool has_texts;
} game;

static void begin_zone(player *self)
{
    logged_zone *it = &self->open[self->depth];
    *it = (logged_zone){ph_now_ns(), 0, 0, (uint8_t)self->depth};
    /* Below the first levels the names go round, or there would be more call paths than any game has. */
    it->name = (uint8_t)(self->depth < 2 ? random_below(&self->random, NAMES) : self->depth % (NAMES - 2));
    ph_zone_id id = ph_zone_intern(names[it->name]);
    ph_zone *handle = &self->handles[self->depth++];
    *handle = 0;
    if (random_below(&self->random, 2) == 0) {
        *handle = ph_zone_begin_inline_(id);
    } else {
        ph_zone_push(id);
    }
}

/* Some zones say which they are, so that a wrong one cannot pass for them. */
static void end_zone(player *self)
{
    if (random_below(&self->random, 4) == 0) {
        PH_ZONE_NUMBER(self->count);
    }
    if (game.has_texts) {
        PH_ZONE_TEXT("%llx", (unsigned long long)random_next(&self->random));
    }
    ph_zone handle = self->handles[--self->depth];
    if (handle != 0) {
        ph_zone_end_inline_(handle);
    } else {
        PH_ZONE_END();
    }
    self->open[self->depth].after_ns = ph_now_ns();
    self->log[self->count++] = self->open[self->depth];
}

static void run_player(void *argument)
{
    player *self = argument;
    ph_thread_name(self->name);
    for (int round = 1;; round++) {
        for (uint64_t seen = 0; atomic_load(&game.round) < round;) {
            seen = os_signal_wait(game.wake, seen, NS_PER_S);
        }
        if (game.steps < 0) {
            break;
        }
        for (uint64_t left = random_below(&self->random, 2 * (uint64_t)game.steps); left > 0; left--) {
            /* The walk keeps to a moderate depth, so that zones of every length occur. */
            bool goes_deeper = random_below(&self->random, MAX_DEPTH / 2) >= self->depth / 2 + 5;
            if (self->depth == 0 || goes_deeper) {
                begin_zone(self);
            } else {
                end_zone(self);
            }
        }
        atomic_fetch_add(&game.finished, 1);
    }
    while (self->depth > 0) {
        end_zone(self);
    }
}

static void start_players(uint64_t seed)
{
    memset(&game, 0, sizeof game);
    game.wake = os_signal_create();
    for (int i = 0; i < THREADS; i++) {
        player *it = &players[i];
        it->random = seed * 100 + (uint64_t)i;
        it->depth = it->count = 0;
        snprintf(it->name, sizeof it->name, "T%d", i);
        assert_true(os_thread_start(&game.threads[i], "test", run_player, it, &(failure){0}));
    }
}

static void start_round(int steps)
{
    game.steps = steps;
    atomic_store(&game.finished, 0);
    atomic_fetch_add(&game.round, 1);
    os_signal_raise(game.wake);
}

/* The tick falls somewhere among the threads' zones. */
static void play_frames(int frames, int steps)
{
    for (int frame = 0; frame < frames; frame++) {
        start_round(steps);
        ph_tick(PH_DEFAULT_WORLD);
        while (atomic_load(&game.finished) < THREADS) {
            os_sleep_ns(NS_PER_MS / 10);
        }
    }
}

static void stop_players(void)
{
    start_round(-1);
    for (int i = 0; i < THREADS; i++) {
        os_thread_join(game.threads[i]);
    }
    os_signal_destroy(game.wake);
}

/* ---- What was stored ---- */

typedef struct stored_zone {
    int64_t begin_ns;
    int64_t end_ns;
    int64_t self_ns;
    int64_t number; /* -1 for none. */
    uint8_t name;
    uint8_t depth;
    bool is_open;
} stored_zone;

typedef ARRAY_OF(stored_zone) stored_zones;

static stored_zones stored[THREADS];

typedef struct session {
    db *file;
    zone_reader *reader;
    int64_t name_ids[NAMES];
    /* For collect_zone. */
    stored_zones *into;
    int64_t from_ns;
    bool takes_open;
} session;

static session open_session(const char *path)
{
    session self = {.file = session_open_to_read(path, &(failure){0})};
    assert_non_null(self.file);
    assert_true(db_script(self.file, "BEGIN"));
    self.reader = zone_reader_open(self.file);
    for (int i = 0; i < NAMES; i++) {
        self.name_ids[i] = DB_NUMBER(self.file, "SELECT id FROM zone_names WHERE name = ?", db_text(names[i]));
    }
    return self;
}

static void close_session(session *self)
{
    zone_reader_close(self->reader);
    assert_string_equal(self->file->failure.message, "");
    db_close(self->file);
}

static uint8_t name_index(const session *self, uint32_t name_id)
{
    uint8_t index = 0;
    while (index < NAMES && self->name_ids[index] != name_id) {
        index++;
    }
    assert_true(index < NAMES);
    return index;
}

static int64_t track_of(const session *self, int thread)
{
    return DB_NUMBER(self->file, "SELECT id FROM zone_tracks WHERE name = ?", db_text(players[thread].name));
}

static bool collect_zone(const zone *it, void *user)
{
    session *self = user;
    assert_false(it->is_cut_short);
    if (it->is_open ? self->takes_open : it->end_ns >= self->from_ns) {
        stored_zone copy = {it->begin_ns,
                            it->end_ns,
                            it->self_ns,
                            it->notes.has_number ? (int64_t)it->notes.number : -1,
                            name_index(self, zone_name_of_site(self->reader, it->site)),
                            (uint8_t)it->depth,
                            it->is_open};
        assert_true(ARRAY_PUSH(self->into, copy));
    }
    return true;
}

/* Adds the zones that have ended since the last call to `stored`, and the open ones if asked. */
static void collect(const char *path, bool takes_open)
{
    session self = open_session(path);
    self.takes_open = takes_open;
    for (int i = 0; i < THREADS; i++) {
        self.into = &stored[i];
        self.from_ns = stored[i].count > 0 ? stored[i].items[stored[i].count - 1].end_ns + 1 : 0;
        zone_each(self.reader, track_of(&self, i), self.from_ns, ALL_TIME_NS, collect_zone, &self);
    }
    close_session(&self);
}

/* ---- The comparison ---- */

static bool is_same_zone(const stored_zone *it, const logged_zone *logged, size_t index)
{
    bool has_its_end = it->is_open ? logged->after_ns == 0 : it->end_ns <= logged->after_ns + CLOCK_ERROR_NS;
    return it->name == logged->name && it->depth == logged->depth && has_its_end &&
           it->begin_ns >= logged->before_ns - CLOCK_ERROR_NS && (it->number < 0 || it->number == (int64_t)index);
}

/* Returns how many logged zones are missing. Each must be near a gap of its thread. */
static int64_t check_zones_of(const session *self, int thread)
{
    player *logged = &players[thread];
    while (logged->depth > 0) {
        logged->log[logged->count++] = logged->open[--logged->depth];
    }
    size_t next = 0;
    int64_t missing = 0;
    int64_t children_ns[MAX_DEPTH + 1] = {0};
    for (size_t index = 0; index < logged->count; index++) {
        const stored_zone *it = &stored[thread].items[next];
        if (next < stored[thread].count && is_same_zone(it, &logged->log[index], index)) {
            assert_int_equal(it->self_ns, it->end_ns - it->begin_ns - children_ns[it->depth + 1]);
            children_ns[it->depth + 1] = 0;
            children_ns[it->depth] += it->end_ns - it->begin_ns;
            next++;
        } else if (missing++ % 100 == 0) {
            int64_t end_ns = logged->log[index].after_ns;
            assert_true(
                DB_NUMBER(self->file,
                          "SELECT count(*) FROM zone_gaps WHERE track_id = ? AND ? BETWEEN from_ns - ?3 AND to_ns + ?3",
                          db_int(track_of(self, thread)), db_int(end_ns), db_int(NS_PER_S)) > 0);
        }
    }
    assert_int_equal(next, stored[thread].count);
    assert_int_equal(missing, DB_NUMBER(self->file, "SELECT sum(count) FROM zone_gaps WHERE track_id = ?",
                                        db_int(track_of(self, thread))));
    return missing;
}

/* Backwards, zones come after their parents. A zone inside one of the same name adds nothing to the total. */
static void add_up(const stored_zones *zones, int64_t from_ns, int64_t to_ns, zone_sums sums[NAMES])
{
    uint8_t path[MAX_DEPTH];
    for (size_t i = zones->count; i-- > 0;) {
        const stored_zone *it = &zones->items[i];
        int64_t inside_ns = max_i64(min_i64(it->end_ns, to_ns) - max_i64(it->begin_ns, from_ns), 0);
        sums[it->name].count += it->begin_ns >= from_ns && it->begin_ns < to_ns;
        sums[it->name].self_ns += inside_ns;
        if (it->depth > 0) {
            sums[path[it->depth - 1]].self_ns -= inside_ns;
        }
        if (memchr(path, it->name, it->depth) == NULL) {
            sums[it->name].total_ns += inside_ns;
        }
        path[it->depth] = it->name;
    }
}

static void check_statistics(const session *self, int64_t from_ns, int64_t to_ns)
{
    zone_sums expected[NAMES] = {0};
    for (int i = 0; i < THREADS; i++) {
        add_up(&stored[i], from_ns, to_ns, expected);
    }
    zone_sums found[NAMES] = {0};
    zone_statistics statistics = {0};
    zone_statistics_in(self->reader, 0, from_ns, to_ns, &statistics);
    for (size_t i = 0; i < statistics.names.count; i++) {
        found[name_index(self, statistics.names.items[i].name)] = statistics.names.items[i].sums;
    }
    zone_statistics_free(&statistics);
    for (int i = 0; i < NAMES; i++) {
        assert_int_equal(found[i].count, expected[i].count);
        assert_int_equal(found[i].self_ns, expected[i].self_ns);
        assert_int_equal(found[i].total_ns, expected[i].total_ns);
    }
}

static int64_t end_of_tick(const session *self, int64_t tick)
{
    return DB_NUMBER(self->file, "SELECT end_ns FROM frames WHERE tick = ?", db_int(tick));
}

/* Compares the zones, the whole run, and some frames and runs of frames. Returns how many zones were dropped. */
static int64_t check_session(const char *path, uint64_t seed)
{
    session self = open_session(path);
    int64_t missing = 0;
    for (int i = 0; i < THREADS; i++) {
        missing += check_zones_of(&self, i);
    }
    assert_int_equal(DB_NUMBER(self.file, "SELECT dropped FROM session"), missing);
    assert_int_equal(DB_NUMBER(self.file, "SELECT count(*) FROM events"), 0);
    check_statistics(&self, 0, ALL_TIME_NS);
    uint64_t ticks = (uint64_t)DB_NUMBER(self.file, "SELECT count(*) FROM frames");
    for (int i = 0; i < 10; i++) {
        uint64_t first = random_below(&seed, ticks - 1);
        uint64_t last = first + 1 + (i % 2 == 0 ? 0 : random_below(&seed, ticks - first - 1));
        check_statistics(&self, end_of_tick(&self, (int64_t)first), end_of_tick(&self, (int64_t)last));
    }
    close_session(&self);
    return missing;
}

static void check_trimmed_copy(const char *path, int64_t first_tick, int64_t last_tick)
{
    session whole = open_session(path);
    int64_t from_ns = end_of_tick(&whole, first_tick);
    int64_t to_ns = end_of_tick(&whole, last_tick);
    cJSON *arguments = cJSON_CreateObject();
    json_add(arguments, "from", json_int(from_ns));
    json_add(arguments, "to", json_int(to_ns + 1));
    char copy[4096];
    snprintf(copy, sizeof copy, "%s/trimmed.db", scratch_folder());
    assert_true(trim_session(whole.file, arguments, copy, NULL));
    cJSON_Delete(arguments);
    int64_t middle_ns = end_of_tick(&whole, (first_tick + last_tick) / 2);
    close_session(&whole);

    session trimmed = open_session(copy);
    check_statistics(&trimmed, from_ns, to_ns);
    check_statistics(&trimmed, middle_ns, to_ns);
    close_session(&trimmed);
}

/* ---- The tests ---- */

static int forget_zones(void **state)
{
    for (int i = 0; i < THREADS; i++) {
        ARRAY_FREE(&stored[i]);
    }
    return game_tear_down(state);
}

static void a_run_and_a_trimmed_copy_have_every_zone(void **state)
{
    (void)state;
    game_start((ph_config){0});
    start_players(1);
    for (int part = 0; part < 6; part++) {
        play_frames(20, part % 2 == 0 ? 20 : 1000);
        ph_flush();
    }
    stop_players();
    game_stop();
    collect(ph_session_path(), true);
    assert_int_equal(check_session(ph_session_path(), 1), 0);
    check_trimmed_copy(ph_session_path(), 30, 90);
}

/* Ends a stretch of failed commits, and lets each thread write what it has held back. */
static void recover_from_failed_commits(void)
{
    fail_commits(false);
    ph_flush();
    play_frames(4, 50);
    ph_flush();
}

static void failed_commits_repeat_nothing_and_drops_lose_only_what_they_count(void **state)
{
    (void)state;
    game_start((ph_config){.journal_bytes = 1 << 20});
    start_players(2);
    for (int part = 0; part < 4; part++) {
        play_frames(5, 200);
        fail_commits(true);
        play_frames(5, 200);
        ph_flush();
        play_frames(5 * part, 2000);
        recover_from_failed_commits();
    }
    stop_players();
    game_stop();
    collect(ph_session_path(), true);
    assert_true(check_session(ph_session_path(), 2) > 10000);
}

static void totals_outlast_the_zones_that_the_size_cap_cuts(void **state)
{
    (void)state;
    game_start((ph_config){.session_bytes = 8 << 20});
    start_players(3);
    game.has_texts = true;
    for (int part = 0; part < 50; part++) {
        play_frames(4, 1500);
        ph_flush();
        collect(ph_session_path(), false);
    }
    stop_players();
    game_stop();
    collect(ph_session_path(), true);
    session self = open_session(ph_session_path());
    zone_losses losses = zone_losses_in(self.reader, 0, ALL_TIME_NS);
    assert_true(losses.detail_cut_ns > 0);
    assert_int_equal(losses.totals_cut_ns, 0);
    close_session(&self);
    assert_int_equal(check_session(ph_session_path(), 3), 0);
}

#ifndef _WIN32

/* Some of the zones are committed, some are read and rolled back, and the last are only in the journal. */
static void play_and_be_killed(uint64_t seed, char *path, size_t path_size)
{
    game_start((ph_config){.journal_bytes = 2 << 20});
    snprintf(path, path_size, "%s", ph_session_path());
    start_players(seed);
    play_frames(10, 300);
    fail_commits(true);
    play_frames(seed % 2 == 0 ? 3 : 20, 1500);
    ph_flush();
    recover_from_failed_commits();
    play_frames(1 + (int)(seed % 4) * 4, 300);
    raise(SIGKILL);
}

static void a_killed_game_has_every_zone_once_and_shows_the_open_ones(void **state)
{
    (void)state;
    enum { PATH_BYTES = 4096 };
    char *path = mmap(NULL, PATH_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    scratch_folder();
    for (uint64_t seed = 4; seed < 8; seed++) {
        pid_t child = fork();
        if (child == 0) {
            play_and_be_killed(seed, path, PATH_BYTES);
        }
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
        recovery result = {0};
        assert_true(recover_session(path, &result, &(failure){0}));
        assert_int_equal(result.outcome, RECOVERY_DONE);
        for (int i = 0; i < THREADS; i++) {
            stored[i].count = 0;
        }
        collect(path, true);
        assert_true(stored[0].items[stored[0].count - 1].is_open);
        assert_int_equal(check_session(path, seed) > 0, seed % 2);
    }
    munmap(path, PATH_BYTES);
}

#endif

int main(void)
{
#ifdef _WIN32
    players = calloc(THREADS, sizeof *players);
#else
    players = mmap(NULL, THREADS * sizeof *players, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
#endif
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_run_and_a_trimmed_copy_have_every_zone, forget_zones),
        cmocka_unit_test_teardown(failed_commits_repeat_nothing_and_drops_lose_only_what_they_count, forget_zones),
        cmocka_unit_test_teardown(totals_outlast_the_zones_that_the_size_cap_cuts, forget_zones),
#ifndef _WIN32
        cmocka_unit_test_teardown(a_killed_game_has_every_zone_once_and_shows_the_open_ones, forget_zones),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
