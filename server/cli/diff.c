/* porthole diff: finds where two runs, or two worlds of one run, diverge. */
#include "server/cli/trace_options.h"
#include "storage/base/text.h"

#include <math.h>

enum { PRINTED_DIFFERENCES = 100 };

static const char *const side_names[] = {"A", "B"};

typedef struct diff_run {
    cli_input *input;
    cJSON *arguments;
    db *files[2];
    cJSON *worlds[2];
    cJSON *answers;           /* One answer for each pair of worlds. */
    cJSON *notes;             /* The notes of all the pairs together. */
    bool has_left_out_worlds; /* Not every world was compared, so finding no difference proves nothing. */
} diff_run;

static const char *name_of(const cJSON *world)
{
    return json_get_text(world, "name", "");
}

static void add_note(diff_run *self, const char *world, const char *text)
{
    buffer note = {0};
    if (world != NULL) {
        buffer_printf(&note, "%s: ", world);
    }
    buffer_append_text(&note, text);
    json_push(self->notes, json_text(buffer_text(&note)));
    buffer_free(&note);
}

static void compare_worlds(diff_run *self, const cJSON *a, const cJSON *b, bool is_one_of_several)
{
    diff_side sides[] = {{self->files[0], json_get_int(a, "id", 0), .name = name_of(a)},
                         {self->files[1], json_get_int(b, "id", 0), .name = name_of(b)}};
    if (strcmp(name_of(a), name_of(b)) == 0) {
        sides[0].name = "A";
        sides[1].name = "B";
    }
    cJSON *answer = json_push(self->answers, query_diff(sides, self->arguments));
    json_add(answer, "world", json_text(name_of(a)));
    const cJSON *note;
    cJSON_ArrayForEach (note, json_get(answer, "notes")) {
        add_note(self, is_one_of_several ? name_of(a) : NULL, note->valuestring);
    }
}

/* Worlds are paired by name, and several of one name in their order. If each file has one world, those are paired
 * whatever their names. */
static void compare_all_worlds(diff_run *self)
{
    cJSON **worlds = self->worlds;
    if (cJSON_GetArraySize(worlds[0]) == 1 && cJSON_GetArraySize(worlds[1]) == 1) {
        compare_worlds(self, worlds[0]->child, worlds[1]->child, false);
        return;
    }
    for (int i = cJSON_GetArraySize(worlds[0]); i-- > 0;) {
        const cJSON *a = cJSON_GetArrayItem(worlds[0], i);
        int j = cJSON_GetArraySize(worlds[1]) - 1;
        while (j >= 0 && strcmp(name_of(a), name_of(cJSON_GetArrayItem(worlds[1], j))) != 0) {
            j--;
        }
        if (j >= 0) {
            compare_worlds(self, a, cJSON_GetArrayItem(worlds[1], j), true);
            cJSON_DeleteItemFromArray(worlds[1], j);
        } else {
            add_note(self, name_of(a), "Only A has this world.");
            self->has_left_out_worlds = true;
        }
    }
    for (const cJSON *b = worlds[1]->child; b != NULL; b = b->next) {
        add_note(self, name_of(b), "Only B has this world.");
        self->has_left_out_worlds = true;
    }
    if (cJSON_GetArraySize(self->answers) == 0) {
        fail_with(&self->input->why, FAILURE_NOT_FOUND,
                  "the files have no traced world of the same name; pick two with --world and --world-b");
    }
}

/* The size cap deletes old worlds whole, and leaves no trace of which they were. */
static void note_cut_worlds(diff_run *self)
{
    for (int side = 0; side < 2; side++) {
        if (DB_NUMBER(self->files[side], "SELECT 1 FROM cuts WHERE part = 'writes'")) {
            add_note(self, side_names[side], "The size cap has cut the trace, and whole worlds may be gone.");
            self->has_left_out_worlds = true;
        }
    }
}

