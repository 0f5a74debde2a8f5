/* Tables that only Porthole's own connections have, because their rows are unpacked from compressed blocks. */
#ifndef QUERY_TABLES_H
#define QUERY_TABLES_H

#include "session/db.h"

void shapes_table_add(db *file);
void writes_table_add(db *file);

#endif
