/* The `porthole` program. A command is a cli_command in a file of its own, and a row in main.c. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "server/api/route.h"

/* The exit codes besides 0. EXIT_NOT_SURE is for a diff that found no difference but could not compare everything. */
enum { EXIT_DIFFERENT = 1, EXIT_ERROR = 2, EXIT_NOT_SURE = 3 };

/* One option of a command, for both parsing and --help. */
typedef struct cli_option {
    const char *name;  /* The long form, without its dashes. */
    const char *value; /* What it takes, as in "PORT", or NULL for a flag. */
    const char *help;
    char letter;     /* The short form, or 0. */
    bool may_repeat; /* If so, it is among the input's options once for each time that it is given. */
} cli_option;

#define CLI_OPTIONS(...) ((const cli_option[]){__VA_ARGS__, {0}})
#define CLI_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define CLI_JSON_OPTION                      \
    {                                        \
        .name = "json", .help = "print JSON" \
    }

/* A command's parsed arguments. */
typedef struct cli_input {
    char **operands;
    int operand_count;
    cJSON *options; /* Under each option's name is its value as a string, or true for a flag. */
    failure why;    /* A failure here is printed, and makes the exit code EXIT_ERROR. */
} cli_input;

typedef struct cli_command {
    const char *name;
    const char *operands; /* As the usage line shows them, such as "FILE QUERY". */
    const char *summary;
    int min_operands;
    int max_operands;
    const cli_option *options;
    int (*run)(cli_input *input); /* Returns the exit code. */
} cli_command;

extern const cli_command view_command, sessions_command, upload_command, sql_command, why_command, diff_command,
    catch_command, profile_command, import_command, export_command, trim_command, note_command, pin_command,
    recover_command, symbolize_command, dump_command, exec_command, mcp_command;

/* Whether the option was given, with or without a value. */
static inline bool cli_flag(const cli_input *input, const char *name)
{
    return json_get(input->options, name) != NULL;
}

/* Returns an api on these files, which are recovered first where they need it, or NULL on failure. It opens nothing
 * where the input has failed already. */
api *cli_open_files(cli_input *input, char *const *paths, int count);
/* Connects to one of those files, with no time limit. Returns NULL on failure, and where `files` is NULL. */
api_connection *cli_connect(cli_input *input, api *files, size_t index);
/* Prints a warning to stderr for each kind of record that a file is known to lack. */
void cli_warn_of_losses(api *files, failure *why);
/* If the option was given, this converts it from seconds to nanoseconds and adds it to `arguments` under its name. */
void cli_add_time(cli_input *input, const char *option, cJSON *arguments);
/* Adds each of these options that was given to `arguments`, as it is. `names` ends with NULL. */
void cli_pass_options(const cli_input *input, const char *const *names, cJSON *arguments);
/* Like fprintf, but for text that may come from a game or a file: nothing that a terminal would obey gets through. */
void cli_print(FILE *stream, const char *format, ...) PRINTF_LIKE(2);
/* Prints JSON on one line of stdout. */
void cli_print_json(const cJSON *json);

#endif
