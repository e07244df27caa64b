#include "sim/grid/scalar_grid.h"

#include "sim/world.h"

#include <assert.h>

static void destroy(ScalarGrid *grid)
{
    store_free(&grid->host->store);
    memory_free(grid->host);
    memory_free(grid->cells.values);
    memory_free(grid->next);
    memory_free(grid->name);
    memory_free(grid);
}

ScalarGrid *scalar_grid_create(World *world, const char *name)
{
    ScalarGrid *grid = memory_new(1, sizeof *grid);
    *grid = (ScalarGrid){ .name = memory_new_text(name),
                          .max = vec3(1, 1, 0),
                          .host = memory_new(1, sizeof(Group)) };
    *grid->host = (Group){ .world = world, .index = SIZE_MAX };
    Store *store = &grid->host->store;
    if (!store_init(store, 0) || !store_append(store, BLOCK_LANES, 1) ||
        !scalar_grid_resize(grid, 1, 1) || !ARRAY_PUSH(&world->grids.list, grid)) {
        destroy(grid);
        return NULL;
    }
    return grid;
}

void grids_free(Grids *grids)
{
    for (size_t i = 0; i < grids->list.count; i++) {
        destroy(grids->list.items[i]);
    }
    memory_free((void *)grids->list.items);
    ARRAY_FREE(&grids->log);
}

void scalar_grid_publish(ScalarGrid *grid)
{
    const Cells *cells = &grid->cells;
    ptrdiff_t columns = (ptrdiff_t)cells->columns, rows = (ptrdiff_t)cells->rows;
    for (ptrdiff_t j = 0; j < rows; j++) {
        double *row = cells->values + cells_row(cells, j);
        row[-1] = row[grid->wraps ? columns - 1 : 0];
        row[columns] = row[grid->wraps ? 0 : columns - 1];
    }
    size_t stride = cells_stride(cells), size = stride * sizeof(double);
    double *first = cells->values + stride, *last = cells->values + cells->rows * stride;
    memcpy(first - stride, grid->wraps ? last : first, size);
    memcpy(last + stride, grid->wraps ? first : last, size);
    gather_table_set(&grid->table, cells->values, cells_count(cells));
}

/* The cell of `count` that lies before the centre of one of `other`, and how far beyond it that
 * centre is. */
static size_t cell_before(size_t index, size_t other, size_t count, double *beyond)
{
    double place = ((double)index + 0.5) * (double)count / (double)other - 0.5;
    place = clamp(place, 0, (double)count - 1);
    *beyond = place - floor(place);
    return (size_t)place;
}

static double between(const double *at, size_t step, double share)
{
    return share > 0 ? at[0] + share * (at[step] - at[0]) : at[0];
}

void scalar_grid_load(ScalarGrid *grid, const Cells *from)
{
    const Cells *to = &grid->cells;
    for (size_t j = 0; j < to->rows; j++) {
        double down, across, *row = to->values + cells_row(to, (ptrdiff_t)j);
        const double *source =
            from->values + cells_row(from, (ptrdiff_t)cell_before(j, to->rows, from->rows, &down));
        if (from->columns == to->columns && down == 0) {
            memcpy(row, source, to->columns * sizeof *row);
            continue;
        }
        for (size_t i = 0; i < to->columns; i++) {
            const double *at = source + cell_before(i, to->columns, from->columns, &across);
            double pair[] = { between(at, 1, across),
                              down > 0 ? between(at + cells_stride(from), 1, across) : 0 };
            row[i] = between(pair, 1, down);
        }
    }
    grid->has_next = false;
    scalar_grid_publish(grid);
}

static double *new_array(size_t count)
{
    double *values = memory_for_random_access(count, sizeof *values);
    return values ? memset(values, 0, count * sizeof *values) : NULL;
}