static bool is_sure(const diff_run *self)
{
    bool are_all_sure = !self->has_left_out_worlds;
    for (const cJSON *answer = self->answers->child; answer != NULL; answer = answer->next) {
        are_all_sure &= cJSON_IsTrue(json_get(answer, "is_sure"));
    }
    return are_all_sure;
}

/* A caught write that only one run made is a difference, even if it changed nothing. */
static int64_t first_different_frame(const cJSON *answer)
{
    return json_get_int(json_get(answer, "first"), "frame",
                        json_get_int(json_get(answer, "caught_write"), "frame", INT64_MAX));
}

/* Picks the earliest difference. A tie goes to the world that ranks first, which was compared last. Where there is
 * none, an answer that is not sure comes before those that are. */
static cJSON *pick_answer(const cJSON *answers)
{
    cJSON *best = NULL;
    int64_t best_frame = INT64_MAX;
    for (cJSON *answer = answers->child; answer != NULL; answer = answer->next) {
        int64_t frame = first_different_frame(answer);
        bool would_hide_doubt = frame == INT64_MAX && best != NULL && cJSON_IsFalse(json_get(best, "is_sure"));
        if (frame <= best_frame && !would_hide_doubt) {
            best = answer;
            best_frame = frame;
        }
    }
    return best;
}

/* Runs that are equal beyond doubt give a null `first`, no `differences`, and nothing else. */
static void print_json(diff_run *self, cJSON *best)
{
    json_set(best, "is_sure", cJSON_CreateBool(is_sure(self)));
    json_set(best, "notes", cJSON_Duplicate(self->notes, true));
    if (first_different_frame(best) == INT64_MAX && self->notes->child == NULL) {
        puts("{\"first\":null,\"differences\":[]}");
    } else {
        cli_print_json(best);
    }
}

static void print_summary(const cJSON *answer, bool names_the_world)
{
    if (names_the_world) {
        cli_print(stdout, "%s: ", json_get_text(answer, "world", ""));
    }
    buffer text = {0};
    diff_append_text(&text, answer, "--limit");
    cli_print(stdout, "%s", buffer_text(&text));
    buffer_free(&text);
}

static void print_text(const diff_run *self, const cJSON *best)
{
    print_summary(best, cJSON_GetArraySize(self->answers) > 1);
    for (const cJSON *answer = self->answers->child; answer != NULL; answer = answer->next) {
        if (answer != best) {
            print_summary(answer, true);
        }
    }
    for (const cJSON *note = self->notes->child; note != NULL; note = note->next) {
        cli_print(stdout, "%s\n", note->valuestring);
    }
}

/* A name picks the newest run of that name. This adds a note if there are others. */
static void note_namesakes(diff_run *self, int side, const char *name)
{
    int64_t count = DB_NUMBER(self->files[side],
                              "SELECT count(*) FROM worlds w WHERE name = ?"
                              " AND EXISTS (SELECT 1 FROM trace_frames WHERE world_id = w.id)",
                              db_text(name));
    if (count > 1) {
        add_note(self, side_names[side],
                 "Several runs have that name, and only the newest was compared. An id picks one.");
        self->has_left_out_worlds = true;
    }
}

/* Picks the worlds, compares them and prints the result. Returns the exit code. */
static int compare_files(diff_run *self)
{
    cli_input *input = self->input;
    const char *a_name = json_get_text(input->options, "world", NULL);
    const char *b_name = json_get_text(input->options, "world-b", a_name);
    self->worlds[0] = pick_traced_worlds(input, self->files[0], input->operands[0], a_name);
    self->worlds[1] = pick_traced_worlds(input, self->files[1], input->operands[input->operand_count - 1], b_name);
    if (!has_failed(&input->why) && input->operand_count == 1 &&
        json_get_int(self->worlds[0]->child, "id", 0) == json_get_int(self->worlds[1]->child, "id", 0)) {
        fail_with(&input->why, FAILURE_INVALID,
                  "--world and --world-b are one world; where runs share a name, give their ids");
    }
    if (!has_failed(&input->why)) {
        compare_all_worlds(self);
    }
    if (a_name == NULL) {
        note_cut_worlds(self);
    }
    note_namesakes(self, 0, a_name);
    note_namesakes(self, 1, b_name);
    if (has_failed(&input->why) || !db_ok(self->files[0]) || !db_ok(self->files[1])) {
        return EXIT_ERROR;
    }
    cJSON *best = pick_answer(self->answers);
    if (cli_flag(input, "json")) {
        print_json(self, best);
    } else {
        print_text(self, best);
    }
    if (first_different_frame(best) != INT64_MAX) {
        return EXIT_DIFFERENT;
    }
    return is_sure(self) ? 0 : EXIT_NOT_SURE;
}

