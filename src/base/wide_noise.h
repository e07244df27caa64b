/* Four octaves of gradient noise in three dimensions: smooth, between 0 and 1, with mean 0.5. */
#pragma once

#include "base/wide.h"

/* One corner's slope is a cube diagonal; three bits of its hash give the signs. */
static inline Wide noise_corner(WideBits corner, Wide x, Wide y, Wide z)
{
    WideBits hash = wide_multiply_low(corner ^ (corner >> 15), 0x2c1b3c6dU);
    return (Wide)((WideBits)x ^ ((hash << 32) & WIDE_SIGN_BIT)) +
           (Wide)((WideBits)y ^ ((hash << 33) & WIDE_SIGN_BIT)) +
           (Wide)((WideBits)z ^ ((hash << 34) & WIDE_SIGN_BIT));
}

typedef struct {
    WideBits low, high; /* hashes of the lattice planes on either side */
    Wide offset;        /* from the low one */
    Wide blend;         /* flat to second order at both */
} NoiseAxis;

static inline NoiseAxis noise_axis(Wide position, uint32_t factor)
{
    Wide cell = wide_floor(position), s = position - cell;
    WideBits index = wide_whole_bits(cell);
    return (NoiseAxis){ wide_multiply_low(index, factor) & UINT32_MAX,
                        wide_multiply_low(index + 1, factor) & UINT32_MAX, s,
                        s * s * s * (s * (s * 6 - 15) + 10) };
}

static inline Wide noise_edge(const NoiseAxis *x, WideBits edge, Wide y, Wide z)
{
    Wide low = noise_corner(x->low ^ edge, x->offset, y, z);
    return low + x->blend * (noise_corner(x->high ^ edge, x->offset - 1, y, z) - low);
}

static inline Wide noise_face(const NoiseAxis *x, const NoiseAxis *y, WideBits face, Wide z)
{
    Wide low = noise_edge(x, y->low ^ face, y->offset, z);
    return low + y->blend * (noise_edge(x, y->high ^ face, y->offset - 1, z) - low);
}

static inline Wide wide_noise(Wide x, Wide y, Wide z)
{
    Wide sum = { 0 };
    double weight = 1;
    for (int octave = 0; octave < 4; octave++) {
        /* The shifts keep whole numbers, where gradient noise is zero, off every lattice. */
        x += 17.318, y += 5.771, z += 11.437;
        NoiseAxis along = noise_axis(x, 0x9e3779b1U), across = noise_axis(y, 0x85ebca77U);
        NoiseAxis up = noise_axis(z, 0xc2b2ae3dU);
        Wide low = noise_face(&along, &across, up.low, up.offset);
        Wide high = noise_face(&along, &across, up.high, up.offset - 1);
        sum += weight * (low + up.blend * (high - low));
        x *= 2, y *= 2, z *= 2, weight /= 2;
    }
    /* Squashing instead of scaling by the rare extremes keeps the contrast. */
    return 0.5 + 0.5 * sum / wide_sqrt(1 + sum * sum);
}
