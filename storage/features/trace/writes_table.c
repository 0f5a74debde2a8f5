/* The virtual table `writes`. It unpacks only the series and frames that a query's conditions allow. */
#include "storage/base/text.h"
#include "storage/features/trace/trace_queries.h"
#include "storage/features/trace/trace_walk.h"
#include "storage/session/virtual_tables.h"

enum { FRAME, WORLD, STAGE, OBJECT, FIELD, OLD, NEW, FILE_NAME, LINE, WORLD_ID, TICK, TIME_NS, OLD_TEXT, NEW_TEXT };

/* The hidden columns are left out of `SELECT *`, whose columns scripts rely on. */
static const char declaration[] = "CREATE TABLE writes (frame INTEGER, world TEXT, stage TEXT, object TEXT, field TEXT,"
                                  " old, new, file TEXT, line INTEGER, world_id INTEGER, tick INTEGER, time_ns INTEGER,"
                                  " old_text TEXT HIDDEN, new_text TEXT HIDDEN)";

/* The conditions that narrow a scan. SQLite still tests each row against them. */
enum {
    BY_WORLD,
    BY_WORLD_ID,
    BY_OBJECT,
    BY_FIELD,
    BY_FRAME,
    FROM_FRAME,
    TO_FRAME,
    FROM_TIME,
    TO_TIME,
    CONDITION_COUNT
};

static const struct {
    int column;
    int operators[2];
    double cost; /* The share of the rows that it is estimated to leave. */
} conditions[CONDITION_COUNT] = {
    [BY_WORLD] = {WORLD, {SQLITE_INDEX_CONSTRAINT_EQ}, 0.5},
    [BY_WORLD_ID] = {WORLD_ID, {SQLITE_INDEX_CONSTRAINT_EQ}, 0.5},
    [BY_OBJECT] = {OBJECT, {SQLITE_INDEX_CONSTRAINT_EQ}, 0.01},
    [BY_FIELD] = {FIELD, {SQLITE_INDEX_CONSTRAINT_EQ}, 0.1},
    [BY_FRAME] = {FRAME, {SQLITE_INDEX_CONSTRAINT_EQ}, 0.01},
    [FROM_FRAME] = {FRAME, {SQLITE_INDEX_CONSTRAINT_GE, SQLITE_INDEX_CONSTRAINT_GT}, 0.3},
    [TO_FRAME] = {FRAME, {SQLITE_INDEX_CONSTRAINT_LE, SQLITE_INDEX_CONSTRAINT_LT}, 0.3},
    [FROM_TIME] = {TIME_NS, {SQLITE_INDEX_CONSTRAINT_GE, SQLITE_INDEX_CONSTRAINT_GT}, 0.3},
    [TO_TIME] = {TIME_NS, {SQLITE_INDEX_CONSTRAINT_LE, SQLITE_INDEX_CONSTRAINT_LT}, 0.3},
};

typedef struct writes_cursor {
    sqlite3_vtab_cursor base;
    db *file;
    cJSON *worlds; /* The worlds that are left to scan, with the current one first. */
    cJSON *fields;
    bool has_object;
    uint64_t object;
    int64_t first_frame;
    int64_t last_frame;
    int64_t from_ns;
    int64_t to_ns;
    trace_reader reader;
    trace_walk walk;
    trace_steps steps;
    int64_t time_ns;
} writes_cursor;

/* xBestIndex. idxNum gets a bit for each condition that is used, and the values reach filter() in that order. */
static int plan(sqlite3_vtab *table, sqlite3_index_info *info)
{
    (void)table;
    info->estimatedCost = 1e9;
    for (int condition = 0, count = 0; condition < CONDITION_COUNT; condition++) {
        for (int i = 0; i < info->nConstraint && !(info->idxNum >> condition & 1); i++) {
            const struct sqlite3_index_constraint *it = &info->aConstraint[i];
            if (it->usable && it->iColumn == conditions[condition].column &&
                (it->op == conditions[condition].operators[0] || it->op == conditions[condition].operators[1]) &&
                sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") == 0) {
                info->idxNum |= 1 << condition;
                info->aConstraintUsage[i].argvIndex = ++count;
                info->estimatedCost *= conditions[condition].cost;
            }
        }
    }
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor)
{
    writes_cursor *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return SQLITE_NOMEM;
    }
    self->file = table_file(table);
    *cursor = &self->base;
    return SQLITE_OK;
}

static void leave_world(writes_cursor *self)
{
    walk_free(&self->walk);
    trace_reader_free(&self->reader);
    self->steps.list.count = 0;
}

