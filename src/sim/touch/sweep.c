/* The broad phase between particles: from the neighbour list to the pairs that may touch. */
#include "sim/constraint/constraint.h"
#include "sim/neighbors/bodies.h"
#include "sim/touch/levels.h"

#include <stdlib.h>

enum { PAIRS_PER_TASK = 2048, MOST_FOR_INSERTION = 16 };

static bool hits_any(const Solver *solver)
{
    return solver->members.count > 1 || solver->members.items[0].group->touch.collides;
}

static bool share_rod(const Solver *solver, uint32_t a, uint32_t b)
{
    const Member *first = solver_member(solver, a), *second = solver_member(solver, b);
    return constraints_share_rod(first->group, a - first->first, second->group, b - second->first);
}

static inline bool may_hit(const Solver *solver, uint32_t a, uint32_t b)
{
    return solver->all_hit ||
           (!(HAS_TRAIT(solver, a, fixed) && HAS_TRAIT(solver, b, fixed)) &&
            (solver->radii.items[a] > 0 || solver->radii.items[b] > 0) &&
            (solver->members.count == 1 ||
             groups_hit(solver_member(solver, a)->group, solver_member(solver, b)->group)) &&
            !(solver->world->constraints && share_rod(solver, a, b)));
}

/* Within `half` of the instant at which the second lies so far from the first. */
static inline bool courses_meet(const Course *first, const Course *second, Vec3 apart, double half)
{
    Vec3 parting = vec3_sub(second->velocity, first->velocity);
    double time = clamp(-vec3_dot(apart, parting) / vec3_dot(parting, parting), -half, half);
    double girth = first->girth + second->girth;
    apart = vec3_add_scaled(apart, parting, time);
    return !(vec3_dot(apart, apart) > girth * girth);
}

static inline bool free_ways_meet(const Solver *solver, uint32_t a, uint32_t b)
{
    const Bound *bounds = solver->bounds.items;
    return courses_meet(&solver->courses.items[a], &solver->courses.items[b],
                        solver_between(solver, bounds[a].center, bounds[b].center), solver->to / 2);
}

/* For a particle that is on its free way. */
static bool ball_meets(const Solver *solver, const Ball *ball, uint32_t number)
{
    Vec3 gravity = solver->members.items[0].group->gravity;
    double now = ball->time, half = (solver->to - now) / 2;
    const Course *other = &solver->courses.items[number];
    Course own = { vec3_add_scaled(ball->velocity, gravity, -now),
                   (1 + 1e-6) * ball->radius +
                       2 * half * half * vec3_extent(vec3_sub(ball->acceleration, gravity)) };
    Vec3 middle = vec3_add_scaled(vec3_add_scaled(ball->position, gravity, -now * now / 2),
                                  own.velocity, half);
    return courses_meet(&own, other,
                        solver_between(solver, middle,
                                       vec3_add_scaled(solver->bounds.items[number].center,
                                                       other->velocity, now / 2)),
                        half);
}

static int compare_one(const void *first, const void *second)
{
    const uint32_t *a = first, *b = second;
    return (*a > *b) - (*a < *b);
}

static int compare_two(const void *first, const void *second)
{
    int order = compare_one(first, second);
    return order ? order : compare_one((const uint32_t *)first + 1, (const uint32_t *)second + 1);
}

static bool needs_filter(const Solver *solver)
{
    return solver->is_dilute || !solver->all_hit;
}

static void find_hits(void *context, size_t task, int worker)
{
    enum { AHEAD = 16 };
    (void)worker;
    const Solver *solver = context;
    Finds *finds = &solver->sweep->finds.items[task];
    size_t count = finds->near.count, kept = 0;
    if (!ARRAY_RESERVE(&finds->hits, count + LANE_GROUP)) {
        finds->has_failed = true;
        return;
    }
    const uint32_t *numbers = finds->near.items;
    uint32_t *hits = finds->hits.items;
    if (solver->is_dilute) {
        count = WIDE_CHOOSE(way_loops)->keep_overlapping(solver->bounds.items, numbers, count,
                                                         &solver->period.size, hits);
        numbers = hits;
    }
    for (size_t i = 0; i < count; i += 2) {
        for (size_t k = i + AHEAD; solver->is_dilute && k < size_min(i + AHEAD + 2, count); k++) {
            __builtin_prefetch(&solver->courses.items[numbers[k]]);
        }
        bool swaps = solver->is_dilute && numbers[i] > numbers[i + 1];
        uint32_t a = numbers[i + swaps], b = numbers[i + !swaps];
        hits[kept] = a, hits[kept + 1] = b;
        bool meet = !solver->is_dilute || free_ways_meet(solver, a, b), hit = may_hit(solver, a, b);
        kept += 2 * (size_t)(meet & hit);
    }
    finds->hits.count = kept;
}

