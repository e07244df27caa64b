/* For painters: shapes are worked out for four neighbouring pixels at a time. A band's margin
 * takes what runs over the end of a row. */
#pragma once

#include "view/band.h"

typedef float Four __attribute__((vector_size(16)));
typedef int32_t FourInts __attribute__((vector_size(16)));

static inline Four four_all(float value)
{
    return (Four){ value, value, value, value };
}

/* The centres of the pixels from `x` on. */
static inline Four four_centers(int x)
{
    return (float)x + (Four){ 0.5F, 1.5F, 2.5F, 3.5F };
}

static inline Four four_where(FourInts mask, Four value)
{
    return (Four)(mask & (FourInts)value);
}

/* NaN gives `low`. */
static inline Four four_clamp(Four value, float low, float high)
{
#if defined(__SSE2__)
    return _mm_min_ps(_mm_max_ps(value, four_all(low)), four_all(high));
#else
    value = four_where(value > low, value) + four_where(~(value > low), four_all(low));
    return four_where(value < high, value) + four_where(~(value < high), four_all(high));
#endif
}

static inline Four four_share(Four value)
{
    return four_clamp(value, 0, 1);
}

static inline Four four_abs(Four value)
{
    return (Four)((FourInts)value & INT32_MAX);
}

static inline Four four_sqrt(Four value)
{
#if defined(__SSE2__)
    return _mm_sqrt_ps(value);
#else
    return (Four){ sqrtf(value[0]), sqrtf(value[1]), sqrtf(value[2]), sqrtf(value[3]) };
#endif
}

typedef struct {
    InkPair left, right;
} InkFour;

/* One ink, weakened for each pixel by a share from 0 to 1. */
static inline InkFour ink_share(InkPair ink, Four share)
{
    InkPair whole = (InkPair) __builtin_convertvector(share * UINT16_MAX, FourInts);
    InkPair twice = __builtin_shufflevector(whole, whole, 0, 0, 2, 2, 4, 4, 6, 6);
    FourInts pairs = (FourInts)twice;
    return (
        InkFour){ ink_multiply(ink, (InkPair)__builtin_shufflevector(pairs, pairs, 0, 0, 1, 1)),
                  ink_multiply(ink, (InkPair)__builtin_shufflevector(pairs, pairs, 2, 2, 3, 3)) };
}

static inline void band_lay(const Band *band, int x, int row, InkFour inks, bool adds)
{
    Ink *pixels = band->origin + row * band->stride + x;
    ink_lay(pixels, inks.left, adds);
    ink_lay(pixels + 2, inks.right, adds);
}

/* From `first` up to, but without, `end`. */
typedef struct {
    int first, end;
} Span;

/* The pixels whose centres lie between two coordinates, within 0..limit. */
static inline Span span_between(float low, float high, int limit)
{
    return (Span){ (int)clamp(low + 0.5F, 0, limit), (int)clamp(high + 0.5F, 0, limit) };
}

static inline Span band_rows_between(const Band *band, float top, float bottom)
{
    return span_between(top - (float)band->top, bottom - (float)band->top, band->rows);
}

/* The height of a row's centres in the picture. */
static inline float band_row_center(const Band *band, int row)
{
    return (float)(band->top + row) + 0.5F;
}
