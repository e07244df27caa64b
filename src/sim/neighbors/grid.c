#include "sim/neighbors/grid.h"

#include "sim/neighbors/bodies.h"
#include "sim/world.h"

#include <stdlib.h>

enum {
    /* For each entry. A table of more cells than the first is slow, and beyond the second there is
     * none. */
    USUAL_CELLS = 4,
    MOST_CELLS = 16,
    /* The number in a widened cell, as its entries see it on average. */
    MOST_IN_WIDE_CELL = 3,
    MOST_WIDENINGS = 32,
    LEAST_TABLE = 256,
    RADIX_BITS = 11,
    SAMPLES = 63,
    TASK_ENTRIES = 8192
};

/* Cells are wider than they need be by more than a coordinate's rounding can amount to. */
#define CELL_SLACK (1 + 1e-6)

/* The span of all but a few. */
static void find_crowd(const GridEntries *points, int axis, double ends[2])
{
    double samples[SAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < points->count; i += divide_up(points->count, SAMPLES)) {
        samples[count++] = points->position[axis][i];
    }
    qsort(samples, count, sizeof *samples, compare_doubles);
    ends[0] = samples[count / 16], ends[1] = samples[count - 1 - count / 16];
}

/* If the keys cannot span them all, those far from the crowd share the outermost cells. */
static GridAxis lay_axis(const Grid *grid, const GridEntries *points, int axis,
                         const double ends[2], double range)
{
    double most = grid->dimensions == 3 ? 0x1p20 : 0x1p28, size = grid->period.size.axis[axis];
    int64_t reach = axis == 0 ? GRID_FINE : 1;
    double scale = (double)reach / CELL_SLACK / fmax(range, 1e-300);
    if (size > 0) {
        double cells = fmin(floor(size * scale), most), origin = grid->period.min.axis[axis];
        return cells > 2 * (double)reach
                   ? (GridAxis){ origin, cells / size, (int64_t)cells, reach, 0 }
                   : (GridAxis){ .origin = origin, .cells = 1 };
    }
    double low = ends[0], cells = floor((ends[1] - low) * scale) + 1;
    if (cells > most) {
        double crowd[2];
        find_crowd(points, axis, crowd);
        scale = fmin(scale, most / 4 / (crowd[1] - crowd[0]));
        low = fmax(low, (crowd[0] + crowd[1]) / 2 - most / 2 / scale);
    }
    return (GridAxis){ low, scale, (int64_t)clamp(cells, 1, most), cells > 1 ? reach : 0, 0 };
}

static void lay(Grid *grid, const GridEntries *points, double ends[3][2], double range)
{
    grid->cells = 1;
    for (int axis = 0; axis < (grid->dimensions == 3 ? 3 : 2); axis++) {
        grid->axes[axis] = lay_axis(grid, points, axis, ends[axis], range);
        grid->axes[axis].stride = grid->cells;
        grid->cells *= grid->axes[axis].cells + 2 * grid->axes[axis].reach;
    }
}

static bool has_fewer_cells(const Grid *grid, size_t count, size_t each)
{
    return (uint64_t)grid->cells <= (uint64_t)each * count + LEAST_TABLE;
}

static void *take_column(size_t count, size_t size, Arena *arena, bool *has_memory)
{
    char *column = scratch_take(arena, count, size);
    *has_memory &= column != NULL;
    if (column) {
        memset(column + count * size, 0, LANE_GROUP * size);
    }
    return column;
}

bool grid_take_entries(GridEntries *entries, size_t count, int dimensions, bool has_radii,
                       Arena *arena)
{
    bool has_memory = count < MOST_ENTRIES;
    *entries = (GridEntries){ .count = count };
    entries->slots = take_column(count, sizeof *entries->slots, arena, &has_memory);
    entries->keys = take_column(count, sizeof *entries->keys, arena, &has_memory);
    entries->radii = has_radii ? take_column(count, sizeof(double), arena, &has_memory) : NULL;
    for (int axis = 0; axis < dimensions; axis++) {
        entries->position[axis] = take_column(count, sizeof(double), arena, &has_memory);
    }
    return has_memory;
}

typedef struct {
    int dimensions;
    GridEntries located, sorted;
    uint32_t *order;
    uint64_t crowding; /* the sum of the squares of the cells' counts */
} Sorting;

/* One stable pass over a digit of the keys. `starts` has two entries more than there are digits,
 * and is left with where each digit begins. Without `from`, the entries come as they are. */
static inline void sort_digit(Sorting *sorting, const uint32_t *from, int shift, int64_t mask,
                              uint32_t *starts, size_t digits)
{
    size_t count = sorting->located.count;
    const int64_t *keys = sorting->located.keys;
    uint32_t *order = sorting->order;
    memset(starts, 0, (digits + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        starts[(keys[i] >> shift & mask) + 2]++;
    }
    uint32_t before = 0;
    uint64_t crowding = 0;
    for (size_t digit = 2; digit < digits + 2; digit++) {
        crowding += (uint64_t)starts[digit] * starts[digit];
        starts[digit] = before += starts[digit];
    }
    sorting->crowding = crowding;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = from ? from[i] : (uint32_t)i;
        order[starts[(keys[index] >> shift & mask) + 1]++] = index;
    }
}

