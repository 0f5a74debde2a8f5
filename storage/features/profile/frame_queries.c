/* Finds a world's frames, and answers for their lengths: the strip, the median and the longest. */
#include "storage/base/numbers.h"
#include "storage/features/profile/frame_lengths.h"
#include "storage/features/profile/profile_query.h"

#include <math.h>

enum { DEFAULT_BUCKETS = 500, DEFAULT_WORST = 10, SUMMARY_WORST = 5, MEDIAN_SAMPLES = 101, MAX_EXACT_FRAMES = 1024 };

#define FRAMES "SELECT tick, frame, begin_ns, end_ns FROM frames WHERE world_id = ?1 "

/* A damaged file can hold any numbers, so they are clamped to where their differences cannot overflow. */
static bool read_frame(db *file, sqlite3_stmt *row, timed_frame *frame)
{
    if (!db_next(file, row)) {
        return false;
    }
    frame->tick = clamp_i64(sqlite3_column_int64(row, 0), -QUERY_MAX_ID, QUERY_MAX_ID);
    frame->number = sqlite3_column_int64(row, 1);
    frame->begin_ns = clamp_i64(sqlite3_column_int64(row, 2), -QUERY_MAX_TIME_NS, QUERY_MAX_TIME_NS);
    frame->end_ns = clamp_i64(sqlite3_column_int64(row, 3), frame->begin_ns, QUERY_MAX_TIME_NS);
    return true;
}

static bool find_frame(const profile_query *self, const char *sql, int64_t key, timed_frame *frame)
{
    return read_frame(self->file, DB_QUERY(self->file, sql, db_int(self->world_id), db_int(key)), frame);
}

bool frame_of_tick(const profile_query *self, int64_t tick, timed_frame *frame)
{
    return find_frame(self, FRAMES "AND tick = ?2", tick, frame);
}

static bool first_frame_ending_after(const profile_query *self, int64_t time_ns, timed_frame *frame)
{
    return find_frame(self, FRAMES "AND end_ns > ?2 ORDER BY end_ns LIMIT 1", time_ns, frame);
}

bool frame_at_time(const profile_query *self, int64_t time_ns, timed_frame *frame)
{
    return first_frame_ending_after(self, time_ns, frame) && frame->begin_ns <= time_ns;
}

cJSON *frame_json(const timed_frame *frame)
{
    cJSON *json = cJSON_CreateObject();
    json_add(json, "frame", json_int(frame->number));
    json_add(json, "tick", json_int(frame->tick));
    json_add(json, "begin_ns", json_int(frame->begin_ns));
    json_add(json, "end_ns", json_int(frame->end_ns));
    json_add(json, "duration_ns", json_int(frame_duration_ns(frame)));
    return json;
}

/* ---- Quantiles ---- */

/* How far a fine histogram's quantile may be from the true one. */
static int64_t quantile_error_ns(int64_t value_ns)
{
    return (value_ns >> (HISTOGRAM_FINE + 1)) + 1;
}

/* Adds a quantile and its 99% confidence interval. The share of values below the true quantile is binomial, whatever
 * their distribution. The interval also covers the histogram's own error. */
static void add_quantile(cJSON *json, const histogram *times, double fraction, const quantile_keys *keys)
{
    const double z_99 = 2.576;
    double reach = z_99 * sqrt(fraction * (1 - fraction) / (double)times->count);
    int64_t low_ns = histogram_quantile(times, fmax(0, fraction - reach), 0);
    int64_t high_ns = histogram_quantile(times, fmin(1, fraction + reach), 0);
    json_add(json, keys->value, json_int(histogram_quantile(times, fraction, 0)));
    json_add(json, keys->low, json_int(max_i64(low_ns - quantile_error_ns(low_ns), times->min_ns)));
    json_add(json, keys->high, json_int(min_i64(high_ns + quantile_error_ns(high_ns), times->max_ns)));
}

const quantile_keys median_keys = {"median_ns", "low_ns", "high_ns"};
const quantile_keys p10_keys = {"p10_ns", "p10_low_ns", "p10_high_ns"};

cJSON *per_frame_json(const histogram *times)
{
    if (times->count <= 0) {
        return cJSON_CreateNull();
    }
    cJSON *json = cJSON_CreateObject();
    json_add(json, "count", json_int(times->count));
    add_quantile(json, times, 0.5, &median_keys);
    add_quantile(json, times, 0.1, &p10_keys);
    json_add(json, "p99_ns", json_int(histogram_quantile(times, 0.99, 0)));
    json_add(json, "max_ns", json_int(times->max_ns));
    return json;
}

/* The histogram's error would show a game that holds 16.67 ms as over or under its budget. So within that error, the
 * median is taken from the frames themselves: from all of them, or from an even sample of many. */
