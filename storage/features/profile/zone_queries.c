/* Queries on single zones: the threads, a flame chart's bars, one zone with those around it, and the list of all. */
#include "storage/base/numbers.h"
#include "storage/features/profile/profile_query.h"

#include <inttypes.h>

enum { DEFAULT_PIXELS = 1000, MAX_BARS = 200000, MAX_GAPS = 1000, MAX_THREADS = 10000, MAX_PAGE_ROWS = 50000 };
enum { BAR_IS_OPEN = 1, BAR_IS_CUT_SHORT = 2 };

/* A thread that only ticks has a track too, for its processor time. */
#define THREADS \
    "SELECT id, name, thread_id IS NULL AS \"is_track:bool\", max_depth AS levels FROM zone_tracks WHERE max_depth > 0 "

/* Returns the thread that ticked the world's latest frames, or 0. */
static int64_t ticking_track(const profile_query *self)
{
    const int64_t recent_ns = 4000000;
    int64_t tick_ns =
        DB_NUMBER(self->file, "SELECT max(end_ns) FROM frames WHERE world_id = ?", db_int(self->world_id));
    tick_ns = clamp_i64(tick_ns, 0, QUERY_MAX_TIME_NS);
    zone_cpu_times readings = {0};
    zone_cpu_times_in(self->reader, 0, tick_ns - recent_ns, tick_ns + recent_ns, &readings);
    int64_t track = 0;
    for (size_t i = 0; i < readings.count; i++) {
        if (readings.items[i].world_id == self->world_id) {
            track = readings.items[i].track;
        }
    }
    ARRAY_FREE(&readings);
    return track;
}

/* The thread that ticks comes first, then those with names, the tracks with given times, and the rest. */
static cJSON *threads_json(profile_query *self)
{
    cJSON *answer =
        DB_OBJECT(self->file,
                  "SELECT min(first_ns) AS begin_ns, max(iif(depth > 0, max(last_ns, ?), last_ns)) AS end_ns"
                  " FROM zone_tracks WHERE max_depth > 0",
                  db_int(self->session_end_ns - 1));
    cJSON *threads = DB_OBJECTS(
        self->file, THREADS "ORDER BY id != ?, name = 'Thread ' || thread_id IS 1, thread_id IS NULL, id LIMIT ?",
        db_int(ticking_track(self)), db_int(MAX_THREADS));
    if (cJSON_GetArraySize(threads) == MAX_THREADS) {
        add_sentence(self->unknowns, "Only the first %d threads are listed.", MAX_THREADS);
    }
    json_add(answer, "threads", threads);
    return answer;
}

cJSON *query_profile_threads(db *file, const cJSON *arguments)
{
    return profile_query_run(file, arguments, threads_json);
}

/* ---- The flame chart ---- */

typedef struct flame {
    profile_query *query;
    int64_t from_ns; /* As it was asked for, which may be before the session. */
    cJSON *names;
    map name_indexes; /* Maps a site and a colour to an index in `names`. */
} flame;

static int64_t index_of_name(flame *self, const zone_bar *bar)
{
    db *file = self->query->file;
    const uint32_t key[] = {bar->site, bar->color};
    int64_t index = (int64_t)self->name_indexes.count;
    if (!map_get(&self->name_indexes, key, sizeof key, &index)) {
        json_push(self->names,
                  DB_OBJECT(file,
                            "SELECT coalesce(n.name, '') AS name, coalesce(nullif(?2, 0), nullif(z.color, 0)) AS color"
                            " FROM (SELECT 1) LEFT JOIN zone_sites z ON z.id = ?1"
                            " LEFT JOIN zone_names n ON n.id = z.name_id",
                            db_int(bar->site), db_int(bar->color)));
        if (!map_put(&self->name_indexes, key, sizeof key, index)) {
            fail_out_of_memory(&file->failure);
        }
    }
    return index;
}

/* The list is written as text, because an item for each number would take 40 times the memory. */
static cJSON *bars_json(flame *self, const zone_bars *bars)
{
    buffer text = {0};
    for (size_t i = 0; i < bars->count; i++) {
        const zone_bar *bar = &bars->items[i];
        int flags = (bar->is_open ? BAR_IS_OPEN : 0) | (bar->is_cut_short ? BAR_IS_CUT_SHORT : 0);
        buffer_printf(&text, "%c%d,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%d", i == 0 ? '[' : ',', bar->depth,
                      bar->begin_ns - self->from_ns, bar->end_ns - bar->begin_ns, index_of_name(self, bar), bar->count,
                      flags);
    }
    buffer_append_char(&text, ']');
    if (text.failed) {
        fail_out_of_memory(&self->query->file->failure);
    }
    cJSON *json = cJSON_CreateRaw(buffer_text(&text));
    buffer_free(&text);
    return json;
}

