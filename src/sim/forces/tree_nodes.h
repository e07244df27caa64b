/* The inside of the tree, shared by the code that builds it, walks it and sums over it. */
#pragma once

#include "sim/forces/tree.h"

#include <stdatomic.h>

enum {
    TREE_LEAF_POINTS = 8,
    TREE_BATCH_POINTS = 64,
    /* Below this depth nodes are halved by count, which at most 32 more levels exhaust. */
    TREE_SPATIAL_DEPTH = 96,
    TREE_MAX_DEPTH = TREE_SPATIAL_DEPTH + 34,
};

typedef struct {
    Vec3 position;
    size_t slot;
} TreePoint;

/* A particle, or many as seen from afar. Under gravity it has no excitement. */
typedef struct {
    Vec3 position;
    double weight, excitement;
} TreeSource;

typedef struct {
    uint32_t first, count; /* of its points */
    uint32_t children;     /* the first of two; 0 for a leaf */
    double size_squared;   /* of the cube about its centre of weight that holds it */
    /* The weight and the excitement, each at its own centre. */
    TreeSource weight, excitement;
    Vec3 min, max;
} TreeNode;

typedef struct {
    const TreeSum *sum;
    TreePoint *points;
    TreeSource *sources; /* one for each point; NULL in a tree of targets only */
    TreeNode *nodes;     /* where one lies depends on the threads, but the shape does not */
    atomic_uint node_count;
} Tree;

/* The bodies must not be empty. */
bool tree_build(Tree *tree, const TreeSum *sum, const Bodies *bodies);

typedef struct {
    size_t count;
    double position[3][TREE_BATCH_POINTS];
    double share[TREE_BATCH_POINTS]; /* of a source's weight: 1 + the target's excitement */
    double sum[3][TREE_BATCH_POINTS], stiffness[TREE_BATCH_POINTS];
} TreeBatch;

typedef void TreeLoop(TreeBatch *batch, const TreeSource *sources, size_t count, double softening);

typedef struct {
    TreeLoop *add;
    /* Without a tree: the whole sums for the targets in these slots. NULL for repulsion, which
     * needs the tree in any case, to find the points that coincide. */
    void (*sum_directly)(const TreeSum *sum, size_t first, size_t end);
} LawLoops;

typedef struct {
    LawLoops of[3][2]; /* by law, and by whether there is a z */
} TreeLoops;

WIDE_DECLARE(const TreeLoops, tree_loops);
