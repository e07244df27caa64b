/* The vector loops over a heap's contacts between free balls. */
#pragma once

#include "base/vec3.h"
#include "kernel/vm/lanes.h"

#include <stddef.h>

enum { BATCH_LANES = 8 };

/* A vector, and one number more. In a plane, z is what turns about z. */
typedef struct {
    double x, y, z, w;
} Quad;

typedef double BatchValues[BATCH_LANES];

/* Contacts that share no ball. What a scene does not use is never read, so it costs no bandwidth.
 */
typedef struct {
    uint32_t candidates[BATCH_LANES]; /* UINT32_MAX in an empty lane */
    unsigned marked; /* at the start, the lanes that `open` leaves to the caller; at the end, those
                        with a force */
    alignas(CACHE_LINE) uint32_t balls[2][BATCH_LANES];
    BatchValues gap, stretch; /* the second is the distance over `reach` */
    BatchValues push, friction;
    BatchValues rims[2];      /* the speed that a unit of friction adds to each rim */
    BatchValues reach, total; /* the sum of the radii, and of `push` over the substeps */
    BatchValues normal[3], rub[3], apart[3]; /* in a plane, `rub` is one number */
    BatchValues rolling, curvatures[2], twist[3];
} Batch;

/* A warm start only adds the impulses up, for the next kick. HEAP_RELAX ends with one. */
typedef enum { HEAP_WARM_START, HEAP_SOLVE, HEAP_SEPARATE, HEAP_RELAX } HeapPassKind;

/* By place. Spins count as the speed of the rim. */
typedef struct {
    Quad *linear; /* with the inverse mass */
    Quad *rims;   /* in space only */
} Velocities;

typedef struct {
    bool has_friction, has_rolling;
    int dimensions;
    Vec3 period;
    double span, dt;
    Velocities motion, warm;
    Quad *spheres; /* as they start */
    Quad *gains;   /* accelerations, with the speed that a unit of friction adds to the rim */
    Quad *shifts, *turns; /* since the start, as the two parts of a velocity */
    double rate;          /* of substeps */
    double bias_rate, mass_scale, impulse_scale; /* of a soft contact */

    double up[3]; /* against the net force, as a share of all forces' sizes */

    double compliance; /* its overlap at rest, for each unit of speed that its impulse stands for */
} HeapPass;

__attribute__((always_inline)) static inline void prefetch_lines(const void *first, int count)
{
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        __builtin_prefetch((const BatchValues *)first + i);
    }
}

/* What a pass uses of it. A large heap does not fit in the cache. */
__attribute__((always_inline)) static inline void
prefetch_batch(const HeapPass *pass, const Batch *batch, int dimensions, bool measures)
{
    int turning = dimensions == 3 ? 3 : 1;
    prefetch_lines(batch->balls, (offsetof(Batch, total) - offsetof(Batch, balls)) / CACHE_LINE);
    prefetch_lines(batch->normal, dimensions);
    prefetch_lines(batch->rub, turning);
    if (measures) {
        prefetch_lines(batch->total, 1);
        prefetch_lines(batch->apart, dimensions);
    }
    if (pass->has_rolling) {
        prefetch_lines(batch->rolling, 3 + turning);
    }
}

/* Over some contacts: the share of its reach by which each would overlap, times the square of its
 * frequency. */
typedef struct {
    double squares, worst, count; /* the last of those that have any */
} Strain;

typedef struct {
    /* Fills in what follows from the balls. It marks the lanes whose two may be about to strike
     * each other, or lie at one point. */
    void (*open)(const HeapPass *pass, Batch *batches, size_t count, Strain *strain);
    /* For some places. The first also takes in the warm start, times a factor. */
    void (*kick)(const HeapPass *pass, size_t first, size_t end, double substep, double factor);
    void (*drift)(const HeapPass *pass, size_t first, size_t end, double substep);
    /* True if it has met an overlap that a HEAP_SEPARATE after it should undo. */
    bool (*run)(const HeapPass *pass, HeapPassKind kind, Batch *batches, size_t count);
} HeapLoops;

WIDE_DECLARE(const HeapLoops, heap_loops);
