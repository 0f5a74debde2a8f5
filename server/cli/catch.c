/* porthole catch: runs a game again with a watchpoint on one field, and prints each stack that wrote it. */
#include "server/cli/trace_options.h"
#include "server/features/catches/catch_order.h"
#include "server/os/child.h"
#include "storage/base/text.h"
#include "storage/features/catches/catch_queries.h"
#include "storage/features/stacks/stack_queries.h"
#include "storage/session/session.h"

#include <inttypes.h>

#define LOOK_INTERVAL_NS (100 * NS_PER_MS)
#define HINT_AFTER_NS (5 * NS_PER_S)
#define GRACE_NS (2 * NS_PER_S) /* For a game to end by itself, and again once it has been asked to. */

enum { DEFAULT_WAIT_S = 60, MAX_SESSIONS = 64, PATH_BYTES = 4096 };

/* The game may make catches of its own too. */
#define SQL_ORDERED_CATCH "SELECT id FROM catches WHERE is_ordered"

typedef struct catch_run {
    cli_input *input;
    os_child game;
    buffer reply_path;
    cJSON *sessions; /* The paths of the sessions that have started, which a launcher's children may add to. */
    bool has_frame;
    int64_t frame;
    bool was_ended; /* The command has ended the game. */
} catch_run;

static const char *program_of(const catch_run *self)
{
    return self->input->operands[0];
}

static void read_replies(catch_run *self)
{
    FILE *replies = os_file_open(buffer_text(&self->reply_path), "rb", &self->input->why);
    if (replies == NULL) {
        return;
    }
    char line[PATH_BYTES];
    for (int count = 0; count < MAX_SESSIONS && fgets(line, sizeof line, replies) != NULL; count++) {
        char *end = strchr(line, '\n');
        if (end != NULL && count == cJSON_GetArraySize(self->sessions)) {
            *end = '\0';
            json_push(self->sessions, json_text(line));
        }
    }
    fclose(replies);
}

/* ---- While the game runs ---- */

typedef enum catch_stage { NOT_TRACKED, MISSED_FRAME, CATCHING, DONE } catch_stage;

/* Lines are looked up by the game, so it is left running until it has. */
static catch_stage stage_in(const catch_run *self, const char *path)
{
    db *file = session_open_to_read(path, &(failure){0});
    if (file == NULL) {
        return NOT_TRACKED;
    }
    catch_stage stage = NOT_TRACKED;
    if (DB_NUMBER(file, SQL_ORDERED_CATCH)) {
        bool is_done = DB_NUMBER(file, "SELECT ending IS NOT NULL FROM catches WHERE is_ordered") &&
                       !DB_NUMBER(file, "SELECT 1 FROM stack_places WHERE is_pending AND id IN (SELECT place_id FROM"
                                        " stack_nodes WHERE id IN (SELECT stack_id FROM caught_writes))");
        stage = is_done ? DONE : CATCHING;
    } else if (self->has_frame &&
               DB_NUMBER(file,
                         "SELECT min(frame) > ?1 FROM (SELECT (SELECT frame FROM frames WHERE world_id = w.id"
                         " ORDER BY tick DESC LIMIT 1) AS frame FROM worlds w WHERE coalesce(name = ?2, 1))",
                         db_int(self->frame), db_text(json_get_text(self->input->options, "world", NULL)))) {
        stage = MISSED_FRAME;
    }
    db_close(file);
    return stage;
}

static bool is_finished(const catch_run *self, bool *is_tracked)
{
    bool have_all_missed = cJSON_GetArraySize(self->sessions) > 0;
    const cJSON *path;
    cJSON_ArrayForEach (path, self->sessions) {
        catch_stage stage = stage_in(self, path->valuestring);
        if (stage == DONE) {
            return true;
        }
        *is_tracked |= stage == CATCHING;
        have_all_missed &= stage == MISSED_FRAME;
    }
    return have_all_missed;
}

static bool wait_for_end(catch_run *self, int64_t duration_ns)
{
    int64_t until_ns = os_monotonic_ns() + duration_ns;
    while (!os_child_has_ended(&self->game) && os_monotonic_ns() < until_ns) {
        os_sleep_ns(10 * NS_PER_MS);
    }
    return self->game.has_ended;
}

