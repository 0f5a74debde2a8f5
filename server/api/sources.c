/* Creating the api, adding files to it, and pooling connections to them. */
#include "server/api/sources.h"

#include "server/api/exports.h"
#include "server/api/processes.h"
#include "server/api/relay.h"
#include "server/api/switch_routes.h"
#include "server/core/clock.h"
#include "server/core/problems.h"
#include "server/core/recover.h"
#include "server/core/writer.h"
#include "server/os/files.h"
#include "storage/base/text.h"
#include "storage/session/query.h"
#include "storage/session/virtual_tables.h"

#define TIME_LIMIT_NS (10 * NS_PER_S)
#define ENDING_CHECK_PERIOD_NS (250 * NS_PER_MS)

api *api_create(bool read_only)
{
    switches_collect_params();
    exports_prepare();
    api *self = calloc(1, sizeof *self);
    if (self != NULL) {
        self->is_read_only = read_only;
        os_mutex_init(&self->lock);
        os_mutex_init(&self->visiting);
    }
    return self;
}

static void close_connection(api_connection *connection)
{
    if (connection != NULL) {
        db_close(connection->file);
        free(connection);
    }
}

static void remove_copy(api_source *source)
{
    if (!source->is_growing && source->recovered_copy.size > 0 && !atomic_exchange(&source->is_copy_removed, true)) {
        os_file_remove(source->recovered_copy.data);
    }
}

static void free_source(api_source *source)
{
    for (size_t i = 0; i < API_IDLE_CONNECTIONS; i++) {
        close_connection(source->idle[i]);
    }
    remove_copy(source);
    if (source->is_temporary && source->path != NULL) {
        os_file_remove(source->path);
    }
    buffer_free(&source->recovered_copy);
    free(source->path);
    free(source->label);
    free(source);
}

void api_destroy(api *self)
{
    if (self == NULL) {
        return;
    }
    for (size_t i = 0; i < self->source_count; i++) {
        free_source(self->sources[i]);
    }
    for (size_t i = 0; i < self->replaced.count; i++) {
        free_source(self->replaced.items[i]);
    }
    free((void *)self->replaced.items);
    for (size_t i = 0; i < self->folders.count; i++) {
        free(self->folders.items[i]);
    }
    free((void *)self->folders.items);
    os_mutex_destroy(&self->lock);
    os_mutex_destroy(&self->visiting);
    free(self);
}

void api_interrupt(api *self)
{
    atomic_store(&self->is_interrupted, true);
}

/* Returns API_MAX_SOURCES if there is no room. The longest unused place goes first, as sources_remove_closed_copies
 * no longer sees a source that has lost its place. The caller holds the lock. */
static size_t take_place(api *self)
{
    size_t count = atomic_load(&self->source_count);
    if (count < API_MAX_SOURCES) {
        return count;
    }
    size_t oldest = count;
    for (size_t i = 0; i < count; i++) {
        const api_source *it = self->sources[i];
        if (it->is_closed && (oldest == count || it->used_ns < self->sources[oldest]->used_ns)) {
            oldest = i;
        }
    }
    return oldest < count && ARRAY_PUSH(&self->replaced, self->sources[oldest]) ? oldest : count;
}

static api_source *find_open(api *self, int64_t id)
{
    for (size_t i = 0; i < atomic_load(&self->source_count); i++) {
        api_source *it = self->sources[i];
        if (!it->is_closed && id >= it->first_id && id < it->first_id + QUERY_MAX_ID) {
            return it;
        }
    }
    return NULL;
}

/* Ranges go in rotation, so that an id of a closed file does not soon mean another. The caller holds the lock. */
static int64_t take_first_id(api *self)
{
    for (;;) {
        int64_t first_id = atomic_fetch_add(&self->ranges_taken, 1) % API_FILE_RANGES * QUERY_MAX_ID;
        if (find_open(self, first_id) == NULL) {
            return first_id;
        }
    }
}

