/* The order of a heap's step. */
#include "sim/touch/heap.h"

#include "base/warning.h"

#include <assert.h>
#include <stdlib.h>

enum { FEWEST_SUBSTEPS = 4, MOST_SUBSTEPS_IN_HEAP = 24 };

/* A contact's angular frequency times the substep, at most. Near 1.5 a heap rings for ever. */
#define STIFFEST 1.0
/* Its damping ratio, which is high so that a deep heap's slowest vibration dies too. */
#define DAMPING 60.0
/* The overlaps that the stiffness is chosen for, as shares of the radii: typical, and at most. */
#define USUAL_OVERLAP 0.01
#define WORST_OVERLAP 0.08
#define WARNED_OVERLAP 0.05 /* typical, once there can be no more substeps */
/* The share by which the stiffness may fall in a step. */
#define SOFTENING 0.005

void heap_free(Heap *heap)
{
    if (!heap) {
        return;
    }
    for (size_t i = 0; i < heap->tasks.count; i++) {
        memory_free(heap->tasks.items[i].batches);
        ARRAY_FREE(&heap->tasks.items[i].kept);
        ARRAY_FREE(&heap->tasks.items[i].anchors);
        ARRAY_FREE(&heap->tasks.items[i].colors);
        ARRAY_FREE(&heap->tasks.items[i].arrivals);
    }
    ARRAY_FREE(&heap->balls);
    ARRAY_FREE(&heap->pairings);
    ARRAY_FREE(&heap->places);
    ARRAY_FREE(&heap->colors);
    ARRAY_FREE(&heap->quads);
    ARRAY_FREE(&heap->tasks);
    ARRAY_FREE(&heap->anchors);
    ARRAY_FREE(&heap->budgets);
    ARRAY_FREE(&heap->strays);
    memory_free(heap);
}

typedef struct {
    Heap *heap;
    size_t parity;
} Making;

static void make_task(void *context, size_t index, int worker)
{
    (void)worker;
    const Making *making = context;
    batches_make(making->heap, &making->heap->tasks.items[2 * index + making->parity]);
}

static void make_tasks(Heap *heap)
{
    for (size_t parity = 0; parity < 2; parity++) {
        pool_run(heap->solver->world->pool, (heap->chunks + 1 - parity) / 2, make_task,
                 &(Making){ heap, parity });
    }
    batches_make(heap, &heap->tasks.items[heap->chunks]);
}

static inline void put_motion(const HeapPass *pass, const Ball *ball)
{
    Vec3 rim = vec3_scale(ball->spin, ball->radius), velocity = ball->velocity;
    bool is_flat = pass->dimensions == 2;
    pass->motion.linear[ball->place] =
        (Quad){ velocity.x, velocity.y, is_flat ? rim.z : velocity.z, ball->inverse_mass };
    if (!is_flat) {
        pass->motion.rims[ball->place] = (Quad){ rim.x, rim.y, rim.z, 0 };
    }
}

static inline Vec3 read_linear(const HeapPass *pass, const Quad *quads, size_t place)
{
    return vec3(quads[place].x, quads[place].y, pass->dimensions == 2 ? 0 : quads[place].z);
}

/* For a ball that can turn. */
static inline Vec3 read_turning(const HeapPass *pass, const Quad *linear, const Quad *rims,
                                const Ball *ball)
{
    return vec3_scale(pass->dimensions == 2 ? vec3(0, 0, linear[ball->place].z)
                                            : read_linear(pass, rims, ball->place),
                      1 / ball->radius);
}

static inline void take_motion(const HeapPass *pass, Ball *ball)
{
    ball->velocity = read_linear(pass, pass->motion.linear, ball->place);
    if (ball->inverse_inertia > 0) {
        ball->spin = read_turning(pass, pass->motion.linear, pass->motion.rims, ball);
    }
}

void heap_put_motion(Heap *heap, const Ball *ball)
{
    put_motion(&heap->pass, ball);
}

void heap_take_motion(const Heap *heap, Ball *ball)
{
    take_motion(&heap->pass, ball);
}

Vec3 heap_shift_of(const Heap *heap, const Ball *ball)
{
    return read_linear(&heap->pass, heap->pass.shifts, ball->place);
}

void heap_read_ball(const Heap *heap, Ball *ball, Vec3 *position, Vec3 *velocity)
{
    take_motion(&heap->pass, ball);
    *position = vec3_add(ball->position, heap_shift_of(heap, ball));
    *velocity = ball->velocity;
}

void heap_set_velocity(Heap *heap, Ball *ball, Vec3 velocity)
{
    ball->velocity = velocity;
    put_motion(&heap->pass, ball);
}

