/* The broad phase between particles: which bounds meet.
 *
 * Bounds of about one size share a level, which is a grid of neighbors/grid.h. Each bound looks at
 * its own level and at those of the larger. Those of groups that are only hit by others have levels
 * of their own, which leave each other alone. */
#include "sim/constraint/constraint.h"
#include "sim/neighbors/grid.h"
#include "sim/touch/solver.h"

enum {
    MOST_SIZES = 12,
    MOST_LEVELS = 2 * MOST_SIZES,
    BOUNDS_PER_TASK = 1024,
    BOUNDS_PER_SEARCH = 64
};
/* With more than this in one search, the particles are either too fast for the slice, or crushed.
 */
enum { MOST_PARTNERS = 48 };

typedef struct {
    Grid grid;
    GridEntries spheres; /* their slots are numbers */
    double most_reach;
    bool collides;
    /* The world's axes, from the shortest, along which rows then run: a heap's neighbours lie the
     * nearer in memory. */
    int axes[3];
} Level;

typedef struct {
    const Level *level;
    size_t first;  /* of its entries */
    Indices pairs; /* of numbers, and then of balls */
    size_t first_candidate;
    bool is_too_fast, is_crushed, has_failed;
} Finds;

struct Sweep {
    Level levels[MOST_LEVELS]; /* those that have any */
    size_t level_count;
    Indices entries; /* by number: the entry times MOST_LEVELS, and the level */
    ARRAY(Finds) finds;
    Arena memory;
};

void sweep_free(Sweep *sweep)
{
    if (sweep) {
        for (size_t i = 0; i < sweep->finds.count; i++) {
            ARRAY_FREE(&sweep->finds.items[i].pairs);
        }
        ARRAY_FREE(&sweep->entries);
        ARRAY_FREE(&sweep->finds);
        arena_free(&sweep->memory);
        memory_free(sweep);
    }
}

static bool hits_any(const Solver *solver)
{
    return solver->members.count > 1 || solver->members.items[0].group->touch.collides;
}

static Vec3 along_axes(const Level *level, Vec3 point)
{
    return vec3(point.axis[level->axes[0]], point.axis[level->axes[1]], point.axis[level->axes[2]]);
}

static void order_axes(const Solver *solver, Level *level, GridEntries *spheres)
{
    double *position[3], lengths[3];
    for (int axis = 0; axis < solver->dimensions; axis++) {
        double ends[2];
        WIDE_CHOOSE(grid_loops)->span(spheres, axis, ends);
        lengths[axis] = ends[1] - ends[0];
        position[axis] = spheres->position[axis];
    }
    level->axes[2] = 2;
    for (int axis = 0; axis < solver->dimensions; axis++) {
        int rank = 0;
        for (int other = 0; other < solver->dimensions; other++) {
            rank +=
                lengths[other] < lengths[axis] || (lengths[other] == lengths[axis] && other < axis);
        }
        level->axes[rank] = axis;
        spheres->position[rank] = position[axis];
    }
    level->grid = (Grid){ .dimensions = solver->dimensions,
                          .period = { along_axes(level, solver->period.min),
                                      along_axes(level, solver->period.size) } };
}

/* Lists the bounds whose reach is above the first limit and at most the second, and gives the
 * greatest. */
static double list_bounds(const Solver *solver, bool collides, const double limits[2],
                          GridEntries *given)
{
    const Bound *bounds = solver->bounds.items;
    GridEntries spheres = *given;
    double low = limits[0], high = limits[1];
    size_t count = 0;
    for (size_t i = 0; i < solver->members.count; i++) {
        const Member *member = &solver->members.items[i];
        size_t end =
            member->first + (member->group->touch.collides == collides ? member->slots : 0);
        for (uint32_t number = member->first; number < end; number++) {
            const Bound *bound = &bounds[number];
            spheres.slots[count] = number;
            spheres.radii[count] = bound->reach;
            spheres.position[0][count] = bound->center.x;
            spheres.position[1][count] = bound->center.y;
            if (spheres.position[2]) {
                spheres.position[2][count] = bound->center.z;
            }
            count += (bound->reach > low) & (bound->reach <= high);
        }
    }
    given->count = count;
    for (int axis = 0; axis < solver->dimensions; axis++) {
        memset(spheres.position[axis] + count, 0, LANE_GROUP * sizeof(double));
    }
    double ends[2];
    WIDE_CHOOSE(grid_loops)
        ->span(&(GridEntries){ .count = count, .position = { spheres.radii } }, 0, ends);
    return ends[1];
}

