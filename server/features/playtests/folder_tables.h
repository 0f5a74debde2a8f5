/* SQL over every session of a folder. Each table and view of a session is there with one more column, `session`, and
 * the table `sessions` has a row for each file. A table reads its files in turn, so there is no limit on their number.
 */
#ifndef PLAYTESTS_FOLDER_TABLES_H
#define PLAYTESTS_FOLDER_TABLES_H

#include "server/features/playtests/folder_index.h"

typedef struct folder_tables {
    db *file; /* Run statements on it with sql_run. Its `should_stop` and `owner` also apply to each session. */
    ARRAY_OF(struct folder_member) members;
    map member_index; /* By their `session`. */
    cJSON *warnings;  /* A sentence for each file that is left out or incomplete. */
} folder_tables;

/* `self` must stay where it is. Always call folder_tables_close afterwards. */
bool folder_tables_open(folder_tables *self, folder_index *index, failure *why);
void folder_tables_close(folder_tables *self);

#endif
