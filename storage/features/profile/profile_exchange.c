/* How zones are imported and exported.
 *
 * An import gets its zones from the file's own, which only Porthole's exports have, or else from a trace's spans. Both
 * come in the order of their beginnings, and are nested here by their times. */
#include "storage/base/numbers.h"
#include "storage/base/text.h"
#include "storage/exchange/exported_rows.h"
#include "storage/features/profile/profile_query.h"
#include "storage/features/profile/zone_writer.h"
#include "storage/features/timeline/timeline_exchange.h"

#include <inttypes.h>

enum {
    ZONES_BETWEEN_FLUSHES = 1 << 18,
    /* Tracers round times and durations to microseconds apart, so spans that nest can overlap by this much. */
    ROUNDING_NS = 1000,
    MAX_TRACKS = 4096,
    SPANS_BETWEEN_PROGRESS = 4096,
};
#define NEVER_ENDS INT64_MAX

typedef struct imported_track {
    int64_t key;
    char *name;
    zone_track *nested;
    zone_track *overlapping;   /* For the zones that do not nest. It is made on first use. */
    ARRAY_OF(int64_t) ends_ns; /* Of the zones that are open, the outermost first. */
} imported_track;

typedef struct profile_importer {
    import_session *session;
    zone_writer *writer; /* It is opened for the first zone. */
    ARRAY_OF(imported_track) tracks;
    map track_indexes;
    buffer key;
    int64_t zone_count;
    int64_t without_track_count;
    bool is_from_spans;
} profile_importer;

static void *open_importer(import_session *session)
{
    profile_importer *self = calloc(1, sizeof *self);
    if (self != NULL) {
        self->session = session;
    }
    return self;
}

/* Finds the track that `self->key` stands for, or makes it. Returns NULL on failure, and past MAX_TRACKS. */
static imported_track *find_track(profile_importer *self, const char *name, int64_t thread_id)
{
    db *file = self->session->file;
    int64_t index = (int64_t)self->tracks.count;
    if (map_get(&self->track_indexes, self->key.data, self->key.size, &index)) {
        return &self->tracks.items[index];
    }
    if (index == MAX_TRACKS) {
        self->without_track_count++;
        return NULL;
    }
    if (self->writer == NULL && (self->writer = zone_writer_open(file)) == NULL) {
        return NULL;
    }
    imported_track track = {.key = self->is_from_spans ? LAST_SPAN_TRACK_KEY - index : index, .name = text_copy(name)};
    track.nested = zone_writer_thread(self->writer, track.key, thread_id);
    if (track.name == NULL || track.nested == NULL || self->key.failed || !ARRAY_PUSH(&self->tracks, track)) {
        free(track.name);
        fail_out_of_memory(&file->failure);
        return NULL;
    }
    if (!map_put(&self->track_indexes, self->key.data, self->key.size, index)) {
        fail_out_of_memory(&file->failure);
    }
    zone_track_rename(track.nested, name);
    return &self->tracks.items[index];
}

static int64_t innermost_end_ns(const imported_track *track)
{
    return track->ends_ns.count > 0 ? track->ends_ns.items[track->ends_ns.count - 1] : NEVER_ENDS;
}

static void end_innermost(imported_track *track, int64_t time_ns)
{
    zone_end(track->nested, time_ns);
    track->ends_ns.count--;
}

/* Ends the zones that are over when another begins. Without a depth to go by, one that lasts no time is taken to
 * follow the zone that ends then. */
static void end_zones_before(imported_track *track, int64_t begin_ns, int64_t end_ns, int64_t depth)
{
    while (track->ends_ns.count > 0) {
        int64_t open_end_ns = innermost_end_ns(track);
        bool is_last_child = open_end_ns == end_ns && (int64_t)track->ends_ns.count <= depth;
        bool is_over = open_end_ns <= begin_ns && !is_last_child;
        bool is_over_but_for_rounding = open_end_ns - begin_ns <= ROUNDING_NS && end_ns - open_end_ns > ROUNDING_NS;
        if (!is_over && !is_over_but_for_rounding) {
            return;
        }
        end_innermost(track, min_i64(open_end_ns, begin_ns));
    }
}

