/* The model knows nothing of blocks, slices or periods: every expected figure is a loop over all its zones. */
#include "support/zone_model.h"

#include "storage/base/numbers.h"
#include "storage/session/session.h"

#include <math.h>

#define assert_no_failure(file) assert_string_equal((file)->failure.message, "")

db *zones_create_file(const char *name)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/%s.db", scratch_folder(), name);
    failure why = {0};
    db *file = session_create(path, &(session_facts){"0", "zones", "", "", "", .page_bytes = 4096}, &why);
    assert_string_equal(why.message, "");
    db_begin_write(file);
    return file;
}

void zones_add_frame(db *file, int64_t world_id, int64_t tick, int64_t begin_ns, int64_t end_ns)
{
    if (tick == 0) {
        DB_RUN(file, "INSERT INTO worlds (id, name, role, begin_ns) VALUES (?, 'world', 'server', ?)", db_int(world_id),
               db_int(begin_ns));
    }
    DB_RUN(file, "INSERT INTO frames VALUES (?1, ?2, ?2 % 1000, ?3, ?4)", db_int(world_id), db_int(tick),
           db_int(begin_ns), db_int(end_ns));
}

void zones_commit(db *file, zone_writer *writer, int64_t now_ns, bool is_last)
{
    zone_writer_flush(writer, now_ns, is_last);
    DB_RUN(file, "UPDATE session SET end_ns = ?", db_int(now_ns));
    db_end(file);
    assert_no_failure(file);
    db_begin_write(file);
}

/* ---- Making and feeding ---- */

static int64_t below(zone_model *self, int64_t bound)
{
    return (int64_t)random_below(&self->seed, (uint64_t)bound);
}

/* Times are multiples of 50, so that zones and ticks often coincide. */
static int64_t some_time(zone_model *self, int64_t limit_ns)
{
    return below(self, limit_ns / 50 + 1) * 50;
}

/* Adds a zone with its children, and returns when it ends. Now and then one lasts for many frames. */
static int64_t make_zone(zone_model *self, model_zone it, int branching)
{
    bool is_given = it.track == MODEL_GIVEN_TRACK;
    int index = (int)self->zones.count;
    it.has_notes = below(self, 40) == 0;
    it.is_cut_short = !is_given && below(self, 300) == 0;
    assert_true(ARRAY_PUSH(&self->zones, it));
    int64_t children = it.depth < 7 ? below(self, 3) + (it.depth == 0) : 0;
    if (it.depth < 2 && !is_given && below(self, 3000) == 0) {
        children = below(self, 8000);
    }
    int64_t least_ns = is_given ? 50 : 0;
    int64_t time_ns = it.begin_ns + least_ns + some_time(self, 400);
    assert_true(is_given || ARRAY_PUSH(&self->events[it.track], 2 * index));
    for (; children > 0; children--) {
        model_zone child = {it.track, (it.site + (int)below(self, branching)) % MODEL_SITES, it.depth + 1, index,
                            .begin_ns = time_ns};
        time_ns = make_zone(self, child, branching) + least_ns + some_time(self, 200);
    }
    if (!is_given && below(self, 20000) == 0) {
        time_ns += some_time(self, self->length_ns / 10);
    }
    assert_true(is_given || ARRAY_PUSH(&self->events[it.track], 2 * index + 1));
    self->zones.items[index].end_ns = time_ns;
    self->zones.items[index].given_ns = it.begin_ns;
    if (is_given) {
        int64_t late_ns = some_time(self, below(self, 2000) == 0 ? self->length_ns / 2 : 3000000);
        self->zones.items[index].given_ns = min_i64(time_ns + late_ns, self->length_ns);
    }
    return time_ns;
}

static void make_frames(zone_model *self, int world)
{
    static const int64_t usual_ns[MODEL_WORLDS] = {160000, 50000, 30000000, 700000, 900000, 100000};
    int64_t time_ns = world * 1000 + (world == 3) * self->length_ns / 3;
    for (;;) {
        /* A pause leaves time between two frames. */
        int64_t begin_ns = time_ns + (below(self, 200) == 0 ? some_time(self, 30000) : 0);
        time_ns = begin_ns + usual_ns[world] + some_time(self, usual_ns[world] * (below(self, 100) == 0 ? 8 : 1));
        if (time_ns > self->length_ns) {
            return;
        }
        assert_true(ARRAY_PUSH(&self->frames[world], (model_frame){begin_ns, time_ns}));
    }
}

