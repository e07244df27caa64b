#include "sim/neighbors/list.h"
#include "sim/neighbors/period_wide.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Points and planes. */

/* Where each entry has `width` numbers. */
ALWAYS_INLINE const double *at_place(const double *numbers, size_t place, size_t width)
{
    return (const double *)((const char *)numbers +
                            place * (width * sizeof(double) / ENTRY_PLACES));
}

/* The couples at the first, third and so on of the places. */
ALWAYS_INLINE Wide load_couples(const double *plane, const uint32_t *places, size_t width)
{
#if defined(WIDE_AVX512)
    __m512d all = _mm512_castpd128_pd512(_mm_loadu_pd(at_place(plane, places[0], width)));
    all = _mm512_insertf64x2(all, _mm_loadu_pd(at_place(plane, places[2], width)), 1);
    all = _mm512_insertf64x2(all, _mm_loadu_pd(at_place(plane, places[4], width)), 2);
    return _mm512_insertf64x2(all, _mm_loadu_pd(at_place(plane, places[6], width)), 3);
#elif defined(WIDE_AVX2)
    return _mm256_loadu2_m128d(at_place(plane, places[2], width),
                               at_place(plane, places[0], width));
#else
    return wide_load(at_place(plane, places[0], width));
#endif
}

ALWAYS_INLINE void load_plane(const double *plane, const uint32_t *places, size_t width,
                              Wide both[2])
{
    Wide even = load_couples(plane, places, width), odd = load_couples(plane, places + 1, width);
#if defined(WIDE_X86)
    both[0] = WIDE_X86(unpacklo_pd)(even, odd);
    both[1] = WIDE_X86(unpackhi_pd)(even, odd);
#else
    both[0] = (Wide){ even[0], odd[0] };
    both[1] = (Wide){ even[1], odd[1] };
#endif
}

ALWAYS_INLINE void load_points(const double *points, const uint32_t *places, bool are_wide,
                               Wide out[4])
{
    if (!are_wide) {
        load_plane(points, places, 2, out);
        return;
    }
#if defined(WIDE_AVX512)
    /* Of the lanes 0 and 2, 1 and 3, 4 and 6, 5 and 7. */
    Wide two[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        const uint32_t *own = places + i + (i & 2);
        __m512d low = _mm512_castpd256_pd512(_mm256_loadu_pd(at_place(points, own[0], 4)));
        two[i] = _mm512_insertf64x4(low, _mm256_loadu_pd(at_place(points, own[2], 4)), 1);
    }
    Wide xz[2] = { _mm512_unpacklo_pd(two[0], two[1]), _mm512_unpacklo_pd(two[2], two[3]) };
    Wide yw[2] = { _mm512_unpackhi_pd(two[0], two[1]), _mm512_unpackhi_pd(two[2], two[3]) };
    out[0] = _mm512_shuffle_f64x2(xz[0], xz[1], 0x88);
    out[1] = _mm512_shuffle_f64x2(yw[0], yw[1], 0x88);
    out[2] = _mm512_shuffle_f64x2(xz[0], xz[1], 0xdd);
    out[3] = _mm512_shuffle_f64x2(yw[0], yw[1], 0xdd);
#else
    load_plane(points, places, 4, out);
    load_plane(points + 2, places, 4, out + 2);
#endif
}

#if WIDE == 8
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14
#define ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15
#define LOW_LANES 0, 8, 1, 9, 2, 10, 3, 11
#define HIGH_LANES 4, 12, 5, 13, 6, 14, 7, 15
#elif WIDE == 4
#define EVEN_LANES 0, 2, 4, 6
#define ODD_LANES 1, 3, 5, 7
#define LOW_LANES 0, 4, 1, 5
#define HIGH_LANES 2, 6, 3, 7
#else
#define EVEN_LANES 0, 2
#define ODD_LANES 1, 3
#define LOW_LANES 0, 2
#define HIGH_LANES 1, 3
#endif

