/* Walks the tree for each batch of targets.
 *
 * The batches of a cluster, which is a node of a few hundred targets, share the top of their
 * walks. So the number of nodes that each one tests hardly grows with the tree. */
#include "base/platform/interrupt.h"
#include "sim/forces/tree_nodes.h"
#include "sim/world.h"

enum { LIST_LENGTH = 256, TASK_POINTS = 256, CLUSTER_POINTS = 400, MOST_UNDECIDED = 256 };

typedef struct {
    const TreeSum *sum;
    const Tree *targets, *sources;
    double theta_squared;
    TreeLoop *add;
} Job;

/* Together, its two lists cover each source once. */
typedef struct {
    const TreeNode *node;
    TreeSource far[LIST_LENGTH + 1]; /* from every batch */
    uint32_t undecided[MOST_UNDECIDED];
    size_t far_count, undecided_count;
} Cluster;

typedef struct {
    const Job *job;
    Cluster cluster;
    TreeBatch batch;
    TreeSource list[LIST_LENGTH + TREE_LEAF_POINTS];
} Walk;

static void add_sources(Walk *walk, const TreeSource *sources, size_t count)
{
    walk->job->add(&walk->batch, sources, count, walk->job->sum->softening);
}

static double gap_along(const TreeNode *box, Vec3 point, int axis)
{
    double low = box->min.axis[axis], high = box->max.axis[axis], at = point.axis[axis];
    double nearest = at > low ? at : low;
    return at - (nearest < high ? nearest : high);
}

static bool holds(const Job *job, const TreeNode *node, const TreeNode *target)
{
    return (job->targets == job->sources) & (target->first - node->first < node->count);
}

/* Points that coincide count as one, exactly, however near they are. */
static inline bool is_far(const Job *job, const TreeNode *node, const TreeNode *target)
{
    Vec3 centre = node->weight.position;
    Vec3 gap = vec3(gap_along(target, centre, 0), gap_along(target, centre, 1),
                    gap_along(target, centre, 2));
    bool is_apart = !holds(job, node, target);
    return (node->size_squared == 0) |
           ((node->size_squared < job->theta_squared * vec3_dot(gap, gap)) & is_apart);
}

static bool is_near_all(const Job *job, const TreeNode *node, const TreeNode *cluster)
{
    Vec3 below = vec3_sub(node->weight.position, cluster->min);
    Vec3 above = vec3_sub(cluster->max, node->weight.position);
    Vec3 reach = vec3(fmax(below.x, above.x), fmax(below.y, above.y), fmax(below.z, above.z));
    return node->size_squared >= job->theta_squared * vec3_dot(reach, reach) ||
           (holds(job, node, cluster) && node->count >= cluster->count);
}

/* Writes two sources, and gives how many of them count. */
static size_t list_node(TreeSource *list, const TreeNode *node)
{
    list[0] = node->weight;
    list[1] = node->excitement;
    return 1 + (node->excitement.excitement > 0);
}

static void walk_cluster(Cluster *cluster, const Job *job, const TreeNode *target)
{
    uint32_t stack[TREE_MAX_DEPTH + 2] = { 0 };
    size_t height = 1, far = 0, undecided = 0;
    while (height > 0) {
        uint32_t index = stack[--height];
        const TreeNode *node = &job->sources->nodes[index];
        bool is_distant = is_far(job, node, target);
        if (is_distant && far < LIST_LENGTH) {
            far += list_node(cluster->far + far, node);
        } else if (!is_distant && node->children && undecided + height + 2 <= MOST_UNDECIDED &&
                   is_near_all(job, node, target)) {
            stack[height++] = node->children + 1;
            stack[height++] = node->children;
        } else {
            cluster->undecided[undecided++] = index;
        }
    }
    cluster->node = target;
    cluster->far_count = far;
    cluster->undecided_count = undecided;
}

static void walk_sources(Walk *walk, const TreeNode *target)
{
    const Tree *tree = walk->job->sources;
    const Cluster *cluster = &walk->cluster;
    uint32_t stack[MOST_UNDECIDED + TREE_MAX_DEPTH + 2];
    size_t height = cluster->undecided_count, listed = 0;
    memcpy(stack, cluster->undecided, height * sizeof *stack);
    add_sources(walk, cluster->far, cluster->far_count);
    while (height > 0) {
        const TreeNode *node = &tree->nodes[stack[--height]];
        if (is_far(walk->job, node, target)) {
            listed += list_node(walk->list + listed, node);
        } else if (node->children) {
            memory_prefetch(&tree->nodes[node->children + 1], sizeof *node);
            stack[height++] = node->children + 1;
            stack[height++] = node->children;
        } else if (node->count <= TREE_LEAF_POINTS) {
            /* All of a leaf's room, since a loop of fixed length has no branch to miss. */
#pragma GCC unroll 8
            for (size_t i = 0; i < TREE_LEAF_POINTS; i++) {
                walk->list[listed + i] = tree->sources[node->first + i];
            }
            listed += node->count;
        } else {
            add_sources(walk, tree->sources + node->first, node->count);
        }
        if (listed >= LIST_LENGTH || height == 0) {
            add_sources(walk, walk->list, listed);
            listed = 0;
        }
    }
}

/* The highest node from this one down that holds the point and no more than `most`, or its leaf. */
static const TreeNode *descend(const Tree *tree, const TreeNode *node, size_t point, size_t most)
{
    while (node->children && node->count > most) {
        const TreeNode *second = &tree->nodes[node->children + 1];
        node = point >= second->first ? second : second - 1;
    }
    return node;
}

