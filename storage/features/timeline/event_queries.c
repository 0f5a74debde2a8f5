/* The timeline as a list: its rows, the longest spans, one row, the counts by source, and the names that have been
 * seen. */
#include "storage/base/text.h"
#include "storage/features/stacks/stack_queries.h"
#include "storage/features/timeline/attachments.h"
#include "storage/features/timeline/timeline_filter.h"
#include "storage/features/timeline/timeline_queries.h"
#include "storage/session/id_set.h"

const char *const timeline_kind_names[] = {"event", "marker", "span", NULL};

/* clang-format off */
#define ROW \
    "SELECT t.seq, CASE l.kind WHEN 0 THEN 'event' WHEN 1 THEN 'marker' ELSE 'span' END AS kind," \
    " t.time_ns, t.frame, t.tick, " SQL_PLACE("l.world_id", "t.object", "t.time_ns") ", l.source, l.category," \
    " t.severity AS \"severity:severity\", t.text, s.file, s.line, t.thread, " \
    SQL_THREAD_NAME("t.thread", "t.time_ns", "l.source") " AS thread_name, " \
    SQL_CURSOR("t.time_ns", "t.seq") ", " SQL_EVENT_STACK("t.seq") \
    " FROM timeline t JOIN lanes l ON l.id = t.lane_id LEFT JOIN sites s ON s.id = t.site_id WHERE t.seq = ?"
/* clang-format on */

static cJSON *row_json(db *file, int64_t seq)
{
    cJSON *row = DB_OBJECT(file, ROW, db_int(seq));
    if (strcmp(json_get_text(row, "kind", ""), "span") == 0) {
        json_merge(
            row,
            DB_OBJECT(
                file,
                "SELECT begin_ns, end_ns, end_ns - begin_ns AS duration_ns, end_text FROM timeline_spans WHERE seq = ?",
                db_int(seq)));
    }
    return row;
}

typedef struct found_rows {
    size_t limit;
    ARRAY_OF(int64_t) seqs;
} found_rows;

static bool collect_seq(const summary_point *point, int64_t seq, void *user)
{
    (void)point;
    found_rows *found = user;
    return ARRAY_PUSH(&found->seqs, seq) && found->seqs.count < found->limit;
}

/* Finds a page's seqs through the summaries, and only then reads those rows. */
static cJSON *list_rows(db *file, const cJSON *arguments, const char *key, unsigned kinds)
{
    page paging = page_of(arguments);
    timeline_filter filter;
    timeline_filter_open(&filter, file, arguments, kinds);
    found_rows found = {.limit = (size_t)paging.limit + 1};
    bool is_complete = timeline_walk(&filter, WALK_EXACT_ROWS, collect_seq, &found);
    cJSON *rows = cJSON_CreateArray();
    size_t count = 0;
    for (size_t bytes_taken = 0; count < found.seqs.count && count < found.limit; count++) {
        const cJSON *row = json_push(rows, row_json(file, found.seqs.items[count]));
        bytes_taken += strlen(json_get_text(row, "text", "")) + strlen(json_get_text(row, "end_text", ""));
        /* A page with much text ends early. One more row is still read, to tell whether another page follows. */
        if (bytes_taken > PAGE_MAX_BYTES && count + 2 < found.limit) {
            paging.limit = (int64_t)count + 1;
            found.limit = count + 2;
        }
    }
    cJSON *reply = page_reply(&paging, key, rows);
    json_add(reply, "progress", json_int(1));
    if (!is_complete && count < found.limit) {
        timeline_add_rest(&filter, arguments, reply);
    }
    ARRAY_FREE(&found.seqs);
    timeline_filter_close(&filter);
    return reply;
}

cJSON *query_events(db *file, const cJSON *arguments)
{
    return list_rows(
        file, arguments, "events",
        argument_mask(arguments, "kind", timeline_kind_names, 1u << TIMELINE_EVENT | 1u << TIMELINE_MARKER));
}

cJSON *query_spans(db *file, const cJSON *arguments)
{
    return list_rows(file, arguments, "spans", 1u << TIMELINE_SPAN);
}

