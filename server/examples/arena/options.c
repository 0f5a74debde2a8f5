/* Reads the command line, from one table that also gives the help. */
#include "options.h"

#include "game/game.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUG_NAMES "hidden, swapped, stray, random, hitch, slow, crash, abort or hang"

typedef struct flag {
    const char *name;
    const char *value_name; /* NULL for a switch */
    size_t offset;
    long long least, most;
    const char *help;
} flag;

static const flag flags[] = {
    {"--seed", "N", offsetof(options, seed), 0, LLONG_MAX, "the same seed plays the same game (default 1)"},
    {"--frames", "N", offsetof(options, frames), 1, INT32_MAX, "stop after N frames (default: at Ctrl-C)"},
    {"--fast", NULL, offsetof(options, fast), 0, 0, "do not wait between frames"},
    {"--window", NULL, offsetof(options, window), 0, 0, "play client 1 yourself, or with --connect that client"},
    {"--server", NULL, offsetof(options, server), 0, 0, "run only the server, for other processes to join"},
    {"--connect", NULL, offsetof(options, connect), 0, 0, "run only a client, and join the server on this machine"},
    {"--port", "N", offsetof(options, port), 0, UINT16_MAX, "the server's UDP port; 0 picks one (default 7500)"},
    {"--delay", "MS", offsetof(options, delay_ms), 0, MAX_DELAY_MS, "delay each packet sent (default 50)"},
    {"--loss", "PERCENT", offsetof(options, loss_percent), 0, 100, "lose some of the packets sent (default 2)"},
    {"--bug", "NAME", offsetof(options, bug), 0, 0, "plant a fault: " BUG_NAMES},
    {"--build", "LABEL", offsetof(options, build), 0, 0, "the build that the session says it is of"},
    {"--help", NULL, offsetof(options, help), 0, 0, "show this"},
};

void options_print_help(void)
{
    puts("Usage: arena [options]\n\n"
         "Porthole's demo game. It runs a server and two clients in one process, and prints the dashboard's URL\n"
         "and the session's path.\n");
    for (const flag *it = flags; it < flags + COUNT_OF(flags); it++) {
        printf("  %-9s %-8s %s\n", it->name, it->value_name ? it->value_name : "", it->help);
    }
}

static const flag *find_flag(const char *name, size_t length)
{
    for (const flag *it = flags; it < flags + COUNT_OF(flags); it++) {
        if (strlen(it->name) == length && strncmp(it->name, name, length) == 0) {
            return it;
        }
    }
    return NULL;
}

static long long *number_of(options *given, const flag *it)
{
    return (long long *)((char *)given + it->offset);
}

static bool parse_bug(const char *text, long long *value)
{
    static const char *const names[BUG_COUNT] = {"none",  "hidden", "swapped", "stray", "random",
                                                 "hitch", "slow",   "crash",   "abort", "hang"};
    for (*value = 0; *value < BUG_COUNT; ++*value) {
        if (strcmp(names[*value], text) == 0) {
            return true;
        }
    }
    fprintf(stderr, "arena: --bug takes " BUG_NAMES ", not \"%s\"\n", text);
    return false;
}

static bool parse_value(options *given, const flag *it, const char *text)
{
    if (it->offset == offsetof(options, build)) {
        given->build = text;
        return true;
    }
    long long *value = number_of(given, it);
    if (it->offset == offsetof(options, bug)) {
        return parse_bug(text, value);
    }
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (end == text || *end || errno || *value < it->least || *value > it->most) {
        fprintf(stderr, "arena: %s takes a whole number from %lld to %lld, not \"%s\"\n", it->name, it->least, it->most,
                text);
        return false;
    }
    return true;
}

static bool check_combination(const options *given)
{
    const struct {
        bool clashes;
        const char *message;
    } rules[] = {
        {given->server && given->connect, "--server and --connect are for separate processes"},
        {given->fast && (given->server || given->connect), "--fast cannot keep in step with another process"},
        {given->bug && given->connect, "--bug belongs on the server"},
        {given->port == 0 && given->connect, "--connect needs the port that the server printed, not 0"},
#ifndef ARENA_HAS_ENET
        {given->server || given->connect, "this build has no network: install ENet and build again"},
#endif
#ifndef ARENA_HAS_SDL
        {given->window, "this build has no window: install SDL2 and build again"},
#endif
    };
    for (int i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].clashes) {
            fprintf(stderr, "arena: %s\n", rules[i].message);
            return false;
        }
    }
    return true;
}

bool options_parse(options *given, int count, char **arguments)
{
    *given = (options){.seed = 1, .delay_ms = 50, .loss_percent = 2, .port = 7500};
    for (int i = 1; i < count; i++) {
        const char *attached = strchr(arguments[i], '=');
        const flag *it = find_flag(arguments[i], strcspn(arguments[i], "="));
        if (!it || (attached && !it->value_name)) {
            fprintf(stderr, "arena: unknown option \"%s\"; --help lists them\n", arguments[i]);
            return false;
        }
        if (!it->value_name) {
            *number_of(given, it) = 1;
        } else if (!attached && i + 1 == count) {
            fprintf(stderr, "arena: %s needs a value: %s %s\n", it->name, it->name, it->value_name);
            return false;
        } else if (!parse_value(given, it, attached ? attached + 1 : arguments[++i])) {
            return false;
        }
    }
    return check_combination(given);
}
