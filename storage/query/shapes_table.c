/* The `shapes` table. */
#include "query/tables.h"

void shapes_table_add(db *file)
{
    (void)file;
}
