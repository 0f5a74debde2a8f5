/* A snapshot while its provider fills it. storage/features/snapshots/snapshot_rows.h gives the format. */
#ifndef SNAPSHOTS_SNAPSHOT_H
#define SNAPSHOTS_SNAPSHOT_H

#include "porthole.h"
#include "storage/base/array.h"
#include "storage/base/map.h"
#include "storage/features/snapshots/snapshot_rows.h"

enum { SNAPSHOT_MAX_BYTES = 8 << 20 };

struct ph_snapshot {
    buffer packed;
    ph_ref owner;
    uint64_t rows_left_out;     /* Rows that came after SNAPSHOT_MAX_BYTES was reached. */
    ARRAY_OF(ph_branch) trunks; /* The trunk of each branch so far. */
    map shared_branches;        /* The key is a trunk and a name. */

    /* Where the next row stands, as the offsets in `packed` of names, or 0 for none. A control's key is made of them.
     */
    size_t section_at;
    size_t last_row_at;
    ARRAY_OF(size_t) parents_at;
    map controls_by_path;    /* How many controls so far have each path. */
    struct control_use *use; /* The edit or press that this call of the provider delivers, or NULL. */
};

/* Empties the snapshot for the next provider, keeping its buffer. */
void snapshot_begin(ph_snapshot *snapshot, ph_ref owner);
/* Appends an operation's code, and its name if it is a row. The caller then appends its arguments. Returns false,
 * having added nothing, if the snapshot is NULL or full. */
bool snapshot_add(ph_snapshot *snapshot, snapshot_op op, const char *row_name);
void snapshot_add_string(ph_snapshot *snapshot, const char *text);
void snapshot_add_printf(ph_snapshot *snapshot, const char *format, va_list arguments);
/* Finishes the snapshot. If rows were left out, it adds one that says how many. */
void snapshot_end(ph_snapshot *snapshot);

#endif
