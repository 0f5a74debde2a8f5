/* Compares two runs zone by zone, by each zone's median self time per frame.
 *
 * A difference counts only if it is larger than the percentage that was asked for, than the two confidence intervals,
 * and than what timing a zone can resolve. Medians shrug off a few frames in which a thread was preempted. On a machine
 * so busy that those may be the majority, the 10th percentile stands in, as preemption only ever adds time. */
#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/profile/profile_queries.h"
#include "storage/features/profile/profile_text.h"
#include "storage/features/profile/zone_reader.h"

#include <inttypes.h>
#include <math.h>

enum {
    /* With fewer values, even the lowest and the highest do not enclose the median with 99% confidence. */
    MIN_FRAMES = 8,
    /* Between two runs of one build, caches and the cost of recording move a zone's self time by about this much, and
     * by this much more for each time in a frame that it or a zone directly inside it runs. */
    NOISE_FLOOR_NS = 2000,
    NOISE_PER_CALL_NS = 10,
    MAX_ANCESTORS = 64,
    /* A dropped zone's time goes to the zone around it. With more dropped than this, that could move the medians. */
    MAX_DROPPED_PERCENT = 10,
    MAX_PREEMPTED_PERCENT = 33,
};

#define WHOLE_FRAME "(whole frame)"

typedef enum verdict { SLOWER, FASTER, SAME, NOISE, NEW, GONE, TOO_FEW } verdict;
const char *const zone_verdict_names[] = {"slower", "faster", "same", "noise", "new", "gone", "too_few", NULL};

/* A zone in one of the runs. Zeroed, it did not run there. */
typedef struct zone_side {
    const cJSON *row;
    int64_t frames;
    double share;      /* The part of the run's frames in which it ran. */
    double calls;      /* Its count over the run, with those of the zones directly inside it. */
    double run_frames; /* In how many frames it ran, of those that `calls` covers. */
} zone_side;

typedef struct compared_zone {
    const char *name;
    zone_side base;
    zone_side run;
    verdict verdict;
    int64_t base_ns;
    int64_t ns;
    int64_t noise_ns;
} compared_zone;

typedef struct comparison {
    const cJSON *base;
    const cJSON *run;
    double percent;
    const quantile_keys *keys; /* Of the quantile that is compared. */
    bool lacks_many_zones;     /* One of the runs has dropped too many to judge its zones. */
    ARRAY_OF(compared_zone) zones;
    map index_by_name;
} comparison;

/* Reads a duration or a count. It may come from another process, so it is clamped to where sums cannot overflow. */
static int64_t amount(const cJSON *object, const char *key)
{
    return clamp_i64(json_get_int(object, key, 0), 0, QUERY_MAX_TIME_NS);
}

static compared_zone *find_zone(const comparison *self, const char *name)
{
    int64_t index;
    if (name == NULL || !map_get(&self->index_by_name, name, strlen(name), &index)) {
        return NULL;
    }
    return &self->zones.items[index];
}

static zone_side *side_of(const comparison *self, compared_zone *zone, const cJSON *statistics)
{
    return statistics == self->base ? &zone->base : &zone->run;
}

static bool add_zones(comparison *self, const cJSON *statistics)
{
    const cJSON *rows = json_get(statistics, "zones");
    double frames_read = fmax(1, (double)amount(statistics, "frames_read"));
    /* The counts cover the frames that were read, unless those are a sample. The run's number of frames would not do,
     * because the size cap cuts frames and totals at different times. */
    double counted_frames = frames_read;
    if (frames_read <= ZONE_SAMPLED_FRAMES) {
        counted_frames = (double)amount(json_get(statistics, "frames"), "count");
    }
    double zone_count = 0;
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        const char *name = json_get_text(row, "name", "");
        if (find_zone(self, name) == NULL &&
            !(ARRAY_PUSH(&self->zones, (compared_zone){.name = name}) &&
              map_put(&self->index_by_name, name, strlen(name), (int64_t)self->zones.count - 1))) {
            return false;
        }
        zone_side *side = side_of(self, find_zone(self, name), statistics);
        *side = (zone_side){.row = row, .frames = amount(row, "frames"), .calls = (double)amount(row, "count")};
        zone_count += side->calls;
        side->share = (double)side->frames / frames_read;
        side->run_frames = side->share * counted_frames;
    }
    cJSON_ArrayForEach (row, rows) {
        compared_zone *parent = find_zone(self, json_get_text(row, "parent", NULL));
        if (parent != NULL) {
            side_of(self, parent, statistics)->calls += (double)amount(row, "count");
        }
    }
    double dropped = (double)amount(statistics, "dropped");
    self->lacks_many_zones |= 100 * dropped > MAX_DROPPED_PERCENT * (dropped + zone_count);
    return true;
}

