/* The `writes` table. */
#include "query/tables.h"

void writes_table_add(db *file)
{
    (void)file;
}
