/* What a playtest reads: a session file in a folder, and a summary that was stored as text. */
#include "server/features/playtests/listed_file.h"
#include "server/os/files.h"
#include "storage/features/playtests/playtest.h"
#include "storage/features/playtests/session_summary.h"
#include "storage/session/session.h"
#include "support/fuzz.h"

static const char *input_path;

/* The session gets a crash with only the text of its stack, as in format 1. With the smallest pages, less of the file
 * is empty. */
void fuzz_set_up(void)
{
    input_path = fuzz_path("input.db");
    failure why = {0};
    const char *path = fuzz_record_scene(0, NULL);
    db *file = session_open_to_write(path, &why);
    fuzz_require(file != NULL, why.message);
    DB_RUN(file, "INSERT INTO log_lines (seq, severity, time_ns, text) VALUES (9999, 2, 0, ?)",
           db_text("Crashed\n#0 abort (libc.so.6+0x1)\n#1 think.part.0 (game+0x2), 3 times\n#2 0x3\n#3 ? (game+0x4)"));
    db_script(file, "UPDATE log_state SET crash_seq = 9999; PRAGMA page_size = 512; VACUUM");
    cJSON *summary = session_summary(file);
    fuzz_require(db_ok(file), file->failure.message);
    db_close(file);
    buffer seed = {0};
    json_print(&seed, summary);
    fuzz_seed(seed.data, seed.size);
    buffer_clear(&seed);
    fuzz_require(files_read(path, SIZE_MAX, &seed, &why), why.message);
    fuzz_seed(seed.data, seed.size);
    buffer_free(&seed);
    cJSON_Delete(summary);
}

static cJSON *summary_of_file(const uint8_t *data, size_t size)
{
    failure why = {0};
    fuzz_require(files_write(input_path, &(buffer){.data = (char *)data, .size = size}, &why), why.message);
    listed_file listed;
    listed_file_open(&listed, input_path);
    cJSON *summary = listed.file != NULL ? session_summary(listed.file) : NULL;
    listed_file_close(&listed);
    return summary;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool is_json = size > 0 && data[0] == '{';
    cJSON *summary = is_json ? json_parse((const char *)data, size, "it", &(failure){0}) : summary_of_file(data, size);
    playtest *sum = playtest_create();
    playtest_add(sum, summary);
    json_set(summary, "build", json_text("next"));
    playtest_add(sum, summary);
    cJSON *answer = playtest_finish(sum, &(failure){0});
    buffer text = {0};
    playtest_append_session(&text, summary);
    playtest_append_text(&text, answer, 10);
    buffer_free(&text);
    cJSON_Delete(answer);
    cJSON_Delete(summary);
    return 0;
}