api_source *sources_add(api *self, const api_source *description, failure *why)
{
    api_source *source = calloc(1, sizeof *source);
    if (source == NULL) {
        fail_out_of_memory(why);
        return NULL;
    }
    memcpy(source, description, sizeof *source);
    source->path = text_copy(description->path);
    source->label = description->label != NULL ? text_copy(description->label) : NULL;
    os_lock(&self->lock);
    bool has_copies = source->path != NULL && (source->label != NULL || description->label == NULL);
    size_t index = has_copies ? take_place(self) : API_MAX_SOURCES;
    bool is_added = index < API_MAX_SOURCES;
    if (is_added) {
        source->first_id = take_first_id(self);
        source->used_ns = os_monotonic_ns();
        self->sources[index] = source;
        atomic_fetch_add(&self->source_count, index == atomic_load(&self->source_count));
    }
    os_unlock(&self->lock);
    if (!is_added) {
        fail_with(why, FAILURE_TOO_LARGE, "one server shows at most %d files, memory allowing", API_MAX_SOURCES);
        free_source(source);
        return NULL;
    }
    return source;
}

void source_close(api *self, api_source *source)
{
    os_lock(&self->lock);
    source->is_closed = true;
    for (size_t i = 0; i < API_IDLE_CONNECTIONS; i++) {
        close_connection(source->idle[i]);
        source->idle[i] = NULL;
    }
    os_unlock(&self->lock);
}

void source_close_or_fail(api *self, api_source *source, const failure *cause, failure *why)
{
    bool is_lost = cause->kind == FAILURE_BAD_FILE || !os_file_stat(source->path, NULL);
    if (!is_lost || source_is_game(source) || (!source->is_closed && sources_open(self).count < 2)) {
        fail_as(why, cause);
        return;
    }
    source_close(self, source);
    problem_report("file_closed", "%s is no longer shown: %s", source->label, cause->message);
    atomic_fetch_add(&self->edits, 1);
}

/* A request that begins after the count was read cannot find a source that was closed before. */
void sources_remove_closed_copies(api *self)
{
    for (size_t i = 0; i < atomic_load(&self->source_count); i++) {
        api_source *it = self->sources[i];
        if (it->is_closed && atomic_load(&self->request_count) == 0) {
            remove_copy(it);
        }
    }
}

static int by_first_id(const void *a, const void *b)
{
    int64_t first = (*(api_source *const *)a)->first_id;
    int64_t second = (*(api_source *const *)b)->first_id;
    return (first > second) - (first < second);
}

open_sources sources_open(api *self)
{
    open_sources open = {0};
    for (size_t i = 0; i < atomic_load(&self->source_count); i++) {
        api_source *it = self->sources[i];
        if (!it->is_closed) {
            open.items[open.count++] = it;
        }
    }
    qsort((void *)open.items, open.count, sizeof(api_source *), by_first_id);
    return open;
}

api_source *sources_first(api *self)
{
    return sources_open(self).items[0];
}

bool sources_have_closed(api *self, int64_t id)
{
    int64_t range = id / QUERY_MAX_ID;
    return id >= 0 && range < API_FILE_RANGES && range < atomic_load(&self->ranges_taken) &&
           find_open(self, id) == NULL;
}

open_sources sources_visible(api *self)
{
    open_sources open = sources_open(self);
    if (relay_is_serving()) {
        open.count = self->has_game ? 1 : 0;
    }
    return open;
}

api_source *source_of_id(api *self, int64_t id)
{
    if (id < API_FILE_RANGES * QUERY_MAX_ID) {
        api_source *source = find_open(self, id);
        if (source != NULL) {
            source->used_ns = os_monotonic_ns();
        }
        return source;
    }
    api_process *process = process_of_id(self, id);
    return process != NULL ? &process->source : NULL;
}

