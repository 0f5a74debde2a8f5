/* porthole symbolize: adds files and lines to a session's stacks, from builds that have debug information. */
#include "server/cli/cli.h"
#include "server/core/recover.h"
#include "server/features/stacks/stack_lines.h"
#include "storage/session/session.h"

#include <inttypes.h>

typedef struct symbolizer {
    db *file;
    cJSON *builds; /* The files to read, each with its path and its build id. */
} symbolizer;

static bool has_build(db *file, const char *build_id)
{
    return DB_NUMBER(file, "SELECT 1 FROM stack_modules WHERE build_id = ?", db_text(build_id));
}

static void add_build(symbolizer *self, const char *path, const char *build_id, bool was_named)
{
    cJSON *build = json_push(self->builds, cJSON_CreateObject());
    json_add(build, "path", json_text(path));
    json_add(build, "build_id", json_text(build_id));
    json_add(build, "was_named", cJSON_CreateBool(was_named));
}

static void add_if_it_matches(const char *path, const char *name, void *user)
{
    (void)name;
    symbolizer *self = user;
    char build_id[OS_BUILD_ID_BYTES];
    if (os_read_build_id(build_id, path) && has_build(self->file, build_id)) {
        add_build(self, path, build_id, false);
    }
}

static void refuse_build(db *file, const char *path, const char *build_id, failure *why)
{
    cJSON *ran = DB_OBJECT(file, "SELECT name, build_id FROM stack_modules ORDER BY name != ?, first_ns LIMIT 1",
                           db_text(os_path_name(path)));
    if (ran == NULL) {
        fail_with(why, FAILURE_CONFLICT, "%s is of no use, as the session has no stacks", path);
    } else {
        fail_with(why, FAILURE_CONFLICT, "%s is not a build that this session ran: its build id is %s, and %s had %s",
                  path, build_id, json_get_text(ran, "name", ""), json_get_text(ran, "build_id", ""));
    }
    cJSON_Delete(ran);
}

/* A file must be of a build that the session ran, and a folder must hold at least one such file. */
static void add_operand(symbolizer *self, const char *operand, failure *why)
{
    buffer absolute = {0};
    os_file_info info;
    char build_id[OS_BUILD_ID_BYTES];
    if (!os_append_absolute_path(&absolute, operand, why) || !os_file_stat(buffer_text(&absolute), &info)) {
        fail_with(why, FAILURE_NOT_FOUND, "cannot read %s", operand);
    } else if (info.is_folder) {
        int count_before = cJSON_GetArraySize(self->builds);
        os_list_folder(buffer_text(&absolute), add_if_it_matches, self);
        if (cJSON_GetArraySize(self->builds) == count_before) {
            fail_with(why, FAILURE_CONFLICT, "no file in %s is a build that this session ran", operand);
        }
    } else if (!os_read_build_id(build_id, buffer_text(&absolute))) {
        fail_with(why, FAILURE_BAD_FILE, "%s is not a program, a library or a debug file for %s", operand,
                  os_platform());
    } else if (!has_build(self->file, build_id)) {
        refuse_build(self->file, operand, build_id, why);
    } else {
        add_build(self, buffer_text(&absolute), build_id, true);
    }
    buffer_free(&absolute);
}

/* Reads one file for each module of its build. Without a build, every module's own file is tried. */
static void read_build(db *file, const cJSON *build, failure *why)
{
    const char *path = json_get_text(build, "path", NULL);
    cJSON *modules = DB_OBJECTS(file, "SELECT id FROM stack_modules WHERE build_id = coalesce(?, build_id)",
                                db_text(json_get_text(build, "build_id", NULL)));
    const cJSON *module;
    cJSON_ArrayForEach (module, modules) {
        os_symbols found = lines_resolve_module(file, json_get_int(module, "id", 0), path);
        if (found == OS_SYMBOLS_UNSUPPORTED) {
            fail_with(why, FAILURE_SYSTEM, "this porthole was built without libbacktrace, and can add only names");
        } else if (found != OS_SYMBOLS_LINES && cJSON_IsTrue(json_get(build, "was_named"))) {
            fail_with(why, FAILURE_BAD_FILE, "%s is the right build, but has no debug information", path);
        }
    }
    cJSON_Delete(modules);
}

static void print_modules(db *file, bool is_json)
{
    cJSON *answer = cJSON_CreateObject();
    const cJSON *modules = json_add(
        answer, "modules",
        DB_OBJECTS(file, "SELECT m.name, m.build_id, m.symbols, count(*) AS places, count(l.line) AS with_lines"
                         " FROM stack_modules m JOIN stack_places p ON p.module_id = m.id"
                         " LEFT JOIN stack_lines l ON l.place_id = p.id AND l.depth = 0"
                         " GROUP BY m.name, m.build_id ORDER BY min(m.first_ns)"));
    if (is_json) {
        cli_print_json(answer);
    } else if (cJSON_GetArraySize(modules) == 0) {
        puts("The session has no stacks.");
    } else {
        const cJSON *it;
        cJSON_ArrayForEach (it, modules) {
            cli_print(stdout, "%s: %" PRId64 " of %" PRId64 " places have lines (build id %s)\n",
                      json_get_text(it, "name", ""), json_get_int(it, "with_lines", 0), json_get_int(it, "places", 0),
                      json_get_text(it, "build_id", ""));
        }
    }
    cJSON_Delete(answer);
}

static db *open_session(const char *operand, failure *why)
{
    buffer path = {0};
    recovery result;
    db *file = NULL;
    if (os_append_absolute_path(&path, operand, why) && recover_session(buffer_text(&path), &result, why)) {
        if (result.outcome == RECOVERY_STILL_RUNNING) {
            fail_with(why, FAILURE_BUSY, "%s is still being recorded. Download a copy, or wait for its end", operand);
        } else if (result.outcome == RECOVERY_NOT_POSSIBLE) {
            fail_as(why, &result.caveat);
        } else {
            file = session_open_to_write(buffer_text(&path), why);
        }
    }
    buffer_free(&path);
    return file;
}

/* Every operand is checked before the session is changed. */
static int run(cli_input *input)
{
    failure *why = &input->why;
    symbolizer self = {open_session(input->operands[0], why), NULL};
    if (self.file == NULL) {
        return EXIT_ERROR;
    }
    self.builds = cJSON_CreateArray();
    for (int i = 1; i < input->operand_count; i++) {
        add_operand(&self, input->operands[i], why);
    }
    if (!has_failed(why)) {
        if (input->operand_count == 1) {
            read_build(self.file, NULL, why);
        }
        const cJSON *build;
        cJSON_ArrayForEach (build, self.builds) {
            read_build(self.file, build, why);
        }
    }
    fail_as(why, &self.file->failure);
    if (!has_failed(why)) {
        print_modules(self.file, cli_flag(input, "json"));
    }
    cJSON_Delete(self.builds);
    db_close(self.file);
    return 0;
}

const cli_command symbolize_command = {
    "symbolize",
    "FILE [BUILD|FOLDER...]",
    "Add files and lines to a session's stacks, from unstripped builds",
    1,
    INT32_MAX,
    CLI_OPTIONS(CLI_JSON_OPTION),
    run,
};
