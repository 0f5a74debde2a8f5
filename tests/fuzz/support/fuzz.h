/* What the fuzz targets share. Each target makes its own seeds, mostly from a short recording of everything. */
#ifndef SUPPORT_FUZZ_H
#define SUPPORT_FUZZ_H

#include "server/api/api.h"
#include "storage/base/bytes.h"
#include "storage/exchange/exchange.h"

#include <stdio.h>
#include <stdlib.h>

enum { INPUTS_PER_IMPORT = 16 };

/* libFuzzer calls these two. The first is in fuzz.c, and calls the target's fuzz_set_up. */
int LLVMFuzzerInitialize(int *argument_count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
void fuzz_set_up(void);

/* Ends the process, as a finding. */
static inline void fuzz_require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "Expected: %s\n", what);
        abort();
    }
}

/* Adds an input to the folder that PORTHOLE_FUZZ_SEEDS names, if it names one. */
void fuzz_seed(const void *data, size_t size);
void fuzz_seed_text(const char *text);
void fuzz_seed_file(const char *path);
/* Takes the input up to its next zero byte or its end. The caller frees the result. */
char *fuzz_take_text(bytes *input);
/* A path in a folder that goes when the process exits. It lasts as long. */
const char *fuzz_path(const char *name);

/* Starts Porthole with no port, and with its session among the scratch files. */
void fuzz_start(void);
/* Records the scene, and returns its session's path. `before_stop` may be NULL. */
const char *fuzz_record_scene(int event_count, void (*before_stop)(void));
/* Calls one route of the list, as in "/events?limit=5", or runs it where it is a SELECT. The list ends with NULL.
 * Returns whether it was answered. */
bool fuzz_ask(api *files, const char *const *questions, uint64_t choice);

/* Imports the bytes, and checks that the result is a sound session or a message. `path` may be NULL, but for a session.
 */
void fuzz_import(const uint8_t *data, size_t size, const char *path, const char *output_path);
/* Runs the reader of the input's format. Making a session takes twenty times as long, so only some inputs are imported
 * in full. */
void fuzz_read(const uint8_t *data, size_t size);

/* For a target that replaces one stored blob with its input. Where the blob ends in a zstd frame, the input is what
 * that holds, since changing packed bytes would only test zstd. */
typedef struct fuzz_column {
    const char *table;
    const char *column;
    const char *key; /* a column that tells the rows apart */
} fuzz_column;

/* The list ends with a row of zeros. */
void fuzz_blobs_set_up(const char *session_path, const fuzz_column *columns);
void fuzz_blobs_run(const uint8_t *data, size_t size, const char *const *questions);

#endif
