/* A session file from someone else: importing it, and the queries on it. */
#include "server/os/files.h"
#include "storage/session/session.h"
#include "support/fuzz.h"

static const char *const questions[] = {"/status",
                                        "/events?kind=event,marker,span",
                                        "/events/1",
                                        "/timeline",
                                        "/totals",
                                        "/problems?order=desc",
                                        "/logs/counts?q=a",
                                        "/logs?fold=1",
                                        "/snapshots",
                                        "/reports/1",
                                        "/plots",
                                        "/stacks/4",
                                        "/crash",
                                        "/samples/functions",
                                        "SELECT * FROM samples JOIN sample_frames USING (stack_id)",
                                        "SELECT * FROM error_frames",
                                        "/catches/1",
                                        "/tracked?world=server",
                                        "/profile/tree?world=server",
                                        "/logs",
                                        "/objects",
                                        "/frame",
                                        "/export?format=chrome",
                                        "SELECT * FROM writes",
                                        NULL};
static const char *input_path;
static const char *output_path;

/* With the smallest pages, less of the file is empty. */
void fuzz_set_up(void)
{
    input_path = fuzz_path("input.db");
    output_path = fuzz_path("output.db");
    failure why = {0};
    const char *path = fuzz_record_scene(0, NULL);
    db *file = session_open_to_write(path, &why);
    fuzz_require(file != NULL && db_script(file, "PRAGMA page_size = 512; VACUUM"), "a session");
    db_close(file);
    fuzz_seed_file(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    failure why = {0};
    fuzz_require(files_write(input_path, &(buffer){.data = (char *)data, .size = size}, &why), why.message);
    os_file_remove(output_path);
    api *files = api_create(false);
    uint64_t choice = hash_bytes(data, size);
    if (choice % INPUTS_PER_IMPORT == 0) {
        fuzz_import(data, size, input_path, output_path);
    } else if (api_add_file(files, input_path, &why)) {
        fuzz_ask(files, questions, choice / INPUTS_PER_IMPORT);
    }
    api_destroy(files);
    return 0;
}
