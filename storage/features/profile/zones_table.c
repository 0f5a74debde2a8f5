/* The virtual table `zones`, with one row for each zone. Constraints on its frame, beginning and thread narrow the
 * blocks that have to be decoded, and those on its name and duration are tested before a row is made.
 *
 * A zone's frame is the one in which it begins, of the oldest world that has one then. `zones(N)` uses world N's. */
#include "storage/base/numbers.h"
#include "storage/features/profile/zone_store.h"
#include "storage/session/virtual_tables.h"

#define DECLARATION                                                                                                \
    "CREATE TABLE x (frame INTEGER, thread TEXT, name TEXT, depth INTEGER, begin_ns INTEGER, duration_ns INTEGER," \
    " self_ns INTEGER, end_ns INTEGER, tick INTEGER, world_id INTEGER, thread_id INTEGER, text TEXT, number REAL," \
    " object TEXT, function TEXT, file TEXT, line INTEGER, of_world INTEGER HIDDEN)"

enum {
    FRAME,
    THREAD,
    NAME,
    DEPTH,
    BEGIN_NS,
    DURATION_NS,
    SELF_NS,
    END_NS,
    TICK,
    WORLD_ID,
    THREAD_ID,
    TEXT,
    NUMBER,
    OBJECT,
    FUNCTION,
    FILE_NAME,
    LINE,
    OF_WORLD,
    COLUMN_COUNT,
};

/* The frame of the zones that begin in a stretch of time. */
typedef struct known_frame {
    int64_t from_ns;
    int64_t to_ns;
    bool exists;
    int64_t world_id;
    int64_t tick;
    int64_t number;
} known_frame;

/* The least and the greatest value that the constraints allow a column. */
typedef struct bounds {
    int64_t low;
    int64_t high;
} bounds;

enum { ANY_NAME = -1 };

typedef struct cursor {
    sqlite3_vtab_cursor base;
    zone_reader *reader;
    bounds limits[COLUMN_COUNT];
    int64_t name;
    int64_t of_world;
    bool is_at_end;
    zone current;
    known_frame frame;
    /* Looking a text up costs more than the rest of a row, so the latest thread's and all names are remembered. */
    int64_t named_track;
    buffer thread_name;
    ARRAY_OF(sqlite3_value *) names;
    zone_scan scan;
} cursor;

/* ---- Choosing the zones ---- */

/* Returns '=', '>' or '<' for a constraint that the table can use, and 0 for any other. */
static char bound_of(sqlite3_index_info *info, int index)
{
    int column = info->aConstraint[index].iColumn;
    bool is_number = column == FRAME || column == TICK || column == BEGIN_NS || column == DURATION_NS;
    switch (info->aConstraint[index].op) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
        if (column == THREAD || column == NAME) {
            return sqlite3_stricmp(sqlite3_vtab_collation(info, index), "BINARY") == 0 ? '=' : 0;
        }
        return is_number || column == OF_WORLD ? '=' : 0;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
        return is_number ? '>' : 0;
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
        return is_number ? '<' : 0;
    default:
        return 0;
    }
}

/* xBestIndex. The plan is a string with two characters for each constraint: its column, and its bound_of. SQLite still
 * tests each row, so the bounds need not be tight. */
static int plan(sqlite3_vtab *self, sqlite3_index_info *info)
{
    (void)self;
    char letters[65] = {0};
    size_t used = 0;
    info->estimatedCost = 1e12;
    for (int i = 0; i < info->nConstraint && 2 * used + 2 < sizeof letters; i++) {
        int column = info->aConstraint[i].iColumn;
        char bound = bound_of(info, i);
        if (column == OF_WORLD && !info->aConstraint[i].usable) {
            return SQLITE_CONSTRAINT;
        }
        if (info->aConstraint[i].usable && bound != 0) {
            letters[2 * used] = (char)('A' + column);
            letters[2 * used + 1] = bound;
            info->aConstraintUsage[i].argvIndex = (int)++used;
            bool narrows_time = column == FRAME || column == TICK || column == BEGIN_NS;
            info->estimatedCost /= narrows_time ? 1000 : 2;
        }
    }
    info->idxStr = sqlite3_mprintf("%s", letters);
    info->needToFreeIdxStr = 1;
    return info->idxStr != NULL ? SQLITE_OK : SQLITE_NOMEM;
}

