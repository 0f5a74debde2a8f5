/* Turns a query's arguments into wanted lanes, a range of seq numbers and a test for single rows. */
#include "storage/features/timeline/timeline_filter.h"

#include "storage/base/numbers.h"
#include "storage/base/text.h"

/* Up to this many lanes are read at once, which tells a search whether any of them has its text. */
enum { FEW_LANES = 2000 };

/* Returns the first seq whose row is at or after a time. Time never falls, so this is a binary search on the key. */
static int64_t seq_at(db *file, int64_t time_ns, int64_t low, int64_t high)
{
    while (time_ns > 0 && low < high && db_ok(file)) {
        int64_t middle = low + (high - low) / 2;
        if (time_ns > QUERY_MAX_TIME_NS) {
            middle = high - 1; /* An open end lies past the last row, which one probe confirms. */
        }
        if (DB_NUMBER(file, "SELECT time_ns < ?2 FROM timeline WHERE seq >= ?1 LIMIT 1", db_int(middle),
                      db_int(time_ns))) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void find_range(db *file, const cJSON *arguments, int64_t *first_seq, int64_t *end_seq)
{
    int64_t low = clamp_i64(DB_NUMBER(file, "SELECT min(seq) FROM timeline"), 0, QUERY_MAX_ID);
    int64_t high = clamp_i64(DB_NUMBER(file, "SELECT max(seq) FROM timeline"), low, QUERY_MAX_ID) + 1;
    *first_seq = seq_at(file, argument_from_ns(arguments), low, high);
    *end_seq = seq_at(file, argument_to_ns(arguments), *first_seq, high);
}

/* In a merged list the cursor may be another file's. Its id then lies below or above all of this file's, so its time
 * decides. */
static void apply_cursor(timeline_filter *filter, const page *paging)
{
    int64_t split = clamp_i64(paging->after_id + !paging->descending, filter->first_seq, filter->end_seq);
    if (paging->after_id < 0 || paging->after_id >= QUERY_MAX_ID) {
        split = seq_at(filter->file, paging->after_ns + (paging->after_id >= 0), filter->first_seq, filter->end_seq);
    }
    if (paging->descending) {
        filter->end_seq = split;
    } else {
        filter->first_seq = split;
    }
}

/* Works out the range of rows, and the earlier rows that may hold spans which cross into it. A cursor can lie in
 * either. */
static void find_rows(timeline_filter *filter, const page *paging)
{
    int64_t range_first_seq;
    find_range(filter->file, filter->arguments, &range_first_seq, &filter->end_seq);
    filter->first_seq = argument_flag(filter->arguments, "crossing") ? 0 : range_first_seq;
    if (paging->has_cursor) {
        apply_cursor(filter, paging);
    }
    int64_t split = clamp_i64(range_first_seq, filter->first_seq, filter->end_seq);
    filter->first_crossing_seq = filter->first_seq;
    filter->end_crossing_seq = split;
    filter->first_seq = split;
}

#define FIRST_SHOWN_SEQ(cleared) "max(w.first_seq, iif(" cleared ", 0, w.cleared_seq))"
/* clang-format off */
#define LANES(tables, which) \
    "SELECT l.id, l.world_id, " FIRST_SHOWN_SEQ("?8") ", contains(l.source, ?7) OR contains(l.category, ?7)" \
    " FROM " tables " ON l.world_id = w.id WHERE " which " AND ?6 >> l.kind & 1" \
    " AND listed(?2, l.source) AND listed(?3, l.category) AND NOT (?9 AND listed(?4, l.source))" \
    " AND NOT (?10 AND listed(?5, l.category))"
/* clang-format on */
#define ALL_LANES \
    LANES("worlds w CROSS JOIN lanes l", "w.id BETWEEN ?13 AND ?14 AND listed(?1, w.id) AND +l.id BETWEEN ?11 AND ?12")
#define RUN_OF_LANES \
    LANES("lanes l CROSS JOIN worlds w", "+w.id BETWEEN ?13 AND ?14 AND listed(?1, w.id) AND l.id BETWEEN ?11 AND ?12")

static void load_lanes(timeline_filter *filter, const char *sql, int64_t first_id, int64_t last_id)
{
    const cJSON *arguments = filter->arguments;
    sqlite3_stmt *row =
        DB_QUERY(filter->file, sql, argument_list(arguments, "world"), argument_list(arguments, "source"),
                 argument_list(arguments, "category"), argument_list(arguments, "hide_source"),
                 argument_list(arguments, "hide_category"), db_int(filter->kinds), db_text(filter->text),
                 db_int(argument_flag(arguments, "cleared")), db_int(json_get(arguments, "hide_source") != NULL),
                 db_int(json_get(arguments, "hide_category") != NULL), db_int(first_id), db_int(last_id),
                 db_int(filter->first_world_id), db_int(filter->last_world_id));
    while (db_next(filter->file, row)) {
        filter_lane lane = {.id = sqlite3_column_int64(row, 0),
                            .world_id = sqlite3_column_int64(row, 1),
                            .first_seq = sqlite3_column_int64(row, 2),
                            .has_text = sqlite3_column_int(row, 3)};
        if (!ARRAY_PUSH(&filter->lanes, lane) ||
            !map_put(&filter->lane_index, &lane.id, sizeof lane.id, (int64_t)filter->lanes.count - 1)) {
            fail_out_of_memory(&filter->file->failure);
        }
    }
}

static void find_world_range(timeline_filter *filter)
{
    const cJSON *worlds = json_get(filter->arguments, "world");
    if (worlds == NULL) {
        filter->first_world_id = INT64_MIN;
        filter->last_world_id = INT64_MAX;
        return;
    }
    filter->first_world_id = INT64_MAX;
    filter->last_world_id = INT64_MIN;
    const cJSON *world;
    cJSON_ArrayForEach (world, worlds) {
        int64_t id = (int64_t)world->valuedouble;
        filter->first_world_id = min_i64(filter->first_world_id, id);
        filter->last_world_id = max_i64(filter->last_world_id, id);
    }
}

static void load_cuts(timeline_filter *filter)
{
    sqlite3_stmt *row = DB_QUERY(
        filter->file,
        "SELECT DISTINCT " FIRST_SHOWN_SEQ("?1") " FROM worlds w"
                                                 " WHERE (w.first_seq > 0 OR w.cleared_seq > 0) AND listed(?2, w.id)"
                                                 " AND w.id BETWEEN ?3 AND ?4",
        db_int(argument_flag(filter->arguments, "cleared")), argument_list(filter->arguments, "world"),
        db_int(filter->first_world_id), db_int(filter->last_world_id));
    while (db_next(filter->file, row)) {
        if (!ARRAY_PUSH(&filter->cuts, sqlite3_column_int64(row, 0))) {
            fail_out_of_memory(&filter->file->failure);
        }
    }
}

/* Returns the lane's index in `lanes`, or -1 if it is not wanted. */
static int32_t find_lane(timeline_filter *filter, int64_t id)
{
    enum { RUN_LANES = 128 };
    int64_t first_id = id / RUN_LANES * RUN_LANES;
    if (!filter->has_all_lanes && !map_get(&filter->read_runs, &first_id, sizeof first_id, &(int64_t){0})) {
        load_lanes(filter, RUN_OF_LANES, max_i64(first_id, 1), first_id + RUN_LANES - 1);
        if (!map_put(&filter->read_runs, &first_id, sizeof first_id, 0)) {
            fail_out_of_memory(&filter->file->failure);
        }
    }
    int64_t index = -1;
    map_get(&filter->lane_index, &id, sizeof id, &index);
    return (int32_t)index;
}

static void load_named_objects(timeline_filter *filter)
{
    sqlite3_stmt *row =
        DB_QUERY(filter->file,
                 "SELECT world_id, object, from_ns, (SELECT coalesce(min(from_ns), 1 << 62) FROM object_names"
                 "  WHERE world_id = o.world_id AND object = o.object AND from_ns > o.from_ns)"
                 " FROM object_names o WHERE contains(name, ?)",
                 db_text(filter->text));
    while (db_next(filter->file, row)) {
        int64_t key[] = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
        named_stretch stretch = {sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3), -1};
        map_get(&filter->named_objects, key, sizeof key, &stretch.earlier);
        if (!ARRAY_PUSH(&filter->stretches, stretch) ||
            !map_put(&filter->named_objects, key, sizeof key, (int64_t)filter->stretches.count - 1)) {
            fail_out_of_memory(&filter->file->failure);
        }
    }
}

/* Finds, in each world, the life of the wanted id that holds the moment `alive`. An id's first life is born at 0. */
static void load_lives(timeline_filter *filter)
{
    sqlite3_stmt *row =
        DB_QUERY(filter->file,
                 "SELECT world_id, max(iif(born_ns <= ?2, born_ns, 0)), min(iif(born_ns > ?2, born_ns, 1 << 62))"
                 " FROM object_names WHERE world_id IN (SELECT id FROM worlds WHERE id BETWEEN ?3 AND ?4)"
                 " AND object = ?1 AND born_ns > 0 GROUP BY world_id",
                 filter->object, argument_int(filter->arguments, "alive"), db_int(filter->first_world_id),
                 db_int(filter->last_world_id));
    while (db_next(filter->file, row)) {
        int64_t world_id = sqlite3_column_int64(row, 0);
        object_life life = {sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2)};
        if (!ARRAY_PUSH(&filter->lives, life) ||
            !map_put(&filter->life_index, &world_id, sizeof world_id, (int64_t)filter->lives.count - 1)) {
            fail_out_of_memory(&filter->file->failure);
        }
    }
}