/* Takes some of those that are left. */
static bool add_level(Solver *solver, Sweep *sweep, bool collides, const double limits[2],
                      size_t *left)
{
    Arena *scratch = &solver->world->step_memory;
    ArenaMark mark = arena_mark(scratch);
    Level *level = &sweep->levels[sweep->level_count];
    GridEntries spheres;
    bool has_memory = grid_take_entries(&spheres, *left, solver->dimensions, true, scratch);
    level->most_reach = has_memory ? list_bounds(solver, collides, limits, &spheres) : 0;
    level->collides = collides;
    if (has_memory && spheres.count > 0) {
        order_axes(solver, level, &spheres);
        has_memory = grid_make(&level->grid, solver->world, &spheres, 2 * level->most_reach,
                               &sweep->memory, &level->spheres);
        for (size_t i = 0; has_memory && i < spheres.count; i++) {
            sweep->entries.items[level->spheres.slots[i]] =
                (uint32_t)(i * MOST_LEVELS + sweep->level_count);
        }
        *left -= spheres.count;
        sweep->level_count++;
    }
    arena_release(scratch, mark);
    return has_memory;
}

static bool sort_bounds(Solver *solver, Sweep *sweep)
{
    size_t left[2] = { 0, 0 };
    double sum = 0;
    for (size_t block = 0; block < solver->traits.count; block++) {
        const Group *group = solver_member(solver, (uint32_t)(block * BLOCK_LANES))->group;
        left[group->touch.collides] += count_lanes(solver->traits.items[block].bounded);
        sum += solver->traits.items[block].reaches;
    }
    /* The fastest of a gas would hardly be worth a level. */
    double limits[2] = { -0.5, (solver->is_dilute ? 3 : 2) * sum /
                                   (double)size_max(left[0] + left[1], 1) };
    bool has_memory = SOLVER_RESIZE(solver, &sweep->entries, solver->count);
    arena_reset(&sweep->memory);
    sweep->level_count = 0;
    for (size_t rank = 1; has_memory && left[0] + left[1] > 0; rank++) {
        for (int collides = 0; has_memory && collides < 2; collides++) {
            has_memory =
                left[collides] == 0 || add_level(solver, sweep, collides, limits, &left[collides]);
        }
        limits[0] = limits[1];
        limits[1] = rank + 1 < MOST_SIZES ? 4 * limits[1] : INFINITY;
    }
    solver->has_failed |= !has_memory;
    return has_memory;
}

static size_t find_around(const Level *level, const Bound *bound, size_t most, uint32_t *found)
{
    Vec3 center = along_axes(level, bound->center);
    return WIDE_CHOOSE(grid_loops)
        ->find_around(&level->grid, &level->spheres, level->most_reach, &center, bound->reach, most,
                      found);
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

/* `places` are in the task's own level and in the other. Those of one sphere lie together. */
static void add_finds(const Solver *solver, Finds *finds, const Level *other,
                      uint32_t *const places[2], size_t count)
{
    if (!ARRAY_RESERVE(&finds->pairs, finds->pairs.count + 2 * count)) {
        finds->has_failed = true;
        return;
    }
    const GridEntries *own = &finds->level->spheres;
    uint32_t *pairs = finds->pairs.items + finds->pairs.count;
    for (size_t i = 0; i < count; i++) {
        uint32_t a = pairs[2 * i] = own->slots[places[0][i] / 2];
        pairs[2 * i + 1] = other->spheres.slots[places[1][i] / 2];
        if (i + MOST_PARTNERS <= count && places[0][i + MOST_PARTNERS - 1] == places[0][i]) {
            double radius = solver->radii.items[a];
            finds->is_crushed = true;
            finds->is_too_fast |= radius > 0 && own->radii[places[0][i] / 2] > 2 * radius;
        }
    }
    finds->pairs.count += 2 * count;
}

static void keep_hitting(const Solver *solver, Indices *pairs)
{
    enum { AHEAD = 16 };
    uint32_t *numbers = pairs->items;
    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; i += 2) {
        for (size_t k = i + AHEAD; solver->is_dilute && k < size_min(i + AHEAD + 2, pairs->count);
             k++) {
            __builtin_prefetch(&solver->courses.items[numbers[k]]);
            __builtin_prefetch(&solver->bounds.items[numbers[k]]);
        }
        uint32_t a = numbers[kept] = numbers[i], b = numbers[kept + 1] = numbers[i + 1];
        bool meet = !solver->is_dilute || free_ways_meet(solver, a, b), hit = may_hit(solver, a, b);
        kept += 2 * (size_t)(meet & hit);
    }
    pairs->count = kept;
}

