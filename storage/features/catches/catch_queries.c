/* Catches with their writers and writes, and the sentences that say how far they can be trusted. */
#include "storage/features/catches/catch_queries.h"

#include "storage/base/text.h"
#include "storage/features/catches/catch_records.h"
#include "storage/features/stacks/stack_queries.h"
#include "storage/features/trace/stored_layouts.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_WRITERS = 100 };

/* clang-format off */
#define CATCH \
    "SELECT c.id, " SQL_PLACE("c.world_id", "c.object", "c.begin_ns") ", c.field, c.only_frame, c.begin_ns," \
    " c.begin_frame, c.end_ns, c.end_frame, c.ending, c.note, c.writes, c.moves," \
    " c.ending IS NULL AND (SELECT ended IS NULL FROM session) AS \"is_running:bool\", " \
    SQL_CURSOR("c.begin_ns", "c.id") " FROM catches c "

#define CATCHES(beyond, order) \
    CATCH "WHERE (c.begin_ns, c.id) " beyond " (?1, ?2) AND listed(?3, c.world_id)" \
    " ORDER BY c.begin_ns " order ", c.id " order " LIMIT ?4"

#define WRITE_COLUMNS "w.id, w.time_ns, w.frame, w.thread, w.stage, w.stack_id, " SQL_CURSOR("w.time_ns", "w.id")

#define WRITES(beyond, order) \
    "SELECT " WRITE_COLUMNS " FROM caught_writes w WHERE w.catch_id = ?1 AND w.id " beyond " ?2" \
    " AND (?3 IS NULL OR w.stack_id = ?3) AND (?4 IS NULL OR w.frame = ?4) ORDER BY w.id " order " LIMIT ?5"
/* clang-format on */

trace_value caught_value(value_format format, const uint8_t *bits)
{
    trace_value value = {.format = format};
    for (size_t lane = 0; lane < format_lanes(format); lane++) {
        memcpy(&value.lanes[lane], bits + lane * format_width(format), format_width(format));
    }
    return value;
}

/* ---- A write's values ---- */

static void add_address(cJSON *write, const char *key, const char *text_key, const trace_value *value)
{
    char text[32];
    snprintf(text, sizeof text, "0x%" PRIx64, value->lanes[0]);
    json_add(write, key, value_json(value));
    json_add(write, text_key, json_text(value->lanes[0] == 0 ? "null" : text));
}

static void add_values(trace_reader *reader, cJSON *write)
{
    sqlite3_stmt *row = DB_QUERY(reader->file,
                                 "SELECT w.bits, w.step, c.format, c.is_pointer, c.object, c.field FROM caught_writes w"
                                 " JOIN catches c ON c.id = w.catch_id WHERE w.id = ?",
                                 db_int(json_get_int(write, "id", 0)));
    if (!db_next(reader->file, row)) {
        return;
    }
    bytes bits = db_column_bytes(row, 0);
    value_format format = (value_format)sqlite3_column_int(row, 2);
    size_t size = format_width(format) * format_lanes(format);
    const uint8_t *both = bytes_take(&bits, 2 * size);
    if (size == 0 || bits.failed) {
        trace_fail_as_corrupt(reader);
        return;
    }
    trace_value old = caught_value(format, both);
    trace_value new = caught_value(format, both + size);
    bool is_global = sqlite3_column_type(row, 4) == SQLITE_NULL;
    value_source source = {reader, db_column_text(row, 5),
                           is_global ? TRACE_GLOBAL_OBJECT : (uint64_t)sqlite3_column_int64(row, 4),
                           trace_column_step(row, 1), NULL};
    if (sqlite3_column_int(row, 3)) {
        add_address(write, "old", "old_text", &old);
        add_address(write, "new", "new_text", &new);
    } else {
        reading_add(write, "old", source, &old);
        reading_add(write, "new", source, &new);
        readings_tell_apart(write, (const char *const[]){"old", "new"}, &old, &new);
    }
    sqlite3_reset(row);
}

