/* The search for neighbours, of pair laws, sums and contacts alike: points sorted by cell, row
 * after row, so that those near one of them lie in a few runs.
 *
 * The order follows from the positions alone. Empty cells cost nothing, so points may lie as far
 * apart as they like. */
#pragma once

#include "sim/neighbors/period.h"

/* Cells are this many times narrower along x, which trims each run closer to the range. */
enum { GRID_FINE = 4 };

typedef struct {
    double origin, scale; /* from a coordinate to a cell */
    int64_t cells;        /* without the margins, which are empty */
    /* In cells; also the width of each margin. It is 0 along an axis of one cell, and a periodic
     * axis has only one unless it has room for twice the reach and one more. */
    int64_t reach;
    int64_t stride; /* of the keys */
} GridAxis;

/* Each column has room for LANE_GROUP more. */
typedef struct {
    size_t count;
    double *position[3]; /* once they are sorted, folded into the period */
    double *radii;       /* NULL unless they are spheres */
    uint32_t *slots;
    int64_t *keys;
    uint32_t *starts; /* the first entry from each key on; NULL if most cells are empty */
} GridEntries;

typedef struct {
    int dimensions;
    Period period;
    GridAxis axes[3];
    int64_t cells;
} Grid;

/* These three take their memory from the arena, and are false when that fails. The first leaves the
 * positions, radii and slots for the caller to fill in. */
bool grid_take_entries(GridEntries *entries, size_t count, int dimensions, bool has_radii,
                       Arena *arena);
/* Sorts at least one point into cells that are at least as wide as the range. The grid has its
 * dimensions and its period already. */
bool grid_make(Grid *grid, World *world, GridEntries *points, double range, Arena *arena,
               GridEntries *sorted);
/* Sorts other points into the same cells. Those that lie beyond them count as in the outermost. */
bool grid_sort(const Grid *grid, World *world, GridEntries *points, Arena *arena,
               GridEntries *sorted);

/* The first entry whose key is at least this. It is quick if `guess` is a little before that. */
size_t grid_search(const GridEntries *entries, int64_t key, size_t guess);

/* For a search around a point: first the table, and then the entries that it names. */
void grid_prefetch(const Grid *grid, const GridEntries *spheres, Vec3 point, bool is_second);

static inline int64_t grid_cell(const GridAxis *axis, double at)
{
    return (int64_t)clamp((at - axis->origin) * axis->scale, 0, (double)(axis->cells - 1));
}

/* Targets, and the sources that may be near them. */
typedef struct {
    const Grid *grid;
    const GridEntries *targets, *sources; /* where they are the same, no entry finds itself */
    double range;
} GridSearch;

/* Searches give *places*, which are the entries times this. One instruction can then address two or
 * four numbers for each. */
enum { ENTRY_PLACES = 4, MOST_ENTRIES = INT32_MAX / ENTRY_PLACES };

typedef struct {
    /* The least and the greatest of one coordinate. */
    void (*span)(const GridEntries *entries, int axis, double ends[2]);
    /* Folds one coordinate of the entries into the period, and adds its cell to their keys. */
    void (*locate)(const Grid *grid, int axis, GridEntries *entries);
    /* Finds the sources within range of LANE_GROUP targets, and gives the greatest number for one,
     * or SIZE_MAX when out of memory. `found` gets a list for each, which is padded beyond that
     * length with the place after the last. */
    size_t (*find_in_range)(const GridSearch *search, size_t first, Arena *arena,
                            uint32_t *found[LANE_GROUP]);
    /* For spheres no wider than a cell: the pairs that overlap, each once, and at most `most` for
     * each entry from `first` to before `end`. Both lists need room for LANE_GROUP more. */
    size_t (*find_overlaps)(const Grid *grid, const GridEntries *spheres, size_t first, size_t end,
                            size_t most, uint32_t *found[2]);
    /* The same for one more sphere, of any size. None of the others' radii is above `greatest`. */
    size_t (*find_around)(const Grid *grid, const GridEntries *spheres, double greatest,
                          const Vec3 *center, double radius, size_t most, uint32_t *found);
} GridLoops;

WIDE_DECLARE(const GridLoops, grid_loops);
