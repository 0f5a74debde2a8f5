/* Queries on the running session, and gathering for them. */
#include "live/control/reader.h"

#include "base/text.h"
#include "live/looks.h"
#include "live/providers.h"
#include "live/tick.h"
#include "os/os.h"
#include "query/snapshot_text.h"
#include "record/recorder.h"
#include "record/worlds.h"
#include "record/writer.h"
#include "session/session.h"

#define SILENCE_LIMIT_NS NS_PER_S

/* A user counts itself and then looks at `is_open`; reader_stop does the reverse. */
static atomic_bool is_open;
static atomic_int users;
static _Atomic(db *) idle; /* whoever swaps it out owns it */

/* Threads, as the address of their `this_thread`. These publish nothing. */
static OS_THREAD_LOCAL char this_thread;
static _Atomic(const char *) tickers[WORLD_SLOTS];
static _Atomic(const char *) latest_ticker;
static OS_THREAD_LOCAL ph_world gathering_allowed = PH_NO_WORLD;

void reader_start(void)
{
    atomic_store(&latest_ticker, NULL);
    atomic_store(&is_open, true);
}

static void close_connection(db *file)
{
    if (file != NULL) {
        db_close(file);
    }
}

void reader_stop(void)
{
    atomic_store(&is_open, false);
    while (atomic_load(&users) > 0) {
        os_sleep_ns(NS_PER_MS / 20);
    }
    close_connection(atomic_exchange(&idle, NULL));
}

void reader_note_tick(ph_world world)
{
    atomic_store_explicit(&tickers[world_slot_index(world)], &this_thread, memory_order_relaxed);
    atomic_store_explicit(&latest_ticker, &this_thread, memory_order_relaxed);
}

void reader_end_world(ph_world world)
{
    atomic_store(&tickers[world_slot_index(world)], NULL);
}

ph_world reader_allow_gathering(ph_world world)
{
    ph_world before = gathering_allowed;
    gathering_allowed = world;
    return before;
}

cJSON *reader_arguments(ph_world world)
{
    cJSON *arguments = cJSON_CreateObject();
    json_push(json_add(arguments, "world", cJSON_CreateArray()), cJSON_CreateNumber(world_id(world)));
    json_add(arguments, "limit", json_int(PAGE_MAX_LIMIT));
    return arguments;
}

typedef struct question {
    query_function *query;
    cJSON *arguments;
    bool wants_all_pages;
    cJSON *rows;
    failure *why;
} question;

static void read_pages(question *self, db *file)
{
    for (bool has_more = true; has_more;) {
        cJSON *answer = self->query(file, self->arguments);
        int64_t time_ns = 0;
        int64_t id = 0;
        has_more = self->wants_all_pages && cursor_parse(json_get_text(answer, "next", ""), &time_ns, &id);
        json_set(self->arguments, "after_id", json_int(id));
        for (cJSON *list = answer != NULL ? answer->child : NULL; list != NULL && list->child != NULL;) {
            snapshot_parse_rows(json_push(self->rows, cJSON_DetachItemViaPointer(list, list->child)));
        }
        cJSON_Delete(answer);
    }
}

static void ask_file(void *argument)
{
    question *self = argument;
    ph_flush();
    db *file = atomic_exchange(&idle, NULL);
    file = file != NULL ? file : session_open_to_read(writer_session_path(), self->why);
    if (file == NULL) {
        return;
    }
    DB_RUN(file, "BEGIN");
    read_pages(self, file);
    db_end(file);
    if (!db_ok(file)) {
        fail_as(self->why, &file->failure);
    }
    close_connection(db_ok(file) ? atomic_exchange(&idle, file) : file);
}

static cJSON *ask(query_function *query, cJSON *arguments, bool wants_all_pages, failure *why)
{
    question self = {query, arguments, wants_all_pages, cJSON_CreateArray(), why};
    atomic_fetch_add(&users, 1);
    if (atomic_load(&is_open) && record_is_running()) {
        os_in_c_locale(ask_file, &self);
    } else {
        fail_with(why, FAILURE_CONFLICT, "Porthole is not running");
    }
    atomic_fetch_sub(&users, 1);
    cJSON_Delete(arguments);
    return self.rows;
}

