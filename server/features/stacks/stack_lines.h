/* Looks up the lines of a session's places, in batches: a batch is loaded from the file, run, and stored. Running takes
 * the time and needs no connection, so another thread can do that. */
#ifndef STACKS_STACK_LINES_H
#define STACKS_STACK_LINES_H

#include "server/os/lines.h"
#include "storage/session/db.h"

/* One module's share of a batch. */
typedef struct module_places {
    int64_t module_id;
    buffer path;
    buffer build_id;
    ARRAY_OF(uint64_t) addresses;
    os_symbols found;
    size_t done_count; /* This many of the addresses have been looked up. */
    buffer lines;      /* Their functions. Each is a byte of 1, its name, its file and its line. A 0 ends an address. */
} module_places;

typedef ARRAY_OF(module_places) lines_batch;

/* The files that were read lately, which are kept open as long as they take little memory. */
typedef struct line_readers {
    _Atomic int64_t deadline_ns; /* Running a batch stops at this time. Another thread may lower it. */
    ARRAY_OF(struct line_reader) open;
} line_readers;

/* Fills an empty batch with places that are still pending. Returns false if there are none. */
bool lines_batch_load(lines_batch *self, db *file);
void lines_batch_run(lines_batch *self, line_readers *readers);
/* Stores what was found, in a transaction of its own, and empties the batch. */
void lines_batch_store(lines_batch *self, db *file);
void lines_batch_free(lines_batch *self);
void line_readers_close(line_readers *self);

/* Runs batches on the calling thread until no place is pending or the readers' time is up. */
void lines_resolve_pending(db *file, line_readers *readers);
/* Looks up those of a module's places that have no line yet, in the file at `path`, or with NULL in the one that the
 * game ran. Nothing changes unless that file is of the same build. */
os_symbols lines_resolve_module(db *file, int64_t module_id, const char *path);

#endif