static inline void put_ball(const HeapPass *pass, const Ball *ball, double share)
{
    size_t place = ball->place;
    Vec3 gain = vec3_scale(ball->applied, share), at = ball->position;
    put_motion(pass, ball);
    pass->gains[place] =
        (Quad){ gain.x, gain.y, gain.z, ball->inverse_inertia * ball->radius * ball->radius };
    pass->spheres[place] = (Quad){ at.x, at.y, at.z, ball->radius };
    pass->warm.linear[place] = (Quad){ .w = ball->inverse_mass };
    pass->shifts[place] = (Quad){ 0 };
    if (pass->dimensions == 3) {
        pass->warm.rims[place] = pass->turns[place] = (Quad){ 0 };
    }
}

/* For a loop over the places. */
__attribute__((always_inline)) static inline Ball *next_ball(const Heap *heap, size_t place)
{
    Ball *balls = heap->solver->balls.items;
    memory_prefetch(&balls[heap->balls.items[size_min(place + BALLS_AHEAD, heap->balls.count - 1)]],
                    sizeof(Ball));
    return &balls[heap->balls.items[place]];
}

static void put_balls(Solver *solver, size_t first, size_t end, int worker)
{
    (void)worker;
    const Heap *heap = solver->heap;
    const HeapPass pass = heap->pass;
    for (size_t i = first; i < end; i++) {
        Ball *ball = next_ball(heap, i);
        ball->place = (uint32_t)i;
        /* One that is born within the slice gains only for its share of that. */
        put_ball(&pass, ball,
                 ball->time <= solver->from ? 1
                                            : clamp((solver->to - ball->time) / pass.span, 0, 1));
    }
}

static bool gather_balls(Solver *solver, Heap *heap)
{
    if (!SOLVER_RESIZE(solver, &heap->places, solver->balls.count) ||
        !SOLVER_RESIZE(solver, &heap->balls, solver->balls.count)) {
        return false;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < solver->balls.count; i++) {
        bool is_crowded = solver->islands.items[i].is_crowded;
        heap->places.items[i] = is_crowded ? count : NONE;
        heap->balls.items[count] = i;
        count += is_crowded;
    }
    heap->balls.count = count;
    HeapPass *pass = &heap->pass;
    Quad **columns[] = { &pass->motion.linear, &pass->warm.linear, &pass->shifts,    &pass->gains,
                         &pass->spheres,       &pass->motion.rims, &pass->warm.rims, &pass->turns };
    /* Each task has a spare ball, for its empty lanes. */
    size_t all = count + count / LEAST_CHUNK + 2,
           used = COUNT_OF(columns) - (solver->dimensions == 3 ? 0 : 3);
    if (!SOLVER_RESIZE(solver, &heap->quads, used * all) ||
        !SOLVER_RESIZE(solver, &heap->colors, count) ||
        !SOLVER_RESIZE(solver, &heap->strays, count)) {
        return false;
    }
    for (size_t i = 0; i < used; i++) {
        *columns[i] = heap->quads.items + i * all;
    }
    solver_share(solver, count, put_balls);
    for (Ball spare = { .inverse_mass = 1, .place = count }; spare.place < all; spare.place++) {
        put_ball(pass, &spare, 0);
    }
    return true;
}

/* In a heap, what is slower than this is no impact. */
static inline double trembling_speed(const Solver *solver, const Ball *ball)
{
    return vec3_extent(ball->applied) * solver->world->dt + 1e-9 * ball->radius / solver->world->dt;
}

Arrival heap_find_arrival(const Solver *solver, const Meeting *meeting, const Ball *a,
                          const Ball *b, double bounce)
{
    double parting = parting_speed(meeting, a, b);
    if (parting >= -trembling_speed(solver, a) ||
        meeting->gap + parting * (solver->to - solver->from) >= 0 || meeting->is_hidden) {
        return (Arrival){ 0 };
    }
    Arrival arrival = { .parting = parting,
                        .time = solver->from + fmax(meeting->gap, 0) / -parting,
                        .bounce = bounce };
    for (int k = 0; k < 2; k++) {
        const Ball *ball = k && b ? b : a;
        arrival.incoming[k] = ball->velocity;
        arrival.positions[k] =
            vec3_add_scaled(ball->position, ball->velocity, arrival.time - ball->time);
    }
    return arrival;
}

