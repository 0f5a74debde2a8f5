/* The timeline as a track: counts in buckets for each lane, the spans long enough to see, and the markers. */
#include "storage/base/numbers.h"
#include "storage/features/timeline/timeline_filter.h"
#include "storage/features/timeline/timeline_queries.h"

#include <inttypes.h>

enum { DEFAULT_BUCKETS = 500, MAX_LANES = 512, MAX_SPANS = 2000, MAX_MARKERS = 500, MAX_LABEL_CHARACTERS = 200 };

typedef struct bucket {
    uint64_t by_severity[4];
} bucket;

/* A row of the track is one source in one world, which that source's lowest lane id stands for. With the argument
 * `by_thread`, it is only what one thread recorded of that. */
typedef struct track_row {
    int64_t lane_id;
    db_value thread;
    bucket *buckets;
} track_row;

typedef struct track {
    timeline_filter *filter;
    int shift; /* A bucket is 2^shift nanoseconds wide. */
    int64_t first_bucket;
    size_t bucket_count;
    track_row rows[MAX_LANES]; /* Each is made when it is first needed. */
    size_t row_count;
    map row_by_source;
    map row_by_thread; /* Maps a lane's id and a thread to what find_row gave for them. */
    map worlds;        /* The worlds that have a row. */
    bool has_omitted;
} track;

/* Returns 1 + the index of the lane's row, or MAX_LANES + 1 if there is no room for it. */
static size_t find_row(track *self, const filter_lane *lane, db_value thread)
{
    db *file = self->filter->file;
    if (self->row_count == MAX_LANES &&
        !map_get(&self->worlds, &lane->world_id, sizeof lane->world_id, &(int64_t){0})) {
        return MAX_LANES + 1;
    }
    sqlite3_stmt *found = DB_QUERY(file, "SELECT world_id || ' ' || quote(?) || ' ' || source FROM lanes WHERE id = ?",
                                   thread, db_int(lane->id));
    const char *key = db_next(file, found) ? db_column_text(found, 0) : "";
    int64_t index = MAX_LANES;
    if (!map_get(&self->row_by_source, key, strlen(key), &index) && self->row_count < MAX_LANES) {
        index = (int64_t)self->row_count++;
        self->rows[index] =
            (track_row){DB_NUMBER(file,
                                  "SELECT min(o.id) FROM lanes l CROSS JOIN lanes o ON o.world_id = l.world_id"
                                  " AND o.kind IN (0, 1, 2) AND o.source = l.source WHERE l.id = ?",
                                  db_int(lane->id)),
                        thread, calloc(self->bucket_count, sizeof(bucket))};
        if (self->rows[index].buckets == NULL || !map_put(&self->row_by_source, key, strlen(key), index) ||
            !map_put(&self->worlds, &lane->world_id, sizeof lane->world_id, 0)) {
            fail_out_of_memory(&file->failure);
        }
    }
    sqlite3_reset(found);
    return (size_t)index + 1;
}

/* Returns what find_row does for the row that a walk is visiting, and remembers it. */
static size_t cached_row(track *self, filter_lane *lane)
{
    if (!self->filter->wants_threads) {
        if (lane->row == 0) {
            lane->row = find_row(self, lane, db_null());
        }
        return lane->row;
    }
    db_value thread = self->filter->visited_thread;
    int64_t key[] = {lane->id, thread.type == DB_INT ? thread.number : INT64_MIN};
    int64_t row;
    if (!map_get(&self->row_by_thread, key, sizeof key, &row)) {
        row = (int64_t)find_row(self, lane, thread);
        if (!map_put(&self->row_by_thread, key, sizeof key, row)) {
            fail_out_of_memory(&self->filter->file->failure);
        }
    }
    return (size_t)row;
}

/* Counts a point in its row's bucket. */
static bool add_point(const summary_point *point, int64_t seq, void *user)
{
    (void)seq;
    track *self = user;
    size_t row = cached_row(self, timeline_filter_lane(self->filter, point->key, INT64_MAX));
    bucket *buckets = row <= MAX_LANES ? self->rows[row - 1].buckets : NULL;
    uint64_t index = (uint64_t)(point->time_ns >> self->shift) - (uint64_t)self->first_bucket;
    if (buckets != NULL && index < self->bucket_count) {
        buckets[index].by_severity[summary_key_severity(point->key)] += point->count;
    }
    self->has_omitted |= buckets == NULL;
    return true;
}

