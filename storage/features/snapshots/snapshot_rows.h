/* The packed form in which a provider's calls record a snapshot, and its conversion to JSON.
 *
 * Each call is its snapshot_op (u8), followed by the values that are listed below. An op that makes a row has the row's
 * name before those. A state is a u8, a number is a double, and TEXT is a format and its arguments as format_pack gives
 * them. */
#ifndef SNAPSHOTS_SNAPSHOT_ROWS_H
#define SNAPSHOTS_SNAPSHOT_ROWS_H

#include "storage/base/bytes.h"
#include "storage/base/json.h"

typedef enum snapshot_op {
    SNAPSHOT_SECTION, /* name */
    SNAPSHOT_PUSH,
    SNAPSHOT_POP,
    SNAPSHOT_SEVERITY, /* severity (u8) */
    SNAPSHOT_BADGE,    /* state, text */
    SNAPSHOT_SUMMARY,  /* name, headline, detail, state, active (u8) */
    SNAPSHOT_SHAPE,    /* a packed shape (storage/features/drawing/shape.h), for the last row */
    SNAPSHOT_BRANCH,   /* parent (u32), weight (number) */
    /* Rows. */
    SNAPSHOT_TEXT,   /* TEXT */
    SNAPSHOT_NUMBER, /* number */
    SNAPSHOT_BOOL,   /* u8 */
    SNAPSHOT_STATUS, /* state, TEXT */
    SNAPSHOT_RATIO,  /* number, has text (u8), text */
    SNAPSHOT_PERSON, /* id, state, roles */
    SNAPSHOT_ASSET,  /* path */
    SNAPSHOT_SHAPES, /* nothing more */
    SNAPSHOT_TREE,   /* nothing more */
    SNAPSHOT_NODE,   /* branch (u32), id (u64), TEXT */
    SNAPSHOT_SHARED, /* the branch that first links to it (u32) */
    SNAPSHOT_LINK,   /* branch (u32), shared branch (u32) */
    SNAPSHOT_BUTTON, /* nothing more */
    /* No row. */
    SNAPSHOT_CONTROL, /* control_type (u8), min, max, key: the last row can be edited or pressed */
    SNAPSHOT_OP_COUNT
} snapshot_op;

static inline bool snapshot_op_is_row(snapshot_op op)
{
    return op >= SNAPSHOT_TEXT && op != SNAPSHOT_CONTROL;
}

/* What a control takes. A control is a row that can be edited or pressed. */
typedef enum control_type { CONTROL_BUTTON, CONTROL_BOOL, CONTROL_INT, CONTROL_FLOAT, CONTROL_STRING } control_type;
/* Their names, and then NULL. */
extern const char *const control_type_names[];

/* A snapshot as the `snapshots` table stores it. It starts zeroed. */
typedef struct snapshot_json {
    buffer rows;      /* A JSON array. */
    buffer summary;   /* A JSON object, or empty if there is no summary. */
    int64_t warnings; /* This and `errors` count the rows with that severity. */
    int64_t errors;
} snapshot_json;

/* Converts a packed snapshot, replacing what `out` holds. It stops at an unknown op. When memory runs out it sets
 * `out->rows.failed`. It needs the C locale. */
void snapshot_to_json(bytes packed, snapshot_json *out);
void snapshot_json_free(snapshot_json *json);

#endif
