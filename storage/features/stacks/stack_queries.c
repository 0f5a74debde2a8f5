/* Turns a path in the tree of nodes into frames, and says why some of them have no line. */
#include "storage/features/stacks/stack_queries.h"

#include "storage/features/profile/zone_reader.h"
#include "storage/features/stacks/stack_store.h"

#include <inttypes.h>

enum { MAX_INLINE_DEPTH = 64, CRASH_LINES = 10 };

/* Why a module's frames have no lines, by its `symbols`. The module's name comes before the text. */
static const struct {
    const char *symbols;
    const char *text;
} explanations[] = {
    {"names", "has no debug information. `porthole symbolize` adds lines from a build that has it"},
    {"missing", "was not found. `porthole symbolize` adds lines from a copy of it"},
    {"rebuilt", "had been replaced by another build. `porthole symbolize` adds lines from the build that ran"},
    {"unsupported", "has no lines, as Porthole was built without libbacktrace. `porthole symbolize` adds them"},
    {"", "had not been read when the session ended. `porthole symbolize` adds its lines"},
};

/* A stack on its way into JSON. */
typedef struct stack_reader {
    db *file;
    cJSON *frames;
    cJSON *notes;
    bool is_pending;
} stack_reader;

/* The system's own libraries seldom have debug information, and nobody expects them to. */
static bool is_system_library(const char *path)
{
    static const char *const folders[] = {"/usr/lib", "/lib", "linux-vdso", "C:\\Windows\\", "C:\\windows\\"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (strncmp(path, folders[i], strlen(folders[i])) == 0) {
            return true;
        }
    }
    return false;
}

static void explain_missing_line(stack_reader *self, int64_t place_id)
{
    cJSON *place = DB_OBJECT(self->file,
                             "SELECT m.name, m.path, iif(p.is_pending, '', m.symbols) AS symbols,"
                             " p.is_pending AND (SELECT ended IS NULL FROM session) AS is_coming"
                             " FROM stack_places p JOIN stack_modules m ON m.id = p.module_id WHERE p.id = ?",
                             db_int(place_id));
    if (json_get_int(place, "is_coming", 0)) {
        self->is_pending = true;
    } else if (place != NULL && !is_system_library(json_get_text(place, "path", ""))) {
        for (size_t i = 0; i < COUNT_OF(explanations); i++) {
            if (strcmp(json_get_text(place, "symbols", ""), explanations[i].symbols) != 0) {
                continue;
            }
            buffer note = {0};
            buffer_printf(&note, "%s %s", json_get_text(place, "name", ""), explanations[i].text);
            if (!json_lists_text(self->notes, buffer_text(&note))) {
                json_push(self->notes, json_text(buffer_text(&note)));
            }
            buffer_free(&note);
        }
    }
    cJSON_Delete(place);
}

/* Adds the frames of one place: the inlined functions, and then the one that they are in. */
static void add_place(stack_reader *self, int64_t place_id, int64_t repeats)
{
    cJSON *frames = DB_OBJECTS(
        self->file,
        "SELECT nullif(f.name, '') AS function, nullif(f.file, '') AS file, l.line, m.name AS module,"
        " iif(p.module_id >= 0, printf('0x%x', p.address), NULL) AS address,"
        " EXISTS (SELECT 1 FROM stack_lines WHERE place_id = p.id AND depth > l.depth) AS \"is_inlined:bool\","
        " ?2 AS repeats FROM stack_places p LEFT JOIN stack_modules m ON m.id = p.module_id"
        " LEFT JOIN stack_lines l ON l.place_id = p.id LEFT JOIN stack_functions f ON f.id = l.function_id"
        " WHERE p.id = ?1 ORDER BY l.depth LIMIT ?3",
        db_int(place_id), db_int(repeats), db_int(MAX_INLINE_DEPTH));
    if (json_get_int(cJSON_GetArrayItem(frames, 0), "line", 0) == 0) {
        explain_missing_line(self, place_id);
    }
    json_move_items(self->frames, frames);
    cJSON_Delete(frames);
}

