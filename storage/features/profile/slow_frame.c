/* Why a frame was slow: sets it against the run's median frame, names the zones that grew, and tells work from waiting
 * and preemption by the processor time of the thread that ticked. */
#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/profile/profile_query.h"

#include <inttypes.h>
#include <math.h>

enum {
    NEIGHBOURS = 6, /* The frames on each side that give the typical processor time, and time outside zones. */
    MAX_GROWTHS = 10,
    MAX_FUNCTIONS = 10,
    MAX_PATH_NAMES = 16,
    MIN_GROWTH_NS = 1000,
    SLOW_PERCENT = 10, /* A frame is slow if it is this much longer than the median. */
};
/* Frames that are shorter than this share a reading of processor time, which may come this long after the tick. */
#define READING_DELAY_NS INT64_C(2000000)

typedef enum slow_cause { NOT_SLOW, WORK, WAITING, PREEMPTED, OFF_CPU, UNKNOWN_CAUSE } slow_cause;
const char *const slow_cause_names[] = {"not_slow", "work", "waiting", "preempted", "off_cpu", "unknown", NULL};

typedef struct zone_growth {
    const zone_name_statistics *name;
    int64_t typical_self_ns;
    int64_t typical_count;
    int64_t growth_ns;
    bool is_on_ticking_thread;
} zone_growth;

typedef struct slow_frame {
    profile_query *query;
    int64_t duration_ns;
    int64_t typical_ns;
    int64_t excess_ns;
    timed_frame neighbours[2 * NEIGHBOURS];
    size_t neighbour_count;

    int64_t track; /* The thread that ticked, or 0 if that is not known. */
    bool has_cpu_time;
    zone_cpu_time reading;
    int64_t cpu_ns;
    int64_t typical_cpu_ns; /* This and the next two are -1 where they are not known. */
    int64_t outside_ns;
    int64_t typical_outside_ns;

    zone_statistics in_run;
    zone_statistics in_frame;
    zone_statistics on_track; /* In this frame, on the thread that ticked. */
    ARRAY_OF(zone_growth) growths;
} slow_frame;

/* Returns -1 for no values. */
static int64_t median_of(int64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_i64);
    return count > 0 ? values[(count - 1) / 2] : -1;
}

/* A slow frame's neighbours may be slow too. Only those of about the typical length stand for the typical frame. */
static void find_neighbours(slow_frame *self)
{
    for (int64_t distance = -NEIGHBOURS; distance <= NEIGHBOURS; distance++) {
        timed_frame *frame = &self->neighbours[self->neighbour_count];
        if (distance != 0 && frame_of_tick(self->query, self->query->frame.tick + distance, frame) &&
            llabs(frame_duration_ns(frame) - self->typical_ns) <= self->typical_ns / 4) {
            self->neighbour_count++;
        }
    }
}

/* ---- Processor time ---- */

/* Returns the reading that covers most of a frame, or NULL if none covers half of it. */
static const zone_cpu_time *reading_of(const slow_frame *self, const zone_cpu_times *readings, const timed_frame *frame)
{
    for (size_t i = 0; i < readings->count; i++) {
        const zone_cpu_time *it = &readings->items[i];
        bool is_valid = it->world_id == self->query->world_id && it->span_ns > 0 && it->span_ns < QUERY_MAX_TIME_NS;
        if (is_valid &&
            2 * (min_i64(it->time_ns, frame->end_ns) - max_i64(it->time_ns - it->span_ns, frame->begin_ns)) >
                frame_duration_ns(frame)) {
            return it;
        }
    }
    return NULL;
}

static int64_t off_cpu_ns(const zone_cpu_time *reading)
{
    return reading->span_ns - clamp_i64(reading->cpu_ns, 0, reading->span_ns);
}