static void open_writer(zone_model *self)
{
    self->writer = zone_writer_open(self->file);
    for (int site = 0; site < MODEL_SITES; site++) {
        char name[16];
        snprintf(name, sizeof name, "name %d", site % MODEL_NAMES);
        self->sites[site] = zone_writer_site(self->writer, name, "", db_null(), (uint32_t)site);
    }
}

void model_make(zone_model *self, uint64_t seed, int64_t length_ns, int branching)
{
    *self = (zone_model){seed, length_ns, .file = zones_create_file("model")};
    open_writer(self);
    for (int track = 0; track < MODEL_TRACKS; track++) {
        static const int64_t pause_ns[MODEL_TRACKS] = {4000, 30000, 200000, 20000000, 200000};
        int64_t until_ns = track == MODEL_GIVEN_TRACK ? length_ns - 1000000 : length_ns;
        for (int64_t time_ns = 5000; time_ns < until_ns; time_ns += 50 + some_time(self, pause_ns[track])) {
            time_ns = make_zone(self, (model_zone){track, (int)below(self, branching), 0, -1, .begin_ns = time_ns},
                                branching);
        }
        assert_non_null(track == MODEL_GIVEN_TRACK ? zone_writer_given_track(self->writer, 0, "GPU")
                                                   : zone_writer_thread(self->writer, track, 100 + track));
        self->tracks[track] = track + 1;
    }
    for (int world = 0; world < MODEL_WORLDS; world++) {
        make_frames(self, world);
    }
    zones_commit(self->file, self->writer, 0, false);
}

void model_free(zone_model *self)
{
    zone_writer_close(self->writer);
    db_end(self->file);
    db_close(self->file);
    ARRAY_FREE(&self->zones);
    for (int i = 0; i < MODEL_WORLDS; i++) {
        ARRAY_FREE(&self->frames[i]);
    }
    for (int i = 0; i < MODEL_THREADS; i++) {
        ARRAY_FREE(&self->events[i]);
    }
}

static zone_notes notes_of(size_t index, char text[32])
{
    snprintf(text, 32, "zone %zu", index);
    return (zone_notes){text, true, true, (uint32_t)index + 1, (double)index / 4, UINT64_MAX - index, .world_id = 3};
}

static void feed_thread(zone_model *self, int thread, int64_t until_ns)
{
    zone_track *track = zone_writer_thread(self->writer, thread, 100 + thread);
    for (size_t *next = &self->next_event[thread]; *next < self->events[thread].count; ++*next) {
        size_t index = (size_t)self->events[thread].items[*next] / 2;
        bool is_end = self->events[thread].items[*next] % 2;
        const model_zone *it = &self->zones.items[index];
        if ((is_end ? it->end_ns : it->begin_ns) > until_ns) {
            return;
        }
        if (is_end && it->is_cut_short) {
            zone_track_gap(track, it->end_ns, it->end_ns, it->site + 1);
            zone_unwind(track, (uint32_t)it->depth, it->end_ns);
        } else if (is_end) {
            zone_end(track, it->end_ns);
        } else {
            zone_begin(track, self->sites[it->site], it->begin_ns);
        }
        if (!is_end && it->has_notes) {
            char text[32];
            zone_notes notes = notes_of(index, text);
            zone_annotate(track, &notes);
        }
    }
}

static void feed_step(zone_model *self, int64_t until_ns)
{
    for (int world = 0; world < MODEL_WORLDS; world++) {
        for (size_t tick = 0; tick < self->frames[world].count; tick++) {
            const model_frame *frame = &self->frames[world].items[tick];
            if (frame->end_ns > self->now_ns && frame->end_ns <= until_ns) {
                zones_add_frame(self->file, world, (int64_t)tick, frame->begin_ns, frame->end_ns);
            }
        }
    }
    for (int thread = 0; thread < MODEL_THREADS; thread++) {
        feed_thread(self, thread, until_ns);
    }
    zone_track *given = zone_writer_given_track(self->writer, 0, "GPU");
    for (size_t i = self->zones.count; i-- > 0 && self->zones.items[i].track == MODEL_GIVEN_TRACK;) {
        const model_zone *it = &self->zones.items[i];
        if (it->given_ns > self->now_ns && it->given_ns <= until_ns) {
            char text[32];
            zone_notes notes = notes_of(i, text);
            zone_add(given, self->sites[it->site], it->begin_ns, it->end_ns, it->has_notes ? &notes : NULL);
        }
    }
}

