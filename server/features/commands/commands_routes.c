/* Routes that reach into the game: commands, variables, object actions and time control. */
#include "server/api/route.h"
#include "server/core/worlds.h"
#include "server/features/commands/command_call.h"
#include "server/features/commands/commands.h"
#include "server/features/commands/game_hooks.h"
#include "storage/base/text.h"

enum { MAX_STEPS = 100 };
#define MIN_SCALE 0.001
#define MAX_SCALE 1000.0

static ph_world asked_world(api_call *call)
{
    return call_running_world(call, json_get_int(call->arguments, "world", 0));
}

/* Like call_await_job, but a forwarded command gets more time once it is on the network. */
static bool await_command(api_call *call, ph_call *run)
{
    job_outcome outcome = call_wait(call, &run->job, os_monotonic_ns() + JOB_START_LIMIT_NS);
    if (outcome == JOB_WAITING && atomic_load(&run->is_sent)) {
        call_wait(call, &run->job, os_monotonic_ns() + (FORWARD_LIMIT_S + 1) * NS_PER_S);
        return call_settle_job(call, &run->job, "the server's answer is unknown");
    }
    return call_settle_job(call, &run->job, "the request was cancelled");
}

/* Runs a command line in the game, and returns its output once its records are in the file. */
static cJSON *run_line(api_call *call, ph_world world, const char *line)
{
    if (has_failed(call->why)) {
        return NULL;
    }
    ph_call *run = call_create(world, line, FROM_REQUEST);
    if (run == NULL) {
        fail_out_of_memory(call->why);
        return NULL;
    }
    db_end(call->file);
    call_start(run);
    cJSON *answer = NULL;
    if (await_command(call, run)) {
        answer = call_done(call);
        if (!call_has_succeeded(run)) {
            fail_as(call->why, &run->why);
        }
        json_add(answer, "output", json_text(buffer_text(&run->output)));
        json_add(answer, "world_id", json_int(world_id(run->world)));
    }
    job_release(&run->job);
    return answer;
}

/* Where there is no server, the main world is the authority unless it is a client. */
static ph_world find_authority(api_call *call)
{
    ph_world server = world_authority();
    if (server != PH_NO_WORLD) {
        return server;
    }
    ph_world main_world = asked_world(call);
    return world_is_client(main_world) ? PH_NO_WORLD : main_world;
}

static ph_world find_client(int64_t instance)
{
    ph_world found = PH_NO_WORLD;
    size_t position = 0;
    for (ph_world world; (world = world_next(&position)) != PH_NO_WORLD;) {
        if (atomic_load(&world_slots[world_slot_index(world)].instance) == instance) {
            found = world;
        }
    }
    return found;
}

static ph_world world_of_instance(api_call *call, int64_t instance)
{
    ph_world found = instance == 0 ? find_authority(call) : find_client(instance);
    if (found == PH_NO_WORLD) {
        fail_with(call->why, FAILURE_NOT_FOUND,
                  "no running world is instance %d; the authority is 0 and clients count from 1", (int)instance);
    }
    return found;
}

static cJSON *run_command(api_call *call)
{
    int64_t instance = json_get_int(call->arguments, "instance", -1);
    ph_world world = instance >= 0 ? world_of_instance(call, instance) : asked_world(call);
    return run_line(call, world, json_get_text(call->arguments, "line", ""));
}

static cJSON *list_commands(api_call *call)
{
    ph_world world = PH_NO_WORLD;
    if (source_is_game(call->source)) {
        world = world_with_id(json_get_int(call->arguments, "world", 0));
    }
    if (world == PH_NO_WORLD) {
        return list_reply("commands", cJSON_CreateArray());
    }
    return list_reply("commands", commands_json(world, ONLY_COMMANDS, ""));
}

static cJSON *list_variables(api_call *call)
{
    if (!source_is_game(call->source)) {
        return list_reply("variables", cJSON_CreateArray());
    }
    cJSON *variables = commands_json(PH_DEFAULT_WORLD, ONLY_VARIABLES, "");
    cJSON *variable;
    cJSON_ArrayForEach (variable, variables) {
        cJSON_DeleteItemFromObjectCaseSensitive(variable, "params");
        cJSON_DeleteItemFromObjectCaseSensitive(variable, "server_only");
    }
    return list_reply("variables", variables);
}

/* A world's own command of the same name would hide the variable, so then the line goes to the default world. */
static cJSON *set_variable(api_call *call)
{
    const char *name = json_get_text(call->arguments, "name", "");
    ph_world world = asked_world(call);
    registry_begin_reading();
    const entry *it = registry_find(ENTRY_COMMAND, PH_DEFAULT_WORLD, name);
    if (it == NULL || it->command.variable == NULL) {
        fail_with(call->why, FAILURE_NOT_FOUND, "there is no variable \"%.200s\"", name);
    }
    if (command_find(world, name) != it) {
        world = PH_DEFAULT_WORLD;
    }
    registry_end_reading();
    buffer line = {0};
    buffer_printf(&line, "%s ", name);
    word_append(&line, json_get_text(call->arguments, "value", ""));
    cJSON *answer = run_line(call, world, buffer_text(&line));
    buffer_free(&line);
    return answer;
}