static void read_cpu_time(slow_frame *self)
{
    const timed_frame *frame = &self->query->frame;
    int64_t from_ns = frame->begin_ns;
    int64_t to_ns = frame->end_ns;
    if (self->neighbour_count > 0) {
        from_ns = min_i64(from_ns, self->neighbours[0].begin_ns);
        to_ns = max_i64(to_ns, self->neighbours[self->neighbour_count - 1].end_ns);
    }
    zone_cpu_times readings = {0};
    zone_cpu_times_in(self->query->reader, 0, from_ns, to_ns + READING_DELAY_NS + self->duration_ns, &readings);
    const zone_cpu_time *own = reading_of(self, &readings, frame);
    if (own != NULL) {
        self->has_cpu_time = true;
        self->reading = *own;
        self->track = own->track;
        self->cpu_ns = max_i64(0, self->duration_ns - off_cpu_ns(own));
    }
    int64_t typical_ns[2 * NEIGHBOURS];
    size_t count = 0;
    for (size_t i = 0; i < self->neighbour_count; i++) {
        const zone_cpu_time *it = reading_of(self, &readings, &self->neighbours[i]);
        if (it != NULL && it != own) {
            double busy_share = 1 - (double)off_cpu_ns(it) / (double)it->span_ns;
            typical_ns[count++] = llround(busy_share * (double)self->typical_ns);
        }
    }
    self->typical_cpu_ns = median_of(typical_ns, count);
    ARRAY_FREE(&readings);
}

/* Time off the processor is the cause where it makes up more than half of the excess. That is decided only if it holds
 * wherever the unknown parts lie: the typical frame's idle time, and that of other frames in the same reading. */
static slow_cause find_cause(const slow_frame *self)
{
    if (self->excess_ns <= self->typical_ns / 100 * SLOW_PERCENT) {
        return NOT_SLOW;
    }
    if (!self->has_cpu_time) {
        return UNKNOWN_CAUSE;
    }
    int64_t least_typical_off_ns = 0;
    int64_t most_typical_off_ns = self->typical_ns;
    if (self->typical_cpu_ns >= 0) {
        least_typical_off_ns = most_typical_off_ns = self->typical_ns - self->typical_cpu_ns;
    }
    int64_t off_ns = off_cpu_ns(&self->reading);
    int64_t elsewhere_ns = max_i64(0, self->reading.span_ns - self->duration_ns);
    if (off_ns - least_typical_off_ns <= self->excess_ns / 2) {
        return WORK;
    }
    if (off_ns - elsewhere_ns - most_typical_off_ns <= self->excess_ns / 2) {
        return UNKNOWN_CAUSE;
    }
    if (self->reading.waits == 0 && self->reading.preemptions > 0) {
        return PREEMPTED;
    }
    return self->reading.waits > 0 && self->reading.preemptions == 0 ? WAITING : OFF_CPU;
}

/* ---- Zones ---- */

static int64_t zoned_ns(const zone_statistics *statistics)
{
    int64_t sum_ns = 0;
    for (size_t i = 0; i < statistics->names.count; i++) {
        sum_ns = min_i64(sum_ns + clamp_i64(statistics->names.items[i].sums.self_ns, 0, QUERY_MAX_TIME_NS),
                         QUERY_MAX_TIME_NS);
    }
    return sum_ns;
}

static void read_time_outside_zones(slow_frame *self)
{
    const profile_query *query = self->query;
    self->outside_ns = self->typical_outside_ns = -1;
    if (self->in_run.names.count == 0 && zone_losses_in(query->reader, 0, query->session_end_ns).dropped == 0) {
        self->outside_ns = self->duration_ns;
        self->typical_outside_ns = self->typical_ns;
        return;
    }
    if (self->track == 0 || !zone_has_detail(query->reader, query->from_ns, query->to_ns)) {
        return;
    }
    zone_statistics_of_track(query->reader, self->track, query->from_ns, query->to_ns, &self->on_track);
    self->outside_ns = max_i64(0, self->duration_ns - zoned_ns(&self->on_track));
    int64_t outside_ns[2 * NEIGHBOURS];
    size_t count = 0;
    for (size_t i = 0; i < self->neighbour_count; i++) {
        const timed_frame *frame = &self->neighbours[i];
        if (zone_has_detail(query->reader, frame->begin_ns, frame->end_ns)) {
            zone_statistics statistics = {0};
            zone_statistics_of_track(query->reader, self->track, frame->begin_ns, frame->end_ns, &statistics);
            outside_ns[count++] = max_i64(0, frame_duration_ns(frame) - zoned_ns(&statistics));
            zone_statistics_free(&statistics);
        }
    }
    self->typical_outside_ns = median_of(outside_ns, count);
}