/* ---- The longest spans ---- */

/* The index orders spans by scale but not within one, so a whole scale has to be read. This bounds that work. */
enum { MAX_SORTED_SPANS = 500000 };

typedef struct long_span {
    int64_t seq;
    int64_t duration_ns;
} long_span;

typedef struct span_ranking {
    timeline_filter filter;
    size_t limit;
    ARRAY_OF(long_span) spans;
    int64_t least_ns; /* A span that is shorter than this cannot be among the longest. */
    int64_t read_count;
} span_ranking;

static int compare_longest_first(const void *first, const void *second)
{
    const long_span *a = first;
    const long_span *b = second;
    if (a->duration_ns != b->duration_ns) {
        return a->duration_ns > b->duration_ns ? -1 : 1;
    }
    return (a->seq > b->seq) - (a->seq < b->seq);
}

static void keep_longest(span_ranking *self)
{
    if (self->spans.count > 1) {
        qsort(self->spans.items, self->spans.count, sizeof(long_span), compare_longest_first);
    }
    if (self->spans.count >= self->limit) {
        self->spans.count = self->limit;
        self->least_ns = self->spans.items[self->limit - 1].duration_ns + 1;
    }
}

static void rank_scale(span_ranking *self, int scale)
{
    timeline_filter *filter = &self->filter;
    int64_t from_ns = argument_from_ns(filter->arguments);
    int64_t earliest_ns = from_ns;
    if (argument_flag(filter->arguments, "crossing")) {
        earliest_ns = scale < 60 ? from_ns - (INT64_C(2) << scale) : INT64_MIN;
    }
    sqlite3_stmt *row = DB_QUERY(filter->file,
                                 "SELECT seq, begin_ns, end_ns FROM timeline_spans"
                                 " WHERE scale = ? AND begin_ns >= ? AND begin_ns < ? ORDER BY begin_ns",
                                 db_int(scale), db_int(earliest_ns), db_int(argument_to_ns(filter->arguments)));
    while (db_next(filter->file, row) && ++self->read_count <= MAX_SORTED_SPANS) {
        int64_t begin_ns = sqlite3_column_int64(row, 1);
        int64_t end_ns = sqlite3_column_int64(row, 2);
        long_span span = {sqlite3_column_int64(row, 0), (int64_t)((uint64_t)end_ns - (uint64_t)begin_ns)};
        bool is_in_range = begin_ns >= from_ns || end_ns > from_ns;
        if (!is_in_range || span.duration_ns < self->least_ns || span.duration_ns > QUERY_MAX_TIME_NS ||
            !DB_NUMBER(filter->file,
                       "SELECT " SQL_FILTER_ACCEPTS_SPAN
                       " FROM timeline_spans p CROSS JOIN timeline t ON t.seq = p.seq WHERE p.seq = ?2",
                       db_pointer(filter), db_int(span.seq))) {
            continue;
        }
        if (!ARRAY_PUSH(&self->spans, span)) {
            fail_out_of_memory(&filter->file->failure);
        }
        if (self->spans.count >= 2 * self->limit) {
            keep_longest(self);
        }
    }
    keep_longest(self);
}

cJSON *query_longest_spans(db *file, const cJSON *arguments)
{
    span_ranking self = {.limit = (size_t)page_of(arguments).limit};
    timeline_filter_open(&self.filter, file, arguments, 1u << TIMELINE_SPAN);
    self.least_ns = self.filter.min_duration_ns;
    int lowest_scale = timeline_scale(self.least_ns);
    for (int scale = TIMELINE_RUNNING_SCALE - 1;
         scale >= lowest_scale && self.spans.count < self.limit && self.read_count <= MAX_SORTED_SPANS; scale--) {
        rank_scale(&self, scale);
    }
    cJSON *rows = cJSON_CreateArray();
    size_t bytes_taken = 0;
    for (size_t i = 0; i < self.spans.count && bytes_taken <= PAGE_MAX_BYTES; i++) {
        const cJSON *row = json_push(rows, row_json(file, self.spans.items[i].seq));
        bytes_taken += strlen(json_get_text(row, "text", "")) + strlen(json_get_text(row, "end_text", ""));
    }
    cJSON *reply = list_reply("spans", rows);
    json_add(reply, "spans_unread", cJSON_CreateBool(self.read_count > MAX_SORTED_SPANS));
    ARRAY_FREE(&self.spans);
    timeline_filter_close(&self.filter);
    return reply;
}

