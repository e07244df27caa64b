/* A heap's warm start is the last step's forces. After a blow those are too great, and what the
 * substeps fail to take back would be energy from nowhere. So an island that has gained more than
 * its forces' work is slowed by as much. One that is free keeps its motion as a rigid body, and so
 * its momenta. */
#include "sim/touch/heap.h"

static Budget *budget_of(Heap *heap, uint32_t ball)
{
    const Island *islands = heap->solver->islands.items;
    uint32_t parent = islands[ball].parent;
    parent = islands[parent].parent == parent ? parent : island_of(heap->solver, ball)->parent;
    return &heap->budgets.items[heap->places.items[parent]];
}

static inline double quad_dot(const Quad *a, const Quad *b, int dimensions)
{
    return a->x * b->x + a->y * b->y + (dimensions == 3 ? a->z * b->z : 0);
}

static inline double kinetic_energy(const HeapPass *pass, size_t place, double mass)
{
    const Quad *velocity = &pass->motion.linear[place];
    double rim = pass->dimensions == 3
                     ? quad_dot(&pass->motion.rims[place], &pass->motion.rims[place], 3)
                     : velocity->z * velocity->z;
    double mobility = pass->gains[place].w;
    return (mass * quad_dot(velocity, velocity, pass->dimensions) +
            (mobility > 0 ? rim / mobility : 0)) /
           2;
}

bool energy_begin(Heap *heap)
{
    Solver *solver = heap->solver;
    if (!SOLVER_RESIZE(solver, &heap->budgets, heap->balls.count)) {
        return false;
    }
    for (size_t place = 0; place < heap->balls.count; place++) {
        uint32_t index = heap->balls.items[place];
        if (solver->islands.items[index].parent == index) {
            heap->budgets.items[place] = (Budget){ 0 };
        }
    }
    const HeapPass pass = heap->pass;
    for (size_t place = 0; place < heap->balls.count; place++) {
        budget_of(heap, heap->balls.items[place])->before +=
            kinetic_energy(&pass, place, 1 / pass.motion.linear[place].w);
    }
    return true;
}

/* Of an island: its mass, and about its centre its moments. */
typedef struct {
    double mass;
    Vec3 origin, center, velocity; /* the second from the first */
    Vec3 angular, inertia[3];
} Whole;

static double inertia_of(const Ball *ball)
{
    return ball->inverse_inertia > 0 ? 1 / ball->inverse_inertia : 0;
}

static Vec3 arm_of(const Whole *whole, const Ball *ball)
{
    return vec3_sub(vec3_sub(ball->position, whole->origin), whole->center);
}

static Whole whole_of(const Solver *solver, const Indices *balls)
{
    Whole whole = { .origin = solver->balls.items[balls->items[0]].position };
    Vec3 moment = { 0 }, momentum = { 0 };
    for (size_t i = 0; i < balls->count; i++) {
        const Ball *ball = &solver->balls.items[balls->items[i]];
        whole.mass += 1 / ball->inverse_mass;
        moment = vec3_add_scaled(moment, arm_of(&whole, ball), 1 / ball->inverse_mass);
        momentum = vec3_add_scaled(momentum, ball->velocity, 1 / ball->inverse_mass);
    }
    whole.center = vec3_scale(moment, 1 / whole.mass);
    whole.velocity = vec3_scale(momentum, 1 / whole.mass);
    for (size_t i = 0; i < balls->count; i++) {
        const Ball *ball = &solver->balls.items[balls->items[i]];
        Vec3 arm = arm_of(&whole, ball);
        double mass = 1 / ball->inverse_mass;
        whole.angular = vec3_add_scaled(whole.angular, vec3_cross(arm, ball->velocity), mass);
        whole.angular = vec3_add_scaled(whole.angular, ball->spin, inertia_of(ball));
        for (int axis = 0; axis < 3; axis++) {
            whole.inertia[axis] = vec3_add_scaled(whole.inertia[axis], arm, -mass * arm.axis[axis]);
            whole.inertia[axis].axis[axis] += mass * vec3_dot(arm, arm) + inertia_of(ball);
        }
    }
    return whole;
}

