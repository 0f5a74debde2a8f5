/* ph_start and ph_stop: the options, and bringing the parts up and down in order.
 *
 * Recording and serving fail independently. ph_start succeeds if either works, and reports the other as a problem. */
#include "porthole.h"
#include "porthole/implicit.h"

#include "server/api/sources.h"
#include "server/core/feature.h"
#include "server/core/fork.h"
#include "server/core/old_sessions.h"
#include "server/core/problems.h"
#include "server/core/recover.h"
#include "server/core/tick.h"
#include "server/core/wal.h"
#include "server/core/writer.h"
#include "server/http/access.h"
#include "server/http/http.h"
#include "server/os/crash.h"
#include "server/os/fork.h"
#include "server/os/places.h"
#include "server/os/stack.h"
#include "storage/base/text.h"

#include <stdlib.h>

#define MIN_SESSION_BYTES (UINT64_C(8) << 20)
#define MIN_JOURNAL_BYTES ((size_t)1 << 20)
#define MAX_JOURNAL_BYTES ((size_t)1 << 31)
#define IMPLICIT_START_PATIENCE_NS (5 * NS_PER_S)

typedef enum run_state { NEVER_STARTED, STOPPED, CHANGING, RUNNING, STARTING_IMPLICITLY, RUNNING_IMPLICITLY } run_state;

static struct {
    /* The thread that swaps this for CHANGING or STARTING_IMPLICITLY owns the members below the next, and publishes
     * them with its next store. */
    atomic_int state;
    _Atomic int64_t wait_until_ns; /* When threads give up waiting for an implicit start. It orders no other memory. */
    api *routes;
    http_server *server;
    char url[128];
} porthole;

static void fill_in_defaults(ph_config *config)
{
    config->app = text_or(config->app, "game");
    config->build = text_or(config->build, "");
    config->dir = text_or(config->dir, "porthole-sessions");
    const char *dir = os_environment("PORTHOLE_DIR");
    if (*dir != '\0') {
        config->dir = dir;
    }
    if (config->port == 0) {
        config->port = HTTP_DEFAULT_PORT;
    }
    if (config->journal_bytes == 0) {
        config->journal_bytes = (size_t)32 << 20;
    }
    if (config->session_bytes == 0) {
        config->session_bytes = UINT64_C(1) << 30;
    }
    if (config->sessions_kept == 0) {
        config->sessions_kept = 20;
    }
    if (config->gather_ms == 0) {
        config->gather_ms = 1;
    }
}

/* Applies the environment's overrides to `config`, and then checks it. */
static bool check_options(ph_config *config, failure *why)
{
    int port = -1;
    if (!http_read_port(os_environment("PORTHOLE_PORT"), "PORTHOLE_PORT", &port, why)) {
        return false;
    }
    if (port == 0) {
        config->port = PH_PORT_ANY;
    } else if (port > 0) {
        config->port = port;
    }
    if (config->port < PH_PORT_NONE || config->port > UINT16_MAX) {
        return fail_with(why, FAILURE_INVALID, "the port is %d, and must be up to 65535, PH_PORT_ANY or PH_PORT_NONE",
                         config->port);
    }
    if (config->journal_bytes < MIN_JOURNAL_BYTES || config->journal_bytes > MAX_JOURNAL_BYTES) {
        return fail_with(why, FAILURE_INVALID, "journal_bytes is %zu, and must be from 1 MiB to 2 GiB",
                         config->journal_bytes);
    }
    const char *cap_text = os_environment("PORTHOLE_SESSION_MIB");
    uint64_t cap_mib;
    if (*cap_text != '\0') {
        if (!text_to_u64(cap_text, &cap_mib) || cap_mib > UINT32_MAX) {
            return fail_with(why, FAILURE_INVALID, "PORTHOLE_SESSION_MIB is \"%s\", and must be a whole number",
                             cap_text);
        }
        config->session_bytes = cap_mib << 20;
    }
    if (config->session_bytes < MIN_SESSION_BYTES) {
        return fail_with(why, FAILURE_INVALID, "session_bytes is %llu, and must be at least 8 MiB",
                         (unsigned long long)config->session_bytes);
    }
    if (!(config->gather_ms >= 0.01 && config->gather_ms <= 60000)) {
        return fail_with(why, FAILURE_INVALID, "gather_ms is %g, and must be from 0.01 to 60000", config->gather_ms);
    }
    access_rules access = {0};
    access_init(&access, &(http_options){.address = config->address, .token = config->token}, why);
    access_free(&access);
    EACH_FEATURE(configure, config, why)
    return !has_failed(why);
}

