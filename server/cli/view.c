/* porthole view: the dashboard on session files, with no game. */
#include "base/text.h"
#include "cli/cli.h"
#include "http/http.h"

static bool read_port(cli_input *input, int *port)
{
    const char *from_environment = getenv("PORTHOLE_PORT");
    const char *text = json_get_text(input->options, "port",
                                     from_environment != NULL && *from_environment != '\0' ? from_environment : NULL);
    int64_t number = HTTP_DEFAULT_PORT;
    if (text != NULL && (!text_to_i64(text, &number) || number < 0 || number > UINT16_MAX)) {
        return fail_with(&input->why, FAILURE_INVALID, "the port must be a number from 0 to 65535, not \"%s\"", text);
    }
    *port = (int)number;
    return true;
}

static int run(cli_input *input)
{
    http_options options = {0};
    api *files = read_port(input, &options.port) ? cli_open_files(input, input->operands, input->operand_count) : NULL;
    http_server *server = files != NULL ? http_start(files, &options, &input->why) : NULL;
    if (server != NULL) {
        os_catch_interrupts();
        puts(http_url(server));
        fflush(stdout);
        failure no_browser = {0};
        if (!cli_flag(input, "no-open") && !os_open_browser(http_url(server), &no_browser)) {
            cli_print(stderr, "porthole: %s\n", no_browser.message);
        }
        while (!os_is_interrupted()) {
            os_sleep_ns(50 * NS_PER_MS);
        }
        http_stop(server);
    }
    api_destroy(files);
    return 0;
}

const cli_command view_command = {
    "view",
    "FILE...",
    "Serve the dashboard on session files, until Ctrl-C",
    1,
    API_MAX_SOURCES,
    CLI_OPTIONS({.name = "port", .value = "PORT", .help = "the first port to try; 0 picks any (default 7411)"},
                {.name = "no-open", .help = "do not open a browser"}),
    run,
};
