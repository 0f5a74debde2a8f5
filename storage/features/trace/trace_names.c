/* Looking up what a question names, and suggesting the nearest where it is not there. */
#include "storage/features/trace/trace_names.h"

#include "storage/base/numbers.h"
#include "storage/base/text.h"

#include <inttypes.h>
#include <stdio.h>

enum { SUGGESTIONS = 5, COMPARED_BYTES = 48, MAX_NAMESAKES = 10 };

/* The Levenshtein distance, ignoring case: how many letters have to be added, dropped or changed. */
static size_t edits_between(const char *a, const char *b)
{
    size_t length = strnlen(b, COMPARED_BYTES);
    size_t costs[COMPARED_BYTES + 1];
    for (size_t j = 0; j <= length; j++) {
        costs[j] = j;
    }
    for (size_t i = 0; i < COMPARED_BYTES && a[i] != '\0'; i++) {
        size_t diagonal = costs[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t changed = diagonal + ((a[i] | 0x20) != (b[j - 1] | 0x20));
            size_t shifted = min_size(costs[j], costs[j - 1]) + 1;
            diagonal = costs[j];
            costs[j] = min_size(changed, shifted);
        }
    }
    return costs[length];
}

/* Returns the words that go before suggestion `index` of `count`. */
static const char *suggestion_lead(size_t index, size_t count)
{
    if (index > 0) {
        return list_separator(index, count);
    }
    return count > 1 ? "; the nearest are " : "; the nearest is ";
}

/* Suggests the nearest of the names that `row` gives. One that contains `wanted` counts as near. */
static void append_nearest(buffer *out, db *file, sqlite3_stmt *row, const char *wanted)
{
    struct {
        size_t distance;
        char name[100];
    } best[SUGGESTIONS + 1];
    size_t count = 0;
    while (db_next(file, row)) {
        const char *name = db_column_text(row, 0);
        size_t distance = edits_between(wanted, name);
        if (distance > 1 && text_contains(name, wanted)) {
            distance = 1;
        }
        size_t at = count;
        for (; at > 0 && best[at - 1].distance > distance; at--) {
            best[at] = best[at - 1];
        }
        best[at].distance = distance;
        snprintf(best[at].name, sizeof best[at].name, "%s", name);
        count = min_size(count + 1, SUGGESTIONS);
    }
    for (size_t i = 0; i < count; i++) {
        buffer_printf(out, "%s\"%s\"", suggestion_lead(i, count), best[i].name);
    }
}

/* Fails with the world's name followed by `message`, which it frees. */
static bool fail_in_world(trace_reader *reader, buffer *message)
{
    cJSON *world = DB_OBJECT(reader->file, "SELECT name FROM worlds WHERE id = ?", db_int(reader->world_id));
    fail_with(&reader->file->failure, FAILURE_NOT_FOUND, "world \"%.80s\" %s", json_get_text(world, "name", "default"),
              buffer_text(message));
    cJSON_Delete(world);
    buffer_free(message);
    return false;
}

bool fail_as_unknown_field(trace_reader *reader, const char *name)
{
    buffer message = {0};
    buffer_printf(&message, "has no traced field \"%.80s\"", name);
    append_nearest(&message, reader->file,
                   DB_QUERY(reader->file, "SELECT name FROM trace_fields WHERE world_id = ? ORDER BY id",
                            db_int(reader->world_id)),
                   name);
    return fail_in_world(reader, &message);
}

cJSON *place_json(trace_reader *reader, uint64_t object, int64_t time_ns)
{
    return DB_OBJECT(reader->file, "SELECT " SQL_PLACE("?1", "?2", "?3"), db_int(reader->world_id),
                     db_int_if(object != TRACE_GLOBAL_OBJECT, (int64_t)object), db_int(time_ns));
}

cJSON *last_place_json(trace_reader *reader, uint64_t object, int64_t time_ns)
{
    return place_json(reader, object,
                      DB_NUMBER(reader->file,
                                "SELECT coalesce((SELECT from_ns FROM object_names WHERE world_id = ?1 AND object = ?2"
                                " AND from_ns <= ?3 AND (name IS NOT NULL OR from_ns <"
                                "  (SELECT max(from_ns) FROM object_names"
                                "   WHERE world_id = ?1 AND object = ?2 AND from_ns <= ?3))"
                                " ORDER BY from_ns DESC LIMIT 1), ?3)",
                                db_int(reader->world_id), db_int((int64_t)object), db_int(time_ns)));
}