/* Splitting never parts two points at one position, so their leaf is the only place to look. */
static bool is_stacked(const Tree *tree, const TreeNode *node, size_t index)
{
    node = descend(tree, node, index, 0);
    for (size_t i = node->first; i < node->first + node->count; i++) {
        Vec3 apart = vec3_sub(tree->points[i].position, tree->points[index].position);
        if (i != index && vec3_extent(apart) == 0) {
            return true;
        }
    }
    return false;
}

static inline __attribute__((always_inline)) void prefetch_results(const TreeSum *sum, size_t slot)
{
    for (int axis = 0; axis < 3 && sum->sum[axis]; axis++) {
        __builtin_prefetch(sum->sum[axis] + slot, 1, 2);
    }
    if (sum->stiffness) {
        __builtin_prefetch(sum->stiffness + slot, 1, 2);
    }
}

static void sum_batch(Walk *walk, const TreeNode *node, size_t first, size_t count)
{
    const TreeSum *sum = walk->job->sum;
    const Tree *tree = walk->job->targets;
    TreeBatch *batch = &walk->batch;
    batch->count = count;
    for (size_t lane = 0; lane < round_up(count, LANE_GROUP); lane++) {
        size_t index = first + size_min(lane, count - 1);
        const TreePoint *point = &tree->points[index];
        for (int axis = 0; axis < 3; axis++) {
            batch->position[axis][lane] = point->position.axis[axis];
            batch->sum[axis][lane] = 0;
        }
        batch->share[lane] = tree->sources ? 1 + tree->sources[index].excitement : 1;
        batch->stiffness[lane] = 0;
    }
    /* The slots lie scattered, so they are fetched while the tree is walked. */
    for (size_t lane = 0; lane < count; lane++) {
        prefetch_results(sum, tree->points[first + lane].slot);
    }
    walk_sources(walk, node);
    for (size_t lane = 0; lane < count; lane++) {
        size_t slot = tree->points[first + lane].slot;
        for (int axis = 0; axis < 3 && sum->sum[axis]; axis++) {
            sum->sum[axis][slot] = batch->sum[axis][lane] * sum->strength;
        }
        if (sum->law == TREE_REPULSION) {
            double stiffness = batch->stiffness[lane] - (2 * batch->share[lane] - 1);
            sum->stiffness[slot] = stiffness;
            /* Another node at the same place adds at least 1. */
            sum->is_stacked[slot] = stiffness > 0.5 && is_stacked(tree, node, first + lane);
        }
    }
}

/* A task sums the clusters that begin among its points. Of a leaf that is too large to be one,
 * it sums the batches that do. */
static void run_task(void *context, size_t task, int worker)
{
    (void)worker;
    Walk walk;
    walk.job = context;
    walk.cluster.node = NULL;
    const Tree *tree = walk.job->targets;
    size_t begin = task * TASK_POINTS, end = begin + TASK_POINTS;
    for (size_t next = begin; next < tree->nodes->count;) {
        const TreeNode *cluster = descend(tree, tree->nodes, next, CLUSTER_POINTS);
        const TreeNode *node = descend(tree, cluster, next, TREE_BATCH_POINTS);
        size_t first = next - (next - node->first) % TREE_BATCH_POINTS;
        size_t owned_at = cluster->children ? cluster->first : first;
        next = size_min(first + TREE_BATCH_POINTS, node->first + node->count);
        if (owned_at >= end) {
            return;
        }
        if (owned_at < begin) {
            continue;
        }
        if (walk.cluster.node != cluster) {
            walk_cluster(&walk.cluster, walk.job, cluster);
        }
        if (interrupt_should_cancel()) {
            return;
        }
        sum_batch(&walk, node, first, next - first);
    }
}

typedef struct {
    const TreeSum *sum;
    const LawLoops *loops;
} DirectSum;

/* Dead targets are summed too, which is quicker than leaving them out. */
static void sum_directly(void *context, size_t task, int worker)
{
    (void)worker;
    const DirectSum *job = context;
    size_t first = task * TREE_BATCH_POINTS;
    if (!interrupt_should_cancel()) {
        job->loops->sum_directly(job->sum, first,
                                 size_min(first + TREE_BATCH_POINTS, job->sum->targets->slots));
    }
}

bool tree_sum(const TreeSum *sum)
{
    if (sum->targets->living == 0 || sum->sources->living == 0) {
        return true;
    }
    World *world = sum->targets->group->world;
    const LawLoops *loops = &WIDE_CHOOSE(tree_loops)->of[sum->law][world->dimensions == 3];
    bool is_direct = sum->theta == 0 || sum->sources->living <= TREE_DIRECT_LIMIT;
    if (is_direct && loops->sum_directly) {
        pool_run(world->pool, divide_up(sum->targets->slots, TREE_BATCH_POINTS), sum_directly,
                 &(DirectSum){ sum, loops });
        return true;
    }
    bool is_own = sum->targets == sum->sources;
    Tree sources, targets;
    if (!tree_build(&sources, sum, sum->sources) ||
        (!is_own && !tree_build(&targets, sum, sum->targets))) {
        return false;
    }
    Job job = { sum, is_own ? &sources : &targets, &sources,
                is_direct ? 0 : sum->theta * sum->theta, loops->add };
    pool_run(world->pool, divide_up(sum->targets->living, TASK_POINTS), run_task, &job);
    return true;
}