static cJSON *read_arguments(cli_input *input)
{
    cJSON *arguments = cJSON_CreateObject();
    const char *text = json_get_text(input->options, "tolerance", "0");
    char *end;
    double tolerance = strtod(text, &end);
    if (end == text || *end != '\0' || !isfinite(tolerance) || tolerance < 0) {
        fail_with(&input->why, FAILURE_INVALID, "--tolerance must be a number that is not negative, not \"%.80s\"",
                  text);
    }
    if (input->operand_count == 1 && !(cli_flag(input, "world") && cli_flag(input, "world-b"))) {
        fail_with(&input->why, FAILURE_INVALID, "give two files, or one file with --world and --world-b");
    }
    json_add(arguments, "tolerance", cJSON_CreateNumber(tolerance));
    if (cli_flag(input, "field")) {
        json_add(arguments, "field", json_split(json_get_text(input->options, "field", "")));
    }
    json_add(arguments, "limit", json_int(cli_flag(input, "json") ? INT32_MAX : PRINTED_DIFFERENCES));
    pass_int_option(input, "limit", 1, arguments, "limit");
    pass_int_option(input, "frame-offset", INT64_MIN, arguments, "frame_offset");
    pass_int_option(input, "from-frame", INT64_MIN, arguments, "from_frame");
    pass_int_option(input, "to-frame", INT64_MIN, arguments, "to_frame");
    return arguments;
}

static int run(cli_input *input)
{
    diff_run self = {input, read_arguments(input), .answers = cJSON_CreateArray(), .notes = cJSON_CreateArray()};
    api *files = cli_open_files(input, input->operands, input->operand_count);
    const size_t indexes[] = {0, (size_t)input->operand_count - 1};
    api_connection *connections[] = {cli_connect(input, files, indexes[0]), cli_connect(input, files, indexes[1])};
    int code = EXIT_ERROR;
    if (connections[0] != NULL && connections[1] != NULL) {
        self.files[0] = connections[0]->file;
        self.files[1] = connections[1]->file;
        code = compare_files(&self);
    }
    for (int side = 0; side < 2 && files != NULL; side++) {
        source_disconnect(files->sources[indexes[side]], connections[side], &input->why);
        cJSON_Delete(self.worlds[side]);
    }
    api_destroy(files);
    cJSON_Delete(self.arguments);
    cJSON_Delete(self.answers);
    cJSON_Delete(self.notes);
    return code;
}

const cli_command diff_command = {
    "diff",
    "A B",
    "Find the first frame in which two runs differ, and list its differences",
    1,
    2,
    CLI_OPTIONS(
        {.name = "world", .value = "NAME", .help = "only this world (default: each one that both have)"},
        {.name = "world-b", .value = "NAME", .help = "compare it with this world of B; B may then be left out"},
        {.name = "tolerance", .value = "NUMBER", .help = "how far apart floats may be (default: the same bits)"},
        {.name = "frame-offset", .value = "FRAMES", .help = "compare frame N of A with frame N + FRAMES of B"},
        {.name = "field", .value = "LIST", .help = "only these fields, separated by commas"},
        {.name = "from-frame", .value = "N", .help = "the first frame of A to compare"},
        {.name = "to-frame", .value = "N", .help = "the last one"},
        {.name = "limit",
         .value = "COUNT",
         .help = "list only the first differences (default: 100, or all with --json)"},
        CLI_JSON_OPTION),
    run,
};
