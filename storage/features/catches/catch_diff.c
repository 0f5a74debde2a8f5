/* Compares two runs' catches of one field, and finds the first write that only one of them made.
 *
 * Writes are told apart by their frame and their stack, and not by their values: after one extra draw from a random
 * number generator, every later value differs. */
#include "storage/base/array.h"
#include "storage/base/map.h"
#include "storage/base/numbers.h"
#include "storage/features/catches/catch_queries.h"
#include "storage/features/stacks/stack_queries.h"
#include "storage/features/trace/trace_names.h"

#include <inttypes.h>

typedef struct listed_write {
    int64_t id;
    int64_t frame; /* By the first run's numbers. */
    uint64_t code; /* A hash of its stack. */
} listed_write;

typedef struct catch_side {
    db *file;
    int64_t catch_id;
    int64_t frame_offset;
    cJSON *shared_modules; /* The names of those that the other run had too, in the same build. */
    bool lacks_lines;      /* Some write is in a module that is not shared, and has no line. */
    ARRAY_OF(listed_write) writes;
} catch_side;

/* Only the frames that a catch saw from start to end can be compared, and only if none of its writes is missing. */
#define WHOLE_FRAMES                                                                                  \
    "SELECT id, object, field, coalesce(only_frame, begin_frame + 1) AS first,"                       \
    " min(coalesce(only_frame, 1 << 62), coalesce(end_frame - (ending != 'untracked'),"               \
    "  (SELECT max(frame) - 1 FROM caught_writes WHERE catch_id = c.id))) AS last,"                   \
    " writes = (SELECT count(*) FROM caught_writes WHERE catch_id = c.id) AS is_whole FROM catches c" \
    " WHERE world_id = ?1 AND ending IS NOT 'failed' AND (only_frame IS NULL OR begin_frame <= only_frame)"

/* Returns an object with a member for the name of each module that the other file has in the same build. */
static cJSON *list_shared_modules(db *file, db *other)
{
    cJSON *names = cJSON_CreateObject();
    sqlite3_stmt *row = DB_QUERY(file, "SELECT DISTINCT name, build_id FROM stack_modules");
    while (db_next(file, row)) {
        if (DB_NUMBER(other, "SELECT count(*) FROM stack_modules WHERE build_id = ?", db_text(db_column_text(row, 1))) >
            0) {
            json_set(names, db_column_text(row, 0), cJSON_CreateTrue());
        }
    }
    return names;
}

/* Within one build, addresses are compared, as only one of the sessions may have its lines yet. Between builds, only
 * functions and lines mean anything. */
static uint64_t hash_stack(catch_side *side, int64_t stack_id)
{
    cJSON *stack = stack_json(side->file, stack_id);
    const cJSON *frames = json_get(stack, "frames");
    buffer text = {0};
    const cJSON *frame;
    cJSON_ArrayForEach (frame, frames) {
        const char *module = json_get_text(frame, "module", NULL);
        int64_t line = json_get_int(frame, "line", 0);
        if (module != NULL && json_get(side->shared_modules, module) != NULL) {
            bool is_inlined = cJSON_IsTrue(json_get(frame, "is_inlined"));
            buffer_append_text(&text, is_inlined ? "" : json_get_text(frame, "address", ""));
        } else if (line > 0) {
            buffer_printf(&text, "\n%s %" PRId64 "\n", json_get_text(frame, "function", ""), line);
        } else {
            side->lacks_lines |= module != NULL && frame == frames->child;
        }
    }
    uint64_t hash = hash_bytes(buffer_text(&text), text.size);
    buffer_free(&text);
    cJSON_Delete(stack);
    return hash;
}