static void print_hint(const catch_run *self, bool is_tracked)
{
    const char *doing = "Catching";
    if (cJSON_GetArraySize(self->sessions) == 0) {
        doing = "Waiting for the program to call ph_start";
    } else if (!is_tracked) {
        doing = "Waiting for the game to track the field";
    }
    cli_print(stderr, "porthole catch: %s. Ctrl-C ends it.\n", doing);
}

static void watch_game(catch_run *self, int64_t start_limit_ns)
{
    int64_t started_ns = os_monotonic_ns();
    bool has_hinted = false;
    while (!wait_for_end(self, LOOK_INTERVAL_NS) && !os_is_interrupted() && !has_failed(&self->input->why)) {
        read_replies(self);
        int64_t age_ns = os_monotonic_ns() - started_ns;
        bool is_tracked = false;
        if (cJSON_GetArraySize(self->sessions) == 0 && age_ns > start_limit_ns) {
            break;
        }
        if (is_finished(self, &is_tracked)) {
            wait_for_end(self, GRACE_NS);
            break;
        }
        if (!has_hinted && age_ns > HINT_AFTER_NS) {
            print_hint(self, is_tracked);
            has_hinted = true;
        }
    }
    self->was_ended = !os_child_has_ended(&self->game);
    os_child_end(&self->game, false);
    if (!wait_for_end(self, GRACE_NS)) {
        os_child_end(&self->game, true);
        wait_for_end(self, GRACE_NS);
    }
    read_replies(self);
}

/* ---- The result ---- */

/* Each write gets its stack's frames, which the answer's writers have only for the latest hundred. */
static cJSON *list_writes(db *file, int64_t catch_id)
{
    cJSON *all = cJSON_CreateArray();
    cJSON *arguments = cJSON_CreateObject();
    json_add(arguments, "catch", json_int(catch_id));
    json_add(arguments, "limit", json_int(PAGE_MAX_LIMIT));
    for (bool has_more = true; has_more;) {
        cJSON *answer = query_caught_writes(file, arguments);
        cJSON *write;
        cJSON_ArrayForEach (write, json_get(answer, "writes")) {
            cJSON *stack = stack_json(file, json_get_int(write, "stack_id", 0));
            json_move_items(json_add(write, "stack", cJSON_CreateArray()), json_get(stack, "frames"));
            cJSON_Delete(stack);
            json_set(arguments, "after_ns", json_int(json_get_int(write, "time_ns", 0)));
            json_set(arguments, "after_id", json_int(json_get_int(write, "id", 0)));
        }
        json_move_items(all, json_get(answer, "writes"));
        has_more = cJSON_IsString(json_get(answer, "next"));
        cJSON_Delete(answer);
    }
    cJSON_Delete(arguments);
    return all;
}

static void print_catch(catch_run *self, db *file, cJSON *found, const char *path)
{
    if (strcmp(json_get_text(found, "ending", ""), "failed") == 0 && json_get_int(found, "writes", 0) == 0) {
        fail_with(&self->input->why, FAILURE_SYSTEM, "%s", json_get_text(found, "note", ""));
    } else if (cli_flag(self->input, "json")) {
        json_set(found, "write_count", cJSON_DetachItemFromObjectCaseSensitive(found, "writes"));
        json_add(found, "writes", list_writes(file, json_get_int(found, "id", 0)));
        json_add(found, "session", json_text(path));
        cli_print_json(found);
    } else {
        buffer text = {0};
        catch_append_text(&text, found);
        cli_print(stdout, "%s\nThe session is %s\n", buffer_text(&text), path);
        buffer_free(&text);
    }
}

/* Returns false if this session has no catch. */
static bool report_session(catch_run *self, char *path)
{
    api *files = cli_open_files(self->input, &path, 1);
    api_connection *connection = cli_connect(self->input, files, 0);
    bool has_catch = false;
    if (files != NULL && connection != NULL) {
        db *file = connection->file;
        cJSON *arguments = cJSON_CreateObject();
        int64_t id = DB_NUMBER(file, SQL_ORDERED_CATCH);
        has_catch = id != 0;
        json_add(arguments, "id", json_int(id));
        cJSON *found = has_catch ? query_catch(file, arguments) : NULL;
        if (found != NULL) {
            print_catch(self, file, found, path);
        }
        cJSON_Delete(found);
        cJSON_Delete(arguments);
        source_disconnect(files->sources[0], connection, &self->input->why);
    }
    api_destroy(files);
    return has_catch;
}

