/* Appends writes to a series, in the format that series.h describes. */
#ifndef TRACE_PACKER_H
#define TRACE_PACKER_H

#include "storage/features/trace/series.h"
#include "storage/features/trace/series_blocks.h"

typedef struct series_packer series_packer;

/* Opens a packer that carries on where the file's series ends. The series must have no pieces. Returns NULL on failure,
 * which goes to the connection. */
series_packer *packer_open(block_store *store, int64_t field_id, int bucket);
/* Frees the packer without flushing it. `self` may be NULL. */
void packer_close(series_packer *self);

/* Adds writes to `count` objects whose ids count up from `object`. `values` is in the game's own layout. A tracked
 * value that has not changed is skipped. Returns the sum of the writes' hashes, mixed with `salt`, for the pass's
 * digest. */
uint64_t packer_put(series_packer *self, const trace_run *run, uint64_t salt, uint64_t object, size_t count,
                    const uint8_t *values);
/* Marks the end of an object's life at `step`. An explicit value is removed. A tracked one stays, for whichever object
 * gets the id next. */
void packer_forget(series_packer *self, int64_t step, uint64_t object);
/* Says that the next write is to the object that `sibling` had last. The fields of one layout tend to give an object
 * the same slot, so this spares a search, and lets their cache misses overlap. */
void packer_follow(series_packer *self, const series_packer *sibling);
/* Whether writes have been left out since the last call, because the series was full. */
bool packer_take_overflow(series_packer *self);
/* Ends the current run, and gives all that is pending to the block store. */
void packer_flush(series_packer *self);

/* Mixes two numbers into a hash. Digests are stored in session files, so this must not change. */
static inline uint64_t digest_mix(uint64_t a, uint64_t b)
{
    uint64_t mixed = (a ^ b) * UINT64_C(0xD6E8FEB86659FD93);
    return mixed ^ mixed >> 32;
}

#endif
