/* A summary covers 512 * 4^level ticks of a world: their strip in 64 runs, their histogram and their worst frames. It
 * is made once they have all ended, by the same function that answers a query, from the summaries below it. */
#include "storage/features/profile/frame_lengths.h"

#include "storage/base/numbers.h"
#include "storage/features/profile/zone_store.h"

enum { LEAF_TICKS = 512, RUNS_PER_SUMMARY = 64, MAX_LEVEL = 11 };

static int64_t ticks_of_level(int64_t level)
{
    return LEAF_TICKS * tree_span(level);
}

typedef struct collector {
    db *file;
    int64_t world_id;
    bool wants_strip;
    frame_lengths *out;
} collector;

static void offer_worst(frame_lengths *self, frame_length frame)
{
    size_t at = self->worst_count;
    for (; at > 0 && self->worst[at - 1].duration_ns < frame.duration_ns; at--) {
        if (at < FRAME_LENGTHS_WORST) {
            self->worst[at] = self->worst[at - 1];
        }
    }
    if (at < FRAME_LENGTHS_WORST) {
        self->worst[at] = frame;
        self->worst_count = min_size(self->worst_count + 1, FRAME_LENGTHS_WORST);
    }
}

static void add_run(const collector *self, const frame_run *run)
{
    frame_lengths *out = self->out;
    out->count += run->count;
    if (!self->wants_strip) {
        return;
    }
    frame_run *last = out->strip.count > 0 ? &out->strip.items[out->strip.count - 1] : NULL;
    if (last == NULL || last->first_tick / out->ticks_per_run != run->first_tick / out->ticks_per_run) {
        if (!ARRAY_PUSH(&out->strip, *run)) {
            fail_out_of_memory(&self->file->failure);
        }
        return;
    }
    last->end_ns = run->end_ns;
    last->count += run->count;
    last->timed_count += run->timed_count;
    add_wrapping(&last->sum_ns, run->sum_ns);
    if (run->max_ns > last->max_ns) {
        last->max_ns = run->max_ns;
        last->worst_tick = run->worst_tick;
        last->worst_frame = run->worst_frame;
        last->worst_begin_ns = run->worst_begin_ns;
    }
}

static void add_frames(const collector *self, int64_t first_tick, int64_t last_tick)
{
    sqlite3_stmt *row = DB_QUERY(
        self->file,
        "SELECT tick, begin_ns, end_ns, frame FROM frames WHERE world_id = ? AND tick BETWEEN ? AND ? ORDER BY tick",
        db_int(self->world_id), db_int(first_tick), db_int(last_tick));
    while (db_next(self->file, row)) {
        frame_run run = {.first_tick = sqlite3_column_int64(row, 0), .count = 1};
        run.begin_ns = clamp_i64(sqlite3_column_int64(row, 1), 0, ZONE_MAX_TIME_NS);
        run.end_ns = clamp_i64(sqlite3_column_int64(row, 2), run.begin_ns, ZONE_MAX_TIME_NS);
        if (run.first_tick > 0 && run.begin_ns < run.end_ns) {
            run.timed_count = 1;
            run.sum_ns = run.max_ns = run.end_ns - run.begin_ns;
            run.worst_tick = run.first_tick;
            run.worst_frame = sqlite3_column_int64(row, 3);
            run.worst_begin_ns = run.begin_ns;
            offer_worst(self->out, (frame_length){run.first_tick, run.max_ns});
            if (!histogram_add(&self->out->durations, run.max_ns)) {
                fail_out_of_memory(&self->file->failure);
            }
        }
        add_run(self, &run);
    }
}

/* ---- The packed form ---- */

/* Ticks count from the summary's first. A run's beginning is stored as its distance from the previous run's end, and
 * its sum as its distance from its length, since both are usually 0. Either can be negative. */