ALWAYS_INLINE void unzip(Wide low, Wide high, Wide *even, Wide *odd)
{
    *even = __builtin_shufflevector(low, high, EVEN_LANES);
    *odd = __builtin_shufflevector(low, high, ODD_LANES);
}

ALWAYS_INLINE void zip(Wide even, Wide odd, Wide halves[2])
{
    halves[0] = __builtin_shufflevector(even, odd, LOW_LANES);
    halves[1] = __builtin_shufflevector(even, odd, HIGH_LANES);
}

/* Of the entries from this one on. */
ALWAYS_INLINE void load_adjacent(const double *points, size_t entry, bool are_wide, Wide at[4])
{
    if (!are_wide) {
        unzip(wide_load(points + 2 * entry), wide_load(points + 2 * entry + WIDE), at, at + 1);
        return;
    }
    Wide xz[2], yw[2];
    for (size_t i = 0; i < 2; i++) {
        const double *from = points + 4 * entry + 2 * i * WIDE;
        unzip(wide_load(from), wide_load(from + WIDE), xz + i, yw + i);
    }
    unzip(xz[0], xz[1], at, at + 2);
    unzip(yw[0], yw[1], at + 1, at + 3);
}

ALWAYS_INLINE void store_adjacent(double *points, size_t entry, bool are_wide, const Wide at[4])
{
    Wide all[4], xz[2], yw[2];
    if (!are_wide) {
        zip(at[0], at[1], all);
    } else {
        zip(at[0], at[2], xz);
        zip(at[1], at[3], yw);
        zip(xz[0], yw[0], all);
        zip(xz[1], yw[1], all + 2);
    }
    size_t width = are_wide ? 4 : 2;
#pragma GCC unroll 4
    for (size_t i = 0; i < width; i++) {
        wide_store(points + width * entry + i * WIDE, all[i]);
    }
}

static void gather(const double *plane, const uint32_t *rows, size_t count, double *first,
                   double *second)
{
    for (size_t lane = 0; lane < count * LANE_GROUP; lane += WIDE) {
        Wide both[2];
        load_plane(plane, rows + lane, 2, both);
        wide_store(first + lane, both[0]);
        wide_store(second + lane, both[1]);
    }
}

ALWAYS_INLINE Wide load_slots(const double *column, const uint32_t *slots)
{
#if WIDE == 8
    return (Wide){ column[slots[0]], column[slots[1]], column[slots[2]], column[slots[3]],
                   column[slots[4]], column[slots[5]], column[slots[6]], column[slots[7]] };
#elif WIDE == 4
    return (Wide){ column[slots[0]], column[slots[1]], column[slots[2]], column[slots[3]] };
#else
    return (Wide){ column[slots[0]], column[slots[1]] };
#endif
}

static void repeat(const NeighborChunk *chunk, const double *column, double *out)
{
    const GridEntries *targets = &chunk->list->targets.entries;
    uint32_t slots[LANE_GROUP], last = (uint32_t)chunk->list->query.own->slots - 1;
    for (size_t lane = 0; lane < LANE_GROUP; lane++) {
        slots[lane] = targets->slots[chunk->first + lane];
        slots[lane] = slots[lane] < last ? slots[lane] : last;
    }
    size_t lanes = size_min(chunk->row_count, BATCH_ROWS) * LANE_GROUP;
    for (size_t part = 0; part < LANE_GROUP; part += WIDE) {
        Wide values = load_slots(column, slots + part);
        for (size_t lane = part; lane < lanes; lane += LANE_GROUP) {
            wide_store(out + lane, values);
        }
    }
}

