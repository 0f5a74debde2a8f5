/* Sends statements to ClickHouse with libcurl, and words what goes wrong. */
#include "server/cli/clickhouse.h"

#include "storage/base/text.h"

bool clickhouse_check_name(cli_input *input, const char *option, const char *name)
{
    size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    return (size > 0 && name[size] == '\0') ||
           fail_with(&input->why, FAILURE_INVALID, "--%s takes a name of letters, digits, \"_\" and \"-\"", option);
}

const char *clickhouse_database(cli_input *input)
{
    const char *name = json_get_text(input->options, "database", "porthole");
    return clickhouse_check_name(input, "database", name) ? name : NULL;
}

static bool read_count(const char *line, void *user)
{
    return text_to_i64(line, user);
}

int64_t clickhouse_count(clickhouse *self, const char *statement)
{
    int64_t count = 0;
    return clickhouse_run(self, statement, read_count, &count) ? count : 0;
}

#ifndef PORTHOLE_HAS_CURL

clickhouse *clickhouse_open(cli_input *input, const char *url)
{
    (void)url;
    fail_with(&input->why, FAILURE_SYSTEM,
              "this porthole was built without libcurl, which ClickHouse needs. Install it (libcurl4-openssl-dev on "
              "Debian and Ubuntu), and build again with PORTHOLE_CURL on");
    return NULL;
}

void clickhouse_close(clickhouse *self)
{
    (void)self;
}

bool clickhouse_run(clickhouse *self, const char *statement, clickhouse_line_reader *read_line, void *user)
{
    (void)self, (void)statement, (void)read_line, (void)user;
    return false;
}

bool clickhouse_insert(clickhouse *self, const char *statement, const buffer *rows)
{
    (void)self, (void)statement, (void)rows;
    return false;
}

#else

#include <curl/curl.h>

#define USER_VARIABLE "PORTHOLE_CLICKHOUSE_USER"
#define PASSWORD_VARIABLE "PORTHOLE_CLICKHOUSE_PASSWORD"

enum { DEFAULT_TIMEOUT_S = 60, MAX_TIMEOUT_S = 86400, MAX_LINE_BYTES = 16 << 20, MAX_QUOTED_BYTES = 600 };

struct clickhouse {
    failure *why;
    CURL *curl;
    struct curl_slist *headers;
    const char *url;
    char *user;
    char *password;
    long timeout_s;
    char curl_message[CURL_ERROR_SIZE];
    const char *insert_settings; /* It is NULL until the first insert. */
    /* These belong to the request that is under way. */
    clickhouse_line_reader *read_line;
    void *reader_state;
    buffer unread; /* The line that has begun, or all that has come of an error. */
    bool is_unreadable;
};