/* ---- One row, and the counts by source ---- */

/* Returns the time of the row before this one in its world, or a JSON null. */
static cJSON *previous_time(db *file, const cJSON *row)
{
    cJSON *arguments = cJSON_CreateObject();
    json_push(json_add(arguments, "world", cJSON_CreateArray()),
              cJSON_CreateNumber((double)json_get_int(row, "world_id", 0)));
    json_add(arguments, "order", json_text("desc"));
    json_add(arguments, "limit", json_int(1));
    json_add(arguments, "after_id", json_int(json_get_int(row, "seq", 0)));
    cJSON *before = list_rows(file, arguments, "events", TIMELINE_ALL_KINDS);
    cJSON *time = cJSON_Duplicate(json_get(cJSON_GetArrayItem(json_get(before, "events"), 0), "time_ns"), false);
    cJSON_Delete(before);
    cJSON_Delete(arguments);
    return json_or_null(time);
}

cJSON *query_event(db *file, const cJSON *arguments)
{
    cJSON *row = row_json(file, json_get_int(arguments, "seq", 0));
    if (row == NULL) {
        fail_with(&file->failure, FAILURE_NOT_FOUND, "no event or span has this seq");
        return NULL;
    }
    db_value seq = argument_int(arguments, "seq");
    json_add(row, "previous_ns", previous_time(file, row));
    json_merge(
        row, DB_OBJECT(file, "SELECT (SELECT payload FROM timeline_payloads WHERE seq = ?) AS \"payload:json\"", seq));
    json_add(row, "attachments", DB_OBJECTS(file, SQL_ATTACHMENTS "WHERE seq = ?", seq));
    return row;
}

/* A lane's rows by severity. */
typedef struct lane_counts {
    uint64_t by_severity[4];
} lane_counts;

typedef struct source_counter {
    timeline_filter filter;
    ARRAY_OF(lane_counts) lanes; /* In the order of the filter's lanes. */
} source_counter;

static bool count_point(const summary_point *point, int64_t seq, void *user)
{
    (void)seq;
    source_counter *self = user;
    size_t index = (size_t)(timeline_filter_lane(&self->filter, point->key, INT64_MAX) - self->filter.lanes.items);
    if (!ARRAY_RESERVE(&self->lanes, index + 1)) {
        return fail_out_of_memory(&self->filter.file->failure);
    }
    self->lanes.items[index].by_severity[summary_key_severity(point->key)] += point->count;
    return true;
}

/* Adds up a source and category. The row's columns 3 to 5 are the ids of its lanes, one for each kind. Returns NULL if
 * they have no rows. */
static cJSON *source_json(const source_counter *self, sqlite3_stmt *group)
{
    uint64_t sums[3] = {0};
    for (int column = 3; column < 6; column++) {
        int64_t id = sqlite3_column_int64(group, column);
        int64_t index;
        if (map_get(&self->filter.lane_index, &id, sizeof id, &index) && (size_t)index < self->lanes.capacity) {
            for (int severity = 0; severity < 3; severity++) {
                sums[severity] += self->lanes.items[index].by_severity[severity];
            }
        }
    }
    if (sums[0] + sums[1] + sums[2] == 0) {
        return NULL;
    }
    cJSON *source = cJSON_CreateObject();
    json_add(source, "world_id", json_int(sqlite3_column_int64(group, 0)));
    json_add(source, "source", json_text(db_column_text(group, 1)));
    json_add(source, "category", json_text(db_column_text(group, 2)));
    json_add(source, "count", json_int((int64_t)(sums[0] + sums[1] + sums[2])));
    json_add(source, "warnings", json_int((int64_t)sums[1]));
    json_add(source, "errors", json_int((int64_t)sums[2]));
    return source;
}