static int64_t noise_floor_ns(const zone_side *side)
{
    double calls_per_frame = side->calls / fmax(1, side->run_frames);
    return NOISE_FLOOR_NS + (int64_t)fmin(NOISE_PER_CALL_NS * calls_per_frame, (double)QUERY_MAX_TIME_NS);
}

/* How far apart two quantiles have to be for their confidence intervals not to overlap. */
static int64_t interval_gap_ns(const comparison *self, const cJSON *base, const cJSON *run)
{
    bool has_grown = amount(run, self->keys->value) > amount(base, self->keys->value);
    const cJSON *lower = has_grown ? base : run;
    const cJSON *higher = has_grown ? run : base;
    return amount(lower, self->keys->high) - amount(lower, self->keys->value) + amount(higher, self->keys->value) -
           amount(higher, self->keys->low);
}

/* `whole_ns` is what the percentage is taken of. */
static verdict judge(const comparison *self, int64_t growth_ns, int64_t whole_ns, int64_t noise_ns)
{
    if ((double)llabs(growth_ns) <= (double)whole_ns * self->percent / 100) {
        return SAME;
    }
    if (llabs(growth_ns) <= noise_ns) {
        return NOISE;
    }
    return growth_ns > 0 ? SLOWER : FASTER;
}

/* Judges two objects of the type PerFrame. */
static verdict judge_per_frame(const comparison *self, const cJSON *base, const cJSON *run)
{
    int64_t base_ns = amount(base, self->keys->value);
    int64_t noise_ns = max_i64(interval_gap_ns(self, base, run), NOISE_FLOOR_NS);
    return judge(self, amount(run, self->keys->value) - base_ns, base_ns, noise_ns);
}

static bool have_enough_frames(const comparison *self)
{
    return amount(self->base, "frames_read") >= MIN_FRAMES && amount(self->run, "frames_read") >= MIN_FRAMES;
}

static verdict judge_frames(const comparison *self)
{
    if (!have_enough_frames(self)) {
        return TOO_FEW;
    }
    return judge_per_frame(self, json_get(self->base, "frame_time"), json_get(self->run, "frame_time"));
}

/* A new zone may be new work, or only a new name for old work. The total time of the nearest zone around it that both
 * runs have tells which, or else the frame time does. */
static bool have_surroundings_grown(const comparison *self, const compared_zone *zone)
{
    for (int i = 0; i < MAX_ANCESTORS && zone != NULL; i++) {
        if (zone->base.frames >= MIN_FRAMES && zone->run.frames >= MIN_FRAMES) {
            return judge_per_frame(self, json_get(zone->base.row, "total_per_frame"),
                                   json_get(zone->run.row, "total_per_frame")) == SLOWER;
        }
        zone = find_zone(self, json_get_text(zone->run.row, "parent", NULL));
    }
    return judge_frames(self) == SLOWER;
}

static bool is_rare(const zone_side *side)
{
    return side->share < 1.0 / 3;
}

static bool is_usual(const zone_side *side)
{
    return side->share > 2.0 / 3;
}

/* Ticks cut another thread's zones at any point, so its cheapest frames may only hold slivers. A change in the 10th
 * percentile of such a zone counts only where the median agrees. */
static bool is_change_confirmed(const comparison *self, const compared_zone *zone)
{
    if (self->keys == &median_keys || cJSON_IsTrue(json_get(zone->run.row, "is_ticking_thread"))) {
        return true;
    }
    const comparison by_medians = {.percent = self->percent, .keys = &median_keys};
    return judge_per_frame(&by_medians, json_get(zone->base.row, "self_per_frame"),
                           json_get(zone->run.row, "self_per_frame")) == zone->verdict;
}