static long status_of(const clickhouse *self)
{
    long status = 0;
    curl_easy_getinfo(self->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

/* Returning less than was given ends the request. */
static size_t receive(char *data, size_t one, size_t size, void *user)
{
    (void)one;
    clickhouse *self = user;
    bool wants_lines = status_of(self) == 200 && self->read_line != NULL;
    for (const char *at = data, *end = data + size; at < end;) {
        const char *newline = wants_lines ? memchr(at, '\n', (size_t)(end - at)) : NULL;
        buffer_append(&self->unread, at, (size_t)((newline != NULL ? newline : end) - at));
        self->is_unreadable = self->unread.failed || self->unread.size > MAX_LINE_BYTES ||
                              (newline != NULL && !self->read_line(buffer_text(&self->unread), self->reader_state));
        if (self->is_unreadable) {
            return 0;
        }
        if (newline == NULL) {
            break;
        }
        buffer_clear(&self->unread);
        at = newline + 1;
    }
    return size;
}

static int check_interrupt(void *user, curl_off_t to_receive, curl_off_t received, curl_off_t to_send, curl_off_t sent)
{
    (void)user, (void)to_receive, (void)received, (void)to_send, (void)sent;
    return os_is_interrupted();
}

/* Appends the start of ClickHouse's message as one line, with the password taken out. */
static void quote_exception(const clickhouse *self, const char *text, buffer *out)
{
    size_t password_size = strlen(self->password);
    while (*text != '\0' && out->size < MAX_QUOTED_BYTES && !out->failed) {
        if (password_size > 0 && strncmp(text, self->password, password_size) == 0) {
            buffer_append_text(out, "***");
            text += password_size;
        } else if (*text != '\n') {
            buffer_append_char(out, *text++);
        } else if (*++text != '\0' && *text != '\n') {
            buffer_append_char(out, ' ');
        }
    }
}

/* These are UNKNOWN_USER, WRONG_PASSWORD, REQUIRED_PASSWORD and AUTHENTICATION_FAILED. */
static bool is_login_error(long code)
{
    return code == 192 || code == 193 || code == 194 || code == 516;
}

/* These are NETWORK_ERROR and ALL_CONNECTION_TRIES_FAILED. An insert that fails on a shard lists what each one took. */
static bool is_shard_error(long code, const char *exception)
{
    return code == 210 || code == 279 || strstr(exception, "Insertion status") != NULL;
}

/* Only ClickHouse's own exceptions are quoted, as another server's page may repeat the request's headers. */
static bool fail_with_answer(clickhouse *self)
{
    long status = status_of(self);
    const char *exception = strstr(buffer_text(&self->unread), "Code: ");
    if (exception != NULL && strstr(exception, "Exception") == NULL) {
        exception = NULL;
    }
    long code = exception != NULL ? strtol(exception + strlen("Code: "), NULL, 10) : 0;
    /* A shard that refuses this server's login has the same codes, and its own message tells more. */
    bool is_from_shard = exception != NULL && strstr(exception, "Received from") != NULL;
    if ((status == 401 || is_login_error(code)) && !is_from_shard) {
        return fail_with(self->why, FAILURE_UNAUTHORIZED,
                         "%s refused the user \"%s\" %s. Set " USER_VARIABLE " and " PASSWORD_VARIABLE, self->url,
                         self->user, *self->password != '\0' ? "with that password" : "without a password");
    }
    if (exception != NULL) {
        buffer quoted = {0};
        quote_exception(self, exception, &quoted);
        if (is_shard_error(code, exception)) {
            fail_with(self->why, FAILURE_SYSTEM,
                      "%s cannot use one of its shards, which may be down or lack the tables that --shard creates: %s",
                      self->url, buffer_text(&quoted));
        } else {
            fail_with(self->why, FAILURE_SYSTEM, "%s refused: %s", self->url, buffer_text(&quoted));
        }
        buffer_free(&quoted);
        return false;
    }
    if (status >= 300 && status < 400) {
        return fail_with(self->why, FAILURE_SYSTEM,
                         "%s answered with a redirect (HTTP %ld), which is not followed. Give ClickHouse's own address",
                         self->url, status);
    }
    if (status >= 500 || status == 403 || status == 413 || status == 429) {
        return fail_with(self->why, FAILURE_SYSTEM, "%s refused with HTTP %ld", self->url, status);
    }
    return fail_with(
        self->why, FAILURE_SYSTEM,
        "%s does not answer as ClickHouse does (HTTP %ld). Its HTTP port is usually 8123, or 8443 for https", self->url,
        status);
}

/* `parameters` follow the others in the URL, each after an "&". */
static bool post(clickhouse *self, const char *parameters, const char *body, size_t size)
{
    if (has_failed(self->why)) {
        return false;
    }
    /* Without wait_end_of_query, a statement that fails late has already been answered with 200. */
    buffer url = {0};
    buffer_printf(&url, "%s?wait_end_of_query=1%s", self->url, parameters);
    curl_easy_setopt(self->curl, CURLOPT_URL, buffer_text(&url));
    curl_easy_setopt(self->curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(self->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
    buffer_clear(&self->unread);
    self->is_unreadable = false;
    self->curl_message[0] = '\0';
    CURLcode result = url.failed ? CURLE_OUT_OF_MEMORY : curl_easy_perform(self->curl);
    buffer_free(&url);

    const char *cause = self->curl_message[0] != '\0' ? self->curl_message : curl_easy_strerror(result);
    if (result == CURLE_ABORTED_BY_CALLBACK) {
        return fail_with(self->why, FAILURE_BUSY, "interrupted");
    }
    if (result == CURLE_OPERATION_TIMEDOUT) {
        return fail_with(self->why, FAILURE_TIMEOUT, "%s did not answer within %ld s; --timeout gives it longer",
                         self->url, self->timeout_s);
    }
    if (result == CURLE_COULDNT_CONNECT || result == CURLE_COULDNT_RESOLVE_HOST) {
        return fail_with(self->why, FAILURE_SYSTEM, "cannot reach %s: %s", self->url, cause);
    }
    /* A server that refuses early may close the connection while the rows are still being sent. */
    bool has_refused = status_of(self) >= 300 || self->is_unreadable;
    if (result != CURLE_OK && !has_refused) {
        return fail_with(self->why, FAILURE_SYSTEM, "the request to %s failed: %s", self->url, cause);
    }
    return (status_of(self) == 200 && !has_refused && self->unread.size == 0) || fail_with_answer(self);
}

bool clickhouse_run(clickhouse *self, const char *statement, clickhouse_line_reader *read_line, void *user)
{
    self->read_line = read_line;
    self->reader_state = user;
    bool has_run = post(self, "", statement, strlen(statement));
    self->read_line = NULL;
    self->reader_state = NULL;
    return has_run;
}

bool clickhouse_insert(clickhouse *self, const char *statement, const buffer *rows)
{
    /* By default a Distributed table only queues the rows, and says nothing of a shard that is down. A user's profile
     * can have a newer server do the same with any insert. An older one refuses a request that names that setting. */
    if (self->insert_settings == NULL) {
        bool can_queue = clickhouse_count(self, "SELECT count() FROM system.settings WHERE name = 'async_insert'") > 0;
        self->insert_settings = can_queue ? "&insert_distributed_sync=1&async_insert=0" : "&insert_distributed_sync=1";
    }
    buffer parameters = {0};
    buffer_printf(&parameters, "%s&query=", self->insert_settings);
    text_append_percent_encoded(&parameters, statement);
    if (parameters.failed || rows->failed) {
        fail_out_of_memory(self->why);
    }
    bool is_stored = post(self, buffer_text(&parameters), rows->data, rows->size);
    buffer_free(&parameters);
    return is_stored;
}

/* These messages do not repeat the URL, which may hold a password. */
static bool check_url(const char *url, failure *why)
{
    if (strpbrk(url, "@?#") != NULL) {
        return fail_with(why, FAILURE_INVALID,
                         "ClickHouse's URL takes no user, password or parameters. Set " USER_VARIABLE
                         " and " PASSWORD_VARIABLE ", and use --database");
    }
    bool is_http = strncmp(url, "http://", strlen("http://")) == 0 || strncmp(url, "https://", strlen("https://")) == 0;
    CURLU *parsed = curl_url();
    bool is_valid = is_http && parsed != NULL && curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK;
    curl_url_cleanup(parsed);
    return is_valid || fail_with(why, FAILURE_INVALID,
                                 "give ClickHouse's URL as http://HOST:PORT or https://HOST:PORT, such as "
                                 "http://localhost:8123");
}

static long read_timeout_s(cli_input *input)
{
    const char *text = json_get_text(input->options, "timeout", NULL);
    int64_t seconds = DEFAULT_TIMEOUT_S;
    if (text != NULL && (!text_to_i64(text, &seconds) || seconds < 1 || seconds > MAX_TIMEOUT_S)) {
        fail_with(&input->why, FAILURE_INVALID, "--timeout must be a whole number of seconds from 1 to %d",
                  MAX_TIMEOUT_S);
    }
    return (long)seconds;
}

static void set_options(clickhouse *self, const char *ca_file)
{
    CURL *curl = self->curl;
    /* An empty proxy overrides http_proxy and its like. libcurl follows no redirect unless it is told to. */
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_USERNAME, self->user);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, self->password);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, self->headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "porthole");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, self->timeout_s);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, self->curl_message);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, self);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_interrupt);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (ca_file != NULL) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
}