int64_t last_forgotten_ns(trace_reader *reader, uint64_t object, int64_t time_ns)
{
    return DB_NUMBER(reader->file,
                     "SELECT max(born_ns) FROM object_names WHERE world_id = ? AND object = ? AND born_ns <= ?",
                     db_int(reader->world_id), db_int((int64_t)object), db_int(time_ns));
}

void trace_append_object(buffer *out, const cJSON *place)
{
    const char *name = json_get_text(place, "object_name", json_get_text(place, "layout", ""));
    buffer_printf(out, "object %s", json_get_text(place, "object", ""));
    if (*name != '\0') {
        buffer_printf(out, " (%s)", name);
    }
}

void trace_append_field(buffer *out, const cJSON *place, const char *field)
{
    if (!cJSON_IsNull(json_get(place, "object"))) {
        buffer_printf(out, "%s of ", text_or(field, "The fields"));
        trace_append_object(out, place);
    } else if (field != NULL) {
        buffer_printf(out, "the global %s", field);
    } else {
        buffer_append_text(out, "The globals");
    }
}

/* Suggests the ids in the sorted list that are numerically nearest to `wanted`. */
static void append_nearest_objects(buffer *out, trace_reader *reader, const object_list *objects, uint64_t wanted)
{
    size_t end = 0;
    while (end < objects->count && objects->items[end] < wanted) {
        end++;
    }
    size_t first = end;
    while (end - first < SUGGESTIONS && end - first < objects->count) {
        bool goes_down =
            end == objects->count || (first > 0 && wanted - objects->items[first - 1] <= objects->items[end] - wanted);
        if (goes_down) {
            first--;
        } else {
            end++;
        }
    }
    for (size_t i = first; i < end; i++) {
        cJSON *place = place_json(reader, objects->items[i], QUERY_MAX_TIME_NS);
        const char *name = json_get_text(place, "object_name", "");
        buffer_printf(out, "%s%" PRIu64, suggestion_lead(i - first, end - first), objects->items[i]);
        if (*name != '\0') {
            buffer_printf(out, " (%.60s)", name);
        }
        cJSON_Delete(place);
    }
}

bool fail_as_unknown_object(trace_reader *reader, uint64_t object, const field_list *fields, int64_t step)
{
    buffer message = {0};
    object_list objects = {0};
    objects_around(reader, fields, step, &objects);
    buffer_printf(&message, "has no traced object %" PRIu64, object);
    append_nearest_objects(&message, reader, &objects, object);
    ARRAY_FREE(&objects);
    return fail_in_world(reader, &message);
}

/* An object with no name is shown with its layout's, so that finds it too. This adds the layout's latest objects. */
static void add_objects_of_layout(trace_reader *reader, const char *name, cJSON *named)
{
    const layout_list *layouts = layouts_of(reader);
    for (size_t i = 0; i < layouts->count; i++) {
        trace_field membership = {.id = layouts->items[i].membership_id};
        if (membership.id == 0 || strcmp(layouts->items[i].name, name) != 0) {
            continue;
        }
        object_list objects = {0};
        objects_around(reader, &(field_list){.items = &membership, .count = 1}, TRACE_LAST_STEP, &objects);
        for (size_t j = 0; j < min_size(objects.count, MAX_NAMESAKES); j++) {
            json_add(json_push(named, cJSON_CreateObject()), "object", traced_object_json(objects.items[j]));
        }
        ARRAY_FREE(&objects);
    }
}

bool find_object(trace_reader *reader, const char *text, uint64_t *object)
{
    if (text_to_u64(text, object)) {
        return true;
    }
    db *file = reader->file;
    cJSON *named =
        DB_OBJECTS(file,
                   "SELECT DISTINCT object AS \"object:id\" FROM object_names WHERE world_id = ? AND name = ?"
                   " ORDER BY object LIMIT ?",
                   db_int(reader->world_id), db_text(text), db_int(MAX_NAMESAKES));
    if (cJSON_GetArraySize(named) == 0) {
        add_objects_of_layout(reader, text, named);
    }
    size_t count = (size_t)cJSON_GetArraySize(named);
    buffer message = {0};
    if (count == 1) {
        text_to_u64(json_get_text(named->child, "object", ""), object);
    } else if (count == 0) {
        buffer_printf(&message, "has no object with the id or name \"%.80s\"", text);
        append_nearest(&message, file,
                       DB_QUERY(file, "SELECT DISTINCT name FROM object_names WHERE world_id = ? AND name IS NOT NULL",
                                db_int(reader->world_id)),
                       text);
    } else {
        buffer_printf(&message, "has several objects called \"%.80s\"; give one of their ids, such as ", text);
        for (size_t i = 0; i < count; i++) {
            buffer_printf(&message, "%s%s", list_separator(i, count),
                          json_get_text(cJSON_GetArrayItem(named, (int)i), "object", ""));
        }
    }
    cJSON_Delete(named);
    return count == 1 || fail_in_world(reader, &message);
}

