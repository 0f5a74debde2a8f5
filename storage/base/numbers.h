/* Minimum, maximum and clamp for integers. Floating-point code uses fmin and fmax. */
#ifndef BASE_NUMBERS_H
#define BASE_NUMBERS_H

#include <stddef.h>
#include <stdint.h>

static inline int64_t min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* `low` must not be above `high`. */
static inline int64_t clamp_i64(int64_t value, int64_t low, int64_t high)
{
    return min_i64(max_i64(value, low), high);
}

/* Returns -1, 0 or 1. */
static inline int compare_numbers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* Orders two int64_t for qsort and bsearch. */
static inline int compare_i64(const void *first, const void *second)
{
    return compare_numbers(*(const int64_t *)first, *(const int64_t *)second);
}

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

#endif