void source_append_name(buffer *out, const api_source *source)
{
    bool has_own_file = !source->is_imported && source->path[0] != '\0';
    const char *name = has_own_file ? os_path_name(source->path) : source->label;
    size_t size = strlen(name);
    if (text_ends_with(name, ".db")) {
        size -= strlen(".db");
    }
    buffer_append(out, name, size);
}

bool api_add_folder(api *self, const char *path, failure *why)
{
    buffer absolute = {0};
    bool is_wanted = os_append_absolute_path(&absolute, path, why);
    for (size_t i = 0; i < self->folders.count && is_wanted; i++) {
        is_wanted = strcmp(self->folders.items[i], buffer_text(&absolute)) != 0;
    }
    char *copy = is_wanted ? text_copy(buffer_text(&absolute)) : NULL;
    if (is_wanted && (copy == NULL || !ARRAY_PUSH(&self->folders, copy))) {
        free(copy);
        fail_out_of_memory(why);
    }
    buffer_free(&absolute);
    return !has_failed(why);
}

bool api_add_game(api *self, failure *why)
{
    self->has_game = sources_add(self, &(api_source){.path = (char *)writer_session_path()}, why) != NULL;
    buffer folder = {0};
    files_append_folder(&folder, writer_session_path());
    api_add_folder(self, buffer_text(&folder), &(failure){0}); /* The game is shown even without its earlier runs. */
    buffer_free(&folder);
    return self->has_game;
}

static bool find_file(buffer *absolute, const char *path, failure *why)
{
    os_file_info info;
    if (os_file_stat(path, &info) && info.is_folder) {
        return fail_with(why, FAILURE_BAD_FILE, "%s is a folder, not a session file", path);
    }
    return os_append_absolute_path(absolute, path, why);
}

/* Finishes a file whose game has ended, and says in `source` how to read it. It stays growing while the game runs. */
static bool recover_source(api_source *source, failure *why)
{
    recovery result;
    if (!recover_session(source->path, &result, why)) {
        return false;
    }
    if (result.outcome == RECOVERY_STILL_RUNNING) {
        atomic_store(&source->is_immutable, result.is_immutable);
        return true;
    }
    if (!recover_copy(source->path, &source->recovered_copy, &result)) {
        buffer_free(&source->recovered_copy);
    }
    source->caveat = result.caveat;
    atomic_store(&source->is_immutable, result.is_immutable);
    atomic_store(&source->is_growing, false);
    return true;
}

api_source *sources_add_file(api *self, const char *path, bool is_visited, failure *why)
{
    buffer absolute = {0};
    api_source *added = NULL;
    if (find_file(&absolute, path, why)) {
        char *whole_path = (char *)buffer_text(&absolute);
        api_source file = {.path = whole_path,
                           .label = (char *)os_path_name(whole_path),
                           .is_visited = is_visited,
                           .is_growing = true};
        added = recover_source(&file, why) ? sources_add(self, &file, why) : NULL;
    }
    buffer_free(&absolute);
    return added;
}

bool api_add_file(api *self, const char *path, failure *why)
{
    return sources_add_file(self, path, false, why) != NULL;
}

void sources_notice_endings(api *self)
{
    int64_t due_ns = atomic_load(&self->next_ending_check_ns);
    if (os_monotonic_ns() < due_ns ||
        !atomic_compare_exchange_strong(&self->next_ending_check_ns, &due_ns, INT64_MAX)) {
        return;
    }
    open_sources open = sources_open(self);
    for (size_t i = 0; i < open.count; i++) {
        api_source *source = open.items[i];
        if (atomic_load(&source->is_growing)) {
            recover_source(source, &(failure){0});
            atomic_fetch_add(&self->edits, !atomic_load(&source->is_growing));
        }
    }
    atomic_store(&self->next_ending_check_ns, os_monotonic_ns() + ENDING_CHECK_PERIOD_NS);
}

/* SQLite's progress handler. A result other than 0 interrupts the running statement. */
static int should_stop(void *user)
{
    const api_connection *connection = user;
    return atomic_load(&connection->owner->is_interrupted) || os_monotonic_ns() > connection->until_ns;
}