/* Deals with what earlier runs left in the folder, and starts a session there. */
static bool start_in_folder(const ph_config *config, const char *folder, failure *why)
{
    buffer absolute = {0};
    if (os_make_folder(folder, &(failure){0}) && os_append_absolute_path(&absolute, folder, &(failure){0})) {
        leftovers_remove(buffer_text(&absolute));
        recover_folder(buffer_text(&absolute));
        if (config->sessions_kept > 0) {
            sessions_remove_old(buffer_text(&absolute), config->app, config->sessions_kept);
        }
    }
    buffer_free(&absolute);
    return writer_start(config, folder, why);
}

/* History needs a file, so if the game's folder cannot be used, the session goes into the temp folder. */
static bool start_recording(const ph_config *config, failure *why)
{
    if (start_in_folder(config, config->dir, why)) {
        return true;
    }
    buffer folder = {0};
    bool has_started = os_append_private_temp_folder(&folder, "porthole-sessions", &(failure){0}) &&
                       start_in_folder(config, buffer_text(&folder), &(failure){0});
    if (has_started) {
        problem_report("folder_unwritable", "The session is at %s instead: %s", writer_session_path(), why->message);
    }
    buffer_free(&folder);
    return has_started;
}

static bool start_serving(const ph_config *config, failure *why)
{
    porthole.url[0] = '\0';
    if (config->port == PH_PORT_NONE) {
        return false;
    }
    http_options options = {config->address, config->port == PH_PORT_ANY ? 0 : config->port, config->token};
    porthole.server = http_start(porthole.routes, &options, why);
    if (porthole.server != NULL) {
        snprintf(porthole.url, sizeof porthole.url, "%s", http_url(porthole.server));
    }
    return porthole.server != NULL;
}

/* Requests end first, as they reach into the worlds. The worlds end while their last records can still be written. */
static void stop_parts(void)
{
    if (porthole.server != NULL) {
        http_stop(porthole.server);
        porthole.server = NULL;
    }
    api_destroy(porthole.routes);
    porthole.routes = NULL;
    if (PH_ON_(PH_RUNNING_)) {
        ticks_stop();
    }
    writer_stop();
    ticks_finish();
}

typedef struct start_request {
    ph_config config;
    failure why;
} start_request;

/* This runs on a thread of Porthole's own, so that the game's locale, floating-point mode and stack size do not
 * matter. */
static void start_parts(void *argument)
{
    start_request *request = argument;
    ph_config *config = &request->config;
    wal_wait();
    problem_clear(NULL);
    fill_in_defaults(config);
    if (!fork_allows_start(&request->why) || !db_check_library(&request->why) ||
        !check_options(config, &request->why)) {
        return;
    }
    porthole.routes = api_create(config->read_only);
    if (porthole.routes == NULL) {
        fail_out_of_memory(&request->why);
        return;
    }
    porthole.routes->mcp_may_control_game = config->mcp_commands;
    failure not_recording = {0};
    failure not_serving = {0};
    bool is_recording = start_recording(config, &not_recording) && api_add_game(porthole.routes, &not_recording);
    if (is_recording) {
        ticks_start(config);
    }
    if (!start_serving(config, &not_serving) && !is_recording) {
        fail_with(&request->why, FAILURE_SYSTEM, "Porthole can neither record (%s) nor serve (%s)",
                  not_recording.message, has_failed(&not_serving) ? not_serving.message : "the port is PH_PORT_NONE");
        stop_parts();
    } else if (!is_recording) {
        problem_report("not_recording", "Nothing is being recorded: %s", not_recording.message);
    } else if (has_failed(&not_serving)) {
        problem_report("not_serving", "Recording, but with no dashboard: %s", not_serving.message);
    }
}