static void pack(const frame_lengths *self, int64_t first_tick, buffer *out)
{
    histogram_encode(&self->durations, out);
    buffer_append_varint(out, self->worst_count);
    for (size_t i = 0; i < self->worst_count; i++) {
        packed_append_number(out, self->worst[i].tick - first_tick);
        packed_append_number(out, self->worst[i].duration_ns);
    }
    frame_run previous = {.first_tick = first_tick};
    for (size_t i = 0; i < self->strip.count; previous = self->strip.items[i++]) {
        const frame_run *run = &self->strip.items[i];
        packed_append_number(out, run->first_tick - previous.first_tick);
        packed_append_number(out, run->begin_ns - previous.end_ns);
        packed_append_number(out, run->end_ns - run->begin_ns);
        packed_append_number(out, run->count);
        packed_append_number(out, run->timed_count);
        buffer_append_varint(out, (uint64_t)(run->end_ns - run->begin_ns) - (uint64_t)run->sum_ns);
        if (run->timed_count > 0) {
            packed_append_number(out, run->max_ns);
            packed_append_number(out, run->worst_tick - run->first_tick);
            buffer_append_varint(out, (uint64_t)run->worst_frame - (uint64_t)run->worst_tick);
            packed_append_number(out, run->worst_begin_ns - run->begin_ns);
        }
    }
}

static int64_t read_ticks(bytes *in)
{
    uint64_t ticks = bytes_varint(in);
    in->failed |= ticks > UINT32_MAX;
    return (uint32_t)ticks;
}

static int64_t read_time_after(bytes *in, int64_t time_ns)
{
    add_wrapping(&time_ns, (int64_t)bytes_varint(in));
    return clamp_i64(time_ns, 0, ZONE_MAX_TIME_NS);
}

static frame_run read_run(bytes *in, const frame_run *previous)
{
    frame_run run = {.first_tick = previous->first_tick + read_ticks(in)};
    run.begin_ns = read_time_after(in, previous->end_ns);
    run.end_ns = read_time_after(in, run.begin_ns);
    run.count = read_ticks(in);
    run.timed_count = read_ticks(in);
    run.sum_ns = (int64_t)((uint64_t)(run.end_ns - run.begin_ns) - bytes_varint(in));
    if (run.timed_count > 0) {
        run.max_ns = packed_number(in);
        run.worst_tick = run.first_tick + read_ticks(in);
        run.worst_frame = (int64_t)((uint64_t)run.worst_tick + bytes_varint(in));
        run.worst_begin_ns = read_time_after(in, run.begin_ns);
    }
    return run;
}

static void add_packed(const collector *self, int64_t first_tick, bytes in)
{
    if (!histogram_add_encoded(&self->out->durations, &in)) {
        fail_out_of_memory(&self->file->failure);
    }
    for (int64_t left = packed_number(&in); left > 0 && !in.failed; left--) {
        int64_t tick = first_tick + read_ticks(&in);
        offer_worst(self->out, (frame_length){tick, packed_number(&in)});
    }
    for (frame_run run = {.first_tick = first_tick}; in.left > 0 && !in.failed;) {
        run = read_run(&in, &run);
        add_run(self, &run);
    }
    if (in.failed) {
        packed_fail_corrupt(self->file);
    }
}

/* ---- Queries ---- */

/* Uses the highest summaries that lie within the ticks and are fine enough, and the frames themselves between those. */
static void collect(const collector *self, int64_t tick, int64_t last_tick)
{
    db *file = self->file;
    int64_t max_ticks = self->wants_strip ? self->out->ticks_per_run * RUNS_PER_SUMMARY : INT64_MAX;
    while (tick <= last_tick && max_ticks >= LEAF_TICKS) {
        sqlite3_stmt *row =
            DB_QUERY(file,
                     "SELECT first_tick, level, summary FROM frame_summaries WHERE world_id = ?1"
                     " AND first_tick BETWEEN ?2 AND ?3 AND 512 << 2 * level <= min(?4, ?3 + 1 - first_tick)"
                     " AND level BETWEEN 0 AND 11 ORDER BY first_tick, level DESC LIMIT 1",
                     db_int(self->world_id), db_int(tick), db_int(last_tick), db_int(max_ticks));
        if (!db_next(file, row)) {
            break;
        }
        int64_t first_tick = clamp_i64(sqlite3_column_int64(row, 0), tick, last_tick);
        if (first_tick > tick) {
            add_frames(self, tick, first_tick - 1);
        }
        add_packed(self, first_tick, db_column_bytes(row, 2));
        tick = first_tick + ticks_of_level(clamp_i64(sqlite3_column_int64(row, 1), 0, MAX_LEVEL));
        sqlite3_reset(row);
    }
    add_frames(self, tick, last_tick);
}

