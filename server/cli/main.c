/* The table of commands, their arguments, and --help. */
#include "porthole.h"
#include "server/cli/cli.h"
#include "storage/base/home.h"
#include "storage/base/text.h"

#include <string.h>

static const cli_command *const commands[] = {
    &view_command,  &sessions_command, &upload_command,    &sql_command,    &why_command,  &diff_command,
    &catch_command, &profile_command,  &import_command,    &export_command, &trim_command, &note_command,
    &pin_command,   &recover_command,  &symbolize_command, &dump_command,   &exec_command, &mcp_command,
};

static void print_overview(FILE *stream)
{
    fputs("Usage: porthole COMMAND [ARGUMENTS]\n\nCommands:\n", stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\n`porthole COMMAND --help` tells more. The exit code is 0 for success, 1 where differences\n"
          "were found, 2 for an error, and 3 where `diff` or `profile` could not compare everything.\n",
          stream);
}

static void print_help(const cli_command *command)
{
    /* Whatever follows "--" belongs to another program, so the options go before it. */
    const char *operands = command->operands;
    const char *for_program = strstr(operands, " -- ");
    if (for_program == NULL) {
        for_program = operands + strlen(operands);
    }
    printf("Usage: porthole %s %.*s%s%s\n\n%s.\n", command->name, (int)(for_program - operands), operands,
           command->options != NULL ? " [OPTIONS]" : "", for_program, command->summary);
    if (command->options != NULL) {
        puts("\nOptions:");
    }
    for (const cli_option *it = command->options; it != NULL && it->name != NULL; it++) {
        char short_form[sizeof "-o,"] = "   ";
        if (it->letter != 0) {
            snprintf(short_form, sizeof short_form, "-%c,", it->letter);
        }
        char spelling[64];
        snprintf(spelling, sizeof spelling, "%s --%s %s", short_form, it->name, text_or(it->value, ""));
        printf("  %-26s %s\n", spelling, it->help);
    }
}

/* `word` is "--name" or "-n", and may go on with "=value". */
static const cli_option *find_option(const cli_command *command, const char *word)
{
    size_t size = strcspn(word, "=");
    for (const cli_option *it = command->options; it != NULL && it->name != NULL; it++) {
        bool is_long_form =
            word[1] == '-' && size == 2 + strlen(it->name) && strncmp(word + 2, it->name, size - 2) == 0;
        bool is_short_form = size == 2 && word[1] == it->letter;
        if (is_long_form || is_short_form) {
            return it;
        }
    }
    return NULL;
}

/* Reads one option, and returns how many words it took. */
static int read_option(const cli_command *command, char **words, cli_input *input)
{
    const cli_option *option = find_option(command, words[0]);
    const char *attached = strchr(words[0], '=');
    if (option == NULL) {
        /* Its value is left out, as it may be a password. */
        fail_with(&input->why, FAILURE_INVALID, "there is no option %.*s; see porthole %s --help",
                  (int)strcspn(words[0], "="), words[0], command->name);
    } else if (cli_flag(input, option->name) && !option->may_repeat) {
        fail_with(&input->why, FAILURE_INVALID, "--%s is given twice", option->name);
    } else if (option->value == NULL && attached != NULL) {
        fail_with(&input->why, FAILURE_INVALID, "--%s takes no value", option->name);
    } else if (option->value == NULL) {
        json_add(input->options, option->name, cJSON_CreateTrue());
    } else if (attached != NULL) {
        json_add(input->options, option->name, json_text(attached + 1));
    } else if (words[1] == NULL) {
        fail_with(&input->why, FAILURE_INVALID, "--%s needs a value: %s", option->name, option->value);
    } else {
        json_add(input->options, option->name, json_text(words[1]));
        return 2;
    }
    return 1;
}

/* A negative number, and SQL that starts with a comment, are operands. */
static bool looks_like_option(const char *word)
{
    const char *name = word + strspn(word, "-");
    bool starts_with_letter = *name >= 'a' && *name <= 'z';
    bool has_space_in_name = strcspn(word, " \n") < strcspn(word, "=");
    return name > word && starts_with_letter && !has_space_in_name;
}

/* Moves the operands to the front of `words`. Returns false where help was asked for. */
static bool read_words(const cli_command *command, char **words, cli_input *input)
{
    input->operands = words;
    for (bool takes_options = true; *words != NULL;) {
        if (takes_options && strcmp(*words, "--") == 0) {
            takes_options = false;
            words++;
        } else if (takes_options && (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0)) {
            return false;
        } else if (takes_options && looks_like_option(*words)) {
            words += read_option(command, words, input);
        } else {
            input->operands[input->operand_count++] = *words++;
        }
    }
    if (input->operand_count < command->min_operands || input->operand_count > command->max_operands) {
        fail_with(&input->why, FAILURE_INVALID, "too %s arguments. Usage: porthole %s %s",
                  input->operand_count < command->min_operands ? "few" : "many", command->name, command->operands);
    }
    return true;
}

static int run_command(const cli_command *command, char **words)
{
    cli_input input = {.options = cJSON_CreateObject()};
    int code = 0;
    if (!read_words(command, words, &input)) {
        print_help(command);
        input.why.kind = FAILURE_NONE;
    } else if (!has_failed(&input.why)) {
        code = command->run(&input);
    }
    cJSON_Delete(input.options);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fail_with(&input.why, FAILURE_SYSTEM, "cannot write the output");
    }
    if (has_failed(&input.why)) {
        cli_print(stderr, "porthole %s: %s\n", command->name, input.why.message);
        return EXIT_ERROR;
    }
    return code;
}

int main(int argc, char **argv)
{
    argv = os_begin_command(argv);
    home_prepare();
    const char *word = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(word, commands[i]->name) == 0) {
            return run_command(commands[i], argv + 2);
        }
        if (strcmp(word, "help") == 0 && argc > 2 && strcmp(argv[2], commands[i]->name) == 0) {
            print_help(commands[i]);
            return 0;
        }
    }
    if (strcmp(word, "--version") == 0) {
        puts("porthole " PH_VERSION);
        return 0;
    }
    if (text_index(CLI_NAMES("--help", "-h", "help"), word) >= 0) {
        print_overview(stdout);
        return 0;
    }
    if (argc > 1) {
        cli_print(stderr, "porthole: there is no command \"%s\"\n\n", word);
    }
    print_overview(stderr);
    return EXIT_ERROR;
}
