/* Importing a file into a session, and adding that session to the server at the right place in time. */
#include "server/api/imports.h"

#include "porthole.h"
#include "server/api/route.h"
#include "server/core/recover.h"
#include "storage/base/text.h"
#include "storage/exchange/exported_rows.h"

#include <math.h>

/* Beyond this, 52 days, times would not be exact as numbers in JSON. */
#define MAX_OFFSET_NS 0x1p52

cJSON *import_to_path(const import_job *job, const char *output_path, failure *why)
{
    buffer path = {0};
    buffer wal_path = {0};
    buffer name = {0};
    os_file_info info = {0};
    if (os_append_absolute_path(&path, job->path, why) && os_file_stat(buffer_text(&path), &info) && info.is_folder) {
        fail_with(why, FAILURE_BAD_FILE, "%s is a folder, not a file", job->path);
    }
    buffer_printf(&wal_path, "%s-wal", buffer_text(&path));
    text_append_clean(&name, job->name, strlen(job->name));
    char session_id[SESSION_ID_DIGITS + 1];
    new_session_id(session_id);
    const import_request request = {.stream = has_failed(why) ? NULL : os_file_open(job->path, "rb", why),
                                    .path = buffer_text(&path),
                                    .size = info.size,
                                    .has_wal = os_file_stat(buffer_text(&wal_path), NULL),
                                    .name = buffer_text(&name),
                                    .output_path = output_path,
                                    .session_id = session_id,
                                    .version = PH_VERSION,
                                    .progress = job->progress};
    cJSON *result = NULL;
    if (request.stream != NULL) {
        result = import_file(&request, why);
        fclose(request.stream);
    }
    buffer_free(&path);
    buffer_free(&wal_path);
    buffer_free(&name);
    return result;
}

static wall_clock read_wall_clock(db *file)
{
    wall_clock clock = {.kind = SESSION_CLOCK_NONE};
    sqlite3_stmt *row = DB_QUERY(file, "SELECT clock, started_unix_ns FROM session");
    if (db_next(file, row)) {
        clock = (wall_clock){session_clock_named(db_column_text(row, 0)), sqlite3_column_int64(row, 1)};
    }
    sqlite3_reset(row);
    return clock;
}

wall_clock source_wall_clock(api *self, api_source *source, failure *why)
{
    wall_clock clock = {.kind = SESSION_CLOCK_NONE};
    api_connection *connection = source_connect(self, source, why);
    if (connection != NULL) {
        clock = read_wall_clock(connection->file);
    }
    source_disconnect(source, connection, why);
    return clock;
}

/* A file is placed beside the first one that has the same kind of clock and started near enough. Clocks of different
 * kinds cannot be compared: a local time may be hours from UTC. A file with no such neighbour starts at 0. */
static int64_t offset_for(api *self, wall_clock own, failure *why)
{
    if (own.kind >= SESSION_CLOCK_ELAPSED) {
        return 0;
    }
    open_sources open = sources_open(self);
    for (size_t i = 0; i < open.count; i++) {
        api_source *source = open.items[i];
        wall_clock other = source_wall_clock(self, source, why);
        int64_t other_offset_ns = atomic_load(&source->offset_ns) - atomic_load(&source->nudge_ns);
        double offset_ns = (double)own.started_unix_ns - (double)other.started_unix_ns + (double)other_offset_ns;
        if (other.kind == own.kind && fabs(offset_ns) < MAX_OFFSET_NS) {
            return own.started_unix_ns - other.started_unix_ns + other_offset_ns;
        }
    }
    return 0;
}

void source_align(api *self, api_source *source, failure *why)
{
    atomic_store(&source->offset_ns, offset_for(self, source_wall_clock(self, source, why), why));
}

/* Adds the imported session at `path` as a source, which then owns the file. */
static api_source *show_imported(api *self, const import_job *job, char *path, failure *why)
{
    db *file = session_open_copy(path, why);
    if (file == NULL) {
        return NULL;
    }
    buffer name = {0};
    text_append_clean(&name, job->name, strlen(job->name));
    if (job->names_worlds_after_file) {
        DB_RUN(file, "UPDATE worlds SET name = ?1 || ': ' || name WHERE name != ?1", db_buffer_text(&name));
    }
    int64_t offset_ns = offset_for(self, read_wall_clock(file), why);
    if (!db_ok(file)) {
        fail_as(why, &file->failure);
    }
    db_close(file);
    const api_source description = {.path = path,
                                    .label = (char *)buffer_text(&name),
                                    .offset_ns = offset_ns,
                                    .is_imported = true,
                                    .is_temporary = true};
    api_source *source = has_failed(why) ? NULL : sources_add(self, &description, why);
    buffer_free(&name);
    return source;
}

static cJSON *worlds_of(api *self, const api_source *source)
{
    cJSON *all = api_ask(self, "GET", "/worlds", NULL, &(failure){0});
    cJSON *own = cJSON_CreateArray();
    const cJSON *listed = json_get(all, "worlds");
    const cJSON *world;
    cJSON_ArrayForEach (world, listed) {
        if (source_of_id(self, json_get_int(world, "id", -1)) == source) {
            json_push(own, cJSON_Duplicate(world, true));
        }
    }
    cJSON_Delete(all);
    return own;
}

cJSON *api_import(api *self, const import_job *job, failure *why)
{
    buffer path = {0};
    if (!os_make_temp_file(&path, why)) {
        buffer_free(&path);
        return NULL;
    }
    cJSON *result = import_to_path(job, buffer_text(&path), why);
    api_source *source = NULL;
    if (result != NULL) {
        source = show_imported(self, job, path.data, why);
    }
    if (source != NULL) {
        json_add(result, "worlds", worlds_of(self, source));
    } else {
        os_file_remove(path.data);
        cJSON_Delete(result);
        result = NULL;
    }
    buffer_free(&path);
    return result;
}