/* `depth` is -1 where the file does not give it. */
static void add_zone(profile_importer *self, imported_track *track, uint32_t site, int64_t begin_ns, int64_t end_ns,
                     int64_t depth, const zone_notes *notes)
{
    end_zones_before(track, begin_ns, end_ns, depth);
    int64_t parent_end_ns = innermost_end_ns(track);
    if (end_ns == NEVER_ENDS || end_ns - ROUNDING_NS <= parent_end_ns) {
        if (!ARRAY_PUSH(&track->ends_ns, min_i64(end_ns, parent_end_ns))) {
            fail_out_of_memory(&self->session->file->failure);
            return;
        }
        zone_begin(track->nested, site, begin_ns);
        if (notes->text != NULL || notes->has_number || notes->has_object || notes->color != 0) {
            zone_annotate(track->nested, notes);
        }
    } else {
        if (track->overlapping == NULL) {
            track->overlapping = zone_writer_given_track(self->writer, track->key, track->name);
        }
        if (track->overlapping != NULL) {
            zone_add(track->overlapping, site, begin_ns, end_ns, notes);
        }
    }
    if (++self->zone_count % ZONES_BETWEEN_FLUSHES == 0) {
        zone_writer_flush(self->writer, 0, false);
    }
}

/* ---- The file's own zones. `category` is the name, `payload` the colour and `frame` the depth. ---- */

static void write_zone(import_session *session, void *writer, const import_row *row)
{
    profile_importer *self = writer;
    int64_t thread_id = row->thread.type == DB_INT ? row->thread.number : 0;
    buffer_clear(&self->key);
    buffer_printf(&self->key, "%" PRId64 " %" PRId64, row->source, thread_id);
    imported_track *track = find_track(self, import_source_name(session, row), thread_id);
    if (track == NULL) {
        return;
    }
    zone_notes notes = {.text = row->text.type == DB_TEXT ? row->text.data : NULL,
                        .has_number = row->number.type == DB_DOUBLE,
                        .number = row->number.type == DB_DOUBLE ? row->number.real : 0,
                        .has_object = row->object.type == DB_INT && row->world_id != IMPORT_NO_WORLD,
                        .object = (uint64_t)row->object.number,
                        .world_id = row->world_id};
    uint32_t color = row->payload.type == DB_INT ? (uint32_t)row->payload.number & 0xFFFFFF : 0;
    uint32_t site = zone_writer_site(self->writer, import_text(row->category), "", import_site(session, row), color);
    add_zone(self, track, site, row->time_ns, row->end_ns.type == DB_INT ? row->end_ns.number : NEVER_ENDS,
             row->frame.type == DB_INT ? row->frame.number : -1, &notes);
}

static bool read_zone(exported_row *from, import_row *row)
{
    if (json_get(from->json, "name") != NULL) {
        row->category = exported_text(from, "name");
    }
    row->frame = db_null();
    if (row->category.type != DB_TEXT) {
        return exported_skip(from, "name");
    }
    bool is_valid = exported_int(from, "depth", &row->frame) && exported_int(from, "color", &row->payload) &&
                    (!exported_has(from, "number") || exported_double(from, "number", &row->number));
    row->rank = row->frame.number;
    return is_valid;
}

static const row_kind zone_rows = {
    .name = "zone",
    .counted_as = "spans",
    .source_key = "thread_name",
    .may_lack_world = true,
    .read_exported = read_zone,
    .write = write_zone,
};

/* ---- A trace's spans ---- */

/* The columns of SQL_IMPORTED_CALLS. */
enum { CALL_BEGIN, CALL_END, CALL_TEXT, CALL_PAYLOAD, CALL_SITE, CALL_WORLD, CALL_SOURCE, CALL_THREAD };

/* Finds the names that threads of several processes have. */
static void find_shared_names(db *file, map *names)
{
    sqlite3_stmt *row = DB_QUERY(file, "SELECT source FROM lanes GROUP BY source HAVING min(world_id) < max(world_id)");
    while (db_next(file, row)) {
        if (!map_put(names, db_column_text(row, 0), strlen(db_column_text(row, 0)) + 1, 1)) {
            fail_out_of_memory(&file->failure);
        }
    }
}

/* A thread's name is followed by its process's where it would not tell it from another's. */
static imported_track *track_of_span(profile_importer *self, sqlite3_stmt *row, const map *shared_names, buffer *name)
{
    const int64_t ids[] = {sqlite3_column_int64(row, CALL_WORLD), sqlite3_column_int64(row, CALL_THREAD)};
    const char *source = db_column_text(row, CALL_SOURCE);
    buffer_clear(&self->key);
    buffer_append(&self->key, ids, sizeof ids);
    buffer_append_text(&self->key, source);
    buffer_clear(name);
    buffer_append_text(name, source);
    if (map_get(shared_names, source, strlen(source) + 1, &(int64_t){0})) {
        buffer_printf(name, " (%s)", self->session->from->worlds.list.items[ids[0]].text);
    }
    return find_track(self, buffer_text(name), ids[1]);
}

