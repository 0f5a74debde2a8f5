/* Finding the worlds that a request names, in a server's own files or else in other processes. */
#include "server/api/arguments.h"
#include "server/api/process_view.h"
#include "server/api/world_list.h"
#include "storage/base/text.h"

enum { MAX_SUGGESTION_BYTES = 300 };

/* Runs a statement that gives a world's id plus one, and adds that world. The 1 tells world 0 from no world. */
static bool add_found(api *self, api_source *source, const char *sql, db_value key, cJSON *ids, failure *why)
{
    api_connection *connection = source_connect(self, source, why);
    int64_t id_plus_one = connection != NULL ? DB_NUMBER(connection->file, sql, key) : 0;
    source_disconnect(source, connection, why);
    return id_plus_one > 0 && json_push(ids, cJSON_CreateNumber((double)(source->first_id + id_plus_one - 1))) != NULL;
}

/* Adds the world from each running process that has it. Where none has, adds it from the newest that has ended. */
static bool add_from_processes(const process_list *list, const char *name, int64_t id, cJSON *ids)
{
    bool is_running = false;
    int64_t ended = -1;
    for (size_t i = 0; i < list->count; i++) {
        int64_t found = world_find_in_process(list->items[i], name, id);
        if (found >= 0 && process_is_running(list->items[i])) {
            is_running |= json_push(ids, cJSON_CreateNumber((double)found)) != NULL;
        } else if (found >= 0) {
            ended = found;
        }
    }
    return is_running || (ended >= 0 && json_push(ids, cJSON_CreateNumber((double)ended)) != NULL);
}

/* Looks for a world in other processes. It waits for fresh statuses only where the world is not known yet. */
static bool add_foreign(api *self, const char *name, int64_t id, cJSON *ids)
{
    process_list list = name != NULL ? processes_refresh(self, PROCESS_LIST_WAIT_NS) : processes_list(self);
    if (add_from_processes(&list, name, id, ids)) {
        return true;
    }
    list = processes_refresh(self, PROCESS_SILENCE_NS);
    return add_from_processes(&list, name, id, ids);
}

/* Looks in the server's own files, by id and then by name. A name adds its newest world from each file. The game's
 * default world can be asked for before it is listed. */
static bool add_own(api *self, const char *text, cJSON *ids, failure *why)
{
    int64_t id;
    api_source *owner = text_to_i64(text, &id) ? source_of_id(self, id) : NULL;
    if (owner != NULL && owner->process == NULL &&
        add_found(self, owner, "SELECT id + 1 FROM worlds WHERE id = ?", db_int(id - owner->first_id), ids, why)) {
        return true;
    }
    bool is_found = false;
    open_sources open = sources_open(self);
    for (size_t i = 0; i < open.count; i++) {
        is_found |=
            add_found(self, open.items[i], "SELECT max(id) + 1 FROM worlds WHERE name = ?", db_text(text), ids, why);
    }
    if (is_found) {
        return true;
    }
    bool is_default = self->has_game && strcmp(text, "default") == 0;
    return is_default && json_push(ids, cJSON_CreateNumber(0)) != NULL;
}

/* A run's id is that of its default world, which is not listed until something is recorded in it. */
static bool add_run(api *self, const char *text, cJSON *ids)
{
    int64_t id;
    const api_source *source = text_to_i64(text, &id) ? source_of_id(self, id) : NULL;
    return source != NULL && source->first_id == id && json_push(ids, cJSON_CreateNumber((double)id)) != NULL;
}

static bool add_world(api *self, const char *text, cJSON *ids, failure *why)
{
    int64_t id = 0;
    bool is_foreign_id = text_to_i64(text, &id) && id >= API_FILE_RANGES * QUERY_MAX_ID;
    return add_own(self, text, ids, why) || add_run(self, text, ids) ||
           add_foreign(self, is_foreign_id ? NULL : text, id, ids);
}

static void append_suggestion(buffer *known, const char *name)
{
    if (known->size < MAX_SUGGESTION_BYTES) {
        buffer_printf(known, "%s%.80s", known->size > 0 ? ", " : "", name);
    }
}

