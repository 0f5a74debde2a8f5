/* Collects the frames that a comparison had to leave out, and why. An answer with any such doubt has `is_sure`
 * false. */
#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/features/trace/diff.h"

#include <inttypes.h>

enum { MAX_LISTED_RANGES = 100, MAX_NAMED_RANGES = 4 };

/* Each `words` is followed by a list of frames. */
static const struct {
    const char *name;
    const char *words;
} reasons[DOUBT_REASON_COUNT] = {
    [DOUBT_DROPPED] = {"dropped", "records were dropped in"},
    [DOUBT_SWITCHED_OFF] = {"switched_off", "the trace was switched off in"},
    [DOUBT_UNREADABLE] = {"unreadable", "unreadable records were dropped in"},
    [DOUBT_CUT] = {"cut", "the size cap has cut away the trace of"},
    [DOUBT_UNTRACED] = {"untraced", "the world ran on with no trace in"},
    [DOUBT_OPEN_STAGE] = {"open_stage", "an open stage kept values from being compared in"},
    [DOUBT_UNFINISHED] = {"unfinished", "no tick ended"},
    [DOUBT_ONE_RUN_ONLY] = {"one_run_only", "there is no match in the other run for"},
};

/* Extends `range` by `next`. Returns false unless `next` begins within the range or right after it. */
static bool join_range(frame_range *range, frame_range next)
{
    if (next.first < range->first || (next.first > range->last && next.first - 1 != range->last)) {
        return false;
    }
    range->last = max_i64(range->last, next.last);
    return true;
}

void diff_add_doubt(comparison *self, int side, doubt_reason reason, int64_t first_frame, int64_t last_frame)
{
    const frame_range *asked = &self->asked[side];
    frame_range range = {max_i64(first_frame, asked->first), min_i64(last_frame, asked->last)};
    if (range.first > range.last) {
        return;
    }
    frame_ranges *ranges = &self->doubts[side][reason];
    bool is_joined = ranges->count > 0 && join_range(&ranges->items[ranges->count - 1], range);
    if (!is_joined && !ARRAY_PUSH(ranges, range)) {
        fail_out_of_memory(&self->readers[side].file->failure);
    }
}

static int compare_ranges(const void *a, const void *b)
{
    int64_t first = ((const frame_range *)a)->first;
    int64_t second = ((const frame_range *)b)->first;
    return (first > second) - (first < second);
}

static void sort_and_join(frame_ranges *ranges)
{
    if (ranges->count > 1) {
        qsort(ranges->items, ranges->count, sizeof *ranges->items, compare_ranges);
        size_t last = 0;
        for (size_t i = 1; i < ranges->count; i++) {
            if (!join_range(&ranges->items[last], ranges->items[i])) {
                ranges->items[++last] = ranges->items[i];
            }
        }
        ranges->count = last + 1;
    }
}

/* Adds a doubt for each row, whose two columns are a range's ends, or NULL for no range. */
static void add_ranges(comparison *self, int side, doubt_reason reason, sqlite3_stmt *row)
{
    while (db_next(self->readers[side].file, row)) {
        if (sqlite3_column_type(row, 0) != SQLITE_NULL) {
            int64_t a = sqlite3_column_int64(row, 0);
            int64_t b = sqlite3_column_int64(row, 1);
            diff_add_doubt(self, side, reason, min_i64(a, b), max_i64(a, b));
        }
    }
}

