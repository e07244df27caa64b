#include "sim/neighbors/bodies.h"
#include "sim/neighbors/grid.h"
#include "sim/neighbors/period_wide.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

static void span(const GridEntries *entries, int axis, double ends[2])
{
    const double *position = entries->position[axis];
    Wide low = wide_all(INFINITY), high = -low;
    size_t i = 0;
    for (; i + WIDE <= entries->count; i += WIDE) {
        low = wide_min(low, wide_load(position + i));
        high = wide_max(high, wide_load(position + i));
    }
    for (; i < entries->count; i++) {
        low = wide_min(low, wide_all(position[i]));
        high = wide_max(high, wide_all(position[i]));
    }
    for (size_t half = WIDE / 2; half > 0; half /= 2) {
        low = wide_min(low, wide_swap(low, half));
        high = wide_max(high, wide_swap(high, half));
    }
    ends[0] = low[0], ends[1] = high[0];
}

static void locate(const Grid *grid, int axis, GridEntries *entries)
{
    GridAxis layout = grid->axes[axis];
    double size = grid->period.size.axis[axis], *position = entries->position[axis];
    double *keys = (double *)entries->keys;
    for (size_t i = 0, count = entries->count; i < count; i += WIDE) {
        Wide offset = wide_load(position + i) - layout.origin;
        if (size > 0 && wide_any((offset < 0) | (offset >= size))) {
            for (size_t lane = i; lane < i + WIDE; lane++) {
                position[lane] = period_fold(&grid->period, axis, position[lane]);
            }
            offset = wide_load(position + i) - layout.origin;
        }
        Wide cell = wide_min(wide_all((double)(layout.cells - 1)),
                             wide_max(wide_all(0), offset * layout.scale));
        WideBits key = wide_whole_bits(wide_floor(cell)) + (uint64_t)layout.reach;
        wide_store(keys + i, (Wide)(axis == 0 ? key
                                              : key * (uint64_t)layout.stride +
                                                    (WideBits)wide_load(keys + i)));
    }
}

/* Nine rows of cells, each in two parts where it wraps; and the target splits its own. */
enum { MOST_RUNS = 19 };

typedef struct {
    uint32_t begin, end;
} Run;

/* The entries of the cells around one target. */
typedef struct {
    Run runs[MOST_RUNS];
    size_t count, candidates;
    bool wraps;
} Stencil;

ALWAYS_INLINE Run run_of(const GridEntries *sources, int64_t first, int64_t last, size_t *guess)
{
    if (sources->starts) {
        return (Run){ sources->starts[first], sources->starts[last + 1] };
    }
    *guess = grid_search(sources, first, *guess);
    return (Run){ (uint32_t)*guess, (uint32_t)grid_search(sources, last + 1, *guess) };
}

ALWAYS_INLINE void add_run(Stencil *stencil, Run run)
{
    stencil->runs[stencil->count] = run;
    stencil->count += run.end > run.begin;
    stencil->candidates += run.end - run.begin;
}

/* Without the target itself. */
ALWAYS_INLINE void add_cells(Stencil *stencil, Run run, size_t self)
{
    if (self - run.begin < run.end - run.begin) {
        add_run(stencil, (Run){ (uint32_t)self + 1, run.end });
        run.end = (uint32_t)self;
    }
    add_run(stencil, run);
}

/* With `is_half`, only those that lie ahead. */
ALWAYS_INLINE void list_runs(const GridSearch *search, size_t target, Stencil *stencil,
                             size_t guesses[9], int dimensions, bool is_half)
{
    const Grid *grid = search->grid;
    const GridEntries *sources = search->sources;
    size_t self = search->targets == sources && !is_half ? target : SIZE_MAX;
    int64_t key = search->targets->keys[target], reach = grid->axes[0].reach;
    /* To the cells before and after along each axis; along x, what wrapping adds at each end. */
    int64_t steps[3][3] = { { 0 } }, around = 0, beyond = 0;
    stencil->count = stencil->candidates = 0;
    stencil->wraps = false;
#pragma GCC unroll 3
    for (int axis = 0; axis < dimensions; axis++) {
        const GridAxis *layout = &grid->axes[axis];
        steps[axis][0] = -layout->stride, steps[axis][2] = layout->stride;
        if (grid->period.size.axis[axis] > 0) {
            int64_t cell = grid_cell(layout, search->targets->position[axis][target]);
            int side = (cell >= layout->cells - layout->reach) - (cell < layout->reach);
            stencil->wraps |= side != 0 || layout->reach == 0;
            steps[axis][1 + side] -= side * layout->cells * layout->stride;
            if (axis == 0 && side != 0) {
                around = side < 0 ? layout->cells - reach : -cell;
                beyond = side < 0 ? reach - cell : cell + reach + 1 - layout->cells;
            }
        }
    }
    int64_t reach_y = grid->axes[1].reach, reach_z = dimensions == 3 ? grid->axes[2].reach : 0;
    for (int64_t z = is_half ? 1 : 1 - reach_z; z <= 1 + reach_z; z++) {
        for (int64_t y = is_half && z == 1 ? 1 : 1 - reach_y; y <= 1 + reach_y; y++) {
            int64_t middle = key + steps[1][y] + steps[2][z];
            bool is_own = is_half && y == 1 && z == 1;
            Run run = run_of(sources, middle - reach, middle + reach, &guesses[3 * z + y]);
            add_cells(stencil, (Run){ is_own ? (uint32_t)target + 1 : run.begin, run.end }, self);
            if (beyond > 0 && !(is_own && around > 0)) {
                add_run(stencil, run_of(sources, middle + around, middle + around + beyond - 1,
                                        &(size_t){ 0 }));
            }
        }
    }
}

