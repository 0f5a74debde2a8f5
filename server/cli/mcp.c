/* porthole mcp: MCP over standard input and output, a message on each line. */
#include "server/mcp/mcp.h"

#include "server/cli/folders.h"
#include "server/cli/remote.h"

/* Each call connects anew, so the game may start later, or restart. */
static cJSON *ask_game(void *input, const char *method, const char *path, const cJSON *arguments, failure *why)
{
    return remote_ask(input, method, path, arguments, why);
}

/* Keeps at most one byte more than the limit, so that the caller can tell a line that is too long. Returns false at the
 * end of the input. */
static bool read_line(buffer *line)
{
    buffer_clear(line);
    int c;
    while ((c = getchar()) != EOF && c != '\n') {
        if (line->size <= API_MAX_BODY_BYTES) {
            buffer_append_char(line, (char)c);
        }
    }
    return c != EOF || line->size > 0;
}

/* Answers each line of stdin with a line of stdout, until either is closed. */
static void serve(const mcp_server *server)
{
    failure too_long = {0};
    fail_with(&too_long, FAILURE_TOO_LARGE, "the message is over the limit of 1 MiB");
    buffer line = {0};
    while (!ferror(stdout) && !os_is_interrupted() && read_line(&line)) {
        const char *text = buffer_text(&line);
        bool is_blank = strspn(text, " \t\r") == line.size;
        cJSON *answer = NULL;
        if (line.size > API_MAX_BODY_BYTES) {
            answer = mcp_refusal(&too_long).json;
        } else if (!is_blank) {
            answer = mcp_answer(server, text, line.size, NULL).json;
        }
        if (answer != NULL) {
            cli_print_json(answer);
            fflush(stdout);
        }
        cJSON_Delete(answer);
    }
    buffer_free(&line);
}

static int run(cli_input *input)
{
    if (input->operand_count == 0) {
        serve(&(mcp_server){ask_game, input, cli_flag(input, "allow-commands")});
        return 0;
    }
    if (input->options->child != NULL) {
        return fail_with(&input->why, FAILURE_INVALID, "--%s is for a running game, and \"%s\" would be a file",
                         input->options->child->string, input->operands[0]);
    }
    bool is_folder = input->operand_count == 1 && cli_is_folder(input->operands[0]);
    api *files = cli_open_files(input, input->operands, is_folder ? 0 : input->operand_count);
    if (is_folder && files != NULL && cli_add_folders(files, input)) {
        cli_show_folder(files, input->operands[0], &input->why);
    }
    if (!has_failed(&input->why)) {
        mcp_server server = mcp_server_of(files);
        serve(&server);
    }
    api_destroy(files);
    return 0;
}

const cli_command mcp_command = {
    "mcp",
    "[FILE...|FOLDER]",
    "Serve sessions, or a running game, to an MCP client over stdio",
    0,
    API_MAX_SOURCES,
    CLI_OPTIONS(REMOTE_OPTIONS, {.name = "allow-commands", .help = "let the client run the game's console commands"}),
    run,
};
