/* A series holds the writes to one field of one bucket of objects. Splitting a field into buckets by object id lets one
 * object's history be read without unpacking the rest.
 *
 * A series is packed as a sequence of runs, each of writes with the same step, cause, site and format. A tracked run
 * holds changes found in a tracked column, and an explicit run holds calls of PH_WROTE. A keyframe holds every current
 * value, so that reading can start there. Each object has a slot, numbered in order of first appearance.
 *
 * Values are compressed by linear prediction. A number's bits, taken as an integer, are expected to change by as much
 * as they did last time, its "slope". Only the error, or residual, is stored. Residuals are stored as byte planes,
 * every first byte and then every second and so on, which puts their zeros together for zstd.
 *
 * Each run starts with its kind as a byte. RUN_KEY goes on with the step, the number of slots and the lanes in each,
 * the slots' ids, their formats, and the planes of the values and then of the slopes. RUN_TRACKED and RUN_EXPLICIT go
 * on with the steps since the last run, the cause, site and format, the number of new slots and their ids, the number
 * of writes, the size of their spans in bytes, the spans of slots as a jump and a length each, and the planes of the
 * residuals. Formats are bytes and other numbers are varints. Ids, jumps and residuals are zigzag-encoded differences.
 * A run with format 0 removes values. An explicit run's spans may be followed by its `order`, which counts for their
 * size, so that a reader of format 1 passes over it. */
#ifndef TRACE_SERIES_H
#define TRACE_SERIES_H

#include "storage/base/array.h"
#include "storage/base/bytes.h"
#include "storage/features/trace/trace_value.h"

enum { RUN_KEY, RUN_TRACKED, RUN_EXPLICIT };

enum {
    TRACE_BUCKETS = 32,
    TRACE_IDS_TOGETHER = 1024, /* This many neighbouring ids share a bucket. */
    SERIES_MAX_SLOTS = 1 << 20,
    SLOT_FORMAT = (1 << VALUE_FORMAT_BITS) - 1, /* The mask for a slot's value_format. */
    SLOT_EXPLICIT = 1 << VALUE_FORMAT_BITS,     /* Its last write was explicit. */
    /* It was written since the last keyframe. Only the packer sets this. */
    SLOT_RECENT = SLOT_EXPLICIT << 1,
};
#define NO_SLOT SIZE_MAX

/* Hashes an id's group of neighbours to a bucket. The top five bits of the product give the 32 buckets. */
static inline int trace_bucket_of(uint64_t object)
{
    return (int)(object / TRACE_IDS_TOGETHER * UINT64_C(0x9E3779B97F4A7C15) >> 59);
}

/* The values of a series at one step, as parallel arrays indexed by slot. A zeroed state is empty. */
typedef struct series_state {
    int64_t step; /* The step of the last run. */
    size_t count;
    size_t capacity;
    size_t lanes; /* How many numbers each slot has room for. */
    uint64_t *ids;
    uint8_t *formats; /* Each is a value_format with the SLOT_ bits. */
    uint64_t *values; /* This and `slopes` have `lanes` numbers for each slot. */
    uint64_t *slopes;
    uint32_t *index; /* A hash table of slot numbers plus one, which is filled on demand. */
    size_t index_size;
    size_t indexed; /* How many slots are in `index` so far. */
} series_state;

/* What the writes of a run have in common. */
typedef struct trace_run {
    int64_t step;
    int64_t cause; /* A trace_cause, or the id of a row of trace_stages. */
    int64_t site_id;
    value_format format;
    bool is_explicit;
    /* The number of its first write among the explicit ones of its step, from 1, or 0 where that is not known. This is
     * all that orders the writes of different series. A scanner leaves it 0, and gives it through scanner_run_order. */
    uint32_t order;
} trace_run;

/* Returns the SLOT_ bit that a write in this run sets on its slot. */
static inline uint8_t run_slot_flag(const trace_run *run)
{
    return run->is_explicit ? SLOT_EXPLICIT : 0;
}

/* Makes room for `count` slots of `lanes` numbers. Returns false when memory runs out, or past SERIES_MAX_SLOTS. */
bool series_reserve(series_state *self, size_t count, size_t lanes);
/* Adds a slot with no value and returns it. Reserve room for it first. */
size_t series_add(series_state *self, uint64_t object);
/* Returns the object's slot, or NO_SLOT. */
size_t series_find(series_state *self, uint64_t object);
/* Empties it, and keeps its memory. */
void series_clear(series_state *self);
void series_free(series_state *self);
trace_value series_value(const series_state *self, size_t slot); /* NO_SLOT gives no value. */

void series_pack_key(const series_state *self, buffer *out);
/* Replaces the state with a keyframe, read from after its RUN_KEY byte. Returns false if it is corrupt or memory runs
 * out. */
bool series_unpack_key(series_state *self, bytes *in);
/* Reads `count` ids that pack_ids wrote, and adds a slot for each. Returns false as series_unpack_key does. */
bool series_unpack_ids(series_state *self, bytes *in, size_t count, size_t lanes);
void pack_ids(buffer *out, const uint64_t *ids, size_t count);
/* Appends the low `width` bytes of each number as byte planes. */
void pack_planes(buffer *out, const uint64_t *numbers, size_t count, size_t width);

/* Reads back one of the `count` numbers that pack_planes wrote. */
static inline uint64_t number_in_planes(const uint8_t *planes, size_t count, size_t width, size_t index)
{
    uint64_t number = 0;
    for (size_t byte = 0; byte < width; byte++) {
        number |= (uint64_t)planes[byte * count + index] << 8 * byte;
    }
    return number;
}

static inline uint64_t mask_of_width(size_t width)
{
    return width < 8 ? (UINT64_C(1) << 8 * width) - 1 : UINT64_MAX;
}

/* Zigzag encoding turns small differences of either sign into small numbers. Only the bits of `mask` count. */
static inline uint64_t zigzag(uint64_t difference, uint64_t mask)
{
    return (difference << 1 ^ (0 - (uint64_t)((difference & mask) > mask >> 1))) & mask;
}

static inline uint64_t unzigzag(uint64_t number)
{
    return number >> 1 ^ (0 - (number & 1));
}

#endif