/* Opens a read-only connection whose statements stop at its time limit, or when the server stops. */
static api_connection *open_connection(api *self, const api_source *source, failure *why)
{
    if (source->path[0] == '\0') {
        fail_with(why, FAILURE_CONFLICT, "this needs the session file of %s, which is attached by URL", source->label);
        return NULL;
    }
    bool is_growing = atomic_load(&source->is_growing);
    bool has_copy = !is_growing && source->recovered_copy.size > 0;
    const char *path = has_copy ? source->recovered_copy.data : source->path;
    db *file = source->is_immutable ? session_open_immutable(path, why) : session_open_to_read(path, why);
    if (file == NULL) {
        return NULL;
    }
    api_connection *connection = calloc(1, sizeof *connection);
    if (connection == NULL) {
        db_close(file);
        fail_out_of_memory(why);
        return NULL;
    }
    *connection = (api_connection){.file = file, .owner = self, .may_be_kept = !is_growing && source->process == NULL};
    file->clock_ns = os_monotonic_ns;
    file->should_stop = should_stop;
    file->owner = connection;
    tables_add_all(file);
    sqlite3_progress_handler(file->handle, 100, should_stop, connection);
    return connection;
}

api_connection *source_connect(api *self, api_source *source, failure *why)
{
    api_connection *connection = NULL;
    os_lock(&self->lock);
    for (size_t i = 0; i < API_IDLE_CONNECTIONS && connection == NULL; i++) {
        connection = source->idle[i];
        source->idle[i] = NULL;
    }
    os_unlock(&self->lock);
    if (connection == NULL) {
        connection = open_connection(self, source, why);
    }
    if (connection != NULL) {
        connection->until_ns = os_monotonic_ns() + TIME_LIMIT_NS;
        DB_RUN(connection->file, "BEGIN");
    }
    return connection;
}

void source_set_time_limit(db *file, int64_t duration_ns)
{
    ((api_connection *)file->owner)->until_ns = os_monotonic_ns() + duration_ns;
}

void source_disconnect(api_source *source, api_connection *connection, failure *why)
{
    if (connection == NULL) {
        return;
    }
    if (!db_end(connection->file)) {
        if (connection->file->failure.kind == FAILURE_TIMEOUT && atomic_load(&connection->owner->is_interrupted)) {
            fail_with(why, FAILURE_BUSY, "Porthole is stopping");
        }
        fail_as(why, &connection->file->failure);
        connection->file->failure.kind = FAILURE_NONE;
    }
    api *self = connection->owner;
    os_lock(&self->lock);
    bool may_be_kept = connection->may_be_kept && !source->is_closed;
    for (size_t i = 0; i < API_IDLE_CONNECTIONS && connection != NULL && may_be_kept; i++) {
        if (source->idle[i] == NULL) {
            source->idle[i] = connection;
            connection = NULL;
        }
    }
    os_unlock(&self->lock);
    close_connection(connection);
}

/* A damaged file can hold any time. Clamping it leaves room to add an offset without overflow. */
static int64_t within_limits(int64_t time_ns)
{
    const int64_t limit = QUERY_MAX_TIME_NS / 4;
    if (time_ns < -limit) {
        return -limit;
    }
    return time_ns > limit ? limit : time_ns;
}

cJSON *source_describe(api *self, api_source *source, failure *why)
{
    api_connection *connection = source_connect(self, source, why);
    cJSON *session = connection != NULL ? query_session(connection->file, NULL) : NULL;
    source_disconnect(source, connection, why);
    int64_t offset_ns = atomic_load(&source->offset_ns);
    int64_t now_ns = source_is_game(source) ? clock_now_ns() : json_get_int(session, "now_ns", 0);
    json_set(session, "begin_ns", json_int(offset_ns + within_limits(json_get_int(session, "begin_ns", 0))));
    json_set(session, "now_ns", json_int(offset_ns + within_limits(now_ns)));
    return session;
}