ALWAYS_INLINE size_t follow_in(const NeighborList *list, const NeighborSide *side,
                               const Bodies *bodies, size_t first, size_t end, double *moved,
                               int dimensions, bool are_wide)
{
    const Period period = list->grid.period;
    const NeighborQuery query = list->query;
    const GridEntries entries = side->entries;
    /* Then the entries have exactly the slots from 0 on. */
    bool all_live = bodies->living == bodies->slots && side->slots == entries.count &&
                    side->slots == bodies->slots;
    size_t living = 0;
    Wide most = { 0 };
    for (size_t entry = first; entry < end; entry += WIDE) {
        const uint32_t *slots = entries.slots + entry;
        uint32_t live_slots[WIDE];
        WideBits is_dead = { 0 };
        living += WIDE;
        if (!all_live || entry + WIDE > end) {
            for (size_t lane = 0; lane < WIDE; lane++) {
                bool is_live = entry + lane < end && bodies_is_live(bodies, slots[lane]);
                live_slots[lane] = is_live ? slots[lane] : 0;
                is_dead[lane] = is_live ? 0 : UINT64_MAX;
                living -= !is_live;
            }
            slots = live_slots;
        }
        Wide at[4], squared = { 0 };
#pragma GCC unroll 3
        for (int axis = 0; axis < dimensions; axis++) {
            Wide now = load_slots(bodies->columns[position_field(axis)].copy.items, slots);
            Wide offset = now - period.min.axis[axis], size = period_size(&period, axis);
            if (period.size.axis[axis] > 0 && wide_any((offset < 0) | (offset >= size))) {
                for (size_t lane = 0; lane < WIDE; lane++) {
                    now[lane] = period_fold(&period, axis, now[lane]);
                }
            }
            at[axis] = (Wide)((WideBits)now | is_dead);
            Wide way = shorter_way(at[axis] - wide_load(entries.position[axis] + entry), size);
            squared += way * way;
        }
        most = wide_max(most, squared);
#pragma GCC unroll 2
        for (int i = dimensions; are_wide && i < 4; i++) {
            const double *column = bodies == query.other ? query.carried[i - dimensions] : NULL;
            at[i] = column ? load_slots(column, slots) : wide_all(0);
        }
        store_adjacent(side->points, entry, are_wide, at);
    }
    *moved = 0;
    for (size_t lane = 0; lane < WIDE; lane++) {
        *moved = most[lane] > *moved ? most[lane] : *moved;
    }
    return living;
}

static size_t follow(const NeighborList *list, const NeighborSide *side, const Bodies *bodies,
                     size_t first, size_t end, double *moved)
{
    return list->grid.dimensions == 3 ? follow_in(list, side, bodies, first, end, moved, 3, true)
           : neighbors_are_wide(list) ? follow_in(list, side, bodies, first, end, moved, 2, true)
                                      : follow_in(list, side, bodies, first, end, moved, 2, false);
}

static void carry(const NeighborList *list, size_t first, size_t end)
{
    const uint32_t *slots = list->sources.entries.slots;
    size_t last = list->query.other->slots - 1;
    for (int i = 0; i < 2 && list->query.carried[i]; i++) {
        const double *column = list->query.carried[i];
        double *to = list->sources.points + list->grid.dimensions + i;
#pragma GCC unroll 4
        for (size_t entry = first; entry < end; entry++) {
            to[4 * entry] = column[size_min(slots[entry], last)];
        }
    }
}

/* Separations. */

/* The rows are read in bursts, which the processor's own prefetching does not keep ahead of. */
enum { ROWS_AHEAD = 48 };

/* `wraps` has a bit for each axis along which a neighbour may be beyond a face. */
ALWAYS_INLINE void measure_lanes(const NeighborChunk *chunk, size_t row, size_t count, size_t part,
                                 const Wide at[4], Separations *out, int dimensions, int carries,
                                 unsigned wraps)
{
    const NeighborList *list = chunk->list;
    const double *points = list->sources.points;
    const uint32_t *rows = chunk->rows + row * LANE_GROUP;
    Wide range = wide_all(list->query.range), sizes[3];
    for (int axis = 0; wraps && axis < dimensions; axis++) {
        sizes[axis] = period_size(&list->grid.period, axis);
    }
    for (size_t lane = part; lane < count * LANE_GROUP; lane += LANE_GROUP) {
        Wide other[4], squared;
        __builtin_prefetch((const char *)(rows + lane) + ROWS_AHEAD * LANE_GROUP * sizeof *rows);
        load_points(points, rows + lane, dimensions == 3 || carries, other);
#pragma GCC unroll 2
        for (int i = dimensions; i < dimensions + carries; i++) {
            wide_store(out->apart[i] + lane, other[i]);
            wide_store(out->own[i - dimensions] + lane, at[i]);
        }
#pragma GCC unroll 3
        for (int axis = 0; axis < dimensions; axis++) {
            Wide apart = other[axis] - at[axis];
            if (wraps >> axis & 1) {
                apart = wide_select(wide_abs(apart) > sizes[axis] * 0.5,
                                    apart - wide_copysign(sizes[axis], apart), apart);
            }
            wide_store(out->apart[axis] + lane, apart);
            squared = axis == 0 ? apart * apart : squared + apart * apart;
        }
        wide_store(out->distance + lane, wide_min(range, wide_sqrt(squared)));
    }
}

