/* One request and its answer, with civetweb's client. */
#include "cli/remote.h"

#include "api/route.h"
#include "base/text.h"
#include "http/client.h"

#include <civetweb.h>

enum { ANSWER_LIMIT_MS = 30000, READ_BYTES = 1 << 16, MAX_ANSWER_BYTES = 1 << 28, HTTP_UNAVAILABLE = 503 };

typedef struct address {
    char host[256];
    int port;
} address;

static bool parse_url(const char *url, address *out, failure *why)
{
    peer_address parsed = {0};
    buffer host = {0};
    bool is_parsed = http_parse_url(url, &parsed, &host);
    snprintf(out->host, sizeof out->host, "%s", buffer_text(&host));
    out->port = parsed.port;
    buffer_free(&host);
    return is_parsed ||
           fail_with(why, FAILURE_INVALID, "--url must look like " REMOTE_DEFAULT_URL ", not \"%.200s\"", url);
}

static void append_query(buffer *out, const cJSON *arguments)
{
    const cJSON *argument;
    cJSON_ArrayForEach (argument, arguments) {
        buffer_printf(out, "%c%s=", argument == arguments->child ? '?' : '&', argument->string);
        size_t most = 3 * strlen(argument->valuestring) + 1;
        char *room = buffer_room(out, most);
        out->size += room != NULL ? (size_t)mg_url_encode(argument->valuestring, room, most) : 0;
    }
}

static void append_request(buffer *out, const address *game, const char *token, const char *method, const char *path,
                           const cJSON *arguments)
{
    buffer body = {0};
    buffer_printf(out, "%s " API_PREFIX "%s", method, path);
    if (strcmp(method, "GET") == 0) {
        append_query(out, arguments);
    } else {
        json_print(&body, arguments);
    }
    buffer_printf(out, " HTTP/1.1\r\nHost: %s:%d\r\nConnection: close\r\n", game->host, game->port);
    if (token != NULL) {
        buffer_printf(out, "Authorization: Bearer %s\r\n", token);
    }
    buffer_printf(out, "Content-Length: %zu\r\n\r\n%s", body.size, buffer_text(&body));
    buffer_free(&body);
}

static cJSON *read_answer(struct mg_connection *connection, const char *url, failure *why)
{
    buffer body = {0};
    int size = 0;
    for (char *room; body.size < MAX_ANSWER_BYTES && (room = buffer_room(&body, READ_BYTES)) != NULL &&
                     (size = mg_read(connection, room, READ_BYTES)) > 0;) {
        body.size += (size_t)size;
    }
    int status = mg_get_response_info(connection)->status_code;
    cJSON *answer = json_parse(buffer_text(&body), body.size, "the answer", &(failure){0});
    const char *message = json_get_text(json_get(answer, "error"), "message", NULL);
    buffer_free(&body);
    if (message != NULL) {
        fail_with(why, status == HTTP_UNAVAILABLE ? FAILURE_NOT_TICKING : FAILURE_INVALID, "%s", message);
    } else if (status != 200 || !cJSON_IsObject(answer)) {
        fail_with(why, FAILURE_SYSTEM, "the answer from %s is cut off, or is not Porthole's (HTTP status %d)", url,
                  status);
    } else {
        return answer;
    }
    cJSON_Delete(answer);
    return NULL;
}

static cJSON *exchange(const address *game, const char *url, const buffer *request, failure *why)
{
    char cause[256] = "";
    struct mg_connection *connection = mg_connect_client(game->host, game->port, 0, cause, sizeof cause);
    if (connection == NULL) {
        fail_with(why, FAILURE_SYSTEM, "cannot reach a game at %s (%s). Is it running? --url names another", url,
                  cause);
        return NULL;
    }
    cJSON *answer = NULL;
    if (mg_write(connection, request->data, request->size) != (int)request->size ||
        mg_get_response(connection, cause, sizeof cause, ANSWER_LIMIT_MS) < 0) {
        fail_with(why, FAILURE_SYSTEM, "%s did not answer: %s", url, cause);
    } else {
        answer = read_answer(connection, url, why);
    }
    mg_close_connection(connection);
    return answer;
}

cJSON *remote_ask(const cli_input *input, const char *method, const char *path, const cJSON *arguments, failure *why)
{
    const char *url = json_get_text(input->options, "url", REMOTE_DEFAULT_URL);
    const char *token = json_get_text(input->options, "token", NULL);
    address game = {0};
    if (token != NULL && strpbrk(token, "\r\n") != NULL) {
        fail_with(why, FAILURE_INVALID, "--token has a line break in it");
        return NULL;
    }
    if (!parse_url(url, &game, why)) {
        return NULL;
    }
    buffer request = {0};
    append_request(&request, &game, token, method, path, arguments);
    mg_init_library(0);
    cJSON *answer = exchange(&game, url, &request, why);
    mg_exit_library();
    buffer_free(&request);
    return answer;
}

bool remote_is_url(const char *operand)
{
    return strstr(operand, "://") != NULL;
}

bool remote_attach_operands(api *shown, cli_input *input)
{
    for (int i = 0; i < input->operand_count && !has_failed(&input->why); i++) {
        if (remote_is_url(input->operands[i])) {
            cJSON *arguments = cJSON_CreateObject();
            json_add(arguments, "url", json_text(input->operands[i]));
            json_add(arguments, "token", json_text(json_get_text(input->options, "token", NULL)));
            cJSON_Delete(api_ask(shown, "POST", "/processes", arguments, &input->why));
            cJSON_Delete(arguments);
        }
    }
    return !has_failed(&input->why);
}