static void judge_zone(const comparison *self, compared_zone *zone)
{
    const cJSON *base = json_get(zone->base.row, "self_per_frame");
    const cJSON *run = json_get(zone->run.row, "self_per_frame");
    zone->base_ns = amount(base, self->keys->value);
    zone->ns = amount(run, self->keys->value);
    zone->noise_ns = max_i64(noise_floor_ns(&zone->base), noise_floor_ns(&zone->run));
    if (self->lacks_many_zones) {
        zone->verdict = TOO_FEW;
        return;
    }
    if (zone->run.row == NULL) {
        zone->verdict = GONE;
    } else if (zone->base.row == NULL) {
        bool is_costly = zone->run.frames >= MIN_FRAMES && !is_rare(&zone->run) && zone->ns > zone->noise_ns;
        zone->verdict = is_costly && have_surroundings_grown(self, zone) ? SLOWER : NEW;
    } else if (have_enough_frames(self) && is_rare(&zone->base) && is_usual(&zone->run)) {
        /* It costs the typical frame nothing in one run, however long it takes where it does run. */
        zone->base_ns = 0;
        zone->verdict = judge(self, zone->ns, 0, zone->noise_ns);
    } else if (have_enough_frames(self) && is_usual(&zone->base) && is_rare(&zone->run)) {
        zone->ns = 0;
        zone->verdict = judge(self, -zone->base_ns, 0, zone->noise_ns);
    } else if (zone->base.frames < MIN_FRAMES || zone->run.frames < MIN_FRAMES) {
        zone->verdict = TOO_FEW;
    } else {
        zone->noise_ns = max_i64(zone->noise_ns, interval_gap_ns(self, base, run));
        zone->verdict = judge(self, zone->ns - zone->base_ns, zone->base_ns, zone->noise_ns);
        if (zone->verdict != SAME && !is_change_confirmed(self, zone)) {
            zone->verdict = NOISE;
        }
    }
}

/* Where no zone is slower, the frame has a row, for what none of them shows: time outside zones, or many zones that
 * each grew a little. */
static compared_zone judge_whole_frame(const comparison *self)
{
    const cJSON *base = json_get(self->base, "frame_time");
    const cJSON *run = json_get(self->run, "frame_time");
    return (compared_zone){.name = WHOLE_FRAME,
                           .base.frames = amount(self->base, "frames_read"),
                           .run.frames = amount(self->run, "frames_read"),
                           .base_ns = amount(base, self->keys->value),
                           .ns = amount(run, self->keys->value),
                           .noise_ns = max_i64(interval_gap_ns(self, base, run), NOISE_FLOOR_NS),
                           .verdict = judge_frames(self)};
}

static int by_growth(const void *a, const void *b)
{
    const compared_zone *first = a;
    const compared_zone *second = b;
    int64_t first_ns = first->ns - first->base_ns;
    int64_t second_ns = second->ns - second->base_ns;
    if (first_ns != second_ns) {
        return first_ns > second_ns ? -1 : 1;
    }
    return strcmp(first->name, second->name);
}

static cJSON *zone_json(const compared_zone *zone)
{
    const cJSON *row = zone->run.row != NULL ? zone->run.row : zone->base.row;
    cJSON *percent = NULL;
    if (zone->base_ns > 0) {
        percent = json_double(round(1000 * (double)(zone->ns - zone->base_ns) / (double)zone->base_ns) / 10);
    }
    cJSON *json = cJSON_CreateObject();
    json_add(json, "name", json_text(zone->name));
    json_add(json, "verdict", json_text(zone_verdict_names[zone->verdict]));
    json_add(json, "base_ns", json_int(zone->base_ns));
    json_add(json, "ns", json_int(zone->ns));
    json_add(json, "percent", json_or_null(percent));
    json_add(json, "noise_ns", json_int(zone->noise_ns));
    json_add(json, "base_frames", json_int(zone->base.frames));
    json_add(json, "frames", json_int(zone->run.frames));
    json_add(json, "file", json_text(json_get_text(row, "file", NULL)));
    json_add(json, "line", json_or_null(cJSON_Duplicate(json_get(row, "line"), false)));
    return json;
}