/* ---- Catches ---- */

static void append_ending(buffer *out, const cJSON *it)
{
    int64_t frame = json_get_int(it, "end_frame", 0);
    bool is_running = cJSON_IsTrue(json_get(it, "is_running"));
    switch (text_index(catch_ending_names, json_get_text(it, "ending", ""))) {
    case CATCH_STOPPED:
        buffer_printf(out, "It was stopped in frame %" PRId64 ".", frame);
        break;
    case CATCH_UNTRACKED:
        buffer_printf(out, "It ended in frame %" PRId64 ", when the game stopped tracking the field.", frame);
        break;
    case CATCH_FRAME_PASSED:
        buffer_append_text(out, "The frame has passed.");
        break;
    case CATCH_WORLD_ENDED:
        buffer_printf(out, "It ended with its world, in frame %" PRId64 ".", frame);
        break;
    case CATCH_TOO_OFTEN:
        buffer_printf(out,
                      "It ended in frame %" PRId64 ", as over %d writes in a second or a frame would slow the game. "
                      "`porthole catch --frame` takes all of one frame's.",
                      frame, CATCH_WRITES_PER_S);
        break;
    case CATCH_TOO_MANY:
        buffer_printf(out, "It ended in frame %" PRId64 ", at the limit of %d writes. Later ones are unknown.", frame,
                      CATCH_MAX_WRITES);
        break;
    case CATCH_FAILED:
        buffer_printf(out, "It failed in frame %" PRId64 ": %s.", frame, json_get_text(it, "note", ""));
        break;
    default:
        buffer_append_text(out, is_running ? "It goes on." : "It lasted until the session's end.");
    }
}

static cJSON *with_summary(cJSON *it)
{
    int64_t writes = json_get_int(it, "writes", 0);
    buffer text = {0};
    buffer_printf(&text, "Caught %" PRId64 " write%s to ", writes, writes == 1 ? "" : "s");
    trace_append_field(&text, it, json_get_text(it, "field", ""));
    int64_t only_frame;
    bool has_only_frame = json_as_int(json_get(it, "only_frame"), &only_frame);
    if (!has_only_frame) {
        buffer_printf(&text, " from frame %" PRId64 " on. ", json_get_int(it, "begin_frame", 0));
    } else {
        buffer_printf(&text, " in frame %" PRId64 ". ", only_frame);
    }
    if (has_only_frame && json_get_int(it, "end_frame", INT64_MAX) < only_frame) {
        buffer_append_text(&text, "It never reached that frame. ");
    } else if (has_only_frame && json_get_int(it, "begin_frame", 0) > only_frame) {
        buffer_append_text(&text, "The field was not tracked by then. ");
    }
    append_ending(&text, it);
    json_add(it, "summary", json_text(buffer_text(&text)));
    buffer_free(&text);
    return it;
}

cJSON *query_catches(db *file, const cJSON *arguments)
{
    page paging = page_of(arguments);
    sqlite3_stmt *rows =
        DB_QUERY(file, paging.descending ? CATCHES("<", "DESC") : CATCHES(">", "ASC"), db_int(paging.after_ns),
                 db_int(paging.after_id), argument_list(arguments, "world"), db_int(paging.limit + 1));
    cJSON *catches = page_rows(&paging, file, rows);
    cJSON *it;
    cJSON_ArrayForEach (it, catches) {
        with_summary(it);
    }
    return page_reply(&paging, "catches", catches);
}

static void add_note(cJSON *notes, const char *format, int64_t count)
{
    buffer text = {0};
    buffer_printf(&text, format, count);
    json_push(notes, json_text(buffer_text(&text)));
    buffer_free(&text);
}