typedef uint32_t Places __attribute__((vector_size(LANE_GROUP * sizeof(uint32_t))));

ALWAYS_INLINE size_t count_bits(unsigned bits)
{
    return WIDE == 2 ? bits - (bits >> 1) : (size_t)__builtin_popcount(bits);
}

/* Of a vector's entries. */
typedef uint32_t WidePlaces __attribute__((vector_size((WIDE == 8 ? 8 : 4) * sizeof(uint32_t))));

_Static_assert(ENTRY_PLACES == 4, "append's tables count in fours");

/* Writes the places of the entries whose bits are set. All of `first` is the first entry's. */
ALWAYS_INLINE void append(uint32_t *to, WidePlaces first, unsigned bits)
{
#if defined(WIDE_AVX512)
    __m256i places = (__m256i)(first + (WidePlaces){ 0, 4, 8, 12, 16, 20, 24, 28 });
    _mm256_storeu_si256((void *)to, _mm256_mask_compress_epi32(places, (__mmask8)bits, places));
#else
    static const WidePlaces packed[16] = {
        { 0 },     { 0 },        { 4 },        { 0, 4 },        { 8 },     { 0, 8 },
        { 4, 8 },  { 0, 4, 8 },  { 12 },       { 0, 12 },       { 4, 12 }, { 0, 4, 12 },
        { 8, 12 }, { 0, 8, 12 }, { 4, 8, 12 }, { 0, 4, 8, 12 },
    };
    WidePlaces places = packed[bits] + first;
    memcpy(to, &places, sizeof places);
#endif
}

ALWAYS_INLINE unsigned where_less(Wide a, Wide b)
{
#if defined(WIDE_AVX512)
    return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
#else
    return wide_mask_bits(a < b);
#endif
}

/* One target, ready to be held against many sources. */
typedef struct {
    const double *sources[3], *radii;
    Wide at[3], sizes[3], radius;
} Test;

ALWAYS_INLINE Test open_test(const Grid *grid, const GridEntries *sources, double radius,
                             int dimensions)
{
    Test test = { .radii = sources->radii, .radius = wide_all(radius) };
#pragma GCC unroll 3
    for (int axis = 0; axis < dimensions; axis++) {
        test.sources[axis] = sources->position[axis];
        test.sizes[axis] = period_size(&grid->period, axis);
    }
    return test;
}

ALWAYS_INLINE void aim_test(Test *test, const GridEntries *targets, size_t target, int dimensions)
{
#pragma GCC unroll 3
    for (int axis = 0; axis < dimensions; axis++) {
        test->at[axis] = wide_all(targets->position[axis][target]);
    }
}

/* Appends those of a run that are within the radius, and their own if they are spheres. It stops
 * once there are `most`, and gives the new count. An empty run is tested too, since that costs less
 * than a branch that is guessed wrong. */
ALWAYS_INLINE size_t test_run(const Test *test, Run run, uint32_t *found, size_t count, size_t most,
                              int dimensions, bool wraps, bool are_spheres)
{
    size_t entry = run.begin;
    WidePlaces place = (WidePlaces){ 0 } + ENTRY_PLACES * run.begin;
    unsigned bits;
    do {
        Wide squared,
            reach = are_spheres ? test->radius + wide_load(test->radii + entry) : test->radius;
#pragma GCC unroll 3
        for (int axis = 0; axis < dimensions; axis++) {
            Wide apart = wide_load(test->sources[axis] + entry) - test->at[axis];
            apart = wraps ? shorter_way(apart, test->sizes[axis]) : apart;
            squared = axis == 0 ? apart * apart : squared + apart * apart;
        }
        bits = where_less(squared, reach * reach);
        append(found + count, place, bits);
        count += count_bits(bits);
        place += ENTRY_PLACES * WIDE;
    } while ((entry += WIDE) < run.end && (most == SIZE_MAX || count < most));
    /* The last vector may have reached beyond the run. */
    count -= count_bits(bits >> size_min(run.end + WIDE - entry, WIDE));
    return size_min(count, most);
}