/* Gives four numbers for each bucket that has rows: its index, count, warnings and errors. They are written as text,
 * because a cJSON item for each would cost more than the rest of the query. */
static cJSON *buckets_json(const track *self, const bucket *row)
{
    buffer text = {0};
    for (size_t i = 0; i < self->bucket_count; i++) {
        const uint64_t *counts = row[i].by_severity;
        uint64_t count = counts[0] + counts[1] + counts[2];
        if (count > 0) {
            buffer_printf(&text, "%c%zu,%" PRIu64 ",%" PRIu64 ",%" PRIu64, text.size > 0 ? ',' : '[', i, count,
                          counts[1], counts[2]);
        }
    }
    buffer_append_text(&text, text.size > 0 ? "]" : "[]");
    cJSON *json = text.failed ? NULL : cJSON_CreateRaw(buffer_text(&text));
    buffer_free(&text);
    return json;
}

static int compare_rows(const void *first, const void *second)
{
    const track_row *a = first;
    const track_row *b = second;
    if (a->lane_id == b->lane_id) {
        return (a->thread.number > b->thread.number) - (a->thread.number < b->thread.number);
    }
    return (a->lane_id > b->lane_id) - (a->lane_id < b->lane_id);
}

#define THREAD_OF_ROW \
    "SELECT ?1 AS thread, " SQL_THREAD_NAME("?1", "?2", "l.source") " AS thread_name FROM lanes l WHERE l.id = ?3"

static void add_lanes(track *self, timeline_filter *filter, const cJSON *arguments, cJSON *reply)
{
    cJSON *lanes = json_add(reply, "lanes", cJSON_CreateArray());
    self->filter = filter;
    if (!timeline_walk(filter, self->shift, add_point, self)) {
        timeline_add_rest(filter, arguments, reply);
    }
    qsort(self->rows, self->row_count, sizeof *self->rows, compare_rows);
    for (const track_row *row = self->rows; row < self->rows + self->row_count; row++) {
        if (row->buckets != NULL) {
            cJSON *lane = json_push(lanes, DB_OBJECT(filter->file, "SELECT world_id, source FROM lanes WHERE id = ?",
                                                     db_int(row->lane_id)));
            if (filter->wants_threads) {
                json_merge(lane, DB_OBJECT(filter->file, THREAD_OF_ROW, row->thread,
                                           db_int(argument_from_ns(arguments)), db_int(row->lane_id)));
            }
            json_add(lane, "start_ns", json_int(self->first_bucket * (INT64_C(1) << self->shift)));
            json_add(lane, "buckets", buckets_json(self, row->buckets));
        }
        free(row->buckets);
    }
    json_add(reply, "lanes_omitted", cJSON_CreateBool(self->has_omitted));
    map_free(&self->row_by_source);
    map_free(&self->row_by_thread);
    map_free(&self->worlds);
}

/* clang-format off */
#define SPANS_OF_SCALE \
    "SELECT p.seq, l.world_id, l.source, l.category, t.severity AS \"severity:severity\"," \
    " substr(t.text, 1, ?7) AS text, p.begin_ns, p.end_ns, t.thread, " \
    SQL_THREAD_NAME("t.thread", "t.time_ns", "l.source") " AS thread_name" \
    " FROM timeline_spans p CROSS JOIN timeline t ON t.seq = p.seq CROSS JOIN lanes l ON l.id = t.lane_id" \
    " WHERE p.scale = ?2 AND p.begin_ns >= ?3 AND p.begin_ns < ?5 AND coalesce(p.end_ns >= ?4, 1)" \
    " AND " SQL_SPAN_LASTS("?8") " AND " SQL_FILTER_ACCEPTS_SPAN " LIMIT ?6"
/* clang-format on */

/* Adds the spans that are at least a bucket long, longest first. A span of scale n is shorter than 2^(n+1) ns, which
 * bounds how early it can have begun, so each scale is one short range of the index. */