static void narrow(bounds *self, char bound, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) {
        return;
    }
    /* A fraction is truncated, which can put it on either side. */
    int64_t slack = type == SQLITE_FLOAT;
    int64_t number = clamp_i64(sqlite3_value_int64(value), INT64_MIN + 1, INT64_MAX - 1);
    if (bound != '<') {
        self->low = max_i64(self->low, number - slack);
    }
    if (bound != '>') {
        self->high = min_i64(self->high, number + slack);
    }
}

/* Narrows the beginnings to the time of the frames that `sql` selects between two bounds. */
static void narrow_to_frames(cursor *self, int column, const char *sql)
{
    db *file = self->reader->file;
    const bounds *wanted = &self->limits[column];
    if (wanted->low == INT64_MIN && wanted->high == INT64_MAX) {
        return;
    }
    bounds *begins = &self->limits[BEGIN_NS];
    sqlite3_stmt *row = DB_QUERY(file, sql, db_int(wanted->low), db_int(wanted->high), db_int(self->of_world));
    if (db_next(file, row)) {
        begins->low = max_i64(begins->low, sqlite3_column_int64(row, 0));
        begins->high = min_i64(begins->high, sqlite3_column_int64(row, 1));
    }
    sqlite3_reset(row);
}

#define TIME_OF_FRAMES(column)                                                                                   \
    "SELECT min(f.begin_ns), coalesce(max(f.end_ns), -1) FROM worlds w CROSS JOIN frames f ON f.world_id = w.id" \
    " WHERE f." column " BETWEEN ?1 AND ?2 AND ?3 IN (-1, w.id)"

static int status_of(cursor *self)
{
    db *file = self->reader->file;
    if (db_ok(file)) {
        return SQLITE_OK;
    }
    return file->failure.kind == FAILURE_BAD_FILE ? SQLITE_CORRUPT_VTAB : SQLITE_ERROR;
}

static bool is_within(const bounds *limits, int64_t value)
{
    return value >= limits->low && value <= limits->high;
}

static int next(sqlite3_vtab_cursor *base)
{
    cursor *self = (cursor *)base;
    const zone *it = &self->current;
    while (zone_scan_next(&self->scan, &self->current)) {
        if (is_within(&self->limits[BEGIN_NS], it->begin_ns) &&
            is_within(&self->limits[DURATION_NS], it->end_ns - it->begin_ns) &&
            (self->name == ANY_NAME || zone_name_of_site(self->reader, it->site) == self->name)) {
            return status_of(self);
        }
    }
    self->is_at_end = true;
    return status_of(self);
}

static void keep_tracks_named(cursor *self, const char *name)
{
    number_list *tracks = &self->scan.tracks;
    size_t kept = 0;
    for (size_t i = 0; i < tracks->count; i++) {
        if (DB_NUMBER(self->reader->file, "SELECT name = ? FROM zone_tracks WHERE id = ?", db_text(name),
                      db_int(tracks->items[i]))) {
            tracks->items[kept++] = tracks->items[i];
        }
    }
    tracks->count = kept;
}

static int filter(sqlite3_vtab_cursor *base, int number, const char *letters, int count, sqlite3_value **values)
{
    (void)number;
    cursor *self = (cursor *)base;
    for (int column = 0; column < COLUMN_COUNT; column++) {
        self->limits[column] = (bounds){INT64_MIN, INT64_MAX};
    }
    self->name = ANY_NAME;
    self->of_world = ZONE_NO_WORLD;
    self->frame = (known_frame){0};
    self->is_at_end = false;
    const char *thread = NULL;
    for (int i = 0; i < count; i++, letters += 2) {
        int column = letters[0] - 'A';
        bool is_text = sqlite3_value_type(values[i]) == SQLITE_TEXT;
        if (column == OF_WORLD) {
            self->of_world = sqlite3_value_int64(values[i]);
        } else if (column == THREAD && is_text) {
            thread = (const char *)sqlite3_value_text(values[i]);
        } else if (column == NAME && is_text) {
            self->name = DB_NUMBER(self->reader->file, "SELECT id FROM zone_names WHERE name = ?",
                                   db_text((const char *)sqlite3_value_text(values[i])));
        } else {
            narrow(&self->limits[column], letters[1], values[i]);
        }
    }
    narrow_to_frames(self, FRAME, TIME_OF_FRAMES("frame"));
    narrow_to_frames(self, TICK, TIME_OF_FRAMES("tick"));
    const bounds *begins = &self->limits[BEGIN_NS];
    zone_scan_start(&self->scan, self->reader, 0, begins->low, min_i64(begins->high, ZONE_MAX_TIME_NS) + 1);
    if (self->name == 0 || begins->low > begins->high) {
        self->scan.tracks.count = 0;
    } else if (thread != NULL) {
        keep_tracks_named(self, thread);
    }
    return next(base);
}

