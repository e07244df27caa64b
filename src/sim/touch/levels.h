/* The neighbour list of contacts: the pairs of bounds that are within a skin of each other.
 *
 * Bounds of about one size share a level, which is a grid of neighbors/grid.h. Each bound looks at
 * its own level and at those of the larger. Those of groups that are only hit by others have levels
 * of their own, which leave each other alone.
 *
 * A dilute solver keeps its list while no bound has left its skin. As for neighbors/list.h, it
 * checks that by geometry alone, and no result may depend on the order of the pairs or on those
 * that do not overlap. Any other solver's is made anew, with no skin and in the order of space. */
#pragma once

#include "sim/neighbors/grid.h"
#include "sim/touch/solver.h"

enum { MOST_SIZES = 12, MOST_LEVELS = 2 * MOST_SIZES };
/* With more than this in one search, the particles are either too fast for the slice, or crushed.
 */
enum { MOST_PARTNERS = 48 };

typedef struct {
    Grid grid;
    GridEntries spheres; /* the bounds with their skins; their slots are numbers */
    double most_reach;
    bool collides;
    /* The world's axes, from the shortest, along which rows then run: a heap's neighbours lie the
     * nearer in memory. */
    int axes[3];
} Level;

/* One task's share of the list. */
typedef struct {
    const Level *level;
    size_t first; /* of its entries */
    Indices near; /* pairs of numbers */
    Indices hits; /* those of them that may touch in this slice */
    bool is_too_fast, is_crushed, has_failed;
} Finds;

struct Sweep {
    Level levels[MOST_LEVELS]; /* those that have any */
    size_t level_count;
    Indices entries; /* by number: the entry times MOST_LEVELS, and the level */
    ARRAY(Finds) finds;
    size_t tasks; /* those of the finds that are in use */
    Arena memory;

    double skin; /* of each bound; 0 if the list is not to be kept */
    /* What it was made for. */
    ARRAY(Bound) bounds;
    ARRAY(bool) colliding; /* by block */
    Period period;

    /* What the next skin is chosen by. */
    double pairs_each, mean_reach;
    size_t uses, pause;
};

/* Makes the list true for the bounds as they are. False if the slice must be shorter, or memory has
 * run out. */
bool levels_ready(Solver *solver, bool may_slice);

static inline Vec3 level_point(const Level *level, Vec3 point)
{
    return vec3(point.axis[level->axes[0]], point.axis[level->axes[1]], point.axis[level->axes[2]]);
}

/* Gives the places of the spheres that a bound overlaps. */
static inline size_t level_find_around(const Level *level, const Bound *bound, size_t most,
                                       uint32_t *found)
{
    Vec3 center = level_point(level, bound->center);
    return WIDE_CHOOSE(grid_loops)
        ->find_around(&level->grid, &level->spheres, level->most_reach, &center, bound->reach, most,
                      found);
}

/* Where a dilute solver searches, it reaches farther by more than rounding can amount to. */
static inline double with_skin(const Solver *solver, double reach, double skin)
{
    return solver->is_dilute ? (reach + skin) * (1 + 1e-6) : reach;
}
