/* The timeline as a track: counts in buckets for each lane, the spans long enough to see, and the markers. */
#include "query/timeline_filter.h"

#include <inttypes.h>

enum { DEFAULT_BUCKETS = 500, MAX_LANES = 512, MAX_SPANS = 2000, MAX_MARKERS = 500, MAX_LABEL_CHARACTERS = 200 };

typedef struct bucket {
    uint64_t by_severity[4];
} bucket;

typedef struct track {
    int shift;
    int64_t first_bucket;
    size_t bucket_count;
    size_t *row_by_lane; /* a row of the track is a world's source */
    bucket **rows;       /* each made when first needed */
    size_t rows_made;
    bool has_omitted;
} track;

static bool add_point(const summary_point *point, int64_t seq, void *user)
{
    (void)seq;
    track *self = user;
    bucket **row = &self->rows[self->row_by_lane[summary_key_lane(point->key)]];
    if (*row == NULL && self->rows_made < MAX_LANES) {
        *row = calloc(self->bucket_count, sizeof **row);
        self->rows_made++;
    }
    uint64_t index = (uint64_t)(point->time_ns >> self->shift) - (uint64_t)self->first_bucket;
    if (*row != NULL && index < self->bucket_count) {
        (*row)[index].by_severity[summary_key_severity(point->key)] += point->count;
    }
    self->has_omitted |= *row == NULL;
    return true;
}

/* Written as text, since a cJSON item for each number would cost more than the rest of the query. */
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

/* A row is known by the lowest lane of its source. */
static void group_lanes(track *self, const timeline_filter *filter)
{
    sqlite3_stmt *lane = DB_QUERY(
        filter->file, "SELECT id, min(id) OVER (PARTITION BY world_id, source) FROM lanes WHERE id BETWEEN 1 AND ?",
        db_int((int64_t)filter->lanes.count - 1));
    while (db_next(filter->file, lane)) {
        size_t count = filter->lanes.count;
        self->row_by_lane[(size_t)sqlite3_column_int64(lane, 0) % count] =
            (size_t)sqlite3_column_int64(lane, 1) % count;
    }
}

static void add_lanes(track *self, timeline_filter *filter, const cJSON *arguments, cJSON *reply)
{
    cJSON *lanes = json_add(reply, "lanes", cJSON_CreateArray());
    self->row_by_lane = calloc(filter->lanes.count + 1, sizeof *self->row_by_lane);
    self->rows = calloc(filter->lanes.count + 1, sizeof(bucket *));
    if (self->row_by_lane == NULL || self->rows == NULL) {
        fail_out_of_memory(&filter->file->failure);
    } else {
        group_lanes(self, filter);
        if (!timeline_walk(filter, self->shift, add_point, self)) {
            timeline_add_rest(filter, arguments, reply);
        }
        for (size_t id = 0; id < filter->lanes.count; id++) {
            if (self->rows[id] != NULL) {
                cJSON *lane =
                    json_push(lanes, DB_OBJECT(filter->file, "SELECT world_id, source FROM lanes WHERE id = ?",
                                               db_int((int64_t)id)));
                json_add(lane, "start_ns", json_int(self->first_bucket * (INT64_C(1) << self->shift)));
                json_add(lane, "buckets", buckets_json(self, self->rows[id]));
                free(self->rows[id]);
            }
        }
    }
    json_add(reply, "lanes_omitted", cJSON_CreateBool(self->has_omitted));
    free(self->row_by_lane);
    free((void *)self->rows);
}

/* A span of one scale that reaches into the range began at most twice its least length before, so each scale is
 * one short stretch of the index. */
static void add_spans(const track *self, timeline_filter *filter, const cJSON *arguments, cJSON *reply)
{
    cJSON *spans = json_add(reply, "spans", cJSON_CreateArray());
    int64_t from_ns = argument_from_ns(arguments);
    int64_t room = json_get(arguments, "after_id") == NULL ? MAX_SPANS + 1 : 0;
    for (int scale = TIMELINE_RUNNING_SCALE; scale >= self->shift && room > 0; scale--) {
        sqlite3_stmt *span = DB_QUERY(
            filter->file,
            "SELECT p.seq, l.world_id, l.source, l.category, t.severity AS \"severity:severity\", substr(t.text, 1, "
            "?7) AS text, p.begin_ns, p.end_ns"
            " FROM timeline_spans p CROSS JOIN timeline t ON t.seq = p.seq CROSS JOIN lanes l ON l.id = t.lane_id"
            " WHERE p.scale = ?2 AND p.begin_ns >= ?3 AND p.begin_ns < ?5 AND coalesce(p.end_ns >= ?4, 1)"
            " AND (" SQL_FILTER_ACCEPTS("t.text") " OR " SQL_FILTER_ACCEPTS("p.end_text") ") LIMIT ?6",
            db_pointer(filter), db_int(scale), db_int(scale < 60 ? from_ns - (INT64_C(2) << scale) : INT64_MIN),
            db_int(from_ns), db_int(argument_to_ns(arguments)), db_int(room), db_int(MAX_LABEL_CHARACTERS));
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
    int64_t last_ns = to_ns > from_ns ? to_ns - 1 : from_ns;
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
    add_lanes(&self, &filter, arguments, reply);
    add_spans(&self, &filter, arguments, reply);
    add_markers(file, arguments, reply);
    timeline_filter_close(&filter);
    return reply;
}