#ifndef _WIN32
static void forget_parent(void)
{
    bool was_started = atomic_load(&porthole.state) != NEVER_STARTED;
    memset(&porthole, 0, sizeof porthole);
    atomic_store(&porthole.state, was_started ? STOPPED : NEVER_STARTED);
    fork_forget_parent();
}

/* Registering at load time puts these handlers innermost, so the game's own may still call Porthole. */
__attribute__((constructor)) static void watch_forks(void)
{
    static const os_fork_handlers handlers = {fork_prepare, fork_resume_parent, forget_parent};
    os_watch_forks(&handlers);
}
#endif

static bool change_state(int from, run_state to)
{
    return atomic_load(&porthole.state) == from && atomic_compare_exchange_strong(&porthole.state, &from, (int)to);
}

static bool is_turned_off(void)
{
    return strcmp(os_environment("PORTHOLE_OFF"), "1") == 0;
}

/* The wait is bounded because the start itself may be what waits, as when the game's allocator has a zone in it. */
static void wait_for_implicit_start(void)
{
    while (atomic_load(&porthole.state) == STARTING_IMPLICITLY) {
        int64_t none = 0;
        int64_t now_ns = os_monotonic_ns();
        atomic_compare_exchange_strong(&porthole.wait_until_ns, &none, now_ns + IMPLICIT_START_PATIENCE_NS);
        if (now_ns > atomic_load(&porthole.wait_until_ns)) {
            return;
        }
        os_sleep_ns(NS_PER_MS);
    }
}

/* The caller owns the state, which this leaves as `on_success` or STOPPED. */
static ph_status start(const ph_config *config, size_t config_size, run_state on_success)
{
    start_request request = {0};
    options_read(&request.config, sizeof request.config, config, config_size);
    os_stack_prepare();
    os_run_on_own_thread("porthole-start", start_parts, &request, &request.why);
    os_crash_prepare_thread();
    atomic_store(&porthole.state, has_failed(&request.why) ? STOPPED : (int)on_success);
    return status_of(&request.why);
}

static void stop_if(run_state state)
{
    if (change_state((int)state, CHANGING)) {
        stop_parts();
        atomic_store(&porthole.state, STOPPED);
    }
}

ph_status ph_start_sized(const ph_config *config, size_t config_size)
{
    if (is_turned_off()) {
        return PH_OK;
    }
    if (!change_state(NEVER_STARTED, CHANGING)) {
        ph_stop_implicit_();
        if (!change_state(STOPPED, CHANGING)) {
            return status_with(FAILURE_CONFLICT, "ph_start: Porthole is already running");
        }
    }
    return start(config, config_size, RUNNING);
}

void ph_stop(void)
{
    ph_stop_implicit_();
    stop_if(RUNNING);
}

ph_status ph_start_implicit_(const char *app, bool may_restart)
{
    bool is_starter =
        change_state(NEVER_STARTED, STARTING_IMPLICITLY) || (may_restart && change_state(STOPPED, STARTING_IMPLICITLY));
    if (!is_starter) {
        wait_for_implicit_start();
        return PH_ERROR_STATE;
    }
    if (is_turned_off()) {
        atomic_store(&porthole.state, STOPPED);
        return PH_ERROR_STATE;
    }
    atomic_store(&porthole.wait_until_ns, 0);
    return start(&(ph_config){.app = app}, sizeof(ph_config), RUNNING_IMPLICITLY);
}

void ph_stop_implicit_(void)
{
    wait_for_implicit_start();
    stop_if(RUNNING_IMPLICITLY);
}

#ifndef _WIN32
/* Unlike a function given to atexit at the start, this runs after all of the game's static destructors. It calls no
 * public name, which in a plugin that is being unloaded may be bound to the game's copy of Porthole. */
__attribute__((destructor)) static void stop_implicit_at_exit(void)
{
    wait_for_implicit_start();
    stop_if(RUNNING_IMPLICITLY);
}
#endif

const char *ph_url(void)
{
    return porthole.url;
}

const char *ph_session_path(void)
{
    return writer_session_path();
}