/* By Cramer's rule. A row of balls has no inertia about its own line, and no momentum about it. */
static Vec3 spin_of(Whole whole)
{
    Vec3 *rows = whole.inertia;
    double least = 1e-12 * (rows[0].x + rows[1].y + rows[2].z);
    rows[0].x += least, rows[1].y += least, rows[2].z += least;
    Vec3 spin;
    for (int axis = 0; axis < 3; axis++) {
        Vec3 across = vec3_cross(rows[(axis + 1) % 3], rows[(axis + 2) % 3]);
        spin.axis[axis] = vec3_dot(whole.angular, across) / vec3_dot(rows[axis], across);
    }
    return isfinite(vec3_extent(spin)) ? spin : vec3(0, 0, 0);
}

static void slow_island(Solver *solver, const Indices *balls, const Budget *budget)
{
    double allowed = budget->before + fmax(budget->work, 0);
    bool is_inert = budget->before == 0 && budget->work == 0; /* its momenta are rounding error */
    Whole whole = budget->has_leaned || is_inert ? (Whole){ 0 } : whole_of(solver, balls);
    Vec3 spin = solver->is_periodic ? vec3(0, 0, 0) : spin_of(whole);
    double rigid =
        (whole.mass * vec3_dot(whole.velocity, whole.velocity) + vec3_dot(spin, whole.angular)) / 2;
    double share = sqrt(clamp((allowed - rigid) / (budget->after - rigid), 0, 1));
    for (size_t i = 0; share < 1 && i < balls->count; i++) {
        Ball *ball = &solver->balls.items[balls->items[i]];
        Vec3 carried = vec3_add(whole.velocity, vec3_cross(spin, arm_of(&whole, ball)));
        ball->velocity = vec3_add_scaled(carried, vec3_sub(ball->velocity, carried), share);
        if (ball->inverse_inertia > 0) {
            ball->spin = vec3_add_scaled(spin, vec3_sub(ball->spin, spin), share);
        }
    }
}

/* Joints and moving walls do work, and what is pressed on a wall stores some in its contacts. */
static void exempt_held(Heap *heap)
{
    const Solver *solver = heap->solver;
    for (const Anchor *anchor = heap->anchors.items;
         anchor != heap->anchors.items + heap->anchors.count; anchor++) {
        Budget *budget = budget_of(heap, (uint32_t)(anchor->free - solver->balls.items));
        double drive = vec3_extent(anchor->meeting.carried) + vec3_extent(anchor->meeting.spin) +
                       vec3_extent(anchor->free->applied);
        budget->has_leaned |= anchor->total > 0;
        budget->is_exempt |= anchor->total > 0 && (drive > 0 || anchor->material.bounce > 1);
    }
    for (size_t i = 0; solver->has_joints && i < heap->balls.count; i++) {
        const Ball *ball = &solver->balls.items[heap->balls.items[i]];
        budget_of(heap, heap->balls.items[i])->is_exempt |= ball->group->is_constrained;
    }
}

void energy_end(Heap *heap)
{
    Solver *solver = heap->solver;
    const HeapPass pass = heap->pass;
    for (size_t i = 0; i < solver->members.count; i++) {
        if (solver->members.items[i].group->touch.bounce > 1) {
            return;
        }
    }
    exempt_held(heap);
    for (size_t place = 0; place < heap->balls.count; place++) {
        Budget *budget = budget_of(heap, heap->balls.items[place]);
        if (!budget->is_exempt) {
            double mass = 1 / pass.motion.linear[place].w;
            budget->after += kinetic_energy(&pass, place, mass);
            budget->work +=
                mass * quad_dot(&pass.gains[place], &pass.shifts[place], pass.dimensions);
        }
    }
    for (size_t root = 0; root < heap->balls.count; root++) {
        uint32_t index = heap->balls.items[root];
        const Budget *budget = &heap->budgets.items[root];
        if (solver->islands.items[index].parent != index || budget->is_exempt ||
            !(budget->after > (1 + 1e-12) * budget->before + fmax(budget->work, 0))) {
            continue;
        }
        solver->found.count = 0;
        for (size_t place = 0; place < heap->balls.count; place++) {
            if (budget_of(heap, heap->balls.items[place]) == budget) {
                SOLVER_PUSH(solver, &solver->found, heap->balls.items[place]);
            }
        }
        if (!solver->has_failed) {
            slow_island(solver, &solver->found, budget);
        }
    }
}
