/* Running Porthole inside a unit test. */
#include "support/game.h"

#include "server/os/os.h"
#include "storage/base/array.h"
#include "storage/base/text.h"

#include <stdatomic.h>

static struct {
    buffer folder;
    api *routes;
    ARRAY_OF(cJSON *) answers;
    buffer text;
} game;

const char *scratch_folder(void)
{
    if (game.folder.size == 0) {
        uint64_t random;
        os_random(&random, sizeof random);
        buffer_printf(&game.folder, "%s/porthole-test-%llx", os_temp_folder(), (unsigned long long)random);
        assert_true(os_make_folder(buffer_text(&game.folder), &(failure){0}));
    }
    return buffer_text(&game.folder);
}

void game_start(ph_config config)
{
    api_destroy(game.routes);
    config.dir = config.dir != NULL ? config.dir : scratch_folder();
    config.port = PH_PORT_NONE;
    if (config.hang_seconds == 0) {
        config.hang_seconds = PH_NEVER; /* A test stops ticking while it checks what was recorded. */
    }
    assert_int_equal(ph_start(&config), PH_OK);
    game.routes = api_create(config.read_only);
    assert_true(api_add_game(game.routes, &(failure){0}));
}

void game_stop(void)
{
    api_destroy(game.routes);
    ph_stop();
    game.routes = api_create(false);
    assert_true(api_add_file(game.routes, ph_session_path(), &(failure){0}));
}

int game_set_up(void **state)
{
    (void)state;
    game_start((ph_config){.app = "test"});
    return 0;
}

static void remove_tree(const char *path, const char *name, void *unused)
{
    (void)name;
    os_list_folder(path, remove_tree, unused);
    os_file_remove(path);
}

int game_tear_down(void **state)
{
    (void)state;
    api_destroy(game.routes);
    ph_stop();
    if (game.folder.size > 0) {
        remove_tree(buffer_text(&game.folder), NULL, NULL);
    }
    for (size_t i = 0; i < game.answers.count; i++) {
        cJSON_Delete(game.answers.items[i]);
    }
    ARRAY_FREE(&game.answers);
    buffer_free(&game.folder);
    buffer_free(&game.text);
    game.routes = NULL;
    return 0;
}

typedef struct exchange {
    const char *method;
    const char *target;
    const char *body;
    cJSON *answer;
    atomic_bool is_done;
} exchange;

/* The answer is printed and parsed again, as a client would get it. */
static void run_exchange(void *argument)
{
    exchange *self = argument;
    char path[256];
    snprintf(path, sizeof path, "%.*s", (int)strcspn(self->target, "?"), self->target);
    const char *query = strchr(self->target, '?');
    api_response response;
    ph_flush();
    api_handle(game.routes,
               &(api_request){self->method, path, query != NULL ? query + 1 : NULL, self->body,
                              .body_size = strlen(self->body)},
               &response);
    buffer text = {0};
    json_print(&text, response.json);
    self->answer = cJSON_Parse(buffer_text(&text));
    buffer_free(&text);
    api_response_free(&response);
    atomic_store(&self->is_done, true);
}

static const cJSON *keep(cJSON *answer)
{
    assert_non_null(answer);
    assert_true(ARRAY_PUSH(&game.answers, answer));
    return answer;
}

static const cJSON *call(const char *method, const char *target, const char *body)
{
    exchange it = {.method = method, .target = target, .body = body};
    os_in_c_locale(run_exchange, &it);
    return keep(it.answer);
}

const cJSON *ask(const char *target, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, target);
    vsnprintf(text, sizeof text, target, arguments);
    va_end(arguments);
    return call("GET", text, "");
}

const cJSON *post(const char *path, const char *body)
{
    return call("POST", path, body);
}

const cJSON *ask_while_ticking(ph_world world, const char *target)
{
    exchange it = {.method = "GET", .target = target, .body = ""};
    os_thread thread;
    ph_poll(world);
    assert_true(os_thread_start(&thread, "asker", run_exchange, &it, &(failure){0}));
    while (!atomic_load(&it.is_done)) {
        ph_tick(world);
        os_sleep_ns(NS_PER_MS);
    }
    os_thread_join(thread);
    return keep(it.answer);
}

static const char *run_sql(const char *format, va_list arguments)
{
    buffer query = {0};
    buffer_vprintf(&query, format, arguments);
    cJSON *request = cJSON_CreateObject();
    json_add(request, "query", json_text(buffer_text(&query)));
    json_add(request, "limit", json_int(100000));
    buffer_clear(&query);
    json_print(&query, request);
    const cJSON *answer = post("/sql", buffer_text(&query));
    cJSON_Delete(request);
    buffer_free(&query);
    assert_string_equal(json_get_text(json_get(answer, "error"), "message", ""), "");
    buffer_clear(&game.text);
    const cJSON *rows = json_get(answer, "rows");
    for (const cJSON *row = rows->child; row != NULL; row = row->next) {
        for (const cJSON *value = row->child; value != NULL; value = value->next) {
            buffer_append_text(&game.text, value != row->child ? "|" : row != rows->child ? "; " : "");
            cJSON_IsString(value) ? buffer_append_text(&game.text, value->valuestring) : json_print(&game.text, value);
        }
    }
    return buffer_text(&game.text);
}

const char *sql(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = run_sql(format, arguments);
    va_end(arguments);
    return text;
}

int64_t sql_number(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int64_t number;
    assert_true(text_to_i64(run_sql(format, arguments), &number));
    va_end(arguments);
    return number;
}

static cJSON *copy_at(const cJSON *item, const char *path)
{
    if (*path == '\0' || item == NULL) {
        return item != NULL ? cJSON_Duplicate(item, true) : cJSON_CreateRaw("absent");
    }
    char key[64];
    size_t size = strcspn(path, ".");
    snprintf(key, sizeof key, "%.*s", (int)size, path);
    path += size + (path[size] == '.');
    if (strcmp(key, "*") != 0) {
        int64_t index;
        return copy_at(text_to_i64(key, &index) ? cJSON_GetArrayItem(item, (int)index) : json_get(item, key), path);
    }
    cJSON *each = cJSON_CreateArray();
    for (const cJSON *child = item->child; child != NULL; child = child->next) {
        json_push(each, copy_at(child, path));
    }
    return each;
}

const char *json_at(const cJSON *root, const char *path)
{
    bool is_unexpected = json_get(root, "error") != NULL && strncmp(path, "error", strlen("error")) != 0;
    cJSON *found = copy_at(root, is_unexpected ? "" : path);
    buffer_clear(&game.text);
    json_print(&game.text, found);
    cJSON_Delete(found);
    for (size_t i = 0; i < game.text.size; i++) {
        game.text.data[i] = (char)(game.text.data[i] == '"' ? '\'' : game.text.data[i]);
    }
    return buffer_text(&game.text);
}

uint64_t random_next(uint64_t *state)
{
    uint64_t mixed = *state += 0x9E3779B97F4A7C15u;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9u;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBu;
    return mixed ^ (mixed >> 31);
}

uint64_t random_below(uint64_t *state, uint64_t bound)
{
    return random_next(state) % bound;
}
