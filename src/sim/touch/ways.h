/* The free ways of a block's particles, and the spheres that hold them. */
#pragma once

#include "base/vec3.h"
#include "kernel/vm/lanes.h"

/* Added to a bound, as a share of the radius: in a heap, a grain is pushed where it did not aim. */
#define SKIN 0.05

/* The sphere that a particle stays in. */
typedef struct {
    Vec3 center;
    double reach; /* negative for a dead slot */
} Bound;

/* A particle's free way, as a line through the centre of its bound. */
typedef struct {
    Vec3 velocity;
    double girth; /* its radius, and how far it may stray from that line in a falling frame */
} Course;

/* A block that has drifted for a step without its walls. */
typedef struct {
    Lanes before[6], after[6]; /* positions and velocities */
    Lanes span, pinned, support[3];
    double dt;
    int dimensions;
    bool has_inertia, is_staggered, has_kick;
} Drifted;

/* Parabolas, as they start. In a plane, nothing is written for z. */
typedef struct {
    alignas(CACHE_LINE) double time[BLOCK_LANES];
    double position[3][BLOCK_LANES], velocity[3][BLOCK_LANES], acceleration[3][BLOCK_LANES];
} Ways;

typedef struct {
    int dimensions;
    double end;   /* the time up to which they hold */
    Vec3 gravity; /* of the falling frame */
    const double *radii;
    Bound *bounds;
    Course *courses; /* NULL if they are not wanted */
} Bounding;

/* The points that are between two distances from a box. */
typedef struct {
    Vec3 min, max;
    double inner, outer;
} Shell;

/* Each works on the groups of lanes in which `lanes` has any. */
typedef struct {
    void (*find)(const Drifted *drifted, LaneMask lanes, Ways *ways);
    /* It writes a whole block. Gives those of the lanes whose ways are finite, and the sum of
     * their reaches. */
    LaneMask (*bound)(const Bounding *bounding, const Ways *ways, LaneMask lanes, double *reaches);
    /* Those of the lanes whose bounds come down to this height along any of the normals. */
    LaneMask (*find_low)(const Bound *bounds, LaneMask lanes, const Vec3 *normals,
                         const double *heights, size_t count);
    LaneMask (*find_in_shell)(const Bound *bounds, LaneMask lanes, const Shell *shell);
    /* Whether each of whole groups of bounds is within a skin of its former self, or dead. */
    bool (*stay_within)(const Bound *bounds, const Bound *former, size_t count, double skin,
                        const Vec3 *period);
    /* Of `count` numbers, two by two, keeps those whose bounds overlap, and gives how many. Both
     * lists have LANE_GROUP more, which in the first are numbers too. */
    size_t (*keep_overlapping)(const Bound *bounds, const uint32_t *pairs, size_t count,
                               const Vec3 *period, uint32_t *kept);
} WayLoops;

WIDE_DECLARE(const WayLoops, way_loops);
