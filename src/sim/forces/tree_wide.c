/* Adds a list of sources to a batch of targets, one target to a lane. */
#include "base/wide.h"
#include "sim/forces/tree_nodes.h"

/* Below this a pair has no direction, and its pull would overflow. */
#define LEAST_CUBED_DISTANCE 1e-200

typedef struct {
    Wide position[3], share, sum[3], stiffness;
} Targets;

static inline __attribute__((always_inline)) void
add_source(Targets *to, TreeSource source, double softening, TreeLaw law, bool has_z)
{
    Wide dx = source.position.x - to->position[0], dy = source.position.y - to->position[1];
    Wide dz = source.position.z - to->position[2], factor;
    Wide squared = dx * dx + dy * dy + (law == TREE_REPULSION ? 1 : softening * softening);
    squared = has_z ? squared + dz * dz : squared;
    if (law == TREE_POTENTIAL) {
        WideMask is_apart = (dx != 0) | (dy != 0) | (dz != 0);
        to->sum[0] += (Wide)((WideMask)(source.weight / wide_sqrt(squared)) & is_apart);
        to->sum[1] += (Wide)((WideMask)wide_all(source.weight) & ~is_apart);
        return;
    }
    if (law == TREE_GRAVITY) {
        Wide cubed = squared * wide_sqrt(squared);
        factor = (Wide)((WideMask)(source.weight / cubed) & (cubed > LEAST_CUBED_DISTANCE));
    } else {
        factor = (source.weight * to->share + source.excitement) / squared;
        to->stiffness += factor;
    }
    to->sum[0] += factor * dx;
    to->sum[1] += factor * dy;
    to->sum[2] = has_z ? to->sum[2] + factor * dz : to->sum[2];
}

static inline __attribute__((always_inline)) void add(TreeBatch *batch, const TreeSource *sources,
                                                      size_t count, double softening, TreeLaw law,
                                                      bool has_z)
{
    for (size_t lane = 0; lane < batch->count; lane += WIDE) {
        Targets to = { .share = wide_load(batch->share + lane),
                       .stiffness = wide_load(batch->stiffness + lane) };
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            to.position[axis] = wide_load(batch->position[axis] + lane);
            to.sum[axis] = wide_load(batch->sum[axis] + lane);
        }
        for (const TreeSource *source = sources; source < sources + count; source++) {
            add_source(&to, *source, softening, law, has_z);
        }
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            wide_store(batch->sum[axis] + lane, to.sum[axis]);
        }
        wide_store(batch->stiffness + lane, to.stiffness);
    }
}

static inline __attribute__((always_inline)) void add_all(const TreeSum *sum, size_t first,
                                                          size_t end, TreeLaw law, bool has_z)
{
    const Bodies *sources = sum->sources;
    const BodyColumn *places = &sum->targets->columns[FIELD_X];
    const double *x = sources->columns[FIELD_X].copy.items,
                 *y = sources->columns[FIELD_Y].copy.items;
    for (size_t lane = first; lane < end; lane += WIDE) {
        Targets to = { .position = { wide_load(places[0].copy.items + lane),
                                     wide_load(places[1].copy.items + lane),
                                     places[2].step ? wide_load(places[2].copy.items + lane)
                                                    : wide_all(0) } };
        for (size_t slot = 0; slot < sources->slots; slot++) {
            if (bodies_is_live(sources, slot)) {
                TreeSource source = { vec3(x[slot], y[slot],
                                           has_z ? bodies_get(sources, FIELD_Z, slot) : 0),
                                      bodies_get(sources, FIELD_MASS, slot), 0 };
                add_source(&to, source, sum->softening, law, has_z);
            }
        }
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            if (sum->sum[axis]) {
                wide_store(sum->sum[axis] + lane, to.sum[axis] * sum->strength);
            }
        }
    }
}

#define DEFINE_LOOP(name, law, has_z)                                                             \
    static void name(TreeBatch *batch, const TreeSource *sources, size_t count, double softening) \
    {                                                                                             \
        add(batch, sources, count, softening, law, has_z);                                        \
    }
#define DEFINE_LOOPS(name, law, has_z)                                        \
    DEFINE_LOOP(name, law, has_z)                                             \
    static void name##_directly(const TreeSum *sum, size_t first, size_t end) \
    {                                                                         \
        add_all(sum, first, end, law, has_z);                                 \
    }

DEFINE_LOOPS(gravity_2d, TREE_GRAVITY, false)
DEFINE_LOOPS(gravity_3d, TREE_GRAVITY, true)
DEFINE_LOOP(repulsion_2d, TREE_REPULSION, false)
DEFINE_LOOP(repulsion_3d, TREE_REPULSION, true)
DEFINE_LOOPS(potential, TREE_POTENTIAL, true)

const TreeLoops WIDE_NAME(tree_loops) = { {
    [TREE_GRAVITY] = { { gravity_2d, gravity_2d_directly }, { gravity_3d, gravity_3d_directly } },
    [TREE_REPULSION] = { { repulsion_2d, NULL }, { repulsion_3d, NULL } },
    [TREE_POTENTIAL] = { { potential, potential_directly }, { potential, potential_directly } },
} };