/* Lists a stack's places, innermost first, and leaves its last caller in `node_id`. The limit ends a corrupt loop. */
static size_t list_places(db *file, int64_t *node_id, int64_t place_ids[STACK_MAX_DEPTH])
{
    size_t count = 0;
    while (*node_id > 0 && count < STACK_MAX_DEPTH) {
        sqlite3_stmt *node =
            DB_QUERY(file, "SELECT caller_id, place_id FROM stack_nodes WHERE id = ?", db_int(*node_id));
        if (!db_next(file, node)) {
            break;
        }
        *node_id = sqlite3_column_int64(node, 0);
        place_ids[count++] = sqlite3_column_int64(node, 1);
        sqlite3_reset(node);
    }
    return count;
}

/* In a build without optimization, the functions in Porthole's headers have frames of their own. The file alone does
 * not tell, as a game's function gets that file where the debug information says nothing of inlining. */
static bool is_portholes_frame(const cJSON *frame)
{
    const char *name = json_get_text(frame, "function", "");
    bool has_own_name = strncmp(name, "ph_", 3) == 0 || strstr(name, "ph::") != NULL || strstr(name, "N2ph") != NULL;
    return has_own_name && is_portholes_header(json_get_text(frame, "file", ""));
}

cJSON *stack_json(db *file, int64_t stack_id)
{
    int64_t place_ids[STACK_MAX_DEPTH];
    int64_t caller_id = stack_id;
    size_t count = list_places(file, &caller_id, place_ids);
    if (count == 0) {
        return NULL;
    }
    cJSON *stack = cJSON_CreateObject();
    json_add(stack, "id", json_int(stack_id));
    stack_reader reader = {.file = file};
    reader.frames = json_add(stack, "frames", cJSON_CreateArray());
    reader.notes = json_add(stack, "notes", cJSON_CreateArray());
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && place_ids[end] == place_ids[first]) {
            end++;
        }
        add_place(&reader, place_ids[first], (int64_t)(end - first));
    }
    while (cJSON_GetArraySize(reader.frames) > 1 && is_portholes_frame(reader.frames->child)) {
        cJSON_DeleteItemFromArray(reader.frames, 0);
    }
    json_add(stack, "is_cut", cJSON_CreateBool(caller_id != STACK_NO_CALLER));
    json_add(stack, "is_pending", cJSON_CreateBool(reader.is_pending));
    return stack;
}

void stack_append_frame(buffer *out, const cJSON *frame)
{
    const char *module = json_get_text(frame, "module", NULL);
    const char *address = json_get_text(frame, "address", "?");
    buffer_append_text(out, json_get_text(frame, "function", module != NULL ? "?" : address));
    if (cJSON_IsTrue(json_get(frame, "is_inlined"))) {
        buffer_append_text(out, " (inlined)");
    } else if (module != NULL) {
        buffer_printf(out, " (%s+%s)", module, address);
    }
    if (cJSON_IsString(json_get(frame, "file"))) {
        buffer_printf(out, " at %s", json_get_text(frame, "file", ""));
        if (json_get_int(frame, "line", 0) > 0) {
            buffer_printf(out, ":%" PRId64, json_get_int(frame, "line", 0));
        }
    }
    if (json_get_int(frame, "repeats", 1) > 1) {
        buffer_printf(out, ", %" PRId64 " times", json_get_int(frame, "repeats", 1));
    }
}

