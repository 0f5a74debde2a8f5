/* The table of other processes: adding, listing, and dropping the oldest of those that have ended. */
#include "server/api/processes.h"

#include "server/api/relay.h"
#include "server/api/shift.h"
#include "server/api/status_routes.h"
#include "storage/base/text.h"

/* Each process has a range of ids above those of the files, and all are exact as numbers in JSON. */
#define ID_RANGES ((INT64_C(1) << 53) / QUERY_MAX_ID - API_FILE_RANGES)
_Static_assert((API_FILE_RANGES + ID_RANGES) * QUERY_MAX_ID <= INT64_C(1) << 53 && QUERY_MAX_ID > UINT32_MAX,
               "every world's id must fit its range, and every range a double");

static process_table *table_of(api *self)
{
    return relay_is_serving() ? NULL : atomic_load(&self->processes);
}

static void free_parts(api_process *process)
{
    free(process->source.path);
    free(process->source.label);
    free(process->announcement);
    if (process->copy_path.size > 0) {
        os_file_remove(buffer_text(&process->copy_path));
    }
    buffer_free(&process->copy_path);
    cJSON_Delete(process->status);
}

static void free_process(api_process *process)
{
    free_parts(process);
    free(process);
}

void api_meet_processes(api *self, const api_transport *transport, const char *url, const char *token)
{
    process_table *table = calloc(1, sizeof *table);
    if (table == NULL) {
        return;
    }
    *table = (process_table){.transport = transport,
                             .token = token != NULL ? text_copy(token) : NULL,
                             .announcement_lock = OS_NO_FILE_LOCK,
                             .wanted = os_signal_create(),
                             .polled = os_signal_create()};
    if (table->wanted == NULL || table->polled == NULL || (token != NULL && table->token == NULL)) {
        os_signal_destroy(table->wanted);
        os_signal_destroy(table->polled);
        free(table->token);
        free(table);
        return;
    }
    os_mutex_init(&table->lock);
    os_mutex_init(&table->scanning);
    os_mutex_init(&table->recovering);
    os_mutex_init(&table->copying);
    if (self->has_game) {
        processes_announce(self, table, url);
    }
    atomic_store(&self->processes, table);
}

void api_withdraw_announcement(api *self)
{
    process_table *table = atomic_load(&self->processes);
    if (table == NULL) {
        return;
    }
    os_lock(&table->scanning);
    if (table->announcement_lock != OS_NO_FILE_LOCK) {
        os_file_remove(buffer_text(&table->announcement));
        os_file_unlock(table->announcement_lock);
        table->announcement_lock = OS_NO_FILE_LOCK;
    }
    os_unlock(&table->scanning);
}

/* No thread is added once the requests have ended, as a watcher adds none after api_interrupt. */
void api_leave_processes(api *self)
{
    process_table *table = atomic_load(&self->processes);
    if (table == NULL) {
        return;
    }
    api_withdraw_announcement(self);
    os_lock(&table->lock);
    process_list all = table->all;
    table->all.count = 0;
    os_unlock(&table->lock);
    os_signal_raise(table->wanted);
    for (size_t i = 0; i < all.count; i++) {
        os_thread_join(all.items[i]->watcher);
    }
    for (size_t i = 0; i < all.count; i++) {
        free_process(all.items[i]);
    }
    atomic_store(&self->processes, NULL);
    os_signal_destroy(table->wanted);
    os_signal_destroy(table->polled);
    os_mutex_destroy(&table->lock);
    os_mutex_destroy(&table->scanning);
    os_mutex_destroy(&table->recovering);
    os_mutex_destroy(&table->copying);
    buffer_free(&table->folder);
    buffer_free(&table->announcement);
    free(table->token);
    free(table);
}

void processes_begin_request(api *self)
{
    atomic_fetch_add(&self->request_count, 1);
}

/* The last request to end frees the processes that were dropped, as nothing can point to them any more. */
void processes_end_request(api *self)
{
    process_table *table = atomic_load(&self->processes);
    if (atomic_fetch_sub(&self->request_count, 1) != 1 || table == NULL) {
        return;
    }
    os_lock(&table->lock);
    size_t kept = 0;
    for (size_t i = 0; i < table->all.count; i++) {
        api_process *it = table->all.items[i];
        if (atomic_load(&it->state) == PROCESS_DROPPED && atomic_load(&it->is_watcher_done) &&
            atomic_load(&self->request_count) == 0) {
            os_thread_join(it->watcher);
            free_process(it);
        } else {
            table->all.items[kept++] = it;
        }
    }
    table->all.count = kept;
    os_unlock(&table->lock);
}

static int by_id(const void *a, const void *b)
{
    int64_t first = (*(api_process *const *)a)->source.first_id;
    int64_t second = (*(api_process *const *)b)->source.first_id;
    return (first > second) - (first < second);
}

process_list processes_list(api *self)
{
    process_table *table = table_of(self);
    process_list list = {0};
    if (table != NULL) {
        os_lock(&table->lock);
        for (size_t i = 0; i < table->all.count; i++) {
            api_process *it = table->all.items[i];
            if (atomic_load(&it->state) != PROCESS_DROPPED) {
                list.items[list.count++] = it;
            }
        }
        os_unlock(&table->lock);
    }
    qsort((void *)list.items, list.count, sizeof(api_process *), by_id);
    return list;
}

