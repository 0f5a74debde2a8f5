/* The command line. */
#ifndef ARENA_OPTIONS_H
#define ARENA_OPTIONS_H

#include <stdbool.h>

typedef struct options {
    long long seed;
    long long frames; /* 0 runs until stopped */
    long long delay_ms;
    long long loss_percent;
    long long port;
    long long bug;
    const char *build;
    long long fast, window, server, connect, help; /* 0 or 1 */
} options;

/* On a bad command line, says what is wrong and returns false. */
bool options_parse(options *given, int count, char **arguments);
void options_print_help(void);

#endif