cJSON *reader_list(query_function *query, cJSON *arguments, failure *why)
{
    return ask(query, arguments, false, why);
}

cJSON *reader_list_all(query_function *query, cJSON *arguments, failure *why)
{
    return ask(query, arguments, true, why);
}

bool reader_find_object(ph_world world, const char *name, uint64_t *id, failure *why)
{
    cJSON *arguments = reader_arguments(world);
    json_add(arguments, "q", json_text(name));
    json_add(arguments, "at", json_int(QUERY_MAX_TIME_NS / 2));
    cJSON *objects = reader_list_all(query_objects, arguments, why);
    int count = 0;
    const cJSON *object;
    cJSON_ArrayForEach (object, objects) {
        count += strcmp(json_get_text(object, "name", ""), name) == 0 &&
                 text_to_u64(json_get_text(object, "object", ""), id);
    }
    cJSON_Delete(objects);
    if (count > 1) {
        return fail_with(why, FAILURE_INVALID, "%d objects are called \"%.80s\", so give an id", count, name);
    }
    return count == 1 || fail_with(why, FAILURE_INVALID, "no object in this world is called \"%.80s\"", name);
}

static bool is_ticked_here(ph_world world)
{
    const char *ticker = atomic_load(&tickers[world_slot_index(world)]);
    ticker = ticker != NULL ? ticker : atomic_load(&latest_ticker);
    return ticker == NULL || ticker == &this_thread;
}

static void gather_here(ph_world world, const uint32_t *ids, size_t count)
{
    ph_world before = reader_allow_gathering(PH_NO_WORLD);
    for (size_t i = 0; i < count; i++) {
        provider_gather(world, ids[i], INT64_MAX);
    }
    reader_allow_gathering(before);
}

/* With many providers a look takes many ticks, so the wait goes on for as long as they come. */
static bool gather_in_tick(ph_world world, const uint32_t *ids, size_t count)
{
    job *look = look_post(world, ids, count, 0, &(failure){0});
    if (look == NULL) {
        return false;
    }
    for (int waits = 0; waits < 500 && job_wait(look, os_monotonic_ns() + 10 * NS_PER_MS) == JOB_WAITING &&
                        live_silent_ns(world) < SILENCE_LIMIT_NS && atomic_load(&is_open);
         waits++) {
    }
    job_cancel(look);
    bool is_done = atomic_load(&look->outcome) == JOB_DONE;
    job_release(look);
    return is_done;
}

static bool gather(ph_world world, const uint32_t *ids, size_t count, bool is_game_thread)
{
    if (gathering_allowed == world) {
        gather_here(world, ids, count);
    } else if (!is_game_thread || !is_ticked_here(world)) {
        return gather_in_tick(world, ids, count);
    } else if (live_begin_serving(world)) {
        gather_here(world, ids, count);
        live_end_serving(world);
    } else {
        return false; /* a provider is asking, and they cannot nest */
    }
    return true;
}

cJSON *reader_snapshots(ph_world world, cJSON *arguments, bool is_game_thread, bool *is_fresh, failure *why)
{
    const cJSON *known = json_get(arguments, "provider");
    cJSON *found = known == NULL ? reader_list_all(query_providers, cJSON_Duplicate(arguments, true), why) : NULL;
    const cJSON *providers = known != NULL ? known : found;
    ARRAY_OF(uint32_t) ids = {0};
    const cJSON *provider;
    cJSON_ArrayForEach (provider, providers) {
        uint32_t id = known != NULL ? (uint32_t)provider->valuedouble : (uint32_t)json_get_int(provider, "id", 0);
        if (!ARRAY_PUSH(&ids, id)) {
            fail_out_of_memory(why);
        }
    }
    cJSON_Delete(found);
    *is_fresh = ids.count == 0 || gather(world, ids.items, ids.count, is_game_thread);
    ARRAY_FREE(&ids);
    return reader_list_all(query_snapshots, arguments, why);
}