static bool index_names(const zone_statistics *statistics, map *indexes)
{
    for (size_t i = 0; i < statistics->names.count; i++) {
        if (!map_put(indexes, &statistics->names.items[i].name, sizeof(uint32_t), (int64_t)i)) {
            return false;
        }
    }
    return true;
}

static const zone_name_statistics *find_name(const zone_statistics *statistics, const map *indexes, uint32_t name)
{
    int64_t index;
    return map_get(indexes, &name, sizeof name, &index) ? &statistics->names.items[index] : NULL;
}

/* The count is the mean over the run's other frames, as no median of it is kept. */
static void set_typical(const slow_frame *self, zone_growth *growth, const zone_name_statistics *in_run)
{
    int64_t frame_count = self->in_run.frame_count;
    if (in_run == NULL || frame_count < 2) {
        return;
    }
    growth->typical_self_ns = histogram_quantile(&in_run->frame_self, 0.5, frame_count);
    if (2 * in_run->frame_self.count > frame_count && !self->in_run.is_sampled) {
        growth->typical_count =
            llround((double)(in_run->sums.count - growth->name->sums.count) / (double)(frame_count - 1));
    }
}

static int by_growth(const void *a, const void *b)
{
    const zone_growth *first = a;
    const zone_growth *second = b;
    return compare_i64(&second->growth_ns, &first->growth_ns);
}

static int ticking_thread_first(const void *a, const void *b)
{
    const zone_growth *first = a;
    const zone_growth *second = b;
    int order = (int)second->is_on_ticking_thread - (int)first->is_on_ticking_thread;
    return order != 0 ? order : by_growth(a, b);
}

/* Other threads do more in any frame that lasts longer, so their zones have to grow by more to be worth naming. */
static int64_t least_growth_ns(const slow_frame *self, const zone_growth *growth)
{
    bool is_elsewhere = self->outside_ns >= 0 && !growth->is_on_ticking_thread;
    return max_i64(self->excess_ns / (is_elsewhere ? 4 : 100), MIN_GROWTH_NS);
}

static void find_growths(slow_frame *self)
{
    map in_run = {0};
    map on_track = {0};
    bool has_memory = index_names(&self->in_run, &in_run) && index_names(&self->on_track, &on_track);
    for (size_t i = 0; i < self->in_frame.names.count && has_memory; i++) {
        const zone_name_statistics *name = &self->in_frame.names.items[i];
        const zone_name_statistics *own = find_name(&self->on_track, &on_track, name->name);
        zone_growth growth = {.name = name,
                              .is_on_ticking_thread = own != NULL && own->sums.self_ns >= name->sums.self_ns / 2};
        set_typical(self, &growth, find_name(&self->in_run, &in_run, name->name));
        growth.growth_ns = name->sums.self_ns - growth.typical_self_ns;
        bool is_beyond_error = growth.growth_ns > growth.typical_self_ns >> HISTOGRAM_FINE;
        if (is_beyond_error && growth.growth_ns >= least_growth_ns(self, &growth)) {
            has_memory = ARRAY_PUSH(&self->growths, growth);
        }
    }
    if (!has_memory) {
        fail_out_of_memory(&self->query->file->failure);
    } else if (self->growths.count > 0) {
        qsort(self->growths.items, self->growths.count, sizeof *self->growths.items, by_growth);
        self->growths.count = min_size(self->growths.count, MAX_GROWTHS);
        qsort(self->growths.items, self->growths.count, sizeof *self->growths.items, ticking_thread_first);
    }
    map_free(&in_run);
    map_free(&on_track);
}