process_list processes_refresh(api *self, int64_t patience_ns)
{
    if (table_of(self) != NULL) {
        processes_scan(self);
    }
    int64_t since_ns = os_monotonic_ns();
    process_list list = processes_list(self);
    for (size_t i = 0; i < list.count; i++) {
        process_want(list.items[i]);
    }
    for (size_t i = 0; i < list.count; i++) {
        process_await(list.items[i], since_ns, patience_ns);
    }
    return processes_list(self);
}

api_process *process_of_id(api *self, int64_t id)
{
    process_list list = processes_list(self);
    for (size_t i = 0; i < list.count; i++) {
        if (list.items[i]->source.first_id / QUERY_MAX_ID == id / QUERY_MAX_ID) {
            return list.items[i];
        }
    }
    return NULL;
}

api_process *processes_stand_in(api *self)
{
    process_list list = processes_list(self);
    for (size_t i = 0; i < list.count; i++) {
        if (list.items[i]->stands_in) {
            return list.items[i];
        }
    }
    return NULL;
}

static api_process *find_session(const process_table *table, const char *session_id)
{
    for (size_t i = 0; i < table->all.count; i++) {
        api_process *it = table->all.items[i];
        if (atomic_load(&it->state) != PROCESS_DROPPED && strcmp(it->session_id, session_id) == 0) {
            return it;
        }
    }
    return NULL;
}

/* Ranges are handed out in rotation, so that an id from a process that has gone does not soon mean another. */
static int64_t take_first_id(process_table *table)
{
    for (;;) {
        int64_t first_id = (API_FILE_RANGES + table->added_count++ % ID_RANGES) * QUERY_MAX_ID;
        bool is_taken = false;
        for (size_t i = 0; i < table->all.count; i++) {
            is_taken |= table->all.items[i]->source.first_id == first_id;
        }
        if (!is_taken) {
            return first_id;
        }
    }
}

/* The caller holds the table's lock. */
static api_process *start_watching(api *self, process_table *table, const api_process *description, failure *why)
{
    if (table->all.count == MAX_PROCESSES || atomic_load(&self->is_interrupted)) {
        fail_with(why, FAILURE_TOO_LARGE, "one server shows at most %d other processes", MAX_PROCESSES);
        return NULL;
    }
    bool has_strings = description->source.path != NULL && description->source.label != NULL;
    api_process *process = has_strings ? malloc(sizeof *process) : NULL;
    if (process == NULL) {
        fail_out_of_memory(why);
        return NULL;
    }
    memcpy(process, description, sizeof *process);
    process->owner = self;
    process->source.process = process;
    process->source.first_id = take_first_id(table);
    atomic_store(&process->wanted_ns, os_monotonic_ns());
    if (!os_thread_start(&process->watcher, "porthole-watch", process_watch, process, why)) {
        free(process);
        return NULL;
    }
    table->all.items[table->all.count++] = process;
    atomic_fetch_add(&self->process_changes, 1);
    return process;
}

api_process *processes_add(api *self, api_process *description, failure *why)
{
    process_table *table = atomic_load(&self->processes);
    os_lock(&table->lock);
    api_process *known = find_session(table, description->session_id);
    if (known != NULL && known->status == NULL && description->status != NULL && process_is_silent(known)) {
        /* This neighbour refused our token, and the user has now attached it with the right one. */
        atomic_store(&known->state, PROCESS_DROPPED);
        os_signal_raise(table->wanted);
        known = NULL;
    }
    api_process *added = known == NULL ? start_watching(self, table, description, why) : NULL;
    os_unlock(&table->lock);
    if (added == NULL) {
        free_parts(description);
    }
    return known != NULL ? known : added;
}

void process_set_state(api_process *process, process_state state)
{
    process_table *table = atomic_load(&process->owner->processes);
    os_lock(&table->lock);
    if (atomic_load(&process->state) != PROCESS_DROPPED) {
        atomic_store(&process->state, (int)state);
    }
    int ended_count = 0;
    api_process *oldest = NULL;
    for (size_t i = 0; i < table->all.count; i++) {
        api_process *it = table->all.items[i];
        if (atomic_load(&it->state) == PROCESS_ENDED) {
            ended_count++;
            if (oldest == NULL || atomic_load(&it->polled_ns) < atomic_load(&oldest->polled_ns)) {
                oldest = it;
            }
        }
    }
    if (ended_count > MAX_ENDED_PROCESSES) {
        atomic_store(&oldest->state, PROCESS_DROPPED);
    }
    os_unlock(&table->lock);
    atomic_fetch_add(&process->owner->process_changes, 1);
    os_signal_raise(table->wanted);
    os_signal_raise(table->polled);
}

cJSON *process_status(api_process *process)
{
    process_table *table = atomic_load(&process->owner->processes);
    os_lock(&table->lock);
    cJSON *status = cJSON_Duplicate(process->status, true);
    os_unlock(&table->lock);
    if (status != NULL) {
        shift_answer(&status_type, status, &process->source);
    }
    return status;
}
