/* Cutting is deleting a stretch of time from a session. The size cap cuts the oldest time from a live file, and a trim
 * cuts both ends from a copy. A cut keeps the older state that the remaining time still shows: open spans, names, each
 * provider's state, static shapes and tracked values. Call these functions inside a transaction. */
#ifndef SESSION_CUT_H
#define SESSION_CUT_H

#include "storage/session/db.h"

struct cut_step;

/* A group of rows, such as log lines or shapes, that is cut independently and has its own share of the size cap. */
typedef struct cut_part {
    const char *name;                         /* Its name in the `cuts` table. */
    int share;                                /* Its weight among all the parts. */
    void (*cut)(const struct cut_step *step); /* Deletes the part's rows in the step's stretch of time. */
    /* Parts with the same `cut` share their tables, and those whose rows have a lower severity are cut first. */
    int severity;
    /* An INSERT counts towards the part if its table's name starts with one of these. Other rows need cut_count. */
    const char *tables[4];
    /* Its rows are all deleted when their closed world is cut, so they do not keep that world's object names alive. */
    bool goes_with_world;
    /* While it holds more than its share it is cut before any other part, so it never takes room that they want. */
    bool uses_spare_room;
} cut_part;

/* The core's own parts. */
extern const cut_part names_part, frames_part, worlds_part;

/* Returns the part at an index, counting every feature's parts and then the core's. Returns NULL past the last. */
const cut_part *cut_part_at(size_t index);
/* Returns the part that an INSERT statement adds to, or that has this name. Returns NULL for none. */
const cut_part *cut_part_of(const char *insert_or_name);

/* The state that successive cuts of one file share. Set the first three members and zero the rest. */
typedef struct cutter {
    db *file;
    bool is_live; /* The game is still recording. */
    /* A long cut of a live file commits this often, or it would fill the WAL. */
    unsigned changes_per_commit;
    int64_t needs_known_ns; /* `needed_names` covers the rows before this time. */
    int64_t last_name_id;   /* The rows of object_names up to this one have been dealt with. */
    int committed_changes;  /* What sqlite3_total_changes was at the last commit. */
} cutter;

/* Tells the size cap, where there is one, of bytes that were added to a part. */
static inline void cut_count(db *file, const cut_part *part, int64_t size)
{
    if (file->count_insert != NULL && size > 0) {
        file->count_insert(part->name, (size_t)size);
    }
}

/* Cuts a part up to `time_ns`, and notes that in the `cuts` table. After this or cut_tidy, any code that appends to the
 * file must forget the row ids that it has cached. */
void cut_before(cutter *self, const cut_part *part, int64_t time_ns);
/* Deletes the rows that only cut rows referred to. If the state kept from before the cuts takes more than `kept_bytes`,
 * the excess is deleted from its largest kind. This reads all such rows, so call it seldom. */
void cut_tidy(cutter *self, int64_t kept_bytes);

/* Leaves an ended session with only from_ns <= t < to_ns, and with no text that this range does not show. */
void cut_to_range(db *file, int64_t from_ns, int64_t to_ns);

#endif