/* Returns the names around a zone where it has most self time in this frame, the outermost first. */
static cJSON *path_json(const slow_frame *self, uint32_t name)
{
    const zone_path *paths = self->in_frame.paths.items;
    const zone_path *best = NULL;
    for (size_t i = ZONE_OTHER_PATH + 1; i < self->in_frame.paths.count; i++) {
        if (paths[i].name == name && (best == NULL || paths[i].sums.self_ns > best->sums.self_ns)) {
            best = &paths[i];
        }
    }
    uint32_t names[MAX_PATH_NAMES];
    size_t count = 0;
    for (uint32_t i = best != NULL ? best->parent : 0; i > ZONE_OTHER_PATH && count < MAX_PATH_NAMES;
         i = paths[i].parent) {
        if (!paths[i].is_recursive && paths[i].name != name) {
            names[count++] = paths[i].name;
        }
    }
    cJSON *json = cJSON_CreateArray();
    while (count > 0) {
        json_push(json, json_text(zone_name_text(self->query, names[--count])));
    }
    return json;
}

/* Finds a name's instance that has most of its time in the frame. It may begin or end outside of it. */
typedef struct instance_search {
    const profile_query *query;
    uint32_t name;
    int64_t overlap_ns;
    zone best;
    buffer text;
} instance_search;

static bool keep_if_longest(const zone *it, void *user)
{
    instance_search *self = user;
    int64_t overlap_ns = min_i64(it->end_ns, self->query->to_ns) - max_i64(it->begin_ns, self->query->from_ns);
    if (overlap_ns > self->overlap_ns && zone_name_of_site(self->query->reader, it->site) == self->name) {
        self->overlap_ns = overlap_ns;
        self->best = *it;
        if (it->notes.text != NULL) {
            buffer_clear(&self->text);
            buffer_append_text(&self->text, it->notes.text);
            self->best.notes.text = buffer_text(&self->text);
        }
    }
    return true;
}

static cJSON *growth_json(const slow_frame *self, const zone_growth *growth)
{
    const profile_query *query = self->query;
    const zone_name_statistics *name = growth->name;
    instance_search search = {.query = query, .name = name->name};
    zone_each(query->reader, growth->is_on_ticking_thread ? self->track : 0, query->from_ns, query->to_ns,
              keep_if_longest, &search);
    bool is_found = search.overlap_ns > 0;
    cJSON *json = cJSON_CreateObject();
    json_add(json, "name", json_text(zone_name_text(query, name->name)));
    json_add(json, "thread", json_text(is_found ? zone_track_text(query, search.best.track) : NULL));
    json_add(json, "thread_id", json_int_if(is_found, search.best.track));
    json_add(json, "is_ticking_thread", cJSON_CreateBool(growth->is_on_ticking_thread));
    json_add(json, "path", path_json(self, name->name));
    json_add(json, "self_ns", json_int(name->sums.self_ns));
    json_add(json, "typical_self_ns", json_int(growth->typical_self_ns));
    json_add(json, "growth_ns", json_int(growth->growth_ns));
    json_add(json, "count", json_int(name->sums.count));
    json_add(json, "typical_count", json_int(growth->typical_count));
    add_site_of_name(query, json, name);
    json_add(json, "slowest", is_found ? zone_instance_json(query, &search.best) : cJSON_CreateNull());
    buffer_free(&search.text);
    return json;
}

/* ---- In words ---- */

static void say_length(const slow_frame *self, slow_cause cause, cJSON *summary)
{
    int64_t number = self->query->frame.number;
    if (cause == NOT_SLOW) {
        add_sentence(summary, "Frame %" PRId64 " took %s, and was not slow: the typical frame takes %s.", number,
                     duration_text(self->duration_ns).text, duration_text(self->typical_ns).text);
    } else {
        add_sentence(summary, "Frame %" PRId64 " took %s, which is %s more than the typical %s.", number,
                     duration_text(self->duration_ns).text, duration_text(self->excess_ns).text,
                     duration_text(self->typical_ns).text);
    }
    if (self->query->frame.tick == 0) {
        add_sentence(summary, "It is the world's first frame, which holds the loading.");
    }
}