static cJSON *flame_threads_json(flame *self, int shift)
{
    profile_query *query = self->query;
    cJSON *threads = cJSON_CreateArray();
    zone_bars bars = {0};
    size_t bar_count = 0;
    sqlite3_stmt *row =
        DB_QUERY(query->file, THREADS "AND listed(?, id) AND first_ns < ? AND (last_ns >= ? OR depth > 0) ORDER BY id",
                 argument_list(query->arguments, "thread"), db_int(query->to_ns), db_int(query->from_ns));
    while (query->from_ns < query->to_ns && db_next(query->file, row)) {
        if (bar_count >= MAX_BARS) {
            add_sentence(query->unknowns, "The chart is full, so later threads are left out. Choose fewer threads.");
            break;
        }
        zone_bars_in(query->reader, sqlite3_column_int64(row, 0), query->from_ns, query->to_ns, shift, &bars);
        bar_count += bars.count;
        if (bars.count > 0) {
            cJSON *thread = json_push(threads, db_row(row));
            json_add(thread, "bars", bars_json(self, &bars));
        }
    }
    ARRAY_FREE(&bars);
    return threads;
}

static void add_cut(cJSON *gaps, int64_t begin_ns, int64_t end_ns)
{
    if (begin_ns < end_ns) {
        cJSON *gap = json_push(gaps, cJSON_CreateObject());
        json_add(gap, "kind", json_text("cut"));
        json_add(gap, "thread_id", cJSON_CreateNull());
        json_add(gap, "begin_ns", json_int(begin_ns));
        json_add(gap, "end_ns", json_int(end_ns));
    }
}

/* A thread's gaps that end in the same one of MAX_GAPS columns are given as one. */
static cJSON *gaps_json(const profile_query *self)
{
    db_value from = db_int(self->from_ns);
    cJSON *gaps = DB_OBJECTS(self->file,
                             "SELECT 'dropped' AS kind, track_id AS thread_id, min(from_ns) AS begin_ns,"
                             " max(to_ns) AS end_ns FROM zone_gaps WHERE to_ns >= ?1 AND from_ns < ?2"
                             " AND listed(?3, track_id) GROUP BY track_id, (to_ns - ?1) >> ?4 LIMIT ?5",
                             from, db_int(self->to_ns), argument_list(self->arguments, "thread"),
                             db_int(bucket_shift(self->from_ns, self->to_ns, MAX_GAPS)), db_int(PAGE_MAX_LIMIT));
    int64_t cut_ns = min_i64(zone_losses_in(self->reader, self->from_ns, self->to_ns).detail_cut_ns, self->to_ns);
    int64_t begin_ns = self->from_ns;
    sqlite3_stmt *kept = DB_QUERY(
        self->file, "SELECT begin_ns, end_ns FROM zone_kept_frames WHERE end_ns > ? AND begin_ns < ? ORDER BY begin_ns",
        from, db_int(cut_ns));
    while (db_next(self->file, kept)) {
        add_cut(gaps, begin_ns, sqlite3_column_int64(kept, 0));
        begin_ns = max_i64(begin_ns, sqlite3_column_int64(kept, 1));
    }
    add_cut(gaps, begin_ns, cut_ns);
    return gaps;
}

static cJSON *flame_json(profile_query *query)
{
    int64_t from_ns = json_get_int(query->arguments, "from", query->from_ns);
    int64_t to_ns = max_i64(json_get_int(query->arguments, "to", query->to_ns), from_ns);
    int shift = bucket_shift(from_ns, to_ns, json_get_int(query->arguments, "pixels", DEFAULT_PIXELS));
    cJSON *answer = cJSON_CreateObject();
    json_add(answer, "from_ns", json_int(from_ns));
    json_add(answer, "to_ns", json_int(to_ns));
    json_add(answer, "resolution_ns", json_int(INT64_C(1) << shift));
    flame self = {.query = query, .from_ns = from_ns, .names = json_add(answer, "names", cJSON_CreateArray())};
    json_add(answer, "threads", flame_threads_json(&self, shift));
    json_add(answer, "gaps", gaps_json(query));
    profile_note_losses(query, true);
    map_free(&self.name_indexes);
    return answer;
}

cJSON *query_flame(db *file, const cJSON *arguments)
{
    return profile_query_run(file, arguments, flame_json);
}

/* ---- One zone ---- */

typedef struct zone_stack {
    const profile_query *query;
    int64_t time_ns;
    int64_t depth;  /* The one that is wanted, or -1 for the innermost. */
    cJSON *found;   /* It is NULL until that has come. */
    cJSON *parents; /* The outermost first. */
} zone_stack;

/* Zones come in the order of their ends, so after the one that is wanted, the first of each lesser depth is around it.
 * One that lasted no time counts as being at its moment, if its depth is asked for. */
