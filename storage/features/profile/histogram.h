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

void histogram_encode(const histogram *self, buffer *out);
/* Adds the counts of an encoded histogram of the same precision. Corrupt input fails `in`. Like the other functions
 * that add, it returns false when memory runs out. */
bool histogram_add_encoded(histogram *self, bytes *in);
void histogram_free(histogram *self);

/* Bucket 0 holds 0. Any other is the exponent and the first bits of the mantissa of the value as a double. */
static inline unsigned histogram_bucket(const histogram *self, int64_t value_ns)
{
    if (value_ns <= 0) {
        return 0;
    }
    double real = (double)value_ns;
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return (unsigned)((bits - (UINT64_C(1023) << 52)) >> (52 - self->precision)) + 1;
}

/* The slow path of histogram_add, which makes room for a bucket. */
bool histogram_widen(histogram *self, unsigned bucket);

static inline bool histogram_add(histogram *self, int64_t value_ns)
{
    unsigned bucket = histogram_bucket(self, value_ns);
    if (bucket - self->first_bucket >= self->bucket_count && !histogram_widen(self, bucket)) {
        return false;
    }
    self->counts[bucket - self->first_bucket]++;
    if (self->count == 0 || value_ns < self->min_ns) {
        self->min_ns = value_ns;
    }
    if (value_ns > self->max_ns) {
        self->max_ns = value_ns;
    }
    self->count++;
    return true;
}

#endif