/* A target that is out of reach of a face has no neighbour beyond it. */
ALWAYS_INLINE void measure_in(const NeighborChunk *chunk, size_t row, size_t count,
                              Separations *out, int dimensions, int carries)
{
    const NeighborList *list = chunk->list;
    for (size_t part = 0; part < LANE_GROUP; part += WIDE) {
        Wide at[4];
        load_adjacent(list->targets.points, chunk->first + part, dimensions == 3 || carries, at);
        unsigned wraps = 0;
#pragma GCC unroll 3
        for (int axis = 0; axis < dimensions; axis++) {
            double half = list->grid.period.size.axis[axis] / 2;
            Wide off_center = wide_abs(at[axis] - list->grid.period.min.axis[axis] - half);
            wraps |= (unsigned)(half > 0 && wide_any(off_center > half - list->search_reach))
                     << axis;
        }
        if (wraps) {
            measure_lanes(chunk, row, count, part, at, out, dimensions, carries, wraps);
        } else {
            measure_lanes(chunk, row, count, part, at, out, dimensions, carries, 0);
        }
    }
}

static void measure(const NeighborChunk *chunk, size_t row, size_t count, Separations *out)
{
    const double *const *carried = chunk->list->query.carried;
    if (chunk->list->grid.dimensions == 3) {
        carried[0] ? measure_in(chunk, row, count, out, 3, 1)
                   : measure_in(chunk, row, count, out, 3, 0);
    } else if (carried[1]) {
        measure_in(chunk, row, count, out, 2, 2);
    } else {
        carried[0] ? measure_in(chunk, row, count, out, 2, 1)
                   : measure_in(chunk, row, count, out, 2, 0);
    }
}

/* Transposes squares of four. */
static void interleave(uint32_t *const found[LANE_GROUP], size_t row_count, uint32_t *rows)
{
    typedef uint32_t Four __attribute__((vector_size(16), aligned(4)));
    for (size_t row = 0; row < row_count; row += 4) {
        for (size_t lane = 0; lane < LANE_GROUP; lane += 4) {
            Four a = *(Four *)(found[lane] + row), b = *(Four *)(found[lane + 1] + row);
            Four c = *(Four *)(found[lane + 2] + row), d = *(Four *)(found[lane + 3] + row);
            Four halves[4] = { __builtin_shufflevector(a, b, 0, 4, 1, 5),
                               __builtin_shufflevector(c, d, 0, 4, 1, 5),
                               __builtin_shufflevector(a, b, 2, 6, 3, 7),
                               __builtin_shufflevector(c, d, 2, 6, 3, 7) };
            Four *out = (Four *)(rows + row * LANE_GROUP + lane);
            out[0] = __builtin_shufflevector(halves[0], halves[1], 0, 1, 4, 5);
            out[2] = __builtin_shufflevector(halves[0], halves[1], 2, 3, 6, 7);
            out[4] = __builtin_shufflevector(halves[2], halves[3], 0, 1, 4, 5);
            out[6] = __builtin_shufflevector(halves[2], halves[3], 2, 3, 6, 7);
        }
    }
}

const NeighborLoops
    WIDE_NAME(neighbor_loops) = { follow, carry, interleave, measure, gather, repeat };
