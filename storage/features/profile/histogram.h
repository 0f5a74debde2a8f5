/* Counts of durations in buckets whose width grows with the value, so that any quantile has a small relative error. */
#ifndef PROFILE_HISTOGRAM_H
#define PROFILE_HISTOGRAM_H

#include "storage/base/buffer.h"
#include "storage/base/bytes.h"

/* Each doubling of the value has 2^precision buckets. */
enum {
    HISTOGRAM_COARSE = 2, /* A quantile is within 12.5%. This is for single zones' durations. */
    HISTOGRAM_FINE = 5,   /* A quantile is within 1.6%. This is for times per frame. */
};

/* Set `precision` and zero the rest. */
typedef struct histogram {
    uint8_t precision;
    uint16_t first_bucket;
    uint16_t bucket_count;
    int64_t *counts; /* counts[i] belongs to the bucket first_bucket + i. */
    int64_t count;   /* These three are exact. */
    int64_t min_ns;
    int64_t max_ns;
} histogram;

/* Returns the least value of a bucket. It holds the values below the next bucket's least. */
int64_t histogram_bucket_floor(const histogram *self, unsigned bucket);
/* Returns the value at `fraction`, from 0 to 1, by nearest rank. Zeros are added to make up `population` values, where
 * that is more than `count`. Returns 0 if there are no values. */
int64_t histogram_quantile(const histogram *self, double fraction, int64_t population);

/* These return false when memory runs out. `value_ns` must not be negative. */
bool histogram_add(histogram *self, int64_t value_ns);
void histogram_encode(const histogram *self, buffer *out);
/* Adds the counts of an encoded histogram of the same precision. Corrupt input fails `in`. */
bool histogram_add_encoded(histogram *self, bytes *in);
void histogram_free(histogram *self);

#endif
