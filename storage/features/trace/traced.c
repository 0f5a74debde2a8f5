/* query_traced describes what a world traces: its frames, fields and objects. */
#include "storage/base/text.h"
#include "storage/features/trace/trace_names.h"

#include <inttypes.h>
#include <stdio.h>

enum { DEFAULT_OBJECTS = 200 };

static bool matches(const cJSON *place, const char *part)
{
    return text_contains(json_get_text(place, "object", ""), part) ||
           text_contains(json_get_text(place, "object_name", ""), part) ||
           text_contains(json_get_text(place, "object_class", ""), part);
}

/* There can be very many objects, so a name is looked up only for those that match by id or have ever had a matching
 * name. */
static void add_objects(trace_reader *reader, const field_list *fields, const trace_frame *pass, const cJSON *arguments,
                        cJSON *answer)
{
    const char *part = json_get_text(arguments, "q", "");
    object_list objects = {0};
    objects_around(reader, fields, pass->last_step, &objects);
    map named = {0};
    sqlite3_stmt *row = DB_QUERY(reader->file,
                                 "SELECT object FROM object_names WHERE world_id = ?1 AND ?2 != ''"
                                 " AND (contains(name, ?2) OR contains(class, ?2))",
                                 db_int(reader->world_id), db_text(part));
    while (db_next(reader->file, row)) {
        map_put(&named, &(int64_t){sqlite3_column_int64(row, 0)}, sizeof(int64_t), 0);
    }
    cJSON *list = json_add(answer, "objects", cJSON_CreateArray());
    int64_t named_ns = json_get_int(arguments, "at", pass->end_ns);
    int64_t left = json_get_int(arguments, "limit", DEFAULT_OBJECTS);
    for (size_t i = 0; i < objects.count && left > 0; i++) {
        char digits[JSON_NUMBER_SIZE];
        snprintf(digits, sizeof digits, "%" PRIu64, objects.items[i]);
        if (text_contains(digits, part) || map_get(&named, &objects.items[i], sizeof(int64_t), &(int64_t){0})) {
            cJSON *place = place_json(reader, objects.items[i], named_ns);
            if (matches(place, part)) {
                const stored_layout *layout = layout_of_object(reader, objects.items[i], pass->last_step, NULL);
                json_add(place, "layout", json_text(layout != NULL ? layout->name : NULL));
                json_push(list, place);
                left--;
            } else {
                cJSON_Delete(place);
            }
        }
    }
    json_add(answer, "object_count", json_int((int64_t)objects.count));
    map_free(&named);
    ARRAY_FREE(&objects);
}

cJSON *query_traced(db *file, const cJSON *arguments)
{
    trace_reader reader = {.file = file, .world_id = json_get_int(arguments, "world", 0)};
    cJSON *answer =
        DB_OBJECT(file,
                  "SELECT ?1 AS world_id, (SELECT min(frame) FROM trace_frames WHERE world_id = ?1) AS first_frame,"
                  " (SELECT max(frame) FROM trace_frames WHERE world_id = ?1) AS last_frame",
                  db_int(reader.world_id));
    field_list fields = {0};
    fields_load(&reader, NULL, &fields);
    cJSON *names = json_add(answer, "fields", cJSON_CreateArray());
    for (size_t i = 0; i < fields.count; i++) {
        if (layout_of_membership(&reader, fields.items[i].name) == NULL) {
            json_push(names, json_text(fields.items[i].name));
        }
    }
    cJSON *globals = json_add(answer, "globals", cJSON_CreateArray());
    sqlite3_stmt *global =
        DB_QUERY(file, "SELECT field FROM trace_styles WHERE world_id = ? AND is_global ORDER BY field",
                 db_int(reader.world_id));
    while (db_next(file, global)) {
        json_push(globals, json_text(db_column_text(global, 0)));
    }
    trace_frame pass = {0};
    if (!cJSON_IsNull(json_get(answer, "first_frame"))) {
        find_pass(&reader, arguments, &pass);
    }
    add_objects(&reader, &fields, &pass, arguments, answer);
    json_add(answer, "gaps", gaps_between(&reader, 0, INT64_MAX));
    fields_free(&fields);
    trace_reader_free(&reader);
    return answer;
}
