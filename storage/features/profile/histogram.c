/* A histogram has room only for the buckets between its least and its greatest value. */
#include "storage/features/profile/histogram.h"

#include "storage/base/numbers.h"
#include "storage/features/profile/packed.h"

#include <math.h>

int64_t histogram_bucket_floor(const histogram *self, unsigned bucket)
{
    if (bucket == 0) {
        return 0;
    }
    unsigned steps = 1u << self->precision;
    double floor_ns = ceil(ldexp(1 + (double)((bucket - 1) % steps) / steps, (int)((bucket - 1) / steps)));
    return floor_ns < 0x1p63 ? (int64_t)floor_ns : INT64_MAX;
}

int64_t histogram_quantile(const histogram *self, double fraction, int64_t population)
{
    population = max_i64(population, self->count);
    int64_t rank = max_i64((int64_t)ceil(fraction * (double)population), 1) - (population - self->count);
    if (rank <= 0 || self->count == 0) {
        return 0;
    }
    if (rank == 1) {
        return self->min_ns;
    }
    if (rank >= self->count) {
        return self->max_ns;
    }
    for (unsigned i = 0; i < self->bucket_count; i++) {
        if (rank <= self->counts[i]) {
            int64_t low_ns = max_i64(histogram_bucket_floor(self, self->first_bucket + i), self->min_ns);
            int64_t high_ns = min_i64(histogram_bucket_floor(self, self->first_bucket + i + 1) - 1, self->max_ns);
            return low_ns + (high_ns - low_ns) / 2;
        }
        rank -= self->counts[i];
    }
    return self->max_ns;
}

bool histogram_widen(histogram *self, unsigned bucket)
{
    size_t first = bucket;
    size_t end = bucket + 1;
    if (self->bucket_count > 0) {
        first = min_size(first, self->first_bucket);
        end = max_size(end, (size_t)self->first_bucket + self->bucket_count);
    }
    if (end - first == self->bucket_count) {
        return true;
    }
    int64_t *counts = calloc(end - first, sizeof *counts);
    if (counts == NULL) {
        return false;
    }
    if (self->bucket_count > 0) {
        memcpy(counts + (self->first_bucket - first), self->counts, self->bucket_count * sizeof *counts);
    }
    free(self->counts);
    self->counts = counts;
    self->first_bucket = (uint16_t)first;
    self->bucket_count = (uint16_t)(end - first);
    return true;
}

/* After the count come the least and the greatest value, and then the counts of the buckets from the one to the other.
 * A count of 0 is followed by how many more such there are. */
void histogram_encode(const histogram *self, buffer *out)
{
    packed_append_number(out, self->count);
    if (self->count == 0) {
        return;
    }
    packed_append_number(out, self->min_ns);
    packed_append_number(out, self->max_ns - self->min_ns);
    for (unsigned i = 0; i < self->bucket_count; i++) {
        packed_append_number(out, self->counts[i]);
        if (self->counts[i] == 0) {
            unsigned first = i;
            while (i + 1 < self->bucket_count && self->counts[i + 1] == 0) {
                i++;
            }
            packed_append_number(out, i - first);
        }
    }
}

bool histogram_add_encoded(histogram *self, bytes *in)
{
    int64_t count = packed_number(in);
    if (count == 0) {
        return true;
    }
    int64_t min_ns = packed_number(in);
    int64_t max_ns = min_ns + packed_number(in);
    in->failed |= (count + self->count) >> 61 != 0 || max_ns >> 62 != 0;
    if (in->failed) {
        return true;
    }
    unsigned first = histogram_bucket(self, min_ns);
    unsigned last = histogram_bucket(self, max_ns);
    if (!histogram_widen(self, first) || !histogram_widen(self, last)) {
        return false;
    }
    self->min_ns = self->count == 0 ? min_ns : min_i64(self->min_ns, min_ns);
    self->max_ns = max_i64(self->max_ns, max_ns);
    self->count += count;
    for (int64_t bucket = first; bucket <= last && !in->failed; bucket++) {
        int64_t in_bucket = packed_number(in);
        if (in_bucket == 0) {
            bucket += packed_number(in);
        } else if (in_bucket <= count) {
            self->counts[bucket - self->first_bucket] += in_bucket;
        }
        count -= in_bucket;
        in->failed |= count < 0;
    }
    in->failed |= count != 0;
    return true;
}

void histogram_free(histogram *self)
{
    free(self->counts);
    *self = (histogram){.precision = self->precision};
}