static void clear(writes_cursor *self)
{
    leave_world(self);
    cJSON_Delete(self->worlds);
    cJSON_Delete(self->fields);
    ARRAY_FREE(&self->steps.list);
    *self = (writes_cursor){.base = self->base, .file = self->file};
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    clear((writes_cursor *)cursor);
    free(cursor);
    return SQLITE_OK;
}

/* Starts a walk through the first of the remaining worlds. */
static void enter_world(writes_cursor *self)
{
    self->reader = (trace_reader){.file = self->file, .world_id = json_get_int(self->worlds->child, "id", 0)};
    self->walk = (trace_walk){&self->reader, self->fields, self->has_object ? &self->object : NULL,
                              .from_step = steps_first_at(&self->reader, self->from_ns),
                              .to_step = steps_first_at(&self->reader, self->to_ns + (self->to_ns < INT64_MAX)) - 1};
    if (self->first_frame != INT64_MIN || self->last_frame != INT64_MAX) {
        sqlite3_stmt *row =
            DB_QUERY(self->file,
                     "SELECT max(min(first_step), ?4), min(max(last_step), ?5) FROM trace_frames"
                     " INDEXED BY trace_frames_by_number WHERE world_id = ?1 AND frame BETWEEN ?2 AND ?3",
                     db_int(self->reader.world_id), db_int(self->first_frame), db_int(self->last_frame),
                     db_int(self->walk.from_step), db_int(self->walk.to_step));
        if (db_next(self->file, row)) {
            self->walk.from_step = trace_column_step(row, 0);
            self->walk.to_step = trace_column_step(row, 1);
        }
        sqlite3_reset(row);
    }
    walk_begin(&self->walk);
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
    writes_cursor *self = (writes_cursor *)cursor;
    while (db_ok(self->file) && self->worlds->child != NULL && !walk_next(&self->walk)) {
        leave_world(self);
        cJSON_DeleteItemFromArray(self->worlds, 0);
        if (self->worlds->child != NULL) {
            enter_world(self);
        }
    }
    if (db_ok(self->file) && self->worlds->child != NULL) {
        const trace_step *step = steps_find(&self->reader, self->walk.write.run.step, &self->steps);
        if (step != NULL) {
            self->time_ns = step->time_ns;
        } else {
            trace_fail_as_corrupt(&self->reader);
        }
    }
    return db_ok(self->file) ? SQLITE_OK : SQLITE_ERROR;
}

/* A value of another type than its column narrows nothing. */
static int64_t int_or(sqlite3_value *value, int64_t fallback)
{
    if (value == NULL || sqlite3_value_type(value) != SQLITE_INTEGER) {
        return fallback;
    }
    return sqlite3_value_int64(value);
}

static const char *text_of(sqlite3_value *value)
{
    if (value == NULL || sqlite3_value_type(value) != SQLITE_TEXT) {
        return NULL;
    }
    return (const char *)sqlite3_value_text(value);
}

static int filter(sqlite3_vtab_cursor *cursor, int used, const char *unused, int count, sqlite3_value **values)
{
    (void)unused;
    (void)count;
    writes_cursor *self = (writes_cursor *)cursor;
    sqlite3_value *given[CONDITION_COUNT] = {0};
    for (int condition = 0; condition < CONDITION_COUNT; condition++) {
        if ((used >> condition) & 1) {
            given[condition] = *values++;
        }
    }
    clear(self);
    self->object = (uint64_t)int_or(given[BY_OBJECT], -1);
    self->has_object = self->object <= INT64_MAX || text_to_u64(text_or(text_of(given[BY_OBJECT]), ""), &self->object);
    self->first_frame = int_or(given[BY_FRAME], int_or(given[FROM_FRAME], INT64_MIN));
    self->last_frame = int_or(given[BY_FRAME], int_or(given[TO_FRAME], INT64_MAX));
    self->from_ns = int_or(given[FROM_TIME], INT64_MIN);
    self->to_ns = int_or(given[TO_TIME], INT64_MAX);
    if (text_of(given[BY_FIELD]) != NULL) {
        self->fields = cJSON_CreateStringArray(&(const char *){text_of(given[BY_FIELD])}, 1);
    }
    int64_t world_id = int_or(given[BY_WORLD_ID], -1);
    self->worlds = DB_OBJECTS(
        self->file, "SELECT id, name FROM worlds WHERE name = coalesce(?1, name) AND id = coalesce(?2, id) ORDER BY id",
        db_text(text_of(given[BY_WORLD])), db_int_if(world_id >= 0, world_id));
    if (self->worlds == NULL) {
        return SQLITE_NOMEM;
    }
    if (self->worlds->child != NULL) {
        enter_world(self);
    }
    return next_row(cursor);
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
    return cJSON_GetArrayItem(((writes_cursor *)cursor)->worlds, 0) == NULL;
}