static void find_some(void *context, size_t task, int worker)
{
    (void)worker;
    const Solver *solver = context;
    const Sweep *sweep = solver->sweep;
    Finds finds = sweep->finds.items[task];
    const Level *level = finds.level;
    uint32_t room[2][BOUNDS_PER_SEARCH * MOST_PARTNERS + LANE_GROUP],
        *places[] = { room[0], room[1] };
    size_t last = size_min(level->spheres.count, finds.first + BOUNDS_PER_TASK);
    for (size_t first = finds.first; first < last; first += BOUNDS_PER_SEARCH) {
        size_t end = size_min(first + BOUNDS_PER_SEARCH, last);
        size_t count = level->collides ? WIDE_CHOOSE(grid_loops)
                                             ->find_overlaps(&level->grid, &level->spheres, first,
                                                             end, MOST_PARTNERS, places)
                                       : 0;
        add_finds(solver, &finds, level, places, count);
        for (const Level *other = level + 1; other < sweep->levels + sweep->level_count; other++) {
            count = 0;
            for (size_t entry = first; (level->collides || other->collides) && entry < end;
                 entry++) {
                Bound bound = { .reach = level->spheres.radii[entry] };
                for (int rank = 0; rank < solver->dimensions; rank++) {
                    bound.center.axis[level->axes[rank]] = level->spheres.position[rank][entry];
                }
                for (size_t found = find_around(other, &bound, MOST_PARTNERS, room[1] + count);
                     found > 0; found--) {
                    room[0][count++] = (uint32_t)(2 * entry);
                }
            }
            add_finds(solver, &finds, other, places, count);
        }
    }
    if (solver->is_dilute || !solver->all_hit) {
        keep_hitting(solver, &finds.pairs);
    }
    sweep->finds.items[task] = finds;
}

/* In a periodic box, only the nearest image of another is looked at. */
static bool may_pass_images(const Solver *solver)
{
    double side = INFINITY;
    for (int axis = 0; axis < solver->dimensions; axis++) {
        side =
            solver->period.size.axis[axis] > 0 ? fmin(side, solver->period.size.axis[axis]) : side;
    }
    const Sweep *sweep = solver->sweep;
    bool may = false;
    for (const Level *level = sweep->levels; level < sweep->levels + sweep->level_count; level++) {
        for (size_t i = 0; 6 * level->most_reach > side && i < level->spheres.count; i++) {
            double reach = level->spheres.radii[i];
            double travel = reach - (1 + SKIN) * solver->radii.items[level->spheres.slots[i]];
            may |= 6 * reach > side && 16 * travel > side;
        }
    }
    return may;
}