static void load_writes(catch_side *side, int64_t first_frame, int64_t last_frame)
{
    map codes = {0};
    sqlite3_stmt *row =
        DB_QUERY(side->file,
                 "SELECT id, frame - ?2, stack_id FROM caught_writes"
                 " WHERE catch_id = ?1 AND frame - ?2 BETWEEN ?3 AND ?4 ORDER BY frame, id",
                 db_int(side->catch_id), db_int(side->frame_offset), db_int(first_frame), db_int(last_frame));
    while (db_next(side->file, row)) {
        int64_t stack_id = sqlite3_column_int64(row, 2);
        int64_t code;
        bool has_room = true;
        if (!map_get(&codes, &stack_id, sizeof stack_id, &code)) {
            code = (int64_t)hash_stack(side, stack_id);
            has_room = map_put(&codes, &stack_id, sizeof stack_id, code);
        }
        listed_write write = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), (uint64_t)code};
        if (!has_room || !ARRAY_PUSH(&side->writes, write)) {
            fail_out_of_memory(&side->file->failure);
        }
    }
    map_free(&codes);
}

static bool are_alike(const listed_write *a, const listed_write *b)
{
    return a->frame == b->frame && a->code == b->code;
}

/* Returns the side whose write comes first among those that the other has fewer of, or -1. Writes that merely come in
 * another order, as those of two threads may, are no difference. */
static int find_lone_write(const catch_side sides[2], const listed_write **lone)
{
    size_t common = 0;
    while (common < sides[0].writes.count && common < sides[1].writes.count &&
           are_alike(&sides[0].writes.items[common], &sides[1].writes.items[common])) {
        common++;
    }
    int lone_side = -1;
    size_t lone_at = 0;
    for (int side = 0; side < 2; side++) {
        map spare = {0};
        const catch_side *other = &sides[1 - side];
        for (size_t i = common; i < other->writes.count; i++) {
            int64_t count = 0;
            map_get(&spare, &other->writes.items[i].frame, 2 * sizeof(int64_t), &count);
            if (!map_put(&spare, &other->writes.items[i].frame, 2 * sizeof(int64_t), count + 1)) {
                fail_out_of_memory(&other->file->failure);
            }
        }
        for (size_t i = common; i < sides[side].writes.count; i++) {
            const listed_write *it = &sides[side].writes.items[i];
            int64_t count = 0;
            map_get(&spare, &it->frame, 2 * sizeof(int64_t), &count);
            if (count > 0) {
                map_put(&spare, &it->frame, 2 * sizeof(int64_t), count - 1);
                continue;
            }
            if (lone_side < 0 || it->frame < (*lone)->frame || (it->frame == (*lone)->frame && i < lone_at)) {
                *lone = it;
                lone_side = side;
                lone_at = i;
            }
            break;
        }
        map_free(&spare);
    }
    return lone_side;
}

static cJSON *describe(const catch_side *side, const listed_write *lone, const diff_side *run, const char *side_name)
{
    cJSON *arguments = cJSON_CreateObject();
    json_add(arguments, "catch", json_int(side->catch_id));
    json_add(arguments, "id", json_int(side->catch_id));
    json_add(arguments, "after_ns", json_int(0));
    json_add(arguments, "after_id", json_int(lone->id - 1));
    json_add(arguments, "limit", json_int(1));
    cJSON *owner = query_catch(side->file, arguments);
    cJSON *writes = query_caught_writes(side->file, arguments);
    cJSON *write = cJSON_DetachItemFromArray(json_get(writes, "writes"), 0);
    cJSON *stack = stack_json(side->file, json_get_int(write, "stack_id", 0));
    buffer text = {0};
    buffer_printf(&text, "Only %s made this write to ", run->name);
    trace_append_field(&text, owner, json_get_text(owner, "field", ""));
    buffer_append_text(&text, ", in ");
    catch_append_write(&text, write);
    buffer_append_char(&text, '\n');
    stack_append_text(&text, stack);
    for (const char *const *key = (const char *const[]){"id", "time_ns", "thread", "stack_id", "cursor", NULL}; *key;
         key++) {
        cJSON_DeleteItemFromObjectCaseSensitive(write, *key);
    }
    json_add(write, "run", json_text(side_name));
    json_add(write, "object", cJSON_Duplicate(json_get(owner, "object"), false));
    json_add(write, "field", cJSON_Duplicate(json_get(owner, "field"), false));
    json_move_items(json_add(write, "stack", cJSON_CreateArray()), json_get(stack, "frames"));
    json_add(write, "summary", json_text(buffer_text(&text)));
    buffer_free(&text);
    cJSON_Delete(stack);
    cJSON_Delete(writes);
    cJSON_Delete(owner);
    cJSON_Delete(arguments);
    return write;
}

