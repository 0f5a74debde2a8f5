/* Finding the worlds that a request names, in all of a server's files. */
#include "api/arguments.h"
#include "base/text.h"

enum { MAX_SUGGESTION_BYTES = 300 };

/* Runs a statement that gives one world id or NULL, and adds that world. */
static bool add_found(api *self, api_source *source, const char *sql, db_value key, cJSON *ids, failure *why)
{
    api_connection *connection = source_connect(self, source, why);
    int64_t id_plus_one = connection != NULL ? DB_NUMBER(connection->file, sql, key) : 0;
    source_disconnect(source, connection, why);
    return id_plus_one > 0 && json_push(ids, cJSON_CreateNumber((double)(source->first_id + id_plus_one - 1))) != NULL;
}

/* The game's default world can be asked for before it is listed. */
static bool add_world(api *self, const char *text, cJSON *ids, failure *why)
{
    int64_t id;
    api_source *owner = text_to_i64(text, &id) ? source_of_id(self, id) : NULL;
    if (owner != NULL &&
        add_found(self, owner, "SELECT id + 1 FROM worlds WHERE id = ?", db_int(id - owner->first_id), ids, why)) {
        return true;
    }
    bool is_found = false;
    for (size_t i = 0; i < atomic_load(&self->source_count); i++) {
        is_found |=
            add_found(self, self->sources[i], "SELECT max(id) + 1 FROM worlds WHERE name = ?", db_text(text), ids, why);
    }
    return is_found || (self->has_game && (strcmp(text, "default") == 0 || strcmp(text, "0") == 0) &&
                        json_push(ids, cJSON_CreateNumber(0)) != NULL);
}

static bool fail_as_unknown(api *self, const char *name, failure *why)
{
    buffer known = {0};
    for (size_t i = 0; i < atomic_load(&self->source_count); i++) {
        api_connection *connection = source_connect(self, self->sources[i], why);
        sqlite3_stmt *row = connection != NULL ? DB_QUERY(connection->file, "SELECT DISTINCT name FROM worlds") : NULL;
        while (row != NULL && known.size < MAX_SUGGESTION_BYTES && db_next(connection->file, row)) {
            buffer_printf(&known, "%s%.80s", known.size > 0 ? ", " : "", db_column_text(row, 0));
        }
        source_disconnect(self->sources[i], connection, why);
    }
    fail_with(why, FAILURE_NOT_FOUND, "there is no world \"%.80s\"; %s%s", name,
              known.size > 0 ? "there are: " : "none has been opened yet", buffer_text(&known));
    buffer_free(&known);
    return false;
}

/* A name may have a comma in it, so the whole text is tried first. */
bool worlds_resolve(api *self, const char *list, cJSON *ids, failure *why)
{
    if (add_world(self, list, ids, why)) {
        return !has_failed(why);
    }
    cJSON *names = json_split(list);
    if (cJSON_GetArraySize(names) == 0 || cJSON_GetArraySize(names) > 1000) {
        fail_with(why, FAILURE_INVALID, "`world` must name from 1 to 1000 worlds");
    }
    for (const cJSON *name = names != NULL ? names->child : NULL; name != NULL && !has_failed(why); name = name->next) {
        if (!add_world(self, name->valuestring, ids, why)) {
            fail_as_unknown(self, name->valuestring, why);
        }
    }
    cJSON_Delete(names);
    return !has_failed(why);
}

int64_t worlds_find_main(api *self, failure *why)
{
    api_source *first = source_of_id(self, 0);
    api_connection *connection = first != NULL ? source_connect(self, first, why) : NULL;
    int64_t id =
        connection == NULL
            ? 0
            : DB_NUMBER(
                  connection->file,
                  "SELECT id FROM worlds w ORDER BY end_ns IS NOT NULL AND (SELECT ended IS NULL FROM session),"
                  " NOT EXISTS (SELECT 1 FROM frames WHERE world_id = w.id), role = 'client', id = 0, id DESC LIMIT 1");
    source_disconnect(first, connection, why);
    return id;
}