/* Where the thread that ticked is not known, it was outside zones at least for the time that no thread's zones fill. */
static int64_t least_outside_ns(const slow_frame *self)
{
    const profile_query *query = self->query;
    if (self->outside_ns >= 0) {
        return self->outside_ns;
    }
    bool has_totals = zone_losses_in(query->reader, query->from_ns, query->to_ns).totals_cut_ns == 0;
    return has_totals ? self->duration_ns - zoned_ns(&self->in_frame) : 0;
}

/* Where the typical time outside zones is not known, all of the typical frame may have been outside. */
static int64_t outside_growth_ns(const slow_frame *self)
{
    return least_outside_ns(self) - (self->typical_outside_ns >= 0 ? self->typical_outside_ns : self->typical_ns);
}

static void say_what_grew(const slow_frame *self, const cJSON *grew, cJSON *summary)
{
    const cJSON *first = cJSON_GetArrayItem(grew, 0);
    bool is_elsewhere = self->outside_ns >= 0 && !cJSON_IsTrue(json_get(first, "is_ticking_thread"));
    int64_t growth_ns = json_get_int(first, "growth_ns", 0);
    if (first != NULL && !is_elsewhere && growth_ns >= outside_growth_ns(self)) {
        add_sentence(summary, "%.200s grew most: %s of its own, against a typical %s.",
                     json_get_text(first, "name", ""), duration_text(json_get_int(first, "self_ns", 0)).text,
                     duration_text(json_get_int(first, "typical_self_ns", 0)).text);
    }
    if (self->in_run.names.count > 0 && outside_growth_ns(self) > self->excess_ns / 10) {
        add_sentence(summary, "%s%s of the frame was outside any zone, so zones cannot say what ran then.",
                     self->outside_ns < 0 ? "At least " : "", duration_text(least_outside_ns(self)).text);
    }
}

static void say_cause(const slow_frame *self, slow_cause cause, cJSON *summary)
{
    short_text on = duration_text(self->cpu_ns);
    short_text off = duration_text(self->duration_ns - self->cpu_ns);
    const zone_cpu_time *reading = &self->reading;
    if (cause == WORK) {
        add_sentence(summary, "That was work: its thread was on a processor for %s.", on.text);
    } else if (cause == WAITING) {
        add_sentence(summary, "That was waiting: its thread slept or was blocked for %s, and ran for %s.", off.text,
                     on.text);
    } else if (cause == PREEMPTED) {
        add_sentence(
            summary,
            "That was preemption: its thread never blocked, but other threads had its processor for %s, and it "
            "ran for %s.",
            off.text, on.text);
    } else if (cause == OFF_CPU && reading->waits > 0) {
        add_sentence(summary,
                     "That was waiting or preemption: its thread was off the processor for %s, and ran for %s. Times "
                     "blocked: %" PRId64 ". Times preempted: %" PRId64 ".",
                     off.text, on.text, reading->waits, reading->preemptions);
    } else if (cause == OFF_CPU) {
        add_sentence(summary,
                     "That was waiting or preemption: its thread was off the processor for %s, and ran for %s.",
                     off.text, on.text);
    } else if (self->has_cpu_time) {
        add_sentence(self->query->unknowns, "This frame is too close to the typical one, or too short, for processor "
                                            "time to tell work from waiting.");
    } else {
        add_sentence(self->query->unknowns, "No processor time is known for this frame, so work cannot be told from "
                                            "waiting.");
    }
}

/* One or two samples could have landed anywhere. */
static void say_function(const cJSON *answer, cJSON *summary)
{
    const cJSON *first = cJSON_GetArrayItem(json_get(answer, "functions"), 0);
    int64_t samples = json_get_int(first, "self_samples", 0);
    if (samples > 2) {
        add_sentence(summary, "%" PRId64 " of its %" PRId64 " sampled stacks were in %.200s.", samples,
                     json_get_int(json_get(answer, "sampling"), "samples", 0), json_get_text(first, "name", ""));
    }
}

