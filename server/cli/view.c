/* porthole view: the dashboard on sessions, folders of them and files that can be imported, with no game. */
#include "server/api/tickets.h"
#include "server/cli/folders.h"
#include "server/cli/import.h"
#include "server/cli/remote.h"
#include "server/http/http.h"

static bool read_port(cli_input *input, int *port)
{
    if (cli_flag(input, "port")) {
        return http_read_port(json_get_text(input->options, "port", NULL), "--port", port, &input->why);
    }
    return http_read_port(os_environment("PORTHOLE_PORT"), "PORTHOLE_PORT", port, &input->why);
}

static api *open_operands(cli_input *input)
{
    api *files = api_create(false);
    if (files == NULL) {
        fail_out_of_memory(&input->why);
        return NULL;
    }
    cli_add_folders(files, input);
    for (int i = 0; i < input->operand_count && !has_failed(&input->why); i++) {
        if (cli_is_folder(input->operands[i])) {
            cli_show_folder(files, input->operands[i], &input->why);
        } else if (!remote_is_url(input->operands[i])) {
            cli_add_any_file(files, input->operands[i], &input->why);
        }
    }
    return files;
}

static void open_browser(const http_server *server)
{
    buffer url = {0};
    buffer_append_text(&url, http_url(server));
    if (token_or_default(NULL) != NULL) {
        buffer_append_char(&url, '/');
        ticket_append_query(&url);
    }
    failure why = {0};
    if (!os_open_browser(buffer_text(&url), &why)) {
        cli_print(stderr, "porthole: %s\n", why.message);
    }
    buffer_free(&url);
}

static int run(cli_input *input)
{
    http_options options = {.port = HTTP_DEFAULT_PORT};
    api *files = read_port(input, &options.port) ? open_operands(input) : NULL;
    http_server *server = !has_failed(&input->why) ? http_start(files, &options, &input->why) : NULL;
    if (server != NULL && remote_attach_operands(files, input)) {
        os_catch_interrupts();
        puts(http_url(server));
        fflush(stdout);
        if (!cli_flag(input, "no-open")) {
            open_browser(server);
        }
        while (!os_is_interrupted()) {
            os_sleep_ns(50 * NS_PER_MS);
        }
    }
    http_stop(server);
    api_destroy(files);
    return 0;
}

const cli_command view_command = {
    "view",
    "FILE|FOLDER|URL...",
    "Serve the dashboard on sessions, traces, logs or games, until Ctrl-C",
    1,
    API_MAX_SOURCES,
    CLI_OPTIONS({.name = "port", .value = "PORT", .help = "the first port to try; 0 picks any (default 7411)"},
                {.name = "token", .value = "TOKEN", .help = "for the games that are given by URL"},
                {.name = "no-open", .help = "do not open a browser"}),
    run,
};