static void add_unknowns_of(cJSON *unknowns, const char *label, const cJSON *statistics)
{
    const cJSON *sentences = json_get(statistics, "unknowns");
    const cJSON *sentence;
    cJSON_ArrayForEach (sentence, sentences) {
        add_sentence(unknowns, "%s: %s", label, text_or(cJSON_GetStringValue(sentence), ""));
    }
    if (amount(statistics, "zones_omitted") > 0) {
        add_sentence(unknowns, "%s: Its %" PRId64 " cheapest zones were left out.", label,
                     amount(statistics, "zones_omitted"));
    }
}

static cJSON *unknowns_json(const comparison *self, int64_t compared)
{
    cJSON *unknowns = cJSON_CreateArray();
    if (!have_enough_frames(self)) {
        add_sentence(unknowns,
                     "Nothing was compared: each run needs %d timed frames, and the base has %" PRId64
                     " and this run %" PRId64 ".",
                     MIN_FRAMES, amount(self->base, "frames_read"), amount(self->run, "frames_read"));
    } else if (self->lacks_many_zones) {
        add_sentence(unknowns, "No zone was compared: a run dropped more than %d%% of its zones.", MAX_DROPPED_PERCENT);
    } else if (compared == 0) {
        add_sentence(unknowns, "No zone was compared: none ran in %d frames of both runs.", MIN_FRAMES);
    }
    if (self->keys != &median_keys) {
        add_sentence(unknowns, "The machine was busy, and over a third of a run's frames were preempted. So the 10th "
                               "percentile was compared, and a change to only the slower frames does not show.");
    }
    add_unknowns_of(unknowns, "The base", self->base);
    add_unknowns_of(unknowns, "This run", self->run);
    return unknowns;
}

static cJSON *comparison_json(const comparison *self)
{
    cJSON *slower = cJSON_CreateArray();
    cJSON *zones = cJSON_CreateArray();
    bool has_only_frames = self->index_by_name.count == 0 && !self->lacks_many_zones;
    int64_t compared = 0;
    for (size_t i = 0; i < self->zones.count; i++) {
        const compared_zone *zone = &self->zones.items[i];
        bool is_in_both = zone->base.row != NULL && zone->run.row != NULL;
        compared += (is_in_both || has_only_frames) && zone->verdict != TOO_FEW;
        json_push(zones, zone_json(zone));
        if (zone->verdict == SLOWER) {
            json_push(slower, zone_json(zone));
        }
    }
    cJSON *answer = cJSON_CreateObject();
    json_add(answer, "percent", json_double(self->percent));
    json_add(answer, "percentile", json_int(self->keys == &median_keys ? 50 : 10));
    json_add(answer, "base_frames", cJSON_Duplicate(json_get(self->base, "frames"), true));
    json_add(answer, "frames", cJSON_Duplicate(json_get(self->run, "frames"), true));
    json_add(answer, "compared", json_int(compared));
    json_add(answer, "slower", slower);
    json_add(answer, "zones", zones);
    json_add(answer, "unknowns", unknowns_json(self, compared));
    return answer;
}

cJSON *profile_comparison_arguments(void)
{
    cJSON *arguments = cJSON_CreateObject();
    json_add(arguments, "limit", json_int(PAGE_MAX_LIMIT));
    json_add(arguments, "preemption", cJSON_CreateTrue());
    return arguments;
}

cJSON *profile_compare(const cJSON *base, const cJSON *run, double percent, failure *why)
{
    comparison self = {.base = base, .run = run, .percent = percent, .keys = &median_keys};
    if (max_i64(amount(base, "preempted_percent"), amount(run, "preempted_percent")) > MAX_PREEMPTED_PERCENT) {
        self.keys = &p10_keys;
    }
    cJSON *answer = NULL;
    if (add_zones(&self, base) && add_zones(&self, run)) {
        bool is_explained = false;
        for (size_t i = 0; i < self.zones.count; i++) {
            judge_zone(&self, &self.zones.items[i]);
            is_explained |= self.zones.items[i].verdict == SLOWER;
        }
        if (is_explained || ARRAY_PUSH(&self.zones, judge_whole_frame(&self))) {
            qsort(self.zones.items, self.zones.count, sizeof *self.zones.items, by_growth);
            answer = comparison_json(&self);
        }
    }
    if (answer == NULL) {
        fail_out_of_memory(why);
    }
    ARRAY_FREE(&self.zones);
    map_free(&self.index_by_name);
    return answer;
}