/* ---- Columns ---- */

/* Looks for the world's frame at a time, and narrows the stretch in which the answer is the same. */
static void find_frame_of_world(db *file, int64_t world_id, int64_t time_ns, known_frame *frame)
{
    sqlite3_stmt *row = DB_QUERY(
        file,
        "SELECT begin_ns, end_ns, tick, frame FROM frames WHERE world_id = ? AND end_ns > ? ORDER BY end_ns LIMIT 1",
        db_int(world_id), db_int(time_ns));
    bool has_later = db_next(file, row);
    if (has_later && sqlite3_column_int64(row, 0) <= time_ns) {
        frame->from_ns = max_i64(frame->from_ns, sqlite3_column_int64(row, 0));
        frame->to_ns = min_i64(frame->to_ns, sqlite3_column_int64(row, 1));
        frame->exists = true;
        frame->world_id = world_id;
        frame->tick = sqlite3_column_int64(row, 2);
        frame->number = sqlite3_column_int64(row, 3);
    } else {
        if (has_later) {
            frame->to_ns = min_i64(frame->to_ns, sqlite3_column_int64(row, 0));
        }
        int64_t earlier_ns = DB_NUMBER(file, "SELECT max(end_ns) FROM frames WHERE world_id = ? AND end_ns <= ?",
                                       db_int(world_id), db_int(time_ns));
        frame->from_ns = max_i64(frame->from_ns, earlier_ns);
    }
    sqlite3_reset(row);
}

static const known_frame *frame_of_zone(cursor *self)
{
    db *file = self->reader->file;
    known_frame *frame = &self->frame;
    int64_t time_ns = self->current.begin_ns;
    if (time_ns >= frame->from_ns && time_ns < frame->to_ns) {
        return frame;
    }
    *frame = (known_frame){.to_ns = INT64_MAX};
    if (self->of_world != ZONE_NO_WORLD) {
        find_frame_of_world(file, self->of_world, time_ns, frame);
        return frame;
    }
    frame->from_ns = DB_NUMBER(file, "SELECT max(end_ns) FROM worlds WHERE end_ns <= ?", db_int(time_ns));
    sqlite3_stmt *world =
        DB_QUERY(file, "SELECT id FROM worlds WHERE coalesce(end_ns > ?, 1) ORDER BY id", db_int(time_ns));
    while (!frame->exists && db_next(file, world)) {
        find_frame_of_world(file, sqlite3_column_int64(world, 0), time_ns, frame);
    }
    sqlite3_reset(world);
    return frame;
}

static void give_frame(cursor *self, sqlite3_context *context, int column)
{
    const known_frame *frame = frame_of_zone(self);
    if (frame->exists && column == FRAME) {
        sqlite3_result_int64(context, frame->number);
    } else if (frame->exists) {
        sqlite3_result_int64(context, column == TICK ? frame->tick : frame->world_id);
    }
}

static void give_thread(cursor *self, sqlite3_context *context)
{
    db *file = self->reader->file;
    if (self->named_track != self->current.track) {
        self->named_track = self->current.track;
        buffer_clear(&self->thread_name);
        sqlite3_stmt *row = DB_QUERY(file, "SELECT name FROM zone_tracks WHERE id = ?", db_int(self->named_track));
        while (db_next(file, row)) {
            buffer_append_text(&self->thread_name, db_column_text(row, 0));
        }
    }
    sqlite3_result_text(context, buffer_text(&self->thread_name), -1, SQLITE_TRANSIENT);
}