cJSON *trace_worlds(db *file)
{
    return DB_OBJECTS(file,
                      "SELECT id, name FROM worlds w WHERE EXISTS (SELECT 1 FROM trace_frames WHERE world_id = w.id)"
                      " ORDER BY role = 'client', id DESC");
}

bool check_is_traced(trace_reader *reader)
{
    if (DB_NUMBER(reader->file, "SELECT 1 FROM trace_frames WHERE world_id = ?", db_int(reader->world_id))) {
        return true;
    }
    buffer message = {0};
    buffer_append_text(&message, "has no write trace; ph_stage_begin, ph_track and PH_WROTE record one");
    return fail_in_world(reader, &message);
}

static bool fail_as_unknown_frame(trace_reader *reader, int64_t frame)
{
    db_value world = db_int(reader->world_id);
    buffer message = {0};
    buffer_printf(&message, "has no trace of frame %" PRId64 "; its traced frames go from %" PRId64 " to %" PRId64,
                  frame, DB_NUMBER(reader->file, "SELECT min(frame) FROM trace_frames WHERE world_id = ?", world),
                  DB_NUMBER(reader->file, "SELECT max(frame) FROM trace_frames WHERE world_id = ?", world));
    if (DB_NUMBER(reader->file, "SELECT 1 FROM trace_gaps WHERE world_id = ?", world)) {
        cJSON *gaps = gaps_between(reader, 0, INT64_MAX);
        buffer_append_text(&message, ", but ");
        gaps_append_text(&message, gaps);
        cJSON_Delete(gaps);
    }
    return fail_in_world(reader, &message);
}

#define IN_WORLD FRAME_SELECT "WHERE world_id = ?1 "

/* A moment before a frame's first step belongs to that frame, as on the other pages. */
static bool find_pass_at(trace_reader *reader, int64_t time_ns, trace_frame *row)
{
    db *file = reader->file;
    db_value world = db_int(reader->world_id);
    const char *sql = IN_WORLD "AND begin_ns <= ?2 ORDER BY begin_ns DESC LIMIT 1";
    if (frame_first(reader, DB_QUERY(file, sql, world, db_int(time_ns)), row) && time_ns <= row->end_ns) {
        return true;
    }
    int64_t end_ns =
        DB_NUMBER(file, "SELECT coalesce(min(end_ns), ?2) FROM frames WHERE world_id = ?1 AND end_ns >= ?2", world,
                  db_int(time_ns));
    return frame_first(reader, DB_QUERY(file, sql, world, db_int(end_ns)), row) ||
           frame_first(reader, DB_QUERY(file, IN_WORLD "ORDER BY first_step LIMIT 1", world), row);
}

/* The pass after the last tick is skipped while the game is still in it, or if no stage ran in it. */
static bool find_latest_pass(trace_reader *reader, trace_frame *row)
{
    db *file = reader->file;
    bool is_running = DB_NUMBER(file, "SELECT end_ns IS NULL FROM worlds WHERE id = ?", db_int(reader->world_id));
    sqlite3_stmt *rows = DB_QUERY(file, IN_WORLD "ORDER BY first_step DESC LIMIT 2", db_int(reader->world_id));
    bool is_found = frame_next(reader, rows, row);
    trace_frame before;
    if (is_found && row->ending != ENDING_TICK && (is_running || row->last_step == row->pass_step) &&
        frame_next(reader, rows, &before) && before.ending == ENDING_TICK) {
        *row = before;
    }
    sqlite3_reset(rows);
    return is_found;
}

bool find_pass(trace_reader *reader, const cJSON *arguments, trace_frame *row)
{
    db_value frame = argument_int(arguments, "frame");
    db_value at = argument_int(arguments, "at");
    if (!check_is_traced(reader)) {
        return false;
    }
    if (frame.type == DB_NULL) {
        return at.type != DB_NULL ? find_pass_at(reader, at.number, row) : find_latest_pass(reader, row);
    }
    return frame_first(reader,
                       DB_QUERY(reader->file,
                                IN_WORLD "AND first_step = (SELECT max(first_step) FROM trace_frames"
                                         " INDEXED BY trace_frames_by_number WHERE world_id = ?1 AND frame = ?2)",
                                db_int(reader->world_id), frame),
                       row) ||
           fail_as_unknown_frame(reader, frame.number);
}