/* The writer that was heard of last comes first. */
static void add_writers(trace_reader *reader, cJSON *answer, db_value id)
{
    db *file = reader->file;
    cJSON *writers =
        DB_OBJECTS(file,
                   "SELECT stack_id, count(*) AS count, min(frame) AS first_frame, max(id) AS last_id,"
                   " sum(substr(bits, 1, length(bits) / 2) <> substr(bits, 1 + length(bits) / 2)) AS changes,"
                   " sum(count(*)) OVER () AS stored, count(*) OVER () AS writers"
                   " FROM caught_writes WHERE catch_id = ? GROUP BY stack_id ORDER BY last_id DESC LIMIT ?",
                   id, db_int(MAX_WRITERS));
    int64_t missing = json_get_int(answer, "writes", 0) - json_get_int(cJSON_GetArrayItem(writers, 0), "stored", 0);
    int64_t left_out = json_get_int(cJSON_GetArrayItem(writers, 0), "writers", 0) - MAX_WRITERS;
    cJSON *it;
    cJSON_ArrayForEach (it, writers) {
        cJSON *last = DB_OBJECT(file, "SELECT " WRITE_COLUMNS " FROM caught_writes w WHERE id = ?",
                                db_int(json_get_int(it, "last_id", 0)));
        add_values(reader, json_add(it, "last", last));
        json_add(it, "stack", json_or_null(stack_json(file, json_get_int(it, "stack_id", 0))));
        for (const char *const *key = (const char *const[]){"stack_id", "last_id", "stored", "writers", NULL}; *key;
             key++) {
            cJSON_DeleteItemFromObjectCaseSensitive(it, *key);
        }
    }
    json_add(answer, "writers", writers);
    cJSON *notes = json_add(answer, "notes", cJSON_CreateArray());
    if (missing > 0) {
        add_note(notes, "Writes that were dropped or cut, so that their writers are unknown: %" PRId64, missing);
    }
    if (left_out > 0) {
        add_note(notes, "Earlier writers that are not listed: %" PRId64, left_out);
    }
    if (json_get_int(answer, "moves", 0) > 0) {
        add_note(notes,
                 "Times that the field moved: %" PRId64 ". An element that moves within its array is found again only "
                 "when a stage begins or ends, and until then the writes are those to its old place",
                 json_get_int(answer, "moves", 0));
    }
}

static cJSON *find_catch(db *file, db_value id)
{
    cJSON *found = DB_OBJECT(file, CATCH "WHERE c.id = ?", id);
    if (found == NULL) {
        fail_with(&file->failure, FAILURE_NOT_FOUND, "no catch has this id");
    }
    return found;
}

cJSON *query_catch(db *file, const cJSON *arguments)
{
    cJSON *answer = find_catch(file, argument_int(arguments, "id"));
    if (answer != NULL) {
        trace_reader reader = {.file = file, .world_id = json_get_int(answer, "world_id", 0)};
        add_writers(&reader, with_summary(answer), argument_int(arguments, "id"));
        trace_reader_free(&reader);
    }
    return answer;
}

cJSON *query_caught_writes(db *file, const cJSON *arguments)
{
    cJSON *owner = find_catch(file, argument_int(arguments, "catch"));
    if (owner == NULL) {
        return NULL;
    }
    page paging = page_of(arguments);
    int64_t after_id = paging.after_id;
    if (!paging.has_cursor) {
        after_id = paging.descending ? QUERY_MAX_ID : 0;
    }
    sqlite3_stmt *rows = DB_QUERY(file, paging.descending ? WRITES("<", "DESC") : WRITES(">", "ASC"),
                                  argument_int(arguments, "catch"), db_int(after_id), argument_int(arguments, "stack"),
                                  argument_int(arguments, "frame"), db_int(paging.limit + 1));
    cJSON *writes = page_rows(&paging, file, rows);
    trace_reader reader = {.file = file, .world_id = json_get_int(owner, "world_id", 0)};
    cJSON *it;
    cJSON_ArrayForEach (it, writes) {
        add_values(&reader, it);
    }
    trace_reader_free(&reader);
    cJSON_Delete(owner);
    return page_reply(&paging, "writes", writes);
}