/* An inlined function has the number of the frame that it is in, so the numbers match those in a crash's log line. */
void stack_append_text(buffer *out, const cJSON *stack)
{
    int64_t number = 0;
    const cJSON *it;
    cJSON_ArrayForEach (it, json_get(stack, "frames")) {
        buffer_printf(out, "#%" PRId64 " ", number);
        stack_append_frame(out, it);
        buffer_append_char(out, '\n');
        if (!cJSON_IsTrue(json_get(it, "is_inlined"))) {
            number += json_get_int(it, "repeats", 1);
        }
    }
    if (cJSON_IsTrue(json_get(stack, "is_cut"))) {
        buffer_append_text(out, "and more\n");
    }
    if (cJSON_IsTrue(json_get(stack, "is_pending"))) {
        buffer_append_text(out, "Some lines are still being looked up\n");
    }
    cJSON_ArrayForEach (it, json_get(stack, "notes")) {
        buffer_printf(out, "%s\n", cJSON_GetStringValue(it));
    }
}

cJSON *query_stack(db *file, const cJSON *arguments)
{
    cJSON *stack = stack_json(file, json_get_int(arguments, "id", 0));
    if (stack == NULL) {
        fail_with(&file->failure, FAILURE_NOT_FOUND, "there is no such stack");
    }
    return stack;
}

cJSON *query_modules(db *file, const cJSON *arguments)
{
    (void)arguments;
    return list_reply("modules", DB_OBJECTS(file, "SELECT name, path, build_id, printf('0x%x', load_address) AS"
                                                  " load_address, first_ns, symbols FROM stack_modules"
                                                  " ORDER BY first_ns, id"));
}

typedef struct open_zones {
    db *file;
    cJSON *rows;
} open_zones;

static bool add_if_open(const zone *it, void *user)
{
    const open_zones *found = user;
    if (it->is_open) {
        json_push(found->rows, DB_OBJECT(found->file,
                                         "SELECT n.name, ?2 AS begin_ns, s.file, s.line FROM zone_sites z"
                                         " JOIN zone_names n ON n.id = z.name_id"
                                         " LEFT JOIN sites s ON s.id = z.site_id WHERE z.id = ?1",
                                         db_int(it->site), db_int(it->begin_ns)));
    }
    return true;
}

/* The zones that the crashing thread never ended, innermost first. The system may have given its number out before. */
static cJSON *open_zones_json(db *file, const cJSON *crash)
{
    open_zones found = {file, cJSON_CreateArray()};
    int64_t track = DB_NUMBER(file, "SELECT max(id) FROM zone_tracks WHERE thread_id = ? AND ended_ns IS NULL",
                              db_int(json_get_int(crash, "thread", -1)));
    zone_reader *reader = track != 0 ? zone_reader_open(file) : NULL;
    if (reader != NULL) {
        zone_each(reader, track, json_get_int(crash, "time_ns", 0) - 1, QUERY_MAX_TIME_NS, add_if_open, &found);
    }
    zone_reader_close(reader);
    return found.rows;
}

cJSON *query_crash(db *file, const cJSON *arguments)
{
    (void)arguments;
    cJSON *crash = DB_OBJECT(file, "SELECT c.seq, c.time_ns, c.cause, c.thread,"
                                   " nullif(substr(l.text, length(c.cause) + 2), '') AS stack_text"
                                   " FROM crash c JOIN log_lines l USING (seq)");
    if (crash != NULL) {
        json_add(crash, "stack", json_or_null(stack_json(file, DB_NUMBER(file, "SELECT stack_id FROM crash"))));
        json_add(crash, "zones", open_zones_json(file, crash));
        json_add(crash, "last_lines",
                 DB_OBJECTS(file,
                            "SELECT * FROM (SELECT l.seq, l.time_ns, coalesce(c.name, '?') AS channel,"
                            " l.severity AS \"severity:severity\", substr(l.text, 1, 1000) AS text, s.file, s.line"
                            " FROM log_lines l LEFT JOIN log_channels c ON c.id = l.channel_id"
                            " LEFT JOIN sites s ON s.id = l.site_id WHERE l.seq < ? ORDER BY l.seq DESC LIMIT ?)"
                            " ORDER BY seq",
                            db_int(json_get_int(crash, "seq", 0)), db_int(CRASH_LINES)));
    }
    cJSON *answer = cJSON_CreateObject();
    json_add(answer, "crash", json_or_null(crash));
    return answer;
}