/* Waits for a job from game_hooks.h, which may be NULL, and passes its failure on. */
static bool has_hook_run(api_call *call, hook_job *posted)
{
    if (posted == NULL || !call_await_job(call, &posted->job)) {
        return false;
    }
    if (atomic_load(&posted->job.outcome) == JOB_CANCELLED) {
        return fail_with(call->why, FAILURE_CONFLICT, "the world has ended");
    }
    return !has_failed(&posted->why) || fail_as(call->why, &posted->why);
}

static void release(hook_job *posted)
{
    if (posted != NULL) {
        job_release(&posted->job);
    }
}

static cJSON *do_action(api_call *call)
{
    bool selects = strcmp(json_get_text(call->arguments, "action", ""), "select") == 0;
    const char *asset = json_get_text(call->arguments, "asset", NULL);
    db_value id = argument_object(call->arguments, "object");
    ph_world world = asked_world(call);
    bool has_object = id.type != DB_NULL;
    if (!has_object && selects) {
        fail_with(call->why, FAILURE_INVALID, "select needs an `object`");
    } else if (!has_object && asset == NULL) {
        fail_with(call->why, FAILURE_INVALID, "open needs an `object` or an `asset`");
    }
    if (has_failed(call->why)) {
        return NULL;
    }
    ph_ref object = has_object ? ph_obj(world, (uint64_t)id.number) : ph_in(world);
    hook_job *posted = action_post(object, selects, asset, call->why);
    cJSON *answer = has_hook_run(call, posted) ? call_done(call) : NULL;
    release(posted);
    return answer;
}

/* Applies one change. After a step, it also waits for the frame that the step lets run. */
static void change_time(api_call *call, ph_world world, const time_change *change)
{
    hook_job *posted = time_post(world, change, call->why);
    bool is_stepping = has_hook_run(call, posted) && change->steps;
    int64_t until_ns = os_monotonic_ns() + JOB_START_LIMIT_NS;
    while (is_stepping && !time_has_stepped(posted) && !has_failed(call->why)) {
        os_sleep_ns(NS_PER_MS);
        if (os_monotonic_ns() > until_ns || atomic_load(&call->api->is_interrupted)) {
            fail_with(call->why, FAILURE_NOT_TICKING,
                      "the game was told to step, but has not called ph_tick for this world since");
        }
    }
    release(posted);
}

/* Applies the change, and then any further steps one at a time, as each needs a frame of its own. */
static cJSON *control_time(api_call *call)
{
    const cJSON *scale = json_get(call->arguments, "scale");
    int64_t steps = json_get_int(call->arguments, "step", 0);
    time_change change = {.sets_paused = json_get(call->arguments, "paused") != NULL,
                          .is_paused = argument_flag(call->arguments, "paused"),
                          .sets_pause_on_error = json_get(call->arguments, "pause_on_error") != NULL,
                          .pauses_on_error = argument_flag(call->arguments, "pause_on_error"),
                          .scale = scale != NULL ? scale->valuedouble : 0,
                          .steps = steps > 0};
    ph_world world = asked_world(call);
    if (scale != NULL && (change.scale < MIN_SCALE || change.scale > MAX_SCALE)) {
        fail_with(call->why, FAILURE_INVALID, "`scale` must be from %g to %g", MIN_SCALE, MAX_SCALE);
    } else if (change.steps && change.sets_paused && !change.is_paused) {
        fail_with(call->why, FAILURE_INVALID, "a step leaves the game paused, so `paused` cannot be false with it");
    }
    for (int64_t done = 0; (done == 0 || done < steps) && !has_failed(call->why); done++) {
        change_time(call, world, &change);
        change = (time_change){.steps = true};
    }
    if (has_failed(call->why)) {
        return NULL;
    }
    cJSON *answer = call_done(call);
    json_add(answer, "time_control", time_json(world));
    return answer;
}

static void describe_world(cJSON *json, ph_world world)
{
    json_add(json, "actions", actions_json(world));
    json_add(json, "time_control", time_json(world));
}

static const char *const action_names[] = {"select", "open", NULL};

/* The routes for plugin pages, from page_routes.c. */
extern const route page_routes[];

static const answer_type variable_value_type = {.kind = ANSWER_ONE_OF,
                                                .options = TYPE_OPTIONS(&bool_type, &number_type, &text_type)};

/* clang-format off */
static const answer_type parameter_type = RECORD_TYPE("CommandParameter",
    FIELD("name", &text_type),
    FIELD("type", &text_type),
    FIELD("optional", &bool_type),
    FIELD("choices", LIST_OF(&text_type), MAY_BE_ABSENT),
    FIELD("default", &text_type, MAY_BE_ABSENT));