void model_feed(zone_model *self, int64_t until_ns)
{
    while (self->now_ns < until_ns) {
        int64_t step_ns =
            min_i64(self->now_ns + 50 + some_time(self, below(self, 8) == 0 ? 20000000 : 1000000), until_ns);
        if (below(self, 12) == 0) {
            size_t next_event[MODEL_THREADS];
            memcpy(next_event, self->next_event, sizeof next_event);
            feed_step(self, step_ns);
            zone_writer_flush(self->writer, step_ns, false);
            db_script(self->file, "ROLLBACK; BEGIN");
            zone_writer_close(self->writer);
            open_writer(self);
            memcpy(self->next_event, next_event, sizeof next_event);
        }
        feed_step(self, step_ns);
        self->now_ns = step_ns;
        zones_commit(self->file, self->writer, step_ns, step_ns == self->length_ns);
    }
}

/* ---- What the store should know by now ---- */

/* The zones that have been fed. A given zone's parent may be yet to come, so depths are worked out again. */
typedef struct known_zone {
    size_t index;
    int track;
    int name;
    int parent;
    int depth;
    bool is_recursive;
    bool is_open;
    uint64_t path;
    int64_t begin_ns;
    int64_t end_ns;
    int64_t self_ns;
} known_zone;

static ARRAY_OF(known_zone) known;

static uint64_t path_below(uint64_t parent, int name)
{
    uint64_t parts[] = {parent, (uint64_t)name};
    return hash_bytes(parts, sizeof parts);
}

static zone_reader *start_check(zone_model *self)
{
    int *places = calloc(self->zones.count, sizeof *places);
    assert_true(places != NULL && ARRAY_RESERVE(&known, self->zones.count));
    known.count = 0;
    for (size_t i = 0; i < self->zones.count; i++) {
        const model_zone *it = &self->zones.items[i];
        int parent = places[i] = it->parent >= 0 ? places[it->parent] : -1;
        if ((self->writer != NULL ? it->given_ns : it->begin_ns) > self->now_ns) {
            continue;
        }
        places[i] = (int)known.count;
        known_zone *made = &known.items[known.count++];
        *made = (known_zone){i,
                             it->track,
                             it->site % MODEL_NAMES,
                             parent,
                             .is_open = it->end_ns > self->now_ns,
                             .begin_ns = it->begin_ns,
                             .end_ns = min_i64(it->end_ns, self->now_ns)};
        made->self_ns = made->end_ns - made->begin_ns;
        made->path = path_below(parent >= 0 ? known.items[parent].path : 0, made->name);
        if (parent >= 0) {
            known.items[parent].self_ns -= made->self_ns;
        }
        for (; parent >= 0; parent = known.items[parent].parent) {
            made->depth++;
            made->is_recursive |= known.items[parent].name == made->name;
        }
    }
    free(places);
    zone_reader *reader = zone_reader_open(self->file);
    assert_non_null(reader);
    return reader;
}

static void end_check(zone_model *self, zone_reader *reader)
{
    assert_no_failure(self->file);
    zone_reader_close(reader);
    ARRAY_FREE(&known);
}

static bool overlaps(const known_zone *it, int64_t from_ns, int64_t to_ns)
{
    return it->begin_ns < to_ns && (it->end_ns > from_ns || it->begin_ns >= from_ns);
}

static int64_t time_within(const known_zone *it, int64_t from_ns, int64_t to_ns)
{
    return max_i64(min_i64(it->end_ns, to_ns) - max_i64(it->begin_ns, from_ns), 0);
}

/* ---- Single zones ---- */

/* Sets of zones are compared by their count and the sum of their hashes. */
typedef struct zone_set {
    uint64_t count;
    uint64_t digest;
} zone_set;

static bool add_to_set(const zone *it, void *user)
{
    zone_set *set = user;
    const zone_notes *notes = &it->notes;
    int64_t values[] = {it->track,
                        it->site,
                        it->depth,
                        it->begin_ns,
                        it->end_ns,
                        it->self_ns,
                        it->is_open,
                        it->is_cut_short,
                        notes->color,
                        (int64_t)(notes->number * 4),
                        (int64_t)notes->object,
                        notes->world_id,
                        notes->text != NULL ? (int64_t)hash_bytes(notes->text, strlen(notes->text)) : 0};
    set->count++;
    set->digest += hash_bytes(values, sizeof values);
    return true;
}

