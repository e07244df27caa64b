/* The wide type: as many doubles as a vector register holds. In a file not named *_wide.c it has
 * the baseline's width. C's operators work on it; comparisons give a WideMask. No result depends on
 * the width. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif

#if defined(WIDE_AVX512)
#define WIDE 8
#define WIDE_NAME(name) name##_avx512
#define WIDE_X86(operation) _mm512_##operation
#elif defined(WIDE_AVX2)
#define WIDE 4
#define WIDE_NAME(name) name##_avx2
#define WIDE_X86(operation) _mm256_##operation
#else
#define WIDE 2
#define WIDE_NAME(name) name##_baseline
#if defined(__x86_64__)
#define WIDE_X86(operation) _mm_##operation
#endif
#endif

typedef double Wide __attribute__((vector_size(8 * WIDE)));
typedef uint64_t WideBits __attribute__((vector_size(8 * WIDE)));
/* Each lane is all ones or all zeros. */
typedef __typeof__((Wide){ 0 } < (Wide){ 0 }) WideMask;

#define WIDE_SIGN_BIT (UINT64_C(1) << 63)

static inline Wide wide_load(const double *from)
{
    Wide value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline void wide_store(double *to, Wide value)
{
    memcpy(to, &value, sizeof value);
}

static inline Wide wide_all(double value)
{
    return value - (Wide){ 0 };
}

static inline Wide wide_select(WideMask mask, Wide yes, Wide no)
{
#if defined(WIDE_AVX2)
    return _mm256_blendv_pd(no, yes, (Wide)mask);
#else
    return (Wide)((mask & (WideMask)yes) | (~mask & (WideMask)no));
#endif
}

/* Bit i is lane i. */
static inline unsigned wide_mask_bits(WideMask mask)
{
#if defined(WIDE_AVX512)
    return _mm512_movepi64_mask((__m512i)mask);
#elif defined(WIDE_X86)
    return (unsigned)WIDE_X86(movemask_pd)((Wide)mask);
#elif defined(__wasm_simd128__)
    return wasm_i64x2_bitmask((v128_t)mask);
#else
    return (unsigned)((mask[0] & 1) | (mask[1] & 2));
#endif
}

static inline bool wide_any(WideMask mask)
{
    return wide_mask_bits(mask) != 0;
}

/* Lane i gets lane i ^ `distance`. */
static inline Wide wide_swap(Wide a, size_t distance)
{
#if WIDE == 8
    return _mm512_permutexvar_pd((__m512i)((WideBits){ 0, 1, 2, 3, 4, 5, 6, 7 } ^ distance), a);
#elif WIDE == 4
    return distance == 1 ? _mm256_permute_pd(a, 5) : _mm256_permute2f128_pd(a, a, 1);
#else
    return (Wide){ a[distance], a[1 - distance] };
#endif
}

static inline Wide wide_abs(Wide a)
{
    return (Wide)((WideBits)a & ~WIDE_SIGN_BIT);
}

static inline Wide wide_copysign(Wide size, Wide sign)
{
    return (Wide)((WideBits)wide_abs(size) | ((WideBits)sign & WIDE_SIGN_BIT));
}

/* As in Lua, the first value stands unless the second beats it. */
static inline Wide wide_min(Wide a, Wide b)
{
#if defined(WIDE_X86)
    return WIDE_X86(min_pd)(b, a);
#elif defined(__wasm_simd128__)
    return (Wide)wasm_f64x2_pmin((v128_t)a, (v128_t)b);
#else
    return wide_select(b < a, b, a);
#endif
}

static inline Wide wide_max(Wide a, Wide b)
{
#if defined(WIDE_X86)
    return WIDE_X86(max_pd)(b, a);
#elif defined(__wasm_simd128__)
    return (Wide)wasm_f64x2_pmax((v128_t)a, (v128_t)b);
#else
    return wide_select(a < b, b, a);
#endif
}

static inline Wide wide_sqrt(Wide a)
{
#if defined(WIDE_X86)
    return WIDE_X86(sqrt_pd)(a);
#elif defined(__wasm_simd128__)
    return (Wide)wasm_f64x2_sqrt((v128_t)a);
#else
    return (Wide){ sqrt(a[0]), sqrt(a[1]) };
#endif
}

static inline Wide wide_floor(Wide a)
{
#if WIDE > 2
    return WIDE_X86(floor_pd)(a);
#elif defined(__wasm_simd128__)
    return (Wide)wasm_f64x2_floor((v128_t)a);
#else
    return (Wide){ floor(a[0]), floor(a[1]) };
#endif
}

/* The full product of the low 32 bits of each lane. */
static inline WideBits wide_multiply_low(WideBits a, uint32_t factor)
{
#if defined(WIDE_X86)
    typedef long long Integers __attribute__((vector_size(8 * WIDE)));
    return (WideBits)WIDE_X86(mul_epu32)((Integers)a, (Integers)((WideBits){ 0 } + factor));
#else
    return (a & UINT32_MAX) * factor;
#endif
}

/* A whole number below 2^51 in size, as a two's complement integer. */
static inline WideBits wide_whole_bits(Wide whole)
{
    Wide shift = wide_all(0x1.8p52);
    return (WideBits)(whole + shift) - (WideBits)shift;
}