static void give_name(cursor *self, sqlite3_context *context)
{
    db *file = self->reader->file;
    uint32_t name = zone_name_of_site(self->reader, self->current.site);
    if (!ARRAY_RESERVE(&self->names, (size_t)name + 1)) {
        fail_out_of_memory(&file->failure);
        return;
    }
    sqlite3_value **known = &self->names.items[name];
    if (*known == NULL) {
        sqlite3_stmt *row = DB_QUERY(file, "SELECT name FROM zone_names WHERE id = ?", db_int(name));
        *known = db_next(file, row) ? sqlite3_value_dup(sqlite3_column_value(row, 0)) : NULL;
        sqlite3_reset(row);
    }
    if (*known != NULL) {
        sqlite3_result_value(context, *known);
    }
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    cursor *self = (cursor *)base;
    db *file = self->reader->file;
    const zone *it = &self->current;
    if (column == FRAME || column == TICK || column == WORLD_ID) {
        give_frame(self, context, column);
    } else if (column == THREAD) {
        give_thread(self, context);
    } else if (column == NAME) {
        give_name(self, context);
    } else if (column == DEPTH) {
        sqlite3_result_int64(context, it->depth);
    } else if (column == BEGIN_NS) {
        sqlite3_result_int64(context, it->begin_ns);
    } else if (column == DURATION_NS) {
        sqlite3_result_int64(context, it->end_ns - it->begin_ns);
    } else if (column == SELF_NS) {
        sqlite3_result_int64(context, it->self_ns);
    } else if (column == END_NS && !it->is_open && !it->is_cut_short) {
        sqlite3_result_int64(context, it->end_ns);
    } else if (column == THREAD_ID) {
        table_give_looked_up(context, file, "SELECT thread_id FROM zone_tracks WHERE id = ?", it->track);
    } else if (column == TEXT && it->notes.text != NULL) {
        sqlite3_result_text(context, it->notes.text, -1, SQLITE_TRANSIENT);
    } else if (column == NUMBER && it->notes.has_number) {
        sqlite3_result_double(context, it->notes.number);
    } else if (column == OBJECT && it->notes.has_object) {
        table_give_object(context, it->notes.object);
    } else if (column == FUNCTION) {
        table_give_looked_up(context, file, "SELECT nullif(function, '') FROM zone_sites WHERE id = ?", it->site);
    } else if (column == FILE_NAME || column == LINE) {
        int64_t site_id = DB_NUMBER(file, "SELECT site_id FROM zone_sites WHERE id = ?", db_int(it->site));
        table_give_site(context, file, site_id, column == LINE);
    } else if (column == OF_WORLD) {
        sqlite3_result_int64(context, self->of_world);
    }
    return status_of(self);
}

/* ---- The module ---- */

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
    zone_reader *reader = zone_reader_open(table_file(base));
    cursor *self = reader != NULL ? calloc(1, sizeof *self) : NULL;
    if (self == NULL) {
        zone_reader_close(reader);
        return reader != NULL ? SQLITE_NOMEM : SQLITE_ERROR;
    }
    self->reader = reader;
    *out = &self->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    cursor *self = (cursor *)base;
    for (size_t i = 0; i < self->names.capacity; i++) {
        sqlite3_value_free(self->names.items[i]);
    }
    ARRAY_FREE(&self->names);
    buffer_free(&self->thread_name);
    zone_scan_free(&self->scan);
    zone_reader_close(self->reader);
    free(self);
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    return ((cursor *)base)->is_at_end;
}

/* SQLite tells rows apart by this where it answers an OR with several scans, so it must not depend on the scan. */
static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const zone_scan *scan = &((cursor *)base)->scan;
    int64_t event = scan->is_in_open_zones ? -1 : scan->walk.next - scan->block.events.items;
    int64_t place[] = {scan->cursor.track, scan->is_in_open_zones ? -1 : scan->cursor.position, event,
                       scan->walk.depth};
    *rowid = (sqlite3_int64)hash_bytes(place, sizeof place);
    return SQLITE_OK;
}

void zones_table_add(db *file)
{
    const sqlite3_module module = {
        .xBestIndex = plan,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = filter,
        .xNext = next,
        .xEof = is_at_end,
        .xColumn = give_column,
        .xRowid = give_rowid,
    };
    table_add(file, "zones", DECLARATION, module);
}