bool scalar_grid_resize(ScalarGrid *grid, size_t columns, size_t rows)
{
    assert(columns > 0 && rows > 0);
    Cells old = grid->cells, fresh = { columns, rows, NULL };
    if (columns == old.columns && rows == old.rows) {
        return true;
    }
    size_t count = cells_count(&fresh);
    fresh.values = memory_has_room(2 * count * sizeof(double)) ? new_array(count) : NULL;
    double *next = fresh.values ? new_array(count) : NULL;
    if (!next) {
        memory_free(fresh.values);
        return false;
    }
    memory_free(grid->next);
    grid->cells = fresh;
    grid->next = next;
    if (old.values) {
        scalar_grid_load(grid, &old);
    } else {
        scalar_grid_publish(grid);
    }
    memory_free(old.values);
    return true;
}

double *scalar_grid_next(ScalarGrid *grid)
{
    const Cells *cells = &grid->cells;
    if (!grid->has_next) {
        size_t stride = cells_stride(cells);
        memset(grid->next, 0, stride * sizeof(double));
        memset(grid->next + (cells->rows + 1) * stride, 0, stride * sizeof(double));
        for (ptrdiff_t j = 0; j < (ptrdiff_t)cells->rows; j++) {
            double *row = grid->next + cells_row(cells, j);
            memcpy(row, cells->values + cells_row(cells, j), cells->columns * sizeof *row);
            row[-1] = row[cells->columns] = 0;
        }
        grid->has_next = true;
    }
    return grid->next;
}

Totals cells_totals(const Cells *cells)
{
    const LaneLoops *loops = lane_loops();
    Totals totals = NO_TOTALS;
    alignas(CACHE_LINE) double block[BLOCK_LANES] = { 0 };
    for (size_t j = 0; j < cells->rows; j++) {
        const double *row = cells->values + cells_row(cells, (ptrdiff_t)j);
        Totals of_row = NO_TOTALS;
        for (size_t first = 0; first < cells->columns; first += BLOCK_LANES) {
            size_t count = size_min(cells->columns - first, BLOCK_LANES);
            memcpy(block, row + first, count * sizeof *row);
            Totals part;
            loops->totals(lanes_varying(block), first_lanes(count), &part);
            of_row = totals_join(of_row, part);
        }
        totals = totals_join(totals, of_row);
    }
    return totals;
}

bool cells_are_equal(const Cells *a, const Cells *b)
{
    bool are_equal = a->columns == b->columns && a->rows == b->rows;
    for (ptrdiff_t j = 0; are_equal && j < (ptrdiff_t)a->rows; j++) {
        size_t row = cells_row(a, j);
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): bit for bit is meant */
        are_equal = memcmp(a->values + row, b->values + row, a->columns * sizeof(double)) == 0;
    }
    return are_equal;
}

/* Deposits land on the ghosts too. Without wrapping, those get nothing. */
static void fold_ghosts(const Cells *cells, double *values)
{
    size_t stride = cells_stride(cells), last = cells->rows * stride;
    for (size_t i = 0; i < stride; i++) {
        values[last + i] += values[i];
        values[stride + i] += values[last + stride + i];
    }
    for (double *row = values + stride; row <= values + last; row += stride) {
        row[cells->columns] += row[0];
        row[1] += row[cells->columns + 1];
    }
}

bool grids_step(World *world, Error *error)
{
    ScalarGrid *const *grids = world->grids.list.items;
    size_t count = world->grids.list.count;
    bool succeeded = true, *has_failed = memory_new(count + 1, sizeof(bool));
    for (size_t i = 0; i < count; i++) {
        ScalarGrid *grid = grids[i];
        if (grid->has_next) {
            fold_ghosts(&grid->cells, grid->next);
        }
        if (grid->update) {
            Error later;
            has_failed[i] = !scalar_grid_evaluate(grid, grid->update,
                                                  grid->has_next ? grid->next : grid->cells.values,
                                                  grid->next, succeeded ? error : &later);
            grid->has_next = true;
            succeeded &= !has_failed[i];
        }
    }
    for (size_t i = 0; i < count; i++) {
        ScalarGrid *grid = grids[i];
        if (!has_failed[i] && (grid->has_next || grid->diffusion > 0 || grid->decay > 0)) {
            scalar_grid_diffuse(grid, world->dt);
            scalar_grid_publish(grid);
        }
        grid->has_next = false;
    }
    memory_free(has_failed);
    return succeeded;
}