static bool is_in_wanted_life(const timeline_filter *filter, int64_t world_id, int64_t time_ns)
{
    int64_t index;
    if (filter->lives.count == 0 || !map_get(&filter->life_index, &world_id, sizeof world_id, &index)) {
        return true;
    }
    return time_ns >= filter->lives.items[index].from_ns && time_ns < filter->lives.items[index].to_ns;
}

filter_lane *timeline_filter_lane(timeline_filter *filter, uint32_t key, int64_t seq)
{
    uint32_t id = summary_key_lane(key);
    if (id == 0 || !(filter->severities >> summary_key_severity(key) & 1)) {
        return NULL;
    }
    size_t slot = id % COUNT_OF(filter->recent_lanes);
    if (filter->recent_lanes[slot].id != id) {
        filter->recent_lanes[slot].id = id;
        filter->recent_lanes[slot].index = find_lane(filter, id);
    }
    int32_t index = filter->recent_lanes[slot].index;
    if (index < 0 || seq < filter->lanes.items[index].first_seq) {
        return NULL;
    }
    return &filter->lanes.items[index];
}

/* Whether the object's name at that time contained the search text, or the text is the object's id. */
static bool object_has_text(const timeline_filter *filter, const filter_lane *lane, int64_t object, int64_t time_ns)
{
    int64_t key[] = {lane->world_id, object};
    int64_t index = -1;
    for (map_get(&filter->named_objects, key, sizeof key, &index); index >= 0;
         index = filter->stretches.items[index].earlier) {
        if (time_ns >= filter->stretches.items[index].from_ns && time_ns < filter->stretches.items[index].to_ns) {
            return true;
        }
    }
    uint64_t id;
    return filter->text[0] <= '9' && text_to_u64(filter->text, &id) && id == (uint64_t)object;
}