static void add_spans(const track *self, timeline_filter *filter, const cJSON *arguments, cJSON *reply)
{
    cJSON *spans = json_add(reply, "spans", cJSON_CreateArray());
    int64_t from_ns = argument_from_ns(arguments);
    int64_t room = json_get(arguments, "after_id") == NULL ? MAX_SPANS + 1 : 0;
    int64_t lowest_scale = max_i64(self->shift, timeline_scale(filter->min_duration_ns));
    for (int scale = TIMELINE_RUNNING_SCALE; scale >= lowest_scale && room > 0; scale--) {
        sqlite3_stmt *span = DB_QUERY(filter->file, SPANS_OF_SCALE, db_pointer(filter), db_int(scale),
                                      db_int(scale < 60 ? from_ns - (INT64_C(2) << scale) : INT64_MIN), db_int(from_ns),
                                      db_int(argument_to_ns(arguments)), db_int(room), db_int(MAX_LABEL_CHARACTERS),
                                      db_int(filter->min_duration_ns));
        while (db_next(filter->file, span) && --room > 0) {
            json_push(spans, db_row(span));
        }
    }
    json_add(reply, "spans_omitted", cJSON_CreateBool(room == 0 && cJSON_GetArraySize(spans) > 0));
}

typedef struct marker_list {
    db *file;
    cJSON *markers;
    int count;
} marker_list;

static bool add_marker(const summary_point *point, int64_t seq, void *user)
{
    (void)point;
    marker_list *list = user;
    json_push(list->markers, DB_OBJECT(list->file,
                                       "SELECT t.seq, l.world_id, t.time_ns, substr(t.text, 1, ?) AS text"
                                       " FROM timeline t JOIN lanes l ON l.id = t.lane_id WHERE t.seq = ?",
                                       db_int(MAX_LABEL_CHARACTERS), db_int(seq)));
    return ++list->count < MAX_MARKERS;
}

/* Markers are landmarks, so no filter but the world and the range hides them. */
static void add_markers(db *file, const cJSON *arguments, cJSON *reply)
{
    static const char *const kept[] = {"world", "from", "to", "cleared"};
    cJSON *place = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        json_add(place, kept[i], cJSON_Duplicate(json_get(arguments, kept[i]), true));
    }
    marker_list list = {.file = file, .markers = json_add(reply, "markers", cJSON_CreateArray())};
    timeline_filter filter;
    timeline_filter_open(&filter, file, place, 1u << TIMELINE_MARKER);
    if (json_get(arguments, "after_id") == NULL) {
        timeline_walk(&filter, WALK_EXACT_ROWS, add_marker, &list);
    }
    timeline_filter_close(&filter);
    cJSON_Delete(place);
}

cJSON *query_track(db *file, const cJSON *arguments)
{
    int64_t from_ns = argument_from_ns(arguments);
    int64_t to_ns = argument_to_ns(arguments);
    int64_t last_ns = max_i64(to_ns - 1, from_ns);
    track self = {.shift = bucket_shift(from_ns, to_ns, json_get_int(arguments, "buckets", DEFAULT_BUCKETS))};
    self.first_bucket = from_ns >> self.shift;
    self.bucket_count = (size_t)((last_ns >> self.shift) - self.first_bucket) + 1;

    cJSON *reply = cJSON_CreateObject();
    json_add(reply, "from_ns", json_int(from_ns));
    json_add(reply, "to_ns", json_int(to_ns));
    json_add(reply, "bucket_ns", json_int(INT64_C(1) << self.shift));
    json_add(reply, "next", cJSON_CreateNull());
    json_add(reply, "progress", json_int(1));
    timeline_filter filter;
    timeline_filter_open(&filter, file, arguments, 1u << TIMELINE_EVENT | 1u << TIMELINE_SPAN);
    filter.wants_threads = argument_flag(arguments, "by_thread");
    add_lanes(&self, &filter, arguments, reply);
    add_spans(&self, &filter, arguments, reply);
    add_markers(file, arguments, reply);
    timeline_filter_close(&filter);
    return reply;
}