static const Indices *hits_of(const Solver *solver, size_t task)
{
    const Finds *finds = &solver->sweep->finds.items[task];
    return needs_filter(solver) ? &finds->hits : &finds->near;
}

/* Puts the pairs in the order of their numbers, which the list's age cannot change: by counting
 * into as many buckets as there are pairs, and then by insertion. */
static void sort_hits(Solver *solver, size_t tasks, size_t count, uint32_t *sorted)
{
    uint32_t *starts = scratch_take(&solver->world->step_memory, count + 2, sizeof *starts);
    if (!starts) {
        solver->has_failed = true;
        return;
    }
    uint64_t scale = ((uint64_t)count << 32) / solver->count;
    memset(starts, 0, (count + 2) * sizeof *starts);
    for (size_t task = 0; task < tasks; task++) {
        const Indices *hits = hits_of(solver, task);
        for (size_t i = 0; i < hits->count; i += 2) {
            starts[(hits->items[i] * scale >> 32) + 1]++;
        }
    }
    for (size_t i = 0; i < count; i++) {
        starts[i + 1] += starts[i];
    }
    for (size_t task = 0; task < tasks; task++) {
        const Indices *hits = hits_of(solver, task);
        for (size_t i = 0; i < hits->count; i += 2) {
            size_t place = starts[hits->items[i] * scale >> 32]++;
            sorted[2 * place] = hits->items[i], sorted[2 * place + 1] = hits->items[i + 1];
        }
    }
    for (size_t bucket = 0, first = 0; bucket < count; first = starts[bucket++]) {
        uint32_t *pairs = sorted + 2 * first;
        size_t size = starts[bucket] - first;
        if (size > MOST_FOR_INSERTION) {
            qsort(pairs, size, 2 * sizeof *pairs, compare_two);
        }
        for (size_t i = 1; i < size; i++) {
            uint32_t pair[2] = { pairs[2 * i], pairs[2 * i + 1] }, *place = pairs + 2 * i;
            for (; place > pairs && compare_two(pair, place - 2) < 0; place -= 2) {
                memcpy(place, place - 2, sizeof pair);
            }
            memcpy(place, pair, sizeof pair);
        }
    }
}

typedef struct {
    Solver *solver;
    const uint32_t *pairs;
} Making;

static void make_candidates(void *context, size_t task, int worker)
{
    (void)worker;
    const Making *making = context;
    Solver *solver = making->solver;
    size_t first = task * PAIRS_PER_TASK;
    candidates_make(solver, making->pairs + 2 * first,
                    size_min(solver->candidates.count - first, PAIRS_PER_TASK),
                    solver->candidates.items + first);
}

/* Gives them as balls, or NULL. */
static uint32_t *list_pairs(Solver *solver, size_t tasks, size_t *count)
{
    solver->all_hit = solver->members.count == 1 && !solver->has_joints;
    for (size_t block = 0; block < solver->traits.count; block++) {
        solver->all_hit &=
            !(solver->traits.items[block].fixed | solver->traits.items[block].points);
    }
    pool_run(solver->world->pool, needs_filter(solver) ? tasks : 0, find_hits, solver);
    for (size_t task = 0; task < tasks; task++) {
        solver->has_failed |= solver->sweep->finds.items[task].has_failed;
        *count += hits_of(solver, task)->count / 2;
    }
    uint32_t *pairs = scratch_take(&solver->world->step_memory, 2 * *count, sizeof *pairs);
    solver->has_failed |= !pairs;
    if (!solver->has_failed && solver->is_dilute) {
        sort_hits(solver, tasks, *count, pairs);
    }
    for (size_t task = 0, done = 0; !solver->has_failed && task < tasks; task++) {
        const Indices *hits = hits_of(solver, task);
        const uint32_t *numbers = solver->is_dilute ? pairs + done : hits->items;
        for (size_t i = 0; i < hits->count; i++) {
            pairs[done++] = ball_reserve(solver, numbers[i]);
        }
    }
    return solver->has_failed ? NULL : pairs;
}