ALWAYS_INLINE size_t test_stencil(const Test *test, const Stencil *stencil, uint32_t *found,
                                  size_t most, int dimensions, bool wraps, bool are_spheres)
{
    size_t count = 0;
    for (const Run *run = stencil->runs, *last = run + stencil->count; run < last; run++) {
        count = test_run(test, *run, found, count, most, dimensions, wraps, are_spheres);
    }
    return count;
}

ALWAYS_INLINE size_t find_in_range_in(const GridSearch *search, size_t first, Arena *arena,
                                      uint32_t *found[LANE_GROUP], int dimensions)
{
    Stencil stencils[LANE_GROUP];
    size_t targets = size_min(search->targets->count - first, LANE_GROUP);
    size_t guesses[9] = { 0 }, counts[LANE_GROUP] = { 0 }, room = 0, rows = 0;
    for (size_t lane = 0; lane < targets; lane++) {
        list_runs(search, first + lane, &stencils[lane], guesses, dimensions, false);
        room = size_max(room, stencils[lane].candidates);
    }
    room += (size_t)2 * LANE_GROUP;
    uint32_t *memory = scratch_take(arena, room * LANE_GROUP, sizeof *memory);
    if (!memory) {
        return SIZE_MAX;
    }
    Test test = open_test(search->grid, search->sources, search->range, dimensions);
    for (size_t lane = 0; lane < targets; lane++) {
        aim_test(&test, search->targets, first + lane, dimensions);
        const Stencil *stencil = &stencils[lane];
        uint32_t *own = memory + lane * room;
        counts[lane] = stencil->wraps
                           ? test_stencil(&test, stencil, own, SIZE_MAX, dimensions, true, false)
                           : test_stencil(&test, stencil, own, SIZE_MAX, dimensions, false, false);
        rows = size_max(rows, counts[lane]);
    }
    Places padding = (Places){ 0 } + (uint32_t)(ENTRY_PLACES * search->sources->count);
    for (size_t lane = 0; lane < LANE_GROUP; lane++) {
        found[lane] = memory + lane * room;
        for (size_t row = counts[lane]; row <= rows; row += LANE_GROUP) {
            memcpy(found[lane] + row, &padding, sizeof padding);
        }
    }
    return rows;
}

static size_t find_in_range(const GridSearch *search, size_t first, Arena *arena,
                            uint32_t *found[LANE_GROUP])
{
    return search->grid->dimensions == 3 ? find_in_range_in(search, first, arena, found, 3)
                                         : find_in_range_in(search, first, arena, found, 2);
}

/* Whether the cells around it are simply those beside it in a table. */
ALWAYS_INLINE bool is_plain(const Grid *grid, const GridEntries *entries, size_t entry,
                            int dimensions)
{
    bool is_inner = entries->starts != NULL;
#pragma GCC unroll 3
    for (int axis = 0; axis < dimensions; axis++) {
        const GridAxis *layout = &grid->axes[axis];
        double cell = (entries->position[axis][entry] - layout->origin) * layout->scale;
        is_inner &=
            layout->reach > 0 &&
            (grid->period.size.axis[axis] == 0 ||
             (cell >= (double)layout->reach && cell < (double)(layout->cells - layout->reach)));
    }
    return is_inner;
}

/* The half stencil of such an entry. */
ALWAYS_INLINE size_t test_ahead(const Test *test, const Grid *grid, const GridEntries *spheres,
                                size_t entry, uint32_t *found, size_t most, int dimensions)
{
    const uint32_t *starts = spheres->starts + spheres->keys[entry];
    int64_t row = grid->axes[1].stride, layer = grid->axes[2].stride;
    const int64_t rows[] = { 0, row, layer - row, layer, layer + row };
    size_t count = 0, row_count = dimensions == 3 ? 5 : 2;
#pragma GCC unroll 5
    for (size_t i = 0; i < row_count; i++) {
        Run run = { i == 0 ? (uint32_t)entry + 1 : starts[rows[i] - GRID_FINE],
                    starts[rows[i] + GRID_FINE + 1] };
        count = test_run(test, run, found, count, most, dimensions, false, true);
    }
    return count;
}

