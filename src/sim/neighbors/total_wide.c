#include "base/wide.h"
#include "sim/neighbors/total.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* A rounded term has 51 bits and a sign, so this many cannot overflow 64. */
enum { ROWS_PER_CARRY = 2048 };

/* Terms below about 2^-950 count as 0, so that no grid is subnormal. */
#define LEAST_BOUND 0x1p-900
/* Times the greatest term's power of two: shifts that stay within their own with any term added. */
#define COARSE 6
#define FINE (6 * 0x1p-51)
#define EXPONENT_BITS UINT64_C(0x7ff0000000000000)

/* An exact sum of whole numbers: high · 2^32 + low. */
typedef struct {
    WideBits high, low;
} Count;

/* `bits` is the sum of `rows` doubles, each `shift` and a whole number of its last places. The low
 * half of a shift's bits is 0. */
ALWAYS_INLINE void carry(Count *count, WideBits bits, Wide shift, size_t rows)
{
    WideBits shifts = wide_multiply_low((WideBits)shift >> 32, (uint32_t)rows) << 32;
    WideBits biased = bits - shifts + WIDE_SIGN_BIT;
    count->high += (biased >> 32) - (WIDE_SIGN_BIT >> 32);
    count->low += biased & UINT32_MAX;
}

ALWAYS_INLINE Wide from_whole_bits(WideBits whole)
{
    Wide shift = wide_all(0x1.8p52);
    return (Wide)(whole + (WideBits)shift) - shift;
}

/* Both parts are exact, so their sum is rounded once, however the rows were split. */
ALWAYS_INLINE Wide value_of(Count count, Wide unit)
{
    return (from_whole_bits(count.high) * 0x1p32 + from_whole_bits(count.low)) * unit;
}

/* The power of two at or below a term's size. For NaN it is infinite. */
ALWAYS_INLINE Wide power_of(const double *term)
{
    return (Wide)((WideBits)wide_load(term) & EXPONENT_BITS);
}

/* A loop's end is often guessed wrong, so one takes as much of each row as the registers allow. */
enum { PARTS = WIDE < LANE_GROUP ? 2 : 1, MOST_CHAINS = 3 * PARTS };

/* Where a chain's vector lies, if each column has `stride` numbers. */
ALWAYS_INLINE size_t place_of(size_t chain, size_t stride)
{
    return chain / PARTS * stride + chain % PARTS * WIDE;
}

/* Up to three columns side by side, whose chains of operations then overlap. */
ALWAYS_INLINE bool total_lanes(const double *terms, size_t rows, size_t columns, bool is_precise,
                               double *totals)
{
    size_t stride = rows * LANE_GROUP, chains = columns * PARTS;
    Wide powers[MOST_CHAINS], greatest = { 0 };
    Count counts[MOST_CHAINS][2];
#pragma GCC unroll 6
    for (size_t i = 0; i < chains; i++) {
        powers[i] = wide_all(LEAST_BOUND);
        counts[i][0] = counts[i][1] = (Count){ { 0 }, { 0 } };
    }
    for (size_t row = 0; row < rows; row++) {
#pragma GCC unroll 6
        for (size_t i = 0; i < chains; i++) {
            powers[i] =
                wide_max(powers[i], power_of(terms + place_of(i, stride) + row * LANE_GROUP));
        }
    }
#pragma GCC unroll 6
    for (size_t i = 0; i < chains; i++) {
        greatest = wide_max(greatest, powers[i]);
    }
    if (wide_any(greatest >= GREATEST_TERM)) {
        return false;
    }
    for (size_t first = 0; first < rows; first += ROWS_PER_CARRY) {
        size_t end = size_min(first + ROWS_PER_CARRY, rows);
        WideBits sums[MOST_CHAINS][2] = { { { 0 } } };
        for (size_t row = first; row < end; row++) {
#pragma GCC unroll 6
            for (size_t i = 0; i < chains; i++) {
                Wide term = wide_load(terms + place_of(i, stride) + row * LANE_GROUP);
                Wide coarse = powers[i] * COARSE, shifted = term + coarse;
                sums[i][0] += (WideBits)shifted;
                if (is_precise) {
                    sums[i][1] += (WideBits)(term - (shifted - coarse) + powers[i] * FINE);
                }
            }
        }
#pragma GCC unroll 6
        for (size_t i = 0; i < chains; i++) {
            carry(&counts[i][0], sums[i][0], powers[i] * COARSE, end - first);
            carry(&counts[i][1], sums[i][1], powers[i] * FINE, end - first);
        }
    }
#pragma GCC unroll 6
    for (size_t i = 0; i < chains; i++) {
        Wide total = value_of(counts[i][0], powers[i] * 0x1p-50);
        wide_store(totals + place_of(i, LANE_GROUP),
                   is_precise ? total + value_of(counts[i][1], powers[i] * 0x1p-101) : total);
    }
    return true;
}

static bool total_precise(const double *terms, size_t rows, double totals[LANE_GROUP])
{
    bool is_finite = true;
    for (size_t part = 0; is_finite && part < LANE_GROUP; part += PARTS * WIDE) {
        is_finite = total_lanes(terms + part, rows, 1, true, totals + part);
    }
    return is_finite;
}

static bool total_vector(const double *terms, size_t rows, int dimensions,
                         double totals[][LANE_GROUP])
{
    bool is_finite = true;
    for (size_t part = 0; is_finite && part < LANE_GROUP; part += PARTS * WIDE) {
        double *to = (double *)totals + part;
        is_finite = dimensions == 3 ? total_lanes(terms + part, rows, 3, false, to)
                                    : total_lanes(terms + part, rows, 2, false, to);
    }
    return is_finite;
}

const TotalLoops WIDE_NAME(total_loops) = { total_precise, total_vector };