/* A heavier load takes stiffer contacts, and so more substeps. Gives their number. */
static int choose_stiffness(Heap *heap)
{
    const Solver *solver = heap->solver;
    double strain = 0, strained = 0, worst = 0, span = heap->pass.span;
    for (const Task *task = heap->tasks.items; task <= heap->tasks.items + heap->chunks; task++) {
        heap->solver->has_failed |= task->has_failed;
        strain += task->strain.squares, strained += task->strain.count;
        worst = fmax(worst, task->strain.worst);
    }
    double typical = sqrt(strain / fmax(strained, 1));
    double wanted = sqrt(fmax(typical / USUAL_OVERLAP, worst / WORST_OVERLAP));
    double substeps = wanted * span / STIFFEST;
    /* A stiffness that followed the load would pump the heap as a child does a swing. */
    for (const Member *member = solver->members.items;
         member < solver->members.items + solver->members.count; member++) {
        const ContactForces *last = &member->group->touch.forces;
        substeps = last->count > 0 ? fmax(substeps, last->substeps * (1 - SOFTENING)) : substeps;
    }
    substeps = clamp(substeps, FEWEST_SUBSTEPS, MOST_SUBSTEPS_IN_HEAP);
    for (size_t i = 0; i < solver->members.count; i++) {
        solver->members.items[i].forces.substeps = substeps;
    }
    substeps = fmax(substeps, joints_open_heap(heap->solver));
    double frequency = substeps * STIFFEST / span;
    if (typical > WARNED_OVERLAP * frequency * frequency && solver->world->grip.id == 0 &&
        substeps >= MOST_SUBSTEPS_IN_HEAP) {
        warn_at(solver->members.items[0].group->place,
                "at t = %g a heap bears more than it can at this dt, so its grains sink into each "
                "other by over 5%%; use a shorter dt",
                world_time(solver->world));
    }
    heap->substep = span / ceil(substeps);
    double damped = 2 * DAMPING + heap->substep * frequency,
           stiffness = heap->substep * frequency * damped;
    heap->pass.rate = 1 / heap->substep;
    heap->pass.bias_rate = frequency / damped;
    heap->pass.impulse_scale = 1 / (1 + stiffness);
    heap->pass.mass_scale = stiffness / (1 + stiffness);
    heap->pass.compliance = 1 / (stiffness * heap->pass.bias_rate);
    return (int)ceil(substeps);
}

void heap_end_arrival(Solver *solver, const Arrival *arrival, const Meeting *meeting,
                      const uint32_t ends[2], double taken, const Surface *surface)
{
    Ball *a = &solver->balls.items[ends[0]],
         *b = ends[1] == NONE ? NULL : &solver->balls.items[ends[1]];
    assert(a);
    Ball *partner = b && b->inverse_mass > 0 ? b : NULL;
    double wanted = -arrival->bounce * arrival->parting - parting_speed(meeting, a, partner);
    double push =
        arrival->bounce > 0 ? fmax(wanted, 0) / (a->inverse_mass + (b ? b->inverse_mass : 0)) : 0;
    apply_impulse(a, partner, meeting, (Load){ .push = push }, 1);
    put_motion(&solver->heap->pass, a);
    if (partner) {
        put_motion(&solver->heap->pass, partner);
    }
    solver_tell_wall(solver, surface, push);
    for (int k = 0; k < (b ? 2 : 1); k++) {
        size_t count = solver->jumps.count;
        const Ball *ball = k ? b : a;
        Vec3 incoming = ball->inverse_mass > 0 ? arrival->incoming[k] : ball->velocity;
        solver_add_jump(solver, ends[k],
                        (Jump){ .other = ends[1 - k],
                                .wall = surface ? surface->wall : NULL,
                                .impulse = taken + push,
                                .bounce = -1,
                                .incoming = incoming,
                                .normal = vec3_scale(meeting->normal, 1 - 2 * k) });
        if (solver->jumps.count > count) {
            Jump *jump = &solver->jumps.items[count];
            jump->position = ball->inverse_mass > 0 ? arrival->positions[k]
                                                    : vec3_add_scaled(ball->position, incoming,
                                                                      arrival->time - ball->time);
            jump->time = arrival->time;
        }
    }
}

static void end_move(const Solver *solver, Ball *ball)
{
    ball->time = fmax(solver->to, ball->time);
    ball->is_changed = true;
}

/* Beyond a ball's bound there may be walls that it had no rows for. */
static inline bool may_stray(const Solver *solver, const Ball *ball, Vec3 shift)
{
    if (solver->is_periodic && HAS_TRAIT(solver, ball->number, near_wall)) {
        return true;
    }
    if (vec3_extent(shift) < SKIN * ball->radius) {
        return false;
    }
    const Bound *bound = &solver->bounds.items[ball->number];
    Vec3 off = vec3_sub(vec3_add(ball->position, shift), bound->center);
    double room = bound->reach - ball->radius;
    return vec3_dot(off, off) > room * room;
}