cJSON *query_sources(db *file, const cJSON *arguments)
{
    source_counter self = {0};
    timeline_filter_open(&self.filter, file, arguments, TIMELINE_ALL_KINDS);
    bool is_complete = timeline_walk(&self.filter, WALK_TOTALS, count_point, &self);
    id_set worlds = {0};
    for (size_t i = 0; i < self.filter.lanes.count; i++) {
        id_set_add(file, &worlds, self.filter.lanes.items[i].world_id);
    }
    cJSON *sources = cJSON_CreateArray();
    sqlite3_stmt *group =
        DB_QUERY(file,
                 "SELECT world_id, source, category, sum(id * (kind = 0)), sum(id * (kind = 1)),"
                 " sum(id * (kind = 2)) FROM lanes"
                 " WHERE world_id IN (SELECT id FROM worlds WHERE id BETWEEN ? AND ? AND accepts(?, id))"
                 " GROUP BY 1, 2, 3 ORDER BY 1, 2, 3",
                 db_int(self.filter.first_world_id), db_int(self.filter.last_world_id), id_set_bind(&worlds));
    while (db_next(file, group)) {
        json_push(sources, source_json(&self, group));
    }
    cJSON *reply = list_reply("sources", sources);
    if (!is_complete) {
        timeline_add_rest(&self.filter, arguments, reply);
    }
    id_set_free(&worlds);
    ARRAY_FREE(&self.lanes);
    timeline_filter_close(&self.filter);
    return reply;
}

/* ---- Payloads, which lists leave out unless they are asked for ---- */

cJSON *query_events_with_payloads(db *file, const cJSON *arguments)
{
    cJSON *reply = query_events(file, arguments);
    cJSON *rows = json_get(reply, "events");
    if (rows == NULL || !argument_flag(arguments, "payloads") ||
        !DB_NUMBER(file, "SELECT 1 FROM timeline_payloads LIMIT 1")) {
        return reply;
    }
    size_t size = 0;
    for (cJSON *row = rows->child; row != NULL; row = row->next) {
        json_merge(row, DB_OBJECT(file, "SELECT payload AS \"payload:json\" FROM timeline_payloads WHERE seq = ?",
                                  argument_int(row, "seq")));
        const cJSON *payload = json_get(row, "payload");
        size += payload != NULL ? strlen(text_or(payload->valuestring, "")) : 0;
        if (size > PAGE_MAX_BYTES && row->next != NULL) {
            json_set(reply, "next", json_text(json_get_text(row, "cursor", NULL)));
            while (row->next != NULL) {
                cJSON_Delete(cJSON_DetachItemViaPointer(rows, row->next));
            }
        }
    }
    return reply;
}

/* ---- The names that have come up. A dotted name counts for each of its beginnings too. ---- */

const char *const seen_kind_names[] = {"category", "source", "channel", NULL};

/* The rtrim removes the characters after a name's last dot, which gives its parent. */
cJSON *query_seen(db *file, const cJSON *arguments)
{
    return list_reply(
        "seen",
        DB_OBJECTS(file,
                   "WITH RECURSIVE names (kind, name) AS ("
                   " SELECT 'category', category FROM providers UNION SELECT 'source', source FROM lanes"
                   " UNION SELECT 'channel', category FROM lanes WHERE source = 'Messages'"
                   " UNION SELECT kind, name FROM seen_marks"
                   " UNION SELECT kind, substr(name, 1, length(rtrim(name, replace(name, '.', ''))) - 1) FROM names"
                   "  WHERE instr(name, '.') > 1 AND length(name) <= 1024)"
                   " SELECT kind, name FROM names WHERE kind = coalesce(?1, kind) AND name = coalesce(?2, name)"
                   " ORDER BY kind, name",
                   argument_text(arguments, "kind"), argument_text(arguments, "name")));
}