_Static_assert(LEAF_TICKS == 512 && MAX_LEVEL == 11, "collect's query has these numbers");

/* Returns -1 where the query has no row. */
static int64_t read_tick(db *file, sqlite3_stmt *row)
{
    int64_t tick = db_next(file, row) ? clamp_i64(sqlite3_column_int64(row, 0), 0, UINT32_MAX) : -1;
    sqlite3_reset(row);
    return tick;
}

void frame_lengths_in(db *file, int64_t world_id, int64_t from_ns, int64_t to_ns, int64_t max_runs, frame_lengths *out)
{
    *out = (frame_lengths){.durations.precision = HISTOGRAM_FINE, .ticks_per_run = 1};
    int64_t first_tick = read_tick(
        file, DB_QUERY(file, "SELECT tick FROM frames WHERE world_id = ? AND end_ns > ? ORDER BY end_ns, tick LIMIT 1",
                       db_int(world_id), db_int(from_ns)));
    int64_t last_tick = read_tick(
        file,
        DB_QUERY(file,
                 "SELECT tick FROM frames WHERE world_id = ? AND end_ns <= ? ORDER BY end_ns DESC, tick DESC LIMIT 1",
                 db_int(world_id), db_int(to_ns)));
    if (first_tick < 0 || last_tick < first_tick) {
        return;
    }
    while (max_runs > 0 && (last_tick - first_tick) / out->ticks_per_run >= max_runs) {
        out->ticks_per_run *= 2;
    }
    collect(&(collector){file, world_id, max_runs > 0, out}, first_tick, last_tick);
}

void frame_lengths_free(frame_lengths *self)
{
    histogram_free(&self->durations);
    ARRAY_FREE(&self->strip);
}

/* ---- Summarizing ---- */

static void store_summary(db *file, int64_t world_id, int64_t first_tick, int64_t level)
{
    frame_lengths lengths = {.durations.precision = HISTOGRAM_FINE};
    lengths.ticks_per_run = ticks_of_level(level) / RUNS_PER_SUMMARY;
    collect(&(collector){file, world_id, true, &lengths}, first_tick, first_tick + ticks_of_level(level) - 1);
    buffer packed = {0};
    pack(&lengths, first_tick, &packed);
    if (packed.failed) {
        fail_out_of_memory(&file->failure);
    }
    DB_RUN(file, "INSERT OR REPLACE INTO frame_summaries VALUES (?, ?, ?, ?)", db_int(world_id), db_int(first_tick),
           db_int(level), db_blob(packed.data, packed.size));
    cut_count(file, &frames_part, (int64_t)packed.size);
    buffer_free(&packed);
    frame_lengths_free(&lengths);
}

static void summarize_world(db *file, int64_t world_id)
{
    db_value world = db_int(world_id);
    int64_t last_tick =
        read_tick(file, DB_QUERY(file, "SELECT tick FROM frames WHERE world_id = ? ORDER BY tick DESC LIMIT 1", world));
    int64_t next =
        DB_NUMBER(file, "SELECT (max(first_tick) & 0xFFFFFFFF) + 512 FROM frame_summaries WHERE world_id = ?", world);
    while (next + LEAF_TICKS - 1 <= last_tick && db_ok(file)) {
        /* Ticks with no frames are skipped. */
        int64_t tick = read_tick(
            file, DB_QUERY(file, "SELECT tick FROM frames WHERE world_id = ? AND tick >= ? ORDER BY tick LIMIT 1",
                           world, db_int(next)));
        next = max_i64(next, tick - tick % LEAF_TICKS) + LEAF_TICKS;
        for (int64_t level = 0; level <= MAX_LEVEL && next % ticks_of_level(level) == 0 && next - 1 <= last_tick;
             level++) {
            store_summary(file, world_id, next - ticks_of_level(level), level);
        }
    }
}

void frame_lengths_summarize(db *file, int64_t since_ns)
{
    number_list worlds = {0};
    number_list_read(
        file,
        DB_QUERY(file, "SELECT id FROM worlds WHERE end_ns IS NULL UNION ALL SELECT id FROM worlds WHERE end_ns >= ?",
                 db_int(since_ns)),
        &worlds);
    for (size_t i = 0; i < worlds.count; i++) {
        summarize_world(file, worlds.items[i]);
    }
    ARRAY_FREE(&worlds);
}
