/* Seeds, scratch files, and running the importer and the routes on an input. */
#include "support/fuzz.h"

#include "server/api/route.h"
#include "server/os/files.h"
#include "storage/base/text.h"

static buffer folder;
static ARRAY_OF(char *) paths;

static void remove_tree(const char *path, const char *name, void *unused)
{
    (void)name;
    os_list_folder(path, remove_tree, unused);
    os_file_remove(path);
}

static void remove_folder(void)
{
    remove_tree(buffer_text(&folder), NULL, NULL);
}

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count;
    (void)arguments;
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    buffer_printf(&folder, "%s/porthole-fuzz-%u", os_temp_folder(), os_process_id());
    fuzz_require(os_make_folder(buffer_text(&folder), &(failure){0}), "a scratch folder");
    atexit(remove_folder);
    fuzz_set_up();
    return 0;
}

void fuzz_seed(const void *data, size_t size)
{
    static int count;
    const char *seeds = getenv("PORTHOLE_FUZZ_SEEDS");
    if (seeds != NULL) {
        buffer path = {0};
        buffer_printf(&path, "%s/seed-%d", seeds, count++);
        fuzz_require(files_write(buffer_text(&path), &(buffer){.data = (char *)data, .size = size}, &(failure){0}),
                     "to write a seed");
        buffer_free(&path);
    }
}

void fuzz_seed_text(const char *text)
{
    fuzz_seed(text, strlen(text));
}

void fuzz_seed_file(const char *path)
{
    failure why = {0};
    buffer seed = {0};
    fuzz_require(files_read(path, SIZE_MAX, &seed, &why), why.message);
    fuzz_seed(seed.data, seed.size);
    buffer_free(&seed);
}

char *fuzz_take_text(bytes *input)
{
    char *text = input->left > 0 ? strndup((const char *)input->at, input->left) : strdup("");
    fuzz_require(text != NULL, "memory");
    size_t size = strlen(text);
    bytes_take(input, size < input->left ? size + 1 : size);
    return text;
}

const char *fuzz_path(const char *name)
{
    buffer path = {0};
    buffer_printf(&path, "%s/%s", buffer_text(&folder), name);
    fuzz_require(ARRAY_PUSH(&paths, (char *)buffer_text(&path)), "memory");
    return path.data;
}

bool fuzz_ask(api *files, const char *const *questions, uint64_t choice)
{
    size_t count = 1;
    while (questions[count] != NULL) {
        count++;
    }
    const char *question = questions[choice % count];
    char text[256];
    bool is_sql = *question != '/';
    snprintf(text, sizeof text, is_sql ? "{\"query\": \"%s\"}" : "%s", question);
    char *query = is_sql ? NULL : strchr(text, '?');
    if (query != NULL) {
        *query++ = '\0';
    }
    api_response response;
    api_handle(files,
               is_sql ? &(api_request){.method = "POST", .path = "/sql", .body = text, .body_size = strlen(text)}
                      : &(api_request){.method = "GET", .path = text, .query = query},
               &response);
    bool is_answered = response.status == 200;
    api_response_free(&response);
    return is_answered;
}

void fuzz_import(const uint8_t *data, size_t size, const char *path, const char *output_path)
{
    FILE *stream = size > 0 ? fmemopen((void *)data, size, "rb") : NULL;
    if (stream == NULL) {
        return;
    }
    failure why = {0};
    cJSON *result = import_file(&(import_request){.stream = stream,
                                                  .path = text_or(path, "/dev/null"),
                                                  .size = size,
                                                  .name = "input",
                                                  .output_path = output_path,
                                                  .session_id = "",
                                                  .version = ""},
                                &why);
    fclose(stream);
    fuzz_require((result == NULL) == has_failed(&why), "a result or a failure");
    /* Such as a broken constraint, which is a fault of the importer and not of the file. */
    fuzz_require(why.kind != FAILURE_SYSTEM || path != NULL, why.message);
    cJSON_Delete(result);
}

void fuzz_read(const uint8_t *data, size_t size)
{
    if (size == 0 || hash_bytes(data, size) % INPUTS_PER_IMPORT == 0) {
        fuzz_import(data, size, NULL, ":memory:");
        return;
    }
    failure why = {0};
    importer reader = {.request = &(import_request){.name = "input"},
                       .why = &why,
                       .input = {.why = &why, .stream = fmemopen((void *)data, size, "rb"), .stream_size = size}};
    FILE *stream = reader.input.stream;
    const import_format *format = input_open(&reader.input) ? import_format_of(&reader.input) : NULL;
    if (format != NULL && !format->writes_session && importer_open(&reader)) {
        format->read(&reader);
    }
    importer_close(&reader);
    fclose(stream);
    fuzz_require(why.kind != FAILURE_SYSTEM, why.message);
}