static bool sort(Sorting *sorting, const Grid *grid, Arena *arena, Arena *scratch)
{
    for (int axis = 0; axis < grid->dimensions; axis++) {
        WIDE_CHOOSE(grid_loops)->locate(grid, axis, &sorting->located);
    }
    size_t count = sorting->located.count;
    int64_t cells = grid->cells;
    bool is_dense = has_fewer_cells(grid, count, MOST_CELLS);
    size_t digits = is_dense ? (size_t)cells : 1U << RADIX_BITS;
    uint32_t *starts = scratch_take(is_dense ? arena : scratch, digits + 2, sizeof *starts);
    uint32_t *spare = scratch_take(scratch, is_dense ? 0 : count, sizeof *spare);
    sorting->order = scratch_take(scratch, count, sizeof *sorting->order);
    if (!starts || !spare || !sorting->order) {
        return false;
    }
    if (is_dense) {
        sort_digit(sorting, NULL, 0, INT64_MAX, starts, digits);
        sorting->sorted.starts = starts;
        return true;
    }
    for (int shift = 0; shift < 63 && cells >> shift; shift += RADIX_BITS) {
        uint32_t *from = sorting->order;
        sorting->order = spare;
        spare = from;
        sort_digit(sorting, shift ? from : NULL, shift, (int64_t)digits - 1, starts, digits);
    }
    return true;
}

static void arrange(void *context, size_t task, int worker)
{
    (void)worker;
    const Sorting *sorting = context;
    GridEntries from = sorting->located, to = sorting->sorted;
    bool has_z = sorting->dimensions == 3;
    for (size_t i = task * TASK_ENTRIES; i < size_min((task + 1) * TASK_ENTRIES, to.count); i++) {
        size_t index = sorting->order[i];
        to.slots[i] = from.slots[index];
        to.keys[i] = from.keys[index];
        to.position[0][i] = from.position[0][index];
        to.position[1][i] = from.position[1][index];
        if (has_z) {
            to.position[2][i] = from.position[2][index];
        }
        if (to.radii) {
            to.radii[i] = from.radii[index];
        }
    }
}

/* It is also false, with nothing taken, if the cells are more crowded than this. */
static bool sort_within(const Grid *grid, World *world, GridEntries *points, uint64_t most_crowding,
                        Arena *arena, GridEntries *sorted)
{
    Arena *scratch = &world->step_memory;
    ArenaMark marks[] = { arena_mark(scratch), arena_mark(arena) };
    Sorting sorting = { grid->dimensions, .located = *points };
    bool is_sorted =
        grid_take_entries(&sorting.sorted, points->count, grid->dimensions, points->radii, arena) &&
        sort(&sorting, grid, arena, scratch) && sorting.crowding <= most_crowding;
    if (is_sorted) {
        pool_run(world->pool, divide_up(points->count, TASK_ENTRIES), arrange, &sorting);
        *sorted = sorting.sorted;
    } else {
        arena_release(arena, marks[1]);
    }
    arena_release(scratch, marks[0]);
    return is_sorted;
}

bool grid_sort(const Grid *grid, World *world, GridEntries *points, Arena *arena,
               GridEntries *sorted)
{
    return sort_within(grid, world, points, UINT64_MAX, arena, sorted);
}

/* Points that are spread thinly get wider cells, unless they prove to lie in clumps. */
bool grid_make(Grid *grid, World *world, GridEntries *points, double range, Arena *arena,
               GridEntries *sorted)
{
    double ends[3][2], width = range, longest = 0;
    for (int axis = 0; axis < grid->dimensions; axis++) {
        WIDE_CHOOSE(grid_loops)->span(points, axis, ends[axis]);
        longest = fmax(longest, ends[axis][1] - ends[axis][0]);
    }
    lay(grid, points, ends, range);
    Grid wide = *grid;
    for (int i = 0; i < MOST_WIDENINGS && !has_fewer_cells(&wide, points->count, USUAL_CELLS);
         i++) {
        width *= has_fewer_cells(&wide, points->count, 8 * USUAL_CELLS) ? 1.25 : 2;
        width = fmax(width, longest / (double)points->count);
        lay(&wide, points, ends, width);
    }
    if (width > range && has_fewer_cells(&wide, points->count, USUAL_CELLS) &&
        sort_within(&wide, world, points, (uint64_t)MOST_IN_WIDE_CELL * points->count, arena,
                    sorted)) {
        *grid = wide;
        return true;
    }
    return grid_sort(grid, world, points, arena, sorted);
}

void grid_prefetch(const Grid *grid, const GridEntries *spheres, Vec3 point, bool is_second)
{
    const GridAxis *axes = grid->axes;
    int64_t key = grid_cell(&axes[0], point.x) + grid_cell(&axes[1], point.y) * axes[1].stride +
                  (grid->dimensions == 3 ? grid_cell(&axes[2], point.z) * axes[2].stride : 0);
    for (int64_t z = 0; spheres->starts && z <= 2 * axes[2].reach; z++) {
        for (int64_t y = 0; y <= 2 * axes[1].reach; y++) {
            const uint32_t *start = spheres->starts + key + y * axes[1].stride + z * axes[2].stride;
            if (!is_second) {
                __builtin_prefetch(start + axes[0].reach);
                continue;
            }
            size_t entry = start[axes[0].reach];
            const double *columns[] = { spheres->radii, spheres->position[0], spheres->position[1],
                                        spheres->position[2] };
            __builtin_prefetch(spheres->slots + entry);
            for (int i = 0; i <= grid->dimensions; i++) {
                __builtin_prefetch(columns[i] + entry);
                __builtin_prefetch(columns[i] + entry + LANE_GROUP - 1);
            }
        }
    }
}

size_t grid_search(const GridEntries *entries, int64_t key, size_t guess)
{
    const int64_t *keys = entries->keys;
    size_t count = entries->count, span = 1;
    size_t low = guess > 0 && keys[guess - 1] >= key ? 0 : guess;
    while (low + span <= count && keys[low + span - 1] < key) {
        low += span;
        span *= 2;
    }
    for (span /= 2; span > 0; span /= 2) {
        low += low + span <= count && keys[low + span - 1] < key ? span : 0;
    }
    return low;
}