/* What the last pass has readied for a warm start is just what the contacts give each ball. */
static void end_task(void *context, size_t index, int worker)
{
    (void)worker;
    Heap *heap = context;
    const Solver *solver = heap->solver;
    const HeapPass pass = heap->pass;
    size_t end = size_min((index + 1) * heap->chunk, heap->balls.count);
    for (size_t i = index * heap->chunk; i < end; i++) {
        Ball *ball = next_ball(heap, i);
        Vec3 shift = read_linear(&pass, pass.shifts, i);
        take_motion(&pass, ball);
        ball->support = vec3_scale(read_linear(&pass, pass.warm.linear, i), pass.rate);
        if (ball->inverse_inertia > 0) {
            ball->turned =
                vec3_add(ball->turned, read_turning(&pass, pass.shifts, pass.turns, ball));
        }
        if (!(heap->strays.items[i] = may_stray(solver, ball, shift))) {
            ball->position = vec3_add(ball->position, shift);
            end_move(solver, ball);
        }
    }
    batches_keep_forces(heap, &heap->tasks.items[index]);
}

static void move_stray(Heap *heap, uint32_t index)
{
    Solver *solver = heap->solver;
    Ball *ball = &solver->balls.items[index];
    walls_allow(solver, ball, heap_shift_of(heap, ball), solver->to - ball->time);
    end_move(solver, ball);
    walls_wrap(solver, index);
}

static int compare_jumps(const void *first, const void *second)
{
    const Jump *a = first, *b = second;
    const double keys[][2] = { { a->time, b->time },         { a->ball, b->ball },
                               { a->other, b->other },       { a->normal.x, b->normal.x },
                               { a->normal.y, b->normal.y }, { a->normal.z, b->normal.z } };
    size_t i = 0;
    while (i + 1 < COUNT_OF(keys) && keys[i][0] == keys[i][1]) {
        i++;
    }
    return (keys[i][0] > keys[i][1]) - (keys[i][0] < keys[i][1]);
}

static void find_up(Heap *heap)
{
    Vec3 net = { 0 };
    double sizes = 0;
    for (size_t i = 0; i < heap->balls.count; i++) {
        const Quad *gain = &heap->pass.gains[i];
        Vec3 force = vec3_scale(vec3(gain->x, gain->y, gain->z), 1 / heap->pass.motion.linear[i].w);
        net = vec3_add(net, force);
        sizes += vec3_extent(force);
    }
    for (int axis = 0; axis < 3; axis++) {
        heap->pass.up[axis] = sizes > 0 && isfinite(sizes) ? -net.axis[axis] / sizes : 0;
    }
}

static void end_heap(Heap *heap)
{
    Solver *solver = heap->solver;
    batches_count_forces(heap);
    if (solver->has_failed) {
        return;
    }
    pool_run(solver->world->pool, heap->chunks + 1, end_task, heap);
    size_t first_jump = solver->jumps.count;
    for (size_t i = 0; i <= heap->chunks; i++) {
        batches_end_arrivals(heap, &heap->tasks.items[i]);
    }
    anchors_end(heap);
    if (solver->jumps.count > first_jump) {
        qsort(solver->jumps.items + first_jump, solver->jumps.count - first_jump, sizeof(Jump),
              compare_jumps);
    }
    for (size_t i = 0; i < heap->balls.count; i++) {
        if (heap->strays.items[i]) {
            move_stray(heap, heap->balls.items[i]);
        }
    }
    energy_end(heap);
}

void heap_solve(Solver *solver)
{
    if (!solver->is_crowded) {
        return;
    }
    Heap *heap = solver->heap = solver->heap ? solver->heap : memory_new(1, sizeof *heap);
    heap->solver = solver;
    heap->pass = (HeapPass){ .dimensions = solver->dimensions,
                             .period = solver->period.size,
                             .span = solver->to - solver->from,
                             .dt = solver->world->dt };
    for (size_t i = 0; i < solver->members.count; i++) {
        const Touching *touch = &solver->members.items[i].group->touch;
        heap->pass.has_friction |= touch->collides && touch->friction > 0;
        heap->pass.has_rolling |= touch->inertia > 0 && touch->rolling_friction > 0;
    }
    if (!gather_balls(solver, heap) || !batches_sort(heap) || !energy_begin(heap)) {
        return;
    }
    find_up(heap);
    make_tasks(heap);
    int substeps = choose_stiffness(heap);
    if (!solver->has_failed) {
        anchors_begin(heap);
        substeps_run(heap, substeps);
        end_heap(heap);
    }
}
