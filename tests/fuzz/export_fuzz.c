/* The importers of Porthole's own JSON, JSON Lines and CSV. */
#include "os/files.h"
#include "support/fuzz.h"

void fuzz_set_up(void)
{
    static const char *const queries[] = {
        "format=json&content=timeline,logs", "format=json&content=snapshots,plots", "format=jsonl&kind=span",
        "format=jsonl&content=snapshots",    "format=csv&content=timeline",         "format=csv&content=logs",
        "format=csv&content=plots"};
    api *files = api_create(false);
    failure why = {0};
    fuzz_require(api_add_file(files, fuzz_record_scene(0, NULL), &why), why.message);
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        api_response response;
        api_handle(files, &(api_request){.method = "GET", .path = "/export", .query = queries[i]}, &response);
        fuzz_require(files_read(buffer_text(&response.file_path), SIZE_MAX, &response.body, &why), queries[i]);
        fuzz_seed(response.body.data, response.body.size);
        api_response_free(&response);
    }
    api_destroy(files);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_read(data, size);
    return 0;
}
