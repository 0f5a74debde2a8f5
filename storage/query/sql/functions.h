/* The functions that users' SQL may call. SQLite checks its time limit only between calls, so one call must be short.
 */
#ifndef QUERY_SQL_FUNCTIONS_H
#define QUERY_SQL_FUNCTIONS_H

#include "session/db.h"

bool sql_function_is_allowed(const char *name);
/* Puts a check in front of those whose work can outgrow their arguments. It stays for the connection's life. */
bool sql_guard_functions(db *file);

#endif
