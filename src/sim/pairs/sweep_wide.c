/* Tests a vector of candidates at a time, and packs those in range into the batch. */
#include "base/wide.h"
#include "sim/pairs/sweep.h"

enum { MOST_ROWS = 9 };

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Moves the lanes whose bits are set to the front, in order. */
ALWAYS_INLINE Wide pack(Wide values, unsigned bits)
{
#if defined(WIDE_AVX512)
    return _mm512_mask_compress_pd(values, (__mmask8)bits, values);
#elif defined(WIDE_AVX2)
#define LANES(a, b, c)                                                         \
    {                                                                          \
        2 * (a), 2 * (a) + 1, 2 * (b), 2 * (b) + 1, 2 * (c), 2 * (c) + 1, 6, 7 \
    }
    static const int32_t orders[16][8] = {
        LANES(0, 0, 0), LANES(0, 0, 0), LANES(1, 0, 0), LANES(0, 1, 0),
        LANES(2, 0, 0), LANES(0, 2, 0), LANES(1, 2, 0), LANES(0, 1, 2),
        LANES(3, 0, 0), LANES(0, 3, 0), LANES(1, 3, 0), LANES(0, 1, 3),
        LANES(2, 3, 0), LANES(0, 2, 3), LANES(1, 2, 3), LANES(0, 1, 2),
    };
    __m256i order = _mm256_loadu_si256((const void *)orders[bits]);
    return (Wide)_mm256_permutevar8x32_ps((__m256)values, order);
#else
    return (Wide){ values[bits == 2], values[1] };
#endif
}

ALWAYS_INLINE unsigned where_between(Wide values, Wide low, Wide high)
{
#if defined(WIDE_AVX512)
    return _mm512_mask_cmp_pd_mask(_mm512_cmp_pd_mask(low, values, _CMP_LT_OQ), values, high,
                                   _CMP_LT_OQ);
#else
    return wide_mask_bits((low < values) & (values < high));
#endif
}

ALWAYS_INLINE size_t count_bits(unsigned bits)
{
    return WIDE == 2 ? bits - (bits >> 1) : (size_t)__builtin_popcount(bits);
}

/* The steps from a key to the middles of the rows around it. Within one group only the rows
 * ahead are wanted, of which the first is the entry's own. */
static size_t list_rows(const Grid *grid, bool only_ahead, int64_t rows[MOST_ROWS])
{
    size_t count = 0;
    for (int z = 2 - grid->dimensions; z <= grid->dimensions - 2; z++) {
        for (int y = -1; y <= 1; y++) {
            rows[count] = z * grid->axes[2].stride + y * grid->axes[1].stride;
            count += !only_ahead || rows[count] >= 0;
        }
    }
    return count;
}

ALWAYS_INLINE void search(PairBatch *batch, size_t begin, size_t end, bool has_z)
{
    static const uint64_t counting[LANE_GROUP] = { 0, 1, 2, 3, 4, 5, 6, 7 };
    const Sweep *sweep = batch->sweep;
    const Grid *grid = &sweep->grid;
    const GridEntries targets = sweep->targets, sources = grid->entries;
    bool is_own = sweep->own == sweep->other;
    int64_t rows[MOST_ROWS];
    size_t row_count = list_rows(grid, is_own, rows), guesses[MOST_ROWS] = { 0 }, count = 0;
    Wide least = wide_all(sweep->skips_coincident ? 0 : -1);
    Wide most = wide_all(sweep->range * sweep->range);
    WideBits lanes;
    memcpy(&lanes, counting, sizeof lanes);
    for (size_t a = begin; a < end; a++) {
        if (targets.slots[a] & GRID_IMAGE) {
            continue;
        }
        Wide x = wide_all(targets.position[0][a]), y = wide_all(targets.position[1][a]);
        Wide z = wide_all(has_z ? targets.position[2][a] : 0);
        for (size_t row = 0; row < row_count; row++) {
            int64_t key = targets.keys[a] + rows[row];
            size_t b = is_own && row == 0 ? a + 1 : grid_start(grid, key - GRID_FINE, guesses[row]);
            size_t stop = grid_start(grid, key + GRID_FINE + 1, b);
            for (guesses[row] = b; b < stop; b += WIDE) {
                Wide dx = wide_load(sources.position[0] + b) - x;
                Wide dy = wide_load(sources.position[1] + b) - y;
                Wide dz = has_z ? wide_load(sources.position[2] + b) - z : z;
                Wide squared = has_z ? dx * dx + dy * dy + dz * dz : dx * dx + dy * dy;
                unsigned bits =
                    where_between(squared, least, most) & ((1U << size_min(stop - b, WIDE)) - 1);
                wide_store((double *)batch->a + count, (Wide)((WideBits){ 0 } + a));
                wide_store((double *)batch->b + count, pack((Wide)(lanes + b), bits));
                wide_store(batch->apart[0] + count, pack(dx, bits));
                wide_store(batch->apart[1] + count, pack(dy, bits));
                if (has_z) {
                    wide_store(batch->apart[2] + count, pack(dz, bits));
                }
                wide_store(batch->distance + count, pack(squared, bits));
                count += count_bits(bits);
                count = count >= BLOCK_LANES ? sweep_flush(batch, count) : count;
            }
        }
    }
    sweep_flush(batch, count);
}

static void search_2d(PairBatch *batch, size_t begin, size_t end)
{
    search(batch, begin, end, false);
}

static void search_3d(PairBatch *batch, size_t begin, size_t end)
{
    search(batch, begin, end, true);
}

const SweepLoops WIDE_NAME(sweep_loops) = { { search_2d, search_3d } };
