/* Porthole's tables in ClickHouse, and the rows that a session gives each.
 *
 * ClickHouse has no transactions, so an upload is made safe to repeat in two ways. A row's sort key is its identity,
 * and the tables keep one row for each key. And a session's own row is sent after all its others. Users read views,
 * which drop the doubles that have not been merged yet, and the rows of a session whose own row has not come.
 *
 * NAME is the view, and NAME_rows the table under it. On a cluster that is a Distributed table over NAME_shard. */
#ifndef CLI_CLICKHOUSE_TABLES_H
#define CLI_CLICKHOUSE_TABLES_H

#include "server/cli/clickhouse.h"

/* The sessions' table comes last, as its rows must be sent last. */
enum { TABLE_COUNT = 10, SESSIONS_TABLE = TABLE_COUNT - 1 };

/* Returns the statements that create whatever is missing on one server, as a new array. `cluster` may be NULL. */
cJSON *tables_schema(const char *database, const char *cluster);
/* Creates the tables unless they are all there. With a cluster, it refuses tables that were made without one. */
bool tables_create(clickhouse *server, const char *database, const char *cluster, failure *why);
/* Appends the INSERT that takes a table's rows, which are in the format RowBinary. */
void tables_append_insert(buffer *out, const char *database, size_t index);

/* Collects rows for each table. Embed it as the first member of a struct that holds whatever `after_row` needs. */
typedef struct table_rows {
    buffer of[TABLE_COUNT];
    /* This may send and clear the table's rows. Returning false stops the reading. */
    bool (*after_row)(struct table_rows *self, size_t table);
} table_rows;

/* Adds a session's rows to every table but the sessions'. Failures go to the connection. */
void tables_read_records(db *file, table_rows *rows);
/* About how many rows that gives, for showing progress. */
int64_t tables_estimate_rows(db *file);

/* Appends the key of a session's row: its id in hex, and what tells this file from a trimmed or earlier copy. */
void tables_append_session_key(db *file, buffer *out);
/* Appends the session's own row but for its last two columns, which tables_end_session adds. */
void tables_begin_session(db *file, const cJSON *summary, buffer *row);
/* Of two rows with one key, that of the higher revision counts. */
void tables_end_session(buffer *row, uint64_t digest, uint64_t revision);

/* Borrows a session's summary, without its `details`. */
typedef void session_lister(const cJSON *session, void *user);

/* Lists the uploaded sessions, the newest first, and returns what playtest_finish makes of them, or NULL. */
cJSON *tables_ask_playtest(cli_input *input, const char *url, session_lister *list, void *user);

#endif