clickhouse *clickhouse_open(cli_input *input, const char *url)
{
    long timeout_s = read_timeout_s(input);
    if (has_failed(&input->why) || !check_url(url, &input->why)) {
        return NULL;
    }
    clickhouse *self = malloc(sizeof *self);
    if (self == NULL) {
        fail_out_of_memory(&input->why);
        return NULL;
    }
    *self = (clickhouse){.why = &input->why, .curl = curl_easy_init(), .url = url, .timeout_s = timeout_s};
    const char *user = os_environment(USER_VARIABLE);
    self->user = text_copy(*user != '\0' ? user : "default");
    self->password = text_copy(os_environment(PASSWORD_VARIABLE));
    self->headers = curl_slist_append(NULL, "Content-Type: application/octet-stream");
    if (self->curl == NULL || self->user == NULL || self->password == NULL || self->headers == NULL) {
        fail_out_of_memory(&input->why);
    } else {
        set_options(self, json_get_text(input->options, "ca-file", NULL));
        /* A server that says yes to everything must not pass for one that has stored the rows. */
        if (clickhouse_count(self, "SELECT 6 * 7") != 42 && !has_failed(&input->why)) {
            fail_with_answer(self);
        }
    }
    if (has_failed(&input->why)) {
        clickhouse_close(self);
        return NULL;
    }
    return self;
}

void clickhouse_close(clickhouse *self)
{
    if (self == NULL) {
        return;
    }
    curl_easy_cleanup(self->curl);
    curl_slist_free_all(self->headers);
    buffer_free(&self->unread);
    free(self->user);
    free(self->password);
    free(self);
}

#endif