ALWAYS_INLINE size_t find_overlaps_in(const Grid *given, const GridEntries *entries, size_t first,
                                      size_t end, size_t most, uint32_t *found[2], int dimensions)
{
    /* No store can change these copies. */
    const Grid grid = *given;
    const GridEntries spheres = *entries;
    uint32_t *own = found[0], *others = found[1];
    Test test = open_test(&grid, &spheres, 0, dimensions);
    size_t guesses[9] = { 0 }, total = 0;
    for (size_t entry = first; entry < end; entry++) {
        aim_test(&test, &spheres, entry, dimensions);
        test.radius = wide_all(spheres.radii[entry]);
        size_t count;
        if (is_plain(&grid, &spheres, entry, dimensions)) {
            count = test_ahead(&test, &grid, &spheres, entry, others + total, most, dimensions);
        } else {
            Stencil stencil;
            list_runs(&(GridSearch){ given, entries, entries, 0 }, entry, &stencil, guesses,
                      dimensions, true);
            count = test_stencil(&test, &stencil, others + total, most, dimensions, true, true);
        }
        Places place = (Places){ 0 } + (uint32_t)(ENTRY_PLACES * entry);
        size_t done = 0;
        do {
            memcpy(own + total + done, &place, sizeof place);
        } while ((done += LANE_GROUP) < count);
        total += count;
    }
    return total;
}

static size_t find_overlaps(const Grid *grid, const GridEntries *spheres, size_t first, size_t end,
                            size_t most, uint32_t *found[2])
{
    return grid->dimensions == 3 ? find_overlaps_in(grid, spheres, first, end, most, found, 3)
                                 : find_overlaps_in(grid, spheres, first, end, most, found, 2);
}

/* Cells along an axis. In a periodic box they may go on from the first after the last. */
typedef struct {
    int64_t first, count;
} Cells;

ALWAYS_INLINE Cells cells_around(const Grid *grid, int axis, double at, double reach)
{
    const GridAxis *layout = &grid->axes[axis];
    if (grid->period.size.axis[axis] == 0) {
        int64_t first = grid_cell(layout, at - reach);
        return (Cells){ first, grid_cell(layout, at + reach) - first + 1 };
    }
    double low = floor((at - reach - layout->origin) * layout->scale);
    double count = floor((at + reach - layout->origin) * layout->scale) - low + 1;
    return count < (double)layout->cells
               ? (Cells){ (int64_t)low + (low < 0 ? layout->cells : 0), (int64_t)count }
               : (Cells){ 0, layout->cells };
}

ALWAYS_INLINE int64_t key_along(const GridAxis *layout, int64_t cell)
{
    return (cell - (cell >= layout->cells ? layout->cells : 0) + layout->reach) * layout->stride;
}

ALWAYS_INLINE size_t find_around_in(const Grid *grid, const GridEntries *spheres, double greatest,
                                    const Vec3 *center, double radius, size_t most, uint32_t *found,
                                    int dimensions)
{
    Test test = open_test(grid, spheres, radius, dimensions);
    Cells cells[3] = { [2] = { 0, 1 } };
#pragma GCC unroll 3
    for (int axis = 0; axis < dimensions; axis++) {
        double at = period_fold(&grid->period, axis, center->axis[axis]);
        test.at[axis] = wide_all(at);
        cells[axis] = cells_around(grid, axis, at, (radius + greatest) * (1 + 1e-6));
    }
    if (cells[1].count * cells[2].count * LANE_GROUP >= (int64_t)spheres->count) {
        return test_run(&test, (Run){ 0, (uint32_t)spheres->count }, found, 0, most, dimensions,
                        true, true);
    }
    int64_t beyond = cells[0].first + cells[0].count - grid->axes[0].cells;
    int64_t last = cells[0].first + cells[0].count - 1 - (beyond > 0 ? beyond : 0);
    size_t count = 0, guess = 0;
    for (int64_t z = cells[2].first; z < cells[2].first + cells[2].count; z++) {
        for (int64_t y = cells[1].first; y < cells[1].first + cells[1].count; y++) {
            int64_t row = grid->axes[0].reach + key_along(&grid->axes[1], y) +
                          (dimensions == 3 ? key_along(&grid->axes[2], z) : 0);
            if (beyond > 0) {
                count = test_run(&test, run_of(spheres, row, row + beyond - 1, &guess), found,
                                 count, most, dimensions, true, true);
            }
            count = test_run(&test, run_of(spheres, row + cells[0].first, row + last, &guess),
                             found, count, most, dimensions, true, true);
        }
    }
    return count;
}

static size_t find_around(const Grid *grid, const GridEntries *spheres, double greatest,
                          const Vec3 *center, double radius, size_t most, uint32_t *found)
{
    return grid->dimensions == 3
               ? find_around_in(grid, spheres, greatest, center, radius, most, found, 3)
               : find_around_in(grid, spheres, greatest, center, radius, most, found, 2);
}

const GridLoops WIDE_NAME(grid_loops) = { span, locate, find_in_range, find_overlaps, find_around };