static bool add_to_stack(const zone *it, void *user)
{
    zone_stack *self = user;
    if (self->found == NULL) {
        bool is_instant = it->begin_ns == self->time_ns && it->end_ns == self->time_ns && self->depth >= 0;
        bool is_there = it->begin_ns <= self->time_ns && (self->time_ns < it->end_ns || it->is_open || is_instant);
        if (is_there && (self->depth < 0 || self->depth == it->depth)) {
            self->found = zone_instance_json(self->query, it);
            self->depth = it->depth;
        }
    } else if (it->depth < self->depth) {
        self->depth = it->depth;
        cJSON *parent = zone_instance_json(self->query, it);
        if (!cJSON_InsertItemInArray(self->parents, 0, parent)) {
            cJSON_Delete(parent);
        }
    }
    return self->found == NULL || self->depth > 0;
}

static cJSON *zone_json(profile_query *query)
{
    zone_stack self = {.query = query,
                       .time_ns = json_get_int(query->arguments, "time", 0),
                       .depth = json_get_int(query->arguments, "depth", -1),
                       .parents = cJSON_CreateArray()};
    zone_each(query->reader, query->track, self.time_ns - 1, self.time_ns + 1, add_to_stack, &self);
    if (self.found == NULL && !zone_has_detail(query->reader, self.time_ns, self.time_ns + 1)) {
        fail_with(&query->file->failure, FAILURE_NOT_FOUND, "the zones of that time have been cut away");
    } else if (self.found == NULL) {
        fail_with(&query->file->failure, FAILURE_NOT_FOUND, "that thread has no such zone at that time");
    }
    if (cJSON_IsTrue(json_get(self.found, "is_cut_short"))) {
        add_sentence(query->unknowns, "Its end was never recorded, so its true length is not known.");
    }
    json_add(self.found, "parents", self.parents);
    return self.found;
}

/* Here `at` picks a zone and not a frame, so it is passed on under another name. */
cJSON *query_zone(db *file, const cJSON *arguments)
{
    cJSON *own = cJSON_Duplicate(arguments, true);
    json_add(own, "time", cJSON_DetachItemFromObjectCaseSensitive(own, "at"));
    cJSON *answer = profile_query_run(file, own, zone_json);
    cJSON_Delete(own);
    return answer;
}

/* ---- All zones, a page at a time. A cursor is a zone's end and its track. ---- */

typedef struct zone_page {
    const profile_query *query;
    int64_t limit;
    int64_t after_ns; /* On the track that is being read. */
    cJSON *rows;
    int64_t count;
    int64_t last_end_ns; /* Of the last row. */
    int64_t last_track;
    bool is_full;
} zone_page;

/* A page never ends between two zones that end together, since the cursor could not tell them apart. */
static bool add_to_page(const zone *it, void *user)
{
    zone_page *self = user;
    if (it->end_ns <= self->after_ns && !it->is_open) {
        return true;
    }
    bool ends_with_last = it->track == self->last_track && (it->end_ns == self->last_end_ns || it->is_open);
    if (self->count >= self->limit && !ends_with_last) {
        self->is_full = true;
        return false;
    }
    if (self->count == MAX_PAGE_ROWS) {
        return fail_with(&self->query->file->failure, FAILURE_TOO_LARGE,
                         "too many zones of one thread end in the same nanosecond");
    }
    json_push(self->rows, zone_instance_json(self->query, it));
    self->count++;
    self->last_end_ns = it->end_ns;
    self->last_track = it->track;
    return true;
}

static cJSON *list_json(profile_query *query)
{
    db *file = query->file;
    page paging = page_of(query->arguments);
    query->world_id = DB_NUMBER(file,
                                "SELECT id FROM worlds w WHERE listed(?, id)"
                                " AND EXISTS (SELECT 1 FROM frames WHERE world_id = w.id) ORDER BY role = 'client', id",
                                argument_list(query->arguments, "world"));
    zone_page self = {.query = query, .limit = paging.limit, .rows = cJSON_CreateArray()};
    sqlite3_stmt *row = DB_QUERY(file,
                                 "SELECT id FROM zone_tracks WHERE id >= ? AND listed(?, id) AND max_depth > 0"
                                 " AND (? OR key > ?) ORDER BY id",
                                 db_int(paging.after_id), argument_list(query->arguments, "thread"),
                                 db_int(!argument_flag(query->arguments, "hide_spans")), db_int(LAST_SPAN_TRACK_KEY));
    while (!self.is_full && query->from_ns < query->to_ns && db_next(file, row)) {
        int64_t track = sqlite3_column_int64(row, 0);
        self.after_ns = track == paging.after_id ? paging.after_ns : -1;
        int64_t from_ns = clamp_i64(self.after_ns, query->from_ns, query->to_ns - 1);
        zone_each(query->reader, track, from_ns, query->to_ns, add_to_page, &self);
    }
    cJSON *answer = list_reply("zones", self.rows);
    if (self.is_full) {
        json_set(answer, "next", cursor_json(self.last_end_ns, self.last_track));
    }
    profile_note_losses(query, true);
    return answer;
}

cJSON *query_zone_list(db *file, const cJSON *arguments)
{
    return profile_query_run(file, arguments, list_json);
}