/* Says why a run's catch cannot be compared with the other's. Returns whether it can. */
static bool check_comparable(const catch_side *side, const cJSON *caught, const diff_side *run, cJSON *answer)
{
    bool is_whole = json_get_int(caught, "is_whole", 0) != 0;
    if (is_whole && !side->lacks_lines) {
        return true;
    }
    buffer note = {0};
    buffer_printf(&note, "The caught writes to %s were not compared: ", json_get_text(caught, "field", ""));
    if (is_whole) {
        buffer_printf(&note, "the builds differ, and %s lacks their lines. `porthole symbolize` adds them.", run->name);
    } else {
        buffer_printf(&note, "%s has lost some of them.", run->name);
    }
    json_push(json_get(answer, "notes"), json_text(buffer_text(&note)));
    json_set(answer, "is_sure", cJSON_CreateFalse());
    buffer_free(&note);
    return false;
}

/* Returns the earliest write up to `last_frame` that only one of two catches has, or NULL. */
static cJSON *compare_catches(const diff_side runs[2], const cJSON *const catches[2], const cJSON *arguments,
                              int64_t *last_frame, cJSON *answer)
{
    int64_t offset = json_get_int(arguments, "frame_offset", 0);
    int64_t first = max_i64(json_get_int(catches[0], "first", 0), json_get_int(catches[1], "first", 0) - offset);
    int64_t last = min_i64(json_get_int(catches[0], "last", first - 1),
                           json_get_int(catches[1], "last", first - 1 + offset) - offset);
    first = max_i64(first, json_get_int(arguments, "from_frame", INT64_MIN));
    last = min_i64(last, *last_frame);
    if (first > last) {
        return NULL;
    }
    catch_side sides[2];
    bool are_comparable = true;
    for (int side = 0; side < 2; side++) {
        sides[side] = (catch_side){.file = runs[side].file,
                                   .catch_id = json_get_int(catches[side], "id", 0),
                                   .frame_offset = side * offset,
                                   .shared_modules = list_shared_modules(runs[side].file, runs[1 - side].file)};
        load_writes(&sides[side], first, last);
        are_comparable &= check_comparable(&sides[side], catches[side], &runs[side], answer);
    }
    const listed_write *lone = NULL;
    int lone_side = are_comparable ? find_lone_write(sides, &lone) : -1;
    cJSON *write = NULL;
    if (lone_side >= 0) {
        write = describe(&sides[lone_side], lone, &runs[lone_side], lone_side == 0 ? "a" : "b");
        *last_frame = lone->frame - 1;
    }
    for (int side = 0; side < 2; side++) {
        ARRAY_FREE(&sides[side].writes);
        cJSON_Delete(sides[side].shared_modules);
    }
    return write;
}

cJSON *catch_diff(const diff_side runs[2], const cJSON *arguments, cJSON *answer)
{
    int64_t last_frame = json_get_int(arguments, "to_frame", INT64_MAX);
    cJSON *earliest = NULL;
    cJSON *catches[2];
    for (int side = 0; side < 2; side++) {
        catches[side] = DB_OBJECTS(runs[side].file, WHOLE_FRAMES, db_int(runs[side].world_id));
    }
    for (const cJSON *a = cJSON_GetArrayItem(catches[0], 0); a != NULL; a = a->next) {
        for (const cJSON *b = cJSON_GetArrayItem(catches[1], 0); b != NULL; b = b->next) {
            if (!cJSON_Compare(json_get(a, "object"), json_get(b, "object"), true) ||
                !cJSON_Compare(json_get(a, "field"), json_get(b, "field"), true) ||
                !json_lists_text(json_get(arguments, "field"), json_get_text(a, "field", ""))) {
                continue;
            }
            cJSON *write = compare_catches(runs, (const cJSON *const[]){a, b}, arguments, &last_frame, answer);
            if (write != NULL) {
                cJSON_Delete(earliest);
                earliest = write;
            }
        }
    }
    cJSON_Delete(catches[0]);
    cJSON_Delete(catches[1]);
    return earliest;
}