void model_check_zones(zone_model *self, int64_t from_ns, int64_t to_ns)
{
    zone_reader *reader = start_check(self);
    zone_set expected = {0};
    int64_t dropped = 0;
    for (const known_zone *it = known.items; it < known.items + known.count; it++) {
        if (overlaps(it, from_ns, to_ns)) {
            const model_zone *source = &self->zones.items[it->index];
            char text[32];
            zone wanted = {self->tracks[it->track],
                           self->sites[source->site],
                           (uint32_t)it->depth,
                           it->begin_ns,
                           it->end_ns,
                           it->self_ns,
                           it->is_open,
                           .is_cut_short = source->is_cut_short && !it->is_open};
            if (source->has_notes) {
                wanted.notes = notes_of(it->index, text);
            }
            add_to_set(&wanted, &expected);
            dropped += wanted.is_cut_short && it->end_ns < to_ns ? source->site + 1 : 0;
        }
    }
    zone_set found = {0};
    zone_each(reader, 0, from_ns, to_ns, add_to_set, &found);
    /* Gaps that lie close together are stored as one, so only a range that holds them all has the exact number. */
    bool has_all = from_ns == 0 && to_ns > self->now_ns;
    assert_in_range(zone_losses_in(reader, from_ns, to_ns).dropped, dropped, has_all ? dropped : INT64_MAX);
    end_check(self, reader);
    assert_int_equal(found.count, expected.count);
    assert_int_equal(found.digest, expected.digest);
}

/* Every zone lies in a bar of its depth, a long one in a bar of its own, and no column has more than a few bars. */
static void check_bars_of_track(const zone_bars *bars, int track, int64_t from_ns, int64_t to_ns, int shift)
{
    size_t next_at_depth[16] = {0};
    int64_t in_bars = 0;
    for (size_t i = bars->count; i-- > 0;) {
        const zone_bar *bar = &bars->items[i];
        next_at_depth[bar->depth] = i;
        in_bars += bar->begin_ns > from_ns && bar->end_ns < to_ns ? bar->count : 0;
        assert_true(i < 3 || bar[-3].depth != bar->depth || bar[-3].begin_ns >> shift < bar->begin_ns >> shift);
    }
    for (const known_zone *it = known.items; it < known.items + known.count; it++) {
        if (it->track != track || !overlaps(it, from_ns, to_ns)) {
            continue;
        }
        bool is_long = (it->end_ns - it->begin_ns) >> shift > 0;
        size_t *next = &next_at_depth[it->depth];
        while (*next < bars->count && bars->items[*next].end_ns < it->end_ns) {
            ++*next;
        }
        assert_true(*next < bars->count);
        const zone_bar *bar = &bars->items[*next];
        assert_true(bar->depth == it->depth && bar->begin_ns <= it->begin_ns);
        assert_true(!is_long || (bar->count == 1 && bar->begin_ns == it->begin_ns && bar->end_ns == it->end_ns));
        in_bars -= bar->begin_ns > from_ns && bar->end_ns < to_ns;
    }
    /* A zone of no length at the edge of two bars can be taken for the wrong one's, at each end of each depth. */
    assert_true(llabs(in_bars) <= 4);
}

void model_check_bars(zone_model *self, int64_t from_ns, int64_t to_ns, int columns)
{
    zone_reader *reader = start_check(self);
    int shift = 0;
    while ((to_ns - from_ns) >> shift > columns) {
        shift++;
    }
    zone_bars bars = {0};
    for (int track = 0; track < MODEL_TRACKS; track++) {
        zone_bars_in(reader, self->tracks[track], from_ns, to_ns, shift, &bars);
        assert_no_failure(self->file);
        check_bars_of_track(&bars, track, from_ns, to_ns, shift);
    }
    ARRAY_FREE(&bars);
    end_check(self, reader);
}

/* The store numbers names from 1, in the order in which open_writer gives them. */
static uint32_t stored_name(int name)
{
    return (uint32_t)name + 1;
}

