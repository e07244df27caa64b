/* Vectors in space, one in each lane, for the contact solver's vector loops. */
#pragma once

#include "base/vec3.h"
#include "base/wide.h"

#define INLINE __attribute__((always_inline)) static inline

typedef struct {
    Wide x, y, z, w;
} Quads;

/* In an array of anything that is four numbers. */
INLINE double *quad_at(const void *quads, size_t place)
{
    return (double *)quads + 4 * place;
}

#if WIDE == 2
INLINE Quads gather(const void *quads, const uint32_t *places)
{
    const double *a = quad_at(quads, places[0]), *b = quad_at(quads, places[1]);
    return (Quads){ { a[0], b[0] }, { a[1], b[1] }, { a[2], b[2] }, { a[3], b[3] } };
}

INLINE void scatter(void *quads, const uint32_t *places, Quads values)
{
    for (int i = 0; i < WIDE; i++) {
        double *to = quad_at(quads, places[i]);
        to[0] = values.x[i], to[1] = values.y[i], to[2] = values.z[i], to[3] = values.w[i];
    }
}
#else
/* Each four lanes of the four vectors, as a matrix. */
INLINE Quads transpose(Quads rows)
{
    Wide a = WIDE_X86(unpacklo_pd)(rows.x, rows.y), b = WIDE_X86(unpackhi_pd)(rows.x, rows.y);
    Wide c = WIDE_X86(unpacklo_pd)(rows.z, rows.w), d = WIDE_X86(unpackhi_pd)(rows.z, rows.w);
#if WIDE == 8
    __m512i low = _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13),
            high = _mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15);
    return (Quads){ _mm512_permutex2var_pd(a, low, c), _mm512_permutex2var_pd(b, low, d),
                    _mm512_permutex2var_pd(a, high, c), _mm512_permutex2var_pd(b, high, d) };
#else
    return (Quads){ _mm256_permute2f128_pd(a, c, 0x20), _mm256_permute2f128_pd(b, d, 0x20),
                    _mm256_permute2f128_pd(a, c, 0x31), _mm256_permute2f128_pd(b, d, 0x31) };
#endif
}

INLINE Wide load_row(const void *quads, const uint32_t *place)
{
    __m256d row = _mm256_loadu_pd(quad_at(quads, place[0]));
#if WIDE == 8
    return _mm512_insertf64x4(_mm512_castpd256_pd512(row),
                              _mm256_loadu_pd(quad_at(quads, place[4])), 1);
#else
    return row;
#endif
}

INLINE void store_row(void *quads, const uint32_t *place, Wide row)
{
#if WIDE == 8
    _mm256_storeu_pd(quad_at(quads, place[0]), _mm512_castpd512_pd256(row));
    _mm256_storeu_pd(quad_at(quads, place[4]), _mm512_extractf64x4_pd(row, 1));
#else
    _mm256_storeu_pd(quad_at(quads, place[0]), row);
#endif
}

INLINE Quads gather(const void *quads, const uint32_t *places)
{
    return transpose((Quads){ load_row(quads, places), load_row(quads, places + 1),
                              load_row(quads, places + 2), load_row(quads, places + 3) });
}

INLINE void scatter(void *quads, const uint32_t *places, Quads values)
{
    Quads rows = transpose(values);
    store_row(quads, places, rows.x);
    store_row(quads, places + 1, rows.y);
    store_row(quads, places + 2, rows.z);
    store_row(quads, places + 3, rows.w);
}
#endif

/* Of these, only the first `count` parts are used: the compiler drops the others. */
typedef struct {
    Wide part[3];
} Vector;

INLINE Vector scale(Vector a, Wide factor)
{
    return (Vector){ { a.part[0] * factor, a.part[1] * factor, a.part[2] * factor } };
}

INLINE Vector add(Vector a, Vector b)
{
    return (Vector){ { a.part[0] + b.part[0], a.part[1] + b.part[1], a.part[2] + b.part[2] } };
}

INLINE Vector subtract(Vector a, Vector b)
{
    return (Vector){ { a.part[0] - b.part[0], a.part[1] - b.part[1], a.part[2] - b.part[2] } };
}

INLINE Wide dot(Vector a, Vector b, int count)
{
    Wide sum = a.part[0] * b.part[0];
    sum = count > 1 ? sum + a.part[1] * b.part[1] : sum;
    return count > 2 ? sum + a.part[2] * b.part[2] : sum;
}

INLINE Vector cross(Vector a, Vector b)
{
    return (Vector){ { a.part[1] * b.part[2] - a.part[2] * b.part[1],
                       a.part[2] * b.part[0] - a.part[0] * b.part[2],
                       a.part[0] * b.part[1] - a.part[1] * b.part[0] } };
}

INLINE Wide extent(Vector a, int count)
{
    Wide sum = wide_abs(a.part[0]) + wide_abs(a.part[1]);
    return count > 2 ? sum + wide_abs(a.part[2]) : sum;
}

INLINE Vector choose(WideMask mask, Vector yes, Vector no)
{
    return (Vector){ { wide_select(mask, yes.part[0], no.part[0]),
                       wide_select(mask, yes.part[1], no.part[1]),
                       wide_select(mask, yes.part[2], no.part[2]) } };
}

INLINE Vector vector_of(Quads quads)
{
    return (Vector){ { quads.x, quads.y, quads.z } };
}

INLINE Vector nearest_image(const Vec3 *period, Vector apart, int dimensions)
{
#pragma GCC unroll 3
    for (int axis = 0; axis < dimensions; axis++) {
        double size = period->axis[axis];
        if (size > 0) {
            apart.part[axis] -= size * wide_floor(apart.part[axis] * (1 / size) + 0.5);
        }
    }
    return apart;
}
