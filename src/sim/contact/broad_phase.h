/* The broad phase for a group with many walls: which of its boxes and segments a particle may be
 * near. Both of its structures depend on the surfaces alone, so their age changes nothing. */
#pragma once

#include "kernel/ir/vector.h"
#include "sim/contact/surface.h"

typedef struct {
    Vec3 min, max;
} Bounds;

/* All zeros is one that is not in use. */
typedef struct {
    bool is_used;
    /* A bounding volume hierarchy over runs of surfaces, as a heap whose leaves start at half. */
    ARRAY(Bounds) tree;
    /* A distance field: how many cells each cell's centre lies from any surface, at least. */
    ARRAY(double) distances;
    Shared table; /* their address */
    Vec3 origin, cells;
    double cells_per_unit;

    /* What it was made for. */
    SurfaceList surfaces;
    double dt;
    size_t most_cells;
} BroadPhase;

static inline bool surface_is_bounded(const Surface *surface)
{
    return surface->kind == SURFACE_BOX || surface->kind == SURFACE_SEGMENT;
}

/* The grid grows with the number of particles. False when out of memory. */
bool broad_phase_update(BroadPhase *broad, const SurfaceList *surfaces, double dt,
                        size_t particles);
void broad_phase_free(BroadPhase *broad);

/* Lists, in their order, at least the surfaces that come within reach of the point in this step.
 * `broad` may be NULL. Gives their number. */
size_t broad_phase_list(const BroadPhase *broad, const SurfaceList *surfaces, Vec3 point,
                        double reach, const Surface **list);
/* The lanes for which any bounded one may. */
Node broad_phase_build_test(const BroadPhase *broad, Ir *ir, IrVec point, Node reach,
                            int dimensions);