/* SQLite has no NaN and no integer above 2^63, so those are text. A vector is a JSON array. */
static void give_value(sqlite3_context *context, const trace_value *value)
{
    uint64_t magnitude;
    bool is_negative = lane_is_negative(value->format, value->lanes[0], &magnitude);
    if (value->format == 0) {
        sqlite3_result_null(context);
    } else if (format_lanes(value->format) == 1 && format_is_float(value->format) && value_is_number(value)) {
        sqlite3_result_double(context, lane_as_short_double(value->format, value->lanes[0]));
    } else if (format_lanes(value->format) == 1 && !format_is_float(value->format) &&
               (is_negative || magnitude <= INT64_MAX)) {
        sqlite3_result_int64(context, (int64_t)(is_negative ? 0 - magnitude : magnitude));
    } else {
        cJSON *json = value_json(value);
        buffer text = {0};
        if (cJSON_IsArray(json)) {
            json_print(&text, json);
        } else {
            value_append_text(&text, json);
        }
        sqlite3_result_text(context, buffer_text(&text), -1, SQLITE_TRANSIENT);
        buffer_free(&text);
        cJSON_Delete(json);
    }
}

static void give_reading(sqlite3_context *context, writes_cursor *self, const trace_value *value)
{
    if (value->format == 0) {
        sqlite3_result_null(context);
        return;
    }
    const trace_write *write = &self->walk.write;
    buffer text = {0};
    reading_append(&text, (value_source){&self->reader, self->walk.field, write->object, .step = write->run.step},
                   value);
    sqlite3_result_text(context, buffer_text(&text), -1, SQLITE_TRANSIENT);
    buffer_free(&text);
}

static int give_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
    writes_cursor *self = (writes_cursor *)cursor;
    const trace_write *write = &self->walk.write;
    const int64_t numbers[] = {[FRAME] = self->steps.frame.frame,
                               [WORLD_ID] = self->reader.world_id,
                               [TICK] = self->steps.frame.tick,
                               [TIME_NS] = self->time_ns};
    if (column == OBJECT && write->object == TRACE_GLOBAL_OBJECT) {
        sqlite3_result_null(context);
    } else if (column == OBJECT) {
        table_give_object(context, write->object);
    } else if (column == WORLD) {
        sqlite3_result_text(context, json_get_text(self->worlds->child, "name", ""), -1, SQLITE_TRANSIENT);
    } else if (column == STAGE) {
        sqlite3_result_text(context, trace_cause_name(&self->reader, write->run.cause).text, -1, SQLITE_TRANSIENT);
    } else if (column == FIELD) {
        sqlite3_result_text(context, self->walk.field, -1, SQLITE_TRANSIENT);
    } else if (column == OLD || column == NEW) {
        give_value(context, column == OLD ? &write->old : &write->new);
    } else if (column == OLD_TEXT || column == NEW_TEXT) {
        give_reading(context, self, column == OLD_TEXT ? &write->old : &write->new);
    } else if (column == FILE_NAME || column == LINE) {
        table_give_site(context, self->file, write->run.site_id, column == LINE);
    } else {
        sqlite3_result_int64(context, numbers[column]);
    }
    return SQLITE_OK;
}

/* SQLite may answer an OR with one scan for each side, and removes duplicates by rowid. So the rowid is a hash of the
 * write's position in its series, which is the same in every scan. */
static int give_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid)
{
    const trace_walk *walk = &((writes_cursor *)cursor)->walk;
    const series_scanner *at = &walk->series.items[walk->turn].scanner;
    const int64_t place[] = {at->field_id, at->bucket, at->has_read_pieces ? 0 : at->block_id, (int64_t)at->unread.left,
                             (int64_t)at->writes_read};
    *rowid = (int64_t)hash_bytes(place, sizeof place);
    return SQLITE_OK;
}

void writes_table_add(db *file)
{
    const sqlite3_module module = {.xBestIndex = plan,
                                   .xOpen = open_cursor,
                                   .xClose = close_cursor,
                                   .xFilter = filter,
                                   .xNext = next_row,
                                   .xEof = is_at_end,
                                   .xColumn = give_column,
                                   .xRowid = give_rowid};
    table_add(file, "writes", declaration, module);
}