static void report(catch_run *self)
{
    const cJSON *options = self->input->options;
    const char *ending = self->was_ended ? "was ended" : self->game.ending;
    const cJSON *path;
    cJSON_ArrayForEach (path, self->sessions) {
        if (report_session(self, path->valuestring)) {
            return;
        }
    }
    if (cJSON_GetArraySize(self->sessions) == 0) {
        fail_with(&self->input->why, FAILURE_NOT_FOUND,
                  "%s %s without starting Porthole. It must call ph_start, in a build without PORTHOLE_DISABLE and "
                  "with PORTHOLE_OFF unset%s",
                  program_of(self), ending, self->was_ended ? ". --wait gives it longer" : "");
        return;
    }
    if (!cli_flag(self->input, "object")) {
        json_add(self->input->options, "object", cJSON_CreateNull());
    }
    buffer what = {0};
    trace_append_field(&what, options, json_get_text(options, "field", ""));
    if (cli_flag(self->input, "world")) {
        buffer_printf(&what, " in a world \"%s\"", json_get_text(options, "world", ""));
    }
    fail_with(
        &self->input->why, FAILURE_NOT_FOUND,
        "%s %s, and had not tracked %s%s. A field that has only PH_WROTE has no address, but `porthole why` shows "
        "its lines. The session is %s",
        program_of(self), ending, buffer_text(&what), self->has_frame ? " by that frame" : "",
        self->sessions->child->valuestring);
    buffer_free(&what);
}

static int run(cli_input *input)
{
    catch_run self = {.input = input, .sessions = cJSON_CreateArray()};
    cJSON *numbers = cJSON_CreateObject();
    pass_int_option(input, "frame", INT64_MIN, numbers, "frame");
    pass_int_option(input, "wait", 1, numbers, "wait");
    self.has_frame = json_as_int(json_get(numbers, "frame"), &self.frame);
    uint64_t id;
    if (!cli_flag(input, "field")) {
        fail_with(&input->why, FAILURE_INVALID, "--field is missing: the name of the field or global to catch");
    } else if (cli_flag(input, "object") && !text_to_u64(json_get_text(input->options, "object", ""), &id)) {
        fail_with(&input->why, FAILURE_INVALID, "--object must be an id, which `porthole why` shows for a name");
    }
    if (!has_failed(&input->why) && os_make_temp_file(&self.reply_path, &input->why)) {
        cJSON *order = cJSON_CreateObject();
        cli_pass_options(input, CLI_NAMES("object", "field", "world", "frame"), order);
        json_add(order, "reply", json_text(buffer_text(&self.reply_path)));
        buffer text = {0};
        json_print(&text, order);
        input->operands[input->operand_count] = NULL;
        os_catch_interrupts();
        if (os_child_start(&self.game, input->operands, CATCH_ORDER_VARIABLE, buffer_text(&text), &input->why)) {
            int64_t wait_s = json_get_int(numbers, "wait", DEFAULT_WAIT_S);
            watch_game(&self, wait_s < INT32_MAX ? wait_s * NS_PER_S : INT64_MAX);
            report(&self);
        }
        os_file_remove(buffer_text(&self.reply_path));
        buffer_free(&text);
        cJSON_Delete(order);
    }
    buffer_free(&self.reply_path);
    cJSON_Delete(self.sessions);
    cJSON_Delete(numbers);
    return 0;
}

const cli_command catch_command = {
    "catch",
    "--field NAME -- PROGRAM [ARGUMENT...]",
    "Run a game again, and show the lines that write one tracked field",
    1,
    INT32_MAX,
    CLI_OPTIONS(
        {.name = "object", .value = "ID", .help = "the object's id; without it, the field is a global"},
        {.name = "field", .value = "NAME", .help = "the field"},
        {.name = "world", .value = "NAME", .help = "the world (default: the first that tracks the field)"},
        {.name = "frame", .value = "N", .help = "catch only this frame, and end the game soon after it"},
        {.name = "wait", .value = "SECONDS", .help = "how long the program may take to call ph_start (default 60)"},
        CLI_JSON_OPTION),
    run,
};