void model_check_search(zone_model *self, int name, int64_t time_ns)
{
    zone_reader *reader = start_check(self);
    int64_t before_ns = -1;
    int64_t after_ns = INT64_MAX;
    for (const known_zone *it = known.items; it < known.items + known.count; it++) {
        if (it->name == name && it->begin_ns < time_ns) {
            before_ns = max_i64(before_ns, it->begin_ns);
        } else if (it->name == name && it->begin_ns > time_ns) {
            after_ns = min_i64(after_ns, it->begin_ns);
        }
    }
    uint32_t id = stored_name(name);
    zone found;
    assert_int_equal(zone_find(reader, &id, 1, 0, time_ns, true, &found) ? found.begin_ns : -1, before_ns);
    assert_int_equal(zone_find(reader, &id, 1, 0, time_ns, false, &found) ? found.begin_ns : INT64_MAX, after_ns);
    end_check(self, reader);
}

/* ---- Statistics ---- */

static const zone_name_statistics *find_name(const zone_statistics *found, int name)
{
    static const zone_name_statistics absent;
    for (size_t i = 0; i < found->names.count; i++) {
        if (found->names.items[i].name == stored_name(name)) {
            return &found->names.items[i];
        }
    }
    return &absent;
}

static void check_names(const zone_statistics *found, int64_t from_ns, int64_t to_ns)
{
    struct {
        zone_sums sums;
        int64_t ended;
        int64_t longest_ns;
        bool has_slowest;
    } names[MODEL_NAMES] = {0};
    for (const known_zone *it = known.items; it < known.items + known.count; it++) {
        if (!overlaps(it, from_ns, to_ns)) {
            continue;
        }
        int64_t time_ns = time_within(it, from_ns, to_ns);
        names[it->name].sums.count += it->begin_ns >= from_ns;
        names[it->name].sums.self_ns += time_ns;
        names[it->name].sums.total_ns += it->is_recursive ? 0 : time_ns;
        if (it->parent >= 0) {
            names[known.items[it->parent].name].sums.self_ns -= time_ns;
        }
        if (!it->is_open && it->end_ns <= to_ns) {
            const zone_name_statistics *stored = find_name(found, it->name);
            names[it->name].ended++;
            names[it->name].longest_ns = max_i64(names[it->name].longest_ns, it->end_ns - it->begin_ns);
            names[it->name].has_slowest |= stored->slowest.begin_ns == it->begin_ns &&
                                           stored->slowest.track == it->track + 1 &&
                                           stored->durations.max_ns == it->end_ns - it->begin_ns;
        }
    }
    for (int name = 0; name < MODEL_NAMES; name++) {
        const zone_name_statistics *stored = find_name(found, name);
        assert_int_equal(stored->sums.count, names[name].sums.count);
        assert_int_equal(stored->sums.self_ns, names[name].sums.self_ns);
        assert_int_equal(stored->sums.total_ns, names[name].sums.total_ns);
        if (!found->lacks_durations) {
            assert_int_equal(stored->durations.count, names[name].ended);
            assert_int_equal(stored->durations.max_ns, names[name].longest_ns);
            assert_true(names[name].has_slowest || names[name].ended == 0);
        }
    }
}

