/* A client of ClickHouse's HTTP interface. It talks only to the address that it is given: it uses no proxy and follows
 * no redirect. The user and password come from the environment, and no message holds the password. */
#ifndef CLI_CLICKHOUSE_H
#define CLI_CLICKHOUSE_H

#include "server/cli/cli.h"

#define CLICKHOUSE_OPTIONS                                                                                      \
    {.name = "database", .value = "NAME", .help = "the ClickHouse database (default porthole)"},                \
        {.name = "timeout", .value = "SECONDS", .help = "how long one request to it may take (default 60)"},    \
    {                                                                                                           \
        .name = "ca-file", .value = "FILE", .help = "certificates to trust for https, in place of the system's" \
    }

typedef struct clickhouse clickhouse;

/* Returns the name that --database gives, which is safe in a statement, or NULL on failure. */
const char *clickhouse_database(cli_input *input);
/* Whether a name can stand between quotes in a statement. Otherwise it fails the input, and names the option. */
bool clickhouse_check_name(cli_input *input, const char *option, const char *name);

/* Connects, and checks that ClickHouse answers and lets the user in. Returns NULL on failure. Every failure, then and
 * later, goes to the input, and nothing is sent once the input has one. Closing takes NULL. */
clickhouse *clickhouse_open(cli_input *input, const char *url);
void clickhouse_close(clickhouse *self);

/* Takes one line of an answer, without its newline. It returns false for a line that it cannot read. */
typedef bool clickhouse_line_reader(const char *line, void *user);

/* Runs a statement. Without `read_line`, the answer must be empty. */
bool clickhouse_run(clickhouse *self, const char *statement, clickhouse_line_reader *read_line, void *user);
/* Runs a statement whose answer is one whole number. Returns 0 on failure. */
int64_t clickhouse_count(clickhouse *self, const char *statement);
/* Runs an INSERT with `rows` as its data, and returns once every shard has stored its part. */
bool clickhouse_insert(clickhouse *self, const char *statement, const buffer *rows);

#endif