void diff_find_losses(comparison *self, int side)
{
    db *file = self->readers[side].file;
    db_value world = db_int(self->readers[side].world_id);
    /* A rollback within a gap takes its frames outside those of its two ends. */
    const char *gaps = "SELECT min(coalesce(min(f.frame), g.last_frame - g.last_tick + g.first_tick), g.last_frame),"
                       " max(coalesce(max(f.frame), g.last_frame), g.last_frame) FROM trace_gaps g"
                       " LEFT JOIN frames f ON f.world_id = ?1 AND f.tick BETWEEN g.first_tick AND g.last_tick"
                       " WHERE g.world_id = ?1 AND (g.reason = ?2) = ?3 GROUP BY g.id";
    add_ranges(self, side, DOUBT_DROPPED, DB_QUERY(file, gaps, world, db_int(GAP_SWITCHED_OFF), db_int(false)));
    add_ranges(self, side, DOUBT_SWITCHED_OFF, DB_QUERY(file, gaps, world, db_int(GAP_SWITCHED_OFF), db_int(true)));
    /* Nothing is known of an unreadable record, not even its time. */
    add_ranges(self, side, DOUBT_UNREADABLE,
               DB_QUERY(file,
                        "SELECT min(frame), max(frame) FROM trace_frames"
                        " WHERE world_id = ? AND EXISTS (SELECT 1 FROM drops WHERE kind = 0)",
                        world));
    add_ranges(self, side, DOUBT_CUT,
               DB_QUERY(file,
                        "SELECT frame - max(tick, 1), frame - 1 FROM"
                        " (SELECT * FROM trace_frames WHERE world_id = ? ORDER BY first_step LIMIT 1)"
                        " WHERE first_step > 1 AND EXISTS (SELECT 1 FROM cuts WHERE part = 'writes')",
                        world));
    /* A game that is killed with the trace off has not recorded that gap. A trim can end between a frame's start
     * and its first step. */
    add_ranges(self, side, DOUBT_UNTRACED,
               DB_QUERY(file,
                        "SELECT min(frame), max(frame) FROM frames WHERE world_id = ?1 AND tick > max("
                        "  (SELECT tick FROM trace_frames WHERE world_id = ?1 ORDER BY first_step DESC LIMIT 1)"
                        "   + (SELECT ended IS 'trimmed' FROM session),"
                        "  (SELECT coalesce(max(last_tick), 0) FROM trace_gaps WHERE world_id = ?1))",
                        world));
}

/* Returns how many of the sorted ranges to report. Once a difference is found, only earlier frames can hide an earlier
 * one, and frames that one run lacks hide none. */
static size_t count_that_matter(const comparison *self, int side, doubt_reason reason)
{
    const frame_ranges *ranges = &self->doubts[side][reason];
    if (self->found.count == 0) {
        return ranges->count;
    }
    size_t count = 0;
    while (reason != DOUBT_ONE_RUN_ONLY && count < ranges->count &&
           ranges->items[count].first < self->found.passes[side]->row.frame) {
        count++;
    }
    return count;
}

static void append_ranges(buffer *out, const frame_range *ranges, size_t count)
{
    buffer_append_text(out, count == 1 && ranges->first == ranges->last ? "frame " : "frames ");
    for (size_t i = 0; i < count && i < MAX_NAMED_RANGES; i++) {
        buffer_printf(out, "%s%" PRId64, list_separator(i, count), ranges[i].first);
        if (ranges[i].last != ranges[i].first) {
            buffer_printf(out, " to %" PRId64, ranges[i].last);
        }
    }
    if (count > MAX_NAMED_RANGES) {
        buffer_append_text(out, " and later ones");
    }
}

static bool describe_doubt(const comparison *self, int side, doubt_reason reason, const char *side_name, cJSON *answer)
{
    const frame_range *ranges = self->doubts[side][reason].items;
    size_t count = count_that_matter(self, side, reason);
    if (count == 0) {
        return false;
    }
    for (size_t i = 0; i < count && i < MAX_LISTED_RANGES; i++) {
        cJSON *entry = json_push(json_get(answer, "not_compared"), cJSON_CreateObject());
        json_add(entry, "run", json_text(side == 0 ? "a" : "b"));
        json_add(entry, "reason", json_text(reasons[reason].name));
        json_add(entry, "first_frame", json_int(ranges[i].first));
        /* The last entry of a full list also covers the ranges that have no room. */
        size_t last = i + 1 < MAX_LISTED_RANGES ? i : count - 1;
        json_add(entry, "last_frame", json_int(ranges[last].last));
    }
    buffer note = {0};
    buffer_printf(&note, "This cannot be sure: in %s, %s ", side_name, reasons[reason].words);
    append_ranges(&note, ranges, count);
    if (reason != DOUBT_ONE_RUN_ONLY) {
        buffer_append_text(&note, self->found.count > 0 ? ", and the runs may have parted there"
                                                        : ", and the runs may differ there");
    }
    buffer_append_char(&note, '.');
    json_push(json_get(answer, "notes"), json_text(buffer_text(&note)));
    buffer_free(&note);
    return true;
}

void diff_describe_doubts(comparison *self, const diff_side sides[2], cJSON *answer)
{
    bool is_sure = self->found.count > 0 || !self->has_unshared_fields;
    json_add(answer, "not_compared", cJSON_CreateArray());
    for (int reason = 0; reason < DOUBT_REASON_COUNT; reason++) {
        for (int side = 0; side < 2; side++) {
            sort_and_join(&self->doubts[side][reason]);
            is_sure &= !describe_doubt(self, side, (doubt_reason)reason, sides[side].name, answer);
        }
    }
    json_add(answer, "is_sure", cJSON_CreateBool(is_sure));
}