/* Each path's sums, times its hash, add up to the same on both sides only if every path has the right sums. */
static void check_paths(const zone_statistics *found, int64_t from_ns, int64_t to_ns)
{
    uint64_t difference = 0;
    for (const known_zone *it = known.items; it < known.items + known.count; it++) {
        uint64_t time_ns = (uint64_t)time_within(it, from_ns, to_ns);
        difference +=
            it->path * ((it->begin_ns >= from_ns && it->begin_ns < to_ns) + 1000003 * time_ns + 7919 * time_ns);
        difference -= it->parent >= 0 ? known.items[it->parent].path * 7919 * time_ns : 0;
    }
    uint64_t *hashes = calloc(found->paths.count, sizeof *hashes);
    assert_non_null(hashes);
    bool has_overflowed = false;
    for (size_t i = ZONE_OTHER_PATH + 1; i < found->paths.count; i++) {
        const zone_path *path = &found->paths.items[i];
        hashes[i] = path_below(hashes[path->parent], (int)path->name - 1);
        difference -= hashes[i] * ((uint64_t)path->sums.count + 1000003 * (uint64_t)path->sums.total_ns +
                                   7919 * (uint64_t)path->sums.self_ns);
        has_overflowed |= path->parent == ZONE_OTHER_PATH;
    }
    free(hashes);
    assert_true(has_overflowed || difference == 0);
    assert_true(found->paths.count <= ZONE_MAX_PATHS + 2 * MODEL_NAMES);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static void check_quantiles(const histogram *found, int64_t *values, size_t count, bool is_sampled)
{
    qsort(values, count, sizeof *values, compare_times);
    double median_ns = (double)histogram_quantile(found, 0.5, is_sampled ? ZONE_SAMPLED_FRAMES - 1 : (int64_t)count);
    if (is_sampled) {
        int64_t low_ns = values[count * 35 / 100];
        int64_t high_ns = values[count * 65 / 100];
        assert_true(median_ns >= 0.98 * (double)low_ns);
        assert_true(median_ns <= 1.02 * (double)high_ns);
        return;
    }
    size_t middle = (count - 1) / 2;
    double exact_median_ns = (double)values[middle];
    double exact_p99_ns = (double)values[(size_t)ceil(0.99 * (double)count) - 1];
    assert_true(fabs(median_ns - exact_median_ns) <= 0.016 * exact_median_ns);
    assert_true(fabs((double)histogram_quantile(found, 0.99, (int64_t)count) - exact_p99_ns) <= 0.016 * exact_p99_ns);
    assert_int_equal(found->max_ns, values[count - 1]);
}

static void check_frames(zone_model *self, const zone_statistics *found, int64_t world_id, int64_t from_ns,
                         int64_t to_ns)
{
    const model_frame *frames = self->frames[world_id].items;
    bool is_trimmed = self->writer == NULL;
    size_t first = 1;
    size_t end = self->frames[world_id].count;
    while (first < end && (frames[first].end_ns <= from_ns || (is_trimmed && frames[first].begin_ns < self->from_ns))) {
        first++;
    }
    while (end > first && frames[end - 1].end_ns > min_i64(to_ns, self->now_ns)) {
        end--;
    }
    size_t count = end - first;
    assert_true(!found->is_sampled || count >= ZONE_SAMPLED_FRAMES - 1);
    assert_true(found->is_sampled || found->names.count == 0 || found->frame_count == (int64_t)count);
    int64_t *self_ns = calloc(2 * MODEL_NAMES * count + 1, sizeof *self_ns);
    assert_non_null(self_ns);
    int64_t *total_ns = self_ns + MODEL_NAMES * count;
    size_t frame = first;
    for (const known_zone *it = known.items; it < known.items + known.count; it++) {
        frame = it > known.items && it[-1].track == it->track ? frame : first;
        while (frame < end && frames[frame].end_ns <= it->begin_ns) {
            frame++;
        }
        for (size_t i = frame; i < end && frames[i].begin_ns < it->end_ns; i++) {
            int64_t time_ns = time_within(it, frames[i].begin_ns, frames[i].end_ns);
            self_ns[(size_t)it->name * count + i - first] += time_ns;
            total_ns[(size_t)it->name * count + i - first] += it->is_recursive ? 0 : time_ns;
            if (it->parent >= 0) {
                self_ns[(size_t)known.items[it->parent].name * count + i - first] -= time_ns;
            }
        }
    }
    for (size_t i = 0; i < found->names.count && count > 0; i++) {
        const zone_name_statistics *it = &found->names.items[i];
        size_t row = (it->name - 1) * count;
        if (it->frame_total.count > 0) {
            assert_in_range(it->worst_tick, first, end - 1);
            assert_int_equal(total_ns[row + (size_t)it->worst_tick - first], it->frame_total.max_ns);
        }
        check_quantiles(&it->frame_self, self_ns + row, count, found->is_sampled);
        check_quantiles(&it->frame_total, total_ns + row, count, found->is_sampled);
    }
    free(self_ns);
}

bool model_check_statistics(zone_model *self, int64_t world_id, int64_t from_ns, int64_t to_ns)
{
    zone_reader *reader = start_check(self);
    zone_statistics found = {0};
    zone_statistics_in(reader, world_id, from_ns, to_ns, &found);
    assert_no_failure(self->file);
    from_ns = max_i64(from_ns, self->from_ns);
    check_names(&found, from_ns, to_ns);
    check_paths(&found, from_ns, to_ns);
    if (world_id != ZONE_NO_WORLD) {
        check_frames(self, &found, world_id, from_ns, to_ns);
    }
    bool lacks_durations = found.lacks_durations;
    zone_statistics_free(&found);
    end_check(self, reader);
    return lacks_durations;
}