bool sweep_find_pairs(Solver *solver, bool may_slice)
{
    solver->is_crushed = false;
    if (hits_any(solver) && !levels_ready(solver, may_slice)) {
        return false;
    }
    ArenaMark mark = arena_mark(&solver->world->step_memory);
    size_t count = 0;
    uint32_t *pairs = list_pairs(solver, hits_any(solver) ? solver->sweep->tasks : 0, &count);
    if (pairs && SOLVER_RESIZE(solver, &solver->candidates, count)) {
        for (size_t block = 0; block < solver->traits.count; block++) {
            FOR_EACH_LANE (lane, solver->traits.items[block].near_wall) {
                ball_reserve(solver, (uint32_t)(block * BLOCK_LANES + lane));
            }
        }
        balls_load(solver);
        pool_run(solver->world->pool, divide_up(count, PAIRS_PER_TASK), make_candidates,
                 &(Making){ solver, pairs });
        events_join(solver, 0);
    }
    arena_release(&solver->world->step_memory, mark);
    return !solver->has_failed;
}

void sweep_prefetch(const Solver *solver, const Ball *a, const Ball *b, bool is_second)
{
    const Level *level = solver->sweep && solver->sweep->level_count ? solver->sweep->levels : NULL;
    if (level) {
        __builtin_prefetch(&solver->sweep->entries.items[a->number]);
        __builtin_prefetch(&solver->sweep->entries.items[b->number]);
        if (solver->sweep->skin > 0) {
            __builtin_prefetch(&solver->sweep->bounds.items[a->number]);
            __builtin_prefetch(&solver->sweep->bounds.items[b->number]);
        }
        grid_prefetch(&level->grid, &level->spheres, level_point(level, a->position), is_second);
    }
}

void sweep_grow(Solver *solver, const Ball *ball)
{
    const Bound *bound = &solver->bounds.items[ball->number];
    if (!hits_any(solver) || bound->reach < 0) {
        return;
    }
    Sweep *sweep = solver->sweep;
    uint32_t entry = sweep->entries.items[ball->number];
    Level *level = &sweep->levels[entry % MOST_LEVELS];
    double moved = sweep->skin > 0
                       ? vec3_length(solver_between(
                             solver, sweep->bounds.items[ball->number].center, bound->center))
                       : 0;
    double *radius = &level->spheres.radii[entry / MOST_LEVELS];
    *radius = fmax(*radius, with_skin(solver, bound->reach, moved));
    level->most_reach = fmax(level->most_reach, *radius);
}

static bool bounds_overlap(const Solver *solver, const Bound *a, const Bound *b)
{
    Vec3 apart = solver_between(solver, a->center, b->center);
    return b->reach >= 0 && vec3_dot(apart, apart) < (a->reach + b->reach) * (a->reach + b->reach);
}

size_t sweep_find_around(Solver *solver, const Ball *ball)
{
    uint32_t number = ball->number;
    const Sweep *sweep = solver->sweep;
    Bound bound = solver->bounds.items[number];
    solver->found.count = 0;
    if (!hits_any(solver) || bound.reach < 0 ||
        !SOLVER_RESIZE(solver, &solver->found, solver->count + LANE_GROUP)) {
        return 0;
    }
    if (solver->is_dilute) {
        double half = fmax(solver->to - ball->time, 0) / 2;
        double travel =
            (vec3_length(ball->velocity) + 2 * half * vec3_extent(ball->acceleration)) * half;
        bound = (Bound){ vec3_add_scaled(ball->position, ball->velocity, half),
                         (1 + 1e-6) * (ball->radius + travel) };
    }
    uint32_t *found = solver->found.items;
    size_t kept = 0, seen = 0, most = solver->is_crushed ? MOST_PARTNERS : SIZE_MAX;
    size_t levels = isfinite(vec3_extent(bound.center) + bound.reach) ? sweep->level_count : 0;
    for (const Level *level = sweep->levels; level < sweep->levels + levels; level++) {
        size_t count = level->collides || ball->group->touch.collides
                           ? level_find_around(level, &bound, most, found + kept)
                           : 0;
        for (size_t i = kept, end = kept + count; i < end; i++) {
            uint32_t other = level->spheres.slots[found[i] / ENTRY_PLACES];
            if (solver->is_dilute &&
                !bounds_overlap(solver, &bound, &solver->bounds.items[other])) {
                count--;
            } else if (other != number && may_hit(solver, number, other) &&
                       (!solver->is_dilute || HAS_TRAIT(solver, other, taken) ||
                        ball_meets(solver, ball, other))) {
                found[kept++] = other;
            }
        }
        seen += count;
    }
    if (solver->is_dilute && !solver->is_crushed && kept > 1) {
        qsort(found, kept, sizeof *found, compare_one);
    }
    solver->found.count = kept;
    return seen;
}