/* Fails with a message that lists the worlds that there are. */
static bool fail_as_unknown(api *self, const char *name, failure *why)
{
    int64_t id;
    if (text_to_i64(name, &id) && sources_have_closed(self, id)) {
        return fail_with(why, FAILURE_NOT_FOUND, "the run of world %.80s has been closed; open its session again",
                         name);
    }
    buffer known = {0};
    open_sources open = sources_open(self);
    for (size_t i = 0; i < open.count; i++) {
        api_connection *connection = source_connect(self, open.items[i], why);
        sqlite3_stmt *row = connection != NULL ? DB_QUERY(connection->file, "SELECT DISTINCT name FROM worlds") : NULL;
        while (row != NULL && known.size < MAX_SUGGESTION_BYTES && db_next(connection->file, row)) {
            append_suggestion(&known, db_column_text(row, 0));
        }
        source_disconnect(open.items[i], connection, why);
    }
    process_list processes = processes_list(self);
    for (size_t i = 0; i < processes.count; i++) {
        cJSON *worlds = process_worlds(processes.items[i]);
        const cJSON *world;
        cJSON_ArrayForEach (world, worlds) {
            append_suggestion(&known, json_get_text(world, "name", ""));
        }
        cJSON_Delete(worlds);
    }
    fail_with(why, FAILURE_NOT_FOUND, "there is no world \"%.80s\"; %s%s", name,
              known.size > 0 ? "there are: " : "none has been opened yet", buffer_text(&known));
    buffer_free(&known);
    return false;
}

/* A name may have a comma in it, so the whole text is tried first. */
bool worlds_resolve(api *self, const char *list, cJSON *ids, failure *why)
{
    process_list known = processes_list(self);
    bool is_one_world;
    if (strchr(list, ',') == NULL) {
        is_one_world = add_world(self, list, ids, why);
    } else {
        /* This is most likely a list, so it is not worth waiting for another process's status. */
        is_one_world = add_own(self, list, ids, why) || add_from_processes(&known, list, 0, ids);
    }
    if (is_one_world) {
        return !has_failed(why);
    }
    cJSON *names = json_split(list);
    if (cJSON_GetArraySize(names) == 0 || cJSON_GetArraySize(names) > 1000) {
        fail_with(why, FAILURE_INVALID, "`world` must name from 1 to 1000 worlds");
    }
    const cJSON *name;
    cJSON_ArrayForEach (name, names) {
        if (!has_failed(why) && !add_world(self, name->valuestring, ids, why)) {
            fail_as_unknown(self, name->valuestring, why);
        }
    }
    cJSON_Delete(names);
    return !has_failed(why);
}

/* Ranks worlds as MAIN_WORLD_SQL does: running before ended, ticked before not, and an authority before a client. */
static int64_t find_main_of_process(api_process *process)
{
    int64_t best_id = process->source.first_id;
    int best_rank = 0;
    cJSON *worlds = process_worlds(process);
    const cJSON *world;
    cJSON_ArrayForEach (world, worlds) {
        bool is_running = cJSON_IsNull(json_get(world, "end_ns"));
        bool has_ticked = !cJSON_IsNull(json_get(world, "tick"));
        bool is_authority = strcmp(json_get_text(world, "role", ""), "client") != 0;
        int rank = 4 * is_running + 2 * has_ticked + is_authority;
        if (rank >= best_rank) {
            best_rank = rank;
            best_id = json_get_int(world, "id", 0);
        }
    }
    cJSON_Delete(worlds);
    return best_id;
}

static const char MAIN_WORLD_SQL[] = "SELECT id FROM worlds w ORDER BY"
                                     " NOT (end_ns IS NULL AND (SELECT ended IS NULL FROM session)),"
                                     " NOT EXISTS (SELECT 1 FROM frames WHERE world_id = w.id),"
                                     " role = 'client', id = 0, id DESC LIMIT 1";

int64_t worlds_find_main(api *self, failure *why)
{
    api_process *stand_in = processes_stand_in(self);
    if (stand_in != NULL) {
        return find_main_of_process(stand_in);
    }
    api_source *first = sources_first(self);
    if (first == NULL) {
        return 0;
    }
    api_connection *connection = source_connect(self, first, why);
    int64_t id = connection != NULL ? DB_NUMBER(connection->file, MAIN_WORLD_SQL) : 0;
    source_disconnect(first, connection, why);
    return first->first_id + id;
}