static bool matches_only_text(const timeline_filter *filter)
{
    if (!filter->has_all_lanes) {
        return false;
    }
    for (size_t i = 0; i < filter->lanes.count; i++) {
        if (filter->lanes.items[i].has_text) {
            return false;
        }
    }
    return filter->stretches.count == 0 && !text_to_u64(filter->text, &(uint64_t){0});
}

/* The values are those of SQL_FILTER_ACCEPTS: seq, lane, severity, object, text, time and thread. */
static bool accepts_row(db_predicate *predicate, sqlite3_value **values)
{
    timeline_filter *filter = (timeline_filter *)predicate;
    uint32_t key = summary_key(sqlite3_value_int64(values[1]), sqlite3_value_int64(values[2]));
    const filter_lane *lane = timeline_filter_lane(filter, key, sqlite3_value_int64(values[0]));
    bool has_object = sqlite3_value_type(values[3]) != SQLITE_NULL;
    int64_t object = has_object ? sqlite3_value_int64(values[3]) : 0;
    if (lane == NULL || (filter->object.type != DB_NULL && (!has_object || object != filter->object.number))) {
        return false;
    }
    bool has_thread = sqlite3_value_type(values[6]) != SQLITE_NULL;
    if (filter->thread.type != DB_NULL && (!has_thread || sqlite3_value_int64(values[6]) != filter->thread.number)) {
        return false;
    }
    int64_t time_ns = sqlite3_value_int64(values[5]);
    if (!is_in_wanted_life(filter, lane->world_id, time_ns)) {
        return false;
    }
    return filter->text == NULL || lane->has_text ||
           text_contains(text_or((const char *)sqlite3_value_text(values[4]), ""), filter->text) ||
           (has_object && object_has_text(filter, lane, object, time_ns));
}

