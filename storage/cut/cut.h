/* Deletes a session's oldest or newest time, and keeps what is needed for the rest to read as it did: open spans,
 * names, each provider's state, static shapes and tracked values. Call these inside a transaction. */
#ifndef CUT_CUT_H
#define CUT_CUT_H

#include "session/db.h"

/* A part of the session that is cut by itself, and has its own share of a size cap. */
typedef struct cut_part {
    const char *name;
    int share_percent;
    const char *tables[4]; /* how the names of its tables start */
    void (*delete_before)(db *file, int64_t time_ns);
    void (*delete_from)(db *file, int64_t time_ns);
} cut_part;

enum { CUT_PART_COUNT = 8 };
extern const cut_part cut_parts[CUT_PART_COUNT];

/* The part that an INSERT statement adds to, or NULL. */
const cut_part *cut_part_of(const char *insert);
/* Also notes the cut in the `cuts` table. A timeline_store on the file then needs timeline_reload. */
void cut_before(db *file, const cut_part *part, int64_t time_ns);
/* Leaves an ended session with only from_ns <= t < to_ns. */
void cut_to_range(db *file, int64_t from_ns, int64_t to_ns);

#endif