static const answer_type command_type = RECORD_TYPE("Command",
    FIELD("name", &text_type),
    FIELD("help", &text_type),
    FIELD("usage", &text_type),
    FIELD("server_only", &bool_type),
    FIELD("params", LIST_OF(&parameter_type)));

static const answer_type commands_type = RECORD_TYPE(NULL, ROWS_OF("commands", &command_type));

static const answer_type variable_type = RECORD_TYPE("Variable",
    FIELD("name", &text_type),
    FIELD("help", &text_type),
    FIELD("usage", &text_type),
    FIELD("type", CHOICE_OF(CHOICE_NAMES("bool", "int", "float", "string"))),
    FIELD("value", &variable_value_type),
    FIELD("default", &variable_value_type),
    FIELD("min", &number_type, MAY_BE_NULL),
    FIELD("max", &number_type, MAY_BE_NULL));

static const answer_type variables_type = RECORD_TYPE(NULL, ROWS_OF("variables", &variable_type));

static const answer_type output_type = RECORD_TYPE(NULL,
    FIELDS_OF(&ok_type),
    FIELD("output", &text_type),
    FIELD("world_id", &id_type, .help = "The world that it ran in"));

static const answer_type error_pause_type = RECORD_TYPE(NULL,
    FIELD("since_ns", &moment_type, .help = "The error is the first in /problems from this time on"),
    FIELD("in_any_world", &bool_type, .help = "Otherwise it is in this world or the default one"));

static const answer_type time_control_type = RECORD_TYPE("TimeControl",
    FIELD("paused", &bool_type),
    FIELD("scale", &number_type),
    FIELD("pause_on_error", &bool_type),
    FIELD("paused_by_error", &error_pause_type, MAY_BE_NULL),
    FIELD("can_step", &bool_type),
    FIELD("can_scale", &bool_type));

static const answer_type actions_type = RECORD_TYPE(NULL,
    FIELD("select", &bool_type),
    FIELD("open", &bool_type));

static const answer_type world_fields_type = RECORD_TYPE(NULL,
    FIELD("actions", &actions_type),
    FIELD("time_control", &time_control_type, MAY_BE_NULL));

static const answer_type time_answer_type = RECORD_TYPE(NULL,
    FIELDS_OF(&ok_type),
    FIELD("time_control", &time_control_type, MAY_BE_NULL));
/* clang-format on */

static const route routes[] = {
    {"GET", "/commands", "The commands that can be typed in a world", PARAMS(WORLD_PARAM), SCOPE_ONE_FILE,
     .answer = &commands_type, .handle = list_commands},
    {"POST", "/commands", "Runs a command, or prints or sets a variable",
     PARAMS(PARAM_ROW("line", TEXT, "As it would be typed in the console", .is_required = true), WORLD_PARAM,
            PARAM_ROW("instance", INT, "In place of `world`: 0 for the authority, and from 1 for clients", .min = 0,
                      .max = WORLD_SLOTS)),
     SCOPE_GAME, .answer = &output_type, .handle = run_command, .changes_state = true},
    {"GET", "/variables", "The game's variables, with their values", PARAMS(WORLD_PARAM), SCOPE_ONE_FILE,
     .answer = &variables_type, .handle = list_variables},
    {"POST", "/variables", "Sets a variable",
     PARAMS(PARAM_ROW("name", TEXT, "The variable's name", .is_required = true),
            PARAM_ROW("value", TEXT, "A bool, number or string", .is_required = true), WORLD_PARAM),
     SCOPE_GAME, .answer = &output_type, .handle = set_variable, .changes_state = true},
    {"POST", "/actions", "Has the game select an object, or open an object or an asset",
     PARAMS(PARAM_ROW("action", CHOICE, "What to do", .is_required = true, .choices = action_names), WORLD_PARAM,
            PARAM_ROW("object", OBJECT, "The object's id"), PARAM_ROW("asset", TEXT, "The asset's path")),
     SCOPE_GAME, .answer = &ok_type, .handle = do_action, .changes_state = true},
    {"POST", "/time", "Pauses, steps or scales the game's time",
     PARAMS(WORLD_PARAM, PARAM_ROW("paused", BOOL, "Pause or resume"),
            PARAM_ROW("step", INT, "Pause, run this many frames, and answer once they are in the file", .min = 1,
                      .max = MAX_STEPS),
            PARAM_ROW("scale", NUMBER, "1 is the usual speed"),
            PARAM_ROW("pause_on_error", BOOL, "Pause on the next error. It turns itself off then")),
     SCOPE_GAME, .answer = &time_answer_type, .handle = control_time, .changes_state = true},
    {0},
};

const feature_routes commands_routes = {
    .tables = ROUTE_TABLES(routes, page_routes),
    .world_fields = &world_fields_type,
    .describe_world = describe_world,
};