static void add_spans(profile_importer *self)
{
    db *file = self->session->file;
    map shared_names = {0};
    buffer name = {0};
    find_shared_names(file, &shared_names);
    self->is_from_spans = true;
    sqlite3_stmt *row = DB_QUERY(file, SQL_IMPORTED_CALLS);
    for (int64_t done = 0; db_next(file, row); done++) {
        /* The rows have all been counted as progress already. This only lets the user cancel. */
        if (done % SPANS_BETWEEN_PROGRESS == 0) {
            progress_report(self->session->from->request->progress, 1, &file->failure);
        }
        imported_track *track = track_of_span(self, row, &shared_names, &name);
        if (track == NULL) {
            continue;
        }
        bool has_site = sqlite3_column_type(row, CALL_SITE) != SQLITE_NULL;
        bool has_end = sqlite3_column_type(row, CALL_END) != SQLITE_NULL;
        uint32_t site = zone_writer_site(self->writer, db_column_text(row, CALL_TEXT), "",
                                         db_int_if(has_site, sqlite3_column_int64(row, CALL_SITE)), 0);
        add_zone(self, track, site, sqlite3_column_int64(row, CALL_BEGIN),
                 has_end ? sqlite3_column_int64(row, CALL_END) : NEVER_ENDS, -1,
                 &(zone_notes){.text = (const char *)sqlite3_column_text(row, CALL_PAYLOAD)});
    }
    buffer_free(&name);
    map_free(&shared_names);
}

static void close_importer(void *writer)
{
    profile_importer *self = writer;
    import_session *session = self->session;
    if (self->tracks.count == 0 && session->from->spans_are_calls && !has_failed(session->from->why)) {
        add_spans(self);
    }
    for (size_t i = 0; i < self->tracks.count; i++) {
        imported_track *track = &self->tracks.items[i];
        while (innermost_end_ns(track) != NEVER_ENDS) {
            end_innermost(track, innermost_end_ns(track));
        }
        free(track->name);
        ARRAY_FREE(&track->ends_ns);
    }
    if (self->writer != NULL) {
        zone_writer_flush(self->writer, session->end_ns, true);
    }
    if (self->without_track_count > 0) {
        import_notice(session->from, "The profile has the first %d threads, and lacks %" PRId64 " spans of later ones.",
                      MAX_TRACKS, self->without_track_count);
    }
    zone_writer_close(self->writer);
    ARRAY_FREE(&self->tracks);
    map_free(&self->track_indexes);
    buffer_free(&self->key);
    free(self);
}

/* ---- Exports ---- */

static void rename_member(cJSON *row, const char *from, const char *to)
{
    json_add(row, to, cJSON_DetachItemFromObjectCaseSensitive(row, from));
}

/* A row gets the names that all exported rows have for its time and its thread, and no end if it is open. */
static void export_zones(exporter *out, export_source *source, cJSON *arguments)
{
    json_set(arguments, "limit", json_int(EXPORT_PAGE_ROWS));
    json_set(arguments, "hide_spans", cJSON_CreateBool(exporter_has_begun(out, "timeline")));
    for (bool has_more = true; has_more && source->report(source, 0);) {
        cJSON *answer = source->ask(source, "/profile/zones", arguments);
        const cJSON *rows = json_get(answer, "zones");
        cJSON *row;
        cJSON_ArrayForEach (row, rows) {
            rename_member(row, "begin_ns", "time_ns");
            rename_member(row, "thread", "thread_name");
            rename_member(row, "thread_id", "thread");
            if (cJSON_IsTrue(json_get(row, "is_open"))) {
                json_set(row, "end_ns", cJSON_CreateNull());
            }
            exporter_row(out, row);
        }
        has_more = cJSON_IsString(json_set(arguments, "after", json_text(json_get_text(answer, "next", NULL))));
        cJSON_Delete(answer);
    }
}

static const export_content content = {
    .name = "zones",
    .list = "zones",
    .path = "/profile/zones",
    .row_kind = "zone",
    .filters = (const char *const[]){"world", "from", "to", NULL},
    .columns =
        (const char *const[]){"kind",         "time_ns", "frame", "thread_name", "name",   "depth",    "end_ns",
                              "duration_ns",  "self_ns", "text",  "number",      "world",  "object",   "object_name",
                              "object_class", "file",    "line",  "color",       "thread", "world_id", NULL},
    .write = export_zones,
};

const feature_exchange profile_exchange = {
    .row_kinds = (const row_kind *const[]){&zone_rows, NULL},
    .open_writer = open_importer,
    .close_writer = close_importer,
    .content = &content,
};