void timeline_filter_open(timeline_filter *filter, db *file, const cJSON *arguments, unsigned kinds)
{
    page paging = page_of(arguments);
    const char *text = json_get_text(arguments, "q", "");
    *filter = (timeline_filter){.predicate = {accepts_row},
                                .file = file,
                                .arguments = arguments,
                                .kinds = kinds,
                                .severities = argument_mask(arguments, "severity", severity_names, 7),
                                .descending = paging.descending,
                                .text = *text != '\0' ? text : NULL,
                                .object = argument_object(arguments, "object"),
                                .thread = argument_int(arguments, "thread"),
                                .min_duration_ns = json_get_int(arguments, "min_duration", 0)};
    if (filter->min_duration_ns > 0) {
        filter->kinds &= 1u << TIMELINE_SPAN;
    }
    find_rows(filter, &paging);
    find_world_range(filter);
    load_cuts(filter);
    filter->has_all_lanes =
        json_get(arguments, "world") != NULL ||
        DB_NUMBER(file, "SELECT NOT EXISTS (SELECT 1 FROM lanes LIMIT 1 OFFSET ?)", db_int(FEW_LANES));
    if (filter->has_all_lanes) {
        load_lanes(filter, ALL_LANES, 1, SUMMARY_MAX_LANES - 1);
    }
    if (filter->object.type != DB_NULL && json_get(arguments, "alive") != NULL) {
        load_lives(filter);
    }
    if (filter->text != NULL) {
        load_named_objects(filter);
        filter->matches_only_text = matches_only_text(filter);
    }
}

void timeline_filter_close(timeline_filter *filter)
{
    ARRAY_FREE(&filter->lanes);
    map_free(&filter->lane_index);
    map_free(&filter->read_runs);
    ARRAY_FREE(&filter->cuts);
    ARRAY_FREE(&filter->stretches);
    map_free(&filter->named_objects);
    ARRAY_FREE(&filter->lives);
    map_free(&filter->life_index);
}

cJSON *timeline_log_categories(db *file)
{
    cJSON *channels = cJSON_CreateArray();
    for (sqlite3_stmt *row = DB_QUERY(file, "SELECT name FROM log_channels"); db_next(file, row);) {
        json_push(channels, json_text(db_column_text(row, 0)));
    }
    return channels;
}

void timeline_add_rest(const timeline_filter *filter, const cJSON *arguments, cJSON *reply)
{
    int64_t first_seq;
    int64_t end_seq;
    find_range(filter->file, arguments, &first_seq, &end_seq);
    int64_t last_read = filter->descending ? filter->end_seq : filter->first_seq - 1;
    int64_t time_ns = DB_NUMBER(filter->file, "SELECT time_ns FROM timeline WHERE seq >= ? LIMIT 1", db_int(last_read));
    json_set(reply, "next", cursor_json(time_ns, last_read));
    json_set(reply, "progress",
             json_double(1 - (double)(filter->end_seq - filter->first_seq) / (double)(end_seq - first_seq)));
}