/* A thread that waits is often waiting for another, so the zone that grew most there is worth naming. */
static void say_other_threads(const slow_frame *self, const cJSON *grew, cJSON *summary)
{
    const cJSON *row;
    cJSON_ArrayForEach (row, grew) {
        if (self->outside_ns >= 0 && !cJSON_IsTrue(json_get(row, "is_ticking_thread")) &&
            json_get_int(row, "growth_ns", 0) > self->excess_ns / 2) {
            add_sentence(summary, "Meanwhile %.200s ran for %s on %.200s.", json_get_text(row, "name", ""),
                         duration_text(json_get_int(row, "self_ns", 0)).text, json_get_text(row, "thread", ""));
            return;
        }
    }
}

/* ---- The answer ---- */

/* Picks the longest frame where none was asked for, and reads the median. Returns how many frames that is of. */
static int64_t choose_frame(slow_frame *self)
{
    profile_query *query = self->query;
    cJSON *frames = frames_summary_json(query, 0, query->session_end_ns, NULL);
    const cJSON *worst = cJSON_GetArrayItem(json_get(frames, "worst"), 0);
    timed_frame frame;
    if (!query->is_one_frame && worst != NULL && frame_of_tick(query, json_get_int(worst, "tick", 0), &frame)) {
        profile_query_set_frame(query, &frame);
    }
    self->duration_ns = frame_duration_ns(&query->frame);
    self->typical_ns = json_get_int(frames, "median_ns", self->duration_ns);
    self->excess_ns = self->duration_ns - self->typical_ns;
    int64_t count = json_get_int(frames, "count", 0);
    cJSON_Delete(frames);
    return count;
}

static void add_explanation(const slow_frame *self, cJSON *answer)
{
    slow_cause cause = find_cause(self);
    json_add(answer, "cause", json_text(slow_cause_names[cause]));
    cJSON *summary = json_add(answer, "summary", cJSON_CreateArray());
    cJSON *grew = json_add(answer, "grew", cJSON_CreateArray());
    for (size_t i = 0; i < self->growths.count; i++) {
        json_push(grew, growth_json(self, &self->growths.items[i]));
    }
    say_length(self, cause, summary);
    if (cause != NOT_SLOW) {
        say_what_grew(self, grew, summary);
        say_cause(self, cause, summary);
    }
    if (cause == WORK) {
        say_function(answer, summary);
    } else if (cause != NOT_SLOW) {
        say_other_threads(self, grew, summary);
    }
}

static cJSON *slow_frame_json(profile_query *query)
{
    slow_frame self = {.query = query};
    int64_t frame_count = choose_frame(&self);
    if (!query->is_one_frame) {
        fail_with(&query->file->failure, FAILURE_NOT_FOUND,
                  "this world has no frames to compare; a frame runs from one ph_tick to the next");
        return NULL;
    }
    zone_statistics_in(query->reader, query->world_id, 0, query->session_end_ns, &self.in_run);
    zone_statistics_in(query->reader, ZONE_NO_WORLD, query->from_ns, query->to_ns, &self.in_frame);
    profile_note_losses(query, true);
    find_neighbours(&self);
    read_cpu_time(&self);
    read_time_outside_zones(&self);
    find_growths(&self);

    cJSON *answer = profile_extent_json(query);
    json_add(answer, "typical_ns", json_int(self.typical_ns));
    json_add(answer, "typical_frames", json_int(frame_count));
    json_add(answer, "cpu_ns", json_int_if(self.has_cpu_time, self.cpu_ns));
    json_add(answer, "typical_cpu_ns", json_int_if(self.typical_cpu_ns >= 0, self.typical_cpu_ns));
    json_add(answer, "outside_ns", json_int_if(self.outside_ns >= 0, self.outside_ns));
    json_add(answer, "typical_outside_ns", json_int_if(self.typical_outside_ns >= 0, self.typical_outside_ns));
    profile_add_functions(query, self.track, MAX_FUNCTIONS, answer);
    add_explanation(&self, answer);
    zone_statistics_free(&self.in_run);
    zone_statistics_free(&self.in_frame);
    zone_statistics_free(&self.on_track);
    ARRAY_FREE(&self.growths);
    return answer;
}

cJSON *query_slow_frame(db *file, const cJSON *arguments)
{
    return profile_query_run(file, arguments, slow_frame_json);
}