static int64_t median_frame_ns(const profile_query *self, const frame_lengths *lengths, int64_t from_ns)
{
    int64_t rough_ns = histogram_quantile(&lengths->durations, 0.5, 0);
    int64_t durations_ns[MAX_EXACT_FRAMES];
    size_t count = 0;
    timed_frame frame;
    if (!first_frame_ending_after(self, from_ns, &frame)) {
        return rough_ns;
    }
    /* A frame that is not timed is nearly always the first. */
    int64_t timed_count = lengths->durations.count;
    int64_t first_tick = frame.tick + (lengths->count > timed_count ? 1 : 0);
    if (timed_count <= MAX_EXACT_FRAMES) {
        sqlite3_stmt *row = DB_QUERY(self->file, FRAMES "AND tick >= ?2 ORDER BY tick LIMIT ?3", db_int(self->world_id),
                                     db_int(first_tick), db_int(timed_count));
        while (count < MAX_EXACT_FRAMES && read_frame(self->file, row, &frame)) {
            durations_ns[count++] = frame_duration_ns(&frame);
        }
    } else {
        for (int64_t i = 0; i < MEDIAN_SAMPLES; i++) {
            if (frame_of_tick(self, first_tick + timed_count / MEDIAN_SAMPLES * i, &frame)) {
                durations_ns[count++] = frame_duration_ns(&frame);
            }
        }
    }
    if (count == 0) {
        return rough_ns;
    }
    qsort(durations_ns, count, sizeof *durations_ns, compare_i64);
    int64_t median_ns = durations_ns[(count - 1) / 2];
    return llabs(median_ns - rough_ns) <= quantile_error_ns(rough_ns) ? median_ns : rough_ns;
}

/* It is exact where it is among the longest frames. */
static int64_t p99_frame_ns(const frame_lengths *lengths)
{
    size_t longer_count = (size_t)(lengths->durations.count / 100);
    if (longer_count < lengths->worst_count) {
        return lengths->worst[longer_count].duration_ns;
    }
    return histogram_quantile(&lengths->durations, 0.99, 0);
}

static cJSON *summary_json(const profile_query *self, const frame_lengths *lengths, int64_t from_ns, size_t worst_count)
{
    bool has_times = lengths->durations.count > 0;
    int64_t p99_ns = p99_frame_ns(lengths);
    cJSON *json = cJSON_CreateObject();
    json_add(json, "count", json_int(lengths->count));
    json_add(json, "median_ns", json_int_if(has_times, min_i64(median_frame_ns(self, lengths, from_ns), p99_ns)));
    json_add(json, "p99_ns", json_int_if(has_times, p99_ns));
    json_add(json, "max_ns", json_int_if(has_times, lengths->durations.max_ns));
    cJSON *worst = json_add(json, "worst", cJSON_CreateArray());
    for (size_t i = 0; i < min_size(worst_count, lengths->worst_count); i++) {
        timed_frame frame;
        if (frame_of_tick(self, lengths->worst[i].tick, &frame)) {
            json_push(worst, frame_json(&frame));
        }
    }
    return json;
}

cJSON *frames_summary_json(const profile_query *self, int64_t from_ns, int64_t to_ns, cJSON **spread)
{
    frame_lengths lengths = {0};
    frame_lengths_in(self->file, self->world_id, from_ns, to_ns, 0, &lengths);
    cJSON *json = summary_json(self, &lengths, from_ns, SUMMARY_WORST);
    if (spread != NULL) {
        *spread = per_frame_json(&lengths.durations);
    }
    frame_lengths_free(&lengths);
    return json;
}

/* ---- The strip ---- */

/* It is exact where those frames are all among the longest. Otherwise a frame within the histogram's error of the
 * budget does not count. */
static int64_t count_longer_than(const frame_lengths *lengths, int64_t budget_ns)
{
    int64_t among_worst = 0;
    for (size_t i = 0; i < lengths->worst_count; i++) {
        among_worst += lengths->worst[i].duration_ns > budget_ns;
    }
    if (among_worst < FRAME_LENGTHS_WORST) {
        return among_worst;
    }
    const histogram *durations = &lengths->durations;
    int64_t count = 0;
    for (unsigned i = 0; i < durations->bucket_count; i++) {
        if (histogram_bucket_floor(durations, durations->first_bucket + i) > budget_ns) {
            count += durations->counts[i];
        }
    }
    return max_i64(count, among_worst);
}

static cJSON *strip_json(profile_query *self)
{
    /* The frame that reaches past the range's end is on screen too. */
    timed_frame frame;
    if (self->from_ns < self->to_ns && frame_at_time(self, self->to_ns - 1, &frame)) {
        self->to_ns = frame.end_ns;
    }
    frame_lengths lengths = {0};
    frame_lengths_in(self->file, self->world_id, self->from_ns, self->to_ns,
                     json_get_int(self->arguments, "buckets", DEFAULT_BUCKETS), &lengths);
    size_t worst_count = (size_t)json_get_int(self->arguments, "worst", DEFAULT_WORST);
    int64_t budget_ns = json_get_int(self->arguments, "budget_ns", 0);
    cJSON *json = summary_json(self, &lengths, self->from_ns, worst_count);
    json_add(json, "world_id", json_int(self->world_id));
    json_add(json, "over_budget", json_int_if(budget_ns > 0, count_longer_than(&lengths, budget_ns)));
    cJSON *buckets = json_add(json, "buckets", cJSON_CreateArray());
    for (size_t i = 0; i < lengths.strip.count; i++) {
        const frame_run *run = &lengths.strip.items[i];
        if (run->timed_count > 0) {
            frame = (timed_frame){run->worst_tick, run->worst_frame, run->worst_begin_ns,
                                  run->worst_begin_ns + run->max_ns};
            cJSON *bucket = json_push(buckets, cJSON_CreateObject());
            json_add(bucket, "begin_ns", json_int(run->begin_ns));
            json_add(bucket, "end_ns", json_int(run->end_ns));
            json_add(bucket, "count", json_int(run->count));
            json_add(bucket, "mean_ns", json_int(run->sum_ns / run->timed_count));
            json_add(bucket, "longest", frame_json(&frame));
        }
    }
    frame_lengths_free(&lengths);
    return json;
}

cJSON *query_frame_strip(db *file, const cJSON *arguments)
{
    return profile_query_run(file, arguments, strip_json);
}
