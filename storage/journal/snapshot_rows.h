/* A snapshot as a provider's calls pack it, and its way to JSON.
 *
 * Each call is its snapshot_op (u8) and what is listed here. A row also has its name first. A state is a u8, a
 * number a double, and TEXT a format and its arguments as format_pack gives them. */
#ifndef JOURNAL_SNAPSHOT_ROWS_H
#define JOURNAL_SNAPSHOT_ROWS_H

#include "base/bytes.h"
#include "base/json.h"

typedef enum snapshot_op {
    SNAPSHOT_SECTION, /* name */
    SNAPSHOT_PUSH,
    SNAPSHOT_POP,
    SNAPSHOT_SEVERITY, /* severity (u8) */
    SNAPSHOT_BADGE,    /* state, text */
    SNAPSHOT_SUMMARY,  /* name, headline, detail, state, active (u8) */
    /* Rows. */
    SNAPSHOT_TEXT,   /* TEXT */
    SNAPSHOT_NUMBER, /* number */
    SNAPSHOT_BOOL,   /* u8 */
    SNAPSHOT_STATUS, /* state, TEXT */
    SNAPSHOT_RATIO,  /* number, has text (u8), text */
    SNAPSHOT_PERSON, /* id, state, roles */
    SNAPSHOT_ASSET,  /* path */
    SNAPSHOT_OP_COUNT
} snapshot_op;

typedef struct snapshot_json {
    buffer rows;    /* an array */
    buffer summary; /* an object, or empty */
    int64_t warnings;
    int64_t errors;
} snapshot_json;

/* Replaces what `out` holds. Needs the C locale. */
void snapshot_to_json(bytes packed, snapshot_json *out);
void snapshot_json_free(snapshot_json *json);

#endif
