/* Strings by number, for what the log's outputs need without asking the session file: formats and objects' names. */
#ifndef RECORD_LOGS_NAMES_H
#define RECORD_LOGS_NAMES_H

#include "base/map.h"

typedef struct name_key {
    uint64_t group;
    uint64_t number;
} name_key;

/* Zeroed, it is empty. Its size is bounded: past the bound, the names set longest ago are forgotten. */
typedef struct name_table {
    map offsets;
    buffer entries; /* a key and a string for each one set, the replaced ones too */
} name_table;

/* An empty name removes it. */
void name_table_set(name_table *self, name_key key, const char *name);
/* NULL where it has none. It lasts until the next change. */
const char *name_table_get(const name_table *self, name_key key);
void name_table_free(name_table *self);

#endif