/* Gives the number of tasks that have finds, or SIZE_MAX. */
static size_t find_all(Solver *solver, bool may_slice)
{
    Sweep *sweep = solver->sweep = solver->sweep ? solver->sweep : memory_new(1, sizeof *sweep);
    if (!sort_bounds(solver, sweep) || (may_slice && may_pass_images(solver))) {
        return SIZE_MAX;
    }
    solver->all_hit = solver->members.count == 1 && !solver->has_joints;
    for (size_t block = 0; block < solver->traits.count; block++) {
        solver->all_hit &=
            !(solver->traits.items[block].fixed | solver->traits.items[block].points);
    }
    size_t tasks = 0;
    for (const Level *level = sweep->levels; level < sweep->levels + sweep->level_count; level++) {
        for (size_t first = 0; first < level->spheres.count; first += BOUNDS_PER_TASK, tasks++) {
            if (tasks == sweep->finds.count) {
                ARRAY_ADD(&sweep->finds, (Finds){ 0 });
            }
            Finds *finds = &sweep->finds.items[tasks];
            *finds = (Finds){ level, first, .pairs = finds->pairs };
            finds->pairs.count = 0;
        }
    }
    pool_run(solver->world->pool, tasks, find_some, solver);
    for (size_t i = 0; i < tasks; i++) {
        const Finds *finds = &sweep->finds.items[i];
        solver->has_failed |= finds->has_failed;
        solver->is_crushed |= finds->is_crushed;
        if (finds->has_failed || (finds->is_too_fast && may_slice)) {
            return SIZE_MAX;
        }
    }
    return tasks;
}

static void make_candidates(void *context, size_t task, int worker)
{
    (void)worker;
    Solver *solver = context;
    const Finds *finds = &solver->sweep->finds.items[task];
    candidates_make(solver, finds->pairs.items, finds->pairs.count / 2,
                    solver->candidates.items + finds->first_candidate);
}

bool sweep_find_pairs(Solver *solver, bool may_slice)
{
    solver->is_crushed = false;
    size_t tasks = hits_any(solver) ? find_all(solver, may_slice) : 0, count = 0;
    if (tasks == SIZE_MAX) {
        return false;
    }
    for (size_t task = 0; task < tasks; task++) {
        Finds *finds = &solver->sweep->finds.items[task];
        finds->first_candidate = count;
        count += finds->pairs.count / 2;
        for (size_t i = 0; i < finds->pairs.count; i++) {
            finds->pairs.items[i] = ball_reserve(solver, finds->pairs.items[i]);
        }
    }
    for (size_t block = 0; block < solver->traits.count; block++) {
        FOR_EACH_LANE (lane, solver->traits.items[block].near_wall) {
            ball_reserve(solver, (uint32_t)(block * BLOCK_LANES + lane));
        }
    }
    balls_load(solver);
    if (!SOLVER_RESIZE(solver, &solver->candidates, count)) {
        return false;
    }
    pool_run(solver->world->pool, tasks, make_candidates, solver);
    events_join(solver, 0);
    return true;
}

void sweep_prefetch(const Solver *solver, const Ball *a, const Ball *b, bool is_second)
{
    const Level *level = solver->sweep && solver->sweep->level_count ? solver->sweep->levels : NULL;
    if (level) {
        __builtin_prefetch(&solver->sweep->entries.items[a->number]);
        __builtin_prefetch(&solver->sweep->entries.items[b->number]);
        grid_prefetch(&level->grid, &level->spheres, along_axes(level, a->position), is_second);
    }
}

void sweep_grow(Solver *solver, const Ball *ball)
{
    double reach = solver->bounds.items[ball->number].reach;
    if (hits_any(solver) && reach >= 0) {
        uint32_t entry = solver->sweep->entries.items[ball->number];
        Level *level = &solver->sweep->levels[entry % MOST_LEVELS];
        level->most_reach = fmax(level->most_reach, reach);
        level->spheres.radii[entry / MOST_LEVELS] = reach;
    }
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
                           ? find_around(level, &bound, most, found + kept)
                           : 0;
        for (size_t i = kept, end = kept + count; i < end; i++) {
            uint32_t other = level->spheres.slots[found[i] / 2];
            if (other != number && may_hit(solver, number, other) &&
                (!solver->is_dilute || HAS_TRAIT(solver, other, taken) ||
                 ball_meets(solver, ball, other))) {
                found[kept++] = other;
            }
        }
        seen += count;
    }
    solver->found.count = kept;
    return seen;
}
